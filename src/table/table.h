/* A table: typed columns of 64-bit cells.
 *
 * A table is a view. It reads each cell from the rows that its source already has, so opening one
 * on millions of events copies none of them. It never changes, and any thread may read it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"
#include "table/pool.h"
#include "table/query.h"

typedef int64_t KyCell;

/* No value, in a column of any type. It is not zero. */
#define KY_NULL INT64_MIN

typedef enum {
    KY_COLUMN_INTEGER,
    KY_COLUMN_BYTES,
    KY_COLUMN_ADDRESS,  /* unsigned, written in hex */
    KY_COLUMN_TIME,     /* nanoseconds from the trace's start, written in milliseconds */
    KY_COLUMN_DURATION, /* nanoseconds, written in milliseconds */
    KY_COLUMN_REAL,     /* the bits of a double */
    KY_COLUMN_TEXT,     /* an id in the table's texts */
    KY_COLUMN_STACK,    /* an id in the table's stacks, whose frames are ids in its texts */
} KyColumnType;

typedef struct {
    const char *name;
    KyColumnType type;
    KyAggregate aggregate; /* its own; without one, a group shows its least value */

    /* For a duration that is clipped to a query's range: the column of the time it begins. */
    const char *clipped_from;
} KyColumn;

typedef struct KyTable KyTable;

typedef struct {
    const char *name, *summary;
    const KyColumn *columns;
    size_t column_count;

    /* The times that place a row in a range; the same column twice if rows are moments. A null
     * start is before everything, and a null end after. */
    size_t start_column, end_column;

    KyCell (*read)(const KyTable *table, uint32_t row, size_t column);
} KySchema;

/* Reads the rows' cells into every stride-th one. */
typedef void KyBatchReader(const KyTable *table, const uint32_t *rows, size_t count, size_t column,
                           KyCell *cells, size_t stride);

struct KyTable {
    const KySchema *schema;
    uint32_t row_count;
    const void *source; /* borrowed, for `read` */
    void *derived;      /* owned, for `read`: one block that the source lacks */
    KyTexts texts;
    KyPool stacks;

    /* If rows are readings: how long a time, ending at its own, one stands for. Else NULL. */
    int64_t (*read_interval_ns)(const KyTable *table, uint32_t row);

    /* If rows can be at work outside their own times: for how long each was, within one range. */
    struct {
        const KyCell *times_ns; /* borrowed; else NULL */
        int64_t from_ns, to_ns;
    } work;

    KyBatchReader *read_batch; /* optional: as the schema's `read`, only faster. See batch.h */
};

void ky_table_free(KyTable *table); /* accepts NULL */

static inline KyCell ky_table_cell(const KyTable *table, uint32_t row, size_t column)
{
    return table->schema->read(table, row, column);
}

/* In any case. The error is one of usage, and offers the nearest name. */
bool ky_schema_find(const KySchema *schema, const char *name, size_t *column, KyError *error);

size_t ky_schema_column(const KySchema *schema, const char *name); /* or SIZE_MAX */

/* The column that a duration is clipped from, or SIZE_MAX. */
size_t ky_schema_clip_column(const KySchema *schema, size_t column);

/* Whether cells of the type can be added, and are numbers in JSON. */
bool ky_column_type_is_number(KyColumnType type);

bool ky_column_type_is_amount(KyColumnType type); /* the larger ones sort first */

/* The type of the aggregate of cells of a type, and whether a column can have it. */
KyColumnType ky_aggregate_type(KyAggregate aggregate, KyColumnType type);
bool ky_aggregate_fits(KyAggregate aggregate, const KyColumn *column, KyError *error);

/* Anything but a finite number is null, and null comes back as NaN. */
KyCell ky_cell_from_real(double value);
double ky_cell_real(KyCell cell);
double ky_cell_number(KyColumnType type, KyCell cell); /* of any type; times in nanoseconds */

/* The cell, or else null. It has no branch, for a condition that nothing predicts. */
static inline KyCell ky_cell_if(bool condition, KyCell cell)
{
    return ((cell ^ KY_NULL) & -(KyCell)condition) ^ KY_NULL;
}

static inline KyCell ky_cell_from_id(uint32_t id)
{
    return id == KY_NONE ? KY_NULL : (KyCell)id;
}

/* Saturates instead of overflowing. Neither may be null. */
static inline KyCell ky_cell_add(KyCell a, KyCell b)
{
    KyCell sum;
    if (__builtin_add_overflow(a, b, &sum) || sum == KY_NULL)
        return a < 0 ? -INT64_MAX : INT64_MAX;
    return sum;
}

/* How much of a duration, which is not null, is in the range. */
static inline KyCell ky_cell_clip(KyCell duration, KyCell start, int64_t from_ns, int64_t to_ns)
{
    const int64_t start_ns = start == KY_NULL ? 0 : start, end_ns = ky_cell_add(start_ns, duration);
    from_ns = KY_MAX(start_ns, from_ns);
    to_ns = KY_MIN(end_ns, to_ns);
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* The cell, or if there is a column to clip it from, how much of that duration is in the range. */
static inline KyCell ky_table_clipped_cell(const KyTable *table, uint32_t row, size_t column,
                                           size_t clip_column, int64_t from_ns, int64_t to_ns)
{
    const KyCell cell = ky_table_cell(table, row, column);
    if (clip_column == SIZE_MAX || cell == KY_NULL)
        return cell;
    return ky_cell_clip(cell, ky_table_cell(table, row, clip_column), from_ns, to_ns);
}

/* Whether any of the row's time or work is in the range. */
static inline bool ky_table_row_overlaps(const KyTable *table, uint32_t row, int64_t from_ns,
                                         int64_t to_ns)
{
    if (table->work.times_ns && table->work.times_ns[row] > 0 && from_ns <= table->work.from_ns &&
        to_ns >= table->work.to_ns)
        return true;
    const KySchema *schema = table->schema;
    const KyCell start = ky_table_cell(table, row, schema->start_column);
    if (start >= from_ns)
        return start < to_ns;
    const KyCell end = schema->end_column == schema->start_column
                           ? start
                           : ky_table_cell(table, row, schema->end_column);
    return end == KY_NULL || end > from_ns;
}

/* Orders two cells that are not null: texts by their bytes, stacks frame by frame. */
int ky_cell_compare(const KyTable *table, KyColumnType type, KyCell a, KyCell b);

/* Appends the cell unescaped and in full precision; nothing for a null. A stack is its frames,
 * outermost first, joined by semicolons. */
void ky_cell_format(const KyTable *table, KyColumnType type, KyCell cell, KyText *out);

/* The reverse, for any type but texts and stacks. The error is one of usage. */
bool ky_cell_parse(KyColumnType type, const char *text, KyCell *cell, KyError *error);
