#include "widgets/paint.h"

#include <math.h>
#include <string.h>

#include "widgets/curve.h"

static GdkRGBA theme_color(GtkStyleContext *style, const char *name, GdkRGBA fallback)
{
    GdkRGBA color;
    return gtk_style_context_lookup_color(style, name, &color) ? color : fallback;
}

KyPaint ky_paint_begin(GtkWidget *widget, GtkSnapshot *snapshot, KyFont font)
{
    KyPaint paint = {
        .widget = widget,
        .snapshot = snapshot,
        .layout = gtk_widget_create_pango_layout(widget, "0"),
        .texts = ky_shaped_texts_of(widget),
        .scale = gtk_widget_get_scale_factor(widget),
    };
    if (snapshot)
        ky_shaped_texts_begin_frame(paint.texts);
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    gtk_style_context_get_color(style, &paint.text);
    paint.dark = ky_palette_is_dark(&paint.text);
    paint.dim = ky_paint_fade(paint.text, 0.75f);
    paint.rule = ky_paint_fade(paint.text, 0.11f);

    const GdkRGBA white = {1, 1, 1, 1}, charcoal = {0.17f, 0.17f, 0.17f, 1};
    paint.base = theme_color(style, "theme_base_color", paint.dark ? charcoal : white);
    if (ky_palette_is_dark(&paint.base) == paint.dark) /* the text was restyled on its own */
        paint.base = paint.dark ? charcoal : white;
    paint.accent = theme_color(style, "theme_selected_bg_color", ky_palette_color(0, FALSE));
    paint.accent_text = theme_color(style, "theme_selected_fg_color", white);
    paint.warning = theme_color(style, "warning_color", ky_palette_color(1, paint.dark));

    pango_layout_set_single_paragraph_mode(paint.layout, TRUE);
    pango_layout_set_ellipsize(paint.layout, PANGO_ELLIPSIZE_END);
    ky_paint_set_font(&paint, font);
    return paint;
}

void ky_paint_end(KyPaint *paint)
{
    g_clear_object(&paint->layout);
}

static PangoLayout *shape(KyPaint *paint, const char *text, int width)
{
    return ky_shaped_texts_get(paint->texts, paint->layout, (int)paint->font, text ? text : "",
                               width);
}

