/* Reads NT kernel payloads. They grow without a change of version, so extra bytes are ignored. */
#include "event/kernel_classes.h"
#include "event/kernel_payload.h"

static KyEventType lifetime_event_type(int hook, uint16_t version)
{
    const int phase = hook & 0xFF;
    if (version < 2 || phase < KY_PHASE_START || phase > KY_PHASE_RUNDOWN_END)
        return KY_EVENT_UNKNOWN;
    return hook - phase == KY_HOOK_PROCESS  ? KY_EVENT_PROCESS
           : hook - phase == KY_HOOK_THREAD ? KY_EVENT_THREAD
           : hook - phase == KY_HOOK_IMAGE  ? KY_EVENT_IMAGE
                                            : KY_EVENT_UNKNOWN;
}

static inline KyEventType type_of(int hook, const KyRecord *record)
{
    switch (hook) {
    case -1:
        return ky_merge_event_type(record);
    case KY_HOOK_SAMPLE:
        return KY_EVENT_SAMPLE;
    case KY_HOOK_SWITCH:
        return KY_EVENT_SWITCH;
    case KY_HOOK_READY:
        return KY_EVENT_READY;
    case KY_HOOK_STACK:
        return KY_EVENT_STACK;
    case KY_HOOK_STACK_KERNEL_KEY:
    case KY_HOOK_STACK_USER_KEY:
        return KY_EVENT_STACK_KEY_USE;
    case KY_HOOK_STACK_KEY_EVICTED:
    case KY_HOOK_STACK_KEY_RUNDOWN:
        return KY_EVENT_STACK_KEY_DEFINITION;
    case KY_HOOK_IMAGE_LOAD:
    case KY_HOOK_IMAGE_LOAD_AS_REPORTED:
        return record->version >= 2 ? KY_EVENT_IMAGE : KY_EVENT_UNKNOWN;
    case KY_HOOK_FILE_NAME:
    case KY_HOOK_FILE_NAME_CREATED:
    case KY_HOOK_FILE_NAME_DELETED:
    case KY_HOOK_FILE_NAME_RUNDOWN:
        return KY_EVENT_FILE_NAME;
    case KY_HOOK_THREAD_NAME:
        return KY_EVENT_THREAD_NAME;
    case KY_HOOK_SAMPLING_START:
    case KY_HOOK_SAMPLING_END:
        return KY_EVENT_SAMPLING;
    case KY_HOOK_GROUP_MASKS:
    case KY_HOOK_OUTGOING_GROUP_MASKS:
        return KY_EVENT_GROUP_MASKS;
    case KY_HOOK_RUNDOWN_COMPLETE:
        return KY_EVENT_RUNDOWN_COMPLETE;
    case KY_HOOK_CPU_CONFIG:
        return KY_EVENT_CPU_CONFIG;
    case KY_HOOK_DISK_CONFIG:
        return KY_EVENT_DISK_CONFIG;
    case KY_HOOK_LOGICAL_DISK:
        return record->version >= 2 ? KY_EVENT_LOGICAL_DISK : KY_EVENT_UNKNOWN;
    default:
        break;
    }
    KyEventType type = lifetime_event_type(hook, record->version);
    if (type == KY_EVENT_UNKNOWN)
        type = ky_machine_event_type(hook, record);
    return type != KY_EVENT_UNKNOWN ? type : ky_io_event_type(hook, record->version);
}

KyEventType ky_kernel_event_type(const KyRecord *record)
{
    return type_of(ky_kernel_hook_of(record), record);
}

static KyPhase phase_of(const KyKernelPayload *payload)
{
    const int opcode = payload->hook & 0xFF;
    return opcode > KY_PHASE_RUNDOWN_END ? KY_PHASE_START : (KyPhase)opcode;
}

/* A user is two pointers and a SID, or just four zero bytes. Some writers zero the pointers and
 * still add the SID, which its revision and the high bytes of its authority give away. */
