/* Prints, as C for xgettext, the fixed labels of the core's tables that the window translates. The
 * core itself knows nothing of gettext.
 */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/analysis.h"
#include "analysis/compare/compare.h"
#include "app/runs/runs.h"
#include "capture/inspect.h"
#include "collectors/counters.h"
#include "counter/unit.h"
#include "export/export.h"
#include "live/process_columns.h"
#include "live/threads.h"
#include "recorder/set.h"
#include "view/catalogue.h"
#include "view/check.h"
#include "view/text_out.h"

static void put(const char *kind, const char *label)
{
    if (!label || !*label)
        return;
    printf("/* TRANSLATORS: %s */\n/* xgettext: no-c-format */\nN_(\"", kind);
    for (const char *at = label; *at; at++) {
        if (*at == '"' || *at == '\\' || *at == '\n')
            putchar('\\');
        putchar(*at == '\n' ? 'n' : *at);
    }
    puts("\");");
}

static void put_columns(const KySchema *schema)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        KyText title = {0};
        ky_column_title(&(KyShownColumn){.name = schema->columns[i].name}, &title);
        put("a column in the analyzer", ky_text_string(&title));
        ky_text_clear(&title);
    }
}

static void put_analyzer(void)
{
    for (KyCategory category = 0; category < KY_CATEGORY_COUNT; category++)
        put("a category of graphs", ky_category_title(category));
    for (size_t i = 0; ky_catalogue_at(i); i++) {
        put("a family of graphs", ky_catalogue_at(i)->title);
        put("a graph", ky_catalogue_at(i)->preset);
    }
    for (KyPlot plot = 0; plot < KY_PLOT_COUNT; plot++)
        put("a type of graph", ky_plot_title(plot));
    for (size_t i = 0; ky_analysis_schema(i); i++)
        put_columns(ky_analysis_schema(i));
    for (KyAggregate aggregate = KY_AGGREGATE_SUM; aggregate <= KY_AGGREGATE_COUNT; aggregate++)
        put("how a column is aggregated", ky_aggregate_name(aggregate));
    for (KyVerdict verdict = 0; verdict <= KY_VERDICT_UNMATCHED; verdict++)
        put("a comparison's verdict", ky_verdict_name(verdict));
    for (size_t i = 0; ky_export_format_at(i); i++) {
        put("a format to export", ky_export_format_at(i)->title);
        put("how to view an export", ky_export_format_at(i)->hint);
    }
}

static void put_processes(void)
{
    for (size_t i = 0; i < KY_PROCESS_COLUMN_COUNT; i++) {
        put("a column of processes", ky_process_columns[i].title);
        put("a column's meaning", ky_process_columns[i].meaning);
    }
    for (int state = 'A'; state <= 'Z'; state++)
        put("a thread's state", ky_thread_state_label((char)state));
    for (KyPriority priority = 0; priority <= KY_CLASS_REAL_TIME; priority++)
        put("a priority", ky_priority_name(priority));
    put("what to do about a refusal", ky_inspect_remedy());
}

static void put_counters(void)
{
    KyCounterInfo info;
    for (size_t i = 0; ky_counters_describe(i, &info); i++) {
        put("a counter's meaning", info.meaning);
        put("a counter's unit", ky_counter_unit_name(info.unit));
        put("what counters belong to", ky_counters_describe_object(info.object));
    }
}

static void put_sets(void)
{
    for (size_t i = 0; ky_builtin_sets[i].name; i++) {
        put("a template for sets", ky_builtin_sets[i].title);
        put("what a template records", ky_builtin_sets[i].description);
    }
    for (KyRunFileState state = 0; state <= KY_RUN_FILE_REPLACED; state++)
        put("the state of a run's file", ky_run_file_state_name(state));
    for (KyNoteKind kind = 0; kind <= KY_NOTE_EVENT; kind++)
        put("a kind of note on a run", ky_note_kind_name(kind));
}

int main(void)
{
    put_analyzer();
    put_processes();
    put_counters();
    put_sets();
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
