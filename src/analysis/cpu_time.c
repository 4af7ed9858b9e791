/* A thread's CPU time comes from the best source that has seen it: switches, samples or polls. */
#include <math.h>

#include "analysis/tables.h"

typedef enum { UNSEEN, POLLS, SAMPLES, SWITCHES } Source;

typedef struct {
    KyCell *times_ns;
    uint8_t *sources;
    int64_t from_ns, to_ns;
} Tally;

/* Sources must be charged best first. Time outside the range still shows that one saw the thread.
 */
static void charge(Tally *tally, uint32_t thread, Source source, int64_t cpu_ns)
{
    if (tally->sources[thread] > source)
        return;
    tally->sources[thread] = source;
    tally->times_ns[thread] = ky_cell_add(tally->times_ns[thread], cpu_ns);
}

static int64_t overlap_ns(const Tally *tally, int64_t from_ns, int64_t to_ns)
{
    from_ns = KY_MAX(from_ns, tally->from_ns);
    to_ns = KY_MIN(to_ns, tally->to_ns);
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* A poll does not tell when the thread ran, so its time is spread over the interval. */
static int64_t polled_share_ns(const Tally *tally, const KyTrace *trace, const KyTracePoll *poll)
{
    const KyLifetime *life = &trace->threads.items[poll->thread].life;
    const int64_t from_ns = KY_MIN(KY_MAX(poll->from_ns, life->start_ns), poll->to_ns - 1);
    const double share =
        (double)overlap_ns(tally, from_ns, poll->to_ns) / (double)(poll->to_ns - from_ns);
    return llround((double)poll->cpu_ns * share);
}

/* Samples of user mode alone miss a thread's time in the kernel, and polls miss the end of its
 * life. So the source that saw more of it is believed. */
static void prefer_fuller_polls(Tally *tally, const KyTrace *trace)
{
    double *surplus_ns = ky_alloc(trace->threads.count, sizeof *surplus_ns);
    for (size_t i = 0; i < trace->polls.count; i++)
        surplus_ns[trace->polls.items[i].thread] += (double)trace->polls.items[i].cpu_ns;
    for (size_t i = 0; i < trace->samples.count; i++) {
        const KyTraceSample *sample = &trace->samples.items[i];
        surplus_ns[trace->labels.items[sample->label].thread] -= sample->weight_ns;
    }
    for (size_t i = 0; i < trace->threads.count; i++) {
        if (tally->sources[i] == SAMPLES && surplus_ns[i] > 0) {
            tally->sources[i] = UNSEEN;
            tally->times_ns[i] = 0;
        }
    }
    free(surplus_ns);
}

KyCell *ky_thread_cpu_times(const KyTrace *trace, int64_t from_ns, int64_t to_ns)
{
    const size_t count = trace->threads.count;
    Tally tally = {ky_alloc(count, sizeof(KyCell)), ky_alloc(count, 1), from_ns, to_ns};
    bool is_traced = trace->samples.count > 0;
    for (size_t i = 0; i < trace->runs.count; i++) {
        const KyTraceRun *run = &trace->runs.items[i];
        if (run->span.from_ns == run->span.to_ns)
            continue;
        is_traced = true;
        charge(&tally, ky_run_thread(trace, run), SWITCHES,
               overlap_ns(&tally, run->span.from_ns, run->span.to_ns));
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const KyTraceSample *sample = &trace->samples.items[i];
        const bool is_in_range = sample->time_ns >= from_ns && sample->time_ns < to_ns;
        charge(&tally, trace->labels.items[sample->label].thread, SAMPLES,
               is_in_range ? sample->weight_ns : 0);
    }
    if (!trace->summary.coverage.kernel_mode)
        prefer_fuller_polls(&tally, trace);
    const bool sees_all = trace->summary.coverage.all_processes;
    for (size_t i = 0; !(is_traced && sees_all) && i < trace->polls.count; i++) {
        const KyTracePoll *poll = &trace->polls.items[i];
        charge(&tally, poll->thread, POLLS, polled_share_ns(&tally, trace, poll));
    }

    /* Linux does not sample idle, and tid 0 also stands for whatever was not traced. */
    for (size_t i = 0; i < count; i++) {
        const bool is_known = trace->threads.items[i].tid == 0
                                  ? sees_all && tally.sources[i] != UNSEEN
                                  : is_traced || trace->polls.count > 0;
        if (!is_known)
            tally.times_ns[i] = KY_NULL;
    }
    free(tally.sources);
    return tally.times_ns;
}

KyCell *ky_process_cpu_times(const KyTrace *trace, int64_t from_ns, int64_t to_ns)
{
    KyCell *thread_times_ns = ky_thread_cpu_times(trace, from_ns, to_ns);
    KyCell *times_ns = ky_alloc(trace->processes.count, sizeof *times_ns);
    for (size_t i = 0; i < trace->processes.count; i++)
        times_ns[i] = KY_NULL;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const uint32_t process = trace->threads.items[i].process;
        if (process == KY_NONE || thread_times_ns[i] == KY_NULL)
            continue;
        times_ns[process] = ky_cell_add(KY_MAX(times_ns[process], 0), thread_times_ns[i]);
    }
    free(thread_times_ns);
    return times_ns;
}
