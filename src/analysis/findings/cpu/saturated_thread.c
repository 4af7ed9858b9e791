/* The rule `saturated-thread`: one thread has all that a core can give, and others depend on it. */
#include "analysis/findings/cpu/spikes.h"
#include "analysis/waits.h"

#define LEAST_USE 0.45 /* of a core, for a thread that wants all of one */
#define LIGHT_USE 0.25 /* of that, for a sibling with little to do */
#define MOST 0.8
#define SHORTEST_NS KY_NS_PER_SECOND

enum { LONGEST_DIP_BINS = 2, LEAST_SIBLINGS = 2, LEAST_WAKE_UPS_A_SECOND = 5, EVIDENCE_ROWS = 20 };

typedef struct {
    uint32_t thread;
    KyBins bins;      /* all of its stretch, also outside the range */
    KyLifetime times; /* within the range */
    double cores;
    size_t light_count; /* of its siblings, without the main thread */
    bool has_busy_sibling;
    size_t wake_up_count;
    int64_t waited_ns;
    KyShares waiters;
    KySpike *spike;  /* the same stretch, if it is also one */
    int64_t cost_ns; /* 0 if it is no finding */
} Suspect;

typedef KY_ARRAY(Suspect) Suspects;

/* The one with most in the range. */
static KyBins find_stretch(const KyLoad *load, uint32_t thread)
{
    const KyBins examined = ky_load_examined(load);
    KyBins best = {0}, bins = {0};
    for (size_t i = 0; i < load->threads[thread].cells.count; i++) {
        const KyLoadCell *cell = &load->threads[thread].cells.items[i];
        if (cell->wanted < KY_FULL_CORE)
            continue;
        if (bins.to == 0 ||
            load->watched_before[cell->bin] - load->watched_before[bins.to] > LONGEST_DIP_BINS)
            bins.from = cell->bin;
        bins.to = cell->bin + 1;
        const size_t count = ky_bins_count(ky_bins_shared(bins, examined));
        if (count > 0 && count >= ky_bins_count(ky_bins_shared(best, examined)))
            best = bins;
    }
    return best;
}

/* What tasks outside the namespace take from a thread does not make it less of a bottleneck. */
static double least_use(const KyLoad *load, KyBins bins)
{
    double outside = 0;
    for (size_t bin = bins.from; bin < bins.to; bin++)
        outside += load->outside[bin] / (double)ky_bins_count(bins);
    return LEAST_USE * KY_MAX(1 - outside / load->core_count, 0.5);
}

static Suspects find_suspects(const KyLoad *load)
{
    Suspects suspects = {0};
    const int64_t range_ns = load->examination->to_ns - load->examination->from_ns;
    for (uint32_t thread = 0; thread < load->trace->threads.count; thread++) {
        const KyBins bins = find_stretch(load, thread);
        if ((int64_t)ky_bins_count(bins) * load->bin_ns < SHORTEST_NS ||
            load->threads[thread].is_throttled ||
            ky_is_sum_id(load->trace->threads.items[thread].tid) ||
            ky_load_kin(load, thread)->role == KY_ROLE_RECORDER)
            continue;
        const Suspect suspect = {.thread = thread,
                                 .bins = bins,
                                 .times = ky_load_times(load, bins),
                                 .cores = ky_load_mean(load, thread, bins).used};
        if (suspect.cores >= least_use(load, bins) &&
            suspect.times.end_ns - suspect.times.start_ns >= KY_MIN(SHORTEST_NS, range_ns / 2))
            KY_ARRAY_PUSH(&suspects, suspect);
    }
    return suspects;
}

static bool is_most_of(KyBins part, KyBins whole)
{
    return (double)ky_bins_count(ky_bins_shared(part, whole)) >=
           MOST * (double)ky_bins_count(whole);
}

static void look_at_siblings(const KyLoad *load, Suspect *suspect)
{
    const KyTrace *trace = load->trace;
    const uint32_t process = trace->threads.items[suspect->thread].process;
    for (uint32_t thread = 0; thread < trace->threads.count; thread++) {
        const KyTraceThread *other = &trace->threads.items[thread];
        if (thread == suspect->thread || other->process != process)
            continue;
        const double used = ky_load_mean(load, thread, suspect->bins).used;
        const KyBins life = ky_load_bins(load, other->life.start_ns, other->life.end_ns);
        suspect->has_busy_sibling |= used >= MOST * suspect->cores;
        suspect->light_count += used < LIGHT_USE * suspect->cores &&
                                other->tid != trace->processes.items[process].pid &&
                                is_most_of(life, suspect->bins);
    }
}

