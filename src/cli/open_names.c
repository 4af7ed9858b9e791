#include "cli/open_trace.h"

#include <stdatomic.h>

#include "app/stack_warnings.h"
#include "base/escape.h"
#include "base/file.h"
#include "cli/console.h"

#define PROGRESS_NS (500 * KY_NS_PER_MS)

typedef struct {
    const KyTrace *trace;
    KySymbolSearch search;
    KyNames *names;
    KyBell *bell;
    _Atomic(const char *) module;
    atomic_bool is_done;
} Load;

static void note_module(void *context, const KyModuleId *module)
{
    ((Load *)context)->module = ky_path_basename(module->path);
}

static void load_names(void *context)
{
    Load *load = context;
    load->names = ky_names_load(load->trace, &load->search);
    load->is_done = true;
    ky_bell_ring(load->bell);
}

/* A server can take minutes. At a terminal the user sees that, and can go on without the rest. */
static void load_in_sight(Load *load, KyCancel *cancel)
{
    const KyClock clock = ky_clock_now();
    KyWorker *worker = ky_worker_start("kymo-names", load_names, load, NULL);
    if (!worker)
        return;
    ky_console_catch_interrupts(load->bell);
    KyText line = {0};
    while (!load->is_done) {
        if (ky_bell_wait(load->bell, ky_now_ticks() + ky_clock_ns_to_ticks(&clock, PROGRESS_NS)) &&
            ky_console_interruption())
            ky_cancel_request(cancel);
        if (load->is_done || !load->module)
            continue;
        ky_text_reset(&line);
        ky_text_append(&line, "finding names (Ctrl+C skips the rest): ");
        ky_escape_fitted(&line, load->module, 32);
        ky_console_progress(ky_text_string(&line));
    }
    if (line.count > 0)
        ky_console_progress("");
    ky_console_catch_interrupts(NULL);
    ky_worker_join(worker);
    ky_text_clear(&line);
}

static KyNames *search(const char *path, const KyTrace *trace, const KyArguments *arguments,
                       bool names_path)
{
    KyStrings paths = {0};
    ky_argument_list(arguments, "symbols", &paths);
    KyCancel cancel = {0};
    Load load = {.trace = trace, .bell = ky_bell_new()};
    load.search = (KySymbolSearch){.paths = &paths,
                                   .trace_path = path,
                                   .cancel = &cancel,
                                   .note_module = note_module,
                                   .context = &load};
    if (ky_console_is_terminal(stderr))
        load_in_sight(&load, &cancel);
    if (!load.names)
        load_names(&load);
    KyNames *names = load.names;
    ky_bell_free(load.bell);
    ky_strings_clear(&paths);

    KyStrings warnings = {0};
    ky_stack_warnings(trace, names, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        ky_console_warn("%s%s%s", names_path ? path : "", names_path ? ": " : "",
                        warnings.items[i]);
    ky_strings_clear(&warnings);
    return names;
}

KyNames *ky_cli_load_names(const KyTrace *trace, const KyArguments *arguments)
{
    return search(arguments->operands.items[0], trace, arguments, false);
}

KyNames *ky_cli_load_names_at(const char *path, const KyTrace *trace, const KyArguments *arguments)
{
    return search(path, trace, arguments, true);
}
