/* The rows of `kymo diff`, for people and for scripts. */
#include <math.h>

#include "base/escape.h"
#include "cli/console.h"
#include "cli/diff.h"

char *ky_diff_length_advice(const KyCompareBasis *basis)
{
    if (!ky_compare_lengths_differ(basis))
        return NULL;
    const int64_t *lengths_ns = basis->length_ns;
    return ky_strdup_printf(
        "the sides last %s and %s, and these figures are per second; if both are of one fixed "
        "job, compare them with --totals",
        ky_format_duration(lengths_ns[KY_BEFORE]).text,
        ky_format_duration(lengths_ns[KY_AFTER]).text);
}

static bool is_of_counters(const KyComparison *comparison)
{
    return *comparison->basis.unit == '\0';
}

/* One decimal does where the figures are large; otherwise the printer's three or more stay. */
static bool is_coarse(const KyComparison *comparison)
{
    double largest = 0;
    for (uint32_t row = 0; row < comparison->table->row_count; row++)
        largest =
            fmax(largest, fmax(comparison->changes[row].before, comparison->changes[row].after));
    return largest >= 10 && !is_of_counters(comparison);
}

static bool write_figure(const void *is_coarse, const char *column, KyCell cell, KyText *out)
{
    const bool is_percent = strcmp(column, "percent") == 0;
    const bool is_signed = is_percent || strcmp(column, "change") == 0;
    if (cell == KY_NULL || !(is_signed || !strcmp(column, "before") || !strcmp(column, "after")))
        return false;
    const double value = ky_cell_real(cell);
    if (!is_percent && !*(const bool *)is_coarse) {
        ky_text_append(out, is_signed && value > 0 ? "+" : "");
        return false;
    }
    ky_text_printf(out, "%s%s%s", is_signed && value >= 0.05 ? "+" : "",
                   ky_format_fixed(fabs(value) < 0.05 ? 0 : value, 1).text, is_percent ? "%" : "");
    return true;
}

/* The names come last, since they may be long. */
static KyResult *arrange_for_people(const KyComparison *comparison, const KyQuery *view,
                                    KyError *error)
{
    KyQuery query;
    ky_query_init_copy(&query, view);
    ky_query_parse_columns(&query, "before,after,change,percent,verdict", NULL);
    if (is_of_counters(comparison))
        ky_query_parse_columns(&query, "unit", NULL);
    for (size_t i = 0; i < comparison->key_count; i++)
        ky_query_parse_columns(&query, comparison->table->schema->columns[i].name, NULL);

    /* At a glance, the processes cannot be sorted by function. */
    for (size_t i = query.sort.count; i-- > 0;) {
        if (ky_equal_ignoring_case(query.sort.items[i].column, "function") &&
            ky_schema_column(comparison->table->schema, "function") == SIZE_MAX) {
            free(query.sort.items[i].column);
            KY_ARRAY_REMOVE(&query.sort, i);
        }
    }
    KyResult *result = ky_pivot(comparison->table, &query, NULL, error);
    ky_query_clear(&query);
    return result;
}

static void print_heading(const KyComparison *comparison, const KyCompareSide *sides)
{
    const KyCompareBasis *basis = &comparison->basis;
    const KyChange *total = &comparison->total;
    KyText out = {0};
    for (int side = 0; side < KY_SIDE_COUNT; side++) {
        ky_text_append(&out, side == KY_BEFORE ? "Before:  " : "After:   ");
        ky_escape_display(&out, sides[side].title);
        ky_text_printf(&out, ", from %s to %s\n", ky_format_duration(basis->from_ns[side]).text,
                       ky_format_duration(basis->to_ns[side]).text);
    }
    char *unit = ky_compare_basis_text(basis), *advice = ky_diff_length_advice(basis);
    ky_text_printf(&out, "Figures: %s\n", unit);
    if (!isnan(total->before)) {
        const int decimals = is_coarse(comparison) ? 1 : 3;
        const KyShortText percent = ky_change_percent_text(total);
        ky_text_printf(&out, "In all:  %s before and %s after (%s%s%s)\n",
                       ky_format_fixed(total->before, decimals).text,
                       ky_format_fixed(total->after, decimals).text, percent.text,
                       *percent.text ? ", " : "", ky_change_word(total));
    }
    if (advice)
        ky_text_printf(&out, "Note:    %s\n", advice);
    ky_console_write(&out);
    ky_text_clear(&out);
    free(unit);
    free(advice);
}

static bool has_verdict(const KyComparison *comparison, KyVerdict verdict)
{
    for (uint32_t row = 0; row < comparison->table->row_count; row++) {
        if (comparison->changes[row].verdict == verdict)
            return true;
    }
    return false;
}

