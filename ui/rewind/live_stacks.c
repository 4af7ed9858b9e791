#include "ui/rewind/live_stacks.h"

#include "base/number.h"
#include "ui/job.h"
#include "ui/label.h"
#include "ui/processes/on_show.h"
#include "ui/rewind/digest.h"
#include "ui/rewind/flame_pane.h"
#include "widgets/i18n.h"

#define FLAME_NS (10 * KY_SECOND_NS)
#define HOTTEST_NS (3 * KY_SECOND_NS)

/* Without a flame graph to move, the column is brought up to date only this often. */
#define RESTING_NS (3 * KY_SECOND_NS / 2)

G_DECLARE_FINAL_TYPE(KyLiveStacks, ky_live_stacks, KY, LIVE_STACKS, GObject)

struct _KyLiveStacks {
    GObject parent;
    KyRewinder *rewinder;
    KyOverviewPage *page; /* the owner of these */
    KyTableView *table;
    KyFlamePane *pane;

    KyTaskId selected; /* KY_EVERY_TASK if none is */
    KyDigest *digest;  /* NULL unless the last look was at stacks, which the column does not need */
    gint64 asked_ns;
    KyJob *job;
};

G_DEFINE_FINAL_TYPE(KyLiveStacks, ky_live_stacks, G_TYPE_OBJECT)

typedef struct {
    KyStretchRequest *request; /* NULL to look at the digest again */
    gboolean has_stacks, wants_hottest;
    KyDigest *digest;
    KyBreakdown breakdown;
    GHashTable *hottest;
} Look;

static gboolean is_thread(KyTaskId id)
{
    return id.tid != KY_ID_UNKNOWN;
}

static void look(gpointer data, const KyCancel *cancel)
{
    Look *work = data;
    if (work->request)
        work->digest = ky_digest_load(work->request, cancel, NULL);
    if (work->wants_hottest && work->digest)
        work->hottest = ky_digest_find_hottest(work->digest, HOTTEST_NS, cancel);
    if (work->digest && is_thread(work->breakdown.task))
        work->breakdown = ky_digest_break_down(work->digest, work->breakdown.task, cancel);
}

static void show(gpointer owner, gpointer data)
{
    KyLiveStacks *self = owner;
    Look *work = data;
    ky_digest_unref(self->digest);
    self->digest = work->has_stacks ? ky_digest_ref(work->digest) : NULL;
    if (work->wants_hottest)
        ky_thread_model_set_hottest(ky_overview_page_get_threads(self->page), work->hottest);
    if (work->breakdown.flame && work->breakdown.flame->total > 0) {
        ky_flame_pane_show(self->pane, work->breakdown.flame);
    } else if (is_thread(self->selected)) {
        g_auto(KyAbsence) absence =
            ky_absence_of_samples(work->digest ? work->digest->stretch : NULL);
        ky_flame_pane_show_absence(self->pane, &absence);
    }
}

static void clear_look(gpointer data)
{
    Look *work = data;
    ky_stretch_request_free(work->request);
    ky_digest_unref(work->digest);
    ky_breakdown_clear(&work->breakdown);
    g_clear_pointer(&work->hottest, g_hash_table_unref);
}

static KyTimeView *view_of(KyLiveStacks *self)
{
    return ky_dashboard_get_time_view(ky_rewinder_get_dashboard(self->rewinder));
}

static gboolean is_paused(KyLiveStacks *self)
{
    return ky_time_view_get_paused(view_of(self));
}

static void start_look(KyLiveStacks *self)
{
    static const KyJobKind kind = {look, show, clear_look, KY_JOB_RECURRING};
    Look *work = g_new0(Look, 1);
    work->breakdown.task = self->selected;
    work->has_stacks = is_thread(self->selected) || is_paused(self);
    work->wants_hottest = !is_paused(self);
    if (is_paused(self) && self->digest)
        work->digest = ky_digest_ref(self->digest);
    else
        work->request = ky_rewinder_request_recent(self->rewinder, FLAME_NS, work->has_stacks);
    self->asked_ns = ky_dashboard_get_now_ns(ky_rewinder_get_dashboard(self->rewinder));
    ky_job_start(&self->job, &kind, self, work);
}

