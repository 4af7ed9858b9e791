/* The stream's collector, which also tells the helper when the capture starts and stops. */
#include "collectors/windows/helper_link.h"

#include "base/clock.h"
#include "collectors/stream/collector.h"
#include "collectors/windows/etw_collector.h"
#include "event/event.h"

/* The helper first identifies every image, for up to half a minute. */
#define OPEN_PATIENCE_NS (60 * KY_NS_PER_SECOND)

typedef struct {
    KyCollector collector;
    KyCollectorKind kind;
    KyCollector *stream;
    KyPipe pipe;
    int64_t stop_ticks, end_ticks; /* the second is 0 while the helper lives */
    atomic_bool *is_cut_off;
    bool has_started;
} Link;

static void tell_time(const Link *self, KyHelperVerb verb, int64_t ticks)
{
    const KyHelperRequest request = {KY_HELPER_PROTOCOL, verb, .number = (uint64_t)ticks};
    ky_pipe_write(self->pipe, &request, sizeof request);
}

static void tell_stop(void *context)
{
    const Link *self = context;
    tell_time(self, KY_HELPER_STOP, self->stop_ticks);
}

static void note_end(void *context)
{
    Link *self = context;
    self->end_ticks = ky_now_ticks();
    if (self->is_cut_off)
        atomic_store(self->is_cut_off, true);
}

static int64_t step(KyCollector *collector, KySink *sink, int64_t now_ticks)
{
    Link *self = (Link *)collector;
    if (!self->has_started)
        tell_time(self, KY_HELPER_START, now_ticks);
    self->has_started = true;
    return self->stream->kind->step(self->stream, sink, now_ticks);
}

static void wait_for_bytes(KyCollector *collector, KyBell *bell, int64_t until_ticks)
{
    KyCollector *stream = ((Link *)collector)->stream;
    stream->kind->wait(stream, bell, until_ticks);
}

static void finish(KyCollector *collector, KySink *sink, int64_t stop_ticks)
{
    Link *self = (Link *)collector;
    self->stop_ticks = stop_ticks;
    self->stream->kind->finish(self->stream, sink, stop_ticks);
    if (self->end_ticks != 0) {
        ky_event_emit(sink, &(KyEvent){.type = KY_EVENT_LOSS,
                                       .time_ticks = stop_ticks,
                                       .loss = {KY_LOSS_GAP, 0, self->end_ticks}});
    }
}

static void close_link(KyCollector *collector)
{
    Link *self = (Link *)collector;
    ky_collector_close(self->stream);
    ky_pipe_close(&self->pipe);
    free(self);
}

static bool await_opening(KyStreamReader *reader, bool *refuses_samples, KyStrings *notices,
                          KyError *error)
{
    const KyClock clock = ky_clock_now();
    const int64_t until_ticks = clock.origin_ticks + ky_clock_ns_to_ticks(&clock, OPEN_PATIENCE_NS);
    KyStreamItem item;
    if (ky_stream_await(reader, NULL, until_ticks, &item, NULL) != KY_STREAM_MESSAGE ||
        item.words.count == 0) {
        ky_error_set(error, KY_ERROR_SYSTEM, "kymo-helper has ended, or does not answer");
        return false;
    }
    char **words = item.words.items;
    if (strcmp(item.name, "open") != 0) {
        ky_error_set(error, (KyErrorCode)strtol(words[0], NULL, 10), "%s",
                     words[item.words.count - 1]);
        return false;
    }
    *refuses_samples = strcmp(words[0], "1") == 0;
    for (size_t i = 1; i < item.words.count; i++)
        ky_strings_add(notices, words[i]);
    return true;
}

KyCollector *ky_helper_collector_open(const KyEventRequest *request, KyEventAccess *access,
                                      KyStrings *notices, KyError *error)
{
    KyPipe pipe = ky_rights_connect(error);
    if (pipe == KY_NO_PIPE)
        return NULL;
    const KyHelperRequest opening = ky_helper_open_request(request);
    ky_pipe_write(pipe, &opening, sizeof opening);
    KyStreamReader *reader = ky_stream_reader_new(pipe);
    bool refuses_samples;
    if (!await_opening(reader, &refuses_samples, notices, error)) {
        ky_stream_reader_free(reader);
        ky_pipe_close(&pipe);
        return NULL;
    }
    if (request->provider_count > 0) {
        ky_strings_add(notices, "The providers are left out: they can tell of anything, and "
                                "kymo-helper only traces the kernel. Run Kymo as administrator.");
    }
    *access = ky_etw_access(request, refuses_samples);

    Link *self = KY_NEW(Link);
    self->pipe = pipe;
    self->is_cut_off = request->is_cut_off;
    self->stream = ky_stream_collector_take(
        reader, &(KyStreamSource){"kymo-helper", tell_stop, note_end, .context = self});
    self->kind = *self->stream->kind;
    self->kind.step = step;
    self->kind.wait = wait_for_bytes;
    self->kind.finish = finish;
    self->kind.close = close_link;
    self->collector.kind = &self->kind;
    return &self->collector;
}
