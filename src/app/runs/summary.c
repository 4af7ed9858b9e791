/* A run's summary: the analyzer's own queries on each file, added up. */
#include "app/runs/run_reader.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/analysis.h"
#include "app/runs/coverage.h"
#include "app/runs/tally.h"
#include "trace/importer.h"

enum { MAX_TOTAL_COUNT = 200000, MAX_WARNING_COUNT = 20 };
enum { PROCESSES, FUNCTIONS, COUNTERS, TOPIC_COUNT };

/* Each has two keys. The last column is what is summed, and the first what is counted. */
static const struct {
    const char *title, *table, *keys, *columns, *filter;
    KyTotalsOrder order;
} topics[TOPIC_COUNT] = {
    [PROCESSES] = {"processes", "processes", "process,pid", "cpu_ms:count,cpu_ms:sum", "pid != 0",
                   KY_TOTALS_BY_SUM},
    [FUNCTIONS] = {"functions", "cpu-sampled", "function,module", "weight_ms:count,weight_ms:sum",
                   "pid != 0", KY_TOTALS_BY_SUM},
    [COUNTERS] = {"counters", "counters", "path,host", "value:count,value:min,value:max,value:sum",
                  "object != Growing Process", KY_TOTALS_BY_NAME},
};

enum { NAME, DETAIL, COUNT, MINIMUM, MAXIMUM };

typedef struct {
    KyRunSummary *summary;
    const KyCancel *cancel;
    KyTally tallies[TOPIC_COUNT];
    bool is_cut[TOPIC_COUNT];
    KyPeriods covered;
    uint64_t gone_count, writing_count, untold_count;
} Summing;

static double number_at(const KyResult *result, size_t row, size_t index)
{
    const size_t column = ky_result_query_column(result, index);
    const KyCell cell = ky_result_cell(result, row, column);
    return cell == KY_NULL ? NAN : ky_cell_number(ky_result_column(result, column)->type, cell);
}

static const char *text_at(const KyResult *result, size_t row, size_t index, KyText *text)
{
    const size_t column = ky_result_query_column(result, index);
    ky_text_reset(text);
    ky_cell_format(ky_result_table(result), ky_result_column(result, column)->type,
                   ky_result_cell(result, row, column), text);
    return ky_text_string(text);
}

static void add_result(Summing *summing, int topic, const KyQuery *query, const KyResult *result)
{
    KyTally *tally = &summing->tallies[topic];
    KyText name = {0}, detail = {0};
    for (size_t row = 0; row < ky_result_row_count(result); row++) {
        const double sum = number_at(result, row, DETAIL + query->columns.count);
        const KyTotal part = {
            .name = text_at(result, row, NAME, &name),
            .detail = text_at(result, row, DETAIL, &detail),
            .count = (uint64_t)number_at(result, row, COUNT),
            .sum = isnan(sum) ? 0 : sum,
            .minimum = topic == COUNTERS ? number_at(result, row, MINIMUM) : NAN,
            .maximum = topic == COUNTERS ? number_at(result, row, MAXIMUM) : NAN,
        };
        if (topic == COUNTERS || part.sum > 0)
            ky_tally_add(tally, &part);
    }
    ky_text_clear(&name);
    ky_text_clear(&detail);
    if (tally->totals.count > MAX_TOTAL_COUNT) {
        ky_tally_keep(tally, topics[topic].order, MAX_TOTAL_COUNT / 2);
        summing->is_cut[topic] = true;
    }
}

static bool add_topic(Summing *summing, int topic, const KyTrace *trace, const KyNames *names,
                      const KyScope *range, KyError *error)
{
    if (!ky_analysis_has_rows(trace, topics[topic].table))
        return true;
    KyQuery query;
    ky_query_init(&query, topics[topic].table);
    query.from_ns = range->from_ns;
    query.to_ns = range->to_ns;
    ky_query_parse_keys(&query, topics[topic].keys, NULL);
    ky_query_parse_columns(&query, topics[topic].columns, NULL);
    if (topics[topic].filter)
        ky_query_parse_filter(&query, topics[topic].filter, NULL);
    KyTable *table = ky_analysis_open_cancellable(trace, names, &query, summing->cancel, error);
    KyResult *result = table ? ky_pivot(table, &query, summing->cancel, error) : NULL;
    const bool has_result = result != NULL;
    if (has_result)
        add_result(summing, topic, &query, result);
    ky_result_free(result);
    ky_table_free(table);
    ky_query_clear(&query);
    return has_result;
}

