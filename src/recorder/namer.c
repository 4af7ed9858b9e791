#include "recorder/namer.h"

#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"
#include "capture/queue.h"
#include "recorder/symbol_writer.h"

/* An open source can hold much memory, and a build runs thousands of programs. */
enum { MAX_OPEN_SOURCES = 64, USUAL_NAME_BYTES = 100 };

#define CANCEL_POLL_NS (50 * KY_NS_PER_MS)

typedef KY_ARRAY(uint64_t) Addresses;

typedef struct {
    KyModuleId module;

    KyMap asked;       /* the caller's */
    Addresses waiting; /* under the mutex */

    /* The thread's. */
    KySymbolSource *source;
    bool is_told;
} Subject;

typedef KY_ARRAY(Subject *) Subjects;

struct KyNamer {
    KyAddressTaker taker;
    KySink sink; /* the threads' way into `found` */
    KyWorker *worker;
    KyBell *bell, *done;
    const KyCancel *hurry;
    KyCancel cancel; /* ends the use of servers */
    _Atomic uint64_t owed_bytes;

    KyMap subjects; /* the caller's */
    KyArena texts;

    KyMutex *mutex; /* guards these three */
    Subjects due;
    KyQueue found;
    bool is_finishing;

    /* The thread's. */
    KySymbolFinder *finder;
    KySymbolFinder *local_finder; /* NULL if the other asks no server */
    KyStrings local_paths;
    size_t hurried_count;
    KySymbolWriter writer;
    KySymbol symbol;
    KyText shortfall;
    Subjects open;
};

static bool put_found(KySink *sink, const KyRecord *record)
{
    KyNamer *namer = (KyNamer *)((char *)sink - offsetof(KyNamer, sink));
    ky_mutex_lock(namer->mutex);
    namer->owed_bytes += ky_queue_push(&namer->found, record);
    ky_mutex_unlock(namer->mutex);
    return true;
}

/* The list is in order of last use. */
static void keep_open(KyNamer *namer, Subject *subject)
{
    Subjects *open = &namer->open;
    size_t index = 0;
    while (index < open->count && open->items[index] != subject)
        index++;
    if (index == MAX_OPEN_SOURCES) {
        index = 0;
        ky_symbol_source_close(open->items[0]->source);
        open->items[0]->source = NULL;
        open->items[0]->is_told = false;
    }
    if (index < open->count)
        memmove(open->items + index, open->items + index + 1,
                (--open->count - index) * sizeof subject);
    KY_ARRAY_PUSH(open, subject);
}

/* A cancelled search also passes over local files, so it is made again without the servers. */
static KySymbolSource *open_source(KyNamer *namer, const KyModuleId *module)
{
    KySymbolSource *source = NULL;
    if (!ky_cancel_requested(&namer->cancel))
        source = ky_symbol_finder_open(namer->finder, module, &namer->shortfall);
    if (!ky_cancel_requested(&namer->cancel) || (source && source->quality == KY_SYMBOLS_LINES))
        return source;
    ky_symbol_source_close(source);
    source = ky_symbol_finder_open(namer->local_finder, module, &namer->shortfall);
    namer->hurried_count += !source || source->quality < KY_SYMBOLS_LINES;
    return source;
}

static void name_module(KyNamer *namer, Subject *subject, const Addresses *addresses)
{
    ky_text_reset(&namer->shortfall);
    if (!subject->is_told)
        subject->source = open_source(namer, &subject->module);
    KySymbolSource *source = subject->source;
    for (size_t i = 0; source && i < addresses->count; i++) {
        if (source->look_up(source, addresses->items[i], &namer->symbol))
            ky_symbol_writer_add(&namer->writer, addresses->items[i], &namer->symbol);
    }
    if (source)
        keep_open(namer, subject);
    if (subject->is_told && namer->writer.places.count == 0)
        return;

    const char *shortfall = ky_text_string(&namer->shortfall);
    char *note = subject->is_told ? ky_strdup("")
                                  : ky_strdup_printf("%s%s%s", source ? source->origin : "",
                                                     source && *shortfall ? "; " : "", shortfall);
    const KyModuleIdentity identity = ky_module_identity(&subject->module);
    const KyStoredSymbols stored = {.module = ky_path_basename(subject->module.path),
                                    .identity = identity.text,
                                    .quality = source ? source->quality : KY_SYMBOLS_NONE,
                                    .note = note};
    ky_symbol_writer_flush(&namer->writer, &stored, &namer->sink, 0);
    subject->is_told = true;
    free(note);
}

/* Returns false if there was nothing to do. */
static bool serve_next(KyNamer *namer, bool *is_finishing)
{
    Addresses addresses = {0};
    ky_mutex_lock(namer->mutex);
    Subject *subject = namer->due.count > 0 ? namer->due.items[--namer->due.count] : NULL;
    if (subject) {
        addresses = subject->waiting;
        subject->waiting = (Addresses){0};
    }
    *is_finishing = namer->is_finishing;
    ky_mutex_unlock(namer->mutex);

    if (subject)
        name_module(namer, subject, &addresses);
    namer->owed_bytes -= addresses.count * USUAL_NAME_BYTES;
    KY_ARRAY_CLEAR(&addresses);
    return subject != NULL;
}

static void serve(void *context)
{
    KyNamer *namer = context;
    for (bool is_finishing = false; !is_finishing;) {
        ky_bell_wait(namer->bell, KY_NEVER);
        while (serve_next(namer, &is_finishing))
            continue;
    }
    ky_bell_ring(namer->done);
}

