/* A panel's frame: its title bar, its layout and its life. */
#include "ui/analyzer/panel_private.h"
#include "ui/application.h"
#include "ui/label.h"
#include "ui/menus.h"
#include "widgets/i18n.h"

enum { MESSAGE_SECONDS = 8 };
enum { LEAST_HEIGHT = 120, ONE_PART_HEIGHT = 190, TWO_PARTS_HEIGHT = 300 };

G_DEFINE_FINAL_TYPE(KyPanel, ky_panel, GTK_TYPE_BOX)

static KyPanelParts shown_parts(const KyPanel *self)
{
    return self->view.layout == KY_LAYOUT_GRAPH   ? KY_PANEL_GRAPH
           : self->view.layout == KY_LAYOUT_TABLE ? KY_PANEL_TABLE
                                                  : KY_PANEL_BOTH;
}

/* What a preset's title speaks of. The caller frees it. */
static char *describe_form(const KyPanelView *view)
{
    GString *form = g_string_new(NULL);
    g_string_printf(form, "%d %d", (int)view->plot, (int)view->query.shape);
    for (size_t i = 0; i < view->query.keys.count; i++)
        g_string_append_printf(form, " %s", view->query.keys.items[i]);
    for (size_t i = view->query.columns.count - view->graphed_count; i < view->query.columns.count;
         i++)
        g_string_append_printf(form, "|%s", view->query.columns.items[i].column);
    return g_string_free(form, FALSE);
}

/* A view keeps a preset's title in English, as FAMILY: PRESET, since profiles store it. */
static char *translate_title(const char *title)
{
    g_auto(GStrv) halves = g_strsplit(title, ": ", 2);
    g_autofree char *whole =
        g_strv_length(halves) == 2
            ? g_strdup_printf("%s: %s", ky_translated(halves[0]), ky_translated(halves[1]))
            : g_strdup(title);
    return ky_displayable(whole);
}

static void lay_out(KyPanel *self)
{
    const KyPanelParts parts = shown_parts(self);
    g_autofree char *name = translate_title(self->view.title), *form = describe_form(&self->view);
    g_autofree char *title = g_str_equal(form, self->titled_form)
                                 ? g_strdup(name)
                                 : g_strdup_printf(_("%s (changed)"), name);
    gtk_label_set_text(self->title_label, title);
    ky_chart_set_title(self->chart, title);
    ky_flame_graph_set_title(self->flame_graph, title);
    g_object_set(self->table, "title", title, NULL);

    gtk_widget_set_visible(GTK_WIDGET(self->graphs), (parts & KY_PANEL_GRAPH) != 0);
    gtk_widget_set_visible(self->table_scroller, (parts & KY_PANEL_TABLE) != 0);
    gtk_widget_set_visible(self->filter_button, self->view.query.row_filters.count > 0);
    gtk_widget_set_vexpand(GTK_WIDGET(self), self->chosen_height == 0);
    gtk_widget_set_size_request(GTK_WIDGET(self), -1,
                                self->chosen_height > 0  ? self->chosen_height
                                : parts == KY_PANEL_BOTH ? TWO_PARTS_HEIGHT
                                                         : ONE_PART_HEIGHT);
}

static void compute_stale_parts(KyPanel *self)
{
    const KyPanelParts parts =
        gtk_widget_get_mapped(GTK_WIDGET(self)) ? self->stale_parts & shown_parts(self) : 0;
    self->stale_parts &= ~parts;
    if (parts & KY_PANEL_GRAPH)
        ky_panel_compute_graph(self);
    if (parts & KY_PANEL_TABLE)
        ky_panel_compute_table(self);
    ky_panel_show_activity(self);
}

void ky_panel_refresh(KyPanel *self, KyPanelParts parts)
{
    self->stale_parts |= parts;
    lay_out(self);
    compute_stale_parts(self);
    ky_panel_update_actions(self);
}

static void refresh_all(KyPanel *self)
{
    ky_panel_refresh(self, KY_PANEL_BOTH);
}

void ky_panel_retitle(KyPanel *self, const char *title)
{
    ky_string_set(&self->view.title, title);
    g_free(self->titled_form);
    self->titled_form = describe_form(&self->view);
}

void ky_panel_set_view(KyPanel *self, const KyPanelView *view)
{
    ky_panel_view_clear(&self->view);
    ky_panel_view_init_copy(&self->view, view);
    self->schema = ky_analysis_find(view->query.table, NULL);
    ky_panel_retitle(self, view->title);
    refresh_all(self);
}

