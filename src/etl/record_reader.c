#include "etl/record_reader.h"

#include "base/bytes.h"
#include "etl/format.h"

typedef struct {
    uint8_t kind, bytes, pointer_bytes;
} Layout;

static const Layout layouts[256] = {
    [KY_ETL_SYSTEM_32] = {KY_RECORD_KERNEL, KY_ETL_SYSTEM_BYTES, 4},
    [KY_ETL_SYSTEM_64] = {KY_RECORD_KERNEL, KY_ETL_SYSTEM_BYTES, 8},
    [KY_ETL_COMPACT_32] = {KY_RECORD_KERNEL, KY_ETL_COMPACT_BYTES, 4},
    [KY_ETL_COMPACT_64] = {KY_RECORD_KERNEL, KY_ETL_COMPACT_BYTES, 8},
    [KY_ETL_PERFINFO_32] = {KY_RECORD_KERNEL, KY_ETL_PERFINFO_BYTES, 4},
    [KY_ETL_PERFINFO_64] = {KY_RECORD_KERNEL, KY_ETL_PERFINFO_BYTES, 8},
    [KY_ETL_CLASSIC_32] = {KY_RECORD_CLASSIC, KY_ETL_CLASSIC_BYTES, 4},
    [KY_ETL_CLASSIC_64] = {KY_RECORD_CLASSIC, KY_ETL_CLASSIC_BYTES, 8},
    [KY_ETL_INSTANCE_32] = {KY_RECORD_CLASSIC, KY_ETL_INSTANCE_BYTES, 4},
    [KY_ETL_INSTANCE_64] = {KY_RECORD_CLASSIC, KY_ETL_INSTANCE_BYTES, 8},
    [KY_ETL_EVENT_32] = {KY_RECORD_EVENT, KY_ETL_EVENT_BYTES, 4},
    [KY_ETL_EVENT_64] = {KY_RECORD_EVENT, KY_ETL_EVENT_BYTES, 8},
};

/* Every header starts with two bytes, the type and the marker. */
enum { TYPE_AT = 2, MARKER_AT = 3, LEAD_BYTES = 4, SMALLEST_BYTES = 8, PROCESSOR_TIMES_BYTES = 8 };

static void read_ids(KyReader *in, KyRecord *record)
{
    record->tid = ky_read_u32(in);
    record->pid = ky_read_u32(in);
}

static void read_origin(KyReader *in, KyRecord *record)
{
    read_ids(in, record);
    record->time_ticks = ky_read_i64(in);
    ky_read_into(in, &record->provider, sizeof record->provider);
}

/* Compilers clear this much with a string instruction, which is slower than copying it. */
static void start_record(KyRecord *record, Layout layout)
{
    static const KyRecord blank = {.pid = KY_ID_UNKNOWN, .tid = KY_ID_UNKNOWN};
    memcpy(record, &blank, sizeof blank);
    record->kind = layout.kind;
    record->pointer_bytes = layout.pointer_bytes;
}

/* Nearly every record is one. Each reader here has a fixed size, which leaves nothing to check. */
static size_t read_kernel(const uint8_t *data, size_t bytes, Layout layout, KyRecord *record)
{
    KyReader lead = ky_reader(data, SMALLEST_BYTES);
    const uint16_t version = ky_read_u16(&lead);
    ky_read_u16(&lead); /* type, marker */
    const size_t size_bytes = ky_read_u16(&lead);
    const size_t hardware_counter_count = (size_t)(version >> 8 & 7) + (version >> 15);
    const size_t header_bytes = layout.bytes + 8 * hardware_counter_count;
    if (size_bytes < header_bytes || size_bytes > bytes)
        return 0;

    start_record(record, layout);
    record->version = version & 0xFF;
    record->opcode = ky_read_u8(&lead);
    record->group = ky_read_u8(&lead);
    const uint8_t *at = lead.at;
    if (layout.bytes > KY_ETL_PERFINFO_BYTES) {
        KyReader ids = ky_reader(at, 8);
        read_ids(&ids, record);
        at = ids.at;
    }
    KyReader time = ky_reader(at, 8);
    record->time_ticks = ky_read_i64(&time);
    record->payload = data + header_bytes;
    record->payload_bytes = (uint16_t)(size_bytes - header_bytes);
    return size_bytes;
}

