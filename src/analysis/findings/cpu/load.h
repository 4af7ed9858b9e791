/* Each thread's use of the processors over time, for the rules of this folder.
 *
 * Time is cut into equal bins, over the examined range and enough around it to tell what is usual.
 * Use is in cores: 1 is a whole core for the whole bin.
 */
#pragma once

#include "analysis/findings/rule.h"
#include "base/number.h"

/* From this use on, a thread has a core to itself, and a core has no time to spare. */
#define KY_FULL_CORE 0.85

enum { KY_NO_CPU = UINT16_MAX };

typedef struct {
    size_t from, to; /* the end is excluded */
} KyBins;

typedef struct {
    uint32_t bin;
    uint16_t cpu; /* where it last was, or KY_NO_CPU */
    float used;
    float ready;  /* waiting for a core; only switches tell */
    float wanted; /* what it would have used on an empty machine */
} KyLoadCell;

typedef struct {
    KY_ARRAY(KyLoadCell) cells; /* by rising bin, without those in which it did nothing */
    bool is_throttled;
} KyThreadLoad;

typedef enum { KY_ROLE_OTHER, KY_ROLE_RECORDER, KY_ROLE_COMMAND } KyRole;

/* A family is the older processes of one name with all that they started during the trace, or the
 * recorded command with all that it started. Work that moves within one is no change. */
typedef struct {
    uint32_t parent; /* or KY_NONE */
    uint32_t head;   /* the process that stands for its family */
    KyRole role;
} KyKin;

typedef struct {
    KyExamination *examination;
    const KyTrace *trace;
    int64_t from_ns, bin_ns;
    size_t bin_count;
    size_t grain_bins; /* how many share one measurement */
    uint32_t core_count;
    bool has_switches;
    bool is_polled; /* so `outside` has all that the polls missed */

    KyThreadLoad *threads;    /* for each of the trace's; Idle and outside tasks have no cells */
    KyKin *kin;               /* for each of the trace's processes */
    bool *is_watched;         /* for each bin: nothing was lost in it */
    uint32_t *watched_before; /* how many such bins come before each, and before the end */
    float *total, *outside;   /* for each bin; the total includes the outside tasks */
    float *by_core;           /* for each bin, each core */
} KyLoad;

/* It has no bins if the trace tells no thread's CPU time. */
void ky_load_init(KyLoad *load, KyExamination *examination);
void ky_load_clear(KyLoad *load);

/* Parts of ky_load_init(). */
void ky_load_find_demand(KyLoad *load);
KyKin *ky_kin_find(const KyTrace *trace);

/* Of what stands for many threads or processes that were too light to be kept apart. */
static inline bool ky_is_sum_id(uint32_t id)
{
    return id > KY_ID_OUTSIDE;
}

static inline size_t ky_bins_count(KyBins bins)
{
    return bins.to > bins.from ? bins.to - bins.from : 0;
}

static inline KyBins ky_bins_shared(KyBins a, KyBins b)
{
    return (KyBins){KY_MAX(a.from, b.from), KY_MIN(a.to, b.to)};
}

static inline int64_t ky_load_time_ns(const KyLoad *load, size_t bin)
{
    return load->from_ns + (int64_t)bin * load->bin_ns;
}

/* Those that the times touch. Either may be KY_NULL, as in a lifetime. */
KyBins ky_load_bins(const KyLoad *load, int64_t from_ns, int64_t to_ns);
KyBins ky_load_examined(const KyLoad *load);

/* The times of the bins that lie in the examined range. */
KyLifetime ky_load_times(const KyLoad *load, KyBins bins);

typedef struct {
    const KyLoadCell *begin, *end;
} KyCells;

KyCells ky_load_cells(const KyLoad *load, uint32_t thread, KyBins bins);

typedef struct {
    double used, ready, wanted;
} KyUse;

KyUse ky_load_mean(const KyLoad *load, uint32_t thread, KyBins bins);
double ky_load_mean_total(const KyLoad *load, KyBins bins);

bool ky_load_is_full(const KyLoad *load, size_t bin);

/* Whether the machine or the cell's own core was full. */
bool ky_load_is_crowded(const KyLoad *load, const KyLoadCell *cell);

/* From the start of a family's first process to the end of its last. */
KyBins ky_load_life(const KyLoad *load, uint32_t head);

static inline const KyKin *ky_load_kin(const KyLoad *load, uint32_t thread)
{
    const uint32_t process = load->trace->threads.items[thread].process;
    return process == KY_NONE ? NULL : &load->kin[process];
}

static inline bool ky_load_is_cancelled(const KyLoad *load)
{
    return ky_cancel_requested(load->examination->cancel);
}
