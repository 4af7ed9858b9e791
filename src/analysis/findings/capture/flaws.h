/* Finds the programs whose samples have some flaw, such as no name. Private to this folder. */
#pragma once

#include "analysis/findings/rule.h"

/* Whether the sample has the flaw, and if so in which module, or KY_NONE. */
typedef bool (*KyFlawTest)(const KyTraceSample *sample, void *context, uint32_t *module);

typedef struct {
    const char *process; /* borrowed from the trace */
    uint32_t pid;        /* KY_ID_UNKNOWN if several have the name */
    uint32_t module;     /* the one with most of the flaw, or KY_NONE */
    int64_t flawed_ns, total_ns;
    size_t other_count; /* of the other programs that have as much of it as matters */
} KyFlaw;

/* The program that has most of the flaw in the range, if any has so much that it matters. */
bool ky_find_flaw(const KyExamination *examination, KyFlawTest test, void *context, KyFlaw *flaw);

/* Such as "80% of the samples of `make`". */
void ky_flaw_describe(const KyFlaw *flaw, KyText *out);
void ky_flaw_describe_others(const KyFlaw *flaw, KyText *out); /* a sentence, or nothing */

void ky_find_broken_stacks(KyExamination *examination);
void ky_find_missing_symbols(KyExamination *examination);
void ky_find_lost_events(KyExamination *examination);
void ky_find_damage(KyExamination *examination);
