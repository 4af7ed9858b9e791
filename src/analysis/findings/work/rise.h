/* Tells memory that keeps rising from memory that levels off, or rises and falls. */
#pragma once

#include "analysis/findings/work/work.h"

typedef struct {
    int64_t time_ns;
    double bytes;
} KyLevel;

typedef KY_ARRAY(KyLevel) KyLevels; /* in time order */

typedef struct {
    KyLevel first, last;
    size_t step_count;
} KyRise;

static inline double ky_rise_bytes(const KyRise *rise)
{
    return rise->last.bytes - rise->first.bytes;
}

/* Finds a rise that goes on to about the last level of the range, and sets a new high. */
bool ky_find_rise(const KyLevels *levels, int64_t from_ns, int64_t to_ns, KyRise *rise);

/* What one of the tables `heap` and `virtual-memory` says that each process held. */
typedef struct {
    uint32_t process;
    KyRise rise;
} KyHeldRise;

typedef KY_ARRAY(KyHeldRise) KyHeldRises;

void ky_find_held_rises(const KyExamination *examination, KyTraceRowKind kind, KyHeldRises *rises);

typedef struct {
    const char *name; /* of a function, or else a module; borrowed. NULL if stacks do not tell */
    double bytes;
    size_t block_count;
} KyHolder;

/* The code that holds most of what the process took in that time, and still has at its end. */
KyHolder ky_find_holder(const KyExamination *examination, KyTraceRowKind kind, uint32_t pid,
                        int64_t from_ns, int64_t to_ns);
