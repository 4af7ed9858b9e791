/* Words for how far stacks reach, and for why there are none. The caller frees each text. */
#pragma once

#include "ui/rewind/rewinder.h"

/* Its texts are displayable. */
typedef struct {
    const char *title;
    char *details;
    const char *remedy, *action; /* a button's label, or NULL, and what it does */
} KyAbsence;

void ky_absence_clear(KyAbsence *absence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KyAbsence, ky_absence_clear)

/* Of a stretch that begins then, on the graphs' clock. */
KyAbsence ky_absence_of_stacks(KyRewinder *rewinder, gint64 from_ns);

/* Of a task that has no sample in a stretch that has stacks, or in none at all. */
KyAbsence ky_absence_of_samples(const KyStretch *stretch);

gboolean ky_can_get_rights(void);

/* A line for the graph's legend. */
char *ky_describe_reach(KyRewinder *rewinder);
