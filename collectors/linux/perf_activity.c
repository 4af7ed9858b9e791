/* The translator's part for what runs: samples, context switches and wake-ups, and whose they are.
 */
#include <string.h>

#include "collectors/linux/perf_translator_private.h"
#include "collectors/linux/rundown.h"

/* Bits of sched_switch's state, and of every tracepoint's flags. */
enum { STATE_SLEEPING = 0x1, STATE_STOPPED = 0x4 | 0x8, STATE_DEAD = 0x10 | 0x20 };
enum { STATE_UNINTERRUPTIBLE = 0x2, STATE_ALL = 0xFF };
enum { FLAG_IN_HARDIRQ = 0x8, FLAG_IN_SOFTIRQ = 0x10 };

enum { SLEEP_DEPTH = 8, SOFTIRQ_DEPTH = 48 }; /* the frames in which such code is looked for */

typedef struct {
    size_t frame_count;
    uint64_t frames[];
} HeldStack;

void ky_perf_drop_held_stacks(KyPerfTranslator *translator)
{
    ky_map_clear_owned(&translator->held_stacks);
}

void ky_perf_emit_held_stacks(KyPerfTranslator *translator)
{
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&translator->held_stacks, &position));) {
        const HeldStack *held = entry->pointer;
        const uint32_t tid = (uint32_t)entry->key;
        KyEvent event = {.type = KY_EVENT_STILL_WAITING, .ready = {tid}};
        if (held->frame_count > 0 && ky_map_find(&translator->tasks.alive.threads, tid))
            ky_perf_emit_owner(translator, &event, tid, held->frames, held->frame_count);
    }
}

static inline __attribute__((always_inline)) int64_t field(const KyPerfRecord *record,
                                                           KyTraceField place)
{
    return ky_trace_field_value(place, record->sample.raw, record->sample.raw_bytes);
}

/* 0 for a sample of the timer. */
static int64_t tracepoint_id(const KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const KyTracepoints *tracepoints = translator->options.tracepoints;
    return tracepoints ? field(record, tracepoints->type) : 0;
}

static bool is_switch_out(const KyPerfRecord *record)
{
    return record->misc & PERF_RECORD_MISC_SWITCH_OUT;
}

static bool learns_ids(const KyPerfTranslator *translator)
{
    return translator->options.tracepoints && translator->options.access->is_in_namespace;
}

bool ky_perf_translator_looks_at_all(const KyPerfTranslator *translator)
{
    const KyProbes *probes = translator->options.probes;
    return (learns_ids(translator) && translator->options.access->has_wake_ups) ||
           (probes && probes->profiles & KY_PROFILE_BIT(FILES));
}

static void learn_id(KyPerfTranslator *translator, uint32_t global_tid, uint32_t local_tid)
{
    if (global_tid != 0 && local_tid != 0 && local_tid != KY_PERF_ID_GONE)
        ky_map_insert(&translator->local_tids, global_tid)->number = local_tid;
}

static void learn_outgoing(KyPerfTranslator *translator, const KyPerfRecord *change)
{
    const uint32_t global_tid = (uint32_t)field(change, translator->options.tracepoints->old_tid);
    if (change->tid == 0)
        ky_map_remove(&translator->local_tids, global_tid);
    learn_id(translator, global_tid, change->tid);
}

/* A sample of the timer or of an exit has the local id of the thread that last came in. */
static void learn_from_sample(KyPerfTranslator *translator, const KyPerfRecord *record,
                              uint32_t *incoming)
{
    const KyTracepoints *tracepoints = translator->options.tracepoints;
    const int64_t id = tracepoint_id(translator, record);
    if (id == tracepoints->switch_id) {
        learn_outgoing(translator, record);
        *incoming = (uint32_t)field(record, tracepoints->new_tid);
    } else if (id == 0 || id == tracepoints->exit_id) {
        if (!ky_map_find(&translator->local_tids, *incoming))
            learn_id(translator, *incoming, record->tid);
        *incoming = 0;
    }
}

static void learn_from(KyPerfTranslator *translator, const KyPerfRecord *record, uint16_t cpu)
{
    uint32_t *incoming = &translator->processors[cpu].incoming_global_tid;
    if (record->type == PERF_RECORD_SAMPLE) {
        learn_from_sample(translator, record, incoming);
    } else if (record->type == PERF_RECORD_SWITCH_CPU_WIDE || record->type == PERF_RECORD_LOST) {
        if (record->type != PERF_RECORD_LOST && is_switch_out(record))
            learn_id(translator, *incoming, record->other.tid);
        *incoming = 0;
    }
}

