#include "analysis/findings/findings.h"

#include <string.h>

#include "analysis/findings/rule.h"

uint32_t ky_findings_subjects(void)
{
    return KY_SUBJECTS_ALL &
           ~(KY_SUBJECT_NETWORK | KY_SUBJECT_IDLE | KY_SUBJECT_FREQUENCY | KY_SUBJECT_EVENTS);
}

static int compare_findings(const void *a, const void *b)
{
    const KyFinding *first = a, *second = b;
    if (first->cost_ns != second->cost_ns)
        return first->cost_ns > second->cost_ns ? -1 : 1;
    if (first->is_of_capture != second->is_of_capture)
        return first->is_of_capture ? 1 : -1;
    if (first->from_ns != second->from_ns)
        return first->from_ns < second->from_ns ? -1 : 1;
    const int by_kind = strcmp(first->kind, second->kind);
    return by_kind != 0 ? by_kind : strcmp(first->text, second->text);
}

static void run_list(KyExamination *examination, const KyRule *rules)
{
    for (; *rules && !ky_cancel_requested(examination->cancel); rules++)
        (*rules)(examination);
}

static void run_rules(KyExamination *examination)
{
    run_list(examination, ky_cpu_rules);
    run_list(examination, ky_wait_rules);
    run_list(examination, ky_work_rules);
    const size_t first_of_capture = examination->findings->count;
    run_list(examination, ky_capture_rules);
    for (size_t i = first_of_capture; i < examination->findings->count; i++)
        examination->findings->items[i].is_of_capture = true;

    for (size_t i = 0; i < examination->tables.count; i++) {
        ky_table_free(examination->tables.items[i].table);
        ky_query_clear(&examination->tables.items[i].opened_for);
    }
    KY_ARRAY_CLEAR(&examination->tables);
}

bool ky_explain(const KyTrace *trace, const KyNames *names, int64_t from_ns, int64_t to_ns,
                const KyCancel *cancel, KyFindings *findings, KyError *error)
{
    KyNames *stored = names ? NULL : ky_names_load(trace, NULL);
    KyFindings found = {0};
    KyExamination examination = {.trace = trace,
                                 .names = names ? names : stored,
                                 .from_ns = KY_MAX(from_ns, 0),
                                 .to_ns = KY_MIN(to_ns, trace->summary.duration_ns),
                                 .cancel = cancel,
                                 .findings = &found};
    if (examination.from_ns < examination.to_ns)
        run_rules(&examination);
    ky_names_free(stored);
    if (ky_query_is_cancelled(cancel, error)) {
        ky_findings_clear(&found);
        return false;
    }
    if (found.count > 1)
        qsort(found.items, found.count, sizeof *found.items, compare_findings);
    for (size_t i = 0; i < found.count; i++)
        KY_ARRAY_PUSH(findings, found.items[i]);
    KY_ARRAY_CLEAR(&found);
    return true;
}

char *ky_findings_blind_spots(const KyTrace *trace)
{
    static const struct {
        uint32_t subjects;
        const char *what, *profile;
    } needs[] = {
        {KY_SUBJECT_SAMPLES, "functions", "cpu"},
        {KY_SUBJECT_WAITS, "stalls", "waits"},
        {KY_SUBJECT_DISK | KY_SUBJECT_FILES, "slow files", "disk,files"},
    };
    KyText what = {0}, profiles = {0};
    for (size_t i = 0; i < KY_COUNT_OF(needs) && !trace->summary.log_format; i++) {
        ky_text_printf(&profiles, "%s%s", i > 0 ? "," : "", needs[i].profile);
        if (!(trace->summary.subjects & needs[i].subjects))
            ky_text_printf(&what, "%s%s", what.count > 0 ? " or " : "", needs[i].what);
    }
    char *sentence = what.count == 0
                         ? NULL
                         : ky_strdup_printf("This trace cannot show %s; record with --profile %s.",
                                            ky_text_string(&what), ky_text_string(&profiles));
    ky_text_clear(&what);
    ky_text_clear(&profiles);
    return sentence;
}
