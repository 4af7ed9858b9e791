#include "recorder/recorder.h"

#include "base/program.h"
#include "capture/capture.h"

/* With the collectors' own delay, this keeps what a crash can lose under a second. */
#define FLUSH_NS (250 * KY_NS_PER_MS)

/* A recorder that was held up still ends its file this soon after the duration. The margin lets
 * in the counters' last reading. */
#define OVERRUN_NS (100 * KY_NS_PER_MS)

#define STARTING_PUMP_NS (2 * KY_NS_PER_MS)
#define LONGEST_START_NS (10 * KY_NS_PER_SECOND)

struct KyRecorder {
    KyClock clock;
    uint32_t pid;
    KyTraceFile *file;
    KyCapture *capture;
    KyWorker *worker;
    KyBell *wake, *ended;
    KyError failure;

    KyMutex *mutex; /* guards the rest */
    KyRecorderStatus status;
    KyStopReason stop_reason;
};

static int64_t ticks_after_start(const KyRecorder *recorder, int64_t elapsed_ns)
{
    return recorder->clock.origin_ticks + ky_clock_ns_to_ticks(&recorder->clock, elapsed_ns);
}

static int64_t elapsed_ns(const KyRecorder *recorder)
{
    return ky_clock_elapsed_ns(&recorder->clock, ky_now_ticks());
}

/* Publishes the status, and returns the reason to stop if there is one. */
static KyStopReason check_progress(KyRecorder *recorder, int64_t *duration_ns)
{
    const KyTraceFileStatus file = ky_trace_file_status(recorder->file);
    ky_mutex_lock(recorder->mutex);
    recorder->status.file = file;
    *duration_ns = recorder->status.duration_ns;
    if (recorder->stop_reason == KY_STOP_NONE) {
        const bool is_over = *duration_ns > 0 && elapsed_ns(recorder) >= *duration_ns;
        recorder->stop_reason = is_over ? KY_STOP_DURATION : file.stop_reason;
    }
    const KyStopReason reason = recorder->stop_reason;
    ky_mutex_unlock(recorder->mutex);

    if (*duration_ns > 0)
        ky_trace_file_set_cutoff(recorder->file,
                                 ticks_after_start(recorder, *duration_ns + OVERRUN_NS));
    return reason;
}

static void close_file(KyRecorder *recorder, KyStopReason reason)
{
    const int64_t stop_ticks =
        ky_capture_stop(recorder->capture, ky_trace_file_sink(recorder->file));
    KyTraceFileStatus file;
    ky_trace_file_close(recorder->file, stop_ticks, reason, &file, &recorder->failure);
    ky_capture_free(recorder->capture);

    ky_mutex_lock(recorder->mutex);
    recorder->status.file = file;
    recorder->status.elapsed_ns = ky_clock_elapsed_ns(&recorder->clock, file.end_ticks);
    recorder->status.has_ended = true;
    ky_mutex_unlock(recorder->mutex);
}

static void record(void *context)
{
    KyRecorder *recorder = context;
    int64_t duration_ns, flush_ns = 0;
    KyStopReason reason;
    while ((reason = check_progress(recorder, &duration_ns)) == KY_STOP_NONE) {
        ky_capture_pump(recorder->capture, ky_trace_file_sink(recorder->file));
        if (elapsed_ns(recorder) >= flush_ns) {
            ky_trace_file_flush(recorder->file);
            flush_ns = elapsed_ns(recorder) + FLUSH_NS;

            /* Its end event could be lost, so the system is asked. */
            if (recorder->pid != 0 && !ky_process_is_running(recorder->pid))
                ky_recorder_stop(recorder, KY_STOP_PROCESS);
        }
        if (check_progress(recorder, &duration_ns) == KY_STOP_NONE) {
            const int64_t wake_ns = duration_ns > 0 ? KY_MIN(duration_ns, flush_ns) : flush_ns;
            ky_bell_wait(recorder->wake, ticks_after_start(recorder, wake_ns));
        }
    }
    close_file(recorder, reason);
    if (recorder->ended)
        ky_bell_ring(recorder->ended);
}

static void await_rundown(KyRecorder *recorder)
{
    int64_t duration_ns;
    while (check_progress(recorder, &duration_ns) == KY_STOP_NONE &&
           !recorder->status.file.has_begun && elapsed_ns(recorder) < LONGEST_START_NS) {
        ky_bell_wait(recorder->wake,
                     ticks_after_start(recorder, elapsed_ns(recorder) + STARTING_PUMP_NS));
        ky_capture_pump(recorder->capture, ky_trace_file_sink(recorder->file));
    }
}

static void free_recorder(KyRecorder *recorder)
{
    ky_bell_free(recorder->wake);
    ky_mutex_free(recorder->mutex);
    free(recorder);
}

KyRecorder *ky_recorder_start_take(const KyTraceFileOptions *options,
                                   KyCollector *const *collectors, size_t collector_count,
                                   KyBell *ended, KyError *error)
{
    KyTraceFile *file = ky_trace_file_open(options, error);
    if (!file) {
        for (size_t i = 0; i < collector_count; i++)
            ky_collector_close(collectors[i]);
        return NULL;
    }

    KyRecorder *recorder = KY_NEW(KyRecorder);
    *recorder = (KyRecorder){.clock = options->clock,
                             .pid = options->set->pid,
                             .file = file,
                             .wake = ky_bell_new(),
                             .ended = ended,
                             .mutex = ky_mutex_new(),
                             .status = {.duration_ns = options->set->duration_ns}};
    const KyCaptureOptions capture_options = {.clock = options->clock, .crowded = recorder->wake};
    recorder->capture = ky_capture_start_take(collectors, collector_count, &capture_options, error);
    if (recorder->capture) {
        await_rundown(recorder);
        recorder->worker = ky_worker_start("kymo-writer", record, recorder, error);
        if (recorder->worker)
            return recorder;
        ky_capture_free(recorder->capture);
    }
    ky_trace_file_close(file, 0, KY_STOP_NONE, &recorder->status.file, NULL);
    free_recorder(recorder);
    return NULL;
}

KyRecorderStatus ky_recorder_status(KyRecorder *recorder)
{
    ky_mutex_lock(recorder->mutex);
    KyRecorderStatus status = recorder->status;
    ky_mutex_unlock(recorder->mutex);
    if (!status.has_ended)
        status.elapsed_ns = elapsed_ns(recorder);
    return status;
}

void ky_recorder_extend(KyRecorder *recorder, int64_t extra_ns)
{
    ky_mutex_lock(recorder->mutex);
    if (recorder->status.duration_ns > 0 && recorder->stop_reason == KY_STOP_NONE)
        recorder->status.duration_ns += extra_ns;
    ky_mutex_unlock(recorder->mutex);
}

void ky_recorder_stop(KyRecorder *recorder, KyStopReason reason)
{
    ky_mutex_lock(recorder->mutex);
    if (recorder->stop_reason == KY_STOP_NONE)
        recorder->stop_reason = reason;
    ky_mutex_unlock(recorder->mutex);
    ky_bell_ring(recorder->wake);
}

bool ky_recorder_finish(KyRecorder *recorder, KyRecorderStatus *status, KyError *error)
{
    ky_worker_join(recorder->worker);
    *status = recorder->status;
    const bool is_sound = recorder->failure.code == KY_ERROR_NONE;
    if (!is_sound && error)
        *error = recorder->failure;
    free_recorder(recorder);
    return is_sound;
}
