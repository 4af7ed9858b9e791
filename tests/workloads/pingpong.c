/* Two threads that wake each other in turn: pingpong SECONDS PAUSE_MICROSECONDS
 *
 * Prints "ready" first. At the end it prints "TID SLEEPS" for ping and for pong, from the kernel's
 * own count of voluntary context switches. With no pause it is a storm of switches.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static int to_pong[2], to_ping[2];
static long pong_tid, pong_sleeps;

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static long sleep_count(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void *pong(void *argument)
{
    pthread_setname_np(pthread_self(), "pong");
    for (char ball; read(to_pong[0], &ball, 1) == 1 && write(to_ping[1], &ball, 1) == 1;) {
    }
    pong_tid = gettid();
    pong_sleeps = sleep_count();
    return argument;
}

int main(int argc, char **argv)
{
    if (argc != 3 || pipe(to_pong) != 0 || pipe(to_ping) != 0)
        return 2;
    const double end_seconds = now_seconds() + strtod(argv[1], NULL);
    const useconds_t pause_us = (useconds_t)strtoul(argv[2], NULL, 10);
    pthread_t thread;
    pthread_create(&thread, NULL, pong, NULL);
    puts("ready");
    fflush(stdout);
    for (char ball = 0; now_seconds() < end_seconds;) {
        if (write(to_pong[1], &ball, 1) != 1 || read(to_ping[0], &ball, 1) != 1)
            return 1;
        if (pause_us > 0)
            usleep(pause_us);
    }
    close(to_pong[1]);
    pthread_join(thread, NULL);
    printf("%d %ld\n%ld %ld\n", gettid(), sleep_count(), pong_tid, pong_sleeps);
    return 0;
}
