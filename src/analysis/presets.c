#include "analysis/presets.h"

#include "base/text.h"

/* A row of Idle is of a processor with nothing to do, and would bury the others. */
#define NOT_IDLE "pid != 0"

static const KyPreset presets[] = {
    {"processes", "busiest", .columns = "pid,parent_pid,process,cpu_ms,start_ms,end_ms,command",
     .sort = "cpu_ms,pid"},
    {"processes", "by-name", .keys = "process"},
    {"process-tree", "timeline", .columns = "pid,start_ms,end_ms,wall_ms,own_ms,cpu_ms,tree"},
    {"process-tree", "slowest", .columns = "pid,start_ms,own_ms,cpu_ms,command", .sort = "own_ms"},
    {"process-tree", "by-program", .keys = "process", .columns = "own_ms,cpu_ms"},
    {"process-tree", "by-ancestry", .keys = "ancestry", .columns = "own_ms,cpu_ms",
     .shape = KY_SHAPE_TREE},
    {"threads", "busiest", .columns = "pid,tid,process,thread,cpu_ms,start_ms,end_ms",
     .sort = "cpu_ms,pid,tid"},
    {"threads", "by-name", .keys = "process,thread"},
    {"images", "by-process", .columns = "pid,process,base,size,path", .sort = "pid,base"},
    {"images", "by-module", .keys = "module,identity"},
    {"images", "symbols", .keys = "module,symbols", .filter = "symbols != not needed"},
    {"cpu-sampled", "by-process", .keys = "process,pid"},
    {"cpu-sampled", "by-thread", .keys = "process,pid,thread,tid"},
    {"cpu-sampled", "by-function", .keys = "process,function", .filter = NOT_IDLE},
    {"cpu-sampled", "by-line", .keys = "process,function,file,line", .filter = NOT_IDLE},
    {"cpu-sampled", "inclusive", .keys = "process,stack", .filter = NOT_IDLE,
     .shape = KY_SHAPE_INCLUSIVE},
    {"cpu-sampled", "call-tree", .keys = "process,stack", .filter = NOT_IDLE,
     .shape = KY_SHAPE_TREE},
    {"cpu-sampled", "callers", .keys = "stack", .filter = NOT_IDLE,
     .shape = KY_SHAPE_INVERTED_TREE},
    {"cpu-sampled", "by-cpu", .keys = "cpu", .sort = "cpu", .filter = NOT_IDLE},
    {"cpu-sampled", "by-module", .keys = "process,module", .filter = NOT_IDLE},
    {"cpu-precise", "by-process", .keys = "process,pid"},
    {"cpu-precise", "by-thread", .keys = "process,pid,thread,tid", .filter = NOT_IDLE},
    {"cpu-precise", "by-cpu", .keys = "cpu", .columns = "cpu_ms,ready_ms", .sort = "cpu",
     .filter = NOT_IDLE},
    {"cpu-precise", "by-priority", .keys = "priority", .columns = "cpu_ms,ready_ms",
     .sort = "priority:desc", .filter = NOT_IDLE},
    {"cpu-precise", "waits", .keys = "process,thread,wait_stack", .columns = "wait_ms,ready_ms",
     .filter = NOT_IDLE, .shape = KY_SHAPE_TREE},
    {"cpu-precise", "wait-reasons", .keys = "process,wait_reason", .columns = "wait_ms,ready_ms",
     .filter = NOT_IDLE},
    {"cpu-precise", "wakers", .keys = "process,thread,waker_process,waker_thread",
     .columns = "wait_ms,ready_ms", .filter = "waker_process != null"},
    {"cpu-precise", "waker-stacks", .keys = "process,thread,waker_thread,waker_stack",
     .columns = "wait_ms,ready_ms", .filter = "waker_process != null", .shape = KY_SHAPE_TREE},
    {"cpu-precise", "ready", .keys = "process,pid,thread,tid",
     .columns = "ready_ms:sum,ready_ms:max,cpu_ms", .filter = NOT_IDLE},
    {"cpu-precise", "longest-waits",
     .columns = "time_ms,process,thread,tid,wait_ms,wait_reason,waker_process,waker_thread",
     .sort = "wait_ms", .filter = NOT_IDLE},
    {"thread-states", "by-thread", .keys = "process,pid,thread,tid,state"},
    {"thread-states", "by-state", .keys = "state"},
    {"thread-states", "blocked", .keys = "process,thread,stack", .filter = "state = blocked",
     .shape = KY_SHAPE_TREE},
    {"thread-states", "timeline",
     .columns = "time_ms,duration_ms,process,thread,tid,state,wait_reason,waker_thread",
     .sort = "time_ms"},
    {"interrupts", "by-function", .keys = "kind,module,function",
     .columns = "duration_ms:sum,duration_ms:max"},
    {"interrupts", "by-module", .keys = "module,kind"},
    {"interrupts", "by-cpu", .keys = "cpu,kind", .sort = "cpu"},
    {"interrupts", "longest", .columns = "time_ms,cpu,kind,module,function,duration_ms",
     .sort = "duration_ms"},
    {"disk", "by-process", .keys = "process,pid,op"},
    {"disk", "by-path", .keys = "path,op"},
    {"disk", "by-disk", .keys = "disk,op", .columns = "bytes,latency_ms:avg,latency_ms:max"},
    {"disk", "by-stack", .keys = "process,stack", .shape = KY_SHAPE_TREE},
    {"disk", "slowest", .columns = "time_ms,process,disk,op,offset,bytes,latency_ms,path",
     .sort = "latency_ms"},
    {"files", "by-process", .keys = "process,pid,op"},
    {"files", "by-path", .keys = "path,op"},
    {"files", "by-stack", .keys = "process,stack", .shape = KY_SHAPE_TREE},
    {"files", "slowest", .columns = "time_ms,process,op,bytes,latency_ms,result,path",
     .sort = "latency_ms"},
    {"files", "failures", .keys = "process,op,result,path", .columns = "latency_ms",
     .sort = "count", .filter = "result != ok"},
    {"faults", "by-process", .keys = "process,pid"},
    {"faults", "by-path", .keys = "process,path"},
    {"faults", "by-stack", .keys = "process,stack", .shape = KY_SHAPE_TREE},
    {"network", "by-process", .keys = "process,pid,protocol,op"},
    {"network", "by-connection", .keys = "process,protocol,local,remote,op"},
    {"virtual-memory", "by-process", .keys = "process,pid"},
    {"virtual-memory", "outstanding", .keys = "process,stack", .columns = "outstanding",
     .filter = "outstanding > 0", .shape = KY_SHAPE_TREE},
    {"virtual-memory", "by-stack", .keys = "process,stack", .shape = KY_SHAPE_TREE},
    {"virtual-memory", "by-type", .keys = "process,type"},
    {"virtual-memory", "never-freed", .keys = "process,stack", .columns = "bytes",
     .filter = "freed_by != call", .shape = KY_SHAPE_TREE},
    {"heap", "by-process", .keys = "process,pid"},
    {"heap", "outstanding", .keys = "process,stack", .columns = "outstanding",
     .filter = "outstanding > 0", .shape = KY_SHAPE_TREE},
    {"heap", "by-stack", .keys = "process,stack", .shape = KY_SHAPE_TREE},
    {"heap", "by-type", .keys = "process,type"},
    {"heap", "by-size", .keys = "process,bytes", .columns = "bytes:sum,outstanding"},
    {"cpu-idle", "by-state", .keys = "state", .columns = "duration_ms:sum,duration_ms:avg"},
    {"cpu-idle", "by-cpu", .keys = "cpu,state", .sort = "cpu"},
    {"cpu-frequency", "by-cpu", .keys = "cpu",
     .columns = "frequency_mhz:min,frequency_mhz:avg,frequency_mhz:max", .sort = "cpu"},
    {"cpu-frequency", "residency", .keys = "frequency_mhz", .columns = "duration_ms"},
    {"counters", "summary", .keys = "series", .columns = "value:min,value:avg,value:max",
     .sort = "series"},
    {"counters", "statistics", .keys = "host,path",
     .columns = "value:count,value:min,value:avg,value:max", .sort = "host,path"},
    {"counters", "readings", .columns = "time_ms,series,value"},
    {"marks", .name = "all"},
    {"events", "by-provider", .keys = "provider,event"},
    {"events", "by-process", .keys = "process,pid,provider"},
    {"events", "by-stack", .keys = "provider,event,stack", .shape = KY_SHAPE_TREE},
    {"events", "list", .columns = "time_ms,pid,tid,provider,event,fields"},
    {"system", "all", .columns = "category,name,value"},
    {"diagnostics", .name = "all"},
    {"diagnostics", "totals", .keys = "name"},
};