void ky_perf_translator_look_ahead(KyPerfTranslator *translator, const KyPerfRecord *record,
                                   uint16_t cpu)
{
    if (learns_ids(translator))
        learn_from(translator, record, cpu);
    if (record->type == PERF_RECORD_SAMPLE) {
        if (translator->profiles)
            ky_perf_profiles_look_ahead(translator, record);
    } else if (record->type == PERF_RECORD_MMAP2) {
        if (ky_perf_is_real(record->pid) && ky_perf_is_real(record->tid))
            ky_image_files_notice(&translator->image_files, record);
    } else if (record->type != PERF_RECORD_SWITCH_CPU_WIDE && record->type != PERF_RECORD_LOST) {
        ky_process_watch_notice(&translator->watch, record);
    }
}

bool ky_perf_translator_lacks_id(KyPerfTranslator *translator, const KyPerfRecord *record,
                                 uint16_t cpu)
{
    const KyTracepoints *tracepoints = translator->options.tracepoints;
    if (!translator->asks_for_ids || record->type != PERF_RECORD_SAMPLE ||
        field(record, tracepoints->type) != tracepoints->switch_id)
        return false;
    KyPerfProcessor *processor = &translator->processors[cpu];
    if (processor->running_tid != record->tid)
        learn_outgoing(translator, record);
    processor->incoming_global_tid = (uint32_t)field(record, tracepoints->new_tid);
    return processor->incoming_global_tid != 0 &&
           !ky_map_find(&translator->local_tids, processor->incoming_global_tid);
}

bool ky_perf_translator_look_on(KyPerfTranslator *translator, const KyPerfRecord *record,
                                uint16_t cpu)
{
    const uint32_t *incoming = &translator->processors[cpu].incoming_global_tid, wanted = *incoming;
    learn_from(translator, record, cpu);
    return *incoming != wanted;
}

/* Readers learn a thread's process only from its start, so every thread needs one first. */
void ky_perf_introduce(KyPerfTranslator *translator, uint32_t pid, uint32_t tid)
{
    if (!ky_perf_is_real(tid) || !ky_perf_is_real(pid) ||
        ky_task_table_pid_of(&translator->tasks, tid) == pid)
        return;
    translator->anomaly_counts[KY_PERF_THREADS_FOUND_LATE]++;
    ky_rundown_thread(&translator->tasks, translator->options.procfs, KY_PHASE_RUNDOWN_START, pid,
                      tid);
}

/* The id under which to write a thread that a record names; `zero_means` is idle or outside. */
static uint32_t identify(KyPerfTranslator *translator, uint32_t pid, uint32_t tid,
                         uint32_t zero_means)
{
    if (tid == KY_PERF_ID_GONE)
        tid = ky_perf_processor(translator)->last_exited_tid;
    else
        ky_perf_introduce(translator, pid, tid);
    return tid == 0 ? zero_means : tid;
}

static uint32_t identify_running(KyPerfTranslator *translator, const KyPerfRecord *record,
                                 uint32_t zero_means)
{
    const uint32_t running_tid = ky_perf_processor(translator)->running_tid;
    if (record->tid == KY_PERF_ID_GONE && running_tid != KY_ID_UNKNOWN)
        return running_tid;
    return identify(translator, record->pid, record->tid, zero_means);
}

static uint32_t identify_global(const KyPerfTranslator *translator, int64_t global_tid)
{
    if (!translator->options.access->is_in_namespace || global_tid == 0)
        return (uint32_t)global_tid;
    const KyMapEntry *local = ky_map_find(&translator->local_tids, (uint64_t)global_tid);
    return local ? (uint32_t)local->number : KY_ID_OUTSIDE;
}

/* A stack finds its owner by time and thread, so no two owners on a processor may share a tick. */
void ky_perf_emit_owner(KyPerfTranslator *translator, KyEvent *event, uint32_t tid,
                        const uint64_t *frames, size_t frame_count)
{
    KyTaskTable *tasks = &translator->tasks;
    KyPerfProcessor *processor = ky_perf_processor(translator);
    tasks->time_ticks += tasks->time_ticks == processor->last_owner_ticks;
    processor->last_owner_ticks = tasks->time_ticks;
    ky_perf_emit(translator, event);
    if (frame_count > 0) {
        ky_perf_emit(translator,
                     &(KyEvent){.type = KY_EVENT_STACK,
                                .stack = {tasks->time_ticks, ky_task_table_pid_of(tasks, tid), tid,
                                          .frames = frames, .frame_count = frame_count}});
    }
}

static void emit_with_stack(KyPerfTranslator *translator, KyEvent *event, uint32_t tid,
                            const KyPerfRecord *record)
{
    uint64_t frames[KY_PERF_MAX_FRAMES];
    ky_perf_emit_owner(translator, event, tid, frames,
                       ky_perf_stack(translator, record, tid, frames));
}

