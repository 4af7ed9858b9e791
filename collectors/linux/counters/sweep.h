/* Keeps a list of the processes and threads up to date, reading as little of proc as it can.
 *
 * A process's CPU clock is the exact sum of its threads' run times, past and present. So a sweep
 * reads the threads that ran lately, then the clock. If they explain it to the nanosecond, no other
 * thread ran, started or ended; if not, it reads them all. An idle process costs only its clock.
 *
 * The one change that this cannot see is a running thread renaming a sleeping one. That is mostly
 * done to a new thread, whose name is therefore read once more. The other names in processes that
 * have run are read in turn, 32 in each sweep.
 *
 * Without the clock every thread is read each time. Without schedstat, times come in 10 ms steps.
 */
#pragma once

#include "collectors/growth.h"
#include "collectors/linux/procfs.h"
#include "event/event.h"

typedef struct {
    uint64_t key; /* never used again */
    uint32_t tid;
    char state;
    int32_t core; /* where it last ran, or -1 */
    uint64_t cpu_ns, user_ns, kernel_ns;
    uint64_t switch_count; /* 0 without schedstat */
    int64_t start_ticks;
    uint32_t parent_pid;
    char name[KY_TASK_NAME_BYTES];

    /* The sweep's own. */
    uint64_t timed_in, described_in; /* which sweep last read its time, and its stat file */
    int heat;                        /* for how many more sweeps it counts as having run lately */
    bool is_young;
    KyKeptFile times_file, stat_file; /* while it has heat */

    /* What the sink has been told. */
    bool is_sent, was_sent;
    char sent_state;
    uint64_t sent_cpu_ns;
} KyPolledThread;

typedef KY_ARRAY(KyPolledThread) KyPolledThreads;

typedef struct {
    uint64_t key;
    uint32_t pid;
    uint64_t cpu_ns;
    KyTaskStat stat;         /* for its figures, see ky_sweep_read_figures() */
    KyPolledThreads threads; /* by rising tid */
    KyGrowth growth;

    /* The sweep's own. */
    uint64_t departed_ns; /* the part of cpu_ns that belongs to no thread in the list */
    bool has_doubted_names, has_old_figures;
    KyKeptFile stat_file; /* while it keeps running */

    /* The clock at the last sending, and what of it no thread's time has told yet. */
    uint64_t sent_cpu_ns;
    int64_t untold_ns;
} KyPolledProcess;

typedef KY_ARRAY(KyPolledProcess) KyPolledProcesses;

typedef struct {
    KyTask task; /* its names are below */
    char process_name[KY_TASK_NAME_BYTES], thread_name[KY_TASK_NAME_BYTES];
    bool is_sent;
} KyEndedThread;

/* A zeroed sweep is empty. */
typedef struct {
    KyPolledProcesses processes;   /* by rising pid */
    KY_ARRAY(KyEndedThread) ended; /* those the sink knows of, until it is told */

    KyPolledProcesses spare_processes;
    KyIds pids, tids;
    KY_ARRAY(KyTaskTime) times;
    KY_ARRAY(KyTaskDetail) details;
    uint64_t count, last_key;
    uint64_t listed_in, newest_id; /* when `pids` were, and the id that had been given out last */
    bool was_listing_whole;
    uint32_t naming_pid; /* whose names are being read, and how far that has come */
    size_t named_count;
} KySweep;

void ky_sweep_update(KySweep *sweep, KyProcfs *procfs, bool with_threads);
void ky_sweep_clear(KySweep *sweep);

/* An update may leave all but the name, parent and start in a process's `stat` as it was. */
void ky_sweep_read_figures(KySweep *sweep, KyProcfs *procfs);

/* Sends Tasks for the threads that came, went or were renamed since the last call. */
void ky_sweep_send_tasks(KySweep *sweep, KySink *sink, int64_t now_ticks);

/* Sends TaskTimes since the last call. The first has an interval of 0, and sends nothing. */
void ky_sweep_send_times(KySweep *sweep, KySink *sink, int64_t now_ticks, int64_t interval_ticks);

/* For sweep.c: notes that a thread is gone. */
void ky_sweep_end_thread(KySweep *sweep, const KyPolledProcess *process,
                         const KyPolledThread *thread);
