#include "ui/sets/save_dialog.h"

#include "base/file.h"
#include "ui/application.h"
#include "ui/chooser.h"
#include "ui/folders.h"
#include "ui/label.h"
#include "ui/sets/errand.h"
#include "widgets/i18n.h"

G_DECLARE_FINAL_TYPE(KySaveDialog, ky_save_dialog, KY, SAVE_DIALOG, GtkWindow)

struct _KySaveDialog {
    GtkWindow parent;
    GtkLabel *held_label, *last_error, *path_error;
    GtkEditable *note_entry, *last_entry, *path_entry;
    GtkCheckButton *stop_check, *open_check;
    GtkWidget *fields, *save_button;
    GtkSpinner *spinner;

    gpointer owner;
    const KySaveListener *listener;
    char *name;
    char *chosen_path; /* the chooser has asked whether to replace it */
};

G_DEFINE_FINAL_TYPE(KySaveDialog, ky_save_dialog, GTK_TYPE_WINDOW)

typedef struct {
    KySaveDialog *dialog;
    char *path, *note;
    KySaveRequest request;
    KySaveOutcome outcome;
} Saving;

static void set_busy(KySaveDialog *self, gboolean is_busy)
{
    gtk_window_set_focus(GTK_WINDOW(self), NULL); /* GTK warns if a focused entry is disabled */
    gtk_widget_set_sensitive(self->fields, !is_busy);
    gtk_widget_set_sensitive(self->save_button, !is_busy);
    gtk_spinner_set_spinning(self->spinner, is_busy);
}

static void send_request(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Saving *saving = data;
    KySaveOutcome *outcome = &saving->outcome;
    g_autofree char *usual_folder = ky_usual_trace_folder();
    g_autofree char *folder = saving->path ? g_path_get_dirname(saving->path) : NULL;
    if (g_strcmp0(folder, usual_folder) == 0)
        ky_path_make_parents(saving->path, NULL);
    (outcome->stops ? ky_control_stop : ky_control_save)(outcome->name, &saving->request,
                                                         &outcome->saved, &outcome->error);
}

static void conclude(gpointer owner, gpointer data)
{
    const Saving *saving = data;
    KySaveDialog *self = saving->dialog;
    const gboolean is_open = gtk_widget_get_visible(GTK_WIDGET(self));
    if (is_open && saving->outcome.error.code == KY_ERROR_NONE) {
        gtk_window_destroy(GTK_WINDOW(self));
    } else if (is_open) {
        set_busy(self, FALSE);
        ky_label_show_sentence(self->path_error, saving->outcome.error.message);
        gtk_widget_grab_focus(GTK_WIDGET(self->path_entry));
    }
    self->listener->ended(owner, &saving->outcome, is_open);
}

static void clear_saving(gpointer data)
{
    Saving *saving = data;
    g_object_unref(saving->dialog);
    g_free(saving->path);
    g_free(saving->note);
    g_free(saving->outcome.name);
    ky_saved_clear(&saving->outcome.saved);
}

/* NULL if it is empty. */
static char *typed_text(GtkEditable *entry)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    return *text ? g_steal_pointer(&text) : NULL;
}

static char *typed_path(KySaveDialog *self)
{
    g_autofree char *text = typed_text(self->path_entry);
    if (!text)
        return NULL;
    if (text[0] == '~' && G_IS_DIR_SEPARATOR(text[1]))
        return g_build_filename(g_get_home_dir(), text + 2, NULL);
    g_autofree char *folder = ky_usual_trace_folder();
    return g_canonicalize_filename(text, folder);
}

static void save(KySaveDialog *self)
{
    static const KyJobKind kind = {send_request, conclude, clear_saving, KY_JOB_BLOCKING};
    g_autofree char *last = typed_text(self->last_entry);
    int64_t last_ns = 0;
    KyError error = {0};
    const gboolean is_valid =
        !last || ky_parse_duration_from(last, KY_LEAST_DURATION_NS, &last_ns, &error);
    ky_label_show_sentence(self->last_error, error.message);
    ky_label_show(self->path_error, NULL);
    if (!is_valid) {
        gtk_widget_grab_focus(GTK_WIDGET(self->last_entry));
        return;
    }
    Saving *saving = g_new0(Saving, 1);
    saving->dialog = g_object_ref(self);
    saving->path = typed_path(self);
    saving->note = typed_text(self->note_entry);
    saving->request = (KySaveRequest){
        .path = saving->path,
        .replace = saving->path && g_strcmp0(saving->path, self->chosen_path) == 0,
        .note = saving->note,
        .last_ns = last_ns,
    };
    saving->outcome = (KySaveOutcome){.name = g_strdup(self->name),
                                      .stops = gtk_check_button_get_active(self->stop_check),
                                      .opens = gtk_check_button_get_active(self->open_check)};
    set_busy(self, TRUE);
    self->listener->begun(self->owner, &saving->outcome);
    ky_errand_start(self->owner, &kind, saving);
}

static void take_path(gpointer dialog, const char *path)
{
    KySaveDialog *self = dialog;
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    ky_string_set(&self->chosen_path, path);
    gtk_editable_set_text(self->path_entry, shown);
}

static void choose_path(KySaveDialog *self)
{
    g_autofree char *folder = ky_usual_trace_folder();
    g_autofree char *name = g_utf8_make_valid(self->name, -1);
    g_autofree char *file_name = g_strconcat(name, ".etl", NULL);
    ky_choose_file(self, _("Save the Recording As"), folder, file_name, take_path);
}

static void show_held(KySaveDialog *self, KyRecordingWatch *watch)
{
    const KyControlStatus *status = ky_recording_watch_find(watch, self->name);
    g_autofree char *progress =
        status ? ky_recording_describe(status) : g_strdup(_("It has ended"));
    g_autofree char *name = ky_displayable(self->name);
    g_autofree char *text = g_strdup_printf("%s: %s", name, progress);
    gtk_label_set_text(self->held_label, text);
}

static void finalize(GObject *object)
{
    g_free(KY_SAVE_DIALOG(object)->name);
    free(KY_SAVE_DIALOG(object)->chosen_path);
    G_OBJECT_CLASS(ky_save_dialog_parent_class)->finalize(object);
}

static void ky_save_dialog_class_init(KySaveDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/save_dialog.ui"));
    gtk_widget_class_bind_template_child(widget, KySaveDialog, held_label);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, last_error);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, path_error);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, note_entry);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, last_entry);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, path_entry);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, stop_check);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, open_check);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, fields);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, save_button);
    gtk_widget_class_bind_template_child(widget, KySaveDialog, spinner);
    gtk_widget_class_bind_template_callback(widget, choose_path);
    gtk_widget_class_bind_template_callback(widget, save);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void ky_save_dialog_init(KySaveDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void ky_save_dialog_show(gpointer widget, KyRecordingWatch *watch, const char *name,
                         const KySaveListener *listener)
{
    KySaveDialog *self =
        g_object_new(ky_save_dialog_get_type(), "transient-for", gtk_widget_get_root(widget), NULL);
    self->owner = widget;
    self->listener = listener;
    self->name = g_strdup(name);
    g_signal_connect_object(watch, "changed", G_CALLBACK(show_held), self, G_CONNECT_SWAPPED);
    show_held(self, watch);
    gtk_widget_grab_focus(GTK_WIDGET(self->note_entry));
    gtk_window_present(GTK_WINDOW(self));
}
