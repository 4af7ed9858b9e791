/* Whether a change is large enough to matter, and too large to be chance. */
#include <math.h>
#include <stdio.h>

#include "analysis/compare/inner.h"
#include "base/number.h"

#define STANDARD_ERRORS 3.0
#define SHARE_OF_TOTAL 0.01
#define SHARE_OF_PROCESSOR 0.02
#define LARGE_SHARE 0.1

/* Sums that were divided by different lengths can differ in their last digits. */
#define ROUNDING 1e-9

const char *ky_verdict_name(KyVerdict verdict)
{
    static const char *const names[] = {"steady", "grew", "shrank", "new", "gone", "unmatched"};
    return names[verdict];
}

const char *ky_change_word(const KyChange *change)
{
    const bool is_large = change->is_over_floor &&
                          fabs(change->after - change->before) > LARGE_SHARE * fabs(change->before);
    return change->verdict == KY_VERDICT_STEADY && is_large ? "unsure"
                                                            : ky_verdict_name(change->verdict);
}

double ky_change_percent(const KyChange *change)
{
    if (change->before == 0)
        return change->after == 0 ? 0 : NAN;
    return 100 * (change->after - change->before) / fabs(change->before);
}

KyShortText ky_change_percent_text(const KyChange *change)
{
    const double percent = ky_change_percent(change);
    KyShortText result = {""};
    if (isfinite(percent))
        snprintf(result.text, sizeof result.text, "%s%.40s%%", percent >= 0.05 ? "+" : "",
                 ky_format_fixed(fabs(percent) < 0.05 ? 0 : percent, 1).text);
    return result;
}

bool ky_change_exceeds(const KyChange *change, double percent)
{
    return change->is_over_floor && !change->is_spare && change->after > change->before &&
           (change->before == 0 || ky_change_percent(change) > percent * (1 + ROUNDING));
}

static double floor_of_counter(KyCounterUnit unit)
{
    switch (unit) {
    case KY_COUNTER_BYTES:
    case KY_COUNTER_BYTES_PER_SECOND:
    case KY_COUNTER_BITS_PER_SECOND:
        return 65536;
    case KY_COUNTER_SECONDS:
        return 0.001;
    case KY_COUNTER_VOLTS:
        return 0.1;
    default:
        return 1;
    }
}

static double floor_of(const KyMatching *matching, const KyMeasures *measures)
{
    const KyCompareBasis *basis = &matching->basis;
    if (matching->request->floor)
        return *matching->request->floor;
    if (ky_matching_is_of_readings(matching))
        return fmax(floor_of_counter(measures->unit),
                    SHARE_OF_TOTAL * fabs(measures->values[KY_BEFORE]));
    if (!ky_matching_is_summed(matching))
        return 0;
    const int64_t length_ns = basis->is_rate
                                  ? KY_NS_PER_SECOND
                                  : KY_MIN(basis->length_ns[KY_BEFORE], basis->length_ns[KY_AFTER]);
    const double processor_ms =
        ky_matching_is_of_cpu_time(matching) ? (double)length_ns / KY_NS_PER_MS : 0;
    return fmax(SHARE_OF_TOTAL * fmax(matching->totals[KY_BEFORE], matching->totals[KY_AFTER]),
                SHARE_OF_PROCESSOR * processor_ms);
}

/* Sums are taken for Poisson counts of their grains, at the one rate that fits both best. So a side
 * with few samples is not held to have seen all that the other did. */
static double variance_of_sums(const KyMatching *matching, const double *values)
{
    const double *grains = matching->grains;
    return fabs(values[KY_BEFORE]) * grains[KY_AFTER] + fabs(values[KY_AFTER]) * grains[KY_BEFORE];
}

bool ky_matching_is_beyond_noise(const KyMatching *matching, const KyMeasures *measures)
{
    const double *values = measures->values;
    const double size = fabs(values[KY_AFTER] - values[KY_BEFORE]);
    const double variance = ky_matching_is_of(matching, "system") ? 0
                            : ky_matching_is_summed(matching) ? variance_of_sums(matching, values)
                                                              : measures->variance;
    return size > ROUNDING * fabs(values[KY_BEFORE]) && size >= STANDARD_ERRORS * sqrt(variance);
}

KyChange ky_matching_judge(const KyMatching *matching, const KyMeasures *measures)
{
    KyChange change = {measures->values[KY_BEFORE], measures->values[KY_AFTER],
                       KY_VERDICT_UNMATCHED, .is_spare = measures->is_spare};
    if (isnan(change.before) || isnan(change.after))
        return change;
    const double size = fabs(change.after - change.before);
    if (size <= ROUNDING * fabs(change.before))
        change.after = change.before;
    change.is_over_floor = ky_matching_is_of(matching, "system") ||
                           size * (1 + ROUNDING) >= floor_of(matching, measures);
    const bool is_summed = ky_matching_is_summed(matching);
    if (!change.is_over_floor || !ky_matching_is_beyond_noise(matching, measures))
        change.verdict = KY_VERDICT_STEADY;
    else if (change.after > change.before)
        change.verdict = is_summed && change.before == 0 ? KY_VERDICT_NEW : KY_VERDICT_GREW;
    else
        change.verdict = is_summed && change.after == 0 ? KY_VERDICT_GONE : KY_VERDICT_SHRANK;
    return change;
}
