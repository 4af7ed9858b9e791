#include "tests/fuzz/records.h"

#include "base/map.h"
#include "etl/reader.h"
#include "etl/record_reader.h"
#include "etl/record_writer.h"

enum { RECORDS_OF_A_KIND = 2 };

typedef struct {
    KySink sink;
    KyText bytes;
    size_t wanted_bytes;
    void (*take)(const void *data, size_t bytes);
} Excerpt;

static Excerpt excerpt;
static char choices[FUZZ_CHOICE_BYTES];
static size_t choice_count;

size_t fuzz_put_records(const void *data, size_t bytes, KySink *sink)
{
    size_t count = 0;
    int64_t latest_ticks = INT64_MIN;
    for (size_t at = 0; at < bytes;) {
        const uint8_t *start = (const uint8_t *)data + at;
        KyRecord record;
        const size_t record_bytes = ky_etl_read_record(start, bytes - at, 0, &record);
        at += KY_MAX(ky_align8(record_bytes), 8);
        if (record_bytes == 0)
            continue;
        uint8_t *own = memcpy(ky_alloc(record_bytes, 1), start, record_bytes);
        FUZZ_CHECK(ky_etl_read_record(own, record_bytes, 0, &record) == record_bytes);
        record.time_ticks = latest_ticks = KY_MAX(latest_ticks, record.time_ticks);
        record.cpu = record.time_ticks & 1; /* only a buffer tells its processor */
        ky_sink_put(sink, &record);
        free(own);
        count++;
    }
    return count;
}

static void end_part(void)
{
    if (excerpt.bytes.count > 0)
        excerpt.take(excerpt.bytes.items, excerpt.bytes.count);
    ky_text_clear(&excerpt.bytes);
}

static bool add_record(KySink *sink, const KyRecord *record)
{
    (void)sink;
    const size_t bytes = ky_etl_record_bytes(record);
    if (excerpt.bytes.count + ky_align8(bytes) > excerpt.wanted_bytes)
        end_part();
    KY_ARRAY_RESERVE(&excerpt.bytes, excerpt.bytes.count + ky_align8(bytes));
    KyWriter out = ky_writer(excerpt.bytes.items + excerpt.bytes.count, ky_align8(bytes));
    ky_etl_write_record(&out, record, bytes, (record->time_ticks & ~1) | (record->cpu & 1));
    excerpt.bytes.count += out.used_bytes;
    return true;
}

static void add_trace(const char *path)
{
    KyEtlReader *reader = ky_etl_reader_open(path, NULL, NULL);
    FUZZ_CHECK(reader);
    const KyClock *clock = &ky_etl_reader_logfile(reader)->clock;
    KyMap counts = {0};
    for (const KyRecord *found; ky_etl_reader_next(reader, &found, NULL) == KY_READ_RECORD;) {
        const uint64_t kind[] = {ky_hash_bytes(&found->provider, sizeof found->provider),
                                 found->group,
                                 found->opcode,
                                 found->id,
                                 found->version,
                                 found->extended_bytes};
        if (ky_map_insert(&counts, ky_hash_bytes(kind, sizeof kind))->number++ >= RECORDS_OF_A_KIND)
            continue;
        KyRecord record = *found;
        record.time_ticks -= clock->origin_ticks;
        add_record(NULL, &record);
    }
    end_part();
    ky_map_clear(&counts);
    ky_etl_reader_close(reader);
}

void fuzz_each_excerpt(size_t bytes, void (*take)(const void *data, size_t bytes))
{
    excerpt = (Excerpt){.sink.put = add_record, .wanted_bytes = bytes, .take = take};
    fuzz_tell_story(&excerpt.sink);
    end_part();
    fuzz_each_file("source/tests/formats/*.etl", add_trace);
    fuzz_each_file(fuzz_is_thorough ? "shared/corpus/etl/*.{etl,zip}"
                                    : "shared/corpus/etl/{Self*,gcevents*.zip,prim*.zip}",
                   add_trace);
}

static void add_choices(const void *data, size_t bytes)
{
    static size_t seed_count;
    do {
        KyText seed = {0};
        choices[0] = (char)seed_count++;
        ky_text_append_bytes(&seed, choices, sizeof choices);
        ky_text_append_bytes(&seed, data, bytes);
        fuzz_seed(seed.items, seed.count);
        ky_text_clear(&seed);
    } while (seed_count < choice_count);
}

void fuzz_seed_with_choices(size_t count, uint8_t second_byte)
{
    choice_count = count;
    choices[1] = (char)second_byte;
    fuzz_each_excerpt(FUZZ_TRACE_BYTES - FUZZ_CHOICE_BYTES, add_choices);
}
