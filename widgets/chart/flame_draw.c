/* Where a flame graph's nodes are, and how they look. */
#include "widgets/chart/flame_private.h"

#include <math.h>

enum { MIN_OWN_WIDTH = 2, MIN_PARTED_WIDTH = 3, MIN_NAME_DIGITS = 4, MIN_NOTED_NAME_DIGITS = 8 };

static int position_x(KyFlameGraph *graph, double position)
{
    const KyFlameGraphNode *zoomed = &graph->tree.nodes[graph->zoomed];
    double fraction = (position - zoomed->start) / zoomed->weight;
    return graph->body.x + (int)lround(CLAMP(fraction, 0, 1) * graph->body.width);
}

/* It has no width if the node is too thin, or beside the zoom. */
static GdkRectangle find_box(KyFlameGraph *graph, const KyFlameGraphNode *node)
{
    int left = position_x(graph, node->start),
        right = position_x(graph, node->start + node->weight);
    int top = graph->body.y + (int)node->depth * graph->row_height;
    return (GdkRectangle){left, top - ky_canvas_get_scroll(&graph->canvas), right - left,
                          graph->row_height - 1};
}

GdkRectangle ky_flame_graph_get_node_area(KyFlameGraph *graph, int node)
{
    const KyFlameTree *tree = &graph->tree;
    if (!ky_flame_graph_get_node(graph, node) ||
        !(ky_flame_tree_is_within(tree, node, graph->zoomed) ||
          ky_flame_tree_is_within(tree, graph->zoomed, node)))
        return (GdkRectangle){0};
    GdkRectangle box = find_box(graph, &tree->nodes[node]);
    box.width = MAX(box.width, 1);
    return box;
}

int ky_flame_graph_find_node(KyFlameGraph *graph, double x, double y)
{
    const KyFlameTree *tree = &graph->tree;
    if (tree->count == 0 || !gdk_rectangle_contains_point(&graph->body, (int)x, (int)y))
        return KY_FLAME_GRAPH_NONE;
    guint row = (guint)(((int)y - graph->body.y + ky_canvas_get_scroll(&graph->canvas)) /
                        graph->row_height);
    if (row >= tree->row_count)
        return KY_FLAME_GRAPH_NONE;

    const KyFlameGraphNode *zoomed = &tree->nodes[graph->zoomed];
    double position =
        zoomed->start + (floor(x) + 0.5 - graph->body.x) / graph->body.width * zoomed->weight;
    int place = ky_flame_tree_seek(tree, row, position);
    if (place == tree->row_starts[row + 1] || tree->nodes[tree->order[place]].start > position)
        return KY_FLAME_GRAPH_NONE;
    return tree->order[place];
}

/* Warm hues, of nearly one lightness so that the text reads on them all. */
static GdkRGBA name_color(const char *name, gboolean dark)
{
    guint32 hash = g_str_hash(name) * 2654435761u;
    hash = (hash ^ hash >> 15) * 2246822519u;
    float hue = (float)(hash >> 24) / 255, shade = (float)(hash >> 16 & 0xff) / 255;
    GdkRGBA color = {.alpha = 1};
    gtk_hsv_to_rgb((10 + 38 * hue) / 360, (dark ? 0.48f : 0.42f) + 0.16f * shade,
                   (dark ? 0.89f : 0.99f) - 0.03f * shade, &color.red, &color.green, &color.blue);
    return color;
}

static void draw_node(KyFlameGraph *graph, KyPaint *paint, int index, GdkRectangle box)
{
    const KyFlameTree *tree = &graph->tree;
    const KyFlameGraphNode *node = &tree->nodes[index];
    gboolean is_caller = node->depth < tree->nodes[graph->zoomed].depth;
    gboolean is_match = tree->matches && tree->matches[index];
    GdkRGBA ink = {0.13f, 0.1f, 0.08f, 1}, fill;
    if (graph->look.get_color) {
        fill = ky_flame_color(graph->look.get_color(graph->look_data, index));
    } else if (is_match) {
        fill = ky_palette_color(5, paint->dark);
        ink = paint->base;
    } else if (index == 0) {
        fill = ky_paint_fade(paint->text, 0.14f);
        ink = paint->text;
    } else {
        fill = name_color(node->name, paint->dark);
    }
    if (!is_match && index > 0 && (is_caller || tree->matches)) {
        fill = ky_paint_fade(fill, paint->dark ? 0.22f : 0.35f);
        ink = is_caller ? paint->dim : paint->text;
    }

    box.width -= box.width >= MIN_PARTED_WIDTH;
    ky_paint_box(paint, box, fill);
    box.x += KY_FLAME_PADDING;
    box.width -= KY_FLAME_PADDING + 2;
    if (box.width < MIN_NAME_DIGITS * paint->digit_width)
        return;
    g_autofree char *note =
        graph->look.get_note ? graph->look.get_note(graph->look_data, index) : NULL;
    int note_width = note ? ky_paint_text_width(paint, note) + 2 * KY_FLAME_PADDING : 0;
    if (box.width - note_width < MIN_NOTED_NAME_DIGITS * paint->digit_width)
        note_width = 0;
    box.width -= note_width;
    box.x += ky_paint_text(paint, node->name, box, 0, ink) + 2 * KY_FLAME_PADDING;
    box.width = note_width;
    if (note_width > 0)
        ky_paint_text(paint, note, box, 0, ky_paint_fade(ink, 0.8f));
}

