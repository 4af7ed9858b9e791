/* `missing-symbols`: much of a program's time is in code that has no names. */
#include "analysis/findings/capture/flaws.h"

/* Linux's distributions strip all that they ship, so that alone is no news. */
static bool is_of_distribution(const KyTrace *trace, uint32_t module)
{
    static const char *const folders[] = {"/usr/", "/lib", "/bin/", "/sbin/", "["};
    if (module == KY_NONE || !trace->summary.is_of_linux)
        return false;
    const char *path = ky_trace_text(trace, ky_trace_module(trace, module)->path);
    for (size_t i = 0; i < KY_COUNT_OF(folders); i++) {
        if (ky_has_prefix(path, folders[i]))
            return !ky_has_prefix(path, "/usr/local/");
    }
    return false;
}

static bool is_blamed(const KyExamination *examination, uint32_t pid)
{
    for (size_t i = 0; i < examination->findings->count; i++) {
        if (examination->findings->items[i].pid == pid)
            return true;
    }
    return false;
}

static bool lacks_name(const KyTraceSample *sample, void *context, uint32_t *module)
{
    const KyExamination *examination = context;
    const KyTrace *trace = examination->trace;
    if (examination->names->frames[sample->frame].is_named)
        return false;
    *module = ky_trace_frame(trace, sample->frame)->module;
    return !is_of_distribution(trace, *module) ||
           is_blamed(examination, trace->labels.items[sample->label].pid);
}

static const char *remedy(const KyTrace *trace, uint32_t module)
{
    if (module == KY_NONE || ky_trace_module(trace, module)->kind == KY_MODULE_GENERATED)
        return trace->summary.is_of_linux
                   ? "Have its runtime write a perf map, such as with node's --perf-basic-prof, "
                     "and record again."
                   : "Record again with its runtime's provider, which names generated code.";
    if (!trace->summary.is_of_linux)
        return "Add its PDB's folder or a symbol server to the symbol paths (--symbols).";
    return is_of_distribution(trace, module)
               ? "Install its debug package, or add debuginfod to the symbol paths (--symbols)."
               : "Add an unstripped copy or its debug file to the symbol paths (--symbols).";
}

void ky_find_missing_symbols(KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    KyFlaw flaw;
    if (!ky_find_flaw(examination, lacks_name, examination, &flaw))
        return;
    KyText text = {0};
    ky_flaw_describe(&flaw, &text);
    ky_text_append(&text, " have no function name. Most of those are in ");
    if (flaw.module == KY_NONE)
        ky_text_append(&text, "generated code, which is in no file.");
    else
        ky_text_printf(&text, "`%s`, whose symbols are missing.",
                       ky_trace_text(trace, ky_trace_module(trace, flaw.module)->name));
    ky_flaw_describe_others(&flaw, &text);

    KyFinding *finding =
        ky_finding_add(examination, "missing-symbols", examination->from_ns, examination->to_ns, 0);
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup(remedy(trace, flaw.module));
    finding->pid = flaw.pid;
    ky_rule_query(&finding->evidence, "cpu-sampled", "module,function", NULL, finding->from_ns,
                  finding->to_ns);
    ky_rule_where(&finding->evidence, "process", KY_OPERATOR_EQUAL, flaw.process);
}
