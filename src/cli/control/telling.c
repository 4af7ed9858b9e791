#include "cli/control/telling.h"

#include <inttypes.h>

#include "app/control/control.h"
#include "app/control/last_run.h"
#include "app/sets/shell.h"
#include "base/program.h"
#include "cli/command.h"
#include "cli/console.h"

#define NS_PER_FILETIME (KY_NS_PER_SECOND / KY_FILETIME_PER_SECOND)

void ky_warn_of(const KyStrings *notices, size_t first)
{
    for (size_t i = first; i < notices->count; i++)
        ky_console_warn("%s", notices->items[i]);
}

void ky_warn_of_loss(const KyTraceFileStatus *file)
{
    if (file->lost_count > 0) {
        ky_console_warn("the 'diagnostics' table shows where events were lost; a larger "
                        "--buffer-size, a lower --frequency or --detail light loses fewer");
    }
}

/* NULL if a user stopped it, or the reason has no name. */
static const char *cause_of(const char *reason_name)
{
    static const struct {
        KyStopReason reason;
        const char *cause;
    } causes[] = {
        {KY_STOP_DURATION, "its time was up"},
        {KY_STOP_SIZE, "it reached its size limit"},
        {KY_STOP_COUNT, "it had its count of readings"},
        {KY_STOP_COUNTER, "its counter condition was met"},
        {KY_STOP_COMMAND, "its command ended"},
        {KY_STOP_PROCESS, "its process ended"},
        {KY_STOP_DISK_FULL, "the disk was full"},
    };
    for (size_t i = 0; reason_name && i < KY_COUNT_OF(causes); i++) {
        if (strcmp(ky_stop_reason_name(causes[i].reason), reason_name) == 0)
            return causes[i].cause;
    }
    return NULL;
}

void ky_tell_saved(const KySaved *saved)
{
    const KyTraceFileStatus *file = &saved->file;
    char *summary =
        ky_recording_summary(&(KyRecorderStatus){.file = *file, .elapsed_ns = saved->duration_ns});
    KyText line = {0};
    if (file->file_count > 1) {
        ky_text_printf(&line, "saved %" PRIu32 " segments (%s), of which the last is %s",
                       file->file_count, summary, saved->path);
    } else {
        ky_text_printf(&line, "saved %s (%s)", saved->path, summary);
    }
    if (file->stop_reason == KY_STOP_SIZE || file->stop_reason == KY_STOP_COUNTER)
        ky_text_printf(&line, "; %s", cause_of(ky_stop_reason_name(file->stop_reason)));
    ky_console_say("%s", ky_text_string(&line));
    ky_text_clear(&line);
    free(summary);
    ky_warn_of_loss(file);
}

void ky_tell_how_to_read(const char *path)
{
    char *word = ky_shell_word(path);
    ky_console_say(ky_has_display() ? "to open it in the analyzer: kymo %s"
                                    : "to see what stands out: kymo explain %s",
                   word);
    free(word);
}

void ky_offer_force(KyError *error)
{
    if (error->code == KY_ERROR_EXISTS)
        ky_error_append(error, "; choose another name, or add --force to replace it");
}

int ky_refuse_request(const char *name, KyError *error)
{
    char *ending = ky_control_is_absent(error) ? ky_last_ending(name, &(bool){0}) : NULL;
    if (ending) {
        ky_console_say("%s", error->message);
        ky_error_set(error, KY_ERROR_NOT_FOUND, "%s", ending);
    }
    free(ending);
    ky_offer_force(error);
    return ky_exit_status(error);
}

char *ky_shell_word(const char *text)
{
    KyText word = {0};
    ky_quote_for_shell(&word, text);
    return ky_text_steal(&word);
}

static void append_outcome(KyText *out, const KyRun *run)
{
    const KyShortText length = ky_format_duration(run->elapsed_ns);
    const char *cause = cause_of(run->stop_reason);
    if (run->outcome == KY_RUN_FAILED) {
        ky_text_printf(out, "failed after %s: %s", length.text,
                       run->error ? run->error : "its cause is unknown");
    } else if (run->outcome == KY_RUN_INTERRUPTED) {
        ky_text_printf(out, "was killed or lost its machine after about %s", length.text);
    } else if (run->outcome == KY_RUN_CANCELLED) {
        ky_text_printf(out, "was cancelled after %s", length.text);
    } else if (cause) {
        ky_text_printf(out, "ended by itself after %s, since %s", length.text, cause);
    } else {
        ky_text_printf(out, "was stopped after %s", length.text);
    }
}

static void append_file(KyText *out, const KyRun *run)
{
    if (run->files.count == 0) {
        ky_text_append(out, run->outcome == KY_RUN_CANCELLED ? "" : "; it left no file");
        return;
    }
    const KyRunFile *file = &run->files.items[run->files.count - 1];
    ky_text_printf(out, "; its %sfile %s %s", run->file_count > 1 ? "last " : "",
                   ky_run_file_is_there(file) ? "is" : "was", file->path);
    if (file->state == KY_RUN_FILE_CUT_SHORT)
        ky_text_append(out, ", which opens as it is, and which 'kymo merge' repairs");
}

char *ky_last_ending(const char *name, bool *was_stopped_by_user)
{
    KyRun run;
    char *found = ky_last_run_find(name, &run);
    if (!found)
        return NULL;
    KyText text = {0};
    const int64_t end = run.start_filetime + run.elapsed_ns / NS_PER_FILETIME;
    const int64_t seconds = (ky_clock_now().origin_filetime - end) / KY_FILETIME_PER_SECOND;
    if (seconds > 0)
        ky_text_printf(&text, "%s ago, ", ky_format_duration(seconds * KY_NS_PER_SECOND).text);
    ky_text_printf(&text, "at %s, the recording '%s' ",
                   ky_format_local(end, "%Y-%m-%d %H:%M:%S").text, found);
    append_outcome(&text, &run);
    append_file(&text, &run);
    *was_stopped_by_user = run.outcome == KY_RUN_CANCELLED ||
                           (run.outcome == KY_RUN_FINISHED && !cause_of(run.stop_reason));
    ky_run_clear(&run);
    free(found);
    return ky_text_steal(&text);
}