static bool is_waiting_for_work(const KyLoad *load, const KyTraceRun *run)
{
    const KyKin *kin = ky_load_kin(load, ky_run_thread(load->trace, run));
    const bool is_kernels = load->trace->summary.is_of_linux && run->wait_reason == KY_WAIT_QUEUE;
    return run->before == KY_BEFORE_WAIT && !ky_wait_is_sleep(run->wait_reason) && !is_kernels &&
           kin && kin->role != KY_ROLE_RECORDER;
}

static void find_waiters(const KyLoad *load, Suspects *suspects)
{
    const KyTrace *trace = load->trace;
    Suspect **by_thread = ky_alloc(trace->threads.count, sizeof(Suspect *));
    for (size_t i = 0; i < suspects->count; i++)
        by_thread[suspects->items[i].thread] = &suspects->items[i];
    KyMap places = {0}; /* by waker and waiter: a place in the waiters, plus one */
    for (size_t i = 0; i < trace->runs.count && suspects->count > 0; i++) {
        const KyTraceRun *run = &trace->runs.items[i];
        const KyTraceSpan wake_up = ky_run_wake_up(trace, run);
        const uint32_t waker =
            wake_up.label == KY_NONE ? KY_NONE : trace->labels.items[wake_up.label].thread;
        Suspect *suspect = waker == KY_NONE ? NULL : by_thread[waker];
        if (!suspect || wake_up.from_ns < suspect->times.start_ns ||
            wake_up.from_ns >= suspect->times.end_ns || !is_waiting_for_work(load, run))
            continue;
        const uint32_t thread = ky_run_thread(trace, run);
        const int64_t waited_ns =
            KY_MAX(wake_up.from_ns - KY_MAX(run->left_ns, suspect->times.start_ns), 0);
        KyMapEntry *place = ky_map_insert(&places, (uint64_t)waker << 32 | thread);
        if (place->number == 0) {
            KY_ARRAY_PUSH(&suspect->waiters, (KyShare){thread, 0});
            place->number = suspect->waiters.count;
        }
        suspect->waiters.items[place->number - 1].cores +=
            (double)waited_ns / (double)(suspect->times.end_ns - suspect->times.start_ns);
        suspect->waited_ns += waited_ns;
        suspect->wake_up_count++;
    }
    ky_map_clear(&places);
    free((void *)by_thread);
}

/* Others get their work from it piece by piece. A few long waits are a stall. */
static bool is_waited_on(const Suspect *suspect)
{
    const int64_t length_ns = suspect->times.end_ns - suspect->times.start_ns;
    return suspect->waited_ns >= length_ns / 2 &&
           (int64_t)suspect->wake_up_count >=
               length_ns / (KY_NS_PER_SECOND / LEAST_WAKE_UPS_A_SECOND);
}

/* Returns false if a spike tells of it better, or if it is what a spike stands out from. */
static bool settle_with_spikes(const KyLoad *load, Suspect *suspect, KySpikes *spikes)
{
    const uint32_t process = load->trace->threads.items[suspect->thread].process;
    const KyLifetime *life = &load->trace->processes.items[process].life;
    const bool is_lifelong =
        is_most_of(suspect->bins, ky_load_bins(load, life->start_ns, life->end_ns));
    const bool is_long = (int64_t)ky_bins_count(suspect->bins) * load->bin_ns >= 2 * SHORTEST_NS;
    for (size_t i = 0; i < spikes->count; i++) {
        KySpike *spike = &spikes->items[i];
        const uint32_t thread = spike->culprit.shares.items[0].thread;
        if (spike->is_told || ky_bins_count(ky_bins_shared(spike->bins, suspect->bins)) == 0)
            continue;
        if (ky_culprit_has(&spike->culprit, suspect->thread)) {
            if (spike->culprit.shares.count > 1 || !is_long ||
                !(is_lifelong || is_waited_on(suspect)))
                return false;
            suspect->spike = spike;
        } else if (!is_waited_on(suspect) &&
                   ky_load_kin(load, thread)->head == load->kin[process].head) {
            return false;
        }
    }
    return true;
}

