/* Says in the fewest words whose some CPU time is, and in what code. */
#pragma once

#include "analysis/findings/cpu/load.h"
#include "analysis/findings/cpu/words.h"

typedef struct {
    uint32_t thread;
    double cores; /* negative if it gave some up */
} KyShare;

typedef KY_ARRAY(KyShare) KyShares;

double ky_shares_sum(const KyShares *shares);

/* One thread, some threads of a process, processes of one name, or any processes. */
typedef struct {
    KyShares shares; /* its threads, heaviest first; none if nobody gained */
    size_t process_count;
    bool has_one_name;
    uint32_t parent; /* the process that started them all, or KY_NONE */
} KyCulprit;

/* The narrowest of those that has most of the shares. It takes them. */
KyCulprit ky_culprit_take(const KyLoad *load, KyShares *shares);

/* The same among the processes of the heaviest name. It leaves the others. */
KyCulprit ky_culprit_take_heaviest(const KyLoad *load, KyShares *shares);

void ky_culprit_clear(KyCulprit *culprit);

/* Whether they go by the same names. */
bool ky_culprit_is_like(const KyLoad *load, const KyCulprit *a, const KyCulprit *b);
bool ky_culprit_has(const KyCulprit *culprit, uint32_t thread);

/* Such as "thread `indexer` of `server` (pid 7)". It begins with a capital if the text is empty or
 * ends with a sentence. */
void ky_culprit_describe(const KyLoad *load, const KyCulprit *culprit, KyText *out);

/* Sets the finding's ids. */
void ky_culprit_blame(const KyLoad *load, const KyCulprit *culprit, KyFinding *finding);

/* Adds a filter that keeps its rows. */
void ky_culprit_filter(const KyLoad *load, const KyCulprit *culprit, KyQuery *query);

/* Appends such as ", above all in `parse`, called from `load`", for the code that has most of its
 * time in a stretch, or with `is_change` most of what it took beyond its usual. Returns false if
 * samples do not tell. Either way it initializes `evidence`, unless that is NULL, as a query that
 * shows that time. */
bool ky_culprit_describe_code(const KyLoad *load, const KyCulprit *culprit, KyLifetime times,
                              bool is_change, KyText *out, KyQuery *evidence);