static void add_counts(KyRunSummary *summary, const KyTrace *trace, const KyScope *range)
{
    summary->duration_ns =
        ky_cell_add(summary->duration_ns,
                    KY_MIN(range->to_ns, trace->summary.duration_ns) - KY_MAX(range->from_ns, 0));
    if (!ky_scope_has_range(range)) {
        summary->sample_count += trace->summary.sample_count;
        summary->lost_count += trace->summary.events_lost;
        return;
    }
    for (size_t i = 0; i < trace->samples.count; i++) {
        const int64_t time_ns = trace->samples.items[i].time_ns;
        summary->sample_count += ky_scope_overlaps(range, time_ns, time_ns);
    }
    for (size_t i = 0; i < trace->losses.count; i++) {
        const KyTraceLoss *loss = &trace->losses.items[i];
        summary->lost_count += ky_scope_overlaps(range, loss->to_ns, loss->to_ns) ? loss->count : 0;
    }
}

static bool add_trace(Summing *summing, const KyTrace *trace, const char *path, KyError *error)
{
    const int64_t start_filetime =
        KY_MIN(trace->summary.logfile.clock.origin_filetime, INT64_MAX / 2);
    const KyPeriod whole = {KY_MAX(start_filetime, 0),
                            KY_MAX(start_filetime, 0) + trace->summary.duration_ns / 100};
    KyPeriods fresh = {0};
    if (trace->summary.log_format) /* never saved from, and its local times can repeat */
        KY_ARRAY_PUSH(&fresh, whole);
    else
        ky_periods_cover(&summing->covered, whole, &fresh);

    const KySymbolSearch search = {
        .trace_path = path, .stays_local = true, .cancel = summing->cancel};
    KyNames *names =
        fresh.count > 0 && trace->samples.count > 0 ? ky_names_load(trace, &search) : NULL;
    bool is_added = true;
    for (size_t i = 0; is_added && i < fresh.count; i++) {
        const KyPeriod part = fresh.items[i];
        KyScope range = KY_WHOLE_TRACE;
        if (part.from_filetime > whole.from_filetime)
            range.from_ns = (part.from_filetime - whole.from_filetime) * 100;
        if (part.to_filetime < whole.to_filetime)
            range.to_ns = (part.to_filetime - whole.from_filetime) * 100;
        add_counts(summing->summary, trace, &range);
        for (int topic = 0; is_added && topic < TOPIC_COUNT; topic++)
            is_added = add_topic(summing, topic, trace, names, &range, error);
    }
    ky_names_free(names);
    KY_ARRAY_CLEAR(&fresh);
    return is_added;
}

static void warn_take(Summing *summing, char *text)
{
    if (summing->summary->warnings.count < MAX_WARNING_COUNT) {
        KY_ARRAY_PUSH(&summing->summary->warnings, text);
    } else {
        summing->untold_count++;
        free(text);
    }
}

static void add_file(Summing *summing, const char *path)
{
    KyImportOptions options = {KY_WHOLE_TRACE, .cancel = summing->cancel};
    options.scope.subjects = 0;
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        options.scope.subjects |= ky_analysis_subjects(topics[topic].table);
    KyError fault = {0};
    KyStrings warnings = {0};
    KyTrace *trace = ky_import_file_with(path, &options, NULL, &fault);
    if (trace && add_trace(summing, trace, path, &fault)) {
        summing->summary->file_count++;
        ky_trace_warnings(trace, &warnings);
    } else {
        summing->summary->left_out_count++;
        warn_take(summing, ky_strdup(fault.message));
    }
    for (size_t i = 0; i < warnings.count; i++)
        warn_take(summing, ky_strdup_printf("%s %s", path, warnings.items[i]));
    ky_strings_clear(&warnings);
    ky_trace_free(trace);
}

