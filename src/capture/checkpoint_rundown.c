/* Describes what a checkpoint holds as events again. */
#include "capture/checkpoint.h"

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

typedef struct {
    const KyCheckpoint *checkpoint;
    KyPhase phase;
    KySink *sink;
    int64_t time_ticks;
    bool is_tick_taken;  /* by an identified image, so no other image may have it */
    KyMap told_versions; /* by the identity's hash */
} Rundown;

static bool emit(const Rundown *rundown, KyEvent event, uint32_t cpu)
{
    event.cpu = (uint16_t)cpu;
    event.time_ticks = rundown->time_ticks;
    return ky_event_emit(rundown->sink, &event);
}

static bool emit_threads(const Rundown *rundown, const KyAliveProcess *process)
{
    const KyIdleThreads *idle = &rundown->checkpoint->idle;
    KyMapEntry *threads = ky_map_sorted(&process->threads);
    bool is_whole = true;
    for (size_t i = 0; i < process->threads.count; i++) {
        const KyEvent event = ky_alive_thread_event(threads[i].pointer, rundown->phase);
        for (uint32_t copy = 0; is_whole && copy < (threads[i].key == 0 ? idle->count : 1); copy++)
            is_whole = emit(rundown, event, idle->share_a_processor ? 0 : copy);
    }
    free(threads);
    return is_whole;
}

/* By its end a file has had each version once, which is all that real files have. */
static bool emit_identity(Rundown *rundown, const KyAliveIdentity *shared, const KyEvent *image)
{
    const bool owes_version = rundown->phase == KY_PHASE_RUNDOWN_START &&
                              ky_map_insert(&rundown->told_versions, shared->hash)->number++ == 0;
    return (!owes_version || ky_file_identity_emit_version(&shared->file, image, rundown->sink)) &&
           ky_file_identity_emit(&shared->file, image, rundown->sink);
}

static bool emit_image(Rundown *rundown, const KyAliveImage *image, uint32_t pid)
{
    rundown->time_ticks += image->identity || rundown->is_tick_taken;
    rundown->is_tick_taken = image->identity != NULL;
    KyEvent event = ky_alive_image_event(image, pid, rundown->phase);
    event.time_ticks = rundown->time_ticks;
    const bool has_mapping = rundown->phase == KY_PHASE_RUNDOWN_START && image->start != 0;
    return (!has_mapping || emit(rundown, ky_alive_mapping_event(image, pid), 0)) &&
           (!image->identity || emit_identity(rundown, image->identity, &event)) &&
           emit(rundown, event, 0);
}

static bool emit_process(Rundown *rundown, const KyAliveProcess *process)
{
    const KyEvent event = ky_alive_process_event(process, rundown->phase);
    const bool is_start = rundown->phase == KY_PHASE_RUNDOWN_START;
    const bool is_described = process->origin == KY_ORIGIN_DESCRIBED;
    bool is_whole =
        (!is_start || !is_described || emit(rundown, event, 0)) && emit_threads(rundown, process);
    const KyMap *imaged_pids = rundown->checkpoint->imaged_pids;
    const bool has_images = !imaged_pids || ky_map_find(imaged_pids, process->pid);
    for (size_t i = 0; is_whole && has_images && i < process->images.count; i++)
        is_whole = emit_image(rundown, &process->images.items[i], process->pid);
    return is_whole && (is_start || !is_described || emit(rundown, event, 0));
}

bool ky_checkpoint_emit_process(const KyCheckpoint *checkpoint, const KyAliveProcess *process,
                                KyPhase phase, KySink *sink, int64_t time_ticks)
{
    Rundown rundown = {checkpoint, phase, sink, .time_ticks = time_ticks};
    const bool is_whole = emit_process(&rundown, process);
    ky_map_clear(&rundown.told_versions);
    return is_whole;
}

bool ky_checkpoint_emit(const KyCheckpoint *checkpoint, KyPhase phase, KySink *sink,
                        int64_t *time_ticks)
{
    /* The last image before the rundown may have been identified at this very tick. */
    Rundown rundown = {checkpoint, phase, sink, *time_ticks,
                       .is_tick_taken = checkpoint->identities.count > 0};
    KyMapEntry *processes = ky_map_sorted(&checkpoint->processes);
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < checkpoint->processes.count; i++)
        is_whole = emit_process(&rundown, processes[i].pointer);
    free(processes);
    ky_map_clear(&rundown.told_versions);
    *time_ticks = rundown.time_ticks;
    return is_whole;
}

bool ky_checkpoint_emit_file_names(const KyCheckpoint *checkpoint, KyPhase phase, KySink *sink,
                                   int64_t time_ticks)
{
    KyMapEntry *names = ky_map_sorted(&checkpoint->file_names);
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < checkpoint->file_names.count; i++) {
        is_whole =
            ky_event_emit(sink, &(KyEvent){.type = KY_EVENT_FILE_NAME,
                                           .time_ticks = time_ticks,
                                           .file_name = {phase, names[i].key, names[i].pointer}});
    }
    free(names);
    return is_whole;
}