static int64_t judge(const KyLoad *load, Suspect *suspect, KySpikes *spikes)
{
    look_at_siblings(load, suspect);
    const bool is_alone = suspect->light_count >= LEAST_SIBLINGS && !suspect->has_busy_sibling;
    if (!(is_waited_on(suspect) || is_alone) || !settle_with_spikes(load, suspect, spikes))
        return 0;
    if (is_waited_on(suspect))
        return KY_MIN(suspect->waited_ns, suspect->times.end_ns - suspect->times.start_ns);

    /* Always busy while nobody is seen to wait for it, it is only a steady load. */
    return suspect->spike && !suspect->spike->is_new_usual ? suspect->spike->excess_ns : 0;
}

static void describe_dependents(const KyLoad *load, Suspect *suspect, KyFinding *finding,
                                KyText *out)
{
    const KyLifetime times = suspect->times;
    if (is_waited_on(suspect)) {
        KyCulprit waiter = ky_culprit_take_heaviest(load, &suspect->waiters);
        const double waited_ns =
            ky_shares_sum(&waiter.shares) * (double)(times.end_ns - times.start_ns);
        ky_culprit_describe(load, &waiter, out);
        ky_text_printf(out, " waited %s to be woken by it",
                       ky_rough_duration((int64_t)waited_ns).text);
        ky_culprit_clear(&waiter);
        ky_rule_query(&finding->evidence, "cpu-precise", "process,thread,waker_thread",
                      "count,wait_ms,cpu_ms", times.start_ns, times.end_ns);
        ky_rule_where_id(&finding->evidence, "waker_tid", finding->tid);
    } else {
        ky_text_printf(out, "%zu other threads of its process had little or nothing to do",
                       suspect->light_count);
        ky_rule_query(&finding->evidence, "threads", "process,thread,tid", NULL, times.start_ns,
                      times.end_ns);
        ky_rule_where_id(&finding->evidence, "pid", finding->pid);
    }
    finding->evidence.top_count = EVIDENCE_ROWS;
}

static void add_finding(const KyLoad *load, Suspect *suspect)
{
    KyFinding *finding =
        ky_finding_add(load->examination, "saturated-thread", suspect->times.start_ns,
                       suspect->times.end_ns, suspect->cost_ns);
    KyShares shares = {0};
    KY_ARRAY_PUSH(&shares, (KyShare){suspect->thread, suspect->cores});
    KyCulprit culprit = ky_culprit_take(load, &shares);
    ky_culprit_blame(load, &culprit, finding);

    KyText text = {0};
    ky_culprit_describe(load, &culprit, &text);
    const bool is_crowded = suspect->cores < MOST;
    ky_text_printf(&text,
                   is_crowded ? " was saturated, though it got only %s," : " was saturated, at %s,",
                   ky_format_cores(suspect->cores).text);
    ky_append_length(suspect->times, &text);
    ky_culprit_describe_code(load, &culprit, suspect->times, false, &text, NULL);
    ky_text_append(&text, ". ");
    describe_dependents(load, suspect, finding, &text);
    const double idle = load->core_count - ky_load_mean_total(load, suspect->bins);
    if (idle >= LIGHT_USE)
        ky_text_printf(&text, ", and %s sat idle", ky_format_cores(idle).text);
    ky_text_append(&text, ".");
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup(
        is_crowded
            ? "Give that thread a core to itself, and then make its work cheaper or split it up."
            : "Make that thread's work cheaper or split it up, since more cores will not help it.");
    if (suspect->spike)
        suspect->spike->is_told = true;
    ky_culprit_clear(&culprit);
}

static int compare_suspects(const void *a, const void *b)
{
    const Suspect *first = a, *second = b;
    if (first->cost_ns != second->cost_ns)
        return first->cost_ns > second->cost_ns ? -1 : 1;
    return (first->thread > second->thread) - (first->thread < second->thread);
}

void ky_find_saturated_threads(const KyLoad *load, KySpikes *spikes)
{
    Suspects suspects = load->core_count > 1 ? find_suspects(load) : (Suspects){0};
    find_waiters(load, &suspects);
    for (size_t i = 0; i < suspects.count && !ky_load_is_cancelled(load); i++)
        suspects.items[i].cost_ns = judge(load, &suspects.items[i], spikes);
    if (suspects.count > 1)
        qsort(suspects.items, suspects.count, sizeof *suspects.items, compare_suspects);
    for (size_t i = 0; i < suspects.count; i++) {
        if (i < KY_MOST_OF_A_KIND && suspects.items[i].cost_ns > 0)
            add_finding(load, &suspects.items[i]);
        KY_ARRAY_CLEAR(&suspects.items[i].waiters);
    }
    KY_ARRAY_CLEAR(&suspects);
}
