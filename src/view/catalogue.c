#include "view/catalogue.h"

#include "base/text.h"

/* An id is its table's name and a slash, and then this. */
#define GRAPH(table_name, family_title, family_category, name, preset_title)                       \
    .id = table_name "/" name, .title = (family_title), .preset = (preset_title),                  \
    .category = KY_CATEGORY_##family_category, .table = (table_name)

#define PROCESSES(...) GRAPH("processes", "Processes", SYSTEM_ACTIVITY, __VA_ARGS__)
#define TREE(...) GRAPH("process-tree", "Process Tree", SYSTEM_ACTIVITY, __VA_ARGS__)
#define THREADS(...) GRAPH("threads", "Threads", SYSTEM_ACTIVITY, __VA_ARGS__)
#define IMAGES(...) GRAPH("images", "Images", SYSTEM_ACTIVITY, __VA_ARGS__)
#define MARKS(...) GRAPH("marks", "Marks", SYSTEM_ACTIVITY, __VA_ARGS__)
#define EVENTS(...) GRAPH("events", "Generic Events", SYSTEM_ACTIVITY, __VA_ARGS__)
#define SAMPLED(...) GRAPH("cpu-sampled", "CPU Usage (Sampled)", COMPUTATION, __VA_ARGS__)
#define PRECISE(...) GRAPH("cpu-precise", "CPU Usage (Precise)", COMPUTATION, __VA_ARGS__)
#define STATES(...) GRAPH("thread-states", "Thread States", COMPUTATION, __VA_ARGS__)
#define INTERRUPTS(...) GRAPH("interrupts", "DPC/ISR", COMPUTATION, __VA_ARGS__)
#define DISK(...) GRAPH("disk", "Disk Usage", STORAGE, __VA_ARGS__)
#define FILES(...) GRAPH("files", "File I/O", STORAGE, __VA_ARGS__)
#define FAULTS(...) GRAPH("faults", "Hard Faults", MEMORY, __VA_ARGS__)
#define VIRTUAL(...) GRAPH("virtual-memory", "Virtual Memory", MEMORY, __VA_ARGS__)
#define HEAP(...) GRAPH("heap", "Heap Allocations", MEMORY, __VA_ARGS__)
#define NETWORK(...) GRAPH("network", "Network I/O", NETWORK, __VA_ARGS__)
#define IDLE(...) GRAPH("cpu-idle", "CPU Idle States", POWER, __VA_ARGS__)
#define FREQUENCY(...) GRAPH("cpu-frequency", "CPU Frequency", POWER, __VA_ARGS__)
#define DIAGNOSTICS(...) GRAPH("diagnostics", "Diagnostics", OTHER, __VA_ARGS__)

/* The readings of the counters that pass the filters. */
#define COUNTERS(family_title, category, name, preset_title, ...)                                  \
    GRAPH("counters", family_title, category, name, preset_title),                                 \
        .keys = "series", .columns = "count,value:min,value:max", .graphed = "value:avg",          \
        .sort = "series", .filters = {__VA_ARGS__}, .shape = KY_SHAPE_TREE
#define PROCESS_COUNTERS(family_title, category, name, preset_title, counter)                      \
    GRAPH("counters", family_title, category, name, preset_title),                                 \
        .keys = "instance", .columns = "count,value:min,value:max", .graphed = "value:avg",        \
        .sort = "value:avg",                                                                       \
        .filters = {"path ~ \\Process(", "counter = " counter, "instance != _Total"},              \
        .shape = KY_SHAPE_TREE

#define FEATURED .is_featured = true
#define BY(key_list) .keys = (key_list), .shape = KY_SHAPE_TREE
#define PLOT(kind, column_list) .plot = KY_PLOT_##kind, .graphed = (column_list)
#define LIFETIMES PLOT(GANTT, "start_ms,end_ms")

/* Idle is a processor with nothing to do, and would bury the others. */
#define NOT_IDLE .filters = {"pid != 0"}

#define SAMPLE_COLUMNS .columns = "count", .sort = "weight_ms", NOT_IDLE
#define SWITCH_COLUMNS .columns = "count,ready_ms,wait_ms", .sort = "cpu_ms", NOT_IDLE
#define IO_COLUMNS .columns = "count,latency_ms:avg,latency_ms:max,time_ms"

