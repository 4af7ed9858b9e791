/* Times stretches of full buffers, on simulated machines with 400 processes of 80 images each. */
#include <stdio.h>

#include "analysis/findings/findings.h"
#include "tests/rewind/machine.h"

static double now_ms(void)
{
    return (double)ky_own_cpu_ns() / KY_NS_PER_MS;
}

static void time_selection(Machine *machine, const char *name, double from, double to)
{
    const double start_ms = now_ms();
    KyStretch *stretch = machine_select(machine, from, to);
    const double loaded_ms = now_ms();
    KyFindings findings = {0};
    ky_explain(stretch->trace, stretch->names, stretch->from_ns, stretch->to_ns, NULL, &findings,
               NULL);
    printf("  %-22s load %4.0f ms, findings %4.0f ms, %8.0f records%s\n", name,
           loaded_ms - start_ms, now_ms() - loaded_ms, (double)stretch->trace->summary.record_count,
           stretch->has_waits ? ", waits" : "");
    ky_findings_clear(&findings);
    ky_stretch_free(stretch);
}

static void measure(const char *name, size_t core_count, int switches, int births, double seconds)
{
    Load *loads = ky_alloc(core_count, sizeof *loads);
    for (uint32_t i = 0; i < core_count; i++)
        loads[i] = (Load){100 + 2 * i, "load", "worker", 0, 1e6, 100, false};
    Machine machine = {loads, core_count, 400, 80, 24, .switches_per_step = switches};
    machine_start_tape(&machine, KY_SCOPE_MACHINE, KY_REWIND_DEFAULT_BYTES);
    machine.image_count = 8;
    machine.births_per_step = births;
    if (switches > 0)
        machine_trace_waits(&machine);
    machine_run_until(&machine, seconds);
    const KyTickSpan span =
        switches > 0 ? ky_tape_wait_span(machine.tape, KY_NEVER) : ky_tape_span(machine.tape);
    const double reach =
        (double)(span.to_ticks - span.from_ticks) / (double)machine_clock.ticks_per_second;
    printf("%s: %.1f MiB, reaching %.1f s\n", name,
           (double)ky_tape_held_bytes(machine.tape) / (1 << 20), reach);
    time_selection(&machine, "the last 3 s", seconds - 3, seconds);
    time_selection(&machine, "all that is held", seconds - reach, seconds);
    time_selection(&machine, "since the start", 0, seconds);
    const double start_ms = now_ms();
    ky_stretch_free(machine_recent(&machine, 5, true));
    printf("  the live view's 5 s    load %4.1f ms\n", now_ms() - start_ms);
    machine_clear(&machine);
    free(loads);
}

int main(void)
{
    measure("8 busy cores", 8, 0, 0, 600);
    measure("64 busy cores", 64, 0, 0, 100);
    measure("8 busy cores, 200 processes a second", 8, 0, 2, 100);
    measure("8 busy cores, 32,000 switches a second", 8, 20, 0, 30);
    return 0;
}
