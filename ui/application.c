#include "ui/application.h"

#include "counter/log.h"
#include "ui/analyzer/window.h"
#include "ui/counters/log_window.h"
#include "ui/desktop.h"
#include "ui/folders.h"
#include "ui/job.h"
#include "ui/live_window.h"
#include "ui/preferences/dialog.h"
#include "ui/preferences/style.h"
#include "ui/shortcuts/table.h"
#include "ui/shortcuts/window.h"
#include "widgets/i18n.h"

static const char *const trace_suffixes[] = {"etl", "etl.zip"}, *const log_suffixes[] = {
                                                                    "blg", "csv", "tsv"};

typedef struct {
    char *path;
    gboolean is_log;
    KyJob *job;
} Opening;

/* One that is named as a log but is none gets the log window's reasons. */
static void look_into(gpointer data, const KyCancel *cancel G_GNUC_UNUSED)
{
    Opening *opening = data;
    opening->is_log = ky_is_counter_log(opening->path);
    for (gsize i = 0; i < G_N_ELEMENTS(log_suffixes); i++) {
        const char *dot = strrchr(opening->path, '.');
        opening->is_log |= dot && ky_equal_ignoring_case(dot + 1, log_suffixes[i]);
    }
}

static void show_file(gpointer application, gpointer data)
{
    const Opening *opening = data;
    gtk_window_present(opening->is_log ? ky_log_window_new(application, opening->path)
                                       : ky_analyzer_window_new(application, opening->path, NULL));
}

static void clear_opening(gpointer opening)
{
    g_free(((Opening *)opening)->path);
}

void ky_open_file(const char *path)
{
    static const KyJobKind kind = {look_into, show_file, clear_opening, KY_JOB_BLOCKING};
    Opening *opening = g_new0(Opening, 1);
    opening->path = g_strdup(path);
    ky_job_start(&opening->job, &kind, g_application_get_default(), opening);
}

static void open_files(GApplication *application G_GNUC_UNUSED, GFile **files, int count)
{
    for (int i = 0; i < count; i++) {
        g_autofree char *path = g_file_get_path(files[i]);
        g_autofree char *uri = g_file_get_uri(files[i]);
        ky_open_file(path ? path : uri);
    }
}

static void open_path(GSimpleAction *action G_GNUC_UNUSED, GVariant *path,
                      gpointer application G_GNUC_UNUSED)
{
    ky_open_file(g_variant_get_bytestring(path));
}

static void on_file_chosen(GtkNativeDialog *dialog, int response, gpointer application)
{
    g_autoptr(GFile) file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog));
    if (response == GTK_RESPONSE_ACCEPT && file)
        open_files(application, &file, 1);
    g_object_unref(dialog);
}

/* Suffixes match in any case, and Windows' own dialog knows no patterns such as [eE]. */
static void add_filter(GtkFileChooser *chooser, const char *name, gboolean has_traces,
                       gboolean has_logs)
{
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, name);
    for (gsize i = 0; has_traces && i < G_N_ELEMENTS(trace_suffixes); i++)
        gtk_file_filter_add_suffix(filter, trace_suffixes[i]);
    for (gsize i = 0; has_logs && i < G_N_ELEMENTS(log_suffixes); i++)
        gtk_file_filter_add_suffix(filter, log_suffixes[i]);
    gtk_file_chooser_add_filter(chooser, filter);
}

static void add_filters(GtkFileChooser *chooser)
{
    add_filter(chooser, _("Traces and counter logs"), TRUE, TRUE);
    add_filter(chooser, _("Traces"), TRUE, FALSE);
    add_filter(chooser, _("Counter logs"), FALSE, TRUE);
    g_autoptr(GtkFileFilter) all = gtk_file_filter_new();
    gtk_file_filter_set_name(all, _("All files"));
    gtk_file_filter_add_pattern(all, "*");
    gtk_file_chooser_add_filter(chooser, all);
}

static void choose_file(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                        gpointer application)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        _("Open a Trace or a Counter Log"), gtk_application_get_active_window(application),
        GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL);
    add_filters(GTK_FILE_CHOOSER(dialog));
    g_autofree char *folder = ky_usual_trace_folder();
    ky_file_chooser_start_in(GTK_FILE_CHOOSER(dialog), folder);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    g_signal_connect(dialog, "response", G_CALLBACK(on_file_chosen), application);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

static void show_preferences(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                             gpointer application)
{
    ky_preferences_dialog_show(gtk_application_get_active_window(application));
}

static void show_shortcuts(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                           gpointer application)
{
    gtk_window_present(ky_shortcuts_window_new(gtk_application_get_active_window(application)));
}

static void show_about(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                       gpointer application)
{
    gtk_show_about_dialog(gtk_application_get_active_window(application), "version", KY_VERSION,
                          "comments", _("A live performance monitor, recorder and trace analyzer"),
                          "logo-icon-name", KY_APPLICATION_ID, "license-type", GTK_LICENSE_MIT_X11,
                          NULL);
}

/* Windows are asked to close, so that a recording is saved first. */
static void close_windows(GtkApplication *application)
{
    g_autoslist(GtkWindow) windows = NULL;
    for (GList *item = gtk_application_get_windows(application); item; item = item->next)
        windows = g_slist_prepend(windows, g_object_ref(item->data));
    for (GSList *item = windows; item; item = item->next)
        gtk_window_close(item->data);
}

static void quit(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                 gpointer application)
{
    close_windows(application);
}

static void start_up(GtkApplication *application)
{
    static const GActionEntry actions[] = {
        {.name = "open", .activate = choose_file},
        {.name = "open-path", .activate = open_path, .parameter_type = "ay"},
        {.name = "preferences", .activate = show_preferences},
        {.name = "shortcuts", .activate = show_shortcuts},
        {.name = "about", .activate = show_about},
        {.name = "quit", .activate = quit},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                    application);
    ky_style_follow_preferences(G_APPLICATION(application));
    ky_shortcuts_install_general(application);

    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(style, KY_RESOURCE("style.css"));
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(style),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);

    /* It is drawn in advance, since the libraries that read SVG take 9 MB. */
    gtk_window_set_default_icon_name("kymo-window");
    ky_desktop_watch_for_end(close_windows, application);
}

static void activate(GtkApplication *application)
{
    gtk_window_present(ky_live_window_new(application, NULL));
}

GtkApplication *ky_application_new(void)
{
    /* Each start is its own process: `kymo` runs until its window closes, with its own rights. */
    GtkApplication *application = gtk_application_new(
        KY_APPLICATION_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "startup", G_CALLBACK(start_up), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(activate), NULL);
    g_signal_connect(application, "open", G_CALLBACK(open_files), NULL);
    return application;
}
