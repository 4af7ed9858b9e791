/* The ways into a comparison: another file, or the selection against a baseline. */
#include "ui/analyzer/compare/page.h"
#include "ui/analyzer/window_private.h"
#include "ui/chooser.h"
#include "ui/findings/finding_row.h"
#include "widgets/i18n.h"

static KySide *new_side(KyAnalyzerWindow *self, KyTimeRange range)
{
    return ky_side_new(self->document, gtk_window_get_title(GTK_WINDOW(self)), range);
}

static void add_comparison(KyAnalyzerWindow *self, KySide *before, KySide *after)
{
    KyComparePage *page = ky_compare_page_new(self->document, before, after);
    g_autofree char *title = ++self->comparison_count > 1
                                 ? g_strdup_printf(_("Comparison %u"), self->comparison_count)
                                 : g_strdup(_("Comparison"));
    gtk_window_set_focus(GTK_WINDOW(self), NULL); /* or it would pass through the first entry */
    ky_analyzer_add_page(self, GTK_WIDGET(page), title);
    ky_analyzer_bring_to_front(self, page);
    ky_compare_page_focus(page);
}

static void compare_with(gpointer window, const char *path)
{
    KySide *before = new_side(window, KY_ALL_TIME);
    ky_side_use_file(before, path);
    add_comparison(window, before, new_side(window, KY_ALL_TIME));
}

static void choose_file(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                        gpointer window)
{
    KyAnalyzerWindow *self = window;
    ky_choose_file(self, _("Compare with a Trace or a Counter Log"),
                   ky_document_get_folder(self->document), NULL, compare_with);
}

static gboolean get_selection(KyAnalyzerWindow *self, KyTimeRange *range)
{
    KyTimelineSpan span = {0};
    const gboolean has_selection = ky_timeline_get_selection(ky_tab_get_timeline(self->tab), &span);
    *range = (KyTimeRange){span.start_ns, span.end_ns};
    return has_selection;
}

void ky_analyzer_update_compare_actions(KyAnalyzerWindow *self)
{
    KyTimeRange selection;
    const gboolean has_selection = get_selection(self, &selection);
    const gboolean has_baseline = self->baseline.to_ns > self->baseline.from_ns;
    ky_analyzer_enable(self, "set-baseline", has_selection);
    ky_analyzer_enable(self, "forget-baseline", has_baseline);
    ky_analyzer_enable(self, "compare-selection", has_selection && has_baseline);
    g_autofree char *stretch = ky_stretch_text(self->baseline.from_ns, self->baseline.to_ns, 0);
    g_autofree char *label =
        g_strdup_printf(has_selection ? _("Compare with the Baseline, %s")
                                      : _("Baseline %s: select another stretch"),
                        stretch);
    gtk_button_set_label(self->baseline_button, label);
    gtk_widget_set_visible(GTK_WIDGET(self->baseline_button), has_baseline && self->shows_timeline);
}

/* The highlight shows it while the user selects the other stretch. */
static void set_baseline(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                         gpointer window)
{
    KyAnalyzerWindow *self = window;
    get_selection(self, &self->baseline);
    ky_timeline_highlight_selection(ky_tab_get_timeline(self->tab));
    ky_timeline_clear_selection(ky_tab_get_timeline(self->tab));
}

static void forget_baseline(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                            gpointer window)
{
    KyAnalyzerWindow *self = window;
    KyTimeline *timeline = ky_tab_get_timeline(self->tab);
    KyTimelineSpan span;
    if (ky_timeline_get_highlight(timeline, &span) && span.start_ns == self->baseline.from_ns &&
        span.end_ns == self->baseline.to_ns)
        ky_timeline_clear_highlight(timeline);
    self->baseline = (KyTimeRange){0};
    ky_analyzer_update_compare_actions(self);
}

static void compare_selection(GSimpleAction *action G_GNUC_UNUSED,
                              GVariant *parameter G_GNUC_UNUSED, gpointer window)
{
    KyAnalyzerWindow *self = window;
    KyTimeRange selection;
    get_selection(self, &selection);
    add_comparison(self, new_side(self, self->baseline), new_side(self, selection));
}

void ky_analyzer_set_up_compare(KyAnalyzerWindow *self)
{
    static const GActionEntry actions[] = {
        {"compare-file", .activate = choose_file},
        {"set-baseline", .activate = set_baseline},
        {"forget-baseline", .activate = forget_baseline},
        {"compare-selection", .activate = compare_selection},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
}
