/* The actions of the group "panel", but for those of presets. */
#include "ui/analyzer/panel_private.h"
#include "view/check.h"
#include "widgets/i18n.h"

static int number_in(GVariant *parameter)
{
    return g_variant_get_int32(parameter);
}

static void set_layout(KyPanel *self, GVariant *parameter)
{
    self->view.layout = (KyPanelLayout)number_in(parameter);
    ky_panel_refresh(self, 0);
    ky_panel_mark_selected_time(self);
}

static void show_graph(KyPanel *self)
{
    if (self->view.layout == KY_LAYOUT_TABLE)
        self->view.layout = KY_LAYOUT_BOTH;
    ky_panel_refresh(self, KY_PANEL_GRAPH);
}

static void set_plot(KyPanel *self, GVariant *parameter)
{
    self->view.plot = (KyPlot)number_in(parameter);
    show_graph(self);
}

static void set_shape(KyPanel *self, GVariant *parameter)
{
    ky_view_set_shape(&self->view, self->schema, (KyShape)number_in(parameter));
    ky_panel_refresh(self, KY_PANEL_BOTH);
}

static void set_overlay(KyPanel *self, GVariant *parameter)
{
    const char *id = g_variant_get_string(parameter, NULL);
    ky_string_set(&self->view.overlay, *id ? id : NULL);
    show_graph(self);
}

static void add_graph(KyPanel *self, GVariant *parameter)
{
    KyPanelView view;
    ky_panel_view_init_graph(&view, ky_catalogue_find(g_variant_get_string(parameter, NULL), NULL));
    g_signal_emit_by_name(self, "panel-requested", &view);
    ky_panel_view_clear(&view);
}

static void duplicate(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    g_signal_emit_by_name(self, "panel-requested", &self->view);
}

static void close_panel(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    g_signal_emit_by_name(self, "close-requested");
}

static void move_panel(KyPanel *self, GVariant *parameter)
{
    g_signal_emit_by_name(self, "move-requested", number_in(parameter));
}

static void start_finding(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    gtk_search_bar_set_search_mode(self->find_bar, TRUE);
    gtk_widget_grab_focus(self->find_entry);
    gtk_editable_select_region(GTK_EDITABLE(self->find_entry), 0, -1);
}

static void find_again(KyPanel *self, GVariant *parameter)
{
    ky_panel_find(self, number_in(parameter) < 0);
}

static void copy(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    ky_panel_copy(self);
}

static void export(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    ky_panel_export(self);
}

static void cancel_export(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    ky_job_cancel(&self->export_job);
    ky_panel_refresh(self, 0);
}

static void edit(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    ky_panel_show_editor(self);
}

