/* Follows a file's samples, stacks and interrupts, and asks a namer for each address that is new in
 * it. A zeroed watch is ready.
 */
#pragma once

#include "capture/checkpoint.h"
#include "recorder/namer.h"

typedef struct {
    KyMap seen;        /* hashes of stacks and addresses, with their process and its generation */
    KyMap generations; /* by pid: it changes with the process's images */
    uint64_t last_generation;
    uint32_t own_pid; /* optional: its stacks are not counted, since no user can mend them */
    uint64_t stack_count, truncated_count;
} KyFrameWatch;

void ky_frame_watch_clear(KyFrameWatch *watch);

/* Has every address asked for again when it is next seen. */
void ky_frame_watch_forget(KyFrameWatch *watch);

bool ky_frame_watch_needs(KyEventType type);

/* The checkpoint has had the event already. */
void ky_frame_watch_add(KyFrameWatch *watch, const KyEvent *event, const KyCheckpoint *checkpoint,
                        KyAddressTaker *namer);

/* For a record of no known type, which may carry its stack with it. It resets the arena. */
void ky_frame_watch_add_record(KyFrameWatch *watch, const KyRecord *record, KyArena *scratch,
                               const KyCheckpoint *checkpoint, KyAddressTaker *namer);

/* A sentence with the remedy if too many stacks are truncated, or NULL. The caller frees it. */
char *ky_truncation_warning(uint64_t truncated_count, uint64_t stack_count);
