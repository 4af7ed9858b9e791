/* What the files of KyFlameGraph share. */
#pragma once

#include "widgets/chart/canvas.h"
#include "widgets/chart/flame_tree.h"
#include "widgets/chart/tooltip.h"

struct _KyFlameGraph {
    GtkWidget parent;
    KyCanvas canvas;
    KyFlameTree tree;
    KyMeasure measure;
    char *search;
    KyFlameGraphLook look; /* zeroed for the usual */
    gpointer look_data;

    int selected, zoomed;
    GStrv zoom_path; /* as it was chosen, so that it returns when its node does */
    guint rows_in_zoom;

    GdkRectangle body; /* the rows; the status line is below */
    int row_height;
    double pointer_x, pointer_y; /* negative when the pointer is away */
    gboolean keys_lead;          /* the keyboard was used after the pointer last moved */
};

enum { KY_FLAME_PADDING = 4 };

static inline GdkRGBA ky_flame_color(guint32 rgb)
{
    return (GdkRGBA){(float)(rgb >> 16 & 0xff) / 255, (float)(rgb >> 8 & 0xff) / 255,
                     (float)(rgb & 0xff) / 255, 1};
}

/* flame_draw.c */
int ky_flame_graph_find_node(KyFlameGraph *graph, double x, double y);
void ky_flame_graph_draw(KyFlameGraph *graph, KyPaint *paint);

/* flame_text.c */
void ky_flame_graph_draw_status(KyFlameGraph *graph, KyPaint *paint);
GArray *ky_flame_graph_make_tooltip(KyFlameGraph *graph, int node);

/* flame_input.c */
void ky_flame_graph_listen(KyFlameGraph *graph);

/* As ky_flame_graph_select(), with the signal. */
void ky_flame_graph_pick(KyFlameGraph *graph, int node);
