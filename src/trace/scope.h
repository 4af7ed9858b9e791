/* How much of a trace to import. Processes, threads, images, names, marks, losses and the machine's
 * description are always whole, except that a scope of no subject has no images.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    KY_SUBJECT_SAMPLES = 1 << 0,
    KY_SUBJECT_RUNS = 1 << 1,
    KY_SUBJECT_WAITS = 1 << 2, /* what only those need: wake-ups, and the stacks of switches */
    KY_SUBJECT_COUNTERS = 1 << 3,
    KY_SUBJECT_POLLS = 1 << 4,
    KY_SUBJECT_DISK = 1 << 5,
    KY_SUBJECT_FILES = 1 << 6,
    KY_SUBJECT_FAULTS = 1 << 7,
    KY_SUBJECT_INTERRUPTS = 1 << 8,
    KY_SUBJECT_NETWORK = 1 << 9,
    KY_SUBJECT_VIRTUAL_MEMORY = 1 << 10,
    KY_SUBJECT_HEAP = 1 << 11,
    KY_SUBJECT_IDLE = 1 << 12,
    KY_SUBJECT_FREQUENCY = 1 << 13,
    KY_SUBJECT_EVENTS = 1 << 14,
    KY_SUBJECTS_ALL = (1 << 15) - 1,
    KY_SUBJECTS_OF_CPU_TIME = KY_SUBJECT_SAMPLES | KY_SUBJECT_RUNS | KY_SUBJECT_POLLS,
} KySubject;

/* A row is imported if it overlaps the range, and then it is whole. Times stay those of the whole
 * trace. */
typedef struct {
    int64_t from_ns, to_ns; /* as a query's */
    uint32_t subjects;      /* KySubject */
} KyScope;

#define KY_WHOLE_TRACE ((KyScope){INT64_MIN, INT64_MAX, KY_SUBJECTS_ALL})

static inline bool ky_scope_has_range(const KyScope *scope)
{
    return scope->from_ns > 0 || scope->to_ns < INT64_MAX;
}

/* The end is included, so a moment has the same time twice. */
static inline bool ky_scope_overlaps(const KyScope *scope, int64_t from_ns, int64_t to_ns)
{
    return from_ns < scope->to_ns && to_ns >= scope->from_ns;
}
