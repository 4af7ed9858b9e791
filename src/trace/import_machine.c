/* Interrupts, the processors' power, marks, and the events that no other part takes. */
#include "trace/import.h"

enum { MAX_PROCESSORS = 2048 };

void ky_import_interrupt_name(KyImporter *importer, const KyInterruptName *event)
{
    ky_map_insert(&importer->interrupt_names, event->key)->number =
        (uint64_t)KY_MIN(event->kind, UINT8_MAX) << 32 | ky_import_text(importer, event->name);
}

void ky_import_interrupt(KyImporter *importer, uint16_t cpu, const KyInterrupt *event)
{
    if (!ky_import_meets(importer, KY_SUBJECT_INTERRUPTS))
        return;
    const int64_t from_ns = KY_MIN(ky_import_time(importer, event->start_ticks), importer->now_ns);
    if (!ky_import_wants(importer, KY_SUBJECT_INTERRUPTS, from_ns, importer->now_ns))
        return;
    KyTraceInterrupt row = {
        {from_ns, importer->now_ns, KY_NONE, KY_NONE}, 0, cpu, event->vector, (uint8_t)event->kind};
    const KyMapEntry *named = ky_map_find(&importer->interrupt_names, event->routine);
    if (named) {
        row.name = (uint32_t)named->number;
        row.kind = (uint8_t)(named->number >> 32);
    } else {
        row.span.stack = ky_import_raw_stack(importer, &event->routine, 1);
    }
    ky_import_add_row(importer, KY_ROWS_INTERRUPTS, &row);
}

/* Ends the processor's row, and starts another unless the value is KY_NONE. */
static void set_level(KyImporter *importer, KyTraceRowKind kind, uint32_t cpu, uint32_t value)
{
    if (cpu >= MAX_PROCESSORS)
        return;
    KyOpenLevels *open = kind == KY_ROWS_IDLE ? &importer->idle_rows : &importer->frequency_rows;
    while (open->count <= cpu)
        KY_ARRAY_PUSH(open, KY_NONE);
    uint32_t *row = &open->items[cpu];
    if (*row != KY_NONE && kind == KY_ROWS_FREQUENCY &&
        importer->trace->frequencies.items[*row].value == value)
        return;
    ky_import_end_row(importer, kind, *row, importer->now_ns);
    const KyTraceLevel level = {{importer->now_ns, importer->now_ns, KY_NONE, KY_NONE}, cpu, value};
    *row = value == KY_NONE || importer->now_ns >= ky_import_scope(importer)->to_ns
               ? KY_NONE
               : ky_import_add_row(importer, kind, &level);
}

void ky_import_idle_state(KyImporter *importer, const KyIdleState *event)
{
    if (!ky_import_meets(importer, KY_SUBJECT_IDLE))
        return;
    uint32_t name = KY_NONE;
    if (event->state != KY_IDLE_AWAKE) {
        char *numbered = *event->name ? NULL : ky_strdup_printf("State %u", (unsigned)event->state);
        name = ky_import_text(importer, numbered ? numbered : event->name);
        free(numbered);
    }
    set_level(importer, KY_ROWS_IDLE, event->cpu, name);
}

void ky_import_frequency(KyImporter *importer, const KyFrequency *event)
{
    if (!ky_import_meets(importer, KY_SUBJECT_FREQUENCY) || event->first_cpu >= MAX_PROCESSORS)
        return;
    for (uint32_t bit = 0; bit < 64; bit++) {
        if (event->cpu_mask >> bit & 1)
            set_level(importer, KY_ROWS_FREQUENCY, event->first_cpu + bit, event->kilohertz);
    }
}

static void end_levels(KyImporter *importer, KyTraceRowKind kind, KyOpenLevels *open, uint32_t cpu,
                       int64_t until_ns)
{
    for (size_t i = 0; i < open->count; i++) {
        if (cpu == KY_NONE || cpu == i) {
            ky_import_end_row(importer, kind, open->items[i], until_ns);
            open->items[i] = KY_NONE;
        }
    }
}

/* A frequency may not be told again for long, so only a gap between traces ends it. */
void ky_import_cut_levels(KyImporter *importer, const KyTraceLoss *loss)
{
    end_levels(importer, KY_ROWS_IDLE, &importer->idle_rows, loss->cpu, loss->from_ns);
    if (loss->cause == KY_LOSS_GAP)
        end_levels(importer, KY_ROWS_FREQUENCY, &importer->frequency_rows, KY_NONE, loss->from_ns);
}

void ky_import_mark(KyImporter *importer, const KyMark *event)
{
    KY_ARRAY_PUSH(&importer->trace->marks,
                  (KyTraceMark){importer->now_ns, ky_import_text(importer, event->text)});
}

static void keep_only_frames(KyImporter *importer, const KyRecord *record)
{
    const KyRecordStack stack = ky_record_stack(record, &importer->scratch);
    if (stack.frame_count > 0) {
        KY_ARRAY_PUSH(&importer->loose_stacks,
                      (KyLooseStack){
                          importer->now_ns, ky_import_label_for(importer, record->pid, record->tid),
                          ky_import_raw_stack(importer, stack.frames, stack.frame_count)});
    }
}

void ky_import_other_event(KyImporter *importer, const KyRecord *record)
{
    KyTrace *trace = importer->trace;
    if (importer->keeps_all_frames)
        keep_only_frames(importer, record);
    if (!ky_import_meets(importer, KY_SUBJECT_EVENTS))
        return;

    /* Merging writes schemas as classic records, and a program as events of its own. */
    const bool is_schema = ky_schemas_add(trace->schemas, record);
    if ((is_schema && record->kind != KY_RECORD_EVENT) ||
        !ky_scope_overlaps(ky_import_scope(importer), importer->now_ns, importer->now_ns))
        return;
    const KyRecordStack stack = ky_record_stack(record, &importer->scratch);
    const KyTraceEvent event = {{importer->now_ns, importer->now_ns,
                                 ky_import_label_for(importer, record->pid, record->tid),
                                 ky_import_raw_stack(importer, stack.frames, stack.frame_count)},
                                ky_record_store_add(&trace->records, record) &
                                    ((UINT64_C(1) << 48) - 1),
                                record->cpu};
    const uint32_t row = ky_import_add_row(importer, KY_ROWS_EVENTS, &event);
    if (stack.frame_count == 0 || ky_address_is_kernels(stack.frames[stack.frame_count - 1]))
        ky_import_expect_stack(importer, KY_ROWS_EVENTS, row, record->cpu, record->tid);
}

void ky_import_finish_machine(KyImporter *importer)
{
    KyTrace *trace = importer->trace;
    ky_import_cut_levels(importer, &(KyTraceLoss){.from_ns = trace->summary.duration_ns,
                                                  .cpu = KY_NONE,
                                                  .cause = KY_LOSS_GAP});
    trace->stats[KY_STAT_DAMAGED_SCHEMAS] = ky_schemas_finish(trace->schemas);
}
