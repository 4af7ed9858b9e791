#include "trace/importer.h"

/* Resolving frames takes the rest of the time. */
#define READING_SHARE 0.9

enum { RECORDS_PER_STEP = 1024 };

static void report(KyImportProgress *progress, double fraction)
{
    if (progress)
        atomic_store(&progress->fraction, fraction);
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
    if (summary->is_complete) {
        const KyClock wall = {KY_FILETIME_PER_SECOND, logfile->clock.origin_filetime, 0};
        summary->duration_ns = ky_clock_elapsed_ns(&wall, logfile->end_filetime);
    }
    trace->stats[KY_STAT_UNCLOSED_FILE] = logfile->end_filetime == 0;
    trace->stats[KY_STAT_TRUNCATED_FILE] = damage->is_cut;
    trace->stats[KY_STAT_MISSING_BUFFERS] = damage->missing_buffer_count;
    trace->stats[KY_STAT_DAMAGED_BUFFERS] = damage->damaged_buffer_count;
    trace->stats[KY_STAT_DAMAGED_RECORDS] = damage->damaged_record_count;
    trace->stats[KY_STAT_UNREAD_BYTES] = damage->unread_bytes;
    trace->stats[KY_STAT_BUFFERS_LOST] = logfile->buffers_lost;
}

KyTrace *ky_import_file(const char *path, const KyCancel *cancel, KyImportProgress *progress,
                        KyError *error)
{
    KyEtlReader *reader = ky_etl_reader_open(path, cancel, error);
    if (!reader)
        return NULL;
    const KyLogfile *logfile = ky_etl_reader_logfile(reader);
    KyImporter *importer = ky_importer_new(&logfile->clock);
    KySink *sink = ky_importer_sink(importer);

    KyReadResult result = KY_READ_RECORD;
    while (result == KY_READ_RECORD && !ky_cancel_requested(cancel)) {
        const KyRecord *record;
        for (int i = 0; i < RECORDS_PER_STEP &&
                        (result = ky_etl_reader_next(reader, &record, error)) == KY_READ_RECORD;
             i++)
            ky_sink_put(sink, record);
        report(progress, READING_SHARE * ky_etl_reader_progress(reader));
    }

    KyTrace *trace = result == KY_READ_END ? ky_importer_finish(importer, cancel) : NULL;
    if (trace) {
        describe_file(trace, logfile, ky_etl_reader_damage(reader));
        report(progress, 1);
    } else if (result != KY_READ_FAILED) {
        ky_error_set(error, KY_ERROR_CANCELLED, "loading %s was cancelled", path);
    }
    ky_importer_free(importer);
    ky_etl_reader_close(reader);
    return trace;
}
