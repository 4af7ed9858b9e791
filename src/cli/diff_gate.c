/* `kymo diff --fail-above`: which changes are regressions. */
#include <math.h>

#include "cli/console.h"
#include "cli/diff.h"

bool ky_diff_parse_percent(const char *text, double *percent, KyError *error)
{
    const size_t length = strlen(text);
    char *number = ky_strndup(text, length - (length > 0 && text[length - 1] == '%'));
    const bool is_valid = ky_parse_number(number, percent, NULL) && *percent >= 0;
    free(number);
    if (!is_valid)
        ky_error_set(error, KY_ERROR_USAGE,
                     "--fail-above: '%.100s' is not a percentage of 0 or more, such as 10%%", text);
    return is_valid;
}

static void name_row(const KyComparison *comparison, uint32_t row, KyText *out)
{
    const KyTable *table = comparison->table;
    for (size_t i = 0; i < comparison->key_count; i++) {
        const KyColumn *column = &table->schema->columns[i];
        const KyCell cell = ky_table_cell(table, row, i);
        ky_text_printf(out, "%s%s %s", i > 0 ? ", " : "", column->name,
                       cell == KY_NULL ? "unknown" : "'");
        ky_cell_format(table, column->type, cell, out);
        ky_text_append(out, cell == KY_NULL ? "" : "'");
    }
}

static KyShortText format_figure(double value)
{
    return ky_format_number(value, fabs(value) < 1 ? 6 : fabs(value) < 100 ? 2 : 1);
}

static void say_regression(const KyComparison *comparison, uint32_t row)
{
    const KyTable *table = comparison->table;
    const KyChange *change = &comparison->changes[row];
    const KyCell unit = ky_table_cell(table, row, comparison->key_count + KY_COMPARED_UNIT);
    KyText name = {0};
    name_row(comparison, row, &name);
    ky_console_say("regression: %s grew from %s to %s %s (%s)", ky_text_string(&name),
                   format_figure(change->before).text, format_figure(change->after).text,
                   ky_texts_get(&table->texts, (uint32_t)unit),
                   change->before == 0 ? "new" : ky_change_percent_text(change).text);
    ky_text_clear(&name);
}

bool ky_diff_passes(const KyAnswers *answers, double percent)
{
    size_t failed_count = 0, doubtful_count = 0, unmatched_count = 0;
    for (size_t i = 0; i < answers->count; i++) {
        const KyComparison *comparison = answers->items[i];
        for (uint32_t row = 0; row < comparison->table->row_count; row++) {
            const KyChange *change = &comparison->changes[row];
            unmatched_count += change->verdict == KY_VERDICT_UNMATCHED;
            if (!ky_change_exceeds(change, percent))
                continue;
            if (change->verdict == KY_VERDICT_STEADY) {
                doubtful_count++;
            } else {
                failed_count++;
                say_regression(comparison, row);
            }
        }
    }
    const KyShortText limit = ky_format_real(percent);
    if (unmatched_count > 0)
        ky_console_say("rows that were not judged, since one side has no value: %zu",
                       unmatched_count);
    if (doubtful_count > 0)
        ky_console_say("rows that grew by more than %s%% but within the noise: %zu; a longer "
                       "recording would tell",
                       limit.text, doubtful_count);
    if (failed_count > 0)
        ky_console_say("%zu row%s grew by more than %s%%", failed_count,
                       failed_count == 1 ? "" : "s", limit.text);
    return failed_count == 0;
}
