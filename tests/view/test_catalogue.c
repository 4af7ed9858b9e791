/* Every graph of the catalogue on real traces, and edits of its views. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/analysis.h"
#include "tests/support/support.h"
#include "trace/importer.h"
#include "view/catalogue.h"
#include "view/check.h"
#include "view/flame.h"
#include "view/lanes.h"
#include "view/text_out.h"

static const KySchema *init_view(KyPanelView *view, const char *id)
{
    ky_panel_view_init_graph(view, ky_catalogue_find(id, NULL));
    return ky_analysis_find(view->query.table, NULL);
}

/* As "process,stack|count|weight_ms", with a sorted column's rank and direction. */
static const char *spell(const KyPanelView *view)
{
    static char spelled[1000];
    KyText text = {0};
    KyZone zone = KY_ZONE_KEYS;
    for (size_t i = 0; i < ky_view_column_count(view); i++) {
        const KyShownColumn column =
            ky_view_column(view, ky_analysis_find(view->query.table, NULL), i);
        ky_text_append(&text, i > 0 && zone == column.zone ? "," : "");
        for (; zone < column.zone; zone++)
            ky_text_append(&text, "|");
        ky_text_append(&text, column.name);
        if (column.order)
            ky_text_printf(&text, "%c%zu", column.order == KY_ORDER_RISING ? '+' : '-',
                           column.sort_rank);
    }
    snprintf(spelled, sizeof spelled, "%s", ky_text_string(&text));
    ky_text_clear(&text);
    return spelled;
}

TEST(every_graph_is_valid_as_it_stands_and_every_table_has_one)
{
    const KyGraphEntry *graph;
    for (size_t i = 0; (graph = ky_catalogue_at(i)); i++) {
        assert_true(ky_catalogue_find(graph->id, NULL) == graph);
        assert_true(i == 0 || ky_catalogue_at(i - 1)->category <= graph->category);
        KyPanelView view;
        init_view(&view, graph->id);
        const size_t column_count = ky_view_column_count(&view);
        KyError error;
        if (!ky_view_check(&view, &error))
            fail_msg("%s: %s", graph->id, error.message);
        if (view.plot != graph->plot || ky_view_column_count(&view) != column_count)
            fail_msg("%s had to be completed", graph->id);
        ky_panel_view_clear(&view);
    }
    for (size_t i = 0; ky_analysis_schema(i); i++)
        assert_non_null(ky_catalogue_preset_at(ky_analysis_schema(i)->name, 0));
}

/* What the plot's first column adds up to, in the table's units. NaN if that means nothing. */
static double add_up(const KyPlotData *data, const KyPanelView *view, uint32_t processor_count)
{
    const bool is_percent = data->unit == KY_PLOT_UNIT_PERCENT;
    const bool is_in_threads = strstr(data->label, "in threads") != NULL;
    if (strcmp(view->query.table, "counters") == 0 || view->query.shape == KY_SHAPE_INCLUSIVE ||
        data->plot == KY_PLOT_GANTT ||
        (!is_percent && !is_in_threads && data->unit != KY_PLOT_UNIT_PER_SECOND &&
         data->unit != KY_PLOT_UNIT_BYTES_PER_SECOND))
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < data->series.count * data->bucket_count; i++)
        sum += data->series.items[i / data->bucket_count].values[i % data->bucket_count];
    sum *= (double)(data->range.to_ns - data->range.from_ns) / (double)data->bucket_count;
    if (is_in_threads)
        return sum;
    return !is_percent ? sum / 1e9
                       : sum / 100 * (strstr(data->label, "of all") ? processor_count : 1);
}

/* Returns what the drawing adds up to. */
static double draw(const KyTable *table, const KyPanelView *view, const KyPlotRequest *request)
{
    double sum = 0;
    if (view->plot == KY_PLOT_FLAME) {
        KyFlame *flame = ky_flame(table, view, request->range, NULL, NULL);
        for (size_t i = 0; i < flame->nodes.count; i++)
            sum += flame->nodes.items[i].depth == 0 ? (double)flame->nodes.items[i].weight : 0;
        ky_flame_free(flame);
    } else if (view->plot == KY_PLOT_BUTTERFLY) {
        KyButterfly *wings = ky_butterfly(table, view, request->range, NULL, NULL, NULL);
        assert_true(wings->self <= wings->inclusive && wings->inclusive <= wings->total);
        sum = (double)wings->total;
        ky_butterfly_free(wings);
    } else if (view->plot == KY_PLOT_THREADS) {
        KyLanes *lanes = ky_lanes(table, view, request, NULL, NULL);
        for (size_t i = 0; i < lanes->lanes.count; i++) {
            for (size_t state = 0; state < KY_LANE_STATE_COUNT; state++)
                sum += (double)lanes->lanes.items[i].state_ns[state];
        }
        sum = lanes->left_out_lane_count > 0 ? NAN : sum;
        ky_lanes_free(lanes);
    } else {
        KyPlotData *data = ky_plot(table, view, request, NULL, NULL);
        sum = add_up(data, view, request->processor_count);
        ky_plot_free(data);
    }
    return sum;
}

