#include "ui/analyzer/evidence.h"

#include "base/number.h"
#include "ui/findings/finding_row.h"
#include "view/catalogue.h"
#include "view/check.h"
#include "widgets/i18n.h"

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

/* These tables can draw when threads or processes lived, but not when they used their time. */
static gboolean lists_lifetimes_only(const KyQuery *query)
{
    return g_str_equal(query->table, "threads") || g_str_equal(query->table, "processes");
}

static bool init_view(KyPanelView *view, const KyFinding *finding, KyError *error)
{
    *view = (KyPanelView){.layout = KY_LAYOUT_TABLE};
    ky_query_init_copy(&view->query, &finding->evidence);
    KyQuery *query = &view->query;
    query->from_ns = INT64_MIN;
    query->to_ns = INT64_MAX;
    query->top_count = 0;
    if (!ky_shape_is_tree(query->shape))
        query->shape = KY_SHAPE_TREE;
    if (!ky_view_check(view, error))
        return false;

    KyPanelView preset = {0};
    const char *family = query->table;
    pick_preset(query, &preset, &family);
    const gboolean lacks_times =
        preset.plot == KY_PLOT_GANTT && !has_column(query, first_graphed(&preset)->column);
    if (lacks_times || lists_lifetimes_only(query))
        preset.graphed_count = 0;
    for (size_t i = 0; i < preset.graphed_count; i++) {
        const KyQueryColumn graphed = first_graphed(&preset)[i];
        KY_ARRAY_PUSH(&query->columns,
                      ((KyQueryColumn){ky_strdup(graphed.column), graphed.aggregate}));
        view->layout = KY_LAYOUT_BOTH;
    }
    view->graphed_count = preset.graphed_count;
    view->plot = preset.plot;
    ky_panel_view_clear(&preset);
    view->title = ky_strdup_printf(_("%s: Evidence"), ky_translated(family));
    return ky_view_check(view, error);
}

static void add_thread(KyRowPaths *paths, const char *column, const char *value)
{
    KyRowPath path = {0};
    ky_row_path_add(&path, column, value);
    KY_ARRAY_PUSH(paths, path);
}

static void init_lanes(KyPanelView *lanes, const KyFinding *finding)
{
    ky_panel_view_init_graph(lanes, ky_catalogue_find("thread-states/lanes", NULL));
    KyRowPaths threads = {0};
    add_thread(&threads, "tid", ky_format_number(finding->tid, 0).text);
    g_auto(GStrv) names = ky_finding_list_names(finding);
    for (char **name = names; *name; name++)
        add_thread(&threads, "thread", *name);
    ky_view_filter(lanes, &threads, false);
    ky_row_paths_clear(&threads);
}

static void init_cpu_graph(KyPanelView *view, const KyFinding *finding, KyDocument *document)
{
    const KyGraphEntry *sampled = ky_catalogue_find("cpu-sampled/by-process", NULL);
    const KyGraphEntry *counted = ky_catalogue_find("counters/processors", NULL);
    if (ky_document_offers(document, sampled)) {
        KyGraphEntry graph = *sampled;
        g_autofree char *filter = g_strdup_printf("pid = %u", finding->pid);
        if (finding->pid != KY_ID_UNKNOWN) {
            graph.preset = "Utilization by Thread, Stack";
            graph.keys = "thread,stack";
            graph.filters[0] = filter;
        }
        ky_panel_view_init_graph(view, &graph);
    } else if (ky_document_offers(document, counted)) {
        ky_panel_view_init_graph(view, counted);
    }
    view->layout = KY_LAYOUT_GRAPH;
}

static gboolean is_of_waits(const KyQuery *query)
{
    return g_str_equal(query->table, "thread-states") ||
           (g_str_equal(query->table, "cpu-precise") && has_column(query, "wait_ms"));
}

bool ky_evidence_init(KyEvidence *evidence, const KyFinding *finding, KyDocument *document,
                      KyError *error)
{
    enum { LENGTHS_PER_MARGIN = 20 };
    const KyQuery *query = &finding->evidence;
    const KyTimeRange extent = ky_document_get_extent(document);
    KyTimeRange range = {MAX(query->from_ns, extent.from_ns), MIN(query->to_ns, extent.to_ns)};
    *evidence = (KyEvidence){.range = range};
    if (!init_view(&evidence->view, finding, error))
        return false;
    if (is_of_waits(query) && finding->tid != KY_ID_UNKNOWN) {
        /* A graph of one thread's wait is a plain block. Lanes show who ran meanwhile, and with a
         * little room at the ends, who woke whom. */
        const int64_t margin_ns = (range.to_ns - range.from_ns) / LENGTHS_PER_MARGIN;
        init_lanes(&evidence->above, finding);
        evidence->range = (KyTimeRange){MAX(range.from_ns - margin_ns, extent.from_ns),
                                        MIN(range.to_ns + margin_ns, extent.to_ns)};
    } else if (lists_lifetimes_only(query)) {
        init_cpu_graph(&evidence->above, finding, document);
    }
    if (evidence->above.title)
        evidence->view.layout = KY_LAYOUT_TABLE;
    return true;
}

