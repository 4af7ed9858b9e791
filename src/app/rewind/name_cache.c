#include "app/rewind/name_cache.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/thread.h"
#include "trace/trace.h"

/* An open file's symbols take far more memory than the names that are kept of it, above all
 * if it has source lines. */
enum { MAX_OPEN_FILES = 32, MAX_OPEN_FILES_WITH_LINES = 8 };

typedef KY_ARRAY(uint64_t) Addresses;

typedef struct {
    KyModuleId id;
    KyArena id_texts;
    _Atomic uint64_t bytes;
    _Atomic int64_t read_ticks; /* KY_NEVER while its file is closed */
    atomic_bool has_lines;

    /* Under the cache's mutex. */
    Addresses waiting;
    int64_t asked_ticks;
    int64_t resting_ticks; /* its file is not opened ahead of need until then */
    size_t user_count;

    KyMutex *mutex; /* guards the rest */
    KySymbolSource *source;
    bool is_searched, lacks_file;
    KySymbolQuality quality;
    char *origin;
    KyText shortfall;
    KyMap addresses; /* the first place in the high half, and the count in the low */
    KY_ARRAY(KyPlace) places;
    KyTexts texts;
    KySymbol symbol;
} Module;

struct KyNameCache {
    KyWorker *worker;
    KyBell *bell;
    atomic_bool is_stopping;
    _Atomic int64_t now_ticks;

    KyMutex *finder_mutex;
    KySymbolFinder *finder;

    KyMutex *mutex; /* guards these */
    KyMap modules;
    KyNameCacheBounds bounds;
};

/* What ky_names_load() gets. */
typedef struct {
    KySymbolSource source;
    KyNameCache *cache;
    Module *module;
} Loan;

static void free_module(Module *module)
{
    ky_symbol_source_close(module->source);
    ky_arena_clear(&module->id_texts);
    KY_ARRAY_CLEAR(&module->waiting);
    ky_mutex_free(module->mutex);
    free(module->origin);
    ky_text_clear(&module->shortfall);
    ky_map_clear(&module->addresses);
    KY_ARRAY_CLEAR(&module->places);
    ky_pool_clear(&module->texts.pool);
    KY_ARRAY_CLEAR(&module->symbol.places);
    free(module);
}

/* Under the cache's mutex. */
static Module *module_of(KyNameCache *cache, const KyModuleId *id)
{
    KyMapEntry *entry = ky_map_insert(
        &cache->modules, ky_module_key(ky_path_basename(id->path), ky_module_identity(id).text));
    Module *module = entry->pointer;
    if (!module) {
        module = entry->pointer = KY_NEW(Module);
        *module = (Module){.id = *id, .read_ticks = KY_NEVER, .mutex = ky_mutex_new()};
        module->id.path = ky_arena_strdup(&module->id_texts, id->path);
        module->id.identity = ky_arena_strdup(&module->id_texts, id->identity);
        module->id.pdb_path = ky_arena_strdup(&module->id_texts, id->pdb_path);
    }
    module->asked_ticks = cache->now_ticks;
    return module;
}

/* This and the next are under the module's mutex. */
static void open_file(KyNameCache *cache, Module *module)
{
    if (module->source || module->lacks_file)
        return;
    KyText shortfall = {0};
    ky_mutex_lock(cache->finder_mutex);
    module->source = ky_symbol_finder_open(cache->finder, &module->id, &shortfall);
    ky_mutex_unlock(cache->finder_mutex);
    module->lacks_file = !module->source;
    if (module->source)
        module->read_ticks = cache->now_ticks;
    if (!module->is_searched && module->source) {
        module->quality = module->source->quality;
        module->has_lines = module->quality == KY_SYMBOLS_LINES;
        module->origin = ky_strdup(module->source->origin);
    }
    if (!module->is_searched)
        ky_text_append(&module->shortfall, ky_text_string(&shortfall));
    module->is_searched = true;
    ky_text_clear(&shortfall);
}

