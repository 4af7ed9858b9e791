#include "cli/export_output.h"

#include <errno.h>

#include "app/export_file.h"
#include "base/file.h"
#include "cli/console.h"

static bool print_piece(KyText *piece, KyError *error)
{
    ky_console_write(piece);
    return ky_console_flush(error);
}

bool ky_cli_prepare_output(KyExportRequest *request, const char *trace_path, KyError *error)
{
    const char *path = request->path;
    if (strcmp(path, "-") == 0) {
        request->stream = print_piece;
        if (!request->format->is_text)
            ky_error_set(error, KY_ERROR_USAGE, "the format %s is binary, and needs a file for -o",
                         request->format->name);
        return request->format->is_text;
    }
    if (!ky_check_export_path(path, trace_path, error))
        return false;
    const KyExportFormat *implied = ky_export_format_of_path(path);
    if (implied && implied != request->format)
        ky_console_warn("%s gets the format %s, whose usual extension is %s", path,
                        request->format->name, request->format->extension);
    if (!ky_path_exists(path) || ky_path_is_folder(path))
        return true;
    KyError fault = {0};
    ky_file_close(ky_file_open(path, &fault), NULL);
    if (fault.code == KY_ERROR_UNSUPPORTED) {
        ky_error_set(error, fault.code,
                     "cannot write %s: it is a pipe or device; -o - writes to stdout", path);
        return false;
    }
    if (request->replace)
        return true;
    ky_error_set_errno(error, EEXIST, "cannot create %s", path);
    return false;
}

void ky_cli_advise_force(KyError *error)
{
    if (error->code == KY_ERROR_EXISTS)
        ky_error_append(error, "; choose another name, or add --force to replace it");
}

static void await_interrupt(void *context)
{
    KyInterrupts *interrupts = context;
    while (!ky_bell_wait(interrupts->bell, KY_NEVER))
        continue;
    ky_cancel_request(&interrupts->cancel);
}

void ky_interrupts_begin(KyInterrupts *interrupts)
{
    *interrupts = (KyInterrupts){.bell = ky_bell_new()};
    interrupts->worker = ky_worker_start("kymo-interrupt", await_interrupt, interrupts, NULL);
    ky_console_catch_interrupts(interrupts->worker ? interrupts->bell : NULL);
}

void ky_interrupts_end(KyInterrupts *interrupts)
{
    ky_console_catch_interrupts(NULL);
    ky_bell_ring(interrupts->bell);
    ky_worker_join(interrupts->worker);
    ky_bell_free(interrupts->bell);
}
