/* Reading the trace, or the part of it that fits in memory, and the first look at it. */
#include "base/file.h"
#include "config/settings.h"
#include "config/view_file.h"
#include "trace/importer.h"
#include "ui/analyzer/window_private.h"
#include "ui/label.h"
#include "ui/recent_traces.h"
#include "view/text_out.h"
#include "widgets/i18n.h"

typedef struct {
    char *path;
    KyLease *lease;
    KyLogSpelling spelling; /* it owns the encoding */
    KyScope scope;
    KyImportProgress progress;
    KyImportExcess excess;
    KyError error;
    KySource *source;
    KyViewProfile startup_profile;
    KyStrings profile_notices;
    gboolean loads_symbols;
} Loading;

static void read_startup_profile(Loading *loading)
{
    char *path = ky_startup_view_path();
    KyError error;
    if (path && ky_path_exists(path) &&
        !ky_view_file_read(path, &loading->startup_profile, &loading->profile_notices, &error))
        ky_strings_add(&loading->profile_notices, error.message);
    free(path);
}

static void load(gpointer data, const KyCancel *cancel)
{
    Loading *loading = data;
    const KyImportOptions options = {.scope = loading->scope,
                                     .cancel = cancel,
                                     .progress = &loading->progress,
                                     .spelling = loading->spelling};
    KyTrace *trace =
        ky_import_file_with(loading->path, &options, &loading->excess, &loading->error);
    if (!trace)
        return;
    loading->source = ky_source_new_take(trace, ky_names_load(trace, NULL));
    read_startup_profile(loading);
    KySettings settings;
    ky_settings_read(&settings, NULL);
    loading->loads_symbols = settings.symbols.loads_on_opening;
    ky_settings_clear(&settings);
}

static void show_facts(KyAnalyzerWindow *self, const KyTrace *trace, KyTimeRange extent)
{
    const KyTraceSummary *summary = &trace->summary;
    g_autoptr(GString) facts = g_string_new(NULL);
    const KyShortText length = ky_format_duration(summary->duration_ns);
    const KyShortText start =
        ky_format_local(summary->logfile.clock.origin_filetime, "%Y-%m-%d %H:%M:%S");
    /* TRANSLATORS: a trace's length, the time at which it starts, and its machine */
    g_autofree char *whole = summary->host
                                 ? g_strdup_printf(_("%s from %s on %s"), length.text, start.text,
                                                   ky_trace_text(trace, summary->host))
                                 : g_strdup_printf(_("%s from %s"), length.text, start.text);
    if (extent.from_ns > 0 || extent.to_ns < summary->duration_ns)
        ky_facts_add(facts, _("Only %s to %s of %s"), ky_format_duration(extent.from_ns).text,
                     ky_format_duration(extent.to_ns).text, whole);
    else
        ky_facts_add(facts, "%s", whole);
    if (summary->os)
        g_string_append_printf(facts, " · %s", ky_trace_text(trace, summary->os));
    KyText count = {0};
    const gboolean is_log = summary->log_format != 0;
    ky_cell_display(NULL, KY_COLUMN_INTEGER,
                    (KyCell)(is_log ? trace->series.count : summary->record_count), true, &count);
    if (!is_log)
        ky_facts_add(facts,
                     KY_PLURAL("%u processor", "%u processors", summary->logfile.processor_count),
                     summary->logfile.processor_count);
    ky_facts_add(facts,
                 is_log ? KY_PLURAL("%s counter", "%s counters", trace->series.count)
                        : KY_PLURAL("%s event", "%s events", summary->record_count),
                 ky_text_string(&count));
    ky_text_clear(&count);
    g_autofree char *shown_facts = ky_displayable(facts->str);
    g_autofree char *note = ky_displayable(ky_trace_text(trace, summary->note));
    ky_label_show(self->facts_label, shown_facts);
    ky_label_show(self->note_label, note);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->note_label), note);
}