void ky_paint_set_font(KyPaint *paint, KyFont font)
{
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    if (font == KY_FONT_BOLD || font == KY_FONT_SMALL_BOLD)
        pango_attr_list_insert(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
    if (font == KY_FONT_SMALL || font == KY_FONT_SMALL_BOLD)
        pango_attr_list_insert(attributes, pango_attr_scale_new(PANGO_SCALE_SMALL));
    pango_layout_set_attributes(paint->layout, attributes);
    paint->font = font;
    pango_layout_get_pixel_size(shape(paint, "0", -1), &paint->digit_width, &paint->line_height);
}

GdkRGBA ky_paint_fade(GdkRGBA color, float alpha)
{
    color.alpha *= alpha;
    return color;
}

int ky_paint_text_width(KyPaint *paint, const char *text)
{
    int width;
    pango_layout_get_pixel_size(shape(paint, text, -1), &width, NULL);
    return width;
}

static int place_layout(KyPaint *paint, PangoLayout *layout, GdkRectangle box, float align,
                        GdkRGBA color)
{
    PangoRectangle size;
    pango_layout_get_pixel_extents(layout, NULL, &size);
    int x = box.x - size.x + (int)((float)(box.width - size.width) * align);
    int y = box.y + (box.height - size.height) / 2;
    gtk_snapshot_save(paint->snapshot);
    gtk_snapshot_translate(paint->snapshot, &GRAPHENE_POINT_INIT((float)x, (float)y));
    gtk_snapshot_append_layout(paint->snapshot, layout, &color);
    gtk_snapshot_restore(paint->snapshot);
    return size.width;
}

int ky_paint_text(KyPaint *paint, const char *text, GdkRectangle box, float align, GdkRGBA color)
{
    if (!text || box.width < paint->digit_width)
        return 0;

    /* Shaping all of a long name, only to cut it, is slow. No script packs so much in a pixel. */
    gsize enough_bytes = 2 * (gsize)box.width + 32;
    gboolean is_cut = pango_layout_get_ellipsize(paint->layout) == PANGO_ELLIPSIZE_END &&
                      strlen(text) > enough_bytes;
    g_autofree char *start = is_cut ? g_strndup(text, enough_bytes) : NULL;
    return place_layout(paint, shape(paint, is_cut ? start : text, box.width), box, align, color);
}

void ky_paint_message(KyPaint *paint, const char *text, GdkRectangle box)
{
    g_autoptr(PangoLayout) layout = pango_layout_copy(paint->layout);
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    pango_layout_set_single_paragraph_mode(layout, FALSE);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    pango_layout_set_height(layout, MAX(box.height, 0) * PANGO_SCALE);
    pango_layout_set_width(layout, MAX(box.width - 2 * paint->digit_width, 1) * PANGO_SCALE);
    pango_layout_set_text(layout, valid, -1);
    place_layout(paint, layout, box, 0.5f, paint->dim);
}

static GskRoundedRect round_box(GdkRectangle box, float radius)
{
    GskRoundedRect rounded;
    graphene_rect_t bounds = GRAPHENE_RECT_INIT(
        (float)box.x, (float)box.y, (float)MAX(box.width, 0), (float)MAX(box.height, 0));
    gsk_rounded_rect_init_from_rect(&rounded, &bounds, radius);
    return rounded;
}

void ky_paint_box(KyPaint *paint, GdkRectangle box, GdkRGBA color)
{
    GskRoundedRect rounded = round_box(box, 0);
    gtk_snapshot_append_color(paint->snapshot, &color, &rounded.bounds);
}

void ky_paint_rounded_box(KyPaint *paint, GdkRectangle box, float radius, GdkRGBA color)
{
    GskRoundedRect rounded = round_box(box, radius);
    gtk_snapshot_push_rounded_clip(paint->snapshot, &rounded);
    ky_paint_box(paint, box, color);
    gtk_snapshot_pop(paint->snapshot);
}

void ky_paint_outline(KyPaint *paint, GdkRectangle box, float radius, float width, GdkRGBA color)
{
    GskRoundedRect rounded = round_box(box, radius);
    gtk_snapshot_append_border(paint->snapshot, &rounded, (float[]){width, width, width, width},
                               (GdkRGBA[]){color, color, color, color});
}

void ky_paint_push_clip(KyPaint *paint, GdkRectangle box)
{
    GskRoundedRect rounded = round_box(box, 0);
    gtk_snapshot_push_clip(paint->snapshot, &rounded.bounds);
}

void ky_paint_focus(KyPaint *paint, GdkRectangle box)
{
    if (gtk_widget_has_visible_focus(paint->widget))
        ky_paint_outline(paint, box, 4, 2, ky_paint_fade(ky_palette_color(0, paint->dark), 0.7f));
}

static GskRenderNode *new_texture_node(cairo_surface_t *image, const graphene_rect_t *bounds)
{
    const int height = cairo_image_surface_get_height(image);
    const gsize stride_bytes = (gsize)cairo_image_surface_get_stride(image);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(
        cairo_image_surface_get_data(image), stride_bytes * (gsize)height,
        (GDestroyNotify)cairo_surface_destroy, cairo_surface_reference(image));
    g_autoptr(GdkTexture) texture = gdk_memory_texture_new(
        cairo_image_surface_get_width(image), height, GDK_MEMORY_DEFAULT, bytes, stride_bytes);
    return gsk_texture_node_new(texture, bounds);
}

GskRenderNode *ky_paint_new_image_node(cairo_surface_t *image, const graphene_rect_t *bounds)
{
    GskRenderNode *node = gsk_cairo_node_new(bounds);
    cairo_t *cairo = gsk_cairo_node_get_draw_context(node);
    cairo_set_source_surface(cairo, image, bounds->origin.x, bounds->origin.y);
    cairo_paint(cairo);
    cairo_destroy(cairo);
    return node;
}

GskRenderNode *ky_paint_new_picture(KyPaint *paint, const KyGeometry *geometry)
{
    const KyRaster raster = ky_geometry_rasterize(geometry);
    if (!raster.image)
        return NULL;

    /* Each time that it draws a texture, GTK's cairo renderer takes every pixel through floats. */
    GtkNative *native = gtk_widget_get_native(paint->widget);
    const graphene_rect_t bounds = round_box(raster.area, 0).bounds;
    GskRenderNode *picture = native && GSK_IS_CAIRO_RENDERER(gtk_native_get_renderer(native))
                                 ? ky_paint_new_image_node(raster.image, &bounds)
                                 : new_texture_node(raster.image, &bounds);
    cairo_surface_destroy(raster.image);
    if (raster.base.height == 0)
        return picture;

    const graphene_rect_t base_bounds = round_box(raster.base, 0).bounds;
    g_autoptr(GskRenderNode) upper = picture;
    g_autoptr(GskRenderNode) base = gsk_color_node_new(&raster.base_color, &base_bounds);
    return gsk_container_node_new((GskRenderNode *[]){upper, base}, 2);
}

void ky_paint_picture(KyPaint *paint, GskRenderNode *picture, int x, int y)
{
    if (!picture)
        return;
    gtk_snapshot_save(paint->snapshot);
    gtk_snapshot_translate(paint->snapshot, &GRAPHENE_POINT_INIT((float)x, (float)y));
    gtk_snapshot_append_node(paint->snapshot, picture);
    gtk_snapshot_restore(paint->snapshot);
}

void ky_paint_geometry(KyPaint *paint, const KyGeometry *geometry, int x, int y)
{
    g_autoptr(GskRenderNode) picture = ky_paint_new_picture(paint, geometry);
    ky_paint_picture(paint, picture, x, y);
}

void ky_paint_swatch(KyPaint *paint, KySwatch swatch, guint style, GdkRectangle box)
{
    GdkRGBA color = ky_palette_color(style, paint->dark);
    box = (GdkRectangle){box.x, box.y + (box.height - KY_SWATCH_HEIGHT) / 2,
                         MIN(box.width, KY_SWATCH_WIDTH), KY_SWATCH_HEIGHT};
    g_autoptr(KyGeometry) geometry = ky_geometry_new(box.width, box.height, paint->scale);

    if (swatch == KY_SWATCH_FILL) {
        ky_geometry_set_ink(geometry, ky_ink_for_fill(color, style));
        ky_geometry_add_box(geometry, 0, 0, (float)box.width, (float)box.height);
        ky_paint_outline(paint, box, 0, 1, color);
    } else if (swatch == KY_SWATCH_SOLID) {
        ky_paint_rounded_box(paint, box, 2, color);
    } else if (swatch == KY_SWATCH_MARKER) {
        ky_geometry_set_ink(geometry, (KyInk){.color = color});
        ky_geometry_add_marker(geometry, ky_palette_marker(style), (float)box.width / 2,
                               (float)box.height / 2, 4.5f);
    } else {
        g_autoptr(KyCurve) curve =
            ky_curve_new((GdkRectangle){0, 0, box.width, box.height}, paint->scale);
        ky_curve_sample(curve, &(KyGraphBucket){0, 1, 0.5f, 0.5f, 0.5f}, 1, 0, 1, 1);
        ky_curve_add_line(curve, geometry, color, 2,
                          swatch == KY_SWATCH_LINE ? ky_palette_dashes(style) : G_MAXUINT32);
        ky_geometry_add_marker(geometry, ky_palette_marker(style), 5, ky_curve_y(curve, 0.5), 4.5f);
    }
    ky_paint_geometry(paint, geometry, box.x, box.y);
}
