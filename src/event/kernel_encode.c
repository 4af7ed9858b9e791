/* Writes NT kernel payloads in the versions that Windows 10 writes. */
#include <assert.h>

#include "event/kernel_payload.h"

/* Together these keep any record within KY_RECORD_MAX_BYTES. */
enum { NAME_UNITS = 255, PATH_UNITS = 4096, COMMAND_UNITS = 30000, MAX_FRAMES = 8000 };

enum { KERNEL_EVENT_VERSION = 70 };

/* Some readers fail on a process with no user, so each gets the null SID, S-1-0-0. */
static void write_unknown_user(KyWriter *out)
{
    ky_write_u64(out, 16); /* where the SID is; 0 would mean that there is none */
    ky_write_u64(out, 0);  /* attributes */
    ky_write_u8(out, 1);   /* revision */
    ky_write_u8(out, 1);   /* parts */
    ky_write_zeros(out, 6 + 4);
}

static void write_process(KyWriter *out, KyRecord *record, const KyProcessEvent *process)
{
    ky_set_hook(record, KY_HOOK_PROCESS + process->phase, 4);
    if (process->phase == KY_PHASE_START)
        ky_set_ids(record, process->parent_pid, process->parent_pid);
    else if (process->phase == KY_PHASE_END)
        ky_set_ids(record, process->pid, process->pid);
    ky_write_u64(out, process->key);
    ky_write_u32(out, process->pid);
    ky_write_u32(out, process->parent_pid);
    ky_write_u32(out, 0); /* session */
    ky_write_i32(out, process->exit_code);
    ky_write_zeros(out, 8 + 4); /* page directory, flags */
    write_unknown_user(out);
    ky_write_string(out, process->name, NAME_UNITS);
    ky_write_utf16(out, process->command, COMMAND_UNITS);
    ky_write_zeros(out, 2 + 2); /* package, application */
}

static void write_thread(KyWriter *out, KyRecord *record, const KyThreadEvent *thread)
{
    ky_set_hook(record, KY_HOOK_THREAD + thread->phase, 3);
    ky_set_ids(record, thread->pid, thread->tid);
    ky_write_u32(out, thread->pid);
    ky_write_u32(out, thread->tid);
    ky_write_zeros(out, 7 * 8 + 4); /* stacks, affinity, start, TEB, service tag */
    ky_write_u8(out, thread->priority);
    ky_write_u8(out, 5); /* normal page priority */
    ky_write_u8(out, 2); /* normal I/O priority */
    ky_write_u8(out, 0);
    ky_write_utf16(out, thread->name, NAME_UNITS);
}

static void write_image(KyWriter *out, KyRecord *record, const KyImageEvent *image)
{
    ky_set_hook(record,
                image->phase == KY_PHASE_START ? KY_HOOK_IMAGE_LOAD : KY_HOOK_IMAGE + image->phase,
                3);
    if (image->phase == KY_PHASE_START || image->phase == KY_PHASE_END)
        ky_set_ids(record, image->pid, image->pid);
    ky_write_u64(out, image->base);
    ky_write_u64(out, image->size_bytes);
    ky_write_u32(out, image->pid);
    ky_write_u32(out, image->checksum);
    ky_write_u32(out, image->timestamp);
    ky_write_u32(out, 0);           /* signature */
    ky_write_u64(out, image->base); /* preferred base */
    ky_write_zeros(out, 16);
    ky_write_utf16(out, image->path, PATH_UNITS);
}

static void write_file_name(KyWriter *out, KyRecord *record, const KyFileName *name)
{
    static const uint16_t hooks[] = {
        [KY_PHASE_START] = KY_HOOK_FILE_NAME_CREATED,
        [KY_PHASE_END] = KY_HOOK_FILE_NAME_DELETED,
        [KY_PHASE_RUNDOWN_START] = KY_HOOK_FILE_NAME,
        [KY_PHASE_RUNDOWN_END] = KY_HOOK_FILE_NAME_RUNDOWN,
    };
    ky_set_hook(record, hooks[name->phase], 2);
    ky_write_u64(out, name->key);
    ky_write_utf16(out, name->path, PATH_UNITS);
}

static void write_sample(KyWriter *out, KyRecord *record, const KySample *sample)
{
    ky_set_hook(record, KY_HOOK_SAMPLE, 2);
    ky_write_u64(out, sample->address);
    ky_write_u32(out, sample->tid);
    ky_write_u16(out, 1); /* count */
    ky_write_u8(out, (uint8_t)(sample->in_dpc | sample->in_isr << 1));
    ky_write_u8(out, 0); /* rank */
}

