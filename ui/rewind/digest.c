#include "ui/rewind/digest.h"

#include <math.h>

#include "analysis/analysis.h"

KyDigest *ky_digest_load(const KyStretchRequest *request, const KyCancel *cancel, KyError *error)
{
    KyStretch *stretch = ky_stretch_load(request, cancel, error);
    if (!stretch)
        return NULL;
    KyDigest *digest = g_atomic_rc_box_new0(KyDigest);
    KyQuery query;
    ky_query_init(&query, "cpu-sampled");
    digest->stretch = stretch;
    digest->samples =
        ky_analysis_open_cancellable(stretch->trace, stretch->names, &query, cancel, error);
    ky_query_clear(&query);
    if (!digest->samples)
        g_clear_pointer(&digest, ky_digest_unref);
    return digest;
}

KyDigest *ky_digest_ref(KyDigest *digest)
{
    return digest ? g_atomic_rc_box_acquire(digest) : NULL;
}

static void clear_digest(gpointer data)
{
    KyDigest *digest = data;
    ky_table_free(digest->samples);
    ky_stretch_free(digest->stretch);
}

void ky_digest_unref(KyDigest *digest)
{
    if (digest)
        g_atomic_rc_box_release_full(digest, clear_digest);
}

static double percent_of(KyCell cpu_ns, gint64 duration_ns)
{
    return cpu_ns == KY_NULL ? 0 : 100 * (double)cpu_ns / (double)MAX(duration_ns, 1);
}

static KyTable *open_threads(const KyStretch *stretch, KyTimeRange range, const KyCancel *cancel)
{
    KyQuery query;
    ky_query_init(&query, "threads");
    query.from_ns = range.from_ns;
    query.to_ns = range.to_ns;
    KyTable *table =
        ky_analysis_open_cancellable(stretch->trace, stretch->names, &query, cancel, NULL);
    ky_query_clear(&query);
    return table;
}

/* An id that was used twice is one task, under the name of the one that ran. */
static void add_share(GArray *tasks, KyMap *places, KyTaskShare share)
{
    const KyMapEntry *place = ky_map_find(places, ky_task_key(share.id));
    if (!place) {
        ky_map_insert(places, ky_task_key(share.id))->number = tasks->len;
        g_array_append_val(tasks, share);
        return;
    }
    KyTaskShare *known = &g_array_index(tasks, KyTaskShare, place->number);
    if (known->percent == 0) {
        known->name = share.name;
        known->process_name = share.process_name;
    }
    known->percent += share.percent;
    known->usual_percent += share.usual_percent;
}

/* Threads that would read 0.0% only push other processes out of view. */
static const double least_thread_percent = 0.05;

/* Not both sides: a spike that outlasts the selection would then count as usual. */
static KyTimeRange find_usual_range(const KyStretch *stretch)
{
    return stretch->from_ns >= KY_NS_PER_SECOND
               ? (KyTimeRange){0, stretch->from_ns}
               : (KyTimeRange){stretch->to_ns, stretch->trace->summary.duration_ns};
}

/* The rows of the table `threads` are the trace's. */
static GArray *list_tasks(const KyStretch *stretch, const KyTable *selected, const KyTable *usual)
{
    const KyTrace *trace = stretch->trace;
    const size_t cpu_column = ky_schema_column(usual->schema, "cpu_ms");
    const gint64 selected_ns = stretch->to_ns - stretch->from_ns;
    const KyTimeRange rest = find_usual_range(stretch);
    const gint64 rest_ns = rest.to_ns - rest.from_ns;
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(KyTaskShare));
    KyMap places = {0};
    for (guint32 row = 0; row < selected->row_count; row++) {
        const KyTraceThread *thread = &trace->threads.items[row];
        const KyCell cpu_ns = MAX(ky_table_cell(selected, row, cpu_column), 0);
        const KyCell usual_ns = MAX(ky_table_cell(usual, row, cpu_column), 0);
        if (thread->tid == 0 || thread->process == KY_NONE || (cpu_ns == 0 && usual_ns == 0))
            continue;
        const KyTraceProcess *process = &trace->processes.items[thread->process];
        const char *process_name = ky_trace_text(trace, process->name);
        KyTaskShare share = {{process->pid, thread->tid},
                             thread->name ? ky_trace_text(trace, thread->name) : process_name,
                             process_name,
                             percent_of(cpu_ns, selected_ns),
                             rest_ns < KY_NS_PER_SECOND ? NAN : percent_of(usual_ns, rest_ns)};
        add_share(tasks, &places, share);
        share.id.tid = KY_ID_UNKNOWN;
        share.name = process_name;
        add_share(tasks, &places, share);
    }
    ky_map_clear(&places);
    for (guint i = tasks->len; i-- > 0;) {
        const KyTaskShare *task = &g_array_index(tasks, KyTaskShare, i);
        if (task->percent <= (task->id.tid == KY_ID_UNKNOWN ? 0 : least_thread_percent))
            g_array_remove_index_fast(tasks, i);
    }
    return tasks;
}

GArray *ky_digest_list_tasks(const KyDigest *digest, const KyCancel *cancel)
{
    const KyStretch *stretch = digest->stretch;
    KyTable *selected =
        open_threads(stretch, (KyTimeRange){stretch->from_ns, stretch->to_ns}, cancel);
    KyTable *usual = open_threads(stretch, find_usual_range(stretch), cancel);
    GArray *tasks = selected && usual ? list_tasks(stretch, selected, usual) : NULL;
    ky_table_free(selected);
    ky_table_free(usual);
    return tasks;
}

