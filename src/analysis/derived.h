/* What tables of events have in common, private to this folder: labels, words and named stacks.
 *
 * Rows group by what frames are called, and two frames can have one name. So a table has stacks of
 * names of its own, and its derived block leads to them from the trace's.
 */
#pragma once

#include "analysis/tables.h"
#include "table/batch.h"

enum { KY_MAX_WORDS = 72 };

typedef struct {
    int64_t from_ns, to_ns;       /* the query's */
    uint32_t words[KY_MAX_WORDS]; /* texts, for the table's own use */
    uint32_t *own;                /* and numbers */
    KyPlace *places;              /* each frame's innermost, if the table has names */
    uint32_t *twins;              /* each stack's, once it is named */
} KyDerived;

/* Gives the table its derived block. */
KyDerived *ky_derive(KyTable *table, const KyOpening *opening, size_t own_count);

/* Mark each stack that a row has, which may be KY_NONE, and then name them all at once. */
void ky_derived_mark(KyDerived *derived, uint32_t stack);
void ky_derived_name(KyTable *table, const KyOpening *opening);

/* All of that for a table with a row for each of the trace's of this kind. */
KyDerived *ky_derive_rows(KyTable *table, const KyOpening *opening, KyTraceRowKind kind,
                          size_t own_count);

static inline KyCell ky_stack_cell(const KyTable *table, uint32_t stack)
{
    return stack == KY_NONE ? KY_NULL : (KyCell)((const KyDerived *)table->derived)->twins[stack];
}

static inline KyCell ky_word_cell(const KyTable *table, size_t word)
{
    return word < KY_MAX_WORDS
               ? ky_cell_from_known_text(((const KyDerived *)table->derived)->words[word])
               : KY_NULL;
}

/* The frame may be KY_NONE. */
KyCell ky_module_cell(const KyTrace *trace, uint32_t frame);

enum { KY_LABEL_PID, KY_LABEL_TID, KY_LABEL_PROCESS, KY_LABEL_THREAD, KY_LABEL_COLUMN_COUNT };

/* clang-format off */
#define KY_LABEL_COLUMNS(prefix)                 \
    {.name = prefix "pid", KY_COLUMN_INTEGER},   \
    {.name = prefix "tid", KY_COLUMN_INTEGER},   \
    {.name = prefix "process", KY_COLUMN_TEXT},  \
    {.name = prefix "thread", KY_COLUMN_TEXT}
/* clang-format on */

/* The label may be KY_NONE. */
static inline KyCell ky_label_cell(const KyTrace *trace, uint32_t label_id, size_t column)
{
    if (label_id == KY_NONE)
        return KY_NULL;
    const KyTraceLabel *label = &trace->labels.items[label_id];
    switch (column) {
    case KY_LABEL_PID:
        return ky_cell_from_id(label->pid);
    case KY_LABEL_TID:
        return ky_cell_from_id(label->tid);
    case KY_LABEL_PROCESS:
        return label->process_name;
    default:
        return label->thread_name;
    }
}

/* The columns that begin a table whose rows last a while and have an owner. */
enum {
    KY_SPAN_TIME,
    KY_SPAN_END,
    KY_SPAN_LABEL,
    KY_SPAN_COLUMN_COUNT = KY_SPAN_LABEL + KY_LABEL_COLUMN_COUNT
};

/* clang-format off */
#define KY_SPAN_COLUMNS(end_name)                           \
    {.name = "time_ms", KY_COLUMN_TIME},                    \
    {.name = (end_name), KY_COLUMN_TIME, KY_AGGREGATE_MAX}, \
    KY_LABEL_COLUMNS("")
/* clang-format on */

static inline KyCell ky_span_cell(const KyTrace *trace, const KyTraceSpan *span, size_t column)
{
    return column == KY_SPAN_TIME  ? span->from_ns
           : column == KY_SPAN_END ? span->to_ns
                                   : ky_label_cell(trace, span->label, column - KY_SPAN_LABEL);
}

extern const char *const ky_stack_column[]; /* as `name_columns`, for a table with just "stack" */
