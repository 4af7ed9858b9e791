/* A flame graph under a title, or in its place why there is none, with the remedy. */
#pragma once

#include "ui/rewind/absence.h"
#include "view/flame.h"
#include "widgets/chart/flame_graph.h"

#define KY_TYPE_FLAME_PANE (ky_flame_pane_get_type())
G_DECLARE_FINAL_TYPE(KyFlamePane, ky_flame_pane, KY, FLAME_PANE, GtkBox)

/* The title is displayable. Beside it is a button for the action, unless the label is NULL. */
void ky_flame_pane_set_title(KyFlamePane *self, const char *title, const char *label,
                             const char *action);

void ky_flame_pane_show(KyFlamePane *self, const KyFlame *flame); /* NULL is an empty one */
void ky_flame_pane_show_absence(KyFlamePane *self, const KyAbsence *absence);

KyFlameGraph *ky_flame_pane_get_graph(KyFlamePane *self);
