#include "ui/counters/counter_pane.h"

#include "ui/application.h"
#include "ui/counters/series_list.h"
#include "ui/label.h"
#include "ui/menus.h"
#include "widgets/i18n.h"
#include "widgets/report_view.h"

/* More lines than this are slow to draw, and cannot be told apart. */
enum { MOST_DRAWN = 200 };

struct _KyCounterPane {
    GtkBox parent;
    GtkWidget *heading, *close_button;
    GtkLabel *title_label, *note_label;
    GtkMenuButton *figure_button;
    KyGraph *graph;
    GtkScrolledWindow *report_frame;
    KyReportView *report;

    KyBoard *board;
    size_t index;
    KySeriesList *list;
    GArray *rows; /* where the board has what is drawn or reported */
    guint undrawn_count;
};

G_DEFINE_FINAL_TYPE(KyCounterPane, ky_counter_pane, GTK_TYPE_BOX)

static const KyCounterGraph *settings_of(KyCounterPane *self)
{
    return &self->board->layout.graphs.items[self->index];
}

static KyBoardRow *row_at(KyCounterPane *self, guint position)
{
    return &self->board->rows.items[g_array_index(self->rows, size_t, position)];
}

static gboolean is_highlighted(KyCounterPane *self, const KyBoardRow *row)
{
    return self->board->has_highlight && self->board->highlighted_key == row->series.key;
}

static void list_rows(KyCounterPane *self)
{
    const guint most = settings_of(self)->mode == KY_SHOW_REPORT ? G_MAXUINT : MOST_DRAWN;
    g_array_set_size(self->rows, 0);
    self->undrawn_count = 0;
    for (size_t i = 0; i < self->board->rows.count; i++) {
        const KyBoardRow *row = &self->board->rows.items[i];
        if (row->graph != self->index || !row->series.history || row->look.is_hidden)
            continue;
        if (self->rows->len < most || is_highlighted(self, row))
            g_array_append_val(self->rows, i);
        else
            self->undrawn_count++;
    }
}

/* What tells the bars apart: their instances, their counters, or both. */
static GPtrArray *list_captions(KyCounterPane *self, guint count)
{
    gboolean has_objects = count == 1, has_instances = count == 1, has_counters = count == 1;
    for (guint i = 1; i < count; i++) {
        const KyCounterPath *first = row_at(self, 0)->series.parts;
        const KyCounterPath *path = row_at(self, i)->series.parts;
        has_objects |= !g_str_equal(path->object, first->object);
        has_instances |= g_strcmp0(path->instance, first->instance) != 0;
        has_counters |= !g_str_equal(path->counter, first->counter);
    }
    GPtrArray *captions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++) {
        const KyCounterPath *path = row_at(self, i)->series.parts;
        g_autofree char *whose =
            has_objects || !path->instance
                ? g_strconcat(path->object, path->instance ? "(" : NULL, path->instance, ")", NULL)
                : g_strdup(path->instance);
        g_autofree char *owner = ky_displayable(whose), *counter = ky_displayable(path->counter);
        g_ptr_array_add(captions,
                        has_objects || has_instances
                            ? g_strconcat(owner, has_counters ? "\n" : NULL, counter, NULL)
                            : g_strdup(counter));
    }
    return captions;
}

static void feed_graph(KyCounterPane *self, guint count, gint64 since_ns)
{
    g_autofree KySeriesItem *items = ky_alloc(count + 1, sizeof(KySeriesItem));
    g_autoptr(GPtrArray) captions =
        settings_of(self)->mode == KY_SHOW_BARS ? list_captions(self, count) : NULL;
    gboolean can_pass_100 = settings_of(self)->mode == KY_SHOW_STACKED;
    for (guint i = 0; i < count; i++) {
        const KyBoardRow *row = row_at(self, i);
        items[i] = (KySeriesItem){row->series.key,
                                  row->series.path,
                                  row->series.unit,
                                  .history = row->series.history,
                                  .has_style = TRUE,
                                  .style = row->style,
                                  .is_highlighted = is_highlighted(self, row),
                                  .scale = row->look.scale,
                                  .width = row->look.width,
                                  .caption = captions ? captions->pdata[i] : NULL};
        can_pass_100 |= row->series.unit != KY_COUNTER_PERCENT &&
                        ky_measure_of_unit(row->series.unit) == KY_MEASURE_PERCENT;
    }
    ky_graph_set_maximum(self->graph, KY_MEASURE_PERCENT, can_pass_100 ? 0 : 100);
    ky_series_list_replace(self->list, items, count, since_ns);
}