static void write_sampling(KyWriter *out, KyRecord *record, const KySampling *sampling)
{
    ky_set_hook(record, sampling->is_end ? KY_HOOK_SAMPLING_END : KY_HOOK_SAMPLING_START, 3);
    ky_set_ids(record, 0, 0);
    ky_write_u32(out, sampling->source);
    ky_write_u32(out, (uint32_t)(sampling->interval_ns / 100));
    ky_write_u32(out, (uint32_t)(sampling->interval_ns / 100)); /* the interval before */
    ky_write_utf16(out, "Timer", NAME_UNITS);
}

static void write_switch(KyWriter *out, KyRecord *record, const KySwitch *context_switch)
{
    ky_set_hook(record, KY_HOOK_SWITCH, 2);
    ky_write_u32(out, context_switch->new_tid);
    ky_write_u32(out, context_switch->old_tid);
    ky_write_u8(out, context_switch->new_priority);
    ky_write_u8(out, context_switch->old_priority);
    ky_write_u16(out, 0); /* C-state, spare */
    ky_write_u8(out, context_switch->old_wait_reason);
    ky_write_u8(out, 0); /* wait mode */
    ky_write_u8(out, context_switch->old_state);
    ky_write_zeros(out, 1 + 4 + 4); /* ideal processor, wait time, reserved */
}

static void write_stack(KyWriter *out, KyRecord *record, const KyStack *stack)
{
    assert(stack->frame_count > 0);
    ky_set_hook(record, KY_HOOK_STACK, 2);
    ky_write_i64(out, stack->owner_ticks);
    ky_write_u32(out, stack->pid);
    ky_write_u32(out, stack->tid);
    ky_write_bytes(out, stack->frames, KY_MIN(stack->frame_count, MAX_FRAMES) * sizeof(uint64_t));
}

static void write_group_masks(KyWriter *out, KyRecord *record, const KyGroupMasks *masks)
{
    ky_set_hook(record, masks->is_outgoing ? KY_HOOK_OUTGOING_GROUP_MASKS : KY_HOOK_GROUP_MASKS, 2);
    ky_write_bytes(out, masks->masks, sizeof masks->masks);
    ky_write_u32(out, KERNEL_EVENT_VERSION);
}

static void write_cpu_config(KyWriter *out, KyRecord *record, const KyCpuConfig *config)
{
    enum { PAYLOAD_BYTES = 808 };
    ky_set_hook(record, KY_HOOK_CPU_CONFIG, 2);
    ky_set_ids(record, 0, 0);
    ky_write_u32(out, config->megahertz);
    ky_write_u32(out, config->processor_count);
    ky_write_u32(out, config->memory_mib);
    ky_write_u32(out, config->page_bytes);
    ky_write_u32(out, KY_MAX(config->allocation_bytes, config->page_bytes));
    ky_write_utf16_field(out, config->host, KY_CONFIG_NAME_UNITS);
    ky_write_zeros(out, PAYLOAD_BYTES - out->used_bytes);
}

static void write_disk_config(KyWriter *out, KyRecord *record, const KyDiskConfig *config)
{
    /* The geometry that Windows reports for every modern disk. */
    enum { PAYLOAD_BYTES = 568, SECTOR_BYTES = 512, TRACK_SECTORS = 63, CYLINDER_TRACKS = 255 };
    ky_set_hook(record, KY_HOOK_DISK_CONFIG, 2);
    ky_set_ids(record, 0, 0);
    ky_write_u32(out, config->number);
    ky_write_u32(out, SECTOR_BYTES);
    ky_write_u32(out, TRACK_SECTORS);
    ky_write_u32(out, CYLINDER_TRACKS);
    ky_write_u64(out, config->size_bytes / SECTOR_BYTES / TRACK_SECTORS / CYLINDER_TRACKS);
    ky_write_zeros(out, 16); /* SCSI ids */
    ky_write_utf16_field(out, config->model, KY_CONFIG_NAME_UNITS);
    ky_write_zeros(out, PAYLOAD_BYTES - out->used_bytes);
}

