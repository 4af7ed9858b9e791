#include "ui/details/detail_pane.h"

#include "ui/application.h"
#include "ui/details/detail_tabs.h"
#include "ui/details/file_finder.h"
#include "ui/details/inquiry.h"
#include "ui/details/process_actions.h"
#include "ui/label.h"
#include "ui/menus.h"
#include "ui/processes/on_show.h"

enum { INTERVAL_MS = 1000 };

struct _KyDetailPane {
    GtkWidget parent;
    GtkWidget *placeholder;
    GtkNotebook *notebook;
    GtkLabel *title_label, *state_label;
    GtkStack *filters;
    GtkMenuButton *menu_button;
    GMenuModel *menu;

    KyDashboard *dashboard;
    GtkWidget *page;      /* weak */
    KyFileFinder *finder; /* weak */
    KyHistoryView *history;
    KyDetailTabs *tabs;
    KyProcessActions *actions;
    KyProcessPast *past;

    char *title; /* NULL while there is no process */
    KyProcessId id;
    KyPriority priority;
    char state;
    gboolean has_exited;
    KyJob *job;
    guint timer; /* while there is a process, and the pane is on show */
};

G_DEFINE_FINAL_TYPE(KyDetailPane, ky_detail_pane, GTK_TYPE_WIDGET)

static guint found_signal, changed_signal;

static void update_actions(KyDetailPane *self)
{
    const gboolean can_act =
        self->title && !self->has_exited && self->page && gtk_widget_get_mapped(self->page);
    ky_process_actions_set_process(self->actions, can_act ? &self->id : NULL, self->title,
                                   self->priority, self->state);
}

static void show_title(KyDetailPane *self, const char *name)
{
    g_free(self->title);
    self->title = ky_process_title(name, self->id.pid);
    gtk_label_set_text(self->title_label, self->title);
    ky_tooltip_follow(self->title_label, self->title);
}

static void show_exit(KyDetailPane *self)
{
    self->has_exited = TRUE;
    ky_label_show(self->state_label, "exited");
    update_actions(self);
}

static void show_state(KyDetailPane *self, const KyProcessInfo *process)
{
    self->priority = process->priority;
    self->state = process->state;
    show_title(self, process->name);
    ky_label_show(self->state_label, process->state == 'T' ? "suspended" : NULL);
    update_actions(self);
}

static void add_to_history(KyDetailPane *self, const KyProcessInfo *process, gint64 now_ns)
{
    KyProcessReading reading;
    if (ky_process_past_add(self->past, process, now_ns, &reading) &&
        ky_process_id_equal(process->id, self->id))
        ky_history_view_add(self->history, &reading);
}

static void show_process(gpointer owner, KyInquiry *inquiry)
{
    KyDetailPane *self = owner;
    if (!inquiry->succeeded) {
        if (inquiry->error.code == KY_ERROR_NOT_FOUND)
            show_exit(self);
        return;
    }
    const KyProcessInfo *process = &inquiry->processes.items[0];
    const gint64 age_ns = (g_get_monotonic_time() - inquiry->start_us) * 1000;
    add_to_history(self, process, ky_dashboard_get_now_ns(self->dashboard) - age_ns);
    ky_history_view_set_io_refused(self->history, process->read_bytes == KY_UNKNOWN);
    show_state(self, process);
}

static bool ask_process(KyInquiry *inquiry)
{
    return ky_inspect_process(inquiry->inspector, inquiry->id, KY_FACT_PRIVATE_BYTES | KY_FACT_IO,
                              &inquiry->processes, &inquiry->error);
}

static gboolean update(gpointer data)
{
    KyDetailPane *self = data;
    if (!self->job && !self->has_exited)
        ky_inquire(&self->job, self, &(KyInquiry){ask_process, show_process, .id = self->id});
    ky_detail_tabs_update(self->tabs,
                          ky_time_view_get_paused(ky_dashboard_get_time_view(self->dashboard)));
    return G_SOURCE_CONTINUE;
}

