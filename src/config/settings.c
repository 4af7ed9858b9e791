/* The part of settings.h that needs no file. */
#include "config/settings.h"

#include "base/program.h"

char *ky_settings_path(void)
{
    return ky_config_folder(KY_SETTINGS_FILE_NAME);
}

void ky_settings_clear(KySettings *settings)
{
    ky_strings_clear(&settings->recent_traces);
    ky_strings_clear(&settings->process_list);
    ky_symbol_settings_clear(&settings->symbols);
    ky_string_set(&settings->preferences.trace_folder, NULL);
}

void ky_preferences_assign(KyPreferences *preferences, const KyPreferences *from, unsigned which)
{
    if (which & KY_PREFERENCE_STYLE)
        preferences->style = from->style;
    if (which & KY_PREFERENCE_INTERVAL)
        preferences->interval_ns = from->interval_ns;
    if (which & KY_PREFERENCE_TRACE_FOLDER)
        ky_string_set(&preferences->trace_folder, from->trace_folder);
    if (which & KY_PREFERENCE_RECORDING_LENGTH)
        preferences->recording_ns = from->recording_ns;
}

void ky_symbol_settings_init_copy(KySymbolSettings *symbols, const KySymbolSettings *original)
{
    *symbols = (KySymbolSettings){.loads_on_opening = original->loads_on_opening};
    for (size_t i = 0; i < original->paths.count; i++) {
        const KySymbolPathSetting *path = &original->paths.items[i];
        KY_ARRAY_PUSH(&symbols->paths,
                      (KySymbolPathSetting){ky_strdup(path->path), path->is_enabled});
    }
}

void ky_symbol_settings_clear(KySymbolSettings *symbols)
{
    for (size_t i = 0; i < symbols->paths.count; i++)
        free(symbols->paths.items[i].path);
    KY_ARRAY_CLEAR(&symbols->paths);
}

void ky_symbol_settings_list_enabled(const KySymbolSettings *symbols, KyStrings *paths)
{
    for (size_t i = 0; i < symbols->paths.count; i++) {
        if (symbols->paths.items[i].is_enabled)
            ky_strings_add(paths, symbols->paths.items[i].path);
    }
}
