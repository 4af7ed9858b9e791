/* What is alive at one point of a stream of events: processes, with their threads and images,
 * and the names of open files.
 *
 * Apply the events in order, and the checkpoint can describe that state again as a rundown, which
 * lets a file stand alone. A zeroed checkpoint is empty. Its members are for reading; any event
 * may move or free them. One thread uses it at a time.
 */
#pragma once

#include "base/map.h"
#include "capture/file_identity.h"

typedef struct {
    uint32_t pid, tid;
    uint8_t priority;
    char *name;
} KyAliveThread;

/* Shared by all images of one file. */
typedef struct {
    KyFileIdentity file;
    uint64_t hash;
    size_t image_count;
    size_t bytes, version_bytes; /* in a rundown: for each image, and once */
} KyAliveIdentity;

typedef struct {
    uint64_t base, size_bytes;
    uint32_t checksum, timestamp;
    char *path;
    uint64_t start, file_offset; /* from its mapping; start is 0 if it has none */
    char *build_id;
    KyAliveIdentity *identity; /* NULL if merging gave it none */
} KyAliveImage;

/* Windows may name a thread or an image before its process, or without it. The process is then
 * only a holder for them: it has no name, and a rundown has no record of it. */
typedef enum {
    KY_ORIGIN_DESCRIBED,
    KY_ORIGIN_STARTED_MEMBER,
    KY_ORIGIN_LISTED_MEMBER,
} KyProcessOrigin;

typedef struct {
    KyProcessOrigin origin;
    uint64_t key;
    uint32_t pid, parent_pid;
    char *name, *command;
    KyMap threads; /* by tid; it borrows them */
    KY_ARRAY(KyAliveImage) images;
} KyAliveProcess;

/* They all have tid 0: one for each processor. */
typedef struct {
    uint32_t count;
    bool share_a_processor; /* their records do, as on Windows */

    /* The rundown that is listing them. */
    KyPhase phase;
    uint32_t listed_count;
    uint16_t last_cpu;
} KyIdleThreads;

typedef struct {
    KyMap processes, threads; /* by pid and by tid */
    KyMap identities;         /* by hash */
    KyMap file_names;         /* paths, by key */
    KyIdleThreads idle;
    KyGroupMasks masks; /* the last that recorded anything */
    KySampling sampling;

    /* An image's mapping or identity comes first, and waits here. */
    uint32_t mapping_pid;
    KyAliveImage mapping;
    KyFileIdentity identity;

    const KyMap *imaged_pids; /* optional and borrowed: a rundown has the images of only these */

    size_t rundown_bytes; /* no rundown takes more in a file, its file names included */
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
 * They return false if the sink dropped any of it.
 *
 * PerfView gives an identity to every image of the same time. So an identified image gets a tick
 * of its own, and the time moves on; *time_ticks becomes that of the last record. */
bool ky_checkpoint_emit_process(const KyCheckpoint *checkpoint, const KyAliveProcess *process,
                                KyPhase phase, KySink *sink, int64_t time_ticks);
bool ky_checkpoint_emit(const KyCheckpoint *checkpoint, KyPhase phase, KySink *sink,
                        int64_t *time_ticks);
bool ky_checkpoint_emit_file_names(const KyCheckpoint *checkpoint, KyPhase phase, KySink *sink,
                                   int64_t time_ticks);
