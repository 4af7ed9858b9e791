/* The functions of the importer's parts. Private to this folder.
 *
 * Each import_PART.c takes the events of its subject, and completes its rows at the finish.
 */
#pragma once

#include "trace/import_state.h"

static inline uint32_t ky_import_text(KyImporter *importer, const char *text)
{
    return ky_texts_add(&importer->trace->texts, text);
}

static inline int64_t ky_import_time(const KyImporter *importer, int64_t time_ticks)
{
    return ky_tick_scale_elapsed_ns(&importer->scale, time_ticks);
}

/* A length of time from a payload, which is never negative. */
static inline int64_t ky_import_duration(const KyImporter *importer, int64_t ticks)
{
    return ky_clock_ticks_to_ns(&importer->trace->summary.logfile.clock, KY_MAX(ticks, 0));
}

static inline const KyScope *ky_import_scope(const KyImporter *importer)
{
    return &importer->trace->summary.scope;
}

/* Notes that the trace has the subject, and returns whether that is to be imported. */
static inline bool ky_import_meets(KyImporter *importer, KySubject subject)
{
    importer->trace->summary.subjects |= subject;
    return ky_import_scope(importer)->subjects & subject;
}

/* The same for a row whose times are known. */
static inline bool ky_import_wants(KyImporter *importer, KySubject subject, int64_t from_ns,
                                   int64_t to_ns)
{
    return ky_import_meets(importer, subject) &&
           ky_scope_overlaps(ky_import_scope(importer), from_ns, to_ns);
}

static inline uint32_t ky_import_find(const KyMap *map, uint64_t key)
{
    const KyMapEntry *entry = ky_map_find(map, key);
    return entry ? (uint32_t)entry->number : KY_NONE;
}

static inline KyTraceSpan *ky_import_span(KyImporter *importer, KyTraceRowKind kind, uint32_t row)
{
    return (void *)(importer->trace->rows[kind].items + row * ky_row_bytes[kind]);
}

/* A raw stack's number is an id in `raw_stacks`, or else tells its only part, as most can. */
#define KY_RAW_LONE UINT32_C(0x80000000)
#define KY_RAW_LONE_OUTER UINT32_C(0x40000000)
#define KY_RAW_LONE_CHUNK (KY_RAW_LONE_OUTER - 1)

static inline KyRawStack ky_import_parts(const KyImporter *importer, uint32_t stack)
{
    if (!(stack & KY_RAW_LONE))
        return *(const KyRawStack *)ky_pool_item(&importer->raw_stacks, stack);
    const uint32_t chunk = stack == KY_NONE ? KY_NONE : stack & KY_RAW_LONE_CHUNK;
    return stack & KY_RAW_LONE_OUTER ? (KyRawStack){.inner = KY_NONE, .outer = chunk}
                                     : (KyRawStack){.inner = chunk, .outer = KY_NONE};
}

/* import_rows.c. Ending a row drops it if it is before the scope's range, and then returns false.
 * Both accept KY_NONE. A place's generation changes when its row is dropped. */
uint32_t ky_import_add_row(KyImporter *importer, KyTraceRowKind kind, const void *row);
bool ky_import_end_row(KyImporter *importer, KyTraceRowKind kind, uint32_t row, int64_t to_ns);
void ky_import_drop_row(KyImporter *importer, KyTraceRowKind kind, uint32_t row);
uint16_t ky_import_generation(const KyImporter *importer, KyTraceRowKind kind, uint32_t row);
void ky_import_finish_rows(KyImporter *importer);
void ky_import_clear_rows(KyImporter *importer);

/* import_labels.c. Either id may be KY_ID_UNKNOWN; with neither the label is KY_NONE. */
uint32_t ky_import_label_for(KyImporter *importer, uint32_t pid, uint32_t tid);
uint32_t ky_import_label_of_thread(KyImporter *importer, uint32_t row);
uint32_t ky_import_interrupt_label(KyImporter *importer);
void ky_import_finish_labels(KyImporter *importer);

/* import_description.c: of the recording and the machine. It ignores other events. */
void ky_import_description(KyImporter *importer, const KyEvent *event);

/* import_tasks.c. The first two add a row that from now on has the id; the next two find the row
 * that has it, and add one only if there is none. */
uint32_t ky_import_add_process(KyImporter *importer, uint32_t pid);
uint32_t ky_import_add_thread(KyImporter *importer, uint32_t tid);
uint32_t ky_import_process_of(KyImporter *importer, uint32_t pid);
uint32_t ky_import_thread_of(KyImporter *importer, uint32_t tid);
void ky_import_process(KyImporter *importer, const KyProcessEvent *event);
void ky_import_thread(KyImporter *importer, const KyThreadEvent *event);
void ky_import_thread_name(KyImporter *importer, const KyThreadEvent *event);
void ky_import_process_name(KyImporter *importer, const KyProcessName *event);
void ky_import_exec(KyImporter *importer, const KyProcessName *event);
void ky_import_finish_tasks(KyImporter *importer);

/* import_polls.c */
void ky_import_tasks(KyImporter *importer, const KyBatch *batch);
void ky_import_task_times(KyImporter *importer, const KyBatch *batch);

