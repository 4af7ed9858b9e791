/* The Processes page as a widget: its list, and what the selection means. */
#include "ui/application.h"
#include "ui/layout.h"
#include "ui/menus.h"
#include "ui/processes/attribution.h"
#include "ui/processes/page_private.h"
#include "widgets/i18n.h"

G_DEFINE_FINAL_TYPE(KyProcessesPage, ky_processes_page, GTK_TYPE_BOX)

static const KyProcessRow *selected_row(KyProcessesPage *self)
{
    guint64 key;
    return ky_table_view_get_selected(self->table, &key)
               ? ky_process_table_find(ky_process_feed_get_table(self->feed), key)
               : NULL;
}

const KyProcessRow *ky_processes_page_get_process(KyProcessesPage *self)
{
    const KyProcessRow *row = selected_row(self);
    return !row || row->kind == KY_ROW_PROCESS ? row : row->process;
}

/* A process that has left the list by exiting stays in the pane. */
static void show_details(KyProcessesPage *self)
{
    const KyProcessRow *process = ky_processes_page_get_process(self);
    const KyProcessRow *former =
        ky_process_table_find(ky_process_feed_get_table(self->feed), self->detailed_key);
    if (!self->details || (!selected_row(self) && (!former || ky_process_row_has_exited(former))))
        return;
    self->detailed_key = process ? process->key : 0;
    if (process && process->facts)
        ky_detail_pane_set_process(self->details, &process->facts->info.id,
                                   process->facts->info.name);
    else if (process && ky_process_row_has_exited(process)) /* no process has such a start */
        ky_detail_pane_set_process(self->details, &(KyProcessId){process->id, INT64_MIN},
                                   process->name);
    else
        ky_detail_pane_set_process(self->details, NULL, NULL);
}

static gboolean is_living_selected(KyProcessesPage *self)
{
    const KyProcessRow *process = ky_processes_page_get_process(self);
    return process && !ky_process_row_has_exited(process) && process->state != 'Z';
}

static void follow_rows(KyProcessesPage *self)
{
    if (self->is_menu_for_living && !is_living_selected(self))
        gtk_popover_popdown(GTK_POPOVER(self->context_menu));
    show_details(self);
    ky_processes_page_update_actions(self);
    ky_processes_page_show_status(self);
}

static void follow_selection(KyProcessesPage *self)
{
    const KyProcessRow *row = selected_row(self);
    follow_rows(self);
    if (self->detailed_key != 0 && row && row->kind == KY_ROW_THREAD)
        ky_detail_pane_show_thread(self->details, row->id);
}

static void open_details(KyProcessesPage *self)
{
    if (self->details && !self->choices.shows_details)
        g_action_group_activate_action(G_ACTION_GROUP(self->actions), "details", NULL);
}

static void select_sought(KyProcessesPage *self)
{
    if (ky_dashboard_get_now_ns(self->dashboard) > self->sought_until_ns)
        return;
    const KyProcessRow *row =
        ky_process_table_find_pid(ky_process_feed_get_table(self->feed), self->sought.pid);
    if (!row || !row->facts || !ky_process_id_equal(row->facts->info.id, self->sought))
        return;
    self->sought_until_ns = 0;
    ky_process_model_reveal(self->model, row);
    ky_table_view_select(self->table, row->key);
}

/* The list may be stale, or the process newer than the last reading. */
static void go_to_process(KyProcessesPage *self, const KyProcessId *id)
{
    self->sought = *id;
    self->sought_until_ns = ky_dashboard_get_now_ns(self->dashboard) +
                            3 * ky_dashboard_get_interval_ns(self->dashboard);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.page", "s", "processes");
    if (self->choices.view == KY_PROCESS_EXITS)
        g_action_group_activate_action(G_ACTION_GROUP(self->actions), "view",
                                       g_variant_new_string("tree"));
    gtk_editable_set_text(GTK_EDITABLE(self->search_entry), "");
    select_sought(self);
    if (self->sought_until_ns != 0)
        ky_time_view_set_paused(ky_dashboard_get_time_view(self->dashboard), FALSE);
}

static void sort(KyProcessesPage *self, int index, gboolean is_descending)
{
    self->choices.sorts[self->choices.view].column =
        ky_process_model_get_column(self->model, (guint)index);
    self->choices.sorts[self->choices.view].is_descending = is_descending;
    ky_processes_page_keep_choices(self);
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->table)), 0);
}

static void move_column(KyProcessesPage *self, int index, int place)
{
    if (self->choices.view != KY_PROCESS_EXITS)
        ky_list_choices_move(&self->choices, ky_process_model_get_column(self->model, (guint)index),
                             ky_process_model_get_column(self->model, (guint)place));
    ky_processes_page_keep_choices(self);
}

static void find(GtkWidget *page, const char *action G_GNUC_UNUSED,
                 GVariant *parameter G_GNUC_UNUSED)
{
    gtk_widget_grab_focus(KY_PROCESSES_PAGE(page)->search_entry);
}

static void offer_menu(KyProcessesPage *self, double x, double y)
{
    self->is_menu_for_living = is_living_selected(self);
    if (y < ky_table_view_get_cell_area(self->table, -1, 0).height)
        g_action_group_activate_action(G_ACTION_GROUP(self->actions), "columns", NULL);
    else
        ky_popover_show_at(self->context_menu, GTK_WIDGET(self->table), x, y);
}

