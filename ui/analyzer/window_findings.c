/* The Findings panel: which stretch it explains, and where a finding leads. */
#include "ui/analyzer/evidence.h"
#include "ui/analyzer/window_private.h"
#include "ui/failure_dialog.h"
#include "ui/findings/finding_row.h"
#include "widgets/i18n.h"

#define EVIDENCE_KEY "kymo-evidence"
#define MOST_OF_THE_VIEW 0.8

/* A drag has paused for this long before its selection is explained. */
enum { SETTLING_MS = 150 };

typedef struct {
    KySource *source;
    KyTimeRange range;
    KyFindings findings;
    char *blind_spots;
} Explanation;

static void explain(gpointer data, const KyCancel *cancel)
{
    Explanation *explanation = data;
    const KyTrace *trace = ky_source_trace(explanation->source);
    ky_explain(trace, ky_source_names(explanation->source), explanation->range.from_ns,
               explanation->range.to_ns, cancel, &explanation->findings, NULL);
    explanation->blind_spots = ky_findings_blind_spots(trace);
}

static void show_findings(gpointer window, gpointer data)
{
    KyAnalyzerWindow *self = window;
    Explanation *explanation = data;
    const guint count = (guint)explanation->findings.count;
    g_autofree char *title = g_strdup_printf(
        count > 1 ? KY_PLURAL("%u Finding", "%u Findings", count) : _("Findings"), count);
    gtk_label_set_text(self->findings_label, title);
    ky_analyzer_enable(self, "evidence", count > 0);
    ky_findings_view_set_empty_text(self->findings, self->explains_part
                                                        ? _("Nothing stands out in this stretch.")
                                                        : _("Nothing stands out in this trace."));
    ky_findings_view_set_take(self->findings, &explanation->findings, explanation->blind_spots);
    if (self->findings_await_focus)
        ky_findings_view_focus(self->findings);
    self->findings_await_focus = FALSE;
}

static void clear(gpointer data)
{
    Explanation *explanation = data;
    ky_findings_clear(&explanation->findings);
    free(explanation->blind_spots);
    ky_source_unref(explanation->source);
}

static void compute_if_shown(KyAnalyzerWindow *self)
{
    static const KyJobKind kind = {explain, show_findings, clear, KY_JOB_BLOCKING};
    g_clear_handle_id(&self->findings_timer, g_source_remove);
    if (!self->findings_are_stale || !gtk_widget_get_visible(self->findings_pane))
        return;
    self->findings_are_stale = FALSE;
    Explanation *explanation = g_new0(Explanation, 1);
    explanation->source = ky_source_ref(ky_document_get_source(self->document));
    explanation->range = self->explained;
    ky_job_start(&self->findings_job, &kind, self, explanation);
}

static gboolean on_settled(gpointer window)
{
    KyAnalyzerWindow *self = window;
    self->findings_timer = 0;
    compute_if_shown(self);
    return G_SOURCE_REMOVE;
}

static void renew(KyAnalyzerWindow *self)
{
    self->findings_are_stale = TRUE;
    ky_job_cancel(&self->findings_job);
    ky_findings_view_set_busy(self->findings, TRUE);
    g_clear_handle_id(&self->findings_timer, g_source_remove);
    self->findings_timer = g_timeout_add(SETTLING_MS, on_settled, self);
}

void ky_analyzer_explain(KyAnalyzerWindow *self, const KyTimelineSpan *stretch)
{
    const KyTimeRange range = stretch ? (KyTimeRange){stretch->start_ns, stretch->end_ns}
                                      : ky_document_get_extent(self->document);
    const gboolean is_part =
        range.from_ns > 0 ||
        range.to_ns < ky_document_get_trace(self->document)->summary.duration_ns;
    g_autofree char *text = ky_stretch_text(range.from_ns, range.to_ns, 0);
    gtk_label_set_text(self->stretch_label, is_part ? text : _("whole trace"));
    ky_analyzer_enable(self, "explain-all", stretch != NULL);
    self->explains_part = is_part;
    if (range.from_ns == self->explained.from_ns && range.to_ns == self->explained.to_ns)
        return;
    self->explained = range;
    renew(self);
}

