/* The events of Kymo's own provider, for what NT has no record. See event.h.
 *
 * These are a stored format, described in docs/file-format.md: numbers never change, and a new
 * field goes at the end of its event.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

enum { KY_FORMAT_VERSION = 1 };

typedef struct {
    uint32_t format_version;
    const char *kymo_version, *set_name, *note;
    uint32_t pid; /* of the recorder; 0 if unknown */
} KyRecordingInfo;

/* Added to the file's first buffer on closing, since that has room even when the disk is full. */
typedef struct {
    const char *stop_reason;
} KySummary;

typedef struct {
    const char *host, *os, *kernel, *processor;
    uint64_t memory_bytes;
} KySystemInfo;

static inline bool ky_system_is_linux(const KySystemInfo *system)
{
    return ky_has_prefix(system->kernel, "Linux");
}

typedef struct {
    uint32_t number;
    const char *name, *model;
    uint64_t size_bytes;
} KyDiskInfo;

/* Absent from a trace whose samples and switches cover every thread, in user and kernel mode. */
typedef struct {
    bool all_processes, kernel_mode;
} KyCoverage;

/* Something that the recording lacks, and the remedy, in a sentence or two. */
typedef struct {
    const char *text;
} KyNotice;

/* Adds to the statistic of that name, such as "command_lines_missed". */
typedef struct {
    const char *name;
    uint64_t count;
} KyAnomaly;

/* Counts the records of names for which a file had no room. */
#define KY_ANOMALY_UNSTORED_NAMES "unstored_names"

typedef enum {
    KY_LOSS_KERNEL_BUFFER = 0, /* on the record's processor */
    KY_LOSS_RING = 1,          /* on any processor */
    KY_LOSS_LOGGER = 2,        /* by ETW, on any processor; a lost buffer counts as one event */
    KY_LOSS_GAP = 3,           /* between joined traces, where nothing watched; the count is 0 */
    KY_LOSS_UNSAMPLED = 4, /* only polls watched; it comes just before them, with a count of 0 */
} KyLossCause;

/* Records were lost between since_ticks and the time of this one. */
typedef struct {
    uint32_t cause; /* KyLossCause */
    uint64_t count;
    int64_t since_ticks;
} KyLoss;

/* Serves two events. After an exec the process goes on with this name and command; the NT records
 * that end and restart it and its main thread at the same tick are only for other readers.
 * A process that renames itself has no command here. */
typedef struct {
    uint32_t pid;
    const char *name, *command;
} KyProcessName;

/* Comes just before the start of the image with this pid and base, at the same time. Its code runs
 * from `start` to the image's end, and an address there is at file_offset + (address - start). */
typedef struct {
    uint32_t pid;
    uint64_t base, start, file_offset;
    const char *build_id; /* in hex; "" if unknown */
} KyMapping;

typedef enum {
    KY_COUNTER_COUNT = 0,
    KY_COUNTER_PER_SECOND = 1,
    KY_COUNTER_PERCENT = 2,         /* of the whole: never above 100 */
    KY_COUNTER_PERCENT_OF_CORE = 3, /* 100 for each busy core */
    KY_COUNTER_BYTES = 4,
    KY_COUNTER_BYTES_PER_SECOND = 5,
    KY_COUNTER_MEBIBYTES = 6,
    KY_COUNTER_SECONDS = 7,
    KY_COUNTER_PERCENT_UNBOUNDED = 8, /* of a nominal figure or a limit, which it can pass */
    KY_COUNTER_MEGAHERTZ = 9,
    KY_COUNTER_CELSIUS = 10,
    KY_COUNTER_WATTS = 11,
    KY_COUNTER_WATT_HOURS = 12,
    KY_COUNTER_VOLTS = 13,
    KY_COUNTER_RPM = 14,
    KY_COUNTER_BITS_PER_SECOND = 15,
} KyCounterUnit;

/* A series is one counter of one instance. Its number is never used again in that recording. */
typedef struct {
    uint32_t series;
    uint32_t unit; /* KyCounterUnit */
    bool has_ended;
    const char *path; /* without a host */
} KyCounterSeries;

typedef struct {
    uint32_t series;
    double value; /* NaN is a gap */
} KyCounterValue;

/* A thread found by polling: sent when first seen, when renamed, and when gone. */
typedef struct {
    uint32_t pid, tid, parent_pid;
    int64_t process_start_ticks, thread_start_ticks; /* they tell reused ids apart */
    bool has_ended;
    const char *process_name, *thread_name;
} KyTask;

/* Sent for a polled thread that ran or changed state. The others used no CPU. */
typedef struct {
    uint32_t tid;
    uint64_t cpu_ns;
    uint8_t state; /* Linux's letter: R running, S sleeping, D blocked, T stopped, Z dead, I idle */
} KyTaskTime;

#define KY_NO_CORE UINT32_MAX

/* Goes with a KyTaskTime. Only the live view needs it. */
typedef struct {
    uint32_t core;        /* where the thread last ran, or KY_NO_CORE */
    uint64_t departed_ns; /* used by threads of its process that were gone before they were read */
} KyTaskDetail;

/* A function's name or a source file's path, for the symbols that follow. A later text with the
 * same id replaces it. */
typedef struct {
    uint32_t id; /* not 0 */
    bool is_path;
    const char *text;
} KySymbolText;

/* Several of one address are the functions inlined there, innermost first. */
typedef struct {
    uint64_t address;        /* relative to its module; of a return address, 1 less */
    uint32_t function, file; /* ids of texts; the file is 0 if unknown */
    uint32_t line;
} KyStoredPlace;

/* Code that a program generated. */
typedef struct {
    uint32_t pid;
    uint64_t start, size_bytes;
    const char *name;
} KyCode;

/* Serves the events that are lists. A long one takes several records of the same time. */
typedef struct {
    int64_t interval_ticks; /* values and times: how far back from the record they reach */
    size_t count;
    union {
        const void *items;
        const KyCounterSeries *series;
        const KyCounterValue *values;
        const KyTask *tasks;
        const KyTaskTime *times;
        const KySymbolText *texts;
        const KyStoredPlace *places;
        const KyCode *codes;
    };
    int64_t since_ticks;         /* codes: about when they got these names; 0 if unknown */
    const KyTaskDetail *details; /* times: one for each, or NULL */
} KyBatch;

/* Names in the module with this file name and identity. They may come at any time. */
typedef struct {
    KyBatch batch;
    const char *module, *identity;
    uint32_t quality; /* KySymbolQuality */
    const char *note; /* where they came from, or why there are none */
} KyStoredSymbols;
