/* Kymo's events as TraceLogging. One table gives each event's values and the schema that every
 * record carries, so other tools can decode them with no manifest.
 */
#include <assert.h>
#include <string.h>

#include "event/codec.h"
#include "event/extended.h"

/* The usual hash of the provider's name. */
static const KyGuid provider_guid = KY_GUID(0x1d1cb2ed, 0xbd92, 0x598e, 0x6dd9, 0xa0516179430a);
static const char provider_name[] = "Kymo";

enum { CHANNEL_TRACELOGGING = 11, LEVEL_INFORMATION = 4 };
enum { IN_TEXT = 2, IN_U8 = 4, IN_U32 = 8, IN_I64 = 9, IN_U64 = 10, IN_DOUBLE = 12 };
enum { IN_STRUCT = 24, IN_COUNTED_ARRAY = 0x40, IN_HAS_OUT_TYPE = 0x80 };
enum { OUT_CHARACTER = 2, OUT_BOOLEAN = 3, OUT_HEX = 4, OUT_UTF8 = 35 };

/* No event has more than four texts, so each can have this much. */
enum { TEXT_BYTES = 16000, EXTENDED_BYTES = 512, MAX_FIELDS = 8 };

typedef enum { TEXT, BOOLEAN, LETTER, U32, I64, U64, ADDRESS, DOUBLE } FieldType;

static const struct {
    uint8_t bytes, in_type, out_type;
} field_types[] = {
    [TEXT] = {0, IN_TEXT, OUT_UTF8},
    [BOOLEAN] = {1, IN_U8, OUT_BOOLEAN},
    [LETTER] = {1, IN_U8, OUT_CHARACTER},
    [U32] = {4, IN_U32, 0},
    [I64] = {8, IN_I64, 0},
    [U64] = {8, IN_U64, 0},
    [ADDRESS] = {8, IN_U64, OUT_HEX},
    [DOUBLE] = {8, IN_DOUBLE, 0},
};

typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
} Field;

typedef struct {
    KyEventType type;
    const char *name;
    Field fields[MAX_FIELDS + 1];      /* of the KyEvent; a nameless one ends the list */
    size_t item_bytes;                 /* not 0 for a batch */
    Field item_fields[MAX_FIELDS + 1]; /* of each item of a batch */
    Field added;                       /* a number that comes last, and is 0 in older files */
} Schema;

/* clang-format off */
#define FIELD(name, type, member) {name, type, offsetof(KyEvent, member)}
#define ITEM(Item, name, type, member) {name, type, offsetof(Item, member)}

