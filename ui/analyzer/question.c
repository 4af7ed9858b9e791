#include "ui/analyzer/question.h"

/* A last colour, grey, is kept for the other rows. */
enum { SERIES_COUNT = 7 };

/* At a low sample rate, buckets of one or two samples would draw a bar code, and not a level. */
static size_t count_buckets(const KyTrace *trace, const KyPanelView *view, KyTimeRange range,
                            int width)
{
    enum { SAMPLES_PER_BUCKET = 10, LEAST_COUNT = 40, SLOW_PERIOD_NS = 4000000 };
    const size_t count = trace->samples.count;
    const int64_t period_ns = count > 0 ? trace->samples.items[count / 2].weight_ns : 0;
    const gboolean draws_levels = view->plot == KY_PLOT_STACKED || view->plot == KY_PLOT_LINES;
    int64_t most = MAX(width, 1);
    if (draws_levels && period_ns >= SLOW_PERIOD_NS &&
        g_strcmp0(view->query.table, "cpu-sampled") == 0)
        most = MIN(
            most, MAX((range.to_ns - range.from_ns) / period_ns / SAMPLES_PER_BUCKET, LEAST_COUNT));
    return (size_t)most;
}

void ky_question_init(KyQuestion *question, KyDocument *document, const KyPanelView *view,
                      KyTimelineSpan shown, int width)
{
    const KyTimeRange range = {shown.start_ns, shown.end_ns};
    const KyTrace *trace = ky_document_get_trace(document);
    const gboolean has_lanes = view->plot == KY_PLOT_THREADS || view->plot == KY_PLOT_GANTT;
    *question = (KyQuestion){
        .source = ky_source_ref(ky_document_get_source(document)),
        .range = ky_document_widen(document, range),
        .request = {range, count_buckets(trace, view, range, width),
                    trace->summary.logfile.processor_count, has_lanes ? 0 : SERIES_COUNT},
    };
    ky_panel_view_init_copy(&question->view, view);
}

void ky_question_clear(KyQuestion *question)
{
    ky_held_table_release(question->held);
    ky_source_unref(question->source);
    ky_panel_view_clear(&question->view);
}

const KyTable *ky_question_open(KyQuestion *question, const char *table, const KyCancel *cancel)
{
    question->held = ky_source_hold(question->source, table, &question->view, question->range,
                                    cancel, &question->error);
    return question->held ? ky_held_table(question->held) : NULL;
}
