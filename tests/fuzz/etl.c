/* Whole ETL files and zips of them: buffers, their order and compression, and records' headers. */
#include "etl/compress.h"
#include "etl/head.h"
#include "etl/lz77.h"
#include "etl/reader.h"
#include "etl/writer.h"
#include "tests/etl/etl_bytes.h"
#include "tests/fuzz/records.h"
#include "trace/importer.h"

static bool run(const char *data, size_t bytes)
{
    const char *path = fuzz_file("trace", data, bytes);
    KyTraceHead head;
    KyError error = {0};
    if (fuzz_outcome(ky_trace_head_read(path, &head, &error), &error))
        free(head.note);

    error = (KyError){0};
    const KyImportOptions options = {KY_WHOLE_TRACE, .memory_limit_bytes = 256 << 20};
    KyTrace *trace = ky_import_file_with(path, &options, NULL, &error);
    KyStrings warnings = {0};
    if (trace) {
        FUZZ_CHECK(trace->summary.duration_ns >= 0);
        ky_trace_warnings(trace, &warnings);
        fuzz_touch(ky_format_utc(trace->summary.logfile.clock.origin_filetime, 3).text);
    }
    ky_strings_clear(&warnings);
    ky_trace_free(trace);
    return fuzz_outcome(trace, &error);
}

static void make_seeds(void)
{
    static KyTestEtl etl;
    for (uint32_t mode = 0; mode < 3; mode++) { /* also sequential and circular */
        ky_test_etl_begin(&etl, mode, mode * 4);
        for (uint16_t i = 0; i < 3; i++) {
            ky_test_etl_open_buffer(&etl, i % 2, i + 1);
            ky_test_etl_record(&etl, 10 * i, i);
            ky_test_etl_record(&etl, 10 * i + 5, i);
            (mode == 1 ? ky_test_etl_compress_buffer : ky_test_etl_close_buffer)(&etl);
        }
        fuzz_seed(etl.data, etl.out.used_bytes);
    }

    KyEtlWriter *writer =
        ky_etl_writer_open("seed", &(KyEtlWriterOptions){FUZZ_CLOCK, .processor_count = 2}, NULL);
    fuzz_tell_story(ky_etl_writer_sink(writer));
    FUZZ_CHECK(ky_etl_writer_close(writer, 5 * KY_FILETIME_PER_SECOND, 0, NULL));
    FUZZ_CHECK(ky_etl_compress_file("seed", NULL));
    fuzz_seed_file("seed");
}

FUZZ_TARGET(etl, run, 12 << 10, .round_count = 150, .make_seeds = make_seeds,
            .files = FUZZ_LIST("shared/corpus/etl/Self*.etl"));

FUZZ_TARGET(zip, run, 8 << 10, .round_count = 100,
            .files = FUZZ_LIST("samples/*.zip", "shared/corpus/etl/{gcevents,prim}*.zip"));

static bool expand(const char *data, size_t bytes)
{
    const size_t bound = ky_lz77_bound(bytes);
    KyWriter packed = ky_writer(ky_alloc(bound, 1), bound);
    KyWriter again = ky_writer(ky_alloc(bytes, 1), bytes);
    FUZZ_CHECK(ky_lz77_pack(data, bytes, &packed));
    FUZZ_CHECK(ky_lz77_expand(packed.data, packed.used_bytes, &again));
    FUZZ_CHECK(again.used_bytes == bytes && memcmp(again.data, data, bytes) == 0);

    const size_t room_bytes = bytes * bytes;
    KyWriter expanded = ky_writer(ky_resize(NULL, room_bytes + 1, 1), room_bytes + 1);
    const bool is_taken = ky_lz77_expand(data, bytes, &expanded);
    free(packed.data);
    free(again.data);
    free(expanded.data);
    return is_taken;
}

static void pack_seed(const void *data, size_t bytes)
{
    uint8_t packed[512];
    KyWriter out = ky_writer(packed, sizeof packed);
    if (ky_lz77_pack(data, bytes, &out))
        fuzz_seed(packed, out.used_bytes);
}

static void pack_seeds(void)
{
    fuzz_each_excerpt(600, pack_seed);
}

FUZZ_TARGET(lz77, expand, 512, .round_count = 300, .make_seeds = pack_seeds);
