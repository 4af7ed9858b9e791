/* The live data behind the pages: a monitor pumped by the main loop, and the one time view.
 *
 * It emits "updated" after each reading. Whatever was borrowed from its KyLive is stale by then.
 */
#pragma once

#include "app/monitor.h"
#include "widgets/time_view.h"

#define KY_DASHBOARD_INTERVAL_NS KY_NS_PER_SECOND

#define KY_TYPE_DASHBOARD (ky_dashboard_get_type())
G_DECLARE_FINAL_TYPE(KyDashboard, ky_dashboard, KY, DASHBOARD, GObject)

KyDashboard *ky_dashboard_new(KyError *error);

KyMonitor *ky_dashboard_get_monitor(KyDashboard *self);
const KyLive *ky_dashboard_get_live(KyDashboard *self);
KyTimeView *ky_dashboard_get_time_view(KyDashboard *self);

/* This moment, on the graphs' clock. */
gint64 ky_dashboard_get_now_ns(KyDashboard *self);

/* How far back the graphs can go. */
gint64 ky_dashboard_get_held_ns(KyDashboard *self);
