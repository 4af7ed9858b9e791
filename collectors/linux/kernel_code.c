#include "collectors/linux/kernel_code.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The compiler may inline one in another, and add a suffix such as ".constprop.0". */
static bool find_kind(const char *name, uint64_t *kind)
{
    static const struct {
        const char *name;
        KyKernelCodeKind kind;
    } functions[] = {
        {"do_nanosleep", KY_CODE_SLEEP},
        {"hrtimer_nanosleep", KY_CODE_SLEEP},
        {"hrtimer_nanosleep_restart", KY_CODE_SLEEP},
        {"alarmtimer_do_nsleep", KY_CODE_SLEEP},
        {"__local_bh_enable_ip", KY_CODE_OWN_SOFTIRQ},
    };
    const size_t length = strcspn(name, ".\n");
    for (size_t i = 0; i < KY_COUNT_OF(functions); i++) {
        if (length == strlen(functions[i].name) && memcmp(name, functions[i].name, length) == 0) {
            *kind = functions[i].kind;
            return true;
        }
    }
    return false;
}

/* A line is "ADDRESS TYPE NAME", and the kernel's own are in order. */
KyKernelCode ky_kernel_code_find(KyProcfs *procfs)
{
    KyKernelCode code = {0};
    const int descriptor = openat(procfs->root_descriptor, "proc/kallsyms", O_RDONLY | O_CLOEXEC);
    FILE *list = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!list)
        return code;
    char line[1024], *rest;
    uint64_t start = 0, kind = 0;
    while (code.count < KY_COUNT_OF(code.ranges) && fgets(line, sizeof line, list)) {
        const uint64_t address = strtoull(line, &rest, 16);
        if (start != 0 && address > start) {
            code.ranges[code.count].kind = kind;
            code.ranges[code.count].start = start;
            code.ranges[code.count++].end = address;
            start = 0;
        }
        if (strlen(rest) > 3 && find_kind(rest + 3, &kind))
            start = address;
    }
    fclose(list);
    return code;
}

bool ky_kernel_code_holds(const KyKernelCode *code, KyKernelCodeKind kind, const uint64_t *frames,
                          size_t frame_count)
{
    for (size_t i = 0; i < frame_count; i++) {
        for (size_t k = 0; k < code->count; k++) {
            if (code->ranges[k].kind == kind && frames[i] > code->ranges[k].start &&
                frames[i] <= code->ranges[k].end)
                return true;
        }
    }
    return false;
}
