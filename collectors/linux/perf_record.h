/* Parses the records that the kernel puts in a perf buffer. It makes no OS calls.
 *
 * Every event is opened with KY_PERF_SAMPLE_TYPE and sample_id_all, so all share one layout. Some
 * add KY_PERF_COPY_TYPE, which comes at the end of a sample.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "symbols/elf_identity.h"

#define KY_PERF_SAMPLE_TYPE                                                                        \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | \
     PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)
#define KY_PERF_COPY_TYPE (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

/* The room that is reserved for a copy is a multiple of this. */
enum { KY_PERF_COPY_UNIT_BYTES = 1024 };

/* The id of a task that is finishing after it was reaped. */
#define KY_PERF_ID_GONE UINT32_MAX

/* Mapped memory, mostly code, as perf and /proc/PID/maps both report it. */
typedef struct {
    uint64_t start, size_bytes, file_offset;
    const char *path;
    KyElfIdentity identity;

    /* The kernel gives these if it gives no build id; the generation only through perf. */
    uint64_t device, inode;
    uint32_t generation;
} KyCodeRange;

/* Pointers borrow from the bytes. */
typedef struct {
    uint32_t type; /* PERF_RECORD_... */
    uint16_t misc;
    uint64_t time_ns;
    uint32_t pid, tid; /* of the task that it is about; 0 for idle and outside the namespace */
    union {
        struct {
            uint64_t address;
            const uint8_t *chain; /* 64-bit frames among PERF_CONTEXT_ markers */
            size_t chain_count;
            const uint8_t *raw; /* a tracepoint's fields */
            size_t raw_bytes;
            uint64_t abi;             /* PERF_SAMPLE_REGS_ABI_...; with NONE there is no copy */
            const uint8_t *registers; /* those of KY_SAMPLED_REGISTERS */
            const uint8_t *stack;     /* NULL if no room was reserved for it */
            size_t stack_bytes;       /* as far as it is filled */
            bool has_copy;            /* one was asked for, if only of no bytes */
            bool is_fault;
            uint64_t fault_address;
        } sample;
        struct {
            uint32_t pid, tid;
        } other; /* the parent of a fork, or the other side of a switch */
        const char *name;
        KyCodeRange code;
        uint64_t lost_count;
    };
} KyPerfRecord;

/* Takes one whole record, header included. Returns false if it does not fit its layout. */
bool ky_perf_record_parse(const void *data, size_t bytes, KyPerfRecord *record);

static inline bool ky_perf_record_is_in_kernel(const KyPerfRecord *record)
{
    return (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

/* Fills `frames` from the user's or the kernel's part of a sample's chain, innermost first, and
 * returns how many there are. */
size_t ky_perf_record_frames(const KyPerfRecord *record, bool of_user, uint64_t *frames,
                             size_t max_count);
