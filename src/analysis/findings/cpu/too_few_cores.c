/* The rule `too-few-cores`: who waited for a core, and who held it. */
#include "analysis/findings/cpu/crowds.h"
#include "analysis/findings/cpu/spikes.h"

#define LEAST_HOLDER 0.1 /* of the cores */

enum { PARTS_OF_BACKDROP = 30, EVIDENCE_ROWS = 20, MAX_LISTED_CORES = 8 };

/* Whether the spike's threads would not fit the cores even if they had them all. */
static bool outnumbers_cores(const KyLoad *load, const KyCrowd *crowd, const KySpike *spike)
{
    bool *is_own = ky_alloc(load->trace->threads.count, sizeof *is_own);
    for (size_t i = 0; i < spike->culprit.shares.count; i++)
        is_own[spike->culprit.shares.items[i].thread] = true;
    double wanted = spike->cores;
    for (size_t i = 0; i < crowd->waiters.count; i++)
        wanted += is_own[crowd->waiters.items[i].thread] ? crowd->waiters.items[i].cores : 0;
    free(is_own);
    return wanted > crowd->core_count + 0.5;
}

/* A crowd and a spike at one time are one cause. Returns whether the crowd is the one to tell. */
static bool settle_with_spikes(const KyLoad *load, const KyCrowd *crowd, KySpikes *spikes)
{
    const size_t length = ky_bins_count(crowd->bins);
    bool is_spike = false, is_crowd = false;
    for (size_t i = 0; i < spikes->count; i++) {
        KySpike *spike = &spikes->items[i];
        const size_t shared = ky_bins_count(ky_bins_shared(spike->bins, crowd->bins));
        if (spike->is_told || 2 * shared < KY_MIN(ky_bins_count(spike->bins), length))
            continue;
        if (2 * shared < length) {
            is_spike |= 2 * length > load->bin_count &&
                        spike->excess_ns >= crowd->lost_ns / PARTS_OF_BACKDROP;
        } else if (crowd->cores || outnumbers_cores(load, crowd, spike)) {
            spike->is_told = 2 * shared >= ky_bins_count(spike->bins);
            is_crowd = true;
        } else {
            is_spike |= !spike->is_new_usual;
        }
    }
    return is_crowd || !is_spike;
}

static void describe_cores(const KyLoad *load, const KyCrowd *crowd, KyText *out)
{
    if (crowd->core_count > MAX_LISTED_CORES) {
        ky_text_printf(out, "%u cores", crowd->core_count);
        return;
    }
    ky_text_append(out, crowd->core_count > 1 ? "cores " : "core ");
    for (uint32_t core = 0, count = 0; core < load->core_count; core++) {
        if (crowd->cores[core] && ++count > 1)
            ky_text_append(out, count < crowd->core_count ? ", " : " and ");
        if (crowd->cores[core])
            ky_text_printf(out, "%u", core);
    }
}

static void describe_crowd(const KyLoad *load, const KyCrowd *crowd, const KyCulprit *victim,
                           KyText *out)
{
    const double length_ns = (double)(crowd->times.end_ns - crowd->times.start_ns);
    const char *about = load->has_switches ? "" : "about ";
    ky_culprit_describe(load, victim, out);
    ky_text_printf(out, " waited %s%s for a core", about,
                   ky_rough_duration((int64_t)(ky_shares_sum(&victim->shares) * length_ns)).text);
    if (crowd->cores) {
        ky_text_append(out, ", confined to ");
        describe_cores(load, crowd, out);
        ky_append_length(crowd->times, out);
        ky_text_printf(
            out, " while %s sat idle.",
            ky_format_cores(load->core_count - ky_load_mean_total(load, crowd->bins)).text);
        return;
    }
    if (load->core_count <= 2)
        ky_text_append(out, load->core_count == 1 ? ": the only core was full"
                                                  : ": both cores were full");
    else
        ky_text_printf(out, ": all %u cores were full", load->core_count);
    ky_append_length(crowd->times, out);
    ky_text_printf(out, ", with %s%s threads in the queue.", about,
                   ky_format_number((double)crowd->lost_ns / length_ns, 1).text);
}

