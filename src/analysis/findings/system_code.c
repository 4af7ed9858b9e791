#include "analysis/findings/system_code.h"

#include <string.h>

#include "event/kernel_events.h"

/* clang-format off */
/* How names begin, in any case. */
static const char *const kernel_modules[] = {"ntoskrnl", "ntkr", "hal.", NULL};
static const char *const system_modules[] = {
    "[vdso]", "linux-vdso", "ld-", "libc.", "libc-", "libm.", "libm-", "libpthread", "libstdc++",
    "libc++", "libgcc", "libjemalloc", "libtcmalloc", "libmimalloc", "ntdll.", "kernel32.",
    "kernelbase.", "win32u.", "user32.", "wow64", "ucrtbase", "msvcr", "msvcp", "vcruntime",
    "ws2_32.", "mswsock.", NULL,
};
static const char *const system_functions[] = {
    "std::", "<std::", "core::ops::", "runtime.", "parking_lot", "absl::", "__gthread_",
    "__gnu_cxx::", "pthread_", "__pthread_", "___pthread_", "__lll_", "__futex_", "__libc_",
    "g_mutex_", "g_rec_mutex_", "g_rw_lock_", "g_cond_", "g_async_queue_", "g_main_context_", NULL,
};
/* clang-format on */

static bool begins_with_any(const char *name, const char *const *beginnings)
{
    for (; *beginnings; beginnings++) {
        size_t i = 0;
        while ((*beginnings)[i] && ky_ascii_lower(name[i]) == (*beginnings)[i])
            i++;
        if (!(*beginnings)[i])
            return true;
    }
    return false;
}

/* NULL for code that is in no file. */
static const char *file_name(const KyTrace *trace, const KyTraceFrame *frame)
{
    const KyTraceModule *module =
        frame->module == KY_NONE ? NULL : ky_trace_module(trace, frame->module);
    return module && module->kind != KY_MODULE_GENERATED ? ky_trace_text(trace, module->name)
                                                         : NULL;
}

bool ky_frame_is_kernels(const KyTrace *trace, uint32_t frame)
{
    const KyTraceFrame *code = ky_trace_frame(trace, frame);
    const char *name = file_name(trace, code);
    if (!name)
        return ky_address_is_kernels(code->address);
    if (name[0] == '[')
        return strcmp(name, "[vdso]") != 0;
    const char *extension = strrchr(name, '.');
    return begins_with_any(name, kernel_modules) ||
           (extension && (ky_equal_ignoring_case(extension, ".sys") ||
                          ky_equal_ignoring_case(extension, ".ko")));
}

bool ky_frame_is_system(const KyTrace *trace, uint32_t frame)
{
    const KyTraceFrame *code = ky_trace_frame(trace, frame);
    const char *name = file_name(trace, code);
    return code->role == KY_FRAME_CUT || ky_frame_is_kernels(trace, frame) ||
           (name && begins_with_any(name, system_modules));
}

bool ky_function_is_system(const char *name)
{
    /* A managed `Runtime.Start` is not Go's, so here the case counts. */
    for (const char *const *beginning = system_functions; *beginning; beginning++) {
        if (ky_has_prefix(name, *beginning))
            return true;
    }
    return strcmp(name, "_start") == 0;
}
