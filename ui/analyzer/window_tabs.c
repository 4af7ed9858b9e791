/* The window's tabs, and the actions on the timeline of the one in front. */
#include "ui/analyzer/compare/page.h"
#include "ui/analyzer/window_private.h"
#include "ui/application.h"
#include "ui/label.h"
#include "widgets/i18n.h"

#define ZOOM_FACTOR 2.0

static void zoom_by(KyTimeline *timeline, double factor)
{
    KyTimelineSpan span;
    if (!ky_timeline_get_selection(timeline, &span))
        span = ky_timeline_get_range(timeline);
    ky_timeline_zoom(timeline, factor, span.start_ns + (span.end_ns - span.start_ns) / 2,
                     GDK_CURRENT_TIME);
}

static void zoom_in(KyTimeline *timeline)
{
    zoom_by(timeline, 1 / ZOOM_FACTOR);
}

static void zoom_out(KyTimeline *timeline)
{
    zoom_by(timeline, ZOOM_FACTOR);
}

static void clear_marks(KyTimeline *timeline)
{
    ky_timeline_clear_selection(timeline);
    ky_timeline_clear_highlight(timeline);
}

static gboolean has_selection(KyTimeline *timeline)
{
    return ky_timeline_get_selection(timeline, NULL);
}

static gboolean has_marks(KyTimeline *timeline)
{
    return has_selection(timeline) || ky_timeline_get_highlight(timeline, NULL);
}

static const struct {
    const char *name;
    void (*act)(KyTimeline *timeline);
    gboolean (*is_possible)(KyTimeline *timeline); /* NULL for always */
} time_actions[] = {
    {"zoom-selection", ky_timeline_zoom_to_selection, has_selection},
    {"zoom-in", zoom_in, NULL},
    {"zoom-out", zoom_out, ky_timeline_is_zoomed},
    {"zoom-fit", ky_timeline_unzoom, ky_timeline_is_zoomed},
    {"undo-zoom", ky_timeline_undo_zoom, ky_timeline_can_undo_zoom},
    {"highlight", ky_timeline_highlight_selection, has_selection},
    {"clear-selection", clear_marks, has_marks},
};

static void act_on_time(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, gpointer window)
{
    for (gsize i = 0; i < G_N_ELEMENTS(time_actions); i++) {
        if (g_str_equal(time_actions[i].name, g_action_get_name(G_ACTION(action))))
            time_actions[i].act(ky_tab_get_timeline(KY_ANALYZER_WINDOW(window)->tab));
    }
}

static void update_actions(KyAnalyzerWindow *self)
{
    for (gsize i = 0; i < G_N_ELEMENTS(time_actions); i++)
        ky_analyzer_enable(self, time_actions[i].name,
                           !time_actions[i].is_possible ||
                               time_actions[i].is_possible(ky_tab_get_timeline(self->tab)));
    ky_analyzer_update_compare_actions(self);
    ky_analyzer_note_time_changed(self);
}

void ky_analyzer_bring_to_front(KyAnalyzerWindow *self, gpointer page)
{
    gtk_notebook_set_current_page(self->notebook, gtk_notebook_page_num(self->notebook, page));
}

static void on_page_switched(KyAnalyzerWindow *self, GtkWidget *page)
{
    self->shows_timeline = KY_IS_TAB(page);
    gtk_widget_hide(GTK_WIDGET(self->baseline_button));
    if (!self->shows_timeline)
        return;
    self->tab = KY_TAB(page);
    ky_explorer_set_timeline(self->explorer, ky_tab_get_timeline(self->tab));
    ky_analyzer_note_tab_changed(self);
    update_actions(self);
}

/* There is always an analysis tab, for the explorer to add graphs to. */
static void close_page(KyAnalyzerWindow *self, GtkWidget *page)
{
    if (page == self->guide) {
        gtk_widget_hide(page);
        return;
    }
    if (page == GTK_WIDGET(self->tab)) {
        GtkWidget *heir = NULL, *other;
        for (int i = 0; (other = gtk_notebook_get_nth_page(self->notebook, i)); i++) {
            if (other == page && heir)
                break;
            heir = other != page && KY_IS_TAB(other) ? other : heir;
        }
        ky_analyzer_bring_to_front(self, heir ? heir : GTK_WIDGET(ky_analyzer_add_tab(self, NULL)));
    }
    gtk_notebook_remove_page(self->notebook, gtk_notebook_page_num(self->notebook, page));
}

static void on_close_clicked(GtkWidget *page)
{
    close_page(KY_ANALYZER_WINDOW(gtk_widget_get_root(page)), page);
}

void ky_analyzer_add_page(KyAnalyzerWindow *self, GtkWidget *page, const char *title)
{
    enum { MOST_CHARACTERS = 24 };
    g_autofree char *shown = ky_displayable(title);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
    GtkWidget *close =
        g_object_new(GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame", FALSE,
                     "tooltip-text", _("Close this tab"), "focusable", FALSE, NULL);
    GtkWidget *label = gtk_label_new(shown);
    if (g_utf8_strlen(shown, -1) > MOST_CHARACTERS)
        g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", MOST_CHARACTERS,
                     "max-width-chars", MOST_CHARACTERS, NULL);
    gtk_box_append(GTK_BOX(box), label);
    gtk_box_append(GTK_BOX(box), close);
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(on_close_clicked), page);
    gtk_notebook_append_page(self->notebook, page, box);
    gtk_notebook_set_tab_reorderable(self->notebook, page, TRUE);
}

