/* KyFlameGraph as a widget: its nodes, zoom, selection and size. */
#include "widgets/chart/flame_private.h"

#include <math.h>

#include "widgets/i18n.h"
#include "widgets/input.h"

enum { MARGIN = 4 };

G_DEFINE_FINAL_TYPE(KyFlameGraph, ky_flame_graph, GTK_TYPE_WIDGET)

static gboolean has_node(KyFlameGraph *graph, int node)
{
    return node >= 0 && node < graph->tree.count;
}

static void reveal(KyFlameGraph *graph, int node)
{
    if (has_node(graph, node))
        ky_canvas_reveal(&graph->canvas, (int)graph->tree.nodes[node].depth);
}

static void describe(KyFlameGraph *graph)
{
    g_autoptr(GArray) tooltip = ky_flame_graph_make_tooltip(graph, MAX(graph->selected, 0));
    g_autofree char *text = ky_tooltip_describe(tooltip);
    ky_input_describe(GTK_WIDGET(graph), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                      text ? text : graph->canvas.empty_text);
}

static void apply_zoom(KyFlameGraph *graph, int node)
{
    const KyFlameTree *tree = &graph->tree;
    while (node > 0 && !isnormal(tree->nodes[node].weight))
        node = tree->nodes[node].parent;
    graph->zoomed = node;
    graph->rows_in_zoom = 0;
    guint8 *inside = g_new0(guint8, (gsize)tree->count + 1);
    for (int i = node; i < tree->count; i++) {
        inside[i] = i == node || inside[tree->nodes[i].parent];
        if (inside[i])
            graph->rows_in_zoom = MAX(graph->rows_in_zoom, tree->nodes[i].depth + 1);
    }
    ky_canvas_invalidate(&graph->canvas);
    gtk_widget_queue_allocate(GTK_WIDGET(graph));
    g_free(inside);
}

GtkWidget *ky_flame_graph_new(void)
{
    return g_object_new(KY_TYPE_FLAME_GRAPH, NULL);
}

void ky_flame_graph_set_nodes(KyFlameGraph *graph, const KyFlameGraphNode *nodes, gsize count,
                              KyMeasure measure)
{
    g_auto(GStrv) selected_path = ky_flame_tree_get_path(&graph->tree, graph->selected);
    KyFlameTree old = graph->tree, *tree = &graph->tree;
    ky_flame_tree_init(tree, nodes, count);
    ky_flame_tree_clear(&old);
    ky_flame_tree_search(tree, graph->search);
    graph->measure = measure;
    apply_zoom(graph, tree->count > 0 ? ky_flame_tree_follow(tree, graph->zoom_path) : 0);

    graph->selected = KY_FLAME_GRAPH_NONE;
    if (selected_path && tree->count > 0) {
        int nearest = ky_flame_tree_follow(tree, selected_path);
        if (tree->nodes[nearest].depth == g_strv_length(selected_path))
            graph->selected = nearest;
    }
    describe(graph);
    if (selected_path && graph->selected < 0)
        g_signal_emit_by_name(graph, "selection-changed");
}

void ky_flame_graph_set_look(KyFlameGraph *graph, const KyFlameGraphLook *look, gpointer data)
{
    graph->look = look ? *look : (KyFlameGraphLook){0};
    graph->look_data = data;
    ky_canvas_invalidate(&graph->canvas);
}

void ky_flame_graph_set_search(KyFlameGraph *graph, const char *text)
{
    g_free(graph->search);
    graph->search = g_strdup(text);
    ky_flame_tree_search(&graph->tree, graph->search);
    ky_canvas_invalidate(&graph->canvas);
}

double ky_flame_graph_get_match_share(KyFlameGraph *graph)
{
    const KyFlameTree *tree = &graph->tree;
    return tree->count > 0 ? fmin(tree->match_weight / tree->nodes[0].weight, 1) : 0;
}

gboolean ky_flame_graph_select_match(KyFlameGraph *graph, gboolean backwards)
{
    const KyFlameTree *tree = &graph->tree;
    if (tree->match_count == 0)
        return FALSE;
    int node = MAX(graph->selected, 0);
    do
        node = (node + (backwards ? tree->count - 1 : 1)) % tree->count;
    while (!tree->matches[node]);

    /* Zoom out as far as it takes to show the match, and in if it is then too thin to see. */
    int frame = graph->zoomed;
    while (!ky_flame_tree_is_within(tree, node, frame))
        frame = tree->nodes[frame].parent;
    double most = tree->nodes[node].weight * graph->body.width / 4;
    if (tree->nodes[frame].weight > most) {
        for (frame = node; frame > 0 && tree->nodes[tree->nodes[frame].parent].weight <= most;)
            frame = tree->nodes[frame].parent;
    }
    ky_flame_graph_zoom(graph, frame);
    ky_flame_graph_pick(graph, node);
    return TRUE;
}

