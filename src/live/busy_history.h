/* Who kept each core busy in the past, in bounded memory.
 *
 * Each reading keeps its largest shares. When the history is full, old readings are joined, the
 * older the more, so it always reaches back to the first. One thread uses a history at a time.
 */
#pragma once

#include "live/cpu_slice.h"
#include "live/history.h"

enum { KY_ALL_CORES = -2 };

typedef struct KyBusyHistory KyBusyHistory;

/* It holds up to `capacity` stretches, and 40 times as many shares of 24 bytes. */
KyBusyHistory *ky_busy_history_new(size_t capacity);
void ky_busy_history_free(KyBusyHistory *history); /* accepts NULL */

/* Slices come in time order; one that does not is left out. */
void ky_busy_history_add(KyBusyHistory *history, const KyCpuSlice *slice);

/* Puts a traced slice in the place of the polled one that covers about the same time, if any. */
void ky_busy_history_refine(KyBusyHistory *history, const KyCpuSlice *slice);

typedef struct {
    uint32_t id;
    const char *name; /* NULL for none; borrowed until the history changes */
    double percent;   /* of one core */
} KyBusyTask;

typedef struct {
    int64_t start_ns, end_ns; /* of the stretch that the answer is for */
    KyCpuSource source;
    bool knows_cores;
    KyBusyTask process, thread;
    const char *thread_process_name; /* the busiest thread may be another process's */
    double outside_percent; /* of the tasks outside the PID namespace, which do not compete */
    double total_percent;
} KyBusiest;

/* Of one core, or KY_ALL_CORES. Returns false if nothing was watching then. */
bool ky_busy_history_at(const KyBusyHistory *history, int64_t time_ns, int32_t core,
                        KyBusiest *busiest);

/* Visits each stretch that overlaps the range, in order, as a slice that it lends. A share whose
 * pid is KY_ID_UNKNOWN is a sum of small processes, and one without a thread's name is a sum of a
 * process's small or departed threads. Only the shares' own parents are told. */
void ky_busy_history_visit(const KyBusyHistory *history, int64_t from_ns, int64_t to_ns,
                           void (*visit)(const KyCpuSlice *slice, void *context), void *context);

/* A pid, for as long as it is one process's. */
typedef struct {
    uint32_t pid;
    int64_t from_ns, to_ns;
} KyChosenProcess;

typedef struct {
    const KyChosenProcess *processes;
    size_t process_count;
    int64_t from_ns, to_ns;
    KyHistory *const *cores; /* by number, to be added to; NULL for one that is not wanted */
    size_t core_count;

    /* The answer: how many stretches were exact, went by last cores, or lack cores. */
    size_t exact_count, estimated_count, unknown_count;
    bool is_partly_traced; /* in some of the first, only the user's own processes were */
} KyCoreLoads;

/* Gives each core the percentage of it that the processes and their descendants used. */
void ky_busy_history_loads(const KyBusyHistory *history, KyCoreLoads *loads);