/* Opens a row at the bottom, and checks that filtering to it leaves just that row's count. */
static void drill_down(const KyTable *table, KyPanelView *view, KyOutline *outline,
                       KyTimeRange range)
{
    size_t row = 0;
    for (; ky_outline_row(outline, row).kind == KY_ROW_GROUP; row++) {
        ky_outline_expand(outline, row);
        KyMemberLoad *load = ky_outline_wanted_members(outline);
        if (load && ky_member_load_run(load, NULL))
            ky_outline_attach(outline, load);
        ky_member_load_free(load);
    }
    KyText text = {0};
    ky_outline_write_rows(outline, &row, 1, ',', &text);
    ky_text_clear(&text);
    KyRowPath path;
    ky_outline_path(outline, row, &path);
    ky_view_filter(view, &(KyRowPaths){&path, 1, 1}, false);
    ky_row_path_clear(&path);
    KyOutline *narrowed = ky_outline_new(table, view, range, NULL, NULL);
    assert_true(ky_outline_row_of_key(narrowed, ky_outline_row(outline, 0).key) != KY_NO_ROW);
    ky_outline_free(narrowed);
}

/* Returns whether the trace has rows for the graph. */
static bool run_graph(const KyTrace *trace, const KyTable *table, KyPanelView *view, const char *id)
{
    /* With room for rows that reach past the trace's ends. */
    const KyPlotRequest request = {
        {-100 * KY_NS_PER_SECOND, trace->summary.duration_ns + KY_NS_PER_SECOND},
        300,
        trace->summary.logfile.processor_count,
        0};
    KyOutline *outline = ky_outline_new(table, view, request.range, NULL, NULL);
    const double drawn = draw(table, view, &request);
    const KyCell total = ky_outline_total(outline, ky_view_column_count(view) - 1);
    if (fabs(drawn - (double)KY_MAX(total, 0)) > 1e-6 * fabs(drawn))
        fail_msg("%s draws %g of %g", id, drawn, (double)total);
    const size_t weight = ky_outline_weight_column(outline);
    for (size_t i = 0; weight != SIZE_MAX && i < ky_view_column_count(view); i++) {
        const KyShownColumn column = ky_view_column(view, table->schema, i);
        if (column.is_summed && column.order && i != weight)
            fail_msg("%s is sorted by %s, which is not its weight", id, column.name);
    }
    if (ky_has_prefix(id, "counters/") || strcmp(id, "events/by-provider") == 0)
        assert_true(weight == SIZE_MAX);
    const bool has_rows = ky_outline_row_count(outline) > 0;
    if (has_rows)
        drill_down(table, view, outline, request.range);
    ky_outline_free(outline);
    return has_rows;
}

/* Adds the id of each graph that has rows. */
static void run_catalogue(const char *path, KyText *drawn)
{
    KyTrace *trace = ky_import_file(path, NULL, NULL, NULL);
    assert_non_null(trace);
    KyTable *table = NULL;
    KyQuery opened_for = {0};
    const KyGraphEntry *graph;
    for (size_t i = 0; (graph = ky_catalogue_at(i)); i++) {
        KyPanelView view;
        init_view(&view, graph->id);
        if (!table || !ky_analysis_can_reuse(&opened_for, &view.query)) {
            ky_table_free(table);
            ky_query_clear(&opened_for);
            ky_view_query(&view, KY_ALL_TIME, &opened_for);
            table = ky_analysis_open(trace, NULL, &opened_for, NULL);
        }
        if (run_graph(trace, table, &view, graph->id))
            ky_text_printf(drawn, " %s ", graph->id);
        ky_panel_view_clear(&view);
    }
    ky_table_free(table);
    ky_query_clear(&opened_for);
    ky_trace_free(trace);
}

