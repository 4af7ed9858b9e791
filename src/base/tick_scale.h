/* Turns a clock's times into nanoseconds as ky_clock_elapsed_ns() does, but without dividing. */
#pragma once

#include "base/clock.h"

typedef struct {
    KyClock clock;
    uint64_t whole_ns, fraction; /* of a tick; the fraction is in 2^-64 ns, rounded down */
    uint64_t max_ticks;          /* that are far from any limit */
} KyTickScale;

__extension__ typedef unsigned __int128 KyWideProduct;

static inline KyTickScale ky_tick_scale(const KyClock *clock)
{
    const uint64_t frequency = (uint64_t)clock->ticks_per_second;
    const uint64_t whole_ns = KY_NS_PER_SECOND / frequency, rest = KY_NS_PER_SECOND % frequency;
    return (KyTickScale){*clock, whole_ns, (uint64_t)(((KyWideProduct)rest << 64) / frequency),
                         INT64_MAX / 2 / (whole_ns + 1)};
}

static inline int64_t ky_tick_scale_elapsed_ns(const KyTickScale *scale, int64_t time_ticks)
{
    const uint64_t ticks = (uint64_t)time_ticks - (uint64_t)scale->clock.origin_ticks;
    if (time_ticks < scale->clock.origin_ticks || ticks > scale->max_ticks)
        return ky_clock_elapsed_ns(&scale->clock, time_ticks);

    /* This is at most one too low, which shows in the remainder. */
    const uint64_t ns =
        ticks * scale->whole_ns + (uint64_t)((KyWideProduct)ticks * scale->fraction >> 64);
    const uint64_t frequency = (uint64_t)scale->clock.ticks_per_second;
    return (int64_t)(ns + (ticks * KY_NS_PER_SECOND - ns * frequency >= frequency));
}
