#include "app/runs/runs.h"

#include <inttypes.h>
#include <math.h>

#include "app/runs/grid.h"

void ky_run_summary_clear(KyRunSummary *summary)
{
    for (size_t i = 0; i < summary->processes.count; i++)
        free(summary->processes.items[i].process);
    for (size_t i = 0; i < summary->functions.count; i++) {
        free(summary->functions.items[i].function);
        free(summary->functions.items[i].module);
    }
    for (size_t i = 0; i < summary->counters.count; i++)
        free(summary->counters.items[i].path);
    KY_ARRAY_CLEAR(&summary->processes);
    KY_ARRAY_CLEAR(&summary->functions);
    KY_ARRAY_CLEAR(&summary->counters);
    ky_strings_clear(&summary->warnings);
    *summary = (KyRunSummary){0};
}

static void append_processes(const KyRunSummary *summary, KyText *out)
{
    KyGrid grid = {.alignment = "rrl"};
    ky_text_append(out, "\nBusiest processes\n");
    ky_grid_add_headings(&grid, (const char *[]){"cpu_ms", "pid", "process"});
    for (size_t i = 0; i < summary->processes.count; i++) {
        const KyBusyProcess *process = &summary->processes.items[i];
        ky_grid_add(&grid, ky_format_fixed(process->cpu_ms, 1).text);
        ky_grid_add(&grid,
                    process->pid == KY_ID_OUTSIDE ? "-" : ky_format_number(process->pid, 0).text);
        ky_grid_add(&grid, process->process);
    }
    ky_grid_finish(&grid, out);
}

static void append_functions(const KyRunSummary *summary, KyText *out)
{
    KyGrid grid = {.alignment = "rrll"};
    ky_text_append(out, "\nBusiest functions\n");
    ky_grid_add_headings(&grid, (const char *[]){"weight_ms", "samples", "module", "function"});
    for (size_t i = 0; i < summary->functions.count; i++) {
        const KyBusyFunction *function = &summary->functions.items[i];
        ky_grid_add(&grid, ky_format_fixed(function->weight_ms, 1).text);
        ky_grid_add_count(&grid, function->sample_count);
        ky_grid_add(&grid, function->module);
        ky_grid_add(&grid, function->function);
    }
    ky_grid_finish(&grid, out);
}

/* A latency in seconds needs more decimals than a share or a size. */
static void add_value(KyGrid *grid, double value)
{
    const int decimals = fabs(value) < 1 ? 6 : fabs(value) < 10000 ? 2 : 0;
    ky_grid_add(grid, isnan(value) ? "-" : ky_format_number(value, decimals).text);
}

static void append_counters(const KyRunSummary *summary, KyText *out)
{
    KyGrid grid = {.alignment = "rrrrl"};
    ky_text_append(out, "\nCounters\n");
    ky_grid_add_headings(&grid, (const char *[]){"count", "minimum", "mean", "maximum", "path"});
    for (size_t i = 0; i < summary->counters.count; i++) {
        const KyCounterStatistics *counter = &summary->counters.items[i];
        ky_grid_add_count(&grid, counter->count);
        add_value(&grid, counter->minimum);
        add_value(&grid, counter->mean);
        add_value(&grid, counter->maximum);
        ky_grid_add(&grid, counter->path);
    }
    ky_grid_finish(&grid, out);
}

char *ky_run_summary_text(const KyRunSummary *summary)
{
    if (summary->file_count == 0)
        return ky_strdup("The run has no complete file to sum up.\n");
    KyText out = {0};
    ky_text_printf(&out, "Summary of %s in %" PRIu64 " file%s",
                   ky_format_duration(summary->duration_ns).text, summary->file_count,
                   summary->file_count == 1 ? "" : "s");
    if (summary->sample_count > 0)
        ky_text_printf(&out, ", %" PRIu64 " samples", summary->sample_count);
    if (summary->lost_count > 0)
        ky_text_printf(&out, ", %" PRIu64 " events lost", summary->lost_count);
    ky_text_append(&out, "\n");
    if (summary->processes.count > 0)
        append_processes(summary, &out);
    if (summary->functions.count > 0)
        append_functions(summary, &out);
    if (summary->counters.count > 0)
        append_counters(summary, &out);
    return ky_text_steal(&out);
}
