#include "capture/checkpoint.h"

#include <string.h>

/* Above the size of any lifetime record without its texts, and of a mapping event. */
enum { RECORD_BYTES = 120, MAPPING_BYTES = 256 };

static size_t thread_bytes(const KyAliveThread *thread)
{
    return RECORD_BYTES + 2 * strlen(thread->name);
}

static size_t image_bytes(const KyAliveImage *image)
{
    return RECORD_BYTES + 2 * strlen(image->path) + (image->start ? MAPPING_BYTES : 0);
}

static size_t process_bytes(const KyAliveProcess *process)
{
    return RECORD_BYTES + strlen(process->name) + 2 * strlen(process->command);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void remove_thread(KyCheckpoint *checkpoint, uint32_t tid)
{
    KyAliveThread *thread = ky_map_remove(&checkpoint->threads, tid);
    if (!thread)
        return;
    KyAliveProcess *process = ky_map_get(&checkpoint->processes, thread->pid);
    if (process)
        ky_map_remove(&process->threads, tid);
    checkpoint->rundown_bytes -= thread_bytes(thread);
    free(thread->name);
    free(thread);
}

static void remove_image(KyCheckpoint *checkpoint, KyAliveProcess *process, size_t index)
{
    KyAliveImage *image = &process->images.items[index];
    checkpoint->rundown_bytes -= image_bytes(image);
    free(image->path);
    free(image->build_id);
    memmove(image, image + 1, (--process->images.count - index) * sizeof *image);
}

static void free_process(KyCheckpoint *checkpoint, KyAliveProcess *process)
{
    if (!process)
        return;
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&process->threads, &position));)
        remove_thread(checkpoint, (uint32_t)entry->key);
    while (process->images.count > 0)
        remove_image(checkpoint, process, process->images.count - 1);
    checkpoint->rundown_bytes -= process_bytes(process);
    ky_map_clear(&process->threads);
    KY_ARRAY_CLEAR(&process->images);
    free(process->name);
    free(process->command);
    free(process);
}

void ky_checkpoint_clear(KyCheckpoint *checkpoint)
{
    KyMap processes = checkpoint->processes;
    checkpoint->processes = (KyMap){0};
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&processes, &position));)
        free_process(checkpoint, entry->pointer);
    ky_map_clear(&processes);
    ky_map_clear(&checkpoint->threads);
    free(checkpoint->mapping.build_id);
    *checkpoint = (KyCheckpoint){0};
}

static void apply_process(KyCheckpoint *checkpoint, const KyProcessEvent *event)
{
    const KyAliveProcess *known = ky_map_get(&checkpoint->processes, event->pid);
    const bool is_rundown = event->phase >= KY_PHASE_RUNDOWN_START;
    if (is_rundown && known && known->key == event->key)
        return;

    KyAliveProcess *process = NULL;
    if (event->phase != KY_PHASE_END) {
        process = KY_NEW(KyAliveProcess);
        *process = (KyAliveProcess){.key = event->key,
                                    .pid = event->pid,
                                    .parent_pid = event->parent_pid,
                                    .name = ky_strdup(or_empty(event->name)),
                                    .command = ky_strdup(or_empty(event->command))};
        checkpoint->rundown_bytes += process_bytes(process);
    }
    free_process(checkpoint, ky_map_remove(&checkpoint->processes, event->pid));
    if (process)
        ky_map_insert(&checkpoint->processes, process->pid)->pointer = process;
}

static void apply_thread(KyCheckpoint *checkpoint, const KyThreadEvent *event, uint16_t cpu)
{
    KyAliveProcess *process = ky_map_get(&checkpoint->processes, event->pid);
    if (event->phase == KY_PHASE_END || !process) {
        remove_thread(checkpoint, event->tid);
        return;
    }
    KyAliveThread *thread = KY_NEW(KyAliveThread);
    *thread = (KyAliveThread){.pid = event->pid,
                              .tid = event->tid,
                              .priority = event->priority,
                              .name = ky_strdup(or_empty(event->name))};
    remove_thread(checkpoint, event->tid);
    ky_map_insert(&checkpoint->threads, thread->tid)->pointer = thread;
    ky_map_insert(&process->threads, thread->tid)->pointer = thread;
    checkpoint->rundown_bytes += thread_bytes(thread);
    for (; thread->tid == 0 && checkpoint->idle_thread_count <= cpu;
         checkpoint->idle_thread_count++)
        checkpoint->rundown_bytes += thread_bytes(thread);
}

static void apply_image(KyCheckpoint *checkpoint, const KyImageEvent *event)
{
    KyAliveProcess *process = ky_map_get(&checkpoint->processes, event->pid);
    if (!process)
        return;
    size_t index = 0;
    while (index < process->images.count && process->images.items[index].base != event->base)
        index++;
    const bool is_known = index < process->images.count;

    if (event->phase != KY_PHASE_END && !(is_known && event->phase != KY_PHASE_START)) {
        KyAliveImage image = {0};
        if (checkpoint->mapping_pid == event->pid && checkpoint->mapping.base == event->base) {
            image = checkpoint->mapping;
            checkpoint->mapping = (KyAliveImage){0};
        }
        image.base = event->base;
        image.size_bytes = event->size_bytes;
        image.checksum = event->checksum;
        image.timestamp = event->timestamp;
        image.path = ky_strdup(or_empty(event->path));
        checkpoint->rundown_bytes += image_bytes(&image);
        KY_ARRAY_PUSH(&process->images, image);
    }
    if (is_known && event->phase <= KY_PHASE_END)
        remove_image(checkpoint, process, index);
}

