/* The kernel event collector on Linux: decides when perf's buffers are read, and how far. */
#include <errno.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "collectors/events.h"
#include "collectors/linux/helper_link.h"
#include "collectors/linux/perf_merge.h"
#include "collectors/linux/perf_relay.h"
#include "collectors/rights.h"

#define TICKS_PER_MS (KY_FILETIME_PER_SECOND / 1000)

/* Records are taken only once they are this old. Another processor may still be writing an older
 * one, and the look ahead needs a start. A crowded buffer cannot wait so long. */
#define SETTLE_TICKS (50 * TICKS_PER_MS)
#define CROWDED_SETTLE_TICKS (1 * TICKS_PER_MS)

#define SHORTEST_SUSPEND_TICKS (10 * TICKS_PER_MS)
#define DRAIN_TICKS (100 * TICKS_PER_MS)
#define BACKGROUND_DRAIN_TICKS (500 * TICKS_PER_MS)
#define PEEK_TICKS (5 * TICKS_PER_MS)
#define COMMAND_RETRY_TICKS (1 * TICKS_PER_MS)
#define COMMAND_PATIENCE_TICKS (400 * TICKS_PER_MS)

enum { USUAL_RECORD_BYTES = 512 };
enum {
    SMALLEST_RING_BYTES = 16 << 20,
    LARGEST_RING_BYTES = 128 << 20,
    RING_BYTES_PER_CPU = 512 << 10
};

typedef struct {
    KyCollector collector;
    KyCollectorKind kind;
    KyEventRequest request;
    KyProcfs procfs;
    KyPerfSession session;
    KyHelperLink *helper;  /* NULL if the session's events are this process's own */
    KyPerfRelay *relay;    /* NULL if no stacks are copied, or if the helper relays */
    uint64_t unrelayed_ns; /* the oldest record that the relay had no room for */
    KyPerfTranslator *translator;
    KyPerfMerge merge;
    int epoll;
    bool has_begun, is_bell_watched;
    bool has_heap_code; /* the process whose heap is traced has mapped more code */
    int64_t suspended_ticks, drain_ticks;
} Collector;

/* How far Kymo's clock is ahead of CLOCK_MONOTONIC, which stops while the machine is suspended. A
 * delay between the two readings can only make it too small, so the best of a few is taken. */
static int64_t measure_suspended_ticks(void)
{
    int64_t best_ticks = INT64_MIN;
    for (int attempt = 0; attempt < 3; attempt++) {
        struct timespec awake;
        const int64_t now_ticks = ky_now_ticks();
        clock_gettime(CLOCK_MONOTONIC, &awake);
        const int64_t ticks =
            now_ticks - awake.tv_sec * KY_FILETIME_PER_SECOND - awake.tv_nsec / KY_PERF_NS_PER_TICK;
        best_ticks = KY_MAX(best_ticks, ticks);
    }
    return best_ticks;
}

/* perf's clock is CLOCK_MONOTONIC as it is outside any time namespace. */
static int64_t read_namespace_ticks(KyProcfs *procfs)
{
    const char *offsets = ky_procfs_read(procfs, "proc/self/timens_offsets");
    uint64_t offset[2] = {0};
    if (offsets && ky_has_prefix(offsets, "monotonic"))
        ky_scan_numbers(offsets + sizeof "monotonic", offset, KY_COUNT_OF(offset));
    return (int64_t)offset[0] * KY_FILETIME_PER_SECOND + (int64_t)offset[1] / KY_PERF_NS_PER_TICK;
}

static void look_ahead(Collector *self)
{
    self->unrelayed_ns = UINT64_MAX;
    if (self->relay) {
        ky_bell_wait(ky_perf_relay_crowded(self->relay), 0);
        self->unrelayed_ns = ky_perf_relay_flush(self->relay);
    } else if (self->helper) {
        self->unrelayed_ns = ky_helper_link_flush(self->helper);
    }
    self->has_heap_code |= ky_perf_merge_look_ahead(&self->merge, self->request.heap_pid);
}

