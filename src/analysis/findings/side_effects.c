#include "analysis/findings/side_effects.h"

double ky_finding_share_within(const KyFinding *finding, int64_t from_ns, int64_t to_ns)
{
    const int64_t shared_ns = KY_MIN(finding->to_ns, to_ns) - KY_MAX(finding->from_ns, from_ns);
    return shared_ns > 0 ? (double)shared_ns / (double)(finding->to_ns - finding->from_ns) : 0;
}

/* Without samples it cannot be told, and the coincidence must do. */
static bool is_much_in_system(const KyTrace *trace, const KyFinding *finding)
{
    enum { MOST_LOOKS = 1000 };
    size_t own_count = 0, system_count = 0;
    const size_t stride = trace->samples.count / MOST_LOOKS / 100 + 1;
    for (size_t i = 0; i < trace->samples.count; i += stride) {
        const KyTraceSample *sample = &trace->samples.items[i];
        if (sample->time_ns < finding->from_ns || sample->time_ns >= finding->to_ns ||
            sample->frame == KY_NONE || trace->labels.items[sample->label].pid != finding->pid)
            continue;
        own_count++;
        system_count += ky_frame_is_system(trace, sample->frame);
    }
    return 3 * system_count >= own_count;
}

int64_t ky_absorb_cpu_use(KyExamination *examination, uint32_t pid, int64_t from_ns, int64_t to_ns,
                          int64_t most_ns)
{
    int64_t cost_ns = 0;
    for (size_t i = examination->findings->count; i-- > 0;) {
        const KyFinding *finding = &examination->findings->items[i];
        if (ky_finding_is_of_cpu_use(finding) && finding->pid == pid &&
            finding->cost_ns <= most_ns &&
            ky_finding_share_within(finding, from_ns, to_ns) >= 0.5 &&
            is_much_in_system(examination->trace, finding)) {
            cost_ns = ky_cell_add(cost_ns, finding->cost_ns);
            ky_finding_drop(examination, i);
        }
    }
    return cost_ns;
}
