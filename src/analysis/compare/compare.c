/* A comparison as a table. */
#include <math.h>

#include "analysis/compare/inner.h"
#include "counter/unit.h"
#include "table/sort.h"

/* The table's derived block. Its columns and then its cells follow it. */
typedef struct {
    KySchema schema;
    KyCell *cells;
} Sheet;

typedef struct {
    KyChange change;
    int tier; /* the lower come first */
    double size;
} Ranked;

typedef struct {
    const KyMatching *matching;
    const KyTable *table;
    Ranked *groups;
} Ranking;

static KyCell read_cell(const KyTable *table, uint32_t row, size_t column)
{
    const Sheet *sheet = table->derived;
    return sheet->cells[row * sheet->schema.column_count + column];
}

static KyTable *new_table(KyMatching *matching, uint32_t row_count)
{
    static const KyColumn compared[KY_COMPARED_COLUMN_COUNT] = {
        [KY_COMPARED_BEFORE] = {.name = "before", KY_COLUMN_REAL},
        [KY_COMPARED_AFTER] = {.name = "after", KY_COLUMN_REAL},
        [KY_COMPARED_CHANGE] = {.name = "change", KY_COLUMN_REAL},
        [KY_COMPARED_PERCENT] = {.name = "percent", KY_COLUMN_REAL},
        [KY_COMPARED_UNIT] = {.name = "unit", KY_COLUMN_TEXT},
        [KY_COMPARED_VERDICT] = {.name = "verdict", KY_COLUMN_TEXT},
    };
    const size_t key_count = matching->keys.count, count = key_count + KY_COUNT_OF(compared);
    Sheet *sheet =
        ky_alloc(1, sizeof *sheet + count * (sizeof(KyColumn) + row_count * sizeof(KyCell)));
    KyColumn *columns = (KyColumn *)(sheet + 1);
    for (size_t i = 0; i < key_count; i++) {
        const KyCompareKey *key = &matching->keys.items[i];
        columns[i] = (KyColumn){.name = matching->schema->columns[key->column].name, key->type};
    }
    memcpy(columns + key_count, compared, sizeof compared);
    sheet->schema = (KySchema){"comparison", "What changed", columns, count, .read = read_cell};
    sheet->cells = (KyCell *)(columns + count);

    KyTable *table = KY_NEW(KyTable);
    *table = (KyTable){&sheet->schema, row_count, .derived = sheet, .texts = matching->texts,
                       .stacks = matching->stacks};
    matching->texts = (KyTexts){0};
    matching->stacks = (KyPool){0};
    return table;
}

static double larger_value(const KyMeasures *measures)
{
    return fmax(fabs(measures->values[KY_BEFORE]), fabs(measures->values[KY_AFTER]));
}

/* Bytes and percentages cannot be ranked together. So a counter's change is taken as a part of the
 * most that any of its instances has, and those beyond the noise come first. */
static void rank_counters(const KyMatching *matching, Ranked *groups)
{
    double *peaks = ky_alloc(ky_texts_count(&matching->texts), sizeof *peaks);
    for (size_t i = 0; i < matching->measures.count; i++) {
        const KyMeasures *measures = &matching->measures.items[i];
        peaks[measures->counter] = fmax(peaks[measures->counter], larger_value(measures));
    }
    for (size_t i = 0; i < matching->measures.count; i++) {
        const double peak = peaks[matching->measures.items[i].counter];
        groups[i].size = peak > 0 ? groups[i].size / peak : 0;
        groups[i].tier += groups[i].change.verdict == KY_VERDICT_STEADY ? 2 : 0;
    }
    free(peaks);
}

static Ranked *rank(const KyMatching *matching)
{
    Ranked *groups = ky_alloc(matching->measures.count, sizeof *groups);
    for (size_t i = 0; i < matching->measures.count; i++) {
        const KyMeasures *measures = &matching->measures.items[i];
        const KyChange change = ky_matching_judge(matching, measures);
        const bool is_unmatched = change.verdict == KY_VERDICT_UNMATCHED;
        groups[i] =
            (Ranked){change, is_unmatched,
                     is_unmatched ? larger_value(measures) : fabs(change.after - change.before)};
    }
    if (ky_matching_is_of_readings(matching))
        rank_counters(matching, groups);
    return groups;
}

