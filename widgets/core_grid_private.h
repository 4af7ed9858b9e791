/* What the files of KyCoreGrid share. */
#pragma once

#include "widgets/core_grid.h"
#include "widgets/graph_feed.h"
#include "widgets/paint.h"

enum { KY_MOST_CORE_GRAPHS = 32, KY_NO_PICK = -1 };

typedef struct {
    char *name;
    float load;
} KyShownCore;

struct _KyCoreGrid {
    GtkWidget parent;
    KyGraphFeed feed;

    GArray *cores;
    GdkRectangle area; /* what the cells share */
    int column_count, row_count;
    gboolean is_compact;
    int picked;
    double crosshair; /* how far across the picked graph, up to 1 */

    GskRenderNode *cells; /* kept so that picking a core does not read the source again */
    GdkRGBA cells_text_color;
    int cells_scale;
};

static inline gboolean ky_core_grid_is_heat_map(KyCoreGrid *grid)
{
    return grid->cores->len > KY_MOST_CORE_GRAPHS;
}

/* A heat map has no time to select. */
static inline gboolean ky_core_grid_is_selectable(KyCoreGrid *grid)
{
    return grid->feed.selector.is_enabled && !ky_core_grid_is_heat_map(grid);
}

/* core_grid.c: the part of a cell that has its graph. */
GdkRectangle ky_core_grid_get_plot(KyCoreGrid *grid, const KyPaint *paint, guint index);

/* core_grid_input.c */
void ky_core_grid_add_controllers(KyCoreGrid *grid);
void ky_core_grid_draw_crosshair(KyCoreGrid *grid, KyPaint *paint);
