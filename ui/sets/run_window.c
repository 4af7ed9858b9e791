#include "ui/sets/run_window.h"

#include "ui/application.h"
#include "ui/desktop.h"
#include "ui/job.h"
#include "ui/label.h"
#include "ui/sets/run_tables.h"
#include "widgets/i18n.h"

enum { MOST_FILES = 1000, MOST_BUSY = 25 };

G_DECLARE_FINAL_TYPE(KyRunWindow, ky_run_window, KY, RUN_WINDOW, GtkApplicationWindow)

struct _KyRunWindow {
    GtkApplicationWindow parent;
    GtkLabel *heading_label, *note_label, *state_label, *error_label;
    GtkSpinner *spinner;
    GtkMenuButton *menu_button;
    GtkWidget *notes_window;
    KyTableView *files, *notes, *processes, *functions, *counters;

    KyRun run;
    char *summary_text;
    KyJob *reading;
};

G_DEFINE_FINAL_TYPE(KyRunWindow, ky_run_window, GTK_TYPE_APPLICATION_WINDOW)

typedef struct {
    uint32_t id;
    KyRun run;
    KyRunSummary summary;
    KyError error;
} Reading;

const KyRunFile *ky_run_newest_file(const KyRun *run)
{
    for (size_t i = run->files.count; i-- > 0;) {
        if (ky_run_file_is_there(&run->files.items[i]))
            return &run->files.items[i];
    }
    return NULL;
}

KyShortText ky_run_start_text(const KyRun *run)
{
    return ky_format_local(run->start_filetime, "%Y-%m-%d %H:%M:%S");
}

static const KyRunFile *selected_file(KyRunWindow *self)
{
    guint64 key;
    const KyRunFile *file =
        ky_table_view_get_selected(self->files, &key) ? &self->run.files.items[key] : NULL;
    return file && ky_run_file_is_there(file) ? file : NULL;
}

static void update_actions(KyRunWindow *self)
{
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "report.open", selected_file(self) != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "report.show-file",
                                  selected_file(self) != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "report.copy", self->summary_text != NULL);
}

static void open_selected(KyRunWindow *self)
{
    if (selected_file(self))
        ky_open_file(selected_file(self)->path);
}

static void act(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
    KyRunWindow *self = KY_RUN_WINDOW(widget);
    if (g_str_equal(action, "report.open")) {
        open_selected(self);
    } else if (g_str_equal(action, "report.copy")) {
        gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), self->summary_text);
    } else {
        g_autoptr(GFile) file = g_file_new_for_path(selected_file(self)->path);
        ky_desktop_show_in_folder(GTK_WINDOW(self), file);
    }
}

static void clear_reading(gpointer data)
{
    Reading *reading = data;
    ky_run_clear(&reading->run);
    ky_run_summary_clear(&reading->summary);
}

static void set_waiting_text(KyRunWindow *self, const char *text)
{
    g_object_set(self->processes, "empty-text", text, NULL);
    g_object_set(self->functions, "empty-text", text, NULL);
    g_object_set(self->counters, "empty-text", text, NULL);
}

static gboolean has_failed(KyRunWindow *self, const Reading *reading)
{
    if (reading->error.code == KY_ERROR_NONE)
        return FALSE;
    gtk_spinner_stop(self->spinner);
    set_waiting_text(self, _("There is no summary"));
    ky_label_show_sentence(self->error_label, reading->error.message);
    return TRUE;
}

static void summarize(gpointer data, const KyCancel *cancel)
{
    Reading *reading = data;
    ky_run_summarize(reading->id, MOST_BUSY, cancel, &reading->summary, &reading->error);
}

static void show_summary(gpointer window, gpointer data)
{
    KyRunWindow *self = window;
    const KyRunSummary *summary = &((Reading *)data)->summary;
    if (has_failed(self, data))
        return;
    gtk_spinner_stop(self->spinner);
    ky_table_show_busy_processes(self->processes, summary);
    ky_table_show_busy_functions(self->functions, summary);
    ky_table_show_counter_statistics(self->counters, summary);
    g_autofree char *warnings = ky_displayable_notices(&summary->warnings);
    ky_label_show(self->error_label, warnings);
    self->summary_text = ky_run_summary_text(summary);
    update_actions(self);
}

