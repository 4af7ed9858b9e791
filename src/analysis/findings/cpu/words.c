#include "analysis/findings/cpu/words.h"

#include <stdio.h>

KyShortText ky_format_cores(double cores)
{
    KyShortText result;
    if (cores < 1.05)
        snprintf(result.text, sizeof result.text, "%.8s%% of a core",
                 ky_format_number(100 * KY_MIN(KY_MAX(cores, 0), 1), 0).text);
    else
        snprintf(result.text, sizeof result.text, "%.24s cores", ky_format_number(cores, 1).text);
    return result;
}

KyShortText ky_format_time(int64_t time_ns)
{
    const int64_t rest_ns = time_ns % KY_NS_PER_MS;
    return ky_format_duration(
        ky_cell_add(time_ns - rest_ns, 2 * rest_ns < KY_NS_PER_MS ? 0 : KY_NS_PER_MS));
}

void ky_append_stretch(KyLifetime times, KyText *out)
{
    ky_text_printf(out, " for %s", ky_format_time(times.end_ns - times.start_ns).text);
    if (times.start_ns < KY_NS_PER_MS)
        ky_text_append(out, " from the start");
    else
        ky_text_printf(out, " from %s on", ky_format_time(times.start_ns).text);
}

void ky_append_repeats(size_t count, int64_t total_ns, KyText *out)
{
    if (count > 1)
        ky_text_printf(out, " It happened %zu times, %s in all.", count,
                       ky_format_time(total_ns).text);
}
