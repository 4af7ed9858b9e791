#include "analysis/derived.h"

static const KyTableKind *const kinds[] = {
    &ky_processes_table,      &ky_process_tree_table, &ky_threads_table, &ky_images_table,
    &ky_samples_table,        &ky_precise_table,      &ky_states_table,  &ky_interrupts_table,
    &ky_disk_table,           &ky_files_table,        &ky_faults_table,  &ky_network_table,
    &ky_virtual_memory_table, &ky_heap_table,         &ky_idle_table,    &ky_frequency_table,
    &ky_counters_table,       &ky_marks_table,        &ky_events_table,  &ky_system_table,
    &ky_diagnostics_table,
};

const KySchema *ky_analysis_schema(size_t index)
{
    return index < KY_COUNT_OF(kinds) ? &kinds[index]->schema : NULL;
}

static const KyTableKind *find_kind(const char *table, KyError *error)
{
    KyNearest nearest = {.typed = table};
    size_t begun_count = 0; /* of "cpu", the nearest is no likelier than the others */
    for (size_t i = 0; i < KY_COUNT_OF(kinds); i++) {
        if (ky_equal_ignoring_case(table, kinds[i]->schema.name))
            return kinds[i];
        ky_nearest_offer(&nearest, kinds[i]->schema.name);
        begun_count += ky_has_prefix(kinds[i]->schema.name, table);
    }
    ky_error_set(error, KY_ERROR_USAGE, "there is no table '%.100s'", table);
    if (begun_count > 2 || !ky_nearest_suggest(&nearest, error)) {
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

static bool paths_mention(const KyRowPaths *paths, const char *column)
{
    for (size_t i = 0; i < paths->count; i++) {
        for (size_t step = 0; step < paths->items[i].steps.count; step++) {
            if (ky_equal_ignoring_case(paths->items[i].steps.items[step].column, column))
                return true;
        }
    }
    return false;
}

bool ky_query_mentions(const KyQuery *query, const char *column)
{
    bool is_mentioned = query->keys.count == 0 && query->columns.count == 0;
    for (size_t i = 0; i < query->keys.count; i++)
        is_mentioned |= ky_equal_ignoring_case(query->keys.items[i], column);
    for (size_t i = 0; i < query->columns.count; i++)
        is_mentioned |= ky_equal_ignoring_case(query->columns.items[i].column, column);
    for (size_t i = 0; i < query->filters.count; i++)
        is_mentioned |= ky_equal_ignoring_case(query->filters.items[i].column, column);
    for (size_t i = 0; i < query->sort.count; i++)
        is_mentioned |= ky_equal_ignoring_case(query->sort.items[i].column, column);
    for (size_t i = 0; i < query->row_filters.count; i++)
        is_mentioned |= paths_mention(&query->row_filters.items[i].paths, column);
    return is_mentioned;
}

static bool mentions_any(const KyQuery *query, const char *const *columns)
{
    for (; columns && *columns; columns++) {
        if (ky_query_mentions(query, *columns))
            return true;
    }
    return false;
}

bool ky_analysis_uses_names(const KyQuery *query)
{
    const KyTableKind *kind = find_kind(query->table, NULL);
    return kind && mentions_any(query, kind->name_columns);
}

bool ky_analysis_has_rows(const KyTrace *trace, const char *table)
{
    const KyTableKind *kind = find_kind(table, NULL);
    return kind && (kind->has_rows ? kind->has_rows(trace) : trace->rows[kind->rows].count > 0);
}

uint32_t ky_analysis_subjects(const char *table)
{
    const KyTableKind *kind = find_kind(table, NULL);
    return kind ? kind->subjects : 0;
}

bool ky_analysis_can_reuse(const KyQuery *opened_for, const KyQuery *query)
{
    const KyTableKind *kind = find_kind(query->table, NULL);
    if (!kind || kind != find_kind(opened_for->table, NULL))
        return false;
    if (kind->lazy_column && ky_query_mentions(query, kind->lazy_column) &&
        !ky_query_mentions(opened_for, kind->lazy_column))
        return false;
    return !kind->depends_on_range ||
           (opened_for->from_ns == query->from_ns && opened_for->to_ns == query->to_ns);
}

bool ky_analysis_depends_on_names(const char *table)
{
    const KyTableKind *kind = find_kind(table, NULL);
    return kind && kind->name_columns;
}

KyTable *ky_analysis_open_cancellable(const KyTrace *trace, const KyNames *names,
                                      const KyQuery *query, const KyCancel *cancel, KyError *error)
{
    const KyTableKind *kind = find_kind(query->table, error);
    if (!kind)
        return NULL;
    KyTable *table = KY_NEW(KyTable);
    *table = (KyTable){.schema = &kind->schema,
                       .source = trace,
                       .texts.base = &trace->texts,
                       .read_batch = kind->read_batch};
    KyNames *stored = kind->name_columns && !names ? ky_names_load(trace, NULL) : NULL;
    const KyOpening opening = {kind, trace,
                               !kind->name_columns ? NULL
                               : stored            ? stored
                                                   : names,
                               query, cancel};
    if (kind->open)
        kind->open(table, &opening);
    else
        ky_derive_rows(table, &opening, kind->rows, 0);
    ky_names_free(stored);
    if (!ky_cancel_requested(cancel))
        return table;
    ky_table_free(table);
    ky_error_set(error, KY_ERROR_CANCELLED, "opening the table %s was cancelled", query->table);
    return NULL;
}

KyTable *ky_analysis_open(const KyTrace *trace, const KyNames *names, const KyQuery *query,
                          KyError *error)
{
    return ky_analysis_open_cancellable(trace, names, query, NULL, error);
}
