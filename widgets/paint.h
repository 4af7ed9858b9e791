/* Text, boxes and swatches in the theme's colours, for one snapshot. Private to widgets/. */
#pragma once

#include "widgets/geometry.h"
#include "widgets/shaped_texts.h"

typedef enum { KY_FONT_NORMAL, KY_FONT_BOLD, KY_FONT_SMALL, KY_FONT_SMALL_BOLD } KyFont;

typedef struct {
    GtkWidget *widget;
    GtkSnapshot *snapshot;
    PangoLayout *layout; /* the model for text; only how it ellipsises may be changed */
    KyShapedTexts *texts;
    KyFont font;
    GdkRGBA text, dim, rule, base, accent, accent_text, warning;
    gboolean dark;
    int scale;
    int line_height, digit_width; /* of the current font */
} KyPaint;

typedef enum {
    KY_SWATCH_LINE,
    KY_SWATCH_UNBROKEN_LINE,
    KY_SWATCH_FILL,
    KY_SWATCH_SOLID,
    KY_SWATCH_MARKER,
} KySwatch;

enum { KY_SWATCH_WIDTH = 30, KY_SWATCH_HEIGHT = 12 };

/* Without a snapshot it can only measure. Figures are tabular in every font. */
KyPaint ky_paint_begin(GtkWidget *widget, GtkSnapshot *snapshot, KyFont font);
void ky_paint_end(KyPaint *paint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KyPaint, ky_paint_end)

void ky_paint_set_font(KyPaint *paint, KyFont font);
GdkRGBA ky_paint_fade(GdkRGBA color, float alpha);

int ky_paint_text_width(KyPaint *paint, const char *text);

/* One line of plain text, ellipsised to the box and centred in its height. An align of 0 is left
 * and 1 is right. Returns the width drawn. */
int ky_paint_text(KyPaint *paint, const char *text, GdkRectangle box, float align, GdkRGBA color);

/* Wrapped and centred, for an empty state. */
void ky_paint_message(KyPaint *paint, const char *text, GdkRectangle box);

void ky_paint_box(KyPaint *paint, GdkRectangle box, GdkRGBA color);
void ky_paint_rounded_box(KyPaint *paint, GdkRectangle box, float radius, GdkRGBA color);
void ky_paint_outline(KyPaint *paint, GdkRectangle box, float radius, float width, GdkRGBA color);

/* Until gtk_snapshot_pop(). */
void ky_paint_push_clip(KyPaint *paint, GdkRectangle box);

/* Draws a ring only if the widget has the focus and the keyboard is in use. */
void ky_paint_focus(KyPaint *paint, GdkRectangle box);

/* A cairo node that shows the image pixel for pixel. */
GskRenderNode *ky_paint_new_image_node(cairo_surface_t *image, const graphene_rect_t *bounds);

/* Draws in software. A picture can be kept, and is NULL if there is nothing in it. */
GskRenderNode *ky_paint_new_picture(KyPaint *paint, const KyGeometry *geometry);
void ky_paint_picture(KyPaint *paint, GskRenderNode *picture, int x, int y);
void ky_paint_geometry(KyPaint *paint, const KyGeometry *geometry, int x, int y);

/* A sample of a series' look, at the left of the box and centred in its height. */
void ky_paint_swatch(KyPaint *paint, KySwatch swatch, guint style, GdkRectangle box);
