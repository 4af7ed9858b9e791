/* The kernel event collector on Linux: merges perf's buffers by time, straight from their memory.
 */
#include <errno.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "collectors/events.h"
#include "collectors/linux/helper_link.h"
#include "collectors/linux/perf_relay.h"
#include "collectors/linux/perf_translator.h"
#include "collectors/rights.h"

#define NS_PER_TICK 100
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

enum { USUAL_RECORD_BYTES = 512, RELEASES_IN_BUFFER = 64 };
enum {
    SMALLEST_RING_BYTES = 16 << 20,
    LARGEST_RING_BYTES = 128 << 20,
    RING_BYTES_PER_CPU = 512 << 10
};

typedef struct {
    KyPerfBuffer *buffer;
    uint64_t looked_ahead, after_record; /* positions */
    KyPerfRecord record;
    int64_t record_ticks, last_ticks;
    uint64_t told_lost_count;
} Cursor;

/* Its time is here so that the heap of hundreds of processors fits the cache. */
typedef struct {
    uint64_t time_ns;
    Cursor *cursor;
} Waiting;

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
    Cursor *cursors;
    KY_ARRAY(Waiting) heap;
    int epoll;
    bool has_begun, is_bell_watched;
    bool has_heap_code; /* the process whose heap is traced has mapped more code */
    int64_t namespace_ticks, suspended_ticks, drain_ticks;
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
            now_ticks - awake.tv_sec * KY_FILETIME_PER_SECOND - awake.tv_nsec / NS_PER_TICK;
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
    return (int64_t)offset[0] * KY_FILETIME_PER_SECOND + (int64_t)offset[1] / NS_PER_TICK;
}

static int64_t ticks_of(const Collector *self, uint64_t perf_ns)
{
    return (int64_t)(perf_ns / NS_PER_TICK) + self->namespace_ticks + self->suspended_ticks;
}

/* Whether any buffer is filled to 1/share or more. */
static bool is_filled_to(const Collector *self, size_t share)
{
    for (size_t i = 0; i < self->session.buffers.count; i++) {
        const KyPerfBuffer *buffer = self->cursors[i].buffer;
        if (buffer->head - buffer->tail >= buffer->data_bytes / share)
            return true;
    }
    return false;
}

static void look_ahead(Collector *self)
{
    const bool looks_at_all = ky_perf_translator_looks_at_all(self->translator);
    self->unrelayed_ns = UINT64_MAX;
    if (self->relay) {
        ky_bell_wait(ky_perf_relay_crowded(self->relay), 0);
        self->unrelayed_ns = ky_perf_relay_flush(self->relay);
    } else if (self->helper) {
        self->unrelayed_ns = ky_helper_link_flush(self->helper);
    }
    for (size_t i = 0; i < self->session.buffers.count; i++) {
        Cursor *cursor = &self->cursors[i];
        KyPerfBuffer *buffer = cursor->buffer;
        ky_perf_buffer_refresh(buffer);
        if (!looks_at_all && !ky_perf_holds_lifetimes(i))
            continue;
        for (KyPerfRecord record; ky_perf_buffer_read(buffer, &cursor->looked_ahead, &record);) {
            ky_perf_translator_look_ahead(self->translator, &record, buffer->cpu);
            self->has_heap_code |=
                record.type == PERF_RECORD_MMAP2 && record.pid == self->request.heap_pid;
        }
    }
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
               : KY_MIN(limit_ticks, ticks_of(self, self->unrelayed_ns));
}

/* The kernel reads the tail for each record that it writes, so that is moved only now and then. */
static inline bool read_next(const Collector *self, Cursor *cursor, int64_t limit_ticks)
{
    KyPerfBuffer *buffer = cursor->buffer;
    const uint64_t position = cursor->after_record;
    const bool is_read = ky_perf_buffer_read(buffer, &cursor->after_record, &cursor->record);
    cursor->record_ticks = ticks_of(self, cursor->record.time_ns);
    const bool is_due = is_read && cursor->record_ticks <= limit_ticks;
    if (!is_due || position - buffer->tail >= buffer->data_bytes / RELEASES_IN_BUFFER)
        ky_perf_buffer_release(buffer, position);
    return is_due;
}

static void sift_down(Collector *self, size_t index, Waiting moving)
{
    Waiting *heap = self->heap.items;
    const size_t count = self->heap.count;
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && heap[child + 1].time_ns < heap[child].time_ns;
        if (moving.time_ns <= heap[child].time_ns)
            break;
        heap[index] = heap[child];
    }
    heap[index] = moving;
}

static void tell_loss(Collector *self, Cursor *cursor, uint64_t count, int64_t time_ticks)
{
    cursor->told_lost_count += count;
    ky_perf_translator_add_loss(self->translator,
                                (KyLoss){KY_LOSS_KERNEL_BUFFER, count, cursor->last_ticks},
                                cursor->buffer->cpu, time_ticks);
}