static void show_warnings(KyAnalyzerWindow *self, const KyTrace *trace)
{
    KyStrings warnings = {0};
    const size_t notice_count = trace->summary.log_format ? 0 : trace->notices.count;
    for (size_t i = 0; i < notice_count; i++)
        ky_strings_add(&warnings, ky_trace_text(trace, trace->notices.items[i]));
    ky_trace_warnings(trace, &warnings);
    for (size_t i = notice_count; i < warnings.count; i++) {
        g_autofree char *predicate = warnings.items[i];
        warnings.items[i] = g_strdup_printf("It %s.", predicate);
    }
    g_autofree char *details = ky_displayable_notices(&warnings);
    if (warnings.count > 0)
        ky_banner_show(self->banner, KY_BANNER_CAUTION,
                       trace->summary.log_format ? _("This log may not read as it was meant")
                                                 : _("This trace does not have everything"),
                       details, NULL);
    ky_strings_clear(&warnings);
    ky_console_add_trace(self->console, trace);
}

static void on_problem(KyConsole *console, const char *where, const char *message)
{
    ky_console_add(console, KY_SEVERITY_ERROR, where, message);
}

static void go_to_start(KyAnalyzerWindow *self)
{
    KyTimeline *timeline = ky_tab_get_timeline(self->tab);
    KyTimelineSpan selection;
    ky_timeline_select(timeline, self->first_range.from_ns, self->first_range.to_ns);
    if (ky_timeline_get_selection(timeline, &selection)) {
        ky_timeline_set_range(timeline, selection.start_ns, selection.end_ns);
        ky_analyzer_explain(self, &selection);
    }
    if (self->first_finding.count > 0)
        ky_analyzer_show_evidence(self, self->first_finding.items);
}

static void show_trace(KyAnalyzerWindow *self, Loading *loading)
{
    const KyTrace *trace = ky_source_trace(loading->source);
    const KyTimeRange extent = {MAX(loading->scope.from_ns, 0),
                                MIN(loading->scope.to_ns, trace->summary.duration_ns)};
    g_autofree char *folder = ky_analyzer_folder(self);
    self->document = ky_document_new(loading->source, folder, extent);
    g_signal_connect_object(self->document, "problem", G_CALLBACK(on_problem), self->console,
                            G_CONNECT_SWAPPED);
    show_facts(self, trace, extent);
    show_warnings(self, trace);
    ky_open_with_fit(self->open_with, trace);
    if (!self->lease)
        ky_recent_traces_note(self->path);
    gtk_stack_set_visible_child_name(self->states, "loaded");

    ky_analyzer_enable(self, "system", TRUE);
    ky_analyzer_set_up_tabs(self);
    ky_analyzer_set_up_compare(self);
    ky_analyzer_set_up_findings(self);
    ky_analyzer_set_up_profiles(self);
    ky_analyzer_set_up_symbols(self);
    if (!ky_analyzer_apply_profile(self, &loading->startup_profile, &loading->profile_notices))
        ky_analyzer_show_default_view(self);
    for (size_t i = 0; i < loading->profile_notices.count; i++)
        ky_console_add(self->console, KY_SEVERITY_WARNING, _("Start-up profile"),
                       loading->profile_notices.items[i]);
    ky_explorer_fill(self->explorer, self->document, ky_tab_get_timeline(self->tab));
    if (loading->loads_symbols)
        ky_analyzer_load_symbols(self);

    /* A menu that was opened meanwhile keeps the keyboard. */
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(self));
    KyPanel *panel = ky_tab_get_active_panel(self->tab);
    if (panel && (!focus || !gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER)))
        ky_panel_focus(panel);
    go_to_start(self);
}

static void set_time(GtkEditable *entry, int64_t time_ns)
{
    const int64_t whole_ms = time_ns / KY_NS_PER_MS;
    const double seconds = (double)whole_ms / 1000;
    g_autofree char *text = g_strconcat(ky_format_number(seconds, 3).text, "s", NULL);
    gtk_editable_set_text(entry, text);
}

static void offer_range(KyAnalyzerWindow *self, const KyImportExcess *excess)
{
    g_autofree char *text = g_strdup_printf(
        _("It lasts %s, and that much does not fit the limit of %s. %s"),
        ky_format_duration(excess->duration_ns).text, ky_format_memory(excess->limit_bytes).text,
        excess->to_ns > excess->from_ns
            ? _("The range below does, and you can choose another of about its length.")
            : _("Choose another range, or raise KYMO_MEMORY_LIMIT."));
    self->whole_duration_ns = excess->duration_ns;
    gtk_label_set_text(self->excess_label, text);
    set_time(self->from_entry, excess->from_ns);
    set_time(self->to_entry, excess->to_ns);
    gtk_stack_set_visible_child_name(self->states, "too-large");
    gtk_widget_grab_focus(GTK_WIDGET(self->from_entry));
}

