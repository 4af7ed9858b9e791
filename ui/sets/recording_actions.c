/* The `recordings` actions and their menus. */
#include "ui/application.h"
#include "ui/confirm.h"
#include "ui/label.h"
#include "ui/menus.h"
#include "ui/recent_traces.h"
#include "ui/sets/errand.h"
#include "ui/sets/recording_list_private.h"
#include "ui/sets/save_dialog.h"
#include "ui/toast.h"
#include "widgets/i18n.h"

#define UNUSED G_GNUC_UNUSED

static const struct {
    const char *label, *action;
} submenus[KY_RECORDING_MENU_COUNT] = {
    {N_("Mark _One"), "recordings.mark-one"},
    {N_("Sa_ve One"), "recordings.save"},
    {N_("_Stop One"), "recordings.stop"},
    {N_("_Cancel One"), "recordings.cancel"},
};

static void begin_request(gpointer list, const KySaveOutcome *outcome)
{
    KyRecordingList *self = list;
    ky_recording_list_show_error(self, outcome->name, NULL, NULL);
    if (outcome->stops)
        g_hash_table_add(self->ended_here, g_strdup(outcome->name));
}

static void tell_of_file(KyRecordingList *self, const KySaveOutcome *outcome)
{
    const KySaved *saved = &outcome->saved;
    g_autofree char *name = ky_displayable(outcome->name);
    g_autofree char *summary = ky_recording_summary(
        &(KyRecorderStatus){.file = saved->file, .elapsed_ns = saved->duration_ns});
    g_autofree char *title = g_strdup_printf(
        outcome->stops ? _("Stopped and saved %s: %s") : _("Saved %s: %s"), name, summary);
    g_autofree char *notices = ky_displayable_notices(&saved->notices);
    ky_banner_show(self->parts.banner,
                   *notices || saved->file.lost_count > 0 ? KY_BANNER_CAUTION : KY_BANNER_SUCCESS,
                   title, notices, saved->path);
    ky_recent_traces_note(saved->path);
    if (outcome->opens)
        ky_open_file(saved->path);
}

static void end_request(gpointer list, const KySaveOutcome *outcome, gboolean is_told)
{
    KyRecordingList *self = list;
    if (outcome->error.code != KY_ERROR_NONE) {
        g_hash_table_remove(self->ended_here, outcome->name);
        if (!is_told)
            ky_recording_list_show_error(self, outcome->name,
                                         outcome->stops ? _("The recording did not stop as asked")
                                                        : _("The recording was not saved"),
                                         outcome->error.message);
    } else if (outcome->saved.path) {
        tell_of_file(self, outcome);
    } else {
        g_autofree char *news = g_strdup_printf(_("Cancelled %s"), outcome->name);
        ky_toast_show(self->parts.toast, news);
    }
    ky_recording_watch_look_now(self->watch);
}

static void send_stop(gpointer data, const KyCancel *cancel UNUSED)
{
    KySaveOutcome *outcome = data;
    ky_control_stop(outcome->name, &(KySaveRequest){0}, &outcome->saved, &outcome->error);
}

static void send_cancel(gpointer data, const KyCancel *cancel UNUSED)
{
    KySaveOutcome *outcome = data;
    ky_control_cancel(outcome->name, &outcome->error);
}

static void conclude(gpointer list, gpointer outcome)
{
    end_request(list, outcome, FALSE);
}

static void clear_outcome(gpointer data)
{
    KySaveOutcome *outcome = data;
    g_free(outcome->name);
    ky_saved_clear(&outcome->saved);
}

static void end_recording(KyRecordingList *self, const char *name, const KyJobKind *kind)
{
    KySaveOutcome *outcome = g_new0(KySaveOutcome, 1);
    outcome->name = g_strdup(name);
    outcome->stops = TRUE;
    begin_request(self, outcome);
    ky_errand_start(self, kind, outcome);
    ky_recording_watch_look_now(self->watch);
}

static void stop(GSimpleAction *action UNUSED, GVariant *name, gpointer list)
{
    static const KyJobKind kind = {send_stop, conclude, clear_outcome, KY_JOB_BLOCKING};
    end_recording(list, g_variant_get_bytestring(name), &kind);
}

