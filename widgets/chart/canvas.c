#include "widgets/chart/canvas.h"

#include <math.h>

#include "widgets/i18n.h"
#include "widgets/input.h"

enum { BUSY_DELAY_MS = 300, ROWS_PER_NOTCH = 3, MARGIN = 5 };

void ky_canvas_init(KyCanvas *canvas, GtkWidget *widget)
{
    *canvas =
        (KyCanvas){.widget = widget, .row_to_reveal = -1, .empty_text = g_strdup(_("No data"))};
    gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
}

void ky_canvas_add_scrollbar(KyCanvas *canvas)
{
    canvas->scrollbar = gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, NULL);
    canvas->adjustment = gtk_scrollbar_get_adjustment(GTK_SCROLLBAR(canvas->scrollbar));
    g_signal_connect_swapped(canvas->adjustment, "value-changed", G_CALLBACK(ky_canvas_invalidate),
                             canvas);
    gtk_widget_set_parent(canvas->scrollbar, canvas->widget);
    gtk_widget_set_cursor_from_name(canvas->scrollbar, "default");
    gtk_widget_set_child_visible(canvas->scrollbar, FALSE);
}

void ky_canvas_dispose(KyCanvas *canvas)
{
    if (canvas->adjustment)
        g_signal_handlers_disconnect_by_data(canvas->adjustment, canvas);
    canvas->adjustment = NULL;
    canvas->scrollbar = NULL;
    ky_input_drop_children(canvas->widget);
    g_clear_handle_id(&canvas->busy_timer, g_source_remove);
    g_clear_pointer(&canvas->picture, gsk_render_node_unref);
    g_clear_pointer(&canvas->empty_text, g_free);
}

void ky_canvas_invalidate(KyCanvas *canvas)
{
    g_clear_pointer(&canvas->picture, gsk_render_node_unref);
    gtk_widget_queue_draw(canvas->widget);
}

void ky_canvas_set_empty_text(KyCanvas *canvas, const char *text)
{
    char *copy = g_strdup(text);
    g_free(canvas->empty_text);
    canvas->empty_text = copy;
    gtk_widget_queue_draw(canvas->widget);
}

static gboolean on_wait_lasts(gpointer data)
{
    KyCanvas *canvas = data;
    canvas->busy_timer = 0;
    gtk_widget_queue_draw(canvas->widget);
    return G_SOURCE_REMOVE;
}

void ky_canvas_set_busy(KyCanvas *canvas, gboolean busy)
{
    if (canvas->busy == (busy != FALSE))
        return;
    canvas->busy = busy != FALSE;
    g_clear_handle_id(&canvas->busy_timer, g_source_remove);
    if (busy)
        canvas->busy_timer = g_timeout_add(BUSY_DELAY_MS, on_wait_lasts, canvas);
    gtk_accessible_update_state(GTK_ACCESSIBLE(canvas->widget), GTK_ACCESSIBLE_STATE_BUSY,
                                canvas->busy, -1);
    gtk_widget_queue_draw(canvas->widget);
}

/* The cairo renderer walks every node and copies every texture to repaint even one column, as a
 * moving crosshair asks. From an image in a cairo node it reads only that column. */
static GskRenderNode *flatten(const KyCanvas *canvas, GskRenderNode *node)
{
    int width = canvas->look.width, height = canvas->look.height, scale = canvas->look.scale;
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width * scale, height * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    cairo_t *cairo = cairo_create(image);
    if (node)
        gsk_render_node_draw(node, cairo);
    cairo_destroy(cairo);

    GskRenderNode *flat =
        ky_paint_new_image_node(image, &GRAPHENE_RECT_INIT(0, 0, (float)width, (float)height));
    cairo_surface_destroy(image);
    return flat;
}

