/* The rule `cpu-spike` for processes that come and go between two polls. */
#include <math.h>

#include "analysis/findings/cpu/readings.h"
#include "analysis/findings/cpu/rises.h"
#include "analysis/findings/cpu/spikes.h"

/* Polls and the total disagree a little, more so on more cores. */
#define LEAST_CORES 0.4
#define LEAST_SHARE 0.05

/* Where the kernel's threads are hidden, so are the neighbours, and the time may be theirs. */
static bool sees_whole_machine(const KyTrace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++) {
        const KyTraceProcess *process = &trace->processes.items[i];
        const char *name = ky_trace_text(trace, process->name);
        if ((process->pid == 2 && strcmp(name, "kthreadd") == 0) ||
            (process->pid == 4 && strcmp(name, "System") == 0) || ky_has_prefix(name, "kworker/") ||
            ky_has_prefix(name, "ksoftirqd/"))
            return true;
    }
    return false;
}

/* A process that polls did see is also missed from its last poll to its end. */
static bool is_told(const KyExamination *examination, KyLifetime times)
{
    for (size_t i = 0; i < examination->findings->count; i++) {
        const KyFinding *finding = &examination->findings->items[i];
        if (finding->from_ns < times.end_ns && finding->to_ns + KY_NS_PER_SECOND > times.start_ns)
            return true;
    }
    return false;
}

static void add_finding(const KyLoad *load, const KyRise *rise, int64_t excess_ns)
{
    const KyLifetime times = ky_load_times(load, rise->bins);
    KyFinding *finding =
        ky_finding_add(load->examination, "cpu-spike", times.start_ns, times.end_ns, excess_ns);
    KyText text = {0};
    ky_text_printf(&text, "The processors' use rose by %s",
                   ky_format_cores(rise->excess / (double)ky_bins_count(rise->bins)).text);
    ky_append_length(times, &text);
    ky_text_append(&text, ", and no polled thread accounts for it. Most likely, processes started "
                          "and ended between two polls.");
    finding->text = ky_text_steal(&text);
    finding->next_step =
        ky_strdup("Record with the rights that 'kymo doctor' names, to see short-lived processes.");
    ky_series_query(load->trace, ky_series_find_total(load->trace, 0), times, &finding->evidence);
}

void ky_find_unpolled_spike(const KyLoad *load)
{
    if (!load->is_polled || !ky_series_find_total(load->trace, 0) ||
        !sees_whole_machine(load->trace))
        return;
    float *cores = ky_alloc(load->bin_count, sizeof *cores);
    for (size_t bin = 0; bin < load->bin_count; bin++)
        cores[bin] = load->is_watched[bin] ? load->outside[bin] : NAN;
    KyRises rises = {0};
    const size_t grain_bins = (size_t)(KY_NS_PER_SECOND / load->bin_ns);
    ky_rises_find(&(KyLoadSeries){cores, load->bin_ns, grain_bins, {0, load->bin_count}}, &rises);

    const KyRise *greatest = NULL;
    int64_t most_ns = ky_least_excess_ns(load->examination->to_ns - load->examination->from_ns);
    for (size_t i = 0; i < rises.count; i++) {
        const KyLifetime times = ky_load_times(load, rises.items[i].bins);
        const double gain = rises.items[i].excess / (double)ky_bins_count(rises.items[i].bins);
        const int64_t excess_ns = ky_ns_from_real(gain * (double)(times.end_ns - times.start_ns));
        if (gain >= KY_MAX(LEAST_CORES, LEAST_SHARE * load->core_count) && excess_ns > most_ns &&
            !is_told(load->examination, times)) {
            greatest = &rises.items[i];
            most_ns = excess_ns;
        }
    }
    if (greatest)
        add_finding(load, greatest, most_ns);
    KY_ARRAY_CLEAR(&rises);
    free(cores);
}