int ky_flame_graph_get_selected(KyFlameGraph *graph)
{
    return graph->selected;
}

void ky_flame_graph_select(KyFlameGraph *graph, int node)
{
    graph->selected = has_node(graph, node) ? node : KY_FLAME_GRAPH_NONE;
    reveal(graph, graph->selected);
    describe(graph);
    gtk_widget_queue_draw(GTK_WIDGET(graph));
}

void ky_flame_graph_pick(KyFlameGraph *graph, int node)
{
    int before = graph->selected;
    ky_flame_graph_select(graph, node);
    if (graph->selected != before)
        g_signal_emit_by_name(graph, "selection-changed");
}

int ky_flame_graph_get_zoomed(KyFlameGraph *graph)
{
    return graph->zoomed;
}

void ky_flame_graph_zoom(KyFlameGraph *graph, int node)
{
    apply_zoom(graph, has_node(graph, node) ? node : 0);
    g_strfreev(graph->zoom_path);
    graph->zoom_path = ky_flame_tree_get_path(&graph->tree, graph->zoomed);
    reveal(graph, graph->selected < 0 ? graph->zoomed : graph->selected);
}

const KyFlameGraphNode *ky_flame_graph_get_node(KyFlameGraph *graph, int node)
{
    return has_node(graph, node) ? &graph->tree.nodes[node] : NULL;
}

void ky_flame_graph_set_title(KyFlameGraph *graph, const char *title)
{
    ky_input_describe(GTK_WIDGET(graph), GTK_ACCESSIBLE_PROPERTY_LABEL,
                      title ? title : _("Flame graph"));
}

void ky_flame_graph_set_empty_text(KyFlameGraph *graph, const char *text)
{
    ky_canvas_set_empty_text(&graph->canvas, text);
    describe(graph);
}

void ky_flame_graph_set_busy(KyFlameGraph *graph, gboolean busy)
{
    ky_canvas_set_busy(&graph->canvas, busy);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_SMALL);
    ky_flame_graph_draw(KY_FLAME_GRAPH(widget), &paint);
}

static int row_height(GtkWidget *widget)
{
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_SMALL);
    return paint.line_height + 4;
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    *minimum = (orientation == GTK_ORIENTATION_VERTICAL ? 4 : 12) * row_height(widget) + 2 * MARGIN;
    *natural = 3 * *minimum;
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline G_GNUC_UNUSED)
{
    KyFlameGraph *graph = KY_FLAME_GRAPH(widget);
    int row = graph->row_height = row_height(widget);
    int content_height = (int)MIN(graph->rows_in_zoom, (guint)(G_MAXINT / 2 / row)) * row;
    graph->body = (GdkRectangle){MARGIN, MARGIN, width - 2 * MARGIN, height - row - 2 * MARGIN};
    if (content_height > graph->body.height)
        graph->body.width -= ky_canvas_get_scrollbar_width(&graph->canvas);
    graph->body.width = MAX(graph->body.width, 1);
    ky_canvas_place_scrollbar(&graph->canvas, graph->body, content_height, row);
}

static void dispose(GObject *object)
{
    KyFlameGraph *graph = KY_FLAME_GRAPH(object);
    ky_canvas_dispose(&graph->canvas);
    ky_flame_tree_clear(&graph->tree);
    g_clear_pointer(&graph->search, g_free);
    g_clear_pointer(&graph->zoom_path, g_strfreev);
    G_OBJECT_CLASS(ky_flame_graph_parent_class)->dispose(object);
}

static void ky_flame_graph_class_init(KyFlameGraphClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_signal_new("selection-changed", KY_TYPE_FLAME_GRAPH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);

    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->snapshot = snapshot;
    widget_class->measure = measure;
    widget_class->size_allocate = size_allocate;
    gtk_widget_class_set_css_name(widget_class, "flamegraph");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    ky_input_add_menu_signal(widget_class);
}

static void ky_flame_graph_init(KyFlameGraph *graph)
{
    ky_canvas_init(&graph->canvas, GTK_WIDGET(graph));
    ky_canvas_add_scrollbar(&graph->canvas);
    graph->selected = KY_FLAME_GRAPH_NONE;
    graph->pointer_x = graph->pointer_y = -1;
    graph->row_height = 1;
    ky_flame_graph_set_title(graph, NULL);
    ky_flame_graph_listen(graph);
}
