#include "etl/writer.h"

#include "base/file.h"
#include "base/utf.h"
#include "etl/format.h"
#include "etl/record_writer.h"
#include "event/event.h"

enum { HEADER_BYTES = KY_ETL_BUFFER_HEADER_BYTES };

/* Windows' readers know only Windows' versions, so a file from another system claims the one
 * whose layouts it has. */
static const KyWindowsVersion layout_version = {10, 0, 19041};

enum { TIMER_RESOLUTION = 156250 };

typedef struct {
    KyWriter bytes;
    uint16_t cpu;
    bool has_slot;
    uint32_t slot; /* its place in the file, which is also its sequence number */
    size_t flushed_bytes;
    uint32_t unflushed_record_count;
    int64_t last_ticks;
} Buffer;

typedef struct {
    KySink sink;
    KyEtlWriter *writer;
} Inlet;

struct KyEtlWriter {
    Inlet records, header_records;
    KyEtlWriterOptions options;
    uint32_t buffer_bytes;
    KyFile *file;
    KyError failure;
    Buffer first, *open[KY_ETL_MAX_PROCESSORS];
    uint32_t slot_count, slotless_count;
    uint64_t late_count, lost_count;
    int64_t end_filetime; /* 0 until it is closed */
};

static void begin_buffer(const KyEtlWriter *writer, Buffer *buffer)
{
    if (!buffer->bytes.data)
        buffer->bytes = ky_writer(ky_resize(NULL, writer->buffer_bytes, 1), writer->buffer_bytes);
    buffer->bytes.used_bytes = buffer->flushed_bytes = HEADER_BYTES;
    buffer->has_slot = false;
}

static void fill_buffer_header(Buffer *buffer)
{
    const uint32_t used_bytes = (uint32_t)buffer->bytes.used_bytes;
    const bool is_first = buffer->slot == 0;
    KyWriter out = ky_writer(buffer->bytes.data, HEADER_BYTES);
    ky_write_u32(&out, (uint32_t)buffer->bytes.capacity_bytes);
    ky_write_u32(&out, used_bytes); /* SavedOffset */
    ky_write_u32(&out, used_bytes); /* CurrentOffset */
    ky_write_u32(&out, 0);          /* ReferenceCount */
    ky_write_i64(&out, is_first ? 0 : buffer->last_ticks);
    ky_write_i64(&out, buffer->slot);
    ky_write_u64(&out, 0);
    ky_write_u16(&out, buffer->cpu);
    ky_write_u16(&out, 0); /* LoggerId */
    ky_write_u32(&out, KY_ETL_BUFFER_STATE_FLUSHED);
    ky_write_u32(&out, used_bytes); /* Offset */
    ky_write_u16(&out, KY_ETL_BUFFER_PROCESSOR_INDEX | (is_first ? KY_ETL_BUFFER_FLUSH_MARKER : 0));
    ky_write_u16(&out, is_first ? KY_ETL_BUFFER_HEADER : KY_ETL_BUFFER_GENERIC);
    ky_write_zeros(&out, 16);
}

static void fill_unused(Buffer *buffer)
{
    memset(buffer->bytes.data + buffer->bytes.used_bytes, 0xFF,
           buffer->bytes.capacity_bytes - buffer->bytes.used_bytes);
}

