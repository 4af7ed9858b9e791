/* What kind of job a branch of the process tree is, and where its time went, within a range. */
#pragma once

#include "analysis/process_tree.h"

typedef enum {
    KY_JOB_TRIFLE,       /* too short, or of too few commands */
    KY_JOB_ROUTINE,      /* the same again and again, in the background */
    KY_JOB_SIDE_BY_SIDE, /* it launches programs that run together */
    KY_JOB_WRAPPER,      /* one program, or it only times when some load begins */
    KY_JOB_ONE_STEP,     /* one program among several trifles */
    KY_JOB_STEPS,
} KyJobPattern;

typedef struct {
    const KyProcessTree *tree;
    uint32_t root;
    KY_ARRAY(uint32_t) commands; /* its nodes that lived in the range, but the root */
    KyJobPattern kind;
    int64_t from_ns, to_ns;
    int64_t wall_ns;        /* of a root that is always there, only while it had children */
    int64_t own_ns, cpu_ns; /* sums; the second is KY_NULL if nothing measured it */
    int64_t asleep_ns;      /* the part of its own time that is of pauses */
    uint32_t slowest;       /* a node, which may be the root */
} KyJobShape;

/* The tree must have been measured in the same range. */
void ky_job_shape_init(KyJobShape *job, const KyProcessTree *tree, uint32_t root, int64_t from_ns,
                       int64_t to_ns);
void ky_job_shape_clear(KyJobShape *job);

/* Its own time, or more if it also computed while its children ran. */
static inline int64_t ky_node_busy_ns(const KyProcessNode *node)
{
    return KY_MAX(node->own_ns, KY_MIN(node->cpu_ns, node->wall_ns));
}
