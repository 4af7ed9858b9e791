/* What a format's writer is given, and the writers. Private to this folder. */
#pragma once

#include "analysis/compare/compare.h"
#include "export/export.h"
#include "export/output.h"

struct KyExportJob {
    const KyExportRequest *request;
    const KyTrace *trace;
    const KyNames *names; /* never NULL if the format uses names */
    const char *title;

    /* The format's table, and its selected rows in time order. There is at least one. */
    const KyTable *table;
    const uint32_t *rows;
    size_t row_count;
    int64_t from_ns, to_ns; /* the query's range, within the trace */

    KyOutput *output;
};

/* For formats of stacks that show counters too: whether the reading has a value and is in the
 * range, and where in the range its interval starts. */
bool ky_job_has_reading(const KyExportJob *job, const KyTraceReading *reading);
int64_t ky_job_reading_start_ns(const KyExportJob *job, const KyTraceReading *reading);

bool ky_job_has_mark(const KyExportJob *job, const KyTraceMark *mark); /* in the range */

bool ky_write_folded(const KyExportJob *job, KyError *error);
bool ky_write_flame_graph(const KyExportJob *job, KyError *error);
bool ky_write_pprof(const KyExportJob *job, KyError *error);
bool ky_write_speedscope(const KyExportJob *job, KyError *error);
bool ky_write_firefox(const KyExportJob *job, KyError *error);
bool ky_write_perfetto(const KyExportJob *job, KyError *error);

void ky_write_folded_diff(const KyFlameDiff *flame, KyOutput *output);

bool ky_write_openmetrics(const KyExportJob *job, KyError *error);
bool ky_write_pdh_csv(const KyExportJob *job, KyError *error);
