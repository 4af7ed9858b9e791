#include "tests/support/support.h"

#include <math.h>

#include "base/file.h"
#include "config/counter_layout_file.h"
#include "tests/config/samples.h"

#define LAYOUTS "config/kymo/counter-layouts.json"
#define SAMPLE "version-1-counter-layouts.json"

static int start_afresh(void **state)
{
    (void)state;
    ky_path_remove(ky_test_path(LAYOUTS));
    return setenv("XDG_CONFIG_HOME", ky_test_path("config"), 1);
}

/* The graph that shows a series, or -1. */
static int graph_of(const KyCounterLayout *layout, const char *path)
{
    KyCounterPath parts;
    KyChoiceIndex index;
    assert_true(ky_counter_path_parse(path, &parts, NULL));
    ky_choice_index_init(&index, layout);
    const size_t found = ky_choice_index_find(&index, &parts);
    ky_choice_index_clear(&index);
    ky_counter_path_clear(&parts);
    return found == KY_NO_CHOICE || layout->choices.items[found].is_left_out
               ? -1
               : (int)layout->choices.items[found].graph;
}

static void assert_sample(const KyCounterLayout *layout)
{
    assert_non_null(layout);
    assert_int_equal(layout->interval_ns, 5 * KY_NS_PER_SECOND);
    assert_int_equal(layout->span_ns, 3600 * KY_NS_PER_SECOND);
    assert_int_equal(layout->graphs.count, 2);
    const KyCounterGraph *graphs = layout->graphs.items;
    assert_string_equal(graphs[0].title, "Memory");
    assert_true(graphs[0].mode == KY_SHOW_AREA && graphs[0].minimum == -0.5 &&
                graphs[0].maximum == 8e9);
    assert_true(graphs[1].mode == KY_SHOW_REPORT && graphs[1].figure == KY_FIGURE_P95);
    assert_true(isnan(graphs[1].minimum) && isnan(graphs[1].maximum));

    assert_int_equal(layout->choices.count, 4);
    const KyCounterChoice *choices = layout->choices.items;
    assert_string_equal(ky_counter_line_names[choices[0].look.line], "dotted");
    assert_int_equal(choices[0].look.width, 3);
    assert_true(choices[2].look.color == (KY_OWN_COLOR | 0xff8000) &&
                choices[2].look.scale == 0.001);
    assert_string_equal(ky_counter_color_format(choices[3].look.color).text, "green");
    assert_true(choices[3].look.is_hidden);
    assert_int_equal(graph_of(layout, "\\Process(sh)\\Working Set"), -1);
    assert_int_equal(graph_of(layout, "\\Process(sh#1)\\Working Set"), 0);
    assert_int_equal(graph_of(layout, "\\\\HOST\\system\\threads"), 1);
}

static KyCounterLayouts read_version_1(const char *sample)
{
    char *text = ky_sample_read(sample);
    ky_test_write(LAYOUTS, text, strlen(text));
    free(text);
    KyCounterLayouts layouts;
    assert_true(ky_counter_layouts_read(&layouts, NULL));
    assert_sample(ky_counter_layouts_find(&layouts, "größe"));
    assert_int_equal(layouts.last.interval_ns, 250 * KY_NS_PER_MS);
    assert_string_equal(layouts.last.choices.items[0].path, "\\Processor(*)\\% User Time");
    return layouts;
}

TEST(version_1_as_kymo_wrote_it_reads_whole)
{
    KyCounterLayouts layouts = read_version_1("version-1-config/counter-layouts.json");
    ky_counter_layouts_clear(&layouts);
}

TEST(version_1_is_read_and_survives_changes)
{
    KyCounterLayouts before = read_version_1(SAMPLE), after;
    assert_false(ky_counter_layouts_save(&before.last, NULL));
    for (const char *const *name = (const char *[]){"a", "\xff<b>", "A", NULL}; *name; name++) {
        ky_string_set(&before.last.name, *name);
        assert_true(ky_counter_layouts_save(&before.last, NULL));
    }
    assert_true(ky_counter_layouts_keep_last(before.named.items, NULL));
    assert_true(ky_counter_layouts_delete("Größe", NULL));
    assert_true(ky_counter_layouts_read(&after, NULL));
    assert_sample(&after.last);
    assert_int_equal(after.named.count, 2);
    assert_string_equal(after.named.items[0].name, "\xff<b>");
    assert_int_equal(after.named.items[1].interval_ns, 250 * KY_NS_PER_MS);
    ky_counter_layouts_clear(&before);
    ky_counter_layouts_clear(&after);
}