static void cancel(gpointer list, const char *name)
{
    static const KyJobKind kind = {send_cancel, conclude, clear_outcome, KY_JOB_BLOCKING};
    end_recording(list, name, &kind);
}

static void ask_to_cancel(GSimpleAction *action UNUSED, GVariant *target, gpointer list)
{
    const char *name = g_variant_get_bytestring(target);
    g_autofree char *question = g_strdup_printf(_("Cancel the recording “%s”?"), name);
    ky_confirm(list,
               &(KyConfirmation){question,
                                 _("What it has recorded is discarded. Copies that were saved "
                                   "stay."),
                                 _("_Discard"), _("_Keep Recording"), name, cancel});
}

/* With no target it is the foremost. */
static void save(GSimpleAction *action UNUSED, GVariant *name, gpointer list)
{
    static const KySaveListener listener = {begin_request, end_request};
    KyRecordingList *self = list;
    ky_save_dialog_show(self, self->watch,
                        name ? g_variant_get_bytestring(name)
                             : ky_recording_list_get_foremost(self)->name,
                        &listener);
}

static void mark(GSimpleAction *action UNUSED, GVariant *parameter UNUSED, gpointer list)
{
    ky_recording_list_mark(list, NULL, NULL);
}

static void ask_for_mark(GSimpleAction *action UNUSED, GVariant *name, gpointer list)
{
    ky_recording_list_ask_for_mark(list, name ? g_variant_get_bytestring(name) : NULL);
}

static void show(GSimpleAction *action UNUSED, GVariant *parameter UNUSED, gpointer list)
{
    gtk_widget_activate_action(list, "win.page", "s", "sets");
    gtk_widget_child_focus(list, GTK_DIR_TAB_FORWARD);
}

void ky_recording_list_update_actions(KyRecordingList *self)
{
    const KyControlStatuses *all = ky_recording_watch_get_all(self->watch);
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), "save-foremost")),
        all->count > 0);
    for (int i = 0; i < KY_RECORDING_MENU_COUNT; i++) {
        g_menu_remove_all(self->menus[i]);
        for (size_t j = 0; j < all->count; j++) {
            g_autofree char *shown = ky_displayable(all->items[j].name);
            g_autoptr(GString) label = g_string_new(shown);
            g_string_replace(label, "_", "__", 0);
            ky_menu_add(self->menus[i], label->str, submenus[i].action,
                        g_variant_new_bytestring(all->items[j].name));
        }
        if (all->count == 0)
            g_menu_append(self->menus[i], _("Nothing Is Recording"), "recordings.none");
    }
}

void ky_recording_list_add_actions(KyRecordingList *self)
{
    static const GActionEntry entries[] = {
        {.name = "mark", .activate = mark},
        {.name = "mark-with-text", .activate = ask_for_mark},
        {.name = "mark-one", .activate = ask_for_mark, .parameter_type = "ay"},
        {.name = "save-foremost", .activate = save},
        {.name = "save", .activate = save, .parameter_type = "ay"},
        {.name = "stop", .activate = stop, .parameter_type = "ay"},
        {.name = "cancel", .activate = ask_to_cancel, .parameter_type = "ay"},
        {.name = "show", .activate = show},
    };
    self->actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries),
                                    self);
    gtk_widget_insert_action_group(GTK_WIDGET(self->parts.window), "recordings",
                                   G_ACTION_GROUP(self->actions));

    GMenu *menu = ky_menu_add_submenu(self->parts.recording_menu, _("Runn_ing Recordings"));
    g_menu_append(menu, _("S_how Them"), "recordings.show");
    g_menu_append(menu, _("_Mark This Moment"), "recordings.mark");
    g_menu_append(menu, _("Mark with a _Text…"), "recordings.mark-with-text");
    g_menu_append(menu, _("S_ave…"), "recordings.save-foremost");
    GMenu *section = ky_menu_add_section(menu, NULL);
    for (int i = 0; i < KY_RECORDING_MENU_COUNT; i++)
        self->menus[i] = ky_menu_add_section(
            ky_menu_add_submenu(section, ky_translated(submenus[i].label)), NULL);
    ky_recording_list_update_actions(self);
}
