/* Stretches in which threads were ready to run and had no core. */
#pragma once

#include "analysis/findings/cpu/culprit.h"

typedef struct {
    KyBins bins;      /* all of it, also outside the range */
    KyLifetime times; /* within the range */
    int64_t lost_ns;
    KyShares waiters;    /* for each thread, the share of the time in which it waited */
    bool *cores;         /* those to which they kept while others were idle; else NULL */
    uint32_t core_count; /* that they could have */
} KyCrowd;

typedef KY_ARRAY(KyCrowd) KyCrowds;

KyCrowds ky_crowds_find(const KyLoad *load);
void ky_crowds_clear(KyCrowds *crowds);

/* How many threads must be waiting on a full machine. One more than it has cores is common. */
static inline double ky_least_waiting(double core_count)
{
    return KY_MAX(1.5, core_count / 4);
}

/* With this much `% Some Stalled Time` of the processors, threads do wait. */
#define KY_HIGH_PRESSURE 40
