/* Actions on the graphs. Most are for the active one. */
#include <math.h>

#include "ui/counters/counter_view_private.h"
#include "ui/counters/form.h"
#include "ui/label.h"
#include "widgets/i18n.h"

#define UNUSED G_GNUC_UNUSED

static void set_mode(KyCounterView *self, const char *name UNUSED, GVariant *mode)
{
    int index;
    if (!ky_parse_choice(g_variant_get_string(mode, NULL), ky_counter_mode_names, &index, NULL) ||
        ky_counter_view_active_graph(self)->mode == (KyCounterMode)index)
        return;
    ky_counter_view_active_graph(self)->mode = (KyCounterMode)index;
    ky_board_commit(self->board);
}

static GVariant *get_mode(KyCounterView *self, const char *name UNUSED)
{
    return g_variant_new_string(ky_counter_mode_names[ky_counter_view_active_graph(self)->mode]);
}

static void set_figure(KyCounterView *self, const char *name UNUSED, GVariant *figure)
{
    KyCounterGraph *graph = ky_counter_view_active_graph(self);
    graph->mode = KY_SHOW_REPORT;
    graph->figure = (KyFigure)CLAMP(g_variant_get_int32(figure), 0, KY_FIGURE_COUNT - 1);
    ky_board_commit(self->board);
}

static GVariant *get_figure(KyCounterView *self, const char *name UNUSED)
{
    return g_variant_new_int32((int)ky_counter_view_active_graph(self)->figure);
}

static void add_graph(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    ky_counter_layout_add_graph(&self->board->layout, NULL);
    self->board->active_graph = self->board->layout.graphs.count - 1;
    ky_board_commit(self->board);
}

static void remove_graph(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    ky_counter_layout_remove_graph(&self->board->layout, self->board->active_graph);
    ky_board_commit(self->board);
}

static void move_graph(KyCounterView *self, const char *name, GVariant *parameter UNUSED)
{
    KyBoard *board = self->board;
    const size_t place =
        g_str_equal(name, "graph-up") ? board->active_graph - 1 : board->active_graph + 1;
    ky_counter_layout_swap_graphs(&board->layout, board->active_graph, place);
    board->active_graph = place;
    ky_board_commit(board);
}

static void next_graph(KyCounterView *self, const char *name UNUSED, GVariant *parameter UNUSED)
{
    const size_t next = (self->board->active_graph + 1) % self->panes->len;
    ky_counter_view_activate_graph(self, next);
    gtk_widget_grab_focus(self->panes->pdata[next]);
}

static gboolean parse_end(const char *text, double *value, KyError *error)
{
    *value = NAN;
    return !*text || ky_parse_measured(text, value, error);
}

static gboolean accept_properties(gpointer view, const char *const *texts, KyError *error)
{
    KyCounterView *self = view;
    double minimum, maximum;
    if (!parse_end(texts[0], &maximum, error) || !parse_end(texts[1], &minimum, error))
        return FALSE;
    if (minimum >= maximum - fabs(maximum) * 1e-6) {
        ky_error_set(error, KY_ERROR_USAGE, _("the minimum must be below the maximum"));
        return FALSE;
    }
    KyCounterGraph *graph = ky_counter_view_active_graph(self);
    graph->minimum = minimum;
    graph->maximum = maximum;
    ky_string_set(&graph->title, *texts[2] ? texts[2] : NULL);
    ky_board_commit(self->board);
    return TRUE;
}

static void ask_for_properties(KyCounterView *self, const char *name UNUSED,
                               GVariant *parameter UNUSED)
{
    const KyCounterGraph *graph = ky_counter_view_active_graph(self);
    const KyShortText minimum = ky_format_real(graph->minimum);
    const KyShortText maximum = ky_format_real(graph->maximum);
    g_autofree char *title = graph->title ? ky_displayable(graph->title) : NULL;
    const KyForm form = {
        _("Axis Range and Title"),
        _("_Apply"),
        _("The range is that of the left axis. It can have a unit: 50%, 2 GiB, 40 MB/s, 10 ms."),
        {{_("Ma_ximum"), isnan(graph->maximum) ? NULL : maximum.text, _("Automatic"), NULL},
         {_("Mi_nimum"), isnan(graph->minimum) ? NULL : minimum.text, _("Automatic"), NULL},
         {_("_Title"), title, _("None"), NULL}},
        accept_properties};
    ky_form_show(self, &form);
}

const KyViewAction ky_graph_actions[] = {
    {"graph-mode", "s", set_mode, get_mode, KY_NEEDS_NOTHING},
    {"report-figure", "i", set_figure, get_figure, KY_NEEDS_NOTHING},
    {"graph-properties", NULL, ask_for_properties, NULL, KY_NEEDS_NOTHING},
    {"add-graph", NULL, add_graph, NULL, KY_NEEDS_ROOM},
    {"remove-graph", NULL, remove_graph, NULL, KY_NEEDS_GRAPHS},
    {"graph-up", NULL, move_graph, NULL, KY_NEEDS_GRAPH_ABOVE},
    {"graph-down", NULL, move_graph, NULL, KY_NEEDS_GRAPH_BELOW},
    {"next-graph", NULL, next_graph, NULL, KY_NEEDS_GRAPHS},
    {0},
};
