/* Who used which core in one stretch of time, and who exited in it. It owns its text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/map.h"

enum { KY_CORE_UNKNOWN = -1 };

/* The start of a process that was there before anything watched. */
#define KY_LONG_AGO (INT64_MIN / 2)

/* One thread's time on one core. */
typedef struct {
    uint32_t pid, tid;
    int32_t core;
    int64_t cpu_ns;
    const char *process_name, *thread_name; /* the latter is NULL for threads that are gone */
    int64_t process_start_ticks, thread_start_ticks; /* as a KyTask's; 0 if unknown */
} KyCpuShare;

typedef struct {
    uint32_t pid, parent_pid;
    const char *name;
    const char *command; /* NULL if it was gone before that could be read */
    int64_t start_ns, end_ns;
    int64_t cpu_ns, last_cpu_ns; /* while it was watched, and in this slice */
    int32_t exit_code;           /* as in KyProcessEvent */
} KyProcessExit;

typedef enum {
    KY_CPU_POLLED,      /* all of a thread's time is given to the core where it last ran */
    KY_CPU_SOME_TRACED, /* exact, but only for the user's own processes */
    KY_CPU_TRACED,
} KyCpuSource;

typedef struct {
    int64_t start_ns, end_ns;
    KyCpuSource source;
    KY_ARRAY(KyCpuShare) shares;
    KY_ARRAY(KyProcessExit) exits;
    uint64_t lost_count; /* of events */
    KyMap parents;       /* a pid's number is that of its parent */
    KyArena text;
} KyCpuSlice;

/* Accepts NULL. */
static inline void ky_cpu_slice_free(KyCpuSlice *slice)
{
    if (!slice)
        return;
    KY_ARRAY_CLEAR(&slice->shares);
    KY_ARRAY_CLEAR(&slice->exits);
    ky_map_clear(&slice->parents);
    ky_arena_clear(&slice->text);
    free(slice);
}
