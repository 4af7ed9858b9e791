/* What users ask of a recording while it runs: marks, saves, and its end. */
#include "app/recording/parts.h"

#include "app/merging.h"
#include "base/file.h"
#include "base/program.h"
#include "etl/head.h"

#define LOOK_NS (10 * KY_NS_PER_MS)

/* ETW can lag by seconds, and a disk can stall. A save then has what has come. */
#define CATCH_UP_NS (5 * KY_NS_PER_SECOND)

enum { MAX_NOTE_BYTES = 16000, OTHER_OPEN_FILES = 256 };

void ky_saved_clear(KySaved *saved)
{
    free(saved->path);
    ky_strings_clear(&saved->notices);
    *saved = (KySaved){0};
}

static bool refuse(const char *cause, KyError *error)
{
    ky_error_set(error, KY_ERROR_UNSUPPORTED, "%s", cause);
    return false;
}

bool ky_recording_mark(KyRecording *recording, const char *text, KyError *error)
{
    if (recording->set.format != KY_OUTPUT_ETL)
        return refuse("a text log has no place for marks; record to an ETL file", error);
    if (recording->parts->is_native)
        return refuse("a file that ETW writes gets no marks from Kymo", error);
    return ky_marks_add(recording->parts->marks, ky_now_ticks(), text, error);
}

static void pause_briefly(const KyClock *clock)
{
    KyBell *bell = ky_bell_new();
    ky_bell_wait(bell, ky_now_ticks() + ky_clock_ns_to_ticks(clock, LOOK_NS));
    ky_bell_free(bell);
}

static bool has_reached(KyRecording *recording, int64_t time_ticks)
{
    KyRecordingParts *parts = recording->parts;
    if (parts->flight)
        return parts->is_drained || ky_flight_span(parts->flight).to_ticks > time_ticks;
    const KyRecorderStatus status = ky_recorder_status(recording->recorder);
    return status.has_ended || status.file.flushed_ticks > time_ticks;
}

int64_t ky_recording_catch_up(KyRecording *recording)
{
    const KyClock now = ky_clock_now();
    while (!has_reached(recording, now.origin_ticks) &&
           ky_clock_elapsed_ns(&now, ky_now_ticks()) < CATCH_UP_NS)
        pause_briefly(&now);
    return now.origin_ticks + 1;
}

/* Leaves the files that reach past that time, and returns the start of the first. */
static int64_t keep_files_since(KyStrings *paths, int64_t since_filetime)
{
    int64_t start_filetime = KY_NEVER;
    for (size_t i = paths->count; i-- > 0;) {
        KyTraceHead head = {0};
        if (start_filetime > since_filetime && ky_trace_head_read(paths->items[i], &head, NULL)) {
            start_filetime = head.start_filetime;
        } else {
            free(paths->items[i]);
            KY_ARRAY_REMOVE(paths, i);
        }
        free(head.note);
    }
    return start_filetime;
}

static int64_t ns_since(int64_t start_filetime, int64_t filetime)
{
    return KY_MAX(filetime - start_filetime, 0) * (KY_NS_PER_SECOND / KY_FILETIME_PER_SECOND);
}

static bool save_from_files(KyRecording *recording, const KySaveRequest *request, int64_t to_ticks,
                            KySaved *saved, KyError *error)
{
    KyRecordingParts *parts = recording->parts;
    const int64_t to_filetime = ky_clock_filetime(&parts->clock, to_ticks);
    const int64_t from_filetime =
        request->last_ns > 0
            ? ky_clock_filetime(&parts->clock,
                                to_ticks - ky_clock_ns_to_ticks(&parts->clock, request->last_ns))
            : 0;
    KyStrings paths = {0};
    ky_run_log_list_files(parts->log, &paths);
    const int64_t start_filetime = keep_files_since(&paths, from_filetime);
    char *path = NULL;
    if (paths.count == 0)
        ky_error_set(error, KY_ERROR_NOT_FOUND, "the recording's file has been moved or deleted");
    else
        path = request->path ? ky_strdup(request->path)
                             : ky_recording_next_path(recording, to_filetime, error);

    const KyMergeOptions options = {
        .paths = (const char *const *)paths.items,
        .path_count = paths.count,
        .output_path = path,
        .replace = request->replace,
        .compresses = recording->set.compresses,
        .from_ns = ns_since(start_filetime, from_filetime),
        .to_ns = recording->host ? KY_NEVER : ns_since(start_filetime, to_filetime),
        .is_snapshot = true,
        .note = request->note};
    KyMergeResult result;
    ky_allow_open_files(paths.count + OTHER_OPEN_FILES);
    const bool is_saved =
        path && ky_merge_with_names(&options, &recording->symbols, &result, error);
    ky_strings_clear(&paths);
    if (!is_saved) {
        free(path);
        return false;
    }
    ky_run_log_saved(parts->log, path, ky_now_ticks());
    *saved = (KySaved){path,
                       result.duration_ns,
                       {.size_bytes = result.size_bytes, .sample_count = result.sample_count},
                       result.notices};
    return true;
}

static bool check_note(const KySaveRequest *request, KyError *error)
{
    if (!request->note || strlen(request->note) <= MAX_NOTE_BYTES)
        return true;
    ky_error_set(error, KY_ERROR_USAGE, "the note is over the limit of %d bytes", MAX_NOTE_BYTES);
    return false;
}

static bool check_copy(const KyRecording *recording, KyError *error)
{
    if (recording->set.format != KY_OUTPUT_ETL)
        return refuse("a text log can be read as it grows, and 'kymo relog' joins or trims logs",
                      error);
    return !recording->parts->is_native ||
           refuse("a file that ETW writes cannot be copied until it is stopped", error);
}