static void expand_hottest(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    ky_panel_expand_hottest(self, ky_pivot_view_get_cursor(self->table));
    gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

static void expand_all(KyPanel *self, GVariant *parameter)
{
    KyOutline *outline = ky_outline_model_get_outline(self->model);
    const int cursor = ky_pivot_view_get_cursor(self->table);
    if (outline && number_in(parameter))
        ky_outline_expand_all(outline, cursor < 0 ? KY_NO_ROW : (size_t)cursor);
    else if (outline)
        ky_outline_collapse_all(outline, KY_NO_ROW);
    ky_panel_rows_changed(self);
}

static gboolean take_selected(KyPanel *self, KyRowPaths *paths)
{
    *paths = (KyRowPaths){0};
    if (!ky_panel_list_selected(self, paths))
        ky_panel_say(self, _("Too many rows are selected. Select their group, or at most 2,000."));
    return paths->count > 0;
}

static void filter(KyPanel *self, GVariant *parameter)
{
    KyRowPaths paths;
    if (!take_selected(self, &paths))
        return;
    ky_view_filter(&self->view, &paths, number_in(parameter) != 0);
    ky_row_paths_clear(&paths);
    ky_panel_refresh(self, KY_PANEL_BOTH);
}

static void undo_filter(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    ky_view_undo_filter(&self->view);
    ky_panel_refresh(self, KY_PANEL_BOTH);
}

static void change_series(KyPanel *self, GVariant *parameter)
{
    const char *change = g_variant_get_string(parameter, NULL);
    KyRowPaths paths;
    if (!take_selected(self, &paths))
        return;
    const KyRowPaths *drawn = self->plot ? &self->plot->paths : NULL;
    if (g_str_equal(change, "only")) {
        ky_view_reset_series(&self->view);
        drawn = NULL;
    }
    const bool turns_on = !g_str_equal(change, "off");
    for (gsize i = 0; i < paths.count; i++) {
        if (ky_view_toggle_series(&self->view, &paths.items[i], drawn) != turns_on)
            ky_view_toggle_series(&self->view, &paths.items[i], drawn);
    }
    ky_row_paths_clear(&paths);
    ky_panel_series_changed(self);
    if (self->view.layout == KY_LAYOUT_TABLE)
        show_graph(self);
}

/* The parameter is the key of a series that is drawn, and whether to keep only that or all but. */
static void pick_series(KyPanel *self, GVariant *parameter)
{
    guint64 key;
    gboolean keeps;
    g_variant_get(parameter, "(tb)", &key, &keeps);
    const KyRowPaths *drawn = self->plot ? &self->plot->paths : NULL;
    for (size_t i = 0; drawn && i < drawn->count; i++) {
        if (ky_row_path_hash(&drawn->items[i]) != key)
            continue;
        if (keeps)
            ky_view_reset_series(&self->view);
        ky_view_toggle_series(&self->view, &drawn->items[i], keeps ? NULL : drawn);
        ky_panel_series_changed(self);
        return;
    }
}

static void reset_series(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    ky_view_reset_series(&self->view);
    ky_panel_refresh(self, KY_PANEL_GRAPH);
}

/* Rows at one moment get some room around it. */
static void zoom_to_rows(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    const KyTimelineSpan span = self->lit_span;
    const gint64 margin_ns =
        span.end_ns > span.start_ns ? (span.end_ns - span.start_ns) / 20 + 1 : KY_NS_PER_MS / 2;
    ky_timeline_set_range(self->timeline, span.start_ns - margin_ns, span.end_ns + margin_ns);
}

static const char *function_in(const KyPanel *self, const KyRowPath *path)
{
    for (size_t i = path->steps.count; i-- > 0;) {
        const KyPathStep *step = &path->steps.items[i];
        size_t column;
        if (ky_schema_find(self->schema, step->column, &column, NULL) &&
            (self->schema->columns[column].type == KY_COLUMN_STACK ||
             g_str_equal(self->schema->columns[column].name, "function")))
            return step->value;
    }
    return NULL;
}

static void show_calls(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    KyRowPaths paths = {0};
    ky_panel_list_selected(self, &paths);
    char *function = paths.count > 0 ? g_strdup(function_in(self, &paths.items[0])) : NULL;
    ky_row_paths_clear(&paths);

    /* Asking for what is on show already goes back. */
    if (self->view.plot != KY_PLOT_BUTTERFLY) {
        self->plot_before_calls = self->view.plot;
        self->view.plot = KY_PLOT_BUTTERFLY;
    } else if (g_strcmp0(function, self->function) == 0 &&
               ky_view_suits_plot(&self->view, self->schema, self->plot_before_calls)) {
        self->view.plot = self->plot_before_calls;
    }
    g_free(self->function);
    self->function = function;
    show_graph(self);
}

static void conclude_edit(KyPanel *self, gboolean is_done, const KyError *error)
{
    if (is_done)
        ky_panel_refresh(self, KY_PANEL_BOTH);
    else
        ky_panel_say(self, error->message);
}

static void set_aggregate(KyPanel *self, GVariant *parameter)
{
    KyError error;
    conclude_edit(self,
                  ky_view_set_aggregate(&self->view, self->schema, self->menu_column,
                                        (KyAggregate)number_in(parameter), &error),
                  &error);
}

static void set_zone(KyPanel *self, GVariant *parameter)
{
    KyError error;
    conclude_edit(self,
                  ky_view_move_column(&self->view, self->schema, self->menu_column,
                                      (KyZone)number_in(parameter), SIZE_MAX, &error),
                  &error);
}

static void hide_column(KyPanel *self, GVariant *parameter G_GNUC_UNUSED)
{
    KyError error;
    conclude_edit(self, ky_view_hide_column(&self->view, self->schema, self->menu_column, &error),
                  &error);
}

static void sort(KyPanel *self, GVariant *parameter)
{
    ky_view_sort_by(&self->view, self->schema, self->menu_column, (KyOrder)number_in(parameter),
                    false);
    ky_panel_refresh(self, KY_PANEL_TABLE);
}

static void freeze(KyPanel *self, GVariant *parameter)
{
    self->view.frozen_count = (size_t)number_in(parameter);
    ky_panel_refresh(self, KY_PANEL_TABLE);
}

typedef enum {
    ALWAYS,
    SELECTION,
    LIT_ROWS,
    COLUMN,
    ROW_FILTER,
    CHOSEN_SERIES,
    STACKS,
    EXPORTING,
    IDLE
} Need;

static const struct {
    const char *name;
    void (*act)(KyPanel *self, GVariant *parameter);
    const char *parameter_type, *state;
    Need need;
} actions[] = {
    {"layout", set_layout, "i", "0", ALWAYS},
    {"plot", set_plot, "i", "0", ALWAYS},
    {"shape", set_shape, "i", "0", ALWAYS},
    {"overlay", set_overlay, "s", "''", ALWAYS},
    {"add-graph", add_graph, "s", .need = ALWAYS},
    {"duplicate", duplicate, .need = ALWAYS},
    {"close", close_panel, .need = ALWAYS},
    {"move", move_panel, "i", .need = ALWAYS},
    {"find", start_finding, .need = ALWAYS},
    {"find-again", find_again, "i", .need = ALWAYS},
    {"copy", copy, .need = ALWAYS},
    {"export", export, .need = IDLE},
    {"cancel-export", cancel_export, .need = EXPORTING},
    {"edit", edit, .need = ALWAYS},
    {"expand-hottest", expand_hottest, .need = ALWAYS},
    {"expand-all", expand_all, "i", .need = ALWAYS},
    {"filter", filter, "i", .need = SELECTION},
    {"undo-filter", undo_filter, .need = ROW_FILTER},
    {"series", change_series, "s", .need = SELECTION},
    {"pick-series", pick_series, "(tb)", .need = ALWAYS},
    {"reset-series", reset_series, .need = CHOSEN_SERIES},
    {"zoom-to-rows", zoom_to_rows, .need = LIT_ROWS},
    {"calls", show_calls, .need = STACKS},
    {"aggregate", set_aggregate, "i", "0", COLUMN},
    {"zone", set_zone, "i", "0", COLUMN},
    {"hide-column", hide_column, .need = COLUMN},
    {"sort", sort, "i", .need = COLUMN},
    {"freeze", freeze, "i", .need = ALWAYS},
};

static void activate(GSimpleAction *action, GVariant *parameter, gpointer panel)
{
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (g_str_equal(actions[i].name, g_action_get_name(G_ACTION(action))))
            actions[i].act(panel, parameter);
    }
}

