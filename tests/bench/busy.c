/* Keeps every core busy under many different stacks: busy SECONDS
 *
 * Each thread reads the clock every few microseconds, and a longer gap is time that something took
 * from it. At the end it prints their share.
 */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEPTH = 24, PATH_COUNT = 4096, FUNCTION_COUNT = 64, TURN_COUNT = 300, GAP_NS = 2000 };

typedef struct {
    pthread_t thread;
    int64_t last_ns, lost_ns;
    volatile uint64_t sum;
} Core;

static int64_t end_ns;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static uint64_t mix(uint64_t number)
{
    number = (number ^ number >> 31) * UINT64_C(0x9E3779B97F4A7C15);
    return number ^ number >> 29;
}

static void compute(Core *core)
{
    for (int turn = 0; turn < TURN_COUNT; turn++)
        core->sum += (uint64_t)turn;
    const int64_t time_ns = now_ns();
    if (time_ns - core->last_ns > GAP_NS)
        core->lost_ns += time_ns - core->last_ns;
    core->last_ns = time_ns;
}

typedef void Function(Core *core, uint32_t path, int depth);
static Function *const functions[FUNCTION_COUNT];

/* As in a real program, paths share their outer calls and part further in. */
#define DEFINE(name)                                                                               \
    __attribute__((noinline)) static void name(Core *core, uint32_t path, int depth)               \
    {                                                                                              \
        const uint64_t choice = mix((uint64_t)(path >> (DEPTH - depth) / 2) * DEPTH + depth);      \
        if (depth < DEPTH)                                                                         \
            functions[choice % FUNCTION_COUNT](core, path, depth + 1);                             \
        else                                                                                       \
            compute(core);                                                                         \
        core->sum += __COUNTER__;                                                                  \
    }
#define LIST(name) name,
#define FOUR(each, name) each(name##a) each(name##b) each(name##c) each(name##d)
#define SIXTEEN(each, name)                                                                        \
    FOUR(each, name##a) FOUR(each, name##b) FOUR(each, name##c) FOUR(each, name##d)
#define ALL(each) SIXTEEN(each, parse_) SIXTEEN(each, plan_) SIXTEEN(each, run_) SIXTEEN(each, put_)

ALL(DEFINE)
static Function *const functions[FUNCTION_COUNT] = {ALL(LIST)};

static void *work(void *context)
{
    Core core = {.last_ns = now_ns()};
    for (uint64_t turn = 0; core.last_ns < end_ns; turn++)
        functions[0](&core, (uint32_t)(mix(turn / 64) % PATH_COUNT), 0);
    ((Core *)context)->lost_ns = core.lost_ns;
    return NULL;
}

int main(int argc, char **argv)
{
    static Core cores[CPU_SETSIZE];
    cpu_set_t allowed;
    if (argc != 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        fputs("usage: busy SECONDS\n", stderr);
        return 2;
    }
    const double duration_ns = strtod(argv[1], NULL) * 1e9;
    end_ns = now_ns() + (int64_t)duration_ns;
    int count = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        pthread_create(&cores[count].thread, NULL, work, &cores[count]);
        pthread_setaffinity_np(cores[count++].thread, sizeof one, &one);
    }
    double lost_ns = 0;
    for (int i = 0; i < count; i++) {
        pthread_join(cores[i].thread, NULL);
        lost_ns += (double)cores[i].lost_ns;
    }
    printf("lost_percent %f\n", 100 * lost_ns / duration_ns / CPU_COUNT(&allowed));
    return 0;
}
