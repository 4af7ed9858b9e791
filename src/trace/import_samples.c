/* Samples, and what each weighs. */
#include "trace/import.h"

/* What Windows samples at unless a trace says otherwise. */
#define DEFAULT_WEIGHT_NS KY_NS_PER_MS

void ky_import_note_activity(KyImporter *importer)
{
    if (importer->first_activity_ns == KY_NULL)
        importer->first_activity_ns = importer->now_ns;
    importer->last_activity_ns = importer->now_ns;
}

/* Samples that came before any interval was known take the first to be told. */
static void set_weight(KyImporter *importer, uint32_t weight_ns)
{
    KyTrace *trace = importer->trace;
    for (size_t i = 0; importer->sample_weight_ns == 0 && i < trace->samples.count; i++)
        trace->samples.items[i].weight_ns = weight_ns;
    importer->sample_weight_ns = weight_ns;
}

void ky_import_sampling(KyImporter *importer, const KySampling *event)
{
    if (event->source == 0 && event->interval_ns > 0 &&
        (!event->is_end || importer->sample_weight_ns == 0))
        set_weight(importer, (uint32_t)KY_MIN(event->interval_ns, UINT32_MAX));
}

void ky_import_sample(KyImporter *importer, uint16_t cpu, const KySample *event)
{
    KyTrace *trace = importer->trace;
    ky_import_note_activity(importer);
    trace->summary.sample_count++;
    const uint32_t thread = ky_import_thread_of(importer, event->tid);
    if (!ky_import_wants(importer, KY_SUBJECT_SAMPLES, importer->now_ns, importer->now_ns))
        return;
    const KyTraceSample sample = {
        .time_ns = importer->now_ns,
        .weight_ns = importer->sample_weight_ns,
        .label = ky_import_label_of_thread(importer, thread),
        .frame = ky_pool_add(&importer->sample_addresses, &event->address, sizeof event->address),
        .stack = KY_NONE,
        .cpu = cpu};
    ky_import_expect_stack(importer, KY_SAMPLES, (uint32_t)trace->samples.count, cpu, event->tid);
    KY_ARRAY_PUSH(&trace->samples, sample);
}

void ky_import_finish_samples(KyImporter *importer)
{
    set_weight(importer, DEFAULT_WEIGHT_NS);
}
