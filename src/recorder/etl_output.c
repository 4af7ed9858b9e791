#include "base/file.h"
#include "etl/compress.h"
#include "recorder/output.h"

typedef struct {
    KyOutput output;
    KyCollectorSet set; /* borrows all but its limit of size */
    KyTraceFile *file;
    KySink *inlet;
} Etl;

static bool put(KySink *sink, const KyRecord *record)
{
    return ky_sink_put(((Etl *)sink)->inlet, record);
}

static void flush(KyOutput *output, int64_t reached_ticks)
{
    (void)reached_ticks;
    ky_trace_file_flush(((Etl *)output)->file);
}

static KyTraceFileStatus read_status(KyOutput *output, KyStrings *notices)
{
    (void)notices;
    return ky_trace_file_status(((Etl *)output)->file);
}

static uint64_t final_bytes(KyOutput *output)
{
    return ky_trace_file_final_bytes(((Etl *)output)->file);
}

static bool close_file(KyOutput *output, int64_t stop_ticks, KyStopReason reason,
                       KyTraceFileStatus *status, KyStrings *notices, KyError *error)
{
    Etl *self = (Etl *)output;
    KyStrings streamed = {0}; /* whoever fed it has told these */
    ky_trace_file_take_notices(self->file, &streamed);
    ky_strings_clear(&streamed);

    ky_trace_file_finish_names(self->file);
    ky_trace_file_take_notices(self->file, notices);
    const bool is_sound = ky_trace_file_close(self->file, stop_ticks, reason, status, error);
    free(self);
    return is_sound;
}

KyOutput *ky_etl_output_open(const KyTraceFileOptions *options, uint64_t max_bytes, KyError *error)
{
    Etl *self = KY_NEW(Etl);
    *self =
        (Etl){{{.put = put}, flush, read_status, .final_bytes = final_bytes, .close = close_file},
              .set = *options->set};
    self->set.max_bytes = max_bytes;
    KyTraceFileOptions own = *options;
    own.set = &self->set;
    self->file = ky_trace_file_open(&own, error);
    if (!self->file) {
        free(self);
        return NULL;
    }
    self->inlet = ky_trace_file_sink(self->file);
    return &self->output;
}

bool ky_output_close_saved(KyOutput *output, const char *path, int64_t stop_ticks,
                           KyStopReason reason, KyTraceFileStatus *status, KyStrings *notices,
                           KyError *error)
{
    const bool is_sound = output->close(output, stop_ticks, reason, status, notices, error);
    if (!is_sound)
        ky_path_remove(path);
    return is_sound;
}

void ky_compress_closed(const char *path, KyTraceFileStatus *status, KyStrings *notices)
{
    KyError error;
    if (!ky_etl_compress_file(path, &error)) {
        ky_error_append(&error, "; it is saved uncompressed");
        ky_strings_add(notices, error.message);
        return;
    }
    KyFile *file = ky_file_open(path, NULL);
    if (file)
        status->size_bytes = ky_file_size(file);
    ky_file_close(file, NULL);
}
