#include "tests/fuzz/viewing.h"

#include "analysis/analysis.h"
#include "table/pivot.h"
#include "tests/fuzz/records.h"
#include "trace/importer.h"
#include "view/check.h"
#include "view/flame.h"
#include "view/lanes.h"
#include "view/outline.h"
#include "view/plot.h"

const KyTrace *fuzz_story_trace(void)
{
    static KyTrace *trace;
    if (!trace) {
        KyImporter *importer = ky_importer_new(&FUZZ_CLOCK);
        fuzz_tell_story(ky_importer_sink(importer));
        trace = ky_importer_finish(importer, NULL);
        ky_importer_free(importer);
    }
    return trace;
}

bool fuzz_answer(const KyTrace *trace, const KyQuery *query)
{
    KyError error = {0};
    KyText text = {0};
    KyTable *table = ky_analysis_open(trace, NULL, query, &error);
    KyResult *result = table ? ky_pivot(table, query, NULL, &error) : NULL;
    for (size_t row = 0; result && row < KY_MIN(ky_result_row_count(result), 50); row++) {
        for (size_t i = 0; i < ky_result_column_count(result); i++)
            ky_cell_format(table, ky_result_column(result, i)->type, ky_result_cell(result, row, i),
                           &text);
    }
    ky_text_clear(&text);
    ky_result_free(result);
    ky_table_free(table);
    return fuzz_outcome(result, &error);
}

static void plot(const KyTable *table, const KyPanelView *view, const KyPlotRequest *request)
{
    if (view->plot == KY_PLOT_THREADS)
        ky_lanes_free(ky_lanes(table, view, request, NULL, NULL));
    else if (view->plot == KY_PLOT_FLAME)
        ky_flame_free(ky_flame(table, view, request->range, NULL, NULL));
    else if (view->plot == KY_PLOT_BUTTERFLY)
        ky_butterfly_free(ky_butterfly(table, view, request->range, NULL, NULL, NULL));
    else
        ky_plot_free(ky_plot(table, view, request, NULL, NULL));
}

bool fuzz_show(const KyTrace *trace, KyPanelView *view, KyTimeRange range)
{
    KyError error = {0};
    if (!fuzz_outcome(ky_view_check(view, &error), &error))
        return false;
    KyTable *table = ky_analysis_open(trace, NULL, &view->query, NULL);
    KyOutline *outline = table ? ky_outline_new(table, view, range, NULL, NULL) : NULL;
    if (outline) {
        ky_outline_expand_hottest(outline, KY_NO_ROW);
        ky_outline_expand_all(outline, KY_NO_ROW);
    }
    ky_outline_free(outline);
    ky_table_free(table);

    KyQuery query;
    ky_query_init(&query, ky_view_plot_table(view));
    range.from_ns = KY_MAX(range.from_ns, 0);
    range.to_ns = KY_MAX(KY_MIN(range.to_ns, trace->summary.duration_ns), range.from_ns + 1);
    table = ky_analysis_open(trace, NULL, &query, NULL);
    plot(table, view, &(KyPlotRequest){range, 16, 2, 0});
    ky_table_free(table);
    ky_query_clear(&query);
    return true;
}
