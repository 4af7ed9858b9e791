/* The log of runs, as the window and the shell read it.
 *
 * Reading takes no lock that a recording waits for. It looks at each file that it lists, so a
 * window calls it on another thread. Texts are raw; escape them on output.
 */
#pragma once

#include "app/runs/run_log.h"
#include "base/cancel.h"

typedef enum {
    KY_RUN_RUNNING,
    KY_RUN_FINISHED,
    KY_RUN_FAILED,
    KY_RUN_CANCELLED,
    KY_RUN_INTERRUPTED, /* its process was killed, or the machine went down */
} KyRunOutcome;

typedef enum {
    KY_RUN_FILE_COMPLETE,
    KY_RUN_FILE_WRITING,
    KY_RUN_FILE_CUT_SHORT, /* by an interruption; it opens all the same */
    KY_RUN_FILE_GONE,
    KY_RUN_FILE_REPLACED, /* something else has its name, or it was changed */
} KyRunFileState;

/* "running", "cut-short", "alert" and so on. */
const char *ky_run_outcome_name(KyRunOutcome outcome);
const char *ky_run_file_state_name(KyRunFileState state);
const char *ky_note_kind_name(KyNoteKind kind);

typedef struct {
    char *path;
    uint64_t size_bytes;
    KyRunFileState state;
    KyNaming naming;
} KyRunFile;

static inline bool ky_run_file_is_there(const KyRunFile *file)
{
    return file->state < KY_RUN_FILE_GONE;
}

typedef struct {
    int64_t elapsed_ns;
    KyNoteKind kind;
    char *text;
} KyRunNote;

typedef struct {
    uint32_t id;           /* later runs have higher ones */
    char *set_name, *note; /* either may be NULL */
    int64_t start_filetime, elapsed_ns;
    KyRunOutcome outcome;
    char *stop_reason, *error;         /* either may be NULL; the first is as in `kymo info` */
    uint64_t sample_count, lost_count; /* 0 until it has ended */

    /* Both oldest first. These lists may lack some of what is counted below. */
    KY_ARRAY(KyRunFile) files;
    KY_ARRAY(KyRunNote) notes;
    uint64_t file_count, gone_count; /* all that it made, and how many are gone or replaced */
    uint64_t size_bytes;             /* of those that are there */
    uint64_t note_count;
} KyRun;

typedef struct {
    KY_ARRAY(KyRun) list; /* newest first */
    size_t omitted_count; /* of older ones */
    KyStrings warnings;   /* of entries that could not be read */
} KyRuns;

/* A zeroed one asks for everything. */
typedef struct {
    const char *set_name;
    size_t max_run_count;
    size_t max_file_count; /* to list of each run: its newest */
} KyRunsRequest;

/* Initializes the runs, also on failure. With no log yet there are none. */
bool ky_runs_list(const KyRunsRequest *request, KyRuns *runs, KyError *error);
void ky_runs_clear(KyRuns *runs);

/* Initializes the run, also on failure. */
bool ky_run_read(uint32_t id, size_t max_file_count, KyRun *run, KyError *error);
void ky_run_clear(KyRun *run);

/* "finished (duration)", "failed: ..." and so on. The caller frees it. */
char *ky_run_outcome_text(const KyRun *run);

/* What its user last said of it: on saving, or else on starting. NULL if nothing. */
const char *ky_run_description(const KyRun *run);

typedef struct {
    char *process;
    uint32_t pid;
    double cpu_ms;
} KyBusyProcess;

typedef struct {
    char *function, *module;
    uint64_t sample_count;
    double weight_ms;
} KyBusyFunction;

typedef struct {
    char *path;
    uint64_t count;                /* of readings that have a value */
    double minimum, mean, maximum; /* NaN if there is none */
} KyCounterStatistics;

/* Over those of a run's files that are still there, and not being written. A moment that several
 * of them hold counts once. */
typedef struct {
    uint64_t file_count, left_out_count;
    int64_t duration_ns; /* of those files together */
    uint64_t sample_count, lost_count;
    KY_ARRAY(KyBusyProcess) processes;      /* busiest first, without the idle one */
    KY_ARRAY(KyBusyFunction) functions;     /* the same, by their own samples */
    KY_ARRAY(KyCounterStatistics) counters; /* by path */
    KyStrings warnings;
} KyRunSummary;

/* Works it out from the files, one at a time, which takes about as long as opening each. It keeps
 * `top_count` processes and functions, or with 0 all. Initializes the summary, also on failure,
 * which may be KY_ERROR_CANCELLED. `cancel` may be NULL. */
bool ky_run_summarize(uint32_t id, size_t top_count, const KyCancel *cancel, KyRunSummary *summary,
                      KyError *error);
void ky_run_summary_clear(KyRunSummary *summary);

/* Aligned lines, escaped for display, without the warnings. The caller frees it. */
char *ky_run_summary_text(const KyRunSummary *summary);
