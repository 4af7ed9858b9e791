/* What a reader must know to take a comparison's figures rightly. */
#include "analysis/compare/inner.h"

char *ky_compare_basis_text(const KyCompareBasis *basis)
{
    const char *statistic = basis->aggregate == KY_AGGREGATE_MIN   ? "the least"
                            : basis->aggregate == KY_AGGREGATE_MAX ? "the largest"
                                                                   : "the mean";
    const bool is_counted = basis->aggregate == KY_AGGREGATE_COUNT;
    if (*basis->unit == '\0')
        return ky_strdup_printf("%s value over time, in each counter's unit", statistic);
    if (!is_counted && basis->aggregate != KY_AGGREGATE_SUM)
        return ky_strdup_printf("%s %s", statistic, basis->column);
    const bool is_cpu_time = !is_counted && (strcmp(basis->column, "cpu_ms") == 0 ||
                                             strcmp(basis->column, "weight_ms") == 0);
    if (is_cpu_time)
        return ky_strdup(basis->is_rate ? "CPU time in ms per second, where 1000 is one busy core"
                                        : "total CPU time in ms");
    return ky_strdup_printf("%s%s%s%s", basis->is_rate ? "" : "total ",
                            is_counted && strcmp(basis->column, "count") != 0 ? "count of " : "",
                            basis->column, basis->is_rate ? " per second" : "");
}

bool ky_compare_lengths_differ(const KyCompareBasis *basis)
{
    const double before = (double)basis->length_ns[KY_BEFORE];
    const double after = (double)basis->length_ns[KY_AFTER];
    return basis->is_rate && KY_MAX(before, after) > 1.1 * KY_MIN(before, after);
}

static bool sees_kernel(const KyTrace *trace)
{
    return trace->summary.coverage.kernel_mode;
}

static bool sees_all(const KyTrace *trace)
{
    return trace->summary.coverage.all_processes;
}

static bool has_stacks(const KyTrace *trace)
{
    for (size_t i = 0; i < trace->samples.count; i++) {
        if (trace->samples.items[i].has_stack)
            return true;
    }
    return trace->summary.stack_count > 0;
}

static void note_lack(KyMatching *matching, bool (*has)(const KyTrace *), const char *lack)
{
    const KyCompareSide *sides = matching->request->sides;
    const bool has_before = has(sides[KY_BEFORE].trace);
    if (has_before != has(sides[KY_AFTER].trace))
        KY_ARRAY_PUSH(&matching->notes,
                      ky_strdup_printf("%s %s, unlike %s", ky_matching_title(matching, has_before),
                                       lack, ky_matching_title(matching, !has_before)));
}

static uint32_t sample_weight_ns(const KyTrace *trace)
{
    return trace->samples.count > 0 ? trace->samples.items[0].weight_ns : 0;
}

void ky_matching_note_sides(KyMatching *matching)
{
    const KyTrace *before = matching->request->sides[KY_BEFORE].trace;
    const KyTrace *after = matching->request->sides[KY_AFTER].trace;
    const bool is_sampled = ky_matching_is_of(matching, "cpu-sampled");
    if (is_sampled) {
        note_lack(matching, sees_kernel, "has no samples of the kernel");
        note_lack(matching, sees_all, "covers only some processes");
    }
    if (ky_matching_has_stack_key(matching))
        note_lack(matching, has_stacks, "has no stacks");

    const bool counts_samples = (is_sampled && matching->basis.aggregate == KY_AGGREGATE_COUNT) ||
                                strcmp(matching->basis.column, "samples") == 0;
    if (counts_samples && sample_weight_ns(before) > 0 && sample_weight_ns(after) > 0 &&
        sample_weight_ns(before) != sample_weight_ns(after))
        ky_strings_add(&matching->notes, "the sample rates differ, so the numbers of samples do "
                                         "too; weight_ms of cpu-sampled allows for that");

    const char *processors[] = {ky_trace_text(before, before->summary.processor),
                                ky_trace_text(after, after->summary.processor)};
    if (ky_matching_is_of_cpu_time(matching) && *processors[KY_BEFORE] && *processors[KY_AFTER] &&
        strcmp(processors[KY_BEFORE], processors[KY_AFTER]) != 0)
        KY_ARRAY_PUSH(&matching->notes,
                      ky_strdup_printf("the sides ran on different processors: %s and %s",
                                       processors[KY_BEFORE], processors[KY_AFTER]));
}
