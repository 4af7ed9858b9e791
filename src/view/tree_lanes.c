/* The lanes of a process tree: the longest-lived in tree order, each named by its indented command.
 */
#include "base/escape.h"
#include "table/scan.h"
#include "table/sort.h"
#include "view/plot_inner.h"

/* Where there are many, a lane past the first screenful has to be worth its room. Zooming in brings
 * the others back. */
enum { FEW = 24, SCREENFUL = 9, LEAST_THOUSANDTHS = 25 };

bool ky_view_is_process_tree(const KyPanelView *view, const KySchema *schema)
{
    return view->query.keys.count == 0 && ky_schema_column(schema, "tree") != SIZE_MAX;
}

typedef struct {
    uint32_t row;
    int64_t wall_ns;
} Candidate;

static int compare_lengths(const void *candidates, uint32_t a, uint32_t b)
{
    const int64_t left = ((const Candidate *)candidates)[a].wall_ns;
    const int64_t right = ((const Candidate *)candidates)[b].wall_ns;
    return (left < right) - (left > right);
}

bool ky_tree_lanes_choose(const KyTable *table, const KyPanelView *view, KyTimeRange range,
                          size_t count, KyRowPaths *paths, size_t *more_count,
                          const KyCancel *cancel, KyError *error)
{
    const size_t wall = ky_schema_column(table->schema, "wall_ms");
    const size_t start = ky_schema_clip_column(table->schema, wall);
    KyQuery query;
    ky_view_selection(view, range, &query);
    KY_ARRAY(Candidate) candidates = {0};
    KyScan *scan = ky_scan_new(table, &query, cancel, error);
    for (uint32_t row; scan && (row = ky_scan_next(scan)) != KY_NONE;) {
        const int64_t wall_ns =
            ky_table_clipped_cell(table, row, wall, start, range.from_ns, range.to_ns);
        KY_ARRAY_PUSH(&candidates, (Candidate){.row = row, .wall_ns = wall_ns});
    }
    const bool is_done = scan && ky_scan_finish(scan, error);
    ky_query_clear(&query);

    /* A parent outlasts the children that it waits for, and comes first among equals. */
    uint32_t *order = ky_alloc(candidates.count, sizeof *order);
    bool *is_chosen = ky_alloc(candidates.count, sizeof *is_chosen);
    for (uint32_t i = 0; i < candidates.count; i++)
        order[i] = i;
    ky_sort_rows(order, candidates.count, compare_lengths, candidates.items, NULL);
    const int64_t least_ns = (range.to_ns - range.from_ns) / 1000 * LEAST_THOUSANDTHS;
    for (size_t i = 0; is_done && i < KY_MIN(count, candidates.count); i++)
        is_chosen[order[i]] = candidates.count <= FEW || i < SCREENFUL ||
                              candidates.items[order[i]].wall_ns >= least_ns;
    for (size_t i = 0; i < candidates.count; i++) {
        if (!is_chosen[i])
            continue;
        KyRowPath path;
        ky_table_row_path(table, candidates.items[i].row, &path);
        KY_ARRAY_PUSH(paths, path);
    }
    *more_count = candidates.count - paths->count;
    free(order);
    free(is_chosen);
    KY_ARRAY_CLEAR(&candidates);
    return is_done;
}

void ky_tree_lanes_name(const KyTable *table, KyMatcher *matcher, KyPlotData *data)
{
    const size_t column = ky_schema_column(table->schema, "tree");
    const char **commands = ky_alloc(data->paths.count, sizeof *commands);
    size_t margin = SIZE_MAX; /* the indentation that they all share */
    for (uint32_t row = 0; row < table->row_count; row++) {
        const uint32_t *lanes;
        if (ky_matcher_match(matcher, row, &lanes) == 0)
            continue;
        commands[*lanes] = ky_texts_get(&table->texts, (uint32_t)ky_table_cell(table, row, column));
        margin = KY_MIN(margin, strspn(commands[*lanes], " "));
    }
    for (size_t i = 0; i < data->paths.count; i++) {
        if (!commands[i])
            continue;
        KyText name = {0};
        ky_escape_display(&name, commands[i] + margin);
        free(data->series.items[i].name);
        data->series.items[i].name = ky_text_steal(&name);
    }
    free(commands);
}
