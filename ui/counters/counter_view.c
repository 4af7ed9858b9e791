/* KyCounterView as a widget: it keeps its panes and legend true to the board. */
#include "ui/application.h"
#include "ui/counters/counter_pane.h"
#include "ui/counters/counter_view_private.h"
#include "ui/label.h"
#include "ui/layout.h"
#include "ui/toast.h"

G_DEFINE_FINAL_TYPE(KyCounterView, ky_counter_view, GTK_TYPE_BOX)

KyBoardRow *ky_counter_view_selected_row(KyCounterView *self)
{
    guint64 key;
    return ky_table_view_get_selected(self->legend, &key) ? ky_board_find(self->board, key) : NULL;
}

static gboolean scroll_to_active_graph(GtkWidget *view, GdkFrameClock *clock G_GNUC_UNUSED,
                                       gpointer data G_GNUC_UNUSED)
{
    KyCounterView *self = KY_COUNTER_VIEW(view);
    GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment(self->graphs_frame);
    const double height =
        gtk_adjustment_get_upper(scroll) / (double)self->board->layout.graphs.count;
    const double top = height * (double)self->board->active_graph;
    gtk_adjustment_clamp_page(scroll, top, top + height);
    return G_SOURCE_REMOVE;
}

/* In the next frame, since this one may be in the middle of laying the graphs out. */
static void reveal_active_graph(KyCounterView *self)
{
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_active_graph, NULL, NULL);
}

void ky_counter_view_activate_graph(KyCounterView *self, size_t graph)
{
    if (graph == self->board->active_graph)
        return;
    self->board->active_graph = graph;
    for (guint i = 0; i < self->panes->len; i++)
        ky_counter_pane_update(self->panes->pdata[i], G_MININT64);
    reveal_active_graph(self);
    ky_counter_view_update_actions(self);
}

void ky_counter_view_follow_selection(KyCounterView *self)
{
    const KyBoardRow *row = ky_counter_view_selected_row(self);
    if (row)
        ky_counter_view_activate_graph(self, row->graph);
    ky_board_highlight(self->board, row && self->highlights ? &row->series.key : NULL);
    ky_counter_view_update_actions(self);
}

static void on_pane_entered(KyCounterView *self, KyCounterPane *pane)
{
    if (self->panes->len == self->board->layout.graphs.count &&
        g_ptr_array_find(self->panes, pane, NULL))
        ky_counter_view_activate_graph(self, ky_counter_pane_get_index(pane));
}

static void on_row_picked(KyCounterView *self, guint64 key)
{
    ky_table_view_select(self->legend, key);
}

static void on_pane_menu(KyCounterView *self, double x, double y, GtkWidget *pane)
{
    ky_counter_view_show_menu(self, self->menu, pane, x, y);
}

static void share_crosshair(KyCounterView *self, gint64 time_ns, KyGraph *pointed)
{
    for (guint i = 0; i < self->panes->len; i++) {
        KyGraph *graph = ky_counter_pane_get_graph(self->panes->pdata[i]);
        if (graph != pointed)
            ky_graph_show_crosshair(graph, time_ns);
    }
}

static char *describe_time(KyCounterView *self, gint64 time_ns, GtkWidget *graph)
{
    KyCounterPane *pane = KY_COUNTER_PANE(gtk_widget_get_ancestor(graph, KY_TYPE_COUNTER_PANE));
    char *notes = NULL;
    g_signal_emit_by_name(self, "describe-time", (guint)ky_counter_pane_get_index(pane), time_ns,
                          &notes);
    return notes;
}

static void add_pane(KyCounterView *self)
{
    KyCounterPane *pane = ky_counter_pane_new(self->board, self->panes->len);
    KyGraph *graph = ky_counter_pane_get_graph(pane);
    g_object_connect(pane, "swapped-signal::entered", on_pane_entered, self,
                     "swapped-signal::row-picked", on_row_picked, self,
                     "swapped-signal::context-menu", on_pane_menu, self, NULL);
    g_object_connect(graph, "swapped-signal::crosshair-moved", share_crosshair, self,
                     "swapped-signal::describe-time", describe_time, self, NULL);
    ky_graph_set_bands(graph, self->bands, self->band_count);
    g_ptr_array_add(self->panes, pane);
    gtk_box_append(self->graphs, GTK_WIDGET(pane));
}

