/* A dashboard without a window. It reads commands, and answers each with lines of tab-separated
 * words and then an empty line. Times are seconds since its start.
 *
 *     set ON WAITS MEBIBYTES    retry    rights    drop    status    watch SECONDS
 *     select FROM TO            recent SECONDS     save FILE
 */
#include <stdio.h>

#include "analysis/analysis.h"
#include "analysis/findings/findings.h"
#include "app/rewind/rewind.h"
#include "collectors/rights.h"

enum { TOP_ROWS = 8 };

static KyMonitor *monitor;
static KyRewind *rewinder;
static KyStretch *stretch;

static double seconds_of(int64_t time_ns)
{
    return (double)time_ns / KY_NS_PER_SECOND;
}

static double now(void)
{
    return seconds_of(ky_clock_elapsed_ns(ky_monitor_clock(monitor), ky_now_ticks()));
}

static void print_reach(const char *name, const KyRewindReach *reach)
{
    static const char *const states[] = {"off", "starting", "running", "refused"};
    printf("%s\t%s\t%.3f\t%.3f\t%s\n", name, states[reach->state], seconds_of(reach->from_ns),
           seconds_of(reach->to_ns), reach->reason);
}

static void print_status(void)
{
    const KyRewindStatus status = ky_rewind_status(rewinder);
    print_reach("stacks", &status.stacks);
    print_reach("waits", &status.waits);
    printf("scope\t%d\nheld\t%.0f\nlost\t%.0f\nnow\t%.3f\npolled\t%.3f\ncpu\t%.4f\n", status.scope,
           (double)status.held_bytes, (double)status.lost_count, now(),
           seconds_of(ky_live_status(ky_monitor_live(monitor))->end_ns),
           seconds_of(ky_own_cpu_ns()));
}

/* Each row is its keys, and then milliseconds. */
static void print_table(const char *title, const char *name, const char *keys, const char *column)
{
    KyQuery query;
    ky_query_init(&query, name);
    ky_query_parse_keys(&query, keys, NULL);
    ky_query_parse_columns(&query, column, NULL);
    ky_query_parse_sort(&query, column, NULL);
    query.from_ns = stretch->from_ns;
    query.to_ns = stretch->to_ns;
    KyTable *table = ky_analysis_open(stretch->trace, stretch->names, &query, NULL);
    KyResult *result = table ? ky_pivot(table, &query, NULL, NULL) : NULL;
    for (size_t row = 0; result && row < KY_MIN(ky_result_row_count(result), TOP_ROWS); row++) {
        printf("%s", title);
        for (size_t i = 0; i < ky_result_column_count(result); i++) {
            const KyCell cell = ky_result_cell(result, row, i);
            if (ky_result_column(result, i)->type == KY_COLUMN_TEXT)
                printf("\t%s", cell == KY_NULL ? "" : ky_texts_get(&table->texts, (uint32_t)cell));
            else if (i + 1 == ky_result_column_count(result))
                printf("\t%.1f", cell == KY_NULL ? 0 : (double)cell / KY_NS_PER_MS);
        }
        printf("\n");
    }
    ky_result_free(result);
    ky_table_free(table);
    ky_query_clear(&query);
}

static void print_findings(void)
{
    KyFindings findings = {0};
    ky_explain(stretch->trace, stretch->names, stretch->from_ns, stretch->to_ns, NULL, &findings,
               NULL);
    for (size_t i = 0; i < findings.count; i++)
        printf("finding\t%s\t%s\n", findings.items[i].kind, findings.items[i].text);
    ky_findings_clear(&findings);
}

