/* The tables `virtual-memory` and `heap`. */
#include "analysis/derived.h"

enum { ADDRESS = KY_SPAN_COLUMN_COUNT, STACK, BYTES, OUTSTANDING, TYPE, OWN };

/* clang-format off */
#define ALLOCATION_COLUMNS                                      \
    KY_SPAN_COLUMNS("freed_ms"),                                \
    {.name = "address", KY_COLUMN_ADDRESS},                     \
    {.name = "stack", KY_COLUMN_STACK},                         \
    {.name = "bytes", KY_COLUMN_BYTES, KY_AGGREGATE_SUM},       \
    {.name = "outstanding", KY_COLUMN_BYTES, KY_AGGREGATE_SUM}, \
    {.name = "type", KY_COLUMN_TEXT}
/* clang-format on */

/* Allocated and freed, each inside or outside the range. */
enum { ALLOCATED_OUTSIDE = 2, FREED_OUTSIDE = 1, FREED_BY = 4 };

static const char *const words[] = {
    "AIFI",
    "AIFO",
    "AOFI",
    "AOFO",
    [FREED_BY + KY_FREED_BY_CALL] = "call",
    [FREED_BY + KY_FREED_BY_EXIT] = "exit",
    [FREED_BY + KY_FREED_BY_EXEC] = "exec",
};

static KyCell read_allocation(const KyTable *table, const KyTraceAllocation *row, size_t column)
{
    const KyDerived *derived = table->derived;
    const bool is_held = row->span.to_ns == KY_NULL || row->span.to_ns >= derived->to_ns;
    switch (column) {
    case ADDRESS:
        return (KyCell)row->address;
    case STACK:
        return ky_stack_cell(table, row->span.stack);
    case BYTES:
        return (KyCell)row->bytes;
    case OUTSTANDING:
        return is_held ? (KyCell)row->bytes : 0;
    case TYPE:
        return derived->words[(row->span.from_ns < derived->from_ns ? ALLOCATED_OUTSIDE : 0) +
                              (is_held ? FREED_OUTSIDE : 0)];
    default:
        return ky_span_cell(table->source, &row->span, column);
    }
}

static void open_allocations(KyTable *table, const KyOpening *opening)
{
    KyDerived *derived = ky_derive_rows(table, opening, opening->kind->rows, 0);
    for (size_t i = 0; i < KY_COUNT_OF(words); i++)
        derived->words[i] = ky_texts_add(&table->texts, words[i]);
}

static const KyColumn commit_columns[] = {
    ALLOCATION_COLUMNS, [OWN] = {.name = "freed_by", KY_COLUMN_TEXT}};

static KyCell read_commit(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceAllocation *commit = &((const KyTrace *)table->source)->commits.items[row];
    if (column != OWN)
        return read_allocation(table, commit, column);
    return commit->span.to_ns == KY_NULL ? KY_NULL
                                         : ky_word_cell(table, FREED_BY + (size_t)commit->freed_by);
}

KY_DEFINE_BATCH_READER(read_commit, KY_COUNT_OF(commit_columns))

const KyTableKind ky_virtual_memory_table = {
    {"virtual-memory",
     "Each range of memory that a process committed or mapped, until it was freed", commit_columns,
     KY_COUNT_OF(commit_columns), KY_SPAN_TIME, KY_SPAN_END, read_commit},
    .read_batch = read_commit_batch,
    .open = open_allocations,
    .rows = KY_ROWS_VIRTUAL_MEMORY,
    .subjects = KY_SUBJECT_VIRTUAL_MEMORY,
    .name_columns = ky_stack_column,
    .depends_on_range = true,
};

static const KyColumn block_columns[] = {
    ALLOCATION_COLUMNS, [OWN] = {.name = "heap", KY_COLUMN_ADDRESS}};

static KyCell read_block(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceAllocation *block = &((const KyTrace *)table->source)->heap_blocks.items[row];
    if (column != OWN)
        return read_allocation(table, block, column);
    return block->heap == 0 ? KY_NULL : (KyCell)block->heap;
}

KY_DEFINE_BATCH_READER(read_block, KY_COUNT_OF(block_columns))

const KyTableKind ky_heap_table = {
    {"heap", "Each block that a process took from a heap, until it was freed", block_columns,
     KY_COUNT_OF(block_columns), KY_SPAN_TIME, KY_SPAN_END, read_block},
    .read_batch = read_block_batch,
    .open = open_allocations,
    .rows = KY_ROWS_HEAP,
    .subjects = KY_SUBJECT_HEAP,
    .name_columns = ky_stack_column,
    .depends_on_range = true,
};
