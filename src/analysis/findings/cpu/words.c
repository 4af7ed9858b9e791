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

void ky_append_length(KyLifetime times, KyText *out)
{
    ky_text_printf(out, " for %s", ky_rough_duration(times.end_ns - times.start_ns).text);
}

void ky_append_repeats(size_t count, int64_t total_ns, KyText *out)
{
    if (count > 1)
        ky_text_printf(out, " It happened %zu times, %s in all.", count,
                       ky_rough_duration(total_ns).text);
}
