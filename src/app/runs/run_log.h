/* What a recording tells the log of runs, and the retention that follows from that.
 *
 * Nothing here fails a recording: trouble becomes a warning. Any thread may call these between
 * opening and closing. They use the disk, and those that apply retention can take a while.
 * Times are ticks of the clock that the log was opened with; it reads none itself.
 */
#pragma once

#include "recorder/output_path.h"
#include "recorder/trace_file.h"

typedef struct KyRunLog KyRunLog;

/* The clock's origin is the recording's start. It copies what it needs of the set. If that has no
 * name, serials and retention cover this run alone. Never NULL. */
KyRunLog *ky_run_log_open(const KyCollectorSet *set, KyClock clock);

/* As `kymo runs` shows it; 0 if the run could not be logged. */
uint32_t ky_run_log_id(const KyRunLog *log);

/* From 1, and on across the runs of a set. */
uint32_t ky_run_log_next_serial(KyRunLog *log);

/* The way to name a file by a pattern: ky_output_path() with the next serial in place of the one
 * in `values`. It also counts on from files that an unrelated run left in the folder, so that new
 * names sort after theirs, and creates the path's folders. The caller frees the result. */
char *ky_run_log_next_path(KyRunLog *log, const char *pattern, const KyOutputValues *values,
                           KyError *error);

typedef enum {
    KY_NAMED_BY_SET,  /* by a pattern, as segments are. Retention may delete it */
    KY_NAMED_BY_USER, /* retention leaves it alone */
} KyNaming;

/* Call it once the file exists. */
void ky_run_log_created(KyRunLog *log, const char *path, KyNaming naming, int64_t now_ticks);

/* Call it once nothing more will change the file, and so after compressing it. One that was never
 * announced counts as named by the set. It applies retention. */
void ky_run_log_completed(KyRunLog *log, const char *path, int64_t now_ticks);

/* A complete file under a name that the user chose. Retention leaves it alone. */
void ky_run_log_saved(KyRunLog *log, const char *path, int64_t now_ticks);

/* The same, in place of one of the run's files, which is no longer listed. */
void ky_run_log_moved(KyRunLog *log, const char *old_path, const char *path, int64_t now_ticks);

/* Call it about once a second. It applies retention, and keeps the length of a run that is
 * killed. */
void ky_run_log_tick(KyRunLog *log, int64_t now_ticks);

typedef enum { KY_NOTE_ALERT, KY_NOTE_WARNING, KY_NOTE_EVENT, KY_NOTE_SAVE } KyNoteKind;

/* Of very many, the first and last hundred stay. */
void ky_run_log_note(KyRunLog *log, KyNoteKind kind, const char *text, int64_t now_ticks);

/* Moves to the list the warnings since the last call. The run's notes already have them. */
void ky_run_log_take_warnings(KyRunLog *log, KyStrings *warnings);

/* Adds the files that the run has created and still has, oldest first. Saved and moved ones are
 * not among them. */
void ky_run_log_list_files(KyRunLog *log, KyStrings *paths);

/* Deletes those same files, and lists them no more: for a cancelled run, or for segments that
 * were joined into one. */
void ky_run_log_remove_files(KyRunLog *log);

typedef struct {
    int64_t elapsed_ns;
    KyTraceFileStatus file; /* with the stop reason */
    const char *error;      /* NULL unless it failed, at its start too */
    bool is_cancelled;
} KyRunEnd;

/* Files that were never completed count as complete now. It adds the last warnings, and frees the
 * log. Accepts a NULL log. */
void ky_run_log_close(KyRunLog *log, const KyRunEnd *end, KyStrings *warnings);
