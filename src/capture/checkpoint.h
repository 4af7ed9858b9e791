/* What is alive at one point of a stream of events: processes, with their threads and images.
 *
 * Apply the events in order, and the checkpoint can describe that state again as a rundown, which
 * lets a file stand alone. A zeroed checkpoint is empty. Its members are for reading; any event
 * may move or free them. One thread uses it at a time.
 */
#pragma once

#include "base/map.h"
#include "event/event.h"

typedef struct {
    uint32_t pid, tid;
    uint8_t priority;
    char *name;
} KyAliveThread;

typedef struct {
    uint64_t base, size_bytes;
    uint32_t checksum, timestamp;
    char *path;
    uint64_t start, file_offset; /* from its mapping; start is 0 if it has none */
    char *build_id;
} KyAliveImage;

typedef struct {
    uint64_t key;
    uint32_t pid, parent_pid;
    char *name, *command;
    KyMap threads; /* by tid; it borrows them */
    KY_ARRAY(KyAliveImage) images;
} KyAliveProcess;

typedef struct {
    KyMap processes, threads;   /* by pid and by tid */
    uint32_t idle_thread_count; /* they all have tid 0: one for each processor */
    KyGroupMasks masks;
    KySampling sampling;

    /* An image's mapping comes first, and waits here. */
    uint32_t mapping_pid;
    KyAliveImage mapping;

    size_t rundown_bytes; /* no rundown takes more in a file */
} KyCheckpoint;

void ky_checkpoint_clear(KyCheckpoint *checkpoint);

/* Whether events of this type change a checkpoint. */
bool ky_checkpoint_needs(KyEventType type);

/* The event may borrow from the checkpoint. */
void ky_checkpoint_apply(KyCheckpoint *checkpoint, const KyEvent *event);

/* These describe a member as an event. It borrows from the checkpoint, and has no time yet. */
KyEvent ky_alive_process_event(const KyAliveProcess *process, KyPhase phase);
KyEvent ky_alive_thread_event(const KyAliveThread *thread, KyPhase phase);
KyEvent ky_alive_image_event(const KyAliveImage *image, uint32_t pid, KyPhase phase);
KyEvent ky_alive_mapping_event(const KyAliveImage *image, uint32_t pid);

/* Emits the rundown of one process, or of all, in the order that Windows uses for that phase.
 * Returns false if the sink dropped any of it. */
bool ky_checkpoint_emit_process(const KyCheckpoint *checkpoint, const KyAliveProcess *process,
                                KyPhase phase, KySink *sink, int64_t time_ticks);
bool ky_checkpoint_emit(const KyCheckpoint *checkpoint, KyPhase phase, KySink *sink,
                        int64_t time_ticks);
