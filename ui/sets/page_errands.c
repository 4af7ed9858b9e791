/* What the page does to sets, off the GTK thread. */
#include "app/doctor.h"
#include "base/file.h"
#include "ui/folders.h"
#include "ui/label.h"
#include "ui/sets/errand.h"
#include "ui/sets/page_private.h"
#include "ui/sets/set_editor.h"
#include "ui/toast.h"
#include "widgets/i18n.h"

#define UNUSED G_GNUC_UNUSED

typedef struct {
    char *name, *path;
    KyCollectorSet set;
    KySetFileFormat format;
    KyStrings words, names, notices;
    KyError error;
} Task;

static void clear_task(gpointer data)
{
    Task *task = data;
    g_free(task->name);
    g_free(task->path);
    ky_set_clear(&task->set);
    ky_strings_clear(&task->words);
    ky_strings_clear(&task->names);
    ky_strings_clear(&task->notices);
}

static Task *new_task(KySetsPage *self, const char *name)
{
    Task *task = g_new0(Task, 1);
    task->name = g_strdup(name);
    ky_sets_page_set_failure(self, name, NULL);
    return task;
}

static gboolean has_succeeded(KySetsPage *self, const Task *task)
{
    if (task->error.code == KY_ERROR_NONE)
        return TRUE;
    ky_sets_page_set_failure(self, task->name, task->error.message);
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || !chosen ||
        !g_str_equal(chosen->name, task->name)) {
        g_autofree char *name = ky_displayable(task->name);
        g_autofree char *cause = ky_displayable_sentence(task->error.message);
        ky_banner_show(self->parts.banner, KY_BANNER_FAILURE, name, cause, NULL);
    }
    return FALSE;
}

/* News with notices has to stay until it is read. */
G_GNUC_PRINTF(3, 4)
static void tell(KySetsPage *self, const KyStrings *notices, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *news = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *title = ky_displayable(news), *details = ky_displayable_notices(notices);
    if (*details)
        ky_banner_show(self->parts.banner, KY_BANNER_CAUTION, title, details, NULL);
    else
        ky_toast_show(self->parts.toast, news);
}

static void start(gpointer data, const KyCancel *cancel UNUSED)
{
    Task *task = data;
    g_autofree char *any_file = g_build_filename(task->path, "file", NULL);
    if (ky_path_make_parents(any_file, &task->error))
        ky_control_start(&task->words, &(KyStartOptions){.folder = task->path}, NULL, &task->error);
    if (task->error.code != KY_ERROR_NONE)
        ky_error_prefix(&task->error, _("it could not start"));
}

static void conclude_start(gpointer page, gpointer data)
{
    KySetsPage *self = page;
    const Task *task = data;
    g_hash_table_remove(self->starting, task->name);
    ky_sets_page_show_state(self);
    has_succeeded(self, task);
    ky_recording_watch_look_now(self->watch);
}

static void add_option(KyStrings *words, const char *option, const char *value)
{
    if (value)
        KY_ARRAY_PUSH(words, ky_strdup_printf("--%s=%s", option, value));
}

void ky_sets_page_start(KySetsPage *self)
{
    static const KyJobKind kind = {start, conclude_start, clear_task, KY_JOB_BLOCKING};
    const char *name = ky_sets_page_get_chosen(self)->name;
    g_hash_table_add(self->starting, g_strdup(name));
    Task *task = new_task(self, name);
    task->path = ky_usual_trace_folder();
    add_option(&task->words, "set", name);
    KyLink *link = ky_monitor_link(ky_dashboard_get_monitor(self->parts.dashboard));
    if (link) {
        add_option(&task->words, "host", ky_link_host(link)->name);
        add_option(&task->words, "remote-program", ky_link_host(link)->program);
        if (ky_link_host(link)->uses_sudo)
            ky_strings_add(&task->words, "--remote-sudo");
    } else if (ky_rights_state() == KY_RIGHTS_LENT &&
               ky_set_has_trace(&ky_sets_page_get_chosen(self)->set)) {
        ky_strings_add(&task->words, "--elevate");
    }
    ky_errand_start(self, &kind, task);
}

static void follow_saving(KySetsPage *self, const KySetSaving *saving)
{
    const KyError *error = &saving->later_error;
    ky_sets_page_set_failure(self, saving->set.name, error->code ? error->message : NULL);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.page", "s", "sets");
    ky_sets_page_look(self, saving->set.name);
    tell(self, &saving->notices, _("Saved %s"), saving->set.name);
}

void ky_sets_page_edit(KySetsPage *self, const KyCollectorSet *set, gboolean is_new)
{
    GtkWindow *editor = ky_set_editor_new(GTK_WINDOW(self->parts.window), set, is_new,
                                          self->counters ? self->counters->source : NULL);
    g_signal_connect_object(editor, "saved", G_CALLBACK(follow_saving), self, G_CONNECT_SWAPPED);
    gtk_window_present(editor);
}

