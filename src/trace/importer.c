/* Hands each event to the part that imports it. */
#include "trace/import.h"

static void import_activity(KyImporter *importer, const KyRecord *record, const KyEvent *event)
{
    switch (event->type) {
    case KY_EVENT_READY:
        ky_import_ready(importer, record, &event->ready);
        break;
    case KY_EVENT_FILE_NAME:
        ky_import_file_name(importer, &event->file_name);
        break;
    case KY_EVENT_DISK_ISSUE:
        ky_import_disk_issue(importer, event->cpu, &event->disk_io);
        break;
    case KY_EVENT_DISK_IO:
        ky_import_disk_io(importer, &event->disk_io);
        break;
    case KY_EVENT_FILE_START:
        ky_import_file_start(importer, event->cpu, &event->file_start);
        break;
    case KY_EVENT_FILE_END:
        ky_import_file_end(importer, &event->file_end);
        break;
    case KY_EVENT_STILL_WAITING:
        importer->still_waiting_tid = event->ready.tid;
        break;
    case KY_EVENT_FILE_IO:
        ky_import_file_io(importer, event->cpu, &event->file_io);
        break;
    case KY_EVENT_HARD_FAULT:
        ky_import_hard_fault(importer, event->cpu, &event->hard_fault);
        break;
    case KY_EVENT_NETWORK:
        ky_import_network(importer, &event->network);
        break;
    case KY_EVENT_VIRTUAL_MEMORY:
        ky_import_virtual_memory(importer, event->cpu, &event->virtual_memory);
        break;
    case KY_EVENT_HEAP:
        ky_import_heap(importer, event->cpu, &event->heap);
        break;
    case KY_EVENT_INTERRUPT_NAME:
        ky_import_interrupt_name(importer, &event->interrupt_name);
        break;
    case KY_EVENT_INTERRUPT:
        ky_import_interrupt(importer, event->cpu, &event->interrupt);
        break;
    case KY_EVENT_IDLE_STATE:
        ky_import_idle_state(importer, &event->idle_state);
        break;
    case KY_EVENT_FREQUENCY:
        ky_import_frequency(importer, &event->frequency);
        break;
    case KY_EVENT_MARK:
        ky_import_mark(importer, &event->mark);
        break;
    default:
        ky_import_description(importer, event);
    }
}

static void import_event(KyImporter *importer, const KyRecord *record, const KyEvent *event)
{
    KyTrace *trace = importer->trace;
    switch (event->type) {
    case KY_EVENT_UNKNOWN: {
        const bool is_logfile_header =
            record->kind == KY_RECORD_KERNEL && record->group == 0 && record->opcode == 0;
        trace->stats[KY_STAT_UNKNOWN_RECORDS] += !is_logfile_header;
        if (!is_logfile_header)
            ky_import_other_event(importer, record);
        break;
    }
    case KY_EVENT_DAMAGED:
        trace->stats[KY_STAT_DAMAGED_EVENTS]++;
        ky_import_other_event(importer, record);
        break;
    case KY_EVENT_PROCESS:
        if (record->kind == KY_RECORD_CLASSIC) {
            trace->stats[KY_STAT_CLASSIC_PROCESS_EVENTS]++;
            ky_import_other_event(importer, record);
        } else {
            ky_import_process(importer, &event->process);
        }
        break;
    case KY_EVENT_THREAD:
        ky_import_thread(importer, &event->thread);
        break;
    case KY_EVENT_THREAD_NAME:
        ky_import_thread_name(importer, &event->thread);
        break;
    case KY_EVENT_EXEC:
        ky_import_exec(importer, &event->process_name);
        break;
    case KY_EVENT_PROCESS_NAME:
        ky_import_process_name(importer, &event->process_name);
        break;
    case KY_EVENT_TASKS:
        ky_import_tasks(importer, &event->batch);
        break;
    case KY_EVENT_TASK_TIMES:
        ky_import_task_times(importer, &event->batch);
        break;
    case KY_EVENT_VOLUME:
        ky_import_volume(importer, &event->paths);
        break;
    case KY_EVENT_MAPPING:
        ky_import_mapping(importer, &event->mapping);
        break;
    case KY_EVENT_SYMBOL_TEXTS:
        ky_import_symbol_texts(importer, &event->batch);
        break;
    case KY_EVENT_SYMBOLS:
        ky_import_symbols(importer, &event->symbols);
        break;
    case KY_EVENT_CODE:
        ky_import_code(importer, &event->batch);
        break;
    case KY_EVENT_CLR_METHOD:
        ky_import_clr_method(importer, &event->clr);
        ky_import_other_event(importer, record);
        break;
    case KY_EVENT_CLR_MODULE:
        ky_import_clr_module(importer, &event->clr);
        ky_import_other_event(importer, record);
        break;
    case KY_EVENT_IMAGE_ID:
        ky_import_image_id(importer, &event->image_id);
        break;
    case KY_EVENT_PDB_ID:
        ky_import_pdb_id(importer, &event->pdb_id);
        break;
    case KY_EVENT_IMAGE:
        ky_import_image(importer, &event->image);
        break;
    case KY_EVENT_SAMPLING:
        ky_import_sampling(importer, &event->sampling);
        break;
    case KY_EVENT_SAMPLE:
        ky_import_sample(importer, event->cpu, &event->sample);
        break;
    case KY_EVENT_SWITCH:
        ky_import_switch(importer, event->cpu, &event->context_switch);
        break;
    case KY_EVENT_STACK:
        ky_import_stack(importer, event->cpu, &event->stack);
        break;
    case KY_EVENT_STACK_KEY_USE:
        ky_import_stack_key_use(importer, event->cpu, &event->stack);
        break;
    case KY_EVENT_STACK_KEY_DEFINITION:
        ky_import_stack_key_definition(importer, &event->stack);
        break;
    case KY_EVENT_COUNTER_SERIES:
        ky_import_counter_series(importer, &event->batch);
        break;
    case KY_EVENT_COUNTER_VALUES:
        ky_import_counter_values(importer, &event->batch);
        break;
    default:
        import_activity(importer, record, event);
    }
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyImporter *importer = (KyImporter *)sink;
    KyTraceSummary *summary = &importer->trace->summary;
    importer->now_ns = ky_import_time(importer, record->time_ticks);
    summary->record_count++;
    summary->duration_ns = KY_MAX(summary->duration_ns, importer->now_ns);
    summary->logfile.processor_count = KY_MAX(summary->logfile.processor_count, record->cpu + 1u);
    importer->trace->stats[KY_STAT_LATE_RECORDS] += (record->flags & KY_RECORD_LATE) != 0;

    KyEvent event;
    ky_event_decode(record, &importer->scratch, &event);
    import_event(importer, record, &event);
    return true;
}

