/* Tells what became of a background recording that ended without this window's doing. */
#include "ui/label.h"
#include "ui/sets/errand.h"
#include "ui/sets/recording_list_private.h"
#include "ui/sets/run_window.h"
#include "widgets/i18n.h"

enum { MOST_RUNS = 100, MOST_FILES = 10 };

typedef struct {
    char *name, *set_name;
    int64_t start_filetime;
    KyRuns runs;
} Ending;

static void read_runs(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Ending *ending = data;
    ky_runs_list(&(KyRunsRequest){ending->set_name, MOST_RUNS, MOST_FILES}, &ending->runs, NULL);
}

static const KyRun *find_run(const Ending *ending)
{
    const KyRun *nearest = NULL;
    int64_t least_gap = KY_FILETIME_PER_SECOND;
    for (size_t i = 0; i < ending->runs.list.count; i++) {
        const KyRun *run = &ending->runs.list.items[i];
        const int64_t gap = ABS(run->start_filetime - ending->start_filetime);
        if (gap < least_gap) {
            nearest = run;
            least_gap = gap;
        }
    }
    return nearest;
}

static void tell(gpointer list, gpointer data)
{
    const Ending *ending = data;
    const KyRun *run = find_run(ending);
    if (!run || run->outcome == KY_RUN_RUNNING || run->outcome == KY_RUN_CANCELLED)
        return;
    const gboolean has_failed = run->outcome != KY_RUN_FINISHED;
    g_autofree char *outcome = ky_run_outcome_text(run);
    g_autofree char *cause = ky_displayable_sentence(outcome), *name = ky_displayable(ending->name);
    const unsigned long long file_count = run->file_count;
    g_autofree char *size = g_strdup_printf(
        file_count > 1 ? KY_PLURAL("%s in %llu file", "%s in %llu files", file_count) : "%s",
        ky_format_size(run->size_bytes).text, file_count);
    g_autofree char *lost = ky_lost_events_text(run->lost_count);
    g_autofree char *title = g_strdup_printf(
        has_failed ? _("%s has ended early: %s, %s, %s") : _("%s has ended: %s, %s, %s"), name,
        ky_format_duration(run->elapsed_ns).text, size, lost);
    const KyRunFile *file = ky_run_newest_file(run);
    ky_banner_show(KY_RECORDING_LIST(list)->parts.banner,
                   has_failed            ? KY_BANNER_FAILURE
                   : run->lost_count > 0 ? KY_BANNER_CAUTION
                                         : KY_BANNER_SUCCESS,
                   title, has_failed ? cause : NULL, file ? file->path : NULL);
}

static void clear_ending(gpointer data)
{
    Ending *ending = data;
    g_free(ending->name);
    g_free(ending->set_name);
    ky_runs_clear(&ending->runs);
}

void ky_recording_list_tell_of_end(KyRecordingList *self, const KyControlStatus *status)
{
    static const KyJobKind kind = {read_runs, tell, clear_ending, KY_JOB_BLOCKING};
    if (g_hash_table_remove(self->ended_here, status->name) || !status->is_background)
        return;
    Ending *ending = g_new0(Ending, 1);
    ending->name = g_strdup(status->name);
    ending->set_name = g_strdup(status->set);
    ending->start_filetime = status->start_filetime;
    ky_errand_start(self, &kind, ending);
}