static void make_finders(KyNamer *namer, KySymbolSearch search)
{
    namer->hurry = search.cancel;
    search.cancel = &namer->cancel;
    namer->finder = ky_symbol_finder_new(&search);
    if (!ky_symbol_paths_without_servers(search.paths, &namer->local_paths))
        return;
    search.paths = &namer->local_paths;
    search.cancel = NULL;
    namer->local_finder = ky_symbol_finder_new(&search);
}

static void take_address(KyAddressTaker *taker, const KyModuleId *module, uint64_t address)
{
    ky_namer_ask((KyNamer *)taker, module, address);
}

KyNamer *ky_namer_start(const KySymbolSearch *search, KyError *error)
{
    KyNamer *namer = KY_NEW(KyNamer);
    namer->taker.ask = take_address;
    namer->sink.put = put_found;
    namer->bell = ky_bell_new();
    namer->done = ky_bell_new();
    namer->mutex = ky_mutex_new();
    make_finders(namer, *search);
    namer->taker.codes = ky_code_namer_start(&namer->sink, error);
    namer->worker = namer->taker.codes ? ky_worker_start("kymo-names", serve, namer, error) : NULL;
    if (namer->worker)
        return namer;
    ky_namer_free(namer);
    return NULL;
}

static bool ends_in_time(KyNamer *namer, int64_t patience_ns)
{
    const KyClock clock = ky_clock_now();
    while (
        !ky_bell_wait(namer->done, ky_now_ticks() + ky_clock_ns_to_ticks(&clock, CANCEL_POLL_NS))) {
        if (ky_cancel_requested(namer->hurry) ||
            ky_clock_elapsed_ns(&clock, ky_now_ticks()) >= patience_ns)
            return false;
    }
    return true;
}

static void stop(KyNamer *namer, int64_t patience_ns)
{
    ky_mutex_lock(namer->mutex);
    namer->is_finishing = true;
    ky_mutex_unlock(namer->mutex);
    ky_bell_ring(namer->bell);
    ky_code_namer_finish(namer->taker.codes);
    namer->taker.codes = NULL;
    if (namer->worker && namer->local_finder && !ends_in_time(namer, patience_ns))
        ky_cancel_request(&namer->cancel);
    ky_worker_join(namer->worker);
    namer->worker = NULL;
}

void ky_namer_free(KyNamer *namer)
{
    if (!namer)
        return;
    stop(namer, 0);
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&namer->subjects, &position));) {
        Subject *subject = entry->pointer;
        ky_symbol_source_close(subject->source);
        ky_map_clear(&subject->asked);
        free(subject);
    }
    ky_map_clear(&namer->subjects);
    ky_arena_clear(&namer->texts);
    KY_ARRAY_CLEAR(&namer->due);
    KY_ARRAY_CLEAR(&namer->open);
    KY_ARRAY_CLEAR(&namer->symbol.places);
    ky_queue_clear(&namer->found);
    ky_symbol_finder_free(namer->finder);
    ky_symbol_finder_free(namer->local_finder);
    ky_strings_clear(&namer->local_paths);
    ky_symbol_writer_clear(&namer->writer);
    ky_text_clear(&namer->shortfall);
    ky_mutex_free(namer->mutex);
    ky_bell_free(namer->bell);
    ky_bell_free(namer->done);
    free(namer);
}

static void ask(KyNamer *namer, Subject *subject, uint64_t address)
{
    if (ky_map_insert(&subject->asked, address)->number++ > 0)
        return;
    namer->owed_bytes += USUAL_NAME_BYTES;
    ky_mutex_lock(namer->mutex);
    if (subject->waiting.count == 0)
        KY_ARRAY_PUSH(&namer->due, subject);
    KY_ARRAY_PUSH(&subject->waiting, address);
    ky_mutex_unlock(namer->mutex);
}

void ky_namer_ask(KyNamer *namer, const KyModuleId *module, uint64_t address)
{
    const uint64_t key =
        ky_module_key(ky_path_basename(module->path), ky_module_identity(module).text);
    KyMapEntry *entry = ky_map_insert(&namer->subjects, key);
    if (!entry->pointer) {
        Subject *subject = entry->pointer = KY_NEW(Subject);
        subject->module = *module;
        subject->module.path = ky_arena_strdup(&namer->texts, module->path);
        subject->module.identity = ky_arena_strdup(&namer->texts, module->identity);
        subject->module.pdb_path = ky_arena_strdup(&namer->texts, module->pdb_path);
    }
    ask(namer, entry->pointer, address);
}

KyAddressTaker *ky_namer_taker(KyNamer *namer)
{
    return &namer->taker;
}

uint64_t ky_namer_owed_bytes(const KyNamer *namer)
{
    return namer->owed_bytes;
}

void ky_namer_emit(KyNamer *namer, KySink *sink, int64_t time_ticks)
{
    if (namer->taker.codes)
        ky_code_namer_advance(namer->taker.codes, time_ticks);
    ky_mutex_lock(namer->mutex);
    KyQueue found = namer->found;
    namer->found = (KyQueue){0};
    const bool has_work = namer->due.count > 0;
    ky_mutex_unlock(namer->mutex);
    if (has_work)
        ky_bell_ring(namer->bell);

    for (KyRecord record; ky_queue_bytes(&found) > 0;) {
        namer->owed_bytes -= ky_queue_pop(&found, &record);
        record.time_ticks = time_ticks;
        ky_sink_put(sink, &record);
    }
    ky_queue_clear(&found);
}

size_t ky_namer_finish(KyNamer *namer, int64_t patience_ns, KySink *sink, int64_t time_ticks)
{
    stop(namer, patience_ns);
    ky_namer_emit(namer, sink, time_ticks);
    return namer->hurried_count;
}