static int compare_groups(const void *context, uint32_t a, uint32_t b)
{
    const Ranking *ranking = context;
    const KyMatching *matching = ranking->matching;
    const Ranked *left = &ranking->groups[a], *right = &ranking->groups[b];
    if (left->tier != right->tier)
        return left->tier - right->tier;
    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    if (!ky_matching_is_of_readings(matching) && left->tier == 0 &&
        left->change.after != right->change.after)
        return left->change.after > right->change.after ? -1 : 1;
    for (size_t i = 0; i < matching->keys.count; i++) {
        const KyCell own = ky_matching_cells(matching, a)[i];
        const KyCell other = ky_matching_cells(matching, b)[i];
        if (own != other && (own == KY_NULL || other == KY_NULL))
            return own == KY_NULL ? 1 : -1;
        if (own != other)
            return ky_cell_compare(ranking->table, matching->keys.items[i].type, own, other);
    }
    return 0;
}

/* Such as the many processes that never ran. */
static bool is_void(const KyMatching *matching, const KyMeasures *measures)
{
    const double larger = larger_value(measures);
    return isnan(larger) || (larger == 0 && ky_matching_is_summed(matching));
}

static void fill_row(const KyMatching *matching, uint32_t group, KyComparison *comparison,
                     uint32_t row)
{
    KyTable *table = comparison->table;
    const KyChange *change = &comparison->changes[row];
    KyCell *cells = ((Sheet *)table->derived)->cells + row * table->schema->column_count;
    memcpy(cells, ky_matching_cells(matching, group), matching->groups.item_bytes);
    cells += matching->keys.count;
    cells[KY_COMPARED_BEFORE] = ky_cell_from_real(change->before);
    cells[KY_COMPARED_AFTER] = ky_cell_from_real(change->after);
    cells[KY_COMPARED_CHANGE] = ky_cell_from_real(change->after - change->before);
    cells[KY_COMPARED_PERCENT] = ky_cell_from_real(ky_change_percent(change));
    cells[KY_COMPARED_UNIT] =
        ky_texts_add(&table->texts, ky_matching_is_of_readings(matching)
                                        ? ky_counter_unit_name(matching->measures.items[group].unit)
                                        : matching->basis.unit);
    cells[KY_COMPARED_VERDICT] = ky_texts_add(&table->texts, ky_change_word(change));
}

static KyComparison *tabulate(KyMatching *matching)
{
    Ranked *groups = rank(matching);
    uint32_t *order = ky_alloc(matching->measures.count, sizeof *order), count = 0;
    for (uint32_t i = 0; i < matching->measures.count; i++) {
        if (!is_void(matching, &matching->measures.items[i]))
            order[count++] = i;
    }
    const KyMeasures total = {.values = {matching->totals[KY_BEFORE], matching->totals[KY_AFTER]}};
    KyComparison *comparison = KY_NEW(KyComparison);
    *comparison = (KyComparison){.basis = matching->basis,
                                 .table = new_table(matching, count),
                                 .key_count = matching->keys.count,
                                 .changes = ky_alloc(count, sizeof(KyChange)),
                                 .total = ky_matching_judge(matching, &total)};
    ky_strings_move(&matching->notes, &comparison->notes);
    const bool is_sorted =
        ky_sort_rows(order, count, compare_groups, &(Ranking){matching, comparison->table, groups},
                     matching->request->cancel);
    for (uint32_t row = 0; is_sorted && row < count; row++) {
        comparison->changes[row] = groups[order[row]].change;
        fill_row(matching, order[row], comparison, row);
    }
    free(order);
    free(groups);
    return comparison;
}

KyComparison *ky_compare(const KyCompareRequest *request, KyError *error)
{
    KyMatching matching;
    KyComparison *comparison = NULL;
    if (ky_matching_init(&matching, request, false, error) && ky_matching_measure(&matching, error))
        comparison = tabulate(&matching);
    ky_matching_clear(&matching);
    if (!comparison || !ky_query_is_cancelled(request->cancel, error))
        return comparison;
    ky_comparison_free(comparison);
    return NULL;
}

void ky_comparison_free(KyComparison *comparison)
{
    if (!comparison)
        return;
    ky_table_free(comparison->table);
    free(comparison->changes);
    ky_strings_clear(&comparison->notes);
    free(comparison);
}
