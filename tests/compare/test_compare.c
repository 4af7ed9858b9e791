/* Two made-up traces in, rows and a tree of stacks out. */
#include <math.h>

#include "analysis/compare/compare.h"
#include "recorder/symbol_writer.h"
#include "tests/trace/story.h"

#define COMPARE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

enum { BASE = 0x1000, MAIN = 0x10, PARSE = 0x20, PACK = 0x30, UNNAMED = 0x800 };

static KyCompareRequest request;
static KyQuery query;
static KyComparison *comparison;
static KyError error;
static KyText text;
static int side_count;
static uint64_t shift; /* of the functions in this side's build */

static int set_up(void **state)
{
    ky_query_init(&query, "cpu-sampled");
    request = (KyCompareRequest){.query = &query};
    side_count = 0;
    shift = 0;
    return story_set_up(state);
}

static int tear_down(void **state)
{
    for (int side = 0; side < side_count; side++)
        ky_trace_free((KyTrace *)request.sides[side].trace);
    ky_comparison_free(comparison);
    comparison = NULL;
    ky_query_clear(&query);
    ky_text_clear(&text);
    return story_tear_down(state);
}

static void end_side(int64_t length_ms)
{
    story_finish();
    story.trace->summary.duration_ns = length_ms * KY_NS_PER_MS;
    request.sides[side_count++] = (KyCompareSide){story.trace, NULL, INT64_MIN, INT64_MAX, NULL};
    story.trace = NULL;
    story_tear_down(NULL);
    story_set_up(NULL);
    shift += 0x100;
}

static void start_app(uint32_t pid, KySymbolQuality quality)
{
    const char *build_id = shift ? "0b" : "0a";
    tell_recorded_by_kymo();
    tell_process(KY_PHASE_START, pid, "app");
    TELL(MAPPING, .mapping = {pid, BASE, BASE, 0, build_id});
    tell_image(KY_PHASE_START, pid, BASE, "/nowhere/app");
    KySymbolWriter writer = {0};
    static const char *const names[] = {"main", "parse", "pack"};
    for (uint64_t i = 0; quality != KY_SYMBOLS_NONE && i < 2 * KY_COUNT_OF(names); i++) {
        KySourcePlace places[] = {{.function = "inlined"}, {.function = names[i / 2]}};
        const size_t count = quality == KY_SYMBOLS_LINES ? 2 : 1;
        ky_symbol_writer_add(&writer, shift + MAIN * (1 + i / 2) - 1 + i % 2,
                             &(KySymbol){.places = {places + 2 - count, count}});
    }
    const KyStoredSymbols module = {
        .module = "app", .identity = build_id, .quality = quality, .note = ""};
    ky_symbol_writer_flush(&writer, &module, story.sink, story.time_ticks);
    ky_symbol_writer_clear(&writer);
}

/* Frames are innermost first. Each sample comes a tenth of a millisecond after the last. */
#define RUN(tid, count, ...)                                                                       \
    run(tid, count, COUNT(uint64_t, __VA_ARGS__), LIST(uint64_t, __VA_ARGS__))
static void run(uint32_t tid, int count, size_t frame_count, const uint64_t *offsets)
{
    uint64_t frames[8];
    for (size_t i = 0; i < frame_count; i++)
        frames[i] = BASE + shift + offsets[i];
    for (int i = 0; i < count; i++) {
        story.time_ticks += TICKS(1) / 10;
        tell_sample(tid, frames[0]);
        TELL(STACK,
             .stack = {story.time_ticks, 0, tid, .frames = frames, .frame_count = frame_count});
    }
}

/* As "keys before after verdict|...". Returns NULL on failure. */
static const char *rows_by(const char *keys)
{
    ky_strings_clear(&query.keys);
    assert_true(!keys || ky_query_parse_keys(&query, keys, NULL));
    ky_comparison_free(comparison);
    comparison = ky_compare(&request, &error);
    ky_text_reset(&text);
    for (uint32_t row = 0; comparison && row < comparison->table->row_count; row++) {
        const KyTable *table = comparison->table;
        const KyChange *change = &comparison->changes[row];
        ky_text_append(&text, row > 0 ? "|" : "");
        for (size_t i = 0; i < comparison->key_count; i++) {
            ky_cell_format(table, table->schema->columns[i].type, ky_table_cell(table, row, i),
                           &text);
            ky_text_append(&text, " ");
        }
        ky_text_printf(&text, "%s %s %s",
                       isnan(change->before) ? "-" : ky_format_number(change->before, 2).text,
                       isnan(change->after) ? "-" : ky_format_number(change->after, 2).text,
                       ky_change_word(change));
    }
    return comparison ? ky_text_string(&text) : NULL;
}

