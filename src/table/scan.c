#include "table/scan.h"

#include "table/plan.h"

struct KyScan {
    KyPlan plan;
    const KyCancel *cancel;
    uint32_t next_row;
    size_t taken_count, count;
    uint32_t rows[KY_BATCH_ROWS];
};

KyScan *ky_scan_new(const KyTable *table, const KyQuery *query, const KyCancel *cancel,
                    KyError *error)
{
    KyScan *scan = KY_NEW(KyScan);
    scan->cancel = cancel;
    if (ky_plan_init(&scan->plan, table, query, error))
        return scan;
    ky_scan_finish(scan, NULL);
    return NULL;
}

size_t ky_scan_next_batch(KyScan *scan, const uint32_t **rows)
{
    *rows = scan->rows;
    scan->count = scan->taken_count = 0;
    while (scan->count == 0 && scan->next_row < scan->plan.table->row_count &&
           !ky_cancel_requested(scan->cancel))
        scan->count = ky_plan_select_batch(&scan->plan, &scan->next_row, scan->rows);
    return scan->count;
}

uint32_t ky_scan_next(KyScan *scan)
{
    const uint32_t *rows;
    if (scan->taken_count == scan->count && ky_scan_next_batch(scan, &rows) == 0)
        return KY_NONE;
    return scan->rows[scan->taken_count++];
}

bool ky_scan_finish(KyScan *scan, KyError *error)
{
    const bool is_cancelled = ky_query_is_cancelled(scan->cancel, error);
    ky_plan_clear(&scan->plan);
    free(scan);
    return !is_cancelled;
}
