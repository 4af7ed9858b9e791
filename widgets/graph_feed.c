#include "widgets/graph_feed.h"

#include <math.h>

#include "widgets/input.h"

void ky_graph_feed_invalidate(KyGraphFeed *feed)
{
    feed->stale = TRUE;
    gtk_widget_queue_draw(feed->widget);
}

static void on_source_changed(KyGraphFeed *feed, gint64 since_ns)
{
    if (since_ns < ky_time_view_get_end_ns(feed->view))
        ky_graph_feed_invalidate(feed);
}

static void on_selection_changed(KyGraphFeed *feed)
{
    if (feed->selector.is_enabled)
        gtk_widget_queue_draw(feed->widget);
}

static void set_view(KyGraphFeed *feed, KyTimeView *view)
{
    g_autoptr(KyTimeView) own = view ? NULL : ky_time_view_new();
    ky_input_follow(&feed->view, view ? view : own, "changed", G_CALLBACK(ky_graph_feed_invalidate),
                    feed);
    g_signal_connect_swapped(feed->view, "selection-changed", G_CALLBACK(on_selection_changed),
                             feed);
}

void ky_graph_feed_install_properties(GObjectClass *class)
{
    g_object_class_install_property(
        class, KY_FEED_PROPERTY_SOURCE,
        g_param_spec_object("source", NULL, NULL, KY_TYPE_GRAPH_SOURCE, G_PARAM_READWRITE));
    g_object_class_install_property(
        class, KY_FEED_PROPERTY_TIME_VIEW,
        g_param_spec_object("time-view", NULL, NULL, KY_TYPE_TIME_VIEW, G_PARAM_READWRITE));
    g_object_class_install_property(
        class, KY_FEED_PROPERTY_SELECTABLE,
        g_param_spec_boolean("selectable", NULL, NULL, FALSE, G_PARAM_READWRITE));
}

void ky_graph_feed_get_property(KyGraphFeed *feed, guint id, GValue *value)
{
    if (id == KY_FEED_PROPERTY_SELECTABLE)
        g_value_set_boolean(value, feed->selector.is_enabled);
    else
        g_value_set_object(value,
                           id == KY_FEED_PROPERTY_SOURCE ? (gpointer)feed->source : feed->view);
}

void ky_graph_feed_set_property(KyGraphFeed *feed, guint id, const GValue *value)
{
    if (id == KY_FEED_PROPERTY_SOURCE)
        ky_input_follow(&feed->source, g_value_get_object(value), "changed",
                        G_CALLBACK(on_source_changed), feed);
    else if (id == KY_FEED_PROPERTY_SELECTABLE)
        feed->selector.is_enabled = g_value_get_boolean(value);
    else
        set_view(feed, g_value_get_object(value));
    ky_graph_feed_invalidate(feed);
}

void ky_graph_feed_init(KyGraphFeed *feed, GtkWidget *widget)
{
    *feed = (KyGraphFeed){.widget = widget, .stale = TRUE};
    set_view(feed, NULL);
}

void ky_graph_feed_clear(KyGraphFeed *feed)
{
    ky_input_follow(&feed->source, NULL, NULL, NULL, feed);
    ky_input_follow(&feed->view, NULL, NULL, NULL, feed);
}

guint ky_graph_feed_count_series(KyGraphFeed *feed)
{
    return feed->source ? ky_graph_source_get_series_count(feed->source) : 0;
}

GArray *ky_graph_feed_read(KyGraphFeed *feed, guint index, int width)
{
    /* A narrow plot still gets a minute's readings unmerged. */
    guint max_count = (guint)MAX(width / 2, 64);
    GArray *buckets = g_array_sized_new(FALSE, FALSE, sizeof(KyGraphBucket), max_count);
    g_array_set_size(buckets, max_count);
    guint count = ky_graph_source_get_buckets(
        feed->source, index, ky_time_view_get_start_ns(feed->view),
        ky_time_view_get_end_ns(feed->view), &g_array_index(buckets, KyGraphBucket, 0), max_count);
    return g_array_set_size(buckets, count);
}

KyGraphBucket ky_graph_feed_read_latest(KyGraphFeed *feed, guint index, const GArray *buckets)
{
    if (buckets->len == 0)
        return (KyGraphBucket){.mean = NAN};

    KyGraphBucket merged = g_array_index(buckets, KyGraphBucket, buckets->len - 1), fine[4];
    gint64 end_ns = MIN(merged.end_ns, ky_time_view_get_end_ns(feed->view));
    guint count = ky_graph_source_get_buckets(feed->source, index, end_ns - 1, end_ns, fine,
                                              G_N_ELEMENTS(fine));
    while (count > 0 && fine[count - 1].start_ns >= end_ns)
        count--;
    return count > 0 ? fine[count - 1] : merged;
}