static gboolean spans_match(KyTimelineSpan a, KyTimelineSpan b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

/* Zooming to the selection clears it, and must not take its findings away. They stay through other
 * zooms and tabs too, until the user clears a selection or zooms all the way out. */
static gboolean follow_timeline(gpointer window)
{
    KyAnalyzerWindow *self = window;
    KyTimeline *timeline = ky_tab_get_timeline(self->tab);
    const gboolean had_selection = self->had_selection, was_zoomed = self->was_zoomed;
    KyTimelineSpan selection;
    self->follow_idle = 0;
    self->had_selection = ky_timeline_get_selection(timeline, &selection);
    self->was_zoomed = ky_timeline_is_zoomed(timeline);
    const KyTimelineSpan explained = {self->explained.from_ns, self->explained.to_ns};
    if (self->had_selection)
        ky_analyzer_explain(self, &selection);
    else if (had_selection ? !spans_match(ky_timeline_get_range(timeline), explained)
                           : was_zoomed && !self->was_zoomed)
        ky_analyzer_explain(self, NULL);
    return G_SOURCE_REMOVE;
}

void ky_analyzer_note_time_changed(KyAnalyzerWindow *self)
{
    if (!self->follow_idle && gtk_widget_get_realized(GTK_WIDGET(self)))
        self->follow_idle = g_idle_add_full(G_PRIORITY_HIGH, follow_timeline, self, NULL);
}

void ky_analyzer_note_tab_changed(KyAnalyzerWindow *self)
{
    self->had_selection = self->was_zoomed = FALSE;
    ky_analyzer_note_time_changed(self);
}

/* Unless it would take that share of the view. */
static void highlight(KyTimeline *timeline, const KyFinding *finding, double most_share)
{
    KyTimelineSpan selection = {0};
    const KyTimelineSpan shown = ky_timeline_get_range(timeline);
    ky_timeline_clear_highlight(timeline);
    if ((double)(finding->to_ns - finding->from_ns) >=
        most_share * (double)(shown.end_ns - shown.start_ns))
        return;
    ky_timeline_get_selection(timeline, &selection);
    ky_timeline_select(timeline, finding->from_ns, finding->to_ns);
    ky_timeline_highlight_selection(timeline);
    ky_timeline_select(timeline, selection.start_ns, selection.end_ns);
}

/* The timeline moves only if the stretch is out of view, or too short to be seen. */
static void show_stretch(KyAnalyzerWindow *self, const KyFinding *finding)
{
    enum { MOST_VIEWS_PER_STRETCH = 200 };
    KyTimeline *timeline = ky_tab_get_timeline(self->tab);
    const KyTimelineSpan shown = ky_timeline_get_range(timeline);
    const int64_t length_ns = finding->to_ns - finding->from_ns;
    const gboolean is_in_view =
        finding->from_ns >= shown.start_ns && finding->to_ns <= shown.end_ns;
    if (length_ns > 0 &&
        (!is_in_view || (shown.end_ns - shown.start_ns) / MOST_VIEWS_PER_STRETCH > length_ns)) {
        ky_timeline_set_range(timeline, finding->from_ns - length_ns, finding->to_ns + length_ns);
        self->was_zoomed = ky_timeline_is_zoomed(timeline);
    }
    highlight(timeline, finding, 1);

    /* Turning the page would also take the keyboard there. */
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self));
    ky_analyzer_bring_to_front(self, self->tab);
    if (focus && gtk_widget_is_ancestor(focus, self->findings_pane))
        gtk_widget_grab_focus(focus);
}

