#include "ui/details/listings.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "live/threads.h"
#include "widgets/i18n.h"

static guint64 key_of(const char *text)
{
    return text ? ky_hash_bytes(text, strlen(text)) : 0;
}

/* Two things with one name still need a row each. */
static void append(KyRowList *rows, guint64 key, const KyViewCell *cells)
{
    while (ky_row_list_find(rows, key))
        key++;
    ky_row_list_append(rows, key, cells);
}

static KyShortText describe_priority(KyPriority priority, gint32 number)
{
    KyShortText result;
    g_snprintf(result.text, sizeof result.text, priority ? "%s (%d)" : "%s%d",
               ky_translated(ky_priority_name(priority)), number);
    return result;
}

static const KyTableViewColumn general_columns[] = {
    {.title = N_("Property"), .kind = KY_CELL_TEXT, .width_chars = 20},
    {.title = N_("Value"), .kind = KY_CELL_TEXT, .width_chars = 30, .expand = TRUE},
};

static bool ask_general(KyInquiry *inquiry)
{
    return ky_inspect_process(inquiry->inspector, inquiry->id, KY_FACT_ALL, &inquiry->processes,
                              &inquiry->error);
}

static void add_property(KyRowList *rows, const char *name, const char *value)
{
    g_autofree char *refusal =
        g_strdup_printf(_("Not allowed; %s"), ky_translated(ky_inspect_remedy()));
    if (!value || value[0])
        append(rows, key_of(name),
               (KyViewCell[]){{.text = name}, {.text = value ? value : refusal, .dimmed = !value}});
}

static void add_count(KyRowList *rows, const char *name, gint64 count)
{
    add_property(rows, name, count == KY_UNKNOWN ? NULL : ky_format_number((double)count, 0).text);
}

static void add_size(KyRowList *rows, const char *name, gint64 bytes)
{
    add_property(rows, name, bytes == KY_UNKNOWN ? NULL : ky_format_memory((guint64)bytes).text);
}

static void fill_general(KyRowList *rows, KyInquiry *inquiry,
                         KyEarlierThreads *earlier G_GNUC_UNUSED)
{
    const KyProcessInfo *process = &inquiry->processes.items[0];
    if (!process->is_kernel) {
        add_property(rows, _("Command line"), process->command_line);
        add_property(rows, _("Program"), process->path);
    }
    add_property(rows, _("User"), process->user);
    add_property(rows, _("Started"),
                 ky_format_local(process->started_filetime, "%Y-%m-%d %H:%M:%S").text);
    add_count(rows, _("Parent's PID"), process->parent_pid);
    add_property(rows, _("Priority"),
                 describe_priority(process->priority, process->priority_number).text);
    if (process->cgroup)
        add_property(rows, _("Cgroup"), process->cgroup);
    add_property(rows, _("User time"), ky_format_duration(process->user_ns).text);
    add_property(rows, _("Kernel time"), ky_format_duration(process->kernel_ns).text);
    add_size(rows, _("Resident memory"), process->resident_bytes);
    if (!process->is_kernel)
        add_size(rows, _("Private memory"), process->private_bytes);
    add_size(rows, _("Virtual memory"), process->virtual_bytes);
    add_count(rows, _("Page faults"), process->fault_count);
    add_size(rows, _("Read"), process->read_bytes);
    add_size(rows, _("Written"), process->written_bytes);
    if (process->disk_read_bytes != KY_UNKNOWN) {
        add_size(rows, _("Read from storage"), process->disk_read_bytes);
        add_size(rows, _("Written to storage"), process->disk_written_bytes);
    }
    add_count(rows, _("Threads"), process->thread_count);
    add_count(rows, _("Open handles"), process->handle_count);
}

