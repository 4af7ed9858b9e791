#include "recorder/frame_watch.h"

#include "event/fields.h"

/* Forgetting costs only time, since the namer too knows what it has been asked. */
enum { MAX_SEEN_COUNT = 1 << 18 };

void ky_frame_watch_clear(KyFrameWatch *watch)
{
    ky_map_clear(&watch->seen);
    ky_map_clear(&watch->generations);
}

void ky_frame_watch_forget(KyFrameWatch *watch)
{
    ky_map_clear(&watch->seen);
}

bool ky_frame_watch_needs(KyEventType type)
{
    return type == KY_EVENT_SAMPLE || type == KY_EVENT_STACK || type == KY_EVENT_INTERRUPT;
}

static bool is_new(KyFrameWatch *watch, uint64_t generation, uint64_t value)
{
    if (watch->seen.count >= MAX_SEEN_COUNT)
        ky_map_clear(&watch->seen);
    const uint64_t parts[] = {generation, value};
    return ky_map_insert(&watch->seen, ky_hash_bytes(parts, sizeof parts))->number++ == 0;
}

static uint64_t code_start(const KyAliveImage *image)
{
    return image->start != 0 ? image->start : image->base;
}

/* Where images overlap, the later one has covered the earlier. */
static const KyAliveImage *find_image(const KyAliveProcess *process, uint64_t address)
{
    for (size_t i = process ? process->images.count : 0; i-- > 0;) {
        const KyAliveImage *image = &process->images.items[i];
        if (address >= code_start(image) && address - image->base < image->size_bytes)
            return image;
    }
    return NULL;
}

static void ask_in_image(KyAddressTaker *namer, const KyAliveImage *image, uint64_t address)
{
    KyModuleIdentity pdb;
    KyModuleId module = {.path = image->path,
                         .identity = image->build_id ? image->build_id : "",
                         .is_pe = image->start == 0,
                         .pdb_path = "",
                         .timestamp = image->timestamp,
                         .checksum = image->checksum,
                         .size_bytes = image->size_bytes};
    for (size_t i = 0; image->identity && i < image->identity->file.event_count; i++) {
        const KyEvent *event = &image->identity->file.events[i];
        if (event->type == KY_EVENT_IMAGE_ID) {
            module.timestamp = event->image_id.timestamp;
        } else if (event->type == KY_EVENT_PDB_ID) {
            pdb = ky_pdb_identity(event->pdb_id.guid.bytes, event->pdb_id.age);
            module.identity = pdb.text;
            module.pdb_path = event->pdb_id.path;
        }
    }
    namer->ask(namer, &module, address - code_start(image) + image->file_offset);
}

static void add_frames(KyFrameWatch *watch, uint32_t pid, int64_t time_ticks,
                       const uint64_t *frames, size_t count, const KyCheckpoint *checkpoint,
                       KyAddressTaker *namer)
{
    KyMapEntry *entry = ky_map_insert(&watch->generations, pid);
    if (entry->number == 0)
        entry->number = ++watch->last_generation;
    const uint64_t generation = entry->number;
    if (count > 1 && !is_new(watch, generation, ky_hash_bytes(frames, count * sizeof *frames)))
        return;

    const KyAliveProcess *process = ky_map_get(&checkpoint->processes, pid);
    for (size_t i = 0; i < count; i++) {
        const uint64_t address = frames[i] - ky_frame_is_return(frames, i);
        const bool is_kernels = ky_address_is_kernels(address);
        if (frames[i] <= KY_FRAME_TRUNCATED || !is_new(watch, is_kernels ? 0 : generation, address))
            continue;
        const KyAliveImage *image =
            find_image(is_kernels ? ky_map_get(&checkpoint->processes, 0) : process, frames[i]);
        if (image)
            ask_in_image(namer, image, address);
        else if (process && pid != 0 && !is_kernels)
            ky_code_namer_ask(namer->codes, pid, time_ticks, address);
    }
}

void ky_frame_watch_add(KyFrameWatch *watch, const KyEvent *event, const KyCheckpoint *checkpoint,
                        KyAddressTaker *namer)
{
    if (event->type == KY_EVENT_PROCESS)
        ky_code_namer_follow(namer->codes, &event->process, event->time_ticks);
    if (event->type == KY_EVENT_IMAGE || event->type == KY_EVENT_PROCESS) {
        ky_map_remove(&watch->generations,
                      event->type == KY_EVENT_IMAGE ? event->image.pid : event->process.pid);
    } else if (event->type == KY_EVENT_SAMPLE) {
        const KyAliveThread *thread = ky_map_get(&checkpoint->threads, event->sample.tid);
        add_frames(watch, thread ? thread->pid : 0, event->time_ticks, &event->sample.address, 1,
                   checkpoint, namer);
    } else if (event->type == KY_EVENT_INTERRUPT) {
        if (ky_address_is_kernels(event->interrupt.routine))
            add_frames(watch, 0, event->time_ticks, &event->interrupt.routine, 1, checkpoint,
                       namer);
    } else if (event->type == KY_EVENT_STACK && event->stack.frame_count > 0) {
        const KyStack *stack = &event->stack;
        if (watch->own_pid == 0 || stack->pid != watch->own_pid) {
            watch->stack_count++;
            watch->truncated_count += stack->frames[stack->frame_count - 1] == KY_FRAME_TRUNCATED;
        }
        add_frames(watch, stack->pid, event->time_ticks, stack->frames, stack->frame_count,
                   checkpoint, namer);
    }
}

void ky_frame_watch_add_record(KyFrameWatch *watch, const KyRecord *record, KyArena *scratch,
                               const KyCheckpoint *checkpoint, KyAddressTaker *namer)
{
    if (record->extended_bytes == 0)
        return;
    ky_arena_reset(scratch);
    const KyRecordStack stack = ky_record_stack(record, scratch);
    if (stack.frame_count > 0)
        add_frames(watch, record->pid, record->time_ticks, stack.frames, stack.frame_count,
                   checkpoint, namer);
}

char *ky_truncation_warning(uint64_t truncated_count, uint64_t stack_count)
{
    enum { TOLERATED_PERCENT = 5, TOLERATED_COUNT = 10 };
    if (truncated_count <= TOLERATED_COUNT ||
        truncated_count * 100 <= stack_count * TOLERATED_PERCENT)
        return NULL;
    return ky_strdup_printf(
        "%u%% of the stacks could not be unwound to their start, and begin with "
        "[truncated]. Build such code with unwind tables or frame pointers "
        "(-fasynchronous-unwind-tables, -fno-omit-frame-pointer); for very deep "
        "stacks use frame pointers and --stacks frame-pointer.",
        (unsigned)(truncated_count * 100 / stack_count));
}