static uint64_t learn(KyNameCache *cache, Module *module, uint64_t address)
{
    const KyMapEntry *known = ky_map_find(&module->addresses, address);
    if (known)
        return known->number;
    open_file(cache, module);
    KySymbolSource *source = module->source;
    if (!source)
        return 0;
    module->read_ticks = cache->now_ticks;
    const size_t first = module->places.count;
    const size_t count =
        source->look_up(source, address, &module->symbol) ? module->symbol.places.count : 0;
    for (size_t i = 0; i < count; i++) {
        const KySourcePlace *found = &module->symbol.places.items[i];
        const KyPlace place = {ky_texts_add(&module->texts, found->function),
                               found->file ? ky_texts_add(&module->texts, found->file) : 0,
                               found->line};
        KY_ARRAY_PUSH(&module->places, place);
    }
    const uint64_t number = (uint64_t)first << 32 | count;
    ky_map_insert(&module->addresses, address)->number = number;
    const KyPool *texts = &module->texts.pool;
    module->bytes = module->addresses.capacity * (sizeof(KyMapEntry) + 1) +
                    module->places.capacity * sizeof(KyPlace) + texts->bytes.capacity +
                    texts->slot_count * 2 * sizeof *texts->slots;
    return number;
}

static bool look_up(KySymbolSource *source, uint64_t address, KySymbol *symbol)
{
    const Loan *loan = (Loan *)source;
    const Module *module = loan->module;
    const uint64_t number = learn(loan->cache, loan->module, address);
    symbol->places.count = 0;
    for (uint32_t i = 0; i < (uint32_t)number; i++) {
        const KyPlace *place = &module->places.items[(number >> 32) + i];
        KY_ARRAY_PUSH(&symbol->places,
                      (KySourcePlace){ky_texts_get(&module->texts, place->function),
                                      ky_texts_get(&module->texts, place->file), place->line});
    }
    return symbol->places.count > 0;
}

static void give_back(KyNameCache *cache, Module *module)
{
    ky_mutex_unlock(module->mutex);
    ky_mutex_lock(cache->mutex);
    module->user_count--;
    ky_mutex_unlock(cache->mutex);
}

static void close_loan(KySymbolSource *source)
{
    give_back(((Loan *)source)->cache, ((Loan *)source)->module);
    free(source);
}

static KySymbolSource *open_kept(void *context, const KyModuleId *id, KyText *shortfall)
{
    KyNameCache *cache = context;
    ky_mutex_lock(cache->mutex);
    Module *module = module_of(cache, id);
    module->user_count++;
    ky_mutex_unlock(cache->mutex);

    ky_mutex_lock(module->mutex);
    if (!module->is_searched)
        open_file(cache, module);
    ky_text_append(shortfall, ky_text_string(&module->shortfall));
    if (!module->origin) {
        give_back(cache, module);
        return NULL;
    }
    Loan *loan = KY_NEW(Loan);
    *loan = (Loan){{look_up, close_loan, module->quality, module->origin}, cache, module};
    return &loan->source;
}

typedef struct {
    const KyMapEntry *entry;
    int64_t ticks;
    size_t count;
} Oldest;

static void compare_age(Oldest *oldest, const KyMapEntry *entry, int64_t ticks)
{
    oldest->count++;
    if (((const Module *)entry->pointer)->user_count == 0 && ticks < oldest->ticks)
        *oldest = (Oldest){entry, ticks, oldest->count};
}

/* The one that is furthest beyond the bounds, or NULL. Under the cache's mutex. */
static const KyMapEntry *find_stale(const KyNameCache *cache, bool *goes_wholly)
{
    Oldest asked = {.ticks = KY_NEVER}, opened = asked, with_lines = asked;
    uint64_t bytes = 0;
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&cache->modules, &position));) {
        const Module *module = entry->pointer;
        const int64_t read_ticks = module->read_ticks;
        bytes += module->bytes;
        compare_age(&asked, entry, module->asked_ticks);
        if (read_ticks != KY_NEVER)
            compare_age(&opened, entry, read_ticks);
        if (read_ticks != KY_NEVER && module->has_lines)
            compare_age(&with_lines, entry, read_ticks);
    }
    *goes_wholly = asked.ticks < cache->bounds.oldest_ticks || bytes > cache->bounds.max_bytes;
    if (*goes_wholly)
        return asked.entry;
    if (with_lines.count > MAX_OPEN_FILES_WITH_LINES)
        return with_lines.entry;
    return opened.ticks < cache->bounds.idle_ticks || opened.count > MAX_OPEN_FILES ? opened.entry
                                                                                    : NULL;
}

