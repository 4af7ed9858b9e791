#include "tests/widgets/stage.h"

static GtkWidget *window;
static cairo_surface_t *picture;
static gboolean fence_seen;

void stage_init(int *argc, char ***argv, const char *renderer)
{
    g_setenv("KYMO_RENDERER", renderer, TRUE);
    g_unsetenv("GTK_THEME");
    ky_renderer_prepare_gtk();
    gtk_test_init(argc, argv, NULL);
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE,
                 "gtk-double-click-time", 5000, NULL);
}

static void set_flag(gboolean *flag)
{
    *flag = TRUE;
}

static void wait_for_frame(void)
{
    gboolean painted = FALSE;
    GdkFrameClock *clock = gtk_widget_get_frame_clock(window);
    gulong handler = g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(set_flag), &painted);
    gtk_widget_queue_draw(window);
    WAIT_UNTIL(painted);
    g_signal_handler_disconnect(clock, handler);
}

static gboolean on_key(GtkEventController *controller G_GNUC_UNUSED, guint key)
{
    fence_seen |= key == GDK_KEY_F9;
    return key == GDK_KEY_F9;
}

gpointer stage_show(GtkWidget *widget, int width, int height)
{
    GtkWidget *previous = window;
    window = g_object_new(GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", width,
                          "default-height", height, "child", widget, NULL);
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect(keys, "key-pressed", G_CALLBACK(on_key), NULL);
    gtk_widget_add_controller(window, keys);
    gtk_window_present(GTK_WINDOW(window));
    if (previous)
        gtk_window_destroy(GTK_WINDOW(previous));
    WAIT_UNTIL(gtk_widget_get_width(widget) == width);
    stage_capture();
    return widget;
}

KyGraph *stage_show_graph(FakeSource *source, KyGraphMode mode)
{
    KyGraph *graph = KY_GRAPH(ky_graph_new(KY_GRAPH_SOURCE(source), source->view));
    ky_graph_set_mode(graph, mode);
    ky_graph_set_maximum(graph, KY_MEASURE_PERCENT, 100);
    return stage_show(GTK_WIDGET(graph), 600, 300);
}

void stage_capture(void)
{
    wait_for_frame();
    int width = gtk_widget_get_width(window), height = gtk_widget_get_height(window);
    int scale = gtk_widget_get_scale_factor(window);
    g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(window);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    gdk_paintable_snapshot(paintable, snapshot, width, height);
    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);

    cairo_surface_destroy(picture);
    picture = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * scale, height * scale);
    cairo_surface_set_device_scale(picture, scale, scale);
    cairo_t *cairo = cairo_create(picture);
    gsk_render_node_draw(node, cairo);
    cairo_destroy(cairo);
    cairo_surface_flush(picture);
}

guint32 stage_pixel(int x, int y)
{
    g_assert_true(x >= 0 && x < cairo_image_surface_get_width(picture));
    g_assert_true(y >= 0 && y < cairo_image_surface_get_height(picture));
    const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(picture);
    return pixels[y * cairo_image_surface_get_width(picture) + x] & 0xffffff;
}

int stage_grey(int x, int y)
{
    int pixel = (int)stage_pixel(x, y);
    return (54 * (pixel >> 16) + 183 * (pixel >> 8 & 0xff) + 19 * (pixel & 0xff)) / 256;
}

int stage_grey_range(GdkRectangle area)
{
    int darkest = 255, lightest = 0;
    for (int i = 0; i < area.width * area.height; i++) {
        int grey = stage_grey(area.x + i % area.width, area.y + i / area.width);
        darkest = MIN(darkest, grey);
        lightest = MAX(lightest, grey);
    }
    return lightest - darkest;
}

int stage_count_colored(GdkRectangle area)
{
    int count = 0;
    for (int i = 0; i < area.width * area.height; i++) {
        int pixel = (int)stage_pixel(area.x + i % area.width, area.y + i / area.width);
        count += ABS((pixel >> 16) - (pixel & 0xff)) > 30;
    }
    return count;
}

void stage_send(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *commands = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* Events arrive in order, so one more key press tells when the others have been handled. */
    g_autofree char *line = g_strdup_printf("xdotool %s key F9", commands);
    int status = -1;
    fence_seen = FALSE;
    g_assert_true(g_spawn_command_line_sync(line, NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    WAIT_UNTIL(fence_seen);
    stage_capture();
}

void stage_point(GdkRectangle area, const char *commands)
{
    int scale = gtk_widget_get_scale_factor(window);
    stage_send("mousemove %d %d %s", (area.x + area.width / 2) * scale,
               (area.y + area.height / 2) * scale, commands);
}

void assert_takes_text(char *actual, const char *expected)
{
    g_assert_cmpstr(actual, ==, expected);
    g_free(actual);
}

KyTableView *stage_show_table(FakeModel *model)
{
    KyTableView *view = KY_TABLE_VIEW(ky_table_view_new(KY_TABLE_MODEL(model)));
    ky_table_view_set_columns(view, fake_columns, FAKE_COLUMN_COUNT);
    stage_show(g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL), 900, 300);
    return view;
}

KyCoreGrid *stage_show_grid(FakeSource *source)
{
    return stage_show(ky_core_grid_new(KY_GRAPH_SOURCE(source), source->view), 900, 150);
}