static const KyTableViewColumn thread_columns[] = {
    {.title = N_("Name"), .kind = KY_CELL_TEXT, .width_chars = 14, .expand = TRUE},
    {.title = N_("TID"), .kind = KY_CELL_ID},
    {.title = N_("CPU"), .kind = KY_CELL_PERCENT, .measure = KY_MEASURE_PERCENT, .width_chars = 7},
    {.title = N_("State"), .kind = KY_CELL_TEXT, .width_chars = 9},
    {.title = N_("Core"), .kind = KY_CELL_ID, .width_chars = 4},
    {.title = N_("Switches"), .kind = KY_CELL_NUMBER, .measure = KY_MEASURE_COUNT_PER_SECOND},
    {.title = N_("Total switches"), .kind = KY_CELL_NUMBER},
    {.title = N_("Preempted"), .kind = KY_CELL_NUMBER},
    {.title = N_("CPU time"), .kind = KY_CELL_NUMBER, .measure = KY_MEASURE_SECONDS},
    {.title = N_("Priority"), .kind = KY_CELL_TEXT, .width_chars = 16},
    {.title = N_("Waits in"), .kind = KY_CELL_TEXT, .width_chars = 22},
};

static bool ask_threads(KyInquiry *inquiry)
{
    return ky_inspect_threads(inquiry->inspector, inquiry->id, &inquiry->threads, &inquiry->error);
}

static double cpu_seconds(const KyThreadInfo *thread)
{
    return (double)(thread->user_ns + thread->kernel_ns) / KY_NS_PER_SECOND;
}

static void add_thread(KyRowList *rows, const KyThreadInfo *thread, const KyThreadInfo *before,
                       double seconds)
{
    double percent = NAN, switch_rate = NAN;
    if (before && before->start == thread->start) {
        percent = MIN(100 * (cpu_seconds(thread) - cpu_seconds(before)) / seconds, 100);
        switch_rate =
            (ky_known_number(thread->switch_count) - ky_known_number(before->switch_count)) /
            seconds;
    }
    const KyShortText priority = describe_priority(thread->priority, thread->priority_number);
    const KyViewCell cells[] = {
        {.text = thread->name},
        {.number = thread->tid},
        {.number = percent},
        {.text = ky_translated(ky_thread_state_label(thread->state))},
        {.number = ky_known_number(thread->core)},
        {.number = round(switch_rate)},
        {.number = ky_known_number(thread->switch_count)},
        {.number = ky_known_number(thread->preempted_count)},
        {.number = cpu_seconds(thread)},
        {.text = priority.text},
        {.text = thread->wait},
    };
    append(rows, thread->tid, cells);
}

static void fill_threads(KyRowList *rows, KyInquiry *inquiry, KyEarlierThreads *earlier)
{
    /* Over a shorter time the kernel's steps are too coarse, and a longer one is no longer now. */
    const double seconds = (double)(inquiry->start_us - earlier->time_us) / G_USEC_PER_SEC;
    KyMap by_tid = {0};
    for (size_t i = 0; i < earlier->threads.count && seconds > 0.2 && seconds < 30; i++)
        ky_map_insert(&by_tid, earlier->threads.items[i].tid)->pointer = &earlier->threads.items[i];
    for (size_t i = 0; i < inquiry->threads.count; i++) {
        const KyThreadInfo *thread = &inquiry->threads.items[i];
        add_thread(rows, thread, ky_map_get(&by_tid, thread->tid), seconds);
    }
    ky_map_clear(&by_tid);

    const KyThreadList older = earlier->threads;
    *earlier = (KyEarlierThreads){inquiry->threads, inquiry->start_us};
    inquiry->threads = older;
}

static const KyTableViewColumn module_columns[] = {
    {.title = N_("Name"), .kind = KY_CELL_TEXT, .width_chars = 28},
    {.title = N_("Kind"), .kind = KY_CELL_TEXT, .width_chars = 13},
    {.title = N_("Address"), .kind = KY_CELL_TEXT, .width_chars = 16},
    {.title = N_("Size"), .kind = KY_CELL_NUMBER, .measure = KY_MEASURE_BYTES},
    {.title = N_("Path"), .kind = KY_CELL_TEXT, .width_chars = 30, .expand = TRUE},
};

