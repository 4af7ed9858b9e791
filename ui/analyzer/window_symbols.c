/* Looking for more names while the trace is already on show. */
#include <stdatomic.h>

#include "app/stack_warnings.h"
#include "base/file.h"
#include "config/settings.h"
#include "ui/analyzer/window_private.h"
#include "ui/label.h"
#include "ui/symbol_paths_dialog.h"
#include "widgets/i18n.h"

typedef struct {
    KySource *source, *renamed;
    char *trace_path;
    gboolean has_paths; /* else they are read from the settings */
    KyStrings paths, warnings;
    gboolean lacks_names;
    _Atomic(const char *) module; /* in the trace */
    atomic_uint begun_count, module_count;
} Search;

static void note_module(void *context, const KyModuleId *module)
{
    Search *search = context;
    search->module = ky_path_basename(module->path);
    search->begun_count++;
}

static guint count_modules_with_frames(const KyTrace *trace)
{
    KyFrameIds *frames = ky_frames_by_module(trace);
    guint count = 0;
    for (uint32_t i = 0; i < trace->modules.count; i++) {
        count += frames[i].count > 0;
        KY_ARRAY_CLEAR(&frames[i]);
    }
    free(frames);
    return count;
}

static size_t count_named_frames(const KyTrace *trace, const KyNames *names)
{
    size_t count = 0;
    for (size_t i = 0; i < trace->frames.count; i++)
        count += names->frames[i].is_named;
    return count;
}

static void run(gpointer data, const KyCancel *cancel)
{
    Search *search = data;
    KyError error;
    if (!search->has_paths) {
        KySettings settings;
        if (!ky_settings_read(&settings, &error))
            ky_strings_add(&search->warnings, error.message);
        ky_symbol_settings_list_enabled(&settings.symbols, &search->paths);
        ky_settings_clear(&settings);
    }
    if (!ky_symbol_paths_check(&search->paths, &error))
        ky_strings_add(&search->warnings, error.message);

    const KyTrace *trace = ky_source_trace(search->source);
    search->module_count = count_modules_with_frames(trace);
    KyNames *names = ky_names_load(trace, &(KySymbolSearch){.paths = &search->paths,
                                                            .trace_path = search->trace_path,
                                                            .cancel = cancel,
                                                            .note_module = note_module,
                                                            .context = search});
    search->renamed = ky_source_rename_take(search->source, names);

    /* Stopping must not take away what an earlier search has found. */
    if (ky_cancel_requested(cancel) &&
        count_named_frames(trace, names) <
            count_named_frames(trace, ky_source_names(search->source))) {
        ky_source_unref(search->renamed);
        search->renamed = ky_source_ref(search->source);
    }
    ky_stack_warnings(trace, ky_source_names(search->renamed), &search->warnings);
    search->lacks_names = ky_worrying_unnamed_percent(trace, ky_source_names(search->renamed)) > 0;
}

static gboolean has_searched_names(const KySource *source)
{
    for (uint32_t i = 0; i < ky_source_trace(source)->modules.count; i++) {
        if (ky_source_names(source)->modules[i].is_searched)
            return TRUE;
    }
    return FALSE;
}

static void conclude(gpointer window, gpointer data)
{
    KyAnalyzerWindow *self = window;
    const Search *search = data;
    g_clear_handle_id(&self->symbols_timer, g_source_remove);
    gtk_widget_hide(self->symbols_box);
    gtk_widget_set_visible(self->names_button, search->lacks_names);
    ky_analyzer_enable(self, "stop-symbols", FALSE);
    ky_console_add_names(self->console, ky_source_trace(search->renamed),
                         ky_source_names(search->renamed));
    for (size_t i = 0; i < search->warnings.count; i++)
        ky_console_add(self->console, KY_SEVERITY_WARNING, _("Symbols"), search->warnings.items[i]);

    /* With no new names only the images' notes differ, which is not worth a large trace's time. */
    enum { QUICK_RECORD_COUNT = 2000000 };
    if (has_searched_names(search->renamed) || has_searched_names(search->source) ||
        ky_source_trace(search->source)->summary.record_count < QUICK_RECORD_COUNT)
        ky_document_set_source(self->document, search->renamed);
}

static void clear(gpointer data)
{
    Search *search = data;
    ky_source_unref(search->renamed);
    ky_source_unref(search->source);
    ky_strings_clear(&search->paths);
    ky_strings_clear(&search->warnings);
    g_free(search->trace_path);
}

static gboolean show_progress(gpointer window)
{
    KyAnalyzerWindow *self = window;
    const Search *search = ky_job_data(self->symbols_job);
    const char *module = search->module;
    g_autofree char *name = ky_displayable(module ? module : "");
    g_autofree char *text = g_strdup_printf(_("Loading symbols: %s"), name);
    gtk_label_set_text(self->symbols_label, text);
    gtk_progress_bar_set_fraction(self->symbols_bar,
                                  (double)search->begun_count / (search->module_count + 1));
    gtk_widget_show(self->symbols_box);
    return G_SOURCE_CONTINUE;
}

static void start(KyAnalyzerWindow *self, const KySymbolSettings *symbols)
{
    static const KyJobKind kind = {run, conclude, clear, KY_JOB_BLOCKING};
    Search *search = g_new0(Search, 1);
    search->source = ky_source_ref(ky_document_get_source(self->document));
    search->trace_path = g_strdup(self->path);
    search->has_paths = symbols != NULL;
    if (symbols)
        ky_symbol_settings_list_enabled(symbols, &search->paths);
    ky_job_start(&self->symbols_job, &kind, self, search);
    if (!self->symbols_timer)
        self->symbols_timer = g_timeout_add(KY_PROGRESS_MS, show_progress, self);
    ky_analyzer_enable(self, "stop-symbols", TRUE);
}

void ky_analyzer_load_symbols(KyAnalyzerWindow *self)
{
    start(self, NULL);
}

static void load(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                 gpointer window)
{
    start(window, NULL);
}

static void stop(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                 gpointer window)
{
    ky_job_cut_short(KY_ANALYZER_WINDOW(window)->symbols_job);
}

static void configure(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED,
                      gpointer window)
{
    GtkWindow *dialog = ky_symbol_paths_dialog_new(window);
    g_signal_connect_object(dialog, "applied", G_CALLBACK(start), window, G_CONNECT_SWAPPED);
    gtk_window_present(dialog);
}

void ky_analyzer_set_up_symbols(KyAnalyzerWindow *self)
{
    static const GActionEntry actions[] = {
        {"load-symbols", .activate = load},
        {"stop-symbols", .activate = stop},
        {"symbol-paths", .activate = configure},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    ky_analyzer_enable(self, "stop-symbols", FALSE);
}
