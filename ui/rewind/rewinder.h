/* The window's Rewind: the buffers that follow the user's choices in the preferences.
 *
 * Its properties "on", "waits" and "memory", in MiB, suit GPropertyActions. It emits "changed"
 * after each reading and each choice. For another machine it holds nothing.
 */
#pragma once

#include "app/rewind/rewind.h"
#include "ui/dashboard.h"

enum { KY_MIB = 1 << 20 };

#define KY_TYPE_REWINDER (ky_rewinder_get_type())
G_DECLARE_FINAL_TYPE(KyRewinder, ky_rewinder, KY, REWINDER, GObject)

/* It starts once the window has been drawn. */
KyRewinder *ky_rewinder_new(KyDashboard *dashboard);

/* For good. The program stays until the kernel has been told. */
void ky_rewinder_stop(KyRewinder *self);

KyDashboard *ky_rewinder_get_dashboard(KyRewinder *self);
const KyRewindStatus *ky_rewinder_get_status(KyRewinder *self); /* as of "changed" */
gboolean ky_rewinder_has_stacks(KyRewinder *self);

/* Whether the memory limit is why stacks reach no further back. */
gboolean ky_rewinder_is_full(KyRewinder *self);

/* The caller frees them. The second is NULL while there are no stacks. */
KyStretchRequest *ky_rewinder_request(KyRewinder *self, gint64 from_ns, gint64 to_ns);
KyStretchRequest *ky_rewinder_request_recent(KyRewinder *self, gint64 duration_ns,
                                             gboolean with_stacks);
