#include "collectors/linux/perf_relay.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define USUAL_BUFFER_BYTES ((size_t)8 << 20)
#define ALL_BUFFERS_BYTES ((size_t)256 << 20)
#define SMALLEST_BUFFER_BYTES ((size_t)1 << 20)

struct KyPerfRelay {
    KyPerfSession *session;
    KyPerfBuffer *buffers; /* with the session's indices */
    KyMutex *mutex;        /* for moving */
    KyBell *crowded, *stop;
    KyWorker *worker;
    atomic_bool is_stopping;
    bool is_shared;
};

static bool serves(const KyPerfRelay *relay, size_t index)
{
    return relay->is_shared || !ky_perf_holds_lifetimes(index);
}

static uint64_t move_all(KyPerfRelay *relay, bool *is_crowded)
{
    uint64_t left_ns = UINT64_MAX;
    ky_mutex_lock(relay->mutex);
    for (size_t i = 0; i < relay->session->buffers.count; i++) {
        if (!serves(relay, i))
            continue;
        KyPerfBuffer *target = &relay->buffers[i];
        KyPerfBuffer *source = &relay->session->buffers.items[i];
        const uint64_t old_tail = source->tail, time_ns = ky_perf_buffer_move(source, target);
        left_ns = KY_MIN(left_ns, time_ns);
        *is_crowded |= ky_perf_buffer_unread_bytes(target) >= target->data_bytes / 4 ||
                       (ky_perf_holds_lifetimes(i) && source->tail != old_tail);
    }
    ky_mutex_unlock(relay->mutex);
    return left_ns;
}

uint64_t ky_perf_relay_flush(KyPerfRelay *relay)
{
    return move_all(relay, &(bool){false});
}

/* From Linux 6.12 any thread may ask for a short time slice, and is then run sooner when woken. */
static void hurry(void)
{
    enum { SLICE_NS = 100000 };
    setpriority(PRIO_PROCESS, (id_t)gettid(), KY_PERF_READER_NICENESS);
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t niceness;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0) {
        attributes.runtime_ns = SLICE_NS;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}

static void run(void *context)
{
    KyPerfRelay *relay = context;
    hurry();
    KY_ARRAY(struct pollfd) watched = {0};
    KY_ARRAY_PUSH(&watched, (struct pollfd){(int)ky_bell_handle(relay->stop), POLLIN, 0});
    for (size_t i = 0; i < relay->session->buffers.count; i++) {
        const int descriptor = relay->session->buffers.items[i].descriptor;
        if (serves(relay, i))
            KY_ARRAY_PUSH(&watched, (struct pollfd){descriptor, POLLIN, 0});
    }
    while (!atomic_load(&relay->is_stopping)) {
        bool is_crowded = false;
        move_all(relay, &is_crowded);
        if (is_crowded)
            ky_bell_ring(relay->crowded);
        poll(watched.items, watched.count, -1);
    }
    KY_ARRAY_CLEAR(&watched);
}

static bool make_buffers(KyPerfRelay *relay, KyError *error)
{
    const KyPerfSession *session = relay->session;
    size_t bytes = USUAL_BUFFER_BYTES;
    if (session->is_background && session->buffers.count > 1)
        bytes =
            KY_MAX(KY_MIN(session->buffers.items[1].data_bytes, bytes / 2), SMALLEST_BUFFER_BYTES);
    while (bytes > SMALLEST_BUFFER_BYTES && bytes * session->cpus.count > ALL_BUFFERS_BYTES)
        bytes /= 2;
    for (size_t i = 0; i < session->buffers.count; i++) {
        const KyPerfBuffer *source = &session->buffers.items[i];
        const bool has_copies = !ky_perf_holds_lifetimes(i) && session->copies.sample_bytes > 0;
        const size_t like_bytes = KY_MAX(source->data_bytes, KY_PERF_SMALLEST_SHARED_BYTES);
        if (relay->is_shared &&
            !ky_perf_buffer_share(&relay->buffers[i], source->cpu,
                                  has_copies ? bytes : KY_MIN(like_bytes, bytes))) {
            ky_error_set_errno(error, errno, "cannot make a buffer to share");
            return false;
        }
        if (!relay->is_shared && serves(relay, i))
            ky_perf_buffer_allocate(&relay->buffers[i], source->cpu, bytes);
    }
    return true;
}

KyPerfRelay *ky_perf_relay_start(KyPerfSession *session, bool is_shared, KyError *error)
{
    KyPerfRelay *relay = KY_NEW(KyPerfRelay);
    *relay = (KyPerfRelay){.session = session,
                           .buffers = ky_alloc(session->buffers.count, sizeof(KyPerfBuffer)),
                           .mutex = ky_mutex_new(),
                           .crowded = ky_bell_new(),
                           .stop = ky_bell_new(),
                           .is_shared = is_shared};
    if (make_buffers(relay, error))
        relay->worker = ky_worker_start("kymo-relay", run, relay, error);
    if (relay->worker)
        return relay;
    ky_perf_relay_stop(relay);
    return NULL;
}

void ky_perf_relay_stop(KyPerfRelay *relay)
{
    if (!relay)
        return;
    atomic_store(&relay->is_stopping, true);
    ky_bell_ring(relay->stop);
    ky_worker_join(relay->worker);
    for (size_t i = 0; i < relay->session->buffers.count; i++) {
        if (relay->is_shared && relay->buffers[i].control)
            ky_perf_buffer_unmap(&relay->buffers[i]);
        else
            ky_perf_buffer_free(&relay->buffers[i]);
    }
    free(relay->buffers);
    ky_bell_free(relay->crowded);
    ky_bell_free(relay->stop);
    ky_mutex_free(relay->mutex);
    free(relay);
}

KyPerfBuffer *ky_perf_relay_buffer(KyPerfRelay *relay, size_t index)
{
    return &relay->buffers[index];
}

KyBell *ky_perf_relay_crowded(KyPerfRelay *relay)
{
    return relay->crowded;
}
