#include "ui/analyzer/compare/side_loading.h"

#include "base/file.h"
#include "config/settings.h"
#include "widgets/i18n.h"

/* As when a trace opens, or the sides' functions would not match. */
static KyNames *load_names(const KyTrace *trace, const char *path, const KyCancel *cancel)
{
    KySettings settings;
    KyStrings paths = {0};
    ky_settings_read(&settings, NULL);
    ky_symbol_settings_list_enabled(&settings.symbols, &paths);
    const KySymbolSearch search = {.paths = &paths, .trace_path = path, .cancel = cancel};
    KyNames *names = ky_names_load(trace, settings.symbols.loads_on_opening ? &search : NULL);
    ky_strings_clear(&paths);
    ky_settings_clear(&settings);
    return names;
}

static void explain_excess(KySideLoading *loading, const KyImportExcess *excess)
{
    ky_error_set(&loading->error, KY_ERROR_LIMIT,
                 _("%s lasts %s, and that much does not fit the limit of %s."),
                 ky_path_basename(loading->path), ky_format_duration(excess->duration_ns).text,
                 ky_format_memory(excess->limit_bytes).text);
    ky_error_append(&loading->error, " ");
    if (excess->to_ns > excess->from_ns)
        ky_error_append(&loading->error, _("Type a range above, about %s long"),
                        ky_format_duration(excess->to_ns - excess->from_ns).text);
    else
        ky_error_append(&loading->error, _("Type another range above, or raise KYMO_MEMORY_LIMIT"));
}

void ky_side_loading_run(gpointer data, const KyCancel *cancel)
{
    KySideLoading *loading = data;
    const KyImportOptions options = {.scope = {loading->range.from_ns, loading->range.to_ns,
                                               KY_SUBJECTS_OF_CPU_TIME | KY_SUBJECT_COUNTERS},
                                     .cancel = cancel,
                                     .progress = &loading->progress};
    KyImportExcess excess = {0};
    KyTrace *trace = ky_import_file_with(loading->path, &options, &excess, &loading->error);
    if (excess.is_over_limit)
        explain_excess(loading, &excess);
    if (!trace)
        return;
    loading->is_naming = TRUE;
    loading->source = ky_source_new_take(trace, load_names(trace, loading->path, cancel));
}

void ky_side_loading_clear(gpointer data)
{
    KySideLoading *loading = data;
    ky_source_unref(loading->source);
    g_free(loading->path);
}
