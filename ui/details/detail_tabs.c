#include "ui/details/detail_tabs.h"

#include "ui/details/listings.h"
#include "ui/details/stack_view.h"
#include "ui/filter.h"
#include "ui/layout.h"
#include "widgets/i18n.h"

/* The history comes before the listings. Reading takes at most a tenth of the time. */
enum { FIRST_LISTING_PAGE = 1, REST_FACTOR = 9, STACK_WIDTH = 440 };

#define FIRST_THREAD G_MAXUINT32

typedef struct {
    KyDetailTabs *tabs;
    const KyListing *listing;
    KyDetailTable *table;
    KyJob *job;
    gboolean has_rows;
    gint64 due_us;
} Tab;

struct KyDetailTabs {
    GtkNotebook *notebook;
    GtkStack *filters;
    KyStackView *stack;
    Tab all[KY_LISTING_COUNT];

    gboolean has_process;
    KyProcessId id;
    KyEarlierThreads earlier;
    guint32 wanted_tid; /* to be selected once it is listed, or 0 */
};

static void follow_thread(KyDetailTabs *tabs)
{
    const Tab *tab = &tabs->all[KY_LISTING_THREADS];
    guint64 tid;
    if (ky_table_view_get_selected(ky_detail_table_get_view(tab->table), &tid))
        ky_stack_view_set_thread(
            tabs->stack, tabs->id, (guint32)tid,
            ky_detail_table_get_selected(tab->table)[tab->listing->shape.main_column].text);
}

static void select_wanted_thread(KyDetailTabs *tabs)
{
    const Tab *tab = &tabs->all[KY_LISTING_THREADS];
    if (!tabs->wanted_tid || !tab->has_rows)
        return;
    KyTableView *view = ky_detail_table_get_view(tab->table);
    if (tabs->wanted_tid != FIRST_THREAD)
        ky_table_view_select(view, tabs->wanted_tid);
    else if (ky_table_view_get_shown_count(view) > 0)
        ky_table_view_select(view, ky_table_view_get_shown_key(view, 0));
    tabs->wanted_tid = 0;
}

static void show_answer(gpointer owner, KyInquiry *inquiry)
{
    Tab *tab = owner;
    const gboolean has_exited = !inquiry->succeeded && inquiry->error.code == KY_ERROR_NOT_FOUND;
    tab->due_us = has_exited
                      ? G_MAXINT64
                      : inquiry->end_us + REST_FACTOR * (inquiry->end_us - inquiry->start_us);
    if (inquiry->succeeded) {
        tab->listing->fill(ky_detail_table_begin(tab->table), inquiry, &tab->tabs->earlier);
        ky_detail_table_end(tab->table);
        tab->has_rows = TRUE;
        select_wanted_thread(tab->tabs);
    } else if (!has_exited || !tab->has_rows) {
        g_autofree char *failure = ky_inquiry_describe_failure(inquiry);
        ky_detail_table_show_message(tab->table, failure);
        tab->has_rows = FALSE;
    }
}

static void update_page(KyDetailTabs *tabs, int page, gboolean is_paused)
{
    if (!tabs->has_process || page < FIRST_LISTING_PAGE)
        return;
    Tab *tab = &tabs->all[page - FIRST_LISTING_PAGE];
    if (!tab->job && !(is_paused && tab->has_rows) && g_get_monotonic_time() >= tab->due_us)
        ky_inquire(&tab->job, tab, &(KyInquiry){tab->listing->ask, show_answer, .id = tabs->id});
}

void ky_detail_tabs_update(KyDetailTabs *tabs, gboolean is_paused)
{
    update_page(tabs, gtk_notebook_get_current_page(tabs->notebook), is_paused);
}

static void turn_page(KyDetailTabs *tabs)
{
    const int page = gtk_notebook_get_current_page(tabs->notebook);
    const gboolean is_listing = page >= FIRST_LISTING_PAGE;
    gtk_stack_set_visible_child_name(
        tabs->filters, is_listing ? ky_listings[page - FIRST_LISTING_PAGE].shape.title : "none");
    if (gtk_widget_get_mapped(GTK_WIDGET(tabs->notebook)))
        update_page(tabs, page, TRUE);
}

void ky_detail_tabs_set_process(KyDetailTabs *tabs, const KyProcessId *id)
{
    tabs->has_process = id != NULL;
    tabs->id = id ? *id : (KyProcessId){0};
    tabs->wanted_tid = 0;
    tabs->earlier.threads.count = 0;
    for (Tab *tab = tabs->all; tab < tabs->all + KY_LISTING_COUNT; tab++) {
        ky_job_cancel(&tab->job);
        tab->has_rows = FALSE;
        tab->due_us = 0;
        ky_table_view_unselect(ky_detail_table_get_view(tab->table));
        ky_detail_table_show_message(tab->table, "");
    }
    ky_stack_view_clear(tabs->stack);
}

void ky_detail_tabs_show_thread(KyDetailTabs *tabs, guint32 tid)
{
    tabs->wanted_tid = tid;
    gtk_notebook_set_current_page(tabs->notebook, FIRST_LISTING_PAGE + KY_LISTING_THREADS);
    select_wanted_thread(tabs);
}

