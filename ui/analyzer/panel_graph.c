/* A panel's upper part: a chart, a flame graph, or callers and callees. */
#include "ui/analyzer/panel_private.h"
#include "ui/flame_feed.h"
#include "view/check.h"
#include "view/columns.h"
#include "widgets/i18n.h"

typedef struct {
    KyQuestion question, overlay_question; /* the second has no source without an overlay */
    char *function;
    KyPlotData *plot, *overlay;
    KyLanes *lanes;
    KyFlame *flame;
    KyButterfly *butterfly;
} Drawing;

static void compute(gpointer data, const KyCancel *cancel)
{
    Drawing *drawing = data;
    KyQuestion *question = &drawing->question;
    const KyPanelView *view = &question->view;
    KyError *error = &question->error;
    const KyTable *table = ky_question_open(question, ky_view_plot_table(view), cancel);
    if (!table || !ky_view_check_rows(table, error))
        return;
    if (view->plot == KY_PLOT_FLAME)
        drawing->flame = ky_flame(table, view, question->range, cancel, error);
    else if (view->plot == KY_PLOT_BUTTERFLY)
        drawing->butterfly =
            ky_butterfly(table, view, question->range, drawing->function, cancel, error);
    else if (view->plot == KY_PLOT_THREADS)
        drawing->lanes = ky_lanes(table, view, &question->request, cancel, error);
    else
        drawing->plot = ky_plot(table, view, &question->request, cancel, error);

    question = &drawing->overlay_question;
    if (question->source && (drawing->plot || drawing->lanes) &&
        (table = ky_question_open(question, question->view.query.table, cancel)))
        drawing->overlay = ky_plot(table, &question->view, &question->request, cancel, NULL);
}

void ky_panel_clear_graph(KyPanel *self)
{
    g_clear_pointer(&self->plot, ky_plot_free);
    g_clear_pointer(&self->lanes, ky_lanes_free);
    g_clear_pointer(&self->flame, ky_flame_free);
    g_clear_pointer(&self->styles, g_free);
}

gboolean ky_panel_shows_flame(const KyPanel *self)
{
    return self->flame && self->view.layout != KY_LAYOUT_TABLE;
}

/* A single row's key is not that of its series, which is the hash of its path. */
static void emphasize_single_rows(KyPanel *self, GtkBitset *selection, gboolean *emphasized)
{
    enum { MOST_ROWS = 200 };
    const KyOutline *outline = ky_outline_model_get_outline(self->model);
    const guint count = outline ? (guint)MIN(gtk_bitset_get_size(selection), MOST_ROWS) : 0;
    for (guint nth = 0; nth < count; nth++) {
        const guint row = gtk_bitset_get_nth(selection, nth);
        if (row >= ky_outline_row_count(outline))
            break;
        KyRowPath path;
        ky_outline_path(outline, row, &path);
        const uint64_t key = ky_row_path_hash(&path);
        ky_row_path_clear(&path);
        for (gsize i = 0; i < self->plot->series.count; i++)
            emphasized[i] |= self->plot->series.items[i].key == key;
    }
}

void ky_panel_draw_plot(KyPanel *self)
{
    const KyPlotData *plot = self->plot;
    if (!plot)
        return;
    g_autoptr(GtkBitset) selection = ky_pivot_view_get_selection(self->table);
    g_autofree gboolean *emphasized = g_new0(gboolean, plot->series.count + 1);
    for (gsize i = 0; i < plot->series.count; i++) {
        const int row =
            ky_pivot_model_find_row(KY_PIVOT_MODEL(self->model), plot->series.items[i].key);
        emphasized[i] = row != KY_PIVOT_NONE && gtk_bitset_contains(selection, (guint)row);
    }
    if (self->view.query.keys.count == 0)
        emphasize_single_rows(self, selection, emphasized);
    ky_chart_feed_plot(self->chart, ky_chart_set_data, plot, self->styles, emphasized);
}

static void draw_overlay(KyPanel *self, const KyPlotData *overlay)
{
    if (!overlay) {
        ky_chart_set_overlay(self->chart, NULL);
        return;
    }
    g_autofree guint *styles = ky_plot_styles(self->document, overlay);
    ky_chart_feed_plot(self->chart, ky_chart_set_overlay, overlay, styles, NULL);
}

