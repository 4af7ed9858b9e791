/* What a graphed column means. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "counter/unit.h"
#include "view/plot_inner.h"

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* Whether rows are things that exist for a while, and not things that happen. */
static bool has_lives(const KySchema *schema)
{
    return is_one_of(schema->name,
                     (const char *[]){"processes", "process-tree", "threads", "images", "heap",
                                      "virtual-memory", "thread-states", NULL});
}

static bool is_cpu_time(const KySchema *schema, const char *column)
{
    return is_one_of(column, (const char *[]){"weight_ms", "cpu_ms", NULL}) ||
           (strcmp(column, "duration_ms") == 0 &&
            is_one_of(schema->name, (const char *[]){"interrupts", "cpu-idle", NULL}));
}

static void set_plain_unit(KyReckoning *reckoning)
{
    const bool is_time = reckoning->type == KY_COLUMN_DURATION;
    reckoning->scale = is_time ? 1.0 / KY_NS_PER_MS : 1;
    reckoning->unit = is_time                                 ? KY_PLOT_UNIT_MS
                      : reckoning->type == KY_COLUMN_BYTES    ? KY_PLOT_UNIT_BYTES
                      : reckoning->type == KY_COLUMN_ADDRESS  ? KY_PLOT_UNIT_ADDRESS
                      : strstr(reckoning->shown.name, "_mhz") ? KY_PLOT_UNIT_MHZ
                                                              : KY_PLOT_UNIT_NUMBER;
}

static void time_by_duration(KyReckoning *reckoning, const KySchema *schema)
{
    const size_t clip_column = ky_schema_clip_column(schema, reckoning->column);
    if (clip_column != SIZE_MAX) {
        reckoning->from_column = clip_column;
        reckoning->timing = KY_TIMING_DURATION;
    }
}

static void reckon_sum(KyReckoning *reckoning, const KySchema *schema)
{
    reckoning->drawing = KY_DRAW_AMOUNT;
    if (reckoning->type == KY_COLUMN_DURATION) {
        /* A sample is a moment, but stands for the time that it weighs. */
        if (reckoning->timing == KY_TIMING_MOMENT)
            reckoning->timing = KY_TIMING_DURATION;
        time_by_duration(reckoning, schema);
        /* Hundreds of threads may wait at once, which reads badly as a percentage. */
        const bool is_of_threads =
            is_one_of(reckoning->shown.name, (const char *[]){"wait_ms", "ready_ms", NULL}) ||
            strcmp(schema->name, "thread-states") == 0;
        reckoning->unit = is_of_threads ? KY_PLOT_UNIT_NUMBER : KY_PLOT_UNIT_PERCENT;
        reckoning->scale = (is_of_threads ? 1.0 : 100.0) / KY_NS_PER_SECOND;
        reckoning->is_cpu_time = is_cpu_time(schema, reckoning->shown.name);
    } else if (has_lives(schema)) {
        reckoning->drawing = KY_DRAW_LEVEL;
    } else if (reckoning->type == KY_COLUMN_BYTES) {
        reckoning->unit = KY_PLOT_UNIT_BYTES_PER_SECOND;
    } else {
        reckoning->unit = KY_PLOT_UNIT_PER_SECOND;
        reckoning->timing = KY_TIMING_MOMENT;
    }
}

static void reckon_span(KyReckoning *reckoning, const KyPanelView *view, const KySchema *schema)
{
    reckoning->drawing = KY_DRAW_SPAN;
    reckoning->unit = KY_PLOT_UNIT_NUMBER;
    if (reckoning->type == KY_COLUMN_DURATION)
        time_by_duration(reckoning, schema);
    if (reckoning->type == KY_COLUMN_TIME) {
        const KyShownColumn last =
            ky_view_unsorted_column(view, schema, ky_view_column_count(view) - 1);
        reckoning->from_column = reckoning->column;
        reckoning->to_column =
            last.type == KY_COLUMN_TIME ? ky_schema_column(schema, last.name) : reckoning->column;
        reckoning->timing =
            reckoning->to_column == reckoning->column ? KY_TIMING_MOMENT : KY_TIMING_BETWEEN;
    }
    if (reckoning->timing != KY_TIMING_DURATION)
        reckoning->column = SIZE_MAX;
}

