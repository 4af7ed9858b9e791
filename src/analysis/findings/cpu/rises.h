/* Finds where a series of CPU use stands out from what is usual for it. */
#pragma once

#include "analysis/findings/cpu/load.h"

/* The least CPU time beyond the usual that is worth a word. */
#define KY_LEAST_EXCESS_NS (200 * KY_NS_PER_MS)

typedef struct {
    const float *cores; /* for each bin; NaN where it is unknown */
    int64_t bin_ns;
    size_t grain_bins; /* how many share one measurement */
    KyBins window;     /* the part to look at */
} KyLoadSeries;

typedef struct {
    KyBins bins;
    double usual, margin; /* in cores; up to their sum, a bin is ordinary */
    double excess;        /* in cores, summed over its bins */
    bool is_long;         /* it fills most of the window, so the usual is what came before it */
} KyRise;

typedef KY_ARRAY(KyRise) KyRises;

/* Adds them. Bursts that come all the time are the usual, and so is the series' own noise. */
void ky_rises_find(const KyLoadSeries *series, KyRises *rises);

/* The least excess that stands out in a range of this length. */
int64_t ky_least_excess_ns(int64_t range_ns);
