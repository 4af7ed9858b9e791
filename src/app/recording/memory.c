/* Memory mode: an output into the flight buffer, and the files that are saved from that. */
#include "app/recording/parts.h"

typedef struct {
    KyOutput output;
    KyRecording *recording;
    KySink *inlet;
    KyTraceFileStatus status;
    KyArena scratch;
} Memory;

bool ky_recording_save_memory(KyRecording *recording, const KySaveRequest *request,
                              const KyMemorySave *save, KySaved *saved, KyError *error)
{
    KyFlightWindow *window =
        ky_flight_window_new(recording->parts->flight, save->from_ticks, save->to_ticks);

    /* The time of day may have been set since the start, which can be weeks ago. */
    const KyClock now = ky_clock_now();
    const int64_t origin_ticks = ky_flight_window_origin_ticks(window);
    const KyClock clock = {now.ticks_per_second, origin_ticks,
                           ky_clock_filetime(&now, origin_ticks)};
    const KyRecordingParts *parts = recording->parts;
    const bool is_own_last = !request->path && save->is_last;
    char *path = request->path ? ky_strdup(request->path)
                 : is_own_last ? ky_recording_last_path(recording, clock.origin_filetime, error)
                               : ky_recording_next_path(recording, clock.origin_filetime, error);
    const KyNaming naming = request->path ? KY_NAMED_BY_USER
                            : is_own_last ? parts->first_naming
                                          : KY_NAMED_BY_SET;
    const bool replace = is_own_last ? parts->replace : request->replace;
    KyCollectorSet set = recording->set; /* borrows all */
    set.note = request->note ? (char *)request->note : set.note;
    KyTraceFileOptions options = ky_recording_file_options(recording, path, replace, clock);
    options.set = &set;
    KyOutput *file = path ? ky_etl_output_open(&options, 0, error) : NULL;
    if (!file) {
        ky_flight_window_free(window);
        free(path);
        return false;
    }
    ky_run_log_created(parts->log, path, naming, ky_now_ticks());
    ky_flight_window_play(window, !ky_system_is_linux(&recording->machine.system), &file->sink);

    KySaved result = {.path = path};
    const bool is_sound = ky_output_close_saved(file, path, ky_flight_window_end_ticks(window),
                                                save->reason, &result.file, &result.notices, error);
    ky_flight_window_free(window);
    if (!is_sound) {
        ky_saved_clear(&result);
        return false;
    }
    result.duration_ns = ky_clock_elapsed_ns(&clock, result.file.end_ticks);
    ky_recording_note_closed(recording, path, true, &result.file, &result.notices);
    ky_recording_set_current_path(recording, path);
    recording->parts->save_count++;
    *saved = result;
    return true;
}

static bool put(KySink *sink, const KyRecord *record)
{
    Memory *self = (Memory *)sink;
    const KyEventType type = ky_event_type(record);
    KyEvent event;
    self->status.sample_count += type == KY_EVENT_SAMPLE;
    self->status.has_begun |= type == KY_EVENT_RUNDOWN_COMPLETE;
    if (type == KY_EVENT_LOSS && ky_event_decode(record, &self->scratch, &event) == KY_EVENT_LOSS)
        self->status.lost_count += event.loss.count;
    return ky_sink_put(self->inlet, record);
}

static void flush(KyOutput *output, int64_t reached_ticks)
{
    ky_flight_reach(((Memory *)output)->recording->parts->flight, reached_ticks);
}

static KyTraceFileStatus read_status(KyOutput *output, KyStrings *notices)
{
    (void)notices;
    const Memory *self = (Memory *)output;
    KyRecordingParts *parts = self->recording->parts;
    const KyFlightSpan span = ky_flight_span(parts->flight);
    KyTraceFileStatus status = self->status;
    status.end_ticks = span.to_ticks;
    status.held_ns = ky_clock_ticks_to_ns(&parts->clock, span.to_ticks - span.from_ticks);
    status.held_bytes = span.bytes;
    status.file_count = parts->save_count;
    return status;
}

static bool save_last(KyRecording *recording, KyStopReason reason, KyTraceFileStatus *status,
                      KyStrings *notices, KyError *error)
{
    const KyMemorySave save = {.to_ticks = KY_NEVER, .reason = reason};
    KySaved saved = {0};
    const bool is_sound =
        ky_recording_save_last(recording, &(KySaveRequest){0}, save, &saved, error);
    status->size_bytes = saved.file.size_bytes;
    status->sample_count = saved.file.sample_count;
    status->lost_count = saved.file.lost_count;
    status->file_count = recording->parts->save_count;
    status->held_ns = saved.duration_ns;
    ky_strings_move(&saved.notices, notices);
    ky_saved_clear(&saved);
    return is_sound;
}

static bool close_memory(KyOutput *output, int64_t stop_ticks, KyStopReason reason,
                         KyTraceFileStatus *status, KyStrings *notices, KyError *error)
{
    (void)stop_ticks;
    Memory *self = (Memory *)output;
    *status = read_status(output, notices);
    status->stop_reason = reason;
    const bool is_sound = reason == KY_STOP_NONE || self->recording->parts->saves_no_more ||
                          save_last(self->recording, reason, status, notices, error);
    ky_arena_clear(&self->scratch);
    free(self);
    return is_sound;
}

KyOutput *ky_recording_open_memory(KyRecording *recording, KyError *error)
{
    KyRecordingParts *parts = recording->parts;
    if (!ky_recording_try_path(recording->path, parts->replace, error))
        return NULL;
    const KyBounds *bounds = &recording->set.memory;
    parts->flight = ky_flight_new(&parts->clock, bounds->duration_ns,
                                  bounds->bytes > 0 ? bounds->bytes : KY_DEFAULT_MEMORY_BYTES);
    Memory *self = KY_NEW(Memory);
    *self = (Memory){.output = {{.put = put}, flush, read_status, .close = close_memory},
                     .recording = recording,
                     .inlet = ky_flight_sink(parts->flight)};
    return &self->output;
}
