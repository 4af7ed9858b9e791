/* Measures each group from the rows of both sides. */
#include <math.h>

#include "analysis/compare/inner.h"
#include "base/number.h"
#include "table/scan.h"

enum { PAGE_BYTES = 4096 };

typedef struct {
    double value; /* the sum, or the least or the most */
    double sum, squares;
    uint32_t row_count, value_count;
} Tally;

typedef struct {
    Tally sides[KY_SIDE_COUNT];
    uint32_t last_merged; /* a flat group plus one */
} Tallies;

typedef struct {
    KyMatching *matching;
    KY_ARRAY(Tallies) groups;
} Gatherer;

static void merge(Tally *tally, const Tally *part, KyAggregate aggregate)
{
    tally->row_count += part->row_count;
    if (part->value_count == 0)
        return;
    tally->value = tally->value_count == 0         ? part->value
                   : aggregate == KY_AGGREGATE_MIN ? fmin(tally->value, part->value)
                   : aggregate == KY_AGGREGATE_MAX ? fmax(tally->value, part->value)
                                                   : tally->value + part->value;
    tally->sum += part->sum;
    tally->squares += part->squares;
    tally->value_count += part->value_count;
}

static Tallies *tallies_of(Gatherer *gatherer, const KyCell *cells)
{
    const uint32_t group = ky_matching_add_group(gatherer->matching, cells);
    if (group == gatherer->groups.count)
        KY_ARRAY_PUSH(&gatherer->groups, (Tallies){0});
    return &gatherer->groups.items[group];
}

/* From a cell's unit to the result's. */
static double scale_of(const KyMatching *matching, int side)
{
    const KyCompareBasis *basis = &matching->basis;
    return (basis->type == KY_COLUMN_DURATION ? 1.0 / KY_NS_PER_MS : 1) *
           (basis->is_rate ? KY_NS_PER_SECOND / (double)basis->length_ns[side] : 1);
}

static bool gather(Gatherer *gatherer, int side, const KyTable *table, KyError *error)
{
    KyMatching *matching = gatherer->matching;
    const KyAggregate aggregate = matching->basis.aggregate;
    const size_t column = matching->value_column;
    const size_t clip_column =
        column == KY_COUNTED ? SIZE_MAX : ky_schema_clip_column(table->schema, column);
    KyQuery query;
    ky_matching_side_query(matching, side, &query);
    KyKeyReader reader;
    ky_key_reader_init(&reader, matching, table);
    KyScan *scan = ky_scan_new(table, &query, matching->request->cancel, error);
    double total = 0;
    for (uint32_t row; scan && (row = ky_scan_next(scan)) != KY_NONE;) {
        const KyCell cell = column == KY_COUNTED
                                ? 1
                                : ky_table_clipped_cell(table, row, column, clip_column,
                                                        query.from_ns, query.to_ns);
        const bool is_counted = aggregate == KY_AGGREGATE_COUNT;
        const double value = cell == KY_NULL ? 0
                             : is_counted    ? 1
                                             : ky_cell_number(matching->basis.type, cell);
        const Tally one = {value, value, value * value, 1, is_counted || cell != KY_NULL};
        ky_key_reader_read(&reader, row);
        merge(&tallies_of(gatherer, reader.cells)->sides[side], &one, aggregate);
        total += value;
    }
    matching->totals[side] =
        ky_matching_is_summed(matching) ? total * scale_of(matching, side) : NAN;
    const bool is_done = scan && ky_scan_finish(scan, error);
    ky_key_reader_clear(&reader);
    ky_query_clear(&query);
    return is_done;
}

typedef struct {
    Gatherer *gatherer;
    uint32_t group;
    const KyCell *flat_cells;
    const Tallies *flat;
    KyCell *cells;
} Spreader;

/* A flat group adds to another only once, so recursion does not count twice. */
static void spread(const Spreader *spreader, size_t key)
{
    const KyMatching *matching = spreader->gatherer->matching;
    if (key == matching->keys.count) {
        Tallies *tallies = tallies_of(spreader->gatherer, spreader->cells);
        for (int side = 0; tallies->last_merged <= spreader->group && side < KY_SIDE_COUNT; side++)
            merge(&tallies->sides[side], &spreader->flat->sides[side], matching->basis.aggregate);
        tallies->last_merged = spreader->group + 1;
        return;
    }
    const KyCell cell = spreader->cells[key] = spreader->flat_cells[key];
    if (matching->keys.items[key].type != KY_COLUMN_STACK || cell == KY_NULL) {
        spread(spreader, key + 1);
        return;
    }
    for (uint32_t stack = (uint32_t)cell; stack != KY_NONE;) {
        const KyStackNode node = ky_stacks_get(&matching->stacks, stack);
        spreader->cells[key] = node.frame;
        spread(spreader, key + 1);
        stack = node.caller;
    }
}

