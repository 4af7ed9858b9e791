/* Holds the loggers' records until no older one is to be expected, and has them translated. */
#include "collectors/windows/etw_collector.h"

#include "base/text.h"
#include "capture/queue.h"
#include "capture/reorder.h"
#include "collectors/windows/etw_intake.h"
#include "collectors/windows/etw_session.h"
#include "collectors/windows/etw_translator.h"
#include "collectors/windows/sample_watch.h"

enum {
    STEP_MS = 50,
    CROWDED_STEP_MS = 2,
    FLUSH_MS = 200,
    RUNDOWN_PAUSE_MS = 100,
    LONGEST_WARM_UP_MS = 30000,
    NO_SAMPLES_MS = 1000,
    STOP_PATIENCE_MS = 10000,
};

enum { MAX_HELD_BYTES = 64 << 20, RECORDS_PER_LOOK = 64 };

typedef struct {
    KyCollector collector;
    KyEtwSession session;
    KyEtwIntake intakes[2]; /* the system logger's, and perhaps the heap's */
    size_t intake_count;
    KyReorder *held;
    KyEtwTranslator translator;
    KySampleWatch sample_watch;
    int64_t origin_ticks, flush_ticks, promised_ticks;
    int64_t step_ticks;
    int64_t awake_ticks; /* the first step since this program was last held up */
    atomic_bool *is_cut_off;
    bool has_begun, has_warned, has_told_end;
} Collector;

static int64_t ticks_of(const Collector *self, int64_t duration_ms)
{
    return duration_ms * self->intakes->ticks_per_second / 1000;
}

static void warn(Collector *self, const char *text)
{
    ky_etw_translator_emit(&self->translator, (KyEvent){KY_EVENT_NOTICE, .notice = {text}},
                           self->promised_ticks);
}

static void give_up(Collector *self, const char *text)
{
    warn(self, text);
    self->has_warned = true;
    if (self->is_cut_off)
        atomic_store(self->is_cut_off, true);
}

static void flush(Collector *self, int64_t now_ticks)
{
    for (size_t i = 0; i < self->intake_count; i++)
        ky_etw_intake_flush(&self->intakes[i], ky_reorder_sink(self->held), now_ticks);
    self->flush_ticks = ky_now_ticks() + ticks_of(self, FLUSH_MS);
}

/* With too much held, the records stay in their ring, which drops and counts. */
static bool take_arrivals(Collector *self, int64_t now_ticks)
{
    KyRecord record;
    for (size_t i = 0; i < self->intake_count; i++) {
        while (ky_reorder_held_bytes(self->held) < MAX_HELD_BYTES &&
               ky_etw_intake_next(&self->intakes[i], &record, now_ticks))
            ky_sink_put(ky_reorder_sink(self->held), &record);
    }
    return ky_reorder_held_bytes(self->held) < MAX_HELD_BYTES;
}

/* Reading thousands of images' files can take seconds. Before the recording begins, that neither
 * shows in it nor holds up its events. */
static void warm_up(Collector *self)
{
    const int64_t start_ticks = ky_now_ticks();
    int64_t end_ticks = start_ticks + ticks_of(self, KY_ETW_LAG_MS), now_ticks;
    KyQueue images = {0};
    KyRecord record;
    while (((now_ticks = ky_now_ticks()) < end_ticks || ky_queue_bytes(&images) > 0) &&
           now_ticks - start_ticks < ticks_of(self, LONGEST_WARM_UP_MS)) {
        if (now_ticks >= self->flush_ticks)
            flush(self, now_ticks);
        now_ticks = ky_now_ticks();
        for (size_t i = 0; i < self->intake_count; i++) {
            while (ky_etw_intake_next(&self->intakes[i], &record, now_ticks)) {
                if (ky_etw_is_lasting(&record) &&
                    ky_reorder_held_bytes(self->held) < MAX_HELD_BYTES)
                    ky_sink_put(ky_reorder_sink(self->held), &record);
                if (ky_event_type(&record) == KY_EVENT_IMAGE)
                    ky_queue_push(&images, &record);
                if (record.kind == KY_RECORD_KERNEL && record.opcode == KY_PHASE_RUNDOWN_START)
                    end_ticks = now_ticks + ticks_of(self, RUNDOWN_PAUSE_MS);
            }
        }
        if (ky_queue_bytes(&images) == 0)
            Sleep(CROWDED_STEP_MS);
        while (ky_queue_bytes(&images) > 0 &&
               ky_now_ticks() < now_ticks + ticks_of(self, STEP_MS)) {
            ky_queue_pop(&images, &record);
            ky_etw_translator_prepare(&self->translator, &record);
        }
    }
    ky_queue_clear(&images);
}

