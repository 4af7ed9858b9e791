/* A widget's source and time view, as KyGraph and KyCoreGrid both hold them. Private to widgets/.
 *
 * The feed queues a draw when what is in view has changed, and otherwise does nothing.
 */
#pragma once

#include <gtk/gtk.h>

#include "widgets/graph_source.h"
#include "widgets/time_selector.h"

typedef struct {
    GtkWidget *widget;
    KyGraphSource *source; /* may be NULL */
    KyTimeView *view;
    gboolean stale; /* the widget clears this once it has read the data */
    KyTimeSelector selector;
} KyGraphFeed;

/* A widget numbers its own properties from KY_FEED_PROPERTY_END. */
enum {
    KY_FEED_PROPERTY_SOURCE = 1,
    KY_FEED_PROPERTY_TIME_VIEW,
    KY_FEED_PROPERTY_SELECTABLE,
    KY_FEED_PROPERTY_END,
};

void ky_graph_feed_install_properties(GObjectClass *class);
void ky_graph_feed_get_property(KyGraphFeed *feed, guint id, GValue *value);
void ky_graph_feed_set_property(KyGraphFeed *feed, guint id, const GValue *value);

void ky_graph_feed_init(KyGraphFeed *feed, GtkWidget *widget);
void ky_graph_feed_clear(KyGraphFeed *feed);
void ky_graph_feed_invalidate(KyGraphFeed *feed);

guint ky_graph_feed_count_series(KyGraphFeed *feed);

/* The KyGraphBuckets in view, merged to suit a plot this wide. The caller owns the array. */
GArray *ky_graph_feed_read(KyGraphFeed *feed, guint index, int width);

/* The last reading of those buckets, as finely as the source has it. Its mean is NAN if there is
 * none. */
KyGraphBucket ky_graph_feed_read_latest(KyGraphFeed *feed, guint index, const GArray *buckets);
