/* The names of one module's addresses, which outlast its symbol file being open. One thread uses it
 * at a time, but any may read its atomic members.
 */
#pragma once

#include "base/thread.h"
#include "trace/trace.h"

/* One for all modules, so that the kernel's symbols are read once. */
typedef struct {
    KyMutex *mutex;
    KySymbolFinder *finder;
    _Atomic int64_t now_ticks;
} KySharedFinder;

typedef struct {
    KyModuleId id;
    KyArena id_texts;
    KySharedFinder *finder;
    _Atomic uint64_t bytes;
    _Atomic int64_t read_ticks; /* KY_NEVER while its file is closed */
    atomic_bool has_lines;

    /* What the first search found. The origin is NULL if that was nothing. */
    bool is_searched;
    KySymbolQuality quality;
    char *origin;
    KyText shortfall;

    KySymbolSource *source;
    bool lacks_file;
    KyMap addresses; /* the first place in the high half, and the count in the low */
    KY_ARRAY(KyPlace) places;
    KyTexts texts;
    KySymbol symbol;
} KyKeptModule;

void ky_kept_module_init(KyKeptModule *module, const KyModuleId *id, KySharedFinder *finder);
void ky_kept_module_clear(KyKeptModule *module);

/* These three open its file if they must. The last is as a source's. */
void ky_kept_module_search(KyKeptModule *module);
void ky_kept_module_learn(KyKeptModule *module, uint64_t address);
bool ky_kept_module_look_up(KyKeptModule *module, uint64_t address, KySymbol *symbol);

void ky_kept_module_close_file(KyKeptModule *module);
