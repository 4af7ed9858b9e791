#include "analysis/waits.h"

#include "event/kernel_events.h"

/* clang-format off */
static const char *const windows_reasons[] = {
    "Executive", "FreePage", "PageIn", "PoolAllocation", "DelayExecution", "Suspended",
    "UserRequest", "WrExecutive", "WrFreePage", "WrPageIn", "WrPoolAllocation", "WrDelayExecution",
    "WrSuspended", "WrUserRequest", "WrEventPair", "WrQueue", "WrLpcReceive", "WrLpcReply",
    "WrVirtualMemory", "WrPageOut", "WrRendezvous", "WrKeyedEvent", "WrTerminated",
    "WrProcessInSwap", "WrCpuRateControl", "WrCalloutStack", "WrKernel", "WrResource", "WrPushLock",
    "WrMutex", "WrQuantumEnd", "WrDispatchInt", "WrPreempted", "WrYieldExecution", "WrFastMutex",
    "WrGuardedMutex", "WrRundown", "WrAlertByThreadId", "WrDeferredPreempt", "WrPhysicalFault",
    "WrIoRing", "WrMdlCache", "WrRcu",
};
/* clang-format on */

static const char *const linux_reasons[] = {
    [KY_WAIT_EXECUTIVE] = "Uninterruptible",
    [KY_WAIT_DELAY] = "Sleep",
    [KY_WAIT_SUSPENDED] = "Stopped",
    [KY_WAIT_USER_REQUEST] = "Interruptible",
    [KY_WAIT_QUEUE] = "Idle",
};

static const char *reason_name(const KyTrace *trace, size_t reason)
{
    if (trace->summary.is_of_linux && reason < KY_COUNT_OF(linux_reasons) && linux_reasons[reason])
        return linux_reasons[reason];
    return reason < KY_COUNT_OF(windows_reasons) ? windows_reasons[reason] : NULL;
}

KyDerived *ky_derive_waits(KyTable *table, const KyOpening *opening, size_t own_count,
                           bool has_waker_stacks)
{
    const KyTrace *trace = opening->trace;
    KyDerived *derived = ky_derive(table, opening, own_count);
    for (unsigned reason = 0; reason < KY_WAIT_UNKNOWN; reason++) {
        const char *name = reason_name(trace, reason);
        derived->words[reason] =
            ky_texts_add(&table->texts, name ? name : ky_format_number(reason, 0).text);
    }
    derived->words[KY_WAIT_WORD_PREEMPTED] = ky_texts_add(&table->texts, "Preempted");
    for (size_t i = 0; i < trace->runs.count; i++)
        ky_derived_mark(derived, trace->runs.items[i].span.stack);
    for (size_t i = 0; has_waker_stacks && i < trace->wake_ups.count; i++)
        ky_derived_mark(derived, trace->wake_ups.items[i].stack);
    ky_derived_name(table, opening);
    return derived;
}
