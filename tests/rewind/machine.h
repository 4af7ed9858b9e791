/* A machine that feeds a tape and a KyLive, with a clock that the test turns. Times are seconds. */
#pragma once

#include "app/rewind/parts.h"

/* One process with one more thread, which has a processor of its own. */
typedef struct {
    uint32_t pid;
    const char *process, *thread;
    double from, to;
    int percent;
    bool is_untraced;
} Load;

typedef struct {
    const Load *loads;
    size_t load_count;
    size_t idle_count, image_count; /* idle processes, and the images of every process */
    size_t frame_count;
    int switches_per_step; /* of each busy processor, while waits are on */
    int births_per_step;   /* of processes that do nothing */

    KyLive *live;
    KyTape *tape;
    KySink *waits; /* NULL while they are off */
    int64_t step;
    uint32_t last_pid;
} Machine;

extern const KyClock machine_clock;

void machine_start_tape(Machine *machine, KyEventScope scope, uint64_t limit_bytes);
void machine_trace_waits(Machine *machine);
void machine_run_until(Machine *machine, double seconds);
void machine_clear(Machine *machine);

int64_t machine_ticks(double seconds);

/* NULL if nothing is known. */
KyStretch *machine_select(Machine *machine, double from, double to);
KyStretch *machine_recent(Machine *machine, double seconds, bool with_stacks);
