/* What the window shows of a stretch. Nothing here changes once it is made, and any thread may make
 * it. Percentages are of one core, and names are raw. */
#pragma once

#include <glib.h>

#include "app/rewind/rewind.h"
#include "view/flame.h"

/* A process, or one of its threads. Both ids are KY_ID_UNKNOWN for everything. */
typedef struct {
    guint32 pid, tid;
} KyTaskId;

#define KY_EVERY_TASK ((KyTaskId){KY_ID_UNKNOWN, KY_ID_UNKNOWN})

static inline guint64 ky_task_key(KyTaskId id)
{
    return (guint64)id.pid << 32 | id.tid;
}

static inline KyTaskId ky_task_of_key(guint64 key)
{
    return (KyTaskId){(guint32)(key >> 32), (guint32)key};
}

/* A stretch and its samples, shared between jobs. */
typedef struct {
    KyStretch *stretch;
    KyTable *samples;
} KyDigest;

KyDigest *ky_digest_load(const KyStretchRequest *request, const KyCancel *cancel, KyError *error);
KyDigest *ky_digest_ref(KyDigest *digest);
void ky_digest_unref(KyDigest *digest); /* both accept NULL */

static inline gboolean ky_digest_has_stacks(const KyDigest *digest)
{
    return digest->stretch->stacks_from_ns < digest->stretch->stacks_to_ns;
}

typedef struct {
    KyTaskId id;
    const char *name, *process_name; /* the digest's */
    double percent;
    double usual_percent; /* in the rest of the trace; NAN if that is too short */
} KyTaskShare;

/* The processes and threads that ran in the selection, in no order. NULL if it is cancelled. */
GArray *ky_digest_list_tasks(const KyDigest *digest, const KyCancel *cancel);

typedef struct {
    char *name;
    double self_percent, total_percent;
} KyFunctionShare;

typedef struct {
    KyTaskId task;
    GArray *functions; /* NULL if it was cancelled, as the flame then is */
    KyFlame *flame;
} KyBreakdown;

KyBreakdown ky_digest_break_down(const KyDigest *digest, KyTaskId task, const KyCancel *cancel);
void ky_breakdown_clear(KyBreakdown *breakdown);

/* From each tid to the function that it ran most in the last `recent_ns`, or else at all. */
GHashTable *ky_digest_find_hottest(const KyDigest *digest, gint64 recent_ns,
                                   const KyCancel *cancel);