static void feed_report(KyCounterPane *self, guint count)
{
    g_autofree KyReportCell *cells = ky_alloc(count + 1, sizeof(KyReportCell));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < count; i++) {
        const KyCounterPath *path = row_at(self, i)->series.parts;
        g_autofree char *group = path->host
                                     ? g_strdup_printf(_("%s on %s"), path->object, path->host)
                                     : g_strdup(path->object);
        cells[i] = (KyReportCell){ky_displayable(group), ky_displayable(path->counter),
                                  ky_displayable(path->instance ? path->instance : ""),
                                  is_highlighted(self, row_at(self, i))};
        g_ptr_array_add(texts, (char *)cells[i].group);
        g_ptr_array_add(texts, (char *)cells[i].row);
        g_ptr_array_add(texts, (char *)cells[i].column);
    }
    ky_report_view_set_cells(self->report, cells, count);
}

static char *report_figure(guint position, gpointer pane)
{
    KyBoardRow *row = row_at(pane, position);
    KyCounterPane *self = pane;
    return ky_format_in_full(ky_board_get_figure(self->board, row, settings_of(self)->figure),
                             row->series.unit);
}

static void show_heading(KyCounterPane *self)
{
    const KyCounterGraph *settings = settings_of(self);
    const gboolean has_others = self->board->layout.graphs.count > 1;
    const gboolean is_report = settings->mode == KY_SHOW_REPORT;
    g_autofree char *name = ky_displayable(settings->title ? settings->title : "");
    g_autofree char *title =
        has_others
            ? g_strdup_printf(*name ? _("Graph %zu: %s") : _("Graph %zu"), self->index + 1, name)
            : g_strdup(*name || !is_report ? name : _("Report"));
    g_autofree char *note =
        self->undrawn_count == 0
            ? g_strdup("")
            : g_strdup_printf(KY_PLURAL("%u more is not drawn; select it in the legend to see it",
                                        "%u more are not drawn; select one in the legend to see it",
                                        self->undrawn_count),
                              self->undrawn_count);
    gtk_label_set_text(self->title_label, title);
    gtk_label_set_text(self->note_label, note);
    gtk_menu_button_set_label(self->figure_button,
                              ky_translated(ky_figure_titles[settings->figure]));
    gtk_widget_set_visible(GTK_WIDGET(self->figure_button), is_report);
    gtk_widget_set_visible(self->close_button, has_others);
    gtk_widget_set_visible(self->heading, *title || *note);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->graph), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   *title ? title : _("Counters"), -1);
    if (has_others && self->board->active_graph == self->index)
        gtk_widget_add_css_class(GTK_WIDGET(self), "active");
    else
        gtk_widget_remove_css_class(GTK_WIDGET(self), "active");
}

static const char *explain_emptiness(KyCounterPane *self)
{
    const char *text = _("This graph has no counters. Use Add Counters.");
    for (size_t i = 0; i < self->board->rows.count; i++) {
        if (self->board->rows.items[i].graph != self->index)
            continue;
        if (!self->board->rows.items[i].look.is_hidden)
            return _("No readings in this stretch");
        text = _("This graph's counters are hidden. Tick Show in the legend.");
    }
    return text;
}

static void apply_settings(KyCounterPane *self)
{
    static const KyGraphMode modes[] = {KY_GRAPH_LINE, KY_GRAPH_AREA,         KY_GRAPH_STACKED,
                                        KY_GRAPH_BARS, KY_GRAPH_DISTRIBUTION, KY_GRAPH_LINE};
    const KyCounterGraph *settings = settings_of(self);
    g_object_set(self->graph, "mode", modes[settings->mode], "empty-text", explain_emptiness(self),
                 "visible", settings->mode != KY_SHOW_REPORT, NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->report_frame), settings->mode == KY_SHOW_REPORT);
    ky_graph_set_range(self->graph, settings->minimum, settings->maximum);
    ky_graph_set_aligned(self->graph, self->board->layout.graphs.count > 1);
    show_heading(self);
}

void ky_counter_pane_update(KyCounterPane *self, gint64 since_ns)
{
    const gboolean is_report = settings_of(self)->mode == KY_SHOW_REPORT;
    if (since_ns == G_MININT64) {
        list_rows(self);
        apply_settings(self);
        feed_report(self, is_report ? self->rows->len : 0);
    }
    feed_graph(self, is_report ? 0 : self->rows->len, since_ns);
    gtk_widget_queue_draw(GTK_WIDGET(self->report));
}