static int64_t settled_ticks(const Collector *self, int64_t now_ticks)
{
    const bool is_talkative = (self->intakes->sample_ticks > 0 && !self->has_warned) ||
                              (self->session.plan.flags & EVENT_TRACE_FLAG_CSWITCH);
    int64_t ticks = KY_NEVER;
    for (size_t i = 0; i < self->intake_count; i++) {
        ticks = KY_MIN(ticks, ky_etw_intake_settled_ticks(&self->intakes[i], i > 0 || !is_talkative,
                                                          self->awake_ticks, now_ticks));
    }
    return KY_MAX(ticks, self->origin_ticks - 1);
}

/* By the time that has settled, so that samples which are only late are not missed. */
static void watch_samples(Collector *self, int64_t until_ticks)
{
    KySampleWatch *watch = &self->sample_watch;
    if (self->intakes->sample_ticks > watch->quiet_since_ticks) {
        ky_sample_watch_reset(watch, self->session.interval_ns, self->intakes->sample_ticks);
    } else if (!self->has_warned &&
               until_ticks - watch->quiet_since_ticks >= ticks_of(self, NO_SAMPLES_MS) &&
               ky_sample_watch_misses(watch)) {
        give_up(self, ky_no_samples_notice);
    }
}

static void watch_consumer(Collector *self)
{
    ULONG result;
    if (self->has_told_end || !ky_etw_consumer_has_ended(self->intakes->consumer, &result))
        return;
    KyError cause = {.message = "another program stopped Kymo's logger"};
    if (result != ERROR_SUCCESS)
        ky_error_set_windows(&cause, result, "ETW failed");
    char *text =
        ky_strdup_printf("The rest of the recording has counters only: %s.", cause.message);
    give_up(self, text);
    free(text);
    self->has_told_end = true;
}

/* Returns false if it had to leave some that are due. */
static bool release(Collector *self, KySink *sink, int64_t until_ticks)
{
    const int64_t leave_ticks = ky_now_ticks() + ticks_of(self, STEP_MS);
    while (!ky_sink_is_crowded(sink) && ky_now_ticks() < leave_ticks) {
        for (int i = 0; i < RECORDS_PER_LOOK; i++) {
            const bool is_full = ky_reorder_held_bytes(self->held) > MAX_HELD_BYTES / 4 * 3;
            const KyRecord *record = ky_reorder_pop(self->held, is_full ? KY_NEVER : until_ticks);
            if (!record)
                return true;
            ky_etw_translator_add(&self->translator, record);
        }
    }
    return false;
}

static void begin(Collector *self, KySink *sink, int64_t start_ticks)
{
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_ABOVE_NORMAL);
    self->origin_ticks = self->promised_ticks = self->flush_ticks = start_ticks;
    self->step_ticks = self->awake_ticks = start_ticks;
    ky_sample_watch_reset(&self->sample_watch, self->session.interval_ns, start_ticks);
    ky_etw_translator_begin(&self->translator, sink, start_ticks, &self->session.plan.masks,
                            self->session.interval_ns);
    self->has_begun = true;
}

static int64_t step(KyCollector *collector, KySink *sink, int64_t now_ticks)
{
    Collector *self = (Collector *)collector;
    if (!self->has_begun)
        begin(self, sink, now_ticks);

    /* While the whole program stood still, ETW could not deliver. That silence means nothing. */
    if (now_ticks - self->step_ticks > ticks_of(self, KY_ETW_SLACK_MS))
        self->awake_ticks = now_ticks;
    self->step_ticks = now_ticks;

    if (now_ticks >= self->flush_ticks)
        flush(self, now_ticks);
    const bool is_drained = take_arrivals(self, now_ticks);
    const int64_t until_ticks = settled_ticks(self, now_ticks);
    const bool is_done = release(self, sink, until_ticks) && is_drained;
    if (is_done) {
        self->promised_ticks = KY_MAX(self->promised_ticks, until_ticks);
        ky_etw_translator_complete_rundown(&self->translator);
        ky_etw_translator_count(&self->translator, self->promised_ticks);
        watch_consumer(self);
        watch_samples(self, until_ticks);
    }
    ky_sink_promise(sink, self->promised_ticks);
    return now_ticks + ticks_of(self, is_done ? STEP_MS : CROWDED_STEP_MS);
}

