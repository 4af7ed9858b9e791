/* Lanes: where they are, their names, and a Gantt lane's spans and moments. */
#include "widgets/chart/chart_private.h"

#include <math.h>

enum { GAP = 6, MIN_PARTED_WIDTH = 5, MIN_TEXT_DIGITS = 4, MOMENT_RADIUS = 6 };

GdkRectangle ky_chart_lane_area(const KyChart *chart, gsize lane)
{
    int top = (int)((double)lane * chart->lane_height);
    int bottom = (int)((double)(lane + 1) * chart->lane_height);
    return (GdkRectangle){chart->body.x, chart->body.y + top - ky_canvas_get_scroll(&chart->canvas),
                          chart->body.width, MAX(bottom - top, 1)};
}

int ky_chart_find_lane(const KyChart *chart, double y)
{
    y -= chart->body.y;
    if (!ky_chart_has_lanes(chart, KY_CHART_MAIN) || y < 0 || y >= chart->body.height)
        return -1;
    double lane = floor((y + ky_canvas_get_scroll(&chart->canvas)) / chart->lane_height);
    return lane < (double)chart->sets[KY_CHART_MAIN]->data.series_count ? (int)lane : -1;
}

typedef struct {
    gsize first, end;
} Lanes;

static Lanes find_lanes_in_view(const KyChart *chart)
{
    double scroll = ky_canvas_get_scroll(&chart->canvas);
    gsize end = (gsize)ceil((scroll + chart->body.height) / chart->lane_height);
    return (Lanes){(gsize)(scroll / chart->lane_height),
                   MIN(end, chart->sets[KY_CHART_MAIN]->data.series_count)};
}

void ky_chart_draw_lane_names(KyChart *chart, KyPaint *paint)
{
    const KyChartSet *set = chart->sets[KY_CHART_MAIN];
    GdkRectangle body = chart->body;
    Lanes lanes = find_lanes_in_view(chart);
    ky_paint_push_clip(paint, (GdkRectangle){0, body.y, body.x + body.width, body.height});

    /* Threads and paths differ at both ends. */
    pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_MIDDLE);
    for (gsize i = lanes.first; i < lanes.end; i++) {
        const KyChartSeries *series = &set->data.series[i];
        GdkRectangle lane = ky_chart_lane_area(chart, i);
        GdkRectangle row = {2, lane.y, lane.x + lane.width - 2, lane.height};
        if (series->emphasized || i % 2)
            ky_paint_box(paint, row,
                         ky_paint_fade(paint->text, series->emphasized ? 0.12f : 0.035f));
        ky_paint_set_font(paint, series->emphasized ? KY_FONT_SMALL_BOLD : KY_FONT_SMALL);
        ky_paint_text(paint, series->name,
                      (GdkRectangle){GAP + 2, lane.y, lane.x - 2 * GAP - 2, lane.height}, 0,
                      paint->text);
    }
    pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_END);
    ky_paint_set_font(paint, KY_FONT_SMALL);
    gtk_snapshot_pop(paint->snapshot);
}

/* One row of spans and moments. Its box is in the widget's coordinates. */
typedef struct {
    const KyChartSet *set;
    gsize series;
    const KyTimeScale *scale;
    GdkRectangle box;
} Row;

static int bar_inset(const Row *row)
{
    return row->box.height < 4 ? 0 : MAX(row->box.height / 7, 1);
}

