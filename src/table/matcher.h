/* Finds which of any number of paths a row of a table belongs to, in about constant time.
 *
 * A matcher borrows the table but not the paths. It remembers stacks, so one thread uses it.
 */
#pragma once

#include "table/table.h"

typedef struct KyMatcher KyMatcher;

/* A step in a clipped duration is of the query's range. Fails if a path names a column that the
 * table lacks; a value that it lacks just matches nothing. */
KyMatcher *ky_matcher_new(const KyTable *table, const KyRowPaths *paths, const KyQuery *query,
                          KyError *error);
void ky_matcher_free(KyMatcher *matcher); /* accepts NULL */

/* Returns how many paths have the row. Their indexes, in no order, are valid until the next call.
 */
size_t ky_matcher_match(KyMatcher *matcher, uint32_t row, const uint32_t **indexes);

/* Far quicker, for up to KY_BATCH_ROWS rows: sets the index of each one's path, or KY_NONE. Returns
 * false, and does nothing, unless the paths are different values of one column, or one empty path.
 */
bool ky_matcher_match_batch(KyMatcher *matcher, const uint32_t *rows, size_t count,
                            uint32_t *indexes);
