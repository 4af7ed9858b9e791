#include "ui/thread_model.h"

#include <math.h>

#include "base/escape.h"
#include "ui/processes/on_show.h"
#include "widgets/i18n.h"

const KyTableViewColumn ky_thread_columns[] = {
    [KY_THREADS_NAME] = {.title = N_("Thread"),
                         .kind = KY_CELL_TEXT,
                         .width_chars = 16,
                         .expand = TRUE},
    [KY_THREADS_TID] = {.title = N_("TID"), .kind = KY_CELL_ID},
    [KY_THREADS_PROCESS] = {.title = N_("Process"),
                            .kind = KY_CELL_TEXT,
                            .width_chars = 16,
                            .expand = TRUE},
    [KY_THREADS_PID] = {.title = N_("PID"), .kind = KY_CELL_ID},
    [KY_THREADS_CPU] = {.title = N_("CPU"), .kind = KY_CELL_PERCENT, .measure = KY_MEASURE_PERCENT},
    [KY_THREADS_HISTORY] = {.title = N_("History"),
                            .tooltip = N_("CPU in the last 60 readings"),
                            .kind = KY_CELL_SPARKLINE,
                            .measure = KY_MEASURE_PERCENT,
                            .expand = TRUE},
    [KY_THREADS_STATE] = {.title = N_("State"), .kind = KY_CELL_TEXT, .width_chars = 10},
    [KY_THREADS_HOTTEST] = {.title = N_("Hottest function"),
                            .kind = KY_CELL_TEXT,
                            .width_chars = 20,
                            .expand = TRUE,
                            .tooltip = N_("Where most of its latest samples were")},
};

typedef struct {
    KyLiveThread thread;
    KyLiveProcess process;
    float recent[KY_RECENT_READING_COUNT];
} HeldThread;

struct _KyThreadModel {
    GObject parent;
    KyDashboard *dashboard;
    GtkWidget *page; /* weak */
    gboolean was_paused, is_gap;
    gint64 time_ns;
    KyLiveThreadList rows;
    HeldThread *held; /* while they hold still, what the rows point to */
    KyArena held_names;
    GHashTable *hottest;
    KyText text;
    float recent[KY_RECENT_READING_COUNT];
};

static void init_table_model(KyTableModelInterface *model);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyThreadModel, ky_thread_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_TABLE_MODEL, init_table_model))

static const KyLiveThreads *threads_of(KyThreadModel *self)
{
    return ky_live_threads(ky_dashboard_get_live(self->dashboard));
}

static guint get_row_count(KyTableModel *model)
{
    return (guint)KY_THREAD_MODEL(model)->rows.count;
}

static guint64 get_row_key(KyTableModel *model, guint row)
{
    return KY_THREAD_MODEL(model)->rows.items[row]->key;
}

static const char *displayed(KyThreadModel *self, const char *name)
{
    ky_text_reset(&self->text);
    ky_escape_display(&self->text, name);
    return ky_text_string(&self->text);
}

static void get_cell(KyTableModel *model, guint row, guint column, KyViewCell *cell)
{
    KyThreadModel *self = KY_THREAD_MODEL(model);
    const KyLiveThread *thread = self->rows.items[row];
    switch (column) {
    case KY_THREADS_NAME:
        cell->text = displayed(self, thread->thread_name);
        break;
    case KY_THREADS_TID:
        cell->number = thread->tid;
        break;
    case KY_THREADS_PROCESS:
        cell->text = displayed(self, thread->process_name);
        break;
    case KY_THREADS_PID:
        cell->number = thread->pid;
        break;
    case KY_THREADS_CPU:
        cell->number = self->is_gap ? NAN : thread->cpu_percent;
        break;
    case KY_THREADS_HISTORY:
        if (!self->held)
            ky_live_threads_recent(threads_of(self), thread, self->recent);
        cell->points = self->held ? self->held[row].recent : self->recent;
        cell->point_count = KY_RECENT_READING_COUNT;
        break;
    case KY_THREADS_HOTTEST: {
        const char *name = self->hottest
                               ? g_hash_table_lookup(self->hottest, GUINT_TO_POINTER(thread->tid))
                               : NULL;
        cell->text = displayed(self, name ? name : "");
        break;
    }
    default:
        cell->text = ky_translated(ky_thread_state_label(thread->state));
    }
}

static void init_table_model(KyTableModelInterface *model)
{
    model->get_row_count = get_row_count;
    model->get_row_key = get_row_key;
    model->get_cell = get_cell;
}

