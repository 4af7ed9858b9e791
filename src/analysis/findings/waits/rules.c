#include "analysis/findings/waits/stall.h"
#include "analysis/findings/waits/storage_waits.h"

/* Stalls come last, since one may take the place of a wait for storage. */
static void find_waits(KyExamination *examination)
{
    KyScene scene;
    ky_scene_init(&scene, examination);
    ky_find_slow_storage(&scene);
    ky_find_stalls(&scene);
    ky_scene_clear(&scene);
}

const KyRule ky_wait_rules[] = {find_waits, ky_find_slow_storage_in_counters, NULL};
