/* What a rule is given, private to this folder. A rule is a file, and a line in its folder's list.
 */
#pragma once

#include "analysis/analysis.h"
#include "analysis/findings/findings.h"
#include "analysis/findings/system_code.h"
#include "base/number.h"

typedef struct {
    KyQuery opened_for;
    KyTable *table;
} KyOpenTable;

typedef struct {
    const KyTrace *trace;
    const KyNames *names;   /* never NULL */
    int64_t from_ns, to_ns; /* within the trace, and not empty */
    const KyCancel *cancel;
    KyFindings *findings; /* those of the rules before; a later rule may drop what it explains */
    KY_ARRAY(KyOpenTable) tables;
} KyExamination;

typedef void (*KyRule)(KyExamination *examination);

/* They run in this order. Each list ends with NULL. */
extern const KyRule ky_cpu_rules[], ky_wait_rules[], ky_work_rules[], ky_capture_rules[];

/* These return NULL only if it is cancelled. Tables are the examination's, and results the
 * caller's. */
const KyTable *ky_examination_table(KyExamination *examination, const KyQuery *query);
KyResult *ky_examination_ask(KyExamination *examination, const KyQuery *query);

/* The caller fills in its texts, and initializes its evidence. Valid until the next is added. */
KyFinding *ky_finding_add(KyExamination *examination, const char *kind, int64_t from_ns,
                          int64_t to_ns, int64_t cost_ns);
void ky_finding_drop(KyExamination *examination, size_t index);

/* Initializes a query in a range, from lists that are spelled as on the command line or NULL. */
void ky_rule_query(KyQuery *query, const char *table, const char *keys, const char *columns,
                   int64_t from_ns, int64_t to_ns);

/* Adds a filter. The value is raw. */
void ky_rule_where(KyQuery *query, const char *column, KyOperator op, const char *value);
void ky_rule_where_id(KyQuery *query, const char *column, uint32_t id);

/* Such as 9.7 ms, 784 ms or 1.44 s. A sentence tells only lengths: a time since the trace's start
 * means nothing in the live window, and the finding has its stretch. */
KyShortText ky_rough_duration(int64_t duration_ns);
