/* The pieces of text that `top` and `watch` both print for a reading. */
#pragma once

#include "live/live.h"

/* Appends a JSON number, or null for a gap. */
void ky_json_number(KyText *out, double value, int decimals);

/* Appends {"time":"..." for the latest reading. */
void ky_json_begin_reading(KyText *out, const KyLive *live);

/* The local time of the latest reading, with milliseconds if the interval calls for them. */
KyShortText ky_reading_clock_time(const KyLive *live, int64_t interval_ns);
