#include "etl/record_writer.h"

#include "etl/format.h"

enum { MESSAGE_BYTES = 40 };

static bool has_ids(const KyRecord *record)
{
    return record->pid != KY_ID_UNKNOWN || record->tid != KY_ID_UNKNOWN;
}

size_t ky_etl_record_bytes(const KyRecord *record)
{
    const size_t payload_bytes = record->payload_bytes;
    switch ((KyRecordKind)record->kind) {
    case KY_RECORD_KERNEL:
        return payload_bytes + (has_ids(record) ? KY_ETL_SYSTEM_BYTES : KY_ETL_PERFINFO_BYTES);
    case KY_RECORD_CLASSIC:
        return payload_bytes + KY_ETL_CLASSIC_BYTES;
    case KY_RECORD_EVENT:
        return payload_bytes + KY_ETL_EVENT_BYTES + record->extended_bytes;
    case KY_RECORD_MESSAGE:
        break;
    }
    return payload_bytes + MESSAGE_BYTES;
}

static inline void write_type(KyWriter *out, const KyRecord *record, uint8_t type_32,
                              uint8_t type_64)
{
    ky_write_u8(out, record->pointer_bytes == 4 ? type_32 : type_64);
    ky_write_u8(out, KY_ETL_MARKER);
}

static inline void write_ids(KyWriter *out, const KyRecord *record)
{
    ky_write_u32(out, record->tid);
    ky_write_u32(out, record->pid);
}

static void write_kernel_header(KyWriter *out, const KyRecord *record, uint16_t bytes,
                                int64_t time_ticks)
{
    ky_write_u16(out, record->version & 0xFF);
    if (has_ids(record))
        write_type(out, record, KY_ETL_SYSTEM_32, KY_ETL_SYSTEM_64);
    else
        write_type(out, record, KY_ETL_PERFINFO_32, KY_ETL_PERFINFO_64);
    ky_write_u16(out, bytes);
    ky_write_u8(out, record->opcode);
    ky_write_u8(out, record->group);
    if (has_ids(record))
        write_ids(out, record);
    ky_write_i64(out, time_ticks);
    if (has_ids(record))
        ky_write_u64(out, 0); /* the thread's kernel and user time */
}

static void write_classic_header(KyWriter *out, const KyRecord *record, uint16_t bytes,
                                 int64_t time_ticks)
{
    ky_write_u16(out, bytes);
    write_type(out, record, KY_ETL_CLASSIC_32, KY_ETL_CLASSIC_64);
    ky_write_u8(out, record->opcode);
    ky_write_u8(out, record->level);
    ky_write_u16(out, record->version);
    write_ids(out, record);
    ky_write_i64(out, time_ticks);
    ky_write_bytes(out, &record->provider, sizeof record->provider);
    ky_write_u64(out, 0);
}

static void write_event_header(KyWriter *out, const KyRecord *record, uint16_t bytes,
                               int64_t time_ticks)
{
    ky_write_u16(out, bytes);
    write_type(out, record, KY_ETL_EVENT_32, KY_ETL_EVENT_64);
    ky_write_u16(out, (record->extended_bytes > 0 ? KY_ETL_EVENT_HAS_EXTENDED_DATA : 0) |
                          (record->flags & KY_RECORD_IS_TEXT ? KY_ETL_EVENT_IS_TEXT : 0));
    ky_write_u16(out, record->property);
    write_ids(out, record);
    ky_write_i64(out, time_ticks);
    ky_write_bytes(out, &record->provider, sizeof record->provider);
    ky_write_u16(out, record->id);
    ky_write_u8(out, (uint8_t)record->version);
    ky_write_u8(out, record->channel);
    ky_write_u8(out, record->level);
    ky_write_u8(out, record->opcode);
    ky_write_u16(out, record->task);
    ky_write_u64(out, record->keyword);
    ky_write_u64(out, 0);
    ky_write_bytes(out, &record->activity, sizeof record->activity);
}

static void write_message_header(KyWriter *out, const KyRecord *record, uint16_t bytes,
                                 int64_t time_ticks)
{
    ky_write_u16(out, bytes);
    ky_write_u8(out, 0);
    ky_write_u8(out, KY_ETL_MARKER_MESSAGE);
    ky_write_u16(out, record->id);
    ky_write_u16(out, KY_ETL_MESSAGE_GUID | KY_ETL_MESSAGE_TIME | KY_ETL_MESSAGE_IDS |
                          (record->pointer_bytes == 4 ? KY_ETL_MESSAGE_32 : KY_ETL_MESSAGE_64));
    ky_write_bytes(out, &record->provider, sizeof record->provider);
    ky_write_i64(out, time_ticks);
    write_ids(out, record);
}

/* Returns the header's size. No header is larger than an event's, and a writer that is known to be
 * that large, and that no byte it writes can be a part of, stays in registers and needs no checks.
 */
static inline size_t write_header(void *space, const KyRecord *record, uint16_t bytes,
                                  int64_t time_ticks)
{
    KyWriter out = ky_writer(space, KY_ETL_EVENT_BYTES);
    switch ((KyRecordKind)record->kind) {
    case KY_RECORD_KERNEL:
        write_kernel_header(&out, record, bytes, time_ticks);
        break;
    case KY_RECORD_CLASSIC:
        write_classic_header(&out, record, bytes, time_ticks);
        break;
    case KY_RECORD_EVENT:
        write_event_header(&out, record, bytes, time_ticks);
        break;
    case KY_RECORD_MESSAGE:
        write_message_header(&out, record, bytes, time_ticks);
        break;
    }
    return out.used_bytes;
}

void ky_etl_write_record(KyWriter *buffer, const KyRecord *record, size_t bytes, int64_t time_ticks)
{
    uint8_t *space = ky_write_space(buffer, ky_align8(bytes));
    if (!space)
        return;
    memset(space + ky_align8(bytes) - 8, 0, 8); /* the padding */
    const size_t header_bytes = write_header(space, record, (uint16_t)bytes, time_ticks);
    if (record->kind == KY_RECORD_EVENT && record->extended_bytes > 0)
        memcpy(space + header_bytes, record->extended, record->extended_bytes);
    if (record->payload_bytes > 0)
        memcpy(space + bytes - record->payload_bytes, record->payload, record->payload_bytes);
}
