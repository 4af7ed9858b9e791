#include "analysis/findings/waits/habits.h"

enum { RHYTHM_WAITS = 12 };

static void add_length(KyLengths *lengths, int64_t length_ns)
{
    lengths->items[lengths->count++] = length_ns;
    lengths->total_ns += length_ns;
}

static int compare_lengths(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int64_t quartile_ns(KyLengths *lengths, size_t quarter_count)
{
    if (lengths->count == 0)
        return 0;
    qsort(lengths->items, lengths->count, sizeof *lengths->items, compare_lengths);
    return lengths->items[(lengths->count - 1) * quarter_count / 4];
}

bool ky_wait_is_habit(const KyWait *wait)
{
    return wait->kind >= KY_WAIT_IS_SLEEP && wait->run->kind != KY_RUN_AWAITED &&
           (wait->run->wait_reason != KY_WAIT_UNKNOWN || wait->run->span.stack != KY_NONE);
}

static size_t add_habits(KyScene *scene, const KyWait *wait, uint32_t partner, int step,
                         KyHabits *habits)
{
    const int64_t first = scene->first_run[wait->thread], end = scene->first_run[wait->thread + 1];
    size_t count = 0;
    int64_t at = (int64_t)wait->position + step;
    for (int i = 0; i < KY_MAX_SCAN_COUNT && count < KY_NEIGHBOUR_COUNT && at >= first && at < end;
         i++, at += step) {
        const KyWait other = ky_scene_wait(scene, (uint32_t)at);
        if (!ky_wait_is_habit(&other))
            continue;
        if (count++ == 0 && step < 0)
            habits->last_cycle_ns = other.from_ns;
        const bool is_here = other.run->span.stack == wait->run->span.stack &&
                             other.run->wait_reason == wait->run->wait_reason;
        add_length(is_here ? &habits->here : &habits->elsewhere, ky_wait_ns(&other));
        if (ky_wait_ns(&other) >= KY_NS_PER_MS / 2)
            add_length(&habits->all, ky_wait_ns(&other));
        habits->timeout_count += is_here && other.waker == KY_NONE;
        habits->own_count += other.waker != partner;
        habits->sleep_count += other.kind == KY_WAIT_IS_SLEEP;
    }
    return count;
}

void ky_habits_find(KyScene *scene, const KyWait *wait, uint32_t partner, KyHabits *habits)
{
    *habits = (KyHabits){.last_cycle_ns = wait->from_ns};
    habits->before_count = add_habits(scene, wait, partner, -1, habits);
    habits->after_count = add_habits(scene, wait, partner, 1, habits);
}

bool ky_habits_are_own(const KyHabits *habits)
{
    return habits->own_count * 4 > habits->before_count + habits->after_count;
}

bool ky_habits_rest_here(KyHabits *habits)
{
    const int64_t here_ns = quartile_ns(&habits->here, 2) * (int64_t)habits->here.count;
    return habits->elsewhere.count == 0 || (habits->here.count >= habits->elsewhere.count / 2 &&
                                            here_ns * 2 >= habits->elsewhere.total_ns);
}

int64_t ky_habits_usual_ns(KyHabits *habits)
{
    const int64_t here_ns = quartile_ns(&habits->here, 3), all_ns = quartile_ns(&habits->all, 3);
    if (habits->all.count < KY_FEW_WAITS - 1)
        return habits->here.count > 0 ? here_ns : 0;
    return habits->here.count >= KY_FEW_WAITS ? KY_MIN(here_ns, all_ns) : all_ns;
}

bool ky_habits_have_rhythm(KyHabits *habits)
{
    const int64_t low_ns = quartile_ns(&habits->all, 1), high_ns = quartile_ns(&habits->all, 3);
    return habits->before_count >= RHYTHM_WAITS && habits->all.count >= RHYTHM_WAITS &&
           high_ns <= low_ns + low_ns / 4;
}
