#include "ui/rewind/keeping.h"

#include <glib/gstdio.h>

#include "base/file.h"
#include "base/number.h"
#include "recorder/output_path.h"
#include "ui/analyzer/window.h"
#include "ui/findings/finding_row.h"
#include "ui/folders.h"
#include "ui/job.h"
#include "ui/label.h"
#include "ui/recent_traces.h"
#include "widgets/i18n.h"

enum { NS_PER_FILETIME = 100 };

/* The job goes on if the window closes. */
typedef struct {
    KyLiveParts parts; /* its window is weak */
    KyStretchRequest *request;
    KyDigest *digest;
    char *host;
    KyFinding finding; /* has a kind if there is one */
    char *path;        /* once it is written */
    gboolean is_temporary;
    guint64 size_bytes;
    KyError error;
    KyJob *job;
} Keeping;

static gint64 filetime_at(const KyStretch *stretch, gint64 time_ns)
{
    return stretch->trace->summary.logfile.clock.origin_filetime + time_ns / NS_PER_FILETIME;
}

static char *choose_lasting_path(Keeping *keeping)
{
    const KyStretch *stretch = keeping->digest->stretch;
    g_autofree char *folder = ky_usual_trace_folder();
    char *literal = ky_output_literal(folder);
    g_autofree char *pattern = g_build_filename(literal, KY_DEFAULT_OUTPUT_PATTERN, NULL);
    free(literal);
    const KyOutputValues values = {"rewind", keeping->host,
                                   .filetime = filetime_at(stretch, stretch->from_ns)};
    char *path = ky_output_path(pattern, &values, &keeping->error);
    char *chosen = path && ky_path_make_parents(path, &keeping->error) ? g_strdup(path) : NULL;
    free(path);
    return chosen;
}

static char *choose_temporary_path(Keeping *keeping)
{
    g_autoptr(GError) error = NULL;
    char *path = NULL;
    const int file = g_file_open_tmp("kymo-rewind-XXXXXX.etl", &path, &error);
    if (file >= 0)
        g_close(file, NULL);
    else
        ky_error_set(&keeping->error, KY_ERROR_SYSTEM, "%s", error->message);
    return path;
}

static void write_file(gpointer data, const KyCancel *cancel)
{
    Keeping *keeping = data;
    if (!keeping->digest)
        keeping->digest = ky_digest_load(keeping->request, cancel, &keeping->error);
    if (!keeping->digest)
        return;
    const gboolean is_temporary = keeping->is_temporary;
    g_autofree char *path =
        is_temporary ? choose_temporary_path(keeping) : choose_lasting_path(keeping);
    if (!path)
        return;
    GStatBuf facts;
    if (ky_stretch_save(keeping->digest->stretch, path, is_temporary, &keeping->error)) {
        keeping->size_bytes = g_stat(path, &facts) == 0 ? (guint64)facts.st_size : 0;
        keeping->path = g_steal_pointer(&path);
    } else if (is_temporary) {
        ky_path_remove(path);
    }
}

static char *describe_selection(const KyStretch *stretch)
{
    return ky_stretch_text(stretch->from_ns, stretch->to_ns, filetime_at(stretch, 0));
}

static void tell_of_saving(Keeping *keeping)
{
    ky_recent_traces_note(keeping->path);
    if (!keeping->parts.window)
        return;
    const KyStretch *stretch = keeping->digest->stretch;
    const gboolean has_stacks = ky_digest_has_stacks(keeping->digest);
    g_autofree char *times = describe_selection(stretch);
    g_autofree char *title = g_strdup_printf(_("Saved: %s and the time around it, %s"), times,
                                             ky_format_size(keeping->size_bytes).text);
    ky_banner_show(keeping->parts.banner, has_stacks ? KY_BANNER_SUCCESS : KY_BANNER_CAUTION, title,
                   has_stacks ? NULL : _("It has counters, processes and threads, but no stacks."),
                   keeping->path);
    ky_traces_page_reveal(keeping->parts.traces, keeping->path);
}

static void open_analyzer(Keeping *keeping)
{
    const KyStretch *stretch = keeping->digest->stretch;
    g_autofree char *times = describe_selection(stretch);
    g_autofree char *title = g_strdup_printf(_("Rewind %s"), times);
    const KyAnalyzerStart start = {title, stretch->from_ns, stretch->to_ns,
                                   keeping->finding.kind ? &keeping->finding : NULL,
                                   .is_temporary = TRUE};
    gtk_window_present(ky_analyzer_window_new_at(GTK_APPLICATION(g_application_get_default()),
                                                 keeping->path, &start));
}

static void finish(gpointer owner G_GNUC_UNUSED, gpointer data)
{
    Keeping *keeping = data;
    if (keeping->path && !keeping->is_temporary) {
        tell_of_saving(keeping);
    } else if (keeping->path && keeping->parts.window) {
        open_analyzer(keeping);
    } else if (keeping->path) {
        ky_path_remove(keeping->path);
    } else if (keeping->parts.window) {
        g_autofree char *cause = ky_displayable_sentence(keeping->error.message);
        ky_banner_show(keeping->parts.banner, KY_BANNER_FAILURE,
                       keeping->is_temporary ? _("The stretch could not be analyzed")
                                             : _("The stretch could not be saved"),
                       cause, NULL);
    }
}

static void clear_keeping(gpointer data)
{
    Keeping *keeping = data;
    g_clear_weak_pointer(&keeping->parts.window);
    ky_stretch_request_free(keeping->request);
    ky_digest_unref(keeping->digest);
    g_free(keeping->host);
    g_free(keeping->finding.text);
    g_free(keeping->finding.next_step);
    ky_query_clear(&keeping->finding.evidence);
    g_free(keeping->path);
}

static Keeping *prepare(const KyLiveParts *parts, KyStretchSource source)
{
    Keeping *keeping = g_new0(Keeping, 1);
    const char *host = ky_dashboard_get_host(parts->dashboard);
    keeping->parts = *parts;
    g_object_add_weak_pointer(G_OBJECT(parts->window), (gpointer *)&keeping->parts.window);
    keeping->request = source.request;
    keeping->digest = ky_digest_ref(source.digest);
    keeping->host = g_strdup(!host                ? g_get_host_name()
                             : strrchr(host, '@') ? strrchr(host, '@') + 1
                                                  : host);
    return keeping;
}

static const KyJobKind kind = {write_file, finish, clear_keeping, KY_JOB_BLOCKING};

void ky_save_stretch(const KyLiveParts *parts, KyStretchSource source)
{
    Keeping *keeping = prepare(parts, source);
    ky_job_start(&keeping->job, &kind, NULL, keeping);
}

void ky_analyze_stretch(const KyLiveParts *parts, KyStretchSource source, const KyFinding *finding)
{
    Keeping *keeping = prepare(parts, source);
    keeping->is_temporary = TRUE;
    if (finding) {
        keeping->finding = *finding;
        keeping->finding.text = g_strdup(finding->text);
        keeping->finding.next_step = g_strdup(finding->next_step);
        ky_query_init_copy(&keeping->finding.evidence, &finding->evidence);
    }
    ky_job_start(&keeping->job, &kind, NULL, keeping);
}
