/* NT's records of interrupts, memory, power and marks. */
#include <assert.h>

#include "event/kernel_classes.h"
#include "event/kernel_payload.h"

enum { MARK_BYTES = 16000, HEAP_SOURCE_MAIN_PATH = 3, GROUP_PROCESSORS = 64 };

KyEventType ky_machine_event_type(int hook, const KyRecord *record)
{
    if (hook == KY_HOOK_MARK)
        return KY_EVENT_MARK;
    if (record->version < 2)
        return KY_EVENT_UNKNOWN;
    switch (hook) {
    case KY_HOOK_ISR:
    case KY_HOOK_MESSAGE_ISR:
    case KY_HOOK_DPC:
    case KY_HOOK_TIMER_DPC:
    case KY_HOOK_THREADED_DPC:
        return KY_EVENT_INTERRUPT;
    case KY_HOOK_VIRTUAL_ALLOCATE:
    case KY_HOOK_VIRTUAL_FREE:
        return KY_EVENT_VIRTUAL_MEMORY;
    case KY_HOOK_HEAP_ALLOCATE:
    case KY_HOOK_HEAP_REALLOCATE:
    case KY_HOOK_HEAP_FREE:
    case KY_HOOK_HEAP_DESTROY:
        return KY_EVENT_HEAP;
    case KY_HOOK_IDLE_ENTER:
    case KY_HOOK_IDLE_EXIT:
        return KY_EVENT_IDLE_STATE;
    case KY_HOOK_SPEED_CHANGE:
        return KY_EVENT_FREQUENCY;
    default:
        return hook >> 8 == KY_HOOK_CPU_CONFIG >> 8 && ky_config_has_facts(record)
                   ? KY_EVENT_CONFIG_FACTS
                   : KY_EVENT_UNKNOWN;
    }
}

bool ky_interrupt_read(const KyRecord *record, KyInterrupt *interrupt)
{
    KyKernelPayload payload = ky_kernel_payload(record, NULL);
    interrupt->kind = payload.hook == KY_HOOK_DPC            ? KY_INTERRUPT_DPC
                      : payload.hook == KY_HOOK_TIMER_DPC    ? KY_INTERRUPT_TIMER_DPC
                      : payload.hook == KY_HOOK_THREADED_DPC ? KY_INTERRUPT_THREADED_DPC
                                                             : KY_INTERRUPT_ISR;
    interrupt->start_ticks = ky_read_i64(&payload.bytes);
    interrupt->routine = ky_payload_pointer(&payload);
    interrupt->vector = 0;
    if (interrupt->kind == KY_INTERRUPT_ISR) {
        ky_read_u8(&payload.bytes); /* whether it was the routine's */
        interrupt->vector = ky_read_u16(&payload.bytes);
    }
    return !payload.bytes.failed;
}

static void write_interrupt(KyWriter *out, KyRecord *record, const KyInterrupt *interrupt)
{
    static const uint16_t hooks[] = {
        [KY_INTERRUPT_ISR] = KY_HOOK_ISR,
        [KY_INTERRUPT_DPC] = KY_HOOK_DPC,
        [KY_INTERRUPT_TIMER_DPC] = KY_HOOK_TIMER_DPC,
        [KY_INTERRUPT_THREADED_DPC] = KY_HOOK_THREADED_DPC,
        [KY_INTERRUPT_HARD] = KY_HOOK_ISR,
        [KY_INTERRUPT_SOFT] = KY_HOOK_DPC,
    };
    ky_set_hook(record, hooks[interrupt->kind], 2);
    ky_write_i64(out, interrupt->start_ticks);
    ky_write_u64(out, interrupt->routine);
    if (hooks[interrupt->kind] == KY_HOOK_ISR) {
        ky_write_u8(out, 1); /* it was the routine's */
        ky_write_u16(out, interrupt->vector);
        ky_write_u8(out, 0);
    }
}

static void read_virtual_memory(KyKernelPayload *payload, uint32_t tid, KyVirtualMemory *memory)
{
    memory->is_free = payload->hook == KY_HOOK_VIRTUAL_FREE;
    memory->tid = tid;
    memory->address = ky_payload_pointer(payload);
    memory->size_bytes = ky_payload_pointer(payload);
    memory->pid = ky_read_u32(&payload->bytes);
    memory->flags = ky_read_u32(&payload->bytes);
}

static void write_virtual_memory(KyWriter *out, KyRecord *record, const KyVirtualMemory *memory)
{
    ky_set_hook(record, memory->is_free ? KY_HOOK_VIRTUAL_FREE : KY_HOOK_VIRTUAL_ALLOCATE, 2);
    ky_set_ids(record, memory->pid, memory->tid);
    ky_write_u64(out, memory->address);
    ky_write_u64(out, memory->size_bytes);
    ky_write_u32(out, memory->pid);
    ky_write_u32(out, memory->flags);
}

