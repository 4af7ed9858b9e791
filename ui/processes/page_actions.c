/* The Processes page's actions, which follow its choices and its selection. */
#include "ui/processes/attribution.h"
#include "ui/processes/core_filter.h"
#include "ui/processes/page_private.h"
#include "widgets/i18n.h"

enum { CHECKS_IN_A_COLUMN = 9 };

static GSimpleAction *action_of(KyProcessesPage *self, const char *name)
{
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), name));
}

static void set_action(KyProcessesPage *self, const char *name, gboolean is_enabled,
                       GVariant *state)
{
    g_simple_action_set_enabled(action_of(self, name), is_enabled);
    if (state)
        g_simple_action_set_state(action_of(self, name), state);
}

void ky_processes_page_update_actions(KyProcessesPage *self)
{
    KyCoreFilter *filter = ky_core_filter_of(self->dashboard);
    const KyProcessRow *process = ky_processes_page_get_process(self);
    const gboolean is_shown = gtk_widget_get_mapped(GTK_WIDGET(self));
    const gboolean is_current = self->choices.view != KY_PROCESS_EXITS;
    guint64 key;
    set_action(self, "view", is_shown,
               g_variant_new_string(ky_process_view_names[self->choices.view]));
    set_action(self, "threads", is_shown && is_current,
               g_variant_new_boolean(self->choices.shows_threads));
    set_action(self, "details", is_shown && self->details,
               g_variant_new_boolean(self->details && self->choices.shows_details));
    set_action(self, "columns", is_shown && is_current, NULL);
    set_action(self, "expand-all", is_shown && is_current, NULL);
    set_action(self, "collapse-all", is_shown && is_current, NULL);
    set_action(self, "copy-row", is_shown && ky_table_view_get_selected(self->table, &key), NULL);
    set_action(self, "copy-all", is_shown, NULL);
    set_action(self, "on-core-grid", is_shown && process,
               g_variant_new_boolean(process &&
                                     ky_core_filter_has(filter, process->id, process->start_ns)));
    set_action(self, "whole-core-grid", !ky_core_filter_is_empty(filter), NULL);
    gtk_widget_set_sensitive(GTK_WIDGET(self->columns_button), is_current);
}

static char *name_column_action(KyProcessColumn column)
{
    return g_strconcat("column-", ky_process_columns[column].id, NULL);
}

void ky_processes_page_apply_choices(KyProcessesPage *self)
{
    const gboolean is_remote = ky_dashboard_get_host(self->dashboard) != NULL;
    for (KyProcessColumn column = KY_PROCESS_PID; column < KY_PROCESS_COLUMN_COUNT; column++) {
        g_autofree char *name = name_column_action(column);
        const gboolean is_offered = !is_remote || !ky_process_columns[column].needs_listing;
        set_action(
            self, name, is_offered,
            g_variant_new_boolean(is_offered && self->choices.columns & KY_COLUMN_BIT(column)));
    }
    if (self->details)
        gtk_widget_set_visible(GTK_WIDGET(self->details), self->choices.shows_details);
    ky_process_model_choose(self->model, &self->choices, self->table);
}

void ky_processes_page_keep_choices(KyProcessesPage *self)
{
    ky_processes_page_apply_choices(self);
    ky_list_choices_save(&self->choices);
}

static void choose_view(GSimpleAction *action G_GNUC_UNUSED, GVariant *name, gpointer page)
{
    KyProcessesPage *self = page;
    int view;
    guint64 key;
    if (!ky_parse_choice(g_variant_get_string(name, NULL), ky_process_view_names, &view, NULL))
        return;
    self->choices.view = (KyProcessView)view;
    ky_processes_page_keep_choices(self);
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->table)), 0);
    if (ky_table_view_get_selected(self->table, &key))
        ky_table_view_select(self->table, key);
}

static void toggle_choice(GSimpleAction *action, GVariant *state G_GNUC_UNUSED, gpointer page)
{
    KyProcessesPage *self = page;
    const char *name = g_action_get_name(G_ACTION(action));
    self->choices.shows_threads ^= strcmp(name, "threads") == 0;
    self->choices.shows_details ^= strcmp(name, "details") == 0;
    for (KyProcessColumn column = 0; column < KY_PROCESS_COLUMN_COUNT; column++) {
        g_autofree char *own = name_column_action(column);
        self->choices.columns ^= strcmp(name, own) == 0 ? KY_COLUMN_BIT(column) : 0;
    }
    ky_processes_page_keep_choices(self);
}

