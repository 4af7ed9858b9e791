#include "analysis/findings/cpu/rises.h"

#include <math.h>

#define LEAST_RISE 0.25   /* of a core */
#define LOW_QUANTILE 0.15 /* the usual, if most of the window is one rise */
#define LONGEST_DIP_NS (250 * KY_NS_PER_MS)
#define LONGEST_HABIT_GAP_NS (2 * KY_NS_PER_SECOND)
#define LONGEST_HABIT_NS (750 * KY_NS_PER_MS)
#define SHORTEST_LEAD_NS (400 * KY_NS_PER_MS)

enum { TIMES_NOISE = 4, LEAST_BINS = 3, LEAST_HABIT_COUNT = 3, TIMES_HABIT = 3, MANY_BURSTS = 30 };
enum { FEW_READINGS = 12 };

static int compare_floats(const void *a, const void *b)
{
    const float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

/* It sorts them. */
static double quantile(float *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_floats);
    return values[(size_t)(share * (double)(count - 1))];
}

static int64_t length_ns(const KyLoadSeries *series, size_t from, size_t to)
{
    return (int64_t)(to - from) * series->bin_ns;
}

/* A rise reaches the threshold somewhere, and lasts while it stays above half of that. */
static KyRises find_above(const KyLoadSeries *series, double usual, double threshold)
{
    KyRises rises = {0};
    KyRise rise = {.usual = usual, .margin = threshold / 2};
    bool is_high = false;
    size_t dip_count = 0;
    for (size_t bin = series->window.from; bin <= series->window.to; bin++) {
        const double excess = bin < series->window.to ? series->cores[bin] - usual : 0;
        if (excess > rise.margin) {
            rise.bins = (KyBins){rise.excess > 0 ? rise.bins.from : bin, bin + 1};
            rise.excess += excess;
            is_high |= excess >= threshold;
            dip_count = 0;
            continue;
        }
        dip_count += isnan(excess) ? 0 : 1;
        if (bin < series->window.to && length_ns(series, 0, dip_count) <= LONGEST_DIP_NS)
            continue;
        const double mean = rise.excess / (double)KY_MAX(ky_bins_count(rise.bins), 1);
        if (is_high && mean > rise.margin)
            KY_ARRAY_PUSH(&rises, rise);
        rise.excess = 0;
        is_high = false;
    }
    return rises;
}

static bool is_brief(const KyLoadSeries *series, const KyRise *rise)
{
    return KY_MIN(rise->excess, (double)ky_bins_count(rise->bins)) * (double)series->bin_ns <=
           LONGEST_HABIT_NS;
}

/* The excess of a typical burst if they are brief and come all the time, else 0. */
static double find_habit(const KyLoadSeries *series, const KyRises *rises, float *scratch)
{
    if (rises->count < LEAST_HABIT_COUNT)
        return 0;
    int64_t quiet_ns = 0;
    size_t brief_count = 0;
    for (size_t i = 0; i <= rises->count; i++) {
        const int64_t gap_ns =
            length_ns(series, i > 0 ? rises->items[i - 1].bins.to : series->window.from,
                      i < rises->count ? rises->items[i].bins.from : series->window.to);
        quiet_ns += KY_MAX(gap_ns - LONGEST_HABIT_GAP_NS, 0);
        if (i == rises->count)
            break;
        scratch[i] = (float)rises->items[i].excess;
        brief_count += is_brief(series, &rises->items[i]);
    }
    const int64_t window_ns = length_ns(series, series->window.from, series->window.to);
    const int64_t allowed_ns = rises->count < MANY_BURSTS ? window_ns / 20 : window_ns / 4;
    return quiet_ns <= allowed_ns && 2 * brief_count >= rises->count
               ? quantile(scratch, rises->count, 0.6)
               : 0;
}

static void add_short_rises(const KyLoadSeries *series, double usual, double threshold,
                            float *scratch, KyRises *rises)
{
    KyRises found = find_above(series, usual, threshold);
    const double habit = find_habit(series, &found, scratch);
    for (size_t i = 0; i < found.count; i++) {
        const KyRise *rise = &found.items[i];
        if (rise->excess >= TIMES_HABIT * habit &&
            rise->excess * (double)series->bin_ns >= KY_LEAST_EXCESS_NS &&
            ky_bins_count(rise->bins) * 5 <= ky_bins_count(series->window) * 3)
            KY_ARRAY_PUSH(rises, *rise);
    }
    KY_ARRAY_CLEAR(&found);
}

/* For a series that is high for most of the window: in one rise, or in a few with real pauses. What
 * is high from the start was never seen to rise. */
static void add_long_rises(const KyLoadSeries *series, double low, double threshold, KyRises *rises)
{
    KyRises found = find_above(series, low, threshold);
    const size_t window_count = ky_bins_count(series->window);
    size_t high_count = 0;
    for (size_t i = 0; i < found.count; i++)
        high_count += ky_bins_count(found.items[i].bins);
    const bool ends = found.count > 0 && high_count * 4 <= window_count * 3 &&
                      found.items[found.count - 1].bins.to < series->window.to;
    size_t led_bin = series->window.from;
    for (int64_t lead_ns = ends ? SHORTEST_LEAD_NS / 2 : SHORTEST_LEAD_NS;
         lead_ns > 0 && led_bin < series->window.to; led_bin++)
        lead_ns -= isnan(series->cores[led_bin]) ? 0 : series->bin_ns;
    for (size_t i = 0; i < found.count; i++) {
        KyRise rise = found.items[i];
        rise.is_long = ky_bins_count(rise.bins) * 5 >= window_count * 2;
        const bool has_pauses = high_count * 3 <= window_count * 2 && !is_brief(series, &rise);
        if (rise.bins.from >= led_bin && (rise.is_long || has_pauses))
            KY_ARRAY_PUSH(rises, rise);
    }
    KY_ARRAY_CLEAR(&found);
}

void ky_rises_find(const KyLoadSeries *series, KyRises *rises)
{
    float *known = ky_alloc(ky_bins_count(series->window), sizeof *known);
    float *steps = ky_alloc(ky_bins_count(series->window), sizeof *steps);
    size_t count = 0;
    for (size_t bin = series->window.from; bin < series->window.to; bin++) {
        if (!isnan(series->cores[bin]))
            known[count++] = series->cores[bin];
    }
    if (count >= LEAST_BINS) {
        const size_t lag = count > 2 * series->grain_bins ? KY_MAX(series->grain_bins, 1) : 1;
        for (size_t i = lag; i < count; i++)
            steps[i - lag] = fabsf(known[i] - known[i - lag]);

        /* In a few readings, the steps of a spike are most of the steps. */
        const double noise = count / lag < FEW_READINGS ? 0 : quantile(steps, count - lag, 0.5);
        const double threshold = KY_MAX(LEAST_RISE, TIMES_NOISE * noise);
        const double median = quantile(known, count, 0.5);
        const double low = quantile(known, count, LOW_QUANTILE);
        add_short_rises(series, median, threshold, steps, rises);
        if (median - low > threshold / 2)
            add_long_rises(series, low, threshold, rises);
    }
    free(known);
    free(steps);
}

int64_t ky_least_excess_ns(int64_t range_ns)
{
    if (range_ns < 3 * KY_LEAST_EXCESS_NS)
        return range_ns / 3;
    return KY_MIN(KY_MAX(KY_LEAST_EXCESS_NS, range_ns / 300), 5 * KY_LEAST_EXCESS_NS);
}
