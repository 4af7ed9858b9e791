/* Which processes belong together. */
#include "analysis/findings/cpu/load.h"

static void find_recorders(const KyTrace *trace, KyKin *kin)
{
    for (size_t i = 0; i < trace->processes.count; i++) {
        const char *name = ky_trace_text(trace, trace->processes.items[i].name);
        if (ky_equal_ignoring_case(name, "xperf.exe") || ky_equal_ignoring_case(name, "wpr.exe") ||
            ky_equal_ignoring_case(name, "PerfView.exe"))
            kin[i].role = KY_ROLE_RECORDER;
    }
    for (size_t i = 0; i < trace->threads.count; i++) {
        const KyTraceThread *thread = &trace->threads.items[i];
        if (thread->process != KY_NONE &&
            strcmp(ky_trace_text(trace, thread->name), "kymo-counters") == 0)
            kin[thread->process].role = KY_ROLE_RECORDER;
    }
}

/* A pid stands for its latest process so far, or else for its first. */
static void find_parents(const KyTrace *trace, KyKin *kin)
{
    KyMap rows = {0};
    for (size_t i = trace->processes.count; i-- > 0;)
        ky_map_insert(&rows, trace->processes.items[i].pid)->number = i;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const KyTraceProcess *process = &trace->processes.items[i];
        const KyMapEntry *parent = ky_map_find(&rows, process->parent_pid);
        const bool has_parent = parent && process->parent_pid != 0 && parent->number != i;
        kin[i].parent = has_parent ? (uint32_t)parent->number : KY_NONE;
        ky_map_insert(&rows, process->pid)->number = i;
    }
    ky_map_clear(&rows);
}

KyKin *ky_kin_find(const KyTrace *trace)
{
    KyKin *kin = ky_alloc(trace->processes.count, sizeof *kin);
    find_recorders(trace, kin);
    find_parents(trace, kin);
    KyMap heads = {0}; /* by name; a row plus one */
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        const KyTraceProcess *process = &trace->processes.items[i];
        const KyKin *parent = kin[i].parent == KY_NONE ? NULL : &kin[kin[i].parent];
        kin[i].head = i;
        if (kin[i].role == KY_ROLE_RECORDER)
            continue;
        if (parent && parent->role == KY_ROLE_RECORDER) {
            if (!ky_has_prefix(ky_trace_text(trace, process->name), "kymo-helper"))
                kin[i].role = KY_ROLE_COMMAND;
        } else if (parent && kin[i].parent < i && process->life.start_ns > 0) {
            kin[i].head = parent->head;
            kin[i].role = parent->role;
        } else {
            KyMapEntry *head = ky_map_insert(&heads, process->name);
            head->number = head->number ? head->number : i + 1;
            kin[i].head = (uint32_t)head->number - 1;
        }
    }
    ky_map_clear(&heads);
    return kin;
}

KyBins ky_load_life(const KyLoad *load, uint32_t head)
{
    KyBins life = {load->bin_count, 0};
    for (size_t i = head; i < load->trace->processes.count; i++) {
        const KyLifetime *own = &load->trace->processes.items[i].life;
        if (load->kin[i].head != head)
            continue;
        const KyBins bins = ky_load_bins(load, own->start_ns, own->end_ns);
        life = (KyBins){KY_MIN(life.from, bins.from), KY_MAX(life.to, bins.to)};
    }
    return life;
}
