#include "cli/result_output.h"

#include <math.h>

#include "base/escape.h"
#include "base/number.h"
#include "cli/console.h"
#include "trace/trace.h"

enum { MAX_COLUMN_WIDTH = 100, GUTTER_WIDTH = 2 };

typedef struct {
    const KyResult *result;
    size_t column_count;
    KyText line, cell;
    KyCellWriter write; /* optional */
    const void *context;
} Printer;

/* Once the reader has gone or the disk is full, the remaining rows are not worth making. */
static bool write_line(Printer *printer)
{
    ky_console_write(&printer->line);
    return !ferror(stdout);
}

static const char *format_exactly(Printer *printer, size_t row, size_t column)
{
    ky_text_reset(&printer->cell);
    ky_cell_format(ky_result_table(printer->result),
                   ky_result_column(printer->result, column)->type,
                   ky_result_cell(printer->result, row, column), &printer->cell);
    return ky_text_string(&printer->cell);
}

static bool is_number(const Printer *printer, size_t column)
{
    return ky_column_type_is_number(ky_result_column(printer->result, column)->type);
}

static void print_csv(Printer *printer)
{
    const KyResult *result = printer->result;
    KyText *line = &printer->line;
    ky_text_append(line, ky_result_is_tree(result) ? "depth," : "");
    for (size_t i = 0; i < printer->column_count; i++)
        ky_text_printf(line, "%s%c", ky_result_column(result, i)->name,
                       i + 1 < printer->column_count ? ',' : '\n');
    for (size_t row = 0; write_line(printer) && row < ky_result_row_count(result); row++) {
        if (ky_result_is_tree(result))
            ky_text_printf(line, "%zu,", ky_result_depth(result, row));
        for (size_t i = 0; i < printer->column_count; i++) {
            if (is_number(printer, i))
                ky_text_append(line, format_exactly(printer, row, i));
            else
                ky_escape_cell(line, format_exactly(printer, row, i), ',');
            ky_text_append(line, i + 1 < printer->column_count ? "," : "\n");
        }
    }
}

static void print_json(Printer *printer)
{
    const KyResult *result = printer->result;
    KyText *line = &printer->line;
    ky_text_append(line, "[");
    for (size_t row = 0; write_line(printer) && row < ky_result_row_count(result); row++) {
        ky_text_append(line, row > 0 ? ",\n{" : "\n{");
        if (ky_result_is_tree(result))
            ky_text_printf(line, "\"depth\": %zu, ", ky_result_depth(result, row));
        for (size_t i = 0; i < printer->column_count; i++) {
            ky_escape_json(line, ky_result_column(result, i)->name);
            ky_text_append(line, ": ");
            if (ky_result_cell(result, row, i) == KY_NULL)
                ky_text_append(line, "null");
            else if (is_number(printer, i))
                ky_text_append(line, format_exactly(printer, row, i));
            else
                ky_escape_json(line, format_exactly(printer, row, i));
            ky_text_append(line, i + 1 < printer->column_count ? ", " : "}");
        }
    }
    ky_text_append(line, "\n]\n");
    write_line(printer);
}

/* A column of the `table` format. A tree's keys share one, the last, where there is room. */
typedef struct {
    size_t column, width;
    bool is_tree, is_right_aligned;
} Slot;

#define HEADING SIZE_MAX

static const char *format_heading(Printer *printer, const Slot *slot)
{
    ky_text_reset(&printer->cell);
    ky_text_append(&printer->cell, ky_result_column(printer->result, slot->column)->name);
    for (size_t i = 1; slot->is_tree && ky_result_column(printer->result, i)->is_key; i++)
        ky_text_printf(&printer->cell, " > %s", ky_result_column(printer->result, i)->name);
    return ky_text_string(&printer->cell);
}

/* A disk's latency in seconds needs more decimals than most figures, to keep two digits. */
static KyShortText format_real(double value)
{
    int decimals = 3;
    for (int64_t scale = 100; value != 0 && decimals < 9 && fabs(value) * (double)scale < 1;
         scale *= 10)
        decimals++;
    return ky_format_fixed(value, decimals);
}

/* The tasks outside a PID namespace have a name that says so, and no real id. */
static bool is_outside_id(const char *column, KyCell cell)
{
    return cell == KY_ID_OUTSIDE && (strstr(column, "pid") || strstr(column, "tid"));
}

