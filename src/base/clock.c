#include "base/clock.h"

#include <stdio.h>
#include <time.h>

#include "base/memory.h"

#define LIMIT (INT64_MAX / 2)
#define LAST_FILETIME INT64_C(2650467743999999999) /* the end of the year 9999 */

enum { SECONDS_PER_DAY = 86400 };

static int64_t scale(int64_t value, int64_t multiplier, int64_t divisor)
{
    __extension__ typedef __int128 Wide;
    int64_t narrow;
    const Wide scaled = __builtin_mul_overflow(value, multiplier, &narrow)
                            ? (Wide)value * multiplier / divisor
                            : narrow / divisor;
    return scaled > LIMIT ? LIMIT : scaled < -LIMIT ? -LIMIT : (int64_t)scaled;
}

static int64_t since_origin(const KyClock *clock, int64_t time_ticks)
{
    int64_t ticks;
    if (__builtin_sub_overflow(time_ticks, clock->origin_ticks, &ticks))
        return time_ticks < 0 ? INT64_MIN : INT64_MAX;
    return ticks;
}

int64_t ky_clock_ticks_to_ns(const KyClock *clock, int64_t ticks)
{
    return scale(ticks, KY_NS_PER_SECOND, clock->ticks_per_second);
}

int64_t ky_clock_ns_to_ticks(const KyClock *clock, int64_t duration_ns)
{
    return scale(duration_ns, clock->ticks_per_second, KY_NS_PER_SECOND);
}

int64_t ky_clock_elapsed_ns(const KyClock *clock, int64_t time_ticks)
{
    return ky_clock_ticks_to_ns(clock, since_origin(clock, time_ticks));
}

int64_t ky_clock_filetime(const KyClock *clock, int64_t time_ticks)
{
    return scale(clock->origin_filetime, 1, 1) +
           scale(since_origin(clock, time_ticks), KY_FILETIME_PER_SECOND, clock->ticks_per_second);
}

int64_t ky_filetime_to_unix_ns(int64_t filetime)
{
    return scale(filetime - KY_FILETIME_UNIX_EPOCH, KY_NS_PER_SECOND, KY_FILETIME_PER_SECOND);
}

static int days_in_year(int year)
{
    return 365 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* gmtime() refuses dates before 1970 on Windows. */
static struct tm break_down(int64_t filetime)
{
    const int64_t seconds = filetime / KY_FILETIME_PER_SECOND;
    int day = (int)(seconds / SECONDS_PER_DAY), year = 1601, month = 0;
    const int weekday = (day + 1) % 7, second = (int)(seconds % SECONDS_PER_DAY);
    while (day >= days_in_year(year))
        day -= days_in_year(year++);
    const int day_of_year = day;
    const int lengths[] = {31, days_in_year(year) - 337, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    while (month < 11 && day >= lengths[month])
        day -= lengths[month++];
    return (struct tm){.tm_year = year - 1900,
                       .tm_mon = month,
                       .tm_mday = day + 1,
                       .tm_wday = weekday,
                       .tm_yday = day_of_year,
                       .tm_hour = second / 3600,
                       .tm_min = second / 60 % 60,
                       .tm_sec = second % 60};
}

static int64_t clamp_date(int64_t filetime)
{
    return filetime < 0 ? 0 : KY_MIN(filetime, LAST_FILETIME);
}

KyShortText ky_format_utc(int64_t filetime, int decimals)
{
    filetime = clamp_date(filetime);
    const struct tm date = break_down(filetime);
    char fraction[16];
    snprintf(fraction, sizeof fraction, ".%07d", (int)(filetime % KY_FILETIME_PER_SECOND));
    KyShortText result;
    const size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &date);
    snprintf(result.text + length, sizeof result.text - length, "%.*sZ",
             decimals > 0 ? decimals + 1 : 0, fraction);
    return result;
}

KyShortText ky_format_local(int64_t filetime, const char *format)
{
    filetime = clamp_date(filetime);
    filetime += ky_local_offset_seconds(filetime) * KY_FILETIME_PER_SECOND;
    const struct tm date = break_down(clamp_date(filetime));
    KyShortText result;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    result.text[strftime(result.text, sizeof result.text, format, &date)] = '\0';
#pragma GCC diagnostic pop
    return result;
}
