/* The view's menus. GTK knows a submenu by its label, so no two have the same. */
#include "ui/menus.h"
#include "ui/counters/counter_view_private.h"
#include "ui/counters/layout_store.h"
#include "widgets/i18n.h"

/* The items' targets count from 0. */
static void add_choices(GMenu *menu, const char *action, const char *const *labels)
{
    for (int i = 0; labels[i]; i++)
        ky_menu_add(menu, ky_translated(labels[i]), action, g_variant_new_int32(i));
}

static void add_scales(GMenu *menu, const char *action, const char *other_action)
{
    static const double scales[] = {1e3, 100, 10, 1, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8};
    ky_menu_add(menu, _("_Automatic"), action, g_variant_new_double(0));
    for (gsize i = 0; i < G_N_ELEMENTS(scales); i++) {
        g_autofree char *label = g_strconcat("×", ky_format_number(scales[i], 8).text, NULL);
        ky_menu_add(menu, label, action, g_variant_new_double(scales[i]));
    }
    g_menu_append(menu, _("_Other…"), other_action);
}

static void add_looks(GMenu *menu)
{
    GMenu *colors = ky_menu_add_submenu(menu, _("_Colour"));
    add_choices(colors, "win.counter-color",
                (const char *[]){N_("_Automatic"), N_("_Blue"), N_("O_range"), N_("_Green"),
                                 N_("_Pink"), N_("_Yellow"), N_("_Violet"), N_("_Cyan"),
                                 N_("Gr_ey"), NULL});
    g_menu_append(colors, _("_Other…"), "win.counter-other-color");
    GMenu *lines = ky_menu_add_submenu(menu, _("L_ine"));
    add_choices(lines, "win.counter-line",
                (const char *[]){N_("_Automatic"), N_("_Solid"), N_("_Dashed"), N_("Short Dashes"),
                                 N_("Dash, Dot"), N_("Long Dashes"), N_("D_otted"),
                                 N_("Short Dash, Dot"), N_("Dash, Dot, Dot"), NULL});
    add_choices(ky_menu_add_submenu(ky_menu_add_section(lines, NULL), _("_Width")),
                "win.counter-width",
                (const char *[]){N_("_Automatic"), N_("_1 Pixel"), N_("_2 Pixels"), N_("_3 Pixels"),
                                 N_("_4 Pixels"), NULL});
    add_scales(ky_menu_add_submenu(menu, _("_Scale")), "win.counter-scale",
               "win.counter-other-scale");
}

static GMenu *add_destinations(GMenu *menu, const char *label, const char *new_action)
{
    GMenu *submenu = ky_menu_add_submenu(menu, label), *graphs = ky_menu_add_section(submenu, NULL);
    g_menu_append(submenu, _("_New Graph"), new_action);
    return graphs;
}

static void build_counter_menu(KyCounterView *self, GMenu *menu)
{
    GMenu *section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("Sh_ow"), "win.counter-shown");
    g_menu_append(section, _("Show Onl_y This"), "win.counter-alone");
    g_menu_append(section, _("_Highlight the Selection"), "win.highlight");
    section = ky_menu_add_section(menu, NULL);
    add_looks(section);
    self->destinations[0] = add_destinations(section, _("_Move To"), "win.counter-new-graph");
    section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("Copy _Path"), "win.counter-copy-path");
    g_menu_append(section, _("_Remove"), "win.counter-remove");

    GMenu *listed = ky_menu_add_submenu(section, _("All _Listed Counters"));
    ky_menu_add(listed, _("Sh_ow Them"), "win.listed-shown", g_variant_new_boolean(TRUE));
    ky_menu_add(listed, _("_Hide Them"), "win.listed-shown", g_variant_new_boolean(FALSE));
    add_scales(ky_menu_add_submenu(listed, _("_Scale Them")), "win.listed-scale",
               "win.listed-other-scale");
    self->destinations[1] = add_destinations(listed, _("_Move Them To"), "win.listed-new-graph");
    g_menu_append(listed, _("_Remove Them"), "win.listed-remove");
}

static void build_graph_menu(GMenu *menu)
{
    static const char *const modes[] = {N_("_Line"),         N_("_Area"),
                                        N_("_Stacked Area"), N_("Histogram _Bars"),
                                        N_("_Distribution"), N_("_Report")};
    GMenu *section = ky_menu_add_section(menu, NULL),
          *kinds = ky_menu_add_submenu(section, _("_Show As"));
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        ky_menu_add(kinds, ky_translated(modes[i]), "win.graph-mode",
                    g_variant_new_string(ky_counter_mode_names[i]));
    add_choices(ky_menu_add_submenu(section, _("Report _Of")), "win.report-figure",
                ky_figure_titles);
    g_menu_append(section, _("A_xis Range and Title…"), "win.graph-properties");
    section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("_Add Graph"), "win.add-graph");
    g_menu_append(section, _("_Next Graph"), "win.next-graph");
    g_menu_append(section, _("Move _Up"), "win.graph-up");
    g_menu_append(section, _("Move _Down"), "win.graph-down");
    g_menu_append(section, _("_Remove Graph and Its Counters"), "win.remove-graph");
}