static void append_blanks(KyText *text, size_t count)
{
    static const char blanks[] = "                                ";
    for (size_t part; (part = KY_MIN(count, sizeof blanks - 1)) > 0; count -= part)
        ky_text_append_bytes(text, blanks, part);
}

/* Fixed decimals line the numbers up. */
static const char *format_for_people(Printer *printer, size_t row, const Slot *slot)
{
    if (row == HEADING)
        return format_heading(printer, slot);
    const KyResult *result = printer->result;
    const size_t column = slot->is_tree ? ky_result_level(result, row) : slot->column;
    const KyColumnType type = ky_result_column(result, column)->type;
    const KyCell cell = ky_result_cell(result, row, column);
    KyText *out = &printer->cell;
    ky_text_reset(out);
    if (slot->is_tree)
        append_blanks(out, ky_result_depth(result, row));
    if (printer->write &&
        printer->write(printer->context, ky_result_column(result, column)->name, cell, out))
        return ky_text_string(out);
    if (cell == KY_NULL || is_outside_id(ky_result_column(result, column)->name, cell))
        ky_text_append(out, "-");
    else if (type == KY_COLUMN_TIME || type == KY_COLUMN_DURATION)
        ky_text_append(out, ky_format_fixed((double)cell / KY_NS_PER_MS, 3).text);
    else if (type == KY_COLUMN_REAL)
        ky_text_append(out, format_real(ky_cell_real(cell)).text);
    else
        ky_cell_format(ky_result_table(result), type, cell, out);
    return ky_text_string(out);
}

static size_t measure(Printer *printer, const Slot *slot)
{
    size_t width = ky_display_width(format_heading(printer, slot));
    for (size_t row = 0; row < ky_result_row_count(printer->result) && width < MAX_COLUMN_WIDTH;
         row++) {
        const size_t cell_width = ky_display_width(format_for_people(printer, row, slot));
        width = KY_MAX(width, cell_width);
    }
    return KY_MIN(width, MAX_COLUMN_WIDTH);
}

/* Nothing is cut: a cell that is too wide pushes the rest of its line along. */
static bool print_table_line(Printer *printer, size_t row, const Slot *slots, size_t slot_count)
{
    size_t owed_width = 0;
    for (const Slot *slot = slots; slot < slots + slot_count; slot++) {
        const char *text = format_for_people(printer, row, slot);
        const size_t width = ky_display_width(text);
        const size_t padding = slot->width - KY_MIN(width, slot->width);
        owed_width += slot->is_right_aligned ? padding : 0;
        if (width > 0) {
            append_blanks(&printer->line, owed_width);
            ky_escape_display(&printer->line, text);
            owed_width = 0;
        }
        owed_width += (slot->is_right_aligned ? 0 : padding) + GUTTER_WIDTH;
    }
    ky_text_append(&printer->line, "\n");
    return write_line(printer);
}

static void print_table(Printer *printer)
{
    const KyResult *result = printer->result;
    Slot *slots = ky_alloc(printer->column_count, sizeof *slots);
    size_t count = 0;
    for (size_t i = 0; i < printer->column_count; i++) {
        if (ky_result_is_tree(result) && ky_result_column(result, i)->is_key)
            continue;
        slots[count] = (Slot){.column = i, .is_right_aligned = is_number(printer, i)};
        slots[count].width = measure(printer, &slots[count]);
        count++;
    }
    if (ky_result_is_tree(result))
        slots[count++] = (Slot){.is_tree = true};

    bool is_open = print_table_line(printer, HEADING, slots, count);
    for (size_t row = 0; is_open && row < ky_result_row_count(result); row++)
        is_open = print_table_line(printer, row, slots, count);
    free(slots);
}

static void print(Printer printer, KyResultFormat format)
{
    printer.column_count = ky_result_column_count(printer.result);
    if (format == KY_RESULT_TABLE)
        print_table(&printer);
    else if (format == KY_RESULT_CSV)
        print_csv(&printer);
    else
        print_json(&printer);
    ky_text_clear(&printer.line);
    ky_text_clear(&printer.cell);
}

void ky_result_print(const KyResult *result, KyResultFormat format)
{
    print((Printer){.result = result}, format);
}

void ky_result_print_table(const KyResult *result, KyCellWriter write, const void *context)
{
    print((Printer){.result = result, .write = write, .context = context}, KY_RESULT_TABLE);
}
