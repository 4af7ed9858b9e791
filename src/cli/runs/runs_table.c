#include "cli/runs/runs.h"

#include <inttypes.h>

#include "app/runs/grid.h"

static KyShortText format_start(const KyRun *run)
{
    return ky_format_local(run->start_filetime, "%Y-%m-%d %H:%M:%S");
}

static char *describe_files(const KyRun *run)
{
    return run->gone_count == 0
               ? ky_strdup_printf("%" PRIu64, run->file_count)
               : ky_strdup_printf("%" PRIu64 " of %" PRIu64, run->file_count - run->gone_count,
                                  run->file_count);
}

static char *describe_newest_file(const KyRun *run)
{
    if (run->files.count == 0)
        return ky_strdup("-");
    const KyRunFile *file = &run->files.items[run->files.count - 1];
    return ky_run_file_is_there(file)
               ? ky_strdup(file->path)
               : ky_strdup_printf("%s (%s)", file->path, ky_run_file_state_name(file->state));
}

void ky_runs_as_table(const KyRuns *runs, KyText *out)
{
    if (runs->list.count == 0)
        return;
    bool is_described = false;
    for (size_t i = 0; i < runs->list.count; i++)
        is_described |= ky_run_description(&runs->list.items[i]) != NULL;
    KyGrid grid = {.alignment = is_described ? "rllrlrrrll" : "rllrlrrrl"};
    ky_grid_add_headings(&grid, (const char *[]){"id", "set", "start", "length", "outcome", "notes",
                                                 "files", "size", "newest file", "description"});
    for (const KyRun *run = runs->list.items; run < runs->list.items + runs->list.count; run++) {
        ky_grid_add_count(&grid, run->id);
        ky_grid_add(&grid, run->set_name ? run->set_name : "-");
        ky_grid_add(&grid, format_start(run).text);
        ky_grid_add(&grid, ky_format_duration(run->elapsed_ns).text);
        ky_grid_add(&grid, ky_run_outcome_name(run->outcome));
        ky_grid_add_count(&grid, run->note_count);
        KY_ARRAY_PUSH(&grid.cells, describe_files(run));
        ky_grid_add(&grid, ky_format_size(run->size_bytes).text);
        KY_ARRAY_PUSH(&grid.cells, describe_newest_file(run));
        if (is_described)
            ky_grid_add(&grid, ky_run_description(run) ? ky_run_description(run) : "-");
    }
    ky_grid_finish(&grid, out);
}

static void add_fact(KyGrid *grid, const char *name, const char *value)
{
    if (value) {
        ky_grid_add(grid, name);
        ky_grid_add(grid, value);
    }
}

static void append_facts(const KyRun *run, KyText *out)
{
    KyGrid grid = {.alignment = "ll"};
    char *outcome = ky_run_outcome_text(run);
    ky_grid_add(&grid, "Run");
    ky_grid_add_count(&grid, run->id);
    add_fact(&grid, "Set", run->set_name);
    add_fact(&grid, "Note", run->note);
    add_fact(&grid, "Start", format_start(run).text);
    add_fact(&grid, "Length", ky_format_duration(run->elapsed_ns).text);
    add_fact(&grid, "Outcome", outcome);
    free(outcome);
    ky_grid_finish(&grid, out);
}

static void append_title(const char *title, size_t listed_count, uint64_t count, KyText *out)
{
    if (listed_count < count)
        ky_text_printf(out, "\n%s (%zu of %" PRIu64 ")\n", title, listed_count, count);
    else if (count > 0)
        ky_text_printf(out, "\n%s\n", title);
}

static void append_files(const KyRun *run, KyText *out)
{
    KyGrid grid = {.alignment = "lrl"};
    append_title("Files", run->files.count, run->file_count, out);
    for (size_t i = 0; i < run->files.count; i++) {
        const KyRunFile *file = &run->files.items[i];
        ky_grid_add(&grid, ky_run_file_state_name(file->state));
        ky_grid_add(&grid, ky_format_size(file->size_bytes).text);
        ky_grid_add(&grid, file->path);
    }
    ky_grid_finish(&grid, out);
}

static void append_notes(const KyRun *run, KyText *out)
{
    KyGrid grid = {.alignment = "rll"};
    append_title("Notes", run->notes.count, run->note_count, out);
    for (size_t i = 0; i < run->notes.count; i++) {
        const KyRunNote *note = &run->notes.items[i];
        ky_grid_add(&grid, ky_format_duration(note->elapsed_ns).text);
        ky_grid_add(&grid, ky_note_kind_name(note->kind));
        ky_grid_add(&grid, note->text);
    }
    ky_grid_finish(&grid, out);
}

void ky_run_report_as_table(const KyRun *run, const KyRunSummary *summary, KyText *out)
{
    append_facts(run, out);
    append_files(run, out);
    append_notes(run, out);
    char *text = ky_run_summary_text(summary);
    ky_text_printf(out, "\n%s", text);
    free(text);
}
