#include <math.h>

#include "tests/widgets/stage.h"

/* The part of the plot between two fractions of its width, and two percentages. */
static GdkRectangle part(KyGraph *graph, double left, double right, int low, int high)
{
    GdkRectangle plot = ky_graph_get_plot_area(graph);
    return (GdkRectangle){plot.x + (int)(plot.width * left),
                          plot.y + plot.height * (100 - high) / 100,
                          (int)(plot.width * (right - left)), plot.height * (high - low) / 100};
}

static void case_33_one_spike_among_100000_zeros_is_visible(void)
{
    for (KyGraphMode mode = KY_GRAPH_LINE; mode <= KY_GRAPH_STACKED; mode++) {
        g_autoptr(FakeSource) source = fake_source_new(1, 100001);
        fake_source_fill(source, 0, 50123, 50124, 100);
        KyGraph *graph = stage_show_graph(source, mode);
        GdkRectangle top = part(graph, 0.49, 0.51, 90, 99);
        g_assert_cmpint(stage_count_colored(top), >=, top.height);
        g_assert_cmpint(stage_grey_range(top), >, 60);
        g_assert_cmpint(stage_count_colored(part(graph, 0, 0.48, 5, 99)), ==, 0);
        g_assert_cmpuint(source->most_buckets_asked, <=, 600);
    }
}

static void gap_is_empty_and_lone_reading_is_visible(void)
{
    for (KyGraphMode mode = KY_GRAPH_LINE; mode <= KY_GRAPH_STACKED; mode++) {
        g_autoptr(FakeSource) source = fake_source_new(1, 250);
        fake_source_fill(source, 0, 0, 250, 50);
        fake_source_fill(source, 0, 50, 200, NAN);
        fake_source_fill(source, 0, 175, 176, 70);
        KyGraph *graph = stage_show_graph(source, mode);
        g_assert_cmpint(stage_count_colored(part(graph, 0.205, 0.69, -2, 100)), ==, 0);
        g_assert_cmpint(stage_count_colored(part(graph, 0.69, 0.72, 68, 72)), >=, 3);
        g_assert_cmpint(stage_count_colored(part(graph, 0, 0.2, 48, 52)), >, 100);
    }
}

static void stack_adds_up_the_visible_series(void)
{
    g_autoptr(FakeSource) source = fake_source_new(3, 60);
    for (guint i = 0; i < 3; i++)
        fake_source_fill(source, i, 0, 60, 25);
    source->series[2].about.hidden = TRUE;
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_STACKED);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 44, 49)), >, 1000);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 52, 100)), ==, 0);
}

static void bar_shows_the_latest_reading_even_zoomed_out(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 10000);
    fake_source_fill(source, 0, 9999, 10000, 80);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_BARS);
    g_assert_cmpint(stage_count_colored(part(graph, 0.48, 0.52, 74, 79)), >, 100);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 92, 100)), ==, 0);
}

static void bars_are_named_one_by_one_and_a_gap_has_none(void)
{
    g_autoptr(FakeSource) source = fake_source_new(2, 60);
    fake_source_fill(source, 0, 0, 60, 80);
    fake_source_fill(source, 1, 0, 60, 80);
    fake_source_fill(source, 1, 59, 60, NAN);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_BARS);
    g_assert_cmpint(stage_count_colored(part(graph, 0.5, 1, 0, 100)), ==, 0);
    stage_send("key Escape ctrl+Left ctrl+Left");
    assert_takes_text(ky_graph_describe_crosshair(graph), "1:00\n0: 80.0%");

    /* As in a legend, a reading counts once it has been taken. */
    fake_source_fill(source, 0, 29, 30, 20);
    ky_time_view_set_range(source->view, 0, 30 * KY_SECOND_NS + KY_SECOND_NS / 2);
    stage_capture();
    assert_takes_text(ky_graph_describe_crosshair(graph), "0:30\n0: 20.0%");
}

static void a_crowded_crosshair_starts_with_the_pointed_highlighted_and_highest_lines(void)
{
    g_autoptr(FakeSource) source = fake_source_new(40, 60);
    fake_source_fill(source, 20, 0, 60, 90);
    fake_source_fill(source, 30, 0, 60, 50);
    source->series[35].about.highlighted = TRUE;
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    stage_point(part(graph, 0.5, 0.5, 50, 50), "");
    g_autofree char *text = ky_graph_describe_crosshair(graph);
    g_assert_true(g_str_has_prefix(strchr(text, '\n'), "\n30: 50.0%\n35: 0.0%\n20: 90.0%\n0: "));
}

static void highlight_thickens_a_line(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 60);
    fake_source_fill(source, 0, 0, 60, 50);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    int plain = stage_count_colored(part(graph, 0, 1, 45, 55));
    source->series[0].about.highlighted = TRUE;
    ky_graph_source_emit_changed(KY_GRAPH_SOURCE(source), G_MININT64);
    stage_capture();
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 45, 55)), >, plain);
}

