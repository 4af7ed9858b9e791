/* Reading the other file of a comparison, with its names: the data and the work of a job. */
#pragma once

#include "trace/importer.h"
#include "ui/analyzer/source.h"

typedef struct {
    char *path;
    KyTimeRange range;
    KyImportProgress progress;
    _Atomic gboolean is_naming;
    KySource *source; /* NULL after a failure */
    KyError error;
} KySideLoading;

void ky_side_loading_run(gpointer data, const KyCancel *cancel);
void ky_side_loading_clear(gpointer data);
