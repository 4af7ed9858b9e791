/* The sources of interrupts in a trace, each with the times at which it stormed. */
#pragma once

#include "analysis/findings/work/work.h"

typedef enum { KY_SEEN_IN_ROWS, KY_SEEN_IN_SAMPLES, KY_SEEN_IN_COUNTER } KyStormWitness;

typedef struct {
    int64_t from_ns, to_ns;
    uint32_t cpu;           /* KY_NONE if a counter tells of it */
    double count, taken_ns; /* either is 0 if it is not known */
} KyStormCell;

typedef struct {
    KyStormWitness witness;
    uint32_t row;     /* an interrupt of it, the frame of its routine, or its series */
    const char *name; /* borrowed */
    bool is_timer, is_chore;
    KY_ARRAY(KyStormCell) cells; /* those of a storm, by their starts, over the whole trace */
    double calm_count, calm_ns;  /* the sums of all the others */
} KyInterruptSource;

typedef KY_ARRAY(KyInterruptSource) KyInterruptSources;

void ky_sources_from_rows(const KyExamination *examination, KyInterruptSources *sources);
void ky_sources_from_counters(const KyExamination *examination, KyInterruptSources *sources);

/* For each of the trace's stacks, the frame of the interrupt's routine that it is in, or KY_NONE.
 * The caller frees it. */
uint32_t *ky_find_routines(const KyExamination *examination);
void ky_sources_from_samples(const KyExamination *examination, const uint32_t *routines,
                             KyInterruptSources *sources);

void ky_interrupt_sources_clear(KyInterruptSources *sources);

/* A source's cells within the range. */
typedef struct {
    const KyInterruptSource *source;
    int64_t from_ns, to_ns, length_ns, cost_ns; /* the length is without the pauses */
    double count, taken_ns, usual_rate;
    size_t burst_count;
    uint32_t cpu; /* that had nearly all of it, or KY_NONE */
} KyStorm;

typedef struct {
    uint32_t process;
    double share;
} KyStormVictim;

/* The load that came with a storm. */
typedef struct {
    int64_t cost_ns;
    uint32_t process; /* that had the most of it, or KY_NONE */
} KyStormSender;

/* Fills in the texts, the evidence and whom it blames. */
void ky_storm_describe(const KyTrace *trace, const KyStorm *storm, KyStormVictim victim,
                       KyStormSender sender, KyFinding *finding);