static void band_shades_only_its_stretch(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 60);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    int plain = stage_grey(500, 100), outside = stage_grey(100, 100);
    ky_graph_set_bands(graph, &(KyGraphBand){30 * KY_SECOND_NS, G_MAXINT64, "Events lost", TRUE},
                       1);
    stage_capture();
    g_assert_cmpint(stage_grey(500, 100), <, plain - 8);
    g_assert_cmpint(stage_grey(100, 100), ==, outside);
}

static void third_unit_is_scaled_by_a_power_of_ten(void)
{
    g_autoptr(FakeSource) source = fake_source_new(4, 60);
    source->series[1].about.measure = KY_MEASURE_BYTES_PER_SECOND;
    source->series[2].about.measure = source->series[3].about.measure = KY_MEASURE_COUNT;
    fake_source_fill(source, 3, 0, 60, 700);
    fake_source_fill(source, 1, 0, 60, 45e6f);
    fake_source_fill(source, 2, 0, 60, 30000);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    assert_takes_text(ky_graph_describe_scale(graph, 0), "");
    assert_takes_text(ky_graph_describe_scale(graph, 1), "right axis");
    assert_takes_text(ky_graph_describe_scale(graph, 2), "×0.001");
    assert_takes_text(ky_graph_describe_scale(graph, 3), "×0.001");
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 88, 92)), >, 200);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 28, 32)), >, 200);
}

/* The grey of a patch reduced to ink or no ink, so that colour cannot be what differs. */
static void read_shape(GdkRectangle patch, gboolean *shape)
{
    int darkest = 255, range = stage_grey_range(patch);
    for (int i = 0; i < patch.width * patch.height; i++)
        darkest = MIN(darkest, stage_grey(patch.x + i % patch.width, patch.y + i / patch.width));
    for (int i = 0; i < patch.width * patch.height; i++) {
        int grey = stage_grey(patch.x + i % patch.width, patch.y + i / patch.width);
        shape[i] = range > 25 && grey < darkest + range / 2;
    }
}

static void case_39_eight_series_differ_in_grey(void)
{
    enum { COUNT = 8, WIDTH = 64, HEIGHT = 8, AREA = WIDTH * HEIGHT };
    g_autoptr(FakeSource) source = fake_source_new(1, 60);
    fake_source_fill(source, 0, 0, 60, 50);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    GdkRectangle middle = part(graph, 0.5, 0.5, 50, 50);

    for (KyGraphMode mode = KY_GRAPH_LINE; mode <= KY_GRAPH_BARS; mode++) {
        gboolean shapes[COUNT][AREA];
        int top = middle.y + (mode >= KY_GRAPH_STACKED ? 4 : -HEIGHT / 2);
        for (guint style = 0; style < COUNT; style++) {
            source->series[0].about.style = style;
            ky_graph_set_mode(graph, mode);
            stage_capture();
            read_shape((GdkRectangle){middle.x - WIDTH / 2, top, WIDTH, HEIGHT}, shapes[style]);
            for (guint other = 0; other < style; other++) {
                int differing = 0;
                for (int i = 0; i < AREA; i++)
                    differing += shapes[style][i] != shapes[other][i];
                g_assert_cmpint(differing, >=, 8);
            }
        }
    }
}

static void reads_the_source_only_when_the_view_is_affected(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 60);
    ky_time_view_set_range(source->view, 0, 30 * KY_SECOND_NS);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_AREA);
    source->read_count = 0;
    fake_source_fill(source, 0, 59, 60, 10);
    ky_time_view_set_extent(source->view, 0, 61 * KY_SECOND_NS);
    stage_point(part(graph, 0, 1, 0, 100), "");
    g_assert_cmpuint(source->read_count, ==, 0);
    fake_source_fill(source, 0, 10, 11, 10);
    stage_capture();
    g_assert_cmpuint(source->read_count, >, 0);
}

static void pointer_and_keys_move_the_view(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 3600);
    KyTimeView *view = source->view;
    ky_time_view_set_span(view, 60 * KY_SECOND_NS);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);

    stage_point(part(graph, 0.25, 0.25, 0, 100), "mousedown 1");
    stage_point(part(graph, 0.75, 0.75, 0, 100), "mouseup 1");
    g_assert_true(ky_time_view_get_paused(view));
    g_assert_cmpfloat_with_epsilon(ky_time_view_get_end_ns(view) / 1e9, 3570, 0.5);
    stage_send("key Home");
    g_assert_cmpint(ky_time_view_get_start_ns(view), ==, 0);
    stage_send("keydown shift click 5 keyup shift");
    g_assert_cmpint(ky_time_view_get_start_ns(view), ==, 6 * KY_SECOND_NS);
    stage_send("key End click 5");
    g_assert_false(ky_time_view_get_paused(view));
    g_assert_cmpint(ky_time_view_get_start_ns(view), ==, (3600 - 84) * KY_SECOND_NS);
    stage_send("key plus space Escape ctrl+Left");
    g_assert_true(ky_time_view_get_paused(view));
    assert_takes_text(ky_graph_describe_crosshair(graph), "59:59\n0: 0.0%");
}

