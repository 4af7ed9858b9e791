#include "capture/sorter.h"

#include <string.h>

#include "base/memory.h"

typedef struct {
    KY_ARRAY(uint8_t) packed;
    size_t popped_bytes;
    int64_t promised_ticks;
} Source;

struct KySorter {
    Source *sources;
    uint32_t source_count, last_source;
    int64_t max_hold_ticks, delivered_ticks;
    size_t max_held_bytes, held_bytes;
    KyRecord popped;
};

KySorter *ky_sorter_new(uint32_t source_count, int64_t max_hold_ticks, size_t max_held_bytes)
{
    KySorter *sorter = KY_NEW(KySorter);
    *sorter = (KySorter){.sources = ky_alloc(source_count, sizeof(Source)),
                         .source_count = source_count,
                         .max_hold_ticks = max_hold_ticks,
                         .delivered_ticks = INT64_MIN,
                         .max_held_bytes = max_held_bytes};
    for (uint32_t i = 0; i < source_count; i++)
        sorter->sources[i].promised_ticks = INT64_MIN;
    return sorter;
}

void ky_sorter_free(KySorter *sorter)
{
    if (!sorter)
        return;
    for (uint32_t i = 0; i < sorter->source_count; i++)
        KY_ARRAY_CLEAR(&sorter->sources[i].packed);
    free(sorter->sources);
    free(sorter);
}

void ky_sorter_push(KySorter *sorter, uint32_t source_index, const KyRecord *record)
{
    Source *source = &sorter->sources[source_index];
    const size_t waiting_bytes = source->packed.count - source->popped_bytes;
    if (source->popped_bytes > waiting_bytes) {
        memmove(source->packed.items, source->packed.items + source->popped_bytes, waiting_bytes);
        source->packed.count = waiting_bytes;
        source->popped_bytes = 0;
    }
    const size_t bytes = ky_record_packed_bytes(record);
    KY_ARRAY_RESERVE(&source->packed, source->packed.count + bytes);
    ky_record_pack(record, source->packed.items + source->packed.count);
    source->packed.count += bytes;
    sorter->held_bytes += bytes;
    ky_sorter_promise(sorter, source_index, record->time_ticks);
}

void ky_sorter_promise(KySorter *sorter, uint32_t source_index, int64_t nothing_before_ticks)
{
    Source *source = &sorter->sources[source_index];
    source->promised_ticks = KY_MAX(source->promised_ticks, nothing_before_ticks);
}

const KyRecord *ky_sorter_pop(KySorter *sorter, int64_t now_ticks)
{
    int64_t oldest_ticks = INT64_MAX, promised_ticks = INT64_MAX;
    Source *oldest = NULL;
    for (uint32_t i = 0; i < sorter->source_count; i++) {
        Source *source = &sorter->sources[i];
        if (source->popped_bytes == source->packed.count) {
            promised_ticks = KY_MIN(promised_ticks, source->promised_ticks);
            continue;
        }
        const int64_t ticks = ky_record_packed_ticks(source->packed.items + source->popped_bytes);
        if (!oldest || ticks < oldest_ticks ||
            (ticks == oldest_ticks && i == sorter->last_source)) {
            oldest = source;
            oldest_ticks = ticks;
        }
    }
    if (!oldest || (oldest_ticks > promised_ticks && sorter->held_bytes <= sorter->max_held_bytes &&
                    oldest_ticks > now_ticks - sorter->max_hold_ticks))
        return NULL;

    const size_t bytes =
        ky_record_unpack(oldest->packed.items + oldest->popped_bytes, &sorter->popped);
    oldest->popped_bytes += bytes;
    sorter->held_bytes -= bytes;
    sorter->last_source = (uint32_t)(oldest - sorter->sources);
    if (oldest_ticks < sorter->delivered_ticks)
        sorter->popped.flags |= KY_RECORD_LATE;
    else
        sorter->delivered_ticks = oldest_ticks;
    return &sorter->popped;
}
