/* KyCoreGrid as a widget: its layout and drawing. */
#include "widgets/core_grid_private.h"

#include <math.h>

#include "widgets/curve.h"
#include "widgets/i18n.h"

enum { MARGIN = 3, GAP = 6 };

G_DEFINE_FINAL_TYPE(KyCoreGrid, ky_core_grid, GTK_TYPE_WIDGET)

static KyShownCore *core_at(KyCoreGrid *grid, int index)
{
    return &g_array_index(grid->cores, KyShownCore, index);
}

/* Finds the columns that give the largest cells of about the wanted shape. */
static void choose_columns(KyCoreGrid *grid)
{
    int count = (int)grid->cores->len, stride = ky_core_grid_is_heat_map(grid) ? 8 : 1;
    double shape = ky_core_grid_is_heat_map(grid) ? 1.6 : 2, best = -1;
    for (int columns = stride; columns <= count; columns += stride) {
        int rows = (count + columns - 1) / columns;
        double size = fmin(grid->area.width / shape / columns, (double)grid->area.height / rows);
        size *= pow((double)count / (columns * rows), 2); /* a ragged last row looks broken */
        if (size > best) {
            best = size;
            grid->column_count = columns;
            grid->row_count = rows;
        }
    }
}

GdkRectangle ky_core_grid_get_cell_area(KyCoreGrid *grid, guint index)
{
    g_return_val_if_fail(index < grid->cores->len, (GdkRectangle){0});
    int gap = ky_core_grid_is_heat_map(grid) ? 1 : GAP;
    int column = (int)index % grid->column_count, row = (int)index / grid->column_count;
    int width = grid->area.width + gap, height = grid->area.height + gap;
    int left = width * column / grid->column_count, top = height * row / grid->row_count;
    return (GdkRectangle){grid->area.x + left, grid->area.y + top,
                          MAX(width * (column + 1) / grid->column_count - left - gap, 1),
                          MAX(height * (row + 1) / grid->row_count - top - gap, 1)};
}

GdkRectangle ky_core_grid_get_plot(KyCoreGrid *grid, const KyPaint *paint, guint index)
{
    /* The labels get a line of their own if the cell can spare one. */
    const GdkRectangle cell = ky_core_grid_get_cell_area(grid, index);
    const int top = cell.height >= 2 * paint->line_height ? paint->line_height + 2 : 2;
    return (GdkRectangle){cell.x + 1, cell.y + top, MAX(cell.width - 2, 1), cell.height - top - 1};
}

static void read_load(KyCoreGrid *grid, guint index, const GArray *buckets)
{
    /* A core that has gone offline has no load now, whatever it had before. */
    KyGraphBucket latest = ky_graph_feed_read_latest(&grid->feed, index, buckets);
    gint64 age_ns = ky_time_view_get_end_ns(grid->feed.view) - latest.end_ns;
    core_at(grid, (int)index)->load =
        age_ns > 2 * (latest.end_ns - latest.start_ns) ? NAN : latest.mean;
}

static void draw_graph_cell(KyCoreGrid *grid, KyPaint *paint, guint index)
{
    GdkRectangle cell = ky_core_grid_get_cell_area(grid, index);
    g_autoptr(GArray) buckets = ky_graph_feed_read(&grid->feed, index, cell.width);
    read_load(grid, index, buckets);
    ky_paint_box(paint, cell, paint->base);
    ky_paint_outline(paint, cell, 0, 1, ky_paint_fade(paint->text, 0.2f));

    int top = ky_core_grid_get_plot(grid, paint, index).y - cell.y;
    g_autoptr(KyGeometry) geometry = ky_geometry_new(cell.width, cell.height, paint->scale);
    g_autoptr(KyCurve) curve =
        ky_curve_new((GdkRectangle){1, top, cell.width - 2, cell.height - top - 1}, paint->scale);
    curve->high = 100;
    ky_curve_sample(curve, &g_array_index(buckets, KyGraphBucket, 0), buckets->len,
                    ky_time_view_get_start_ns(grid->feed.view),
                    ky_time_view_get_end_ns(grid->feed.view), 1);
    if (top > 2)
        ky_paint_box(paint, (GdkRectangle){cell.x + 1, cell.y + top - 1, cell.width - 2, 1},
                     paint->rule);
    ky_curve_add_small_graph(curve, geometry, ky_palette_color(0, paint->dark));
    ky_paint_geometry(paint, geometry, cell.x, cell.y);

    const KyShownCore *core = core_at(grid, (int)index);
    GdkRectangle label = {cell.x + 4, cell.y + 1, cell.width - 8, paint->line_height};
    g_autofree char *load = ky_measure_format(KY_MEASURE_PERCENT, roundf(core->load));
    g_autofree char *long_name = g_strdup_printf(_("Core %s"), core->name);
    g_autofree char *widest = g_strdup_printf(_("Core %s"), "000 100%");
    gboolean roomy = label.width >= ky_paint_text_width(paint, widest);
    int used = ky_paint_text(paint, roomy ? long_name : core->name, label, 0, paint->dim);
    if (used + ky_paint_text_width(paint, load) < label.width)
        ky_paint_text(paint, load, label, 1, paint->text);
}

