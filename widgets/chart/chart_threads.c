/* A thread's lane, the wake-ups between lanes, and the key to both. */
#include "widgets/chart/chart_private.h"

#include <math.h>

#include "widgets/i18n.h"

enum { GAP = 6, ENTRY_GAP = 14, KEY_WIDTH = 18, PIXELS_PER_ARROW = 8, HEAD_LENGTH = 6 };

/* Height and pattern tell the states apart without their colours. */
static const struct {
    const char *name;
    guint style;
    float height; /* of the lane's bar */
    guint64 hatch;
} looks[KY_CHART_STATE_COUNT] = {
    [KY_CHART_RUNNING] = {N_("Running"), 2, 1, 0},
    [KY_CHART_READY] = {N_("Ready"), 1, 0.68f, 0x993366cc993366cc},
    [KY_CHART_BLOCKED] = {N_("Blocked"), 3, 0.32f, 0},
    [KY_CHART_SLEEPING] = {N_("Sleeping"), 7, 0.12f, 0x3333333333333333},
};

const char *ky_chart_state_name(KyChartState state)
{
    return ky_translated(looks[state].name);
}

static KyInk state_ink(KyChartState state, const KyPaint *paint, float alpha)
{
    GdkRGBA color = ky_paint_fade(ky_palette_color(looks[state].style, paint->dark), alpha);
    float ground = state == KY_CHART_SLEEPING ? 0 : looks[state].hatch ? 0.35f : 1;
    return (KyInk){ky_paint_fade(color, ground), looks[state].hatch, color.alpha};
}

static float state_height(KyChartState state, int bar_height)
{
    return fmaxf(roundf(looks[state].height * (float)bar_height), 1);
}

typedef float Shares[KY_CHART_STATE_COUNT];

/* How much of each pixel's time the thread spends in each state. */
static Shares *measure_shares(const KyChart *chart, gsize lane)
{
    const KyTimeScale *scale = &chart->control.scale;
    Shares *shares = g_new0(Shares, (gsize)scale->area.width);
    KyChartItems items = ky_chart_set_find_items(chart->sets[KY_CHART_MAIN], lane, scale->range);
    for (const KyChartItem *item = items.first; item < items.end; item++) {
        double left = ky_time_scale_offset(scale, item->start_ns);
        double right = fmax(ky_time_scale_offset(scale, item->end_ns), left + 1e-3);
        for (int x = (int)fmax(left, 0); x < right && x < scale->area.width; x++)
            shares[x][item->state] += (float)(fmin(right, x + 1) - fmax(left, x));
    }
    return shares;
}

/* A pixel of several states stacks them by their shares, so a thread that runs briefly and often
 * does not look as if it always ran. Any running or waiting for a processor still shows. */
void ky_chart_add_thread(KyChart *chart, gsize lane, GdkRectangle box, KyPaint *paint,
                         KyGeometry *geometry)
{
    const KyChartSet *set = chart->sets[KY_CHART_MAIN];
    int inset = box.height < 4 ? 0 : MAX(box.height / 7, 1), bar_height = box.height - 2 * inset;
    float ground = (float)(box.y - chart->control.scale.area.y + box.height - inset);
    float alpha = ky_chart_series_color(set, lane, paint).alpha;
    g_autofree Shares *shares = measure_shares(chart, lane);
    float *heights = g_new0(float, (gsize)box.width);

    for (int i = KY_CHART_STATE_COUNT; i-- > 0;) {
        KyChartState state = (KyChartState)i;
        float full = state_height(state, bar_height);
        float least = state <= KY_CHART_READY ? fminf(2, full) : 0;
        ky_geometry_set_ink(geometry, state_ink(state, paint, alpha));
        for (int x = 0; x < box.width; x++) {
            if (shares[x][state] <= 0)
                continue;
            float height = CLAMP(shares[x][state] * full, least, full);
            float top = fminf(heights[x] + height, (float)bar_height);
            ky_geometry_add_box(geometry, (float)x, ground - top, (float)x + 1,
                                ground - top + height);
            heights[x] = top;
        }
    }
    g_free(heights);
}

static void add_arrow(KyGeometry *geometry, float x0, float y0, float x1, float y1)
{
    float length = hypotf(x1 - x0, y1 - y0), back_x = (x0 - x1) / length,
          back_y = (y0 - y1) / length;
    ky_geometry_add_marker(geometry, KY_MARKER_CIRCLE, x0, y0, 2.4f);
    ky_geometry_add_segment(geometry, x0, y0, x1 + 2 * back_x, y1 + 2 * back_y, 1);
    float base_x = x1 + HEAD_LENGTH * back_x, base_y = y1 + HEAD_LENGTH * back_y;
    graphene_point_t head[] = {{x1, y1},
                               {base_x + 3 * back_y, base_y - 3 * back_x},
                               {base_x - 3 * back_y, base_y + 3 * back_x}};
    ky_geometry_add_polygon(geometry, head, G_N_ELEMENTS(head));
}

