#include "collectors/windows/etw_slot.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "base/text.h"

enum { DEFAULT_INTERVAL = 10000, SHORTEST_INTERVAL = 1221, LONGEST_INTERVAL = 10000000 };
enum { STOPPING_WAIT_MS = 100, STOPPING_WAIT_COUNT = 30 };

#define GUID_MARK UINT32_C(0x4b796d6f)

static KyShortText name_of(int index, const char *suffix)
{
    KyShortText name;
    if (index == 0)
        snprintf(name.text, sizeof name.text, "Kymo%s", suffix);
    else
        snprintf(name.text, sizeof name.text, "Kymo %d%s", index + 1, suffix);
    return name;
}

KyGuid ky_etw_slot_guid(const KyEtwSlot *slot)
{
    KyGuid guid;
    KyWriter out = ky_writer(guid.bytes, sizeof guid.bytes);
    ky_write_u32(&out, GUID_MARK);
    ky_write_u16(&out, (uint16_t)slot->index);
    ky_write_u16(&out, slot->hold.is_sampling);
    ky_write_u32(&out, slot->hold.old_interval);
    ky_write_u32(&out, slot->hold.own_interval);
    return guid;
}

static KyIntervalHold hold_of(KyGuid guid)
{
    KyReader in = ky_reader(guid.bytes, sizeof guid.bytes);
    KyIntervalHold hold = {0};
    if (ky_read_u32(&in) != GUID_MARK)
        return hold;
    ky_read_u16(&in);
    hold.is_sampling = ky_read_u16(&in) != 0;
    hold.old_interval = ky_read_u32(&in);
    hold.own_interval = ky_read_u32(&in);
    return hold;
}

static uint32_t read_interval(uint32_t fallback)
{
    TRACE_PROFILE_INTERVAL interval = {0};
    ULONG bytes;
    const ULONG result = ky_windows.TraceQueryInformation(0, TraceSampledProfileIntervalInfo,
                                                          &interval, sizeof interval, &bytes);
    return result == ERROR_SUCCESS && interval.Interval > 0 ? interval.Interval : fallback;
}

int64_t ky_etw_interval_ns(void)
{
    return read_interval(DEFAULT_INTERVAL) * INT64_C(100);
}

bool ky_enable_profile_privilege(void)
{
    TOKEN_PRIVILEGES wanted = {1, {{.Attributes = SE_PRIVILEGE_ENABLED}}};
    HANDLE token;
    if (!LookupPrivilegeValueW(NULL, L"SeSystemProfilePrivilege", &wanted.Privileges[0].Luid) ||
        !OpenProcessToken(GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &token))
        return false;

    /* It succeeds for a privilege that the user lacks too, and then leaves an error behind. */
    const bool is_enabled =
        ky_windows.AdjustTokenPrivileges(token, FALSE, &wanted, 0, NULL, NULL) &&
        GetLastError() == ERROR_SUCCESS;
    CloseHandle(token);
    return is_enabled;
}

static bool write_interval(uint32_t value)
{
    TRACE_PROFILE_INTERVAL interval = {.Interval = value};
    ky_enable_profile_privilege();
    return ky_windows.TraceSetInformation(0, TraceSampledProfileIntervalInfo, &interval,
                                          sizeof interval) == ERROR_SUCCESS;
}

static KyIntervalHold find_other_hold(int own_index)
{
    for (int index = 0; index < KY_ETW_SLOT_COUNT; index++) {
        KyEtwStatus status;
        if (index != own_index && ky_etw_find(name_of(index, "").text, &status) &&
            hold_of(status.guid).is_sampling)
            return hold_of(status.guid);
    }
    return (KyIntervalHold){0};
}

int64_t ky_etw_slot_hold_interval(KyEtwSlot *slot, int64_t wanted_ns)
{
    const uint32_t wanted =
        (uint32_t)KY_MIN(KY_MAX(wanted_ns / 100, SHORTEST_INTERVAL), LONGEST_INTERVAL);
    uint32_t interval = read_interval(DEFAULT_INTERVAL);
    slot->hold = find_other_hold(slot->index);
    if (!slot->hold.is_sampling && interval != wanted && write_interval(wanted)) {
        slot->hold.old_interval = interval;
        slot->hold.own_interval = interval = read_interval(wanted);
    }
    slot->hold.is_sampling = true;
    return interval * INT64_C(100);
}

/* If another program has set the interval since, it is that program's now. */
void ky_etw_slot_restore_interval(KyEtwSlot *slot)
{
    const KyIntervalHold hold = slot->hold;
    slot->hold = (KyIntervalHold){0};
    if (hold.old_interval != 0 && !find_other_hold(slot->index).is_sampling &&
        read_interval(hold.own_interval) == hold.own_interval)
        write_interval(hold.old_interval);
}

/* The mutex is never locked. That it exists says that its owner lives. */
static bool try_slot(int index, KyEtwSlot *slot)
{
    *slot = (KyEtwSlot){
        .index = index, .name = name_of(index, ""), .heap_name = name_of(index, " heap")};
    char *name = ky_strdup_printf("Global\\%s logger", slot->name.text);
    WCHAR *wide_name = ky_wide(name);
    slot->mutex = CreateMutexW(NULL, FALSE, wide_name);
    const bool is_free = slot->mutex && GetLastError() != ERROR_ALREADY_EXISTS;
    free(wide_name);
    free(name);
    if (!is_free)
        ky_etw_slot_release(slot);
    return is_free;
}

/* It may be in the middle of stopping already. */
bool ky_etw_stop_orphan(const char *name)
{
    ULONG result = ky_etw_control(name, EVENT_TRACE_CONTROL_STOP, NULL);
    for (int i = 0; i < STOPPING_WAIT_COUNT && result == ERROR_ACTIVE_CONNECTIONS; i++) {
        Sleep(STOPPING_WAIT_MS);
        result = ky_etw_control(name, EVENT_TRACE_CONTROL_STOP, NULL);
    }
    return result == ERROR_SUCCESS || result == ERROR_WMI_INSTANCE_NOT_FOUND;
}

bool ky_etw_slot_claim(KyEtwSlot *slot, bool is_background)
{
    *slot = (KyEtwSlot){0};
    for (int index = 0; index < KY_ETW_SLOT_COUNT + KY_ETW_BACKGROUND_SLOT_COUNT; index++) {
        KyEtwSlot candidate;
        KyEtwStatus status;
        if (!try_slot(index, &candidate))
            continue;
        if (ky_etw_find(candidate.heap_name.text, &status))
            ky_etw_stop_orphan(candidate.heap_name.text);
        if (ky_etw_find(candidate.name.text, &status) && ky_etw_stop_orphan(candidate.name.text)) {
            candidate.hold = hold_of(status.guid);
            ky_etw_slot_restore_interval(&candidate);
        }
        if (slot->mutex || is_background != (index >= KY_ETW_SLOT_COUNT))
            ky_etw_slot_release(&candidate);
        else
            *slot = candidate;
    }
    return slot->mutex != NULL;
}

void ky_etw_slot_release(KyEtwSlot *slot)
{
    ky_etw_slot_restore_interval(slot);
    if (slot->mutex)
        CloseHandle(slot->mutex);
    slot->mutex = NULL;
}
