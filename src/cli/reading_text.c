#include "cli/reading_text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void ky_json_number(KyText *out, double value, int decimals)
{
    ky_text_append(out, isfinite(value) ? ky_format_number(value, decimals).text : "null");
}

void ky_json_begin_reading(KyText *out, const KyLive *live)
{
    ky_text_printf(out, "{\"time\":\"%s\"", ky_format_utc(ky_live_reading_filetime(live), 3).text);
}

KyShortText ky_reading_clock_time(const KyLive *live, int64_t interval_ns)
{
    const int64_t filetime = ky_live_reading_filetime(live);
    KyShortText time = ky_format_local(filetime, "%H:%M:%S");
    const size_t length = strlen(time.text);
    if (interval_ns % KY_NS_PER_SECOND != 0)
        snprintf(time.text + length, sizeof time.text - length, ".%03d",
                 (int)(filetime % KY_FILETIME_PER_SECOND * 1000 / KY_FILETIME_PER_SECOND));
    return time;
}
