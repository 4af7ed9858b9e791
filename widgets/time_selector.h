/* Selecting a stretch of a KyTimeView in a plot, as KyGraph and KyCoreGrid both do. Private to
 * widgets/.
 *
 * A drag holds on to the time at which it began, so the plot may scroll under it.
 */
#pragma once

#include "widgets/paint.h"
#include "widgets/time_view.h"

/* A click that slips by fewer pixels is no drag. */
enum { KY_SLIP = 4 };

typedef struct {
    gboolean is_enabled, is_pressed, has_moved;
    GdkRectangle plot; /* where it was pressed */
    double pressed_x, dragged_x;
    gint64 anchor_ns;
} KyTimeSelector;

/* A press on an edge of the selection takes that edge. A release without a move clears it. */
void ky_time_selector_press(KyTimeSelector *selector, KyTimeView *view, GdkRectangle plot,
                            double x);
void ky_time_selector_drag(KyTimeSelector *selector, KyTimeView *view, double offset_x);
void ky_time_selector_release(KyTimeSelector *selector, KyTimeView *view);

/* Escape. Returns whether there was anything to clear. */
gboolean ky_time_selector_clear(KyTimeSelector *selector, KyTimeView *view);

/* Whether a card at the pointer would cover what is being selected, or just has been. */
gboolean ky_time_selector_is_at(const KyTimeSelector *selector, double x);

/* The name of the cursor for a pointer in the plot. */
const char *ky_time_selector_cursor(KyTimeView *view, GdkRectangle plot, double x);

void ky_time_selector_draw(KyTimeView *view, KyPaint *paint, GdkRectangle plot);