char *ky_counter_pane_describe_axis(KyCounterPane *self, const KyBoardRow *row)
{
    for (guint i = 0; settings_of(self)->mode < KY_SHOW_DISTRIBUTION && i < self->rows->len; i++) {
        if (row_at(self, i) != row)
            continue;
        if (row->look.scale > 0)
            return g_strdup_printf("×%g", row->look.scale);
        g_autofree char *scale = ky_graph_describe_scale(self->graph, i);
        return *scale == '\0'                        ? g_strdup(_("left"))
               : g_str_equal(scale, _("right axis")) ? g_strdup(_("right"))
                                                     : g_strdup_printf(_("%s auto"), scale);
    }
    return g_strdup("");
}

KyGraph *ky_counter_pane_get_graph(KyCounterPane *self)
{
    return self->graph;
}

size_t ky_counter_pane_get_index(KyCounterPane *self)
{
    return self->index;
}

static void on_entered(KyCounterPane *self)
{
    g_signal_emit_by_name(self, "entered");
}

static void on_picked(KyCounterPane *self, guint position)
{
    if (position < self->rows->len)
        g_signal_emit_by_name(self, "row-picked", row_at(self, position)->series.key);
}

static void on_menu(KyCounterPane *self, double x, double y)
{
    gtk_widget_translate_coordinates(GTK_WIDGET(self->graph), GTK_WIDGET(self), x, y, &x, &y);
    g_signal_emit_by_name(self, "context-menu", x, y);
}

static void on_report_menu(KyCounterPane *self, int press_count G_GNUC_UNUSED, double x, double y)
{
    g_signal_emit_by_name(self, "context-menu", x,
                          y + gtk_widget_get_allocated_height(self->heading));
}

static gboolean grab_focus(GtkWidget *widget)
{
    KyCounterPane *self = KY_COUNTER_PANE(widget);
    return gtk_widget_grab_focus(gtk_widget_get_visible(GTK_WIDGET(self->graph))
                                     ? GTK_WIDGET(self->graph)
                                     : GTK_WIDGET(self->report_frame));
}

static void finalize(GObject *object)
{
    KyCounterPane *self = KY_COUNTER_PANE(object);
    g_object_unref(self->list);
    g_object_unref(self->board);
    g_array_unref(self->rows);
    G_OBJECT_CLASS(ky_counter_pane_parent_class)->finalize(object);
}

static void ky_counter_pane_class_init(KyCounterPaneClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->grab_focus = grab_focus;
    g_signal_new("entered", KY_TYPE_COUNTER_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("row-picked", KY_TYPE_COUNTER_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT64);
    g_signal_new("context-menu", KY_TYPE_COUNTER_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
    g_type_ensure(KY_TYPE_GRAPH);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("counters/counter_pane.ui"));
    gtk_widget_class_bind_template_child(widget, KyCounterPane, heading);
    gtk_widget_class_bind_template_child(widget, KyCounterPane, close_button);
    gtk_widget_class_bind_template_child(widget, KyCounterPane, title_label);
    gtk_widget_class_bind_template_child(widget, KyCounterPane, note_label);
    gtk_widget_class_bind_template_child(widget, KyCounterPane, figure_button);
    gtk_widget_class_bind_template_child(widget, KyCounterPane, graph);
    gtk_widget_class_bind_template_child(widget, KyCounterPane, report_frame);
    gtk_widget_class_bind_template_callback(widget, on_entered);
    gtk_widget_class_bind_template_callback(widget, on_picked);
    gtk_widget_class_bind_template_callback(widget, on_menu);
    gtk_widget_class_bind_template_callback(widget, on_report_menu);
}

static void ky_counter_pane_init(KyCounterPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    self->report = KY_REPORT_VIEW(ky_report_view_new(
        gtk_scrolled_window_get_vadjustment(self->report_frame), report_figure, self));
    gtk_scrolled_window_set_child(self->report_frame, GTK_WIDGET(self->report));
    g_signal_connect_swapped(self->report, "series-picked", G_CALLBACK(on_picked), self);

    g_autoptr(GMenu) figures = g_menu_new();
    for (int i = 0; i < KY_FIGURE_COUNT; i++)
        ky_menu_add(figures, ky_translated(ky_figure_titles[i]), "win.report-figure",
                    g_variant_new_int32(i));
    ky_menu_button_set_menu(self->figure_button, G_MENU_MODEL(figures));
}

KyCounterPane *ky_counter_pane_new(KyBoard *board, size_t index)
{
    KyCounterPane *self = g_object_new(KY_TYPE_COUNTER_PANE, NULL);
    self->board = g_object_ref(board);
    self->index = index;
    self->list = ky_series_list_new(board->time_view, 0);
    g_object_set(self->graph, "source", self->list, "time-view", board->time_view, NULL);
    return self;
}