static void show(gpointer panel, gpointer data)
{
    KyPanel *self = panel;
    Drawing *drawing = data;
    ky_panel_clear_graph(self);
    self->plot = g_steal_pointer(&drawing->plot);
    self->lanes = g_steal_pointer(&drawing->lanes);
    self->flame = g_steal_pointer(&drawing->flame);
    self->styles = self->plot ? ky_plot_styles(self->document, self->plot) : NULL;
    gtk_stack_set_visible_child_name(self->graphs, self->flame          ? "flame"
                                                   : drawing->butterfly ? "calls"
                                                                        : "chart");
    ky_chart_set_empty_text(self->chart,
                            self->view.has_chosen_series && !self->view.series.count
                                ? _("No series is on. Turn one on in the Legend column.")
                                : _("Nothing in this range"));
    if (self->plot) {
        ky_panel_draw_plot(self);
    } else if (self->lanes) {
        ky_chart_feed_lanes(self->chart, self->lanes);
    } else if (self->flame) {
        ky_flame_graph_feed(self->flame_graph, self->flame, NULL);
    } else if (drawing->butterfly) {
        ky_calls_view_show_take(self->calls_view, g_steal_pointer(&drawing->butterfly));
    } else {
        ky_chart_set_data(self->chart, NULL);
        g_autofree char *failure = ky_panel_sentence(drawing->question.error.message);
        ky_chart_set_empty_text(self->chart, failure);
        ky_document_report(self->document, self->view.title, failure);
    }
    draw_overlay(self, drawing->overlay);
    ky_outline_model_set_series(self->model, self->plot, self->styles);
    if (self->view.layout == KY_LAYOUT_GRAPH) /* no new table will light them for this range */
        ky_panel_light_selected_rows(self);
    ky_panel_show_activity(self);
    ky_panel_update_actions(self);
}

static void clear(gpointer data)
{
    Drawing *drawing = data;
    ky_plot_free(drawing->plot);
    ky_plot_free(drawing->overlay);
    ky_lanes_free(drawing->lanes);
    ky_flame_free(drawing->flame);
    ky_butterfly_free(drawing->butterfly);
    ky_question_clear(&drawing->question);
    ky_question_clear(&drawing->overlay_question);
    g_free(drawing->function);
}

void ky_panel_compute_graph(KyPanel *self)
{
    enum { OVERLAID_SERIES_COUNT = 3 };
    static const KyJobKind kind = {compute, show, clear, KY_JOB_URGENT};
    Drawing *drawing = g_new0(Drawing, 1);
    drawing->function = g_strdup(self->function);
    ky_panel_ask(self, &drawing->question);

    const KyGraphEntry *overlay =
        self->view.overlay ? ky_catalogue_find(self->view.overlay, NULL) : NULL;
    if (overlay) {
        KyPanelView view;
        ky_panel_view_init_graph(&view, overlay);
        ky_question_init(&drawing->overlay_question, self->document, &view,
                         ky_timeline_get_range(self->timeline), ky_panel_count_buckets(self));
        drawing->overlay_question.request.series_count = OVERLAID_SERIES_COUNT;
        ky_panel_view_clear(&view);
    }
    ky_job_start(&self->graph_job, &kind, self, drawing);
}

static void on_width_changed(KyPanel *self)
{
    if (self->view.plot != KY_PLOT_FLAME && self->view.plot != KY_PLOT_BUTTERFLY)
        ky_panel_refresh(self, KY_PANEL_GRAPH);
}

static void select_key(KyPanel *self, guint64 key)
{
    KyOutline *outline = ky_outline_model_get_outline(self->model);
    const size_t row = outline ? ky_outline_reveal_key(outline, key) : KY_NO_ROW;
    if (row == KY_NO_ROW)
        return;
    ky_panel_rows_changed(self);
    ky_pivot_view_select(self->table, (int)row);
}

static void on_series_clicked(KyPanel *self, guint index, gboolean is_overlay)
{
    if (!is_overlay && self->plot && index < self->plot->series.count)
        select_key(self, self->plot->series.items[index].key);
}

static void on_flame_selected(KyPanel *self)
{
    const int node = ky_flame_graph_get_selected(self->flame_graph);
    if (self->flame && node > 0 && (size_t)node <= self->flame->nodes.count)
        select_key(self, self->flame->nodes.items[node - 1].key);
    ky_panel_update_actions(self);
}

static void on_function_chosen(KyPanel *self, const char *function)
{
    g_free(self->function);
    self->function = g_strdup(function);
    ky_panel_refresh(self, KY_PANEL_GRAPH);
}

void ky_panel_set_up_graph(KyPanel *self)
{
    self->chart = KY_CHART(ky_chart_new(self->timeline));
    gtk_stack_add_named(self->graphs, GTK_WIDGET(self->chart), "chart");
    gtk_stack_set_visible_child_name(self->graphs, "chart");
    ky_chart_feed_losses(self->chart, ky_document_get_trace(self->document));
    ky_flame_graph_set_empty_text(self->flame_graph, _("No stacks in this range"));

    const struct {
        gpointer widget;
        const char *signal;
        GCallback handler;
    } handlers[] = {
        {self->chart, "plot-width-changed", G_CALLBACK(on_width_changed)},
        {self->chart, "series-clicked", G_CALLBACK(on_series_clicked)},
        {self->chart, "context-menu", G_CALLBACK(ky_panel_show_graph_menu)},
        {self->flame_graph, "selection-changed", G_CALLBACK(on_flame_selected)},
        {self->flame_graph, "context-menu", G_CALLBACK(ky_panel_show_graph_menu)},
        {self->calls_view, "function-chosen", G_CALLBACK(on_function_chosen)},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++)
        g_signal_connect_object(handlers[i].widget, handlers[i].signal, handlers[i].handler, self,
                                G_CONNECT_SWAPPED);
}
