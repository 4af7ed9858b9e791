#include "analysis/tables.h"

static const KyTableKind *const kinds[] = {
    &ky_processes_table, &ky_threads_table,  &ky_images_table,
    &ky_samples_table,   &ky_counters_table, &ky_diagnostics_table,
};

const KySchema *ky_analysis_schema(size_t index)
{
    return index < KY_COUNT_OF(kinds) ? &kinds[index]->schema : NULL;
}

static const KyTableKind *find_kind(const char *table, KyError *error)
{
    KyNearest nearest = {.typed = table};
    for (size_t i = 0; i < KY_COUNT_OF(kinds); i++) {
        if (ky_equal_ignoring_case(table, kinds[i]->schema.name))
            return kinds[i];
        ky_nearest_offer(&nearest, kinds[i]->schema.name);
    }
    ky_error_set(error, KY_ERROR_USAGE, "there is no table '%.100s'", table);
    if (!ky_nearest_suggest(&nearest, error)) {
        for (size_t i = 0; i < KY_COUNT_OF(kinds); i++)
            ky_error_append(error, "%s %s", i == 0 ? "; there are" : ",", kinds[i]->schema.name);
    }
    return NULL;
}

const KySchema *ky_analysis_find(const char *table, KyError *error)
{
    const KyTableKind *kind = find_kind(table, error);
    return kind ? &kind->schema : NULL;
}

KyTable *ky_analysis_open(const KyTrace *trace, const KyQuery *query, KyError *error)
{
    const KyTableKind *kind = find_kind(query->table, error);
    if (!kind)
        return NULL;
    KyTable *table = KY_NEW(KyTable);
    *table = (KyTable){.schema = &kind->schema, .source = trace, .texts.base = &trace->texts};
    kind->open(table, trace, query);
    return table;
}