static void assert_selected(KyTimeView *view, double start_s, double end_s)
{
    gint64 start_ns, end_ns;
    g_assert_true(ky_time_view_get_selection(view, &start_ns, &end_ns));
    g_assert_cmpfloat_with_epsilon(start_ns / 1e9, start_s, 0.3);
    g_assert_cmpfloat_with_epsilon(end_ns / 1e9, end_s, 0.3);
}

static KyGraph *show_selectable(FakeSource *source)
{
    ky_time_view_set_span(source->view, 60 * KY_SECOND_NS);
    ky_time_view_set_extent(source->view, 0, 100 * KY_SECOND_NS);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    g_object_set(graph, "selectable", TRUE, NULL);
    return graph;
}

static void a_selection_stays_on_its_times_while_the_view_goes_on(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 200);
    KyTimeView *view = source->view;
    KyGraph *graph = show_selectable(source);
    stage_point(part(graph, 0.5, 0.5, 0, 100), "mousedown 1");
    ky_time_view_set_extent(view, 0, 106 * KY_SECOND_NS);
    stage_point(part(graph, 0.2, 0.2, 0, 100), "");
    g_assert_true(ky_time_view_is_dragging_selection(view));
    stage_send("mouseup 1");
    g_assert_false(ky_time_view_is_dragging_selection(view) || ky_time_view_get_paused(view));
    assert_selected(view, 58, 70);

    stage_point(part(graph, 0.4, 0.4, 0, 100), "mousedown 1");
    stage_point(part(graph, 0.6, 0.6, 0, 100), "mouseup 1");
    assert_selected(view, 58, 82);
    stage_point(part(graph, 0.5, 0.5, -4, -4), "mousedown 1");
    stage_point(part(graph, 0.7, 0.7, -4, -4), "mouseup 1");
    g_assert_cmpfloat_with_epsilon(ky_time_view_get_end_ns(view) / 1e9, 94, 0.3);
    assert_selected(view, 58, 82);
    stage_capture();
    g_assert_cmpint(stage_count_colored(part(graph, 0.39, 0.41, 50, 90)), >, 50);
    g_assert_cmpint(stage_count_colored(part(graph, 0.1, 0.39, 50, 90)), ==, 0);

    gint64 start_ns, end_ns;
    stage_point(part(graph, 0.1, 0.1, 0, 100), "click 1");
    g_assert_false(ky_time_view_get_selection(view, &start_ns, &end_ns));
}

static void keys_select_from_the_end_or_from_the_crosshair(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 200);
    KyTimeView *view = source->view;
    show_selectable(source);
    stage_send("mousemove 0 0 key shift+Left shift+Left shift+Left shift+Right");
    assert_selected(view, 98, 100);
    stage_send("key ctrl+Left ctrl+Left ctrl+Left ctrl+Left shift+Left shift+Left");
    assert_selected(view, 94.5, 96.5);
    g_assert_false(ky_time_view_get_paused(view));
    stage_send("key Page_Up Escape");
    gint64 start_ns, end_ns;
    g_assert_false(ky_time_view_get_selection(view, &start_ns, &end_ns));
    g_assert_cmpint(ky_time_view_get_start_ns(view), ==, 0);
}

static void reach_is_underlined(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 200);
    KyGraph *graph = show_selectable(source);
    g_object_set(graph, "show-legend", TRUE, NULL);
    ky_graph_set_reach(graph, 70 * KY_SECOND_NS, G_MAXINT64, "Stacks");
    stage_capture();
    GdkRectangle line = part(graph, 0, 0.49, 0, 0);
    line.y += 2;
    line.height = 2;
    g_assert_cmpint(stage_count_colored(line), ==, 0);
    line.x += line.width + 15;
    g_assert_cmpint(stage_count_colored(line), >, line.width);
}

static void empty_graph_says_so(void)
{
    KyGraph *graph = stage_show(ky_graph_new(NULL, NULL), 600, 300);
    g_assert_cmpint(stage_grey_range(part(graph, 0.4, 0.6, 40, 60)), >, 100);
    gtk_test_accessible_assert_role(graph, GTK_ACCESSIBLE_ROLE_IMG);
    g_object_set(graph, "title", "CPU", NULL);
    gtk_test_accessible_assert_property(graph, GTK_ACCESSIBLE_PROPERTY_LABEL, "CPU");
}

