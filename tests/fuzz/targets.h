/* Every target. */
#pragma once

/* clang-format off */
#define FUZZ_TARGETS(X) \
    X(etl) X(lz77) X(zip) X(cab) X(event) X(tracelogging) X(manifest) X(schemas) X(trace) X(merge) \
    X(counter_path) X(text_log) X(binary_log) X(query) X(values) \
    X(pe) X(pdb) X(elf) X(unwind) X(names) X(jit_map) X(kallsyms) \
    X(set) X(view) X(settings) X(tools) X(journal) \
    X(procfs) X(perf) X(helper) X(control) X(stream)
/* clang-format on */
