/* Plots, lanes and flames against sums that go through the rows, or the time, one by one. */
#include <math.h>
#include <string.h>

#include "tests/support/support.h"
#include "tests/view/made_table.h"
#include "view/flame.h"
#include "view/lanes.h"

enum { TIME, END, PID, TID, PROCESS, THREAD, STATE, WAKER, DURATION, BYTES, COLUMN_COUNT };

static const KyColumn columns[] = {
    {.name = "time_ms", KY_COLUMN_TIME},
    {.name = "end_ms", KY_COLUMN_TIME},
    {.name = "pid", KY_COLUMN_INTEGER},
    {.name = "tid", KY_COLUMN_INTEGER},
    {.name = "process", KY_COLUMN_TEXT},
    {.name = "thread", KY_COLUMN_TEXT},
    {.name = "state", KY_COLUMN_TEXT},
    {.name = "waker_tid", KY_COLUMN_INTEGER},
    {"cpu_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "time_ms"},
    {.name = "bytes", KY_COLUMN_BYTES, KY_AGGREGATE_SUM},
};
static const KySchema happenings = {"made", "", columns, COLUMN_COUNT, TIME, END, ky_made_read};
static const KySchema lives = {"heap", "", columns, COLUMN_COUNT, TIME, END, ky_made_read};

/* Threads 1 to 6, of processes P and Q by turns, go through the states. Times are nanoseconds. */
static KyTable *make_stretches(const KySchema *schema, uint64_t seed, uint32_t row_count)
{
    KyTable *table = ky_made_table(schema, row_count);
    int64_t times[7] = {0};
    for (uint32_t row = 0; row < row_count; row++) {
        const uint32_t tid = 1 + row % 6;
        const int64_t length = 1 + ky_test_random(&seed, ky_test_random(&seed, 8) ? 4 : 30 * tid);
        const KyLaneState state = ky_test_random(&seed, KY_LANE_STATE_COUNT);
        const KyCell cells[] = {times[tid],
                                times[tid] + length,
                                10 + tid % 2,
                                tid,
                                ky_texts_add(&table->texts, tid % 2 ? "P" : "Q"),
                                ky_texts_add(&table->texts, "worker"),
                                ky_texts_add(&table->texts, ky_lane_state_name(state)),
                                state == KY_LANE_READY ? 1 + (KyCell)tid % 6 : KY_NULL,
                                length,
                                ky_test_random(&seed, 1000)};
        memcpy(ky_made_row(table, row), cells, sizeof cells);
        times[tid] += length;
    }
    return table;
}

static KyPlotData *plot(const KyTable *table, KyPanelView *view, KyPlotRequest request)
{
    KyPlotData *data = ky_plot(table, view, &request, NULL, NULL);
    assert_non_null(data);
    ky_panel_view_clear(view);
    return data;
}

static bool is_of(const KyTable *table, uint32_t row, size_t column, const KyPlotSeries *series)
{
    return ky_made_read(table, row, column) == ky_texts_find(&table->texts, series->name);
}

typedef struct {
    double busy_ns, count, bytes, live_bytes, most_bytes, duration_ns;
} Naive;

static Naive add_up(const KyTable *table, const KyPlotSeries *series, int64_t from, int64_t to)
{
    Naive naive = {.most_bytes = NAN};
    for (uint32_t row = 0; row < table->row_count; row++) {
        const KyCell *cells = ky_made_row(table, row);
        for (int64_t ns = KY_MAX(cells[TIME], from);
             ns < KY_MIN(cells[END], to) && is_of(table, row, PROCESS, series); ns++) {
            naive.busy_ns++;
            naive.bytes += (double)cells[BYTES] / (double)cells[DURATION];
            naive.live_bytes += (double)cells[BYTES] / (double)(to - from);
            if (ns == cells[TIME]) {
                naive.count++;
                naive.duration_ns += (double)cells[DURATION];
                naive.most_bytes = fmax(naive.most_bytes, (double)cells[BYTES]);
            }
        }
    }
    return naive;
}

TEST(each_meaning_agrees_with_a_count_of_nanoseconds)
{
    enum { WIDTH = 8, BUCKETS = 64, FROM = 101 };
    static const struct {
        const KySchema *schema;
        const char *graphed, *label;
        KyPlotUnit unit;
    } cases[] = {
        {&happenings, "cpu_ms", "% of all 4 processors", KY_PLOT_UNIT_PERCENT},
        {&happenings, "count", "Count per second", KY_PLOT_UNIT_PER_SECOND},
        {&happenings, "bytes", "Bytes per second", KY_PLOT_UNIT_BYTES_PER_SECOND},
        {&lives, "bytes", "Bytes at a time", KY_PLOT_UNIT_BYTES},
        {&lives, "count", "Count at a time", KY_PLOT_UNIT_NUMBER},
        {&happenings, "bytes:max", "Bytes, max", KY_PLOT_UNIT_BYTES},
        {&happenings, "cpu_ms:avg", "CPU, avg", KY_PLOT_UNIT_MS},
    };
    for (size_t i = 0; i < KY_COUNT_OF(cases); i++) {
        KyTable *table = make_stretches(cases[i].schema, i, 300);
        KyPanelView view;
        MAKE_VIEW(&view, .keys = "process,tid", .columns = "pid", .graphed = cases[i].graphed,
                  .shape = KY_SHAPE_TREE);
        KyPlotData *data =
            plot(table, &view, (KyPlotRequest){{FROM, FROM + WIDTH * BUCKETS}, BUCKETS, 4, 0});
        assert_string_equal(data->label, cases[i].label);
        assert_int_equal(data->unit, cases[i].unit);
        assert_int_equal(data->series.count, 2);
        for (size_t j = 0; j < (size_t)2 * BUCKETS; j++) {
            const KyPlotSeries *series = &data->series.items[j % 2];
            const int64_t from = FROM + (int64_t)j / 2 * WIDTH;
            const Naive naive = add_up(table, series, from, from + WIDTH);
            const double expected[] = {naive.busy_ns / WIDTH / 4 * 100,
                                       naive.count / WIDTH * 1e9,
                                       naive.bytes / WIDTH * 1e9,
                                       naive.live_bytes,
                                       naive.busy_ns / WIDTH,
                                       naive.most_bytes,
                                       naive.duration_ns / naive.count / 1e6};
            if (isnan(expected[i]))
                assert_true(isnan(series->values[j / 2]));
            else
                assert_near(series->values[j / 2], expected[i], expected[i] * 1e-9);
        }
        ky_plot_free(data);
        ky_table_free(table);
    }
}

/* In nanoseconds, of a plot in percent of one processor. */
static double area_of(const KyPlotData *data, size_t series)
{
    double sum = 0;
    for (size_t i = 0; i < data->bucket_count; i++)
        sum += data->series.items[series].values[i];
    return sum / 100 * (double)(data->range.to_ns - data->range.from_ns) /
           (double)data->bucket_count;
}

#define SAMPLES .columns = "count", .graphed = "weight_ms", .shape = KY_SHAPE_TREE

TEST(the_heaviest_series_and_the_rest_add_up_to_the_pivot)
{
    KyTable *table = ky_made_samples(1, 2000);
    KyPanelView view;
    MAKE_VIEW(&view, .keys = "process", SAMPLES, .plot = KY_PLOT_BARS);
    KyResult *result = ky_pivot(table, &view.query, NULL, NULL);
    KyPlotData *data = plot(table, &view, (KyPlotRequest){{0, 2000 * MS}, 997, 1, 0});
    assert_int_equal(data->bucket_count, 83);
    assert_int_equal(data->series.count, 9);
    double rest = 0;
    for (size_t row = 0; row < ky_result_row_count(result); row++) {
        const double weight = (double)ky_result_cell(result, row, 2);
        rest += row < 8 ? 0 : weight;
        if (row < 8)
            assert_near(area_of(data, row), weight, 1);
    }
    assert_true(data->series.items[8].is_other && rest > 0);
    assert_near(area_of(data, 8), rest, 1);
    ky_result_free(result);
    ky_plot_free(data);

    /* Between two samples, the earlier one still fills its processor. */
    MAKE_VIEW(&view, .keys = "cpu", SAMPLES);
    KyRowPath cpu = ky_made_path(ky_made_read(table, 5, S_CPU) ? "cpu=1" : "cpu=0", 0);
    ky_view_toggle_series(&view, &cpu, NULL);
    data = plot(table, &view, (KyPlotRequest){{5 * MS + 10, 5 * MS + 5000}, 100, 2, 0});
    assert_string_equal(data->label, "% of one processor");
    assert_near(data->series.items[0].values[50], 100, 1e-6);
    assert_true(data->series.items[0].key == ky_row_path_hash(&cpu));
    ky_row_path_clear(&cpu);
    ky_plot_free(data);
    ky_table_free(table);
}

static double weigh(const KyTable *table, const char *start, const char *part, const char *end)
{
    double sum = 0;
    for (uint32_t row = 0; row < table->row_count; row++) {
        const KyMadeFrames frames = ky_made_frames(table, row);
        const size_t length = strlen(frames.text);
        if (ky_has_prefix(frames.text, start) && strstr(frames.text, part) &&
            strcmp(frames.text + length - KY_MIN(length, strlen(end)), end) == 0)
            sum += (double)ky_made_read(table, row, S_WEIGHT);
    }
    return sum;
}

TEST(a_function_is_a_series_and_is_stacked_out_of_its_caller)
{
    KyTable *table = ky_made_samples(2, 500);
    KyRowPath caller = ky_made_path("stack=x", 0), callee = ky_made_path("stack=x/stack=z", 0);
    for (KyPlot kind = KY_PLOT_LINES; kind <= KY_PLOT_STACKED; kind++) {
        KyPanelView view;
        MAKE_VIEW(&view, .keys = "stack", SAMPLES, .plot = kind);
        assert_true(ky_view_toggle_series(&view, &callee, &(KyRowPaths){&caller, 1, 1}));
        KyPlotData *data = plot(table, &view, (KyPlotRequest){{0, 500 * MS}, 300, 1, 0});
        const double inner = weigh(table, "xz", "", "");
        assert_int_equal(data->series.count, 2);
        assert_string_equal(data->series.items[1].name, "z");
        assert_near(area_of(data, 1), inner, 1);
        assert_near(area_of(data, 0),
                    weigh(table, "x", "", "") - (kind == KY_PLOT_STACKED ? inner : 0), 1);
        ky_plot_free(data);
    }
    ky_row_path_clear(&caller);
    ky_row_path_clear(&callee);
    ky_table_free(table);
}

static int64_t read_interval_ns(const KyTable *table, uint32_t row)
{
    return ky_made_read(table, row, 0) == 6 * MS ? 0 : 2 * MS;
}

TEST(counters_are_steps_with_gaps_and_a_unit)
{
    static const KyColumn reading_columns[] = {{.name = "time_ms", KY_COLUMN_TIME},
                                               {.name = "path", KY_COLUMN_TEXT},
                                               {.name = "value", KY_COLUMN_REAL, KY_AGGREGATE_AVG}};
    static const KySchema schema = {"counters", "", reading_columns, 3, 0, 0, ky_made_read};
    const double readings[][2] = {{2, 1}, {4, 2}, {5, NAN}, {6, 1e12}, {8, 3}, {18, 4}};
    const double expected[] = {1, 2, 2, NAN, NAN, 3, 3, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 4};
    KyTable *table = ky_made_table(&schema, KY_COUNT_OF(readings));
    table->read_interval_ns = read_interval_ns; /* the huge one has none, so no weight */
    for (uint32_t row = 0; row < table->row_count; row++) {
        const KyCell cells[] = {(KyCell)readings[row][0] * MS,
                                ky_texts_add(&table->texts, "\\Memory\\Available MBytes"),
                                ky_cell_from_real(readings[row][1])};
        memcpy(ky_made_row(table, row), cells, sizeof cells);
    }
    KyPanelView view;
    MAKE_VIEW(&view, .keys = "path", .columns = "count", .graphed = "value,value:max,count");
    KyPlotData *data = plot(table, &view, (KyPlotRequest){{1 * MS, 17 * MS}, 16, 1, 0});
    assert_int_equal(data->series.count, 2);
    assert_contains(data->note, "count has another unit");
    assert_string_equal(data->series.items[1].name, "\\Memory\\Available MBytes: Value, max");
    for (size_t i = 0; i < 32; i++) {
        const double value = data->series.items[i / 16].values[i % 16];
        const double wanted = i == 16 + 5 ? 1e12 : expected[i % 16];
        assert_true(isnan(value) == isnan(wanted));
        assert_true(isnan(value) || fabs(value - wanted * (1 << 20)) < 1e-3);
    }
    assert_string_equal(ky_plot_value_format(data->series.items[0].values[1], data->unit).text,
                        "2 MiB");
    ky_plot_free(data);
    ky_table_free(table);
}

static bool is_running_at(const KyTable *table, KyCell tid, int64_t from_ns, int64_t to_ns)
{
    for (uint32_t row = 0; row < table->row_count; row++) {
        const KyCell *cells = ky_made_row(table, row);
        if (cells[TID] == tid && cells[STATE] == ky_texts_find(&table->texts, "running") &&
            cells[TIME] < to_ns && cells[END] > from_ns)
            return true;
    }
    return false;
}

TEST(spans_cover_the_rows_and_close_only_gaps_below_a_bucket)
{
    KyTable *table = make_stretches(&happenings, 3, 900);
    const KyPlotRequest request = {{50, 1050}, 100, 1, 0};
    KyPanelView view;
    MAKE_VIEW(&view, .keys = "tid", .columns = "count", .graphed = "time_ms,end_ms", .sort = "tid",
              .filters = {"state = running"});
    KyRowPath third = ky_made_path("tid=3", 0);
    KySpans lit;
    assert_true(
        ky_plot_spans(table, &view, &(KyRowPaths){&third, 1, 1}, &request, &lit, NULL, NULL));
    KyPlotData *data = plot(table, &view, request);
    assert_int_equal(data->plot, KY_PLOT_GANTT);
    assert_string_equal(data->series.items[2].name, "TID 3");
    assert_int_equal(data->series.items[2].spans.count, lit.count);
    assert_memory_equal(data->series.items[2].spans.items, lit.items,
                        lit.count * sizeof *lit.items);
    assert_in_range(lit.count, 5, 100);
    size_t next = 0;
    for (int64_t ns = 50; ns < 1050; ns++) {
        next += next < lit.count && ns >= lit.items[next].to_ns;
        if (next < lit.count && ns >= lit.items[next].from_ns)
            assert_true(is_running_at(table, 3, ns - 5, ns + 6));
        else
            assert_false(is_running_at(table, 3, ns, ns + 1));
    }
    KY_ARRAY_CLEAR(&lit);
    ky_row_path_clear(&third);
    ky_plot_free(data);
    ky_table_free(table);
}

TEST(points_are_thinned_but_keep_an_outlier)
{
    KyTable *table = make_stretches(&happenings, 4, 20000);
    ky_made_row(table, 9000)[BYTES] = 5000;
    KyPanelView view;
    MAKE_VIEW(&view, .columns = "pid", .graphed = "bytes", .plot = KY_PLOT_POINTS);
    KyPlotData *data = plot(table, &view, (KyPlotRequest){{0, 60000}, 40, 1, 0});
    const KyPlotSeries *series = data->series.items;
    assert_in_range(series->points.count, 200, 20 * 40);
    bool has_outlier = false;
    for (size_t i = 0; i < series->points.count; i++) {
        const KyPlotPoint point = series->points.items[i];
        assert_int_equal(point.time_ns, ky_made_read(table, point.table_row, TIME));
        assert_near(point.value, (double)ky_made_read(table, point.table_row, BYTES), 0);
        assert_true(i == 0 || series->points.items[i - 1].time_ns <= point.time_ns);
        has_outlier |= point.table_row == 9000;
    }
    assert_true(has_outlier);
    ky_plot_free(data);
    ky_table_free(table);
}

static void assert_same_series(const KyPlotSeries *a, const KyPlotSeries *b, size_t bucket_count)
{
    assert_string_equal(a->name, b->name);
    for (size_t i = 0; a->values && i < bucket_count; i++) {
        if (!isnan(a->values[i]) || !isnan(b->values[i]))
            assert_near(a->values[i], b->values[i], fabs(b->values[i]) * 1e-9);
    }
    assert_int_equal(a->spans.count, b->spans.count);
    for (size_t i = 0; i < a->spans.count; i++)
        assert_memory_equal(&a->spans.items[i], &b->spans.items[i], sizeof(KyTimeRange));
    assert_int_equal(a->points.count, b->points.count);
    for (size_t i = 0; i < a->points.count; i++)
        assert_int_equal(a->points.items[i].table_row, b->points.items[i].table_row);
}

/* A sketch takes no more buckets than its table has rows, so rows that are left out turn it on. */
TEST(a_plot_that_shares_the_pass_of_its_ranking_is_the_same)
{
    static const struct {
        const char *graphed;
        KyPlot plot;
    } cases[] = {
        {"cpu_ms", KY_PLOT_STACKED},       {"count", KY_PLOT_STACKED},
        {"bytes", KY_PLOT_LINES},          {"bytes:min,bytes:max", KY_PLOT_LINES},
        {"cpu_ms:avg", KY_PLOT_LINES},     {"cpu_ms", KY_PLOT_GANTT},
        {"time_ms,end_ms", KY_PLOT_GANTT}, {"bytes", KY_PLOT_POINTS},
    };
    const KyPlotRequest request = {{31, 531}, 250, 1, 3};
    for (size_t i = 0; i < 2 * KY_COUNT_OF(cases); i++) {
        KyPlotData *both[2];
        for (size_t j = 0; j < 2; j++) {
            KyTable *table = make_stretches(i % 2 ? &lives : &happenings, i, j ? 6000 : 1200);
            KyPanelView view;
            MAKE_VIEW(&view, .keys = "tid", .columns = "pid", .graphed = cases[i / 2].graphed,
                      .plot = cases[i / 2].plot, .filters = {"state != ready", "time_ms < 0.0002"});
            both[j] = plot(table, &view, request);
            ky_table_free(table);
        }
        assert_false(both[0]->is_empty || both[1]->is_empty);
        assert_int_equal(both[0]->series.count, both[1]->series.count);
        for (size_t j = 0; j < both[0]->series.count; j++)
            assert_same_series(&both[0]->series.items[j], &both[1]->series.items[j], 250);
        ky_plot_free(both[0]);
        ky_plot_free(both[1]);
    }
}

static void assert_lanes_cover(const KyTable *table, const KyLanes *lanes, size_t bucket_count)
{
    size_t wake_up_count = 0;
    for (size_t i = 0; i < lanes->lanes.count; i++) {
        const KyLane *lane = &lanes->lanes.items[i];
        int64_t at_ns = lanes->range.from_ns, running_ns = 0;
        for (size_t j = 0; j < lane->spans.count; j++) {
            const KyLaneSpan span = lane->spans.items[j];
            assert_int_equal(span.from_ns, at_ns);
            at_ns = span.to_ns;
            running_ns += span.state == KY_LANE_RUNNING ? span.to_ns - span.from_ns : 0;
        }
        assert_int_equal(at_ns, lanes->range.to_ns);
        assert_true(lane->spans.count <= 2 * bucket_count);
        int64_t expected_ns = 0;
        for (int64_t ns = lanes->range.from_ns; ns < at_ns; ns++)
            expected_ns += is_running_at(table, lane->tid, ns, ns + 1);
        assert_int_equal(lane->state_ns[KY_LANE_RUNNING], expected_ns);
        assert_true(bucket_count < 500 || running_ns == expected_ns);
    }
    for (uint32_t row = 0; row < table->row_count; row++) {
        const KyCell *cells = ky_made_row(table, row);
        wake_up_count += cells[WAKER] != KY_NULL && cells[TIME] >= lanes->range.from_ns &&
                         cells[TIME] < lanes->range.to_ns;
    }
    assert_int_equal(lanes->wake_ups.count + lanes->left_out_wake_up_count, wake_up_count);
    for (size_t i = 0; i < lanes->wake_ups.count; i++) {
        const KyWakeUp wake_up = lanes->wake_ups.items[i];
        assert_int_equal(lanes->lanes.items[wake_up.waker_lane].tid,
                         1 + lanes->lanes.items[wake_up.woken_lane].tid % 6);
    }
}

TEST(lanes_tell_every_moment_of_their_threads)
{
    KyTable *table = make_stretches(&happenings, 5, 1200);
    KyPanelView view;
    MAKE_VIEW(&view, .keys = "process,stack", SAMPLES, .filters = {"module = elsewhere"});
    for (size_t bucket_count = 20; bucket_count <= 500; bucket_count *= 25) {
        KyLanes *lanes =
            ky_lanes(table, &view, &(KyPlotRequest){{20, 520}, bucket_count, 1, 0}, NULL, NULL);
        assert_int_equal(lanes->lanes.count, 6);
        assert_int_equal(lanes->lanes.items[0].pid, lanes->lanes.items[2].pid);
        assert_lanes_cover(table, lanes, bucket_count);
        ky_lanes_free(lanes);
    }
    KyRowPath path = ky_made_path("process=Q/stack=main", 0);
    ky_view_toggle_series(&view, &path, NULL);
    KyLanes *lanes = ky_lanes(table, &view, &(KyPlotRequest){{20, 520}, 50, 1, 2}, NULL, NULL);
    assert_int_equal(lanes->left_out_lane_count, 1);
    assert_contains(lanes->lanes.items[1].name, "Q: worker (");
    assert_true(lanes->lanes.items[0].state_ns[0] >= lanes->lanes.items[1].state_ns[0]);
    assert_int_equal(lanes->wake_ups.count, 0);
    ky_lanes_free(lanes);
    ky_row_path_clear(&path);
    ky_panel_view_clear(&view);
    ky_table_free(table);
}

TEST(spans_within_a_bucket_take_the_state_that_lasts_longest)
{
    KyTable *table = make_stretches(&happenings, 5, 4);
    const int64_t times[] = {0, 3, 7, 9, 11};
    const char *const states[] = {"ready", "blocked", "ready", "running"};
    for (uint32_t row = 0; row < 4; row++) {
        memcpy(ky_made_row(table, row), (KyCell[]){times[row], times[row + 1], 1, 1},
               4 * sizeof(KyCell));
        ky_made_row(table, row)[STATE] = ky_texts_add(&table->texts, states[row]);
    }
    KyLanes *lanes =
        ky_lanes(table, &(KyPanelView){0}, &(KyPlotRequest){{0, 100}, 2, 1, 0}, NULL, NULL);
    const KyLane *lane = lanes->lanes.items;
    assert_int_equal(lane->spans.count, 1);
    assert_int_equal(lane->spans.items->state, KY_LANE_READY);
    assert_int_equal(lane->spans.items->table_row, KY_NONE);
    ky_lanes_free(lanes);
    ky_table_free(table);
}

TEST(a_flame_has_each_path_at_its_weight_within_its_parent)
{
    KyTable *table = ky_made_samples(6, 300);
    KyPanelView view;
    MAKE_VIEW(&view, .keys = "stack,process", SAMPLES);
    KyFlame *flame = ky_flame(table, &view, KY_ALL_TIME, NULL, NULL);
    assert_int_equal(flame->total, weigh(table, "", "", ""));
    assert_int_equal(flame->depth_count, 5);
    int64_t selves = 0, ends[7] = {0};
    for (uint32_t i = 0; i < flame->nodes.count; i++) {
        const KyFlameNode *node = &flame->nodes.items[i];
        KyRowPath path;
        ky_flame_path(flame, i, &path);
        char frames[8] = "";
        for (size_t j = 0; !node->is_null && j < path.steps.count; j++)
            frames[j] = *path.steps.items[j].value;
        assert_true(node->is_null || node->weight == (int64_t)weigh(table, frames, "", ""));
        assert_true(node->key == ky_row_path_hash(&path));
        assert_int_equal(node->start, ends[node->depth]);
        ends[node->depth + 1] = node->start;
        ends[node->depth] += node->weight;
        selves += node->self;
        ky_row_path_clear(&path);
    }
    assert_int_equal(selves, flame->total);
    ky_flame_free(flame);
    ky_panel_view_clear(&view);
    ky_table_free(table);
}

TEST(a_huge_flame_drops_its_lightest_nodes)
{
    enum { COUNT = KY_FLAME_MAX_NODES + 100 };
    KyTable *table = ky_made_samples(7, 1);
    const KySchema *schema = table->schema;
    ky_table_free(table);
    table = ky_made_table(schema, COUNT);
    const uint32_t root = (uint32_t)ky_made_stack(table, "m");
    for (uint32_t row = 0; row < COUNT; row++) {
        ky_made_row(table, row)[S_WEIGHT] = row < 200 ? 1 : 10;
        ky_made_row(table, row)[S_STACK] = ky_stacks_add(
            &table->stacks, root, ky_texts_add(&table->texts, ky_format_number(row, 0).text));
    }
    KyPanelView view;
    MAKE_VIEW(&view, SAMPLES);
    KyFlame *flame = ky_flame(table, &view, KY_ALL_TIME, NULL, NULL);
    assert_int_equal(flame->dropped_count, 200);
    assert_int_equal(flame->nodes.count, 1 + COUNT - 200);
    assert_int_equal(flame->nodes.items[0].weight, flame->total);
    ky_flame_free(flame);
    ky_panel_view_clear(&view);
    ky_table_free(table);
}

TEST(a_butterfly_counts_recursion_once)
{
    KyTable *table = ky_made_samples(8, 300);
    KyPanelView view;
    MAKE_VIEW(&view, .keys = "process", SAMPLES);
    KyButterfly *wings = ky_butterfly(table, &view, KY_ALL_TIME, NULL, NULL, NULL);
    const char *name = wings->function;
    assert_int_equal(wings->inclusive, weigh(table, "", name, ""));
    assert_int_equal(wings->self, weigh(table, "", "", name));
    assert_int_equal(wings->callers.count, 3);
    assert_int_equal(wings->callees.count, 3);
    for (size_t i = 0; i < 3; i++) {
        const KyCall caller = wings->callers.items[i], callee = wings->callees.items[i];
        assert_int_equal(caller.weight, weigh(table, "", (char[]){*caller.name, *name, 0}, ""));
        assert_int_equal(callee.weight, weigh(table, "", (char[]){*name, *callee.name, 0}, ""));
        assert_true(i == 0 || caller.weight <= wings->callers.items[i - 1].weight);
        assert_true(wings->self >= weigh(table, "", "", caller.name));
    }
    ky_butterfly_free(wings);
    wings = ky_butterfly(table, &view, KY_ALL_TIME, "absent", NULL, NULL);
    assert_int_equal(wings->inclusive + (int64_t)wings->callers.count, 0);
    ky_butterfly_free(wings);
    ky_panel_view_clear(&view);
    ky_table_free(table);
}

TEST(failures_name_their_cause)
{
    KyTable *table = make_stretches(&happenings, 9, 50);
    KyPanelView view;
    MAKE_VIEW(&view, .keys = "process", .columns = "count", .graphed = "bytes");
    KyError error;
    assert_null(ky_flame(table, &view, KY_ALL_TIME, NULL, &error));
    assert_contains(error.message, "has no stacks");
    assert_null(ky_plot(table, &view, &(KyPlotRequest){KY_ALL_TIME, 10, 1, 0}, NULL, &error));
    assert_contains(error.message, "time range");

    KyCancel cancel = {0};
    ky_cancel_request(&cancel);
    const KyPlotRequest request = {{0, 100}, 10, 1, 0};
    assert_null(ky_plot(table, &view, &request, &cancel, &error));
    assert_int_equal(error.code, KY_ERROR_CANCELLED);
    assert_null(ky_lanes(table, &view, &request, &cancel, NULL));
    ky_panel_view_clear(&view);
    ky_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_meaning_agrees_with_a_count_of_nanoseconds),
        cmocka_unit_test(the_heaviest_series_and_the_rest_add_up_to_the_pivot),
        cmocka_unit_test(a_function_is_a_series_and_is_stacked_out_of_its_caller),
        cmocka_unit_test(counters_are_steps_with_gaps_and_a_unit),
        cmocka_unit_test(spans_cover_the_rows_and_close_only_gaps_below_a_bucket),
        cmocka_unit_test(points_are_thinned_but_keep_an_outlier),
        cmocka_unit_test(a_plot_that_shares_the_pass_of_its_ranking_is_the_same),
        cmocka_unit_test(lanes_tell_every_moment_of_their_threads),
        cmocka_unit_test(spans_within_a_bucket_take_the_state_that_lasts_longest),
        cmocka_unit_test(a_flame_has_each_path_at_its_weight_within_its_parent),
        cmocka_unit_test(a_huge_flame_drops_its_lightest_nodes),
        cmocka_unit_test(a_butterfly_counts_recursion_once),
        cmocka_unit_test(failures_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
