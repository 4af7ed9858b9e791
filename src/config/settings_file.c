#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "config/kept_file.h"
#include "config/set_field.h"
#include "config/settings.h"

#define UNLIMITED "unlimited"

static const char *const style_names[] = {"system", "light", "dark", NULL};

static bool read_symbol_path(json_object *item, void *target, KyError *error)
{
    KySymbolSettings *symbols = target;
    KySymbolPathSetting path = {.is_enabled = true};
    const bool is_valid =
        json_object_is_type(item, json_type_string)
            ? ky_json_read_text(item, &path.path, error)
            : ky_json_check_keys(item, (const char *[]){"path", "enabled", NULL}, error) &&
                  ky_json_require(item, "path", "\"/opt/symbols\"", error) &&
                  ky_json_get_text(item, "path", &path.path, error) &&
                  ky_json_get_switch(item, "enabled", &path.is_enabled, error);
    KY_ARRAY_PUSH(&symbols->paths, path);
    return is_valid;
}

static bool blame(const char *key, KyError *error)
{
    if (error)
        error->code = KY_ERROR_FORMAT;
    ky_error_prefix(error, "%s", key);
    return false;
}

static bool read_rewind_memory(json_object *root, uint64_t *bytes, KyError *error)
{
    json_object *value = json_object_object_get(root, "rewind_memory");
    if (!value)
        return true;
    char *text = ky_json_spell(value);
    bool is_valid = ky_parse_size(text, bytes, error);
    if (is_valid && (*bytes < KY_LEAST_REWIND_BYTES || *bytes > KY_MOST_REWIND_BYTES)) {
        ky_error_set(error, KY_ERROR_FORMAT, "%s is not between %s and %s", text,
                     ky_format_memory(KY_LEAST_REWIND_BYTES).text,
                     ky_format_memory(KY_MOST_REWIND_BYTES).text);
        is_valid = false;
    }
    free(text);
    return is_valid || blame("rewind_memory", error);
}

static bool read_interval(json_object *root, int64_t *interval_ns, KyError *error)
{
    json_object *value = json_object_object_get(root, "interval");
    char *text = value ? ky_json_spell(value) : NULL;
    bool is_valid =
        !text || ky_parse_duration_from(text, KY_LEAST_INTERVAL_SETTING_NS, interval_ns, error);
    if (is_valid && *interval_ns > KY_MOST_INTERVAL_SETTING_NS) {
        ky_error_set(error, KY_ERROR_FORMAT, "%s is longer than %s", text,
                     ky_format_duration(KY_MOST_INTERVAL_SETTING_NS).text);
        is_valid = false;
    }
    free(text);
    return is_valid || blame("interval", error);
}

static bool read_recording_length(json_object *root, int64_t *length_ns, KyError *error)
{
    json_object *value = json_object_object_get(root, "recording_duration");
    if (!value)
        return true;
    char *text = ky_json_spell(value);
    *length_ns = 0;
    const bool is_valid = strcmp(text, UNLIMITED) == 0 ||
                          ky_parse_duration_from(text, KY_LEAST_DURATION_NS, length_ns, error);
    free(text);
    return is_valid || blame("recording_duration", error);
}

static bool is_absolute(const char *path)
{
    const char *rest = *path && path[1] == ':' ? path + 2 : path;
    return *rest == '/' || *rest == '\\';
}

static bool read_trace_folder(json_object *root, char **folder, KyError *error)
{
    if (!ky_json_get_text(root, "trace_folder", folder, error))
        return false;
    if (!*folder || is_absolute(*folder))
        return true;
    ky_error_set(error, KY_ERROR_FORMAT, "it must be an absolute path");
    return blame("trace_folder", error);
}

static bool read_preferences(json_object *root, KyPreferences *preferences, KyError *error)
{
    int style = KY_STYLE_SYSTEM;
    const bool has_style = ky_json_get_choice(root, "style", style_names, &style, error);
    preferences->style = (KyStyle)style;
    return has_style && read_interval(root, &preferences->interval_ns, error) &&
           read_trace_folder(root, &preferences->trace_folder, error) &&
           read_recording_length(root, &preferences->recording_ns, error);
}

