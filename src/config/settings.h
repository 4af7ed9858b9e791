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
#include "base/number.h"
#include "recorder/set.h"

#define KY_SETTINGS_FILE_NAME "settings.json"

#define KY_LEAST_REWIND_BYTES (UINT64_C(8) << 20)
#define KY_MOST_REWIND_BYTES (UINT64_C(4) << 30)

#define KY_LEAST_INTERVAL_SETTING_NS (250 * KY_NS_PER_MS)
#define KY_MOST_INTERVAL_SETTING_NS (4 * KY_NS_PER_SECOND)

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

typedef enum { KY_STYLE_SYSTEM, KY_STYLE_LIGHT, KY_STYLE_DARK } KyStyle;

typedef struct {
    KyStyle style;
    int64_t interval_ns;  /* between the dashboard's readings */
    char *trace_folder;   /* absolute; NULL for the usual one */
    int64_t recording_ns; /* what the Record button starts with; 0 is until it is stopped */
} KyPreferences;

typedef enum {
    KY_PREFERENCE_STYLE = 1 << 0,
    KY_PREFERENCE_INTERVAL = 1 << 1,
    KY_PREFERENCE_TRACE_FOLDER = 1 << 2,
    KY_PREFERENCE_RECORDING_LENGTH = 1 << 3,
    KY_EVERY_PREFERENCE = (1 << 4) - 1,
} KyPreference;

typedef struct {
    KyStrings recent_traces; /* the latest first; some may be gone */
    KySymbolSettings symbols;
    KyStrings process_list; /* words that say how the Processes page lists them */
    KyRewindChoices rewind;
    KyPreferences preferences;
} KySettings;

#define KY_DEFAULT_SETTINGS                                                                        \
    ((KySettings){.symbols.loads_on_opening = true,                                                \
                  .rewind.is_on = true,                                                            \
                  .preferences.interval_ns = KY_NS_PER_SECOND,                                     \
                  .preferences.recording_ns = ky_builtin_sets[0].duration_ns})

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

/* Both change only the preferences that `which` has the KyPreference bits of. */
bool ky_settings_set_preferences(const KyPreferences *preferences, unsigned which, KyError *error);
void ky_preferences_assign(KyPreferences *preferences, const KyPreferences *from, unsigned which);

void ky_symbol_settings_init_copy(KySymbolSettings *symbols, const KySymbolSettings *original);
void ky_symbol_settings_clear(KySymbolSettings *symbols);

/* Adds the enabled paths, for a KySymbolSearch. */
void ky_symbol_settings_list_enabled(const KySymbolSettings *symbols, KyStrings *paths);
