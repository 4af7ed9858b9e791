/* Records in a file that is merged. The first byte chooses how, and the second where it is cut. */
#include "merge/merge.h"
#include "base/file.h"
#include "etl/writer.h"
#include "tests/fuzz/records.h"

enum { REDACTS = 1, TRIMS = 2, JOINS = 4 };

static void write_part(const char *path, const char *data, size_t bytes, int64_t start_ticks)
{
    const KyClock clock = {KY_FILETIME_PER_SECOND, 0, KY_FILETIME_UNIX_EPOCH + start_ticks};
    ky_path_remove(path);
    KyEtlWriter *writer =
        ky_etl_writer_open(path, &(KyEtlWriterOptions){clock, .processor_count = 2}, NULL);
    fuzz_put_records(data, bytes, ky_etl_writer_sink(writer));
    FUZZ_CHECK(ky_etl_writer_close(writer, 5 * KY_FILETIME_PER_SECOND, 0, NULL));
}

static bool run(const char *data, size_t bytes)
{
    if (bytes < FUZZ_CHOICE_BYTES)
        return false;
    const char *const paths[] = {"first.etl", "second.etl"};
    const int64_t from_ns = data[0] & TRIMS ? (uint8_t)data[1] * 20 * KY_NS_PER_MS : 0;
    const KyMergeOptions options = {paths,
                                    data[0] & JOINS ? 2 : 1,
                                    "merged.etl",
                                    .replace = true,
                                    .redacts = data[0] & REDACTS,
                                    .from_ns = from_ns,
                                    .to_ns = from_ns ? from_ns + KY_NS_PER_SECOND : KY_NEVER};
    for (size_t i = 0; i < options.path_count; i++)
        write_part(paths[i], data + FUZZ_CHOICE_BYTES, bytes - FUZZ_CHOICE_BYTES,
                   (int64_t)i * (uint8_t)data[1] * KY_FILETIME_PER_SECOND / 10);
    KyMergeResult result = {0};
    KyError error = {0};
    const bool is_merged = ky_merge(&options, &result, &error);
    ky_strings_clear(&result.notices);
    return fuzz_outcome(is_merged, &error);
}

static void make_seeds(void)
{
    fuzz_seed_with_choices((REDACTS | TRIMS | JOINS) + 1, 75);
}

FUZZ_TARGET(merge, run, FUZZ_TRACE_BYTES, .round_count = 30, .make_seeds = make_seeds);
