#include "app/rewind/thinner.h"

/* Idle is on every processor at once. */
static uint64_t thread_key(uint32_t tid, uint16_t cpu)
{
    return tid != 0 ? tid : (cpu + UINT64_C(1)) << 32;
}

static bool keeps_sample(KyThinner *thinner, const KyEvent *event)
{
    while (thinner->due_ticks.count <= event->cpu)
        KY_ARRAY_PUSH(&thinner->due_ticks, 0);
    int64_t *due_ticks = &thinner->due_ticks.items[event->cpu];
    if (event->time_ticks < *due_ticks)
        return false;
    const bool is_in_step = event->time_ticks - *due_ticks < thinner->interval_ticks;
    *due_ticks = (is_in_step ? *due_ticks : event->time_ticks) + thinner->interval_ticks;
    ky_map_insert(&thinner->kept, thread_key(event->sample.tid, event->cpu))->number =
        (uint64_t)event->time_ticks;
    return true;
}

/* One walk of the user's frames serves all of a thread's samples since it entered the kernel. */
static bool keeps_stack(KyThinner *thinner, const KyEvent *event)
{
    const KyStack *stack = &event->stack;
    const uint64_t key = thread_key(stack->tid, event->cpu);
    const KyMapEntry *kept = ky_map_find(&thinner->kept, key);
    bool is_kept = kept && (int64_t)kept->number == stack->owner_ticks;
    if (is_kept && stack->part == KY_STACK_KERNEL_PART) {
        ky_map_insert(&thinner->awaiting_user, key);
    } else if (stack->part == KY_STACK_USER_PART) {
        is_kept |= ky_map_find(&thinner->awaiting_user, key) != NULL;
        ky_map_remove(&thinner->awaiting_user, key);
    }
    return is_kept;
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyThinner *thinner = (KyThinner *)sink;
    const KyEventType type = ky_event_type(record);
    KyEvent event;
    if ((type != KY_EVENT_SAMPLE && type != KY_EVENT_STACK && type != KY_EVENT_SAMPLING &&
         type != KY_EVENT_THREAD) ||
        ky_event_decode(record, &thinner->scratch, &event) != type)
        return ky_sink_put(thinner->next, record);

    if (type == KY_EVENT_SAMPLING) {
        event.sampling.interval_ns = KY_MAX(event.sampling.interval_ns, thinner->interval_ns);
        return ky_event_emit(thinner->next, &event);
    }
    if (type == KY_EVENT_THREAD) {
        ky_map_remove(&thinner->kept, event.thread.tid);
        ky_map_remove(&thinner->awaiting_user, event.thread.tid);
    } else if (!(type == KY_EVENT_SAMPLE ? keeps_sample : keeps_stack)(thinner, &event)) {
        return true;
    }
    return ky_sink_put(thinner->next, record);
}

void ky_thinner_init(KyThinner *thinner, const KyClock *clock, int64_t interval_ns, KySink *next)
{
    *thinner = (KyThinner){.sink = {.put = put},
                           .next = next,
                           .interval_ns = interval_ns,
                           .interval_ticks = ky_clock_ns_to_ticks(clock, interval_ns)};
}

void ky_thinner_clear(KyThinner *thinner)
{
    KY_ARRAY_CLEAR(&thinner->due_ticks);
    ky_map_clear(&thinner->kept);
    ky_map_clear(&thinner->awaiting_user);
    ky_arena_clear(&thinner->scratch);
}