static bool print_for_people(const KyAnswers *answers, const KyCompareSide *sides,
                             const KyQuery *view, KyError *error)
{
    KyResult *results[KY_COUNT_OF(answers->items)] = {0};
    bool is_arranged = true;
    for (size_t i = 0; is_arranged && i < answers->count; i++)
        is_arranged = (results[i] = arrange_for_people(answers->items[i], view, error)) != NULL;
    if (is_arranged)
        print_heading(answers->items[0], sides);
    for (size_t i = 0; is_arranged && i < answers->count; i++) {
        fputs(answers->count == 1 ? "\n" : i == 0 ? "\nBy process:\n" : "\nBy function:\n", stdout);
        ky_result_print_table(results[i], write_figure, &(bool){is_coarse(answers->items[i])});
        if (ky_result_omitted_count(results[i]) > 0)
            printf("(%zu more; --top 0 shows every row)\n", ky_result_omitted_count(results[i]));
    }
    if (is_arranged && answers->count > 1 && has_verdict(answers->items[0], KY_VERDICT_GONE) &&
        has_verdict(answers->items[0], KY_VERDICT_NEW))
        puts("\nIf a program only changed its name, --by function matches its functions.");
    for (size_t i = 0; i < answers->count; i++)
        ky_result_free(results[i]);
    return is_arranged;
}

/* The two comparisons of a glance as one table, which has the columns `by`, and then the second's.
 */
typedef struct {
    const KyAnswers *answers;
    struct {
        uint32_t part, row;
    } * places;
    KyCell *texts[2]; /* the joined table's, for each of a part's */
    KyCell kinds[2];
} Joined;

static KyCell read_joined(const KyTable *table, uint32_t row, size_t column)
{
    enum { BY, PROCESS, FUNCTION };
    const Joined *joined = table->source;
    const uint32_t part = joined->places[row].part;
    if (column == BY || (column == FUNCTION && part == 0))
        return column == BY ? joined->kinds[part] : KY_NULL;
    const size_t own_column = column - 1 - (part == 0 && column > FUNCTION);
    const KyCell cell =
        ky_table_cell(joined->answers->items[part]->table, joined->places[row].row, own_column);
    const bool is_text = table->schema->columns[column].type == KY_COLUMN_TEXT;
    return is_text && cell != KY_NULL ? joined->texts[part][cell] : cell;
}

static double size_of_change(const KyComparison *comparison, uint32_t row)
{
    const KyChange *change = &comparison->changes[row];
    return row < comparison->table->row_count ? fabs(change->after - change->before) : -1;
}

static void join(Joined *joined, KyTable *table)
{
    KyComparison *const *parts = joined->answers->items;
    for (uint32_t part = 0; part < 2; part++) {
        const KyTexts *texts = &parts[part]->table->texts;
        joined->kinds[part] = ky_texts_add(&table->texts, part == 0 ? "process" : "function");
        joined->texts[part] = ky_alloc(ky_texts_count(texts), sizeof(KyCell));
        for (uint32_t i = 0; i < ky_texts_count(texts); i++)
            joined->texts[part][i] = ky_texts_add(&table->texts, ky_texts_get(texts, i));
        table->row_count += parts[part]->table->row_count;
    }
    joined->places = ky_alloc(table->row_count, sizeof *joined->places);
    for (uint32_t row = 0, next[2] = {0}; row < table->row_count; row++) {
        const uint32_t part = size_of_change(parts[1], next[1]) > size_of_change(parts[0], next[0]);
        joined->places[row].part = part;
        joined->places[row].row = next[part]++;
    }
}

static bool print_rows(const KyTable *table, const KyQuery *view, KyResultFormat format,
                       KyError *error)
{
    KyResult *result = ky_pivot(table, view, NULL, error);
    const bool is_arranged = result != NULL;
    if (is_arranged)
        ky_result_print(result, format);
    ky_result_free(result);
    return is_arranged;
}

static bool print_joined(const KyAnswers *answers, const KyQuery *view, KyResultFormat format,
                         KyError *error)
{
    KyColumn columns[3 + KY_COMPARED_COLUMN_COUNT] = {{.name = "by", KY_COLUMN_TEXT}};
    KySchema schema = *answers->items[1]->table->schema;
    memcpy(columns + 1, schema.columns, sizeof columns - sizeof *columns);
    schema.columns = columns;
    schema.column_count = KY_COUNT_OF(columns);
    schema.read = read_joined;
    Joined joined = {.answers = answers};
    KyTable table = {&schema, .source = &joined};
    join(&joined, &table);
    const bool is_printed = print_rows(&table, view, format, error);
    ky_pool_clear(&table.texts.pool);
    free(joined.texts[0]);
    free(joined.texts[1]);
    free(joined.places);
    return is_printed;
}

bool ky_diff_print(const KyAnswers *answers, const KyCompareSide *sides, const KyQuery *view,
                   KyResultFormat format, KyError *error)
{
    const bool is_printed =
        format == KY_RESULT_TABLE ? print_for_people(answers, sides, view, error)
        : answers->count > 1      ? print_joined(answers, view, format, error)
                                  : print_rows(answers->items[0]->table, view, format, error);
    if (!is_printed)
        ky_error_prefix(error, "--sort");
    fflush(stdout);
    return is_printed;
}