TEST(every_graph_draws_what_its_table_holds_on_real_traces)
{
    KyText drawn = {0};
    char *own = ky_strdup_printf("%s/tests/formats/version-1.etl", getenv("KYMO_SOURCE"));
    run_catalogue(own, &drawn);
    free(own);
    run_catalogue(ky_test_shared("corpus/etl/net.4.5.x86.etl.zip"), &drawn);
    run_catalogue(ky_test_shared("corpus/etl/slow-ppt-trace.etl.zip"), &drawn);

    /* None of these traces has the rest, which run on empty tables here. */
    const char *const absent[] = {
        "marks/",          "files/",         "virtual-memory/",      "heap/",
        "cpu-idle/",       "cpu-frequency/", "counters/process-cpu", "counters/working-sets",
        "counters/growing"};
    for (size_t i = 0; ky_catalogue_at(i); i++) {
        bool is_absent = false;
        for (size_t j = 0; j < KY_COUNT_OF(absent); j++)
            is_absent |= ky_has_prefix(ky_catalogue_at(i)->id, absent[j]);
        if (!is_absent)
            assert_contains(drawn.items, ky_catalogue_at(i)->id);
    }
    ky_text_clear(&drawn);
}

TEST(columns_move_across_the_bars_and_the_order_follows)
{
    KyPanelView view;
    const KySchema *schema = init_view(&view, "cpu-sampled/by-process");
    assert_true(ky_view_show_column(&view, schema, "time_ms", NULL));
    assert_false(ky_view_suits_plot(&view, schema, KY_PLOT_POINTS));
    assert_string_equal(spell(&view), "process,stack|count,time_ms|weight_ms-0");
    KyRowPath path = {0};
    ky_row_path_add(&path, "process", "a");
    ky_view_toggle_series(&view, &path, NULL);
    assert_true(ky_view_show_column(&view, schema, "CPU", NULL));
    ky_view_sort_by(&view, schema, 4, KY_ORDER_DEFAULT, true);
    assert_string_equal(spell(&view), "process,stack|count,time_ms,cpu+1|weight_ms-0");
    assert_true(ky_view_move_column(&view, schema, 4, KY_ZONE_KEYS, 1, NULL));
    assert_true(view.has_chosen_series);
    assert_true(ky_view_move_column(&view, schema, 1, KY_ZONE_KEYS, 0, NULL));
    assert_false(view.has_chosen_series);
    ky_view_toggle_series(&view, &path, NULL); /* a row of the keys before */
    ky_view_drop_stray_series(&view, schema);
    assert_false(view.has_chosen_series);
    ky_view_sort_by(&view, schema, 0, KY_ORDER_DEFAULT, true);
    assert_string_equal(spell(&view), "cpu-1,process,stack|count,time_ms|weight_ms-0");

    KyError error;
    assert_false(ky_view_move_column(&view, schema, 1, KY_ZONE_GRAPHED, 0, &error));
    assert_contains(error.message, "process is not a number");
    assert_false(ky_view_move_column(&view, schema, 3, KY_ZONE_KEYS, 0, &error));
    assert_false(ky_view_can_aggregate(&view, schema, 0, KY_AGGREGATE_MAX));
    assert_true(ky_view_hide_column(&view, schema, 5, NULL));
    assert_string_equal(spell(&view), "cpu-0,process,stack|count,time_ms");
    assert_int_equal(view.plot, KY_PLOT_GANTT);
    assert_true(ky_view_move_column(&view, schema, 3, KY_ZONE_GRAPHED, 9, NULL));
    assert_string_equal(spell(&view), "cpu-0,process,stack|time_ms|count");
    assert_int_equal(view.plot, KY_PLOT_LINES);
    ky_row_path_clear(&path);
    ky_panel_view_clear(&view);

    schema = init_view(&view, "counters/by-path");
    ky_view_sort_by(&view, schema, 3, KY_ORDER_DEFAULT, false);
    assert_string_equal(spell(&view), "series|count,value,value-0|value");
    assert_true(ky_view_set_aggregate(&view, schema, 3, KY_AGGREGATE_AVG, NULL));
    assert_string_equal(spell(&view), "series|count,value|value-0");
    ky_panel_view_clear(&view);
}

static void edit_at_random(uint64_t *seed, KyPanelView *view, const KySchema *schema)
{
    const size_t shown = ky_test_random(seed, (uint32_t)ky_view_column_count(view));
    const uint32_t choice = ky_test_random(seed, 60);
    switch (ky_test_random(seed, 8)) {
    case 0:
        ky_view_show_column(view, schema, schema->columns[choice % schema->column_count].name,
                            NULL);
        break;
    case 1:
        ky_view_hide_column(view, schema, shown, NULL);
        break;
    case 2:
        ky_view_set_aggregate(view, schema, shown, choice % 6, NULL);
        break;
    case 3:
        ky_view_sort_by(view, schema, shown, choice % 3, choice % 2);
        break;
    case 4:
        ky_view_set_shape(view, schema, choice % 4);
        if (ky_view_suits_plot(view, schema, choice % 5))
            view->plot = choice % 5;
        break;
    default:
        ky_view_move_column(view, schema, shown, choice % 3, choice % 4, NULL);
    }
}

