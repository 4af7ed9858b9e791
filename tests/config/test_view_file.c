#include "tests/support/support.h"

#include <string.h>

#include "base/file.h"
#include "config/view_file.h"
#include "tests/config/samples.h"

static void assert_is_version_1(const KyViewProfile *profile)
{
    assert_int_equal(profile->tabs.count, 2);
    assert_string_equal(profile->tabs.items[0].title, "Größe");
    assert_int_equal(profile->tabs.items[0].panels.count, 1);
    assert_int_equal(profile->tabs.items[1].panels.count, 0);

    const KyPanelView *panel = profile->tabs.items[0].panels.items;
    assert_string_equal(panel->title, "Hot code");
    assert_true(panel->graphed_count == 1 && panel->frozen_count == 2);
    assert_true(panel->plot == KY_PLOT_STACKED && panel->layout == KY_LAYOUT_GRAPH);
    assert_string_equal(panel->overlay, "cpu-sampled/by-process");
    assert_true(panel->has_chosen_series && panel->series.count == 1);
    assert_int_equal(panel->series.items->frames, KY_FRAMES_ANYWHERE);
    assert_string_equal(panel->series.items->steps.items->value, "main");

    const KyQuery *query = &panel->query;
    assert_string_equal(query->table, "cpu-sampled");
    assert_true(query->shape == KY_SHAPE_INVERTED_TREE && query->top_count == 50);
    assert_true(query->from_ns == INT64_MIN && query->to_ns == INT64_MAX);
    assert_true(query->keys.count == 2 && query->columns.count == 2 && query->sort.count == 2);
    assert_string_equal(query->keys.items[1], "stack");
    assert_string_equal(query->columns.items[0].column, "time_ms");
    assert_int_equal(query->columns.items[0].aggregate, KY_AGGREGATE_MIN);
    assert_int_equal(query->columns.items[1].aggregate, KY_AGGREGATE_DEFAULT);
    assert_int_equal(query->sort.items[0].order, KY_ORDER_FALLING);
    assert_true(query->filters.count == 1 && query->filters.items->op == KY_OPERATOR_NOT_EQUAL);
    assert_string_equal(query->filters.items->value, "0");
    assert_true(query->row_filters.count == 1 && query->row_filters.items->excludes);
    const KyRowPath *path = query->row_filters.items->paths.items;
    assert_int_equal(path->steps.count, 2);
    assert_string_equal(path->steps.items[0].value, "a\xff");
    assert_null(path->steps.items[1].value);
}

/* Leaves the profile as it comes back from a file. */
static void save_and_read(KyViewProfile *profile)
{
    const char *path = ky_test_path("new/folder/saved" KY_VIEW_FILE_SUFFIX);
    assert_true(ky_view_file_write(path, profile, NULL));
    ky_view_profile_clear(profile);
    assert_true(ky_view_file_read(path, profile, NULL, NULL));
}

TEST(version_1_as_kymo_wrote_it_reads_whole)
{
    char *text = ky_sample_read("version-1-config/startup.kymoview");
    KyViewProfile profile = ky_sample_parse(text, NULL);
    assert_is_version_1(&profile);
    ky_view_profile_clear(&profile);
    free(text);
}

TEST(version_1_reads_whole_and_survives_saving)
{
    char *text = ky_sample_read("version-1.kymoview");
    KyViewProfile profile = ky_sample_parse(text, NULL);
    assert_is_version_1(&profile);
    profile.tabs.items->panels.items->query.from_ns = 5;
    save_and_read(&profile);
    assert_is_version_1(&profile);
    ky_view_profile_clear(&profile);
    free(text);
}

TEST(every_plot_and_every_byte_survive_saving)
{
    char bytes[256] = "";
    for (int i = 1; i < 256; i++)
        bytes[i - 1] = (char)i;
    KyTabView tab = {.title = ky_strndup(bytes, 127)};
    for (KyPlot plot = 0; plot < KY_PLOT_COUNT; plot++) {
        KyPanelView panel = {ky_strdup(bytes), .plot = plot, .has_chosen_series = plot % 2};
        ky_query_init(&panel.query, "threads");
        KY_ARRAY_PUSH(&tab.panels, panel);
    }
    KyViewProfile profile = {0};
    KY_ARRAY_PUSH(&profile.tabs, tab);
    save_and_read(&profile);
    assert_int_equal(strlen(profile.tabs.items->title), 127);
    for (KyPlot plot = 0; plot < KY_PLOT_COUNT; plot++) {
        const KyPanelView *panel = &profile.tabs.items->panels.items[plot];
        assert_true(panel->plot == plot && panel->has_chosen_series == plot % 2);
        assert_string_equal(panel->title, bytes);
    }
    ky_view_profile_clear(&profile);
}

#define PANEL(members) "{\"version\": 1, \"tabs\": [{\"panels\": [{\"table\": \"t\"" members "}]}]}"