/* Some kernels report nothing as certain tasks leave, and a thread that comes in before its local
 * id is known passes for an outside task. The first record that it makes itself shows the truth. */
static inline void mend_chain(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const uint32_t running_tid = ky_perf_processor(translator)->running_tid;
    if (ky_perf_is_real(record->tid) && running_tid != record->tid && running_tid != KY_ID_UNKNOWN)
        ky_perf_emit_plain_switch(translator, running_tid,
                                  identify(translator, record->pid, record->tid, 0), false);
}

__attribute__((noinline)) static void add_sample(KyPerfTranslator *translator,
                                                 const KyPerfRecord *record)
{
    const uint32_t tid = identify_running(
        translator, record, translator->options.access->is_in_namespace ? KY_ID_OUTSIDE : 0);
    const uint64_t address =
        ky_perf_record_is_in_kernel(record) || ky_perf_is_real(tid) ? record->sample.address : 0;
    emit_with_stack(translator, &(KyEvent){.type = KY_EVENT_SAMPLE, .sample = {address, tid}}, tid,
                    record);
}

/* Linux gives the stack of the thread that leaves, and NT that of the one that comes in. */
static inline void emit_switch(KyPerfTranslator *translator, KyEvent *event)
{
    KySwitch *context_switch = &event->context_switch;
    ky_perf_processor(translator)->running_tid = context_switch->new_tid;
    if (context_switch->old_tid == context_switch->new_tid)
        return;
    if (context_switch->old_tid == 0) {
        context_switch->old_state = KY_THREAD_RUNNING;
        context_switch->old_priority = context_switch->old_wait_reason = 0;
    }
    if (context_switch->new_tid == 0)
        context_switch->new_priority = 0;
    KyMap *stacks = &translator->held_stacks;
    HeldStack *held = stacks->count > 0 ? ky_map_remove(stacks, context_switch->new_tid) : NULL;
    ky_perf_emit_owner(translator, event, context_switch->new_tid, held ? held->frames : NULL,
                       held ? held->frame_count : 0);
    if (held)
        free(held);
}

__attribute__((noinline)) static void hold_stack(KyPerfTranslator *translator, uint32_t tid,
                                                 const KyPerfRecord *record)
{
    uint64_t frames[KY_PERF_MAX_FRAMES];
    const size_t count = ky_perf_stack(translator, record, tid, frames);
    HeldStack *held = ky_resize(NULL, 1, sizeof *held + count * sizeof *frames);
    held->frame_count = count;
    memcpy(held->frames, frames, count * sizeof *frames);
    KyMapEntry *entry = ky_map_insert(&translator->held_stacks, tid);
    free(entry->pointer);
    entry->pointer = held;
}

static KyWaitReason wait_reason_of(const KyPerfTranslator *translator, const KyPerfRecord *record,
                                   int64_t state)
{
    if (state & STATE_SLEEPING && record->sample.chain_count == 0)
        return KY_WAIT_USER_REQUEST;
    if (state & STATE_SLEEPING) {
        uint64_t frames[SLEEP_DEPTH];
        const size_t count = ky_perf_record_frames(record, false, frames, SLEEP_DEPTH);
        return ky_kernel_code_holds(&translator->options.tracepoints->kernel_code, KY_CODE_SLEEP,
                                    frames, count)
                   ? KY_WAIT_DELAY
                   : KY_WAIT_USER_REQUEST;
    }
    return state & STATE_STOPPED                                        ? KY_WAIT_SUSPENDED
           : state == 0 || state & (STATE_UNINTERRUPTIBLE | STATE_DEAD) ? KY_WAIT_EXECUTIVE
                                                                        : KY_WAIT_QUEUE;
}

static void add_traced_switch(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const KyTracepoints *fields = translator->options.tracepoints;
    const int64_t state = field(record, fields->old_state) & STATE_ALL;
    const int64_t old_global_tid = field(record, fields->old_tid);
    ky_perf_introduce(translator, record->pid, record->tid);
    const uint32_t old_tid =
        ky_perf_is_real(record->tid) ? record->tid : identify_global(translator, old_global_tid);
    KyEvent event = {.type = KY_EVENT_SWITCH};
    KySwitch *change = &event.context_switch;
    change->old_tid = old_tid;
    change->new_tid = identify_global(translator, field(record, fields->new_tid));
    change->old_priority = ky_task_nt_priority(field(record, fields->old_priority));
    change->new_priority = ky_task_nt_priority(field(record, fields->new_priority));
    change->old_state = state == 0           ? KY_THREAD_READY
                        : state & STATE_DEAD ? KY_THREAD_TERMINATED
                                             : KY_THREAD_WAITING;
    change->old_wait_reason = (uint8_t)wait_reason_of(translator, record, state);
    emit_switch(translator, &event);
    if (state & STATE_DEAD)
        ky_map_remove(&translator->local_tids, (uint64_t)old_global_tid);
    else if (ky_perf_is_real(old_tid) && record->sample.chain_count > 0)
        hold_stack(translator, old_tid, record);
}

