/* The stretches in which threads waited for storage, from the best of what the trace has. No time
 * of a thread is in two of them. Private to this folder. */
#pragma once

#include "analysis/findings/waits/scene.h"

typedef enum { KY_STORAGE_DISK, KY_STORAGE_FSYNC, KY_STORAGE_FAULT } KyStorageKind;
typedef enum { KY_ACCESS_OTHER, KY_ACCESS_READ, KY_ACCESS_WRITE } KyAccess;

typedef struct {
    KyTraceSpan span; /* within the range */
    uint32_t thread;
    uint32_t path;  /* a text, or 0 */
    uint8_t kind;   /* KyStorageKind */
    uint8_t access; /* KyAccess */
    uint8_t rows;   /* KyTraceRowKind: where it is from */
} KyStorageWait;

typedef KY_ARRAY(KyStorageWait) KyStorageWaits;

/* Fills an empty list, in no order. The caller clears it. */
void ky_storage_waits_find(KyScene *scene, KyStorageWaits *waits);

/* The rules `slow-disk`, `slow-fsync` and `hard-faults`: from those, and else from counters. */
void ky_find_slow_storage(KyScene *scene);
void ky_find_slow_storage_in_counters(KyExamination *examination);