static void restart(KyDetailPane *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    if (!self->tabs || !self->title || !ky_is_on_show(GTK_WIDGET(self)))
        return;
    self->timer = g_timeout_add(INTERVAL_MS, update, self);
    update(self);
}

void ky_detail_pane_set_process(KyDetailPane *self, const KyProcessId *id, const char *name)
{
    if (id ? self->title && ky_process_id_equal(*id, self->id) : !self->title)
        return;
    ky_job_cancel(&self->job);
    self->id = id ? *id : (KyProcessId){0};
    self->has_exited = FALSE;
    self->priority = KY_CLASS_UNKNOWN;
    self->state = '?';
    g_clear_pointer(&self->title, g_free);
    if (id)
        show_title(self, name);
    ky_label_show(self->state_label, NULL);
    gtk_widget_set_visible(self->placeholder, !id);
    gtk_widget_set_visible(GTK_WIDGET(self->notebook), id != NULL);

    guint count;
    const KyProcessReading *readings = ky_process_past_get(self->past, self->id, &count);
    ky_history_view_reset(self->history, readings, count);
    ky_detail_tabs_set_process(self->tabs, id);
    update_actions(self);

    /* Even a hidden pane needs the priority, for its menu. */
    if (id)
        ky_inquire(&self->job, self, &(KyInquiry){ask_process, show_process, .id = self->id});
    restart(self);
}

void ky_detail_pane_show_thread(KyDetailPane *self, guint32 tid)
{
    ky_detail_tabs_show_thread(self->tabs, tid);
}

void ky_detail_pane_add_listing(KyDetailPane *self, const KyProcessList *list, gint64 now_ns)
{
    for (size_t i = 0; i < list->count; i++) {
        const KyProcessInfo *process = &list->items[i];
        const gboolean is_shown = self->title && ky_process_id_equal(process->id, self->id);

        /* The pane's own readings have every figure. */
        if (is_shown && (self->timer || self->has_exited))
            continue;
        add_to_history(self, process, now_ns);
        if (is_shown)
            show_state(self, process);
    }
    ky_process_past_prune(self->past, now_ns);
}

/* While the pane is hidden and the list paused, nothing tells the new state. */
static void tell_change(KyDetailPane *self)
{
    self->state = '?';
    update_actions(self);
    restart(self);
    g_signal_emit(self, changed_signal, 0);
}

static void tell_found(KyDetailPane *self, const KyProcessId *id)
{
    g_signal_emit(self, found_signal, 0, id);
}

static void find_open_file(KyDetailPane *self)
{
    if (!self->finder) {
        g_set_weak_pointer(&self->finder,
                           ky_file_finder_new(GTK_WINDOW(gtk_widget_get_root(self->page))));
        g_signal_connect_object(self->finder, "process-found", G_CALLBACK(tell_found), self,
                                G_CONNECT_SWAPPED);
    }
    ky_file_finder_present(self->finder);
}

static void refresh_stack(KyDetailPane *self)
{
    ky_detail_tabs_refresh_stack(self->tabs);
}

static void add_action(KyDetailPane *self, gpointer map, const char *name,
                       void (*activate)(KyDetailPane *self))
{
    g_autoptr(GSimpleAction) action = g_simple_action_new(name, NULL);
    g_signal_connect_object(action, "activate", G_CALLBACK(activate), self, G_CONNECT_SWAPPED);
    g_action_map_add_action(map, G_ACTION(action));
}

