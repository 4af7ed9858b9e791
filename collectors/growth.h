/* Which processes are instances of the object `Growing Process`.
 *
 * Every recording has that object, so that it can name a leak. Most processes keep their size, and
 * so cost neither a file to read nor a value to store.
 */
#pragma once

#include "collectors/counter_object.h"

#define KY_GROWING_OBJECT "Growing Process"
#define KY_GROWING_PATH "\\" KY_GROWING_OBJECT "(*)\\*"
#define KY_GROWING_MEANING                                                                         \
    "Each process whose memory in RAM has grown by 2 MiB, or its address space by 16 MiB, since "  \
    "the readings began, as NAME:PID. It joins at an age of half a second, and leaves after ten "  \
    "minutes without a new high. Kymo's own "                                                      \
    "process is left out."

/* A zeroed one is of a process that is not known yet. */
typedef struct {
    bool is_known, is_growing;
    uint64_t resident_bytes, virtual_bytes; /* the lowest, or while it is growing the highest */
    int64_t grew_ns;
} KyGrowth;

typedef struct {
    uint64_t key;
    uint32_t pid;
    const char *name;
    bool is_newborn; /* it started since the reading before, and so grew from nothing */
    int64_t age_ns;
    uint64_t resident_bytes, virtual_bytes;
} KyProcessSize;

/* Updates it, and adds the process to the reading if it is growing. Else returns NULL. */
KyInstance *ky_growth_add(const KyObjectReading *reading, KyGrowth *growth,
                          const KyProcessSize *size, int64_t now_ns);