static void keep_id(KyQuery *query, const char *column, KyOperator op, guint32 id)
{
    KY_ARRAY_PUSH(&query->filters, (KyFilter){ky_strdup(column), op, ky_strdup_printf("%u", id)});
}

/* Everything is without the idle processors, and the tasks outside the PID namespace. */
static void ask_of_samples(KyQuery *query, const KyDigest *digest, KyTaskId task, const char *keys)
{
    ky_query_init(query, "cpu-sampled");
    query->from_ns = digest->stretch->from_ns;
    query->to_ns = digest->stretch->to_ns;
    ky_query_parse_keys(query, keys, NULL);
    ky_query_parse_columns(query, "weight_ms", NULL);
    if (task.tid != KY_ID_UNKNOWN)
        keep_id(query, "tid", KY_OPERATOR_EQUAL, task.tid);
    if (task.pid != KY_ID_UNKNOWN) {
        keep_id(query, "pid", KY_OPERATOR_EQUAL, task.pid);
    } else {
        keep_id(query, "pid", KY_OPERATOR_NOT_EQUAL, 0);
        keep_id(query, "pid", KY_OPERATOR_NOT_EQUAL, KY_ID_OUTSIDE);
    }
}

static void clear_function(gpointer function)
{
    g_free(((KyFunctionShare *)function)->name);
}

static GArray *list_functions(const KyDigest *digest, KyTaskId task, const KyCancel *cancel)
{
    KyQuery query;
    ask_of_samples(&query, digest, task, "stack");
    query.shape = KY_SHAPE_INCLUSIVE;
    KyResult *result = ky_pivot(digest->samples, &query, cancel, NULL);
    ky_query_clear(&query);
    if (!result)
        return NULL;

    const gint64 stacks_ns = digest->stretch->stacks_to_ns - digest->stretch->stacks_from_ns;
    const size_t weight = ky_result_query_column(result, 1);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(KyFunctionShare));
    g_array_set_clear_func(functions, clear_function);
    for (size_t row = 0; row < ky_result_row_count(result); row++) {
        const KyCell name = ky_result_cell(result, row, 0);
        if (name == KY_NULL)
            continue;
        const KyFunctionShare function = {
            g_strdup(ky_texts_get(&digest->samples->texts, (guint32)name)),
            percent_of(ky_result_self(result, row, weight), stacks_ns),
            percent_of(ky_result_cell(result, row, weight), stacks_ns)};
        g_array_append_val(functions, function);
    }
    ky_result_free(result);
    return functions;
}

KyBreakdown ky_digest_break_down(const KyDigest *digest, KyTaskId task, const KyCancel *cancel)
{
    const KyStretch *stretch = digest->stretch;
    KyPanelView view = {.plot = KY_PLOT_FLAME};
    ask_of_samples(&view.query, digest, task,
                   task.tid != KY_ID_UNKNOWN   ? "stack"
                   : task.pid != KY_ID_UNKNOWN ? "thread,stack"
                                               : "process,thread,stack");
    view.query.shape = KY_SHAPE_TREE;
    KyBreakdown breakdown = {task, list_functions(digest, task, cancel),
                             ky_flame(digest->samples, &view,
                                      (KyTimeRange){stretch->stacks_from_ns, stretch->stacks_to_ns},
                                      cancel, NULL)};
    ky_panel_view_clear(&view);
    if (!breakdown.functions || !breakdown.flame)
        ky_breakdown_clear(&breakdown);
    return breakdown;
}

void ky_breakdown_clear(KyBreakdown *breakdown)
{
    g_clear_pointer(&breakdown->functions, g_array_unref);
    g_clear_pointer(&breakdown->flame, ky_flame_free);
}

/* Fewer samples than this are chance. */
#define LEAST_HOT_NS (5 * KY_NS_PER_SECOND / 2 / KY_REWIND_FREQUENCY_HZ)

static void add_hottest(GHashTable *hottest, const KyDigest *digest, gint64 from_ns,
                        const KyCancel *cancel)
{
    KyQuery query;
    ask_of_samples(&query, digest, KY_EVERY_TASK, "tid,function");
    ky_query_parse_sort(&query, "weight_ms", NULL);
    query.from_ns = from_ns;
    KyResult *result = ky_pivot(digest->samples, &query, cancel, NULL);
    ky_query_clear(&query);
    for (size_t row = 0; result && row < ky_result_row_count(result); row++) {
        const KyCell tid = ky_result_cell(result, row, 0), name = ky_result_cell(result, row, 1);
        if (ky_result_cell(result, row, ky_result_query_column(result, 2)) < LEAST_HOT_NS)
            break;
        if (tid != KY_NULL && name != KY_NULL &&
            !g_hash_table_contains(hottest, GUINT_TO_POINTER(tid)))
            g_hash_table_insert(hottest, GUINT_TO_POINTER(tid),
                                g_strdup(ky_texts_get(&digest->samples->texts, (guint32)name)));
    }
    ky_result_free(result);
}

GHashTable *ky_digest_find_hottest(const KyDigest *digest, gint64 recent_ns, const KyCancel *cancel)
{
    GHashTable *hottest = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    add_hottest(hottest, digest, digest->stretch->to_ns - recent_ns, cancel);
    add_hottest(hottest, digest, digest->stretch->from_ns, cancel);
    return hottest;
}