/* ProcessTrace() can go on delivering for seconds after a stop. Closing first would lose that. */
static void drain(Collector *self, KySink *sink, int64_t stop_ticks)
{
    for (;;) {
        const int64_t now_ticks = ky_now_ticks();
        int64_t arrival_ticks = stop_ticks, until_ticks = stop_ticks;
        bool have_ended = true;
        for (KyEtwIntake *intake = self->intakes; intake < self->intakes + self->intake_count;
             intake++) {
            have_ended &= ky_etw_intake_has_ended(intake);
            arrival_ticks = KY_MAX(arrival_ticks, intake->arrival_ticks);
            until_ticks = KY_MIN(until_ticks, intake->newest_ticks);
        }
        if (take_arrivals(self, now_ticks) && have_ended)
            return;
        if (now_ticks - arrival_ticks > ticks_of(self, STOP_PATIENCE_MS)) {
            warn(self, "ETW did not finish delivering, so the last events may be missing.");
            return;
        }
        release(self, sink, until_ticks - ticks_of(self, KY_ETW_SLACK_MS));
        ky_sink_promise(sink, self->promised_ticks);
        Sleep(CROWDED_STEP_MS);
    }
}

static void finish(KyCollector *collector, KySink *sink, int64_t stop_ticks)
{
    Collector *self = (Collector *)collector;
    KySink *held = ky_reorder_sink(self->held);
    const bool was_busy = ky_sample_watch_misses(&self->sample_watch);
    watch_consumer(self);
    ky_etw_translator_set_stop(&self->translator, stop_ticks);
    for (size_t i = 0; i < self->intake_count; i++)
        ky_etw_intake_set_stop(&self->intakes[i], held, stop_ticks);
    KyError failure = {0};
    ky_etw_session_stop(&self->session, NULL, &failure);
    if (failure.code != KY_ERROR_NONE)
        warn(self, failure.message);
    drain(self, sink, stop_ticks);

    for (size_t i = 0; i < self->intake_count; i++)
        ky_etw_intake_tell_uncounted(&self->intakes[i], held);
    if (was_busy && !self->has_warned && self->intakes->sample_ticks == 0)
        warn(self, ky_no_samples_notice);
    while (!release(self, sink, KY_NEVER)) {
        ky_sink_promise(sink, self->promised_ticks);
        Sleep(CROWDED_STEP_MS);
    }
    ky_etw_translator_complete_rundown(&self->translator);
    ky_etw_translator_count(&self->translator, self->promised_ticks);
}

static void close_collector(KyCollector *collector)
{
    Collector *self = (Collector *)collector;
    ky_etw_session_stop(&self->session, NULL, NULL);
    for (size_t i = 0; i < self->intake_count; i++)
        ky_etw_intake_clear(&self->intakes[i]);
    ky_etw_translator_clear(&self->translator);
    ky_reorder_free(self->held);
    free(self);
}

static bool add_intake(Collector *self, const char *logger_name, KyError *error)
{
    return ky_etw_intake_init(&self->intakes[self->intake_count++], logger_name, error);
}

KyEventAccess ky_etw_access(const KyEventRequest *request, bool refuses_samples)
{
    return (KyEventAccess){.scope = KY_SCOPE_MACHINE,
                           .refuses_samples = refuses_samples,
                           .watches_samples = true,
                           .has_kernel_mode = true,
                           .has_wake_ups = request->wants_wake_ups};
}

KyCollector *ky_etw_collector_open(const KyEventRequest *request, KyEventAccess *access,
                                   KyStrings *notices, KyError *error)
{
    static const KyCollectorKind kind = {.thread_name = "kymo-events",
                                         .ring_bytes = (size_t)16 << 20,
                                         .max_lag_ns = 60 * KY_NS_PER_SECOND,
                                         .step = step,
                                         .finish = finish,
                                         .close = close_collector};
    Collector *self = KY_NEW(Collector);
    *self = (Collector){
        .collector = {&kind}, .held = ky_reorder_new(), .is_cut_off = request->is_cut_off};
    ky_etw_translator_init(&self->translator);
    KyEtwSession *session = &self->session;
    const size_t notice_count = notices->count;
    if (!ky_etw_session_start(session, request, &(KyEtwOutput){0}, notices, error) ||
        !add_intake(self, session->slot.name.text, error) ||
        (session->has_heap && !add_intake(self, session->slot.heap_name.text, error))) {
        while (notices->count > notice_count)
            free(notices->items[--notices->count]);
        close_collector(&self->collector);
        return NULL;
    }
    if (!request->is_trial)
        warm_up(self);
    ky_etw_session_enable(session, request, notices);
    *access = ky_etw_access(request, request->frequency_hz > 0 && !session->interval_ns);
    return &self->collector;
}