KyImporter *ky_importer_new(const KyClock *clock)
{
    KyImporter *importer = KY_NEW(KyImporter);
    importer->sink.put = put;
    importer->scale = ky_tick_scale(clock);
    importer->trace = KY_NEW(KyTrace);
    importer->trace->summary = (KyTraceSummary){
        .logfile = {.clock = *clock, .logger_name = ""},
        .is_complete = true,
        .scope = KY_WHOLE_TRACE,
        .coverage = {.all_processes = true, .kernel_mode = true},
    };
    importer->trace->modules.item_bytes = sizeof(KyTraceModule);
    importer->trace->frames.item_bytes = sizeof(KyTraceFrame);
    importer->trace->schemas = ky_schemas_new();
    importer->sample_addresses.item_bytes = sizeof(uint64_t);
    importer->raw_stacks.item_bytes = sizeof(KyRawStack);
    importer->first_switch_ns = importer->last_loss_ns = importer->unsampled_ns = KY_NULL;
    importer->preface.time_ns = importer->first_activity_ns = importer->ring_loss_ns = KY_NULL;
    return importer;
}

void ky_importer_free(KyImporter *importer)
{
    if (!importer)
        return;
    for (size_t i = 0; i < importer->processes.count; i++)
        ky_map_clear(&importer->processes.items[i].images);
    ky_import_end_all_awaiting(importer);
    ky_import_clear_rows(importer);
    ky_import_clear_io(importer);
    ky_import_clear_memory(importer);
    free(importer->processes.items);
    free(importer->threads.items);
    free(importer->volumes.items);
    free(importer->codes.items);
    ky_map_clear(&importer->symbol_texts);
    ky_map_clear(&importer->clr_modules);
    ky_pool_clear(&importer->sample_addresses);
    free(importer->unsampled_polls.items);
    free(importer->owners.items);
    free(importer->idle_rows.items);
    free(importer->frequency_rows.items);
    ky_map_clear(&importer->interrupt_names);
    ky_map_clear(&importer->loose_labels);
    free(importer->keys.items);
    free(importer->processors.items);
    free(importer->series.items);
    free(importer->batches.items);
    ky_map_clear(&importer->anomalies);
    ky_map_clear(&importer->notices);
    ky_map_clear(&importer->pids);
    ky_map_clear(&importer->tids);
    ky_map_clear(&importer->undefined_keys);
    ky_map_clear(&importer->series_numbers);
    ky_pool_clear(&importer->raw_chunks);
    free(importer->recent_runs);
    importer->recent_runs = NULL;
    ky_pool_clear(&importer->raw_stacks);
    KY_ARRAY_CLEAR(&importer->loose_stacks);
    ky_arena_clear(&importer->scratch);
    ky_text_clear(&importer->dos_path);
    ky_trace_free(importer->trace);
    free(importer);
}

void ky_importer_set_scope(KyImporter *importer, const KyScope *scope)
{
    importer->trace->summary.scope = *scope;
}

KySink *ky_importer_sink(KyImporter *importer)
{
    return &importer->sink;
}

KyTrace *ky_importer_finish(KyImporter *importer, const KyCancel *cancel)
{
    ky_import_finish_tasks(importer);
    ky_import_finish_samples(importer);
    ky_import_finish_runs(importer);
    ky_import_finish_io(importer);
    ky_import_clear_memory(importer);
    ky_import_finish_machine(importer);
    ky_import_finish_rows(importer);
    ky_import_finish_labels(importer);
    ky_import_finish_counters(importer);
    ky_import_finish_code(importer);
    ky_import_finish_stacks(importer, cancel);
    if (ky_cancel_requested(cancel))
        return NULL;
    ky_import_finish_unsampled(importer);
    KyTrace *trace = importer->trace;
    importer->trace = NULL;
    return trace;
}
