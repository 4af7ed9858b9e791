#include "recorder/back_end.h"

#include "base/program.h"
#include "capture/capture.h"
#include "recorder/cutoff.h"
#include "recorder/stop_watch.h"

typedef struct {
    KyBackEnd back_end;
    KySink sink;
    KyCaptureBackEndOptions options;
    KyOutput *output;
    KyCapture *capture;
    KyStopWatch *watch;
    KyStop stop;
    int64_t limit_ticks, latest_ticks, flushed_ticks;
    KyStrings notices;
    KyArena scratch;
} Own;

static int64_t cutoff_ticks(const Own *self)
{
    return self->stop.reason == KY_STOP_NONE ? self->limit_ticks
                                             : KY_MIN(self->limit_ticks, self->stop.time_ticks);
}

/* A mark that comes after the end is still of this recording. */
static void emit_marks(Own *self, int64_t before_ticks, int64_t end_ticks)
{
    int64_t time_ticks;
    while ((time_ticks = ky_marks_next_ticks(self->options.marks)) < before_ticks) {
        self->latest_ticks = KY_MAX(self->latest_ticks, KY_MIN(time_ticks, end_ticks));
        ky_marks_emit_next(self->options.marks, &self->output->sink, self->latest_ticks);
    }
}

__attribute__((noinline)) static void follow(Own *self, const KyRecord *record)
{
    const KyEventType type = ky_event_type(record);
    const bool is_counters = type == KY_EVENT_COUNTER_SERIES || type == KY_EVENT_COUNTER_VALUES;
    const bool is_watched = ky_stop_watch_needs(self->watch, type);
    KyEvent event;
    if ((!is_counters && !is_watched) || ky_event_decode(record, &self->scratch, &event) != type)
        return;
    if (is_watched)
        self->stop = ky_stop_watch_add(self->watch, &event, &self->notices);
    if (is_counters)
        self->options.take_counters(self->options.context, &event);
}

static bool put(KySink *sink, const KyRecord *record)
{
    Own *self = (Own *)((char *)sink - offsetof(Own, sink));
    const int64_t end_ticks = cutoff_ticks(self);
    ky_keep_notice(record, &self->notices, &self->scratch);
    if (record->time_ticks > end_ticks) {
        ky_keep_loss_before_cutoff(record, end_ticks, sink, &self->scratch);
        return false;
    }
    if (record->time_ticks > self->latest_ticks) {
        emit_marks(self, record->time_ticks, end_ticks);
        self->latest_ticks = record->time_ticks;
    }
    const bool is_put = ky_sink_put(&self->output->sink, record);
    if (!ky_record_is_scheduling(record))
        follow(self, record);
    return is_put;
}

static void flush(Own *self, int64_t reached_ticks)
{
    const int64_t end_ticks = cutoff_ticks(self);
    emit_marks(self, reached_ticks, end_ticks);
    self->output->flush(self->output, reached_ticks > end_ticks ? end_ticks + 1 : reached_ticks);
    self->flushed_ticks = reached_ticks;
}

static void pump(KyBackEnd *back_end, bool flushes)
{
    Own *self = (Own *)back_end;
    ky_capture_pump(self->capture, &self->sink);
    if (!flushes)
        return;
    flush(self, ky_capture_reached_ticks(self->capture));
    self->stop = ky_stop_watch_check(self->watch, ky_process_is_running, self->flushed_ticks,
                                     ky_now_ticks());
}

static void expect_end(const Own *self, int64_t end_ticks)
{
    if (self->output->expect_end)
        self->output->expect_end(self->output, end_ticks);
}

static void set_cutoff(KyBackEnd *back_end, int64_t limit_ticks)
{
    ((Own *)back_end)->limit_ticks = limit_ticks;
    expect_end((Own *)back_end, limit_ticks);
}

static KyTraceFileStatus read_status(KyBackEnd *back_end, KyStrings *notices)
{
    Own *self = (Own *)back_end;
    ky_strings_move(&self->notices, notices);
    KyTraceFileStatus status = self->output->status(self->output, notices);
    status.flushed_ticks = self->flushed_ticks;
    if (status.stop_reason == KY_STOP_NONE)
        status.stop_reason = self->stop.reason;
    return status;
}

static bool close_output(KyBackEnd *back_end, KyStopReason reason, KyTraceFileStatus *status,
                         KyStrings *notices, KyError *error)
{
    Own *self = (Own *)back_end;
    expect_end(self, KY_MIN(self->limit_ticks, ky_now_ticks()));
    const int64_t stop_ticks = self->capture ? ky_capture_stop(self->capture, &self->sink) : 0;
    self->limit_ticks = KY_MIN(cutoff_ticks(self), KY_MAX(stop_ticks, self->latest_ticks));
    flush(self, KY_NEVER);
    self->options.drained(self->options.context);
    ky_marks_close(self->options.marks);
    flush(self, KY_NEVER);

    ky_strings_move(&self->notices, notices);
    const bool is_sound =
        self->output->close(self->output, self->limit_ticks, reason, status, notices, error);
    ky_capture_free(self->capture);
    ky_stop_watch_free(self->watch);
    ky_arena_clear(&self->scratch);
    free(self);
    return is_sound;
}

KyBackEnd *ky_capture_back_end_open_take(KyOutput *output, KyCollector *const *collectors,
                                         size_t collector_count,
                                         const KyCaptureBackEndOptions *options, KyError *error)
{
    const KyCaptureOptions capture = {.clock = options->clock, .crowded = options->crowded};
    Own *self = KY_NEW(Own);
    *self = (Own){.back_end = {pump, set_cutoff, read_status, close_output},
                  .sink = {.put = put},
                  .options = *options,
                  .output = output,
                  .capture = ky_capture_start_take(collectors, collector_count, &capture, error),
                  .watch = ky_stop_watch_new(options->set, &options->clock),
                  .limit_ticks = KY_NEVER,
                  .latest_ticks = options->clock.origin_ticks};
    if (self->capture)
        return &self->back_end;
    KyStrings notices = {0};
    close_output(&self->back_end, KY_STOP_NONE, &(KyTraceFileStatus){0}, &notices, NULL);
    ky_strings_clear(&notices);
    return NULL;
}
