#include "base/number.h"
#include "collectors/linux/perf_translator_private.h"
#include "collectors/linux/process_poll.h"
#include "collectors/linux/rundown.h"

static const char *const anomaly_names[KY_PERF_ANOMALY_COUNT] = {
    "command_lines_missed",   "late_records",        "sampling_throttled",
    "threads_found_late",     "privileged_programs", "suspends",
    "buffers_full_at_end",    "files_unnamed",       "network_ends_unknown",
    "disk_completions_missed"};

KyPerfTranslator *ky_perf_translator_new(const KyPerfTranslatorOptions *options)
{
    const size_t processor_count = options->cpus->items[options->cpus->count - 1] + 1u;
    KyPerfTranslator *translator = KY_NEW(KyPerfTranslator);
    translator->options = *options;
    ky_process_watch_init(&translator->watch);
    KyMappedFiles *files = options->request->mapped_files;
    if (!files)
        files = translator->own_files = ky_mapped_files_new();
    ky_image_files_init(&translator->image_files, options->procfs, files);
    translator->tasks.helper = translator->image_files.helper = options->helper;
    translator->tasks.image_files = &translator->image_files;
    translator->tasks.unwinder = options->has_stack_copies ? ky_unwinder_new(files) : NULL;
    translator->processors = ky_alloc(processor_count, sizeof(KyPerfProcessor));
    for (size_t cpu = 0; cpu < processor_count; cpu++)
        translator->processors[cpu].running_tid = KY_ID_UNKNOWN;
    translator->processor_count = processor_count;
    ky_perf_profiles_init(translator);
    translator->asks_for_ids = options->tracepoints && options->access->is_in_namespace &&
                               !ky_perf_translator_looks_at_all(translator);
    return translator;
}

void ky_perf_translator_free(KyPerfTranslator *translator)
{
    if (!translator)
        return;
    ky_perf_drop_held_stacks(translator);
    ky_perf_profiles_clear(translator);
    KY_ARRAY_CLEAR(&translator->mended_stack);
    ky_map_clear(&translator->local_tids);
    ky_process_watch_clear(&translator->watch);
    ky_task_table_clear(&translator->tasks);
    ky_unwinder_free(translator->tasks.unwinder);
    ky_image_files_clear(&translator->image_files);
    ky_mapped_files_free(translator->own_files);
    free(translator->processors);
    free(translator);
}

void ky_perf_translator_begin(KyPerfTranslator *translator, KySink *sink, int64_t start_ticks)
{
    const KyPerfTranslatorOptions *options = &translator->options;
    const KyEventAccess *access = options->access;
    const bool is_tracing = access->scope != KY_SCOPE_NOTHING;
    const uint32_t frequency_hz = is_tracing ? options->request->frequency_hz : 0;
    translator->tasks.sink = sink;
    translator->tasks.time_ticks = translator->start_ticks = start_ticks;

    const uint32_t activity =
        (frequency_hz > 0 ? KY_MASK1_SAMPLES : 0u) | (access->has_wake_ups ? KY_MASK1_READY : 0u) |
        (is_tracing && options->request->wants_switches ? KY_MASK1_SWITCHES : 0u);
    KyGroupMasks masks = {.masks = {KY_MASK0_PROCESS | KY_MASK0_THREAD | KY_MASK0_IMAGE, activity}};
    ky_perf_profiles_add_masks(translator, &masks);
    ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_GROUP_MASKS, .group_masks = masks});
    if (access->scope != KY_SCOPE_MACHINE) {
        ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_COVERAGE,
                                            .coverage = {false, access->has_kernel_mode}});
    }
    ky_rundown_all(&translator->tasks, options->procfs, options->cpus, access);
    translator->rundown_key = translator->tasks.last_key;
    if (frequency_hz > 0) {
        ky_perf_emit(translator,
                     &(KyEvent){.type = KY_EVENT_SAMPLING,
                                .sampling.interval_ns = KY_NS_PER_SECOND / frequency_hz});
    }
    ky_perf_profiles_begin(translator);
    ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_RUNDOWN_COMPLETE});
}

uint64_t ky_perf_translator_read_commands(KyPerfTranslator *translator)
{
    return ky_process_watch_read(&translator->watch, translator->options.procfs);
}

static void add_exit(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    KyTaskTable *tasks = &translator->tasks;
    const bool is_machine_wide = translator->options.access->scope == KY_SCOPE_MACHINE;

    /* The exec of a setuid program strips a task of its own events, and that is reported as an
     * exit. Unlike a real one, it comes before the program is mapped. */
    if (ky_task_table_end_exec(tasks, record->pid)) {
        translator->anomaly_counts[KY_PERF_PRIVILEGED_PROGRAMS] += !is_machine_wide;
    } else {
        const bool is_last = ky_task_table_is_last_thread(tasks, record->tid);
        if (is_last)
            ky_perf_profiles_change(translator, KY_PROCESS_ENDED, record->pid, 0);
        ky_task_table_exit(tasks, record->pid, record->tid,
                           is_last ? ky_process_watch_take_exit_code(&translator->watch,
                                                                     translator->options.procfs,
                                                                     record->pid)
                                   : KY_EXIT_CODE_UNKNOWN);
    }

    /* A thread's own events end here, before it leaves the processor. */
    if (!is_machine_wide && ky_perf_processor(translator)->running_tid == record->tid)
        ky_perf_emit_plain_switch(translator, record->tid, 0, false);
}

