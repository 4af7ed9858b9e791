#include "live/busy_history.h"

#include <math.h>

#include "event/record.h"
#include "live/busy_shares.h"

enum { MEAN_SHARE_COUNT = 40, FRESH_SHARES_PER_CORE = 8, OLD_SHARES_PER_CORE = 3 };

typedef struct {
    int64_t start_ns, end_ns;
    double seconds; /* without the gaps between joined readings */
    KyCpuSource source;
    KyBusyShares shares;
} Stretch;

struct KyBusyHistory {
    KY_ARRAY(Stretch) stretches;
    KyMap labels;
    size_t capacity, share_count;
};

KyBusyHistory *ky_busy_history_new(size_t capacity)
{
    KyBusyHistory *history = KY_NEW(KyBusyHistory);
    history->capacity = capacity;
    return history;
}

void ky_busy_history_free(KyBusyHistory *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < history->stretches.count; i++)
        KY_ARRAY_CLEAR(&history->stretches.items[i].shares);
    ky_map_clear_owned(&history->labels);
    KY_ARRAY_CLEAR(&history->stretches);
    free(history);
}

static void join(KyBusyHistory *history, Stretch *stretch, Stretch *next)
{
    history->share_count -= stretch->shares.count + next->shares.count;
    for (size_t i = 0; i < next->shares.count; i++)
        KY_ARRAY_PUSH(&stretch->shares, next->shares.items[i]);
    KY_ARRAY_CLEAR(&next->shares);
    ky_busy_shares_condense(&stretch->shares, &history->labels, OLD_SHARES_PER_CORE);
    history->share_count += stretch->shares.count;
    stretch->end_ns = next->end_ns;
    stretch->seconds += next->seconds;
    stretch->source = KY_MIN(stretch->source, next->source);
}

/* Joins neighbours that together span less than their age divided by `fineness`. */
static void coarsen(KyBusyHistory *history, double fineness)
{
    Stretch *stretches = history->stretches.items;
    const int64_t now_ns = stretches[history->stretches.count - 1].end_ns;
    size_t last = 0;
    for (size_t i = 1; i < history->stretches.count; i++) {
        const int64_t span_ns = stretches[i].end_ns - stretches[last].start_ns;
        if ((double)span_ns * fineness <= (double)(now_ns - stretches[i].end_ns))
            join(history, &stretches[last], &stretches[i]);
        else
            stretches[++last] = stretches[i];
    }
    history->stretches.count = last + 1;
}

static bool exceeds(const KyBusyHistory *history, size_t capacity)
{
    return history->stretches.count > capacity ||
           history->share_count > capacity * MEAN_SHARE_COUNT;
}

static void fill(KyBusyHistory *history, Stretch *stretch, const KyCpuSlice *slice)
{
    for (size_t i = 0; i < slice->shares.count; i++) {
        if (slice->shares.items[i].cpu_ns > 0)
            ky_busy_shares_add(&stretch->shares, &history->labels, &slice->shares.items[i],
                               &slice->parents);
    }
    ky_busy_shares_condense(&stretch->shares, &history->labels, FRESH_SHARES_PER_CORE);
    stretch->source = slice->source;
    history->share_count += stretch->shares.count;
    if (!exceeds(history, history->capacity))
        return;
    for (size_t fineness = history->capacity;
         fineness > 0 && exceeds(history, history->capacity * 7 / 8); fineness = fineness * 3 / 4)
        coarsen(history, (double)fineness);
}

void ky_busy_history_add(KyBusyHistory *history, const KyCpuSlice *slice)
{
    const size_t count = history->stretches.count;
    if (slice->end_ns <= slice->start_ns ||
        (count > 0 && slice->end_ns <= history->stretches.items[count - 1].end_ns))
        return;
    const Stretch stretch = {.start_ns = slice->start_ns,
                             .end_ns = slice->end_ns,
                             .seconds =
                                 (double)(slice->end_ns - slice->start_ns) / KY_NS_PER_SECOND};
    KY_ARRAY_PUSH(&history->stretches, stretch);
    fill(history, &history->stretches.items[count], slice);
}