static void draw_heat_cell(KyCoreGrid *grid, KyPaint *paint, guint index)
{
    GdkRectangle cell = ky_core_grid_get_cell_area(grid, index);
    g_autoptr(GArray) buckets = ky_graph_feed_read(&grid->feed, index, cell.width);
    read_load(grid, index, buckets);

    const KyShownCore *core = core_at(grid, (int)index);
    GdkRGBA ink = paint->dim;
    if (isnan(core->load)) {
        ky_paint_outline(paint, cell, 0, 1, paint->rule);
    } else {
        GdkRGBA heat = ky_palette_heat(core->load / 100, paint->dark);
        ky_paint_box(paint, cell, heat);
        ink = ky_palette_is_dark(&heat) ? (GdkRGBA){0, 0, 0, 0.8f} : (GdkRGBA){1, 1, 1, 0.95f};
    }

    /* Figures need little more than their own height, having no descenders. */
    int widest = ky_paint_text_width(paint, core_at(grid, (int)grid->cores->len - 1)->name);
    if (cell.height >= paint->line_height * 3 / 4 && cell.width > widest + 1)
        ky_paint_text(paint, core->name, cell, 0.5f, ink);
}

static void draw_color_key(KyPaint *paint, GdkRectangle line)
{
    enum { STEP_COUNT = 20, STEP_WIDTH = 5 };
    line.width -= ky_paint_text(paint, "100%", line, 1, paint->dim) + GAP + STEP_COUNT * STEP_WIDTH;
    for (int i = 0; i < STEP_COUNT; i++) {
        GdkRectangle step = {line.x + line.width + i * STEP_WIDTH, line.y + line.height / 2 - 4,
                             STEP_WIDTH, 9};
        ky_paint_box(paint, step, ky_palette_heat(i / (STEP_COUNT - 1.0), paint->dark));
    }
    line.width -= GAP;
    ky_paint_text(paint, "0%", line, 1, paint->dim);
}

static char *describe_load(const KyShownCore *core)
{
    return ky_measure_format(KY_MEASURE_PERCENT, roundf(core->load));
}

char *ky_core_grid_describe_picked(KyCoreGrid *grid)
{
    if (grid->picked == KY_NO_PICK || grid->picked >= (int)grid->cores->len)
        return NULL;
    const KyShownCore *core = core_at(grid, grid->picked);
    g_autofree char *load = describe_load(core);
    return g_strdup_printf(_("Core %s: %s"), core->name, load);
}

static void draw_caption(KyCoreGrid *grid, KyPaint *paint, const char *picked)
{
    GdkRectangle line = {MARGIN, grid->area.y + grid->area.height + 2, grid->area.width,
                         paint->line_height};
    draw_color_key(paint, line);
    line.width -= 120 + 8 * paint->digit_width;
    if (picked) {
        ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
        ky_paint_text(paint, picked, line, 0, paint->text);
        return;
    }

    const KyShownCore *busiest = core_at(grid, 0);
    for (int i = 1; i < (int)grid->cores->len; i++) {
        if (isnan(busiest->load) || core_at(grid, i)->load > busiest->load)
            busiest = core_at(grid, i);
    }
    g_autofree char *load = describe_load(busiest);
    g_autofree char *summary =
        g_strdup_printf(KY_PLURAL("%u core · busiest is core %s: %s",
                                  "%u cores · busiest is core %s: %s", grid->cores->len),
                        grid->cores->len, busiest->name, load);
    ky_paint_text(paint, summary, line, 0, paint->dim);
}