/* clang-format off */
#define ALLOCATIONS(FAMILY)                                                                        \
    {FAMILY("by-process", "Size by Process, Stack"), FEATURED, BY("process,stack"),                \
     .columns = "count", .sort = "bytes", PLOT(STACKED, "bytes")},                                 \
    {FAMILY("outstanding", "Outstanding by Process, Stack"), FEATURED, BY("process,stack"),        \
     .columns = "count", .sort = "outstanding", .filters = {"outstanding > 0"},                    \
     PLOT(STACKED, "outstanding")},                                                                \
    {FAMILY("blocks", "Each Block by Process"), BY("process,pid"),                                 \
     .columns = "count,address,time_ms,freed_ms,outstanding", .sort = "bytes",                     \
     PLOT(STACKED, "bytes")},                                                                      \
    {FAMILY("flame", "Flame of Outstanding Bytes"), BY("process,stack"), .columns = "count,bytes", \
     .sort = "outstanding", PLOT(FLAME, "outstanding")}

static const KyGraphEntry graphs[] = {
    {PROCESSES("lifetimes", "Lifetime by Process"), FEATURED, BY("process,pid"),
     .columns = "parent_pid,cpu_ms,lifetime_ms,exit_code,command", .sort = "cpu_ms", NOT_IDLE,
     LIFETIMES},
    {PROCESSES("transient", "Started in the Trace"), .shape = KY_SHAPE_TREE,
     .columns = "process,pid,parent_pid,cpu_ms,lifetime_ms,exit_code,command", .sort = "start_ms",
     .filters = {"start_ms != null"}, LIFETIMES},
    {PROCESSES("count", "Count by Name"), BY("process"), .columns = "pid,cpu_ms,start_ms,end_ms",
     .sort = "count", PLOT(STACKED, "count")},
    {TREE("timeline", "Commands on a Timeline"), FEATURED, .shape = KY_SHAPE_TREE,
     .columns = "tree,pid,wall_ms,own_ms,cpu_ms,exit_code", LIFETIMES},
    {TREE("by-program", "Running at a Time by Program"), BY("process"),
     .columns = "own_ms,cpu_ms,command", .sort = "count", .filters = {"start_ms != null"},
     PLOT(STACKED, "count")},
    {TREE("flame", "Flame of Own Time"), BY("ancestry"), .columns = "count,cpu_ms",
     .sort = "own_ms", .filters = {"start_ms != null"}, PLOT(FLAME, "own_ms")},
    {THREADS("lifetimes", "Lifetime by Process, Thread"), FEATURED, BY("process,pid,tid"),
     .columns = "count,thread,cpu_ms,lifetime_ms", .sort = "cpu_ms", NOT_IDLE, LIFETIMES},
    {THREADS("count", "Count by Process"), BY("process,pid"),
     .columns = "tid,thread,cpu_ms,start_ms,end_ms", .sort = "count", PLOT(STACKED, "count")},
    {IMAGES("by-process", "Lifetime by Process, Image"), FEATURED, BY("process,pid"),
     .columns = "count,module,base,size,path", .sort = "process,pid,base", LIFETIMES},
    {IMAGES("by-module", "Lifetime by Image"), BY("module"),
     .columns = "count,process,pid,size,identity,path", .sort = "module", LIFETIMES},
    {IMAGES("symbols", "Symbols by Image"), BY("symbols,module"),
     .columns = "samples,symbol_file,identity,path", .filters = {"symbols != not needed"},
     LIFETIMES, .layout = KY_LAYOUT_TABLE},
    {MARKS("by-text", "By Text"), FEATURED, BY("text"), .columns = "count", .sort = "time_ms",
     PLOT(GANTT, "time_ms")},
    {MARKS("list", "In Time Order"), .shape = KY_SHAPE_TREE, .columns = "text",
     PLOT(GANTT, "time_ms")},
    {EVENTS("by-provider", "Activity by Provider, Event"), FEATURED, BY("provider,event"),
     .columns = "count,process,fields", PLOT(GANTT, "time_ms")},
    {EVENTS("by-process", "Activity by Process, Provider"), BY("process,provider,event"),
     .columns = "count,tid,fields", PLOT(GANTT, "time_ms")},
    {EVENTS("rate", "Rate by Provider"), BY("provider,event"), .columns = "time_ms,process,fields",
     PLOT(STACKED, "count")},
    {EVENTS("stacks", "Count by Event, Stack"), BY("provider,event,stack"),
     .columns = "time_ms,fields", PLOT(STACKED, "count")},
    {EVENTS("list", "In Time Order"), .shape = KY_SHAPE_TREE,
     .columns = "provider,event,id,level,opcode,cpu,process,tid,fields", PLOT(GANTT, "time_ms")},

    {SAMPLED("by-process", "Utilization by Process, Stack"), FEATURED, BY("process,stack"),
     SAMPLE_COLUMNS, PLOT(STACKED, "weight_ms")},
    {SAMPLED("by-thread", "Utilization by Process, Thread, Stack"), BY("process,pid,tid,stack"),
     .columns = "count,thread", .sort = "weight_ms", NOT_IDLE, PLOT(STACKED, "weight_ms")},
    {SAMPLED("by-function", "Utilization by Process, Module, Function"),
     BY("process,module,function"), SAMPLE_COLUMNS, PLOT(STACKED, "weight_ms")},
    {SAMPLED("by-line", "Utilization by Function, Line"), BY("process,function,file,line"),
     SAMPLE_COLUMNS, PLOT(STACKED, "weight_ms")},
    {SAMPLED("by-cpu", "Utilization by Processor"), BY("cpu,process,stack"),
     .columns = "count", .sort = "cpu,weight_ms", NOT_IDLE, PLOT(LINES, "weight_ms")},
    {SAMPLED("callers", "Functions and Their Callers"), .keys = "stack",
     .shape = KY_SHAPE_INVERTED_TREE, SAMPLE_COLUMNS, PLOT(STACKED, "weight_ms")},
    {SAMPLED("inclusive", "Functions, Inclusive"), .keys = "process,stack",
     .shape = KY_SHAPE_INCLUSIVE, SAMPLE_COLUMNS, PLOT(LINES, "weight_ms")},
    {SAMPLED("flame", "Flame by Process, Stack"), FEATURED, BY("process,stack"), SAMPLE_COLUMNS,
     PLOT(FLAME, "weight_ms")},
    {SAMPLED("butterfly", "Callers and Callees"), .keys = "stack", .shape = KY_SHAPE_INCLUSIVE,
     SAMPLE_COLUMNS, PLOT(BUTTERFLY, "weight_ms")},
    {PRECISE("by-process", "Utilization by Process, Thread"), FEATURED, BY("process,pid,tid"),
     .columns = "count,thread,ready_ms", .sort = "cpu_ms", NOT_IDLE,
     PLOT(STACKED, "cpu_ms")},
    {PRECISE("by-stack", "Utilization by Process, Thread, Stack"), BY("process,tid,wait_stack"),
     SWITCH_COLUMNS, PLOT(STACKED, "cpu_ms")},
    {PRECISE("by-cpu", "Utilization by Processor"), FEATURED, BY("cpu,process,tid"),
     .columns = "count,ready_ms", .sort = "cpu,cpu_ms", NOT_IDLE, PLOT(LINES, "cpu_ms")},
    {PRECISE("by-priority", "Utilization by Priority"), BY("priority,process,tid"), SWITCH_COLUMNS,
     PLOT(STACKED, "cpu_ms")},
    {PRECISE("timeline", "Timeline by Process, Thread"), BY("process,pid,tid"), SWITCH_COLUMNS,
     PLOT(GANTT, "cpu_ms")},
    {PRECISE("cpu-timeline", "Timeline by Processor"), BY("cpu,process,tid"),
     .columns = "count", .sort = "cpu,cpu_ms", NOT_IDLE, PLOT(GANTT, "cpu_ms")},
    {PRECISE("waits", "Waits by Thread, Stack"), FEATURED, BY("process,thread,wait_stack"),
     .columns = "wait_reason,waker_thread", .sort = "wait_ms:sum", NOT_IDLE, PLOT(STACKED, "wait_ms")},
    {PRECISE("wakers", "Waits by Thread, Waker, Its Stack"),
     BY("process,thread,waker_thread,waker_stack"), .columns = "count,wait_ms:max",
     .sort = "wait_ms:sum", NOT_IDLE, PLOT(STACKED, "wait_ms")},
    {PRECISE("ready", "Ready Time by Process, Thread"), BY("process,tid"),
     .columns = "count,thread,priority,ready_ms:max,cpu_ms", .sort = "ready_ms:sum",
     NOT_IDLE, PLOT(STACKED, "ready_ms")},
    {PRECISE("switches", "Context Switch Rate by Process"), BY("process,tid"),
     .columns = "thread,cpu_ms", .sort = "count", PLOT(STACKED, "count")},
    {PRECISE("wait-flame", "Flame of Waits"), BY("process,wait_stack"), .columns = "count",
     .sort = "wait_ms", NOT_IDLE, PLOT(FLAME, "wait_ms")},
    {STATES("lanes", "Lanes by Thread"), FEATURED, BY("process,tid,state"),
     .columns = "count,thread,wait_reason,waker_thread", NOT_IDLE,
     PLOT(THREADS, "duration_ms"), .layout = KY_LAYOUT_GRAPH},
    {STATES("by-state", "Threads by State"), BY("state,process,tid"),
     .columns = "count,thread", NOT_IDLE, PLOT(STACKED, "duration_ms")},
    {STATES("blocked", "Blocked Time by Process, Stack"), BY("process,tid,stack"),
     .columns = "count,thread,wait_reason,waker_thread", .filters = {"state = blocked"},
     PLOT(STACKED, "duration_ms")},
    {INTERRUPTS("by-module", "Duration by Module, Function"), FEATURED, BY("module,function,kind"),
     .columns = "count,duration_ms:max", PLOT(STACKED, "duration_ms")},
    {INTERRUPTS("by-cpu", "Duration by Processor"), BY("cpu,kind,module"),
     .columns = "count,duration_ms:max,time_ms", PLOT(LINES, "duration_ms")},
    {INTERRUPTS("longest", "Each by Its Duration"), BY("kind,module,function"),
     .columns = "count,cpu,time_ms", .sort = "duration_ms", PLOT(POINTS, "duration_ms:max")},
    {COUNTERS("Processor Counters", COMPUTATION, "processors", "Time by Processor",
              "object = Processor", "counter = % Processor Time"), FEATURED},
    {PROCESS_COUNTERS("Processor Counters", COMPUTATION, "process-cpu", "Time by Process",
                      "% Processor Time")},

    {DISK("by-process", "Throughput by Process, Path"), FEATURED, BY("process,op,path"), IO_COLUMNS,
     PLOT(STACKED, "bytes")},
    {DISK("by-disk", "Service Time by Disk"), BY("disk,op,process"),
     .columns = "count,bytes,latency_ms:max,time_ms", .sort = "latency_ms:sum",
     PLOT(LINES, "latency_ms")},
    {DISK("counts", "Counts by Type"), BY("op,process,path"), .columns = "bytes,latency_ms,time_ms",
     .sort = "count", PLOT(BARS, "count")},
    {DISK("by-stack", "Throughput by Process, Stack"), BY("process,stack"), IO_COLUMNS,
     PLOT(STACKED, "bytes")},
    {DISK("offsets", "Disk Offset"), FEATURED, BY("disk,op,process"),
     .columns = "count,bytes,latency_ms,path,time_ms", PLOT(POINTS, "offset")},
    {FILES("by-process", "Count by Process, Type, Path"), FEATURED, BY("process,op,path"),
     .columns = "bytes,latency_ms,time_ms", .sort = "count", PLOT(STACKED, "count")},
    {FILES("size", "Size by Process, Path"), BY("process,path,op"), IO_COLUMNS,
     PLOT(STACKED, "bytes")},
    {FILES("duration", "Duration by Type, Process"), BY("op,process,path"),
     .columns = "count,bytes,latency_ms:max,time_ms", .sort = "latency_ms:sum",
     PLOT(STACKED, "latency_ms")},
    {COUNTERS("Disk Counters", STORAGE, "disks", "Throughput", "object = PhysicalDisk",
              "counter ~ Bytes/sec"), FEATURED},

    {FAULTS("by-process", "Count by Process, File"), FEATURED, BY("process,path"),
     .columns = "bytes,latency_ms,address,time_ms", .sort = "count", PLOT(BARS, "count")},
    {FAULTS("by-stack", "I/O Time by Process, Stack"), BY("process,stack"),
     .columns = "count,bytes,path,time_ms", .sort = "latency_ms", PLOT(STACKED, "latency_ms")},
    ALLOCATIONS(VIRTUAL),
    ALLOCATIONS(HEAP),
    {COUNTERS("Memory Counters", MEMORY, "memory", "Utilization", "object = Memory",
              "counter ~ Bytes", "counter != % Committed Bytes In Use"), FEATURED},
    {PROCESS_COUNTERS("Memory Counters", MEMORY, "working-sets", "Working Set by Process",
                      "Working Set")},
    {COUNTERS("Memory Counters", MEMORY, "growing", "Growing Processes",
              "object = Growing Process", "counter = Working Set - Private")},

    {NETWORK("by-process", "Throughput by Process, Address"), FEATURED, BY("process,op,remote"),
     .columns = "count,protocol,local,time_ms", PLOT(STACKED, "bytes")},
    {NETWORK("by-remote", "Throughput by Address"), BY("remote,process,op"),
     .columns = "count,protocol,local,time_ms", PLOT(STACKED, "bytes")},
    {NETWORK("counts", "Count by Protocol, Type"), BY("protocol,op,process"),
     .columns = "bytes,local,remote,time_ms", .sort = "count", PLOT(BARS, "count")},
    {COUNTERS("Network Counters", NETWORK, "network", "Throughput", "object = Network Interface",
              "counter ~ Bytes"), FEATURED},

    {IDLE("by-state", "Time by State"), FEATURED, BY("state,cpu"),
     .columns = "count,duration_ms:avg,time_ms", PLOT(STACKED, "duration_ms")},
    {IDLE("by-cpu", "Timeline by Processor"), BY("cpu,state"), .columns = "count,time_ms",
     .sort = "cpu,duration_ms", PLOT(GANTT, "duration_ms")},
    {FREQUENCY("by-cpu", "Frequency by Processor"), FEATURED, BY("cpu"),
     .columns = "count,frequency_mhz:min,frequency_mhz:max", .sort = "cpu",
     PLOT(LINES, "frequency_mhz")},
    {FREQUENCY("changes", "Each Change"), .shape = KY_SHAPE_TREE, .columns = "cpu,time_ms,end_ms",
     PLOT(POINTS, "frequency_mhz")},

    {COUNTERS("Counters", OTHER, "by-path", "By Path", NULL), FEATURED},
    {GRAPH("counters", "Counters", OTHER, "by-counter", "By Counter, Instance"),
     BY("counter,object,instance"), .columns = "count,value:min,value:max",
     .sort = "counter,object,instance", PLOT(LINES, "value:avg")},
    {DIAGNOSTICS("by-name", "By Name"), FEATURED, BY("name"), .columns = "count,cpu,text",
     PLOT(GANTT, "from_ms,to_ms"), .layout = KY_LAYOUT_TABLE},
    {DIAGNOSTICS("list", "All"), .shape = KY_SHAPE_TREE, .columns = "name,count,cpu,text",
     PLOT(GANTT, "from_ms,to_ms"), .layout = KY_LAYOUT_TABLE},
    {GRAPH("system", "System Configuration", OTHER, "list", "All"), .shape = KY_SHAPE_TREE,
     .columns = "category,name,value", .plot = KY_PLOT_GANTT, .layout = KY_LAYOUT_TABLE},
};
/* clang-format on */

