#include <string.h>

#include "event/codec.h"

static bool is_kymo_type(KyEventType type)
{
    return type >= KY_EVENT_RECORDING;
}

static bool is_merge_type(KyEventType type)
{
    return type >= KY_EVENT_FILE_VERSION && !is_kymo_type(type);
}

KyEventType ky_event_type(const KyRecord *record)
{
    if (record->kind != KY_RECORD_EVENT)
        return ky_kernel_event_type(record);
    const KyEventType type = ky_kymo_event_type(record);
    return type != KY_EVENT_UNKNOWN ? type : ky_clr_event_type(record);
}

KyEventType ky_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event)
{
    /* Compilers clear this much with a string instruction, which is slower than copying it. */
    static const KyEvent blank = {.type = KY_EVENT_DAMAGED};
    memcpy(event, &blank, sizeof blank);
    event->cpu = record->cpu;
    event->time_ticks = record->time_ticks;
    if (scratch->used_bytes > 0)
        ky_arena_reset(scratch);
    if (record->kind != KY_RECORD_EVENT)
        return ky_kernel_event_decode(record, scratch, event);

    event->type = ky_event_type(record);
    if (event->type == KY_EVENT_UNKNOWN)
        return event->type;
    const bool fits = is_kymo_type(event->type) ? ky_kymo_event_decode(record, scratch, event)
                                                : ky_clr_event_decode(record, scratch, event);
    if (!fits)
        event->type = KY_EVENT_DAMAGED;
    return event->type;
}

bool ky_event_emit(KySink *sink, const KyEvent *event)
{
    return is_kymo_type(event->type)    ? ky_kymo_event_emit(sink, event)
           : is_merge_type(event->type) ? ky_merge_event_emit(sink, event)
                                        : ky_kernel_event_emit(sink, event);
}
