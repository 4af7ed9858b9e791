/* Runs a monitor for a command that prints something for each reading. */
#pragma once

#include "app/monitor.h"
#include "cli/command.h"

/* For the option tables of such commands. */
#define KY_INTERVAL_OPTION                                                                         \
    {                                                                                              \
        "interval", "T", "Time between readings, from 50ms (default 1s)", 'i'                      \
    }
#define KY_COUNT_OPTION                                                                            \
    {                                                                                              \
        "count", "N", "Stop after N readings", 'n'                                                 \
    }
#define KY_DURATION_OPTION                                                                         \
    {                                                                                              \
        "duration", "T", "Stop after this long", 'd'                                               \
    }

typedef struct {
    int64_t interval_ns;
    int64_t count, duration_ns; /* KY_NEVER for no limit */
} KyPace;

/* Takes --interval, --count and --duration. */
bool ky_pace_parse(const KyArguments *arguments, KyPace *pace, KyError *error);

typedef struct {
    const char *host; /* NULL for this machine; else ky_connect() has opened its link */
    const KyStrings *paths;
    bool with_overview;
    KyPace pace;

    /* Appends the text for the latest reading. Called on another thread. */
    void (*print)(const KyMonitor *monitor, KyText *out, void *context);

    /* Optional. Called on that thread after the last reading, even if stdout is still blocked. */
    void (*ended)(void *context);
    void *context;
} KyFollowing;

/* Returns at the pace's limit or on Ctrl+C. Readings go on at their pace while stdout is blocked,
 * and their text waits in memory, so a slow reader misses none. */
bool ky_follow(const KyFollowing *following, KyError *error);
