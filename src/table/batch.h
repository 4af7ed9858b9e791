/* Reading a table a batch of rows at a time, one column after the other. */
#pragma once

#include "table/table.h"

enum { KY_BATCH_ROWS = 512 };

/* A KyBatchReader for any table. */
static inline void ky_table_read_batch(const KyTable *table, const uint32_t *rows, size_t count,
                                       size_t column, KyCell *cells, size_t stride)
{
    if (table->read_batch) {
        table->read_batch(table, rows, count, column, cells, stride);
        return;
    }
    for (size_t i = 0; i < count; i++)
        cells[i * stride] = ky_table_cell(table, rows[i], column);
}

/* Defines READ_batch from a schema's `read`, which the compiler cuts down to a tight loop for each
 * of the first 20 columns. */
#define KY_DEFINE_BATCH_READER(read, column_count)                                                 \
    __attribute__((flatten)) static void read##_batch(const KyTable *table, const uint32_t *rows,  \
                                                      size_t count, size_t column,                 \
                                                      KyCell *restrict cells, size_t stride)       \
    {                                                                                              \
        _Static_assert((column_count) <= 20, "a column would not be read");                        \
        KY_READ_FIVE_COLUMNS(read, column_count, 0)                                                \
        KY_READ_FIVE_COLUMNS(read, column_count, 5)                                                \
        KY_READ_FIVE_COLUMNS(read, column_count, 10)                                               \
        KY_READ_FIVE_COLUMNS(read, column_count, 15)                                               \
    }

#define KY_READ_FIVE_COLUMNS(read, column_count, first)                                            \
    KY_READ_COLUMN(read, column_count, (first))                                                    \
    KY_READ_COLUMN(read, column_count, (first) + 1)                                                \
    KY_READ_COLUMN(read, column_count, (first) + 2)                                                \
    KY_READ_COLUMN(read, column_count, (first) + 3)                                                \
    KY_READ_COLUMN(read, column_count, (first) + 4)

#define KY_READ_COLUMN(read, column_count, number)                                                 \
    if ((number) < (int)(column_count) && column == (number)) {                                    \
        for (size_t i = 0; i < count; i++)                                                         \
            cells[i * stride] = read(table, rows[i], (number));                                    \
    }