TEST(steady_work_is_the_same_at_any_length_rate_pid_and_address)
{
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 400, PARSE, MAIN);
    RUN(10, 100, UNNAMED, MAIN);
    end_side(2000);
    TELL(SAMPLING, .sampling = {.interval_ns = 10 * KY_NS_PER_MS});
    start_app(77, KY_SYMBOLS_FUNCTIONS);
    RUN(77, 120, PARSE, MAIN);
    RUN(77, 15, UNNAMED, MAIN);
    RUN(77, 15, UNNAMED + 4, MAIN);
    end_side(6000);

    assert_string_equal(rows_by(NULL),
                        "app parse 200 200 steady|app [unnamed in app] 50 50 steady");
    assert_string_equal(rows_by("pid,process"), "app 250 250 steady");
    assert_string_equal(comparison->basis.unit, "ms/s");
    assert_true(ky_compare_lengths_differ(&comparison->basis));
    request.compares_totals = true;
    assert_string_equal(rows_by("module"), "app 500 1500 grew");
    assert_false(ky_compare_lengths_differ(&comparison->basis));
    assert_near(ky_change_percent(&comparison->total), 200, 1e-9);

    ky_query_parse_columns(&query, "count", NULL);
    assert_string_equal(rows_by("module"), "app 500 150 shrank");
    assert_contains(comparison->notes.items[0], "sample rates differ");
}

TEST(only_what_is_over_the_floor_and_beyond_the_noise_is_a_regression)
{
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 600, MAIN);
    RUN(10, 60, PARSE, MAIN);
    RUN(10, 1, PACK, MAIN);
    end_side(1000);
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 780, MAIN);
    RUN(10, 85, PARSE, MAIN);
    RUN(10, 16, PACK, MAIN);
    RUN(10, 100, UNNAMED, MAIN);
    end_side(1000);

    assert_string_equal(rows_by("function"), "main 600 780 grew|[unnamed in app] 0 100 new|"
                                             "parse 60 85 unsure|pack 1 16 steady");
    const KyChange *changes = comparison->changes;
    assert_true(ky_change_exceeds(&changes[0], 29.9));
    assert_false(ky_change_exceeds(&changes[0], 30));
    assert_true(ky_change_exceeds(&changes[1], 1e9));
    assert_int_equal(changes[2].verdict, KY_VERDICT_STEADY);
    assert_false(ky_change_exceeds(&changes[3], 10));
    request.floor = &(double){0};
    assert_contains(rows_by("function"), "pack 1 16 grew");
}

TEST(a_side_with_few_samples_may_just_have_missed_a_function)
{
    TELL(SAMPLING, .sampling = {.interval_ns = 10 * KY_NS_PER_MS});
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 50, MAIN);
    end_side(1000);
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 500, MAIN);
    RUN(10, 30, PACK, MAIN);
    end_side(1000);
    assert_string_equal(rows_by("function"), "pack 0 30 unsure|main 500 500 steady");
}

TEST(a_module_with_symbols_on_one_side_is_compared_as_a_whole)
{
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 300, PARSE, MAIN);
    RUN(10, 200, PACK, PARSE, MAIN);
    end_side(1000);
    start_app(10, KY_SYMBOLS_NONE);
    RUN(10, 500, PARSE, MAIN);
    end_side(1000);
    assert_string_equal(rows_by("stack"), "[unnamed in app] 500 500 steady");
    assert_int_equal(comparison->notes.count, 1);
    assert_contains(comparison->notes.items[0], "the trace after lacks the symbols of app");
}

