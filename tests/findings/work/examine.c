#include "tests/findings/work/examine.h"

#include "analysis/findings/rule.h"
#include "base/number.h"

KyFindings found;
static KyText kinds;

int examine_tear_down(void **state)
{
    ky_findings_clear(&found);
    ky_text_clear(&kinds);
    return story_tear_down(state);
}

void begin_again(void)
{
    examine_tear_down(NULL);
    story_set_up(NULL);
    TELL(SYSTEM, .system = {"host", "Debian", "Linux 6.1.0", "chip", 1 << 30});
}

void end_at(int64_t time_ms)
{
    at(time_ms, 1);
    TELL(NOTICE, .notice = {"the end"});
}

void given(const char *kind, uint32_t pid, int64_t from_ms, int64_t to_ms, int64_t cost_ms)
{
    KyExamination examination = {.findings = &found};
    ky_finding_add(&examination, kind, from_ms * KY_NS_PER_MS, to_ms * KY_NS_PER_MS,
                   cost_ms * KY_NS_PER_MS)
        ->pid = pid;
}

static void assert_has_rows(const KyTrace *trace, const KyQuery *query)
{
    KyTable *table = ky_analysis_open(trace, NULL, query, NULL);
    assert_non_null(table);
    KyResult *result = ky_pivot(table, query, NULL, NULL);
    assert_true(result && ky_result_row_count(result) > 0);
    ky_result_free(result);
    ky_table_free(table);
}

const char *examine_range(int64_t from_ms, int64_t to_ms)
{
    const KyTrace *trace = story_finish();
    KyNames *names = ky_names_load(trace, NULL);
    KyExamination examination = {.trace = trace,
                                 .names = names,
                                 .from_ns = from_ms * KY_NS_PER_MS,
                                 .to_ns = KY_MIN(to_ms * KY_NS_PER_MS, trace->summary.duration_ns),
                                 .findings = &found};
    for (const KyRule *rule = ky_work_rules; *rule; rule++)
        (*rule)(&examination);
    ky_names_free(names);
    ky_text_reset(&kinds);
    for (size_t i = 0; i < found.count; i++) {
        ky_text_printf(&kinds, "%s%s", i > 0 ? " " : "", found.items[i].kind);
        if (found.items[i].text)
            assert_has_rows(trace, &found.items[i].evidence);
    }
    return ky_text_string(&kinds);
}

const char *examine(void)
{
    return examine_range(0, INT32_MAX);
}

const KyFinding *last_found(void)
{
    assert_true(found.count > 0);
    return &found.items[found.count - 1];
}