static void probe_new_allocators(Collector *self)
{
    KyStrings found = {0};
    if (self->has_heap_code && self->session.probes.profiles & KY_PROFILE_BIT(HEAP))
        ky_heap_probes_add_mapped(self->session.heap, &found);
    self->has_heap_code = false;
    for (size_t i = 0; i < found.count; i++) {
        char *notice = ky_strdup_printf(
            "%s has an allocator of its own, whose first calls were missed. Blocks from before "
            "are not in the profile 'heap'.",
            found.items[i]);
        ky_perf_translator_tell(self->translator, notice);
        free(notice);
    }
    ky_strings_clear(&found);
}

/* Without paths from the kernel, a file must be caught while it is open. */
static int64_t next_look_ticks(const Collector *self, int64_t now_ticks)
{
    const KyProbes *probes = &self->session.probes;
    return probes->profiles & KY_PROFILE_BIT(FILES) && !probes->has_paths
               ? KY_MIN(self->drain_ticks, now_ticks + PEEK_TICKS)
               : self->drain_ticks;
}

/* Nothing may pass a record that the relay has yet to move. */
static int64_t within_relayed(const Collector *self, int64_t limit_ticks)
{
    return self->unrelayed_ns == UINT64_MAX
               ? limit_ticks
               : KY_MIN(limit_ticks, ky_perf_merge_ticks(&self->merge, self->unrelayed_ns));
}

