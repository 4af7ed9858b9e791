/* KyGraph as a widget: its properties, its back end and the order of drawing. */
#include "widgets/graph_private.h"

#include <math.h>

#include "widgets/i18n.h"
#include "widgets/input.h"

G_DEFINE_FINAL_TYPE(KyGraph, ky_graph, GTK_TYPE_WIDGET)

G_DEFINE_ENUM_TYPE(KyGraphMode, ky_graph_mode, G_DEFINE_ENUM_VALUE(KY_GRAPH_LINE, "line"),
                   G_DEFINE_ENUM_VALUE(KY_GRAPH_AREA, "area"),
                   G_DEFINE_ENUM_VALUE(KY_GRAPH_STACKED, "stacked"),
                   G_DEFINE_ENUM_VALUE(KY_GRAPH_BARS, "bars"),
                   G_DEFINE_ENUM_VALUE(KY_GRAPH_DISTRIBUTION, "distribution"))

enum {
    PROPERTY_MODE = KY_FEED_PROPERTY_END,
    PROPERTY_TITLE,
    PROPERTY_SUBTITLE,
    PROPERTY_HINT,
    PROPERTY_EMPTY_TEXT,
    PROPERTY_SHOW_LEGEND,
    PROPERTY_COMPACT,
};

static void on_gl_realize(KyGraph *graph)
{
    GtkGLArea *area = GTK_GL_AREA(graph->gl_area);
    gtk_gl_area_make_current(area);
    g_autoptr(GError) error = NULL;
    if (gtk_gl_area_get_error(area))
        error = g_error_copy(gtk_gl_area_get_error(area));
    else
        graph->gl_painter = ky_gl_painter_new(&error);
    if (error)
        g_debug("drawing in software: %s", error->message);
    graph->feed.stale = TRUE;
}

static void on_gl_unrealize(KyGraph *graph)
{
    if (!graph->gl_painter)
        return;
    gtk_gl_area_make_current(GTK_GL_AREA(graph->gl_area));
    g_clear_pointer(&graph->gl_painter, ky_gl_painter_free);
}

static gboolean on_gl_render(KyGraph *graph)
{
    int bottom = graph->plot.y + graph->plot.height + KY_PLOT_BLEED;
    ky_gl_painter_draw(graph->gl_painter, graph->geometry, graph->plot.x,
                       gtk_widget_get_height(graph->gl_area) - bottom);
    return TRUE;
}

static void add_gl_area(KyGraph *graph)
{
    graph->gl_area = g_object_new(GTK_TYPE_GL_AREA, "can-target", FALSE, "accessible-role",
                                  GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    g_signal_connect_swapped(graph->gl_area, "realize", G_CALLBACK(on_gl_realize), graph);
    g_signal_connect_swapped(graph->gl_area, "unrealize", G_CALLBACK(on_gl_unrealize), graph);
    g_signal_connect_swapped(graph->gl_area, "render", G_CALLBACK(on_gl_render), graph);
    gtk_widget_set_parent(graph->gl_area, GTK_WIDGET(graph));
}

/* Reads the source if the data, the view or the look has changed, and drops the old geometry. */
static void refresh(KyGraph *graph, KyPaint *paint)
{
    if (graph->feed.stale)
        ky_graph_read_series(graph);
    GdkRectangle plot = ky_graph_lay_out(graph, paint);
    if (!graph->feed.stale && gdk_rectangle_equal(&plot, &graph->plot) &&
        graph->dark == paint->dark)
        return;

    graph->feed.stale = FALSE;
    graph->plot = plot;
    graph->dark = paint->dark;
    if (graph->mode == KY_GRAPH_DISTRIBUTION)
        ky_graph_read_distributions(graph, paint);
    else
        ky_graph_read_values(graph);
    g_clear_pointer(&graph->geometry, ky_geometry_free);
}

static void draw_data(KyGraph *graph, KyPaint *paint)
{
    if (!graph->geometry || graph->geometry->scale != paint->scale) {
        ky_graph_build_geometry(graph, paint->scale);
        g_clear_pointer(&graph->picture, gsk_render_node_unref);
        if (graph->gl_painter)
            gtk_gl_area_queue_render(GTK_GL_AREA(graph->gl_area));
        else
            graph->picture = ky_paint_new_picture(paint, graph->geometry);
    }
    if (graph->gl_painter)
        gtk_widget_snapshot_child(paint->widget, graph->gl_area, paint->snapshot);
    else
        ky_paint_picture(paint, graph->picture, graph->plot.x, graph->plot.y - KY_PLOT_BLEED);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    KyGraph *graph = KY_GRAPH(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_SMALL);
    refresh(graph, &paint);
    ky_graph_draw_frame(graph, &paint);
    if (graph->has_data && graph->mode == KY_GRAPH_DISTRIBUTION)
        ky_graph_draw_distributions(graph, &paint);
    else if (graph->has_data)
        draw_data(graph, &paint);
    if (graph->feed.selector.is_enabled && ky_graph_shows_time(graph))
        ky_time_selector_draw(graph->feed.view, &paint, graph->plot);
    ky_graph_draw_labels(graph, &paint);
    ky_graph_draw_crosshair(graph, &paint);
    ky_paint_focus(
        &paint, (GdkRectangle){0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)});
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    KyGraph *graph = KY_GRAPH(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_NORMAL);
    int lines = (graph->compact ? 1 : 4 + graph->show_legend) + (graph->title != NULL);
    *minimum = orientation == GTK_ORIENTATION_VERTICAL
                   ? lines * paint.line_height + 12
                   : (graph->compact ? 8 : 24) * paint.digit_width;
    *natural = *minimum * 3 / 2;
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    KyGraph *graph = KY_GRAPH(widget);
    if (!graph->gl_area)
        return;
    gtk_widget_measure(graph->gl_area, GTK_ORIENTATION_HORIZONTAL, -1, NULL, NULL, NULL, NULL);
    gtk_widget_allocate(graph->gl_area, width, height, baseline, NULL);
}

