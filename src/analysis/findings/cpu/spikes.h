/* The spikes of the examined range, and the rules of this folder, which share them. */
#pragma once

#include "analysis/findings/cpu/culprit.h"

enum { KY_MOST_OF_A_KIND = 3 };

typedef struct {
    KyBins bins;      /* all of it, also outside the range */
    KyLifetime times; /* within the range */
    int64_t excess_ns;
    double cores, usual_cores; /* the culprit's */
    KyCulprit culprit;
    bool is_backdrop;  /* it lasts for most of the trace, or far beyond the range */
    bool is_new_usual; /* it began early and never ended */
    bool is_told;      /* another finding has it */
} KySpike;

typedef KY_ARRAY(KySpike) KySpikes;

/* The greatest excess first. */
KySpikes ky_spikes_find(const KyLoad *load);
void ky_spikes_clear(KySpikes *spikes);

/* In the order in which they must run, from the most specific cause to the least. The first marks
 * the threads that it explains, and runs before spikes are looked for. */
void ky_find_throttling(KyLoad *load);
void ky_find_too_few_cores(const KyLoad *load, KySpikes *spikes);
void ky_find_saturated_threads(const KyLoad *load, KySpikes *spikes);
void ky_find_cpu_spikes(const KyLoad *load, KySpikes *spikes);

/* For what the machine's total has and polls lack. */
void ky_find_unpolled_spike(const KyLoad *load);

/* For a trace that tells no thread's CPU time. */
void ky_find_in_counters(KyExamination *examination);