KyReader ky_read_user(KyReader *bytes, uint8_t pointer_bytes)
{
    KyReader after = *bytes;
    const bool starts_with_zero = ky_read_u32(&after) == 0;
    ky_read_bytes(&after, 2u * pointer_bytes - 4);
    const KyReader sid = after;
    const uint8_t revision = ky_read_u8(&after);
    const uint8_t part_count = ky_read_u8(&after);
    const bool is_sid = ky_read_u32(&after) == 0 && revision == 1;
    ky_read_bytes(&after, 2 + 4u * part_count);
    if (starts_with_zero && (!is_sid || after.failed)) {
        ky_read_u32(bytes);
        return (KyReader){0};
    }
    *bytes = after;
    return sid;
}

static void read_process(KyKernelPayload *payload, KyProcessEvent *process)
{
    KyReader *bytes = &payload->bytes;
    process->phase = phase_of(payload);
    process->key = ky_payload_pointer(payload);
    process->pid = ky_read_u32(bytes);
    process->parent_pid = ky_read_u32(bytes);
    ky_read_u32(bytes); /* session */
    process->exit_code = ky_read_i32(bytes);
    if (payload->version >= 3)
        ky_payload_pointer(payload); /* page directory */
    if (payload->version >= 4)
        ky_read_u32(bytes); /* flags */
    ky_read_user(bytes, payload->pointer_bytes);
    process->name = ky_read_string(bytes);
    process->command = ky_payload_wide(payload);
}

static void read_thread(KyKernelPayload *payload, KyThreadEvent *thread)
{
    KyReader *bytes = &payload->bytes;
    *thread = (KyThreadEvent){.phase = phase_of(payload), .name = ""};
    thread->pid = ky_read_u32(bytes);
    thread->tid = ky_read_u32(bytes);
    if (payload->version < 3)
        return;
    ky_read_bytes(bytes, 7u * payload->pointer_bytes + 4); /* stacks, affinity, start, TEB, tag */
    thread->priority = ky_read_u8(bytes);
    ky_read_bytes(bytes, 3);
    if (bytes->left_bytes >= 2)
        thread->name = ky_read_utf16_field(bytes, bytes->left_bytes / 2, payload->scratch);
}

static void read_image(KyKernelPayload *payload, KyImageEvent *image)
{
    KyReader *bytes = &payload->bytes;
    image->phase = phase_of(payload);
    image->base = ky_payload_pointer(payload);
    image->size_bytes = ky_payload_pointer(payload);
    image->pid = ky_read_u32(bytes);
    image->checksum = ky_read_u32(bytes);
    image->timestamp = ky_read_u32(bytes);
    ky_read_bytes(bytes, 4u + payload->pointer_bytes + 16); /* signature, preferred base, zeros */
    image->path = ky_payload_wide(payload);
}

static void read_file_name(KyKernelPayload *payload, KyFileName *name)
{
    name->phase = payload->hook == KY_HOOK_FILE_NAME_CREATED   ? KY_PHASE_START
                  : payload->hook == KY_HOOK_FILE_NAME_DELETED ? KY_PHASE_END
                  : payload->hook == KY_HOOK_FILE_NAME_RUNDOWN ? KY_PHASE_RUNDOWN_END
                                                               : KY_PHASE_RUNDOWN_START;
    name->key = ky_payload_pointer(payload);
    name->path = ky_payload_wide(payload);
}

static void read_sample(KyKernelPayload *payload, KySample *sample)
{
    sample->address = ky_payload_pointer(payload);
    sample->tid = ky_read_u32(&payload->bytes);
    ky_read_u16(&payload->bytes); /* count */
    const uint8_t flags = ky_read_u8(&payload->bytes);
    sample->in_dpc = flags & 1;
    sample->in_isr = flags & 2;
}

static void read_switch(KyReader *bytes, KySwitch *context_switch)
{
    context_switch->new_tid = ky_read_u32(bytes);
    context_switch->old_tid = ky_read_u32(bytes);
    context_switch->new_priority = ky_read_u8(bytes);
    context_switch->old_priority = ky_read_u8(bytes);
    ky_read_u16(bytes); /* C-state, spare */
    context_switch->old_wait_reason = ky_read_u8(bytes);
    ky_read_u8(bytes); /* wait mode */
    context_switch->old_state = ky_read_u8(bytes);
}

