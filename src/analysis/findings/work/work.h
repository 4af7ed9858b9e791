/* The rules of this folder, and what they share. */
#pragma once

#include "analysis/findings/side_effects.h"
#include "counter/path.h"

enum { KY_WORK_MOST_OF_A_KIND = 3 };

void ky_find_interrupt_storms(KyExamination *examination);
void ky_find_memory_growth(KyExamination *examination);
void ky_find_commands(KyExamination *examination);

/* The patterns end with NULL. */
static inline bool ky_name_matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && !ky_name_matches(*patterns, name))
        patterns++;
    return *patterns != NULL;
}
