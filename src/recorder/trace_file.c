#include "recorder/trace_file.h"

#include "capture/checkpoint.h"
#include "etl/writer.h"
#include "recorder/cutoff.h"
#include "recorder/frame_watch.h"

/* Room for the next record's buffer, the end rundown's last one, and the other closing records. */
enum { SPARE_BYTES = 3 * KY_ETL_WRITER_BUFFER_BYTES };

/* A record of names can be as large as a buffer. */
enum { NAME_SPARE_BYTES = KY_ETL_WRITER_BUFFER_BYTES };

typedef struct {
    KySink sink;
    KyTraceFile *file;
    uint64_t refused_count;
} NameInlet;

struct KyTraceFile {
    KySink sink;
    NameInlet names;
    KyNamer *namer;
    uint64_t expected_name_bytes; /* without a namer */
    KyFrameWatch frames;
    KyEtlWriter *writer;
    const KyCollectorSet *set;
    char *_Atomic *last_note;
    const KyMachine *machine;
    KyCheckpoint checkpoint;
    KyArena scratch;
    KyTraceFileStatus status;
    int64_t cutoff_ticks;
    KyStrings notices;
};

/* The file's own records follow the latest that it took. */
static void emit(KyTraceFile *file, KyEvent event)
{
    event.time_ticks = file->status.end_ticks;
    ky_event_emit(ky_etl_writer_sink(file->writer), &event);
}

static void emit_in_header(KyTraceFile *file, KyEvent event)
{
    ky_event_emit(ky_etl_writer_header_sink(file->writer), &event);
}

uint64_t ky_trace_file_closing_bytes(const KyTraceFile *file)
{
    return file->checkpoint.rundown_bytes + SPARE_BYTES;
}

static uint64_t owed_name_bytes(const KyTraceFile *file)
{
    return file->namer ? ky_namer_owed_bytes(file->namer) + NAME_SPARE_BYTES
                       : file->expected_name_bytes;
}

uint64_t ky_trace_file_final_bytes(const KyTraceFile *file)
{
    return ky_etl_writer_size_bytes(file->writer) + owed_name_bytes(file) +
           ky_trace_file_closing_bytes(file);
}

/* The record may come again in the end rundown, and leave as much of a buffer empty. */
static bool is_full(const KyTraceFile *file, const KyRecord *record, uint64_t owed_bytes)
{
    const uint64_t needed_bytes = ky_etl_writer_size_bytes(file->writer) + owed_bytes +
                                  ky_trace_file_closing_bytes(file) +
                                  2 * (uint64_t)record->payload_bytes;
    return file->set->max_bytes > 0 && needed_bytes > file->set->max_bytes;
}

__attribute__((noinline)) static void follow(KyTraceFile *file, const KyRecord *record)
{
    const KyEventType type = ky_event_type(record);
    file->status.sample_count += type == KY_EVENT_SAMPLE;
    file->status.has_begun |= type == KY_EVENT_RUNDOWN_COMPLETE;
    if (type == KY_EVENT_UNKNOWN && file->namer)
        ky_frame_watch_add_record(&file->frames, record, &file->scratch, &file->checkpoint,
                                  ky_namer_taker(file->namer));
    if (type != KY_EVENT_LOSS && !ky_checkpoint_needs(type) &&
        !(file->namer && ky_frame_watch_needs(type)))
        return;

    KyEvent event;
    ky_event_decode(record, &file->scratch, &event);
    ky_checkpoint_apply(&file->checkpoint, &event);
    if (file->namer)
        ky_frame_watch_add(&file->frames, &event, &file->checkpoint, ky_namer_taker(file->namer));
    if (event.type == KY_EVENT_LOSS)
        file->status.lost_count += event.loss.count;
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyTraceFile *file = (KyTraceFile *)sink;
    ky_keep_notice(record, &file->notices, &file->scratch);
    if (file->status.stop_reason == KY_STOP_SIZE)
        return false;
    if (record->time_ticks > file->cutoff_ticks) {
        ky_keep_loss_before_cutoff(record, file->cutoff_ticks, sink, &file->scratch);
        return false;
    }
    if (file->names.refused_count > 0 ||
        (file->set->max_bytes > 0 && is_full(file, record, owed_name_bytes(file)))) {
        file->status.stop_reason = KY_STOP_SIZE;
        return false;
    }
    if (!ky_sink_put(ky_etl_writer_sink(file->writer), record))
        return false;
    file->status.end_ticks = KY_MAX(file->status.end_ticks, record->time_ticks);
    if (!ky_record_is_scheduling(record))
        follow(file, record);
    return true;
}

