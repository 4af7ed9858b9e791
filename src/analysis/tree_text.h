/* A branch of the process tree on a timeline, as lines for a terminal. */
#pragma once

#include "trace/trace.h"

/* Appends a line for the job or process that has the pid in the range, and one for each of its
 * heaviest descendants, at most `line_count` in all. Each has a bar and its wall time, and is
 * escaped for display. Children that are left out share a line. Appends nothing for an unknown pid.
 */
void ky_process_tree_draw(const KyTrace *trace, uint32_t pid, int64_t from_ns, int64_t to_ns,
                          size_t line_count, const char *margin, KyText *out);