/* Its size never changes, so it can be written over the old one. Returns that size. */
static size_t fill_logfile_header(KyEtlWriter *writer)
{
    const KyClock *clock = &writer->options.clock;
    const KyWindowsVersion version =
        writer->options.windows_version.major ? writer->options.windows_version : layout_version;
    const int64_t boot_filetime =
        writer->options.boot_filetime ? writer->options.boot_filetime : ky_clock_filetime(clock, 0);
    uint8_t payload[512];
    KyWriter out = ky_writer(payload, sizeof payload);
    ky_write_u32(&out, writer->buffer_bytes);
    ky_write_bytes(&out, (uint8_t[]){version.major, version.minor, 1, 5}, 4);
    ky_write_u32(&out, version.build);
    ky_write_u32(&out, writer->options.processor_count);
    ky_write_i64(&out, writer->end_filetime);
    ky_write_u32(&out, TIMER_RESOLUTION);
    ky_write_u32(&out, 0); /* MaximumFileSize */
    ky_write_u32(&out, KY_ETL_MODE_SEQUENTIAL | KY_ETL_MODE_RELOGGED);
    ky_write_u32(&out, writer->end_filetime ? writer->slot_count : 0);
    ky_write_u32(&out, 1); /* StartBuffers */
    ky_write_u32(&out, 8); /* PointerSize */
    ky_write_u32(&out, (uint32_t)KY_MIN(writer->lost_count, UINT32_MAX));
    ky_write_u32(&out, KY_MAX(writer->options.megahertz, 1));
    ky_write_zeros(&out, 2 * 8);
    ky_write_i32(&out, writer->options.has_bias
                           ? writer->options.bias_minutes
                           : -ky_local_offset_seconds(clock->origin_filetime) / 60);
    ky_write_zeros(&out, KY_ETL_TIME_ZONE_BYTES - 4);
    ky_write_i64(&out, KY_MIN(boot_filetime, clock->origin_filetime));
    ky_write_i64(&out, clock->ticks_per_second);
    ky_write_i64(&out, clock->origin_filetime);
    ky_write_u32(&out, KY_ETL_CLOCK_PERFORMANCE);
    ky_write_u32(&out, writer->options.buffers_lost);
    ky_write_utf16(&out, "Kymo", 16);
    ky_write_utf16(&out, "[multiple files]", 16); /* a real path would follow the file around */

    const KyRecord record = {.kind = KY_RECORD_KERNEL,
                             .version = 2,
                             .pointer_bytes = 8,
                             .payload = payload,
                             .payload_bytes = (uint16_t)out.used_bytes};
    KyWriter place = ky_writer(writer->first.bytes.data + HEADER_BYTES, writer->buffer_bytes / 2);
    ky_etl_write_record(&place, &record, ky_etl_record_bytes(&record), clock->origin_ticks);
    return place.used_bytes;
}

static bool has_failed(const KyEtlWriter *writer)
{
    return writer->failure.code != KY_ERROR_NONE;
}

static bool write_part(KyEtlWriter *writer, const Buffer *buffer, size_t from, size_t to)
{
    return ky_file_write_at(writer->file, (uint64_t)buffer->slot * writer->buffer_bytes + from,
                            buffer->bytes.data + from, to - from,
                            has_failed(writer) ? NULL : &writer->failure);
}

static bool take_slot(KyEtlWriter *writer, Buffer *buffer)
{
    buffer->slot = writer->slot_count;
    fill_buffer_header(buffer);
    fill_unused(buffer);
    if (has_failed(writer) || !write_part(writer, buffer, 0, writer->buffer_bytes)) {
        ky_file_truncate(writer->file, (uint64_t)writer->slot_count * writer->buffer_bytes, NULL);
        return false;
    }
    writer->slot_count++;
    buffer->has_slot = true;
    return true;
}

static bool extend_in_place(KyEtlWriter *writer, Buffer *buffer)
{
    fill_buffer_header(buffer);
    return write_part(writer, buffer, buffer->flushed_bytes, buffer->bytes.used_bytes) &&
           write_part(writer, buffer, 0, HEADER_BYTES);
}

static void flush_buffer(KyEtlWriter *writer, Buffer *buffer)
{
    if (buffer->unflushed_record_count == 0)
        return;
    writer->slotless_count -= !buffer->has_slot;
    if (buffer->has_slot ? extend_in_place(writer, buffer) : take_slot(writer, buffer))
        buffer->flushed_bytes = buffer->bytes.used_bytes;
    else
        writer->lost_count += buffer->unflushed_record_count;
    buffer->unflushed_record_count = 0;
}

static bool fits(const Buffer *buffer, size_t bytes)
{
    return bytes <= buffer->bytes.capacity_bytes - buffer->bytes.used_bytes;
}

static void append(Buffer *buffer, const KyRecord *record, size_t bytes)
{
    ky_etl_write_record(&buffer->bytes, record, bytes, buffer->last_ticks);
    buffer->unflushed_record_count++;
}

static void rewrite_logfile_header(KyEtlWriter *writer)
{
    write_part(writer, &writer->first, HEADER_BYTES, HEADER_BYTES + fill_logfile_header(writer));
}

static Buffer *buffer_of(KyEtlWriter *writer, uint16_t cpu)
{
    if (writer->open[cpu])
        return writer->open[cpu];
    Buffer *buffer = writer->open[cpu] = KY_NEW(Buffer);
    *buffer = (Buffer){.cpu = cpu, .last_ticks = writer->options.clock.origin_ticks};
    begin_buffer(writer, buffer);
    if (cpu >= writer->options.processor_count) {
        writer->options.processor_count = cpu + 1u;
        rewrite_logfile_header(writer);
    }
    return buffer;
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyEtlWriter *writer = ((Inlet *)sink)->writer;
    if (has_failed(writer))
        return false;
    const size_t bytes = ky_etl_record_bytes(record);
    if (record->cpu >= KY_ETL_MAX_PROCESSORS || bytes > writer->buffer_bytes - HEADER_BYTES) {
        writer->lost_count++;
        return false;
    }

    Buffer *buffer = buffer_of(writer, record->cpu);
    if (!fits(buffer, bytes)) {
        flush_buffer(writer, buffer);
        if (has_failed(writer))
            return false;
        begin_buffer(writer, buffer);
    }
    writer->slotless_count += !buffer->has_slot && buffer->unflushed_record_count == 0;
    if (record->time_ticks < buffer->last_ticks)
        writer->late_count++;
    else
        buffer->last_ticks = record->time_ticks;
    append(buffer, record, bytes);
    return true;
}

