/* The scheduler's tracepoints: their ids and the places of their fields, as this kernel has them.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t offset, bytes;
} KyTraceField;

typedef struct {
    uint16_t switch_id, waking_id, wake_new_id;
    KyTraceField type, flags; /* common to all */
    KyTraceField old_tid, old_priority, old_state, new_tid, new_priority;
    KyTraceField waking_tid, wake_new_tid;
} KyTracepoints;

/* If tracefs is not mounted, this makes a mount that only this call can see. On failure errno says
 * why. */
bool ky_tracepoints_load(KyTracepoints *tracepoints);

/* Fields of 4 and 8 bytes are signed. 0 if the field is not within the bytes. */
int64_t ky_trace_field_value(KyTraceField field, const uint8_t *raw, size_t raw_bytes);
