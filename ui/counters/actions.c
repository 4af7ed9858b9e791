/* Makes GActions of the view's tables, and keeps them true to the board. */
#include "ui/counters/counter_view_private.h"

static const KyViewAction *const tables[] = {ky_counter_actions, ky_graph_actions, ky_time_actions,
                                             ky_layout_actions, ky_export_actions};

static void run(GSimpleAction *action, GVariant *parameter, KyCounterView *self)
{
    const KyViewAction *entry = g_object_get_data(G_OBJECT(action), "entry");
    if (!self->actions)
        return;
    if (!g_str_has_prefix(entry->name, "zoom-"))
        gtk_widget_activate_action(GTK_WIDGET(self), "win.page", "s", "counters");
    entry->run(self, entry->name, parameter);
    ky_counter_view_update_actions(self);
}

static gboolean is_met(KyCounterView *self, KyNeed need)
{
    switch (need) {
    case KY_NEEDS_SELECTION:
        return gtk_widget_get_mapped(GTK_WIDGET(self)) && ky_counter_view_selected_row(self);
    case KY_NEEDS_ROWS:
        return self->board->rows.count > 0;
    case KY_NEEDS_GRAPHS:
        return self->board->layout.graphs.count > 1;
    case KY_NEEDS_GRAPH_ABOVE:
        return self->board->active_graph > 0;
    case KY_NEEDS_GRAPH_BELOW:
        return self->board->active_graph + 1 < self->board->layout.graphs.count;
    case KY_NEEDS_ROOM:
        return self->board->layout.graphs.count < KY_MOST_COUNTER_GRAPHS;
    case KY_NEEDS_PAST:
        return gtk_widget_get_mapped(GTK_WIDGET(self)) && ky_board_can_undo(self->board);
    case KY_NEEDS_LIVE:
        return ky_counter_view_is_live(self);
    default:
        return TRUE;
    }
}

void ky_counter_view_update_actions(KyCounterView *self)
{
    for (gsize i = 0; self->actions && i < G_N_ELEMENTS(tables); i++) {
        for (const KyViewAction *entry = tables[i]; entry->name; entry++) {
            GSimpleAction *action =
                G_SIMPLE_ACTION(g_action_map_lookup_action(self->actions, entry->name));
            g_simple_action_set_enabled(action, is_met(self, entry->need));
            if (entry->state)
                g_simple_action_set_state(action, entry->state(self, entry->name));
        }
    }
}

void ky_counter_view_add_actions(KyCounterView *self)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const KyViewAction *entry = tables[i]; entry->name; entry++) {
            const GVariantType *type = (const GVariantType *)entry->parameter_type;
            g_autoptr(GSimpleAction) action =
                entry->state ? g_simple_action_new_stateful(entry->name, type,
                                                            entry->state(self, entry->name))
                             : g_simple_action_new(entry->name, type);
            g_object_set_data(G_OBJECT(action), "entry", (gpointer)entry);
            g_signal_connect_object(action, "activate", G_CALLBACK(run), self, 0);
            g_action_map_add_action(self->actions, G_ACTION(action));
        }
    }
    ky_counter_view_update_actions(self);
}
