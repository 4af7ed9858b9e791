/* Time. Records carry raw ticks, and a KyClock says what they mean. */
#pragma once

#include <stdint.h>

#include "base/number.h"

/* A FILETIME counts 100 ns units since 1601, UTC. */
#define KY_FILETIME_PER_SECOND INT64_C(10000000)
#define KY_FILETIME_UNIX_EPOCH INT64_C(116444736000000000)

#define KY_NEVER INT64_MAX

typedef struct {
    int64_t ticks_per_second; /* from 1 to 10^11 */
    int64_t origin_ticks;     /* one moment, on both scales */
    int64_t origin_filetime;
} KyClock;

/* The machine's steady clock. It starts at boot and runs on through a suspend. */
int64_t ky_now_ticks(void);
KyClock ky_clock_now(void); /* its origin is this moment */

/* The CPU time that all of this program's threads have used. */
int64_t ky_own_cpu_ns(void);

/* Lengths of time. They saturate at about 146 years, so results can be added and subtracted. */
int64_t ky_clock_ticks_to_ns(const KyClock *clock, int64_t ticks);
int64_t ky_clock_ns_to_ticks(const KyClock *clock, int64_t duration_ns);

/* Moments. Safe for any ticks that a damaged file may hold. */
int64_t ky_clock_elapsed_ns(const KyClock *clock, int64_t time_ticks); /* since the origin */
int64_t ky_clock_filetime(const KyClock *clock, int64_t time_ticks);

int64_t ky_filetime_to_unix_ns(int64_t filetime);

/* ISO 8601 in UTC, with 0 to 7 decimals: 2026-06-07T17:18:36.413Z. */
KyShortText ky_format_utc(int64_t filetime, int decimals);

/* Local time, by a strftime() format. */
KyShortText ky_format_local(int64_t filetime, const char *format);

/* Local time minus UTC at that moment. */
int32_t ky_local_offset_seconds(int64_t filetime);