static void show_heading(KyRunWindow *self)
{
    const KyRun *run = &self->run;
    g_autofree char *name = ky_displayable(run->set_name ? run->set_name : _("No set"));
    g_autofree char *heading = g_strdup_printf("%s · %s", name, ky_run_start_text(run).text);
    g_autofree char *outcome = ky_run_outcome_text(run);
    g_autoptr(GString) state = g_string_new(outcome);
    g_string_append_printf(state, " · %s · %s", ky_format_duration(run->elapsed_ns).text,
                           ky_format_size(run->size_bytes).text);
    ky_facts_add_lost(state, run->lost_count);
    if (run->gone_count > 0)
        ky_facts_add(state,
                     KY_PLURAL("%llu of its %llu files is gone", "%llu of its %llu files are gone",
                               run->gone_count),
                     (unsigned long long)run->gone_count, (unsigned long long)run->file_count);
    if (run->outcome == KY_RUN_RUNNING)
        ky_facts_add(state, _("the summary covers its complete files"));
    g_autofree char *note = run->note ? ky_displayable(run->note) : NULL;
    gtk_label_set_text(self->heading_label, heading);
    ky_label_show(self->note_label, note);
    ky_label_show_sentence(self->state_label, state->str);
}

static void read_run(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Reading *reading = data;
    ky_run_read(reading->id, MOST_FILES, &reading->run, &reading->error);
}

static void start_reading(KyRunWindow *self, const KyJobKind *kind, uint32_t id)
{
    Reading *reading = g_new0(Reading, 1);
    reading->id = id;
    ky_job_start(&self->reading, kind, self, reading);
}

static void show_run(gpointer window, gpointer data)
{
    static const KyJobKind kind = {summarize, show_summary, clear_reading, KY_JOB_BLOCKING};
    KyRunWindow *self = window;
    Reading *reading = data;
    if (has_failed(self, reading))
        return;
    self->run = reading->run;
    reading->run = (KyRun){0};
    show_heading(self);
    ky_table_show_run_files(self->files, &self->run);
    ky_table_show_run_notes(self->notes, &self->run);
    gtk_widget_set_visible(self->notes_window, self->run.notes.count > 0);
    const KyRunFile *newest = ky_run_newest_file(&self->run);
    if (newest)
        ky_table_view_select(self->files, (guint64)(newest - self->run.files.items));
    update_actions(self);
    start_reading(self, &kind, reading->id);
}

static void dispose(GObject *object)
{
    ky_job_cancel(&KY_RUN_WINDOW(object)->reading);
    G_OBJECT_CLASS(ky_run_window_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    ky_run_clear(&KY_RUN_WINDOW(object)->run);
    free(KY_RUN_WINDOW(object)->summary_text);
    G_OBJECT_CLASS(ky_run_window_parent_class)->finalize(object);
}

static void ky_run_window_class_init(KyRunWindowClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    gtk_widget_class_install_action(widget, "report.open", NULL, act);
    gtk_widget_class_install_action(widget, "report.show-file", NULL, act);
    gtk_widget_class_install_action(widget, "report.copy", NULL, act);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("sets/run_window.ui"));
    gtk_widget_class_bind_template_child(widget, KyRunWindow, heading_label);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, note_label);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, state_label);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, error_label);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, spinner);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, menu_button);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, notes_window);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, files);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, notes);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, processes);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, functions);
    gtk_widget_class_bind_template_child(widget, KyRunWindow, counters);
}

static void ky_run_window_init(KyRunWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GMenu) menu = g_menu_new();
    g_menu_append(menu, _("_Analyze the File"), "report.open");
    g_menu_append(menu, _("Show It in Its _Folder"), "report.show-file");
    g_menu_append(menu, _("_Copy the Report"), "report.copy");
    g_menu_append(menu, _("C_lose"), "window.close");
    gtk_menu_button_set_menu_model(self->menu_button, G_MENU_MODEL(menu));
    g_signal_connect_object(self->files, "selection-changed", G_CALLBACK(update_actions), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->files, "row-activated", G_CALLBACK(open_selected), self,
                            G_CONNECT_SWAPPED);
    set_waiting_text(self, _("Reading the run's files…"));
    gtk_spinner_start(self->spinner);
    update_actions(self);
}

void ky_run_window_show(uint32_t run_id)
{
    static const KyJobKind kind = {read_run, show_run, clear_reading, KY_JOB_BLOCKING};
    g_autofree char *title = g_strdup_printf(_("Report of Run %u"), run_id);
    KyRunWindow *self = g_object_new(ky_run_window_get_type(), "application",
                                     g_application_get_default(), "title", title, NULL);
    start_reading(self, &kind, run_id);
    gtk_widget_grab_focus(GTK_WIDGET(self->files));
    gtk_window_present(GTK_WINDOW(self));
}
