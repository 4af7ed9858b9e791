#include "collectors/stream/writer.h"

#include <stdio.h>

#include "collectors/stream/wire.h"
#include "etl/record_writer.h"

enum { BATCH_BYTES = 64 * 1024, CAPACITY_BYTES = 2 * BATCH_BYTES + KY_WIRE_MAX_BODY_BYTES };

struct KyStreamWriter {
    KySink sink;
    KyPipe pipe;
    KyWriter out;
    size_t body_offset; /* of the last frame */
    int run_cpu;        /* whose records that frame takes; -1 if it takes no more */
    bool has_failed;
};

static void begin_frame(KyStreamWriter *writer, KyWireKind kind, uint16_t cpu)
{
    ky_write_u32(&writer->out, 0);
    ky_write_u16(&writer->out, (uint16_t)kind);
    ky_write_u16(&writer->out, cpu);
    writer->body_offset = writer->out.used_bytes;
    writer->run_cpu = kind == KY_WIRE_RECORDS ? cpu : -1;
}

static void update_size(KyStreamWriter *writer)
{
    KyWriter size = ky_writer(writer->out.data + writer->body_offset - KY_WIRE_HEADER_BYTES, 4);
    ky_write_u32(&size, (uint32_t)(writer->out.used_bytes - writer->body_offset));
}

bool ky_stream_writer_flush(KyStreamWriter *writer)
{
    if (!writer->has_failed && writer->out.used_bytes > 0)
        writer->has_failed = !ky_pipe_write(writer->pipe, writer->out.data, writer->out.used_bytes);
    writer->out.used_bytes = 0;
    writer->run_cpu = -1;
    return !writer->has_failed;
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyStreamWriter *writer = (KyStreamWriter *)sink;
    if (writer->has_failed || record->payload_bytes + record->extended_bytes > KY_RECORD_MAX_BYTES)
        return false;
    if (record->cpu != writer->run_cpu)
        begin_frame(writer, KY_WIRE_RECORDS, record->cpu);
    ky_etl_write_record(&writer->out, record, ky_etl_record_bytes(record), record->time_ticks);
    update_size(writer);
    return writer->out.used_bytes < BATCH_BYTES || ky_stream_writer_flush(writer);
}

static void promise(KySink *sink, int64_t nothing_before_ticks)
{
    KyStreamWriter *writer = (KyStreamWriter *)sink;
    begin_frame(writer, KY_WIRE_PROMISE, 0);
    ky_write_i64(&writer->out, nothing_before_ticks);
    update_size(writer);
    ky_stream_writer_flush(writer);
}

bool ky_stream_send(KyStreamWriter *writer, const char *name, const KyStrings *words)
{
    size_t bytes = strlen(name) + 1;
    for (size_t i = 0; words && i < words->count; i++)
        bytes += strlen(words->items[i]) + 1;
    if (bytes > KY_WIRE_MAX_BODY_BYTES)
        return false;
    begin_frame(writer, KY_WIRE_MESSAGE, 0);
    ky_write_string(&writer->out, name, bytes);
    for (size_t i = 0; words && i < words->count; i++)
        ky_write_string(&writer->out, words->items[i], bytes);
    update_size(writer);
    return ky_stream_writer_flush(writer);
}

KyStreamWriter *ky_stream_writer_new(KyPipe pipe)
{
    KyStreamWriter *writer = KY_NEW(KyStreamWriter);
    *writer = (KyStreamWriter){.sink = {.put = put, .promise = promise},
                               .pipe = pipe,
                               .out = ky_writer(ky_resize(NULL, CAPACITY_BYTES, 1), CAPACITY_BYTES),
                               .run_cpu = -1};
    writer->out.used_bytes = (size_t)snprintf((char *)writer->out.data, CAPACITY_BYTES,
                                              KY_WIRE_SIGNATURE "%d\n", KY_WIRE_VERSION);
    return writer;
}

void ky_stream_writer_free(KyStreamWriter *writer)
{
    if (writer)
        free(writer->out.data);
    free(writer);
}

KySink *ky_stream_writer_sink(KyStreamWriter *writer)
{
    return &writer->sink;
}
