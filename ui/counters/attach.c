/* The Counters page: a view of a live board, whose layout is kept from one start to the next. */
#include "ui/counters/counter_view.h"
#include "ui/counters/layout_store.h"
#include "ui/counters/live_source.h"
#include "ui/label.h"
#include "ui/live_parts.h"
#include "ui/processes/attribution.h"
#include "widgets/i18n.h"

enum { KEEP_DELAY_MS = 700 };

/* The view owns it. */
typedef struct {
    KyCounterView *view;
    KyBoard *board;
    KyBanner *banner;
    KyDashboard *dashboard;
    gboolean is_restored, has_complained, is_closed;
    guint keep_timer;
} Page;

static Page *page_of(gpointer view)
{
    return g_object_get_data(view, "page");
}

static void complain(gpointer view, const KyCounterLayouts *layouts G_GNUC_UNUSED,
                     const KyError *error)
{
    Page *page = page_of(view);
    if (!error || page->has_complained || page->is_closed)
        return;
    g_autofree char *cause = ky_displayable(error->message);
    ky_banner_show(page->banner, KY_BANNER_CAUTION,
                   _("The Counters page is not kept for the next start"), cause, NULL);
    page->has_complained = TRUE;
}

static gboolean keep_layout(gpointer data)
{
    Page *page = data;
    page->keep_timer = 0;
    ky_layout_store_keep_last(&page->board->layout, page->view, complain);
    return G_SOURCE_REMOVE;
}

static void follow_layout(KyCounterView *view)
{
    Page *page = page_of(view);
    ky_live_source_follow(KY_LIVE_SOURCE(page->board->source), &page->board->layout);
    if (page->is_restored && !page->is_closed && !page->keep_timer)
        page->keep_timer = g_timeout_add(KEEP_DELAY_MS, keep_layout, page);
}

static void restore_layout(gpointer view, const KyCounterLayouts *layouts, const KyError *error)
{
    Page *page = page_of(view);
    if (page->is_closed)
        return;
    KyCounterLayout usual;
    ky_live_source_suggest_layout(&usual);
    ky_counter_view_apply(view, layouts->last.graphs.count > 0 ? &layouts->last : &usual);
    ky_counter_layout_clear(&usual);
    page->is_restored = TRUE;
    complain(view, layouts, error);
}

static void close_page(KyCounterView *view)
{
    Page *page = page_of(view);
    page->is_closed = TRUE;
    if (page->keep_timer) {
        g_source_remove(page->keep_timer);
        keep_layout(page);
    }
}

static void show_bands(KyDashboard *dashboard, KyCounterView *view)
{
    guint count;
    const KyGraphBand *bands = ky_dashboard_get_bands(dashboard, &count);
    ky_counter_view_set_bands(view, bands, count);
}

static int core_of(const KyCounterPath *path)
{
    int64_t core;
    return ky_equal_ignoring_case(path->object, "Processor") && path->instance &&
                   ky_parse_integer(path->instance, 0, G_MAXINT, &core, NULL)
               ? (int)core
               : KY_ALL_CORES;
}

/* A graph of CPU time names the busiest: on one core, if that is all that it shows. */
static char *name_busiest(KyCounterView *view, guint graph, gint64 time_ns)
{
    const Page *page = page_of(view);
    gboolean shows_cpu = FALSE;
    int core = KY_ALL_CORES;
    for (size_t i = 0; i < page->board->rows.count; i++) {
        const KyBoardRow *row = &page->board->rows.items[i];
        const KyCounterPath *path = row->series.parts;
        if (row->graph != graph || row->look.is_hidden ||
            !ky_name_matches("% *Time", path->counter) ||
            !(ky_name_matches("Process*", path->object) || ky_name_matches("Thread", path->object)))
            continue;
        core = !shows_cpu || core == core_of(path) ? core_of(path) : KY_ALL_CORES;
        shows_cpu = TRUE;
    }
    return shows_cpu ? ky_attribution_describe(ky_attribution_of(page->dashboard), time_ns, core)
                     : NULL;
}

static void show_failure(GtkBox *box, const KyError *error)
{
    g_autofree char *cause = ky_displayable(error->message);
    g_autofree char *text = g_strdup_printf(_("Counters cannot be read: %s"), cause);
    gtk_box_append(
        box, g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "hexpand", TRUE, NULL));
}

KyBoard *ky_counters_attach(const KyLiveParts *parts, GtkBox *page)
{
    KyError error;
    g_autoptr(KyLiveSource) source = ky_live_source_new(parts->dashboard, &error);
    if (!source) {
        show_failure(page, &error);
        return NULL;
    }
    g_autoptr(KyBoard) board = ky_board_new(KY_COUNTER_SOURCE(source));
    KyCounterView *view = ky_counter_view_new(board, G_ACTION_MAP(parts->window));
    const Page state = {view, board, .banner = parts->banner, .dashboard = parts->dashboard};
    g_object_set_data_full(G_OBJECT(view), "page", g_memdup2(&state, sizeof state), g_free);
    gtk_box_append(page, GTK_WIDGET(view));

    ky_counter_view_share_zoom(view, ky_dashboard_get_time_view(parts->dashboard));
    ky_record_button_set_counters(parts->record_button, ky_live_source_get_paths(source));
    g_menu_append_submenu(parts->pages_menu, _("Cou_nters"), ky_counter_view_get_menu(view));
    g_signal_connect_object(parts->dashboard, "bands-changed", G_CALLBACK(show_bands), view, 0);
    g_signal_connect_object(board, "layout-changed", G_CALLBACK(follow_layout), view,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(parts->window, "unrealize", G_CALLBACK(close_page), view,
                            G_CONNECT_SWAPPED);
    g_signal_connect(view, "describe-time", G_CALLBACK(name_busiest), NULL);
    ky_layout_store_read(view, restore_layout);
    return state.board;
}
