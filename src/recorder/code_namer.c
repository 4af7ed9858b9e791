#include "recorder/code_namer.h"

#include "base/clock.h"
#include "base/thread.h"
#include "recorder/code_names.h"

#define READING_NS (50 * KY_NS_PER_MS)

typedef struct {
    uint64_t key;
    int64_t known_since_ticks;
    bool is_asked;
} Process;

typedef struct {
    enum { BEGIN, ASK, END } kind;
    uint32_t pid;
    int64_t time_ticks;
    union {
        int64_t known_since_ticks;
        uint64_t address;
    };
} Request;

typedef KY_ARRAY(Request) Requests;

struct KyCodeNamer {
    KySink *sink;
    KyWorker *worker;
    KyBell *bell, *settled;
    KyMap processes; /* the caller's, by pid */
    KyMap followed;  /* the thread's: KyCodeNames by pid */

    KyMutex *mutex; /* guards these three */
    bool is_awaited;
    Requests requests;
    int64_t reached_ticks; /* KY_NEVER at the finish */
};

static void begin(KyCodeNamer *namer, const Request *request)
{
    KyJitMap *map = ky_jit_map_open(request->pid, request->known_since_ticks, request->time_ticks);
    if (!map)
        return;
    ky_jit_map_read(map);
    KyCodeNames *names = KY_NEW(KyCodeNames);
    *names = (KyCodeNames){map, request->pid, request->time_ticks, .sink = namer->sink};
    ky_map_insert(&namer->followed, request->pid)->pointer = names;
}

static void forget(KyCodeNames *names)
{
    ky_code_names_clear(names);
    free(names);
}

/* What was written after the end is of the pid's next owner. */
static void take(KyCodeNamer *namer, const Request *request)
{
    KyCodeNames *names = ky_map_get(&namer->followed, request->pid);
    if (request->kind == BEGIN) {
        begin(namer, request);
    } else if (names && request->kind == ASK) {
        ky_code_names_ask(names, request->time_ticks, request->address);
    } else if (names) {
        ky_code_names_emit(names, request->time_ticks);
        forget(ky_map_remove(&namer->followed, request->pid));
    }
}

/* Returns false after the last round. Maps are read after the requests have been taken, so they
 * have all that was written by then, such as at a process's exit. */
static bool serve_round(KyCodeNamer *namer)
{
    ky_mutex_lock(namer->mutex);
    Requests requests = namer->requests;
    namer->requests = (Requests){0};
    const int64_t reached_ticks = namer->reached_ticks;
    const bool is_awaited = namer->is_awaited;
    namer->is_awaited = false;
    ky_mutex_unlock(namer->mutex);

    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&namer->followed, &position));)
        ky_jit_map_read(((KyCodeNames *)entry->pointer)->map);
    for (size_t i = 0; i < requests.count; i++)
        take(namer, &requests.items[i]);
    for (size_t position = 0; (entry = ky_map_next(&namer->followed, &position));)
        ky_code_names_emit(entry->pointer, reached_ticks);
    KY_ARRAY_CLEAR(&requests);
    if (is_awaited)
        ky_bell_ring(namer->settled);
    return reached_ticks != KY_NEVER;
}

static void serve(void *context)
{
    KyCodeNamer *namer = context;
    const KyClock clock = ky_clock_now();
    while (serve_round(namer)) {
        const int64_t next_ticks = ky_now_ticks() + ky_clock_ns_to_ticks(&clock, READING_NS);
        ky_bell_wait(namer->bell, namer->followed.count > 0 ? next_ticks : KY_NEVER);
    }
}

KyCodeNamer *ky_code_namer_start(KySink *sink, KyError *error)
{
    KyCodeNamer *namer = KY_NEW(KyCodeNamer);
    *namer = (KyCodeNamer){
        .sink = sink, .bell = ky_bell_new(), .settled = ky_bell_new(), .mutex = ky_mutex_new()};
    namer->worker = ky_worker_start("kymo-jit-maps", serve, namer, error);
    if (namer->worker)
        return namer;
    ky_code_namer_finish(namer);
    return NULL;
}

void ky_code_namer_finish(KyCodeNamer *namer)
{
    if (!namer)
        return;
    ky_code_namer_advance(namer, KY_NEVER);
    ky_bell_ring(namer->bell);
    ky_worker_join(namer->worker);
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&namer->followed, &position));)
        forget(entry->pointer);
    ky_map_clear(&namer->followed);
    ky_map_clear_owned(&namer->processes);
    ky_mutex_free(namer->mutex);
    ky_bell_free(namer->bell);
    ky_bell_free(namer->settled);
    free(namer);
}

/* A process may not live long, so its beginning is urgent. */
static void post(KyCodeNamer *namer, Request request)
{
    ky_mutex_lock(namer->mutex);
    KY_ARRAY_PUSH(&namer->requests, request);
    ky_mutex_unlock(namer->mutex);
    if (request.kind == BEGIN)
        ky_bell_ring(namer->bell);
}

void ky_code_namer_follow(KyCodeNamer *namer, const KyProcessEvent *process, int64_t time_ticks)
{
    Process *known = ky_map_get(&namer->processes, process->pid);
    const bool is_end = process->phase == KY_PHASE_END;
    if (known && known->key == process->key && !is_end)
        return;
    if (known && known->is_asked)
        post(namer, (Request){END, process->pid, .time_ticks = time_ticks});
    free(ky_map_remove(&namer->processes, process->pid));
    if (is_end)
        return;
    known = KY_NEW(Process);
    *known = (Process){process->key, .known_since_ticks = time_ticks};
    ky_map_insert(&namer->processes, process->pid)->pointer = known;
}

void ky_code_namer_ask(KyCodeNamer *namer, uint32_t pid, int64_t time_ticks, uint64_t address)
{
    Process *process = ky_map_get(&namer->processes, pid);
    if (!process)
        return;
    if (!process->is_asked)
        post(namer,
             (Request){BEGIN, pid, time_ticks, .known_since_ticks = process->known_since_ticks});
    process->is_asked = true;
    post(namer, (Request){ASK, pid, time_ticks, .address = address});
}

void ky_code_namer_advance(KyCodeNamer *namer, int64_t time_ticks)
{
    ky_mutex_lock(namer->mutex);
    namer->reached_ticks = time_ticks;
    ky_mutex_unlock(namer->mutex);
}

void ky_code_namer_settle(KyCodeNamer *namer)
{
    ky_mutex_lock(namer->mutex);
    const bool has_work = namer->is_awaited = namer->requests.count > 0;
    ky_mutex_unlock(namer->mutex);
    if (!has_work)
        return;
    ky_bell_ring(namer->bell);
    while (!ky_bell_wait(namer->settled, KY_NEVER))
        continue;
}