GtkWidget *ky_graph_new(KyGraphSource *source, KyTimeView *view)
{
    return g_object_new(KY_TYPE_GRAPH, "source", source, "time-view", view, NULL);
}

void ky_graph_set_mode(KyGraph *graph, KyGraphMode mode)
{
    g_object_set(graph, "mode", mode, NULL);
}

void ky_graph_set_subtitle(KyGraph *graph, const char *subtitle)
{
    if (g_strcmp0(subtitle, graph->subtitle) != 0)
        g_object_set(graph, "subtitle", subtitle, NULL);
}

void ky_graph_set_empty_text(KyGraph *graph, const char *text)
{
    if (g_strcmp0(text, graph->empty_text) != 0)
        g_object_set(graph, "empty-text", text, NULL);
}

void ky_graph_set_maximum(KyGraph *graph, KyMeasure measure, double maximum)
{
    maximum = isfinite(maximum) ? maximum : 0;
    if (graph->fixed_maximum[measure] == maximum)
        return;
    graph->fixed_maximum[measure] = maximum;
    ky_graph_feed_invalidate(&graph->feed);
}

void ky_graph_set_range(KyGraph *graph, double low, double high)
{
    graph->range_low = low;
    graph->range_high = high;
    ky_graph_feed_invalidate(&graph->feed);
}

void ky_graph_set_aligned(KyGraph *graph, gboolean aligned)
{
    graph->aligned = aligned;
    ky_graph_feed_invalidate(&graph->feed);
}

void ky_graph_set_bands(KyGraph *graph, const KyGraphBand *bands, guint count)
{
    if (count == 0 && graph->bands->len == 0)
        return;
    g_array_set_size(graph->bands, 0);
    for (guint i = 0; i < count; i++) {
        KyGraphBand band = bands[i];
        band.label = g_strdup(band.label);
        g_array_append_val(graph->bands, band);
    }
    gtk_widget_queue_draw(GTK_WIDGET(graph));
}

void ky_graph_set_reach(KyGraph *graph, gint64 start_ns, gint64 end_ns, const char *note)
{
    if (start_ns == graph->reach_start_ns && end_ns == graph->reach_end_ns &&
        g_strcmp0(note, graph->reach_note) == 0)
        return;
    graph->reach_start_ns = start_ns;
    graph->reach_end_ns = end_ns;
    g_free(graph->reach_note);
    graph->reach_note = g_strdup(note);
    gtk_widget_queue_draw(GTK_WIDGET(graph));
}

void ky_graph_bring_up_to_date(KyGraph *graph)
{
    if (graph->feed.stale) {
        g_auto(KyPaint) paint = ky_paint_begin(GTK_WIDGET(graph), NULL, KY_FONT_SMALL);
        refresh(graph, &paint);
    }
}

char *ky_graph_describe_scale(KyGraph *graph, guint series_index)
{
    ky_graph_bring_up_to_date(graph);
    for (guint i = 0; i < graph->plotted->len; i++) {
        if (ky_graph_plotted(graph, i)->index == series_index)
            return ky_graph_describe_plotted_scale(ky_graph_plotted(graph, i));
    }
    return g_strdup("");
}

GdkRectangle ky_graph_get_plot_area(KyGraph *graph)
{
    return graph->plot;
}

KyRenderer ky_graph_get_renderer(KyGraph *graph)
{
    return graph->gl_painter ? KY_RENDERER_GL : KY_RENDERER_SOFTWARE;
}

