/* The trace's file: saving a copy of it, and deleting one that was only lent to the window. */
#include "base/file.h"
#include "ui/analyzer/window_private.h"
#include "ui/chooser.h"
#include "ui/failure_dialog.h"
#include "ui/folders.h"
#include "ui/label.h"
#include "ui/recent_traces.h"
#include "widgets/i18n.h"

KyLease *ky_lease_new(const char *path)
{
    return g_rc_box_dup(strlen(path) + 1, (gpointer)path);
}

KyLease *ky_lease_ref(KyLease *lease)
{
    return lease ? g_rc_box_acquire(lease) : NULL;
}

static void remove_file(gpointer path)
{
    ky_path_remove(path);
}

void ky_lease_unref(KyLease *lease)
{
    if (lease)
        g_rc_box_release_full(lease, remove_file);
}

char *ky_analyzer_folder(KyAnalyzerWindow *self)
{
    return self->lease ? ky_usual_trace_folder() : g_path_get_dirname(self->path);
}

typedef struct {
    KyLease *lease;
    char *original, *path;
    gboolean is_done;
    KyError error;
    KyJob *job;
    GWeakRef window;
} Copy;

/* The copy gets the original's permissions, and takes its name only once it is whole. */
static void copy_file(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Copy *copy = data;
    char *draft = ky_path_draft(copy->path);
    g_autoptr(GFile) from = g_file_new_for_path(copy->original), to = g_file_new_for_path(draft);
    g_autoptr(GError) error = NULL;
    if (g_file_copy(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, &error))
        copy->is_done = ky_path_replace(draft, copy->path, &copy->error);
    else
        ky_error_set(&copy->error, KY_ERROR_SYSTEM, _("cannot write %s: %s"), copy->path,
                     error->message);
    ky_path_remove(draft);
    free(draft);
}

static void tell(gpointer unused G_GNUC_UNUSED, gpointer data)
{
    Copy *copy = data;
    g_autoptr(KyAnalyzerWindow) self = g_weak_ref_get(&copy->window);
    g_autofree char *path = ky_displayable(copy->path);
    if (!copy->is_done) {
        ky_failure_dialog_show(_("Nothing was saved"), copy->error.message);
        return;
    }
    ky_recent_traces_note(copy->path);
    if (self && gtk_widget_get_realized(GTK_WIDGET(self)))
        ky_banner_show(self->banner, KY_BANNER_SUCCESS, _("A copy is saved"), path, NULL);
}

static void clear(gpointer data)
{
    Copy *copy = data;
    g_weak_ref_clear(&copy->window);
    ky_lease_unref(copy->lease);
    g_free(copy->original);
    g_free(copy->path);
}

/* It goes on if the window closes, which is when it matters most. */
static void save_to(gpointer window, const char *path)
{
    static const KyJobKind kind = {copy_file, tell, clear, KY_JOB_BLOCKING};
    KyAnalyzerWindow *self = window;
    Copy *copy = g_new0(Copy, 1);
    copy->lease = ky_lease_ref(self->lease);
    copy->original = g_strdup(self->path);
    copy->path = g_strdup(path);
    g_weak_ref_init(&copy->window, self);
    ky_job_start(&copy->job, &kind, NULL, copy);
}

static void choose(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                   gpointer window)
{
    KyAnalyzerWindow *self = window;
    g_autofree char *folder = ky_analyzer_folder(self);
    g_autofree char *name = g_filename_display_basename(self->path);
    ky_choose_file(self, _("Save a Copy of the Trace"), folder, name, save_to);
}

void ky_analyzer_set_up_file(KyAnalyzerWindow *self)
{
    static const GActionEntry saving = {"save-copy", .activate = choose};
    g_action_map_add_action_entries(G_ACTION_MAP(self), &saving, 1, self);
    gtk_widget_set_visible(self->save_button, self->lease != NULL);
}