/* After one is refused all are, since a later one may refer to its texts. */
static bool put_name(KySink *sink, const KyRecord *record)
{
    NameInlet *inlet = (NameInlet *)sink;
    if (inlet->refused_count == 0 && !is_full(inlet->file, record, 0))
        return ky_sink_put(ky_etl_writer_sink(inlet->file->writer), record);
    inlet->refused_count++;
    return false;
}

static void write_identity(KyTraceFile *file, const char *note)
{
    emit_in_header(file, (KyEvent){.type = KY_EVENT_RECORDING,
                                   .recording = {KY_FORMAT_VERSION, KY_VERSION, file->set->name,
                                                 note, file->frames.own_pid}});
}

static void write_opening(KyTraceFile *file, const KyStrings *notices)
{
    write_identity(file, file->set->note);
    ky_machine_emit(file->machine, ky_etl_writer_sink(file->writer), file->status.end_ticks);
    for (size_t i = 0; i < notices->count; i++)
        emit(file, (KyEvent){.type = KY_EVENT_NOTICE, .notice = {notices->items[i]}});
}

KyTraceFile *ky_trace_file_open(const KyTraceFileOptions *options, KyError *error)
{
    const KyEtlWriterOptions writer_options = {.clock = options->clock,
                                               .processor_count = options->machine->processor_count,
                                               .megahertz = options->machine->megahertz,
                                               .replace = options->replace,
                                               .windows_version = options->machine->windows_version,
                                               .boot_filetime = options->machine->boot_filetime};
    KyNamer *namer = options->symbols ? ky_namer_start(options->symbols, error) : NULL;
    KyEtlWriter *writer = namer || !options->symbols
                              ? ky_etl_writer_open(options->path, &writer_options, error)
                              : NULL;
    if (!writer) {
        ky_namer_free(namer);
        return NULL;
    }

    KyTraceFile *file = KY_NEW(KyTraceFile);
    *file = (KyTraceFile){.sink = {.put = put},
                          .names = {{.put = put_name}, .file = file},
                          .frames = {.own_pid = options->own_pid},
                          .namer = namer,
                          .writer = writer,
                          .set = options->set,
                          .last_note = options->last_note,
                          .machine = options->machine,
                          .status = {.end_ticks = options->clock.origin_ticks},
                          .cutoff_ticks = KY_NEVER};
    write_opening(file, options->notices);
    ky_trace_file_flush(file);
    return file;
}

KySink *ky_trace_file_sink(KyTraceFile *file)
{
    return &file->sink;
}

KySink *ky_trace_file_name_sink(KyTraceFile *file)
{
    return &file->names.sink;
}

void ky_trace_file_expect_names(KyTraceFile *file, uint64_t bytes)
{
    file->expected_name_bytes = bytes + NAME_SPARE_BYTES;
}

KyTraceFileStatus ky_trace_file_status(const KyTraceFile *file)
{
    KyTraceFileStatus status = file->status;
    status.size_bytes = ky_etl_writer_size_bytes(file->writer);
    return status;
}

void ky_trace_file_take_notices(KyTraceFile *file, KyStrings *notices)
{
    ky_strings_move(&file->notices, notices);
}

void ky_trace_file_set_cutoff(KyTraceFile *file, int64_t cutoff_ticks)
{
    file->cutoff_ticks = cutoff_ticks;
}

void ky_trace_file_flush(KyTraceFile *file)
{
    KyError error;
    if (file->namer)
        ky_namer_emit(file->namer, &file->names.sink, file->status.end_ticks);
    if (!ky_etl_writer_flush(file->writer, &error))
        file->status.stop_reason = ky_stop_reason_of_failure(&error);
}

static void await_namer(KyTraceFile *file)
{
    ky_trace_file_flush(file); /* in case the wait is cut short */
    const size_t hurried_count =
        ky_namer_finish(file->namer, KY_SERVER_PATIENCE_SECONDS * KY_NS_PER_SECOND,
                        &file->names.sink, file->status.end_ticks);
    if (hurried_count > 0) {
        ky_strings_add(&file->notices,
                       "The symbol servers had not finished, so some modules have only the names "
                       "that are on this machine. Add the rest with 'kymo merge FILE --symbols "
                       "SERVER -o FILE --force'.");
    }
}

