/* `lost-events`: the recorder could not keep up. */
#include <inttypes.h>

#include "analysis/findings/capture/flaws.h"
#include "base/number.h"

typedef KY_ARRAY(KyTraceLoss) Losses;

static int compare_starts(const void *a, const void *b)
{
    const int64_t first = ((const KyTraceLoss *)a)->from_ns,
                  second = ((const KyTraceLoss *)b)->from_ns;
    return (first > second) - (first < second);
}

/* Joins them into one, and returns the time that any of them covers. */
static int64_t join(Losses *losses, KyTraceLoss *all)
{
    qsort(losses->items, losses->count, sizeof *losses->items, compare_starts);
    *all = (KyTraceLoss){.from_ns = losses->items[0].from_ns, .to_ns = losses->items[0].from_ns};
    int64_t covered_ns = 0;
    for (size_t i = 0; i < losses->count; i++) {
        const KyTraceLoss *loss = &losses->items[i];
        covered_ns += KY_MAX(loss->to_ns - KY_MAX(loss->from_ns, all->to_ns), 0);
        all->to_ns = KY_MAX(all->to_ns, loss->to_ns);
        all->count += loss->count;
    }
    return covered_ns;
}

/* Returns how many events were lost at a time that is not known. */
static uint64_t list_losses(const KyExamination *examination, Losses *losses)
{
    const KyTrace *trace = examination->trace;
    uint64_t unplaced_count = trace->summary.events_lost;
    for (size_t i = 0; i < trace->losses.count; i++) {
        KyTraceLoss loss = trace->losses.items[i];
        unplaced_count -= KY_MIN(loss.count, unplaced_count);
        if (loss.cause == KY_LOSS_GAP || loss.from_ns >= examination->to_ns ||
            (loss.to_ns <= examination->from_ns && loss.from_ns < examination->from_ns))
            continue;
        loss.from_ns = KY_MAX(loss.from_ns, examination->from_ns);
        loss.to_ns = KY_MIN(loss.to_ns, examination->to_ns);
        KY_ARRAY_PUSH(losses, loss);
    }
    return unplaced_count;
}

void ky_find_lost_events(KyExamination *examination)
{
    Losses losses = {0};
    const uint64_t unplaced_count = list_losses(examination, &losses);
    const uint64_t buffer_count = examination->trace->stats[KY_STAT_BUFFERS_LOST];
    if (losses.count == 0 && unplaced_count == 0 && buffer_count == 0)
        return;

    const bool is_placed = losses.count > 0;
    KyTraceLoss all = {examination->from_ns, examination->to_ns, .count = unplaced_count};
    const int64_t covered_ns = is_placed ? join(&losses, &all) : 0;
    KY_ARRAY_CLEAR(&losses);
    const bool counts_buffers = !is_placed && unplaced_count == 0;
    const uint64_t count = counts_buffers ? buffer_count : all.count;
    KyText text = {0};
    ky_text_printf(&text, "The recording lost %" PRIu64 " %s%s", count,
                   counts_buffers ? "buffer" : "event", count == 1 ? "" : "s");
    if (covered_ns > 0)
        ky_text_printf(&text, " over %s, so its figures for that time are too low.",
                       ky_format_duration(covered_ns).text);
    else
        ky_text_append(&text, ", so its figures may be too low.");

    KyFinding *finding =
        ky_finding_add(examination, "lost-events", all.from_ns, all.to_ns, covered_ns);
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup("Record again with a larger --buffer-size, with fewer profiles, "
                                   "or with --detail light.");
    ky_rule_query(&finding->evidence, "diagnostics", NULL, "name,count,from_ms,to_ms,cpu,text",
                  INT64_MIN, INT64_MAX);
    ky_rule_where(&finding->evidence, "name", KY_OPERATOR_CONTAINS, "_lost");
}