/* A thread that never leaves its processor is in no switch. A visit makes one on each. */
static void visit_processors(const KyIds *cpus)
{
    cpu_set_t allowed, one;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (size_t i = 0; i < cpus->count && cpus->items[i] < CPU_SETSIZE; i++) {
        CPU_ZERO(&one);
        CPU_SET(cpus->items[i], &one);
        if (CPU_ISSET(cpus->items[i], &allowed))
            sched_setaffinity(0, sizeof one, &one);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void begin(Collector *self, KySink *sink, int64_t start_ticks)
{
    setpriority(PRIO_PROCESS, (id_t)gettid(), KY_PERF_READER_NICENESS);
    if (self->request.wants_switches && self->session.access.scope == KY_SCOPE_MACHINE)
        visit_processors(&self->session.cpus);
    ky_perf_translator_begin(self->translator, sink, start_ticks);
    self->has_begun = true;
}

static void follow_suspend(Collector *self)
{
    const int64_t suspended_ticks = measure_suspended_ticks();
    if (suspended_ticks < self->suspended_ticks + SHORTEST_SUSPEND_TICKS)
        return;
    self->merge.offset_ticks += suspended_ticks - self->suspended_ticks;
    self->suspended_ticks = suspended_ticks;
    ky_perf_translator_count(self->translator, KY_PERF_SUSPENDS);
    if (self->helper ? ky_helper_link_reopen(self->helper)
                     : ky_perf_session_reopen(&self->session, &self->request))
        ky_perf_merge_forget_losses(&self->merge);
}

/* Once its last records are out, processes are found by polling, as they are without rights. */
static void follow_helper(Collector *self, int64_t drained_ticks)
{
    if (self->helper && self->helper->has_ended && drained_ticks >= self->helper->flush_ticks &&
        self->session.access.scope != KY_SCOPE_NOTHING) {
        ky_perf_translator_tell(
            self->translator,
            "The program kymo-helper has ended or does not answer, so the rest of the recording "
            "has counters only, without samples or other kernel events.");
        self->session.access.scope = KY_SCOPE_NOTHING;
        if (self->request.is_cut_off)
            atomic_store(self->request.is_cut_off, true);
    }
}

static int64_t step(KyCollector *collector, KySink *sink, int64_t now_ticks)
{
    Collector *self = (Collector *)collector;
    if (!self->has_begun)
        begin(self, sink, now_ticks);
    follow_suspend(self);
    look_ahead(self);
    const uint64_t unread_ns = ky_perf_translator_read_commands(self->translator);
    const int64_t unread_ticks =
        unread_ns == UINT64_MAX ? KY_NEVER : ky_perf_merge_ticks(&self->merge, unread_ns);
    probe_new_allocators(self);

    const bool was_crowded = ky_perf_merge_is_filled_to(&self->merge, 4);
    if (was_crowded || now_ticks >= self->drain_ticks) {
        int64_t limit_ticks = now_ticks - SETTLE_TICKS;
        if (unread_ticks > now_ticks - COMMAND_PATIENCE_TICKS)
            limit_ticks = KY_MIN(limit_ticks, unread_ticks - 1);
        ky_perf_merge_drain(&self->merge, within_relayed(self, limit_ticks));
        if (self->session.buffers.count == 0 ||
            (was_crowded && ky_perf_merge_is_filled_to(&self->merge, 5))) {
            limit_ticks = now_ticks - CROWDED_SETTLE_TICKS;
            ky_perf_merge_drain(&self->merge, within_relayed(self, limit_ticks));
        }
        ky_perf_translator_advance(self->translator, within_relayed(self, limit_ticks));
        follow_helper(self, within_relayed(self, limit_ticks));
        self->drain_ticks =
            now_ticks + (self->request.is_background ? BACKGROUND_DRAIN_TICKS : DRAIN_TICKS);
    }
    if (self->unrelayed_ns != UINT64_MAX)
        return now_ticks;
    return unread_ticks == KY_NEVER ? next_look_ticks(self, now_ticks)
                                    : now_ticks + COMMAND_RETRY_TICKS;
}

static bool watch(const Collector *self, int descriptor)
{
    return epoll_ctl(self->epoll, EPOLL_CTL_ADD, descriptor,
                     &(struct epoll_event){.events = EPOLLIN}) == 0;
}

static void wait_for_data(KyCollector *collector, KyBell *bell, int64_t until_ticks)
{
    Collector *self = (Collector *)collector;
    struct epoll_event events[16];
    if (!self->is_bell_watched)
        self->is_bell_watched = watch(self, (int)ky_bell_handle(bell));
    const int64_t wait_ms = (until_ticks - ky_now_ticks() + TICKS_PER_MS - 1) / TICKS_PER_MS;
    epoll_wait(self->epoll, events, KY_COUNT_OF(events), (int)KY_MAX(wait_ms, 0));
    if (self->request.is_background && ky_bell_wait(bell, 0))
        self->drain_ticks = 0;
}

/* Each round makes room for the relay to move more. One that gets no further is the last. */
static void drain_to_end(Collector *self, int64_t stop_ticks)
{
    for (uint64_t reached_ns = 0;; reached_ns = self->unrelayed_ns) {
        look_ahead(self);
        ky_perf_translator_read_commands(self->translator);
        ky_perf_merge_drain(&self->merge, within_relayed(self, stop_ticks));
        if (within_relayed(self, stop_ticks) == stop_ticks || self->unrelayed_ns <= reached_ns)
            return;
    }
}

static void finish(KyCollector *collector, KySink *sink, int64_t stop_ticks)
{
    (void)sink;
    Collector *self = (Collector *)collector;
    const size_t buffer_count = self->session.buffers.count;
    uint64_t *lost_counts = ky_alloc(buffer_count, sizeof *lost_counts);
    if (self->helper)
        ky_helper_link_count_losses(self->helper, lost_counts, buffer_count);
    else
        ky_perf_session_count_losses(&self->session, lost_counts);
    for (size_t i = 0; !self->session.counts_losses && i < buffer_count; i++) {
        const KyPerfBuffer *buffer = &self->session.buffers.items[i];
        const size_t copy_bytes =
            ky_perf_holds_lifetimes(i) ? 0 : self->session.copies.sample_bytes;
        if (ky_perf_buffer_unread_bytes(buffer) + USUAL_RECORD_BYTES + copy_bytes >
            buffer->data_bytes)
            ky_perf_translator_count(self->translator, KY_PERF_BUFFERS_FULL_AT_END);
    }
    drain_to_end(self, stop_ticks);
    ky_perf_merge_tell_losses(&self->merge, lost_counts, stop_ticks);
    free(lost_counts);
    follow_helper(self, stop_ticks);
    if (self->helper && self->helper->has_ended) {
        ky_perf_translator_add_loss(
            self->translator, (KyLoss){KY_LOSS_GAP, 0, self->helper->flush_ticks}, 0, stop_ticks);
    }
    ky_perf_translator_finish(self->translator);
    ky_perf_translator_advance(self->translator, stop_ticks);
}

static void close_collector(KyCollector *collector)
{
    Collector *self = (Collector *)collector;
    ky_perf_translator_free(self->translator);
    ky_perf_relay_stop(self->relay);
    ky_perf_session_close(&self->session);
    ky_helper_link_close(self->helper);
    ky_procfs_close(&self->procfs);
    if (self->epoll >= 0)
        close(self->epoll);
    ky_perf_merge_clear(&self->merge);
    free(self);
}

static bool watch_buffers(Collector *self, KyError *error)
{
    if (self->session.copies.sample_bytes > 0 && !self->helper) {
        self->relay = ky_perf_relay_start(&self->session, false, error);
        if (!self->relay)
            return false;
    }
    self->epoll = epoll_create1(EPOLL_CLOEXEC);
    bool is_watching =
        self->epoll >= 0 &&
        (!self->helper || self->helper->bell < 0 || watch(self, self->helper->bell)) &&
        (!self->relay || watch(self, (int)ky_bell_handle(ky_perf_relay_crowded(self->relay))));
    for (size_t i = 0; is_watching && i < self->session.buffers.count; i++) {
        const bool is_relayed = self->relay && !ky_perf_holds_lifetimes(i);
        KyPerfBuffer *buffer = &self->session.buffers.items[i];
        KyPerfBuffer *read = is_relayed ? ky_perf_relay_buffer(self->relay, i) : buffer;
        KY_ARRAY_PUSH(&self->merge.cursors, (KyPerfCursor){.buffer = read});
        is_watching = is_relayed || self->helper || watch(self, buffer->descriptor);
    }
    if (!is_watching)
        ky_error_set_errno(error, errno, "cannot watch the kernel's buffers");
    return is_watching;
}

static bool open_session(Collector *self, KyStrings *notices, KyError *error)
{
    if (ky_rights_state() != KY_RIGHTS_LENT)
        return ky_perf_session_open(&self->session, &self->request, &self->procfs, notices, error);
    self->helper = ky_helper_link_open(&self->session, &self->request, notices, error);
    return self->helper != NULL;
}

KyCollector *ky_events_open(const KyEventRequest *request, KyEventAccess *access,
                            KyStrings *notices, KyError *error)
{
    static const KyCollectorKind kind = {.thread_name = "kymo-events",
                                         .ring_bytes = SMALLEST_RING_BYTES,
                                         .step = step,
                                         .wait = wait_for_data,
                                         .finish = finish,
                                         .close = close_collector};
    Collector *self = KY_NEW(Collector);
    *self = (Collector){.collector = {&self->kind},
                        .kind = kind,
                        .request = *request,
                        .procfs = {.root_descriptor = -1},
                        .epoll = -1};
    KyPerfSession *session = &self->session;
    if (request->provider_count > 0)
        ky_strings_add(notices,
                       "Only Windows has ETW providers, so the recording goes on without them.");
    if (!ky_procfs_open(&self->procfs, NULL, error) || !open_session(self, notices, error) ||
        !watch_buffers(self, error)) {
        close_collector(&self->collector);
        return NULL;
    }
    if (!request->is_background) {
        self->kind.ring_bytes =
            KY_MIN(KY_MAX(session->cpus.count * RING_BYTES_PER_CPU, SMALLEST_RING_BYTES),
                   LARGEST_RING_BYTES);
    }
    self->suspended_ticks = measure_suspended_ticks();
    self->merge.offset_ticks = read_namespace_ticks(&self->procfs) + self->suspended_ticks;
    if (!self->procfs.is_own) {
        ky_strings_add(notices,
                       "/proc belongs to another PID namespace, so command lines and the "
                       "names of older processes are missing. Mount this namespace's own.");
    }
    self->translator = ky_perf_translator_new(&(KyPerfTranslatorOptions){
        &self->request, &session->access, session->has_tracepoints ? &session->tracepoints : NULL,
        &session->cpus, &self->procfs, session->copies.sample_bytes > 0, &session->probes,
        (uint32_t)getpid(), self->helper ? self->helper->pid : 0, self->helper});
    self->merge.translator = self->translator;
    *access = session->access;
    return &self->collector;
}