/* Nobody holds the mutex of a module without users. */
static void keep_bounds(KyNameCache *cache)
{
    ky_mutex_lock(cache->mutex);
    bool goes_wholly;
    for (const KyMapEntry *entry; (entry = find_stale(cache, &goes_wholly));) {
        Module *module = entry->pointer;
        if (goes_wholly) {
            free_module(ky_map_remove(&cache->modules, entry->key));
        } else {
            ky_symbol_source_close(module->source);
            module->source = NULL;
            module->resting_ticks = module->read_ticks + cache->bounds.rest_ticks;
            module->read_ticks = KY_NEVER;
        }
    }
    ky_mutex_unlock(cache->mutex);
}

/* Under the cache's mutex. */
static Module *find_waiting(const KyNameCache *cache)
{
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&cache->modules, &position));) {
        Module *module = entry->pointer;
        if (module->waiting.count > 0 && module->resting_ticks <= cache->now_ticks)
            return module;
    }
    return NULL;
}

/* Returns false if none was waiting. */
static bool warm_next(KyNameCache *cache)
{
    Addresses addresses = {0};
    ky_mutex_lock(cache->mutex);
    Module *module = find_waiting(cache);
    if (module) {
        module->user_count++;
        addresses = module->waiting;
        module->waiting = (Addresses){0};
    }
    ky_mutex_unlock(cache->mutex);
    if (!module)
        return false;

    ky_mutex_lock(module->mutex);
    for (size_t i = 0; i < addresses.count && !cache->is_stopping; i++)
        learn(cache, module, addresses.items[i]);
    give_back(cache, module);
    KY_ARRAY_CLEAR(&addresses);
    return true;
}

static void serve(void *context)
{
    KyNameCache *cache = context;
    while (!cache->is_stopping) {
        do
            keep_bounds(cache);
        while (!cache->is_stopping && warm_next(cache));
        ky_bell_wait(cache->bell, KY_NEVER);
    }
}

KyNameCache *ky_name_cache_new(KyMappedFiles *files, KyError *error)
{
    KyNameCache *cache = KY_NEW(KyNameCache);
    *cache = (KyNameCache){.bell = ky_bell_new(),
                           .finder_mutex = ky_mutex_new(),
                           .finder = ky_symbol_finder_new(
                               &(KySymbolSearch){.mapped_files = files, .stays_local = true}),
                           .mutex = ky_mutex_new(),
                           .bounds.max_bytes = UINT64_MAX};
    cache->worker = ky_worker_start("kymo-names", serve, cache, error);
    if (cache->worker)
        return cache;
    ky_name_cache_free(cache);
    return NULL;
}

void ky_name_cache_free(KyNameCache *cache)
{
    if (!cache)
        return;
    cache->is_stopping = true;
    ky_bell_ring(cache->bell);
    ky_worker_join(cache->worker);
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&cache->modules, &position));)
        free_module(entry->pointer);
    ky_map_clear(&cache->modules);
    ky_symbol_finder_free(cache->finder);
    ky_mutex_free(cache->finder_mutex);
    ky_mutex_free(cache->mutex);
    ky_bell_free(cache->bell);
    free(cache);
}

void ky_name_cache_ask(KyNameCache *cache, const KyModuleId *module, uint64_t address)
{
    ky_mutex_lock(cache->mutex);
    Addresses *waiting = &module_of(cache, module)->waiting;
    KY_ARRAY_PUSH(waiting, address);
    ky_mutex_unlock(cache->mutex);
}

uint64_t ky_name_cache_tidy(KyNameCache *cache, const KyNameCacheBounds *bounds)
{
    uint64_t bytes = 0;
    const KyMapEntry *entry;
    bool goes_wholly;
    ky_mutex_lock(cache->mutex);
    cache->now_ticks = bounds->now_ticks;
    cache->bounds = *bounds;
    for (size_t position = 0; (entry = ky_map_next(&cache->modules, &position));)
        bytes += ((const Module *)entry->pointer)->bytes;
    const bool has_work = find_waiting(cache) || find_stale(cache, &goes_wholly);
    ky_mutex_unlock(cache->mutex);
    if (has_work)
        ky_bell_ring(cache->bell);
    return bytes;
}

KySymbolSearch ky_name_cache_search(KyNameCache *cache, const KyCancel *cancel)
{
    return (KySymbolSearch){.cancel = cancel, .open_kept = open_kept, .context = cache};
}
