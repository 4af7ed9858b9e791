/* The `sets` actions, their menus and their keys. */
#include "ui/chooser.h"
#include "ui/confirm.h"
#include "ui/counters/live_source.h"
#include "ui/desktop.h"
#include "ui/menus.h"
#include "ui/sets/page_private.h"
#include "widgets/i18n.h"

static void offer_templates(KySetsPage *self)
{
    gtk_menu_button_popup(self->new_button);
}

static void edit_like_template(KySetsPage *self, const KyCollectorSet *set)
{
    g_autofree char *name = g_strconcat("my-", set->name, NULL);
    ky_sets_page_edit_new(self, set, name);
}

static void use_template(KySetsPage *self, GVariant *index)
{
    KyCollectorSet set;
    ky_set_init_builtin(&set, &ky_builtin_sets[g_variant_get_int32(index)]);
    edit_like_template(self, &set);
    ky_set_clear(&set);
}

static void use_counters(KySetsPage *self)
{
    const KyStrings *paths = ky_live_source_get_paths(KY_LIVE_SOURCE(self->counters->source));
    KyCollectorSet set;
    ky_set_init(&set);
    set.profiles[KY_PROFILE_CPU] = false;
    set.interval_ns = self->counters->layout.interval_ns;
    for (size_t i = 0; i < paths->count; i++)
        ky_strings_add(&set.counter_paths, paths->items[i]);
    ky_sets_page_edit_new(self, &set, "my-counters");
    ky_set_clear(&set);
}

static void start_or_stop(KySetsPage *self)
{
    const KyControlStatus *status =
        ky_recording_watch_find_set(self->watch, ky_sets_page_get_chosen(self)->name);
    if (status)
        gtk_widget_activate_action_variant(GTK_WIDGET(self), "recordings.stop",
                                           g_variant_new_bytestring(status->name));
    else
        ky_sets_page_start(self);
}

static void open_file(KySetsPage *self)
{
    g_autoptr(GFile) file = g_file_new_for_path(ky_sets_page_get_chosen(self)->path);
    ky_desktop_open_file(GTK_WINDOW(self->parts.window), file);
}

static void edit(KySetsPage *self)
{
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    if (chosen->fault)
        open_file(self);
    else if (chosen->path)
        ky_sets_page_edit(self, &chosen->set, FALSE);
    else
        edit_like_template(self, &chosen->set);
}

static void duplicate(KySetsPage *self)
{
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    ky_sets_page_edit_new(self, &chosen->set, chosen->name);
}

static void ask_to_delete(KySetsPage *self)
{
    const char *name = ky_sets_page_get_chosen(self)->name;
    g_autofree char *question = g_strdup_printf(_("Delete the set “%s”?"), name);
    ky_confirm(self,
               &(KyConfirmation){question, _("Its schedule goes with it. Its recordings stay."),
                                 _("_Delete"), NULL, name, ky_sets_page_delete});
}

static void ask_to_import(KySetsPage *self)
{
    ky_choose_file(self, _("Import Sets"), g_get_home_dir(), NULL, ky_sets_page_import);
}

static void export_json(gpointer page, const char *path)
{
    ky_sets_page_export(page, path, KY_SET_AS_JSON);
}

static void export_xml(gpointer page, const char *path)
{
    ky_sets_page_export(page, path, KY_SET_AS_PERFMON_XML);
}

static void ask_to_export(KySetsPage *self, GVariant *suffix)
{
    g_autofree char *name = g_utf8_make_valid(ky_sets_page_get_chosen(self)->name, -1);
    g_autofree char *file_name = g_strconcat(name, ".", g_variant_get_string(suffix, NULL), NULL);
    ky_choose_file(self, _("Export the Set"), g_get_home_dir(), file_name,
                   g_str_has_suffix(file_name, ".xml") ? export_xml : export_json);
}

static void copy_command(KySetsPage *self)
{
    ky_command_view_copy(self->command);
}

static void install_schedule(KySetsPage *self)
{
    ky_sets_page_schedule(self, TRUE);
}

static void remove_schedule(KySetsPage *self)
{
    ky_sets_page_schedule(self, FALSE);
}

enum {
    SHOWN = 1 << 0,
    COUNTERS = 1 << 1,
    CHOSEN = 1 << 2,
    SOUND = 1 << 3,
    OWN = 1 << 4,
    STARTABLE = 1 << 5, /* or stoppable */
    HAS_SCHEDULE = 1 << 6,
    INSTALLED = 1 << 7,
};