static GSimpleAction *action_named(KyPanel *self, const char *name)
{
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), name));
}

static void set_state(KyPanel *self, const char *name, int state)
{
    g_simple_action_set_state(action_named(self, name), g_variant_new_int32(state));
}

void ky_panel_update_actions(KyPanel *self)
{
    const KyPanelView *view = &self->view;
    g_autoptr(GtkBitset) selection = ky_pivot_view_get_selection(self->table);
    const gboolean is_met[] = {
        [ALWAYS] = TRUE,
        [SELECTION] =
            !gtk_bitset_is_empty(selection) ||
            (ky_panel_shows_flame(self) && ky_flame_graph_get_selected(self->flame_graph) > 0),
        [LIT_ROWS] = self->has_lit_span && !self->lit_job,
        [COLUMN] = (self->menu_column < ky_view_column_count(view)),
        [ROW_FILTER] = view->query.row_filters.count > 0,
        [CHOSEN_SERIES] = view->has_chosen_series,
        [STACKS] = ky_view_suits_plot(view, self->schema, KY_PLOT_BUTTERFLY),
        [EXPORTING] = self->export_job != NULL,
        [IDLE] = self->export_job == NULL,
    };
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
        g_simple_action_set_enabled(action_named(self, actions[i].name), is_met[actions[i].need]);
    set_state(self, "layout", (int)view->layout);
    set_state(self, "plot", (int)view->plot);
    set_state(self, "shape", (int)view->query.shape);
    g_simple_action_set_state(action_named(self, "overlay"),
                              g_variant_new_string(view->overlay ? view->overlay : ""));
    if (is_met[COLUMN]) {
        const KyShownColumn column = ky_view_column(view, self->schema, self->menu_column);
        set_state(self, "aggregate", (int)column.aggregate);
        set_state(self, "zone", (int)column.zone);
    }
}

void ky_panel_add_actions(KyPanel *self)
{
    self->actions = g_simple_action_group_new();
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++) {
        const GActionEntry entry = {.name = actions[i].name,
                                    .activate = activate,
                                    .parameter_type = actions[i].parameter_type,
                                    .state = actions[i].state};
        g_action_map_add_action_entries(G_ACTION_MAP(self->actions), &entry, 1, self);
    }
    gtk_widget_insert_action_group(GTK_WIDGET(self), "panel", G_ACTION_GROUP(self->actions));
}
