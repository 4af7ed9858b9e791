/* A profile's samples summed by process, thread and function names. Private to this folder. */
#pragma once

#include "export/profile.h"

typedef enum { KY_CALL_OWNER, KY_CALL_USER, KY_CALL_KERNEL } KyCallKind;

typedef struct {
    uint32_t name;     /* a text of the profile */
    KyCallKind kind;   /* an owner is a process or a thread */
    uint32_t function; /* the first that had this name here; KY_NONE for an owner */
    uint32_t depth;    /* from 0 */
    uint32_t self_count, total_count;
    int64_t self_ns, total_ns;
} KyCall;

/* Each call is followed by its descendants. Siblings are in the order of their names. */
typedef KY_ARRAY(KyCall) KyCallTree;

/* Fills a zeroed tree. */
void ky_call_tree_build(KyCallTree *tree, const KyProfile *profile, bool merges_by_name);