static const struct {
    const char *name, *parameter_type;
    GCallback activate; /* gets the page, and the parameter */
    unsigned needs;
} entries[] = {
    {"new", NULL, G_CALLBACK(offer_templates), SHOWN},
    {"from-template", "i", G_CALLBACK(use_template), 0},
    {"from-counters", NULL, G_CALLBACK(use_counters), COUNTERS},
    {"import", NULL, G_CALLBACK(ask_to_import), SHOWN},
    {"start-or-stop", NULL, G_CALLBACK(start_or_stop), STARTABLE},
    {"edit", NULL, G_CALLBACK(edit), CHOSEN},
    {"duplicate", NULL, G_CALLBACK(duplicate), SOUND},
    {"export", "s", G_CALLBACK(ask_to_export), SOUND},
    {"copy-command", NULL, G_CALLBACK(copy_command), SOUND},
    {"open-file", NULL, G_CALLBACK(open_file), OWN},
    {"schedule", NULL, G_CALLBACK(install_schedule), HAS_SCHEDULE},
    {"unschedule", NULL, G_CALLBACK(remove_schedule), INSTALLED},
    {"delete", NULL, G_CALLBACK(ask_to_delete), OWN},
};

void ky_sets_page_update_actions(KySetsPage *self)
{
    const gboolean is_shown = gtk_widget_get_mapped(GTK_WIDGET(self));
    const KyListedSet *chosen = is_shown ? ky_sets_page_get_chosen(self) : NULL;
    unsigned facts = (is_shown ? SHOWN : 0) | (self->counters ? COUNTERS : 0);
    if (chosen) {
        const gboolean is_startable =
            !g_hash_table_contains(self->starting, chosen->name) &&
            (!chosen->fault || ky_recording_watch_find_set(self->watch, chosen->name));
        facts |= CHOSEN | (chosen->fault ? 0 : SOUND) | (chosen->path ? OWN : 0) |
                 (is_startable ? STARTABLE : 0) |
                 (ky_schedule_is_empty(&chosen->set.schedule) ? 0 : HAS_SCHEDULE) |
                 (ky_schedules_find(&self->schedules, chosen->name) ? INSTALLED : 0);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(entries); i++) {
        GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self->actions), entries[i].name);
        g_simple_action_set_enabled(G_SIMPLE_ACTION(action), (entries[i].needs & ~facts) == 0);
    }
}

static void build_new_menu(GMenu *menu)
{
    g_menu_append(menu, _("From the _Counters on Screen…"), "sets.from-counters");
    GMenu *templates = ky_menu_add_section(menu, _("From a template"));
    for (int i = 0; ky_builtin_sets[i].name; i++)
        ky_menu_add(templates, ky_translated(ky_builtin_sets[i].title), "sets.from-template",
                    g_variant_new_int32(i));
}

static void build_more_menu(GMenu *menu)
{
    GMenu *section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("_Duplicate…"), "sets.duplicate");
    g_menu_append(section, _("Export as _JSON…"), "sets.export::json");
    g_menu_append(section, _("Export as Perfmon _XML…"), "sets.export::xml");
    g_menu_append(section, _("Co_py the Command Line"), "sets.copy-command");
    g_menu_append(section, _("Open Its _File"), "sets.open-file");
    section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("Insta_ll Its Schedule"), "sets.schedule");
    g_menu_append(section, _("_Uninstall Its Schedule"), "sets.unschedule");
    g_menu_append(section, _("Dele_te…"), "sets.delete");
}

static void build_menus(KySetsPage *self)
{
    g_autoptr(GMenu) new_menu = g_menu_new();
    g_autoptr(GMenu) more_menu = g_menu_new();
    build_new_menu(new_menu);
    build_more_menu(more_menu);
    ky_menu_button_set_menu(self->new_button, G_MENU_MODEL(new_menu));
    ky_menu_button_set_menu(self->more_button, G_MENU_MODEL(more_menu));

    GMenu *menu = ky_menu_add_submenu(self->parts.pages_menu, _("Collector Sets"));
    g_menu_append_submenu(menu, _("_New Set"), G_MENU_MODEL(new_menu));
    g_menu_append(menu, _("_Import…"), "sets.import");
    g_menu_append(menu, _("_Start or Stop"), "sets.start-or-stop");
    g_menu_append(menu, _("_Edit…"), "sets.edit");
    g_menu_append_section(menu, NULL, G_MENU_MODEL(more_menu));
    GMenu *section = ky_menu_add_section(menu, NULL);
    g_menu_append(section, _("_Report of the Run"), "runs.report");
    g_menu_append(section, _("Anal_yze the Run"), "runs.open");
}

void ky_sets_page_add_actions(KySetsPage *self)
{
    self->actions = g_simple_action_group_new();
    for (gsize i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autoptr(GSimpleAction) action =
            g_simple_action_new(entries[i].name, (const GVariantType *)entries[i].parameter_type);
        g_signal_connect_object(action, "activate", entries[i].activate, self, G_CONNECT_SWAPPED);
        g_action_map_add_action(G_ACTION_MAP(self->actions), G_ACTION(action));
    }
    gtk_widget_insert_action_group(GTK_WIDGET(self->parts.window), "sets",
                                   G_ACTION_GROUP(self->actions));
    build_menus(self);
    ky_sets_page_update_actions(self);
}
