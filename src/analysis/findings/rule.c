#include "analysis/findings/rule.h"

#include <assert.h>

const KyTable *ky_examination_table(KyExamination *examination, const KyQuery *query)
{
    for (size_t i = 0; i < examination->tables.count; i++) {
        if (ky_analysis_can_reuse(&examination->tables.items[i].opened_for, query))
            return examination->tables.items[i].table;
    }
    KyError error = {0};
    KyOpenTable open = {.table =
                            ky_analysis_open_cancellable(examination->trace, examination->names,
                                                         query, examination->cancel, &error)};
    assert(open.table || error.code == KY_ERROR_CANCELLED);
    if (open.table) {
        ky_query_init_copy(&open.opened_for, query);
        KY_ARRAY_PUSH(&examination->tables, open);
    }
    return open.table;
}

KyResult *ky_examination_ask(KyExamination *examination, const KyQuery *query)
{
    const KyTable *table = ky_examination_table(examination, query);
    KyError error = {0};
    KyResult *result = table ? ky_pivot(table, query, examination->cancel, &error) : NULL;
    assert(error.code != KY_ERROR_USAGE);
    return result;
}

KyFinding *ky_finding_add(KyExamination *examination, const char *kind, int64_t from_ns,
                          int64_t to_ns, int64_t cost_ns)
{
    KyFindings *findings = examination->findings;
    const KyFinding finding = {.kind = kind,
                               .from_ns = from_ns,
                               .to_ns = to_ns,
                               .cost_ns = cost_ns,
                               .pid = KY_ID_UNKNOWN,
                               .tid = KY_ID_UNKNOWN};
    KY_ARRAY_PUSH(findings, finding);
    return &findings->items[findings->count - 1];
}

static void clear_finding(KyFinding *finding)
{
    free(finding->text);
    free(finding->next_step);
    ky_query_clear(&finding->evidence);
}

void ky_finding_drop(KyExamination *examination, size_t index)
{
    clear_finding(&examination->findings->items[index]);
    KY_ARRAY_REMOVE(examination->findings, index);
}

void ky_findings_clear(KyFindings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        clear_finding(&findings->items[i]);
    KY_ARRAY_CLEAR(findings);
}

void ky_rule_query(KyQuery *query, const char *table, const char *keys, const char *columns,
                   int64_t from_ns, int64_t to_ns)
{
    ky_query_init(query, table);
    if (keys)
        ky_query_parse_keys(query, keys, NULL);
    if (columns)
        ky_query_parse_columns(query, columns, NULL);
    query->from_ns = from_ns;
    query->to_ns = to_ns;
}

void ky_rule_where(KyQuery *query, const char *column, KyOperator op, const char *value)
{
    KY_ARRAY_PUSH(&query->filters, ((KyFilter){ky_strdup(column), op, ky_strdup(value)}));
}

void ky_rule_where_id(KyQuery *query, const char *column, uint32_t id)
{
    ky_rule_where(query, column, KY_OPERATOR_EQUAL, ky_format_number(id, 0).text);
}

KyShortText ky_rough_duration(int64_t duration_ns)
{
    const int64_t step_ns = duration_ns >= 10 * KY_NS_PER_MS ? KY_NS_PER_MS : 1;
    const int64_t rest_ns = duration_ns % step_ns;
    return ky_format_duration(
        ky_cell_add(duration_ns - rest_ns, 2 * rest_ns < step_ns ? 0 : step_ns));
}
