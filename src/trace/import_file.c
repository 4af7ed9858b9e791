#include "counter/path.h"
#include "trace/budget.h"
#include "trace/import.h"

/* Resolving frames takes the rest of the time. */
#define READING_SHARE 0.9

/* What is offered leaves room for the processes, images and names of the rest of the trace. */
#define OFFERED_SHARE 0.75

enum { RECORDS_PER_STEP = 1024 };

static void report(KyImportProgress *progress, double fraction)
{
    if (progress)
        atomic_store(&progress->fraction, fraction);
}

static int64_t closed_duration_ns(const KyLogfile *logfile)
{
    const KyClock wall = {KY_FILETIME_PER_SECOND, logfile->clock.origin_filetime, 0};
    return ky_clock_elapsed_ns(&wall, logfile->end_filetime);
}

static void describe_file(KyTrace *trace, const KyLogfile *logfile, const KyEtlDamage *damage)
{
    KyTraceSummary *summary = &trace->summary;
    if (summary->os == 0 && summary->format_version == 0)
        summary->os = ky_texts_add(&trace->texts, "Windows");
    summary->logfile = *logfile;

    /* The pool moves when it grows, so this is the last text to be added. */
    summary->logfile.logger_name =
        ky_trace_text(trace, ky_texts_add(&trace->texts, logfile->logger_name));

    summary->events_lost = KY_MAX(summary->events_lost, logfile->events_lost);
    summary->is_complete = logfile->end_filetime != 0 && !damage->is_cut;
    if (summary->is_complete)
        summary->duration_ns = closed_duration_ns(logfile);
    trace->stats[KY_STAT_UNCLOSED_FILE] = logfile->end_filetime == 0;
    trace->stats[KY_STAT_TRUNCATED_FILE] = damage->is_cut;
    trace->stats[KY_STAT_MISSING_BUFFERS] = damage->missing_buffer_count;
    trace->stats[KY_STAT_DAMAGED_BUFFERS] = damage->damaged_buffer_count;
    trace->stats[KY_STAT_DAMAGED_RECORDS] = damage->damaged_record_count;
    trace->stats[KY_STAT_UNREAD_BYTES] = damage->unread_bytes;
    trace->stats[KY_STAT_BUFFERS_LOST] = logfile->buffers_lost;
}

typedef struct {
    KyEtlReader *reader;
    KyImporter *importer;
    const KyImportOptions *options;
    uint64_t limit_bytes; /* 0 for none */
    int64_t now_ticks;
    int64_t fitting_ticks; /* the last time at which OFFERED_SHARE of the limit was enough */
    bool is_over_limit;
} Import;

static KyReadResult read_records(Import *import, KyError *error)
{
    KySink *sink = ky_importer_sink(import->importer);
    KyReadResult result = KY_READ_RECORD;
    while (result == KY_READ_RECORD && !ky_cancel_requested(import->options->cancel)) {
        const KyRecord *record;
        for (int i = 0;
             i < RECORDS_PER_STEP &&
             (result = ky_etl_reader_next(import->reader, &record, error)) == KY_READ_RECORD;
             i++) {
            import->now_ticks = record->time_ticks;
            ky_sink_put(sink, record);
        }
        report(import->options->progress, READING_SHARE * ky_etl_reader_progress(import->reader));

        const uint64_t bytes = ky_importer_footprint_bytes(import->importer);
        import->is_over_limit =
            result != KY_READ_FAILED && import->limit_bytes > 0 && bytes > import->limit_bytes;
        if (import->is_over_limit)
            return KY_READ_FAILED;
        if ((double)bytes <= OFFERED_SHARE * (double)import->limit_bytes)
            import->fitting_ticks = import->now_ticks;
    }
    return result;
}

static KyImportExcess describe_excess(const Import *import)
{
    const KyLogfile *logfile = ky_etl_reader_logfile(import->reader);
    const KyScope *scope = &import->options->scope;
    const double read_ns = (double)ky_clock_elapsed_ns(&logfile->clock, import->now_ticks);
    const double estimate_ns = read_ns / KY_MAX(ky_etl_reader_progress(import->reader), 1e-6);
    KyImportExcess excess = {true, import->limit_bytes,
                             logfile->end_filetime != 0
                                 ? closed_duration_ns(logfile)
                                 : (int64_t)KY_MAX(KY_MIN(estimate_ns, 1e18), 0),
                             .from_ns = KY_MAX(scope->from_ns, 0)};

    /* Past the end of its range, a trace grows only by what is always whole. */
    int64_t to_ns = ky_clock_elapsed_ns(&logfile->clock, import->fitting_ticks);
    if (to_ns >= KY_MIN(scope->to_ns, excess.duration_ns))
        to_ns = KY_MIN(scope->to_ns, excess.duration_ns) / 2 + excess.from_ns / 2;
    excess.to_ns = KY_MAX(to_ns - to_ns % KY_NS_PER_MS, excess.from_ns);
    return excess;
}