TEST(a_profile_that_is_written_by_hand_may_be_short)
{
    KyViewProfile profile = ky_sample_parse(
        "\xEF\xBB\xBF// mine\r\n" PANEL(", \"keys\": \"pid\", \"columns\": [\"bytes\",], "
                                        "\"filters\": [\"pid > 4\"], \"graphed\": \"1\""),
        NULL);
    const KyPanelView *panel = profile.tabs.items->panels.items;
    assert_string_equal(profile.tabs.items->title, "Analysis");
    assert_string_equal(panel->title, "t");
    assert_string_equal(panel->query.keys.items[0], "pid");
    assert_string_equal(panel->query.columns.items->column, "bytes");
    assert_true(panel->graphed_count == 1 && panel->query.filters.items->op == KY_OPERATOR_GREATER);
    ky_view_profile_clear(&profile);
}

TEST(a_bad_profile_gets_an_error_that_names_the_key)
{
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"{\"version\": 1,\n\"tabs\": [", "line 2: it ends too soon"},
        {"{\"tabs\": []}", "'version' is missing"},
        {"{\"version\": 1, \"tabs\": []}", "it has no tabs"},
        {"{\"novelty\": 1, \"version\": 2}", "version: 2 needs a newer Kymo"},
        {"{\"version\": 1, \"tabs\": [{}, null]}", "tabs: item 2: expected an object"},
        {"{\"version\": 1, \"tabs\": [{\"panels\": [{}]}]}", "'table' is missing"},
        {PANEL(", \"colums\": []"), "tabs: item 1: panels: item 1: unknown key 'colums'; did you"},
        {PANEL(", \"plot\": \"flames\""), "did you mean 'flame'"},
        {PANEL(", \"graphed\": 1"), "graphed: '1' is not"},
        {PANEL(", \"frozen\": -1"), "frozen: '-1' is not"},
        {PANEL(", \"title\": \"a\\u0000b\""), "title: expected text"},
        {PANEL(", \"title\": {\"hex\": \"6100\"}"), "title: expected text"},
        {PANEL(", \"title\": {\"hex\": \"6g\"}"), "title: expected text"},
        {PANEL(", \"filters\": [{\"column\": \"pid\"}]"), "filters: item 1: the key 'value'"},
        {PANEL(", \"series\": [{\"steps\": [{\"value\": \"x\"}]}]"), "steps: item 1: the key 'col"},
    };
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++)
        ky_sample_assert_refused(cases[i][0], cases[i][1]);

    KyError error;
    assert_false(ky_view_file_read("/dev/zero", &(KyViewProfile){0}, NULL, &error));
    assert_int_equal(error.code, KY_ERROR_LIMIT);
}

TEST(what_could_not_be_read_back_replaces_no_file)
{
    const char *path = ky_test_write("old", "old", 3);
    KyViewProfile profile = {0};
    KyError error;
    for (int i = 0; i <= KY_VIEW_MOST_TABS; i++)
        KY_ARRAY_PUSH(&profile.tabs, (KyTabView){0});
    assert_false(ky_view_file_write(path, &profile, &error));
    assert_contains(error.message, "tabs: there are 101, and the limit is 100");

    profile.tabs.count = 1;
    profile.tabs.items->title = memset(ky_alloc(4000001, 1), 'x', 4000000);
    assert_false(ky_view_file_write(path, &profile, &error));
    assert_int_equal(error.code, KY_ERROR_LIMIT);
    char *text = ky_sample_read_path(path);
    assert_string_equal(text, "old");
    free(text);
    ky_view_profile_clear(&profile);
}

TEST(a_profile_is_told_from_a_trace)
{
    assert_true(ky_view_file_is_profile("absent.WPAPROFILE"));
    assert_true(ky_view_file_is_profile(ky_test_write("a.json", "\r\n{}", 4)));
    assert_true(ky_view_file_is_profile(ky_test_write("a.xml", "\xFF\xFE<\0a\0", 6)));
    assert_false(ky_view_file_is_profile(ky_test_write("a.etl", "<\1\0\0", 4)));
    assert_false(ky_view_file_is_profile(ky_test_write("a.zip", "PK\3\4", 4)));
    assert_false(ky_view_file_is_profile("absent.etl"));
}

TEST(mutations_are_read_or_refused)
{
    char *text = ky_sample_read("version-1.kymoview");
    ky_sample_mutate(text, "{}[]\":,\\ 019-ef\xff");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_as_kymo_wrote_it_reads_whole),
        cmocka_unit_test(version_1_reads_whole_and_survives_saving),
        cmocka_unit_test(every_plot_and_every_byte_survive_saving),
        cmocka_unit_test(a_profile_that_is_written_by_hand_may_be_short),
        cmocka_unit_test(a_bad_profile_gets_an_error_that_names_the_key),
        cmocka_unit_test(what_could_not_be_read_back_replaces_no_file),
        cmocka_unit_test(a_profile_is_told_from_a_trace),
        cmocka_unit_test(mutations_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
