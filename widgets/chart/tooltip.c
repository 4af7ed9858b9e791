#include "widgets/chart/tooltip.h"

#include "widgets/i18n.h"

enum { PADDING = 5, GAP = 8, SWATCH_WIDTH = 18, MAX_NAME_DIGITS = 70, MAX_ROW_COUNT = 14 };

static void clear_row(gpointer element)
{
    KyTooltipRow *row = element;
    g_free(row->name);
    g_free(row->value);
}

GArray *ky_tooltip_new(void)
{
    GArray *tooltip = g_array_new(FALSE, FALSE, sizeof(KyTooltipRow));
    g_array_set_clear_func(tooltip, clear_row);
    return tooltip;
}

KyTooltipRow *ky_tooltip_add(GArray *tooltip, const char *name, char *value)
{
    KyTooltipRow row = {.name = g_utf8_make_valid(name ? name : "", -1), .value = value};
    g_array_append_val(tooltip, row);
    return &g_array_index(tooltip, KyTooltipRow, tooltip->len - 1);
}

static int measure_row(const KyTooltipRow *row, KyPaint *paint)
{
    return (row->has_swatch ? SWATCH_WIDTH + PADDING : 0) +
           MIN(ky_paint_text_width(paint, row->name), MAX_NAME_DIGITS * paint->digit_width) +
           (row->value ? 2 * GAP + ky_paint_text_width(paint, row->value) : 0);
}

static void draw_row(const KyTooltipRow *row, KyPaint *paint, GdkRectangle box)
{
    if (row->has_swatch) {
        ky_paint_swatch(paint, row->swatch, row->style,
                        (GdkRectangle){box.x, box.y, SWATCH_WIDTH, box.height});
        box.x += SWATCH_WIDTH + PADDING;
        box.width -= SWATCH_WIDTH + PADDING;
    }
    if (row->value)
        box.width -= ky_paint_text(paint, row->value, box, 1, paint->text) + GAP;
    ky_paint_text(paint, row->name, box, 0, paint->text);
}

void ky_tooltip_draw(const GArray *tooltip, KyPaint *paint, int x, int y)
{
    if (tooltip->len == 0)
        return;
    int width = gtk_widget_get_width(paint->widget), height = gtk_widget_get_height(paint->widget);
    int row_height = paint->line_height + 1;
    guint room = (guint)CLAMP((height - 2 * PADDING) / row_height, 2, MAX_ROW_COUNT);
    guint shown = tooltip->len > room ? room - 1 : tooltip->len;

    GdkRectangle card = {.height = (int)MIN(tooltip->len, room) * row_height + 2 * PADDING};
    for (guint i = 0; i < shown; i++) {
        ky_paint_set_font(paint, i == 0 ? KY_FONT_SMALL_BOLD : KY_FONT_SMALL);
        int row_width = measure_row(&g_array_index(tooltip, KyTooltipRow, i), paint);
        card.width = MAX(card.width, row_width + 2 * GAP);
    }

    /* It shrinks before it would cover what it describes. */
    int offset = 2 * GAP, right_room = width - x - offset, left_room = x - offset;
    gboolean on_right = card.width <= right_room || right_room >= left_room;
    card.width = MIN(card.width, on_right ? right_room : left_room);
    card.x = on_right ? x + offset : x - offset - card.width;
    card.y = MAX(MIN(y, height - card.height), 0);
    ky_paint_rounded_box(paint, card, 6, paint->base);
    ky_paint_outline(paint, card, 6, 1, ky_paint_fade(paint->text, 0.35f));

    GdkRectangle box = {card.x + GAP, card.y + PADDING, card.width - 2 * GAP, row_height};
    for (guint i = 0; i < shown; i++, box.y += row_height) {
        ky_paint_set_font(paint, i == 0 ? KY_FONT_SMALL_BOLD : KY_FONT_SMALL);
        draw_row(&g_array_index(tooltip, KyTooltipRow, i), paint, box);
    }
    ky_paint_set_font(paint, KY_FONT_SMALL);
    if (shown < tooltip->len) {
        g_autofree char *text = g_strdup_printf(_("+%u more"), tooltip->len - shown);
        ky_paint_text(paint, text, box, 0, paint->dim);
    }
}

char *ky_tooltip_describe(const GArray *tooltip)
{
    if (tooltip->len == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < tooltip->len; i++) {
        const KyTooltipRow *row = &g_array_index(tooltip, KyTooltipRow, i);
        g_string_append_printf(text, "%s%s", i ? "\n" : "", row->name);
        if (row->value)
            g_string_append_printf(text, ": %s", row->value);
    }
    return g_string_free(text, FALSE);
}
