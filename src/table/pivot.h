/* The one pivot: a pure function from a table and a query to a result.
 *
 * It changes nothing that it is given, so any number may run on one table at once, on any thread.
 * A result borrows the table, but not the query, and never changes.
 */
#pragma once

#include "base/cancel.h"
#include "table/query.h"
#include "table/table.h"

typedef struct KyResult KyResult;

typedef struct {
    const char *name;  /* the column's; `value:max` if the result has that column more than once */
    KyColumnType type; /* a stack that the shape takes apart is text: one frame */
    bool is_key;
} KyResultColumn;

/* Fails with KY_ERROR_USAGE if the query does not fit the table, with KY_ERROR_LIMIT past its
 * limit, or with KY_ERROR_CANCELLED. `cancel` may be NULL. */
KyResult *ky_pivot(const KyTable *table, const KyQuery *query, const KyCancel *cancel,
                   KyError *error);

/* Is shown the rows of a pivot that has keys, a batch at a time, so that other work can share its
 * pass. Rows with equal keys have one group, counted from 0 in the order that they first appear. */
typedef struct {
    void (*see)(void *context, const uint32_t *rows, const uint32_t *groups, size_t count);
    void *context;
} KyPivotWatcher;

/* As ky_pivot(). The watcher may be NULL. */
KyResult *ky_pivot_watched(const KyTable *table, const KyQuery *query,
                           const KyPivotWatcher *watcher, const KyCancel *cancel, KyError *error);

/* Of just these rows, whatever the query's filters. Its range still clips durations. */
KyResult *ky_pivot_rows(const KyTable *table, const KyQuery *query, const uint32_t *rows,
                        size_t count, const KyCancel *cancel, KyError *error);
void ky_result_free(KyResult *result); /* accepts NULL */

const KyTable *ky_result_table(const KyResult *result);

/* With keys: those, `count`, and then the query's columns. */
size_t ky_result_column_count(const KyResult *result);
const KyResultColumn *ky_result_column(const KyResult *result, size_t column);

/* Where one of the query's keys is, or, counting on from those, one of its columns.
 * SIZE_MAX for an ignored `count`. */
size_t ky_result_query_column(const KyResult *result, size_t index);

/* Nulls sort last. Ties are settled by the keys, or keep the table's order. */
size_t ky_result_row_count(const KyResult *result);
KyCell ky_result_cell(const KyResult *result, size_t row, size_t column);

/* For a sum or count in a row that is a frame: the part from stacks that end there. Else null. */
KyCell ky_result_self(const KyResult *result, size_t row, size_t column);

/* These initialize the path. That of a table's row has the columns that tell it from others. */
void ky_result_path(const KyResult *result, size_t row, KyRowPath *path);
void ky_table_row_path(const KyTable *table, uint32_t row, KyRowPath *path);

/* Which of the table's rows it is, for a query with no keys and no aggregates. */
uint32_t ky_result_table_row(const KyResult *result, size_t row);
size_t ky_result_find_table_row(const KyResult *result, uint32_t table_row); /* or SIZE_MAX */

/* The rows that the query's top_count left out. */
size_t ky_result_omitted_count(const KyResult *result);

/* In a tree each row is followed by its descendants, and depths start at 0. A row's own value is
 * in the key column of its level; earlier keys hold its ancestors' values, and later ones null. */
bool ky_result_is_tree(const KyResult *result);
size_t ky_result_depth(const KyResult *result, size_t row);
size_t ky_result_level(const KyResult *result, size_t row);
