/* The menu behind a panel's title: its table's presets, and the user's own. */
#include "config/user_presets.h"
#include "ui/analyzer/panel_private.h"
#include "ui/failure_dialog.h"
#include "ui/label.h"
#include "ui/menus.h"
#include "view/check.h"
#include "widgets/i18n.h"

/* A preset changes what is shown of the rows, and not which of them the user has picked. */
static void apply(KyPanel *self, KyPanelView *view)
{
    KyError error;
    if (!ky_view_check(view, &error)) {
        ky_panel_say(self, error.message);
        return;
    }
    const gboolean has_own_filters = view->query.row_filters.count > 0;
    for (size_t i = 0; !has_own_filters && i < self->view.query.row_filters.count; i++) {
        const KyRowFilter *filter = &self->view.query.row_filters.items[i];
        ky_view_filter(view, &filter->paths, filter->excludes);
    }
    ky_panel_set_view(self, view);
}

static void apply_built_in(GSimpleAction *action G_GNUC_UNUSED, GVariant *id, gpointer panel)
{
    KyPanelView view;
    ky_panel_view_init_graph(&view, ky_catalogue_find(g_variant_get_string(id, NULL), NULL));
    apply(panel, &view);
    ky_panel_view_clear(&view);
}

static void apply_own(GSimpleAction *action G_GNUC_UNUSED, GVariant *name, gpointer panel)
{
    KyPanel *self = panel;
    for (size_t i = 0; i < self->own_presets.count; i++) {
        if (!g_str_equal(self->own_presets.items[i].title, g_variant_get_bytestring(name)))
            continue;
        KyPanelView view;
        ky_panel_view_init_copy(&view, &self->own_presets.items[i]);
        apply(self, &view);
        ky_panel_view_clear(&view);
    }
}

/* Makes one change, or none, to the user's presets, and lists them. */
typedef struct {
    KyPanelView view;
    char *saved_name, *deleted_name;
    KyUserPresets presets;
    gboolean is_done;
    KyError error;
} Errand;

static void run_errand(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Errand *errand = data;
    const char *table = errand->view.query.table;
    KyError *error = &errand->error;
    errand->is_done =
        (!errand->saved_name || ky_user_preset_save(errand->saved_name, &errand->view, error)) &&
        (!errand->deleted_name || ky_user_preset_delete(table, errand->deleted_name, error)) &&
        ky_user_presets_list(table, &errand->presets, error);
}

static void add_own(GMenu *menu, const KyUserPresets *presets, const char *action)
{
    for (size_t i = 0; i < presets->count; i++) {
        g_autofree char *name = ky_displayable(presets->items[i].title);
        g_autoptr(GString) label = g_string_new(name);
        g_string_replace(label, "_", "__", 0);
        ky_menu_add(menu, label->str, action, g_variant_new_bytestring(presets->items[i].title));
    }
}

static void list_own(gpointer panel, gpointer data)
{
    KyPanel *self = panel;
    Errand *errand = data;
    if (!errand->is_done && (errand->saved_name || errand->deleted_name))
        ky_failure_dialog_show(_("Your presets were not changed"), errand->error.message);
    else if (!errand->is_done)
        ky_document_report(self->document, _("Presets"), errand->error.message);
    if (!errand->is_done)
        return;
    ky_user_presets_clear(&self->own_presets);
    self->own_presets = errand->presets;
    errand->presets = (KyUserPresets){0};
    if (errand->saved_name) {
        ky_panel_retitle(self, errand->saved_name);
        ky_panel_refresh(self, 0);
    }
}

static void clear_errand(gpointer data)
{
    Errand *errand = data;
    ky_user_presets_clear(&errand->presets);
    ky_panel_view_clear(&errand->view);
    g_free(errand->saved_name);
    g_free(errand->deleted_name);
}

static void send_errand(KyPanel *self, const char *saved_name, const char *deleted_name)
{
    static const KyJobKind kind = {run_errand, list_own, clear_errand, KY_JOB_BLOCKING};
    Errand *errand = g_new0(Errand, 1);
    ky_panel_view_init_copy(&errand->view, &self->view);
    errand->saved_name = g_strdup(saved_name);
    errand->deleted_name = g_strdup(deleted_name);
    ky_job_start(&self->presets_job, &kind, self, errand);
}

static void read_own(KyPanel *self)
{
    if (!self->presets_job)
        send_errand(self, NULL, NULL);
}

static void delete_own(GSimpleAction *action G_GNUC_UNUSED, GVariant *name, gpointer panel)
{
    send_errand(panel, NULL, g_variant_get_bytestring(name));
}

static void on_named(KyPanel *self, GtkEditable *entry)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    if (!*name)
        return;
    gtk_popover_popdown(GTK_POPOVER(self->popover));
    send_errand(self, name, NULL);
}

static void ask_for_name(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                         gpointer panel)
{
    KyPanel *self = panel;
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6);
    GtkWidget *label = gtk_label_new_with_mnemonic(_("_Name this preset, and press Enter"));
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "width-chars", 32, "max-length", 100, NULL);
    gtk_label_set_mnemonic_widget(GTK_LABEL(label), entry);
    gtk_box_append(GTK_BOX(box), label);
    gtk_box_append(GTK_BOX(box), entry);
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(on_named), self);
    GtkWidget *button = GTK_WIDGET(self->presets_button);
    ky_panel_pop_up(self, g_object_new(GTK_TYPE_POPOVER, "child", box, NULL), button,
                    gtk_widget_get_width(button) / 2.0, gtk_widget_get_height(button));
}

static void fill_menu(GtkMenuButton *button, gpointer panel)
{
    KyPanel *self = panel;
    g_autoptr(GMenu) menu = g_menu_new();
    GMenu *section = NULL;
    const char *title = "";
    const KyGraphEntry *graph;
    for (size_t i = 0; (graph = ky_catalogue_preset_at(self->schema->name, i)); i++) {
        if (!g_str_equal(title, graph->title))
            section = ky_menu_add_section(menu, ky_translated(title = graph->title));
        ky_menu_add(section, ky_translated(graph->preset), "panel.preset",
                    g_variant_new_string(graph->id));
    }
    add_own(ky_menu_add_section(menu, NULL), &self->own_presets, "panel.own-preset");
    section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("_Save as Preset…"), "panel.save-preset");
    if (self->own_presets.count > 0)
        add_own(ky_menu_add_submenu(section, _("_Delete Preset")), &self->own_presets,
                "panel.delete-preset");
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

void ky_panel_set_up_presets(KyPanel *self)
{
    static const GActionEntry actions[] = {
        {"preset", apply_built_in, .parameter_type = "s"},
        {"own-preset", apply_own, .parameter_type = "ay"},
        {"delete-preset", delete_own, .parameter_type = "ay"},
        {"save-preset", .activate = ask_for_name},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), actions, G_N_ELEMENTS(actions),
                                    self);
    gtk_menu_button_set_create_popup_func(self->presets_button, fill_menu, self, NULL);

    /* Another panel or window may have saved one, and the menu must not wait for the file. */
    GtkEventController *pointer = gtk_event_controller_motion_new();
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(pointer, "enter", G_CALLBACK(read_own), self);
    g_signal_connect_swapped(focus, "enter", G_CALLBACK(read_own), self);
    gtk_widget_add_controller(GTK_WIDGET(self), pointer);
    gtk_widget_add_controller(GTK_WIDGET(self), focus);
}
