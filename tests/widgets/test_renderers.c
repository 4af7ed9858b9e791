#include <math.h>

#include "tests/widgets/stage.h"

static KyGraph *show_with(const char *renderer, FakeSource *source, KyGraphMode mode)
{
    g_setenv("KYMO_RENDERER", renderer, TRUE);
    return stage_show_graph(source, mode);
}

static void gl_and_software_draw_the_same_pixels(void)
{
    g_autoptr(FakeSource) source = fake_source_new(8, 600);
    for (guint i = 0; i < 8 * 600; i++)
        source->series[i / 600].values[i % 600] = 7 + 6 * sinf((float)i / 9);
    fake_source_fill(source, 1, 200, 260, NAN);

    for (KyGraphMode mode = KY_GRAPH_LINE; mode <= KY_GRAPH_BARS; mode++) {
        KyGraph *graph = show_with("software", source, mode);
        g_assert_cmpint(ky_graph_get_renderer(graph), ==, KY_RENDERER_SOFTWARE);
        int scale = gtk_widget_get_scale_factor(GTK_WIDGET(graph));
        int width = 600 * scale, count = width * 300 * scale;
        g_autofree guint32 *expected = g_new(guint32, count);
        for (int i = 0; i < count; i++)
            expected[i] = stage_pixel(i % width, i / width);

        graph = show_with("gl", source, mode);
        g_assert_cmpint(ky_graph_get_renderer(graph), ==, KY_RENDERER_GL);
        g_assert_cmpint(stage_count_colored((GdkRectangle){0, 0, width, count / width}), >, 2000);
        int worst = 0;
        for (int i = 0; i < count; i++) {
            guint32 pixel = stage_pixel(i % width, i / width);
            for (int shift = 0; shift < 24; shift += 8)
                worst = MAX(worst,
                            abs((int)(pixel >> shift & 0xff) - (int)(expected[i] >> shift & 0xff)));
        }
        g_test_message("mode %d differs by at most %d of 255", mode, worst);
        g_assert_cmpint(worst, <=, 8);
    }
}

static void emulated_gl_falls_back_to_software(void)
{
    g_autoptr(FakeSource) source = fake_source_new(1, 60);
    g_setenv("KYMO_RENDERER", "gl", TRUE);
    GtkWidget *graph = ky_graph_new(KY_GRAPH_SOURCE(source), source->view);

    /* As on a machine whose GPU device turns out to be driven by llvmpipe. */
    g_unsetenv("KYMO_RENDERER");
    stage_show(graph, 600, 300);
    g_assert_cmpint(ky_graph_get_renderer(KY_GRAPH(graph)), ==, KY_RENDERER_SOFTWARE);
    g_assert_cmpint(stage_count_colored((GdkRectangle){0, 0, 600, 600}), >, 500);
    g_assert_cmpint(ky_renderer_choose(), ==, KY_RENDERER_SOFTWARE);
    g_assert_true(ky_renderer_accepts_driver("AMD Radeon RX 6600"));
}

int main(int argc, char **argv)
{
    g_setenv("GDK_SCALE", "2", TRUE);
    g_setenv("GSK_RENDERER", "cairo", TRUE);
    g_setenv("LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
    stage_init(&argc, &argv, "gl");
    ADD_TEST(gl_and_software_draw_the_same_pixels);
    ADD_TEST(emulated_gl_falls_back_to_software);
    return g_test_run();
}
