#include "ui/processes/busiest_text.h"

#include "ui/label.h"
#include "widgets/i18n.h"
#include "widgets/measure.h"

/* The machine's busy time is sampled, so less than this is noise. */
enum { LEAST_REMAINDER_PERCENT = 10 };

static void add_line(GString *text, const char *what, double percent)
{
    g_autofree char *figure = ky_measure_format(KY_MEASURE_PERCENT, percent);
    g_string_append_printf(text, "%s, %s\n", what, figure);
}

static void name_task(GString *text, gboolean is_thread, const KyBusyTask *task, const char *owner)
{
    g_autofree char *line = g_strdup_printf(owner       ? _("Busiest thread: %s (%u) in %s")
                                            : is_thread ? _("Busiest thread: %s (%u)")
                                                        : _("Busiest process: %s (%u)"),
                                            task->name, task->id, owner);
    g_autofree char *shown = ky_displayable(line);
    add_line(text, shown, task->percent);
}

static double busy_percent_in(const KyMonitor *monitor, const KyBusiest *busiest)
{
    KyLiveSeriesList cores = {0};
    ky_monitor_list_cores(monitor, &cores);
    double percent = 0;
    for (size_t i = 0; i < cores.count; i++) {
        KyHistoryStats stats;
        if (ky_history_stats(cores.items[i]->history, busiest->start_ns, busiest->end_ns, &stats))
            percent += stats.average;
    }
    KY_ARRAY_CLEAR(&cores);
    return percent;
}

/* The busiest that was seen must not get the blame for a peak that others made. */
static void name_remainders(GString *text, const KyMonitor *monitor, const KyBusiest *busiest,
                            int core)
{
    const double least = MAX(busiest->process.percent, LEAST_REMAINDER_PERCENT);
    const double rest =
        core == KY_ALL_CORES ? busy_percent_in(monitor, busiest) - busiest->total_percent : 0;
    if (busiest->outside_percent > least)
        add_line(text, _("Outside this namespace"), busiest->outside_percent);
    if (rest > least)
        add_line(text, _("Unattributed"), rest);
}

char *ky_describe_busiest(const KyMonitor *monitor, gint64 time_ns, int core)
{
    static const char *const exactness[] = {[KY_CPU_POLLED] = N_("By each thread's last core"),
                                            [KY_CPU_SOME_TRACED] =
                                                N_("Exact for your own processes"),
                                            [KY_CPU_TRACED] = N_("Exact, from kernel events")};
    KyBusiest busiest;
    if (!ky_busy_history_at(ky_live_busy_history(ky_monitor_live(monitor)), time_ns, core,
                            &busiest))
        return NULL;
    if (core != KY_ALL_CORES && !busiest.knows_cores)
        return g_strdup(_("Here only kernel events tell who used a core"));

    GString *text = g_string_new(NULL);
    if (busiest.process.name)
        name_task(text, FALSE, &busiest.process, NULL);
    else
        g_string_append_printf(text, "%s\n", _("No process was seen to run"));
    if (busiest.process.name && busiest.thread.name) {
        const gboolean is_its = strcmp(busiest.thread_process_name, busiest.process.name) == 0;
        name_task(text, TRUE, &busiest.thread, is_its ? NULL : busiest.thread_process_name);
    }
    name_remainders(text, monitor, &busiest, core);
    const char *basis = core == KY_ALL_CORES ? _("In percent of one core")
                                             : ky_translated(exactness[busiest.source]);
    const gint64 seconds = (busiest.end_ns - busiest.start_ns) / KY_NS_PER_SECOND;
    if (seconds > 1)
        g_string_append_printf(text, _("%s, over %s"), basis,
                               ky_format_duration(seconds * KY_NS_PER_SECOND).text);
    else
        g_string_append(text, basis);
    return g_string_free(text, FALSE);
}
