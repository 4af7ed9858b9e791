#include "tests/support/support.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/thread.h"
#include "config/settings.h"
#include "config/user_presets.h"
#include "config/window_layouts.h"
#include "tests/config/samples.h"

#define SETTINGS "config/kymo/settings.json"
#define WINDOWS "config/kymo/windows.json"
#define PRESETS "config/kymo/presets.json"

static int start_afresh(void **state)
{
    (void)state;
    ky_path_remove(ky_test_path(SETTINGS));
    ky_path_remove(ky_test_path(PRESETS));
    return setenv("XDG_CONFIG_HOME", ky_test_path("config"), 1);
}

static void install(const char *place, const char *sample)
{
    char *text = ky_sample_read(sample);
    ky_test_write(place, text, strlen(text));
    free(text);
}

static void assert_joined(KyStrings *strings, const char *expected)
{
    KyText text = {0};
    for (size_t i = 0; i < strings->count; i++)
        ky_text_printf(&text, "%s%s", i > 0 ? " " : "", strings->items[i]);
    assert_string_equal(ky_text_string(&text), expected);
    ky_text_clear(&text);
    ky_strings_clear(strings);
}

static void assert_settings(const char *recent, const char *enabled_paths, bool loads)
{
    KySettings settings;
    assert_true(ky_settings_read(&settings, NULL));
    assert_joined(&settings.recent_traces, recent);
    KyStrings paths = {0};
    ky_symbol_settings_list_enabled(&settings.symbols, &paths);
    assert_joined(&paths, enabled_paths);
    assert_int_equal(settings.symbols.loads_on_opening, loads);
    ky_settings_clear(&settings);
}

static void assert_presets(const char *table, const char *expected)
{
    KyUserPresets presets = {0};
    KyStrings words = {0};
    assert_true(ky_user_presets_list(table, &presets, NULL));
    for (size_t i = 0; i < presets.count; i++) {
        ky_strings_add(&words, presets.items[i].title);
        ky_strings_add(&words, presets.items[i].query.keys.items[0]);
    }
    assert_joined(&words, expected);
    ky_user_presets_clear(&presets);
}

static bool save_preset(const char *table, const char *name, const char *key, KyError *error)
{
    KyPanelView panel = {.title = ky_strdup("its old title")};
    ky_query_init(&panel.query, table);
    ky_strings_add(&panel.query.keys, key);
    const bool is_saved = ky_user_preset_save(name, &panel, error);
    ky_panel_view_clear(&panel);
    return is_saved;
}

TEST(a_change_keeps_the_rest_of_version_1)
{
    assert_settings("", "", true);
    install(SETTINGS, "version-1-settings.json");
    assert_settings("/traces/größe.etl /\xff.etl", "debuginfod", false);
    assert_true(ky_settings_add_recent("/a", NULL) && ky_settings_add_recent("/\xff.etl", NULL));
    assert_settings("/\xff.etl /a /traces/größe.etl", "debuginfod", false);
    assert_true(ky_settings_move_recent("/a", "/b", NULL));
    assert_true(ky_settings_move_recent("/traces/größe.etl", NULL, NULL));
    assert_true(ky_settings_move_recent("/absent", "/c", NULL));

    KySettings settings;
    assert_true(ky_settings_read(&settings, NULL));
    settings.symbols.paths.items[0].is_enabled = settings.symbols.loads_on_opening = true;
    assert_true(ky_settings_set_symbols(&settings.symbols, NULL));
    ky_settings_clear(&settings);
    assert_settings("/\xff.etl /b", "/opt/symbols debuginfod", true);
    assert_true(ky_settings_move_recent(NULL, NULL, NULL));
    assert_settings("", "/opt/symbols debuginfod", true);

    assert_true(ky_settings_set_process_list(&(KyStrings){(char *[]){"tree", "user"}, 2, 2}, NULL));
    assert_true(ky_settings_add_recent("/a", NULL) && ky_settings_read(&settings, NULL));
    assert_joined(&settings.process_list, "tree user");
    ky_settings_clear(&settings);

    struct stat status;
    assert_int_equal(stat(ky_test_path(SETTINGS), &status), 0);
    assert_int_equal(status.st_mode & 077, 0);
}

TEST(presets_are_saved_listed_by_table_and_deleted)
{
    KyError error;
    assert_presets(NULL, "");
    install(PRESETS, "version-1-presets.json");
    assert_presets(NULL, "modules module Names thread");
    assert_true(save_preset("threads", "modules", "pid", NULL));
    assert_true(save_preset("threads", "Names", "tid", NULL));
    assert_false(save_preset("threads", " ", "tid", NULL));
    assert_presets("Threads", "modules pid Names tid");
    assert_true(ky_user_preset_delete("threads", "modules", NULL));
    assert_false(ky_user_preset_delete("threads", "modules", &error));
    assert_int_equal(error.code, KY_ERROR_NOT_FOUND);
    assert_presets(NULL, "modules module Names tid");
}