static bool put_in_header(KySink *sink, const KyRecord *record)
{
    KyEtlWriter *writer = ((Inlet *)sink)->writer;
    const size_t bytes = ky_etl_record_bytes(record);
    if (!fits(&writer->first, bytes)) {
        writer->lost_count++;
        return false;
    }
    append(&writer->first, record, bytes);
    return true;
}

static void free_writer(KyEtlWriter *writer)
{
    for (size_t cpu = 0; cpu < KY_ETL_MAX_PROCESSORS; cpu++) {
        if (writer->open[cpu])
            free(writer->open[cpu]->bytes.data);
        free(writer->open[cpu]);
    }
    free(writer->first.bytes.data);
    free(writer);
}

KyEtlWriter *ky_etl_writer_open(const char *path, const KyEtlWriterOptions *options, KyError *error)
{
    KyEtlWriter *writer = KY_NEW(KyEtlWriter);
    writer->records = (Inlet){{.put = put}, writer};
    writer->header_records = (Inlet){{.put = put_in_header}, writer};
    writer->options = *options;
    writer->options.processor_count =
        KY_MIN(KY_MAX(options->processor_count, 1), KY_ETL_MAX_PROCESSORS);
    writer->buffer_bytes = KY_ETL_WRITER_BUFFER_BYTES * (options->has_large_records ? 2 : 1);
    writer->slot_count = 1;

    Buffer *first = &writer->first;
    begin_buffer(writer, first);
    first->has_slot = true;
    first->last_ticks = options->clock.origin_ticks;
    first->bytes.used_bytes += fill_logfile_header(writer);
    ky_event_emit(&writer->header_records.sink, &(KyEvent){.type = KY_EVENT_GROUP_MASKS});
    fill_buffer_header(first);
    fill_unused(first);
    first->flushed_bytes = first->bytes.used_bytes;
    first->unflushed_record_count = 0;

    writer->file =
        ky_file_create(path, options->replace, first->bytes.data, writer->buffer_bytes, error);
    if (writer->file)
        return writer;
    free_writer(writer);
    return NULL;
}

KySink *ky_etl_writer_sink(KyEtlWriter *writer)
{
    return &writer->records.sink;
}

KySink *ky_etl_writer_header_sink(KyEtlWriter *writer)
{
    return &writer->header_records.sink;
}

static bool report(const KyEtlWriter *writer, KyError *error)
{
    if (has_failed(writer) && error)
        *error = writer->failure;
    return !has_failed(writer);
}

bool ky_etl_writer_flush(KyEtlWriter *writer, KyError *error)
{
    flush_buffer(writer, &writer->first);
    for (uint32_t cpu = 0; cpu < writer->options.processor_count; cpu++) {
        if (writer->open[cpu])
            flush_buffer(writer, writer->open[cpu]);
    }
    return report(writer, error);
}

uint64_t ky_etl_writer_size_bytes(const KyEtlWriter *writer)
{
    return ((uint64_t)writer->slot_count + writer->slotless_count) * writer->buffer_bytes;
}

uint64_t ky_etl_writer_late_count(const KyEtlWriter *writer)
{
    return writer->late_count;
}

bool ky_etl_writer_close(KyEtlWriter *writer, int64_t end_ticks, uint64_t lost_count,
                         KyError *error)
{
    const KyClock *clock = &writer->options.clock;
    ky_etl_writer_flush(writer, NULL);
    writer->lost_count += lost_count;
    writer->end_filetime = ky_clock_filetime(clock, KY_MAX(end_ticks, clock->origin_ticks));
    rewrite_logfile_header(writer);
    if (writer->options.syncs && !has_failed(writer))
        ky_file_sync(writer->file, &writer->failure);
    ky_file_close(writer->file, has_failed(writer) ? NULL : &writer->failure);
    const bool is_sound = report(writer, error);
    free_writer(writer);
    return is_sound;
}
