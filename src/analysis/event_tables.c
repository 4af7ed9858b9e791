/* The tables `events` and `marks`. The own numbers of the first are texts: a provider, an event and
 * keywords for each shape of record, and then each row's fields if the query mentions them.
 */
#include <inttypes.h>

#include "analysis/derived.h"

enum {
    TIME,
    CPU,
    LABEL,
    PROVIDER = LABEL + KY_LABEL_COLUMN_COUNT,
    EVENT,
    ID,
    VERSION,
    LEVEL,
    OPCODE,
    KEYWORDS,
    FIELDS,
    STACK
};

static const KyColumn event_columns[] = {
    [TIME] = {.name = "time_ms", KY_COLUMN_TIME},
    [CPU] = {.name = "cpu", KY_COLUMN_INTEGER},
    [LABEL] = KY_LABEL_COLUMNS(""),
    [PROVIDER] = {.name = "provider", KY_COLUMN_TEXT},
    [EVENT] = {.name = "event", KY_COLUMN_TEXT},
    [ID] = {.name = "id", KY_COLUMN_INTEGER},
    [VERSION] = {.name = "version", KY_COLUMN_INTEGER},
    [LEVEL] = {.name = "level", KY_COLUMN_INTEGER},
    [OPCODE] = {.name = "opcode", KY_COLUMN_INTEGER},
    [KEYWORDS] = {.name = "keywords", KY_COLUMN_TEXT},
    [FIELDS] = {.name = "fields", KY_COLUMN_TEXT},
    [STACK] = {.name = "stack", KY_COLUMN_STACK},
};

enum { PROVIDER_TEXT, EVENT_TEXT, KEYWORDS_TEXT, TEXTS_PER_SHAPE };

/* The word that says whether there are fields. */
enum { HAS_FIELDS };

static KyCell read_shape(const KyTable *table, uint64_t place, size_t column)
{
    const KyTrace *trace = table->source;
    const size_t index = ky_record_store_shape(&trace->records, place);
    const KyRecord *shape = &trace->records.shapes.items[index];
    const uint32_t *texts = ((const KyDerived *)table->derived)->own + index * TEXTS_PER_SHAPE;
    const bool is_message = shape->kind == KY_RECORD_MESSAGE;
    switch (column) {
    case PROVIDER:
        return texts[PROVIDER_TEXT];
    case EVENT:
        return texts[EVENT_TEXT];
    case KEYWORDS:
        return ky_cell_from_known_text(texts[KEYWORDS_TEXT]);
    case ID:
        return shape->kind == KY_RECORD_EVENT || is_message ? shape->id : KY_NULL;
    case VERSION:
        return is_message ? KY_NULL : shape->version;
    case LEVEL:
        return shape->kind == KY_RECORD_KERNEL || is_message ? KY_NULL : shape->level;
    default:
        return is_message ? KY_NULL : shape->opcode;
    }
}

static KyCell read_event(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const KyDerived *derived = table->derived;
    const KyTraceEvent *event = &trace->events.items[row];
    switch (column) {
    case TIME:
        return event->span.from_ns;
    case CPU:
        return (KyCell)event->cpu;
    case FIELDS:
        return derived->words[HAS_FIELDS]
                   ? derived->own[trace->records.shapes.count * TEXTS_PER_SHAPE + row]
                   : KY_NULL;
    case STACK:
        return ky_stack_cell(table, event->span.stack);
    default:
        return column < PROVIDER ? ky_label_cell(trace, event->span.label, column - LABEL)
                                 : read_shape(table, event->place, column);
    }
}

static void open_events(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    const size_t shape_count = trace->records.shapes.count;
    const bool has_fields = ky_query_mentions(opening->query, opening->kind->lazy_column);
    const size_t described_count = has_fields ? trace->events.count : 0;
    KyDerived *derived = ky_derive_rows(table, opening, KY_ROWS_EVENTS,
                                        shape_count * TEXTS_PER_SHAPE + described_count);
    derived->words[HAS_FIELDS] = has_fields;
    uint32_t *texts = derived->own;
    KyDescription description = {0};
    KyText text = {0};
    for (size_t i = 0; i < shape_count; i++, texts += TEXTS_PER_SHAPE) {
        const KyRecord *shape = &trace->records.shapes.items[i];
        ky_record_name(trace->schemas, shape, &description);
        ky_text_reset(&text);
        if (shape->kind == KY_RECORD_EVENT)
            ky_text_printf(&text, "0x%" PRIx64, shape->keyword);
        texts[PROVIDER_TEXT] = ky_texts_add(&table->texts, description.provider);
        texts[EVENT_TEXT] = ky_texts_add(&table->texts, description.event);
        texts[KEYWORDS_TEXT] = ky_texts_add(&table->texts, ky_text_string(&text));
    }
    for (size_t i = 0; i < described_count && !ky_cancel_requested(opening->cancel); i++) {
        const KyRecord record = ky_record_store_get(&trace->records, trace->events.items[i].place);
        ky_record_describe(trace->schemas, &record, &description);
        ky_text_reset(&text);
        ky_description_join(&description, &text);
        texts[i] = ky_texts_add(&table->texts, ky_text_string(&text));
    }
    ky_text_clear(&text);
    ky_description_clear(&description);
}

KY_DEFINE_BATCH_READER(read_event, KY_COUNT_OF(event_columns))

const KyTableKind ky_events_table = {
    {"events", "Each event of any provider, and the kernel's that no other table has",
     event_columns, KY_COUNT_OF(event_columns), TIME, TIME, read_event},
    .read_batch = read_event_batch,
    .open = open_events,
    .rows = KY_ROWS_EVENTS,
    .subjects = KY_SUBJECT_EVENTS,
    .name_columns = ky_stack_column,
    .lazy_column = "fields",
};

static const KyColumn mark_columns[] = {
    [TIME] = {.name = "time_ms", KY_COLUMN_TIME},
    {.name = "text", KY_COLUMN_TEXT},
};

static KyCell read_mark(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceMark *mark = &((const KyTrace *)table->source)->marks.items[row];
    return column == TIME ? mark->time_ns : mark->text;
}

static bool has_marks(const KyTrace *trace)
{
    return trace->marks.count > 0;
}

static void open_marks(KyTable *table, const KyOpening *opening)
{
    table->row_count = (uint32_t)opening->trace->marks.count;
}

const KyTableKind ky_marks_table = {
    {"marks", "Each moment that was marked while recording", mark_columns,
     KY_COUNT_OF(mark_columns), TIME, TIME, read_mark},
    .open = open_marks,
    .has_rows = has_marks,
};
