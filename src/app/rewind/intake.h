/* One of Rewind's two collectors of kernel events, with its capture. One thread uses it. */
#pragma once

#include "capture/capture.h"
#include "collectors/events.h"

typedef struct {
    KyCapture *capture;
    KyClock clock; /* its origin is the start */
    KyEventAccess access;
    KyStrings notices;
    atomic_bool is_cut_off;
} KyIntake;

/* Of waits, or else of samples. Waits for the kernel. Without the rights it fails, with a clause
 * that says why. The files and the bell must outlive it. */
KyIntake *ky_intake_open(bool is_of_waits, KyMappedFiles *files, KyBell *crowded, KyError *error);

/* Stop its capture first to have the last records. Accepts NULL. */
void ky_intake_close(KyIntake *intake);

/* What it lacks of the whole machine, as a clause, or "". */
const char *ky_intake_lack(const KyIntake *intake, bool is_of_waits);
