#include "app/rewind/name_cache.h"

#include "app/rewind/kept_module.h"
#include "base/file.h"

/* An open file's symbols take far more memory than the names that are kept of it, above all
 * if it has source lines. */
enum { MAX_OPEN_FILES = 32, MAX_OPEN_FILES_WITH_LINES = 8 };

typedef KY_ARRAY(uint64_t) Addresses;

typedef struct {
    KyKeptModule kept;

    /* Under the cache's mutex. */
    Addresses waiting;
    int64_t asked_ticks;
    int64_t resting_ticks; /* its file is not opened ahead of need until then */
    size_t user_count;

    KyMutex *mutex; /* a user holds it */
} Module;

struct KyNameCache {
    KyWorker *worker;
    KyBell *bell;
    atomic_bool is_stopping;
    KySharedFinder finder;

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
    ky_kept_module_clear(&module->kept);
    KY_ARRAY_CLEAR(&module->waiting);
    ky_mutex_free(module->mutex);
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
        ky_kept_module_init(&module->kept, id, &cache->finder);
        module->mutex = ky_mutex_new();
    }
    module->asked_ticks = cache->finder.now_ticks;
    return module;
}

static bool look_up(KySymbolSource *source, uint64_t address, KySymbol *symbol)
{
    return ky_kept_module_look_up(&((Loan *)source)->module->kept, address, symbol);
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
    ky_kept_module_search(&module->kept);
    ky_text_append(shortfall, ky_text_string(&module->kept.shortfall));
    if (!module->kept.origin) {
        give_back(cache, module);
        return NULL;
    }
    Loan *loan = KY_NEW(Loan);
    *loan = (Loan){{look_up, close_loan, module->kept.quality, module->kept.origin}, cache, module};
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
        const int64_t read_ticks = module->kept.read_ticks;
        bytes += module->kept.bytes;
        compare_age(&asked, entry, module->asked_ticks);
        if (read_ticks != KY_NEVER)
            compare_age(&opened, entry, read_ticks);
        if (read_ticks != KY_NEVER && module->kept.has_lines)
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
            module->resting_ticks = module->kept.read_ticks + cache->bounds.rest_ticks;
            ky_kept_module_close_file(&module->kept);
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
        if (module->waiting.count > 0 && module->resting_ticks <= cache->finder.now_ticks)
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
        ky_kept_module_learn(&module->kept, addresses.items[i]);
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
                           .finder.mutex = ky_mutex_new(),
                           .finder.finder = ky_symbol_finder_new(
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
    ky_symbol_finder_free(cache->finder.finder);
    ky_mutex_free(cache->finder.mutex);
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
    cache->finder.now_ticks = bounds->now_ticks;
    cache->bounds = *bounds;
    for (size_t position = 0; (entry = ky_map_next(&cache->modules, &position));)
        bytes += ((const Module *)entry->pointer)->kept.bytes;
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