/* The index is the event's id in a file. */
static const Schema schemas[] = {
    [1] = {KY_EVENT_RECORDING, "Recording", .fields = {
        FIELD("FormatVersion", U32, recording.format_version),
        FIELD("KymoVersion", TEXT, recording.kymo_version),
        FIELD("SetName", TEXT, recording.set_name),
        FIELD("Note", TEXT, recording.note)},
        .added = FIELD("Pid", U32, recording.pid)},
    [2] = {KY_EVENT_SUMMARY, "Summary", .fields = {
        FIELD("StopReason", TEXT, summary.stop_reason)}},
    [3] = {KY_EVENT_SYSTEM, "System", .fields = {
        FIELD("Host", TEXT, system.host),
        FIELD("Os", TEXT, system.os),
        FIELD("Kernel", TEXT, system.kernel),
        FIELD("Processor", TEXT, system.processor),
        FIELD("MemoryBytes", U64, system.memory_bytes)}},
    [4] = {KY_EVENT_DISK, "Disk", .fields = {
        FIELD("Number", U32, disk.number),
        FIELD("Name", TEXT, disk.name),
        FIELD("Model", TEXT, disk.model),
        FIELD("SizeBytes", U64, disk.size_bytes)}},
    [5] = {KY_EVENT_COVERAGE, "Coverage", .fields = {
        FIELD("AllProcesses", BOOLEAN, coverage.all_processes),
        FIELD("KernelMode", BOOLEAN, coverage.kernel_mode)}},
    [6] = {KY_EVENT_NOTICE, "Notice", .fields = {
        FIELD("Text", TEXT, notice.text)}},
    [7] = {KY_EVENT_ANOMALY, "Anomaly", .fields = {
        FIELD("Name", TEXT, anomaly.name),
        FIELD("Count", U64, anomaly.count)}},
    [8] = {KY_EVENT_LOSS, "Loss", .fields = {
        FIELD("Cause", U32, loss.cause),
        FIELD("Count", U64, loss.count),
        FIELD("SinceTicks", I64, loss.since_ticks)}},
    [9] = {KY_EVENT_EXEC, "Exec", .fields = {
        FIELD("Pid", U32, process_name.pid),
        FIELD("Name", TEXT, process_name.name),
        FIELD("Command", TEXT, process_name.command)}},
    [10] = {KY_EVENT_PROCESS_NAME, "ProcessName", .fields = {
        FIELD("Pid", U32, process_name.pid),
        FIELD("Name", TEXT, process_name.name)}},
    [11] = {KY_EVENT_MAPPING, "Mapping", .fields = {
        FIELD("Pid", U32, mapping.pid),
        FIELD("Base", ADDRESS, mapping.base),
        FIELD("Start", ADDRESS, mapping.start),
        FIELD("FileOffset", ADDRESS, mapping.file_offset),
        FIELD("BuildId", TEXT, mapping.build_id)}},
    [12] = {KY_EVENT_COUNTER_SERIES, "CounterSeries",
        .item_bytes = sizeof(KyCounterSeries), .item_fields = {
        ITEM(KyCounterSeries, "Series", U32, series),
        ITEM(KyCounterSeries, "Unit", U32, unit),
        ITEM(KyCounterSeries, "HasEnded", BOOLEAN, has_ended),
        ITEM(KyCounterSeries, "Path", TEXT, path)}},
    [13] = {KY_EVENT_COUNTER_VALUES, "CounterValues", .fields = {
        FIELD("IntervalTicks", I64, batch.interval_ticks)},
        .item_bytes = sizeof(KyCounterValue), .item_fields = {
        ITEM(KyCounterValue, "Series", U32, series),
        ITEM(KyCounterValue, "Value", DOUBLE, value)}},
    [14] = {KY_EVENT_TASKS, "Tasks",
        .item_bytes = sizeof(KyTask), .item_fields = {
        ITEM(KyTask, "Pid", U32, pid),
        ITEM(KyTask, "Tid", U32, tid),
        ITEM(KyTask, "ParentPid", U32, parent_pid),
        ITEM(KyTask, "ProcessStartTicks", I64, process_start_ticks),
        ITEM(KyTask, "ThreadStartTicks", I64, thread_start_ticks),
        ITEM(KyTask, "HasEnded", BOOLEAN, has_ended),
        ITEM(KyTask, "ProcessName", TEXT, process_name),
        ITEM(KyTask, "ThreadName", TEXT, thread_name)}},
    [15] = {KY_EVENT_TASK_TIMES, "TaskTimes", .fields = {
        FIELD("IntervalTicks", I64, batch.interval_ticks)},
        .item_bytes = sizeof(KyTaskTime), .item_fields = {
        ITEM(KyTaskTime, "Tid", U32, tid),
        ITEM(KyTaskTime, "CpuNs", U64, cpu_ns),
        ITEM(KyTaskTime, "State", LETTER, state)}},
    [16] = {KY_EVENT_SYMBOL_TEXTS, "SymbolTexts",
        .item_bytes = sizeof(KySymbolText), .item_fields = {
        ITEM(KySymbolText, "Id", U32, id),
        ITEM(KySymbolText, "IsPath", BOOLEAN, is_path),
        ITEM(KySymbolText, "Text", TEXT, text)}},
    [17] = {KY_EVENT_SYMBOLS, "Symbols", .fields = {
        FIELD("Module", TEXT, symbols.module),
        FIELD("Identity", TEXT, symbols.identity),
        FIELD("Quality", U32, symbols.quality),
        FIELD("Note", TEXT, symbols.note)},
        .item_bytes = sizeof(KyStoredPlace), .item_fields = {
        ITEM(KyStoredPlace, "Address", ADDRESS, address),
        ITEM(KyStoredPlace, "Function", U32, function),
        ITEM(KyStoredPlace, "File", U32, file),
        ITEM(KyStoredPlace, "Line", U32, line)}},
    [18] = {KY_EVENT_CODE, "Code",
        .item_bytes = sizeof(KyCode), .item_fields = {
        ITEM(KyCode, "Pid", U32, pid),
        ITEM(KyCode, "Start", ADDRESS, start),
        ITEM(KyCode, "SizeBytes", U64, size_bytes),
        ITEM(KyCode, "Name", TEXT, name)},
        .added = FIELD("SinceTicks", I64, batch.since_ticks)},
    [19] = {KY_EVENT_FILE_IO, "FileIo", .fields = {
        FIELD("Op", U32, file_io.op),
        FIELD("Error", U32, file_io.error),
        FIELD("Bytes", U64, file_io.bytes),
        FIELD("Offset", I64, file_io.offset_bytes),
        FIELD("Ticks", I64, file_io.duration_ticks),
        FIELD("Path", TEXT, file_io.path)}},
    [20] = {KY_EVENT_INTERRUPT_NAME, "InterruptName", .fields = {
        FIELD("Key", ADDRESS, interrupt_name.key),
        FIELD("Kind", U32, interrupt_name.kind),
        FIELD("Name", TEXT, interrupt_name.name)}},
    [21] = {KY_EVENT_IDLE_STATE, "Idle", .fields = {
        FIELD("Cpu", U32, idle_state.cpu),
        FIELD("State", U32, idle_state.state),
        FIELD("Name", TEXT, idle_state.name)}},
    [22] = {KY_EVENT_FREQUENCY, "Frequency", .fields = {
        FIELD("FirstCpu", U32, frequency.first_cpu),
        FIELD("CpuMask", ADDRESS, frequency.cpu_mask),
        FIELD("Kilohertz", U32, frequency.kilohertz)}},
    [23] = {KY_EVENT_STILL_WAITING, "StillWaiting", .fields = {FIELD("Tid", U32, ready.tid)}},
};

