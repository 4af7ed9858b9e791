#include "analysis/findings/cpu/spikes.h"

/* These rules all read one load, and settle among themselves which of them tells of a cause. */
static void examine_processors(KyExamination *examination)
{
    KyLoad load;
    ky_load_init(&load, examination);
    if (load.bin_count > 0) {
        KySpikes spikes = ky_spikes_find(&load);
        ky_find_cpu_spikes(&load, &spikes);
        ky_spikes_clear(&spikes);
    }
    ky_load_clear(&load);
}

const KyRule ky_cpu_rules[] = {examine_processors, NULL};
