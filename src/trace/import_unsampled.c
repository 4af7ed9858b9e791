/* A trace that has samples for only a part of its time gets samples without an address for the
 * rest, from its polls. Whatever sums samples is then right about every thread's CPU time.
 */
#include <math.h>

#include "trace/import.h"

/* They are as fine as real ones until there would be more than the first. The second is passed only
 * by half a year of CPU time, of which some is then lost. */
enum { USUAL_MAX_COUNT = 1 << 17, MAX_COUNT = 1 << 22 };

#define FINEST_WEIGHT_NS 1e7
#define COARSEST_WEIGHT_NS 4e9 /* what a sample holds */

void ky_import_unsampled(KyImporter *importer, const KyTracePoll *poll, uint32_t core)
{
    if (poll->from_ns >= poll->to_ns ||
        !ky_import_wants(importer, KY_SUBJECT_SAMPLES, poll->from_ns, poll->to_ns))
        return;
    const int64_t born_ns = importer->trace->threads.items[poll->thread].life.start_ns;
    const KyUnsampledPoll kept = {
        KY_MIN(KY_MAX(poll->from_ns, born_ns), poll->to_ns - 1), poll->to_ns, poll->cpu_ns,
        ky_import_label_of_thread(importer, poll->thread), core < UINT16_MAX ? (uint16_t)core : 0};
    KY_ARRAY_PUSH(&importer->unsampled_polls, kept);
}

/* Where only some processes were sampled, the others are known by their polls throughout. */
static void keep_sampled_threads(KyImporter *importer)
{
    const KyTrace *trace = importer->trace;
    bool *is_sampled = ky_alloc(trace->threads.count, sizeof *is_sampled);
    for (size_t i = 0; i < trace->samples.count; i++)
        is_sampled[trace->labels.items[trace->samples.items[i].label].thread] = true;
    size_t kept_count = 0;
    for (size_t i = 0; i < importer->unsampled_polls.count; i++) {
        const KyUnsampledPoll poll = importer->unsampled_polls.items[i];
        if (is_sampled[trace->labels.items[poll.label].thread])
            importer->unsampled_polls.items[kept_count++] = poll;
    }
    importer->unsampled_polls.count = kept_count;
    free(is_sampled);
}

static void spread(KyImporter *importer, const KyUnsampledPoll *poll, double weight_ns)
{
    KyTrace *trace = importer->trace;
    const KyScope *scope = ky_import_scope(importer);
    const int64_t count = (int64_t)((double)poll->cpu_ns / weight_ns) + 1;
    const double step_ns = ((double)poll->to_ns - (double)poll->from_ns) / (double)count;
    for (int64_t i = 0; i < count; i++) {
        const int64_t share_ns = poll->cpu_ns / count + (i < poll->cpu_ns % count);
        const KyTraceSample sample = {.time_ns =
                                          poll->from_ns + (int64_t)(step_ns * ((double)i + 0.5)),
                                      .weight_ns = (uint32_t)KY_MIN(share_ns, UINT32_MAX),
                                      .label = poll->label,
                                      .frame = KY_NONE,
                                      .stack = KY_NONE,
                                      .cpu = poll->cpu};
        if (sample.time_ns >= 0 && ky_scope_overlaps(scope, sample.time_ns, sample.time_ns))
            KY_ARRAY_PUSH(&trace->samples, sample);
    }
}

static int compare_samples(const void *one, const void *other)
{
    const KyTraceSample *a = one, *b = other;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->label > b->label) - (a->label < b->label);
}

/* Merges the samples from that one on, which it sorts, with those before. */
static void put_in_order(KyTrace *trace, size_t real_count)
{
    KyTraceSample *samples = trace->samples.items;
    size_t made_count = trace->samples.count - real_count;
    if (made_count == 0)
        return;
    KyTraceSample *made = ky_resize(NULL, made_count, sizeof *made);
    memcpy(made, samples + real_count, made_count * sizeof *made);
    qsort(made, made_count, sizeof *made, compare_samples);
    for (size_t end = trace->samples.count; made_count > 0; end--) {
        const bool is_real =
            real_count > 0 && samples[real_count - 1].time_ns > made[made_count - 1].time_ns;
        samples[end - 1] = is_real ? samples[--real_count] : made[--made_count];
    }
    free(made);
}

void ky_import_finish_unsampled(KyImporter *importer)
{
    KyTrace *trace = importer->trace;
    if (importer->unsampled_polls.count > 0 && !trace->summary.coverage.all_processes)
        keep_sampled_threads(importer);
    double total_ns = 0;
    for (size_t i = 0; i < importer->unsampled_polls.count; i++)
        total_ns += (double)importer->unsampled_polls.items[i].cpu_ns;
    const double weight_ns =
        fmax(fmin(fmax(total_ns / USUAL_MAX_COUNT, FINEST_WEIGHT_NS), COARSEST_WEIGHT_NS),
             total_ns / MAX_COUNT);
    const size_t real_count = trace->samples.count;
    for (size_t i = 0; i < importer->unsampled_polls.count; i++)
        spread(importer, &importer->unsampled_polls.items[i], weight_ns);
    put_in_order(trace, real_count);
}
