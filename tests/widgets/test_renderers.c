#include <math.h>

#include "tests/widgets/stage.h"
#include "widgets/curve.h"
#include "widgets/paint.h"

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

static KyGeometry *new_random_geometry(int scale)
{
    const int width = g_test_rand_int_range(1, 50), height = g_test_rand_int_range(1, 40);
    KyGeometry *geometry = ky_geometry_new(width, height, scale);
    for (guint style = 0; style < 3; style++) {
        ky_geometry_set_ink(geometry, ky_ink_for_fill((GdkRGBA){0, 0, 0, 1}, style));
        for (int shape = 0; shape < 2; shape++) {
            const float x = (float)g_test_rand_double_range(-9, width);
            const float y = (float)g_test_rand_double_range(-9, height);
            ky_geometry_add_box(geometry, x, y, x + 18.3f, y + 14.6f);
            ky_geometry_add_marker(geometry, KY_MARKER_DIAMOND, x, y, 4.5f);
        }
    }
    return geometry;
}

/* As span.frag has it. */
static double alpha_at(const KyGeometry *geometry, int x, int y)
{
    const int scale = geometry->scale;
    const int bit = y / scale % KY_HATCH_SIZE * KY_HATCH_SIZE + x / scale % KY_HATCH_SIZE;
    double alpha = 0;
    for (guint i = 0; i < geometry->layers->len; i++) {
        const KyInkLayer *layer = &g_array_index(geometry->layers, KyInkLayer, i);
        const float ink =
            layer->ink.hatch >> bit & 1 ? layer->ink.hatch_alpha : layer->ink.color.alpha;
        for (guint j = layer->first_span; j < layer->first_span + layer->span_count; j++) {
            const KyPixelSpan *span = &geometry->spans[j];
            double cover = 0;
            for (int part = 0; (int)span->x == x && part < KY_STRIPS_PER_PIXEL; part++)
                cover += fmax(fmin(span->bottom[part], y + 1) - fmax(span->top[part], y), 0);
            alpha += (1 - alpha) * ink * cover / KY_STRIPS_PER_PIXEL;
        }
    }
    return alpha;
}

static void assert_pictured(GtkWidget *widget, const KyGeometry *geometry, GskRenderNodeType type)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_NORMAL);
    g_autoptr(GskRenderNode) picture = ky_paint_new_picture(&paint, geometry);
    const int width = geometry->width;
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, geometry->height);
    cairo_surface_set_device_scale(image, geometry->scale, geometry->scale);
    cairo_t *cairo = cairo_create(image);
    if (picture) {
        g_assert_cmpint(gsk_render_node_get_node_type(picture), ==, type);
        gsk_render_node_draw(picture, cairo);
    }
    cairo_destroy(cairo);
    cairo_surface_flush(image);
    const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(image);
    for (int i = 0; i < width * geometry->height; i++)
        g_assert_cmpfloat_with_epsilon(pixels[i] >> 24,
                                       255 * alpha_at(geometry, i % width, i / width), 8);
    cairo_surface_destroy(image);
}

static void pictures_of_any_size_and_scale_have_all_their_ink(void)
{
    GtkWidget *under_cairo = stage_show(gtk_label_new(""), 100, 100);
    g_autoptr(GtkWidget) elsewhere = g_object_ref_sink(gtk_label_new(""));
    for (int round = 0; round < 12; round++) {
        g_autoptr(KyGeometry) geometry = new_random_geometry(1 + round % 3);
        assert_pictured(under_cairo, geometry, GSK_CAIRO_NODE);
        assert_pictured(elsewhere, geometry, GSK_TEXTURE_NODE);
    }
}

static void the_even_part_of_a_fill_needs_no_image(void)
{
    GtkWidget *widget = stage_show(gtk_label_new(""), 100, 100);
    for (int round = 0; round < 6; round++) {
        const int scale = 1 + round % 3, has_gap = round / 3;
        g_autoptr(KyGeometry) geometry = ky_geometry_new(30, 40, scale);
        g_autoptr(KyCurve) curve = ky_curve_new((GdkRectangle){2, 3, 26, 34}, scale);
        KyGraphBucket buckets[5];
        for (int i = 0; i < 5; i++) {
            const float value = (float)g_test_rand_double_range(0.4, 1);
            buckets[i] = (KyGraphBucket){2 * i, 2 * i + 2 - has_gap, value, value, value};
        }
        ky_curve_sample(curve, buckets, 5, 0, 10, 1);
        ky_curve_add_small_graph(curve, geometry, (GdkRGBA){0, 0, 0, 1});
        assert_pictured(widget, geometry, has_gap ? GSK_CAIRO_NODE : GSK_CONTAINER_NODE);
    }
}

static void kept_text_follows_the_font(void)
{
    GtkWidget *widget = stage_show(gtk_label_new(""), 100, 100);
    static const char *const fonts[] = {"Sans 10", "Sans 20"};
    int narrower = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(fonts); i++) {
        g_object_set(gtk_settings_get_default(), "gtk-font-name", fonts[i], NULL);
        stage_capture();
        g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_SMALL);
        const int small = ky_paint_text_width(&paint, "The same words");
        g_assert_cmpint(small, >, narrower);
        ky_paint_set_font(&paint, KY_FONT_NORMAL);
        narrower = ky_paint_text_width(&paint, "The same words");
        g_assert_cmpint(narrower, >, small);
    }
    gtk_settings_reset_property(gtk_settings_get_default(), "gtk-font-name");
}

int main(int argc, char **argv)
{
    g_setenv("GDK_SCALE", "2", TRUE);
    g_setenv("GSK_RENDERER", "cairo", TRUE);
    g_setenv("LIBGL_ALWAYS_SOFTWARE", "1", TRUE);
    stage_init(&argc, &argv, "gl");
    ADD_TEST(gl_and_software_draw_the_same_pixels);
    ADD_TEST(emulated_gl_falls_back_to_software);
    ADD_TEST(pictures_of_any_size_and_scale_have_all_their_ink);
    ADD_TEST(the_even_part_of_a_fill_needs_no_image);
    ADD_TEST(kept_text_follows_the_font);
    return g_test_run();
}