TEST(a_damaged_or_newer_file_is_reported_and_left_alone)
{
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"{\"version\": 1, \"recent_traces\": [\"/a\", ", "it ends too soon"},
        {"{\"version\": 2}", "needs a newer Kymo"},
        {"{\"version\": 1, \"recent_traces\": [\"/a\"], \"novelty\": 1}", "unknown key"},
        {"{\"version\": 1, \"recent_traces\": [\"/a\", []]}", "recent_traces"},
    };
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        const char *paths[] = {ky_test_write(SETTINGS, cases[i][0], strlen(cases[i][0])),
                               ky_test_write(PRESETS, cases[i][0], strlen(cases[i][0]))};
        KyError errors[2];
        KySettings settings;
        assert_false(ky_settings_read(&settings, NULL));
        assert_true(settings.recent_traces.count == 0 && settings.symbols.loads_on_opening);
        assert_false(ky_settings_set_symbols(&settings.symbols, NULL));
        assert_false(ky_settings_add_recent("/b", &errors[0]));
        assert_false(save_preset("threads", "a", "tid", &errors[1]));
        for (size_t j = 0; j < KY_COUNT_OF(paths); j++) {
            assert_contains(errors[j].message, cases[i][1]);
            assert_contains(errors[j].message, paths[j]);
            char *text = ky_sample_read_path(paths[j]);
            assert_string_equal(text, cases[i][0]);
            free(text);
        }
    }
}

enum { WRITER_COUNT = 4, CHANGES_EACH = KY_MOST_RECENT_TRACES / WRITER_COUNT };

static void add_traces(void *writer)
{
    for (int i = 0; i < CHANGES_EACH; i++) {
        char *path = ky_strdup_printf("/%p/%d", writer, i);
        ky_settings_add_recent(path, NULL);
        free(path);
    }
}

/* Threads share nothing here but the files, as processes do. */
TEST(changes_at_once_are_all_kept_up_to_the_limit)
{
    KyWorker *writers[WRITER_COUNT];
    for (int i = 0; i < WRITER_COUNT; i++)
        writers[i] = ky_worker_start("writer", add_traces, &writers[i], NULL);
    for (int i = 0; i < WRITER_COUNT; i++)
        ky_worker_join(writers[i]);
    KySettings before, after;
    assert_true(ky_settings_read(&before, NULL) && ky_settings_add_recent("/last", NULL));
    assert_true(ky_settings_read(&after, NULL));
    assert_int_equal(before.recent_traces.count, KY_MOST_RECENT_TRACES);
    assert_int_equal(after.recent_traces.count, KY_MOST_RECENT_TRACES);
    assert_string_equal(after.recent_traces.items[1], before.recent_traces.items[0]);
    ky_settings_clear(&before);
    ky_settings_clear(&after);
}

static void assert_rewind(bool is_on, bool traces_waits, uint64_t memory_bytes)
{
    KySettings settings;
    assert_true(ky_settings_read(&settings, NULL));
    assert_int_equal(settings.rewind.is_on, is_on);
    assert_int_equal(settings.rewind.traces_waits, traces_waits);
    assert_int_equal(settings.rewind.memory_bytes, memory_bytes);
    ky_settings_clear(&settings);
}

TEST(version_1_as_kymo_wrote_it_reads_whole)
{
    install(SETTINGS, "version-1-config/settings.json");
    install(PRESETS, "version-1-config/presets.json");
    assert_settings("/traces/größe.etl /\xff.etl", "debuginfod", false);
    assert_rewind(false, true, 32 << 20);
    assert_presets(NULL, "modules module Names thread");
    KySettings settings;
    assert_true(ky_settings_read(&settings, NULL));
    assert_joined(&settings.process_list, "view:list threads column:cpu sort:list:cpu:down");
    ky_settings_clear(&settings);
}

