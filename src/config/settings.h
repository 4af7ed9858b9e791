/* What the window keeps from one start to the next, in the folder of settings.
 *
 * Any thread, and several processes at once, may call these: each change locks the file, reads it
 * afresh and replaces it in one step. A file that is damaged or of a newer Kymo is an error that
 * names it, and is never replaced. No file at all means the defaults.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

#define KY_SETTINGS_FILE_NAME "settings.json"

#define KY_LEAST_REWIND_BYTES (UINT64_C(8) << 20)
#define KY_MOST_REWIND_BYTES (UINT64_C(4) << 30)

enum { KY_SETTINGS_VERSION = 1, KY_MOST_RECENT_TRACES = 20 };

typedef struct {
    char *path; /* a folder, file or server string, as --symbols takes it */
    bool is_enabled;
} KySymbolPathSetting;

typedef struct {
    KY_ARRAY(KySymbolPathSetting) paths; /* in the order of searching */
    bool loads_on_opening;               /* true by default */
} KySymbolSettings;

typedef struct {
    bool is_on; /* true by default */
    bool traces_waits;
    uint64_t memory_bytes; /* 0 for the default */
} KyRewindChoices;

typedef struct {
    KyStrings recent_traces; /* the latest first; some may be gone */
    KySymbolSettings symbols;
    KyStrings process_list; /* words that say how the Processes page lists them */
    KyRewindChoices rewind;
} KySettings;

#define KY_DEFAULT_SETTINGS ((KySettings){.symbols.loads_on_opening = true, .rewind.is_on = true})

/* NULL if the user has no folder for settings. The caller frees it. */
char *ky_settings_path(void);

/* Initialises the settings either way: after a failure, to the defaults. */
bool ky_settings_read(KySettings *settings, KyError *error);
void ky_settings_clear(KySettings *settings);

/* Puts an absolute path first among the recent traces. */
bool ky_settings_add_recent(const char *path, KyError *error);

/* Gives a recent trace, if it is one, its new path. With NULL for that it is forgotten, and with
 * NULL for both they all are. */
bool ky_settings_move_recent(const char *path, const char *new_path, KyError *error);

bool ky_settings_set_symbols(const KySymbolSettings *symbols, KyError *error);
bool ky_settings_set_process_list(const KyStrings *words, KyError *error);
bool ky_settings_set_rewind(const KyRewindChoices *rewind, KyError *error);

void ky_symbol_settings_init_copy(KySymbolSettings *symbols, const KySymbolSettings *original);
void ky_symbol_settings_clear(KySymbolSettings *symbols);

/* Adds the enabled paths, for a KySymbolSearch. */
void ky_symbol_settings_list_enabled(const KySymbolSettings *symbols, KyStrings *paths);
