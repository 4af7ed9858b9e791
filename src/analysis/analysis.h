/* The tables of a trace. To answer a query, open its table and give both to ky_pivot().
 *
 * Nothing here changes the trace, so any thread may call it.
 */
#pragma once

#include "table/pivot.h"
#include "trace/trace.h"

/* Lists the tables. Returns NULL past the last. */
const KySchema *ky_analysis_schema(size_t index);

/* In any case. The error is one of usage, and offers the nearest name. */
const KySchema *ky_analysis_find(const char *table, KyError *error);

/* Opens the table that the query names, for the query's time range: what is summed into a row,
 * such as a thread's CPU time, covers only that. The table borrows the trace. */
KyTable *ky_analysis_open(const KyTrace *trace, const KyQuery *query, KyError *error);