TEST(rewind_is_on_in_an_older_file_and_its_choices_are_kept)
{
    install(SETTINGS, "version-1-settings.json");
    assert_rewind(true, false, 0);
    assert_true(ky_settings_set_rewind(&(KyRewindChoices){false, true, 32 << 20}, NULL));
    assert_true(ky_settings_add_recent("/a", NULL));
    assert_rewind(false, true, 32 << 20);
    assert_true(ky_settings_set_rewind(&(KyRewindChoices){true, false, 50000000}, NULL));
    assert_rewind(true, false, 50000000);
    assert_settings("/a /traces/größe.etl /\xff.etl", "debuginfod", false);

    const char *too_large = "{\"version\": 1, \"rewind_memory\": \"1TB\"}";
    ky_test_write(SETTINGS, too_large, strlen(too_large));
    KySettings settings;
    KyError error;
    assert_false(ky_settings_read(&settings, &error));
    assert_non_null(strstr(error.message, "rewind_memory"));
    assert_non_null(strstr(error.message, "4 GiB"));
}

TEST(only_the_named_preferences_change_and_version_1_stays_whole)
{
    install(SETTINGS, "version-1-config/settings.json");
    const KyPreferences first = {KY_STYLE_DARK, 250 * KY_NS_PER_MS, "/\xff", 1500 * KY_NS_PER_MS};
    assert_true(ky_settings_set_preferences(&first, KY_EVERY_PREFERENCE, NULL));
    assert_true(
        ky_settings_set_preferences(&(KyPreferences){0}, KY_PREFERENCE_RECORDING_LENGTH, NULL));
    KySettings settings;
    assert_true(ky_settings_read(&settings, NULL));
    assert_int_equal(settings.preferences.style, KY_STYLE_DARK);
    assert_int_equal(settings.preferences.interval_ns, first.interval_ns);
    assert_string_equal(settings.preferences.trace_folder, first.trace_folder);
    assert_int_equal(settings.preferences.recording_ns, 0);
    ky_settings_clear(&settings);
    assert_settings("/traces/größe.etl /\xff.etl", "debuginfod", false);
    assert_rewind(false, true, 32 << 20);
}

TEST(a_bad_preference_is_named)
{
    static const char *const bad[][2] = {{"style", "pink"},    {"interval", "1ms"},
                                         {"interval", "1h"},   {"trace_folder", "here"},
                                         {"trace_folder", ""}, {"recording_duration", "-1"}};
    for (size_t i = 0; i < KY_COUNT_OF(bad); i++) {
        char *text = ky_strdup_printf("{\"version\": 1, \"%s\": \"%s\"}", bad[i][0], bad[i][1]);
        ky_test_write(SETTINGS, text, strlen(text));
        free(text);
        KySettings settings;
        KyError error;
        assert_false(ky_settings_read(&settings, &error));
        assert_non_null(strstr(error.message, bad[i][0]));
        assert_int_equal(settings.preferences.interval_ns, KY_NS_PER_SECOND);
    }
}

TEST(saving_one_window_keeps_the_others_of_version_1)
{
    install(WINDOWS, "version-1-config/windows.json");
    assert_true(ky_window_layout_save(&(KyWindowLayout){"log", .width = 800}, NULL));
    KyWindowLayouts layouts;
    assert_true(ky_window_layouts_read(&layouts, NULL));
    assert_int_equal(ky_window_layouts_get(&layouts, "log")->width, 800);
    KyWindowLayout *live = ky_window_layouts_get(&layouts, "live");
    assert_true(live->width == 1100 && live->height == 700 && live->is_maximized);
    assert_string_equal(live->page, "counters");
    const KyDivider *legend = ky_window_layout_get_divider(live, "legend");
    assert_true(legend->position == 300 && legend->extent == 560);
    ky_window_layouts_clear(&layouts);

    const char *nameless = "{\"version\": 1, \"windows\": [{\"width\": 5}]}";
    ky_test_write(WINDOWS, nameless, strlen(nameless));
    assert_false(ky_window_layouts_read(&layouts, NULL));
    assert_int_equal(layouts.count, 0);
    assert_false(ky_window_layout_save(&(KyWindowLayout){.name = "log"}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(version_1_as_kymo_wrote_it_reads_whole, start_afresh),
        cmocka_unit_test_setup(a_change_keeps_the_rest_of_version_1, start_afresh),
        cmocka_unit_test_setup(presets_are_saved_listed_by_table_and_deleted, start_afresh),
        cmocka_unit_test_setup(a_damaged_or_newer_file_is_reported_and_left_alone, start_afresh),
        cmocka_unit_test_setup(changes_at_once_are_all_kept_up_to_the_limit, start_afresh),
        cmocka_unit_test_setup(rewind_is_on_in_an_older_file_and_its_choices_are_kept,
                               start_afresh),
        cmocka_unit_test_setup(only_the_named_preferences_change_and_version_1_stays_whole,
                               start_afresh),
        cmocka_unit_test_setup(a_bad_preference_is_named, start_afresh),
        cmocka_unit_test_setup(saving_one_window_keeps_the_others_of_version_1, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
