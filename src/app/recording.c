#include "app/recording.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/program.h"
#include "collectors/counters.h"
#include "collectors/events.h"
#include "recorder/output_path.h"

static bool choose_path(KyRecording *recording, const KyRecordingOptions *options, KyError *error)
{
    if (options->path) {
        recording->path = ky_strdup(options->path);
        return true;
    }
    const char *pattern = recording->set.output_pattern;
    KyOutputValues values = {recording->set.name ? recording->set.name : "kymo",
                             recording->machine.system.host, ky_clock_now().origin_filetime,
                             ky_home_folder()};
    if (!pattern && options->folder) {
        values.home = options->folder; /* so that braces in its name stay text */
        pattern = "~/" KY_DEFAULT_OUTPUT_PATTERN;
    }
    recording->path = ky_output_path(pattern ? pattern : KY_DEFAULT_OUTPUT_PATTERN, &values, error);
    return recording->path && ky_path_make_parents(recording->path, error);
}

static KyCollector *open_counters(KyRecording *recording, KyError *error)
{
    KyStrings paths = {0};
    ky_counters_add_basic(&paths);
    for (size_t i = 0; i < recording->set.counter_paths.count; i++)
        ky_strings_add(&paths, recording->set.counter_paths.items[i]);
    const KyCounterRequest request = {
        .paths = &paths, .interval_ns = recording->set.interval_ns, .polls_threads = true};
    KyCollector *collector = ky_counters_open(&request, &recording->notices, error);
    ky_strings_clear(&paths);
    return collector;
}

static KyCollector *open_events(KyRecording *recording, KyError *error)
{
    const KyCollectorSet *set = &recording->set;
    for (int profile = KY_PROFILE_WAITS + 1; profile < KY_PROFILE_COUNT; profile++) {
        if (set->profiles[profile]) {
            KY_ARRAY_PUSH(&recording->notices,
                          ky_strdup_printf("This version of Kymo cannot collect the profile '%s', "
                                           "so the recording goes on without it.",
                                           ky_profile_names[profile]));
        }
    }
    const KyEventRequest request = {
        .frequency_hz = set->profiles[KY_PROFILE_CPU] ? set->frequency_hz : 0,
        .wants_switches = set->profiles[KY_PROFILE_WAITS],
        .wants_wake_ups = set->profiles[KY_PROFILE_WAITS] && set->detail == KY_DETAIL_VERBOSE,
        .pid = set->pid,
        .buffer_bytes = set->buffer_bytes};
    KyEventAccess access;
    return ky_events_open(&request, &access, &recording->notices, error);
}

static KyRecorder *start(KyRecording *recording, const KyRecordingOptions *options, KyError *error)
{
    if (recording->set.pid != 0 && !ky_process_is_running(recording->set.pid)) {
        ky_error_set(error, KY_ERROR_NOT_FOUND,
                     "cannot trace process %u: no process has that id (a thread's id will not do)",
                     recording->set.pid);
        return NULL;
    }
    KyCollector *counters = open_counters(recording, error);
    if (!counters)
        return NULL;
    KyCollector *events =
        choose_path(recording, options, error) ? open_events(recording, error) : NULL;
    if (!events) {
        ky_collector_close(counters);
        return NULL;
    }
    const KyTraceFileOptions file = {.path = recording->path,
                                     .replace = options->replace,
                                     .set = &recording->set,
                                     .machine = &recording->machine,
                                     .notices = &recording->notices,
                                     .clock = ky_clock_now()};
    return ky_recorder_start_take(&file, (KyCollector *[]){events, counters}, 2, options->ended,
                                  error);
}

KyRecording *ky_recording_start_take(KyCollectorSet *set, const KyRecordingOptions *options,
                                     KyError *error)
{
    KyRecording *recording = KY_NEW(KyRecording);
    recording->set = *set;
    *set = (KyCollectorSet){0};
    ky_machine_describe(&recording->machine);
    recording->recorder = start(recording, options, error);
    if (recording->recorder)
        return recording;
    ky_recording_free(recording);
    return NULL;
}

bool ky_recording_finish(KyRecording *recording, KyRecorderStatus *status, KyError *error)
{
    const bool is_sound = ky_recorder_finish(recording->recorder, status, error);
    recording->recorder = NULL;
    return is_sound;
}

void ky_recording_free(KyRecording *recording)
{
    if (!recording)
        return;
    ky_set_clear(&recording->set);
    ky_machine_clear(&recording->machine);
    ky_strings_clear(&recording->notices);
    free(recording->path);
    free(recording);
}

char *ky_recording_summary(const KyRecorderStatus *status)
{
    KyText text = {0};
    ky_text_printf(&text, "%s, %s", ky_format_duration(status->elapsed_ns).text,
                   ky_format_size(status->file.size_bytes).text);
    if (status->file.sample_count > 0)
        ky_text_printf(&text, ", %" PRIu64 " samples", status->file.sample_count);
    if (status->file.lost_count > 0)
        ky_text_printf(&text, ", %" PRIu64 " events lost", status->file.lost_count);
    return ky_text_steal(&text);
}
