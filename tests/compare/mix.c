/* mix SECONDS STEADY PARSE COMPRESS: keeps up those percentages of a core in three functions. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FRAME static __attribute__((noinline))

/* No multiple of a sampling interval, so that samples fall everywhere in it. */
enum { PERIOD_NS = 13700000 };

static volatile uint64_t sink;

static int64_t now_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Samples in a function would be its own, even if it were inlined. */
#define BURN(percent)                                                                              \
    for (const int64_t end_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + (percent) * (PERIOD_NS / 100);   \
         (percent) > 0 && now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns;)                               \
        for (int i = 0; i < 20000; i++)                                                            \
    sink += (uint64_t)i

FRAME void steady(long percent)
{
    BURN(percent);
}

FRAME void parse(long percent)
{
    BURN(percent);
}

FRAME void compress(long percent)
{
    BURN(percent);
}

FRAME void handle_request(long parse_percent, long compress_percent)
{
    parse(parse_percent);
    compress(compress_percent);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: mix SECONDS STEADY PARSE COMPRESS\n", stderr);
        return 2;
    }
    int64_t next_ns = now_ns(CLOCK_MONOTONIC);
    const int64_t end_ns = next_ns + (int64_t)(strtod(argv[1], NULL) * 1e9);
    while (next_ns < end_ns) {
        steady(strtol(argv[2], NULL, 10));
        handle_request(strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
        next_ns += PERIOD_NS;
        const struct timespec next = {next_ns / 1000000000, next_ns % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
    return 0;
}