const char *ky_category_title(KyCategory category)
{
    static const char *const titles[KY_CATEGORY_COUNT] = {
        "System Activity", "Computation", "Storage", "Memory", "Network", "Power", "Other"};
    return titles[category];
}

const KyGraphEntry *ky_catalogue_at(size_t index)
{
    return index < KY_COUNT_OF(graphs) ? &graphs[index] : NULL;
}

const KyGraphEntry *ky_catalogue_preset_at(const char *table, size_t index)
{
    for (size_t i = 0; i < KY_COUNT_OF(graphs); i++) {
        if (ky_equal_ignoring_case(table, graphs[i].table) && index-- == 0)
            return &graphs[i];
    }
    return NULL;
}

const KyGraphEntry *ky_catalogue_find(const char *id, KyError *error)
{
    KyNearest nearest = {.typed = id};
    for (size_t i = 0; i < KY_COUNT_OF(graphs); i++) {
        if (ky_equal_ignoring_case(id, graphs[i].id))
            return &graphs[i];
        ky_nearest_offer(&nearest, graphs[i].id);
    }
    ky_error_set(error, KY_ERROR_USAGE, "there is no graph '%.100s'", id);
    ky_nearest_suggest(&nearest, error);
    return NULL;
}

void ky_panel_view_init_graph(KyPanelView *view, const KyGraphEntry *graph)
{
    *view = (KyPanelView){.title = ky_strdup_printf("%s: %s", graph->title, graph->preset),
                          .plot = graph->plot,
                          .layout = graph->layout};
    KyQuery *query = &view->query;
    ky_query_init(query, graph->table);
    query->shape = graph->shape;
    if (graph->keys)
        ky_query_parse_keys(query, graph->keys, NULL);
    ky_query_parse_columns(query, graph->columns, NULL);
    const size_t data_count = query->columns.count;
    if (graph->graphed)
        ky_query_parse_columns(query, graph->graphed, NULL);
    view->graphed_count = query->columns.count - data_count;
    if (graph->sort)
        ky_query_parse_sort(query, graph->sort, NULL);
    for (size_t i = 0; i < KY_COUNT_OF(graph->filters) && graph->filters[i]; i++)
        ky_query_parse_filter(query, graph->filters[i], NULL);
}
