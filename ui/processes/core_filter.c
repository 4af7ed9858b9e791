#include "ui/processes/core_filter.h"

#include "ui/label.h"
#include "widgets/i18n.h"

struct _KyCoreFilter {
    GObject parent;
    KyDashboard *dashboard; /* it owns this */
    KY_ARRAY(KyChosenProcess) processes;
    GPtrArray *names, *histories;
    KyCoreLoads loads;
};

G_DEFINE_FINAL_TYPE(KyCoreFilter, ky_core_filter, G_TYPE_OBJECT)

static void notice_exits(KyCoreFilter *self)
{
    const KyLive *live = ky_dashboard_get_live(self->dashboard);
    const KyClock *clock = ky_monitor_clock(ky_dashboard_get_monitor(self->dashboard));
    for (size_t i = 0; i < self->processes.count; i++) {
        KyChosenProcess *chosen = &self->processes.items[i];
        const KyLiveProcess *process = ky_live_threads_process(ky_live_threads(live), chosen->pid);
        const gint64 start_ns =
            process ? ky_clock_elapsed_ns(clock, process->start_ticks) : KY_NEVER;
        if (chosen->to_ns == KY_NEVER && start_ns != chosen->from_ns)
            chosen->to_ns = MIN(ky_live_status(live)->end_ns, start_ns);
    }
}

static void finalize(GObject *object)
{
    KyCoreFilter *self = KY_CORE_FILTER(object);
    KY_ARRAY_CLEAR(&self->processes);
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->histories);
    G_OBJECT_CLASS(ky_core_filter_parent_class)->finalize(object);
}

static void ky_core_filter_class_init(KyCoreFilterClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("changed", KY_TYPE_CORE_FILTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void free_history(gpointer history)
{
    ky_history_free(history);
}

static void ky_core_filter_init(KyCoreFilter *self)
{
    self->names = g_ptr_array_new_with_free_func(g_free);
    self->histories = g_ptr_array_new_with_free_func(free_history);
}

KyCoreFilter *ky_core_filter_of(KyDashboard *dashboard)
{
    KyCoreFilter *self = g_object_get_data(G_OBJECT(dashboard), "core-filter");
    if (self)
        return self;
    self = g_object_new(KY_TYPE_CORE_FILTER, NULL);
    self->dashboard = dashboard;
    g_object_set_data_full(G_OBJECT(dashboard), "core-filter", self, g_object_unref);
    g_signal_connect_swapped(dashboard, "updated", G_CALLBACK(notice_exits), self);
    return self;
}

static guint find(KyCoreFilter *self, guint32 pid, gint64 time_ns)
{
    guint index = 0;
    for (; index < self->processes.count; index++) {
        const KyChosenProcess *chosen = &self->processes.items[index];
        if (chosen->pid == pid && chosen->from_ns <= time_ns && time_ns < chosen->to_ns)
            break;
    }
    return index;
}

gboolean ky_core_filter_has(KyCoreFilter *self, guint32 pid, gint64 time_ns)
{
    return find(self, pid, time_ns) < self->processes.count;
}

void ky_core_filter_toggle(KyCoreFilter *self, KyChosenProcess process, const char *name)
{
    const guint index = find(self, process.pid, process.from_ns);
    if (index < self->processes.count) {
        KY_ARRAY_REMOVE(&self->processes, index);
        g_ptr_array_remove_index(self->names, index);
    } else {
        KY_ARRAY_PUSH(&self->processes, process);
        g_ptr_array_add(self->names, ky_displayable(name));
        notice_exits(self);
    }
    g_signal_emit_by_name(self, "changed");
}

void ky_core_filter_clear(KyCoreFilter *self)
{
    self->processes.count = 0;
    g_ptr_array_set_size(self->names, 0);
    g_signal_emit_by_name(self, "changed");
}

gboolean ky_core_filter_is_empty(KyCoreFilter *self)
{
    return self->processes.count == 0;
}

void ky_core_filter_update(KyCoreFilter *self, guint core_count)
{
    KyTimeView *view = ky_dashboard_get_time_view(self->dashboard);
    g_ptr_array_set_size(self->histories, 0);
    for (guint core = 0; core < core_count; core++)
        g_ptr_array_add(self->histories, ky_history_new(KY_HISTORY_LIVE_CAPACITY));
    self->loads = (KyCoreLoads){self->processes.items,
                                self->processes.count,
                                ky_time_view_get_start_ns(view),
                                ky_time_view_get_end_ns(view),
                                (KyHistory *const *)self->histories->pdata,
                                .core_count = core_count};
    ky_busy_history_loads(ky_live_busy_history(ky_dashboard_get_live(self->dashboard)),
                          &self->loads);
}

const KyHistory *ky_core_filter_get_history(KyCoreFilter *self, guint core)
{
    return core < self->histories->len ? self->histories->pdata[core] : NULL;
}

static const char *exactness_of(const KyCoreLoads *loads)
{
    if (loads->exact_count == 0)
        return loads->estimated_count > 0 || loads->unknown_count == 0
                   ? _("Estimated by last core, without short-lived ones")
                   : _("Without kernel events, this system does not tell the core");
    if (loads->is_partly_traced)
        return _("Exact for yours while events were on, else by last core");
    return loads->estimated_count > 0 ? _("Exact while kernel events were on, else by last core")
                                      : _("Exact, from kernel events");
}

char *ky_core_filter_describe(KyCoreFilter *self)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < self->names->len; i++) {
        g_string_append(names, i > 0 ? ", " : "");
        g_string_append_printf(
            names, self->processes.items[i].to_ns == KY_NEVER ? "%s (%u)" : _("%s (%u, exited)"),
            (char *)self->names->pdata[i], self->processes.items[i].pid);
    }
    GString *text = g_string_new(NULL);
    ky_facts_add(text, _("Only %s, with descendants"), names->str);
    ky_facts_add(text, "%s", exactness_of(&self->loads));
    return g_string_free(text, FALSE);
}
