/* The lower half of the Overview: the threads and what is beside them, or a stretch. */
#include "ui/overview_page_private.h"

/* The most that the graphs get of the page: at first, and while a stretch is shown. */
static const double first_share = 0.6, stretch_share = 0.42;

KyTableView *ky_overview_page_get_thread_table(KyOverviewPage *self)
{
    return self->thread_table;
}

KyThreadModel *ky_overview_page_get_threads(KyOverviewPage *self)
{
    return self->threads;
}

static gboolean shows_stretch(KyOverviewPage *self)
{
    return gtk_stack_get_visible_child(self->lower) == self->stretch_view;
}

void ky_overview_page_focus_filter(KyOverviewPage *self)
{
    if (shows_stretch(self))
        gtk_widget_activate_action(self->stretch_view, "page.find", NULL);
    else
        gtk_widget_grab_focus(self->filter_entry);
}

/* Beside a flame graph, the table gives up that column and spare width. */
static void choose_columns(KyOverviewPage *self)
{
    const gboolean is_narrow = gtk_widget_get_visible(gtk_paned_get_end_child(self->thread_split));
    KyTableViewColumn columns[KY_THREADS_COLUMN_COUNT];
    memcpy(columns, ky_thread_columns, sizeof columns);
    if (is_narrow) {
        columns[KY_THREADS_NAME].width_chars = columns[KY_THREADS_PROCESS].width_chars = 10;
        columns[KY_THREADS_HISTORY].width_chars = columns[KY_THREADS_STATE].width_chars = 8;
        columns[KY_THREADS_TID].width_chars = columns[KY_THREADS_PID].width_chars = 7;
        columns[KY_THREADS_CPU].width_chars = 7;
    }
    ky_table_view_set_columns(self->thread_table, columns,
                              self->shows_hottest && !is_narrow ? KY_THREADS_COLUMN_COUNT
                                                                : KY_THREADS_HOTTEST);
}

void ky_overview_page_show_hottest(KyOverviewPage *self, gboolean is_shown)
{
    if (is_shown == self->shows_hottest)
        return;
    self->shows_hottest = is_shown;
    choose_columns(self);
}

void ky_overview_page_set_thread_pane(KyOverviewPage *self, GtkWidget *pane)
{
    gtk_paned_set_end_child(self->thread_split, pane);
    g_signal_connect_object(pane, "notify::visible", G_CALLBACK(choose_columns), self,
                            G_CONNECT_SWAPPED);
}

void ky_overview_page_set_stretch_view(KyOverviewPage *self, GtkWidget *view)
{
    self->stretch_view = view;
    gtk_stack_add_child(self->lower, view);
}

void ky_overview_page_fit_split(KyOverviewPage *self)
{
    const int height = gtk_widget_get_height(GTK_WIDGET(self->split));
    if (height == 0)
        return;
    g_signal_handlers_disconnect_by_func(self->split, ky_overview_page_fit_split, self);
    gtk_paned_set_position(self->split,
                           MIN(gtk_paned_get_position(self->split), (int)(first_share * height)));
}

/* The graphs get their room back, unless the split has been moved meanwhile. */
static void make_room(KyOverviewPage *self, gboolean is_wanted)
{
    const int position = gtk_paned_get_position(self->split);
    if (is_wanted) {
        int least;
        g_object_get(self->split, "min-position", &least, NULL);
        const int most = (int)(stretch_share * gtk_widget_get_height(GTK_WIDGET(self->split)));
        self->live_position = position;
        self->stretch_position = MIN(position, MAX(most, least));
        gtk_paned_set_position(self->split, self->stretch_position);
    } else if (position == self->stretch_position) {
        gtk_paned_set_position(self->split, self->live_position);
    }
}

void ky_overview_page_show_stretch(KyOverviewPage *self, gboolean is_shown)
{
    if (is_shown == shows_stretch(self))
        return;
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    if (focus && gtk_widget_is_ancestor(focus, GTK_WIDGET(self->lower)))
        gtk_widget_grab_focus(GTK_WIDGET(self->cpu_graph));
    gtk_stack_set_visible_child(self->lower,
                                is_shown ? self->stretch_view
                                         : gtk_widget_get_first_child(GTK_WIDGET(self->lower)));
    ky_core_grid_set_compact(self->core_grid, is_shown);
    make_room(self, is_shown);
}