static void write_logical_disk(KyWriter *out, KyRecord *record, const KyLogicalDisk *disk)
{
    enum { PAYLOAD_BYTES = 112, PLAIN_PARTITION = 1 };
    ky_set_hook(record, KY_HOOK_LOGICAL_DISK, 2);
    ky_set_ids(record, 0, 0);
    ky_write_u64(out, disk->start_bytes);
    ky_write_u64(out, disk->size_bytes);
    ky_write_u32(out, disk->disk_number);
    ky_write_u32(out, PAYLOAD_BYTES);
    ky_write_u32(out, PLAIN_PARTITION);
    ky_write_utf16_field(out, disk->drive, KY_DRIVE_UNITS);
    ky_write_u32(out, 0);
    ky_write_u32(out, disk->partition_number);
    ky_write_u32(out, disk->cluster_sectors);
    ky_write_u32(out, disk->sector_bytes);
    ky_write_u32(out, 0);
    ky_write_u64(out, disk->free_cluster_count);
    ky_write_u64(out, disk->cluster_count);
    ky_write_utf16_field(out, disk->file_system, KY_FILE_SYSTEM_UNITS);
    ky_write_zeros(out, PAYLOAD_BYTES - out->used_bytes);
}

static void write_payload(KyWriter *out, KyRecord *record, const KyEvent *event)
{
    switch (event->type) {
    case KY_EVENT_PROCESS:
        write_process(out, record, &event->process);
        break;
    case KY_EVENT_THREAD:
        write_thread(out, record, &event->thread);
        break;
    case KY_EVENT_THREAD_NAME:
        ky_set_hook(record, KY_HOOK_THREAD_NAME, 2);
        ky_write_u32(out, event->thread.pid);
        ky_write_u32(out, event->thread.tid);
        ky_write_utf16(out, event->thread.name, NAME_UNITS);
        break;
    case KY_EVENT_IMAGE:
        write_image(out, record, &event->image);
        break;
    case KY_EVENT_FILE_NAME:
        write_file_name(out, record, &event->file_name);
        break;
    case KY_EVENT_SAMPLE:
        write_sample(out, record, &event->sample);
        break;
    case KY_EVENT_SAMPLING:
        write_sampling(out, record, &event->sampling);
        break;
    case KY_EVENT_READY:
        ky_set_hook(record, KY_HOOK_READY, 2);
        ky_write_u32(out, event->ready.tid);
        ky_write_u16(out, 0); /* reason, increment */
        ky_write_u16(out, event->ready.from_dpc);
        break;
    case KY_EVENT_STACK:
        write_stack(out, record, &event->stack);
        break;
    case KY_EVENT_GROUP_MASKS:
        write_group_masks(out, record, &event->group_masks);
        break;
    case KY_EVENT_RUNDOWN_COMPLETE:
        ky_set_hook(record, KY_HOOK_RUNDOWN_COMPLETE, 2);
        break;
    case KY_EVENT_CPU_CONFIG:
        write_cpu_config(out, record, &event->cpu_config);
        break;
    case KY_EVENT_DISK_CONFIG:
        write_disk_config(out, record, &event->disk_config);
        break;
    case KY_EVENT_LOGICAL_DISK:
        write_logical_disk(out, record, event->logical_disk);
        break;
    default:
        if (ky_is_io_type(event->type))
            ky_io_event_write(out, record, event);
        else
            ky_machine_event_write(out, record, event);
    }
}

static inline KyRecord begin_record(const KyEvent *event, const uint8_t *payload)
{
    return (KyRecord){.time_ticks = event->time_ticks,
                      .pid = KY_ID_UNKNOWN,
                      .tid = KY_ID_UNKNOWN,
                      .cpu = event->cpu,
                      .kind = KY_RECORD_KERNEL,
                      .pointer_bytes = 8,
                      .payload = payload};
}

static inline bool put_record(KySink *sink, KyRecord *record, KyWriter payload)
{
    assert(!payload.failed);
    record->payload_bytes = (uint16_t)payload.used_bytes;
    return ky_sink_put(sink, record);
}

__attribute__((noinline)) static bool emit_any(KySink *sink, const KyEvent *event)
{
    uint8_t payload[KY_RECORD_MAX_BYTES];
    KyWriter out = ky_writer(payload, sizeof payload);
    KyRecord record = begin_record(event, payload);
    write_payload(&out, &record, event);
    return put_record(sink, &record, out);
}

/* Switches come in storms. Apart from the rest, they need neither checks nor a large frame. */
bool ky_kernel_event_emit(KySink *sink, const KyEvent *event)
{
    if (event->type != KY_EVENT_SWITCH)
        return emit_any(sink, event);
    uint8_t payload[32];
    KyWriter out = ky_writer(payload, sizeof payload);
    KyRecord record = begin_record(event, payload);
    write_switch(&out, &record, &event->context_switch);
    return put_record(sink, &record, out);
}