void ky_trace_file_finish_names(KyTraceFile *file)
{
    if (file->namer)
        await_namer(file);
    if (file->names.refused_count > 0) {
        emit(file, (KyEvent){.type = KY_EVENT_ANOMALY,
                             .anomaly = {KY_ANOMALY_UNSTORED_NAMES, file->names.refused_count}});
        ky_strings_add(&file->notices,
                       "Some function names did not fit in --max-size. While their programs are "
                       "still here, 'kymo merge FILE -o FILE --force' adds all but those of "
                       "generated code.");
    }
    char *warning = ky_truncation_warning(file->frames.truncated_count, file->frames.stack_count);
    if (warning)
        KY_ARRAY_PUSH(&file->notices, warning);
}

static void write_configuration(KyTraceFile *file)
{
    const KyMachine *machine = file->machine;
    emit(file, (KyEvent){.type = KY_EVENT_CPU_CONFIG,
                         .cpu_config = {machine->megahertz, machine->processor_count,
                                        (uint32_t)(machine->system.memory_bytes >> 20),
                                        machine->page_bytes, machine->system.host,
                                        machine->allocation_bytes}});
    for (size_t i = 0; i < machine->disks.count; i++) {
        const KyDiskInfo *disk = &machine->disks.items[i];
        emit(file, (KyEvent){.type = KY_EVENT_DISK_CONFIG,
                             .disk_config = {disk->number, disk->size_bytes, disk->model}});
    }
    for (size_t i = 0; i < machine->logical_disks.count; i++)
        emit(file, (KyEvent){.type = KY_EVENT_LOGICAL_DISK,
                             .logical_disk = &machine->logical_disks.items[i]});
}

static void write_closing(KyTraceFile *file)
{
    const KyCheckpoint *checkpoint = &file->checkpoint;
    const uint64_t late_count = ky_etl_writer_late_count(file->writer);
    if (late_count > 0)
        emit(file, (KyEvent){.type = KY_EVENT_ANOMALY, .anomaly = {"late_records", late_count}});
    write_configuration(file);

    KyEvent masks = {.type = KY_EVENT_GROUP_MASKS, .group_masks = checkpoint->masks};
    masks.group_masks.is_outgoing = true;
    emit(file, masks);
    ky_checkpoint_emit(checkpoint, KY_PHASE_RUNDOWN_END, ky_etl_writer_sink(file->writer),
                       &file->status.end_ticks);
    if (checkpoint->sampling.interval_ns > 0) {
        KyEvent sampling = {.type = KY_EVENT_SAMPLING, .sampling = checkpoint->sampling};
        sampling.sampling.is_end = true;
        emit(file, sampling);
    }
    ky_checkpoint_emit_file_names(checkpoint, KY_PHASE_RUNDOWN_END,
                                  ky_etl_writer_sink(file->writer), file->status.end_ticks);
    emit(file, (KyEvent){.type = KY_EVENT_GROUP_MASKS});
    emit(file, (KyEvent){.type = KY_EVENT_RUNDOWN_COMPLETE});

    const KyMachine *machine = file->machine;
    const KyBuildInfo stand_in = {machine->system.kernel, machine->system.os, 0};
    emit(file, (KyEvent){.type = KY_EVENT_BUILD_INFO,
                         .build_info = machine->build.product ? machine->build : stand_in});
}

bool ky_trace_file_close(KyTraceFile *file, int64_t stop_ticks, KyStopReason reason,
                         KyTraceFileStatus *status, KyError *error)
{
    ky_trace_file_flush(file);
    if (file->status.stop_reason == KY_STOP_NONE) {
        file->status.stop_reason = reason;
        stop_ticks = KY_MIN(stop_ticks, file->cutoff_ticks);
        file->status.end_ticks = KY_MAX(file->status.end_ticks, stop_ticks);
    }
    write_closing(file);
    ky_trace_file_flush(file);

    *status = ky_trace_file_status(file);
    const char *last_note = file->last_note ? *file->last_note : NULL;
    if (last_note)
        write_identity(file, last_note);
    if (ky_stop_reason_name(status->stop_reason)) {
        emit_in_header(file, (KyEvent){.type = KY_EVENT_SUMMARY,
                                       .summary = {ky_stop_reason_name(status->stop_reason)}});
    }
    const bool is_sound =
        ky_etl_writer_close(file->writer, status->end_ticks, status->lost_count, error);
    ky_namer_free(file->namer);
    ky_frame_watch_clear(&file->frames);
    ky_checkpoint_clear(&file->checkpoint);
    ky_arena_clear(&file->scratch);
    ky_strings_clear(&file->notices);
    free(file);
    return is_sound;
}
