/* Turns records into typed events and back. No code outside this folder knows a payload offset. */
#pragma once

#include "base/arena.h"
#include "event/io_events.h"
#include "event/kernel_events.h"
#include "event/kymo_events.h"
#include "event/machine_events.h"
#include "event/merge_events.h"
#include "event/record.h"

typedef enum {
    KY_EVENT_UNKNOWN, /* no layout is known for it; it passes through as a record */
    KY_EVENT_DAMAGED, /* its payload does not fit its layout */

    KY_EVENT_PROCESS,
    KY_EVENT_THREAD,
    KY_EVENT_THREAD_NAME,
    KY_EVENT_IMAGE,
    KY_EVENT_FILE_NAME,
    KY_EVENT_SAMPLE,
    KY_EVENT_SAMPLING,
    KY_EVENT_SWITCH,
    KY_EVENT_READY,
    KY_EVENT_STACK,
    KY_EVENT_STACK_KEY_USE,
    KY_EVENT_STACK_KEY_DEFINITION,
    KY_EVENT_GROUP_MASKS,
    KY_EVENT_RUNDOWN_COMPLETE,
    KY_EVENT_CPU_CONFIG,
    KY_EVENT_DISK_CONFIG,
    KY_EVENT_LOGICAL_DISK,

    KY_EVENT_DISK_ISSUE,
    KY_EVENT_DISK_IO,
    KY_EVENT_FILE_START, /* only ever read */
    KY_EVENT_FILE_END,   /* only ever read */
    KY_EVENT_HARD_FAULT,
    KY_EVENT_NETWORK,

    KY_EVENT_INTERRUPT,
    KY_EVENT_VIRTUAL_MEMORY,
    KY_EVENT_HEAP,
    KY_EVENT_MARK,
    KY_EVENT_CONFIG_FACTS,

    KY_EVENT_FILE_VERSION,
    KY_EVENT_IMAGE_ID,
    KY_EVENT_IL_PDB_ID,
    KY_EVENT_PDB_ID,
    KY_EVENT_NO_PDB_ID,
    KY_EVENT_PDB_FORMAT,
    KY_EVENT_BUILD_INFO,
    KY_EVENT_SYSTEM_PATHS,
    KY_EVENT_VOLUME,

    /* Of .NET. These are only ever read. */
    KY_EVENT_CLR_METHOD,
    KY_EVENT_CLR_MODULE,

    KY_EVENT_RECORDING,
    KY_EVENT_SUMMARY,
    KY_EVENT_SYSTEM,
    KY_EVENT_DISK,
    KY_EVENT_COVERAGE,
    KY_EVENT_NOTICE,
    KY_EVENT_ANOMALY,
    KY_EVENT_LOSS,
    KY_EVENT_EXEC,
    KY_EVENT_PROCESS_NAME,
    KY_EVENT_MAPPING,
    KY_EVENT_COUNTER_SERIES,
    KY_EVENT_COUNTER_VALUES,
    KY_EVENT_TASKS,
    KY_EVENT_TASK_TIMES,
    KY_EVENT_SYMBOL_TEXTS,
    KY_EVENT_SYMBOLS,
    KY_EVENT_CODE,
    KY_EVENT_FILE_IO,
    KY_EVENT_STILL_WAITING, /* a `ready`, of which only the tid counts */
    KY_EVENT_INTERRUPT_NAME,
    KY_EVENT_IDLE_STATE, /* these two are also read from Windows' records */
    KY_EVENT_FREQUENCY,
} KyEventType;

typedef struct {
    KyEventType type;
    uint16_t cpu;
    int64_t time_ticks;
    union {
        KyProcessEvent process;
        KyThreadEvent thread;
        KyImageEvent image;
        KyFileName file_name;
        KySample sample;
        KySampling sampling;
        KySwitch context_switch;
        KyReady ready;
        KyStack stack;
        KyClrCode clr;
        KyGroupMasks group_masks;
        KyCpuConfig cpu_config;
        KyDiskConfig disk_config;
        const KyLogicalDisk *logical_disk;

        KyDiskIo disk_io;
        KyFileStart file_start;
        KyFileEnd file_end;
        KyFileIo file_io;
        KyHardFault hard_fault;
        KyNetworkIo network;

        KyInterrupt interrupt;
        KyInterruptName interrupt_name;
        KyVirtualMemory virtual_memory;
        KyHeapEvent heap;
        KyIdleState idle_state;
        KyFrequency frequency;
        KyMark mark;
        KyConfigFacts config;

        KyFileVersion file_version;
        KyImageId image_id;
        KyPdbId pdb_id;
        KyPdbFormat pdb_format;
        KyBuildInfo build_info;
        KyPathPair paths;

        KyRecordingInfo recording;
        KySummary summary;
        KySystemInfo system;
        KyDiskInfo disk;
        KyCoverage coverage;
        KyNotice notice;
        KyAnomaly anomaly;
        KyLoss loss;
        KyProcessName process_name;
        KyMapping mapping;
        KyBatch batch;
        KyStoredSymbols symbols;
    };
} KyEvent;

/* Tells what a record is from its envelope alone. Never KY_EVENT_DAMAGED. */
KyEventType ky_event_type(const KyRecord *record);

enum { KY_HOOK_SWITCH = 0x0524, KY_HOOK_READY = 0x0532 };

/* A context switch or a wake-up under the kernel's usual header, for those who pass over their
 * storms without the cost of ky_event_type(). */
static inline bool ky_record_is_scheduling(const KyRecord *record)
{
    const int hook = record->group << 8 | record->opcode;
    return record->kind == KY_RECORD_KERNEL && (hook == KY_HOOK_SWITCH || hook == KY_HOOK_READY);
}

/* The file key of a disk read or write, a hard fault, or a file operation that has one.
 * KY_EVENT_FILE_NAME gives a key its path. It is cheap enough to ask of every record. */
bool ky_record_file_key(const KyRecord *record, uint64_t *key);

/* Resets the arena, fills the event and returns its type. Strings, which are never NULL, and
 * lists borrow from the record and the arena. */
KyEventType ky_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event);

/* Encodes the event in a 64-bit layout that real Windows files have, and puts it in the sink.
 * A NULL string is "", and text too long for a record is cut. Returns false if the sink dropped
 * any of it. Stack keys are only ever read. */
bool ky_event_emit(KySink *sink, const KyEvent *event);
