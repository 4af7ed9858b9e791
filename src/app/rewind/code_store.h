/* Keeps the names of generated code for as long as its process may be in a stretch. Any thread may
 * call these.
 */
#pragma once

#include "capture/checkpoint.h"

typedef struct KyCodeStore KyCodeStore;

KyCodeStore *ky_code_store_new(void);
void ky_code_store_free(KyCodeStore *store);

/* Takes a code namer's events. */
KySink *ky_code_store_sink(KyCodeStore *store);

/* Notes which processes are gone by now, and forgets those that were gone by oldest_ticks. Over the
 * limit it forgets the oldest names of the process with the most. Returns the bytes that it holds.
 */
uint64_t ky_code_store_tidy(KyCodeStore *store, const KyCheckpoint *alive, int64_t now_ticks,
                            int64_t oldest_ticks, uint64_t max_bytes);

/* Emits, at to_ticks, the names of the processes that had one of these pids in the range. */
void ky_code_store_emit(KyCodeStore *store, const KyMap *pids, int64_t from_ticks, int64_t to_ticks,
                        KySink *sink);