static void add_row(const Row *row, KyPaint *paint, KyGeometry *geometry)
{
    GdkRectangle plot = row->scale->area, box;
    float top = (float)(row->box.y - plot.y + bar_inset(row));
    float bottom = top + (float)(row->box.height - 2 * bar_inset(row));
    KyChartItems items = ky_chart_set_find_items(row->set, row->series, row->scale->range);
    GdkRGBA color = ky_chart_series_color(row->set, row->series, paint);

    ky_geometry_set_ink(geometry, (KyInk){.color = color});
    int drawn_to = 0;
    for (const KyChartItem *item = items.first; item < items.end; item++) {
        if (item->start_ns == item->end_ns ||
            !ky_time_scale_box(row->scale, (KyTimelineSpan){item->start_ns, item->end_ns}, &box))
            continue;
        /* A long span gives up its last pixel, to stand apart from one that follows at once. */
        gboolean parted = box.width >= MIN_PARTED_WIDTH && item + 1 < items.end &&
                          item[1].start_ns >= item->end_ns;
        int left = MAX(box.x - plot.x, drawn_to), right = box.x - plot.x + box.width - parted;
        ky_geometry_add_box(geometry, (float)left, top, (float)right, bottom);
        drawn_to = MAX(drawn_to, right);
    }

    /* A rim keeps a diamond apart from a span below it, and from its neighbours. */
    float radius = CLAMP((bottom - top) / 2, 1.5f, MOMENT_RADIUS), middle = (top + bottom) / 2;
    for (int is_rim = radius > 3; is_rim >= 0; is_rim--) {
        ky_geometry_set_ink(geometry, (KyInk){.color = is_rim ? paint->base : color});
        float last_x = -INFINITY;
        for (const KyChartItem *item = items.first; item < items.end; item++) {
            float x = roundf((float)ky_time_scale_offset(row->scale, item->start_ns)) + 0.5f;
            if (item->start_ns != item->end_ns || x < 0 || x < last_x + radius / 2)
                continue;
            last_x = x;
            ky_geometry_add_marker(geometry, KY_MARKER_DIAMOND, x, middle,
                                   radius + 1.5f * (float)is_rim);
        }
    }
}

/* A span's text is inside it, and a moment's follows it as far as the next item. */
static void draw_texts(const Row *row, KyPaint *paint)
{
    KyChartItems items = ky_chart_set_find_items(row->set, row->series, row->scale->range);
    gboolean is_faded = ky_chart_series_color(row->set, row->series, paint).alpha < 1;
    int free_x = 0, plot_right = row->scale->area.x + row->scale->area.width;
    for (const KyChartItem *item = items.first; item < items.end; item++) {
        GdkRectangle box;
        if (!ky_time_scale_box(row->scale, (KyTimelineSpan){item->start_ns, item->end_ns}, &box))
            continue;
        gboolean is_moment = item->start_ns == item->end_ns, is_covered = box.x + 1 < free_x;
        int right = is_moment ? plot_right : box.x + box.width;
        free_x = MAX(free_x, box.x + box.width);
        if (item + 1 < items.end)
            right = MIN(right, ky_time_scale_x(row->scale, item[1].start_ns) -
                                   (item[1].start_ns == item[1].end_ns ? MOMENT_RADIUS : 0));
        int left = box.x + (is_moment ? MOMENT_RADIUS : 0) + 4;
        box = (GdkRectangle){left, row->box.y, right - left - 3, row->box.height};
        if (item->text && !is_covered && box.width >= MIN_TEXT_DIGITS * paint->digit_width)
            ky_paint_text(paint, item->text, box, 0,
                          is_moment || is_faded ? paint->text : paint->base);
    }
}

/* A lane of one span has room for a name that the gutter cuts: in the span, or beside it. */
static void draw_whole_name(const Row *row, KyPaint *paint)
{
    const KyChartSeries *series = &row->set->data.series[row->series];
    const KyChartItem *item = series->items;
    GdkRectangle plot = row->scale->area, box;
    if (series->item_count != 1 || item->text || item->start_ns == item->end_ns ||
        !ky_time_scale_box(row->scale, (KyTimelineSpan){item->start_ns, item->end_ns}, &box) ||
        ky_paint_text_width(paint, series->name) <= plot.x - 2 * GAP - 2)
        return;
    const char *name = series->name + strspn(series->name, " ");
    int left_room = box.x - plot.x, right_room = plot.x + plot.width - box.x - box.width;
    int wanted = MIN(ky_paint_text_width(paint, name) + 2 * GAP, MAX(left_room, right_room));
    gboolean is_inside = box.width >= wanted, is_left = !is_inside && right_room < wanted;
    gboolean is_faded = ky_chart_series_color(row->set, row->series, paint).alpha < 1;
    if (is_left)
        box = (GdkRectangle){.x = plot.x, .width = left_room};
    else if (!is_inside)
        box = (GdkRectangle){.x = box.x + box.width, .width = right_room};
    ky_paint_text(paint, name,
                  (GdkRectangle){box.x + GAP, row->box.y, box.width - 2 * GAP, row->box.height},
                  is_left ? 1.0f : 0.0f,
                  !is_inside ? paint->dim
                  : is_faded ? paint->text
                             : paint->base);
}