TEST(a_damaged_or_newer_file_is_reported_and_left_alone)
{
    static const char *const cases[][2] = {
        {"2", "needs a newer Kymo"},
        {"1, \"layouts\": [{}]", "'name' is missing"},
        {"1, \"last\": {\"interval\": \"10ms\"}", "interval"},
        {"1, \"last\": {\"graphs\": [{}, {}, {}, {}, {}, {}, {}, {}, {}]}", "the limit is 8"},
        {"1, \"last\": {\"graphs\": [{\"mode\": \"lines\"}]}", "line"},
        {"1, \"last\": {\"graphs\": [{\"minimum\": 2, \"maximum\": 2}]}", "below the maximum"},
        {"1, \"last\": {\"graphs\": [{\"counters\": [\"Memory\"]}]}", "not a counter path"},
        {"1, \"last\": {\"graphs\": {\"counters\": {\"path\": \"/a/b\", \"scale\": 0}}}", "scale"},
        {"1, \"last\": {\"graphs\": {\"counters\": {\"path\": \"/a/b\", \"colour\": \"#12\"}}}",
         "#rrggbb"},
    };
    KyCounterLayout layout;
    ky_counter_layout_init(&layout);
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        char *text = ky_strdup_printf("{\"version\": %s}", cases[i][0]);
        const char *path = ky_test_write(LAYOUTS, text, strlen(text));
        KyError error;
        assert_false(ky_counter_layouts_keep_last(&layout, &error));
        assert_contains(error.message, cases[i][1]);
        assert_contains(error.message, path);
        char *left = ky_sample_read_path(path);
        assert_string_equal(left, text);
        free(left);
        free(text);
    }
    ky_counter_layout_clear(&layout);
}

TEST(the_narrowest_choice_decides_whatever_the_order)
{
    static const char *const paths[] = {"/P(*)/c", "/P(fire*)/c", "/P(firefox#0)/c"};
    for (size_t first = 0; first < KY_COUNT_OF(paths); first++) {
        KyCounterLayout layout;
        ky_counter_layout_init(&layout);
        assert_true(ky_counter_layout_add_graph(&layout, NULL) &&
                    ky_counter_layout_add_graph(&layout, NULL));
        for (size_t i = first; i < first + 2 * KY_COUNT_OF(paths); i++)
            assert_non_null(ky_counter_layout_add(&layout, paths[i % 3], i % 3, NULL));
        assert_int_equal(layout.choices.count, 3);
        assert_int_equal(graph_of(&layout, "/P(sh)/c"), 0);
        assert_int_equal(graph_of(&layout, "/P(firewall)/c"), 1);
        assert_int_equal(graph_of(&layout, "/p(FIREFOX)/C"), 2);

        ky_counter_layout_swap_graphs(&layout, 0, 2);
        ky_counter_layout_remove_graph(&layout, 0);
        assert_int_equal(graph_of(&layout, "/P(firefox)/c"), -1);
        assert_int_equal(graph_of(&layout, "/P(sh)/c"), 1);
        assert_non_null(ky_counter_layout_add(&layout, paths[0], 1, NULL));
        assert_int_equal(graph_of(&layout, "/P(firefox)/c"), 0);
        ky_counter_layout_remove_graph(&layout, 1);
        ky_counter_layout_remove_graph(&layout, 0);
        assert_true(layout.graphs.count == 1 && layout.choices.count == 0);
        ky_counter_layout_clear(&layout);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(version_1_as_kymo_wrote_it_reads_whole, start_afresh),
        cmocka_unit_test_setup(version_1_is_read_and_survives_changes, start_afresh),
        cmocka_unit_test_setup(a_damaged_or_newer_file_is_reported_and_left_alone, start_afresh),
        cmocka_unit_test(the_narrowest_choice_decides_whatever_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
