/* Catches what perf does not report and proc keeps only briefly: the command line after an exec,
 * and the exit code.
 *
 * It is shown each lifetime record the moment that arrives, in any order, and is asked later, when
 * the record's turn has come.
 */
#pragma once

#include "collectors/linux/perf_record.h"
#include "collectors/linux/procfs.h"

typedef struct {
    uint32_t pid;
    uint64_t time_ns;
    bool is_settled; /* it has been read, or no longer can be */
    char *command;
} KyWatchedExec;

enum { KY_WATCHED_PROCESS_COUNT = 256 };

typedef struct {
    KY_ARRAY(KyWatchedExec) execs;

    /* Pidfds of new processes; when there are too many, they take turns. A pid of 0 is a free
     * place. */
    struct {
        uint32_t pid;
        int descriptor;
    } handles[KY_WATCHED_PROCESS_COUNT];
    size_t handle_capacity, next_handle;
} KyProcessWatch;

void ky_process_watch_init(KyProcessWatch *watch);
void ky_process_watch_clear(KyProcessWatch *watch);
void ky_process_watch_notice(KyProcessWatch *watch, const KyPerfRecord *record);

/* An exec is reported before its arguments are in place, so call this until it returns UINT64_MAX.
 * Otherwise the result is the time of the oldest exec that has yet to be read. */
uint64_t ky_process_watch_read(KyProcessWatch *watch, KyProcfs *procfs);

/* NULL if it was gone before it could be read. The caller frees it. */
char *ky_process_watch_take_command(KyProcessWatch *watch, const KyPerfRecord *exec);

/* As a shell reports it, or KY_EXIT_CODE_UNKNOWN. */
int32_t ky_process_watch_take_exit_code(KyProcessWatch *watch, KyProcfs *procfs, uint32_t pid);