static KyMemorySave stretch_until(const KyRecording *recording, const KySaveRequest *request,
                                  int64_t to_ticks)
{
    const int64_t last_ticks = ky_clock_ns_to_ticks(&recording->parts->clock, request->last_ns);
    return (KyMemorySave){last_ticks > 0 ? to_ticks - last_ticks : 0, to_ticks,
                          .reason = KY_STOP_USER};
}

static void log_description(KyRecording *recording, const KySaveRequest *request,
                            const KySaved *saved)
{
    if (!request->note || !*request->note || !recording->parts->log)
        return;
    char *text = ky_strdup_printf("%s (%s)", request->note, ky_path_basename(saved->path));
    ky_run_log_note(recording->parts->log, KY_NOTE_SAVE, text, ky_now_ticks());
    free(text);
}

bool ky_recording_save(KyRecording *recording, const KySaveRequest *request, KySaved *saved,
                       KyError *error)
{
    if (!check_note(request, error) || !check_copy(recording, error) ||
        (request->path && !ky_recording_try_path(request->path, request->replace, error)))
        return false;
    const KyMemorySave save = stretch_until(recording, request, ky_recording_catch_up(recording));
    const bool is_behind = !has_reached(recording, save.to_ticks - 1);
    if (recording->parts->flight
            ? !ky_recording_save_memory(recording, request, &save, saved, error)
            : !save_from_files(recording, request, save.to_ticks, saved, error))
        return false;
    log_description(recording, request, saved);
    if (is_behind) {
        ky_strings_add(&saved->notices, "The latest events were still on their way, so the file "
                                        "ends early. Save again later, or stop the recording.");
    }
    return true;
}

static KyRecorderStatus stop_and_wait(KyRecording *recording)
{
    ky_recorder_stop(recording->recorder, KY_STOP_USER);
    KyRecorderStatus status;
    while (!(status = ky_recorder_status(recording->recorder)).has_ended)
        pause_briefly(&recording->parts->clock);
    return status;
}

static bool try_last_path(KyRecording *recording, const KySaveRequest *request, KyError *error)
{
    char *path = request->path ? ky_strdup(request->path) : ky_path_draft(recording->path);
    const uint64_t bytes =
        request->last_ns > 0 ? 0 : ky_flight_span(recording->parts->flight).bytes;
    const bool is_good =
        (request->path || ky_path_make_parents(path, error)) &&
        ky_recording_try_path(path, request->replace, error) &&
        ky_recording_check_room(request->path ? path : recording->path, bytes, error);
    free(path);
    return is_good;
}

/* Only stopping brings the last events, so what could fail is tried first. */
static bool stop_memory_into(KyRecording *recording, const KySaveRequest *request, KySaved *saved,
                             KyError *error)
{
    if (!check_note(request, error) || !try_last_path(recording, request, error))
        return false;
    recording->parts->saves_no_more = true;
    const KyRecorderStatus status = stop_and_wait(recording);
    const KyMemorySave save = stretch_until(recording, request, status.file.end_ticks);
    if (ky_recording_save_last(recording, request, save, saved, error))
        return true;
    ky_saved_clear(saved);
    ky_error_prefix(error, "the recording has stopped");
    return false;
}

static bool place_file(KyRecording *recording, const KySaveRequest *request, const char *path,
                       const KyRecorderStatus *status, KySaved *saved, KyError *error)
{
    if (request->path && !ky_paths_are_one_file(path, request->path)) {
        if (!ky_recording_move_file(path, request->path, request->replace, error))
            return false;
        ky_run_log_moved(recording->parts->log, path, request->path, ky_now_ticks());
        ky_recording_set_current_path(recording, request->path);
    }
    *saved = (KySaved){ky_strdup(request->path ? request->path : path), status->elapsed_ns,
                       .file = status->file};
    if (request->note && (recording->set.format != KY_OUTPUT_ETL || recording->parts->is_native))
        ky_strings_add(&saved->notices, "This kind of file has no place for the note.");
    return true;
}

static bool stop_files_into(KyRecording *recording, const KySaveRequest *request, KySaved *saved,
                            KyError *error)
{
    char *path = ky_recording_current_path(recording);
    const bool is_new = request->path && !ky_paths_are_one_file(path, request->path);
    const bool copies = request->last_ns > 0 || (is_new && ky_set_has_segments(&recording->set));
    free(path);
    if (!check_note(request, error) || (copies && !check_copy(recording, error)) ||
        (is_new && !ky_recording_try_path(request->path, request->replace, error)))
        return false;

    char *note = request->note ? ky_strdup(request->note) : NULL, *none = NULL;
    if (!atomic_compare_exchange_strong(&recording->parts->last_note, &none, note))
        free(note);
    const KyRecorderStatus status = stop_and_wait(recording);
    if (!ky_recording_check_last_file(recording, error))
        return false;
    path = ky_recording_current_path(recording);
    const bool is_placed =
        copies ? save_from_files(recording, request, status.file.end_ticks + 1, saved, error)
               : place_file(recording, request, path, &status, saved, error);
    if (!is_placed)
        ky_error_append(error, "; the recording has stopped, and is in %s", path);
    free(path);
    return is_placed;
}

bool ky_recording_stop_into(KyRecording *recording, const KySaveRequest *request, KySaved *saved,
                            KyError *error)
{
    if (!(recording->parts->flight ? stop_memory_into : stop_files_into)(recording, request, saved,
                                                                         error))
        return false;
    log_description(recording, request, saved);
    return true;
}

void ky_recording_cancel(KyRecording *recording)
{
    recording->parts->is_cancelled = recording->parts->saves_no_more = true;
    ky_recording_hurry(recording);
    ky_recorder_stop(recording->recorder, KY_STOP_USER);
}
