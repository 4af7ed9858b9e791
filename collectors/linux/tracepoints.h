/* The ids of tracepoints and the places of their fields, as this kernel has them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"
#include "collectors/linux/kernel_code.h"

typedef struct {
    size_t offset, bytes;
    bool is_indirect; /* it holds the place of its data */
} KyTraceField;

typedef struct KyTracefs KyTracefs;

/* If tracefs is not mounted, this makes a mount that nothing else can see. On failure errno says
 * why. */
KyTracefs *ky_tracefs_open(void);
void ky_tracefs_close(KyTracefs *tracefs); /* accepts NULL */

/* For a process that is about to give up the right to mount: it keeps a way to tracefs open for as
 * long as it lives. Call it before any thread starts. */
void ky_tracefs_hold(void);

/* For a tracepoint such as "irq/softirq_entry", finds the fields up to the first NULL name. Returns
 * its id, or 0 if it or one of them is missing. */
uint16_t ky_tracefs_find(KyTracefs *tracefs, const char *name, const char *const *field_names,
                         KyTraceField *fields, size_t field_count);

/* The scheduler's. */
typedef struct {
    uint16_t switch_id, waking_id, wake_new_id;
    KyTraceField type, flags; /* common to all */
    KyTraceField old_tid, old_priority, old_state, new_tid, new_priority;
    KyTraceField waking_tid, wake_new_tid;
    KyKernelCode kernel_code; /* left for the caller to find */
    uint16_t exit_id;
} KyTracepoints;

/* On failure errno says why. */
bool ky_tracepoints_load(KyTracepoints *tracepoints);

/* Fields of 4 and 8 bytes are signed. 0 if the field is not within the bytes. */
static inline __attribute__((always_inline)) int64_t
ky_trace_field_value(KyTraceField field, const uint8_t *raw, size_t raw_bytes)
{
    if (!raw || field.offset + field.bytes > raw_bytes)
        return 0;
    KyReader reader = ky_reader(raw + field.offset, field.bytes);
    return field.bytes == 4   ? ky_read_i32(&reader)
           : field.bytes == 2 ? ky_read_u16(&reader)
           : field.bytes == 1 ? ky_read_u8(&reader)
                              : ky_read_i64(&reader);
}

/* Of an array or a text, as far as it is within the bytes. */
KyReader ky_trace_field_bytes(KyTraceField field, const uint8_t *raw, size_t raw_bytes);
