/* Times what the analyzer computes when a panel's keys change: regroup FILE [ID_PREFIX]
 *
 * For each graph of the catalogue whose table has a million rows or more, it prints the id, the
 * rows, and the milliseconds of CPU for the table's outline and for the graph.
 */
#include <stdio.h>
#include <time.h>

#include "analysis/analysis.h"
#include "trace/importer.h"
#include "view/catalogue.h"
#include "view/check.h"
#include "view/flame.h"
#include "view/lanes.h"
#include "view/outline.h"

enum { LEAST_ROWS = 1000000, WIDTH = 1200, CURVE_COUNT = 7 };

static KyError error;

static void *checked(void *made)
{
    if (!made) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    return made;
}

static double cpu_ms(void)
{
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

static void make_graph(const KyTrace *trace, const KyTable *table, const KyPanelView *view)
{
    const bool has_lanes = view->plot == KY_PLOT_THREADS || view->plot == KY_PLOT_GANTT;
    const KyPlotRequest request = {{0, trace->summary.duration_ns},
                                   WIDTH,
                                   trace->summary.logfile.processor_count,
                                   has_lanes ? 0 : CURVE_COUNT};
    if (view->plot == KY_PLOT_FLAME)
        ky_flame_free(checked(ky_flame(table, view, KY_ALL_TIME, NULL, &error)));
    else if (view->plot == KY_PLOT_BUTTERFLY)
        ky_butterfly_free(checked(ky_butterfly(table, view, KY_ALL_TIME, NULL, NULL, &error)));
    else if (view->plot == KY_PLOT_THREADS)
        ky_lanes_free(checked(ky_lanes(table, view, &request, NULL, &error)));
    else
        ky_plot_free(checked(ky_plot(table, view, &request, NULL, &error)));
}

static void measure(const KyTrace *trace, const KyTable *table, const KyGraphEntry *graph)
{
    KyPanelView view;
    ky_panel_view_init_graph(&view, graph);
    const double start_ms = cpu_ms();
    ky_outline_free(checked(ky_outline_new(table, &view, KY_ALL_TIME, NULL, &error)));
    const double middle_ms = cpu_ms();
    make_graph(trace, table, &view);
    printf("%s %u %.1f %.1f\n", graph->id, (unsigned)table->row_count, middle_ms - start_ms,
           cpu_ms() - middle_ms);
    ky_panel_view_clear(&view);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: regroup FILE [ID_PREFIX]\n", stderr);
        return 2;
    }
    KyTrace *trace = checked(ky_import_file(argv[1], NULL, NULL, &error));
    const KySchema *schema;
    for (size_t i = 0; (schema = ky_analysis_schema(i)); i++) {
        KyQuery query;
        ky_query_init(&query, schema->name);
        KyTable *table = checked(ky_analysis_open(trace, NULL, &query, &error));
        const KyGraphEntry *graph;
        for (size_t j = 0;
             table->row_count >= LEAST_ROWS && (graph = ky_catalogue_preset_at(schema->name, j));
             j++) {
            if (argc < 3 || ky_has_prefix(graph->id, argv[2]))
                measure(trace, table, graph);
        }
        ky_table_free(table);
        ky_query_clear(&query);
    }
    ky_trace_free(trace);
    return 0;
}
