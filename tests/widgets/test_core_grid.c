#include <math.h>

#include "tests/widgets/stage.h"

static void case_9_256_processors_make_a_readable_heat_map(void)
{
    g_autoptr(FakeSource) source = fake_source_new(256, 60);
    for (guint i = 0; i < 256; i++)
        fake_source_fill(source, i, 59, 60, (float)(i % 5 * 25));
    KyCoreGrid *grid = stage_show_grid(source);

    int previous_grey = 0;
    for (guint i = 0; i < 256; i++) {
        GdkRectangle cell = ky_core_grid_get_cell_area(grid, i);
        g_assert_cmpint(cell.width, >=, 20);
        g_assert_cmpint(cell.height, >=, 12);
        g_assert_cmpint(stage_grey_range(cell), >, 70); /* its number */
        int grey = stage_grey(cell.x + 1, cell.y + 1);
        if (i % 5 > 0)
            g_assert_cmpint(grey, <, previous_grey - 25);
        previous_grey = grey;
    }
    stage_point(ky_core_grid_get_cell_area(grid, 203), "");
    assert_takes_text(ky_core_grid_describe_picked(grid), "Core 203: 75%");
}

static void sparse_cores_keep_their_numbers(void)
{
    g_autoptr(FakeSource) source = fake_source_new(4, 60);
    fake_source_rename(source, 2, "4");
    fake_source_rename(source, 3, "5");
    fake_source_fill(source, 2, 0, 60, 90);
    fake_source_fill(source, 3, 30, 60, NAN);
    KyCoreGrid *grid = stage_show_grid(source);
    g_assert_cmpint(stage_count_colored(ky_core_grid_get_cell_area(grid, 2)), >,
                    5 * stage_count_colored(ky_core_grid_get_cell_area(grid, 1)));

    stage_point(ky_core_grid_get_cell_area(grid, 0), "key End");
    assert_takes_text(ky_core_grid_describe_picked(grid), "Core 5: –");
    stage_send("key Left");
    gtk_test_accessible_assert_property(grid, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                        "Core 4 at 0:29: 90%");
}

static char *tell_second(KyCoreGrid *grid G_GNUC_UNUSED, guint index, gint64 time_ns)
{
    return g_strdup_printf("series %u\nsecond %d", index, (int)(time_ns / KY_SECOND_NS));
}

static void a_time_is_picked_by_pointer_and_by_keys(void)
{
    g_autoptr(FakeSource) source = fake_source_new(2, 61);
    fake_source_fill(source, 1, 30, 31, 80);
    KyCoreGrid *grid = stage_show_grid(source);
    g_signal_connect(grid, "describe-time", G_CALLBACK(tell_second), NULL);
    stage_point(ky_core_grid_get_cell_area(grid, 1), "");
    assert_takes_text(ky_core_grid_describe_crosshair(grid),
                      "Core 1 at 0:30: 80%\nseries 1\nsecond 30");
    stage_send("key ctrl+Left Left");
    assert_takes_text(ky_core_grid_describe_crosshair(grid),
                      "Core 0 at 0:29: 0%\nseries 0\nsecond 29");
}

static void a_drag_in_a_core_selects_its_time(void)
{
    g_autoptr(FakeSource) source = fake_source_new(2, 60);
    KyCoreGrid *grid = stage_show_grid(source);
    g_object_set(grid, "selectable", TRUE, NULL);
    stage_point(ky_core_grid_get_cell_area(grid, 0), "mousedown 1");
    stage_point(ky_core_grid_get_cell_area(grid, 1), "mouseup 1");
    gint64 start_ns, end_ns;
    g_assert_true(ky_time_view_get_selection(source->view, &start_ns, &end_ns));
    g_assert_cmpfloat_with_epsilon(start_ns / 1e9, 30, 0.3);
    g_assert_cmpint(end_ns, ==, 60 * KY_SECOND_NS);
    stage_send("key Escape");
    g_assert_false(ky_time_view_get_selection(source->view, &start_ns, &end_ns));
}

int main(int argc, char **argv)
{
    stage_init(&argc, &argv, "software");
    ADD_TEST(case_9_256_processors_make_a_readable_heat_map);
    ADD_TEST(sparse_cores_keep_their_numbers);
    ADD_TEST(a_time_is_picked_by_pointer_and_by_keys);
    ADD_TEST(a_drag_in_a_core_selects_its_time);
    return g_test_run();
}
