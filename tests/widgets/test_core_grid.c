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
    gtk_test_accessible_assert_property(grid, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, "Core 4: 90%");
}

int main(int argc, char **argv)
{
    stage_init(&argc, &argv, "software");
    ADD_TEST(case_9_256_processors_make_a_readable_heat_map);
    ADD_TEST(sparse_cores_keep_their_numbers);
    return g_test_run();
}
