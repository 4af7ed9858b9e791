#include "base/clock.h"

#include <time.h>

/* Ticks are 100 ns, like a FILETIME, since no real ETL file has a faster clock. */
static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * KY_FILETIME_PER_SECOND + now.tv_nsec / 100;
}

int64_t ky_now_ticks(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

KyClock ky_clock_now(void)
{
    return (KyClock){.ticks_per_second = KY_FILETIME_PER_SECOND,
                     .origin_ticks = ky_now_ticks(),
                     .origin_filetime = KY_FILETIME_UNIX_EPOCH + read_clock(CLOCK_REALTIME)};
}

int64_t ky_own_cpu_ns(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID) * 100;
}

int32_t ky_local_offset_seconds(int64_t filetime)
{
    const time_t seconds =
        filetime / KY_FILETIME_PER_SECOND - KY_FILETIME_UNIX_EPOCH / KY_FILETIME_PER_SECOND;
    struct tm local;
    return localtime_r(&seconds, &local) ? (int32_t)local.tm_gmtoff : 0;
}
