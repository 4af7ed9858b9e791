/* What a trace has to say, in a few sentences: the rules of this folder over its tables.
 *
 * Pure and cancellable, for any thread. Findings borrow nothing. Their texts hold raw names between
 * backquotes, so escape them for display.
 */
#pragma once

#include "trace/names.h"

typedef struct {
    const char *kind; /* static, such as "cpu-spike" */
    int64_t from_ns, to_ns;
    int64_t cost_ns; /* the time that it used or made others lose; may be 0 */
    char *text, *next_step;
    KyQuery evidence;
    uint32_t pid, tid;  /* whom it blames; either may be KY_ID_UNKNOWN */
    bool is_of_capture; /* it is about the recording, and not what was recorded */
} KyFinding;

typedef KY_ARRAY(KyFinding) KyFindings;

void ky_findings_clear(KyFindings *findings);

/* What an import must take: KySubject bits. */
uint32_t ky_findings_subjects(void);

/* Adds the findings of a range, most costly first. The rest of the trace is what the range is
 * compared with, so import more than the range. The range is as a query's; `names` and `cancel`
 * may be NULL. It fails only if it is cancelled. */
bool ky_explain(const KyTrace *trace, const KyNames *names, int64_t from_ns, int64_t to_ns,
                const KyCancel *cancel, KyFindings *findings, KyError *error);

/* A sentence on what could not be looked for in this trace, and how to record that; NULL if
 * nothing. The caller frees it. */
char *ky_findings_blind_spots(const KyTrace *trace);