static KyShares find_holders(const KyLoad *load, const KyCrowd *crowd)
{
    const KyBins bins = ky_load_bins(load, crowd->times.start_ns, crowd->times.end_ns);
    KyShares holders = {0};
    for (uint32_t thread = 0; thread < load->trace->threads.count; thread++) {
        const KyCells cells = ky_load_cells(load, thread, bins);
        double used = 0;
        for (const KyLoadCell *cell = cells.begin; cell != cells.end; cell++) {
            if (!crowd->cores || (cell->cpu != KY_NO_CPU && crowd->cores[cell->cpu]))
                used += cell->used / (double)ky_bins_count(bins);
        }
        if (used > 0)
            KY_ARRAY_PUSH(&holders, (KyShare){thread, used});
    }
    return holders;
}

static void describe_holders(const KyLoad *load, const KyCrowd *crowd, const KyCulprit *victim,
                             KyFinding *finding, KyText *out)
{
    KyShares holders = find_holders(load, crowd);
    KyCulprit first = ky_culprit_take_heaviest(load, &holders);
    KyCulprit second = ky_culprit_take_heaviest(load, &holders);
    ky_culprit_blame(load, first.shares.count > 0 ? &first : victim, finding);
    if (first.shares.count > 0) {
        ky_text_append(out, " ");
        if (ky_culprit_is_like(load, &first, victim) && first.shares.count > 1)
            ky_text_append(out, "They themselves");
        else
            ky_culprit_describe(load, &first, out);
        ky_text_printf(out, " held %s", ky_format_cores(ky_shares_sum(&first.shares)).text);
        ky_culprit_describe_code(load, &first, crowd->times, false, out, NULL);
        if (ky_shares_sum(&second.shares) >= LEAST_HOLDER * crowd->core_count) {
            ky_text_append(out, "; ");
            ky_culprit_describe(load, &second, out);
            ky_text_printf(out, " held %s", ky_format_cores(ky_shares_sum(&second.shares)).text);
        }
        ky_text_append(out, ".");
    }
    ky_culprit_clear(&first);
    ky_culprit_clear(&second);
    KY_ARRAY_CLEAR(&holders);
}

static void set_evidence(const KyLoad *load, const KyCrowd *crowd, KyQuery *query)
{
    const KyLifetime times = crowd->times;
    const char *keys = crowd->cores ? "process,thread,cpu" : "process,thread";
    if (load->has_switches) {
        ky_rule_query(query, "cpu-precise", keys, "ready_ms,cpu_ms", times.start_ns, times.end_ns);
        ky_query_parse_sort(query, "ready_ms", NULL);
    } else if (crowd->cores) {
        ky_rule_query(query, "cpu-sampled", keys, NULL, times.start_ns, times.end_ns);
    } else {
        ky_rule_query(query, "threads", "process,thread,tid", NULL, times.start_ns, times.end_ns);
    }
    ky_rule_where(query, "pid", KY_OPERATOR_NOT_EQUAL, "0");
    query->top_count = EVIDENCE_ROWS;
}

static void add_finding(const KyLoad *load, KyCrowd *crowd, size_t count, int64_t lost_ns)
{
    KyFinding *finding = ky_finding_add(load->examination, "too-few-cores", crowd->times.start_ns,
                                        crowd->times.end_ns, lost_ns);
    KyCulprit victim = ky_culprit_take_heaviest(load, &crowd->waiters);
    KyText text = {0};
    describe_crowd(load, crowd, &victim, &text);
    describe_holders(load, crowd, &victim, finding, &text);
    ky_append_repeats(count, lost_ns, &text);
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup(
        crowd->cores ? "Check their affinity and their cpuset, and let them use the idle cores."
                     : "Run fewer threads or jobs at once, or give this work more cores.");
    set_evidence(load, crowd, &finding->evidence);
    ky_culprit_clear(&victim);
}

void ky_find_too_few_cores(const KyLoad *load, KySpikes *spikes)
{
    KyCrowds crowds = ky_crowds_find(load);
    struct {
        KyCrowd *greatest;
        size_t count;
        int64_t lost_ns;
    } kinds[2] = {0}; /* free and confined */
    for (size_t i = 0; i < crowds.count; i++) {
        KyCrowd *crowd = &crowds.items[i];
        const size_t kind = crowd->cores != NULL;
        if (!settle_with_spikes(load, crowd, spikes))
            continue;
        if (kinds[kind].count++ == 0 || crowd->lost_ns > kinds[kind].greatest->lost_ns)
            kinds[kind].greatest = crowd;
        kinds[kind].lost_ns += crowd->lost_ns;
    }
    for (size_t kind = 0; kind < KY_COUNT_OF(kinds); kind++) {
        if (kinds[kind].greatest)
            add_finding(load, kinds[kind].greatest, kinds[kind].count, kinds[kind].lost_ns);
    }
    ky_crowds_clear(&crowds);
}
