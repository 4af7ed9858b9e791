/* Which series a plot has, and what they are called. */
#include "base/escape.h"
#include "view/plot_inner.h"

/* Groups that are not sorted are in the order of a sum, or of their count. */
static bool may_order(const KySchema *schema, const KyQuery *query, const KyQueryColumn *column)
{
    for (size_t i = 0; i < query->sort.count; i++) {
        if (ky_contains_ignoring_case(query->sort.items[i].column, column->column))
            return true;
    }
    return !ky_view_schema_column(schema, column->column) ||
           (query->sort.count == 0 && ky_view_aggregate(schema, column) == KY_AGGREGATE_SUM);
}

/* It leaves one, since a query without any has them all. */
static void keep_ordering_columns(const KySchema *schema, KyQuery *query)
{
    for (size_t i = query->columns.count; query->keys.count > 0 && i-- > 0;) {
        if (query->columns.count > 1 && !may_order(schema, query, &query->columns.items[i])) {
            free(query->columns.items[i].column);
            KY_ARRAY_REMOVE(&query->columns, i);
        }
    }
}

/* Amounts are drawn for the heaviest rows, and the rest in the table's order. */
static void make_ranking(const KyPanelView *view, const KySchema *schema,
                         const KyReckoning *reckoning, KyTimeRange range, KyQuery *query)
{
    ky_view_query(view, range, query);
    while (ky_shape_is_tree(query->shape) && query->keys.count > 1)
        free(query->keys.items[--query->keys.count]);
    if (reckoning->drawing != KY_DRAW_AMOUNT && reckoning->drawing != KY_DRAW_LEVEL) {
        keep_ordering_columns(schema, query);
        return;
    }
    const KyShownColumn *shown = &reckoning->shown;
    ky_query_clear_columns(query);
    ky_query_clear_sort(query);
    KY_ARRAY_PUSH(&query->columns, (KyQueryColumn){ky_strdup(shown->name), shown->aggregate});
    KY_ARRAY_PUSH(&query->sort, (KySortKey){ky_strdup_printf("%s:%s", shown->name,
                                                             ky_aggregate_name(shown->aggregate)),
                                            KY_ORDER_FALLING});
}

bool ky_plot_choose(const KyTable *table, const KyPanelView *view, const KyReckoning *reckoning,
                    KyTimeRange range, size_t count, const KyPivotWatcher *watcher,
                    KyRowPaths *paths, size_t *more_count, const KyCancel *cancel, KyError *error)
{
    *paths = (KyRowPaths){0};
    *more_count = 0;
    if (view->has_chosen_series) {
        KyRowPaths chosen = view->series;
        chosen.count = KY_MIN(chosen.count, KY_PLOT_MAX_SERIES);
        ky_row_paths_init_copy(paths, &chosen);
        *more_count = view->series.count - chosen.count;
        return true;
    }
    if (view->query.keys.count == 0 &&
        (reckoning->drawing != KY_DRAW_SPAN || reckoning->timing == KY_TIMING_MOMENT)) {
        KY_ARRAY_PUSH(paths, (KyRowPath){0});
        return true;
    }
    if (ky_view_is_process_tree(view, table->schema))
        return ky_tree_lanes_choose(table, view, range, count, paths, more_count, cancel, error);
    KyQuery query;
    make_ranking(view, table->schema, reckoning, range, &query);
    query.top_count = query.keys.count > 0 ? 0 : count;
    KyResult *result = ky_pivot_watched(table, &query, watcher, cancel, error);
    ky_query_clear(&query);
    if (!result)
        return false;
    *more_count = ky_result_omitted_count(result);
    for (size_t row = 0; row < ky_result_row_count(result); row++) {
        if (ky_result_depth(result, row) > 0)
            continue;
        if (paths->count == count) {
            ++*more_count;
            continue;
        }
        KyRowPath path;
        ky_result_path(result, row, &path);
        KY_ARRAY_PUSH(paths, path);
    }
    ky_result_free(result);
    return true;
}

static void append_step(const KySchema *schema, const KyPathStep *step, KyText *out)
{
    const KyColumn *column = ky_view_schema_column(schema, step->column);
    if (column->type != KY_COLUMN_TEXT && column->type != KY_COLUMN_STACK) {
        ky_column_words(column->name, out);
        ky_text_append(out, " ");
    }
    ky_escape_display(out, !step->value ? "(none)" : *step->value ? step->value : "(unnamed)");
}

/* A table's row has a step for nearly every column, of which the first two on show name it. */
static void name_row(const KyPanelView *view, const KySchema *schema, const KyRowPath *path,
                     KyText *out)
{
    size_t count = 0;
    for (size_t shown = 0; count < 2 && shown < ky_view_column_count(view); shown++) {
        const KyShownColumn column = ky_view_unsorted_column(view, schema, shown);
        for (size_t i = 0; column.type != KY_COLUMN_STACK && i < path->steps.count; i++) {
            if (!ky_equal_ignoring_case(path->steps.items[i].column, column.name))
                continue;
            ky_text_append(out, count++ > 0 ? " / " : "");
            append_step(schema, &path->steps.items[i], out);
        }
    }
}

void ky_plot_name_series(const KyPanelView *view, const KySchema *schema, const KyRowPath *path,
                         KyText *out)
{
    if (path->steps.count == 0) {
        ky_text_append(out, "All");
        return;
    }
    if (view->query.keys.count == 0) {
        name_row(view, schema, path, out);
        return;
    }
    const KyPathStep *steps = path->steps.items;
    for (size_t i = 0, count = 0; i < path->steps.count; i++) {
        if (i + 1 < path->steps.count &&
            ky_equal_ignoring_case(steps[i].column, steps[i + 1].column))
            continue; /* of a stack, the last frame is enough */
        ky_text_append(out, count++ > 0 ? " / " : "");
        append_step(schema, &steps[i], out);
    }
}
