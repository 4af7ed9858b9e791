/* Which of a side's rows take part. */
#include "analysis/compare/inner.h"
#include "base/number.h"

static bool picks_any(const KyQuery *query, const char *const *columns)
{
    for (size_t i = 0; i < query->filters.count; i++) {
        const KyFilter *filter = &query->filters.items[i];
        int index;
        if (filter->op == KY_OPERATOR_EQUAL &&
            ky_parse_choice(filter->column, columns, &index, NULL))
            return true;
    }
    return false;
}

static void leave_out(KyQuery *query, const char *column, const char *value)
{
    KY_ARRAY_PUSH(&query->filters,
                  (KyFilter){ky_strdup(column), KY_OPERATOR_NOT_EQUAL, ky_strdup(value)});
}

/* The recorder's work is mostly at its start and end, so it would differ with the length alone. */
static void leave_out_recorders(KyQuery *query, const KyTrace *trace)
{
    KyMap pids = {0};
    for (size_t i = 0; i < trace->threads.count; i++) {
        const KyTraceThread *thread = &trace->threads.items[i];
        const char *name = ky_trace_text(trace, thread->name);
        if (thread->process != KY_NONE &&
            (strcmp(name, "kymo-writer") == 0 || strcmp(name, "kymo-events") == 0))
            ky_map_insert(&pids, trace->processes.items[thread->process].pid);
    }
    size_t position = 0;
    for (const KyMapEntry *pid; (pid = ky_map_next(&pids, &position));)
        leave_out(query, "pid", ky_format_number((double)pid->key, 0).text);
    ky_map_clear(&pids);
}

static void leave_out_bystanders(const KyMatching *matching, const KyTrace *trace, KyQuery *query)
{
    static const char *const owners[] = {"pid", "tid", "process", "thread", NULL};
    if (ky_schema_column(matching->schema, "pid") == SIZE_MAX || picks_any(query, owners))
        return;

    /* Elsewhere pid 0 stands for the kernel. */
    if (ky_schema_column(matching->schema, "cpu_ms") != SIZE_MAX ||
        ky_matching_is_of(matching, "cpu-sampled"))
        leave_out(query, "pid", "0");
    leave_out(query, "pid", ky_format_number(KY_ID_OUTSIDE, 0).text);
    leave_out_recorders(query, trace);
}

static void leave_out_ids_and_clocks(KyQuery *query, const KyTrace *trace)
{
    static const char *const pickers[] = {"counter", "path", "series", NULL};
    static const char *const counters[] = {
        "ID Process",   "ID Thread",      "Process ID",    "Creating Process ID",
        "Elapsed Time", "System Up Time", "Start Address", NULL};
    if (picks_any(query, pickers))
        return;
    KyMap seen = {0};
    for (size_t i = 0; i < trace->series.count; i++) {
        const uint32_t counter = trace->series.items[i].counter;
        int index;
        if (counter != KY_NONE && ky_map_insert(&seen, counter)->number++ == 0 &&
            ky_parse_choice(ky_trace_text(trace, counter), counters, &index, NULL))
            leave_out(query, "counter", ky_trace_text(trace, counter));
    }
    ky_map_clear(&seen);
}

void ky_matching_side_query(const KyMatching *matching, int side, KyQuery *query)
{
    const KyCompareSide *given = &matching->request->sides[side];
    ky_query_init_copy(query, matching->request->query);
    query->from_ns = given->from_ns;
    query->to_ns = given->to_ns;

    /* A table makes only those columns that a query mentions. */
    for (size_t i = 0; i < matching->keys.count; i++)
        ky_strings_add(&query->keys,
                       matching->schema->columns[matching->keys.items[i].column].name);
    if (matching->request->keeps_all)
        return;
    if (ky_matching_is_of(matching, "counters"))
        leave_out_ids_and_clocks(query, given->trace);
    else
        leave_out_bystanders(matching, given->trace, query);
}
