/* Named threads that use the processors in planned ways: burner SECONDS NAME=PLAN...
 *
 *     PERCENT          uses so much of a core all along, in usual_work()
 *     PERCENT:FROM:TO  the same, but between those seconds a whole core, in sudden_work()
 *     feed             makes items as fast as it can, in make_item()
 *     take             waits for those items
 *
 * Prints "ready" once they all run.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STEP static __attribute__((noinline))
#define PERIOD_SECONDS 0.0237
#define ITEM_SECONDS 0.005

enum { MAX_THREADS = 256 };

static double start_seconds, end_seconds;
static sem_t items;
static volatile unsigned sink;

static double elapsed(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - start_seconds;
}

STEP void churn(double until_seconds)
{
    while (elapsed() < until_seconds) {
        for (unsigned i = 0; i < 20000; i++)
            sink += i;
    }
}

/* What follows each call keeps it from being a jump, and the three from being merged. */
STEP void usual_work(double share)
{
    if (share > 0)
        churn(elapsed() + share * PERIOD_SECONDS);
    if (share < 1)
        usleep((useconds_t)((1 - share) * PERIOD_SECONDS * 1e6));
    sink += 1;
}

STEP void sudden_work(double until_seconds)
{
    churn(until_seconds);
    sink += 2;
}

STEP void make_item(void)
{
    churn(elapsed() + ITEM_SECONDS);
    sem_post(&items);
    sink += 3;
}

static void *run(void *argument)
{
    char *plan = strchr(argument, '=');
    *plan++ = '\0';
    pthread_setname_np(pthread_self(), argument);
    char *rest;
    const double share = strtod(plan, &rest) / 100;
    const double from_seconds = *rest == ':' ? strtod(rest + 1, &rest) : 0;
    const double to_seconds = *rest == ':' ? strtod(rest + 1, &rest) : 0;
    for (double now; (now = elapsed()) < end_seconds;) {
        if (strcmp(plan, "feed") == 0)
            make_item();
        else if (strcmp(plan, "take") == 0)
            sem_wait(&items);
        else if (now >= from_seconds && now < to_seconds)
            sudden_work(to_seconds);
        else
            usual_work(share);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    if (count < 3 || count - 2 > MAX_THREADS) {
        fputs("usage: burner SECONDS NAME=PLAN...\n", stderr);
        return 2;
    }
    start_seconds = elapsed();
    end_seconds = strtod(arguments[1], NULL);
    sem_init(&items, 0, 0);
    for (int i = 2; i < count; i++) {
        pthread_t thread;
        if (!strchr(arguments[i], '=') || pthread_create(&thread, NULL, run, arguments[i]) != 0) {
            fprintf(stderr, "burner: cannot start %s\n", arguments[i]);
            return 1;
        }
    }
    puts("ready");
    fflush(stdout);
    const struct timespec length = {(time_t)end_seconds,
                                    (long)((end_seconds - (double)(time_t)end_seconds) * 1e9)};
    nanosleep(&length, NULL);
    return 0;
}