/* Nodes too thin for a colour of their own join in one box, so their weight shows and a row costs
 * no more than its pixels. Matches among them are always drawn. */
static void draw_row(KyFlameGraph *graph, KyPaint *paint, guint row)
{
    const KyFlameTree *tree = &graph->tree;
    const KyFlameGraphNode *zoomed = &tree->nodes[graph->zoomed];
    double slack = zoomed->weight * 1e-9, end = zoomed->start + zoomed->weight - slack;
    int first = ky_flame_tree_seek(tree, row, zoomed->start + slack), last = first;
    GdkRGBA dust_color =
        ky_paint_fade(graph->look.get_color ? paint->dim : ky_palette_color(1, paint->dark),
                      tree->matches ? 0.16f : 0.5f);
    GdkRectangle dust = {0};
    for (; last < tree->row_starts[row + 1] && tree->nodes[tree->order[last]].start < end; last++) {
        GdkRectangle box = find_box(graph, &tree->nodes[tree->order[last]]);
        if (box.width >= MIN_OWN_WIDTH) {
            draw_node(graph, paint, tree->order[last], box);
        } else if (dust.width > 0 && box.x == dust.x + dust.width) {
            dust.width += box.width;
        } else if (box.width > 0) {
            ky_paint_box(paint, dust, dust_color);
            dust = box;
        }
    }
    ky_paint_box(paint, dust, dust_color);

    for (int place = first, lit_to = 0; tree->matches && place < last; place++) {
        if (!tree->matches[tree->order[place]])
            continue;
        GdkRectangle box = find_box(graph, &tree->nodes[tree->order[place]]);
        if (box.width >= MIN_OWN_WIDTH || box.x < lit_to)
            continue;
        box.width = 1;
        lit_to = box.x + 1;
        draw_node(graph, paint, tree->order[place], box);
    }
}

static void draw_picture(KyPaint *paint)
{
    KyFlameGraph *graph = KY_FLAME_GRAPH(paint->widget);
    int scroll = ky_canvas_get_scroll(&graph->canvas);
    guint end = (guint)((scroll + graph->body.height) / graph->row_height + 1);
    ky_paint_push_clip(paint, graph->body);
    for (guint row = (guint)(scroll / graph->row_height); row < MIN(end, graph->rows_in_zoom);
         row++)
        draw_row(graph, paint, row);
    gtk_snapshot_pop(paint->snapshot);
}

static int find_hovered(KyFlameGraph *graph)
{
    return graph->keys_lead ? KY_FLAME_GRAPH_NONE
                            : ky_flame_graph_find_node(graph, graph->pointer_x, graph->pointer_y);
}

char *ky_flame_graph_describe_hovered(KyFlameGraph *graph)
{
    g_autoptr(GArray) tooltip = ky_flame_graph_make_tooltip(graph, find_hovered(graph));
    return ky_tooltip_describe(tooltip);
}

static void draw_outline(KyFlameGraph *graph, KyPaint *paint, int node, int width)
{
    GdkRectangle box = ky_flame_graph_get_node_area(graph, node), body = graph->body;
    if (box.width == 0)
        return;
    box.width -= box.width >= MIN_PARTED_WIDTH;
    ky_paint_push_clip(paint,
                       (GdkRectangle){body.x - 2, body.y - 1, body.width + 4, body.height + 1});
    ky_paint_outline(paint, (GdkRectangle){box.x - 1, box.y - 1, box.width + 2, box.height + 2}, 2,
                     (float)width, paint->text);
    gtk_snapshot_pop(paint->snapshot);
}

void ky_flame_graph_draw(KyFlameGraph *graph, KyPaint *paint)
{
    GdkRectangle whole = {0, 0, gtk_widget_get_width(paint->widget),
                          gtk_widget_get_height(paint->widget)};
    gboolean is_empty = graph->tree.count == 0;
    int hovered = find_hovered(graph);
    if (!is_empty) {
        ky_canvas_draw(&graph->canvas, paint, draw_picture);
        ky_flame_graph_draw_status(graph, paint);
        draw_outline(graph, paint, graph->selected, 2);
        draw_outline(graph, paint, hovered, 1);
    }
    ky_canvas_draw_state(&graph->canvas, paint, is_empty ? whole : graph->body, is_empty);
    ky_paint_focus(paint, whole);
    g_autoptr(GArray) tooltip = ky_flame_graph_make_tooltip(graph, hovered);
    ky_tooltip_draw(tooltip, paint, (int)graph->pointer_x, (int)graph->pointer_y + 12);
}
