#include "ui/counters/figures.h"

#include <math.h>

#include "widgets/distribution.h"
#include "widgets/i18n.h"

const char *const ky_figure_titles[] = {
    N_("Last"),   N_("Average"),         N_("Minimum"),         N_("Maximum"),
    N_("Median"), N_("90th Percentile"), N_("95th Percentile"), N_("99th Percentile"),
    NULL};

KyMeasure ky_measure_of_unit(KyCounterUnit unit)
{
    switch (unit) {
    case KY_COUNTER_PER_SECOND:
        return KY_MEASURE_COUNT_PER_SECOND;
    case KY_COUNTER_PERCENT:
    case KY_COUNTER_PERCENT_OF_CORE:
    case KY_COUNTER_PERCENT_UNBOUNDED:
        return KY_MEASURE_PERCENT;
    case KY_COUNTER_BYTES:
    case KY_COUNTER_MEBIBYTES:
        return KY_MEASURE_BYTES;
    case KY_COUNTER_BYTES_PER_SECOND:
        return KY_MEASURE_BYTES_PER_SECOND;
    case KY_COUNTER_SECONDS:
        return KY_MEASURE_SECONDS;
    case KY_COUNTER_MEGAHERTZ:
        return KY_MEASURE_HERTZ;
    case KY_COUNTER_CELSIUS:
        return KY_MEASURE_CELSIUS;
    case KY_COUNTER_WATTS:
        return KY_MEASURE_WATTS;
    case KY_COUNTER_WATT_HOURS:
        return KY_MEASURE_WATT_HOURS;
    case KY_COUNTER_VOLTS:
        return KY_MEASURE_VOLTS;
    case KY_COUNTER_RPM:
        return KY_MEASURE_RPM;
    case KY_COUNTER_BITS_PER_SECOND:
        return KY_MEASURE_BITS_PER_SECOND;
    default:
        return KY_MEASURE_COUNT;
    }
}

double ky_factor_of_unit(KyCounterUnit unit)
{
    return unit == KY_COUNTER_MEBIBYTES ? 1024 * 1024 : unit == KY_COUNTER_MEGAHERTZ ? 1e6 : 1;
}

typedef struct {
    GArray *readings;
    double factor;
} Listing;

static void list_reading(const KyReading *reading, void *context)
{
    const Listing *listing = context;
    const KyWeighted weighted = {reading->mean * listing->factor, reading->weight};
    g_array_append_val(listing->readings, weighted);
}

void ky_list_readings(const KyHistory *history, gint64 start_ns, gint64 end_ns, double factor,
                      GArray *readings)
{
    if (history)
        ky_history_visit(history, start_ns, end_ns, list_reading, &(Listing){readings, factor});
}

typedef struct {
    double last, minimum, maximum, total, weight;
} Sums;

static void add_reading(const KyReading *reading, void *context)
{
    Sums *sums = context;
    *sums = (Sums){reading->mean, fmin(sums->minimum, reading->minimum),
                   fmax(sums->maximum, reading->maximum),
                   sums->total + reading->mean * reading->weight, sums->weight + reading->weight};
}

static gboolean is_read_at(const KyHistory *history, gint64 time_ns)
{
    KyBucket buckets[4];
    return ky_history_buckets(history, time_ns - 1, time_ns, buckets, G_N_ELEMENTS(buckets)) > 0;
}

double ky_figures_get(KyFigures *figures, const KyHistory *history, KyTimeView *view,
                      KyFigure figure)
{
    const gint64 start_ns = ky_time_view_get_start_ns(view), end_ns = ky_time_view_get_end_ns(view);
    double *values = figures->values;
    if (!history)
        return NAN;
    if (figure < KY_FIGURE_P50 && !figures->has_sums) {
        Sums sums = {NAN, NAN, NAN, 0, 0};
        ky_history_visit(history, start_ns, end_ns, add_reading, &sums);
        values[KY_FIGURE_LAST] =
            ky_time_view_is_finished(view) || is_read_at(history, end_ns) ? sums.last : NAN;
        values[KY_FIGURE_AVERAGE] = sums.weight > 0 ? sums.total / sums.weight : NAN;
        values[KY_FIGURE_MINIMUM] = sums.minimum;
        values[KY_FIGURE_MAXIMUM] = sums.maximum;
        figures->has_sums = TRUE;
    } else if (figure >= KY_FIGURE_P50 && !figures->has_percentiles) {
        static const double percents[] = {50, 90, 95, 99};
        g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(KyWeighted));
        ky_list_readings(history, start_ns, end_ns, 1, readings);
        ky_distribution_sort(readings);
        for (gsize i = 0; i < G_N_ELEMENTS(percents); i++)
            values[KY_FIGURE_P50 + i] = ky_distribution_percentile(readings, percents[i]);
        figures->has_percentiles = TRUE;
    }
    return values[figure];
}

char *ky_format_in_full(double value, KyCounterUnit unit)
{
    if (!isfinite(value))
        return ky_measure_format(KY_MEASURE_COUNT, value);
    const gboolean is_size = ky_measure_of_unit(unit) == KY_MEASURE_BYTES;
    const int decimals = is_size || (unit == KY_COUNTER_COUNT && value == round(value)) ? 0
                         : unit == KY_COUNTER_SECONDS && fabs(value) < 1                ? 6
                                                                                        : 3;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*f", decimals, value);

    /* A narrow space reads the same in every locale. */
    const gssize first = text->str[0] == '-';
    for (gssize at = first + (gssize)strspn(text->str + first, "0123456789") - 3; at > first;
         at -= 3)
        g_string_insert_unichar(text, at, 0x202f);
    return g_string_free(text, FALSE);
}

gboolean ky_parse_measured(const char *text, double *value, KyError *error)
{
    static const struct {
        const char *suffix;
        double size;
    } units[] = {
        {"", 1},         {"%", 1},        {"B", 1},     {"s", 1},        {"Hz", 1},
        {"k", 1e3},      {"M", 1e6},      {"G", 1e9},   {"T", 1e12},     {"kB", 1e3},
        {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20},
        {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"ms", 1e-3}, {"us", 1e-6},    {"µs", 1e-6},
        {"ns", 1e-9},    {"kHz", 1e3},    {"MHz", 1e6}, {"GHz", 1e9},    {"°C", 1},
        {"W", 1},        {"V", 1},
    };
    const size_t length = strspn(text, "+-0123456789.,eE");
    g_autofree char *digits = g_strndup(text, length);
    g_autofree char *suffix = g_strstrip(g_strdup(text + length));
    if (g_str_has_suffix(suffix, "/s"))
        suffix[strlen(suffix) - 2] = '\0';

    /* A decimal comma is the user's own, but in 1,000 it could as well group the digits. */
    char *comma = strchr(digits, ',');
    if (comma && (strspn(comma + 1, "0123456789") != 3 || g_str_has_prefix(digits, "0,")))
        *comma = '.';
    double number;
    for (gsize i = 0; i < G_N_ELEMENTS(units) && ky_parse_number(digits, &number, NULL); i++) {
        if (ky_equal_ignoring_case(suffix, units[i].suffix) &&
            fabs(number * units[i].size) <= 1e18) {
            *value = number * units[i].size;
            return TRUE;
        }
    }
    ky_error_set(error, KY_ERROR_USAGE,
                 _("'%.60s' is not a number up to 1e18 such as 1000, 0.5, 2 GiB, 40 MB/s or 10 ms"),
                 text);
    return FALSE;
}
