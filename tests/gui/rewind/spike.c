/* A steady light load with a spike on request. `painter` is always at work, and at each SIGUSR1
 * `indexer` uses two seconds of CPU. It says "ready", and "done" after each spike.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

static volatile unsigned work;
static sigset_t request;

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A macro, so that the time is the caller's own. */
#define WORK_FOR(seconds)                                                                          \
    for (const double end = cpu_seconds() + (seconds); cpu_seconds() < end;) {                     \
        for (int i = 0; i < 100000; i++)                                                           \
            work += __LINE__;                                                                      \
    }

static OWN_FRAME void paint_frame(void)
{
    WORK_FOR(0.011)
}

static OWN_FRAME void rebuild_index(void)
{
    WORK_FOR(2)
}

static void *run_painter(void *unused)
{
    pthread_setname_np(pthread_self(), "painter");
    do {
        paint_frame();
    } while (usleep(200000) == 0);
    return unused;
}

static void *run_indexer(void *unused)
{
    pthread_setname_np(pthread_self(), "indexer");
    puts("ready");
    for (int signal; sigwait(&request, &signal) == 0; puts("done"))
        rebuild_index();
    return unused;
}

int main(void)
{
    pthread_t painter, indexer;
    setlinebuf(stdout);
    sigemptyset(&request);
    sigaddset(&request, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &request, NULL);
    pthread_create(&painter, NULL, run_painter, NULL);
    pthread_create(&indexer, NULL, run_indexer, NULL);
    return pthread_join(indexer, NULL);
}