static void conclude(gpointer window, gpointer data)
{
    KyAnalyzerWindow *self = window;
    Loading *loading = data;
    g_clear_handle_id(&self->load_timer, g_source_remove);
    if (loading->source) {
        show_trace(self, loading);
    } else if (loading->excess.is_over_limit) {
        offer_range(self, &loading->excess);
    } else {
        g_autofree char *cause = ky_displayable(loading->error.message);
        const gboolean is_cancelled = loading->error.code == KY_ERROR_CANCELLED;
        gtk_label_set_text(self->failure_title, is_cancelled ? _("Reading was cancelled")
                                                             : _("This file cannot be opened"));
        ky_label_show(self->failure_label, is_cancelled ? NULL : cause);
        gtk_stack_set_visible_child_name(self->states, "failed");
    }
}

static void clear(gpointer data)
{
    Loading *loading = data;
    ky_source_unref(loading->source);
    ky_view_profile_clear(&loading->startup_profile);
    ky_strings_clear(&loading->profile_notices);
    ky_lease_unref(loading->lease);
    g_free(loading->path);
    g_free((char *)loading->spelling.encoding);
}

static gboolean show_progress(gpointer window)
{
    KyAnalyzerWindow *self = window;
    const Loading *loading = ky_job_data(self->load_job);
    gtk_progress_bar_set_fraction(self->progress_bar, loading->progress.fraction);
    return G_SOURCE_CONTINUE;
}

static void start(KyAnalyzerWindow *self, KyScope scope)
{
    static const KyJobKind kind = {load, conclude, clear, KY_JOB_BLOCKING};
    Loading *loading = g_new0(Loading, 1);
    loading->path = g_strdup(self->path);
    loading->lease = ky_lease_ref(self->lease);
    loading->spelling = self->spelling;
    loading->spelling.encoding = g_strdup(self->spelling.encoding);
    loading->scope = scope;
    ky_job_start(&self->load_job, &kind, self, loading);
    self->load_timer = g_timeout_add(KY_PROGRESS_MS, show_progress, self);
    gtk_progress_bar_set_fraction(self->progress_bar, 0);
    gtk_stack_set_visible_child_name(self->states, "loading");
}

static void load_range(KyAnalyzerWindow *self)
{
    if (self->load_job || self->document)
        return;
    KyScope scope = KY_WHOLE_TRACE;
    KyError error;
    gboolean is_sound =
        ky_parse_duration(gtk_editable_get_text(self->from_entry), &scope.from_ns, &error) &&
        ky_parse_duration(gtk_editable_get_text(self->to_entry), &scope.to_ns, &error);
    if (is_sound && (scope.from_ns >= scope.to_ns || scope.from_ns >= self->whole_duration_ns)) {
        ky_error_set(&error, KY_ERROR_USAGE,
                     _("The range must start before it ends, and before the trace does."));
        is_sound = FALSE;
    }
    g_autofree char *message = is_sound ? NULL : ky_displayable(error.message);
    ky_label_show(self->range_error_label, message);
    if (is_sound)
        start(self, scope);
}

static void cancel(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                   gpointer window)
{
    KyJob *job = KY_ANALYZER_WINDOW(window)->load_job;
    if (job)
        ky_job_cut_short(job);
}

void ky_analyzer_set_up_loading(KyAnalyzerWindow *self)
{
    static const GActionEntry cancelling = {"cancel-loading", .activate = cancel};
    g_action_map_add_action_entries(G_ACTION_MAP(self), &cancelling, 1, self);
    g_autoptr(GSimpleAction) action = g_simple_action_new("load-range", NULL);
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    const gpointer triggers[] = {action, self->from_entry, self->to_entry};
    for (gsize i = 0; i < G_N_ELEMENTS(triggers); i++)
        g_signal_connect_swapped(triggers[i], "activate", G_CALLBACK(load_range), self);
    start(self, KY_WHOLE_TRACE);
}
