/* Records that become a trace, and what is made of one: tables, graphs, findings and exports.
 *
 * The first byte chooses among those, the next two a range of time, and the fourth whether only
 * that is imported.
 */
#include "analysis/analysis.h"
#include "analysis/findings/findings.h"
#include "export/export.h"
#include "tests/fuzz/records.h"
#include "tests/fuzz/viewing.h"
#include "trace/importer.h"
#include "view/catalogue.h"

static void list_table(const KyTrace *trace, size_t index, KyTimeRange range)
{
    KyQuery query;
    ky_query_init(&query, ky_analysis_schema(index)->name);
    query.from_ns = range.from_ns;
    query.to_ns = range.to_ns;
    fuzz_answer(trace, &query);
    ky_query_clear(&query);
}

static void draw_graph(const KyTrace *trace, size_t index, KyTimeRange range)
{
    KyPanelView view;
    ky_panel_view_init_graph(&view, ky_catalogue_at(index));
    fuzz_show(trace, &view, range);
    ky_panel_view_clear(&view);
}

static bool drop_piece(KyText *piece, KyError *error)
{
    (void)error;
    ky_text_reset(piece);
    return true;
}

static void export(const KyTrace *trace, size_t index)
{
    KyError error = {0};
    const KyExportRequest request = {ky_export_format_at(index), trace, .stream = drop_piece};
    fuzz_outcome(ky_export(&request, NULL, &error), &error);
}

static void explain(const KyTrace *trace, KyTimeRange range)
{
    KyFindings findings = {0};
    FUZZ_CHECK(ky_explain(trace, NULL, range.from_ns, range.to_ns, NULL, &findings, NULL));
    for (size_t i = 0; i < findings.count; i++)
        FUZZ_CHECK(fuzz_answer(trace, &findings.items[i].evidence));
    ky_findings_clear(&findings);
    free(ky_findings_blind_spots(trace));
}

static size_t table_count, graph_count, format_count;

static size_t count_choices(void)
{
    while (ky_analysis_schema(table_count))
        table_count++;
    while (ky_catalogue_at(graph_count))
        graph_count++;
    while (ky_export_format_at(format_count))
        format_count++;
    return table_count + graph_count + format_count + 1;
}

/* Most choices explain, since findings read the most. */
static void use(const KyTrace *trace, size_t choice, KyTimeRange range)
{
    count_choices();
    if (choice < table_count)
        list_table(trace, choice, range);
    else if (choice - table_count < format_count)
        export(trace, choice - table_count);
    else if (choice - table_count - format_count < graph_count)
        draw_graph(trace, choice - table_count - format_count, range);
    else
        explain(trace, range);
}

static bool run(const char *data, size_t bytes)
{
    if (bytes < FUZZ_CHOICE_BYTES)
        return false;
    const uint8_t *choices = (const uint8_t *)data;
    const int64_t step_ns = 20 * KY_NS_PER_MS, from_ns = choices[1] * step_ns;
    KyScope scope = KY_WHOLE_TRACE;
    const KyTimeRange range = {choices[1] ? from_ns : INT64_MIN,
                               choices[2] ? from_ns + choices[2] * step_ns : INT64_MAX};
    if (choices[3])
        scope = (KyScope){range.from_ns, range.to_ns, KY_SUBJECTS_ALL};

    KyImporter *importer = ky_importer_new(&FUZZ_CLOCK);
    ky_importer_set_scope(importer, &scope);
    const size_t count = fuzz_put_records(data + FUZZ_CHOICE_BYTES, bytes - FUZZ_CHOICE_BYTES,
                                          ky_importer_sink(importer));
    KyTrace *trace = ky_importer_finish(importer, NULL);
    ky_importer_free(importer);
    use(trace, choices[0], range);
    ky_trace_free(trace);
    return count > 0;
}

static void make_seeds(void)
{
    fuzz_seed_with_choices(count_choices(), 0);
}

FUZZ_TARGET(trace, run, FUZZ_TRACE_BYTES, .round_count = 150, .make_seeds = make_seeds);