void ky_canvas_draw(KyCanvas *canvas, KyPaint *paint, void (*draw)(KyPaint *paint))
{
    int width = gtk_widget_get_width(canvas->widget),
        height = gtk_widget_get_height(canvas->widget);
    if (!canvas->picture || canvas->look.width != width || canvas->look.height != height ||
        canvas->look.scale != paint->scale || canvas->look.line_height != paint->line_height ||
        !gdk_rgba_equal(&canvas->look.text, &paint->text) ||
        !gdk_rgba_equal(&canvas->look.base, &paint->base)) {
        canvas->look.width = width;
        canvas->look.height = height;
        canvas->look.scale = paint->scale;
        canvas->look.line_height = paint->line_height;
        canvas->look.text = paint->text;
        canvas->look.base = paint->base;

        GtkSnapshot *frame = paint->snapshot;
        paint->snapshot = gtk_snapshot_new();
        draw(paint);
        g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(paint->snapshot);
        paint->snapshot = frame;
        g_clear_pointer(&canvas->picture, gsk_render_node_unref);
        canvas->picture = flatten(canvas, node);
    }
    gtk_snapshot_append_node(paint->snapshot, canvas->picture);
}

void ky_canvas_draw_state(KyCanvas *canvas, KyPaint *paint, GdkRectangle area, gboolean is_empty)
{
    if (canvas->scrollbar)
        gtk_widget_snapshot_child(canvas->widget, canvas->scrollbar, paint->snapshot);
    if (is_empty) {
        ky_paint_message(paint, canvas->busy ? _("Loading…") : canvas->empty_text, area);
    } else if (canvas->busy && !canvas->busy_timer) {
        const char *text = _("Updating…");
        GdkRectangle box = {0, area.y + MARGIN, ky_paint_text_width(paint, text) + 3 * MARGIN,
                            paint->line_height + 4};
        box.x = area.x + area.width - box.width - MARGIN;
        ky_paint_rounded_box(paint, box, (float)box.height / 2, paint->text);
        ky_paint_text(paint, text, box, 0.5f, paint->base);
    }
}

int ky_canvas_get_scrollbar_width(KyCanvas *canvas)
{
    int width;
    gtk_widget_measure(canvas->scrollbar, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
    return width;
}

void ky_canvas_place_scrollbar(KyCanvas *canvas, GdkRectangle page, int content_height,
                               int row_height)
{
    ky_input_present_menus(canvas->widget);
    if (!canvas->scrollbar)
        return;
    gtk_adjustment_configure(canvas->adjustment, gtk_adjustment_get_value(canvas->adjustment), 0,
                             MAX(content_height, page.height), row_height, page.height,
                             page.height);
    double top = (double)canvas->row_to_reveal * row_height;
    if (canvas->row_to_reveal >= 0)
        gtk_adjustment_clamp_page(canvas->adjustment, top, top + row_height);
    canvas->row_to_reveal = -1;

    gtk_widget_set_child_visible(canvas->scrollbar, content_height > page.height);
    int least_height;
    gtk_widget_measure(canvas->scrollbar, GTK_ORIENTATION_VERTICAL, -1, &least_height, NULL, NULL,
                       NULL);
    GtkAllocation place = {page.x + page.width, page.y, ky_canvas_get_scrollbar_width(canvas),
                           MAX(page.height, least_height)};
    gtk_widget_size_allocate(canvas->scrollbar, &place, -1);
}

void ky_canvas_reveal(KyCanvas *canvas, int row)
{
    canvas->row_to_reveal = row;
    gtk_widget_queue_allocate(canvas->widget);
}

int ky_canvas_get_scroll(const KyCanvas *canvas)
{
    return canvas->adjustment ? (int)lround(gtk_adjustment_get_value(canvas->adjustment)) : 0;
}

gboolean ky_canvas_scroll(KyCanvas *canvas, double notches)
{
    GtkAdjustment *adjustment = canvas->adjustment;
    double before = gtk_adjustment_get_value(adjustment);
    double step = fmin(ROWS_PER_NOTCH * gtk_adjustment_get_step_increment(adjustment),
                       gtk_adjustment_get_page_size(adjustment) / 2);
    gtk_adjustment_set_value(adjustment, before + notches * step);
    return gtk_adjustment_get_value(adjustment) != before;
}