/* TaskTimes may end with a second list, as long as the first. */
static const Field detail_fields[] = {
    ITEM(KyTaskDetail, "Core", U32, core),
    ITEM(KyTaskDetail, "DepartedNs", U64, departed_ns),
    {0}};
/* clang-format on */

enum { DETAIL_BYTES = 12, COUNT_BYTES = 2 };

KyEventType ky_kymo_event_type(const KyRecord *record)
{
    if (record->id >= KY_COUNT_OF(schemas) || !ky_record_is_from(record, &provider_guid))
        return KY_EVENT_UNKNOWN;
    return schemas[record->id].type;
}

static void read_fields(KyReader *reader, const Field *fields, void *target)
{
    for (const Field *field = fields; field->name; field++) {
        void *member = (uint8_t *)target + field->offset;
        if (field->type == TEXT)
            *(const char **)member = ky_read_string(reader);
        else if (field->type == BOOLEAN)
            *(bool *)member = ky_read_u8(reader) != 0;
        else
            ky_read_into(reader, member, field_types[field->type].bytes);
    }
}

static size_t added_bytes(const Schema *schema)
{
    return schema->added.name ? field_types[schema->added.type].bytes : 0;
}

static bool read_items(KyReader *reader, const Schema *schema, KyArena *scratch, KyBatch *batch)
{
    const size_t count = ky_read_u16(reader);
    if (count > reader->left_bytes)
        return false;
    uint8_t *items = ky_arena_alloc(scratch, count * schema->item_bytes);
    for (size_t i = 0; i < count; i++)
        read_fields(reader, schema->item_fields, items + i * schema->item_bytes);
    batch->items = items;
    batch->count = count;
    return true;
}

static void read_details(KyReader *reader, KyArena *scratch, KyBatch *batch)
{
    batch->details = NULL;
    if (reader->left_bytes < COUNT_BYTES + batch->count * DETAIL_BYTES ||
        ky_read_u16(reader) != batch->count)
        return;
    KyTaskDetail *details = ky_arena_alloc(scratch, batch->count * sizeof *details);
    for (size_t i = 0; i < batch->count; i++)
        read_fields(reader, detail_fields, &details[i]);
    batch->details = details;
}

bool ky_kymo_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event)
{
    const Schema *schema = &schemas[record->id];
    KyReader reader = ky_reader(record->payload, record->payload_bytes);
    if (event->type == KY_EVENT_PROCESS_NAME)
        event->process_name.command = "";
    if (event->type == KY_EVENT_FILE_IO) {
        event->file_io.pid = record->pid;
        event->file_io.tid = record->tid;
    }
    read_fields(&reader, schema->fields, event);
    if (schema->item_bytes > 0 && !read_items(&reader, schema, scratch, &event->batch))
        return false;
    if (schema->type == KY_EVENT_TASK_TIMES)
        read_details(&reader, scratch, &event->batch);
    if (reader.left_bytes >= added_bytes(schema))
        read_fields(&reader, (Field[]){schema->added, {0}}, event);
    return !reader.failed;
}

static void write_fields(KyWriter *out, const Field *fields, const void *source)
{
    for (const Field *field = fields; field->name; field++) {
        const void *member = (const uint8_t *)source + field->offset;
        if (field->type == TEXT)
            ky_write_string(out, *(const char *const *)member, TEXT_BYTES);
        else
            ky_write_bytes(out, member, field_types[field->type].bytes);
    }
}

static bool has_details(const Schema *schema, const KyBatch *batch)
{
    return schema->type == KY_EVENT_TASK_TIMES && batch->details;
}