static KyStackPart part_of(const KyStack *stack, uint8_t pointer_bytes)
{
    const uint64_t kernel_start = pointer_bytes == 4 ? 0x80000000 : UINT64_C(0xFFFF000000000000);
    if (stack->frames[0] < kernel_start)
        return KY_STACK_USER_PART;
    return stack->frames[stack->frame_count - 1] >= kernel_start ? KY_STACK_KERNEL_PART
                                                                 : KY_STACK_WHOLE;
}

static const uint64_t *read_frames(KyReader bytes, uint8_t pointer_bytes, size_t count,
                                   KyArena *scratch)
{
    if (pointer_bytes == 8 && (uintptr_t)bytes.at % _Alignof(uint64_t) == 0)
        return (const void *)bytes.at;
    uint64_t *frames = ky_arena_alloc(scratch, count * sizeof *frames);
    for (size_t i = 0; i < count; i++)
        frames[i] = ky_read_pointer(&bytes, pointer_bytes);
    return frames;
}

static void read_stack(KyKernelPayload *payload, KyEventType type, KyStack *stack)
{
    *stack = (KyStack){0};
    if (type != KY_EVENT_STACK_KEY_DEFINITION) {
        stack->owner_ticks = ky_read_i64(&payload->bytes);
        stack->pid = ky_read_u32(&payload->bytes);
        stack->tid = ky_read_u32(&payload->bytes);
    }
    if (type != KY_EVENT_STACK)
        stack->key = ky_payload_pointer(payload);
    if (type == KY_EVENT_STACK_KEY_USE) {
        stack->part =
            payload->hook == KY_HOOK_STACK_KERNEL_KEY ? KY_STACK_KERNEL_PART : KY_STACK_USER_PART;
        return;
    }
    stack->frame_count = payload->bytes.left_bytes / (payload->pointer_bytes == 4 ? 4 : 8);
    stack->frames =
        read_frames(payload->bytes, payload->pointer_bytes, stack->frame_count, payload->scratch);
    if (stack->frame_count > 0)
        stack->part = part_of(stack, payload->pointer_bytes);
}

static void read_cpu_config(KyKernelPayload *payload, KyCpuConfig *config)
{
    KyReader *bytes = &payload->bytes;
    config->megahertz = ky_read_u32(bytes);
    config->processor_count = ky_read_u32(bytes);
    config->memory_mib = ky_read_u32(bytes);
    config->page_bytes = ky_read_u32(bytes);
    config->allocation_bytes = ky_read_u32(bytes);
    config->host = ky_read_utf16_field(bytes, KY_CONFIG_NAME_UNITS, payload->scratch);
}

static void read_disk_config(KyKernelPayload *payload, KyDiskConfig *config)
{
    KyReader *bytes = &payload->bytes;
    config->number = ky_read_u32(bytes);
    config->size_bytes = ky_read_u32(bytes);  /* of a sector */
    config->size_bytes *= ky_read_u32(bytes); /* of a track */
    config->size_bytes *= ky_read_u32(bytes); /* of a cylinder */
    config->size_bytes *= ky_read_u64(bytes);
    ky_read_bytes(bytes, 16); /* SCSI ids */
    config->model = ky_read_utf16_field(bytes, KY_CONFIG_NAME_UNITS, payload->scratch);
}

static const KyLogicalDisk *read_logical_disk(KyKernelPayload *payload)
{
    KyReader *bytes = &payload->bytes;
    KyLogicalDisk *disk = ky_arena_alloc(payload->scratch, sizeof *disk);
    disk->start_bytes = ky_read_u64(bytes);
    disk->size_bytes = ky_read_u64(bytes);
    disk->disk_number = ky_read_u32(bytes);
    ky_read_u64(bytes); /* the record's size, the kind of volume */
    disk->drive = ky_read_utf16_field(bytes, KY_DRIVE_UNITS, payload->scratch);
    ky_read_u32(bytes);
    disk->partition_number = ky_read_u32(bytes);
    disk->cluster_sectors = ky_read_u32(bytes);
    disk->sector_bytes = ky_read_u32(bytes);
    ky_read_u32(bytes);
    disk->free_cluster_count = ky_read_u64(bytes);
    disk->cluster_count = ky_read_u64(bytes);
    disk->file_system = ky_read_utf16_field(bytes, KY_FILE_SYSTEM_UNITS, payload->scratch);
    return disk;
}

