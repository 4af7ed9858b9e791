/* For busy_history.c: the shares of one stretch of time, in little memory. */
#pragma once

#include "base/map.h"
#include "live/cpu_slice.h"

/* A process or thread under one name, kept once for all that name it. */
typedef struct KyTaskLabel {
    size_t use_count;
    uint64_t hash;
    struct KyTaskLabel *parent; /* of a process, or NULL */
    int64_t start_ticks;        /* 0 if unknown */
    uint32_t id;                /* KY_ID_UNKNOWN for a sum of the parent's descendants */
    char name[];
} KyTaskLabel;

typedef struct {
    KyTaskLabel *process, *thread; /* no thread stands for all that are not named */
    int32_t core;
    float seconds;
} KyBusyShare;

typedef KY_ARRAY(KyBusyShare) KyBusyShares;

/* `labels` is a map that all lists share. */
void ky_busy_shares_add(KyBusyShares *shares, KyMap *labels, const KyCpuShare *share,
                        const KyMap *parents);
void ky_busy_share_release(const KyBusyShare *share, KyMap *labels);

/* Keeps at most so many shares, 3 or more, for each core in use, and a few more. Small threads are
 * summed by process, and small processes by ancestor, so that neither a pool nor a build is lost.
 */
void ky_busy_shares_condense(KyBusyShares *shares, KyMap *labels, size_t count_per_core);