static void find_name(gpointer data, const KyCancel *cancel UNUSED)
{
    Task *task = data;
    free(task->set.name);
    task->set.name = ky_set_unused_name(task->name);
}

static void edit_named(gpointer page, gpointer task)
{
    ky_sets_page_edit(page, &((Task *)task)->set, TRUE);
}

void ky_sets_page_edit_new(KySetsPage *self, const KyCollectorSet *set, const char *wanted_name)
{
    static const KyJobKind kind = {find_name, edit_named, clear_task, KY_JOB_BLOCKING};
    Task *task = g_new0(Task, 1);
    task->name = g_strdup(wanted_name);
    ky_set_copy(&task->set, set);
    ky_errand_start(self, &kind, task);
}

static void delete_set(gpointer data, const KyCancel *cancel UNUSED)
{
    Task *task = data;
    ky_set_delete(task->name, &task->error);
}

static void conclude_deletion(gpointer page, gpointer data)
{
    const Task *task = data;
    if (has_succeeded(page, task))
        tell(page, &task->notices, _("Deleted %s"), task->name);
    ky_sets_page_look(page, NULL);
}

void ky_sets_page_delete(gpointer page, const char *name)
{
    static const KyJobKind kind = {delete_set, conclude_deletion, clear_task, KY_JOB_BLOCKING};
    ky_errand_start(page, &kind, new_task(page, name));
}

static void import(gpointer data, const KyCancel *cancel UNUSED)
{
    Task *task = data;
    ky_sets_import(task->path, &(KyImportOptions){0}, &task->names, &task->notices, &task->error);
}

static void conclude_import(gpointer page, gpointer data)
{
    KySetsPage *self = page;
    const Task *task = data;
    if (task->names.count == 0 || task->error.code != KY_ERROR_NONE) {
        g_autofree char *cause = ky_displayable(task->error.message);
        ky_banner_show(self->parts.banner, KY_BANNER_FAILURE, _("Nothing was imported"), cause,
                       NULL);
        return;
    }
    g_autofree char *many =
        g_strdup_printf(KY_PLURAL("%zu set", "%zu sets", task->names.count), task->names.count);
    gtk_widget_hide(GTK_WIDGET(self->parts.banner));
    tell(self, &task->notices, _("Imported %s"),
         task->names.count > 1 ? many : task->names.items[0]);
    ky_sets_page_look(self, task->names.items[0]);
}

void ky_sets_page_import(gpointer page, const char *path)
{
    static const KyJobKind kind = {import, conclude_import, clear_task, KY_JOB_BLOCKING};
    Task *task = g_new0(Task, 1);
    task->path = g_strdup(path);
    ky_errand_start(page, &kind, task);
}

static void export(gpointer data, const KyCancel *cancel UNUSED)
{
    Task *task = data;
    KyText bytes = {0};
    if (!ky_set_export(&task->set, task->format, &bytes, &task->notices, &task->error) ||
        !ky_file_publish(task->path, bytes.items, bytes.count, &task->error))
        ky_error_prefix(&task->error, _("it was not exported"));
    ky_text_clear(&bytes);
}

static void conclude_export(gpointer page, gpointer data)
{
    const Task *task = data;
    if (has_succeeded(page, task))
        tell(page, &task->notices, _("Exported to %s"), task->path);
}

void ky_sets_page_export(KySetsPage *self, const char *path, KySetFileFormat format)
{
    static const KyJobKind kind = {export, conclude_export, clear_task, KY_JOB_BLOCKING};
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    if (!chosen || chosen->fault) /* its file changed while the chooser was open */
        return;
    Task *task = new_task(self, chosen->name);
    task->path = g_strdup(path);
    task->format = format;
    ky_set_copy(&task->set, &chosen->set);
    ky_errand_start(self, &kind, task);
}

static void schedule(gpointer data, const KyCancel *cancel UNUSED)
{
    Task *task = data;
    if (ky_schedule_is_empty(&task->set.schedule))
        ky_schedule_remove(task->name, NULL, &task->error);
    else
        ky_schedule_install(task->name, &task->set.schedule, &task->notices, &task->error);
}

static void conclude_scheduling(gpointer page, gpointer data)
{
    const Task *task = data;
    if (has_succeeded(page, task))
        tell(page, &task->notices,
             ky_schedule_is_empty(&task->set.schedule) ? _("Unscheduled %s") : _("Scheduled %s"),
             task->name);
    ky_sets_page_look(page, NULL);
}

void ky_sets_page_schedule(KySetsPage *self, gboolean installs)
{
    static const KyJobKind kind = {schedule, conclude_scheduling, clear_task, KY_JOB_BLOCKING};
    const KyListedSet *chosen = ky_sets_page_get_chosen(self);
    Task *task = new_task(self, chosen->name);
    if (installs)
        task->set.schedule = chosen->set.schedule;
    ky_errand_start(self, &kind, task);
}
