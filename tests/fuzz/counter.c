/* Counter paths, and counter logs as text and in binary. */
#include "collectors/counters.h"
#include "counter/log_writer.h"
#include "counter/metric.h"
#include "counter/path.h"
#include "tests/fuzz/fuzz.h"
#include "trace/importer.h"

/* A path, and on a second line a pattern. */
static bool run_path(const char *data, size_t bytes)
{
    char *text = ky_strndup(data, KY_MIN(bytes, strcspn(data, "\n")));
    KyCounterPath path, again;
    KyError error = {0};
    const bool is_taken = fuzz_outcome(ky_counter_path_parse(text, &path, &error), &error);
    if (is_taken) {
        KyText spelled = {0};
        KyMetric metric;
        ky_counter_path_format(&spelled, &path);
        FUZZ_CHECK(ky_counter_path_parse(spelled.items, &again, NULL));
        FUZZ_CHECK(ky_counter_path_matches(&again, &path));
        ky_counter_text_matches(data + strlen(text) + (strlen(text) < bytes), text);
        ky_counters_check(text, &spelled, &error);
        ky_metric_init(&metric, &path, (KyCounterUnit)(bytes % 16));
        ky_metric_append_heading(&spelled, &metric, NULL);
        ky_metric_append_sample(&spelled, &metric, "", 1);
        ky_metric_clear(&metric);
        ky_text_clear(&spelled);
        ky_counter_path_clear(&again);
        ky_counter_path_clear(&path);
    }
    free(text);
    return is_taken;
}

FUZZ_TARGET(counter_path, run_path, 256, .is_text = true, .round_count = 300,
            .texts = FUZZ_LIST("\\\\host\\Processor(_Total)\\% Processor Time\n\\Proc*(*)\\*time",
                               "/process(kworker/0:1#2)/io read bytes/sec\n/process(k*#2)/*",
                               "\\Memory\\Available MBytes\n\\*\\*",
                               "\\Thread(a (b)/3)\\Avg. Disk sec/Read"));

/* Whatever is read can be written, and read again. */
static void convert(KyCounterLog *log, KyLogFormat format)
{
    KyError error = {0};
    log->format = format;
    if (!fuzz_outcome(ky_counter_log_write(log, "converted", &error), &error))
        return;
    const KyLogOptions options = {.spelling = {"utf-8", KY_DATES_MDY, '.'}};
    KyCounterLog *again = ky_counter_log_read("converted", &options, &error);
    fuzz_outcome(again, &error);
    ky_counter_log_free(again);
}

static bool run_log(const char *data, size_t bytes)
{
    const char *path = fuzz_file("log", data, bytes);
    KyError error = {0};
    const KyLogOptions options = {.memory_limit_bytes = 64 << 20, .rate_step = bytes % 3};
    KyCounterLog *log = ky_counter_log_read(path, &options, &error);
    if (!fuzz_outcome(log, &error))
        return false;
    FUZZ_CHECK(log->series.count > 0 && log->times.count > 0);
    for (size_t row = 0; row < log->times.count; row++) {
        FUZZ_CHECK(row == 0 || log->times.items[row] > log->times.items[row - 1]);
        FUZZ_CHECK(ky_counter_log_interval_ns(log, row) >= 0);
    }
    for (size_t i = 0; i < log->series.count; i++) {
        KyCounterPath parts;
        FUZZ_CHECK(ky_counter_path_parse(log->series.items[i].path, &parts, NULL));
        ky_counter_path_clear(&parts);
    }
    if (bytes % 4 == 0)
        ky_trace_free(ky_import_file(path, NULL, NULL, NULL));
    else
        convert(log, (KyLogFormat)(bytes % 4 - 1));
    ky_counter_log_free(log);
    return true;
}

static const char *const text_logs[] = {
    "\"(PDH-CSV 4.0) (Tokyo Standard Time)(-540)\",\"\\\\a\\Memory\\Available MBytes\","
    "\"\\\\b\\Processor(0)\\% Processor Time\",\"A note\"\r\n"
    "\"01/13/2024 09:00:00.000\",\"5\",\" \",\"x\"\r\n\"01/13/2024 "
    "09:00:01.500\",\"6.5\",\"1e2\"\r\n",
    "(PDH-TSV 4.0) (W. Europe)(-60)\t\\Gr\xf6\xdf(a#1)\\Bytes/sec\n27.10.2024 02:59:59,5\t1.234,5\n"
    "27.10.2024 02:00:00,5\t-7,25\n27.10.2024 02:00:01\t",
    "\xef\xbb\xbfsep=;\n(PDH-CSV 4.0) (UTC)(0);\\A\\B\n2024-03-01 1:02 PM;1 000\n45352,6;2\n",
    NULL};

FUZZ_TARGET(text_log, run_log, 2 << 10, .round_count = 300, .texts = text_logs,
            .files = FUZZ_LIST("shared/corpus/counter-logs/*.?sv"));

static void write_binary_log(void)
{
    const char *path = fuzz_file("seed", text_logs[0], strlen(text_logs[0]));
    KyCounterLog *log = ky_counter_log_read(path, NULL, NULL);
    FUZZ_CHECK(log);
    log->format = KY_LOG_BINARY;
    FUZZ_CHECK(ky_counter_log_write(log, path, NULL));
    ky_counter_log_free(log);
    fuzz_seed_file(path);
}

FUZZ_TARGET(binary_log, run_log, 132 << 10, .round_count = 60, .make_seeds = write_binary_log,
            .files = FUZZ_LIST("shared/corpus/counter-logs/*.blg"));
