/* Shows one of the analyzer's side windows by itself, or is another program to drag files from.
 *
 *   pieces symbols | system TRACE | console TRACE | drag FILE | findings | lent TRACE
 *
 * A lent trace is temporary, and opens at its first finding between 8 s and 11 s.
 *
 * It prints when the dialog is ready for keys, what is applied and what is copied, and ends with
 * its window.
 */
#include "trace/importer.h"
#include "ui/analyzer/window.h"
#include "ui/application.h"
#include "ui/console.h"
#include "ui/findings/finding_row.h"
#include "ui/findings/findings_view.h"
#include "ui/symbol_paths_dialog.h"
#include "ui/system_window.h"

static void print_applied(GtkWindow *dialog G_GNUC_UNUSED, const KySymbolSettings *symbols)
{
    KyStrings paths = {0};
    ky_symbol_settings_list_enabled(symbols, &paths);
    for (size_t i = 0; i < paths.count; i++)
        g_print("%s\n", paths.items[i]);
    ky_strings_clear(&paths);
}

static void print_ready(GtkWidget *content)
{
    if (gtk_widget_get_sensitive(content))
        g_print("ready\n");
}

static void print_copied(GdkClipboard *clipboard)
{
    GdkContentProvider *content = gdk_clipboard_get_content(clipboard);
    g_auto(GValue) text = G_VALUE_INIT;
    g_value_init(&text, G_TYPE_STRING);
    if (content && gdk_content_provider_get_value(content, &text, NULL))
        g_print("%s\n", g_value_get_string(&text));
}

static GtkWindow *new_window(const char *title, int width, int height, GtkWidget *child)
{
    return g_object_new(GTK_TYPE_WINDOW, "title", title, "default-width", width, "default-height",
                        height, "child", child, NULL);
}

static GtkWindow *new_drag_source(const char *path)
{
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autofree char *list = g_strconcat(uri, "\r\n", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new(list, strlen(list));
    g_autoptr(GdkContentProvider) content =
        gdk_content_provider_new_for_bytes("text/uri-list", bytes);
    GtkWidget *label = gtk_label_new("Drag");
    gtk_widget_add_controller(label, g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
    return new_window("Source", 100, 100, label);
}

static GtkWindow *new_console(const KyTrace *trace)
{
    KyConsole *console = g_object_new(KY_TYPE_CONSOLE, NULL);
    KyNames *names = ky_names_load(trace, NULL);
    ky_console_add_trace(console, trace);
    ky_console_add_names(console, trace, names);
    ky_console_add(console, KY_SEVERITY_ERROR, "Query", "=two\nlines \xff <b>");
    ky_names_free(names);
    GtkWindow *window = new_window("Console", 1024, 260, GTK_WIDGET(console));
    ky_console_focus_filter(console);
    return window;
}

static void print_names(GtkWidget *view G_GNUC_UNUSED, const KyFinding *finding)
{
    g_auto(GStrv) names = ky_finding_list_names(finding);
    g_autoptr(GtkWidget) label = g_object_ref_sink(gtk_label_new(NULL));
    ky_label_set_finding_text(GTK_LABEL(label), "", finding->text);
    g_print("%u names: %s\n", g_strv_length(names), gtk_label_get_text(GTK_LABEL(label)));
}

static GtkWindow *new_findings(void)
{
    static const char *const texts[] = {
        "`<b>&\xff\n` waited in ``anonymous namespace'::parse`.",
        "`a` has one ` too many.",
    };
    KyFindings findings = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        KY_ARRAY_PUSH(&findings, ((KyFinding){"cpu-spike", 1500000000, 1750000000, 250000000,
                                              ky_strdup(texts[i]), ky_strdup("Look."), .pid = 1}));
    GtkWidget *view = ky_findings_view_new();
    ky_findings_view_set_take(KY_FINDINGS_VIEW(view), &findings, "It is <blind>.");
    g_signal_connect(view, "evidence-requested", G_CALLBACK(print_names), NULL);
    GtkWindow *window = new_window("Findings", 240, 400, view);
    ky_findings_view_focus(KY_FINDINGS_VIEW(view));
    return window;
}

static GtkWindow *new_lent(GtkApplication *application, const char *path)
{
    KyAnalyzerStart start = {"Lent", 8 * KY_NS_PER_SECOND, 11 * KY_NS_PER_SECOND,
                             .is_temporary = TRUE};
    KyTrace *trace = ky_import_file(path, NULL, NULL, NULL);
    KyFindings findings = {0};
    g_assert_true(ky_explain(trace, NULL, start.from_ns, start.to_ns, NULL, &findings, NULL));
    start.finding = findings.items;
    GtkWindow *window = ky_analyzer_window_new_at(application, path, &start);
    ky_findings_clear(&findings);
    ky_trace_free(trace);
    return window;
}

static void show(GtkApplication *application, char **argv)
{
    GtkWindow *window;
    if (g_str_equal(argv[1], "symbols")) {
        window = ky_symbol_paths_dialog_new(NULL);
        g_signal_connect(window, "applied", G_CALLBACK(print_applied), NULL);
        g_signal_connect(gtk_window_get_child(window), "notify::sensitive", G_CALLBACK(print_ready),
                         NULL);
    } else if (g_str_equal(argv[1], "drag")) {
        window = new_drag_source(argv[2]);
    } else if (g_str_equal(argv[1], "findings")) {
        window = new_findings();
    } else if (g_str_equal(argv[1], "lent")) {
        window = new_lent(application, argv[2]);
    } else {
        KyTrace *trace = ky_import_file(argv[2], NULL, NULL, NULL);
        g_assert_nonnull(trace);
        window =
            g_str_equal(argv[1], "system") ? ky_system_window_new(NULL, trace) : new_console(trace);
        ky_trace_free(trace);
    }
    g_signal_connect(gtk_widget_get_clipboard(GTK_WIDGET(window)), "changed",
                     G_CALLBACK(print_copied), NULL);
    gtk_window_set_application(window, application);
    gtk_window_present(window);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GtkApplication) application = ky_application_new();
    g_signal_handlers_disconnect_matched(application, G_SIGNAL_MATCH_ID | G_SIGNAL_MATCH_DATA,
                                         g_signal_lookup("activate", G_TYPE_APPLICATION), 0, NULL,
                                         NULL, NULL);
    g_signal_connect(application, "activate", G_CALLBACK(show), argv);
    return g_application_run(G_APPLICATION(application), 1, argv);
}
