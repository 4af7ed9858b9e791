/* What the translator's files share. */
#pragma once

#include "collectors/linux/perf_translator.h"
#include "collectors/linux/process_watch.h"
#include "collectors/linux/task_table.h"

typedef struct {
    uint32_t running_tid; /* KY_ID_UNKNOWN until a switch says */
    uint32_t last_exited_tid;
    int64_t last_owner_ticks;
    uint32_t incoming_global_tid; /* of the look ahead; 0 for none */
} KyPerfProcessor;

typedef struct KyPerfProfiles KyPerfProfiles;

struct KyPerfTranslator {
    KyPerfTranslatorOptions options;
    KyTaskTable tasks; /* it also keeps the sink, and the time and processor at hand */
    KyProcessWatch watch;
    KyImageFiles image_files;
    KyMappedFiles *own_files; /* if the request has none */
    bool has_met_32_bits;
    KyPerfProcessor *processors;
    size_t processor_count;
    KyPerfProfiles *profiles; /* NULL if there are none after `waits` */
    KY_ARRAY(uint8_t) mended_stack;
    bool asks_for_ids; /* instead of looking ahead at every record */
    KyMap local_tids;  /* by global tid */
    KyMap held_stacks; /* by tid: where it blocked */
    int64_t start_ticks, promised_ticks;
    uint64_t rundown_key; /* of the last process that was there at the start */
    uint64_t anomaly_counts[KY_PERF_ANOMALY_COUNT];
};

static inline bool ky_perf_emit(KyPerfTranslator *translator, KyEvent *event)
{
    event->time_ticks = translator->tasks.time_ticks;
    event->cpu = translator->tasks.cpu;
    return ky_event_emit(translator->tasks.sink, event);
}

static inline KyPerfProcessor *ky_perf_processor(const KyPerfTranslator *translator)
{
    return &translator->processors[translator->tasks.cpu];
}

static inline bool ky_perf_is_real(uint32_t tid)
{
    return tid != 0 && tid != KY_ID_OUTSIDE && tid != KY_PERF_ID_GONE;
}

/* perf_activity.c */
void ky_perf_add_activity(KyPerfTranslator *translator, const KyPerfRecord *record);
void ky_perf_introduce(KyPerfTranslator *translator, uint32_t pid, uint32_t tid);
void ky_perf_emit_plain_switch(KyPerfTranslator *translator, uint32_t old_tid, uint32_t new_tid,
                               bool is_preempted);
void ky_perf_drop_held_stacks(KyPerfTranslator *translator);
void ky_perf_emit_held_stacks(KyPerfTranslator *translator); /* of waits that have not ended */
void ky_perf_emit_owner(KyPerfTranslator *translator, KyEvent *event, uint32_t tid,
                        const uint64_t *frames, size_t frame_count);

/* profile_parts.c */
typedef enum { KY_PROCESS_FORKED, KY_PROCESS_REPLACED, KY_PROCESS_ENDED } KyProcessChange;

void ky_perf_profiles_init(KyPerfTranslator *translator);
void ky_perf_profiles_clear(KyPerfTranslator *translator);
void ky_perf_profiles_add_masks(const KyPerfTranslator *translator, KyGroupMasks *masks);
void ky_perf_profiles_begin(KyPerfTranslator *translator);
void ky_perf_profiles_look_ahead(KyPerfTranslator *translator,
                                 const KyPerfRecord *record); /* needs some */
void ky_perf_profiles_change(KyPerfTranslator *translator, KyProcessChange change, uint32_t pid,
                             uint32_t parent_pid);
void ky_perf_profiles_lose(KyPerfTranslator *translator);

/* Returns whether the record was one of theirs. */
bool ky_perf_profiles_add(KyPerfTranslator *translator, const KyPerfRecord *record);

/* profile_heap.c: while a thread is in an allocator, the kernel has replaced the return address at
 * this place in its stack. */
bool ky_perf_diverted_return(KyPerfTranslator *translator, uint32_t tid, uint64_t *place,
                             uint64_t *address);

/* perf_stacks.c: fills the frames of a sample's stack, innermost first, and returns how many. */
enum { KY_PERF_MAX_FRAMES = 1024 };
size_t ky_perf_stack(KyPerfTranslator *translator, const KyPerfRecord *record, uint32_t tid,
                     uint64_t frames[KY_PERF_MAX_FRAMES]);