static bool read_settings(json_object *root, void *target, KyError *error)
{
    static const char *const keys[] = {"version",
                                       "recent_traces",
                                       "symbol_paths",
                                       "load_symbols_on_opening",
                                       "process_list",
                                       "rewind",
                                       "rewind_memory",
                                       "rewind_waits",
                                       "style",
                                       "interval",
                                       "trace_folder",
                                       "recording_duration",
                                       NULL};
    KySettings *settings = target;
    return ky_json_check_keys(root, keys, error) &&
           ky_json_get_list(root, "recent_traces", KY_MOST_RECENT_TRACES, ky_json_read_text_item,
                            &settings->recent_traces, error) &&
           ky_json_get_list(root, "symbol_paths", SIZE_MAX, read_symbol_path, &settings->symbols,
                            error) &&
           ky_json_get_list(root, "process_list", SIZE_MAX, ky_json_read_text_item,
                            &settings->process_list, error) &&
           ky_json_get_switch(root, "rewind", &settings->rewind.is_on, error) &&
           ky_json_get_switch(root, "rewind_waits", &settings->rewind.traces_waits, error) &&
           read_rewind_memory(root, &settings->rewind.memory_bytes, error) &&
           read_preferences(root, &settings->preferences, error) &&
           ky_json_get_switch(root, "load_symbols_on_opening", &settings->symbols.loads_on_opening,
                              error);
}

/* Defaults are left out, so that a Kymo without these keys can still read the file. */
static void write_rewind(const KyRewindChoices *rewind, json_object *root)
{
    enum { MIB = 1 << 20 };
    if (!rewind->is_on)
        json_object_object_add(root, "rewind", json_object_new_boolean(false));
    if (rewind->traces_waits)
        json_object_object_add(root, "rewind_waits", json_object_new_boolean(true));
    if (rewind->memory_bytes == 0)
        return;
    char *size = rewind->memory_bytes % MIB == 0
                     ? ky_strdup_printf("%" PRIu64 "MiB", rewind->memory_bytes / MIB)
                     : ky_strdup_printf("%" PRIu64, rewind->memory_bytes);
    ky_json_add_text(root, "rewind_memory", size);
    free(size);
}

static void write_preferences(const KyPreferences *preferences, json_object *root)
{
    const KyPreferences usual = KY_DEFAULT_SETTINGS.preferences;
    if (preferences->style != usual.style)
        ky_json_add_text(root, "style", style_names[preferences->style]);
    if (preferences->interval_ns != usual.interval_ns)
        ky_json_add_text(root, "interval", ky_spell_duration(preferences->interval_ns).text);
    ky_json_add_text(root, "trace_folder", preferences->trace_folder);
    if (preferences->recording_ns != usual.recording_ns)
        ky_json_add_text(root, "recording_duration",
                         preferences->recording_ns > 0
                             ? ky_spell_duration(preferences->recording_ns).text
                             : UNLIMITED);
}

static void write_settings(const void *data, json_object *root)
{
    const KySettings *settings = data;
    json_object *recent = ky_json_add_list(root, "recent_traces");
    for (size_t i = 0; i < settings->recent_traces.count; i++)
        json_object_array_add(recent, ky_json_new_text(settings->recent_traces.items[i]));
    json_object *paths = ky_json_add_list(root, "symbol_paths");
    for (size_t i = 0; i < settings->symbols.paths.count; i++) {
        const KySymbolPathSetting *path = &settings->symbols.paths.items[i];
        json_object *item = ky_json_append_object(paths);
        ky_json_add_text(item, "path", path->path);
        json_object_object_add(item, "enabled", json_object_new_boolean(path->is_enabled));
    }
    json_object_object_add(root, "load_symbols_on_opening",
                           json_object_new_boolean(settings->symbols.loads_on_opening));
    write_rewind(&settings->rewind, root);
    write_preferences(&settings->preferences, root);
    if (settings->process_list.count == 0)
        return;
    json_object *words = ky_json_add_list(root, "process_list");
    for (size_t i = 0; i < settings->process_list.count; i++)
        json_object_array_add(words, ky_json_new_text(settings->process_list.items[i]));
}

