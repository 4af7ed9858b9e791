#include "ui/analyzer/evidence.h"

#include "analysis/analysis.h"
#include "view/catalogue.h"
#include "view/check.h"
#include "view/columns.h"

static const KyQueryColumn *first_graphed(const KyPanelView *view)
{
    return &view->query.columns.items[view->query.columns.count - view->graphed_count];
}

static gboolean has_column(const KyQuery *query, const char *name)
{
    for (size_t i = 0; i < query->columns.count; i++) {
        if (g_str_equal(query->columns.items[i].column, name))
            return TRUE;
    }
    return FALSE;
}

/* Most of all, a graph should draw what the evidence is sorted by. */
static int rate(const KyPanelView *preset, const KyQuery *evidence)
{
    if (preset->graphed_count == 0 || preset->plot > KY_PLOT_POINTS)
        return -1;
    const char *graphed = first_graphed(preset)->column;
    const gboolean is_sorted_by =
        evidence->sort.count > 0 && g_str_equal(evidence->sort.items[0].column, graphed);
    return 4 * is_sorted_by + 2 * has_column(evidence, graphed) +
           ((preset->query.keys.count == 0) == (evidence->keys.count == 0));
}

static void pick_preset(const KyQuery *evidence, KyPanelView *best, const char **family)
{
    int best_rating = -1;
    const KyGraphEntry *graph;
    for (size_t i = 0; (graph = ky_catalogue_preset_at(evidence->table, i)); i++) {
        KyPanelView preset;
        ky_panel_view_init_graph(&preset, graph);
        const int rating = rate(&preset, evidence);
        if (rating > best_rating) {
            const KyPanelView beaten = *best;
            *best = preset;
            preset = beaten;
            best_rating = rating;
        }
        *family = graph->title;
        ky_panel_view_clear(&preset);
    }
}

bool ky_evidence_view_init(KyPanelView *view, const KyFinding *finding, KyError *error)
{
    *view = (KyPanelView){.layout = KY_LAYOUT_TABLE};
    ky_query_init_copy(&view->query, &finding->evidence);
    KyQuery *query = &view->query;
    query->from_ns = INT64_MIN;
    query->to_ns = INT64_MAX;
    query->top_count = 0;
    if (query->shape == KY_SHAPE_FLAT)
        query->shape = KY_SHAPE_TREE;
    if (!ky_view_check(view, error))
        return false;

    KyPanelView preset = {0};
    const char *family = query->table;
    pick_preset(query, &preset, &family);
    for (size_t i = 0; i < preset.graphed_count; i++) {
        const KyQueryColumn graphed = first_graphed(&preset)[i];
        KY_ARRAY_PUSH(&query->columns,
                      ((KyQueryColumn){ky_strdup(graphed.column), graphed.aggregate}));
        view->layout = KY_LAYOUT_BOTH;
    }
    view->graphed_count = preset.graphed_count;
    view->plot = preset.plot;
    ky_panel_view_clear(&preset);
    view->title = ky_strdup_printf("%s: Evidence", family);
    return ky_view_check(view, error);
}
