/* Asks of a trace what the command line and the analyzer do. */
#pragma once

#include "trace/trace.h"
#include "view/range.h"
#include "view/view.h"

/* The story of records.h. It lasts until the end. */
const KyTrace *fuzz_story_trace(void);

/* These return false if it is refused. */
bool fuzz_answer(const KyTrace *trace, const KyQuery *query);
bool fuzz_show(const KyTrace *trace, KyPanelView *view, KyTimeRange range);
