/* The stretch of time that a group of graphs shows, so one pause or zoom acts on them all.
 *
 * A view follows the newest data until it is paused or scrolled back. It emits "changed" when
 * what graphs show must change, and not when data arrives during a pause. Its "paused" property
 * suits a GPropertyAction. Used on the GTK thread only.
 *
 * A selection stays on its times, and pauses nothing. It emits "selection-changed".
 */
#pragma once

#include <glib-object.h>

#define KY_SECOND_NS G_GINT64_CONSTANT(1000000000)

#define KY_TYPE_TIME_VIEW (ky_time_view_get_type())
G_DECLARE_FINAL_TYPE(KyTimeView, ky_time_view, KY, TIME_VIEW, GObject)

/* Live, a minute wide, and labelled with the time elapsed from zero. */
KyTimeView *ky_time_view_new(void);

/* The oldest and newest time that has data. Call it whenever data arrives. */
void ky_time_view_set_extent(KyTimeView *view, gint64 first_ns, gint64 last_ns);
void ky_time_view_get_extent(KyTimeView *view, gint64 *first_ns, gint64 *last_ns);

/* For data that will not grow: shows it all, and stays paused. Resuming shows it all again. Times
 * are labelled by the data's own clock, on which a time plus offset_ns counts from 1970. */
void ky_time_view_set_finished(KyTimeView *view, gint64 first_ns, gint64 last_ns, gint64 offset_ns);
gboolean ky_time_view_is_finished(KyTimeView *view);

gint64 ky_time_view_get_start_ns(KyTimeView *view);
gint64 ky_time_view_get_end_ns(KyTimeView *view);

/* Sets the width and keeps the end. */
void ky_time_view_set_span(KyTimeView *view, gint64 span_ns);

/* Pauses on the range. */
void ky_time_view_set_range(KyTimeView *view, gint64 start_ns, gint64 end_ns);

/* Shows the whole extent. */
void ky_time_view_fit(KyTimeView *view);

/* Resuming jumps to the newest data. */
void ky_time_view_set_paused(KyTimeView *view, gboolean paused);
gboolean ky_time_view_get_paused(KyTimeView *view);

/* Multiplies the width, up to an hour or the extent if that is longer. A paused view holds still
 * at the anchor (0 is its start, 1 its end); a live one stays live. */
void ky_time_view_zoom(KyTimeView *view, double factor, double anchor);

/* Moves by a fraction of the width, within the extent. Going back pauses. */
void ky_time_view_scroll(KyTimeView *view, double fraction);

/* The times may be in either order, and are cut to the extent. If nothing is left, nothing is
 * selected. */
void ky_time_view_select(KyTimeView *view, gint64 from_ns, gint64 to_ns);
void ky_time_view_unselect(KyTimeView *view);
gboolean ky_time_view_get_selection(KyTimeView *view, gint64 *start_ns, gint64 *end_ns);

/* The same while the button is still down, until one of the above. */
void ky_time_view_drag_selection(KyTimeView *view, gint64 from_ns, gint64 to_ns);
gboolean ky_time_view_is_dragging_selection(KyTimeView *view);

/* Labels times by the local clock: a time plus offset_ns is nanoseconds since 1970. */
void ky_time_view_set_wall_clock(KyTimeView *view, gint64 offset_ns);
gboolean ky_time_view_has_wall_clock(KyTimeView *view);

/* What to add to a time to get the figure its label shows, so that ticks can be round. */
gint64 ky_time_view_get_label_offset_ns(KyTimeView *view);

/* "14:03:20" or "3:20", with decimals if step_ns is below a second. With steps of a minute or more,
 * midnight is its date. The caller frees it. */
char *ky_time_view_format(KyTimeView *view, gint64 time_ns, gint64 step_ns);

/* "2024-04-27", for a view with a wall clock. The caller frees it. */
char *ky_time_view_format_date(KyTimeView *view, gint64 time_ns);
