/* `broken-stacks`: many of a program's stacks stop short of where its threads began. */
#include "analysis/findings/capture/flaws.h"

typedef struct {
    uint32_t root;      /* the outermost frame */
    uint32_t outermost; /* the same, but never the mark of a cut */
    uint32_t user_count;
} Shape;

typedef struct {
    const KyTrace *trace;
    Shape *shapes; /* by stack */
} Stacks;

static void survey(Stacks *stacks)
{
    const KyTrace *trace = stacks->trace;
    stacks->shapes = ky_alloc(trace->stacks.count, sizeof(Shape));
    for (uint32_t id = 0; id < trace->stacks.count; id++) {
        const KyStackNode node = ky_stacks_get(&trace->stacks, id);
        const KyTraceFrame *frame = ky_trace_frame(trace, node.frame);
        Shape shape =
            node.caller == KY_NONE ? (Shape){node.frame, KY_NONE, 0} : stacks->shapes[node.caller];
        if (shape.outermost == KY_NONE && frame->role != KY_FRAME_CUT)
            shape.outermost = node.frame;
        shape.user_count += !ky_frame_is_kernels(trace, node.frame);
        stacks->shapes[id] = shape;
    }
}

/* A walk of frame pointers marks nothing, and neither does Windows, whose threads begin in ntdll.
 */
static bool is_broken(const KyTraceSample *sample, void *context, uint32_t *module)
{
    const Stacks *stacks = context;
    const KyTrace *trace = stacks->trace;
    if (!sample->has_stack || sample->stack == KY_NONE)
        return false;
    const Shape *shape = &stacks->shapes[sample->stack];
    const KyTraceFrame *root = ky_trace_frame(trace, shape->root);
    if (shape->outermost != KY_NONE)
        *module = ky_trace_frame(trace, shape->outermost)->module;
    if (root->role == KY_FRAME_CUT)
        return true;
    if (ky_frame_is_kernels(trace, shape->root))
        return false;
    if (root->module == KY_NONE)
        return true;
    if (trace->summary.is_of_linux)
        return shape->user_count == 1;
    return !ky_equal_ignoring_case(ky_trace_text(trace, ky_trace_module(trace, *module)->name),
                                   "ntdll.dll");
}

void ky_find_broken_stacks(KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    Stacks stacks = {.trace = trace};
    survey(&stacks);
    KyFlaw flaw;
    const bool is_found = ky_find_flaw(examination, is_broken, &stacks, &flaw);
    free(stacks.shapes);
    if (!is_found)
        return;

    KyText text = {0};
    ky_flaw_describe(&flaw, &text);
    ky_text_append(&text, " have a broken stack, so their callers are unknown. Most stop in ");
    if (flaw.module == KY_NONE)
        ky_text_append(&text, "code that is in no file.");
    else
        ky_text_printf(&text, "`%s`.",
                       ky_trace_text(trace, ky_trace_module(trace, flaw.module)->name));
    ky_flaw_describe_others(&flaw, &text);

    KyFinding *finding =
        ky_finding_add(examination, "broken-stacks", examination->from_ns, examination->to_ns, 0);
    finding->text = ky_text_steal(&text);
    finding->next_step =
        ky_strdup(trace->summary.is_of_linux
                      ? "Build that code with -fasynchronous-unwind-tables and "
                        "-fno-omit-frame-pointer; for very deep stacks record with --stacks "
                        "frame-pointer."
                      : "Go by the innermost functions, or build 32-bit code with /Oy-; Windows "
                        "also cuts a stack after 192 frames.");
    finding->pid = flaw.pid;
    ky_rule_query(&finding->evidence, "cpu-sampled", "stack", NULL, finding->from_ns,
                  finding->to_ns);
    finding->evidence.shape = KY_SHAPE_TREE;
    ky_rule_where(&finding->evidence, "process", KY_OPERATOR_EQUAL, flaw.process);
}