/* One that is being written is left alone: on Windows, reading it would keep it from being
 * replaced by its compressed form. */
static bool add_files(Summing *summing, uint32_t id, bool are_saved, KyError *error)
{
    KyPulse pulse;
    KyJournalReader *reader = ky_run_reader_open(id, &pulse, error);
    if (!reader)
        return false;
    for (const KyEntry *entry;
         !ky_cancel_requested(summing->cancel) && (entry = ky_journal_reader_next(reader));) {
        summing->gone_count += are_saved ? 0 : entry->omitted_file_count;
        if (!ky_entry_is_file(entry) || (entry->file.owner == KY_OWNER_SAVED) != are_saved)
            continue;
        const KyRunFile file = ky_run_file_of(entry, &pulse);
        if (!ky_run_file_is_there(&file))
            summing->gone_count++;
        else if (file.state == KY_RUN_FILE_WRITING)
            summing->writing_count++;
        else
            add_file(summing, file.path);
    }
    ky_journal_reader_close(reader);
    return !ky_query_is_cancelled(summing->cancel, error);
}

static void add_total(KyRunSummary *summary, int topic, const KyTotal *total)
{
    char *name = ky_strdup(*total->name ? total->name : "[unknown]");
    const double sum_ms = total->sum / KY_NS_PER_MS;
    if (topic == PROCESSES) {
        const uint32_t pid = (uint32_t)strtoul(total->detail, NULL, 10);
        KY_ARRAY_PUSH(&summary->processes, (KyBusyProcess){name, pid, sum_ms});
    } else if (topic == FUNCTIONS) {
        KY_ARRAY_PUSH(&summary->functions,
                      (KyBusyFunction){name, ky_strdup(total->detail), total->count, sum_ms});
    } else {
        const double mean = total->count > 0 ? total->sum / (double)total->count : NAN;
        KY_ARRAY_PUSH(&summary->counters, (KyCounterStatistics){name, total->count, total->minimum,
                                                                mean, total->maximum});
    }
}

static void finish_topic(Summing *summing, int topic, size_t top_count)
{
    const KyTally *tally = &summing->tallies[topic];
    KyTotal *totals = ky_tally_sorted(tally, topics[topic].order);
    const size_t limit = topic == COUNTERS || top_count == 0 ? SIZE_MAX : top_count;
    for (size_t i = 0; i < KY_MIN(tally->totals.count, limit); i++)
        add_total(summing->summary, topic, &totals[i]);
    free(totals);
    if (summing->is_cut[topic]) {
        KY_ARRAY_PUSH(&summing->summary->warnings,
                      ky_strdup_printf("the run has over %d %s, so some are missing or too low",
                                       MAX_TOTAL_COUNT, topics[topic].title));
    }
}

static void tell_count(KyRunSummary *summary, const char *what, uint64_t count)
{
    if (count > 0)
        KY_ARRAY_PUSH(&summary->warnings, ky_strdup_printf("%s: %" PRIu64, what, count));
}

bool ky_run_summarize(uint32_t id, size_t top_count, const KyCancel *cancel, KyRunSummary *summary,
                      KyError *error)
{
    *summary = (KyRunSummary){0};
    Summing summing = {.summary = summary, .cancel = cancel};
    const bool is_done =
        add_files(&summing, id, false, error) && add_files(&summing, id, true, error);
    summary->left_out_count += summing.gone_count + summing.writing_count;
    tell_count(summary, "further warnings", summing.untold_count);
    tell_count(summary, "files left out as gone or replaced", summing.gone_count);
    tell_count(summary, "files left out as still being written", summing.writing_count);
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        if (is_done)
            finish_topic(&summing, topic, top_count);
        ky_tally_clear(&summing.tallies[topic]);
    }
    KY_ARRAY_CLEAR(&summing.covered);
    if (!is_done)
        ky_run_summary_clear(summary);
    return is_done;
}
