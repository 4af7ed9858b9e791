/* The rule `throttling`: a cgroup used up its quota, and its threads were held back. */
#include <math.h>

#include "analysis/findings/cpu/members.h"
#include "analysis/findings/cpu/readings.h"
#include "analysis/findings/cpu/spikes.h"

#define LEAST_PERCENT 10 /* in some reading */
#define LEAST_NS (100 * KY_NS_PER_MS)
#define NEAR_PEAK 0.8

enum { MAX_GROUPS = 16 };

typedef struct {
    const KyTraceSeries *series;
    KyLifetime times; /* within the range */
    int64_t held_ns;
    size_t peak; /* a reading */
} Group;

typedef KY_ARRAY(Group) Groups;

static bool measure(const KyExamination *examination, Group *group)
{
    const KyLifetime range = {examination->from_ns, examination->to_ns};
    const KyTraceReading *readings = group->series->readings.items;
    double held_ns = 0, peak = 0;
    for (size_t i = 0; i < group->series->readings.count; i++) {
        const int64_t overlap_ns = ky_reading_overlap_ns(&readings[i], range);
        if (overlap_ns == 0 || !(readings[i].value > 0))
            continue;
        group->times.end_ns = KY_MIN(readings[i].time_ns, range.end_ns);
        if (held_ns == 0)
            group->times.start_ns = group->times.end_ns - overlap_ns;
        held_ns += readings[i].value / 100 * (double)overlap_ns;

        /* The last reading can be so short that it is mostly chance. */
        const double weight = readings[i].value * (double)readings[i].interval_ns;
        if (weight > peak) {
            peak = weight;
            group->peak = i;
        }
    }
    group->held_ns = ky_ns_from_real(held_ns);
    return group->held_ns >= KY_MIN(LEAST_NS, (range.end_ns - range.start_ns) / 10) && peak > 0 &&
           readings[group->peak].value >= LEAST_PERCENT;
}

static KyLifetime find_worst_times(const Group *group)
{
    const KyTraceReading *readings = group->series->readings.items;
    const double least = NEAR_PEAK * readings[group->peak].value;
    size_t first = group->peak, last = group->peak;
    while (first > 0 && readings[first - 1].value >= least)
        first--;
    while (last + 1 < group->series->readings.count && readings[last + 1].value >= least)
        last++;
    return (KyLifetime){ky_cell_add(readings[first].time_ns, -readings[first].interval_ns),
                        readings[last].time_ns};
}

static const char *name_of(const KyTrace *trace, const Group *group)
{
    return ky_trace_text(trace, group->series->instance);
}

/* As a share of 1. */
static double read_mean(const KyTrace *trace, const Group *group, const char *counter,
                        KyLifetime times)
{
    const KyTraceSeries *series =
        ky_series_find(trace, group->series->host, "Cgroup", name_of(trace, group), counter);
    return ky_series_mean(series, times, false) / 100;
}

static bool has_outside_tasks(const KyTrace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++) {
        if (trace->processes.items[i].pid == KY_ID_OUTSIDE)
            return true;
    }
    return false;
}

static void add_finding(const KyLoad *load, const Group *group, double quota,
                        const KyCulprit *culprit)
{
    const KyTrace *trace = load->trace;
    KyFinding *finding = ky_finding_add(load->examination, "throttling", group->times.start_ns,
                                        group->times.end_ns, group->held_ns);
    KyText text = {0};
    ky_text_printf(&text, "The cgroup `%s` used up its CPU quota", name_of(trace, group));
    if (quota > 0)
        ky_text_printf(&text, " of %s", ky_format_cores(quota).text);
    ky_text_printf(&text, ", and was throttled for %s within %s.",
                   ky_rough_duration(group->held_ns).text,
                   ky_rough_duration(group->times.end_ns - group->times.start_ns).text);
    if (culprit->shares.count > 0) {
        ky_text_append(&text, " Going by who used just that much, it held back ");
        ky_culprit_describe(load, culprit, &text);
        ky_culprit_describe_code(load, culprit, group->times, false, &text, NULL);
        ky_text_append(&text, ".");
        ky_culprit_blame(load, culprit, finding);
    }
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup("Raise the quota (cpu.max, CPUQuota= or the container's CPU "
                                   "limit), or run less in that cgroup at once.");
    const KyLifetime range = ky_series_range(group->series, group->times);
    ky_rule_query(&finding->evidence, "counters", "path", "value:avg,value:max", range.start_ns,
                  range.end_ns);
    ky_rule_where(&finding->evidence, "object", KY_OPERATOR_EQUAL,
                  ky_trace_text(trace, group->series->object));
    ky_rule_where(&finding->evidence, "instance", KY_OPERATOR_EQUAL, name_of(trace, group));
}

/* Returns whether it is one that the user can look into. */
static bool examine_group(KyLoad *load, const Group *group, bool is_wanted)
{
    const KyTrace *trace = load->trace;
    KyHeldGroup held = {.times = find_worst_times(group)};
    const double quota = read_mean(trace, group, "% Processor Quota", held.times);
    const double of_quota = read_mean(trace, group, "% Processor Quota Used", held.times);
    held.throttled = ky_series_mean(group->series, held.times, false) / 100;
    held.used = of_quota > 0 ? quota * of_quota : quota;
    KyMembers members = held.used > 0 && load->bin_count > 0 ? ky_members_find(load, &held)
                                                             : (KyMembers){.may_be_in_sight = true};
    const bool is_ours = members.may_be_in_sight || strcmp(name_of(trace, group), "/") == 0 ||
                         !has_outside_tasks(trace);
    if (is_ours && is_wanted)
        add_finding(load, group, quota, &members.culprit);
    ky_culprit_clear(&members.culprit);
    return is_ours;
}

static int compare_groups(const void *a, const void *b)
{
    const Group *first = a, *second = b;
    if (first->held_ns != second->held_ns)
        return first->held_ns > second->held_ns ? -1 : 1;
    return (first->series > second->series) - (first->series < second->series);
}

void ky_find_throttling(KyLoad *load)
{
    const KyTrace *trace = load->trace;
    Groups groups = {0};
    for (size_t i = 0; i < trace->series.count; i++) {
        Group group = {.series = &trace->series.items[i]};
        if (ky_series_is(trace, group.series, "Cgroup", NULL, "% Throttled Time") &&
            group.series->instance != KY_NONE && measure(load->examination, &group))
            KY_ARRAY_PUSH(&groups, group);
    }
    if (groups.count > 1)
        qsort(groups.items, groups.count, sizeof *groups.items, compare_groups);
    for (size_t i = 0, count = 0; i < groups.count && i < MAX_GROUPS; i++)
        count += examine_group(load, &groups.items[i], count < KY_MOST_OF_A_KIND);
    KY_ARRAY_CLEAR(&groups);
}
