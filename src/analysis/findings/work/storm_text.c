/* What the finding of an interrupt storm says. */
#include <math.h>

#include "analysis/findings/work/storms.h"
#include "event/machine_events.h"

static void describe_source(const KyTrace *trace, const KyInterruptSource *source, KyText *out)
{
    if (source->witness != KY_SEEN_IN_ROWS) {
        ky_text_printf(out, "Interrupts, as %s `%s` show%s,",
                       source->witness == KY_SEEN_IN_SAMPLES ? "the samples in" : "the counter",
                       source->name, source->witness == KY_SEEN_IN_SAMPLES ? "" : "s");
        return;
    }
    const KyTraceInterrupt *row = &trace->interrupts.items[source->row];
    const uint32_t module =
        row->span.stack == KY_NONE
            ? KY_NONE
            : ky_trace_frame(trace, ky_stacks_get(&trace->stacks, row->span.stack).frame)->module;
    const char *driver =
        module == KY_NONE ? NULL : ky_trace_text(trace, ky_trace_module(trace, module)->name);
    const char *kind = row->kind == KY_INTERRUPT_SOFT   ? "softirq"
                       : row->kind == KY_INTERRUPT_HARD ? "interrupt"
                       : row->kind == KY_INTERRUPT_ISR  ? "ISR"
                                                        : "DPC";
    ky_text_printf(out, "The %s", kind);
    if (driver != source->name)
        ky_text_printf(out, " `%s`", source->name);
    if (driver)
        ky_text_printf(out, " of `%s`", driver);
}

static void append_process(const KyTrace *trace, uint32_t row, KyText *out)
{
    const KyTraceProcess *process = &trace->processes.items[row];
    ky_text_printf(out, "`%s` (pid %u)", ky_trace_text(trace, process->name),
                   (unsigned)process->pid);
}

static char *describe(const KyTrace *trace, const KyStorm *storm, KyStormVictim victim,
                      KyStormSender sender)
{
    const double length_ns = (double)storm->length_ns;
    KyText text = {0};
    describe_source(trace, storm->source, &text);
    if (storm->count > 0)
        ky_text_printf(&text, " came %s times a second%s",
                       ky_format_number(storm->count * KY_NS_PER_SECOND / length_ns, 0).text,
                       storm->taken_ns > 0 ? " and" : "");
    if (storm->taken_ns > 0)
        ky_text_printf(&text, " took %s%% of ",
                       ky_format_number(100 * storm->taken_ns / length_ns, 0).text);
    if (storm->taken_ns > 0 && storm->cpu != KY_NONE)
        ky_text_printf(&text, "processor %u", (unsigned)storm->cpu);
    else if (storm->taken_ns > 0)
        ky_text_append(&text, "a processor");
    ky_text_printf(&text, " for %s", ky_rough_duration(storm->length_ns).text);
    if (storm->burst_count > 1)
        ky_text_printf(&text, " in %zu bursts", storm->burst_count);
    if (storm->taken_ns > 0)
        ky_text_printf(&text, ", %s in all",
                       ky_rough_duration((int64_t)fmin(storm->taken_ns, 1e18)).text);
    ky_text_append(&text, ".");
    if (victim.share >= 0.25 && trace->processes.items[victim.process].pid != KY_ID_OUTSIDE) {
        ky_text_append(&text, " It interrupted ");
        append_process(trace, victim.process, &text);
        ky_text_printf(&text, " %s%% of the time.", ky_format_number(100 * victim.share, 0).text);
    }
    if (sender.process != KY_NONE) {
        ky_text_append(&text, " It came with a burst of work in ");
        append_process(trace, sender.process, &text);
        ky_text_append(&text, ".");
    }
    if (sender.cost_ns - storm->cost_ns > storm->cost_ns / 10)
        ky_text_printf(&text, " With %s, it cost %s.",
                       sender.process == KY_NONE ? "the load that came with it" : "that",
                       ky_rough_duration(sender.cost_ns).text);
    return ky_text_steal(&text);
}

static const char *suggest(const KyInterruptSource *source)
{
    if (source->witness == KY_SEEN_IN_COUNTER)
        return "Record with --profile cpu,interrupts to see which device or driver it is.";
    if (source->is_timer)
        return "Find the thread that sleeps for microseconds at a time, with --profile waits, and "
               "lengthen its period.";
    if (ky_name_matches("NET_*", source->name) || ky_name_matches("ndis*", source->name))
        return "See who sends so many packets, with --profile network, and send fewer and larger "
               "ones.";
    return "Check that device and its driver, and have it gather its interrupts or spread them.";
}

static void set_evidence(const KyTrace *trace, const KyStorm *storm, KyQuery *query)
{
    const KyInterruptSource *source = storm->source;
    if (source->witness == KY_SEEN_IN_ROWS) {
        ky_rule_query(query, "interrupts", "kind,module,function,cpu", NULL, storm->from_ns,
                      storm->to_ns);
    } else if (source->witness == KY_SEEN_IN_SAMPLES) {
        ky_rule_query(query, "cpu-sampled", "process,cpu", NULL, storm->from_ns, storm->to_ns);
        ky_rule_where(query, "stack", KY_OPERATOR_CONTAINS, source->name);
    } else {
        ky_rule_query(query, "counters", NULL, "time_ms,series,value", storm->from_ns,
                      ky_cell_add(storm->to_ns, KY_NS_PER_MS));
        ky_rule_where(query, "series", KY_OPERATOR_EQUAL,
                      ky_trace_text(trace, ky_series_name(&trace->series.items[source->row])));
    }
}

void ky_storm_describe(const KyTrace *trace, const KyStorm *storm, KyStormVictim victim,
                       KyStormSender sender, KyFinding *finding)
{
    finding->text = describe(trace, storm, victim, sender);
    if (sender.process != KY_NONE)
        finding->pid = trace->processes.items[sender.process].pid;
    finding->next_step = ky_strdup(suggest(storm->source));
    set_evidence(trace, storm, &finding->evidence);
}
