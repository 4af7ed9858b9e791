/* Prints the CPU time of a whole frame of 64 lines: frame kymo|cairo POINTS_A_LINE */
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "ui/counters/series_list.h"

enum { LINE_COUNT = 64, WIDTH = 1400, HEIGHT = 800, WARM_FRAME_COUNT = 3, LEAST_FRAME_COUNT = 3 };

static guint point_count, frame_count;

/* A load that wanders at the same pace on the screen however many points there are, with noise. */
static double value_at(guint line, guint point)
{
    guint64 hash = (line * (guint64)point_count + point) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    hash = (hash ^ hash >> 31) * G_GUINT64_CONSTANT(0xBF58476D1CE4E5B9);
    return 50 + 40 * sin(line + (10.0 + line) * point / point_count) + (double)(hash >> 56) / 25.6 -
           5;
}

static void stroke(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cairo, int width, int height,
                   gpointer values)
{
    const double *value = values;
    for (guint line = 0; line < LINE_COUNT; line++) {
        cairo_set_source_rgb(cairo, (line & 3) / 4.0, (line >> 2 & 3) / 4.0, (line >> 4) / 4.0);
        for (guint point = 0; point < point_count; point++)
            cairo_line_to(cairo, (double)width * point / point_count, height * *value++ / 100);
        cairo_set_line_width(cairo, 1.5);
        cairo_stroke(cairo);
    }
}

static GtkWidget *new_drawing(void)
{
    double *values = g_new(double, (gsize)LINE_COUNT *point_count);
    for (guint i = 0; i < LINE_COUNT * point_count; i++)
        values[i] = value_at(i / point_count, i % point_count);
    GtkWidget *area = gtk_drawing_area_new();
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), stroke, values, g_free);
    return area;
}

static KyTimeView *view;
static KySeriesList *list;
static KySeriesItem items[LINE_COUNT];

static GtkWidget *new_graph(void)
{
    for (guint line = 0; line < LINE_COUNT; line++) {
        KyHistory *history = ky_history_new(KY_HISTORY_LIVE_CAPACITY);
        for (guint point = 0; point < point_count; point++)
            ky_history_add(history, point * KY_SECOND_NS, (point + 1) * KY_SECOND_NS,
                           value_at(line, point));
        items[line] = (KySeriesItem){line, "line", KY_COUNTER_PERCENT, .history = history};
    }
    view = ky_time_view_new();
    ky_time_view_set_finished(view, 0, point_count * KY_SECOND_NS, 0);
    list = ky_series_list_new(view, 0);
    return ky_graph_new(KY_GRAPH_SOURCE(list), view);
}

static void count_frame(void)
{
    frame_count++;
}

/* All of the data is new each time, so that nothing is drawn from a cache. */
static void draw(GtkWidget *widget)
{
    if (list)
        ky_series_list_replace(list, items, LINE_COUNT, G_MININT64);
    gtk_widget_queue_draw(widget);
    for (const guint before = frame_count; frame_count == before;)
        g_main_context_iteration(NULL, TRUE);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: frame kymo|cairo POINTS_A_LINE\n", stderr);
        return 2;
    }
    point_count = (guint)g_ascii_strtoull(argv[2], NULL, 10);
    ky_renderer_prepare_gtk();
    gtk_init();
    GtkWidget *window = gtk_window_new();
    GtkWidget *widget = g_str_equal(argv[1], "cairo") ? new_drawing() : new_graph();
    gtk_window_set_decorated(GTK_WINDOW(window), FALSE);
    gtk_window_set_default_size(GTK_WINDOW(window), WIDTH, HEIGHT);
    gtk_window_set_child(GTK_WINDOW(window), widget);
    gtk_window_present(GTK_WINDOW(window));
    g_signal_connect(gtk_widget_get_frame_clock(window), "after-paint", count_frame, NULL);
    for (int i = 0; i < WARM_FRAME_COUNT; i++)
        draw(widget);

    const int64_t start_ns = ky_own_cpu_ns();
    frame_count = 0;
    while (frame_count < LEAST_FRAME_COUNT || ky_own_cpu_ns() - start_ns < KY_SECOND_NS)
        draw(widget);
    printf("frame_ms %f\n", (double)(ky_own_cpu_ns() - start_ns) / 1e6 / frame_count);
    return 0;
}
