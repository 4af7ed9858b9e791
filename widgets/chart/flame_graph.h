/* A flame graph, with its root at the top. It scrolls by itself. Used on the GTK thread only.
 *
 * docs/widgets.md lists the keys and gestures.
 *
 * Signals:
 *   selection-changed                   By the user, or because new data lacks the selected node
 *   context-menu (double x, double y)   Right click, Menu or Shift+F10; in the widget's
 *                                       coordinates. A right click first selects its node
 */
#pragma once

#include <gtk/gtk.h>

#include "widgets/measure.h"

enum { KY_FLAME_GRAPH_NONE = -1 };

/* The first node is the root, which holds all the others. A parent comes before its children. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is for the reader. */
typedef struct {
    const char *name; /* any bytes; without a look, it alone decides the colour */
    guint depth;      /* 0 for the root; the parent decides if they disagree */
    double start;     /* from the root's left edge, in the unit of the weights */
    double weight;    /* with its children's */
    int parent;       /* an index; the root's is ignored */
} KyFlameGraphNode;

#define KY_TYPE_FLAME_GRAPH (ky_flame_graph_get_type())
G_DECLARE_FINAL_TYPE(KyFlameGraph, ky_flame_graph, KY, FLAME_GRAPH, GtkWidget)

GtkWidget *ky_flame_graph_new(void);

/* Copies the nodes. Weights are in the measure's plain unit, such as seconds. The zoom and the
 * selection stay on the nodes with the same names from the root down; a zoom whose node is gone
 * falls back to the nearest caller that is left. */
void ky_flame_graph_set_nodes(KyFlameGraph *graph, const KyFlameGraphNode *nodes, gsize count,
                              KyMeasure measure);

typedef struct {
    guint32 rgb; /* 0xrrggbb, light enough for dark text */
    const char *text;
} KyFlameGraphKey;

/* For nodes that say more than their width, as a comparison's do. Texts that are returned are the
 * graph's to free. */
typedef struct {
    guint32 (*get_color)(gpointer data, int node); /* as a key's */
    char *(*get_note)(gpointer data, int node);    /* shown by the name; may be NULL */
    char *(*get_summary)(gpointer data, int node); /* for the status line */
    GStrv (*get_facts)(gpointer data, int node);   /* for the tooltip: a name, its value, ... */
    KyFlameGraphKey legend[6];                     /* up to the first without a text */
} KyFlameGraphLook;

/* Copies the look, and borrows the data until the next call. NULL is the usual look. */
void ky_flame_graph_set_look(KyFlameGraph *graph, const KyFlameGraphLook *look, gpointer data);

/* Lights the nodes whose names contain the text, in any case. NULL or "" ends the search. */
void ky_flame_graph_set_search(KyFlameGraph *graph, const char *text);

/* The matches' part of the root's weight, from 0 to 1. A match within a match counts once. */
double ky_flame_graph_get_match_share(KyFlameGraph *graph);

/* Selects the next match, or the previous, and brings it into view. FALSE if there is none. */
gboolean ky_flame_graph_select_match(KyFlameGraph *graph, gboolean backwards);

/* Nodes are indexes into the array last set, or KY_FLAME_GRAPH_NONE. The node that fills the width
 * is 0 when nothing is zoomed. */
int ky_flame_graph_get_selected(KyFlameGraph *graph);
void ky_flame_graph_select(KyFlameGraph *graph, int node);
int ky_flame_graph_get_zoomed(KyFlameGraph *graph);
void ky_flame_graph_zoom(KyFlameGraph *graph, int node);

/* The graph's copy, valid until the nodes are replaced; NULL if there is no such node. */
const KyFlameGraphNode *ky_flame_graph_get_node(KyFlameGraph *graph, int node);

/* As a chart's. */
void ky_flame_graph_set_title(KyFlameGraph *graph, const char *title);
void ky_flame_graph_set_empty_text(KyFlameGraph *graph, const char *text);
void ky_flame_graph_set_busy(KyFlameGraph *graph, gboolean busy);

/* In the widget's coordinates; empty if the zoom hides the node. */
GdkRectangle ky_flame_graph_get_node_area(KyFlameGraph *graph, int node);

/* The tooltip's text, a line for each row, or NULL. The caller frees it. */
char *ky_flame_graph_describe_hovered(KyFlameGraph *graph);