/* GTK also reports a pointer that rests, after each new layout. */
static void follow_pointer(KyProcessesPage *self, double x, double y)
{
    if (x != self->pointer_x || y != self->pointer_y)
        ky_process_model_hold(self->model);
    self->pointer_x = x;
    self->pointer_y = y;
}

static void follow_mapping(KyProcessesPage *self)
{
    if (!self->actions)
        return;
    ky_processes_page_update_actions(self);
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

static void take_choices(GObject *page, GAsyncResult *result, gpointer data G_GNUC_UNUSED)
{
    KyProcessesPage *self = KY_PROCESSES_PAGE(page);
    self->choices = ky_list_choices_load_finish(result);
    if (self->actions)
        ky_processes_page_apply_choices(self);
}

static void add_details(KyProcessesPage *self, GtkApplicationWindow *window)
{
    self->details = KY_DETAIL_PANE(ky_detail_pane_new(self->dashboard));
    gtk_paned_set_end_child(self->paned, GTK_WIDGET(self->details));
    ky_detail_pane_install_actions(self->details, GTK_WIDGET(self), window);

    /* GTK draws no lines between the sections of a section. */
    GMenuModel *menu = ky_detail_pane_get_menu(self->details);
    for (int i = 0; i < g_menu_model_get_n_items(menu); i++) {
        g_autoptr(GMenuItem) section = g_menu_item_new_from_model(menu, i);
        g_menu_insert_item(self->row_menu, i, section);
    }
    g_signal_connect_object(self->feed, "listed", G_CALLBACK(ky_detail_pane_add_listing),
                            self->details, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->details, "process-found", G_CALLBACK(go_to_process), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->details, "process-changed", G_CALLBACK(ky_process_feed_refresh),
                            self->feed, G_CONNECT_SWAPPED);
}

static void follow(KyProcessesPage *self, gpointer object, const char *signal, GCallback handler)
{
    g_signal_connect_object(object, signal, handler, self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void connect_list(KyProcessesPage *self)
{
    g_object_set(self->table, "model", self->model, NULL);
    follow(self, self->model, "rows-changed", G_CALLBACK(follow_rows));
    follow(self, self->table, "selection-changed", G_CALLBACK(follow_selection));
    follow(self, self->table, "row-activated", G_CALLBACK(open_details));
    follow(self, self->table, "sort-requested", G_CALLBACK(sort));
    follow(self, self->table, "move-requested", G_CALLBACK(move_column));
    follow(self, self->feed, "changed", G_CALLBACK(select_sought));
    follow(self, self->table, "context-menu", G_CALLBACK(offer_menu));
    g_signal_connect_object(self->table, "expand-requested", G_CALLBACK(ky_process_model_expand),
                            self->model, G_CONNECT_SWAPPED);
    GtkEventController *pointer = gtk_event_controller_motion_new();
    follow(self, pointer, "motion", G_CALLBACK(follow_pointer));
    gtk_widget_add_controller(GTK_WIDGET(self->table), pointer);
    self->context_menu = ky_context_menu_new(self->row_menu);
    gtk_widget_set_parent(self->context_menu, GTK_WIDGET(self->table));
}

void ky_processes_page_follow(KyProcessesPage *self, const KyLiveParts *parts)
{
    self->dashboard = g_object_ref(parts->dashboard);
    self->choices = ky_default_list_choices();
    self->feed = ky_process_feed_new(self->dashboard, GTK_WIDGET(self));
    self->model = ky_process_model_new(self->dashboard, self->feed);
    if (ky_dashboard_get_host(self->dashboard))
        g_object_set(self->search_entry, "placeholder-text", _("Name or id"), NULL);
    else
        add_details(self, parts->window);
    ky_processes_page_add_actions(self, GTK_WIDGET(parts->window));
    connect_list(self);
    ky_processes_page_connect_search(self);
    follow(self, self, "map", G_CALLBACK(follow_mapping));
    follow(self, self, "unmap", G_CALLBACK(follow_mapping));
    follow(self, ky_attribution_of(self->dashboard), "events-changed",
           G_CALLBACK(ky_processes_page_show_status));
    g_menu_append_submenu(parts->pages_menu, _("Process _List"), G_MENU_MODEL(self->list_menu));
    g_menu_append_submenu(parts->pages_menu, _("Selected Process"), G_MENU_MODEL(self->row_menu));
    ky_processes_page_apply_choices(self);
    ky_list_choices_load(self, take_choices);
}

static void dispose(GObject *object)
{
    KyProcessesPage *self = KY_PROCESSES_PAGE(object);
    if (self->model) {
        g_signal_handlers_disconnect_by_data(self->model, self);
        g_signal_handlers_disconnect_by_data(self->feed, self);
        g_signal_handlers_disconnect_by_data(self->table, self);
        g_signal_handlers_disconnect_by_data(ky_attribution_of(self->dashboard), self);
    }
    g_clear_object(&self->actions);
    G_OBJECT_CLASS(ky_processes_page_parent_class)->dispose(object);
    g_clear_object(&self->model);
    g_clear_object(&self->feed);
    g_clear_object(&self->dashboard);
}

static void ky_processes_page_class_init(KyProcessesPageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_install_action(widget, "page.find", NULL, find);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("processes_page.ui"));
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, paned);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, table);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, search_entry);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, rights_button);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, columns_button);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, columns_grid);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, summary_label);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, events_label);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, list_menu);
    gtk_widget_class_bind_template_child(widget, KyProcessesPage, row_menu);
}

static void ky_processes_page_init(KyProcessesPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_divider_remember(self->paned, "details");
}
