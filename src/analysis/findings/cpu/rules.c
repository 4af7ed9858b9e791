#include "analysis/findings/cpu/spikes.h"

/* These rules all read one load, and settle among themselves which of them tells of a cause. */
static void examine_processors(KyExamination *examination)
{
    KyLoad load;
    ky_load_init(&load, examination);
    ky_find_throttling(&load);
    if (load.bin_count > 0) {
        KySpikes spikes = ky_spikes_find(&load);
        ky_find_too_few_cores(&load, &spikes);
        ky_find_saturated_threads(&load, &spikes);
        ky_find_cpu_spikes(&load, &spikes);
        ky_find_unpolled_spike(&load);
        ky_spikes_clear(&spikes);
    } else {
        ky_find_in_counters(examination);
    }
    ky_load_clear(&load);
}

const KyRule ky_cpu_rules[] = {examine_processors, NULL};
