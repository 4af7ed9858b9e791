/* Follows processes and threads from one of NT's snapshots to the next, and tells a sink of them.
 *
 * A task is known by its id and its creation time together. Its start in ticks is worked out once,
 * so setting the wall clock does not change it.
 */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "collectors/growth.h"
#include "collectors/windows/nt_processes.h"
#include "event/event.h"

/* Some of a thread's states. */
enum {
    KY_NT_READY = 1,
    KY_NT_RUNNING,
    KY_NT_STANDBY,
    KY_NT_TERMINATED,
    KY_NT_WAITING,
    KY_NT_TRANSITION,
    KY_NT_DEFERRED_READY
};

/* A process or a thread. */
typedef struct {
    uint64_t key; /* never used again */
    KyTask task;  /* it owns the names; a process has its pid as its tid, and no thread name */
    int64_t created_filetime;
    uint64_t seen_in; /* the last update that listed it */
    KyGrowth growth;

    /* When to ask for a thread's name. */
    uint64_t name_due_in, name_wait;
    int64_t named_cpu_ns;

    /* What the sink has been told. */
    bool is_sent, was_sent;
    char sent_state;
    int64_t sent_cpu_ns;
} KyNtTask;

typedef KY_ARRAY(KyNtTask *) KyNtTaskList;

/* A zeroed one is empty. */
typedef struct {
    KyNtSnapshot snapshot; /* empty if the last update failed; the lists then stay as they were */
    KyNtTaskList processes, threads; /* as in the snapshot; NULL for Idle's threads and repeats */
    KyNtTaskList ended;              /* those that the sink knows of, until it is told */
    bool has_states, has_switch_counts; /* whether the system fills them in */
    KyClock clock;

    KyMap by_pid, by_tid;
    uint64_t update_count, last_key;
    int64_t tried_ticks, listed_ticks, timed_ticks;
    KY_ARRAY(KyTaskTime) times;
    KY_ARRAY(KyTaskDetail) details;
} KyNtTasks;

/* Does nothing if it has been called with this time before. */
void ky_nt_tasks_update(KyNtTasks *tasks, int64_t now_ticks);

/* Asks a new thread for its name twice, and then only after it has run, ever less often, down to
 * once in 16 updates. */
void ky_nt_tasks_read_names(KyNtTasks *tasks);

void ky_nt_tasks_clear(KyNtTasks *tasks);

/* As ky_sources_send_tasks() and ky_sources_send_times(). Idle is left out. The end of a process is
 * told as that of a nameless thread whose tid is the pid. */
void ky_nt_tasks_send(KyNtTasks *tasks, KySink *sink, int64_t now_ticks);
void ky_nt_tasks_send_times(KyNtTasks *tasks, KySink *sink, int64_t now_ticks);