/* Writes as many items as fit, from `first` on, and returns the first that did not. */
static size_t write_items(KyWriter *out, const Schema *schema, const KyBatch *batch, size_t first)
{
    KyWriter count_field = *out;
    ky_write_u16(out, 0);
    size_t next = first;
    for (; next < batch->count; next++) {
        const KyWriter before = *out;
        write_fields(out, schema->item_fields,
                     (const uint8_t *)batch->items + next * schema->item_bytes);
        const size_t rest_bytes = has_details(schema, batch)
                                      ? COUNT_BYTES + (next + 1 - first) * DETAIL_BYTES
                                      : added_bytes(schema);
        if (out->failed || out->capacity_bytes - out->used_bytes < rest_bytes) {
            *out = before;
            break;
        }
    }
    ky_write_u16(&count_field, (uint16_t)(next - first));
    if (has_details(schema, batch)) {
        ky_write_u16(out, (uint16_t)(next - first));
        for (size_t i = first; i < next; i++)
            write_fields(out, detail_fields, &batch->details[i]);
    }
    return next;
}

static void describe_fields(KyWriter *out, const Field *fields)
{
    for (const Field *field = fields; field->name; field++) {
        const uint8_t out_type = field_types[field->type].out_type;
        ky_write_string(out, field->name, TEXT_BYTES);
        ky_write_u8(out, field_types[field->type].in_type | (out_type ? IN_HAS_OUT_TYPE : 0));
        if (out_type)
            ky_write_u8(out, out_type);
    }
}

static void describe_list(KyWriter *out, const char *name, const Field *fields)
{
    uint8_t field_count = 0;
    while (fields[field_count].name)
        field_count++;
    ky_write_string(out, name, TEXT_BYTES);
    ky_write_u8(out, IN_STRUCT | IN_COUNTED_ARRAY | IN_HAS_OUT_TYPE);
    ky_write_u8(out, field_count);
    describe_fields(out, fields);
}

static void describe_event(KyWriter *out, const Schema *schema, const KyBatch *batch)
{
    ky_write_u8(out, 0); /* no tags */
    ky_write_string(out, schema->name, TEXT_BYTES);
    describe_fields(out, schema->fields);
    if (schema->item_bytes > 0)
        describe_list(out, "Items", schema->item_fields);
    if (has_details(schema, batch))
        describe_list(out, "Details", detail_fields);
}

/* The data of both of TraceLogging's extended items starts with its own size. */
static void write_extended_item(KyWriter *out, uint16_t type, const void *body, size_t body_bytes)
{
    uint8_t data[EXTENDED_BYTES];
    KyWriter sized = ky_writer(data, sizeof data);
    ky_write_u16(&sized, (uint16_t)(2 + body_bytes));
    ky_write_bytes(&sized, body, body_bytes);
    ky_write_extended_item(out, type, type == KY_ITEM_SCHEMA, data, sized.used_bytes);
}

bool ky_kymo_event_emit(KySink *sink, const KyEvent *event)
{
    uint16_t id = 1;
    while (schemas[id].type != event->type)
        id++;
    const Schema *schema = &schemas[id];

    uint8_t description[EXTENDED_BYTES], extended[EXTENDED_BYTES];
    KyWriter described = ky_writer(description, sizeof description);
    KyWriter items = ky_writer(extended, sizeof extended);
    const Field added[] = {schema->added, {0}};
    describe_event(&described, schema, &event->batch);
    describe_fields(&described, added);
    write_extended_item(&items, KY_ITEM_PROVIDER_TRAITS, provider_name, sizeof provider_name);
    write_extended_item(&items, KY_ITEM_SCHEMA, description, described.used_bytes);
    assert(!described.failed && !items.failed);

    uint8_t payload[KY_RECORD_MAX_BYTES - EXTENDED_BYTES];
    KyRecord record = {.time_ticks = event->time_ticks,
                       .pid = KY_ID_UNKNOWN,
                       .tid = KY_ID_UNKNOWN,
                       .cpu = event->cpu,
                       .kind = KY_RECORD_EVENT,
                       .pointer_bytes = 8,
                       .payload = payload,
                       .provider = provider_guid,
                       .id = id,
                       .level = LEVEL_INFORMATION,
                       .channel = CHANNEL_TRACELOGGING,
                       .extended_bytes = (uint16_t)items.used_bytes,
                       .extended = extended};
    if (event->type == KY_EVENT_FILE_IO) {
        record.pid = event->file_io.pid;
        record.tid = event->file_io.tid;
    }
    bool is_delivered = true;
    size_t next = 0;
    do {
        KyWriter out = ky_writer(payload, sizeof payload);
        write_fields(&out, schema->fields, event);
        if (schema->item_bytes > 0)
            next = write_items(&out, schema, &event->batch, next);
        write_fields(&out, added, event);
        assert(!out.failed);
        record.payload_bytes = (uint16_t)out.used_bytes;
        is_delivered &= ky_sink_put(sink, &record);
    } while (schema->item_bytes > 0 && next < event->batch.count);
    return is_delivered;
}