static KyTab *find_evidence_tab(KyAnalyzerWindow *self, const char *key)
{
    GtkWidget *page;
    for (int i = 0; (page = gtk_notebook_get_nth_page(self->notebook, i)); i++) {
        if (g_strcmp0(g_object_get_data(G_OBJECT(page), EVIDENCE_KEY), key) == 0 &&
            ky_tab_get_active_panel(KY_TAB(page)))
            return KY_TAB(page);
    }
    return NULL;
}

/* The tab is zoomed first, so that its panels compute only once. */
static KyTab *add_evidence_tab(KyAnalyzerWindow *self, const KyFinding *finding,
                               const KyEvidence *evidence)
{
    g_autofree char *title = ky_finding_kind_title(finding->kind);
    KyTab *tab = ky_analyzer_add_tab(self, title);
    ky_timeline_set_range(ky_tab_get_timeline(tab), evidence->range.from_ns, evidence->range.to_ns);
    if (evidence->above.title)
        ky_tab_add_view(tab, &evidence->above);
    ky_panel_point_out_take(ky_tab_add_view(tab, &evidence->view), ky_finding_list_names(finding));
    return tab;
}

void ky_analyzer_show_evidence(KyAnalyzerWindow *self, const KyFinding *finding)
{
    KyEvidence evidence;
    KyError error;
    if (!ky_evidence_init(&evidence, finding, self->document, &error)) {
        ky_failure_dialog_show(_("The evidence cannot be shown"), error.message);
        ky_evidence_clear(&evidence);
        return;
    }
    char *key = ky_finding_plain_text(finding, 0);
    KyTab *tab = find_evidence_tab(self, key);
    tab = tab ? tab : add_evidence_tab(self, finding, &evidence);
    g_object_set_data_full(G_OBJECT(tab), EVIDENCE_KEY, key, g_free);
    KyPanel *panel = ky_tab_get_active_panel(tab);
    ky_analyzer_bring_to_front(self, tab);
    KyTimeline *timeline = ky_tab_get_timeline(tab);
    ky_timeline_set_range(timeline, evidence.range.from_ns, evidence.range.to_ns);
    self->was_zoomed = ky_timeline_is_zoomed(timeline);
    highlight(timeline, finding, MOST_OF_THE_VIEW);
    ky_panel_focus_table(panel);
    ky_evidence_clear(&evidence);
}

static void on_evidence(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                        gpointer window)
{
    KyAnalyzerWindow *self = window;
    ky_analyzer_show_evidence(self, ky_findings_view_get_current(self->findings));
}

static void explain_all(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                        gpointer window)
{
    KyAnalyzerWindow *self = window;
    ky_timeline_clear_selection(ky_tab_get_timeline(self->tab));
    ky_analyzer_explain(self, NULL);
}

static void focus(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                  gpointer window)
{
    KyAnalyzerWindow *self = window;
    gtk_widget_show(self->findings_pane);
    self->findings_await_focus = self->findings_job || self->findings_are_stale;
    if (!self->findings_await_focus)
        ky_findings_view_focus(self->findings);
}

static void copy(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                 gpointer window)
{
    ky_findings_view_copy_all(KY_ANALYZER_WINDOW(window)->findings);
}

void ky_analyzer_set_up_findings(KyAnalyzerWindow *self)
{
    static const GActionEntry actions[] = {
        {"evidence", .activate = on_evidence},
        {"explain-all", .activate = explain_all},
        {"focus-findings", .activate = focus},
        {"copy-findings", .activate = copy},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    ky_analyzer_enable(self, "evidence", FALSE);
    g_signal_connect_swapped(self->findings, "chosen", G_CALLBACK(show_stretch), self);
    g_signal_connect_swapped(self->findings, "evidence-requested",
                             G_CALLBACK(ky_analyzer_show_evidence), self);
    g_signal_connect_swapped(self->findings_pane, "show", G_CALLBACK(compute_if_shown), self);
    g_signal_connect_object(self->document, "source-changed", G_CALLBACK(renew), self,
                            G_CONNECT_SWAPPED);
    ky_analyzer_explain(self, NULL);
}
