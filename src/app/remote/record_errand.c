/* Collects a recording for another machine, and names its addresses, since the programs are here.
 * A slow link fills the collectors' rings, whose losses are records like any other. */
#include "app/recording/parts.h"
#include "app/remote/errand.h"
#include "app/remote/recording_words.h"
#include "base/program.h"
#include "capture/capture.h"
#include "recorder/frame_watch.h"

#define PUMP_NS (100 * KY_NS_PER_MS)

/* Behind a slow link the collectors stop late. What they have by then need not be waited for. */
#define OVERRUN_NS KY_NS_PER_SECOND

enum { PARCEL_BYTES = 256 * 1024 };

typedef struct {
    KySink sink;
    KyErrand *errand;
    KyQueue records;
    int64_t last_ticks, overrun_ticks;
    uint64_t told_owed_bytes;
    KyNamer *namer;
    KyFrameWatch frames;
    KyCheckpoint checkpoint;
    KyArena scratch;
} Sender;

static bool put(KySink *sink, const KyRecord *record)
{
    Sender *sender = (Sender *)sink;
    const KyEventType type = ky_event_type(record);
    if (record->time_ticks - sender->overrun_ticks > ky_errand_stop_ticks(sender->errand) &&
        type != KY_EVENT_LOSS)
        return false;
    if (type == KY_EVENT_UNKNOWN) {
        ky_frame_watch_add_record(&sender->frames, record, &sender->scratch, &sender->checkpoint,
                                  ky_namer_taker(sender->namer));
    } else if (ky_checkpoint_needs(type) || ky_frame_watch_needs(type)) {
        KyEvent event;
        ky_event_decode(record, &sender->scratch, &event);
        ky_checkpoint_apply(&sender->checkpoint, &event);
        ky_frame_watch_add(&sender->frames, &event, &sender->checkpoint,
                           ky_namer_taker(sender->namer));
    }
    if (type != KY_EVENT_LOSS)
        sender->last_ticks = KY_MAX(sender->last_ticks, record->time_ticks);
    ky_queue_push(&sender->records, record);
    if (ky_queue_bytes(&sender->records) >= PARCEL_BYTES)
        ky_errand_send_records(sender->errand, &sender->records);
    return true;
}

/* The file keeps room for the names that are still to come. */
static void flush(Sender *sender)
{
    const uint64_t owed_bytes = ky_namer_owed_bytes(sender->namer);
    if (owed_bytes != sender->told_owed_bytes) {
        KyStrings words = {0};
        ky_words_add_number(&words, (int64_t)owed_bytes);
        ky_errand_send(sender->errand, "owed", &words);
        sender->told_owed_bytes = owed_bytes;
    }
    if (ky_queue_bytes(&sender->records) > 0)
        ky_errand_send_records(sender->errand, &sender->records);
}

static void send_beginning(KyErrand *errand, const KyRecording *recording, const KyClock *clock)
{
    KyStrings words = {0};
    ky_words_add_number(&words, clock->origin_ticks);
    ky_words_add_number(&words, ky_own_pid());
    ky_words_add_number(&words, recording->expects_samples);
    ky_words_add_number(&words, recording->lacks_rights);
    ky_words_add_machine(&words, &recording->machine);
    ky_words_add_all(&words, &recording->notices);
    ky_errand_send(errand, "begun", &words);
}

static KyOrder follow(Sender *sender, KyCapture *capture, uint32_t pid)
{
    KyOrder order;
    while ((order = ky_errand_take_order(sender->errand, NULL)) < KY_ORDER_STOP) {
        const KyClock now = ky_clock_now();
        ky_capture_pump(capture, &sender->sink);
        ky_namer_emit(sender->namer, &sender->sink, sender->last_ticks);
        flush(sender);
        if (pid != 0 && !ky_process_is_running(pid)) {
            ky_errand_send(sender->errand, "gone", NULL);
            pid = 0;
        }
        ky_bell_wait(ky_errand_bell(sender->errand),
                     now.origin_ticks + ky_clock_ns_to_ticks(&now, PUMP_NS));
    }
    return order;
}

static void finish(Sender *sender, KyCapture *capture)
{
    KyStrings words = {0};
    const int64_t stop_ticks = ky_capture_stop(capture, &sender->sink);
    ky_words_add_number(
        &words, KY_MIN(stop_ticks, ky_errand_stop_ticks(sender->errand) + sender->overrun_ticks));
    flush(sender);
    ky_namer_finish(sender->namer, KY_SERVER_PATIENCE_SECONDS * KY_NS_PER_SECOND, &sender->sink,
                    sender->last_ticks);
    flush(sender);
    char *warning =
        ky_truncation_warning(sender->frames.truncated_count, sender->frames.stack_count);
    if (warning)
        KY_ARRAY_PUSH(&words, warning);
    ky_errand_send(sender->errand, "stopped", &words);
}

static bool record(Sender *sender, KyRecording *recording, KyError *error)
{
    KyCollector *collectors[KY_RECORDING_COLLECTOR_COUNT];
    const size_t count =
        ky_recording_open_collectors(recording, &(KyRecordingOptions){0}, collectors, error);
    if (count == 0)
        return false;
    const KyCaptureOptions options = {.clock = ky_clock_now(),
                                      .crowded = ky_errand_bell(sender->errand)};
    sender->overrun_ticks = ky_clock_ns_to_ticks(&options.clock, OVERRUN_NS);
    KyCapture *capture = ky_capture_start_take(collectors, count, &options, error);
    sender->namer = capture ? ky_namer_start(&recording->symbols, error) : NULL;
    if (sender->namer) {
        send_beginning(sender->errand, recording, &options.clock);
        if (follow(sender, capture, recording->set.pid) == KY_ORDER_STOP)
            finish(sender, capture);
    }
    ky_capture_free(capture);
    return sender->namer != NULL;
}

bool ky_errand_record(KyErrand *errand, const KyStrings *request, KyError *error)
{
    KyWords in = {request, 0, false};
    KyCollectorSet set;
    ky_words_set(&in, &set);
    KyRecording *recording = ky_recording_new_take(&set);
    Sender sender = {.sink.put = put, .errand = errand, .frames.own_pid = ky_own_pid()};
    const bool is_recorded = !in.failed && record(&sender, recording, error);
    ky_namer_free(sender.namer);
    ky_frame_watch_clear(&sender.frames);
    ky_checkpoint_clear(&sender.checkpoint);
    ky_arena_clear(&sender.scratch);
    ky_queue_clear(&sender.records);
    ky_recording_free(recording);
    return is_recorded;
}
