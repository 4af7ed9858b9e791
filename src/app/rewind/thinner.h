/* Passes on records, but of each processor's samples only one in an interval, with its stack.
 *
 * Windows has one sample rate for the whole machine, which a recording may need to be high.
 */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "event/event.h"

typedef struct {
    KySink sink;
    KySink *next;
    int64_t interval_ns, interval_ticks;
    KY_ARRAY(int64_t) due_ticks; /* by processor */
    KyMap kept;                  /* by thread: the time of its last sample that was kept */
    KyMap awaiting_user;         /* threads whose kept stacks have only the kernel's part so far */
    KyArena scratch;
} KyThinner;

void ky_thinner_init(KyThinner *thinner, const KyClock *clock, int64_t interval_ns, KySink *next);
void ky_thinner_clear(KyThinner *thinner);