static void set_name(KyCheckpoint *checkpoint, char **name, const char *value, size_t unit_bytes)
{
    checkpoint->rundown_bytes -= unit_bytes * strlen(*name);
    ky_string_set(name, or_empty(value));
    checkpoint->rundown_bytes += unit_bytes * strlen(*name);
}

bool ky_checkpoint_needs(KyEventType type)
{
    return type == KY_EVENT_PROCESS || type == KY_EVENT_THREAD || type == KY_EVENT_IMAGE ||
           type == KY_EVENT_MAPPING || type == KY_EVENT_THREAD_NAME ||
           type == KY_EVENT_PROCESS_NAME || type == KY_EVENT_GROUP_MASKS ||
           type == KY_EVENT_SAMPLING;
}

void ky_checkpoint_apply(KyCheckpoint *checkpoint, const KyEvent *event)
{
    KyAliveThread *thread;
    KyAliveProcess *process;
    switch (event->type) {
    case KY_EVENT_PROCESS:
        apply_process(checkpoint, &event->process);
        break;
    case KY_EVENT_THREAD:
        apply_thread(checkpoint, &event->thread, event->cpu);
        break;
    case KY_EVENT_IMAGE:
        apply_image(checkpoint, &event->image);
        break;
    case KY_EVENT_MAPPING:
        checkpoint->mapping_pid = event->mapping.pid;
        checkpoint->mapping.base = event->mapping.base;
        checkpoint->mapping.start = event->mapping.start;
        checkpoint->mapping.file_offset = event->mapping.file_offset;
        ky_string_set(&checkpoint->mapping.build_id, event->mapping.build_id);
        break;
    case KY_EVENT_THREAD_NAME:
        thread = ky_map_get(&checkpoint->threads, event->thread.tid);
        if (thread)
            set_name(checkpoint, &thread->name, event->thread.name, 2);
        break;
    case KY_EVENT_PROCESS_NAME:
        process = ky_map_get(&checkpoint->processes, event->process_name.pid);
        if (process)
            set_name(checkpoint, &process->name, event->process_name.name, 1);
        break;
    case KY_EVENT_GROUP_MASKS:
        checkpoint->masks = event->group_masks;
        break;
    case KY_EVENT_SAMPLING:
        checkpoint->sampling = event->sampling;
        break;
    default:
        break;
    }
}

KyEvent ky_alive_process_event(const KyAliveProcess *process, KyPhase phase)
{
    return (KyEvent){.type = KY_EVENT_PROCESS,
                     .process = {phase, process->key, process->pid, process->parent_pid,
                                 KY_EXIT_CODE_UNKNOWN, process->name, process->command}};
}

KyEvent ky_alive_thread_event(const KyAliveThread *thread, KyPhase phase)
{
    return (KyEvent){.type = KY_EVENT_THREAD,
                     .thread = {phase, thread->pid, thread->tid, thread->priority, thread->name}};
}

KyEvent ky_alive_image_event(const KyAliveImage *image, uint32_t pid, KyPhase phase)
{
    return (KyEvent){.type = KY_EVENT_IMAGE,
                     .image = {phase, pid, image->base, image->size_bytes, image->checksum,
                               image->timestamp, image->path}};
}

KyEvent ky_alive_mapping_event(const KyAliveImage *image, uint32_t pid)
{
    return (KyEvent){
        .type = KY_EVENT_MAPPING,
        .mapping = {pid, image->base, image->start, image->file_offset, image->build_id}};
}

static bool emit(KySink *sink, KyEvent event, uint32_t cpu, int64_t time_ticks)
{
    event.cpu = (uint16_t)cpu;
    event.time_ticks = time_ticks;
    return ky_event_emit(sink, &event);
}

bool ky_checkpoint_emit_process(const KyCheckpoint *checkpoint, const KyAliveProcess *process,
                                KyPhase phase, KySink *sink, int64_t time_ticks)
{
    const bool is_start = phase == KY_PHASE_RUNDOWN_START;
    bool is_whole = !is_start || emit(sink, ky_alive_process_event(process, phase), 0, time_ticks);

    KyMapEntry *threads = ky_map_sorted(&process->threads);
    for (size_t i = 0; i < process->threads.count; i++) {
        const uint32_t copy_count = threads[i].key == 0 ? checkpoint->idle_thread_count : 1;
        for (uint32_t cpu = 0; is_whole && cpu < copy_count; cpu++)
            is_whole =
                emit(sink, ky_alive_thread_event(threads[i].pointer, phase), cpu, time_ticks);
    }
    free(threads);

    for (size_t i = 0; is_whole && i < process->images.count; i++) {
        const KyAliveImage *image = &process->images.items[i];
        is_whole = (!is_start || image->start == 0 ||
                    emit(sink, ky_alive_mapping_event(image, process->pid), 0, time_ticks)) &&
                   emit(sink, ky_alive_image_event(image, process->pid, phase), 0, time_ticks);
    }
    return is_whole &&
           (is_start || emit(sink, ky_alive_process_event(process, phase), 0, time_ticks));
}

bool ky_checkpoint_emit(const KyCheckpoint *checkpoint, KyPhase phase, KySink *sink,
                        int64_t time_ticks)
{
    KyMapEntry *processes = ky_map_sorted(&checkpoint->processes);
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < checkpoint->processes.count; i++) {
        is_whole =
            ky_checkpoint_emit_process(checkpoint, processes[i].pointer, phase, sink, time_ticks);
    }
    free(processes);
    return is_whole;
}