static void load(KyStretchRequest *request, bool explains, double asked)
{
    KyError error;
    const double requested = now();
    ky_stretch_free(stretch);
    stretch = ky_stretch_load(request, NULL, &error);
    ky_stretch_request_free(request);
    if (!stretch) {
        printf("error\t%s\n", error.message);
        return;
    }
    const double loaded = now();
    printf("range\t%.3f\t%.3f\nstacks\t%.3f\t%.3f\nwaits\t%d\nrecords\t%.0f\n",
           seconds_of(stretch->from_ns), seconds_of(stretch->to_ns),
           seconds_of(stretch->stacks_from_ns), seconds_of(stretch->stacks_to_ns),
           stretch->has_waits, (double)stretch->trace->summary.record_count);
    print_table("function", "cpu-sampled", "thread,function", "weight_ms");
    if (explains)
        print_table("thread", "threads", "process,thread", "cpu_ms");
    const double tabled = now();
    if (explains)
        print_findings();
    printf("took\t%.4f\t%.4f\t%.4f\t%.4f\n", requested - asked, loaded - requested, tabled - loaded,
           now() - tabled);
}

static void watch(double seconds)
{
    const KyClock *clock = ky_monitor_clock(monitor);
    const int64_t end_ticks = ky_now_ticks() + (int64_t)(seconds * (double)clock->ticks_per_second);
    while (ky_now_ticks() < end_ticks) {
        ky_bell_wait(ky_monitor_bell(monitor), end_ticks);
        ky_monitor_pump(monitor);
    }
}

static void obey(const char *verb, char *rest)
{
    KyError error = {0};
    const char *path = rest;
    const double first = strtod(rest, &rest), second = strtod(rest, &rest), asked = now();
    const int64_t first_ns = (int64_t)(first * 1e9), second_ns = (int64_t)(second * 1e9);
    if (strcmp(verb, "set") == 0) {
        ky_rewind_configure(
            rewinder, &(KyRewindSettings){first != 0, second != 0, strtoull(rest, NULL, 10) << 20});
    } else if (strcmp(verb, "rights") == 0) {
        ky_rights_get(KY_ASK_ANYWHERE, NULL, &error);
    } else if (strcmp(verb, "drop") == 0) {
        ky_rights_give_up();
    } else if (strcmp(verb, "retry") == 0) {
        ky_rewind_retry(rewinder);
    } else if (strcmp(verb, "watch") == 0) {
        watch(first);
    } else if (strcmp(verb, "select") == 0) {
        load(ky_stretch_request_new(rewinder, monitor, first_ns, second_ns), true, asked);
    } else if (strcmp(verb, "recent") == 0) {
        load(ky_stretch_request_recent(rewinder, first_ns, true), false, asked);
    } else if (strcmp(verb, "save") == 0 && stretch) {
        ky_stretch_save(stretch, path, false, &error);
    } else {
        print_status();
    }
    if (error.code != KY_ERROR_NONE)
        printf("error\t%s\n", error.message);
}

/* The arguments are the seconds between readings, and another machine to watch. */
int main(int count, char **arguments)
{
    KyError error;
    KyStrings paths = {0};
    ky_rewind_add_counters(&paths);
    const KyMonitorOptions options = {
        .host = count > 2 ? arguments[2] : NULL,
        .paths = &paths,
        .with_overview = true,
        .interval_ns = (int64_t)((count > 1 ? strtod(arguments[1], NULL) : 1) * 1e9),
        .live.history_capacity = KY_HISTORY_LIVE_CAPACITY};
    monitor = ky_monitor_start(&options, NULL, &error);
    ky_strings_clear(&paths);
    rewinder = monitor
                   ? ky_rewind_open(&(KyRewindOptions){.clock = *ky_monitor_clock(monitor)}, &error)
                   : NULL;
    if (!rewinder) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\r\n")] = '\0';
        char *rest = line + strcspn(line, " ");
        if (*rest)
            *rest++ = '\0';
        ky_monitor_pump(monitor);
        obey(line, rest);
        printf("\n");
        fflush(stdout);
    }
    ky_rewind_close(rewinder);
    ky_stretch_free(stretch);
    ky_monitor_free(monitor);
    return 0;
}
