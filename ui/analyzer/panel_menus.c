/* A panel's menus, each made when it opens. What never changes is in menus.ui. */
#include "ui/analyzer/fixed_menus.h"
#include "ui/analyzer/panel_private.h"
#include "ui/menus.h"
#include "view/check.h"
#include "widgets/i18n.h"

static void add_choice(GMenu *menu, const char *label, const char *action, int choice)
{
    ky_menu_add(menu, label, action, g_variant_new_int32(choice));
}

static void add_plots(KyPanel *self, GMenu *menu)
{
    GMenu *plots = ky_menu_add_submenu(menu, _("_Graph Type"));
    for (KyPlot plot = 0; plot < KY_PLOT_COUNT; plot++) {
        if (ky_view_suits_plot(&self->view, self->schema, plot))
            add_choice(plots, ky_translated(ky_plot_title(plot)), "panel.plot", (int)plot);
    }
}

static gboolean is_over_time(KyPlot plot)
{
    return plot != KY_PLOT_FLAME && plot != KY_PLOT_BUTTERFLY;
}

static void add_overlays(KyPanel *self, GMenu *menu)
{
    GMenu *overlays = ky_menu_add_submenu(menu, _("_Overlay Graph"));
    ky_menu_add(overlays, _("None"), "panel.overlay", g_variant_new_string(""));
    GMenu *family = NULL;
    const char *family_title = "";
    const KyGraphEntry *graph;
    for (size_t i = 0; (graph = ky_catalogue_at(i)); i++) {
        if (!graph->is_featured || !is_over_time(graph->plot) || graph->plot == KY_PLOT_THREADS ||
            !ky_document_offers(self->document, graph))
            continue;
        if (!g_str_equal(family_title, graph->title))
            family = ky_menu_add_submenu(overlays, ky_translated(family_title = graph->title));
        ky_menu_add(family, ky_translated(graph->preset), "panel.overlay",
                    g_variant_new_string(graph->id));
    }
}

static void add_graph_section(KyPanel *self, GMenu *menu)
{
    GMenu *section = ky_menu_add_section(menu, NULL);
    add_plots(self, section);
    if (is_over_time(self->view.plot))
        add_overlays(self, section);
    const KyGraphEntry *graph;
    for (size_t i = 0; (graph = ky_catalogue_preset_at(self->schema->name, i)); i++) {
        if (graph->plot == KY_PLOT_POINTS && self->view.plot != KY_PLOT_POINTS) {
            ky_menu_add(section, _("_Detail Graph"), "panel.add-graph",
                        g_variant_new_string(graph->id));
            break;
        }
    }
}

static void add_shapes(KyPanel *self, GMenu *menu)
{
    if (self->view.query.keys.count > 0)
        g_menu_append_submenu(menu, _("S_hape"), ky_analyzer_menu("shapes"));
}

static void pop_up(KyPanel *self, GMenu *menu, gpointer widget, double x, double y)
{
    ky_panel_update_actions(self);
    ky_panel_pop_up(self, ky_context_menu_new(menu), widget, x, y);
}

static void add_series_section(KyPanel *self, GMenu *menu, int index)
{
    if (!self->plot || index < 0 || (size_t)index >= self->plot->series.count ||
        self->plot->series.items[index].is_other)
        return;
    const guint64 key = self->plot->series.items[index].key;
    GMenu *section = ky_menu_add_section(menu, NULL);
    ky_menu_add(section, _("Di_sable This Series"), "panel.pick-series",
                g_variant_new("(tb)", key, FALSE));
    ky_menu_add(section, _("Disable _All Others"), "panel.pick-series",
                g_variant_new("(tb)", key, TRUE));
}

void ky_panel_show_graph_menu(KyPanel *self, double x, double y, gpointer widget)
{
    g_autoptr(GMenu) menu = g_menu_new();
    if (widget == self->chart)
        add_series_section(self, menu, ky_chart_get_series_at(self->chart, x, y));
    g_menu_append_section(menu, NULL, ky_analyzer_menu(widget == self->chart ? "time" : "filters"));
    add_graph_section(self, menu);
    g_menu_append_section(menu, NULL, ky_analyzer_menu(widget == self->chart ? "legend" : "calls"));
    pop_up(self, menu, widget, x, y);
}

void ky_panel_show_row_menu(KyPanel *self, int row G_GNUC_UNUSED, int column G_GNUC_UNUSED, int x,
                            int y)
{
    static const char *const sections[] = {"filters", "rows", "output"};
    g_autoptr(GMenu) menu = g_menu_new();
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
        g_menu_append_section(menu, NULL, ky_analyzer_menu(sections[i]));
    pop_up(self, menu, self->table, x, y);
}

static void add_column_sections(KyPanel *self, GMenu *menu)
{
    static const char *const aggregate_titles[] = {
        [KY_AGGREGATE_SUM] = N_("Sum"),     [KY_AGGREGATE_MIN] = N_("Minimum"),
        [KY_AGGREGATE_MAX] = N_("Maximum"), [KY_AGGREGATE_AVG] = N_("Average"),
        [KY_AGGREGATE_COUNT] = N_("Count"),
    };
    g_menu_append_section(menu, NULL, ky_analyzer_menu("column"));
    GMenu *section = ky_menu_add_section(menu, NULL), *aggregates = NULL;
    for (KyAggregate aggregate = KY_AGGREGATE_SUM; aggregate <= KY_AGGREGATE_COUNT; aggregate++) {
        if (!ky_view_can_aggregate(&self->view, self->schema, self->menu_column, aggregate))
            continue;
        aggregates = aggregates ? aggregates : ky_menu_add_submenu(section, _("_Aggregation"));
        add_choice(aggregates, ky_translated(aggregate_titles[aggregate]), "panel.aggregate",
                   (int)aggregate);
    }
    add_choice(section, _("_Freeze Up to Here"), "panel.freeze", (int)self->menu_column + 1);
    if (self->view.frozen_count > 0)
        add_choice(section, _("_Unfreeze"), "panel.freeze", 0);
    g_menu_append(section, _("H_ide Column"), "panel.hide-column");
}

void ky_panel_show_header_menu(KyPanel *self, int column, int x, int y)
{
    gboolean is_own;
    ky_outline_model_get_shown(self->model, column, &is_own);
    self->menu_column = is_own ? ky_panel_column_behind(self, column) : SIZE_MAX;
    g_autoptr(GMenu) menu = g_menu_new();
    if (self->menu_column != SIZE_MAX)
        add_column_sections(self, menu);
    GMenu *section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("_Columns and Filters…"), "panel.edit");
    add_shapes(self, section);
    pop_up(self, menu, self->table, x, y);
}

static void fill_panel_menu(GtkMenuButton *button, gpointer panel)
{
    KyPanel *self = panel;
    g_autoptr(GMenu) menu = g_menu_new();
    add_graph_section(self, menu);
    GMenu *section = ky_menu_add_section(menu, NULL);
    g_menu_append_submenu(section, _("_Layout"), ky_analyzer_menu("layouts"));
    add_shapes(self, section);
    g_menu_append(section, _("Columns and F_ilters…"), "panel.edit");
    g_menu_append_section(menu, NULL, ky_analyzer_menu("output"));
    g_menu_append_section(menu, NULL, ky_analyzer_menu("panel"));
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void ky_panel_set_up_menus(KyPanel *self)
{
    gtk_menu_button_set_create_popup_func(self->menu_button, fill_panel_menu, self, NULL);
}