__attribute__((noinline)) static bool read_rare(const KyRecord *record, KyArena *scratch,
                                                KyEvent *event)
{
    KyKernelPayload payload = ky_kernel_payload(record, scratch);
    KyReader *bytes = &payload.bytes;
    switch (event->type) {
    case KY_EVENT_PROCESS:
        read_process(&payload, &event->process);
        break;
    case KY_EVENT_THREAD:
        read_thread(&payload, &event->thread);
        break;
    case KY_EVENT_THREAD_NAME:
        event->thread = (KyThreadEvent){.pid = ky_read_u32(bytes)};
        event->thread.tid = ky_read_u32(bytes);
        event->thread.name = ky_payload_wide(&payload);
        break;
    case KY_EVENT_IMAGE:
        read_image(&payload, &event->image);
        break;
    case KY_EVENT_FILE_NAME:
        read_file_name(&payload, &event->file_name);
        break;
    case KY_EVENT_SAMPLING:
        event->sampling.is_end = payload.hook == KY_HOOK_SAMPLING_END;
        event->sampling.source = ky_read_u32(bytes);
        event->sampling.interval_ns = ky_read_u32(bytes) * INT64_C(100);
        break;
    case KY_EVENT_GROUP_MASKS:
        event->group_masks.is_outgoing = payload.hook == KY_HOOK_OUTGOING_GROUP_MASKS;
        ky_read_into(bytes, event->group_masks.masks, sizeof event->group_masks.masks);
        break;
    case KY_EVENT_CPU_CONFIG:
        read_cpu_config(&payload, &event->cpu_config);
        break;
    case KY_EVENT_DISK_CONFIG:
        read_disk_config(&payload, &event->disk_config);
        break;
    case KY_EVENT_LOGICAL_DISK:
        event->logical_disk = read_logical_disk(&payload);
        break;
    case KY_EVENT_CONFIG_FACTS:
        ky_config_facts_read(record, scratch, &event->config);
        break;
    default:
        if (ky_is_io_type(event->type))
            ky_io_event_read(&payload, record, event);
        else
            ky_machine_event_read(&payload, record, event);
    }
    return !bytes->failed;
}

/* Nearly all records are of these few kinds. Apart from the rest, they are read in registers. */
KyEventType ky_kernel_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event)
{
    KyKernelPayload payload = ky_kernel_payload(record, scratch);
    KyReader *bytes = &payload.bytes;
    const KyEventType type = event->type = type_of(payload.hook, record);
    switch (type) {
    case KY_EVENT_UNKNOWN:
        break;
    case KY_EVENT_SAMPLE:
        read_sample(&payload, &event->sample);
        break;
    case KY_EVENT_SWITCH:
        read_switch(bytes, &event->context_switch);
        break;
    case KY_EVENT_READY:
        event->ready.tid = ky_read_u32(bytes);
        ky_read_u16(bytes); /* reason, increment */
        event->ready.from_dpc = ky_read_u8(bytes) & 1;
        break;
    case KY_EVENT_STACK:
    case KY_EVENT_STACK_KEY_USE:
    case KY_EVENT_STACK_KEY_DEFINITION:
        read_stack(&payload, type, &event->stack);
        break;
    case KY_EVENT_INTERRUPT:
        bytes->failed = !ky_interrupt_read(record, &event->interrupt);
        break;
    default:
        bytes->failed = !(payload.hook < 0 ? ky_merge_event_decode(record, scratch, event)
                                           : read_rare(record, scratch, event));
    }
    return event->type = bytes->failed ? KY_EVENT_DAMAGED : type;
}