static void read_heap(KyKernelPayload *payload, const KyRecord *record, KyHeapEvent *heap)
{
    *heap = (KyHeapEvent){.pid = record->pid, .tid = record->tid};
    heap->heap = ky_payload_pointer(payload);
    switch (payload->hook) {
    case KY_HOOK_HEAP_ALLOCATE:
        heap->op = KY_HEAP_ALLOCATE;
        heap->size_bytes = ky_payload_pointer(payload);
        heap->address = ky_payload_pointer(payload);
        break;
    case KY_HOOK_HEAP_REALLOCATE:
        heap->op = KY_HEAP_REALLOCATE;
        heap->address = ky_payload_pointer(payload);
        heap->old_address = ky_payload_pointer(payload);
        heap->size_bytes = ky_payload_pointer(payload);
        break;
    case KY_HOOK_HEAP_FREE:
        heap->op = KY_HEAP_FREE;
        heap->address = ky_payload_pointer(payload);
        break;
    default:
        heap->op = KY_HEAP_DESTROY;
    }
}

static void write_heap(KyWriter *out, KyRecord *record, const KyHeapEvent *heap)
{
    static const uint16_t hooks[] = {KY_HOOK_HEAP_ALLOCATE, KY_HOOK_HEAP_REALLOCATE,
                                     KY_HOOK_HEAP_FREE, KY_HOOK_HEAP_DESTROY};
    ky_set_hook(record, hooks[heap->op], 2);
    ky_set_ids(record, heap->pid, heap->tid);
    ky_write_u64(out, heap->heap);
    if (heap->op == KY_HEAP_DESTROY)
        return;
    if (heap->op == KY_HEAP_ALLOCATE)
        ky_write_u64(out, heap->size_bytes);
    ky_write_u64(out, heap->address);
    if (heap->op == KY_HEAP_REALLOCATE) {
        ky_write_u64(out, heap->old_address);
        ky_write_u64(out, heap->size_bytes);
        ky_write_u64(out, 0); /* the old size */
    }
    ky_write_u32(out, HEAP_SOURCE_MAIN_PATH);
}

/* The mask is within a group of processors, which the record does not name. */
static void read_frequency(KyReader *bytes, uint16_t cpu, KyFrequency *frequency)
{
    ky_read_u32(bytes); /* by voltage, or by throttling */
    const uint32_t megahertz = ky_read_u32(bytes);
    ky_read_u32(bytes); /* the speed before */
    const bool has_failed = ky_read_i32(bytes) < 0;
    const uint64_t mask = ky_read_u64(bytes);
    *frequency = (KyFrequency){.first_cpu = cpu - cpu % (uint32_t)GROUP_PROCESSORS,
                               .cpu_mask = has_failed ? 0 : mask,
                               .kilohertz = KY_MIN(megahertz, UINT32_MAX / 1000) * 1000};
}

/* Nothing says that a mark ends in a NUL. */
static const char *read_mark(const KyRecord *record, KyArena *scratch)
{
    char *text = ky_arena_alloc(scratch, record->payload_bytes + 1u);
    if (record->payload_bytes > 0)
        memcpy(text, record->payload, record->payload_bytes);
    text[record->payload_bytes] = '\0';
    return text;
}

/* As WPR writes it. */
static void write_mark(KyWriter *out, KyRecord *record, const KyMark *mark)
{
    record->kind = KY_RECORD_CLASSIC;
    record->opcode = KY_HOOK_MARK & 0xFF;
    ky_kernel_class_of(KY_HOOK_MARK >> 8, &record->provider);
    ky_write_string(out, mark->text, MARK_BYTES);
}

void ky_machine_event_read(KyKernelPayload *payload, const KyRecord *record, KyEvent *event)
{
    switch (event->type) {
    case KY_EVENT_VIRTUAL_MEMORY:
        read_virtual_memory(payload, record->tid, &event->virtual_memory);
        break;
    case KY_EVENT_HEAP:
        read_heap(payload, record, &event->heap);
        break;
    case KY_EVENT_IDLE_STATE:
        event->idle_state = (KyIdleState){record->cpu, ky_read_u32(&payload->bytes), ""};
        if (payload->hook == KY_HOOK_IDLE_EXIT)
            event->idle_state.state = KY_IDLE_AWAKE;
        break;
    case KY_EVENT_FREQUENCY:
        read_frequency(&payload->bytes, record->cpu, &event->frequency);
        break;
    case KY_EVENT_MARK:
        event->mark.text = read_mark(record, payload->scratch);
        break;
    default:
        break;
    }
}

void ky_machine_event_write(KyWriter *out, KyRecord *record, const KyEvent *event)
{
    switch (event->type) {
    case KY_EVENT_INTERRUPT:
        write_interrupt(out, record, &event->interrupt);
        break;
    case KY_EVENT_VIRTUAL_MEMORY:
        write_virtual_memory(out, record, &event->virtual_memory);
        break;
    case KY_EVENT_HEAP:
        write_heap(out, record, &event->heap);
        break;
    case KY_EVENT_MARK:
        write_mark(out, record, &event->mark);
        break;
    default:
        assert(!"this event is only ever read");
    }
}
