/* It goes by the floor: at each time, the least that is held from then on. A sawtooth's floor is
 * flat, and a leak's rises whatever happens above it.
 */
#include "analysis/findings/work/rise.h"

#include <math.h>

#define NOISE 0.02       /* of the growth */
#define LEAST_PACE 0.3   /* of the mean rate, in each part of a rise */
#define LONGEST_TAIL 0.3 /* of its length: how long it may be flat at the end */
#define SHORTEST_NS KY_NS_PER_SECOND

enum { PART_COUNT = 3, LEAST_LEVELS = 3, WIDENED_LEVELS = 5, TRIED_STARTS = 4 };

static double rate_between(const KyLevel *floor, size_t first, size_t last)
{
    return (floor[last].bytes - floor[first].bytes) /
           (double)KY_MAX(floor[last].time_ns - floor[first].time_ns, 1);
}

static bool keeps_pace(const KyLevel *floor, size_t first, size_t last)
{
    const size_t step_count = last - first, part_count = KY_MIN(step_count, PART_COUNT);
    for (size_t i = 0; i < part_count; i++) {
        if (rate_between(floor, first + step_count * i / part_count,
                         first + step_count * (i + 1) / part_count) <
            LEAST_PACE * rate_between(floor, first, last))
            return false;
    }
    return true;
}

/* `may_be_short` allows two steps, where the readings have no more. */
static bool rises_from(const KyLevel *floor, size_t first, size_t count, bool may_be_short,
                       KyRise *rise)
{
    const double base = floor[first].bytes, top = floor[count - 1].bytes;
    const double noise = NOISE * (top - base);
    if (!(top > base))
        return false;
    size_t last = count - 1;
    while (floor[first + 1].bytes <= base + noise)
        first++;
    while (floor[last - 1].bytes >= top - noise)
        last--;
    const int64_t length_ns = floor[last].time_ns - floor[first].time_ns;
    if (last - first < (may_be_short ? LEAST_LEVELS - 1 : PART_COUNT) || length_ns < SHORTEST_NS ||
        (double)(floor[count - 1].time_ns - floor[last].time_ns) >
            LONGEST_TAIL * (double)length_ns ||
        !keeps_pace(floor, first, last))
        return false;
    /* What was passed over as noise belongs to it after all if it rose too. */
    while (first > 0 &&
           rate_between(floor, first - 1, first) >= rate_between(floor, first, last) / 2 &&
           rate_between(floor, first - 1, first) <= rate_between(floor, first, last) * 2)
        first--;
    while (last + 1 < count &&
           rate_between(floor, last, last + 1) >= rate_between(floor, first, last) / 2)
        last++;
    *rise = (KyRise){floor[first], floor[last], last - first};
    return true;
}

/* The last tooth of a saw rises too, but no higher than those before it. */
static bool sets_new_high(const KyLevels *levels, const KyRise *rise)
{
    for (size_t i = 0; levels->items[i].time_ns < rise->first.time_ns; i++) {
        if (levels->items[i].bytes > rise->last.bytes - ky_rise_bytes(rise) / 2)
            return false;
    }
    return true;
}

bool ky_find_rise(const KyLevels *levels, int64_t from_ns, int64_t to_ns, KyRise *rise)
{
    size_t begin = 0, end = levels->count;
    while (begin + 1 < end && levels->items[begin + 1].time_ns <= from_ns)
        begin++;
    while (end > begin + 1 && levels->items[end - 2].time_ns >= to_ns)
        end--;
    /* A short selection has too few readings to tell by itself. */
    while (end - begin < KY_MIN(levels->count, WIDENED_LEVELS)) {
        end += end < levels->count;
        begin -= begin > 0;
    }
    const size_t count = end - begin;
    if (count < LEAST_LEVELS)
        return false;
    KyLevel *floor = ky_alloc(count, sizeof *floor);
    for (size_t i = count; i-- > 0;) {
        floor[i] = levels->items[begin + i];
        floor[i].bytes = i + 1 < count ? fmin(floor[i].bytes, floor[i + 1].bytes) : floor[i].bytes;
    }
    /* A later start passes over what a program takes as it starts. */
    bool is_found = false;
    for (size_t i = 0; i < TRIED_STARTS && !is_found; i++) {
        const size_t first = i == 0 ? 0 : KY_MAX(count * i / (TRIED_STARTS + 2), 1);
        is_found = rises_from(floor, first, count, levels->count <= LEAST_LEVELS + 1, rise) &&
                   sets_new_high(levels, rise) && rise->first.time_ns < to_ns &&
                   rise->last.time_ns > from_ns;
    }
    free(floor);
    return is_found;
}