void ky_detail_tabs_refresh_stack(KyDetailTabs *tabs)
{
    const gboolean has_thread =
        ky_detail_table_get_selected(tabs->all[KY_LISTING_THREADS].table) != NULL;
    ky_detail_tabs_show_thread(tabs, has_thread ? 0 : FIRST_THREAD);
    ky_stack_view_refresh(tabs->stack);
}

static GtkWidget *with_stack(KyDetailTabs *tabs, KyDetailTable *table)
{
    KyTableView *view = ky_detail_table_get_view(table);
    tabs->stack = g_object_new(KY_TYPE_STACK_VIEW, "width-request", STACK_WIDTH, NULL);
    g_signal_connect_swapped(view, "selection-changed", G_CALLBACK(follow_thread), tabs);
    g_signal_connect_swapped(view, "row-activated", G_CALLBACK(ky_stack_view_refresh), tabs->stack);
    GtkWidget *paned = g_object_new(GTK_TYPE_PANED, "start-child", table, "end-child", tabs->stack,
                                    "shrink-start-child", FALSE, "shrink-end-child", FALSE,
                                    "resize-end-child", FALSE, NULL);
    ky_divider_remember(paned, "details-stack");
    return paned;
}

static void add_filter(KyDetailTabs *tabs, const Tab *tab)
{
    g_autofree char *label =
        g_strdup_printf(_("Filter %s"), ky_translated(tab->listing->shape.title));
    GtkWidget *entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("Filter"), NULL);
    gtk_editable_set_max_width_chars(GTK_EDITABLE(entry), 12);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    ky_connect_filter(entry, ky_detail_table_get_view(tab->table));
    gtk_stack_add_named(tabs->filters, entry, tab->listing->shape.title);
}

static void add_tab(KyDetailTabs *tabs, KyListingKind kind)
{
    const KyListing *listing = &ky_listings[kind];
    Tab *tab = &tabs->all[kind];
    *tab = (Tab){tabs, listing, .table = g_object_new(KY_TYPE_DETAIL_TABLE, NULL)};
    ky_detail_table_set_shape(tab->table, &listing->shape);
    const int sorted = listing->sorted_column;
    if (sorted >= 0)
        ky_table_view_sort(ky_detail_table_get_view(tab->table), sorted,
                           listing->shape.columns[sorted].kind == KY_CELL_TEXT
                               ? GTK_SORT_ASCENDING
                               : GTK_SORT_DESCENDING);
    add_filter(tabs, tab);

    GtkWidget *page = GTK_WIDGET(tab->table);
    if (kind == KY_LISTING_THREADS)
        page = with_stack(tabs, tab->table);
    else
        ky_detail_table_expand_on_activation(tab->table);
    gtk_notebook_append_page(tabs->notebook, page,
                             gtk_label_new(ky_translated(listing->shape.title)));
}

static gboolean step_page(GtkWidget *page G_GNUC_UNUSED, GVariant *step, gpointer notebook)
{
    const int count = gtk_notebook_get_n_pages(notebook);
    gtk_notebook_set_current_page(
        notebook,
        (gtk_notebook_get_current_page(notebook) + g_variant_get_int32(step) + count) % count);
    return TRUE;
}

/* They are caught on their way down, or a table's scrolled window would take them. */
void ky_detail_tabs_add_keys(KyDetailTabs *tabs, GtkWidget *page)
{
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    for (int step = -1; step <= 1; step += 2)
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(keys),
            gtk_shortcut_new_with_arguments(
                gtk_keyval_trigger_new(step < 0 ? GDK_KEY_Page_Up : GDK_KEY_Page_Down,
                                       GDK_CONTROL_MASK),
                gtk_callback_action_new(step_page, tabs->notebook, NULL), "i", step));
    gtk_widget_add_controller(page, keys);
}

KyDetailTabs *ky_detail_tabs_new(GtkNotebook *notebook, GtkStack *filters, KyHistoryView *history)
{
    KyDetailTabs *tabs = g_new0(KyDetailTabs, 1);
    tabs->notebook = notebook;
    tabs->filters = filters;
    gtk_stack_add_named(filters, gtk_label_new(""), "none");
    gtk_notebook_append_page(notebook, GTK_WIDGET(history), gtk_label_new(_("History")));
    for (KyListingKind kind = 0; kind < KY_LISTING_COUNT; kind++)
        add_tab(tabs, kind);
    g_signal_connect_swapped(notebook, "notify::page", G_CALLBACK(turn_page), tabs);
    return tabs;
}

void ky_detail_tabs_free(KyDetailTabs *tabs)
{
    g_signal_handlers_disconnect_by_data(tabs->notebook, tabs);
    for (Tab *tab = tabs->all; tab < tabs->all + KY_LISTING_COUNT; tab++) {
        g_signal_handlers_disconnect_by_data(ky_detail_table_get_view(tab->table), tabs);
        ky_job_cancel(&tab->job);
    }
    KY_INSPECTED_CLEAR(&tabs->earlier.threads);
    g_free(tabs);
}
