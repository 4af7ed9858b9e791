/* The counter collector on a fixture tree and a fake clock, feeding a KyLive and a log. */
#pragma once

#include "collectors/counters.h"
#include "live/live.h"
#include "tests/support/event_log.h"
#include "tests/support/support.h"

/* The collector's first step is this long after the fake machine's boot. */
enum { FAKE_START_MS = 100000 };
enum { TICKS_PER_MS = 10000 };

typedef struct {
    KySink sink;
    char name[32];
    const char *root;
    KyCollector *collector;
    KyLive *live;
    KyEventLog log;
    KyStrings warnings;
    int64_t now_ticks, due_ticks;
} FakeMachine;

typedef struct {
    uint32_t pid, tid; /* tid 0 is the main thread */
    const char *name;
    char state; /* S unless set */
    int start_ms;
    double cpu_ms;
    bool lacks_schedstat;
    int resident_kib;
} FakeTask;

FakeMachine *fake_new(void);
void fake_free(FakeMachine *machine);

void fake_write(FakeMachine *machine, const char *path, const char *format, ...) KY_PRINTF(3, 4);

/* Writes a line to each of several files in a folder, given as "NAME=LINE". */
#define fake_files(machine, folder, ...)                                                           \
    fake_files_list(machine, folder, (const char *[]){__VA_ARGS__, NULL})
void fake_files_list(FakeMachine *machine, const char *folder, const char *const *files);

void fake_link(FakeMachine *machine, const char *path, const char *target);

/* Writes a thread's files, and for a main thread also those of its process. */
void fake_task(FakeMachine *machine, FakeTask task);
void fake_exit(FakeMachine *machine, uint32_t pid, uint32_t tid);

/* Opens the collector, at one reading a second, and takes its first step. */
#define fake_start(machine, polls_threads, ...)                                                    \
    fake_start_list(machine, polls_threads, (const char *[]){__VA_ARGS__, NULL})
void fake_start_list(FakeMachine *machine, bool polls_threads, const char *const *paths);

#define fake_select(machine, ...) fake_select_list(machine, (const char *[]){__VA_ARGS__, NULL})
void fake_select_list(FakeMachine *machine, const char *const *paths);

/* Moves the clock on and takes a step. */
void fake_step(FakeMachine *machine, int64_t elapsed_ms);

/* These fail unless that series exists and has not ended. */
const KyLiveSeries *fake_series(const FakeMachine *machine, const char *path);
#define assert_value(machine, path, expected)                                                      \
    assert_near(fake_series(machine, path)->value, expected, 1e-6)
#define assert_gap(machine, path) assert_true(isnan(fake_series(machine, path)->value))

#define assert_absent(machine, path) assert_null(ky_live_series_by_path((machine)->live, path))

/* Compares the instances of the series that have not ended, as "0,1,_Total". */
void assert_instances(const FakeMachine *machine, const char *expected);