static void add_name(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    KyTaskTable *tasks = &translator->tasks;
    if (!(record->misc & PERF_RECORD_MISC_COMM_EXEC)) {
        ky_perf_introduce(translator, record->pid, record->tid);
        ky_task_table_rename(tasks, record->tid, record->name);
        return;
    }
    if (!ky_map_find(&tasks->alive.processes, record->pid))
        ky_rundown_thread(tasks, translator->options.procfs, KY_PHASE_START, record->pid,
                          record->tid);
    char *command = ky_process_watch_take_command(&translator->watch, record);
    translator->anomaly_counts[KY_PERF_COMMANDS_MISSED] += !command;
    ky_task_table_exec(tasks, record->pid, record->name, command ? command : "");
    ky_perf_profiles_change(translator, KY_PROCESS_REPLACED, record->pid, 0);
    free(command);
}

static void add_mapping(KyPerfTranslator *translator, const KyPerfRecord *record)
{
    ky_perf_introduce(translator, record->pid, record->tid);
    const KyAliveProcess *process = ky_map_get(&translator->tasks.alive.processes, record->pid);
    const KyCodeRange code =
        ky_image_files_take(&translator->image_files, record, process ? process->parent_pid : 0);
    ky_task_table_map(&translator->tasks, record->pid, &code);
}

__attribute__((noinline)) static void add_lifetime(KyPerfTranslator *translator,
                                                   const KyPerfRecord *record)
{
    KyTaskTable *tasks = &translator->tasks;
    if (record->type == PERF_RECORD_EXIT)
        ky_perf_processor(translator)->last_exited_tid =
            ky_perf_is_real(record->tid) ? record->tid : 0;
    if (!ky_perf_is_real(record->pid) || !ky_perf_is_real(record->tid))
        return;

    if (record->type == PERF_RECORD_EXIT) {
        add_exit(translator, record);
    } else if (record->type == PERF_RECORD_COMM) {
        add_name(translator, record);
    } else if (record->type == PERF_RECORD_MMAP2) {
        add_mapping(translator, record);
    } else if (!ky_task_table_fork(tasks, record->pid, record->tid, record->other.pid,
                                   record->other.tid)) {
        ky_rundown_thread(tasks, translator->options.procfs, KY_PHASE_START, record->pid,
                          record->tid);
    }
    if (record->type == PERF_RECORD_FORK && record->pid == record->tid)
        ky_perf_profiles_change(translator, KY_PROCESS_FORKED, record->pid, record->other.pid);
}

static void move_to(KyPerfTranslator *translator, uint16_t cpu, int64_t time_ticks)
{
    translator->tasks.cpu = cpu;
    translator->tasks.time_ticks = KY_MAX(translator->tasks.time_ticks, time_ticks);
}

void ky_perf_translator_add(KyPerfTranslator *translator, const KyPerfRecord *record, uint16_t cpu,
                            int64_t time_ticks)
{
    const bool is_early = time_ticks < translator->start_ticks;
    translator->anomaly_counts[KY_PERF_LATE_RECORDS] +=
        !is_early && time_ticks < translator->promised_ticks;
    move_to(translator, cpu, time_ticks);
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        if (!is_early && !(translator->profiles && ky_perf_profiles_add(translator, record)))
            ky_perf_add_activity(translator, record);
        break;
    case PERF_RECORD_MMAP:
        ky_perf_profiles_add(translator, record);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_COMM:
    case PERF_RECORD_MMAP2:
        add_lifetime(translator, record);
        break;
    case PERF_RECORD_THROTTLE:
        /* With its tick stopped, an idle processor is throttled all the time, at no cost. */
        translator->anomaly_counts[KY_PERF_THROTTLES] += record->tid != 0;
        break;
    default:
        break;
    }
}

void ky_perf_translator_add_loss(KyPerfTranslator *translator, KyLoss loss, uint16_t cpu,
                                 int64_t time_ticks)
{
    move_to(translator, cpu, time_ticks);
    ky_perf_processor(translator)->running_tid = KY_ID_UNKNOWN;
    ky_perf_drop_held_stacks(translator);
    ky_perf_profiles_lose(translator);
    loss.since_ticks = KY_MAX(loss.since_ticks, translator->start_ticks);
    ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_LOSS, .loss = loss});
}

void ky_perf_translator_tell(KyPerfTranslator *translator, const char *notice)
{
    ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_NOTICE, .notice = {notice}});
}

void ky_perf_translator_count(KyPerfTranslator *translator, KyPerfAnomaly anomaly)
{
    translator->anomaly_counts[anomaly]++;
}

void ky_perf_translator_advance(KyPerfTranslator *translator, int64_t time_ticks)
{
    move_to(translator, 0, time_ticks);
    if (translator->options.access->scope == KY_SCOPE_NOTHING)
        ky_process_poll(&translator->tasks, &translator->watch, translator->options.procfs,
                        translator->rundown_key);
    for (int anomaly = 0; anomaly < KY_PERF_ANOMALY_COUNT; anomaly++) {
        const KyAnomaly counted = {anomaly_names[anomaly], translator->anomaly_counts[anomaly]};
        if (counted.count > 0)
            ky_perf_emit(translator, &(KyEvent){.type = KY_EVENT_ANOMALY, .anomaly = counted});
        translator->anomaly_counts[anomaly] = 0;
    }
    ky_image_files_forget_listed(&translator->image_files);
    ky_task_table_tidy(&translator->tasks);
    translator->promised_ticks = KY_MAX(translator->promised_ticks, time_ticks);
    ky_sink_promise(translator->tasks.sink, translator->tasks.time_ticks);
}
