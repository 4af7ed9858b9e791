#include "ui/sets/run_tables.h"

#include <math.h>

#include "base/file.h"
#include "ui/row_list.h"
#include "widgets/i18n.h"

static void show_rows(KyTableView *table, const KyTableViewColumn *columns, guint count,
                      KyRowList *rows, const char *empty_text)
{
    g_object_set(table, "model", NULL, NULL);
    ky_table_view_set_columns(table, columns, count);
    g_object_set(table, "model", rows, "empty-text", empty_text, NULL);
}

void ky_table_show_run_files(KyTableView *table, const KyRun *run)
{
    static const KyTableViewColumn columns[] = {
        {N_("File"), KY_CELL_TEXT, .width_chars = 24, .expand = TRUE, .keeps_end = TRUE},
        {N_("Size"), KY_CELL_NUMBER, .measure = KY_MEASURE_BYTES},
        {N_("State"), KY_CELL_TEXT, .width_chars = 10},
    };
    g_autoptr(KyRowList) rows = ky_row_list_new(G_N_ELEMENTS(columns));
    for (size_t i = run->files.count; i-- > 0;) {
        const KyRunFile *file = &run->files.items[i];
        const gboolean is_gone = !ky_run_file_is_there(file);
        ky_row_list_append(rows, i,
                           (KyViewCell[]){{ky_path_basename(file->path), .dimmed = is_gone},
                                          {.number = (double)file->size_bytes,
                                           .number_text = ky_format_size(file->size_bytes).text,
                                           .dimmed = is_gone},
                                          {ky_translated(ky_run_file_state_name(file->state)),
                                           .dimmed = is_gone}});
    }
    show_rows(table, columns, G_N_ELEMENTS(columns), rows, _("This run has no files"));
}

void ky_table_show_run_notes(KyTableView *table, const KyRun *run)
{
    static const KyTableViewColumn columns[] = {
        {N_("After"), KY_CELL_NUMBER, .width_chars = 10},
        {N_("Kind"), KY_CELL_TEXT, .width_chars = 8},
        {N_("What happened"), KY_CELL_TEXT, .width_chars = 24, .expand = TRUE, .keeps_end = TRUE},
    };
    g_autoptr(KyRowList) rows = ky_row_list_new(G_N_ELEMENTS(columns));
    for (size_t i = 0; i < run->notes.count; i++) {
        const KyRunNote *note = &run->notes.items[i];
        const KyShortText after = ky_format_duration(note->elapsed_ns);
        ky_row_list_append(
            rows, i,
            (KyViewCell[]){{.number = (double)note->elapsed_ns, .number_text = after.text},
                           {.text = ky_translated(ky_note_kind_name(note->kind))},
                           {.text = note->text}});
    }
    show_rows(table, columns, G_N_ELEMENTS(columns), rows, "");
}

void ky_table_show_busy_processes(KyTableView *table, const KyRunSummary *summary)
{
    static const KyTableViewColumn columns[] = {
        {N_("Busiest processes"), KY_CELL_TEXT, .width_chars = 18, .expand = TRUE},
        {N_("PID"), .kind = KY_CELL_ID},
        {N_("CPU time"), KY_CELL_NUMBER, .measure = KY_MEASURE_SECONDS},
    };
    g_autoptr(KyRowList) rows = ky_row_list_new(G_N_ELEMENTS(columns));
    for (size_t i = 0; i < summary->processes.count; i++) {
        const KyBusyProcess *busy = &summary->processes.items[i];
        ky_row_list_append(
            rows, i,
            (KyViewCell[]){{.text = busy->process},
                           {.number = busy->pid == KY_ID_OUTSIDE ? NAN : (double)busy->pid},
                           {.number = busy->cpu_ms / 1000}});
    }
    show_rows(table, columns, G_N_ELEMENTS(columns), rows, _("No process's CPU time was recorded"));
}

void ky_table_show_busy_functions(KyTableView *table, const KyRunSummary *summary)
{
    static const KyTableViewColumn columns[] = {
        {N_("Busiest functions"), KY_CELL_TEXT, .width_chars = 18, .expand = TRUE},
        {N_("Module"), KY_CELL_TEXT, .width_chars = 14},
        {N_("Own time"), KY_CELL_NUMBER, .measure = KY_MEASURE_SECONDS},
    };
    g_autoptr(KyRowList) rows = ky_row_list_new(G_N_ELEMENTS(columns));
    for (size_t i = 0; i < summary->functions.count; i++) {
        const KyBusyFunction *busy = &summary->functions.items[i];
        const gboolean is_named = busy->function && *busy->function;
        ky_row_list_append(
            rows, i,
            (KyViewCell[]){{is_named ? busy->function : _("(no name)"), .dimmed = !is_named},
                           {.text = busy->module},
                           {.number = busy->weight_ms / 1000}});
    }
    show_rows(table, columns, G_N_ELEMENTS(columns), rows,
              _("No samples. They need the CPU profile"));
}

void ky_table_show_counter_statistics(KyTableView *table, const KyRunSummary *summary)
{
    static const KyTableViewColumn columns[] = {
        {N_("Counter"), KY_CELL_TEXT, .width_chars = 40, .expand = TRUE, .keeps_end = TRUE},
        {N_("Readings"), .kind = KY_CELL_ID},
        {N_("Minimum"), .kind = KY_CELL_NUMBER},
        {N_("Average"), .kind = KY_CELL_NUMBER},
        {N_("Maximum"), .kind = KY_CELL_NUMBER},
    };
    g_autoptr(KyRowList) rows = ky_row_list_new(G_N_ELEMENTS(columns));
    for (size_t i = 0; i < summary->counters.count; i++) {
        const KyCounterStatistics *counter = &summary->counters.items[i];
        ky_row_list_append(rows, i,
                           (KyViewCell[]){{.text = counter->path},
                                          {.number = (double)counter->count},
                                          {.number = counter->minimum},
                                          {.number = counter->mean},
                                          {.number = counter->maximum}});
    }
    show_rows(table, columns, G_N_ELEMENTS(columns), rows, _("No counter was read"));
}
