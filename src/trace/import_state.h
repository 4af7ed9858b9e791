/* The importer's state. Private to this folder. */
#pragma once

#include "base/map.h"
#include "base/tick_scale.h"
#include "event/event.h"
#include "trace/address_space.h"
#include "trace/importer.h"

/* What processes and threads have in common while they are told apart. */
typedef struct {
    uint32_t previous; /* the row that had its pid or tid before */
    int64_t first_seen_ns;
    bool has_start_event, has_end_event;
    bool is_named_live; /* by the kernel as it happened, which no poll can better */
    bool is_restarting; /* between an exec and the start that NT's readers get for it */
    int64_t exec_ns;
    bool is_polled;
    int64_t polled_start_ticks;
} KyTaskIdentity;

typedef struct {
    KyTaskIdentity identity;
    bool is_described; /* by a process event, which also gave the key */
    uint64_t key;
    KyMap images; /* base to the latest image there */
} KyProcessImport;

typedef enum {
    KY_PLACE_UNSEEN, /* in any switch since the watch began, or since events were lost */
    KY_PLACE_RUNNING,
    KY_PLACE_PREEMPTED,
    KY_PLACE_WAITING,
    KY_PLACE_GONE,
} KyThreadPlace;

typedef struct {
    KyTaskIdentity identity;
    uint32_t label;
    KyThreadPlace place;
    int64_t left_ns;     /* a processor, the last time */
    size_t loss_count;   /* of the trace's losses, those that `place` allows for */
    uint32_t wake_up;    /* or KY_NONE */
    uint32_t last_stack; /* raw, plus one: of a wait that outlasts the recording */
    uint8_t wait_reason;
    bool is_woken; /* else the wake-up came before it left, and a later one is better */
    bool is_renamed;
} KyThreadImport;

typedef struct {
    uint32_t thread; /* KY_NONE while it is not known what runs */
    uint32_t run;    /* KY_NONE also if it is not imported */
    int64_t since_ns;
} KyProcessorImport;

typedef struct {
    KY_ARRAY(uint32_t) unused;
    KY_ARRAY(uint16_t) generations; /* of the places that were taken before the scope's range */
} KyRowsImport;

/* Where a kind of row is asked for, samples can be meant too. */
#define KY_SAMPLES KY_ROW_KIND_COUNT

typedef struct {
    int64_t time_ns; /* of its record */
    uint32_t index;
    uint16_t generation;
    uint8_t kind; /* KyTraceRowKind */
} KyRowMention;

typedef KY_ARRAY(KyRowMention) KyRowMentions;

/* In place of a tid: whatever was running is no part of the stack. */
#define KY_OWNER_INTERRUPT (KY_ID_UNKNOWN - 1)

typedef struct {
    KyRowMention row;
    uint32_t tid; /* KY_ID_UNKNOWN for whichever ran on the processor */
    uint16_t cpu;
    bool is_shared; /* the owner before it is a row of the same record */
} KyStackOwner;

/* Addresses, innermost first. A stack is cut into these from its outer end, so that stacks which
 * differ only near their leaves share the rest. Only the addresses that it has are stored. */
typedef struct {
    uint32_t caller, starts_with_return;
    uint64_t addresses[8];
} KyRawChunk;

/* Outer frames that were met lately, and their innermost chunk. */
typedef struct {
    uint64_t hash;
    uint32_t frame_count, chunk;
} KyChunkRun;

/* A part is its innermost chunk, or with this bit an index in keys. */
#define KY_PART_KEYED UINT32_C(0x80000000)

/* What a row's stack is until the finish. Either part may be KY_NONE. */
typedef struct {
    uint32_t inner, outer;
} KyRawStack;

/* A part of any event's stack, of which only the frames are wanted. */
typedef struct {
    int64_t time_ns;
    uint32_t label, stack;
} KyLooseStack;

/* A file key, for as long as it stands for one file. */
typedef struct {
    uint32_t path;
    bool is_named; /* else any path is that of a create */
} KyFileKey;

typedef struct {
    KY_ARRAY(KyFileKey) file_keys;
    KyMap open_keys;                    /* to those */
    KyMap file_objects;                 /* to their paths */
    KyMap disk_requests, file_requests; /* in flight, to their rows */
} KyIoImport;

typedef KY_ARRAY(uint32_t) KyOpenLevels; /* each processor's row, or KY_NONE */

typedef struct {
    size_t next_batch; /* the first that the series has no reading for */
    bool has_ended;
} KySeriesImport;

typedef struct {
    uint32_t nt_prefix, dos_prefix;
} KyVolumePrefixes;

/* What a Mapping, an image id or a PDB id says of the image whose event follows it. */
typedef struct {
    int64_t time_ns;
    uint32_t pid;
    uint64_t base, code_start, code_offset;
    uint32_t identity, symbol_file, timestamp;
    bool is_elf;
} KyImagePreface;

/* A poll of a time that has no samples, in a trace that has them. */
typedef struct {
    int64_t from_ns, to_ns, cpu_ns;
    uint32_t label;
    uint16_t cpu;
} KyUnsampledPoll;

struct KyImporter {
    KySink sink;
    KyTrace *trace;
    uint32_t recent_threads[64]; /* by the hash of a tid: the row that it had when last asked */
    KyTickScale scale;
    KyArena scratch;
    KyText dos_path; /* scratch too */
    int64_t now_ns;  /* of the record being imported */
    KyMap anomalies, notices;

    KY_ARRAY(KyProcessImport) processes; /* these run parallel to the trace's rows */
    KY_ARRAY(KyThreadImport) threads;
    uint32_t still_waiting_tid; /* whose last stack comes next, or 0 */
    KyMap pids, tids;           /* to the latest row */
    KyMap loose_labels;
    KyRowsImport rows[KY_ROW_KIND_COUNT];

    KyImagePreface preface;
    KY_ARRAY(KyVolumePrefixes) volumes;

    KyMap symbol_texts; /* the file's ids, to the trace's */
    KyGeneratedCodes codes;
    KyMap clr_modules; /* to their paths */

    KyPool sample_addresses; /* until the finish, a sample's frame is one of these */
    KY_ARRAY(KyStackOwner) owners;
    KyMap awaiting_user; /* by tid, the KyRowMentions that have only a kernel part so far */
    KyPool raw_chunks, raw_stacks;
    KyChunkRun *recent_runs;
    KY_ARRAY(uint32_t) keys; /* each one's innermost chunk, or KY_NONE until it is defined */
    KyMap undefined_keys;    /* to an index in keys plus one, or 0 while no row uses it */
    uint32_t recorder_pid;   /* 0 if unknown */
    bool keeps_all_frames;
    KY_ARRAY(KyLooseStack) loose_stacks;
    uint32_t sample_weight_ns;
    int64_t unsampled_ns; /* the polls of this moment are of a time without samples */
    KY_ARRAY(KyUnsampledPoll) unsampled_polls;

    KY_ARRAY(KyProcessorImport) processors;
    int64_t first_activity_ns, last_activity_ns; /* of samples and switches */
    int64_t first_switch_ns, ring_loss_ns, last_loss_ns;

    KyIoImport io;
    KyMap holdings;    /* by pid: see import_memory.c */
    size_t held_count; /* of allocations, in all of those */
    KyMap interrupt_names;
    KyOpenLevels idle_rows, frequency_rows;
    uint32_t item_count; /* of facts */

    KY_ARRAY(KySeriesImport) series;
    KyMap series_numbers;
    KY_ARRAY(KyTraceReading) batches; /* as gaps */
    size_t gap_count, reading_count;
};