static void build_durations(GMenu *menu, const char *action, const int *milliseconds)
{
    for (; *milliseconds > 0; milliseconds++) {
        const gint64 duration_ns = *milliseconds * KY_NS_PER_MS;
        ky_menu_add(menu, ky_format_duration(duration_ns).text, action,
                    g_variant_new_int64(duration_ns));
    }
    g_menu_append(menu, _("_Other…"), "win.time-range");
}

static void build_layout_menu(GMenu *menu)
{
    g_menu_append_section(menu, NULL, ky_layout_store_get_open_menu());
    GMenu *section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("_Save Layout…"), "win.save-layout");
    g_menu_append_submenu(section, _("_Delete Layout"), ky_layout_store_get_delete_menu());
    g_menu_append(section, _("_Undo the Last Change"), "win.undo-layout");
    g_menu_append(section, _("_Reset to the Default"), "win.reset-layout");
}

static void build_export_menu(GMenu *menu)
{
    GMenu *section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("Copy as _Image"), "win.copy-image");
    g_menu_append(section, _("Copy as _CSV"), "win.copy-csv");
    g_menu_append(section, _("Copy for a S_preadsheet"), "win.copy-cells");
    g_menu_append(section, _("Copy S_tatistics"), "win.copy-statistics");
    section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("Save as I_mage…"), "win.save-image");
    g_menu_append(section, _("_Save as CSV…"), "win.save-csv");
}

static void build_time_section(KyCounterView *self, GMenu *section)
{
    if (ky_counter_view_is_live(self)) {
        self->interval_menu = ky_menu_add_submenu(section, _("_Interval"));
        self->span_menu = ky_menu_add_submenu(section, _("_Time Span"));
        build_durations(self->interval_menu, "win.interval",
                        (const int[]){50, 100, 250, 500, 1000, 2000, 5000, 15000, 60000, 0});
        build_durations(self->span_menu, "win.span",
                        (const int[]){10000, 30000, 60000, 120000, 300000, 900000, 3600000,
                                      21600000, 86400000, 0});
        g_menu_append(section, _("_Update the Frozen View"), "win.update-view");
        g_menu_append(section, _("Clea_r"), "win.clear-counters");
    } else {
        g_menu_append(section, _("_Time Range…"), "win.time-range");
    }
    g_menu_append(section, _("Zoom In"), "win.zoom-in");
    g_menu_append(section, _("Zoom Out"), "win.zoom-out");
    g_menu_append(section, _("Show Everything"), "win.zoom-fit");
}

/* Another Kymo may have saved a layout. */
static void make_layout_popup(GtkMenuButton *button, gpointer menu)
{
    if (!gtk_menu_button_get_menu_model(button))
        gtk_menu_button_set_menu_model(button, menu);
    ky_layout_store_read(NULL, NULL);
}

void ky_counter_view_build_menus(KyCounterView *self)
{
    self->menu = g_menu_new();
    GMenu *section = ky_menu_add_section(self->menu, NULL);
    g_menu_append(section, _("_Add Counters…"), "win.add-counters");
    build_counter_menu(self,
                       self->counter_menu = ky_menu_add_submenu(section, _("Selected _Counter")));
    build_graph_menu(self->graph_menu = ky_menu_add_submenu(section, _("_Graph")));
    build_layout_menu(self->layout_menu = ky_menu_add_submenu(section, _("La_youts")));
    build_export_menu(self->export_menu = ky_menu_add_submenu(section, _("_Export")));
    if (ky_counter_view_is_live(self))
        g_menu_append(ky_menu_add_section(self->export_menu, NULL), _("Save as a Co_llector Set…"),
                      "sets.from-counters");
    build_time_section(self, ky_menu_add_section(self->menu, NULL));

    if (ky_counter_view_is_live(self)) {
        ky_menu_button_set_menu(self->interval_button, G_MENU_MODEL(self->interval_menu));
        ky_menu_button_set_menu(self->span_button, G_MENU_MODEL(self->span_menu));
    }
    ky_menu_button_set_menu(self->counter_button, G_MENU_MODEL(self->counter_menu));
    ky_menu_button_set_menu(self->graph_button, G_MENU_MODEL(self->graph_menu));
    gtk_menu_button_set_create_popup_func(self->layout_button, make_layout_popup, self->layout_menu,
                                          NULL);
    ky_menu_button_set_menu(self->export_button, G_MENU_MODEL(self->export_menu));
}

void ky_counter_view_update_menus(KyCounterView *self)
{
    static const char *const actions[] = {"win.counter-graph", "win.listed-graph"};
    const int count = (int)self->board->layout.graphs.count;
    for (gsize i = 0; i < G_N_ELEMENTS(actions); i++) {
        GMenu *menu = self->destinations[i];
        int listed = g_menu_model_get_n_items(G_MENU_MODEL(menu));
        while (listed > count)
            g_menu_remove(menu, --listed);
        for (; listed < count; listed++) {
            g_autofree char *label = g_strdup_printf(_("Graph _%d"), listed + 1);
            ky_menu_add(menu, label, actions[i], g_variant_new_int32(listed));
        }
    }
}

void ky_counter_view_show_menu(KyCounterView *self, GMenu *menu, GtkWidget *widget, double x,
                               double y)
{
    g_clear_pointer(&self->context_menu, gtk_widget_unparent);
    self->context_menu = ky_context_menu_new(menu);
    gtk_widget_set_parent(self->context_menu, GTK_WIDGET(self));
    ky_popover_show_at(self->context_menu, widget, x, y);
}