/* Out of sight, it follows only the rows that come and go. */
static void update(KyCounterView *self, gint64 since_ns)
{
    if (since_ns != G_MININT64 && !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    const size_t count = self->board->layout.graphs.count;
    while (self->panes->len < count)
        add_pane(self);
    while (self->panes->len > count)
        gtk_box_remove(self->graphs, g_ptr_array_steal_index(self->panes, self->panes->len - 1));
    for (guint i = 0; i < self->panes->len; i++)
        ky_counter_pane_update(self->panes->pdata[i], since_ns);
    ky_counter_view_update_legend(self);
    if (since_ns != G_MININT64)
        return;
    ky_counter_view_update_menus(self);
    ky_counter_view_update_actions(self);
    ky_counter_view_show_time(self);
}

static void follow_visibility(KyCounterView *self)
{
    if (self->actions)
        update(self, G_MININT64);
}

void ky_counter_view_apply(KyCounterView *self, const KyCounterLayout *layout)
{
    ky_table_view_unselect(self->legend);
    ky_board_set_layout(self->board, layout);
    if (ky_counter_view_is_live(self))
        ky_time_view_set_span(self->board->time_view, layout->span_ns);
    ky_counter_view_show_time(self);
}

void ky_counter_view_say(KyCounterView *self, const char *news)
{
    if (self->actions)
        ky_toast_show(self->toast, news);
}

void ky_counter_view_set_bands(KyCounterView *self, const KyGraphBand *bands, guint count)
{
    self->bands = bands;
    self->band_count = count;
    for (guint i = 0; i < self->panes->len; i++)
        ky_graph_set_bands(ky_counter_pane_get_graph(self->panes->pdata[i]), bands, count);
}

void ky_counter_view_share_zoom(KyCounterView *self, KyTimeView *other)
{
    g_set_object(&self->other_time_view, other);
}

GMenuModel *ky_counter_view_get_menu(KyCounterView *self)
{
    return G_MENU_MODEL(self->menu);
}

/* The height that it asks for is only the one to start with. */
static void let_legend_shrink(KyCounterView *self)
{
    gtk_paned_set_position(self->split, gtk_paned_get_position(self->split));
    gtk_widget_set_size_request(gtk_paned_get_end_child(self->split), -1, -1);
}

static void focus_filter(GtkWidget *view, const char *action G_GNUC_UNUSED,
                         GVariant *parameter G_GNUC_UNUSED)
{
    gtk_widget_grab_focus(KY_COUNTER_VIEW(view)->filter_entry);
}

/* Out of its window it is done with, and the actions there may be another view's. */
static void unroot(GtkWidget *widget)
{
    KyCounterView *self = KY_COUNTER_VIEW(widget);
    self->actions = NULL;
    g_signal_handlers_disconnect_by_data(self->board, self);
    g_signal_handlers_disconnect_by_data(self->board->time_view, self);
    g_signal_handlers_disconnect_by_data(self->legend, self);
    g_object_set(self->legend, "model", NULL, NULL);
    g_ptr_array_set_size(self->panes, 0);
    g_clear_pointer(&self->context_menu, gtk_widget_unparent);
    ky_job_cancel(&self->export_job);
    GTK_WIDGET_CLASS(ky_counter_view_parent_class)->unroot(widget);
}

static void finalize(GObject *object)
{
    KyCounterView *self = KY_COUNTER_VIEW(object);
    g_object_unref(self->board);
    g_object_unref(self->menu);
    g_ptr_array_unref(self->panes);
    g_clear_object(&self->other_time_view);
    g_clear_pointer(&self->edited_keys, g_array_unref);
    g_free(self->image_path);
    G_OBJECT_CLASS(ky_counter_view_parent_class)->finalize(object);
}

static void ky_counter_view_class_init(KyCounterViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->unroot = unroot;
    g_signal_new("describe-time", KY_TYPE_COUNTER_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_STRING, 2, G_TYPE_UINT, G_TYPE_INT64);
    gtk_widget_class_install_action(widget, "page.find", NULL, focus_filter);
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("counters/counter_view.ui"));
    gtk_widget_class_bind_template_child(widget, KyCounterView, graphs);
    gtk_widget_class_bind_template_child(widget, KyCounterView, split);
    gtk_widget_class_bind_template_child(widget, KyCounterView, graphs_frame);
    gtk_widget_class_bind_template_child(widget, KyCounterView, legend);
    gtk_widget_class_bind_template_child(widget, KyCounterView, filter_entry);
    gtk_widget_class_bind_template_child(widget, KyCounterView, legend_frame);
    gtk_widget_class_bind_template_child(widget, KyCounterView, live_tools);
    gtk_widget_class_bind_template_child(widget, KyCounterView, log_tools);
    gtk_widget_class_bind_template_child(widget, KyCounterView, interval_button);
    gtk_widget_class_bind_template_child(widget, KyCounterView, span_button);
    gtk_widget_class_bind_template_child(widget, KyCounterView, counter_button);
    gtk_widget_class_bind_template_child(widget, KyCounterView, graph_button);
    gtk_widget_class_bind_template_child(widget, KyCounterView, layout_button);
    gtk_widget_class_bind_template_child(widget, KyCounterView, export_button);
    gtk_widget_class_bind_template_child(widget, KyCounterView, time_bar);
    gtk_widget_class_bind_template_child(widget, KyCounterView, range_label);
    gtk_widget_class_bind_template_child(widget, KyCounterView, toast);
    gtk_widget_class_bind_template_callback(widget, let_legend_shrink);
}

static void ky_counter_view_init(KyCounterView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_divider_remember(self->split, "legend");
    self->panes = g_ptr_array_new();
    self->highlights = TRUE;
}

KyCounterView *ky_counter_view_new(KyBoard *board, GActionMap *actions)
{
    KyCounterView *self = g_object_new(KY_TYPE_COUNTER_VIEW, NULL);
    self->board = g_object_ref(board);
    self->actions = actions;
    ky_counter_view_build_menus(self);
    ky_counter_view_add_actions(self);
    ky_counter_view_set_up_legend(self);
    ky_counter_view_set_up_time(self);
    g_signal_connect_swapped(board, "updated", G_CALLBACK(update), self);
    g_signal_connect_object(gtk_scrolled_window_get_vadjustment(self->graphs_frame),
                            "notify::upper", G_CALLBACK(reveal_active_graph), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect(self, "map", G_CALLBACK(follow_visibility), NULL);
    g_signal_connect(self, "unmap", G_CALLBACK(ky_counter_view_update_actions), NULL);
    update(self, G_MININT64);
    return self;
}
