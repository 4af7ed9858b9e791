#include "ui/record_button.h"

#include "base/text.h"
#include "ui/application.h"
#include "ui/folders.h"
#include "ui/label.h"
#include "ui/preferences/store.h"
#include "ui/profile_check.h"
#include "widgets/i18n.h"

#define EXTENSION_NS (30 * KY_NS_PER_SECOND)

struct _KyRecordButton {
    GtkBox parent;
    GtkWidget *idle_controls, *busy_controls;
    GtkLabel *duration_label, *progress_label, *duration_error, *pid_error, *folder_label;
    GtkMenuButton *options_button;
    GtkEditable *duration_entry, *pid_entry, *note_entry;
    GtkBox *set_choices;
    GtkGrid *profile_choices;
    GtkCheckButton *profile_checks[KY_PROFILE_COUNT]; /* NULL for those that the sets decide */

    KyRecordJob *job;
    const KyStrings *counter_paths;
    GSimpleActionGroup *options;
    GSimpleAction *extend_action;
    char *folder;
};

G_DEFINE_FINAL_TYPE(KyRecordButton, ky_record_button, GTK_TYPE_BOX)

/* An empty duration is no limit. */
static gboolean read_duration(KyRecordButton *self, KyCollectorSet *set, KyError *error)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->duration_entry)));
    set->duration_ns = 0;
    return *text == '\0' || ky_set_read_duration(set, text, error);
}

static gboolean read_profiles(KyRecordButton *self, KyCollectorSet *set)
{
    for (int i = 0; i < KY_PROFILE_COUNT; i++)
        set->profiles[i] |=
            self->profile_checks[i] && gtk_check_button_get_active(self->profile_checks[i]);
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->pid_entry)));
    int64_t pid = 0;
    const char *fault = *text && !ky_parse_integer(text, 1, INT32_MAX, &pid, NULL)
                            ? _("Give the process by its pid, which is a number.")
                        : set->profiles[KY_PROFILE_HEAP] && pid == 0
                            ? _("The heap is recorded for one process. Give its pid.")
                            : NULL;
    set->pid = (uint32_t)pid;
    ky_label_show(self->pid_error, fault);
    return !fault;
}

static void show_duration(KyRecordButton *self)
{
    KyCollectorSet set = {0};
    KyError error = {0};
    const gboolean is_valid = read_duration(self, &set, &error);
    g_autofree char *cause = ky_displayable(error.message);
    ky_label_show(self->duration_error, cause);
    gtk_label_set_text(self->duration_label, !is_valid ? "?"
                                             : set.duration_ns > 0
                                                 ? ky_format_countdown(set.duration_ns).text
                                                 : _("until stopped"));
}

static void show_progress(KyRecordButton *self)
{
    const KyJobReport *report = ky_record_job_get_report(self->job);
    const KyRecorderStatus *status = &report->status;
    const gboolean counts_down = status->duration_ns > 0;
    const gint64 shown_ns = counts_down ? status->duration_ns - status->elapsed_ns
                                        : status->elapsed_ns - KY_NS_PER_SECOND;
    g_autofree char *progress = g_strdup_printf(counts_down ? _("%s left · %s") : "%s · %s",
                                                ky_format_countdown(shown_ns).text,
                                                ky_format_size(status->file.size_bytes).text);
    gtk_label_set_text(self->progress_label, report->state == KY_JOB_STARTING ? _("Starting…")
                                             : report->state == KY_JOB_SAVING ? _("Saving…")
                                                                              : progress);
}

static void show_state(KyRecordButton *self)
{
    const KyJobReport *report = ky_record_job_get_report(self->job);
    gtk_widget_set_visible(self->idle_controls, report->state == KY_JOB_IDLE);
    gtk_widget_set_visible(self->busy_controls, report->state != KY_JOB_IDLE);
    g_simple_action_set_enabled(self->extend_action, report->state == KY_JOB_RECORDING &&
                                                         report->status.duration_ns > 0);
    show_progress(self);
}

static void show_options(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                         gpointer button)
{
    KyRecordButton *self = button;
    if (gtk_widget_get_visible(self->idle_controls))
        gtk_menu_button_popup(self->options_button);
}

static void start_or_stop(GSimpleAction *action, GVariant *parameter, gpointer button)
{
    KyRecordButton *self = button;
    const KyJobReport *report = ky_record_job_get_report(self->job);
    if (report->state == KY_JOB_SAVING && report->recording->host)
        ky_recording_hurry(report->recording); /* a second stop saves what has come */
    if (report->state != KY_JOB_IDLE) {
        ky_record_job_stop(self->job);
        return;
    }
    g_autoptr(GVariant) chosen =
        g_action_group_get_action_state(G_ACTION_GROUP(self->options), "set");
    KyCollectorSet set;
    ky_set_init_builtin(&set, &ky_builtin_sets[g_variant_get_int32(chosen)]);
    if (!read_profiles(self, &set) || !read_duration(self, &set, NULL)) {
        ky_set_clear(&set);
        show_options(action, parameter, self);
        return;
    }
    ky_string_set(&set.note, gtk_editable_get_text(self->note_entry));
    for (size_t i = 0; i < self->counter_paths->count; i++)
        ky_strings_add(&set.counter_paths, self->counter_paths->items[i]);
    gtk_menu_button_popdown(self->options_button);
    ky_record_job_start_take(self->job, &set, self->folder);
}

static void start_from_entry(KyRecordButton *self)
{
    start_or_stop(NULL, NULL, self);
}

