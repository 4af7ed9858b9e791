/* The live data behind the pages: a monitor pumped by the main loop, and the one time view.
 *
 * It emits "updated" after each reading. Whatever was borrowed from its KyLive is stale by then.
 */
#pragma once

#include "app/monitor.h"
#include "widgets/graph.h"

#define KY_TYPE_DASHBOARD (ky_dashboard_get_type())
G_DECLARE_FINAL_TYPE(KyDashboard, ky_dashboard, KY, DASHBOARD, GObject)

/* `host` is NULL for this machine. */
KyDashboard *ky_dashboard_new(const char *host, KyError *error);
const char *ky_dashboard_get_host(KyDashboard *self);

/* It follows the preferences, and emits "interval-changed". */
gint64 ky_dashboard_get_interval_ns(KyDashboard *self);

/* The stretches that were recorded. Setting them emits "bands-changed". */
void ky_dashboard_set_bands(KyDashboard *self, GArray *bands);
const KyGraphBand *ky_dashboard_get_bands(KyDashboard *self, guint *count);

/* Says that kernel events which were refused may now be allowed, or the reverse. */
void ky_dashboard_emit_rights_changed(KyDashboard *self); /* as "rights-changed" */

/* The events that the readings and Rewind have lost. */
guint64 ky_dashboard_get_lost_count(KyDashboard *self);
void ky_dashboard_set_rewind_lost_count(KyDashboard *self, guint64 count);

KyMonitor *ky_dashboard_get_monitor(KyDashboard *self);
const KyLive *ky_dashboard_get_live(KyDashboard *self);
KyTimeView *ky_dashboard_get_time_view(KyDashboard *self);

/* This moment, on the graphs' clock. */
gint64 ky_dashboard_get_now_ns(KyDashboard *self);

/* How far back the graphs can go. */
gint64 ky_dashboard_get_held_ns(KyDashboard *self);