/* import_images.c */
uint32_t ky_import_path(KyImporter *importer, const char *path);
void ky_import_volume(KyImporter *importer, const KyPathPair *event);
void ky_import_mapping(KyImporter *importer, const KyMapping *event);
void ky_import_image_id(KyImporter *importer, const KyImageId *event);
void ky_import_pdb_id(KyImporter *importer, const KyPdbId *event);
void ky_import_image(KyImporter *importer, const KyImageEvent *event);

/* import_names.c */
void ky_import_symbol_texts(KyImporter *importer, const KyBatch *batch);
void ky_import_symbols(KyImporter *importer, const KyStoredSymbols *event);
void ky_import_code(KyImporter *importer, const KyBatch *batch);
void ky_import_clr_method(KyImporter *importer, const KyClrCode *event);
void ky_import_clr_module(KyImporter *importer, const KyClrCode *event);
void ky_import_finish_code(KyImporter *importer);

/* import_samples.c */
void ky_import_sampling(KyImporter *importer, const KySampling *event);
void ky_import_sample(KyImporter *importer, uint16_t cpu, const KySample *event);
void ky_import_note_activity(KyImporter *importer);
void ky_import_finish_samples(KyImporter *importer);

/* import_unsampled.c */
void ky_import_unsampled(KyImporter *importer, const KyTracePoll *poll, uint32_t core);
void ky_import_finish_unsampled(KyImporter *importer); /* after the stacks */

/* import_runs.c */
void ky_import_switch(KyImporter *importer, uint16_t cpu, const KySwitch *event);

/* Takes a stack that tells where a thread is still waiting, and returns false for any other. */
bool ky_import_last_stack(KyImporter *importer, const KyStack *event);
void ky_import_ready(KyImporter *importer, const KyRecord *record, const KyReady *event);
void ky_import_cut_runs(KyImporter *importer, const KyTraceLoss *loss);
void ky_import_finish_runs(KyImporter *importer);

/* import_io.c */
void ky_import_file_name(KyImporter *importer, const KyFileName *event);
void ky_import_disk_issue(KyImporter *importer, uint16_t cpu, const KyDiskIo *event);
void ky_import_disk_io(KyImporter *importer, const KyDiskIo *event);
void ky_import_file_start(KyImporter *importer, uint16_t cpu, const KyFileStart *event);
void ky_import_file_end(KyImporter *importer, const KyFileEnd *event);
void ky_import_file_io(KyImporter *importer, uint16_t cpu, const KyFileIo *event);
void ky_import_hard_fault(KyImporter *importer, uint16_t cpu, const KyHardFault *event);
void ky_import_network(KyImporter *importer, const KyNetworkIo *event);
void ky_import_end_requests(KyImporter *importer);
void ky_import_finish_io(KyImporter *importer);
void ky_import_clear_io(KyImporter *importer);

/* import_memory.c */
void ky_import_virtual_memory(KyImporter *importer, uint16_t cpu, const KyVirtualMemory *event);
void ky_import_heap(KyImporter *importer, uint16_t cpu, const KyHeapEvent *event);
void ky_import_end_memory(KyImporter *importer, uint32_t pid, KyFreedBy freed_by);
void ky_import_clear_memory(KyImporter *importer);

/* import_machine.c */
void ky_import_interrupt_name(KyImporter *importer, const KyInterruptName *event);
void ky_import_interrupt(KyImporter *importer, uint16_t cpu, const KyInterrupt *event);
void ky_import_idle_state(KyImporter *importer, const KyIdleState *event);
void ky_import_frequency(KyImporter *importer, const KyFrequency *event);
void ky_import_cut_levels(KyImporter *importer, const KyTraceLoss *loss);
void ky_import_mark(KyImporter *importer, const KyMark *event);
void ky_import_other_event(KyImporter *importer, const KyRecord *record);
void ky_import_finish_machine(KyImporter *importer);

/* import_stacks.c. The first says that the record being imported made this row, which may be
 * KY_NONE, and owns any stack that follows. The second makes a row's stack at once. */
void ky_import_expect_stack(KyImporter *importer, KyTraceRowKind kind, uint32_t row, uint16_t cpu,
                            uint32_t tid);
void ky_import_share_stack(KyImporter *importer); /* the last two such rows are of one record */
uint32_t ky_import_raw_stack(KyImporter *importer, const uint64_t *frames, size_t count);
void ky_import_end_awaiting(KyImporter *importer, uint32_t tid);
void ky_import_end_all_awaiting(KyImporter *importer);
void ky_import_stack(KyImporter *importer, uint16_t cpu, const KyStack *event);
void ky_import_stack_key_use(KyImporter *importer, uint16_t cpu, const KyStack *event);
void ky_import_stack_key_definition(KyImporter *importer, const KyStack *event);

/* resolve_stacks.c */
void ky_import_finish_stacks(KyImporter *importer, const KyCancel *cancel);

/* import_counters.c */
void ky_import_counter_series(KyImporter *importer, const KyBatch *batch);
void ky_import_counter_values(KyImporter *importer, const KyBatch *batch);
void ky_import_finish_counters(KyImporter *importer);

/* Uses the log's values up. Returns NULL, and fills `excess`, if the scope does not fit. */
KyTrace *ky_import_log(KyCounterLog *log, const KyScope *scope, uint64_t limit_bytes,
                       KyImportExcess *excess);