/* The first stretch that ends at that time or later, or else their count. */
static size_t search(const KyBusyHistory *history, int64_t time_ns)
{
    size_t low = 0, high = history->stretches.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (history->stretches.items[middle].end_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Stretch *stretch_at(const KyBusyHistory *history, int64_t time_ns)
{
    const size_t index = search(history, time_ns);
    return index < history->stretches.count && history->stretches.items[index].start_ns <= time_ns
               ? &history->stretches.items[index]
               : NULL;
}

void ky_busy_history_refine(KyBusyHistory *history, const KyCpuSlice *slice)
{
    const int64_t span_ns = slice->end_ns - slice->start_ns;
    Stretch *stretch = stretch_at(history, slice->start_ns + span_ns / 2);
    if (!stretch || stretch->source != KY_CPU_POLLED || slice->lost_count > 0 ||
        llabs(stretch->start_ns - slice->start_ns) + llabs(stretch->end_ns - slice->end_ns) >
            span_ns / 4)
        return;

    KyMap traced = {0};
    ky_map_insert(&traced, KY_ID_UNKNOWN); /* a sum may hold some of them */
    for (size_t i = 0; i < slice->shares.count; i++)
        ky_map_insert(&traced, slice->shares.items[i].pid);
    KyBusyShares *shares = &stretch->shares;
    size_t kept_count = 0;
    for (size_t i = 0; i < shares->count; i++) {
        if (slice->source == KY_CPU_TRACED || ky_map_find(&traced, shares->items[i].process->id))
            ky_busy_share_release(&shares->items[i], &history->labels);
        else
            shares->items[kept_count++] = shares->items[i];
    }
    ky_map_clear(&traced);
    history->share_count -= shares->count;
    shares->count = kept_count;
    stretch->seconds = (double)span_ns / KY_NS_PER_SECOND;
    fill(history, stretch, slice);
}

static bool knows_cores(const Stretch *stretch)
{
    for (size_t i = 0; i < stretch->shares.count; i++) {
        if (stretch->shares.items[i].core != KY_CORE_UNKNOWN)
            return true;
    }
    return stretch->shares.count == 0;
}

/* Adds to a task's sum, and returns whether it is now the busiest. */
static bool compete(KyBusyTask *best, KyMap *sums_us, const KyTaskLabel *label, float seconds,
                    const Stretch *stretch)
{
    const uint64_t sum_us = ky_map_insert(sums_us, label->id)->number += (uint64_t)(seconds * 1e6);
    const double percent = (double)sum_us / 1e4 / stretch->seconds;
    if (percent <= best->percent)
        return false;
    *best = (KyBusyTask){label->id, label->name, percent};
    return true;
}

bool ky_busy_history_at(const KyBusyHistory *history, int64_t time_ns, int32_t core,
                        KyBusiest *busiest)
{
    const Stretch *stretch = stretch_at(history, time_ns);
    if (!stretch)
        return false;
    *busiest = (KyBusiest){stretch->start_ns, stretch->end_ns, stretch->source,
                           .knows_cores = knows_cores(stretch)};
    KyMap processes = {0}, threads = {0};
    for (size_t i = 0; i < stretch->shares.count; i++) {
        const KyBusyShare *share = &stretch->shares.items[i];
        if (core != KY_ALL_CORES && share->core != core)
            continue;
        busiest->total_percent += 100 * share->seconds / stretch->seconds;
        if (share->process->id == KY_ID_OUTSIDE) {
            busiest->outside_percent += 100 * share->seconds / stretch->seconds;
            continue;
        }
        if (share->process->id == KY_ID_UNKNOWN)
            continue;
        compete(&busiest->process, &processes, share->process, share->seconds, stretch);
        if (share->thread &&
            compete(&busiest->thread, &threads, share->thread, share->seconds, stretch))
            busiest->thread_process_name = share->process->name;
    }
    ky_map_clear(&processes);
    ky_map_clear(&threads);

    /* Threads that last ran on one core may have used others before. */
    if (core != KY_ALL_CORES)
        busiest->process.percent = fmin(busiest->process.percent, 100);
    return true;
}

static void list_share(KyCpuSlice *slice, const KyBusyShare *share)
{
    const KyTaskLabel *process = share->process, *thread = share->thread;
    KY_ARRAY_PUSH(&slice->shares,
                  (KyCpuShare){process->id, thread ? thread->id : 0, share->core,
                               llround((double)share->seconds * KY_NS_PER_SECOND), process->name,
                               thread ? thread->name : NULL, process->start_ticks,
                               thread ? thread->start_ticks : 0});
    if (process->parent && process->id != KY_ID_UNKNOWN)
        ky_map_insert(&slice->parents, process->id)->number = process->parent->id;
}

void ky_busy_history_visit(const KyBusyHistory *history, int64_t from_ns, int64_t to_ns,
                           void (*visit)(const KyCpuSlice *slice, void *context), void *context)
{
    KyCpuSlice slice = {0};
    for (size_t i = search(history, from_ns + 1);
         i < history->stretches.count && history->stretches.items[i].start_ns < to_ns; i++) {
        const Stretch *stretch = &history->stretches.items[i];
        slice.start_ns = stretch->start_ns;
        slice.end_ns = stretch->end_ns;
        slice.source = stretch->source;
        slice.shares.count = 0;
        for (size_t j = 0; j < stretch->shares.count; j++)
            list_share(&slice, &stretch->shares.items[j]);
        visit(&slice, context);
    }
    KY_ARRAY_CLEAR(&slice.shares);
    ky_map_clear(&slice.parents);
}

static bool is_chosen(const KyCoreLoads *loads, const Stretch *stretch, const KyTaskLabel *process)
{
    for (size_t i = 0; i < loads->process_count; i++) {
        const KyChosenProcess *chosen = &loads->processes[i];
        if (chosen->from_ns >= stretch->end_ns || stretch->start_ns >= chosen->to_ns)
            continue;
        for (const KyTaskLabel *label = process; label; label = label->parent) {
            if (label->id == chosen->pid)
                return true;
        }
    }
    return false;
}

static void add_loads(const Stretch *stretch, KyCoreLoads *loads, double *percents)
{
    memset(percents, 0, loads->core_count * sizeof *percents);
    for (size_t i = 0; i < stretch->shares.count; i++) {
        const KyBusyShare *share = &stretch->shares.items[i];
        if ((size_t)share->core < loads->core_count && is_chosen(loads, stretch, share->process))
            percents[share->core] += 100 * share->seconds / stretch->seconds;
    }
    for (size_t core = 0; core < loads->core_count; core++) {
        if (loads->cores[core])
            ky_history_add(loads->cores[core], stretch->start_ns, stretch->end_ns,
                           fmin(percents[core], 100));
    }
}

void ky_busy_history_loads(const KyBusyHistory *history, KyCoreLoads *loads)
{
    double *percents = ky_alloc(loads->core_count + 1, sizeof *percents);
    for (size_t i = search(history, loads->from_ns);
         i < history->stretches.count && history->stretches.items[i].start_ns < loads->to_ns; i++) {
        const Stretch *stretch = &history->stretches.items[i];
        if (!knows_cores(stretch)) {
            loads->unknown_count++;
            continue;
        }
        add_loads(stretch, loads, percents);
        loads->exact_count += stretch->source != KY_CPU_POLLED;
        loads->is_partly_traced |= stretch->source == KY_CPU_SOME_TRACED;
        loads->estimated_count += stretch->source == KY_CPU_POLLED;
    }
    free(percents);
}