static void refresh(KyCoreGrid *grid, KyPaint *paint)
{
    if (grid->feed.stale) {
        g_array_set_size(grid->cores, 0);
        for (guint i = 0, count = ky_graph_feed_count_series(&grid->feed); i < count; i++) {
            const char *name = ky_graph_source_get_series(grid->feed.source, i).name;
            KyShownCore core = {g_utf8_make_valid(name ? name : "", -1), NAN};
            g_array_append_val(grid->cores, core);
        }
    }
    GdkRectangle area = {MARGIN, MARGIN, gtk_widget_get_width(paint->widget) - 2 * MARGIN,
                         gtk_widget_get_height(paint->widget) - 2 * MARGIN -
                             (ky_core_grid_is_heat_map(grid) ? paint->line_height : 0)};
    if (!grid->feed.stale && gdk_rectangle_equal(&area, &grid->area) &&
        gdk_rgba_equal(&paint->text, &grid->cells_text_color) && paint->scale == grid->cells_scale)
        return;

    grid->feed.stale = FALSE;
    grid->area = area;
    grid->cells_text_color = paint->text;
    grid->cells_scale = paint->scale;
    choose_columns(grid);

    KyPaint cells = *paint;
    cells.snapshot = gtk_snapshot_new();
    for (guint i = 0; i < grid->cores->len; i++)
        (ky_core_grid_is_heat_map(grid) ? draw_heat_cell : draw_graph_cell)(grid, &cells, i);
    g_clear_pointer(&grid->cells, gsk_render_node_unref);
    grid->cells = gtk_snapshot_free_to_node(cells.snapshot);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    KyCoreGrid *grid = KY_CORE_GRID(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_SMALL);
    refresh(grid, &paint);
    if (grid->cells)
        gtk_snapshot_append_node(snapshot, grid->cells);
    else
        ky_paint_message(&paint, _("No readings from the processors yet"), grid->area);

    for (guint i = 0; ky_core_grid_is_selectable(grid) && i < grid->cores->len; i++)
        ky_time_selector_draw(grid->feed.view, &paint, ky_core_grid_get_plot(grid, &paint, i));

    g_autofree char *picked = ky_core_grid_describe_picked(grid);
    if (picked) {
        GdkRectangle cell = ky_core_grid_get_cell_area(grid, (guint)grid->picked);
        ky_paint_outline(&paint,
                         (GdkRectangle){cell.x - 1, cell.y - 1, cell.width + 2, cell.height + 2}, 0,
                         2, ky_core_grid_is_heat_map(grid) ? paint.warning : paint.dim);
    }
    if (ky_core_grid_is_heat_map(grid))
        draw_caption(grid, &paint, picked);
    if (picked && !ky_time_view_is_dragging_selection(grid->feed.view))
        ky_core_grid_draw_crosshair(grid, &paint);
    ky_paint_focus(
        &paint, (GdkRectangle){0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)});
}

GtkWidget *ky_core_grid_new(KyGraphSource *source, KyTimeView *view)
{
    return g_object_new(KY_TYPE_CORE_GRID, "source", source, "time-view", view, NULL);
}

void ky_core_grid_set_compact(KyCoreGrid *grid, gboolean is_compact)
{
    grid->is_compact = is_compact;
    gtk_widget_queue_resize(GTK_WIDGET(grid));
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_SMALL);
    *minimum =
        orientation == GTK_ORIENTATION_VERTICAL ? 4 * paint.line_height : 40 * paint.digit_width;
    *natural = (KY_CORE_GRID(widget)->is_compact ? 1 : 2) * *minimum;
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
    ky_graph_feed_get_property(&KY_CORE_GRID(object)->feed, id, value);
}

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    ky_graph_feed_set_property(&KY_CORE_GRID(object)->feed, id, value);
}

static void finalize(GObject *object)
{
    KyCoreGrid *grid = KY_CORE_GRID(object);
    ky_graph_feed_clear(&grid->feed);
    g_array_unref(grid->cores);
    g_clear_pointer(&grid->cells, gsk_render_node_unref);
    G_OBJECT_CLASS(ky_core_grid_parent_class)->finalize(object);
}

static void ky_core_grid_class_init(KyCoreGridClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->get_property = get_property;
    object_class->set_property = set_property;
    object_class->finalize = finalize;
    ky_graph_feed_install_properties(object_class);

    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->snapshot = snapshot;
    widget_class->measure = measure;
    g_signal_new("describe-time", KY_TYPE_CORE_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_STRING, 2, G_TYPE_UINT, G_TYPE_INT64);
    gtk_widget_class_set_css_name(widget_class, "coregrid");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void clear_core(gpointer core)
{
    g_free(((KyShownCore *)core)->name);
}

static void ky_core_grid_init(KyCoreGrid *grid)
{
    GtkWidget *widget = GTK_WIDGET(grid);
    ky_graph_feed_init(&grid->feed, widget);
    grid->cores = g_array_new(FALSE, FALSE, sizeof(KyShownCore));
    g_array_set_clear_func(grid->cores, clear_core);
    gtk_accessible_update_property(GTK_ACCESSIBLE(grid), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Load of each core"), -1);
    ky_core_grid_add_controllers(grid);
}