static gboolean has_tab(KyAnalyzerWindow *self, const char *title)
{
    GtkWidget *page;
    for (int i = 0; (page = gtk_notebook_get_nth_page(self->notebook, i)); i++) {
        if (KY_IS_TAB(page) && g_str_equal(ky_tab_get_title(KY_TAB(page)), title))
            return TRUE;
    }
    return FALSE;
}

KyTab *ky_analyzer_add_tab(KyAnalyzerWindow *self, const char *wanted)
{
    g_autofree char *title = wanted ? g_strdup(wanted) : g_strdup_printf(_("Analysis %u"), 1U);
    for (guint number = 2; has_tab(self, title); number++) {
        g_free(title);
        title = wanted ? g_strdup_printf("%s (%u)", wanted, number)
                       : g_strdup_printf(_("Analysis %u"), number);
    }
    KyTab *tab = ky_tab_new(self->document, title);
    KyTimeline *timeline = ky_tab_get_timeline(tab);
    g_signal_connect_object(timeline, "range-changed", G_CALLBACK(update_actions), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(timeline, "marks-changed", G_CALLBACK(update_actions), self,
                            G_CONNECT_SWAPPED);
    ky_analyzer_add_page(self, GTK_WIDGET(tab), title);
    ky_analyzer_bring_to_front(self, tab);
    return tab;
}

void ky_analyzer_show_default_view(KyAnalyzerWindow *self)
{
    static const char *const tables[] = {"cpu-sampled", "cpu-precise", "heap",     "disk",
                                         "counters",    "events",      "processes"};
    KyTab *tab = ky_analyzer_add_tab(self, NULL);
    if (ky_document_get_trace(self->document)->summary.log_format) {
        /* It may have any counters, in any language. */
        ky_tab_add_graph(tab, ky_catalogue_find("counters/by-path", NULL));
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++) {
        const KyGraphEntry *graph = ky_catalogue_preset_at(tables[i], 0);
        if (graph && ky_document_offers(self->document, graph)) {
            ky_tab_add_graph(tab, graph);
            return;
        }
    }
}

static void add_graph(KyAnalyzerWindow *self, const KyGraphEntry *graph)
{
    ky_analyzer_bring_to_front(self, self->tab);
    ky_panel_focus(ky_tab_add_graph(self->tab, graph));
}

static void new_tab(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                    gpointer window)
{
    KyAnalyzerWindow *self = window;
    ky_analyzer_add_tab(self, NULL);
    gtk_widget_show(GTK_WIDGET(self->explorer));
    ky_explorer_focus(self->explorer);
}

static void close_tab(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                      gpointer window)
{
    GtkNotebook *notebook = KY_ANALYZER_WINDOW(window)->notebook;
    close_page(window,
               gtk_notebook_get_nth_page(notebook, gtk_notebook_get_current_page(notebook)));
}

/* A tab of its own keeps the table on the selection while the graph moves on. */
static void summarize(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                      gpointer window)
{
    KyAnalyzerWindow *self = window;
    KyPanel *panel = ky_tab_get_active_panel(self->tab);
    if (!panel)
        return;
    KyTimelineSpan span;
    if (!ky_timeline_get_selection(ky_tab_get_timeline(self->tab), &span))
        span = ky_timeline_get_range(ky_tab_get_timeline(self->tab));
    KyPanelView view = *ky_panel_get_view(panel);
    view.layout = KY_LAYOUT_TABLE;
    KyTab *tab = ky_analyzer_add_tab(self, _("Summary"));
    ky_timeline_set_range(ky_tab_get_timeline(tab), span.start_ns, span.end_ns);
    ky_panel_focus(ky_tab_add_view(tab, &view));
}

static void show_guide(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                       gpointer window)
{
    KyAnalyzerWindow *self = window;
    gtk_widget_show(self->guide);
    ky_analyzer_bring_to_front(self, self->guide);
}

static void find(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                 gpointer window)
{
    KyAnalyzerWindow *self = window;
    GtkWidget *focus = gtk_window_get_focus(window);
    KyPanel *panel = ky_tab_get_active_panel(self->tab);
    GtkWidget *page =
        gtk_notebook_get_nth_page(self->notebook, gtk_notebook_get_current_page(self->notebook));
    if (focus && gtk_widget_is_ancestor(focus, GTK_WIDGET(self->console))) {
        ky_console_focus_filter(self->console);
    } else if (KY_IS_COMPARE_PAGE(page)) {
        ky_compare_page_focus_filter(KY_COMPARE_PAGE(page));
    } else if (panel) {
        ky_analyzer_bring_to_front(self, self->tab);
        gtk_widget_activate_action(GTK_WIDGET(panel), "panel.find", NULL);
    }
}

void ky_analyzer_set_up_tabs(KyAnalyzerWindow *self)
{
    static const GActionEntry actions[] = {
        {"new-tab", .activate = new_tab},   {"close-tab", .activate = close_tab},
        {"summary", .activate = summarize}, {"guide", .activate = show_guide},
        {"find", .activate = find},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    for (gsize i = 0; i < G_N_ELEMENTS(time_actions); i++) {
        const GActionEntry entry = {time_actions[i].name, .activate = act_on_time};
        g_action_map_add_action_entries(G_ACTION_MAP(self), &entry, 1, self);
    }
    g_signal_connect_swapped(self->notebook, "switch-page", G_CALLBACK(on_page_switched), self);
    g_signal_connect_swapped(self->explorer, "graph-chosen", G_CALLBACK(add_graph), self);

    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(KY_RESOURCE("analyzer/guide.ui"));
    self->guide = GTK_WIDGET(gtk_builder_get_object(builder, "guide"));
    ky_analyzer_add_page(self, self->guide, _("Getting Started"));
}