static bool ask_modules(KyInquiry *inquiry)
{
    return ky_inspect_modules(inquiry->inspector, inquiry->id, &inquiry->modules, &inquiry->error);
}

static void fill_modules(KyRowList *rows, KyInquiry *inquiry,
                         KyEarlierThreads *earlier G_GNUC_UNUSED)
{
    static const char *const kinds[2][2] = {{N_("data"), N_("data, deleted")},
                                            {N_("code"), N_("code, deleted")}};
    for (size_t i = 0; i < inquiry->modules.count; i++) {
        const KyModuleInfo *module = &inquiry->modules.items[i];
        g_autofree char *address =
            g_strdup_printf("0x%012" G_GINT64_MODIFIER "x", (guint64)module->address);
        const KyViewCell cells[] = {
            {.text = ky_path_basename(module->path)},
            {.text = ky_translated(kinds[module->is_code][module->is_deleted])},
            {.text = address},
            {.number = (double)module->bytes},
            {.text = module->path},
        };
        append(rows, module->address, cells);
    }
}

static const KyTableViewColumn file_columns[] = {
    {.title = N_("Handle"), .kind = KY_CELL_ID},
    {.title = N_("Kind"), .kind = KY_CELL_TEXT, .width_chars = 14},
    {.title = N_("Name"), .kind = KY_CELL_TEXT, .width_chars = 30, .expand = TRUE},
    {.title = N_("Access"), .kind = KY_CELL_TEXT, .width_chars = 11},
    {.title = N_("State"), .kind = KY_CELL_TEXT, .width_chars = 12},
};

static bool ask_files(KyInquiry *inquiry)
{
    return ky_inspect_handles(inquiry->inspector, inquiry->id, &inquiry->handles, &inquiry->error);
}

static void fill_files(KyRowList *rows, KyInquiry *inquiry, KyEarlierThreads *earlier G_GNUC_UNUSED)
{
    for (size_t i = 0; i < inquiry->handles.count; i++) {
        const KyHandleInfo *handle = &inquiry->handles.items[i];
        const KyViewCell cells[] = {
            {.number = ky_known_number(handle->number)},
            {.text = handle->kind},
            {.text = handle->name},
            {.text = handle->access},
            {.text = handle->state},
        };
        append(rows, key_of(handle->name) + (guint64)handle->number, cells);
    }
}

static const KyTableViewColumn variable_columns[] = {
    {.title = N_("Variable"), .kind = KY_CELL_TEXT, .width_chars = 28},
    {.title = N_("Value"), .kind = KY_CELL_TEXT, .width_chars = 30, .expand = TRUE},
};

static bool ask_environment(KyInquiry *inquiry)
{
    return ky_inspect_environment(inquiry->inspector, inquiry->id, &inquiry->variables,
                                  &inquiry->error);
}

static void fill_environment(KyRowList *rows, KyInquiry *inquiry,
                             KyEarlierThreads *earlier G_GNUC_UNUSED)
{
    for (size_t i = 0; i < inquiry->variables.count; i++) {
        const KyVariable *variable = &inquiry->variables.items[i];
        append(rows, key_of(variable->name),
               (KyViewCell[]){{.text = variable->name}, {.text = variable->value}});
    }
}

#define COLUMNS(array) (array), G_N_ELEMENTS(array)

const KyListing ky_listings[] = {
    {{N_("General"), COLUMNS(general_columns), 1, ""}, -1, ask_general, fill_general},
    {{N_("Threads"), COLUMNS(thread_columns), 0, ""}, 2, ask_threads, fill_threads},
    {{N_("Modules"), COLUMNS(module_columns), 4, N_("It maps no files")},
     0,
     ask_modules,
     fill_modules},
    {{N_("Files"), COLUMNS(file_columns), 2, N_("Nothing is open")}, -1, ask_files, fill_files},
    {{N_("Environment"), COLUMNS(variable_columns), 1, N_("Its environment is empty")},
     0,
     ask_environment,
     fill_environment},
};