const KyPreset *ky_preset_at(const char *table, size_t index)
{
    for (size_t i = 0; i < KY_COUNT_OF(presets); i++) {
        if (ky_equal_ignoring_case(table, presets[i].table) && index-- == 0)
            return &presets[i];
    }
    return NULL;
}

const KyPreset *ky_preset_find(const char *table, const char *name, KyError *error)
{
    KyNearest nearest = {.typed = name};
    const KyPreset *preset;
    for (size_t i = 0; (preset = ky_preset_at(table, i)); i++) {
        if (ky_equal_ignoring_case(name, preset->name))
            return preset;
        ky_nearest_offer(&nearest, preset->name);
    }
    ky_error_set(error, KY_ERROR_USAGE, "table %s has no preset '%.100s'", table, name);
    if (!ky_nearest_suggest(&nearest, error)) {
        for (size_t i = 0; (preset = ky_preset_at(table, i)); i++)
            ky_error_append(error, "%s %s", i == 0 ? "; it has" : ",", preset->name);
    }
    return NULL;
}

void ky_preset_apply(const KyPreset *preset, KyQuery *query)
{
    query->shape = preset->shape;
    if (preset->keys && query->keys.count == 0)
        ky_query_parse_keys(query, preset->keys, NULL);
    if (preset->columns && query->columns.count == 0)
        ky_query_parse_columns(query, preset->columns, NULL);
    if (preset->sort && query->sort.count == 0)
        ky_query_parse_sort(query, preset->sort, NULL);
    if (preset->filter)
        ky_query_parse_filter(query, preset->filter, NULL);
}