static void pass_on(Collector *self, Cursor *cursor)
{
    if (cursor->record.type == PERF_RECORD_LOST) {
        tell_loss(self, cursor, cursor->record.lost_count, cursor->record_ticks);
    } else {
        ky_perf_translator_add(self->translator, &cursor->record, cursor->buffer->cpu,
                               cursor->record_ticks);
    }
    cursor->last_ticks = cursor->record_ticks;
}

static uint64_t second_time_ns(const Collector *self)
{
    const Waiting *heap = self->heap.items;
    return self->heap.count > 2   ? KY_MIN(heap[1].time_ns, heap[2].time_ns)
           : self->heap.count > 1 ? heap[1].time_ns
                                  : UINT64_MAX;
}

static void drain(Collector *self, int64_t limit_ticks)
{
    for (size_t i = 0; i < self->session.buffers.count; i++) {
        Cursor *cursor = &self->cursors[i];
        cursor->after_record = cursor->buffer->tail;
        if (read_next(self, cursor, limit_ticks))
            KY_ARRAY_PUSH(&self->heap, (Waiting){cursor->record.time_ns, cursor});
    }
    for (size_t i = self->heap.count / 2; i-- > 0;)
        sift_down(self, i, self->heap.items[i]);

    while (self->heap.count > 0) {
        Cursor *cursor = self->heap.items[0].cursor;
        const uint64_t rival_ns = second_time_ns(self);
        bool has_next;
        do {
            pass_on(self, cursor);
            has_next = read_next(self, cursor, limit_ticks);
        } while (has_next && cursor->record.time_ns <= rival_ns);
        sift_down(self, 0,
                  has_next ? (Waiting){cursor->record.time_ns, cursor}
                           : self->heap.items[--self->heap.count]);
    }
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
    self->suspended_ticks = suspended_ticks;
    ky_perf_translator_count(self->translator, KY_PERF_SUSPENDS);
    if (self->helper ? ky_helper_link_reopen(self->helper)
                     : ky_perf_session_reopen(&self->session, &self->request)) {
        for (size_t i = 0; i < self->session.buffers.count; i++)
            self->cursors[i].told_lost_count = 0;
    }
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
    const int64_t unread_ticks = unread_ns == UINT64_MAX ? KY_NEVER : ticks_of(self, unread_ns);
    probe_new_allocators(self);

    if (is_filled_to(self, 4) || now_ticks >= self->drain_ticks) {
        const bool was_crowded = is_filled_to(self, 4);
        int64_t limit_ticks = now_ticks - SETTLE_TICKS;
        if (unread_ticks > now_ticks - COMMAND_PATIENCE_TICKS)
            limit_ticks = KY_MIN(limit_ticks, unread_ticks - 1);
        drain(self, within_relayed(self, limit_ticks));
        if (self->session.buffers.count == 0 || (was_crowded && is_filled_to(self, 5))) {
            limit_ticks = now_ticks - CROWDED_SETTLE_TICKS;
            drain(self, within_relayed(self, limit_ticks));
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
        drain(self, within_relayed(self, stop_ticks));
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
    for (size_t i = 0; i < buffer_count; i++) {
        Cursor *cursor = &self->cursors[i];
        if (lost_counts[i] > cursor->told_lost_count)
            tell_loss(self, cursor, lost_counts[i] - cursor->told_lost_count, stop_ticks);
    }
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
    KY_ARRAY_CLEAR(&self->heap);
    free(self->cursors);
    free(self);
}

static bool watch_buffers(Collector *self, KyError *error)
{
    if (self->session.copies.sample_bytes > 0 && !self->helper) {
        self->relay = ky_perf_relay_start(&self->session, false, error);
        if (!self->relay)
            return false;
    }
    self->cursors = ky_alloc(self->session.buffers.count, sizeof *self->cursors);
    self->epoll = epoll_create1(EPOLL_CLOEXEC);
    bool is_watching =
        self->epoll >= 0 &&
        (!self->helper || self->helper->bell < 0 || watch(self, self->helper->bell)) &&
        (!self->relay || watch(self, (int)ky_bell_handle(ky_perf_relay_crowded(self->relay))));
    for (size_t i = 0; is_watching && i < self->session.buffers.count; i++) {
        const bool is_relayed = self->relay && !ky_perf_holds_lifetimes(i);
        KyPerfBuffer *buffer = &self->session.buffers.items[i];
        self->cursors[i].buffer = is_relayed ? ky_perf_relay_buffer(self->relay, i) : buffer;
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
    self->namespace_ticks = read_namespace_ticks(&self->procfs);
    self->suspended_ticks = measure_suspended_ticks();
    if (!self->procfs.is_own) {
        ky_strings_add(notices,
                       "/proc belongs to another PID namespace, so command lines and the "
                       "names of older processes are missing. Mount this namespace's own.");
    }
    self->translator = ky_perf_translator_new(&(KyPerfTranslatorOptions){
        &self->request, &session->access, session->has_tracepoints ? &session->tracepoints : NULL,
        &session->cpus, &self->procfs, session->copies.sample_bytes > 0, &session->probes,
        (uint32_t)getpid(), self->helper ? self->helper->pid : 0, self->helper});
    *access = session->access;
    return &self->collector;
}
