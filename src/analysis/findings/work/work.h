/* The rules of this folder, and what they share. */
#pragma once

#include "analysis/findings/rule.h"
#include "base/number.h"
#include "counter/path.h"

enum { KY_WORK_MOST_OF_A_KIND = 3 };

void ky_find_interrupt_storms(KyExamination *examination);
void ky_find_memory_growth(KyExamination *examination);
void ky_find_commands(KyExamination *examination);

static inline bool ky_finding_is(const KyFinding *finding, const char *kind)
{
    return strcmp(finding->kind, kind) == 0;
}

static inline bool ky_finding_is_of_cpu_use(const KyFinding *finding)
{
    return ky_finding_is(finding, "cpu-spike") || ky_finding_is(finding, "saturated-thread");
}

/* The patterns end with NULL. */
static inline bool ky_name_matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && !ky_name_matches(*patterns, name))
        patterns++;
    return *patterns != NULL;
}

/* How much of the finding's time lies between the two, from 0 to 1. */
double ky_finding_share_within(const KyFinding *finding, int64_t from_ns, int64_t to_ns);

/* Whether the frame is the kernel's or the C library's. */
bool ky_frame_is_system(const KyTrace *trace, uint32_t frame);

/* Drops the findings of a process's CPU use in that time if much of it is in system code, as when
 * it sends packets or touches new pages. Returns what they cost. */
int64_t ky_absorb_cpu_use(KyExamination *examination, uint32_t pid, int64_t from_ns, int64_t to_ns);