static void make_inclusive(Gatherer *gatherer)
{
    KyMatching *matching = gatherer->matching;
    Gatherer flat = *gatherer;
    KyPool flat_cells = matching->groups;
    *gatherer = (Gatherer){.matching = matching};
    matching->groups = (KyPool){.item_bytes = flat_cells.item_bytes};
    matching->measures.count = 0;
    KyCell *cells = ky_alloc(matching->keys.count, sizeof *cells);
    for (uint32_t i = 0; i < flat.groups.count && !ky_cancel_requested(matching->request->cancel);
         i++)
        spread(&(Spreader){gatherer, i, ky_pool_item(&flat_cells, i), &flat.groups.items[i], cells},
               0);
    for (size_t i = 0; i < matching->keys.count; i++) {
        if (matching->keys.items[i].type == KY_COLUMN_STACK)
            matching->keys.items[i].type = KY_COLUMN_TEXT;
    }
    free(cells);
    ky_pool_clear(&flat_cells);
    KY_ARRAY_CLEAR(&flat.groups);
}

/* What one sample weighs; or for what is not sampled, a step that is too small to matter. */
static double grain_of(const KyMatching *matching, const KyTrace *trace)
{
    const bool is_sampled = ky_matching_is_of_cpu_time(matching) && trace->samples.count > 0 &&
                            (trace->runs.count == 0 || ky_matching_is_of(matching, "cpu-sampled"));
    if (!is_sampled)
        return matching->basis.type == KY_COLUMN_DURATION ? (double)KY_NS_PER_MS
               : matching->basis.type == KY_COLUMN_BYTES  ? PAGE_BYTES
                                                          : 1;
    double sum_ns = 0;
    for (size_t i = 0; i < trace->samples.count; i++)
        sum_ns += trace->samples.items[i].weight_ns;
    return fmax(sum_ns / (double)trace->samples.count, 1);
}

static void conclude(const KyMatching *matching, const Tally *tally, int side, KyMeasures *measures)
{
    const double scale = scale_of(matching, side), count = tally->value_count;
    if (ky_matching_is_summed(matching)) {
        measures->values[side] = tally->row_count > 0 && count == 0 ? NAN : tally->value * scale;
        return;
    }
    if (count == 0)
        return;
    const double divisor = matching->basis.aggregate == KY_AGGREGATE_AVG ? count : 1;
    const double scatter = (tally->squares - tally->sum * tally->sum / count) / fmax(count - 1, 1);
    const double value = measures->values[side] = tally->value / divisor * scale;
    measures->variance +=
        (fmax(scatter, 0) * scale * scale + matching->grains[side] * fabs(value)) / divisor;
}

static bool measure_rows(KyMatching *matching, KyTable *const *tables, KyError *error)
{
    Gatherer gatherer = {.matching = matching};
    const bool is_gathered = gather(&gatherer, KY_BEFORE, tables[KY_BEFORE], error) &&
                             gather(&gatherer, KY_AFTER, tables[KY_AFTER], error);
    if (is_gathered && matching->is_inclusive)
        make_inclusive(&gatherer);
    for (int side = 0; is_gathered && side < KY_SIDE_COUNT; side++) {
        matching->grains[side] =
            grain_of(matching, matching->request->sides[side].trace) * scale_of(matching, side);
        for (size_t i = 0; i < gatherer.groups.count; i++)
            conclude(matching, &gatherer.groups.items[i].sides[side], side,
                     &matching->measures.items[i]);
    }
    KY_ARRAY_CLEAR(&gatherer.groups);
    return is_gathered && !ky_query_is_cancelled(matching->request->cancel, error);
}

bool ky_matching_measure(KyMatching *matching, KyError *error)
{
    KyTable *tables[KY_SIDE_COUNT] = {0};
    bool is_done = ky_matching_open(matching, tables, error);
    if (is_done && ky_matching_is_of_readings(matching))
        is_done = ky_matching_measure_readings(matching, KY_BEFORE, tables[KY_BEFORE], error) &&
                  ky_matching_measure_readings(matching, KY_AFTER, tables[KY_AFTER], error);
    else if (is_done)
        is_done = measure_rows(matching, tables, error);
    if (is_done)
        ky_matching_note_sides(matching);
    ky_table_free(tables[KY_BEFORE]);
    ky_table_free(tables[KY_AFTER]);
    return is_done;
}
