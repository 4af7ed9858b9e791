#include "analysis/findings/waits/stall.h"

static void find_waits(KyExamination *examination)
{
    KyScene scene;
    ky_scene_init(&scene, examination);
    ky_find_stalls(&scene);
    ky_scene_clear(&scene);
}

const KyRule ky_wait_rules[] = {find_waits, NULL};
