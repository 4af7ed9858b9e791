/* The rows of a table that a query selects, for work that is not a pivot. One thread uses a scan.
 */
#pragma once

#include "base/cancel.h"
#include "table/table.h"

typedef struct KyScan KyScan;

/* It borrows the table and the query, of which only the range and filters count. Fails with
 * KY_ERROR_USAGE if they do not fit the table. `cancel` may be NULL. */
KyScan *ky_scan_new(const KyTable *table, const KyQuery *query, const KyCancel *cancel,
                    KyError *error);

/* Returns rows in the table's order, and KY_NONE at the end or once cancelled. */
uint32_t ky_scan_next(KyScan *scan);

/* Instead of that: up to KY_BATCH_ROWS rows, valid until the next call. Returns 0 at the end. */
size_t ky_scan_next_batch(KyScan *scan, const uint32_t **rows);

/* Frees the scan. Fails with KY_ERROR_CANCELLED if it was. */
bool ky_scan_finish(KyScan *scan, KyError *error);
