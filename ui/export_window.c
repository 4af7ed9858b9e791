#include "ui/export_window.h"

#include "app/export_file.h"
#include "counter/path.h"
#include "ui/application.h"
#include "ui/desktop.h"
#include "ui/failure_dialog.h"
#include "ui/label.h"
#include "widgets/i18n.h"

enum { PROGRESS_MS = 100 };

struct _KyExportWindow {
    GtkWindow parent;
    GtkImage *icon;
    GtkLabel *title_label, *path_label, *details_label;
    GtkProgressBar *progress_bar;
    GtkButton *close_button, *folder_button, *open_button;
    GFile *trace, *output;
    guint progress_timer;

    KyFileExport job; /* shared with its thread, for which the window is kept alive */
};

G_DEFINE_FINAL_TYPE(KyExportWindow, ky_export_window, GTK_TYPE_WINDOW)

typedef struct {
    GFile *trace;
    const KyExportFormat *format;
} Question;

static gboolean show_progress(gpointer window)
{
    static const char *const stages[] = {
        [KY_EXPORT_READING] = N_("Reading the trace…"),
        [KY_EXPORT_NAMING] = N_("Looking for the names of functions…"),
        [KY_EXPORT_WRITING] = N_("Writing…"),
    };
    KyExportWindow *self = window;
    const KyExportStage stage = self->job.stage;
    ky_label_show(self->details_label, ky_translated(stages[stage]));
    if (stage == KY_EXPORT_READING)
        gtk_progress_bar_set_fraction(self->progress_bar, self->job.reading.fraction);
    else
        gtk_progress_bar_pulse(self->progress_bar);
    return G_SOURCE_CONTINUE;
}

static void show_result(KyExportWindow *self, gboolean is_done)
{
    const KyFileExport *job = &self->job;
    g_autofree char *details =
        is_done ? ky_displayable_notices(&job->notices) : ky_displayable(job->error.message);
    g_autofree char *title = g_strdup_printf(_("Saved: %s, %s"), ky_translated(job->format->title),
                                             ky_format_size(job->summary.size_bytes).text);
    gtk_window_set_title(GTK_WINDOW(self), is_done ? _("Exported") : _("Not Exported"));
    gtk_image_set_from_icon_name(self->icon, !is_done   ? "dialog-error-symbolic"
                                             : *details ? "dialog-warning-symbolic"
                                                        : "object-select-symbolic");
    ky_label_show(self->title_label, is_done ? title : _("The export failed"));
    const char *hint = is_done ? ky_translated(job->format->hint) : NULL;
    g_autofree char *all = g_strconcat(details, *details && hint ? "\n" : "", hint, NULL);
    ky_label_show(self->details_label, all);
    gtk_widget_hide(GTK_WIDGET(self->progress_bar));
    gtk_widget_set_visible(GTK_WIDGET(self->path_label), is_done);
    gtk_widget_set_visible(GTK_WIDGET(self->folder_button), is_done);
    gtk_widget_set_visible(GTK_WIDGET(self->open_button), is_done && !hint);
    gtk_button_set_label(self->close_button, _("_Close"));
}

static void export_in_thread(GTask *task, gpointer source G_GNUC_UNUSED, gpointer job,
                             GCancellable *cancellable G_GNUC_UNUSED)
{
    g_task_return_boolean(task, ky_file_export_run(job));
}

static void on_exported(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer window)
{
    g_autoptr(KyExportWindow) self = window;
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    if (!ky_cancel_requested(&self->job.cancel))
        show_result(self, g_task_propagate_boolean(G_TASK(result), NULL));
    g_application_release(g_application_get_default());
}