KyReckoning ky_reckoning_of(const KyPanelView *view, const KySchema *schema, size_t graphed,
                            KyPlot plot)
{
    /* A row's range may start before its time, as a switch-in's does with the wait before it. */
    const size_t time_column = ky_schema_column(schema, "time_ms");
    KyReckoning reckoning = {
        .shown = {"count", .type = KY_COLUMN_INTEGER},
        .timing = schema->start_column == schema->end_column ? KY_TIMING_MOMENT : KY_TIMING_BETWEEN,
        .from_column = time_column == SIZE_MAX ? schema->start_column : time_column,
        .to_column = schema->end_column,
    };
    if (graphed < view->graphed_count)
        reckoning.shown =
            ky_view_unsorted_column(view, schema, ky_view_first_graphed(view) + graphed);
    reckoning.column = ky_schema_column(schema, reckoning.shown.name);
    if (reckoning.column != SIZE_MAX && reckoning.shown.aggregate != KY_AGGREGATE_COUNT)
        reckoning.type = schema->columns[reckoning.column].type;
    set_plain_unit(&reckoning);

    if (plot == KY_PLOT_GANTT || reckoning.type == KY_COLUMN_TIME || view->graphed_count == 0) {
        reckon_span(&reckoning, view, schema);
    } else if (plot == KY_PLOT_POINTS) {
        reckoning.drawing = KY_DRAW_POINT;
        reckoning.timing = KY_TIMING_MOMENT;
    } else if (reckoning.shown.is_summed) {
        reckon_sum(&reckoning, schema);
    } else {
        reckoning.drawing = KY_DRAW_VALUE;
        if (strcmp(schema->name, "counters") == 0)
            reckoning.timing = KY_TIMING_READING;
        else if (reckoning.type == KY_COLUMN_DURATION || reckoning.type == KY_COLUMN_BYTES)
            reckoning.timing = KY_TIMING_MOMENT; /* a slow row must not outweigh the quick ones */
    }
    return reckoning;
}

void ky_reckoning_read(const KyReckoning *reckoning, const KyTable *table, const uint32_t *rows,
                       size_t count, KyReckonedCells *cells)
{
    if (reckoning->column != SIZE_MAX)
        ky_table_read_batch(table, rows, count, reckoning->column, cells->values, 1);
    ky_table_read_batch(table, rows, count, reckoning->from_column, cells->froms, 1);
    if (reckoning->timing == KY_TIMING_BETWEEN)
        ky_table_read_batch(table, rows, count, reckoning->to_column, cells->tos, 1);
}

void ky_reckoning_label(const KyReckoning *reckoning, uint32_t processor_count, KyText *out)
{
    const KyAggregate aggregate = reckoning->shown.aggregate;
    if (reckoning->drawing == KY_DRAW_SPAN)
        return;
    if (reckoning->is_cpu_time) {
        if (processor_count > 1)
            ky_text_printf(out, "%% of all %u processors", (unsigned)processor_count);
        else
            ky_text_append(out, "% of one processor");
        return;
    }
    ky_column_words(reckoning->shown.name, out);
    if (reckoning->drawing == KY_DRAW_VALUE)
        ky_text_printf(out, ", %s", ky_aggregate_name(aggregate ? aggregate : KY_AGGREGATE_AVG));
    else if (aggregate == KY_AGGREGATE_COUNT && reckoning->column != SIZE_MAX)
        ky_text_append(out, ", count");
    if (reckoning->drawing == KY_DRAW_LEVEL)
        ky_text_append(out, " at a time");
    else if (reckoning->drawing == KY_DRAW_AMOUNT)
        ky_text_append(out, reckoning->unit == KY_PLOT_UNIT_PERCENT
                                ? ", % of the time; 100% is one at a time"
                            : reckoning->unit == KY_PLOT_UNIT_NUMBER ? ", in threads at a time"
                                                                     : " per second");
}

KyShortText ky_plot_value_format(double value, KyPlotUnit unit)
{
    static const KyCounterUnit units[KY_PLOT_UNIT_ADDRESS + 1] = {
        [KY_PLOT_UNIT_NUMBER] = KY_COUNTER_COUNT,
        [KY_PLOT_UNIT_PERCENT] = KY_COUNTER_PERCENT,
        [KY_PLOT_UNIT_PER_SECOND] = KY_COUNTER_PER_SECOND,
        [KY_PLOT_UNIT_BYTES] = KY_COUNTER_BYTES,
        [KY_PLOT_UNIT_BYTES_PER_SECOND] = KY_COUNTER_BYTES_PER_SECOND,
        [KY_PLOT_UNIT_MS] = KY_COUNTER_SECONDS,
        [KY_PLOT_UNIT_MHZ] = KY_COUNTER_COUNT,
        [KY_PLOT_UNIT_ADDRESS] = KY_COUNTER_COUNT,
    };
    KyShortText result =
        ky_counter_value_format(unit == KY_PLOT_UNIT_MS ? value / 1000 : value, units[unit]);
    const size_t length = strlen(result.text);
    if (unit == KY_PLOT_UNIT_MHZ && length > 0)
        snprintf(result.text + length, sizeof result.text - length, " MHz");
    else if (unit == KY_PLOT_UNIT_ADDRESS && value >= 0 && value < 0x1p64)
        snprintf(result.text, sizeof result.text, "0x%" PRIx64, (uint64_t)value);
    return result;
}
