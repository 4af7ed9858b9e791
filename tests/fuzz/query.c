/* Queries as the command line spells them. The lines are a table, a shape, and then the values of
 * --by, --columns, --sort and any number of --where. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/viewing.h"

static bool run(const char *data, size_t bytes)
{
    (void)bytes;
    static bool (*const parsers[])(KyQuery *, const char *, KyError *) = {
        ky_query_parse_keys, ky_query_parse_columns, ky_query_parse_sort, ky_query_parse_filter};
    KyStrings lines = fuzz_split(data, '\n');
    KyQuery query;
    ky_query_init(&query, lines.count > 0 ? lines.items[0] : "");
    if (lines.count > 1)
        query.shape = (KyShape)(lines.items[1][0] & 3);
    KyError error = {0};
    bool is_taken = true;
    for (size_t i = 2; is_taken && i < lines.count; i++) {
        const size_t parser = KY_MIN(i - 2, KY_COUNT_OF(parsers) - 1);
        is_taken = !lines.items[i][0] || parsers[parser](&query, lines.items[i], &error);
    }
    is_taken = fuzz_outcome(is_taken, &error) && fuzz_answer(fuzz_story_trace(), &query);
    ky_query_clear(&query);
    ky_strings_clear(&lines);
    return is_taken;
}

FUZZ_TARGET(
    query, run, 512, .is_text = true, .round_count = 400,
    .texts = FUZZ_LIST("cpu-sampled\n1\nprocess,stack\nweight_ms:sum,time_ms:min\nweight_ms:asc",
                       "cpu-sampled\n0\n\n\n\npid != 0\nstack ~ main",
                       "cpu-precise\n2\nthread,wait_stack\nwait_ms:avg,count\n\nready_ms < 1.5e3",
                       "cpu-sampled\n3\nstack,cpu\n\nstack:desc\nfunction = main",
                       "counters\n0\npath\nvalue:max,value:avg\n\nvalue > -1\npath = \\Proc*(*)\\*",
                       "heap\n0\n\n\naddress,bytes\naddress > 0x5000\nbytes < 1KiB\nfreed_ms = ",
                       "disk\n0\n\nlatency_ms:sum,offset:count\n\ntime_ms > 2s"));
