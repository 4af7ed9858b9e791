/* Finds whose threads a throttled cgroup holds. */
#pragma once

#include "analysis/findings/cpu/culprit.h"

typedef struct {
    KyLifetime times;       /* in which it was held back most */
    double used, throttled; /* in cores, then */
} KyHeldGroup;

typedef struct {
    KyCulprit culprit;    /* nobody, unless one match is clearly the best */
    bool may_be_in_sight; /* the trace's threads used enough to be in it */
} KyMembers;

/* Marks the threads of every likely match as throttled. */
KyMembers ky_members_find(KyLoad *load, const KyHeldGroup *held);
