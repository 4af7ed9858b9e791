/* The file, or stdout, that -o names for an export. */
#pragma once

#include "base/thread.h"
#include "export/export.h"

/* For a request with its format, path and `replace`. It refuses now what it can, since a trace and
 * its names may take long to load. The path "-" gives it a stream. */
bool ky_cli_prepare_output(KyExportRequest *request, const char *trace_path, KyError *error);

/* Adds the remedy if the error is that the file exists. */
void ky_cli_advise_force(KyError *error);

/* Between these two Ctrl+C cancels, so that an export leaves no partial file behind. */
typedef struct {
    KyCancel cancel;
    KyBell *bell;
    KyWorker *worker;
} KyInterrupts;

void ky_interrupts_begin(KyInterrupts *interrupts);
void ky_interrupts_end(KyInterrupts *interrupts);