/* Without a tracepoint, all that is known of a thread that leaves is whether it could run on. */
void ky_perf_emit_plain_switch(KyPerfTranslator *translator, uint32_t old_tid, uint32_t new_tid,
                               bool is_preempted)
{
    const KyAliveThread *old = ky_map_get(&translator->tasks.alive.threads, old_tid);
    const KyAliveThread *new = ky_map_get(&translator->tasks.alive.threads, new_tid);
    const bool is_waiting = !is_preempted && old;
    const KySwitch change = {new_tid,
                             old_tid,
                             new ? new->priority : KY_PRIORITY_NORMAL,
                             old ? old->priority : KY_PRIORITY_NORMAL,
                             is_preempted ? KY_THREAD_READY
                             : is_waiting ? KY_THREAD_WAITING
                                          : KY_THREAD_TERMINATED,
                             is_waiting ? KY_WAIT_USER_REQUEST : KY_WAIT_EXECUTIVE};
    emit_switch(translator, &(KyEvent){.type = KY_EVENT_SWITCH, .context_switch = change});
}

/* When only some threads are traced, the time between them is given to thread 0. */
static void add_plain_switch(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const bool is_machine_wide = record->type == PERF_RECORD_SWITCH_CPU_WIDE;
    if (is_switch_out(record)) {
        const uint32_t old_tid = identify_running(translator, record, 0);
        ky_perf_emit_plain_switch(
            translator, old_tid,
            is_machine_wide ? identify(translator, record->other.pid, record->other.tid, 0) : 0,
            record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
    } else {
        ky_perf_emit_plain_switch(translator, 0, identify(translator, record->pid, record->tid, 0),
                                  false);
    }
}

/* What a thread sends to a local socket is delivered in a soft interrupt, within its own call. */
static bool is_from_interrupt(const KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const KyTracepoints *tracepoints = translator->options.tracepoints;
    const int64_t flags = field(record, tracepoints->flags);
    if (flags & FLAG_IN_HARDIRQ || !(flags & FLAG_IN_SOFTIRQ))
        return flags & FLAG_IN_HARDIRQ;
    uint64_t frames[SOFTIRQ_DEPTH];
    const size_t count = ky_perf_record_frames(record, false, frames, SOFTIRQ_DEPTH);
    return !ky_perf_is_real(record->tid) ||
           !ky_kernel_code_holds(&tracepoints->kernel_code, KY_CODE_OWN_SOFTIRQ, frames, count);
}

__attribute__((noinline)) static void add_wake_up(KyPerfTranslator *translator,
                                                  const KyPerfRecord *record, KyTraceField tid)
{
    const KyReady ready = {identify_global(translator, field(record, tid)),
                           is_from_interrupt(translator, record)};
    if (!ky_perf_is_real(ready.tid))
        return;
    const uint32_t running_tid = ky_perf_processor(translator)->running_tid;
    const uint32_t waker_tid =
        identify_running(translator, record, running_tid == KY_ID_OUTSIDE ? KY_ID_OUTSIDE : 0);
    emit_with_stack(translator, &(KyEvent){.type = KY_EVENT_READY, .ready = ready}, waker_tid,
                    record);
}

void ky_perf_add_activity(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    const KyTracepoints *tracepoints = translator->options.tracepoints;
    if (record->type != PERF_RECORD_SAMPLE) {
        if (record->type == PERF_RECORD_SWITCH_CPU_WIDE && !is_switch_out(record))
            mend_chain(translator, record);
        else if (!tracepoints)
            add_plain_switch(translator, record);
        return;
    }
    const int64_t id = tracepoint_id(translator, record);
    if (learns_ids(translator) && (id == 0 || id == tracepoints->switch_id))
        mend_chain(translator, record);
    if (id == 0)
        add_sample(translator, record);
    else if (id == tracepoints->switch_id)
        add_traced_switch(translator, record);
    else if (id == tracepoints->waking_id || id == tracepoints->wake_new_id)
        add_wake_up(translator, record,
                    id == tracepoints->waking_id ? tracepoints->waking_tid
                                                 : tracepoints->wake_new_tid);
}
