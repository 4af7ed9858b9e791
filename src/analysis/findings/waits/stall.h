/* The rule `stall`: threads that were kept waiting, and by what. Private to this folder. */
#pragma once

#include "analysis/findings/waits/chain.h"
#include "analysis/findings/waits/verdict.h"

typedef struct {
    int64_t from_ns, to_ns, lost_ns; /* within the range */
    uint32_t count, thread_count, last_thread;
} KyWaitSum;

/* The waits of one program in one function. */
typedef struct {
    KyWaitSum sum;
    uint32_t function;
    bool is_contention; /* short waits count too */
    KyVerdict verdict;  /* of the one that is told */
    KyChain chain;
    int64_t others_ns; /* lost elsewhere to the same cause */
    int64_t burst_ns;  /* the last thread's CPU time that this was part of, if that is much more */
} KyStall;

void ky_find_stalls(KyScene *scene);

/* Fills in the texts and the evidence. */
void ky_stall_describe(KyScene *scene, const KyStall *stall, KyFinding *finding);
