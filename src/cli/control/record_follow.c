#include "cli/control/record_follow.h"

#include <inttypes.h>

#include "cli/console.h"
#include "cli/control/telling.h"

#define PROGRESS_NS (250 * KY_NS_PER_MS)

void ky_record_announce(KyRecording *recording, bool has_program)
{
    ky_warn_of(&recording->notices, 0);
    if (!ky_console_is_terminal(stderr))
        return;
    const KyCollectorSet *set = &recording->set;
    char *target = set->mode == KY_MODE_MEMORY
                       ? ky_strdup("to memory, which is saved at the end or by 'kymo save',")
                       : ky_strdup_printf("to %s", recording->path);
    if (set->duration_ns > 0) {
        ky_console_say("recording %s for %s; Ctrl+C stops sooner", target,
                       ky_format_duration(set->duration_ns).text);
    } else {
        ky_console_say("recording %s until %s", target,
                       has_program                     ? "the command ends"
                       : set->pid || set->stop_process ? "the process ends, or Ctrl+C"
                       : set->reading_count > 0        ? "it has its readings, or Ctrl+C"
                       : set->stop_when.path           ? "its condition is met, or Ctrl+C"
                                                       : "Ctrl+C");
    }
    free(target);
}

static void show_progress(const KyRecorderStatus *status, KyMode mode)
{
    const bool counts_down = status->duration_ns > 0;
    const int64_t shown_ns = counts_down ? status->duration_ns - status->elapsed_ns
                                         : status->elapsed_ns - KY_NS_PER_SECOND;
    const KyTraceFileStatus *file = &status->file;
    KyText line = {0};
    ky_text_printf(&line, "%s %s, ", ky_format_countdown(shown_ns).text,
                   counts_down ? "left" : "recorded");
    if (mode == KY_MODE_MEMORY)
        ky_text_printf(&line, "holding the last %s in ", ky_format_duration(file->held_ns).text);
    ky_text_append(
        &line, ky_format_size(mode == KY_MODE_MEMORY ? file->held_bytes : file->size_bytes).text);
    if (mode == KY_MODE_FILE && file->file_count > 1)
        ky_text_printf(&line, " in %" PRIu32 " files", file->file_count);
    if (file->lost_count > 0)
        ky_text_printf(&line, ", %" PRIu64 " events lost", file->lost_count);
    ky_console_progress(ky_text_string(&line));
    ky_text_clear(&line);
}

/* The first stops the recording, and one that comes while it is stopping skips the servers. */
static void take_interruption(KyRecording *recording, const KyRecorderStatus *status)
{
    if (status->is_stopping)
        ky_recording_hurry(recording);
    else if (ky_recording_asks_servers(recording))
        ky_console_forget_interruption();
    ky_recorder_stop(recording->recorder, KY_STOP_USER);
}

/* Says once why the end is slow. Returns the time at which to say it, which is 0 at first. */
static int64_t explain_wait(const char *host, int64_t due_ns, int64_t now_ns, bool shows_progress)
{
    if (due_ns == 0)
        return now_ns + (host ? 2 * KY_NS_PER_SECOND : KY_NS_PER_SECOND / 2);
    if (now_ns < due_ns)
        return due_ns;
    if (shows_progress)
        ky_console_progress("");
    if (host)
        ky_console_say("waiting for the rest from %s; Ctrl+C saves what has come", host);
    else
        ky_console_say("waiting up to %d s for symbol servers; Ctrl+C goes on without them",
                       KY_SERVER_PATIENCE_SECONDS);
    return KY_NEVER;
}

void ky_record_follow(KyRecording *recording, KyControlServer *server, KyProgramWatch *watch,
                      const KySessionWatch *session)
{
    /* A line that redraws itself would garble the program's own output. */
    const bool shows_progress = !watch->path && ky_console_is_terminal(stderr);
    const KyClock clock = ky_clock_now();
    KyRecorder *recorder = recording->recorder;
    const bool asks_servers = ky_recording_asks_servers(recording);
    int64_t explain_ns = asks_servers ? 0 : KY_NEVER;
    for (KyRecorderStatus status; !(status = ky_recorder_status(recorder)).has_ended;) {
        if (ky_session_is_ending(session)) {
            ky_recording_hurry(recording);
            ky_recorder_stop(recorder, KY_STOP_USER);
        }
        if (ky_console_interruption())
            take_interruption(recording, &status);
        else if (atomic_load(&watch->has_ended))
            ky_recorder_stop(recorder, KY_STOP_COMMAND);
        if (status.is_stopping && !ky_console_interruption())
            explain_ns =
                explain_wait(recording->host, explain_ns, status.elapsed_ns, shows_progress);
        KyStrings notices = {0};
        ky_recorder_take_notices(recorder, &notices);
        if (shows_progress && notices.count > 0)
            ky_console_progress("");
        ky_warn_of(&notices, 0);
        ky_control_add_notices(server, &notices);
        ky_strings_clear(&notices);
        if (shows_progress && !status.is_stopping)
            show_progress(&status, recording->set.mode);
        const int64_t wait_ns = shows_progress || asks_servers ? PROGRESS_NS : KY_NS_PER_SECOND;
        ky_bell_wait(watch->bell, ky_now_ticks() + ky_clock_ns_to_ticks(&clock, wait_ns));
    }
    if (shows_progress)
        ky_console_progress("");
}

static void tell_of_files(const KyControlEnd *end, KyMode mode)
{
    KySaved saved = {end->path, end->status.elapsed_ns, .file = end->status.file};
    if (mode == KY_MODE_MEMORY) {
        saved.duration_ns = saved.file.held_ns;
        saved.file.file_count = 1;
    }
    ky_tell_saved(&saved);
    if (ky_console_is_terminal(stderr))
        ky_tell_how_to_read(saved.path);
}

bool ky_record_finish(KyRecording *recording, KyControlServer *server)
{
    KyControlEnd end;
    KyError error;
    const size_t told_count = recording->notices.count;
    const bool is_sound = ky_control_finish(server, recording, &end, &error);
    if (!end.is_cancelled)
        ky_warn_of(&recording->notices, told_count);
    if (!is_sound)
        ky_console_say("%s; the recording stopped there", error.message);
    if (end.is_cancelled)
        ky_console_say("the recording was cancelled");
    else if (end.path && (is_sound || end.status.file.size_bytes > 0))
        tell_of_files(&end, recording->set.mode);
    free(end.path);
    return is_sound;
}