/* Busiest first, so that threads that tie in the view's order stand by how lately they ran. */
static void refresh(KyThreadModel *self)
{
    const KyLiveStatus *status = ky_live_status(ky_dashboard_get_live(self->dashboard));
    if (self->held)
        return;
    ky_live_threads_busiest(threads_of(self), status->reading_count > 0 ? SIZE_MAX : 0,
                            &self->rows);
    self->time_ns = status->end_ns;
    self->is_gap = ky_live_threads_is_gap(threads_of(self));
    ky_table_model_emit_changed(KY_TABLE_MODEL(self));
}

static void hold(KyThreadModel *self)
{
    self->held = ky_alloc(self->rows.count, sizeof *self->held);
    for (size_t i = 0; i < self->rows.count; i++) {
        const KyLiveThread *thread = self->rows.items[i];
        HeldThread *held = &self->held[i];
        held->thread = *thread;
        held->thread.thread_name = ky_arena_strdup(&self->held_names, thread->thread_name);
        held->thread.process_name = ky_arena_strdup(&self->held_names, thread->process_name);
        held->process = (KyLiveProcess){.pid = thread->pid,
                                        .start_ticks = thread->process->start_ticks,
                                        .name = held->thread.process_name};
        held->thread.process = &held->process;
        ky_live_threads_recent(threads_of(self), thread, held->recent);
        self->rows.items[i] = &held->thread;
    }
}

static void let_go(KyThreadModel *self)
{
    g_clear_pointer(&self->held, free);
    ky_arena_clear(&self->held_names);
}

static void follow_view(KyThreadModel *self)
{
    const gboolean is_paused = ky_time_view_get_paused(ky_dashboard_get_time_view(self->dashboard));
    if (is_paused && self->was_paused)
        return;
    self->was_paused = is_paused;
    let_go(self);
    refresh(self);
    if (is_paused || !self->page || !ky_is_on_show(self->page))
        hold(self);
}

static void finalize(GObject *object)
{
    KyThreadModel *self = KY_THREAD_MODEL(object);
    let_go(self);
    g_clear_weak_pointer(&self->page);
    KY_ARRAY_CLEAR(&self->rows);
    g_clear_pointer(&self->hottest, g_hash_table_unref);
    ky_text_clear(&self->text);
    g_object_unref(self->dashboard);
    G_OBJECT_CLASS(ky_thread_model_parent_class)->finalize(object);
}

static void ky_thread_model_class_init(KyThreadModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_thread_model_init(KyThreadModel *self G_GNUC_UNUSED)
{
}

KyThreadModel *ky_thread_model_new(KyDashboard *dashboard, GtkWidget *page)
{
    KyThreadModel *self = g_object_new(KY_TYPE_THREAD_MODEL, NULL);
    self->dashboard = g_object_ref(dashboard);
    g_set_weak_pointer(&self->page, page);
    ky_follow_showing(page, G_CALLBACK(follow_view), self);
    g_signal_connect_object(dashboard, "updated", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(ky_dashboard_get_time_view(dashboard), "notify::paused",
                            G_CALLBACK(follow_view), self, G_CONNECT_SWAPPED);
    return self;
}

static gboolean differs_from(gpointer tid, gpointer name, gpointer hottest)
{
    return g_strcmp0(name, g_hash_table_lookup(hottest, tid)) != 0;
}

static gboolean are_same(GHashTable *one, GHashTable *other)
{
    return one == other || (one && other && g_hash_table_size(one) == g_hash_table_size(other) &&
                            !g_hash_table_find(one, differs_from, other));
}

void ky_thread_model_set_hottest(KyThreadModel *self, GHashTable *hottest)
{
    if (are_same(hottest, self->hottest))
        return;
    g_clear_pointer(&self->hottest, g_hash_table_unref);
    self->hottest = hottest ? g_hash_table_ref(hottest) : NULL;
    ky_table_model_emit_changed(KY_TABLE_MODEL(self));
}

const KyLiveThread *ky_thread_model_get_thread(KyThreadModel *self, guint64 key)
{
    for (size_t i = 0; i < self->rows.count; i++) {
        if (self->rows.items[i]->key == key)
            return self->rows.items[i];
    }
    return NULL;
}

gint64 ky_thread_model_get_time_ns(KyThreadModel *self)
{
    return self->time_ns;
}