static void start(GtkWindow *parent, const Question *question, GFile *output)
{
    KyExportWindow *self = g_object_new(KY_TYPE_EXPORT_WINDOW, "application",
                                        g_application_get_default(), "transient-for", parent, NULL);
    self->trace = g_object_ref(question->trace);
    self->output = g_object_ref(output);
    self->job.format = question->format;
    self->job.trace_path = g_file_peek_path(self->trace);
    self->job.path = g_file_peek_path(self->output);
    g_autofree char *path = ky_displayable(self->job.path);
    ky_label_show(self->title_label, ky_translated(question->format->title));
    ky_label_show(self->path_label, path);
    show_progress(self);
    self->progress_timer = g_timeout_add(PROGRESS_MS, show_progress, self);

    /* Quitting waits for the thread, which removes what it has half written. */
    g_application_hold(g_application_get_default());
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_exported, g_object_ref(self));
    g_task_set_task_data(task, &self->job, NULL);
    g_task_run_in_thread(task, export_in_thread);
    gtk_window_present(GTK_WINDOW(self));
}

static void on_chosen(GtkNativeDialog *dialog, int response, gpointer data)
{
    g_autofree Question *question = data;
    g_autoptr(GFile) output = response == GTK_RESPONSE_ACCEPT
                                  ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))
                                  : NULL;
    if (output && !g_file_peek_path(output))
        ky_failure_dialog_show(_("Nothing was exported"), _("Choose a folder on this machine."));
    else if (output)
        start(gtk_native_dialog_get_transient_for(dialog), question, output);
    g_object_unref(question->trace);
    g_object_unref(dialog);
}

static char *suggest_name(GFile *trace, const KyExportFormat *format)
{
    g_autofree char *name = g_filename_display_basename(g_file_peek_path(trace));
    if (ky_name_matches("*.zip", name))
        *strrchr(name, '.') = '\0';
    if (ky_name_matches("*.etl", name))
        *strrchr(name, '.') = '\0';
    return g_strconcat(name, format->extension, NULL);
}

void ky_export_window_ask(GtkWindow *parent, GFile *trace, const KyExportFormat *format)
{
    g_autofree char *title = g_strdup_printf(_("Export: %s"), ky_translated(format->title));
    g_autofree char *name = suggest_name(trace, format);
    g_autoptr(GFile) folder = g_file_get_parent(trace);
    GtkFileChooserNative *dialog =
        gtk_file_chooser_native_new(title, parent, GTK_FILE_CHOOSER_ACTION_SAVE, NULL, NULL);
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog), folder, NULL);
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), name);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);

    Question *question = g_new(Question, 1);
    *question = (Question){g_object_ref(trace), format};
    g_signal_connect(dialog, "response", G_CALLBACK(on_chosen), question);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

static void act(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
    GFile *output = KY_EXPORT_WINDOW(widget)->output;
    if (g_str_equal(action, "export.open"))
        ky_desktop_open_file(GTK_WINDOW(widget), output);
    else
        ky_desktop_show_in_folder(GTK_WINDOW(widget), output);
}

static void unrealize(GtkWidget *widget)
{
    KyExportWindow *self = KY_EXPORT_WINDOW(widget);
    ky_cancel_request(&self->job.cancel);
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    GTK_WIDGET_CLASS(ky_export_window_parent_class)->unrealize(widget);
}

static void finalize(GObject *object)
{
    KyExportWindow *self = KY_EXPORT_WINDOW(object);
    ky_strings_clear(&self->job.notices);
    g_object_unref(self->trace);
    g_object_unref(self->output);
    G_OBJECT_CLASS(ky_export_window_parent_class)->finalize(object);
}

static void ky_export_window_class_init(KyExportWindowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->unrealize = unrealize;
    gtk_widget_class_install_action(widget, "export.open", NULL, act);
    gtk_widget_class_install_action(widget, "export.show-folder", NULL, act);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("export_window.ui"));
    gtk_widget_class_bind_template_child(widget, KyExportWindow, icon);
    gtk_widget_class_bind_template_child(widget, KyExportWindow, title_label);
    gtk_widget_class_bind_template_child(widget, KyExportWindow, path_label);
    gtk_widget_class_bind_template_child(widget, KyExportWindow, details_label);
    gtk_widget_class_bind_template_child(widget, KyExportWindow, progress_bar);
    gtk_widget_class_bind_template_child(widget, KyExportWindow, close_button);
    gtk_widget_class_bind_template_child(widget, KyExportWindow, folder_button);
    gtk_widget_class_bind_template_child(widget, KyExportWindow, open_button);
}

static void ky_export_window_init(KyExportWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
