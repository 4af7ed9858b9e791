/* The rule `cpu-spike`: who used more of the processors than usual. */
#include "analysis/findings/cpu/spikes.h"

#define NOTHING 0.005 /* of a core */

typedef struct {
    const KySpike *greatest;
    size_t count;
    int64_t excess_ns, cost_ns;
} Repeats;

static int compare_repeats(const void *a, const void *b)
{
    const Repeats *first = a, *second = b;
    if (first->cost_ns != second->cost_ns)
        return first->cost_ns > second->cost_ns ? -1 : 1;
    return (first->greatest > second->greatest) - (first->greatest < second->greatest);
}

static bool is_newcomer(const KyLoad *load, const KySpike *spike)
{
    const int64_t since_ns =
        ky_load_time_ns(load, spike->bins.from) - (int64_t)(load->grain_bins + 1) * load->bin_ns;
    for (size_t i = 0; i < spike->culprit.shares.count; i++) {
        const uint32_t thread = spike->culprit.shares.items[i].thread;
        if (load->trace->threads.items[thread].life.start_ns < since_ns)
            return false;
    }
    return spike->usual_cores < NOTHING;
}

static void describe_rise(const KyLoad *load, const KySpike *spike, KyText *out)
{
    const bool is_new = is_newcomer(load, spike);
    ky_culprit_describe(load, &spike->culprit, out);
    ky_text_printf(out, "%s used %s", is_new ? ", newly started," : "",
                   ky_format_cores(spike->cores).text);
    ky_append_length(spike->times, out);
    if (!is_new)
        ky_text_printf(out, ", against a usual %s",
                       spike->usual_cores < NOTHING ? "0%"
                                                    : ky_format_cores(spike->usual_cores).text);
    ky_text_printf(out, ". That is %s of extra CPU time", ky_rough_duration(spike->excess_ns).text);
}

static const char *next_step(const KyLoad *load, const KySpike *spike, bool has_code)
{
    if (spike->culprit.process_count > 1)
        return "See what starts these processes, and whether fewer of them would do.";
    if (has_code)
        return "Open the flame graph of this stretch, and see what set that code off.";
    return load->trace->samples.count > 0
               ? "Record again with the rights to sample that process, to see its functions."
               : "Record the next one with --profile cpu, to see its functions.";
}

static void add_finding(const KyLoad *load, const Repeats *repeats)
{
    const KySpike *spike = repeats->greatest;
    KyFinding *finding = ky_finding_add(load->examination, "cpu-spike", spike->times.start_ns,
                                        spike->times.end_ns, repeats->cost_ns);
    KyText text = {0};
    describe_rise(load, spike, &text);
    const bool has_code = ky_culprit_describe_code(load, &spike->culprit, spike->times, true, &text,
                                                   &finding->evidence);
    ky_text_append(&text, ".");
    ky_append_repeats(repeats->count, repeats->excess_ns, &text);
    if (repeats->count == 1 && spike->is_new_usual)
        ky_text_append(&text, " It stayed so to the end, which makes it the new usual.");
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup(next_step(load, spike, has_code));
    ky_culprit_blame(load, &spike->culprit, finding);
}

void ky_find_cpu_spikes(const KyLoad *load, KySpikes *spikes)
{
    KY_ARRAY(Repeats) groups = {0};
    for (size_t i = 0; i < spikes->count; i++) {
        const KySpike *spike = &spikes->items[i];
        if (spike->is_told)
            continue;
        size_t group = 0;
        while (group < groups.count &&
               !ky_culprit_is_like(load, &groups.items[group].greatest->culprit, &spike->culprit))
            group++;
        if (group == groups.count)
            KY_ARRAY_PUSH(&groups, (Repeats){.greatest = spike});
        groups.items[group].count++;
        groups.items[group].excess_ns += spike->excess_ns;
        groups.items[group].cost_ns += spike->is_new_usual ? 0 : spike->excess_ns;
    }
    if (groups.count > 1)
        qsort(groups.items, groups.count, sizeof *groups.items, compare_repeats);
    for (size_t i = 0; i < groups.count && i < KY_MOST_OF_A_KIND; i++)
        add_finding(load, &groups.items[i]);
    KY_ARRAY_CLEAR(&groups);
}