static void reset_columns(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                          gpointer page)
{
    KyProcessesPage *self = page;
    const KyListChoices former = self->choices;
    self->choices = ky_default_list_choices();
    self->choices.view = former.view;
    self->choices.shows_threads = former.shows_threads;
    self->choices.shows_details = former.shows_details;
    ky_processes_page_keep_choices(self);
}

static void offer_columns(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                          gpointer page)
{
    gtk_menu_button_popup(KY_PROCESSES_PAGE(page)->columns_button);
}

static void expand_all(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, gpointer page)
{
    ky_process_model_expand_all(KY_PROCESSES_PAGE(page)->model,
                                action == action_of(page, "expand-all"));
}

static void copy(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, gpointer page)
{
    if (action == action_of(page, "copy-all"))
        ky_table_view_copy_all(KY_PROCESSES_PAGE(page)->table);
    else
        ky_table_view_copy_selected(KY_PROCESSES_PAGE(page)->table);
}

static void toggle_on_core_grid(GSimpleAction *action G_GNUC_UNUSED, GVariant *state G_GNUC_UNUSED,
                                gpointer page)
{
    KyProcessesPage *self = page;
    const KyProcessRow *process = ky_processes_page_get_process(self);
    ky_core_filter_toggle(ky_core_filter_of(self->dashboard),
                          (KyChosenProcess){process->id, process->start_ns, process->end_ns},
                          process->name);
}

static void clear_core_grid(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                            gpointer page)
{
    ky_core_filter_clear(ky_core_filter_of(KY_PROCESSES_PAGE(page)->dashboard));
}

static void add_column_check(KyProcessesPage *self, KyProcessColumn column)
{
    g_autofree char *name = name_column_action(column);
    g_autofree char *full_name = g_strconcat("processes.", name, NULL);
    const GActionEntry entry = {.name = name, .state = "false", .change_state = toggle_choice};
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), &entry, 1, self);

    const int place = (int)column - KY_PROCESS_PID;
    gtk_grid_attach(self->columns_grid,
                    g_object_new(GTK_TYPE_CHECK_BUTTON, "label",
                                 ky_translated(ky_process_columns[column].title), "tooltip-text",
                                 ky_translated(ky_process_columns[column].meaning), "action-name",
                                 full_name, NULL),
                    place / CHECKS_IN_A_COLUMN, place % CHECKS_IN_A_COLUMN, 1, 1);
}

void ky_processes_page_add_actions(KyProcessesPage *self, GtkWidget *window)
{
    static const GActionEntry entries[] = {
        {.name = "view", .parameter_type = "s", .state = "'tree'", .change_state = choose_view},
        {.name = "threads", .state = "false", .change_state = toggle_choice},
        {.name = "details", .state = "true", .change_state = toggle_choice},
        {.name = "columns", .activate = offer_columns},
        {.name = "reset-columns", .activate = reset_columns},
        {.name = "expand-all", .activate = expand_all},
        {.name = "collapse-all", .activate = expand_all},
        {.name = "copy-row", .activate = copy},
        {.name = "copy-all", .activate = copy},
        {.name = "on-core-grid", .state = "false", .change_state = toggle_on_core_grid},
        {.name = "whole-core-grid", .activate = clear_core_grid},
    };
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries),
                                    self);
    for (KyProcessColumn column = KY_PROCESS_PID; column < KY_PROCESS_COLUMN_COUNT; column++)
        add_column_check(self, column);
    if (!ky_dashboard_get_host(self->dashboard)) {
        g_autoptr(GPropertyAction) events =
            g_property_action_new("events", ky_attribution_of(self->dashboard), "events");
        g_action_map_add_action(G_ACTION_MAP(self->actions), G_ACTION(events));
    }
    gtk_widget_insert_action_group(window, "processes", G_ACTION_GROUP(self->actions));
}