static void failed_gl_falls_back_to_software(void)
{
    /* GTK was started with GL turned off, so no context can be made. */
    g_autoptr(FakeSource) source = fake_source_new(1, 60);
    g_setenv("KYMO_RENDERER", "gl", TRUE);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    g_setenv("KYMO_RENDERER", "software", TRUE);
    g_assert_cmpint(ky_graph_get_renderer(graph), ==, KY_RENDERER_SOFTWARE);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, -2, 2)), >, 500);
}

static void distribution_shows_rare_values_and_percentiles(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 1000);
    fake_source_fill(source, 0, 0, 60, 50);
    fake_source_fill(source, 0, 500, 501, 100);
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_DISTRIBUTION);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 0.03, 10, 80)), >, 1000);
    g_assert_cmpint(stage_count_colored(part(graph, 0.05, 0.48, 0, 80)), ==, 0);
    g_assert_cmpint(stage_count_colored(part(graph, 0.97, 1, 0, 80)), >, 10);
    g_autofree char *text = ky_graph_describe_crosshair(graph);
    g_assert_true(g_str_has_suffix(text, ": p50 0.0% · p90 0.0% · p95 50.0% · p99 50.0%"));

    /* A key can come before the frame that shows another mode. */
    stage_point(part(graph, 0.75, 0.75, 50, 50), "");
    ky_graph_set_mode(graph, KY_GRAPH_LINE);
    g_autofree char *values = ky_graph_describe_crosshair(graph);
    g_assert_true(g_str_has_suffix(values, "\n0: 0.0%"));
}

static void note_pick(guint *picked, guint index)
{
    *picked = index;
}

static void scale_and_range_place_lines_that_can_be_picked_and_zoomed_into(void)
{
    g_autoptr(FakeSource) source = fake_source_new(2, 100);
    fake_source_fill(source, 0, 0, 100, 45);
    fake_source_fill(source, 1, 0, 100, 5500);
    source->series[1].about.measure = KY_MEASURE_BYTES;
    source->series[1].about.scale = 0.01;
    KyGraph *graph = stage_show_graph(source, KY_GRAPH_LINE);
    ky_graph_set_range(graph, 40, 60);
    stage_capture();
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 23, 27)), >, 300);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 73, 77)), >, 300);
    g_assert_cmpint(stage_count_colored(part(graph, 0, 1, 30, 70)), ==, 0);

    guint picked = 0;
    g_signal_connect_swapped(graph, "series-picked", G_CALLBACK(note_pick), &picked);
    stage_point(part(graph, 0.5, 0.5, 74, 76), "click 1");
    g_assert_cmpuint(picked, ==, 1);
    stage_point(part(graph, 0.2, 0.2, 50, 50), "keydown shift mousedown 1");
    stage_point(part(graph, 0.4, 0.4, 50, 50), "mouseup 1 keyup shift");
    g_assert_cmpfloat_with_epsilon(ky_time_view_get_start_ns(source->view), 20e9, 1e9);
    g_assert_cmpfloat_with_epsilon(ky_time_view_get_end_ns(source->view), 40e9, 1e9);
    g_signal_handlers_disconnect_by_data(graph, &picked);
}

int main(int argc, char **argv)
{
    stage_init(&argc, &argv, "software");
    ADD_TEST(case_33_one_spike_among_100000_zeros_is_visible);
    ADD_TEST(gap_is_empty_and_lone_reading_is_visible);
    ADD_TEST(stack_adds_up_the_visible_series);
    ADD_TEST(bar_shows_the_latest_reading_even_zoomed_out);
    ADD_TEST(bars_are_named_one_by_one_and_a_gap_has_none);
    ADD_TEST(a_crowded_crosshair_starts_with_the_pointed_highlighted_and_highest_lines);
    ADD_TEST(highlight_thickens_a_line);
    ADD_TEST(band_shades_only_its_stretch);
    ADD_TEST(third_unit_is_scaled_by_a_power_of_ten);
    ADD_TEST(case_39_eight_series_differ_in_grey);
    ADD_TEST(empty_graph_says_so);
    ADD_TEST(failed_gl_falls_back_to_software);
    ADD_TEST(reads_the_source_only_when_the_view_is_affected);
    ADD_TEST(distribution_shows_rare_values_and_percentiles);
    ADD_TEST(scale_and_range_place_lines_that_can_be_picked_and_zoomed_into);
    ADD_TEST(pointer_and_keys_move_the_view);
    ADD_TEST(a_selection_stays_on_its_times_while_the_view_goes_on);
    ADD_TEST(keys_select_from_the_end_or_from_the_crosshair);
    ADD_TEST(reach_is_underlined);
    return g_test_run();
}
