#include "tests/support/event_log.h"

#include "tests/support/support.h"

static bool put(KySink *sink, const KyRecord *record)
{
    KyEventLog *log = (KyEventLog *)sink;
    if (log->is_dropping)
        return false;
    KyLogged logged = {.packed = ky_alloc(1, ky_record_packed_bytes(record))};
    ky_record_pack(record, logged.packed);
    ky_record_unpack(logged.packed, &logged.record);
    ky_event_decode(&logged.record, &logged.arena, &logged.event);
    KY_ARRAY_PUSH(&log->entries, logged);
    return true;
}

static void promise(KySink *sink, int64_t nothing_before_ticks)
{
    ((KyEventLog *)sink)->promised_ticks = nothing_before_ticks;
}

void ky_event_log_init(KyEventLog *log)
{
    *log = (KyEventLog){.sink = {.put = put, .promise = promise}, .promised_ticks = INT64_MIN};
}

void ky_event_log_clear(KyEventLog *log)
{
    for (size_t i = 0; i < log->entries.count; i++) {
        free(log->entries.items[i].packed);
        ky_arena_clear(&log->entries.items[i].arena);
    }
    KY_ARRAY_CLEAR(&log->entries);
}

size_t ky_event_log_count(const KyEventLog *log, KyEventType type)
{
    size_t count = 0;
    for (size_t i = 0; i < log->entries.count; i++)
        count += log->entries.items[i].event.type == type;
    return count;
}

const KyEvent *ky_event_log_nth(const KyEventLog *log, KyEventType type, size_t index)
{
    for (size_t i = 0, seen = 0; i < log->entries.count; i++) {
        if (log->entries.items[i].event.type == type && seen++ == index)
            return &log->entries.items[i].event;
    }
    fail_msg("there is no event number %zu of type %d", index, type);
    abort();
}
