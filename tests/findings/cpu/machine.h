/* A made-up machine that runs planned threads under a fair scheduler, and tells a story of them.
 * Times are in milliseconds. */
#pragma once

#include "analysis/findings/findings.h"
#include "tests/trace/story.h"

typedef enum { BY_SAMPLES, BY_SWITCHES, BY_POLLS, BY_COUNTERS } Source;

typedef struct {
    const char *process, *thread; /* a NULL process is that of the plan before */
    int percent;                  /* of a core, in usual_work() */
    int from_ms, to_ms;           /* when it wants a whole core, in sudden_work() */
    int period_ms;                /* after which that repeats */
    int born_ms, gone_ms;         /* 0 for before and after the trace */
    uint32_t pid, parent_pid;     /* 0 for 100 plus its index, and for 1 */
    uint32_t core_mask;           /* 0 for all */
    int quota_percent;            /* of the cgroup /job, which only it is in */
    bool is_fed;                  /* the thread before wakes it */
} Plan;

typedef struct {
    Source source;
    int length_ms;
    uint16_t core_count;
    int lost_from_ms, lost_to_ms;
    uint32_t loss_cause;
} Machine;

/* Ends the story before, if there is one. */
void run_plans(Machine settings, const Plan *plans, size_t count);
#define RUN(machine, ...) run_plans(machine, LIST(Plan, __VA_ARGS__), COUNT(Plan, __VA_ARGS__))

/* The findings of the processors' rules as "KIND: TEXT", a line each. It runs their evidence. */
const char *explain_range(int64_t from_ms, int64_t to_ms);
const char *explain(void);
