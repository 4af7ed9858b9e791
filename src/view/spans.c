/* When the rows under some paths are. */
#include "table/scan.h"
#include "view/plot_inner.h"

bool ky_plot_spans(const KyTable *table, const KyPanelView *view, const KyRowPaths *paths,
                   const KyPlotRequest *request, KySpans *spans, const KyCancel *cancel,
                   KyError *error)
{
    *spans = (KySpans){0};
    KyBuckets buckets;
    if (!ky_buckets_init(&buckets, request, error))
        return false;
    const KyReckoning reckoning = ky_reckoning_of(view, table->schema, 0, KY_PLOT_GANTT);
    KyQuery query;
    ky_view_selection(view, request->range, &query);
    KyRowFilter filter = {0};
    ky_row_paths_init_copy(&filter.paths, paths);
    KY_ARRAY_PUSH(&query.row_filters, filter);

    KyGatherer gatherer = {0};
    KyScan *scan = ky_scan_new(table, &query, cancel, error);
    const uint32_t *rows;
    for (size_t count; scan && (count = ky_scan_next_batch(scan, &rows)) > 0;) {
        KyReckonedCells cells;
        ky_reckoning_read(&reckoning, table, rows, count, &cells);
        for (size_t i = 0; i < count; i++) {
            double value;
            KyTimeRange span;
            if (ky_reckon(&reckoning, &cells, i, &value, &span))
                ky_gatherer_add(&gatherer, &buckets, &reckoning, value, span);
        }
    }
    const bool is_done = scan && ky_scan_finish(scan, error);
    KyPlotSeries series = {0};
    ky_gatherer_finish(&gatherer, &buckets, &reckoning, &series);
    if (is_done)
        *spans = series.spans;
    else
        KY_ARRAY_CLEAR(&series.spans);
    ky_query_clear(&query);
    return is_done;
}
