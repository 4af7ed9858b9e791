#include "table/pivot.h"

#include "table/radix.h"
#include "table/result.h"
#include "table/sort.h"

/* Fewer rows are quicker to sort by comparing them. */
enum { MIN_RADIX_ROWS = 2048 };

static int compare_rows(const void *context, uint32_t a, uint32_t b)
{
    const KyResult *result = context;
    const KyPlan *plan = &result->plan;
    for (size_t i = 0; i < plan->orderings.count; i++) {
        const KyOrdering *ordering = &plan->orderings.items[i];
        const KyCell left = ky_result_read(result, a, ordering->field);
        const KyCell right = ky_result_read(result, b, ordering->field);
        if (left == right)
            continue;
        if (left == KY_NULL || right == KY_NULL)
            return left == KY_NULL ? 1 : -1;
        const KyColumnType type = plan->fields.items[ordering->field].heading.type;
        return ordering->is_falling ? ky_cell_compare(plan->table, type, right, left)
                                    : ky_cell_compare(plan->table, type, left, right);
    }
    return 0;
}

typedef struct {
    const KyResult *result;
    size_t field;
} SortedField;

static KyCell read_sorted(const void *context, uint32_t row)
{
    const SortedField *sorted = context;
    return ky_result_read(sorted->result, row, sorted->field);
}

static void sort_rows(const KyResult *result, uint32_t *rows, size_t count, const KyCancel *cancel)
{
    const KyPlan *plan = &result->plan;
    if (count < MIN_RADIX_ROWS) {
        if (count > 1)
            ky_sort_rows(rows, count, compare_rows, result, cancel);
        return;
    }
    for (size_t i = plan->orderings.count; i-- > 0;) {
        const KyOrdering *ordering = &plan->orderings.items[i];
        const KySortColumn column = {plan->table, plan->fields.items[ordering->field].heading.type,
                                     ordering->is_falling, read_sorted,
                                     &(SortedField){result, ordering->field}};
        ky_radix_sort(rows, count, &column, cancel);
    }
}

typedef struct {
    uint32_t next, end;
} Children;

/* Lists each group's children together, in `siblings`. The top's are those of one past the last. */
static Children *list_children(const KyGroups *groups, uint32_t *siblings)
{
    Children *children = ky_alloc((size_t)groups->count + 1, sizeof *children);
    for (uint32_t i = 0; i < groups->count; i++)
        children[KY_MIN(ky_groups_parent(groups, i), groups->count)].end++;
    for (uint32_t i = 0, start = 0; i <= groups->count; i++) {
        const uint32_t count = children[i].end;
        children[i] = (Children){start, start};
        start += count;
    }
    for (uint32_t i = 0; i < groups->count; i++)
        siblings[children[KY_MIN(ky_groups_parent(groups, i), groups->count)].end++] = i;
    return children;
}

/* Puts each group before its descendants. A stack can be thousands of frames deep, so this does not
 * recurse. */
static void arrange_tree(KyResult *result, uint64_t top_count, const KyCancel *cancel)
{
    const uint32_t count = result->groups.count;
    uint32_t *siblings = ky_alloc(count, sizeof *siblings);
    Children *children = list_children(&result->groups, siblings);
    KY_ARRAY(Children) path = {0};
    for (uint32_t group = count; !ky_cancel_requested(cancel);) {
        Children own = children[group];
        sort_rows(result, siblings + own.next, own.end - own.next, cancel);
        own.end = own.next + (uint32_t)KY_MIN(own.end - own.next, top_count);
        KY_ARRAY_PUSH(&path, own);
        while (path.count > 0 && path.items[path.count - 1].next == path.items[path.count - 1].end)
            path.count--;
        if (path.count == 0)
            break;
        group = siblings[path.items[path.count - 1].next++];
        KY_ARRAY_PUSH(&result->rows, group);
        KY_ARRAY_PUSH(&result->depths, (uint32_t)path.count - 1);
    }
    result->omitted_count = count - result->rows.count;
    KY_ARRAY_CLEAR(&path);
    free(siblings);
    free(children);
}

/* Returns false if there are too many groups. */
static bool list_rows(KyResult *result, const KyCancel *cancel)
{
    const KyPlan *plan = &result->plan;
    KyRowNumbers *rows = &result->rows;
    if (plan->is_grouped) {
        if (!ky_groups_gather(&result->groups, plan, cancel))
            return false;
        for (uint32_t group = 0; !ky_plan_is_tree(plan) && group < result->groups.count; group++)
            KY_ARRAY_PUSH(rows, group);
        return true;
    }
    for (uint32_t next = 0; next < plan->row_count && !ky_cancel_requested(cancel);) {
        KY_ARRAY_RESERVE(rows, rows->count + KY_BATCH_ROWS);
        rows->count += ky_plan_select_batch(plan, &next, rows->items + rows->count);
    }
    return true;
}

static KyResult *start(const KyTable *table, const KyQuery *query, KyError *error)
{
    KyResult *result = KY_NEW(KyResult);
    if (ky_plan_init(&result->plan, table, query, error))
        return result;
    ky_result_free(result);
    return NULL;
}

static KyResult *run(KyResult *result, const KyQuery *query, const KyCancel *cancel, KyError *error)
{
    if (!list_rows(result, cancel)) {
        ky_error_set(
            error, KY_ERROR_LIMIT,
            "these keys make more than %lu groups; narrow the time range, filter the rows, "
            "or use fewer keys",
            (unsigned long)query->group_limit);
        ky_result_free(result);
        return NULL;
    }
    const uint64_t top_count = query->top_count > 0 ? query->top_count : UINT64_MAX;
    if (ky_result_is_tree(result)) {
        arrange_tree(result, top_count, cancel);
    } else {
        const size_t count = result->rows.count;
        sort_rows(result, result->rows.items, count, cancel);
        result->rows.count = (size_t)KY_MIN(count, top_count);
        result->omitted_count = count - result->rows.count;
    }
    if (ky_query_is_cancelled(cancel, error)) {
        ky_result_free(result);
        return NULL;
    }
    if (result->omitted_count > 0)
        result->rows.items = ky_resize(result->rows.items, result->rows.count, sizeof(uint32_t));
    return result;
}

KyResult *ky_pivot(const KyTable *table, const KyQuery *query, const KyCancel *cancel,
                   KyError *error)
{
    return ky_pivot_watched(table, query, NULL, cancel, error);
}

KyResult *ky_pivot_watched(const KyTable *table, const KyQuery *query,
                           const KyPivotWatcher *watcher, const KyCancel *cancel, KyError *error)
{
    KyResult *result = start(table, query, error);
    if (!result)
        return NULL;
    if (watcher && query->keys.count > 0)
        result->plan.watcher = *watcher;
    return run(result, query, cancel, error);
}

KyResult *ky_pivot_rows(const KyTable *table, const KyQuery *query, const uint32_t *rows,
                        size_t count, const KyCancel *cancel, KyError *error)
{
    KyResult *result = start(table, query, error);
    if (!result)
        return NULL;
    result->plan.given_rows = rows;
    result->plan.row_count = (uint32_t)count;
    return run(result, query, cancel, error);
}