TEST(inlined_functions_count_only_if_both_sides_know_them)
{
    for (int side = 0; side < KY_SIDE_COUNT; side++) {
        start_app(10, side == KY_BEFORE ? KY_SYMBOLS_LINES : KY_SYMBOLS_FUNCTIONS);
        RUN(10, 300, PARSE, MAIN);
        end_side(1000);
    }
    assert_string_equal(rows_by("stack"), "main;parse 300 300 steady");
    const KyCompareSide after = request.sides[KY_AFTER];
    request.sides[KY_AFTER] = request.sides[KY_BEFORE];
    const char *rows = rows_by("function");
    request.sides[KY_AFTER] = after;
    assert_string_equal(rows, "inlined 300 300 steady");
}

TEST(idle_the_recorder_and_neighbours_stay_out_unless_they_are_asked_for)
{
    for (int side = 0; side < KY_SIDE_COUNT; side++) {
        start_app(10, KY_SYMBOLS_FUNCTIONS);
        tell_process(KY_PHASE_START, 20, "kymo");
        tell_thread(KY_PHASE_START, 20, 21, "kymo-writer");
        tell_process(KY_PHASE_START, KY_ID_OUTSIDE, "outside");
        RUN(10, 100, MAIN);
        RUN(20, 300 * side, MAIN);
        RUN(KY_ID_OUTSIDE, 200 * side, MAIN);
        RUN(0, 400 * side, MAIN);
        end_side(1000);
    }
    assert_string_equal(rows_by("process"), "app 100 100 steady");
    request.keeps_all = true;
    assert_string_equal(rows_by("process"),
                        "Idle 0 400 new|kymo 0 300 new|outside 0 200 new|app 100 100 steady");
    request.keeps_all = false;
    ky_query_parse_filter(&query, "process = kymo", NULL);
    assert_string_equal(rows_by("process"), "kymo 0 300 new");
}

static void tell_two_profiles(void)
{
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 100, MAIN);
    RUN(10, 300, PARSE, PARSE, MAIN);
    end_side(1000);
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 200, MAIN);
    RUN(10, 800, PACK, MAIN);
    end_side(2000);
}

TEST(inclusive_time_counts_a_recursion_once)
{
    tell_two_profiles();
    query.shape = KY_SHAPE_INCLUSIVE;
    assert_string_equal(rows_by("function"), "pack 0 400 new|parse 300 0 gone|main 400 500 grew");
    assert_near(comparison->total.after, 500, 1e-9);
}

static const char *draw(size_t max_node_count)
{
    KyFlameDiff *flame = ky_compare_flames(&request, max_node_count, &error);
    assert_non_null(flame);
    ky_text_reset(&text);
    for (size_t i = 0; i < flame->nodes.count; i++) {
        const KyFlameDiffNode *node = &flame->nodes.items[i];
        assert_true(i == 0 || flame->nodes.items[node->parent].depth + 1 == node->depth);
        ky_text_printf(&text, "%u %s %g>%g at %g+%g heat %g|", (unsigned)node->depth, node->name,
                       node->change.before, node->change.after, node->start, node->width,
                       node->heat);
    }
    ky_text_printf(&text, "%zu dropped", flame->dropped_count);
    ky_flame_diff_free(flame);
    return ky_text_string(&text);
}

TEST(a_flame_has_room_for_what_is_gone)
{
    tell_two_profiles();
    assert_string_equal(draw(0), "0 all 400>500 at 0+800 heat 0.2|"
                                 "1 app 400>500 at 0+800 heat 0.2|"
                                 "2 main 400>500 at 0+800 heat 0.2|"
                                 "3 pack 0>400 at 0+400 heat 1|"
                                 "3 parse 300>0 at 400+300 heat -1|"
                                 "4 parse 300>0 at 400+300 heat -1|0 dropped");
    query.shape = KY_SHAPE_INVERTED_TREE;
    ky_query_parse_keys(&query, "stack", NULL);
    assert_string_equal(draw(4), "0 all 400>500 at 0+800 heat 0.2|"
                                 "1 pack 0>400 at 0+400 heat 1|"
                                 "2 main 0>400 at 0+400 heat 1|"
                                 "1 parse 300>0 at 400+300 heat -1|3 dropped");
}

TEST(a_gap_between_joined_traces_is_no_part_of_the_length)
{
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 500, MAIN);
    at(9500, 0);
    TELL(LOSS, .loss = {KY_LOSS_GAP, 0, TICKS(500)});
    end_side(10000);
    start_app(10, KY_SYMBOLS_FUNCTIONS);
    RUN(10, 500, MAIN);
    end_side(1000);
    assert_string_equal(rows_by("process"), "app 500 500 steady");
}

