/* Named threads with known CPU use: spin SECONDS NAME=PERCENT...
 *
 * Prints "ready" once they all run. At the end it prints "TID CPU_MS" for each, in the order
 * given, from the kernel's own accounting.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Not a multiple of the kernel's tick or of a sampling interval, so that neither locks onto it. */
#define PERIOD_SECONDS 0.0237

enum { MAX_THREADS = 64 };

typedef struct {
    pthread_t thread;
    char name[16];
    double share, cpu_seconds;
    pid_t tid;
} Spinner;

static double end_seconds;
static pthread_barrier_t all_named;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void burn_until(double cpu_seconds)
{
    while (seconds(CLOCK_THREAD_CPUTIME_ID) < cpu_seconds) {
        for (volatile int i = 0; i < 50000; i++) {
        }
    }
}

static void *spin(void *argument)
{
    Spinner *spinner = argument;
    spinner->tid = gettid();
    pthread_setname_np(pthread_self(), spinner->name);
    pthread_barrier_wait(&all_named);
    for (double start; (start = seconds(CLOCK_MONOTONIC)) < end_seconds;) {
        burn_until(seconds(CLOCK_THREAD_CPUTIME_ID) + spinner->share * PERIOD_SECONDS);
        const double rest = start + PERIOD_SECONDS - seconds(CLOCK_MONOTONIC);
        if (rest > 0)
            usleep((useconds_t)(rest * 1e6));
    }
    spinner->cpu_seconds = seconds(CLOCK_THREAD_CPUTIME_ID);
    return NULL;
}

int main(int argc, char **argv)
{
    const int count = argc - 2;
    if (count < 1 || count > MAX_THREADS) {
        fputs("usage: spin SECONDS NAME=PERCENT...\n", stderr);
        return 2;
    }
    static Spinner spinners[MAX_THREADS];
    end_seconds = seconds(CLOCK_MONOTONIC) + strtod(argv[1], NULL);
    pthread_barrier_init(&all_named, NULL, count + 1);
    for (int i = 0; i < count; i++) {
        const char *word = argv[i + 2], *equals = strrchr(word, '=');
        if (!equals)
            return 2;
        snprintf(spinners[i].name, sizeof spinners[i].name, "%.*s", (int)(equals - word), word);
        spinners[i].share = strtod(equals + 1, NULL) / 100;
        pthread_create(&spinners[i].thread, NULL, spin, &spinners[i]);
    }
    pthread_barrier_wait(&all_named);
    puts("ready");
    fflush(stdout);
    for (int i = 0; i < count; i++) {
        pthread_join(spinners[i].thread, NULL);
        printf("%d %.3f\n", spinners[i].tid, spinners[i].cpu_seconds * 1000);
    }
    return 0;
}
