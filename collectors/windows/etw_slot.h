/* The right to one of Kymo's few logger names, and Kymo's hold on the machine's sample interval.
 *
 * Both a logger and the interval outlive a killed process. A slot's owner holds a named mutex, so a
 * logger without one is an orphan. What the interval was before is written in the logger's GUID,
 * which lasts exactly as long as it is needed. The last logger that samples puts it back.
 */
#pragma once

#include "base/number.h"
#include "collectors/windows/etw_control.h"

/* Those for the background come after the others. Windows has room for six loggers like these. */
enum { KY_ETW_SLOT_COUNT = 4, KY_ETW_BACKGROUND_SLOT_COUNT = 2 };

typedef struct {
    uint32_t old_interval, own_interval; /* in 100 ns; both 0 if nothing was changed */
    bool is_sampling;
} KyIntervalHold;

typedef struct {
    HANDLE mutex;
    int index;
    KyShortText name, heap_name;
    KyIntervalHold hold;
} KyEtwSlot;

/* Also stops the orphans in every slot. Fails if all of that kind have owners. */
bool ky_etw_slot_claim(KyEtwSlot *slot, bool is_background);
void ky_etw_slot_release(KyEtwSlot *slot); /* after its loggers have stopped */

/* Only for a name of a slot that is held. Returns whether the name is free now. */
bool ky_etw_stop_orphan(const char *name);

/* Sampling needs it, and setting the interval. */
bool ky_enable_profile_privilege(void);

/* Before starting a logger that samples. Returns the interval in force, which is not the one
 * wanted if Windows refuses that, or if another Kymo is sampling. */
int64_t ky_etw_slot_hold_interval(KyEtwSlot *slot, int64_t wanted_ns);
void ky_etw_slot_restore_interval(KyEtwSlot *slot);

/* For a logger that samples with no hold, so that it changes no other's rate. */
int64_t ky_etw_interval_ns(void);

KyGuid ky_etw_slot_guid(const KyEtwSlot *slot);