const KyPanelView *ky_panel_get_view(KyPanel *self)
{
    return &self->view;
}

void ky_panel_show_activity(KyPanel *self)
{
    const gboolean is_busy = self->graph_job || self->table_job || self->members_job ||
                             self->find_job || self->export_job;
    gtk_spinner_set_spinning(GTK_SPINNER(self->spinner), is_busy);
    gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_BUSY, is_busy, -1);
    ky_chart_set_busy(self->chart, self->graph_job != NULL);
    ky_flame_graph_set_busy(self->flame_graph, self->graph_job != NULL);
}

static gboolean hide_message(gpointer panel)
{
    KyPanel *self = panel;
    self->message_timer = 0;
    ky_label_show(self->message_label, NULL);
    return G_SOURCE_REMOVE;
}

char *ky_panel_sentence(const char *message)
{
    char *sentence = ky_displayable(message);
    sentence[0] = g_ascii_toupper(sentence[0]);
    return sentence;
}

void ky_panel_say(KyPanel *self, const char *message)
{
    g_autofree char *shown = ky_panel_sentence(message);
    ky_label_show(self->message_label, shown);
    g_clear_handle_id(&self->message_timer, g_source_remove);
    self->message_timer = g_timeout_add_seconds(MESSAGE_SECONDS, hide_message, self);
}

int ky_panel_count_buckets(KyPanel *self)
{
    enum { WIDTH_BEFORE_LAYOUT = 800, AREA_BUCKET_WIDTH = 2 };
    const int plot_width = ky_chart_get_plot_width(self->chart);
    const int width = plot_width > 0 ? plot_width : WIDTH_BEFORE_LAYOUT;
    const gboolean has_areas =
        self->view.plot == KY_PLOT_STACKED || self->view.plot == KY_PLOT_LINES;
    return has_areas ? width / AREA_BUCKET_WIDTH : width;
}

void ky_panel_ask(KyPanel *self, KyQuestion *question)
{
    ky_question_init(question, self->document, &self->view, ky_timeline_get_range(self->timeline),
                     ky_panel_count_buckets(self));
}

static void drop_popover(KyPanel *self)
{
    g_autoptr(GtkWidget) popover = g_steal_pointer(&self->popover);
    if (popover)
        gtk_widget_unparent(popover);
}

/* It hangs from a box that never moves: GTK cannot place one that points off the screen. */
void ky_panel_pop_up(KyPanel *self, GtkWidget *popover, gpointer widget, double x, double y)
{
    GtkWidget *outermost = NULL;
    for (GtkWidget *above = GTK_WIDGET(self); above; above = gtk_widget_get_parent(above))
        outermost = GTK_IS_BOX(above) ? above : outermost;
    drop_popover(self);
    self->popover = g_object_ref_sink(popover);
    gtk_widget_insert_action_group(popover, "panel", G_ACTION_GROUP(self->actions));
    gtk_widget_set_parent(popover, outermost);
    ky_popover_show_at(popover, widget, x, y);
}

void ky_panel_focus(KyPanel *self)
{
    GtkWidget *graph = gtk_stack_get_visible_child(self->graphs);
    if (self->view.layout == KY_LAYOUT_TABLE)
        gtk_widget_grab_focus(GTK_WIDGET(self->table));
    else if (!gtk_widget_grab_focus(graph))
        gtk_widget_child_focus(graph, GTK_DIR_TAB_FORWARD);
}

void ky_panel_focus_table(KyPanel *self)
{
    if (self->view.layout == KY_LAYOUT_GRAPH)
        ky_panel_focus(self);
    else
        gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

/* The grip moves with the drag, so only the pointer's place in the panel can be trusted. */
static void on_grip_dragged(KyPanel *self, double x, double y)
{
    gtk_widget_translate_coordinates(self->grip, GTK_WIDGET(self), x, y, &x, &y);
    self->chosen_height = MAX((int)y + gtk_widget_get_height(self->grip), LEAST_HEIGHT);
    lay_out(self);
}

static void map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(ky_panel_parent_class)->map(widget);
    compute_stale_parts(KY_PANEL(widget));
}

static void unmap(GtkWidget *widget)
{
    if (KY_PANEL(widget)->popover)
        gtk_widget_hide(KY_PANEL(widget)->popover);
    GTK_WIDGET_CLASS(ky_panel_parent_class)->unmap(widget);
}

