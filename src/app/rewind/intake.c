#include "app/rewind/intake.h"

#include "app/process_trace.h"
#include "app/rewind/rewind.h"

/* Smaller than a recording's, since all of a ring ends up in memory. */
enum { SAMPLE_RING_BYTES = 4 << 20, WAIT_RING_BYTES = 8 << 20 };

KyIntake *ky_intake_open(bool is_of_waits, KyMappedFiles *files, KyBell *crowded, KyError *error)
{
    KyIntake *intake = KY_NEW(KyIntake);
    const KyEventRequest request = {.frequency_hz = is_of_waits ? 0 : KY_REWIND_FREQUENCY_HZ,
                                    .wants_switches = is_of_waits,
                                    .wants_wake_ups = is_of_waits,
                                    .mapped_files = files,
                                    .is_background = true,
                                    .is_cut_off = &intake->is_cut_off};
    KyCollector *collector = ky_events_open(&request, &intake->access, &intake->notices, error);
    if (collector && (intake->access.scope == KY_SCOPE_NOTHING || intake->access.refuses_samples)) {
        ky_explain_event_refusal(&intake->access, &intake->notices, error);
        ky_collector_close(collector);
    } else if (collector) {
        intake->clock = ky_clock_now();
        const KyCaptureOptions options = {.clock = intake->clock,
                                          .crowded = crowded,
                                          .ring_bytes =
                                              is_of_waits ? WAIT_RING_BYTES : SAMPLE_RING_BYTES};
        intake->capture = ky_capture_start_take(&collector, 1, &options, error);
    }
    if (intake->capture)
        return intake;
    ky_intake_close(intake);
    return NULL;
}

void ky_intake_close(KyIntake *intake)
{
    if (!intake)
        return;
    ky_capture_free(intake->capture);
    ky_strings_clear(&intake->notices);
    free(intake);
}

const char *ky_intake_lack(const KyIntake *intake, bool is_of_waits)
{
    const KyEventAccess *access = &intake->access;
    if (is_of_waits)
        return access->has_wake_ups ? "" : "without more rights, waits have no stacks or wakers";
    return access->scope == KY_SCOPE_MACHINE ? ""
           : access->has_kernel_mode
               ? "without more rights, only your own processes have stacks"
               : "without more rights, only your own processes have stacks, and only in user mode";
}
