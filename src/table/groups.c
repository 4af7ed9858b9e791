/* Rows are first gathered flat, with a stack as one value. The other shapes are made from those
 * groups, so each distinct stack is walked once however many rows have it.
 */
#include "table/groups.h"

#include <string.h>

void ky_groups_grow(KyGroups *groups, const KyPlan *plan, uint32_t count)
{
    const size_t known_count = groups->totals.count;
    groups->count = count;
    groups->totals.count = count * ky_plan_value_count(plan);
    KY_ARRAY_RESERVE(&groups->totals, groups->totals.count);
    memset(groups->totals.items + known_count, 0,
           (groups->totals.count - known_count) * sizeof(KyTotal));
}

static inline void merge(const KyPlan *plan, const KyField *field, KyTotal *total, KyTotal part)
{
    if (part.count == 0)
        return;
    if (total->count == 0) {
        total->value = part.value;
    } else if (field->hides_mixed) {
        total->value = total->value == part.value ? part.value : KY_NULL;
    } else if (field->is_open_ended && (total->value == KY_NULL || part.value == KY_NULL)) {
        total->value = KY_NULL;
    } else if (field->aggregate == KY_AGGREGATE_MIN || field->aggregate == KY_AGGREGATE_MAX) {
        const int order =
            ky_cell_compare(plan->table, field->source_type, part.value, total->value);
        if ((order < 0) == (field->aggregate == KY_AGGREGATE_MIN))
            total->value = part.value;
    } else if (field->source_type == KY_COLUMN_REAL) {
        total->value = ky_cell_from_real(ky_cell_real(total->value) + ky_cell_real(part.value));
    } else {
        total->value = ky_cell_add(total->value, part.value);
    }
    total->count += part.count;
}

void ky_groups_merge(KyGroups *groups, const KyPlan *plan, uint32_t group, const KyTotal *parts)
{
    KyTotal *totals = ky_groups_totals(groups, plan, group);
    for (size_t i = 0; i < ky_plan_value_count(plan); i++)
        merge(plan, &plan->fields.items[plan->key_count + i], &totals[i], parts[i]);
}

/* A field's cells, and the totals that they go to. */
typedef struct {
    const KyCell *cells;
    const uint32_t *groups;
    size_t count;
    KyTotal *totals;
    size_t stride;
} Batch;

static KyTotal *total_of(Batch batch, size_t index)
{
    return &batch.totals[batch.groups[index] * batch.stride];
}

/* These three are merge() for its usual cases, with no branch that is hard to predict. */

static void add_sums(Batch batch)
{
    for (size_t i = 0; i < batch.count; i++) {
        KyTotal *total = total_of(batch, i);
        const bool counts = batch.cells[i] != KY_NULL;
        total->value = ky_cell_add(total->value, batch.cells[i] & -(KyCell)counts);
        total->count += counts;
    }
}

/* A total changes at most twice, and its count only tells that it has begun. */
static void add_agreements(Batch batch)
{
    for (size_t i = 0; i < batch.count; i++) {
        KyTotal *total = total_of(batch, i);
        const bool differs = (total->value != batch.cells[i]) & (total->value != KY_NULL);
        if (differs | (total->count == 0))
            *total = (KyTotal){total->count == 0 ? batch.cells[i] : KY_NULL, 1};
    }
}

/* Flipping every bit makes a minimum of a maximum. Extremes soon stop changing. */
static void add_extremes(Batch batch, bool is_maximum, bool counts_nulls)
{
    const KyCell flip = -(KyCell)is_maximum;
    for (size_t i = 0; i < batch.count; i++) {
        KyTotal *total = total_of(batch, i);
        const KyCell cell = batch.cells[i];
        if (cell == KY_NULL && !counts_nulls)
            continue;
        if (total->count++ == 0 || cell == KY_NULL ||
            ((cell ^ flip) < (total->value ^ flip) && total->value != KY_NULL))
            total->value = cell;
    }
}

static void add_cells(const KyPlan *plan, const KyField *field, Batch batch)
{
    if (field->hides_mixed) {
        add_agreements(batch);
    } else if (!ky_column_type_is_integer(field->source_type)) {
        for (size_t i = 0; i < batch.count; i++) {
            const KyTotal part = {batch.cells[i],
                                  batch.cells[i] != KY_NULL || field->is_open_ended};
            merge(plan, field, total_of(batch, i), part);
        }
    } else if (field->aggregate == KY_AGGREGATE_MIN || field->aggregate == KY_AGGREGATE_MAX) {
        add_extremes(batch, field->aggregate == KY_AGGREGATE_MAX, field->is_open_ended);
    } else {
        add_sums(batch);
    }
}

/* Values that must agree stay null once they are. `null_count` is of the first groups that are. */
static bool are_all_null(const KyGroups *groups, const KyPlan *plan, size_t value,
                         uint32_t *null_count)
{
    while (*null_count < groups->count &&
           ky_groups_totals(groups, plan, *null_count)[value].value == KY_NULL)
        ++*null_count;
    return *null_count == groups->count;
}

