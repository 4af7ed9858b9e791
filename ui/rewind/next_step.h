/* A finding's next step as the live window can take it. The rules word theirs for a recording, with
 * the command line's flags. */
#pragma once

#include <glib.h>

#include "analysis/findings/findings.h"

typedef struct {
    gboolean is_remote, is_on, traces_waits, can_get_rights;
    gboolean has_waits;  /* the stretch does */
    gboolean is_refused; /* the system gives no samples, or only the user's own */
} KyLiveSituation;

/* NULL if the step holds as it is. The caller frees it. */
char *ky_live_next_step(const KyFinding *finding, const KyLiveSituation *situation);
