/* A tape's last seconds. What is alive now describes them, so nothing older is read. */
#include "app/rewind/tape.h"

typedef struct {
    KySink sink;
    bool with_stacks;
    KyQueue records;
    KyMap tids;   /* that were sampled */
    KyMap starts; /* by tid: when it began, or began another program */
    KyArena scratch;
} Recent;

static bool gather(KySink *sink, const KyRecord *record)
{
    Recent *recent = (Recent *)sink;
    const KyEventType type = ky_event_type(record);
    KyEvent event;
    if (type == KY_EVENT_SAMPLE || (type == KY_EVENT_STACK && recent->with_stacks))
        ky_queue_push(&recent->records, record);
    if ((type != KY_EVENT_SAMPLE && type != KY_EVENT_THREAD) ||
        ky_event_decode(record, &recent->scratch, &event) != type)
        return true;
    if (type == KY_EVENT_SAMPLE)
        ky_map_insert(&recent->tids, event.sample.tid);
    else if (event.thread.phase == KY_PHASE_START)
        ky_map_insert(&recent->starts, event.thread.tid)->number = (uint64_t)event.time_ticks;
    return true;
}

/* Marks the threads that are alive with 1, and adds their pids. */
static void describe(KyTape *tape, Recent *recent, KyMap *pids, KySink *sink, int64_t time_ticks)
{
    const KyCheckpoint *alive = &tape->alive;
    KyMapEntry *entry;
    ky_map_insert(pids, 0);
    ky_mutex_lock(tape->mutex);
    for (size_t position = 0; (entry = ky_map_next(&recent->tids, &position));) {
        const KyAliveThread *thread = ky_map_get(&alive->threads, entry->key);
        entry->number = thread != NULL;
        if (thread)
            ky_map_insert(pids, thread->pid);
    }
    for (size_t position = 0; (entry = ky_map_next(pids, &position));) {
        const KyAliveProcess *process = ky_map_get(&alive->processes, entry->key);
        if (process)
            ky_checkpoint_emit_process(alive, process, KY_PHASE_RUNDOWN_START, sink, time_ticks);
    }
    const KyEvent sampling = {KY_EVENT_SAMPLING, .time_ticks = time_ticks,
                              .sampling = alive->sampling};
    ky_mutex_unlock(tape->mutex);
    ky_event_emit(sink, &sampling);
}

/* A stack without its sample is passed over by the importer. */
static bool is_current(Recent *recent, const KyRecord *record)
{
    KyEvent event;
    if (ky_event_type(record) != KY_EVENT_SAMPLE ||
        ky_event_decode(record, &recent->scratch, &event) != KY_EVENT_SAMPLE)
        return true;
    const KyMapEntry *start = ky_map_find(&recent->starts, event.sample.tid);
    return ky_map_find(&recent->tids, event.sample.tid)->number == 1 &&
           (!start || (int64_t)start->number <= event.time_ticks);
}

void ky_tape_play_recent(KyTape *tape, KyTickSpan span, bool with_stacks, KySink *sink)
{
    Recent recent = {.sink.put = gather, .with_stacks = with_stacks};
    KyMap pids = {0};
    ky_flight_visit(tape->samples, span.from_ticks, span.to_ticks, &recent.sink);
    describe(tape, &recent, &pids, sink, span.from_ticks);
    for (KyRecord record; ky_queue_bytes(&recent.records) > 0;) {
        ky_queue_pop(&recent.records, &record);
        if (is_current(&recent, &record))
            ky_sink_put(sink, &record);
    }
    ky_code_store_emit(tape->codes, &pids, span.to_ticks, span.to_ticks, sink);
    ky_queue_clear(&recent.records);
    ky_map_clear(&recent.tids);
    ky_map_clear(&recent.starts);
    ky_map_clear(&pids);
    ky_arena_clear(&recent.scratch);
}