static void extend(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                   gpointer button)
{
    ky_record_job_extend(KY_RECORD_BUTTON(button)->job, EXTENSION_NS);
}

static void use_duration(GSimpleAction *action G_GNUC_UNUSED, GVariant *text, gpointer button)
{
    gtk_editable_set_text(KY_RECORD_BUTTON(button)->duration_entry,
                          g_variant_get_string(text, NULL));
}

static void use_folder(gpointer button, const char *folder)
{
    KyRecordButton *self = button;
    g_autofree char *label = ky_displayable(folder);
    gtk_label_set_text(self->folder_label, label);
    g_free(self->folder);
    self->folder = g_strdup(folder);
}

static void choose_folder(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                          gpointer button)
{
    gtk_menu_button_popdown(KY_RECORD_BUTTON(button)->options_button);
    ky_choose_trace_folder(button, KY_RECORD_BUTTON(button)->folder, use_folder);
}

static void follow_preferences(KyRecordButton *self, guint which)
{
    if (which & KY_PREFERENCE_RECORDING_LENGTH) {
        gtk_editable_set_text(self->duration_entry, ky_recording_length_text().text);
        show_duration(self);
    }
    if (which & KY_PREFERENCE_TRACE_FOLDER) {
        g_autofree char *folder = ky_usual_trace_folder();
        use_folder(self, folder);
    }
}

void ky_record_button_set_counters(KyRecordButton *self, const KyStrings *paths)
{
    self->counter_paths = paths;
}

void ky_record_button_follow(KyRecordButton *self, KyRecordJob *job, GActionMap *actions)
{
    static const GActionEntry entries[] = {
        {.name = "record", .activate = start_or_stop},
        {.name = "record-options", .activate = show_options},
        {.name = "extend", .activate = extend},
    };
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
    self->extend_action =
        G_SIMPLE_ACTION(g_object_ref(g_action_map_lookup_action(actions, "extend")));
    self->job = g_object_ref(job);
    g_signal_connect_object(job, "state-changed", G_CALLBACK(show_state), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(job, "progress", G_CALLBACK(show_progress), self, G_CONNECT_SWAPPED);
    show_state(self);
}

static void add_set_choices(KyRecordButton *self)
{
    /* The other templates are these with more profiles, or are meant for the background. */
    static const char *const offered[] = {"cpu", "waits", "system-overview", NULL};
    for (int i = 0; ky_builtin_sets[i].name; i++) {
        const KyBuiltinSet *builtin = &ky_builtin_sets[i];
        if (!g_strv_contains(offered, builtin->name))
            continue;
        g_autofree char *text = g_strdup_printf("%s: %s", ky_translated(builtin->title),
                                                ky_translated(builtin->description));
        GtkWidget *choice = gtk_check_button_new_with_label(text);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(choice), "options.set");
        gtk_actionable_set_action_target(GTK_ACTIONABLE(choice), "i", i);
        gtk_box_append(self->set_choices, choice);
    }
}

static void add_profile_choices(KyRecordButton *self)
{
    enum { COLUMN_COUNT = 4 };
    static const KyProfile choices[] = {
        KY_PROFILE_DISK,   KY_PROFILE_FILES,          KY_PROFILE_NETWORK, KY_PROFILE_INTERRUPTS,
        KY_PROFILE_FAULTS, KY_PROFILE_VIRTUAL_MEMORY, KY_PROFILE_HEAP,    KY_PROFILE_POWER,
    };
    for (int i = 0; i < (int)G_N_ELEMENTS(choices); i++) {
        GtkWidget *check = ky_profile_check_new(choices[i]);
        gtk_grid_attach(self->profile_choices, check, i % COLUMN_COUNT, i / COLUMN_COUNT, 1, 1);
        self->profile_checks[choices[i]] = GTK_CHECK_BUTTON(check);
    }
}

static void finalize(GObject *object)
{
    KyRecordButton *self = KY_RECORD_BUTTON(object);
    g_clear_object(&self->job);
    g_clear_object(&self->extend_action);
    g_object_unref(self->options);
    g_free(self->folder);
    G_OBJECT_CLASS(ky_record_button_parent_class)->finalize(object);
}

static void ky_record_button_class_init(KyRecordButtonClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("record_button.ui"));
    gtk_widget_class_bind_template_child(widget, KyRecordButton, idle_controls);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, busy_controls);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, duration_label);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, progress_label);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, duration_error);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, folder_label);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, options_button);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, duration_entry);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, note_entry);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, set_choices);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, profile_choices);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, pid_entry);
    gtk_widget_class_bind_template_child(widget, KyRecordButton, pid_error);
    gtk_widget_class_bind_template_callback(widget, show_duration);
    gtk_widget_class_bind_template_callback(widget, start_from_entry);
}

static void ky_record_button_init(KyRecordButton *self)
{
    static const GActionEntry entries[] = {
        {.name = "set", .parameter_type = "i", .state = "0"},
        {.name = "duration", .activate = use_duration, .parameter_type = "s"},
        {.name = "folder", .activate = choose_folder},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->options = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(self->options), entries, G_N_ELEMENTS(entries),
                                    self);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "options", G_ACTION_GROUP(self->options));
    add_set_choices(self);
    add_profile_choices(self);
    g_signal_connect_object(ky_preference_store_get(), "changed", G_CALLBACK(follow_preferences),
                            self, G_CONNECT_SWAPPED);
    follow_preferences(self, KY_EVERY_PREFERENCE);
}