static void read_classic(KyReader *in, Layout layout, KyRecord *record)
{
    record->opcode = ky_read_u8(in);
    record->level = ky_read_u8(in);
    record->version = ky_read_u16(in);
    read_origin(in, record);
    ky_read_bytes(in, PROCESSOR_TIMES_BYTES + (size_t)layout.bytes - KY_ETL_CLASSIC_BYTES);
}

static void read_extended_data(KyReader *in, KyRecord *record)
{
    record->extended = in->at;
    for (bool has_more = true; has_more && !in->failed;) {
        const size_t item_bytes = ky_read_u16(in);
        ky_read_u16(in); /* type */
        has_more = ky_read_u16(in) != 0;
        const size_t data_bytes = ky_read_u16(in);
        in->failed |= item_bytes < 8 + data_bytes;
        if (!in->failed)
            ky_read_bytes(in, item_bytes - 8);
    }
    record->extended_bytes = (uint16_t)(in->at - record->extended);
}

static void read_event(KyReader *in, KyRecord *record)
{
    const uint16_t flags = ky_read_u16(in);
    record->flags = flags & KY_ETL_EVENT_IS_TEXT ? KY_RECORD_IS_TEXT : 0;
    record->property = ky_read_u16(in);
    read_origin(in, record);
    record->id = ky_read_u16(in);
    record->version = ky_read_u8(in);
    record->channel = ky_read_u8(in);
    record->level = ky_read_u8(in);
    record->opcode = ky_read_u8(in);
    record->task = ky_read_u16(in);
    record->keyword = ky_read_u64(in);
    ky_read_bytes(in, PROCESSOR_TIMES_BYTES);
    ky_read_into(in, &record->activity, sizeof record->activity);
    if (flags & KY_ETL_EVENT_HAS_EXTENDED_DATA)
        read_extended_data(in, record);
}

static void read_message(KyReader *in, KyRecord *record)
{
    record->kind = KY_RECORD_MESSAGE;
    record->id = ky_read_u16(in);
    const uint16_t flags = ky_read_u16(in);
    record->pointer_bytes = flags & KY_ETL_MESSAGE_32 ? 4 : 8;
    if (flags & KY_ETL_MESSAGE_SEQUENCE)
        ky_read_u32(in);
    if (flags & KY_ETL_MESSAGE_COMPONENT)
        ky_read_u32(in);
    else if (flags & KY_ETL_MESSAGE_GUID)
        ky_read_into(in, &record->provider, sizeof record->provider);
    if (flags & (KY_ETL_MESSAGE_TIME | KY_ETL_MESSAGE_PERFORMANCE_TIME))
        record->time_ticks = ky_read_i64(in);
    if (flags & KY_ETL_MESSAGE_IDS)
        read_ids(in, record);
}

__attribute__((noinline)) static size_t read_other(const uint8_t *data, size_t bytes,
                                                   int64_t default_ticks, KyRecord *record)
{
    KyReader in = ky_reader(data, LEAD_BYTES);
    const size_t size_bytes = ky_read_u16(&in);
    const uint8_t type = ky_read_u8(&in), marker = ky_read_u8(&in);
    const Layout layout = layouts[type];
    const bool is_message = marker == KY_ETL_MARKER_MESSAGE && type == 0;
    if ((!is_message && (marker != KY_ETL_MARKER || layout.bytes == 0)) ||
        size_bytes < SMALLEST_BYTES || size_bytes > bytes)
        return 0;

    in = ky_reader(data + LEAD_BYTES, size_bytes - LEAD_BYTES);
    start_record(record, layout);
    record->time_ticks = default_ticks;
    if (is_message)
        read_message(&in, record);
    else if (layout.kind == KY_RECORD_CLASSIC)
        read_classic(&in, layout, record);
    else
        read_event(&in, record);
    record->payload = in.at;
    record->payload_bytes = (uint16_t)in.left_bytes;
    return in.failed ? 0 : size_bytes;
}

size_t ky_etl_read_record(const uint8_t *data, size_t bytes, int64_t default_ticks,
                          KyRecord *record)
{
    if (bytes < SMALLEST_BYTES)
        return 0;
    const Layout layout = layouts[data[TYPE_AT]];
    return data[MARKER_AT] == KY_ETL_MARKER && layout.bytes > 0 && layout.kind == KY_RECORD_KERNEL
               ? read_kernel(data, bytes, layout, record)
               : read_other(data, bytes, default_ticks, record);
}