void ky_detail_pane_install_actions(KyDetailPane *self, GtkWidget *page,
                                    GtkApplicationWindow *window)
{
    static const char *const page_keys[][2] = {
        {"Delete", "process.end"}, {"<Shift>Delete", "process.kill"}, {"F5", "process.stack"}};
    GtkEventController *keys = gtk_shortcut_controller_new();
    for (size_t i = 0; i < G_N_ELEMENTS(page_keys); i++)
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(keys),
            gtk_shortcut_new(gtk_shortcut_trigger_parse_string(page_keys[i][0]),
                             gtk_named_action_new(page_keys[i][1])));
    gtk_widget_add_controller(page, keys);
    ky_detail_tabs_add_keys(self->tabs, page);

    add_action(self, window, "find-open-file", find_open_file);
    add_action(self, self->actions, "stack", refresh_stack);
    gtk_widget_insert_action_group(GTK_WIDGET(window), "process", G_ACTION_GROUP(self->actions));
    g_set_weak_pointer(&self->page, page);
    g_signal_connect_object(page, "map", G_CALLBACK(update_actions), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(page, "unmap", G_CALLBACK(update_actions), self, G_CONNECT_SWAPPED);
    update_actions(self);
}

GMenuModel *ky_detail_pane_get_menu(KyDetailPane *self)
{
    return self->menu;
}

GtkWidget *ky_detail_pane_new(KyDashboard *dashboard)
{
    g_assert(!ky_dashboard_get_host(dashboard)); /* its pids mean other processes here */
    KyDetailPane *self = g_object_new(KY_TYPE_DETAIL_PANE, NULL);
    self->dashboard = g_object_ref(dashboard);
    self->past = ky_process_past_new();
    self->history = ky_history_view_new(ky_dashboard_get_time_view(dashboard));
    self->tabs = ky_detail_tabs_new(self->notebook, self->filters, self->history);
    self->actions = ky_process_actions_new();
    g_signal_connect_object(self->actions, "acted", G_CALLBACK(tell_change), self,
                            G_CONNECT_SWAPPED);
    ky_follow_showing(GTK_WIDGET(self), G_CALLBACK(restart), self);
    return GTK_WIDGET(self);
}

static void dispose(GObject *object)
{
    KyDetailPane *self = KY_DETAIL_PANE(object);
    g_clear_handle_id(&self->timer, g_source_remove);
    ky_job_cancel(&self->job);
    g_clear_pointer(&self->tabs, ky_detail_tabs_free);
    g_clear_weak_pointer(&self->page);
    g_clear_weak_pointer(&self->finder);
    gtk_widget_dispose_template(GTK_WIDGET(self), KY_TYPE_DETAIL_PANE);
    G_OBJECT_CLASS(ky_detail_pane_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    KyDetailPane *self = KY_DETAIL_PANE(object);
    g_object_unref(self->actions);
    g_object_unref(self->dashboard);
    ky_process_past_free(self->past);
    g_free(self->title);
    G_OBJECT_CLASS(ky_detail_pane_parent_class)->finalize(object);
}

static void ky_detail_pane_class_init(KyDetailPaneClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    found_signal = g_signal_new("process-found", KY_TYPE_DETAIL_PANE, G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    changed_signal = g_signal_new("process-changed", KY_TYPE_DETAIL_PANE, G_SIGNAL_RUN_LAST, 0,
                                  NULL, NULL, NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_layout_manager_type(widget, GTK_TYPE_BIN_LAYOUT);
    gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_GROUP);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("detail_pane.ui"));
    gtk_widget_class_bind_template_child(widget, KyDetailPane, placeholder);
    gtk_widget_class_bind_template_child(widget, KyDetailPane, notebook);
    gtk_widget_class_bind_template_child(widget, KyDetailPane, title_label);
    gtk_widget_class_bind_template_child(widget, KyDetailPane, state_label);
    gtk_widget_class_bind_template_child(widget, KyDetailPane, filters);
    gtk_widget_class_bind_template_child(widget, KyDetailPane, menu);
    gtk_widget_class_bind_template_child(widget, KyDetailPane, menu_button);
}

static void ky_detail_pane_init(KyDetailPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_menu_button_set_menu(self->menu_button, self->menu);
}
