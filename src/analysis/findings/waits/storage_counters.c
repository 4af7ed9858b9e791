/* The rules `slow-disk` and `hard-faults`, for a trace or a log that has only counters. */
#include <math.h>

#include "analysis/findings/waits/storage_waits.h"

#define SLOW_REQUEST_SECONDS 0.025
#define QUICK_REQUEST_SECONDS 0.0001 /* what a fault is taken to cost, if nothing tells */
#define MIN_LOSS_NS (100 * KY_NS_PER_MS)

enum { MANY_FAULTS_PER_SECOND = 200, STALLED_PERCENT = 20 };

/* The readings of one series that are past a limit. */
typedef struct {
    const KyTraceSeries *series;
    int64_t from_ns, to_ns, length_ns, lost_ns;
    double peak, total; /* the second is of a rate, over those readings' seconds */
} Excess;

typedef struct {
    const char *object, *instance, *counter; /* a NULL instance is any */
    double limit;
} Sign;

static bool is_part(const KyTrace *trace, uint32_t text, const char *name)
{
    return !name || (text != KY_NONE && ky_equal_ignoring_case(ky_trace_text(trace, text), name));
}

static bool shows(const KyTrace *trace, const KyTraceSeries *series, Sign sign)
{
    return is_part(trace, series->counter, sign.counter) &&
           is_part(trace, series->object, sign.object) &&
           is_part(trace, series->instance, sign.instance);
}

static const KyTraceSeries *find_beside(const KyTrace *trace, const KyTraceSeries *series,
                                        Sign sign)
{
    for (size_t i = 0; i < trace->series.count; i++) {
        const KyTraceSeries *other = &trace->series.items[i];
        if (other->host == series->host && shows(trace, other, sign))
            return other;
    }
    return NULL;
}

/* NaN if there is none. Times must rise from call to call. */
static double read_at(const KyTraceSeries *series, int64_t time_ns, size_t *index)
{
    while (series && *index < series->readings.count &&
           series->readings.items[*index].time_ns < time_ns)
        ++*index;
    return series && *index < series->readings.count ? series->readings.items[*index].value : NAN;
}

/* The share of the time that was lost is a reading's value times the factor's, or times `usual`
 * where that has none. It is taken to be one thread's at most. */
static Excess measure(const KyExamination *examination, const KyTraceSeries *series, double limit,
                      const KyTraceSeries *factors, double usual)
{
    Excess excess = {.series = series};
    size_t index = 0;
    for (size_t i = 0; i < series->readings.count; i++) {
        const KyTraceReading *reading = &series->readings.items[i];
        const int64_t from_ns =
            KY_MAX(reading->time_ns - reading->interval_ns, examination->from_ns);
        const int64_t to_ns = KY_MIN(reading->time_ns, examination->to_ns);
        if (from_ns >= to_ns || !(reading->value >= limit) || !isfinite(reading->value))
            continue;
        const double factor = read_at(factors, reading->time_ns, &index);
        const double share = fmin(reading->value * (factor >= 0 ? factor : usual), 1);
        excess.from_ns = excess.length_ns == 0 ? from_ns : excess.from_ns;
        excess.to_ns = KY_MAX(to_ns, excess.to_ns);
        excess.length_ns += to_ns - from_ns;
        excess.lost_ns += (int64_t)(share * (double)(to_ns - from_ns));
        excess.total += reading->value * (double)(to_ns - from_ns) / KY_NS_PER_SECOND;
        excess.peak = fmax(excess.peak, reading->value);
    }
    return excess;
}

/* A total counts only if none of its parts does. */
static void keep_worse(const KyTrace *trace, Excess *worst, Excess excess)
{
    if (excess.lost_ns < MIN_LOSS_NS)
        return;
    const bool is_total = is_part(trace, excess.series->instance, "_Total");
    const bool was_total = worst->series && is_part(trace, worst->series->instance, "_Total");
    if (!worst->series || (is_total == was_total ? excess.lost_ns > worst->lost_ns : was_total))
        *worst = excess;
}

/* Takes the text. */
static void report(KyExamination *examination, const char *kind, const Excess *excess, char *text,
                   const char *next_step)
{
    KyFinding *finding =
        ky_finding_add(examination, kind, excess->from_ns, excess->to_ns, excess->lost_ns);
    finding->text = text;
    finding->next_step = ky_strdup(next_step);

    /* A reading is at the end of its interval, which may be past the range. */
    size_t last = 0;
    read_at(excess->series, excess->to_ns, &last);
    last = KY_MIN(last, excess->series->readings.count - 1);
    ky_rule_query(&finding->evidence, "counters", NULL, "time_ms,series,value", excess->from_ns + 1,
                  excess->series->readings.items[last].time_ns + 1);
    ky_query_parse_sort(&finding->evidence, "value:desc", NULL);
    ky_rule_where(&finding->evidence, "series", KY_OPERATOR_EQUAL,
                  ky_trace_text(examination->trace, ky_series_name(excess->series)));
}