static KyCell read_anything(const KyTable *table, uint32_t row, size_t column)
{
    static const KyCell numbers[] = {KY_NULL, 0, 1, 700, -INT64_MAX, INT64_MAX, 40, 41};
    uint64_t seed = (uint64_t)row * 100 + column;
    const uint32_t choice = ky_test_random(&seed, KY_COUNT_OF(numbers));
    const KyColumnType type = table->schema->columns[column].type;
    if (choice > 0 && (type == KY_COLUMN_TEXT || type == KY_COLUMN_STACK))
        return choice % 2;
    return choice > 0 && type == KY_COLUMN_REAL ? ky_cell_from_real((double)numbers[choice])
                                                : numbers[choice];
}

TEST(any_edits_leave_a_view_that_runs_even_on_absurd_rows)
{
    uint64_t seed = 1;
    for (size_t i = 0; ky_catalogue_at(i); i++) {
        KyPanelView view;
        const KySchema *schema = init_view(&view, ky_catalogue_at(i)->id);
        KySchema absurd = *schema;
        absurd.read = read_anything;
        KyTable *table = KY_NEW(KyTable);
        *table = (KyTable){&absurd, .row_count = 24};
        ky_stacks_add(&table->stacks, ky_stacks_add(&table->stacks, KY_NONE, 0),
                      ky_texts_add(&table->texts, "f"));
        for (int step = 0; step < 25; step++) {
            edit_at_random(&seed, &view, schema);
            const size_t column_count = ky_view_column_count(&view);
            assert_true(ky_view_check(&view, NULL));
            assert_int_equal(ky_view_column_count(&view), column_count);
            const KyPlotRequest request = {{1, 1000}, 30, 2, 0};
            draw(table, &view, &request);
            KyOutline *outline = ky_outline_new(table, &view, request.range, NULL, NULL);
            ky_outline_expand_all(outline, KY_NO_ROW);
            KyText text = {0};
            ky_outline_write_rows(outline, NULL, 0, '\t', &text);
            for (size_t j = 0; ky_outline_row_count(outline) > 0 && j < column_count; j++)
                ky_outline_display(outline, 0, j, &text);
            ky_text_clear(&text);
            ky_outline_free(outline);
        }
        ky_table_free(table);
        ky_panel_view_clear(&view);
    }
}

static void assert_refused(KyPanelView *view, const char *cause)
{
    KyError error;
    assert_false(ky_view_check(view, &error));
    assert_contains(error.message, cause);
}

TEST(a_stored_view_is_completed_or_refused_with_the_cause)
{
    KyPanelView view = {.graphed_count = 1, .frozen_count = 99, .plot = KY_PLOT_FLAME};
    ky_query_init(&view.query, "network");
    ky_query_parse_keys(&view.query, "process,PROCESS", NULL);
    assert_true(ky_view_check(&view, NULL));
    assert_string_equal(spell(&view), "process|count|bytes-0");
    assert_int_equal(view.frozen_count, 3);
    assert_int_equal(view.plot, KY_PLOT_LINES);

    ky_query_parse_columns(&view.query, "remote", NULL);
    assert_refused(&view, "remote is not a number");
    view.overlay = ky_strdup("disk/offset");
    assert_refused(&view, "did you mean 'disk/offsets'");
    KyRowPath path = {0};
    ky_row_path_add(&path, "stack", "main");
    ky_view_toggle_series(&view, &path, NULL);
    assert_refused(&view, "no column 'stack'");
    ky_query_parse_filter(&view.query, "pid = one", NULL);
    assert_refused(&view, "column pid");
    ky_string_set(&view.query.table, "netwrk");
    assert_refused(&view, "did you mean 'network'");
    ky_row_path_clear(&path);
    ky_panel_view_clear(&view);

    KyError error;
    assert_false(
        ky_view_check_rows(&(KyTable){.schema = ky_analysis_find("cpu-idle", NULL)}, &error));
    assert_contains(error.message, "profile power");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_graph_is_valid_as_it_stands_and_every_table_has_one),
        cmocka_unit_test(every_graph_draws_what_its_table_holds_on_real_traces),
        cmocka_unit_test(columns_move_across_the_bars_and_the_order_follows),
        cmocka_unit_test(any_edits_leave_a_view_that_runs_even_on_absurd_rows),
        cmocka_unit_test(a_stored_view_is_completed_or_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
