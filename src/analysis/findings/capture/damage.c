/* `damaged-trace`: the file is cut short, or part of it cannot be read. */
#include "analysis/findings/capture/flaws.h"
#include "base/number.h"

void ky_find_damage(KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    const uint64_t *stats = trace->stats;
    const bool is_damaged = stats[KY_STAT_DAMAGED_BUFFERS] > 0 ||
                            stats[KY_STAT_DAMAGED_RECORDS] > 0 || stats[KY_STAT_DAMAGED_EVENTS] > 0;
    const bool is_cut = examination->to_ns == trace->summary.duration_ns &&
                        (stats[KY_STAT_UNCLOSED_FILE] > 0 || stats[KY_STAT_TRUNCATED_FILE] > 0);
    if (!is_damaged && !is_cut)
        return;
    KyFinding *finding =
        ky_finding_add(examination, "damaged-trace", examination->from_ns, examination->to_ns, 0);
    finding->text =
        is_damaged
            ? ky_strdup("Part of the file is damaged, so events are missing.")
            : ky_strdup_printf("The file %s, so what came after %s is missing.",
                               stats[KY_STAT_UNCLOSED_FILE] ? "was never closed" : "is cut short",
                               ky_format_duration(trace->summary.duration_ns).text);
    finding->next_step = ky_strdup("Copy it again if there is a whole one; else 'kymo merge' makes "
                                   "a sound file of what is left.");
    ky_rule_query(&finding->evidence, "diagnostics", NULL, "name,count,text", INT64_MIN, INT64_MAX);
}