/* For a file that is known to be no counter log. */
static KyEtlReader *open_etl(const char *path, const KyCancel *cancel, KyError *error)
{
    KyEtlReader *reader = ky_etl_reader_open(path, cancel, error);
    if (reader || !error || !ky_name_matches("*: it is not an ETL trace", error->message))
        return reader;
    ky_error_append(error, ", nor a counter log with a header of counter paths");
    static const char *const archives[] = {"*.gz", "*.tgz", "*.tar", "*.xz", "*.zst", "*.7z"};
    for (size_t i = 0; i < KY_COUNT_OF(archives); i++) {
        if (ky_name_matches(archives[i], path))
            ky_error_append(error, "; unpack it first");
    }
    return NULL;
}

bool ky_import_check(const char *path, KyError *error)
{
    if (ky_is_counter_log(path))
        return true;
    KyEtlReader *reader = open_etl(path, NULL, error);
    ky_etl_reader_close(reader);
    return reader != NULL;
}

static void refuse(const char *path, const KyScope *scope, KyImportExcess found,
                   KyImportExcess *excess, KyError *error)
{
    ky_error_set(error, KY_ERROR_LIMIT,
                 "%s lasts %s, and %s needs more than the memory limit of %s", path,
                 ky_format_duration(found.duration_ns).text,
                 ky_scope_has_range(scope) ? "that range" : "all of it",
                 ky_format_memory(found.limit_bytes).text);
    if (excess)
        *excess = found;
}

static KyTrace *import_log(const char *path, const KyImportOptions *options, uint64_t limit_bytes,
                           KyImportExcess *excess, KyError *error)
{
    const KyLogOptions reading = {
        options->spelling, limit_bytes ? limit_bytes : UINT64_MAX, .cancel = options->cancel,
        .progress = options->progress ? &options->progress->fraction : NULL};
    KyCounterLog *log = ky_counter_log_read(path, &reading, error);
    if (!log)
        return NULL;
    KyImportExcess found;
    KyTrace *trace = ky_import_log(log, &options->scope, reading.memory_limit_bytes, &found);
    ky_counter_log_free(log);
    if (!trace)
        refuse(path, &options->scope, found, excess, error);
    return trace;
}

KyTrace *ky_import_file_with(const char *path, const KyImportOptions *options,
                             KyImportExcess *excess, KyError *error)
{
    if (excess)
        *excess = (KyImportExcess){0};
    Import import = {.options = options, .limit_bytes = options->memory_limit_bytes};
    if (import.limit_bytes == 0 && !ky_default_memory_limit(&import.limit_bytes, error))
        return NULL;
    if (ky_is_counter_log(path))
        return import_log(path, options, import.limit_bytes, excess, error);
    import.reader = open_etl(path, options->cancel, error);
    if (!import.reader)
        return NULL;
    const KyLogfile *logfile = ky_etl_reader_logfile(import.reader);
    import.now_ticks = import.fitting_ticks = logfile->clock.origin_ticks;
    import.importer = ky_importer_new(&logfile->clock);
    ky_importer_set_scope(import.importer, &options->scope);

    const KyReadResult result = read_records(&import, error);
    KyTrace *trace =
        result == KY_READ_END ? ky_importer_finish(import.importer, options->cancel) : NULL;
    if (trace) {
        describe_file(trace, logfile, ky_etl_reader_damage(import.reader));
        report(options->progress, 1);
    } else if (import.is_over_limit) {
        refuse(path, &options->scope, describe_excess(&import), excess, error);
    } else if (result != KY_READ_FAILED) {
        ky_error_set(error, KY_ERROR_CANCELLED, "loading %s was cancelled", path);
    }
    ky_importer_free(import.importer);
    ky_etl_reader_close(import.reader);
    return trace;
}

KyTrace *ky_import_file(const char *path, const KyCancel *cancel, KyImportProgress *progress,
                        KyError *error)
{
    const KyImportOptions options = {KY_WHOLE_TRACE, .cancel = cancel, .progress = progress};
    return ky_import_file_with(path, &options, NULL, error);
}