static Excess find_faults(const KyExamination *examination, Sign sign)
{
    const KyTrace *trace = examination->trace;
    Excess worst = {0};
    const KyTraceSeries *latencies = NULL;
    uint32_t host = KY_NONE;
    for (size_t i = 0; i < trace->series.count; i++) {
        const KyTraceSeries *series = &trace->series.items[i];
        if (!shows(trace, series, sign))
            continue;
        if (series->host != host)
            latencies = find_beside(trace, series,
                                    (Sign){"PhysicalDisk", "_Total", "Avg. Disk sec/Read", 0});
        host = series->host;
        keep_worse(trace, &worst,
                   measure(examination, series, sign.limit, latencies, QUICK_REQUEST_SECONDS));
    }
    return worst;
}

static Excess report_faults(KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    Excess worst = find_faults(examination,
                               (Sign){"Process", NULL, "Hard Faults/sec", MANY_FAULTS_PER_SECOND});
    const bool is_process = worst.series && worst.series->instance != KY_NONE &&
                            !is_part(trace, worst.series->instance, "_Total");
    if (!worst.series)
        worst = find_faults(examination,
                            (Sign){"Memory", NULL, "Page Reads/sec", MANY_FAULTS_PER_SECOND});
    if (!worst.series)
        return worst;
    KyText text = {0};
    if (is_process)
        ky_text_printf(&text, "`%s`", ky_trace_text(trace, worst.series->instance));
    else
        ky_text_append(&text, "The machine");
    ky_text_printf(&text, " had %s hard faults in %s, up to %s a second.",
                   ky_format_number(worst.total, 0).text, ky_rough_duration(worst.length_ns).text,
                   ky_format_number(worst.peak, 0).text);
    report(examination, "hard-faults", &worst, ky_text_steal(&text),
           "Record with --profile cpu,faults to see which files and functions they are in.");
    return worst;
}

static Excess find_slow_requests(const KyExamination *examination)
{
    static const char *const pairs[][2] = {{"Avg. Disk sec/Transfer", "Disk Transfers/sec"},
                                           {"Avg. Disk sec/Read", "Disk Reads/sec"},
                                           {"Avg. Disk sec/Write", "Disk Writes/sec"}};
    const KyTrace *trace = examination->trace;
    Excess worst = {0};
    for (size_t i = 0; i < trace->series.count * KY_COUNT_OF(pairs); i++) {
        const KyTraceSeries *series = &trace->series.items[i / KY_COUNT_OF(pairs)];
        const char *const *pair = pairs[i % KY_COUNT_OF(pairs)];
        if (!is_part(trace, series->counter, pair[0]) || series->instance == KY_NONE ||
            series->object == KY_NONE)
            continue;
        const Sign rate = {ky_trace_text(trace, series->object),
                           ky_trace_text(trace, series->instance), pair[1], 0};
        keep_worse(trace, &worst,
                   measure(examination, series, SLOW_REQUEST_SECONDS,
                           find_beside(trace, series, rate), 1));
    }
    return worst;
}

static Excess find_stalled_time(const KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    const Sign sign = {"Pressure", "io", "% Some Stalled Time", STALLED_PERCENT};
    Excess worst = {0};
    for (size_t i = 0; i < trace->series.count; i++) {
        if (shows(trace, &trace->series.items[i], sign))
            keep_worse(trace, &worst,
                       measure(examination, &trace->series.items[i], sign.limit, NULL, 0.01));
    }
    return worst;
}

static void report_disk(KyExamination *examination, const Excess *faults)
{
    const Excess slow = find_slow_requests(examination), stalled = find_stalled_time(examination);
    const Excess *worst = slow.series ? &slow : &stalled;
    if (!worst->series ||
        (worst->lost_ns <= faults->lost_ns * 2 &&
         ky_overlap_ns(worst->from_ns, worst->to_ns, faults->from_ns, faults->to_ns)))
        return;
    const KyShortText length = ky_rough_duration(worst->length_ns);
    KyText text = {0};
    if (!slow.series)
        ky_text_printf(&text, "Threads waited for storage for %s of %s.",
                       ky_rough_duration(worst->lost_ns).text, length.text);
    else if (is_part(examination->trace, slow.series->instance, "_Total"))
        ky_text_append(&text, "The disks were");
    else
        ky_text_printf(&text, "Disk `%s` was",
                       ky_trace_text(examination->trace, slow.series->instance));
    if (slow.series)
        ky_text_printf(&text, " slow for %s, with requests that took up to %s on average.",
                       length.text,
                       ky_rough_duration((int64_t)(fmin(slow.peak, 1e6) * KY_NS_PER_SECOND)).text);
    report(examination, "slow-disk", worst, ky_text_steal(&text),
           "Record with --profile cpu,disk,files to see who waits, and for which files.");
}

void ky_find_slow_storage_in_counters(KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    const bool has_waits = trace->summary.is_of_linux && trace->runs.count > 0;
    Excess faults = {0};
    if (!has_waits && trace->faults.count == 0)
        faults = report_faults(examination);
    if (!has_waits && trace->faults.count + trace->disk_ios.count + trace->file_ios.count == 0)
        report_disk(examination, &faults);
}
