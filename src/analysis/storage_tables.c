/* The tables `disk`, `files` and `faults`. */
#include "analysis/derived.h"
#include "event/io_events.h"

/* The columns that follow the span's in all three. */
enum { PATH = KY_SPAN_COLUMN_COUNT, OFFSET, BYTES, LATENCY, STACK, OWN };

/* clang-format off */
#define TRANSFER_COLUMNS                                             \
    KY_SPAN_COLUMNS("end_ms"),                                       \
    {.name = "path", KY_COLUMN_TEXT},                                \
    {.name = "offset", KY_COLUMN_INTEGER},                           \
    {.name = "bytes", KY_COLUMN_BYTES, KY_AGGREGATE_SUM},            \
    {"latency_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "time_ms"}, \
    {.name = "stack", KY_COLUMN_STACK}
/* clang-format on */

static KyCell read_transfer(const KyTable *table, const KyTraceSpan *span, uint32_t path,
                            uint64_t offset_bytes, uint32_t bytes, size_t column)
{
    switch (column) {
    case PATH:
        return ky_cell_from_known_text(path);
    case OFFSET:
        return offset_bytes > INT64_MAX ? KY_NULL : (KyCell)offset_bytes;
    case BYTES:
        return bytes;
    case LATENCY:
        return span->to_ns - span->from_ns;
    case STACK:
        return ky_stack_cell(table, span->stack);
    default:
        return ky_span_cell(table->source, span, column);
    }
}

enum { DISK = OWN, DISK_OP };

static const KyColumn disk_columns[] = {
    TRANSFER_COLUMNS,
    [DISK] = {.name = "disk", KY_COLUMN_INTEGER},
    [DISK_OP] = {.name = "op", KY_COLUMN_TEXT},
};

static KyCell read_disk(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceDiskIo *io = &((const KyTrace *)table->source)->disk_ios.items[row];
    if (column >= OWN)
        return column == DISK ? io->disk : ky_word_cell(table, io->op);
    return read_transfer(table, &io->span, io->path,
                         io->op == KY_DISK_FLUSH ? KY_OFFSET_UNKNOWN : io->offset_bytes, io->bytes,
                         column);
}

static void open_disk(KyTable *table, const KyOpening *opening)
{
    KyDerived *derived = ky_derive_rows(table, opening, KY_ROWS_DISK, 0);
    derived->words[KY_DISK_READ] = ky_texts_add(&table->texts, "read");
    derived->words[KY_DISK_WRITE] = ky_texts_add(&table->texts, "write");
    derived->words[KY_DISK_FLUSH] = ky_texts_add(&table->texts, "flush");
}

KY_DEFINE_BATCH_READER(read_disk, KY_COUNT_OF(disk_columns))

const KyTableKind ky_disk_table = {
    {"disk", "Each request that a disk completed", disk_columns, KY_COUNT_OF(disk_columns),
     KY_SPAN_TIME, KY_SPAN_END, read_disk},
    .read_batch = read_disk_batch,
    .open = open_disk,
    .rows = KY_ROWS_DISK,
    .subjects = KY_SUBJECT_DISK,
    .name_columns = ky_stack_column,
};

enum { FILE_OP = OWN, RESULT };

static const KyColumn file_columns[] = {
    TRANSFER_COLUMNS,
    [FILE_OP] = {.name = "op", KY_COLUMN_TEXT},
    [RESULT] = {.name = "result", KY_COLUMN_TEXT},
};

static KyCell read_file(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceFileIo *io = &((const KyTrace *)table->source)->file_ios.items[row];
    if (!io->has_end && (column == LATENCY || column == RESULT))
        return KY_NULL;
    if (column >= OWN)
        return column == FILE_OP ? ky_word_cell(table, io->op) : io->result;
    return read_transfer(table, &io->span, io->path, io->offset_bytes, io->bytes, column);
}

static void open_files(KyTable *table, const KyOpening *opening)
{
    KyDerived *derived = ky_derive_rows(table, opening, KY_ROWS_FILES, 0);
    for (uint32_t op = 0; op < KY_MAX_WORDS; op++)
        derived->words[op] = ky_texts_add(&table->texts, ky_file_op_name(op));
}

KY_DEFINE_BATCH_READER(read_file, KY_COUNT_OF(file_columns))

const KyTableKind ky_files_table = {
    {"files", "Each operation on a file, whether or not it reached a disk", file_columns,
     KY_COUNT_OF(file_columns), KY_SPAN_TIME, KY_SPAN_END, read_file},
    .read_batch = read_file_batch,
    .open = open_files,
    .rows = KY_ROWS_FILES,
    .subjects = KY_SUBJECT_FILES,
    .name_columns = ky_stack_column,
};

enum { ADDRESS = OWN };

static const KyColumn fault_columns[] = {
    TRANSFER_COLUMNS,
    [ADDRESS] = {.name = "address", KY_COLUMN_ADDRESS},
};

static KyCell read_fault(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceFault *fault = &((const KyTrace *)table->source)->faults.items[row];
    return column == ADDRESS ? (KyCell)fault->address
                             : read_transfer(table, &fault->span, fault->path, fault->offset_bytes,
                                             fault->bytes, column);
}

KY_DEFINE_BATCH_READER(read_fault, KY_COUNT_OF(fault_columns))

const KyTableKind ky_faults_table = {
    {"faults", "Each page fault that had to read a disk", fault_columns, KY_COUNT_OF(fault_columns),
     KY_SPAN_TIME, KY_SPAN_END, read_fault},
    .read_batch = read_fault_batch,
    .rows = KY_ROWS_FAULTS,
    .subjects = KY_SUBJECT_FAULTS,
    .name_columns = ky_stack_column,
};