static char **text_property(KyGraph *graph, guint id)
{
    return id == PROPERTY_TITLE      ? &graph->title
           : id == PROPERTY_SUBTITLE ? &graph->subtitle
           : id == PROPERTY_HINT     ? &graph->hint
                                     : &graph->empty_text;
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
    KyGraph *graph = KY_GRAPH(object);
    if (id < KY_FEED_PROPERTY_END)
        ky_graph_feed_get_property(&graph->feed, id, value);
    else if (id == PROPERTY_MODE)
        g_value_set_enum(value, (int)graph->mode);
    else if (G_VALUE_HOLDS_STRING(value))
        g_value_set_string(value, *text_property(graph, id));
    else
        g_value_set_boolean(value, id == PROPERTY_COMPACT ? graph->compact : graph->show_legend);
}

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    KyGraph *graph = KY_GRAPH(object);
    if (id < KY_FEED_PROPERTY_END) {
        ky_graph_feed_set_property(&graph->feed, id, value);
    } else if (id == PROPERTY_MODE) {
        graph->mode = (KyGraphMode)g_value_get_enum(value);
    } else if (G_VALUE_HOLDS_STRING(value)) {
        g_free(*text_property(graph, id));
        *text_property(graph, id) = g_value_dup_string(value);
    } else {
        *(id == PROPERTY_COMPACT ? &graph->compact : &graph->show_legend) =
            g_value_get_boolean(value);
    }

    if (id == PROPERTY_SUBTITLE || id == PROPERTY_HINT) {
        gtk_widget_queue_draw(GTK_WIDGET(graph));
        return;
    }
    gtk_accessible_update_property(GTK_ACCESSIBLE(graph), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   graph->title ? graph->title : _("Graph"), -1);
    ky_graph_feed_invalidate(&graph->feed);
    gtk_widget_queue_resize(GTK_WIDGET(graph));
}

static void dispose(GObject *object)
{
    KyGraph *graph = KY_GRAPH(object);
    if (graph->gl_area)
        gtk_widget_unparent(graph->gl_area);
    graph->gl_area = NULL;
    ky_graph_feed_clear(&graph->feed);
    G_OBJECT_CLASS(ky_graph_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    KyGraph *graph = KY_GRAPH(object);
    g_free(graph->title);
    g_free(graph->subtitle);
    g_free(graph->hint);
    g_free(graph->empty_text);
    g_free(graph->reach_note);
    g_array_unref(graph->bands);
    g_array_unref(graph->plotted);
    g_array_unref(graph->spreads);
    ky_geometry_free(graph->geometry);
    g_clear_pointer(&graph->picture, gsk_render_node_unref);
    G_OBJECT_CLASS(ky_graph_parent_class)->finalize(object);
}

static void ky_graph_class_init(KyGraphClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->get_property = get_property;
    object_class->set_property = set_property;
    object_class->dispose = dispose;
    object_class->finalize = finalize;

    ky_graph_feed_install_properties(object_class);
    GParamSpec *specs[] = {
        g_param_spec_enum("mode", NULL, NULL, KY_TYPE_GRAPH_MODE, KY_GRAPH_LINE, G_PARAM_READWRITE),
        g_param_spec_string("title", NULL, NULL, NULL, G_PARAM_READWRITE),
        g_param_spec_string("subtitle", NULL, NULL, NULL, G_PARAM_READWRITE),
        g_param_spec_string("hint", NULL, NULL, NULL, G_PARAM_READWRITE),
        g_param_spec_string("empty-text", NULL, NULL, _("No data"),
                            G_PARAM_READWRITE | G_PARAM_CONSTRUCT),
        g_param_spec_boolean("show-legend", NULL, NULL, FALSE, G_PARAM_READWRITE),
        g_param_spec_boolean("compact", NULL, NULL, FALSE, G_PARAM_READWRITE),
    };
    for (guint i = 0; i < G_N_ELEMENTS(specs); i++)
        g_object_class_install_property(object_class, PROPERTY_MODE + i, specs[i]);

    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->snapshot = snapshot;
    widget_class->measure = measure;
    widget_class->size_allocate = size_allocate;
    gtk_widget_class_set_css_name(widget_class, "graph");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    ky_input_add_menu_signal(widget_class);
    g_signal_new("series-picked", KY_TYPE_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
    g_signal_new("describe-time", KY_TYPE_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_STRING, 1, G_TYPE_INT64);
    g_signal_new("crosshair-moved", KY_TYPE_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_INT64);
}

static void clear_plotted(gpointer element)
{
    KyPlotted *series = element;
    g_free(series->name);
    g_free(series->caption);
    g_clear_pointer(&series->buckets, g_array_unref);
}

static void clear_band(gpointer element)
{
    g_free((char *)((KyGraphBand *)element)->label);
}

static void ky_graph_init(KyGraph *graph)
{
    ky_graph_feed_init(&graph->feed, GTK_WIDGET(graph));
    graph->bands = g_array_new(FALSE, FALSE, sizeof(KyGraphBand));
    g_array_set_clear_func(graph->bands, clear_band);
    graph->plotted = g_array_new(FALSE, FALSE, sizeof(KyPlotted));
    g_array_set_clear_func(graph->plotted, clear_plotted);
    graph->spreads = g_array_new(FALSE, FALSE, sizeof(KySpread));
    graph->crosshair_x = graph->chosen_from_x = graph->range_low = graph->range_high = NAN;
    graph->reach_start_ns = graph->key_head_ns = KY_NO_TIME;
    gtk_widget_set_overflow(GTK_WIDGET(graph), GTK_OVERFLOW_HIDDEN);
    ky_graph_add_controllers(graph);
    if (ky_renderer_choose() == KY_RENDERER_GL)
        add_gl_area(graph);
}
