/* Findings of earlier rules that are only a side effect of what a later one finds. */
#pragma once

#include <string.h>

#include "analysis/findings/rule.h"

static inline bool ky_finding_is(const KyFinding *finding, const char *kind)
{
    return strcmp(finding->kind, kind) == 0;
}

static inline bool ky_finding_is_of_cpu_use(const KyFinding *finding)
{
    return ky_finding_is(finding, "cpu-spike") || ky_finding_is(finding, "saturated-thread");
}

/* How much of the finding's time lies between the two, from 0 to 1. */
double ky_finding_share_within(const KyFinding *finding, int64_t from_ns, int64_t to_ns);

/* Drops the findings of a process's CPU use in that time if much of it is in system code, as when
 * it sends packets or touches new pages, but none that costs over `most_ns`. Returns their cost. */
int64_t ky_absorb_cpu_use(KyExamination *examination, uint32_t pid, int64_t from_ns, int64_t to_ns,
                          int64_t most_ns);