void ky_chart_draw_lanes(KyChart *chart, KyPaint *paint)
{
    const KyChartSet *set = chart->sets[KY_CHART_MAIN];
    const KyTimeScale *scale = &chart->control.scale;
    gboolean are_threads = set->data.kind == KY_CHART_THREADS;
    Lanes lanes = find_lanes_in_view(chart);
    g_autoptr(KyGeometry) geometry =
        ky_geometry_new(scale->area.width, scale->area.height, paint->scale);
    for (gsize i = lanes.first; i < lanes.end; i++) {
        Row row = {set, i, scale, ky_chart_lane_area(chart, i)};
        if (are_threads)
            ky_chart_add_thread(chart, i, row.box, paint, geometry);
        else
            add_row(&row, paint, geometry);
    }
    if (!chart->is_thumbnail)
        ky_chart_add_arrows(chart, paint, geometry);

    ky_paint_push_clip(paint, chart->body);
    ky_paint_geometry(paint, geometry, scale->area.x, scale->area.y);
    for (gsize i = lanes.first; i < lanes.end && !are_threads && !chart->is_thumbnail; i++) {
        Row row = {set, i, scale, ky_chart_lane_area(chart, i)};
        draw_texts(&row, paint);
        draw_whole_name(&row, paint);
    }
    gtk_snapshot_pop(paint->snapshot);
}

/* Lines down from a few moments, such as marks, tie them to the data. From many they hide it. */
static void draw_drop_lines(const Row *row, KyPaint *paint, GdkRectangle body)
{
    KyChartItems items = ky_chart_set_find_items(row->set, row->series, row->scale->range);
    GdkRGBA color = ky_paint_fade(ky_chart_series_color(row->set, row->series, paint), 0.6f);
    if (items.end - items.first > body.width / 30)
        return;
    for (const KyChartItem *item = items.first; item < items.end; item++) {
        GdkRectangle line;
        if (item->start_ns == item->end_ns &&
            ky_time_scale_box(row->scale, (KyTimelineSpan){item->start_ns, item->end_ns}, &line))
            ky_paint_box(paint, (GdkRectangle){line.x, body.y, 1, body.height}, color);
    }
}

void ky_chart_draw_overlay_strip(KyChart *chart, KyPaint *paint)
{
    Row row = {chart->sets[KY_CHART_OVERLAY], 0, &chart->control.scale, chart->control.scale.area};
    gsize count = row.set->data.series_count;
    row.box.height = chart->body.y - row.box.y - 1;
    ky_paint_box(paint, (GdkRectangle){row.box.x, chart->body.y - 1, row.box.width, 1},
                 paint->rule);
    g_autoptr(KyGeometry) geometry = ky_geometry_new(row.box.width, row.box.height, paint->scale);
    for (row.series = 0; row.series < count; row.series++) {
        add_row(&row, paint, geometry);
        if (count <= KY_PALETTE_COLOR_COUNT)
            draw_drop_lines(&row, paint, chart->body);
    }
    ky_paint_geometry(paint, geometry, row.box.x, row.box.y);

    /* The texts of several series would land on each other. */
    row.series = 0;
    if (count == 1)
        draw_texts(&row, paint);
}
