/* Where a few of the kernel's functions lie. A frame in one tells what an event means, which costs
 * nothing to see once its stack is taken. */
#pragma once

#include "collectors/linux/procfs.h"

typedef enum {
    KY_CODE_SLEEP,       /* nanosleep and clock_nanosleep: the thread sleeps on purpose */
    KY_CODE_OWN_SOFTIRQ, /* a thread runs soft interrupts that it raised, as for loopback traffic */
} KyKernelCodeKind;

typedef struct {
    struct {
        uint64_t start, end;
        uint64_t kind; /* KyKernelCodeKind; the helper sends this, so there is no padding */
    } ranges[12];
    size_t count; /* 0 if addresses are hidden */
} KyKernelCode;

KyKernelCode ky_kernel_code_find(KyProcfs *procfs);
bool ky_kernel_code_holds(const KyKernelCode *code, KyKernelCodeKind kind, const uint64_t *frames,
                          size_t frame_count);
