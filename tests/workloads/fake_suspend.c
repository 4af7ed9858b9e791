/* Preloaded, it makes a program's clocks look as if the machine had slept for an hour, from the
 * moment that the file "suspended" exists.
 */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    if ((clock == CLOCK_BOOTTIME || clock == CLOCK_REALTIME) && access("suspended", F_OK) == 0)
        now->tv_sec += 3600;
    return result;
}