static void add_batch(KyGroups *groups, const KyPlan *plan, const uint32_t *rows,
                      const uint32_t *ids, size_t count, uint32_t *null_counts)
{
    const size_t value_count = ky_plan_value_count(plan);
    for (size_t i = 0; groups->count > KY_CACHED_TUPLE_COUNT && i < count; i++) {
        __builtin_prefetch(ky_groups_totals(groups, plan, ids[i]));
        __builtin_prefetch(ky_groups_totals(groups, plan, ids[i] + 1) - 1);
    }
    for (size_t value = 0; value < value_count; value++) {
        const KyField field = plan->fields.items[plan->key_count + value];
        KyTotal *totals = groups->totals.items + value;
        if (field.column == KY_ROW_COUNT) {
            for (size_t i = 0; i < count; i++)
                totals[ids[i] * value_count].count++;
            continue;
        }
        if (field.hides_mixed && are_all_null(groups, plan, value, &null_counts[value]))
            continue;
        KyCell cells[KY_BATCH_ROWS];
        ky_plan_read_batch(plan, &field, rows, count, cells, 1);
        add_cells(plan, &field, (Batch){cells, ids, count, totals, value_count});
    }
}

static void gather_flat(KyGroups *groups, const KyPlan *plan, const KyCancel *cancel)
{
    KyTuples tuples = {.width = KY_MAX(plan->key_count, 1)};
    KyCell *keys = ky_alloc(tuples.width * KY_BATCH_ROWS, sizeof *keys);
    if (plan->key_count == 0)
        ky_tuples_add(&tuples, keys); /* even no rows have totals */
    ky_groups_grow(groups, plan, tuples.count);

    uint32_t *null_counts = ky_alloc(ky_plan_value_count(plan), sizeof *null_counts);
    uint32_t rows[KY_BATCH_ROWS], ids[KY_BATCH_ROWS];
    for (uint32_t next = 0; next < plan->row_count && groups->count <= plan->group_limit &&
                            !ky_cancel_requested(cancel);) {
        const size_t count = ky_plan_select_batch(plan, &next, rows);
        for (size_t i = 0; i < plan->key_count; i++)
            ky_plan_read_batch(plan, &plan->fields.items[i], rows, count, keys + i, tuples.width);
        ky_tuples_add_batch(&tuples, keys, count, ids);
        ky_groups_grow(groups, plan, tuples.count);
        add_batch(groups, plan, rows, ids, count, null_counts);
        if (plan->watcher.see)
            plan->watcher.see(plan->watcher.context, rows, ids, count);
    }
    free(null_counts);
    free(keys);
    groups->keys = tuples.cells;
    tuples.cells = (KyCells){0};
    ky_tuples_clear(&tuples);
}

bool ky_groups_gather(KyGroups *groups, const KyPlan *plan, const KyCancel *cancel)
{
    KyGroups flat = {0};
    gather_flat(plan->shape == KY_SHAPE_FLAT ? groups : &flat, plan, cancel);
    if (plan->shape != KY_SHAPE_FLAT && flat.count <= plan->group_limit)
        ky_groups_reshape(groups, &flat, plan, cancel);
    ky_groups_clear(&flat);
    return KY_MAX(flat.count, groups->count) <= plan->group_limit;
}

void ky_groups_clear(KyGroups *groups)
{
    KY_ARRAY_CLEAR(&groups->keys);
    KY_ARRAY_CLEAR(&groups->totals);
    KY_ARRAY_CLEAR(&groups->self_places);
    KY_ARRAY_CLEAR(&groups->selves);
    KY_ARRAY_CLEAR(&groups->branches);
}

static KyCell key_in_tree(const KyGroups *groups, uint32_t group, size_t level)
{
    const KyBranch *branch = &groups->branches.items[group];
    while (branch->level > level)
        branch = &groups->branches.items[branch->above];
    return branch->level == level ? branch->key : KY_NULL;
}

KyCell ky_groups_cell(const KyGroups *groups, const KyPlan *plan, uint32_t group, size_t field)
{
    if (field < plan->key_count)
        return groups->branches.count > 0 ? key_in_tree(groups, group, field)
                                          : groups->keys.items[group * plan->key_count + field];
    const KyField *source = &plan->fields.items[field];
    const KyTotal total = ky_groups_totals(groups, plan, group)[field - plan->key_count];
    if (source->aggregate == KY_AGGREGATE_COUNT)
        return total.count;
    if (total.count == 0)
        return KY_NULL;
    if (source->aggregate != KY_AGGREGATE_AVG)
        return total.value;
    if (source->heading.type != KY_COLUMN_REAL)
        return total.value / total.count;
    const double sum =
        source->source_type == KY_COLUMN_REAL ? ky_cell_real(total.value) : (double)total.value;
    return ky_cell_from_real(sum / (double)total.count);
}

KyCell ky_groups_self(const KyGroups *groups, const KyPlan *plan, uint32_t group, size_t field)
{
    if (groups->self_places.count == 0 || !ky_field_is_summed(&plan->fields.items[field]))
        return KY_NULL;
    const size_t level = plan->shape == KY_SHAPE_INCLUSIVE ? ky_plan_last_stack_key(plan)
                                                           : ky_groups_level(groups, plan, group);
    if (plan->fields.items[level].source_type != KY_COLUMN_STACK ||
        ky_groups_cell(groups, plan, group, level) == KY_NULL)
        return KY_NULL;
    const size_t place = groups->self_places.items[group];
    return groups->selves.items[place * ky_plan_value_count(plan) + field - plan->key_count];
}