void ky_evidence_clear(KyEvidence *evidence)
{
    ky_panel_view_clear(&evidence->view);
    ky_panel_view_clear(&evidence->above);
}

static gboolean is_named(const KyOutline *outline, size_t row, const char *const *names)
{
    const KyOutlineCell cell = ky_outline_cell(outline, row, ky_outline_row(outline, row).level);
    KyText text = {0};
    if (cell.type == KY_COLUMN_TEXT)
        ky_cell_format(ky_outline_table(outline), cell.type, cell.cell, &text);
    const gboolean is_among = text.count > 0 && g_strv_contains(names, ky_text_string(&text));
    ky_text_clear(&text);
    return is_among;
}

static gboolean is_frame(const KyOutline *outline, size_t row)
{
    const KySchema *schema = ky_outline_table(outline)->schema;
    const char *key =
        ky_outline_view(outline)->query.keys.items[ky_outline_row(outline, row).level];
    return schema->columns[ky_schema_column(schema, key)].type == KY_COLUMN_STACK;
}

/* The first that is named of a group and its later siblings, or KY_NO_ROW. */
static size_t find_named(const KyOutline *outline, size_t first, const char *const *names)
{
    const size_t depth = ky_outline_row(outline, first).depth;
    for (size_t row = first;
         row < ky_outline_row_count(outline) && ky_outline_row(outline, row).depth == depth;
         row++) {
        if (is_named(outline, row, names))
            return row;
    }
    return KY_NO_ROW;
}

/* A sentence has a long command with its middle left out. */
static gboolean is_spelled(const char *text, const char *name)
{
    g_auto(GStrv) ends = g_strsplit(name, "...", 2);
    text += strspn(text, " ");
    return ends[0] && ends[1] ? g_str_has_prefix(text, ends[0]) && g_str_has_suffix(text, ends[1])
                              : g_str_equal(text, name);
}

static gboolean has_name(const KyOutline *outline, size_t row, const char *name)
{
    gboolean is_found = FALSE;
    for (size_t i = 0; i < ky_view_column_count(ky_outline_view(outline)) && !is_found; i++) {
        const KyOutlineCell cell = ky_outline_cell(outline, row, i);
        KyText text = {0};
        if (cell.type == KY_COLUMN_TEXT)
            ky_cell_format(ky_outline_table(outline), cell.type, cell.cell, &text);
        is_found = text.count > 0 && is_spelled(ky_text_string(&text), name);
        ky_text_clear(&text);
    }
    return is_found;
}

/* The first row is in view anyway. */
static size_t find_in_list(const KyOutline *outline, const char *const *names)
{
    enum { MOST_ROWS = 20000 };
    const size_t count = MIN(ky_outline_row_count(outline), MOST_ROWS);
    for (; *names && count > 0; names++) {
        if (has_name(outline, 0, *names))
            continue;
        for (size_t row = 1; row < count; row++) {
            if (has_name(outline, row, *names))
                return row;
        }
    }
    return KY_NO_ROW;
}

size_t ky_outline_expand_to_names(KyOutline *outline, const char *const *names)
{
    if (ky_outline_view(outline)->query.keys.count == 0)
        return find_in_list(outline, names);
    size_t deepest = KY_NO_ROW;
    for (size_t row = 0;
         row < ky_outline_row_count(outline) && ky_outline_row(outline, row).kind == KY_ROW_GROUP;
         row++) {
        const size_t named = find_named(outline, row, names);
        if (named != KY_NO_ROW)
            deepest = row = named;
        if (!ky_outline_row(outline, row).is_expandable)
            break;
        ky_outline_expand(outline, row);
        if (ky_outline_row(outline, row).is_loading) {
            ky_outline_collapse(outline, row);
            break;
        }
    }
    if (deepest == KY_NO_ROW || is_frame(outline, deepest))
        ky_outline_collapse_all(outline, deepest);
    return deepest;
}
