#include "capture/sorter.h"

#include "capture/queue.h"

typedef struct {
    KyQueue queue;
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
        ky_queue_clear(&sorter->sources[i].queue);
    free(sorter->sources);
    free(sorter);
}

void ky_sorter_push(KySorter *sorter, uint32_t source_index, const KyRecord *record)
{
    sorter->held_bytes += ky_queue_push(&sorter->sources[source_index].queue, record);
    ky_sorter_promise(sorter, source_index, record->time_ticks);
}

static int64_t next_ticks(const Source *source)
{
    return ky_queue_bytes(&source->queue) > 0 ? ky_queue_first_ticks(&source->queue)
                                              : source->promised_ticks;
}

bool ky_sorter_pass(KySorter *sorter, uint32_t source_index, const KyRecord *record)
{
    const int64_t ticks = record->time_ticks;
    if (ticks < sorter->delivered_ticks || ky_queue_bytes(&sorter->sources[source_index].queue) > 0)
        return false;
    for (uint32_t i = 0; i < sorter->source_count; i++) {
        if (i != source_index && ticks >= next_ticks(&sorter->sources[i]))
            return false;
    }
    ky_sorter_promise(sorter, source_index, ticks);
    sorter->last_source = source_index;
    sorter->delivered_ticks = ticks;
    return true;
}

void ky_sorter_promise(KySorter *sorter, uint32_t source_index, int64_t nothing_before_ticks)
{
    Source *source = &sorter->sources[source_index];
    source->promised_ticks = KY_MAX(source->promised_ticks, nothing_before_ticks);
}

int64_t ky_sorter_reached_ticks(const KySorter *sorter)
{
    int64_t reached_ticks = INT64_MAX;
    for (uint32_t i = 0; i < sorter->source_count; i++)
        reached_ticks = KY_MIN(reached_ticks, next_ticks(&sorter->sources[i]));
    return KY_MAX(reached_ticks, sorter->delivered_ticks);
}

const KyRecord *ky_sorter_pop(KySorter *sorter, int64_t now_ticks)
{
    int64_t oldest_ticks = INT64_MAX, promised_ticks = INT64_MAX;
    Source *oldest = NULL;
    for (uint32_t i = 0; i < sorter->source_count; i++) {
        Source *source = &sorter->sources[i];
        if (ky_queue_bytes(&source->queue) == 0) {
            promised_ticks = KY_MIN(promised_ticks, source->promised_ticks);
            continue;
        }
        const int64_t ticks = ky_queue_first_ticks(&source->queue);
        if (!oldest || ticks < oldest_ticks ||
            (ticks == oldest_ticks && i == sorter->last_source)) {
            oldest = source;
            oldest_ticks = ticks;
        }
    }
    if (!oldest || (oldest_ticks > promised_ticks && sorter->held_bytes <= sorter->max_held_bytes &&
                    oldest_ticks > now_ticks - sorter->max_hold_ticks))
        return NULL;

    sorter->held_bytes -= ky_queue_pop(&oldest->queue, &sorter->popped);
    sorter->last_source = (uint32_t)(oldest - sorter->sources);
    if (oldest_ticks < sorter->delivered_ticks)
        sorter->popped.flags |= KY_RECORD_LATE;
    else
        sorter->delivered_ticks = oldest_ticks;
    return &sorter->popped;
}
