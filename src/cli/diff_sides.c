/* The two sides of `kymo diff`: their ranges, their files, and the table that both have. */
#include "analysis/analysis.h"
#include "cli/diff.h"
#include "cli/open_trace.h"

static const char *chosen_option(const KyArguments *arguments, const char *own, const char *shared)
{
    return ky_argument(arguments, own) ? own : shared;
}

bool ky_diff_parse_sides(const KyArguments *arguments, KyCompareSide *sides, KyError *error)
{
    static const char *const options[][2] = {{"before-from", "before-to"},
                                             {"after-from", "after-to"}};
    int64_t overridden_ns;
    if (!ky_argument_duration(arguments, "from", 0, &overridden_ns, error) ||
        !ky_argument_duration(arguments, "to", 0, &overridden_ns, error))
        return false;
    for (int i = 0; i < KY_SIDE_COUNT; i++) {
        KyCompareSide *side = &sides[i];
        const char *from = chosen_option(arguments, options[i][0], "from");
        const char *to = chosen_option(arguments, options[i][1], "to");
        *side = (KyCompareSide){
            .from_ns = INT64_MIN, .to_ns = INT64_MAX, .title = arguments->operands.items[i]};
        if (!ky_argument_duration(arguments, from, 0, &side->from_ns, error) ||
            !ky_argument_duration(arguments, to, 0, &side->to_ns, error))
            return false;
        if (KY_MAX(side->from_ns, 0) >= side->to_ns) {
            ky_error_set(error, KY_ERROR_USAGE, "--%s must be later than --%s", to, from);
            return false;
        }
    }
    return true;
}

static bool import(const KyArguments *arguments, uint32_t subjects, KyCompareSide *sides,
                   KyDiffFiles *files, KyError *error)
{
    const bool is_one_file = strcmp(sides[KY_BEFORE].title, sides[KY_AFTER].title) == 0;
    const bool prefers_whole = (subjects & KY_SUBJECTS_OF_CPU_TIME) == KY_SUBJECTS_OF_CPU_TIME;
    ky_diff_close(files);
    for (int i = 0; i < (is_one_file ? 1 : KY_SIDE_COUNT); i++) {
        const KyCompareSide *side = &sides[i], *also = is_one_file ? &sides[KY_AFTER] : side;
        const KyScope scope = {KY_MIN(side->from_ns, also->from_ns),
                               KY_MAX(side->to_ns, also->to_ns), subjects};
        files->traces[i] =
            ky_cli_open_trace_at(side->title, arguments, scope, prefers_whole, error);
        if (!files->traces[i])
            return false;
    }
    sides[KY_BEFORE].trace = files->traces[KY_BEFORE];
    sides[KY_AFTER].trace = files->traces[is_one_file ? KY_BEFORE : KY_AFTER];
    return true;
}

static bool fits(const KyQuery *query, const char *table)
{
    const KySchema *schema = ky_analysis_find(table, NULL);
    bool has_all = true;
    for (size_t i = 0; i < query->keys.count; i++)
        has_all &= ky_schema_column(schema, query->keys.items[i]) != SIZE_MAX;
    for (size_t i = 0; i < query->filters.count; i++)
        has_all &= ky_schema_column(schema, query->filters.items[i].column) != SIZE_MAX;
    for (size_t i = 0; i < query->columns.count; i++) {
        const char *column = query->columns.items[i].column;
        has_all &=
            ky_schema_column(schema, column) != SIZE_MAX || ky_equal_ignoring_case(column, "count");
    }
    return has_all;
}

/* The first that both sides have and the query fits. Failing that, one whose error will help. */
static const char *choose_table(const KyQuery *query, const KyCompareSide *sides)
{
    static const char *const tables[] = {"cpu-sampled", "processes", "threads", "counters"};
    const char *best = NULL;
    int best_merit = -1;
    for (size_t i = 0; i < KY_COUNT_OF(tables); i++) {
        const int merit = 3 * fits(query, tables[i]) +
                          ky_compare_has_table(sides[KY_BEFORE].trace, tables[i]) +
                          ky_compare_has_table(sides[KY_AFTER].trace, tables[i]);
        if (merit > best_merit) {
            best = tables[i];
            best_merit = merit;
        }
    }
    return best;
}

bool ky_diff_open(const KyArguments *arguments, KyQuery *query, KyCompareSide *sides,
                  KyDiffFiles *files, KyError *error)
{
    if (*query->table)
        return import(arguments, ky_analysis_subjects(query->table), sides, files, error);

    /* Context switches are many, and are needed only where samples will not do. */
    const uint32_t likely = KY_SUBJECT_SAMPLES | KY_SUBJECT_POLLS | KY_SUBJECT_COUNTERS;
    if (!import(arguments, likely, sides, files, error))
        return false;
    ky_string_set(&query->table, choose_table(query, sides));
    const uint32_t needed = ky_analysis_subjects(query->table);
    const uint32_t recorded =
        sides[KY_BEFORE].trace->summary.subjects | sides[KY_AFTER].trace->summary.subjects;
    return !(needed & recorded & ~likely) || import(arguments, needed, sides, files, error);
}

void ky_diff_load_names(const KyArguments *arguments, KyCompareSide *sides, KyDiffFiles *files)
{
    for (int i = 0; i < KY_SIDE_COUNT; i++) {
        if (files->traces[i])
            files->names[i] = ky_cli_load_names_at(sides[i].title, files->traces[i], arguments);
        sides[i].names = files->names[files->traces[i] ? i : KY_BEFORE];
    }
}

void ky_diff_close(KyDiffFiles *files)
{
    for (int i = 0; i < KY_SIDE_COUNT; i++) {
        ky_names_free(files->names[i]);
        ky_trace_free(files->traces[i]);
    }
    *files = (KyDiffFiles){0};
}
