/* Events' payloads: decoding, describing and vetting, and the three kinds of schema. */
#include "event/event.h"
#include "event/extended.h"
#include "event/fields.h"
#include "event/rewriting.h"
#include "event/schema_set.h"
#include "tests/fuzz/records.h"

static KySchemas *schemas;
static size_t understood_count;

static bool describe(KySink *sink, const KyRecord *record)
{
    (void)sink;
    KyDescription description = {0};
    KyText text = {0};
    ky_record_describe(schemas, record, &description);
    ky_description_join(&description, &text);
    fuzz_touch(description.provider);
    fuzz_touch(description.event);
    understood_count += text.count > 0 && !ky_has_prefix(text.items, "Data=");
    ky_record_stack(record, &description.arena);
    ky_description_clear(&description);
    ky_text_clear(&text);
    return true;
}

static bool decode(KySink *sink, const KyRecord *record)
{
    static KyPayload room;
    KyArena arena = {0};
    KyEvent event;
    KyRecord copy;
    uint64_t key;
    uint32_t pid;
    const KyEventType type = ky_event_decode(record, &arena, &event);
    FUZZ_CHECK(type == KY_EVENT_DAMAGED || type == ky_event_type(record));
    if (type == KY_EVENT_STACK_KEY_USE || type == KY_EVENT_STACK_KEY_DEFINITION) {
        copy = ky_record_with_stack_key(record, 7, &room);
        FUZZ_CHECK(ky_event_decode(&copy, &arena, &event) == type && event.stack.key == 7);
    }
    if (ky_record_file_key(record, &key)) {
        copy = ky_record_with_file_key(record, 7, &room);
        FUZZ_CHECK(ky_record_file_key(&copy, &key) && key == 7);
    }
    if (ky_record_vet(record, &copy, &room))
        ky_event_decode(&copy, &arena, &event);
    ky_record_image_pid(record, &arena, &pid);
    ky_record_role(record);
    ky_record_content_hash(record);
    ky_arena_clear(&arena);
    return describe(sink, record);
}

static bool run_event(const char *data, size_t bytes)
{
    understood_count = 0;
    fuzz_put_records(data, bytes, &(KySink){.put = decode});
    return understood_count > 0;
}

static void seed_events(void)
{
    fuzz_each_excerpt(256, fuzz_seed);
}

FUZZ_TARGET(event, run_event, 2 << 10, .round_count = 1000, .make_seeds = seed_events);

static bool end_schemas(void)
{
    ky_schemas_free(schemas);
    schemas = NULL;
    return understood_count > 0;
}

static bool add_schema(KySink *sink, const KyRecord *record)
{
    (void)sink;
    return ky_schemas_add(schemas, record);
}

/* Records that are schemas, and records that they describe. */
static bool run_schemas(const char *data, size_t bytes)
{
    understood_count = 0;
    schemas = ky_schemas_new();
    fuzz_put_records(data, bytes, &(KySink){.put = add_schema});
    ky_schemas_finish(schemas);
    fuzz_put_records(data, bytes, &(KySink){.put = describe});
    return end_schemas();
}

FUZZ_TARGET(schemas, run_schemas, 4 << 10, .round_count = 300,
            .files = FUZZ_LIST("samples/*.schemas"));

/* What follows the first form feed is the payload. */
static KyRecord event_after(const char *data, size_t bytes, size_t *schema_bytes)
{
    const char *end = memchr(data, '\f', bytes);
    *schema_bytes = end ? (size_t)(end - data) : bytes;
    const size_t start = *schema_bytes + (end != NULL);
    understood_count = 0;
    return (KyRecord){.kind = KY_RECORD_EVENT,
                      .pointer_bytes = bytes % 2 ? 4 : 8,
                      .payload = (const uint8_t *)data + start,
                      .payload_bytes = (uint16_t)(bytes - start)};
}

static bool run_manifest(const char *data, size_t bytes)
{
    size_t xml_bytes;
    KyRecord record = event_after(data, bytes, &xml_bytes);
    char *xml = ky_strndup(data, xml_bytes);
    schemas = ky_schemas_new();
    ky_parse_manifest(schemas, &record.provider, xml);
    free(xml);
    ky_schemas_finish(schemas);
    for (record.id = 1; record.id <= 2; record.id++)
        describe(NULL, &record);
    return end_schemas();
}

FUZZ_TARGET(manifest, run_manifest, 2 << 10, .round_count = 300,
            .files = FUZZ_LIST("samples/*.manifest"));

static bool run_tracelogging(const char *data, size_t bytes)
{
    size_t schema_bytes;
    KyRecord record = event_after(data, bytes, &schema_bytes);
    const size_t item_bytes = schema_bytes + 2, room = KY_ITEM_HEADER_BYTES + ky_align8(item_bytes);
    KyWriter item = ky_writer(ky_alloc(item_bytes, 1), item_bytes);
    KyWriter extended = ky_writer(ky_alloc(room, 1), room);
    ky_write_u16(&item, (uint16_t)item_bytes);
    ky_write_bytes(&item, data, schema_bytes);
    ky_write_extended_item(&extended, KY_ITEM_SCHEMA, true, item.data, item_bytes);
    record.extended = extended.data;
    record.extended_bytes = (uint16_t)room;
    describe(NULL, &record);
    free(item.data);
    free(extended.data);
    return understood_count > 0;
}

FUZZ_TARGET(tracelogging, run_tracelogging, 512, .round_count = 500,
            .files = FUZZ_LIST("samples/*.tracelogging"));