static const KyKeptFile settings_file = {KY_SETTINGS_FILE_NAME, KY_SETTINGS_VERSION, read_settings,
                                         write_settings};

bool ky_settings_read(KySettings *settings, KyError *error)
{
    *settings = KY_DEFAULT_SETTINGS;
    if (ky_kept_file_read(&settings_file, settings, error))
        return true;
    ky_settings_clear(settings);
    *settings = KY_DEFAULT_SETTINGS;
    return false;
}

static bool finish_change(KyLock *lock, KySettings *settings, KyError *error)
{
    const bool is_written = lock && ky_kept_file_write(&settings_file, settings, error);
    ky_lock_release(lock);
    ky_settings_clear(settings);
    return is_written;
}

static void add_once(KyStrings *recent, const char *path)
{
    for (size_t i = 0; path && i < recent->count; i++) {
        if (strcmp(recent->items[i], path) == 0)
            return;
    }
    if (path && recent->count < KY_MOST_RECENT_TRACES)
        ky_strings_add(recent, path);
}

/* `first` goes before the others. An `old_path` of NULL stands for them all. */
static bool change_recent(const char *first, const char *old_path, const char *new_path,
                          KyError *error)
{
    KySettings settings = KY_DEFAULT_SETTINGS;
    KyLock *lock = ky_kept_file_begin_change(&settings_file, &settings, error);
    KyStrings old = settings.recent_traces;
    settings.recent_traces = (KyStrings){0};
    add_once(&settings.recent_traces, first);
    for (size_t i = 0; i < old.count; i++) {
        const bool moves = !old_path || strcmp(old.items[i], old_path) == 0;
        add_once(&settings.recent_traces, moves ? new_path : old.items[i]);
    }
    ky_strings_clear(&old);
    return finish_change(lock, &settings, error);
}

bool ky_settings_add_recent(const char *path, KyError *error)
{
    return change_recent(path, path, NULL, error);
}

bool ky_settings_move_recent(const char *path, const char *new_path, KyError *error)
{
    return change_recent(NULL, path, new_path, error);
}

bool ky_settings_set_symbols(const KySymbolSettings *symbols, KyError *error)
{
    KySettings settings = KY_DEFAULT_SETTINGS;
    KyLock *lock = ky_kept_file_begin_change(&settings_file, &settings, error);
    ky_symbol_settings_clear(&settings.symbols);
    ky_symbol_settings_init_copy(&settings.symbols, symbols);
    return finish_change(lock, &settings, error);
}

bool ky_settings_set_process_list(const KyStrings *words, KyError *error)
{
    KySettings settings = KY_DEFAULT_SETTINGS;
    KyLock *lock = ky_kept_file_begin_change(&settings_file, &settings, error);
    ky_strings_clear(&settings.process_list);
    for (size_t i = 0; i < words->count; i++)
        ky_strings_add(&settings.process_list, words->items[i]);
    return finish_change(lock, &settings, error);
}

bool ky_settings_set_rewind(const KyRewindChoices *rewind, KyError *error)
{
    KySettings settings = KY_DEFAULT_SETTINGS;
    KyLock *lock = ky_kept_file_begin_change(&settings_file, &settings, error);
    settings.rewind = *rewind;
    return finish_change(lock, &settings, error);
}

bool ky_settings_set_preferences(const KyPreferences *preferences, unsigned which, KyError *error)
{
    KySettings settings = KY_DEFAULT_SETTINGS;
    KyLock *lock = ky_kept_file_begin_change(&settings_file, &settings, error);
    ky_preferences_assign(&settings.preferences, preferences, which);
    return finish_change(lock, &settings, error);
}