static void dispose(GObject *object)
{
    KyPanel *self = KY_PANEL(object);

    /* GTK can hold on to the table's widget, which must not keep the trace in memory. */
    if (self->model) {
        g_signal_handlers_disconnect_by_data(self->table, self);
        ky_outline_model_set_answer(self->model, NULL);
        g_clear_object(&self->model);
    }
    KyJob **jobs[] = {&self->graph_job, &self->table_job, &self->members_job, &self->marks_job,
                      &self->lit_job,   &self->find_job,  &self->export_job,  &self->presets_job};
    for (gsize i = 0; i < G_N_ELEMENTS(jobs); i++)
        ky_job_cancel(jobs[i]);
    g_clear_handle_id(&self->message_timer, g_source_remove);
    drop_popover(self);
    g_signal_handlers_disconnect_by_data(self->timeline, self);
    g_signal_handlers_disconnect_by_data(self->document, self);
    G_OBJECT_CLASS(ky_panel_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    KyPanel *self = KY_PANEL(object);
    ky_panel_clear_graph(self);
    ky_panel_view_clear(&self->view);
    ky_user_presets_clear(&self->own_presets);
    g_free(self->titled_form);
    g_free(self->function);
    g_strfreev(self->names_to_point_out);
    g_object_unref(self->actions);
    g_object_unref(self->timeline);
    g_object_unref(self->document);
    G_OBJECT_CLASS(ky_panel_parent_class)->finalize(object);
}

static void ky_panel_class_init(KyPanelClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->map = map;
    widget->unmap = unmap;
    g_signal_new("close-requested", KY_TYPE_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("move-requested", KY_TYPE_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_INT);
    g_signal_new("panel-requested", KY_TYPE_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);

    g_type_ensure(KY_TYPE_CALLS_VIEW);
    g_type_ensure(KY_TYPE_FLAME_GRAPH);
    g_type_ensure(KY_TYPE_PIVOT_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("analyzer/panel.ui"));
    gtk_widget_class_bind_template_child(widget, KyPanel, title_label);
    gtk_widget_class_bind_template_child(widget, KyPanel, message_label);
    gtk_widget_class_bind_template_child(widget, KyPanel, presets_button);
    gtk_widget_class_bind_template_child(widget, KyPanel, menu_button);
    gtk_widget_class_bind_template_child(widget, KyPanel, spinner);
    gtk_widget_class_bind_template_child(widget, KyPanel, filter_button);
    gtk_widget_class_bind_template_child(widget, KyPanel, find_bar);
    gtk_widget_class_bind_template_child(widget, KyPanel, find_entry);
    gtk_widget_class_bind_template_child(widget, KyPanel, graphs);
    gtk_widget_class_bind_template_child(widget, KyPanel, flame_graph);
    gtk_widget_class_bind_template_child(widget, KyPanel, calls_view);
    gtk_widget_class_bind_template_child(widget, KyPanel, table_scroller);
    gtk_widget_class_bind_template_child(widget, KyPanel, table);
    gtk_widget_class_bind_template_child(widget, KyPanel, grip);
}

static void ky_panel_init(KyPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_grip_dragged), self);
    gtk_widget_add_controller(self->grip, GTK_EVENT_CONTROLLER(drag));
    gtk_widget_set_cursor_from_name(self->grip, "row-resize");
}

KyPanel *ky_panel_new(KyDocument *document, KyTimeline *timeline, const KyPanelView *view)
{
    KyPanel *self = g_object_new(KY_TYPE_PANEL, NULL);
    self->document = g_object_ref(document);
    self->timeline = g_object_ref(timeline);
    ky_panel_add_actions(self);
    ky_panel_set_up_graph(self);
    ky_panel_set_up_table(self);
    ky_panel_set_up_selection(self);
    ky_panel_set_up_find(self);
    ky_panel_set_up_menus(self);
    ky_panel_set_up_presets(self);
    ky_panel_set_view(self, view);
    g_signal_connect_swapped(timeline, "range-changed", G_CALLBACK(refresh_all), self);
    g_signal_connect_swapped(timeline, "marks-changed", G_CALLBACK(ky_panel_mark_selected_time),
                             self);
    g_signal_connect_swapped(document, "source-changed", G_CALLBACK(refresh_all), self);
    return self;
}