TEST(counters_are_means_over_the_time_that_has_a_value)
{
    TELL_BATCH(COUNTER_SERIES, 0, KyCounterSeries, {1, .path = "\\Process(sh)\\Threads"},
               {2, .path = "\\Process(sh#1)\\Threads"}, {3, .path = "\\Process(old)\\Threads"},
               {4, .path = "\\System\\Queue"}, {5, .path = "\\Process(sh)\\ID Process"});
    at(1000, 0);
    TELL_BATCH(COUNTER_VALUES, 1000, KyCounterValue, {1, 1}, {2, 5}, {3, 7}, {4, 10}, {5, 3});
    at(4000, 0);
    TELL_BATCH(COUNTER_VALUES, 3000, KyCounterValue, {1, 1}, {2, 5}, {4, 30});
    at(5000, 0);
    TELL_BATCH(COUNTER_VALUES, 1000, KyCounterValue, {1, 1}, {2, 5}, {4, NAN});
    end_side(5000);
    TELL_BATCH(COUNTER_SERIES, 0, KyCounterSeries, {1, .path = "\\process(SH)\\threads"},
               {2, .path = "\\Process(sh#3)\\Threads"}, {4, .path = "\\System\\Queue"},
               {5, .path = "\\Process(sh)\\ID Process"});
    at(1000, 0);
    TELL_BATCH(COUNTER_VALUES, 1000, KyCounterValue, {1, 5}, {2, 1}, {4, 100}, {5, 900});
    end_side(1000);

    ky_string_set(&query.table, "counters");
    assert_string_equal(rows_by(NULL), "\\System\\Queue 25 100 grew|"
                                       "\\Process(old)\\Threads 7 - unmatched|"
                                       "\\Process(sh)\\Threads 6 6 steady");
    assert_false(ky_change_exceeds(&comparison->changes[1], 0));
    request.sides[KY_BEFORE].from_ns = 500 * KY_NS_PER_MS;
    request.sides[KY_BEFORE].to_ns = 1500 * KY_NS_PER_MS;
    assert_contains(rows_by("object"), "System 20 100 grew");
    ky_query_parse_columns(&query, "value:max", NULL);
    assert_contains(rows_by("object"), "System 30 100 grew");
}

TEST(what_cannot_be_compared_is_refused_with_its_cause)
{
    tell_two_profiles();
    assert_null(rows_by("time_ms"));
    assert_int_equal(error.code, KY_ERROR_USAGE);
    request.sides[KY_AFTER].from_ns = 2 * KY_NS_PER_SECOND;
    assert_null(rows_by(NULL));
    assert_contains(error.message, "the range after holds nothing");
    request.sides[KY_AFTER].from_ns = 0;

    KyCancel cancel = {0};
    ky_cancel_request(&cancel);
    request.cancel = &cancel;
    assert_null(rows_by(NULL));
    assert_int_equal(error.code, KY_ERROR_CANCELLED);
    assert_null(ky_compare_flames(&request, 0, &error));
    assert_int_equal(error.code, KY_ERROR_CANCELLED);
    request.cancel = NULL;

    ky_string_set(&query.table, "disk");
    assert_null(rows_by(NULL));
    assert_string_equal(error.message, "the trace before has nothing for the table 'disk'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COMPARE_TEST(steady_work_is_the_same_at_any_length_rate_pid_and_address),
        COMPARE_TEST(only_what_is_over_the_floor_and_beyond_the_noise_is_a_regression),
        COMPARE_TEST(a_side_with_few_samples_may_just_have_missed_a_function),
        COMPARE_TEST(a_module_with_symbols_on_one_side_is_compared_as_a_whole),
        COMPARE_TEST(inlined_functions_count_only_if_both_sides_know_them),
        COMPARE_TEST(idle_the_recorder_and_neighbours_stay_out_unless_they_are_asked_for),
        COMPARE_TEST(inclusive_time_counts_a_recursion_once),
        COMPARE_TEST(a_flame_has_room_for_what_is_gone),
        COMPARE_TEST(a_gap_between_joined_traces_is_no_part_of_the_length),
        COMPARE_TEST(counters_are_means_over_the_time_that_has_a_value),
        COMPARE_TEST(what_cannot_be_compared_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