static gboolean is_sampling(KyLiveStacks *self)
{
    return ky_rewinder_get_status(self->rewinder)->stacks.state == KY_REWIND_RUNNING &&
           ky_rewinder_has_stacks(self->rewinder);
}

static void show_absence(KyLiveStacks *self)
{
    ky_job_cancel(&self->job);
    g_clear_pointer(&self->digest, ky_digest_unref);
    ky_thread_model_set_hottest(ky_overview_page_get_threads(self->page), NULL);
    g_auto(KyAbsence) absence = ky_absence_of_stacks(self->rewinder, G_MAXINT64);
    ky_flame_pane_show_absence(self->pane, &absence);
}

static void follow_rewinder(KyLiveStacks *self)
{
    if (!self->page || !ky_is_on_show(GTK_WIDGET(self->table)))
        return;
    const KyRewindState state = ky_rewinder_get_status(self->rewinder)->stacks.state;
    const gint64 now_ns = ky_dashboard_get_now_ns(ky_rewinder_get_dashboard(self->rewinder));
    ky_overview_page_show_hottest(self->page,
                                  state == KY_REWIND_STARTING || state == KY_REWIND_RUNNING);
    if (!is_sampling(self))
        show_absence(self);
    else if (!self->job && !is_paused(self) &&
             (is_thread(self->selected) || now_ns - self->asked_ns > RESTING_NS))
        start_look(self);
}

/* A thread that is selected later in the pause gets the stacks of its beginning. */
static void follow_pause(KyLiveStacks *self)
{
    if (self->page && is_paused(self) && !self->digest && is_sampling(self))
        start_look(self);
}

static void follow_selection(KyLiveStacks *self)
{
    if (!self->page)
        return;
    guint64 key;
    const KyLiveThread *thread =
        ky_table_view_get_selected(self->table, &key)
            ? ky_thread_model_get_thread(ky_overview_page_get_threads(self->page), key)
            : NULL;
    self->selected = thread ? (KyTaskId){thread->pid, thread->tid} : KY_EVERY_TASK;
    gtk_widget_set_visible(GTK_WIDGET(self->pane), thread != NULL);
    if (!thread) {
        ky_flame_pane_show(self->pane, NULL);
        return;
    }
    g_autofree char *name = ky_displayable(thread->thread_name);
    g_autofree char *title = g_strdup_printf(_("Stacks of %s (%u) in the last %s"), name,
                                             thread->tid, ky_format_duration(FLAME_NS).text);
    ky_flame_pane_set_title(self->pane, title, _("Close"), "overview.unselect");
    if (is_sampling(self))
        start_look(self);
    else
        show_absence(self);
}

static void let_go(KyLiveStacks *self)
{
    ky_job_cancel(&self->job);
    self->page = NULL;
}

void ky_live_stacks_attach(KyOverviewPage *page, KyRewinder *rewinder)
{
    KyLiveStacks *self = g_object_new(ky_live_stacks_get_type(), NULL);
    g_object_set_data_full(G_OBJECT(page), "live-stacks", self, g_object_unref);
    self->rewinder = g_object_ref(rewinder);
    self->page = page;
    self->table = ky_overview_page_get_thread_table(page);
    self->pane = g_object_new(KY_TYPE_FLAME_PANE, "visible", FALSE, NULL);
    ky_overview_page_set_thread_pane(page, GTK_WIDGET(self->pane));
    g_signal_connect_object(rewinder, "changed", G_CALLBACK(follow_rewinder), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->table, "selection-changed", G_CALLBACK(follow_selection), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(view_of(self), "notify::paused", G_CALLBACK(follow_pause), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(page, "unrealize", G_CALLBACK(let_go), self, G_CONNECT_SWAPPED);
}

static void finalize(GObject *object)
{
    KyLiveStacks *self = KY_LIVE_STACKS(object);
    ky_job_cancel(&self->job);
    ky_digest_unref(self->digest);
    g_object_unref(self->rewinder);
    G_OBJECT_CLASS(ky_live_stacks_parent_class)->finalize(object);
}

static void ky_live_stacks_class_init(KyLiveStacksClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_live_stacks_init(KyLiveStacks *self)
{
    self->selected = KY_EVERY_TASK;
    self->asked_ns = -RESTING_NS;
}