static gboolean is_in_view(const KyChart *chart, const KyChartArrow *arrow)
{
    KyTimelineSpan range = chart->control.scale.range;
    GdkRectangle from = ky_chart_lane_area(chart, arrow->from_lane);
    GdkRectangle to = ky_chart_lane_area(chart, arrow->to_lane);
    return arrow->to_ns >= range.start_ns && arrow->from_ns <= range.end_ns &&
           (gdk_rectangle_intersect(&from, &chart->body, NULL) ||
            gdk_rectangle_intersect(&to, &chart->body, NULL));
}

gboolean ky_chart_arrows_are_crowded(const KyChart *chart)
{
    const KyChartData *data = &chart->sets[KY_CHART_MAIN]->data;
    int room = chart->body.width / PIXELS_PER_ARROW;
    for (gsize i = 0; i < data->arrow_count && room >= 0; i++)
        room -= is_in_view(chart, &data->arrows[i]);
    return room < 0;
}

void ky_chart_add_arrows(KyChart *chart, KyPaint *paint, KyGeometry *geometry)
{
    const KyChartData *data = &chart->sets[KY_CHART_MAIN]->data;
    const KyTimeScale *scale = &chart->control.scale;
    if (ky_chart_arrows_are_crowded(chart))
        return;
    ky_geometry_set_ink(geometry, (KyInk){.color = ky_paint_fade(paint->text, 0.85f)});
    for (gsize i = 0; i < data->arrow_count; i++) {
        const KyChartArrow *arrow = &data->arrows[i];
        if (!is_in_view(chart, arrow))
            continue;
        GdkRectangle from = ky_chart_lane_area(chart, arrow->from_lane);
        GdkRectangle to = ky_chart_lane_area(chart, arrow->to_lane);
        const double distant = 1e5; /* an end beyond this changes nothing that can be seen */
        double x0 = floor(fmax(ky_time_scale_offset(scale, arrow->from_ns), -distant)) + 0.5;
        double x1 = floor(fmin(ky_time_scale_offset(scale, arrow->to_ns), distant)) + 0.5;
        add_arrow(geometry, (float)x0, (float)(from.y - scale->area.y) + (float)from.height / 2,
                  (float)x1, (float)(to.y - scale->area.y) + (float)to.height / 2);
    }
}

/* An entry past the states is that of the arrows. */
static void draw_key_sample(KyPaint *paint, int entry, int x, int y)
{
    const float middle = KY_SWATCH_HEIGHT / 2.0f + 0.5f;
    g_autoptr(KyGeometry) geometry = ky_geometry_new(KEY_WIDTH, KY_SWATCH_HEIGHT, paint->scale);
    if (entry == KY_CHART_STATE_COUNT) {
        ky_geometry_set_ink(geometry, (KyInk){.color = paint->text});
        add_arrow(geometry, 2.5f, middle, KEY_WIDTH, middle);
    } else {
        float height = fmaxf(state_height((KyChartState)entry, KY_SWATCH_HEIGHT), 2);
        ky_geometry_set_ink(geometry, state_ink((KyChartState)entry, paint, 1));
        ky_geometry_add_box(geometry, 0, KY_SWATCH_HEIGHT - height, KEY_WIDTH, KY_SWATCH_HEIGHT);
    }
    ky_paint_geometry(paint, geometry, x, y);
}

int ky_chart_draw_state_key(KyChart *chart, KyPaint *paint, GdkRectangle box)
{
    int used = 0, count = KY_CHART_STATE_COUNT + (chart->sets[KY_CHART_MAIN]->data.arrow_count > 0);
    for (int i = 0; i < count; i++) {
        const char *name = i < KY_CHART_STATE_COUNT             ? ky_translated(looks[i].name)
                           : ky_chart_arrows_are_crowded(chart) ? _("Zoom in for wake-ups")
                                                                : _("Wake-up");
        int width = KEY_WIDTH + GAP + ky_paint_text_width(paint, name);
        if (used + width <= box.width) {
            draw_key_sample(paint, i, box.x + used, box.y + (box.height - KY_SWATCH_HEIGHT) / 2);
            GdkRectangle label = {box.x + used + KEY_WIDTH + GAP, box.y, width, box.height};
            ky_paint_text(paint, name, label, 0, paint->text);
        }
        used += width + ENTRY_GAP;
    }
    return used;
}
