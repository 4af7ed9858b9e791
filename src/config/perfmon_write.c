/* A set as a template. */
#include <inttypes.h>

#include "base/utf.h"
#include "config/perfmon.h"
#include "counter/path.h"

enum { COUNTER_COLLECTOR = 0, TRACE_COLLECTOR = 1, ALERT_COLLECTOR = 3, DELETE_OLDEST = 1 };

typedef struct {
    const KyCollectorSet *set;
    KyTemplateNames names;
    KyText xml, path;
    int depth;
    KyStrings lost; /* what the template cannot hold */
} Writer;

static void lose(Writer *out, bool is_lost, const char *what)
{
    if (is_lost)
        ky_strings_add_new(&out->lost, what);
}

static void start_line(Writer *out)
{
    ky_text_printf(&out->xml, "%.*s", out->depth, "\t\t\t\t");
}

static void open_element(Writer *out, const char *name)
{
    start_line(out);
    ky_text_printf(&out->xml, "<%s>\r\n", name);
    out->depth++;
}

static void close_element(Writer *out, const char *name)
{
    out->depth--;
    start_line(out);
    ky_text_printf(&out->xml, "</%s>\r\n", name);
}

static void add_text(Writer *out, const char *name, const char *text)
{
    start_line(out);
    ky_text_printf(&out->xml, "<%s>", name);
    for (const char *at = text ? text : ""; *at;) {
        const char *start = at;
        const uint32_t c = ky_utf8_next(&at);
        const bool is_forbidden = (c < ' ' && !strchr("\t\r\n", (int)c)) ||
                                  (c >= 0xD800 && c < 0xE000) || c == 0xFFFE || c == 0xFFFF;
        lose(out, is_forbidden, "control characters and stray bytes");
        if (is_forbidden || (c < 0x80 && strchr("&<>\r", (int)c)))
            ky_text_printf(&out->xml, "&#%u;", is_forbidden ? KY_REPLACEMENT_CHARACTER : c);
        else
            ky_text_append_bytes(&out->xml, start, (size_t)(at - start));
    }
    ky_text_printf(&out->xml, "</%s>\r\n", name);
}

static void add_number(Writer *out, const char *name, int64_t number)
{
    add_text(out, name, ky_format_number((double)number, 0).text);
}

/* Rounds up, so that a limit never becomes none. */
static void add_in_units(Writer *out, const char *name, int64_t value, int64_t unit)
{
    lose(out, value % unit != 0 && unit != KY_PERFMON_MEGABYTE,
         unit == KY_DAY_NS ? "parts of a day" : "parts of a second");
    add_number(out, name, (value + unit - 1) / unit);
}

/* Valid until the next call. */
static const char *with_backslashes(Writer *out, const char *text)
{
    KyCounterPath path;
    if (!ky_counter_path_parse(text, &path, NULL))
        return text;
    ky_text_reset(&out->path);
    ky_counter_path_format(&out->path, &path);
    ky_counter_path_clear(&path);
    return out->path.items;
}

static void open_collector(Writer *out, const char *element, int type, const char *name)
{
    open_element(out, element);
    add_number(out, "DataCollectorType", type);
    add_text(out, "Name", name);
}

/* Each collector needs a file of its own, and the first has the plain name. */
static void add_file_name(Writer *out, const char *suffix)
{
    KyDecoratedName *file = &out->names.file;
    add_text(out, "FileName", ky_text_string(&file->base));
    add_number(out, "FileNameFormat", file->flags);
    add_text(out, "FileNameFormatPattern", ky_text_string(&file->pattern));
    ky_text_append(&file->base, suffix);
}

static void add_counters(Writer *out)
{
    static const int formats[] = {[KY_OUTPUT_ETL] = KY_PERFMON_BINARY,
                                  [KY_OUTPUT_CSV] = KY_PERFMON_CSV,
                                  [KY_OUTPUT_TSV] = KY_PERFMON_TSV};
    const KyCollectorSet *set = out->set;
    open_collector(out, "PerformanceCounterDataCollector", COUNTER_COLLECTOR, "Counters");
    add_file_name(out, "Trace");
    add_in_units(out, "SampleInterval", set->interval_ns, KY_NS_PER_SECOND);
    const bool has_segments = set->segment.duration_ns > 0 || set->segment.bytes > 0;
    add_number(out, "SegmentMaxRecords", has_segments ? 0 : (int64_t)set->reading_count);
    add_number(out, "LogFileFormat", formats[set->format]);
    for (size_t i = 0; i < set->counter_paths.count; i++)
        add_text(out, "Counter", with_backslashes(out, set->counter_paths.items[i]));
    close_element(out, "PerformanceCounterDataCollector");
}

static void add_setting(Writer *out, const char *name, const char *value)
{
    open_element(out, name);
    add_text(out, "Value", value);
    close_element(out, name);
}

static void add_provider(Writer *out, const KyProvider *provider)
{
    const char *name = provider->name + (*provider->name == '{');
    char *guid = ky_strdup_printf("{%.36s}", name);
    char *keywords = ky_strdup_printf("0x%" PRIx64, provider->keywords);
    open_element(out, "TraceDataProvider");
    add_text(out, provider->has_guid ? "Guid" : "DisplayName", provider->has_guid ? guid : name);
    lose(out, !provider->has_guid, "the GUIDs of named providers, which perfmon may need");
    add_setting(out, "Level", ky_format_number(provider->level, 0).text);
    add_setting(out, "KeywordsAny", keywords);
    add_setting(out, "Properties",
                ky_format_number(provider->wants_stacks ? KY_PERFMON_STACKS : 0, 0).text);
    close_element(out, "TraceDataProvider");
    free(guid);
    free(keywords);
}

static void add_trace(Writer *out, const char *session, const KyProvider *providers, size_t count)
{
    open_collector(out, "TraceDataCollector", TRACE_COLLECTOR, session);
    add_file_name(out, "Events");
    add_text(out, "SessionName", session);
    for (size_t i = 0; i < count; i++)
        add_provider(out, &providers[i]);
    close_element(out, "TraceDataCollector");
}

static void add_traces(Writer *out)
{
    const KyCollectorSet *set = out->set;
    KyProvider kernel = {KY_KERNEL_PROVIDER, .has_guid = true};
    for (int profile = 0; profile < KY_PROFILE_COUNT; profile++)
        kernel.keywords |= set->profiles[profile] ? ky_kernel_keywords[profile] : 0;
    if (set->profiles[KY_PROFILE_WAITS] && set->detail == KY_DETAIL_VERBOSE)
        kernel.keywords |= KY_KERNEL_WAKE_UPS;
    if (kernel.keywords != 0) {
        lose(out, set->stacks != KY_STACKS_NONE, "the kernel's stacks");
        kernel.keywords |= KY_KERNEL_LIFETIMES | KY_KERNEL_FILE_NAMES;
        add_trace(out, "NT Kernel Logger", &kernel, 1);
    }
    if (set->providers.count > 0)
        add_trace(out, set->name ? set->name : "kymo", set->providers.items, set->providers.count);
}

static void add_alert(Writer *out, const KyAlert *alert, size_t number)
{
    char *name = ky_strdup_printf("Alert %zu", number);
    char *condition = ky_strdup_printf("%s%c%s", with_backslashes(out, alert->when.path),
                                       alert->when.is_above ? '>' : '<',
                                       ky_format_real(alert->when.threshold).text);
    open_collector(out, "AlertDataCollector", ALERT_COLLECTOR, name);
    add_text(out, "Alert", condition);
    add_in_units(out, "SampleInterval", out->set->interval_ns, KY_NS_PER_SECOND);
    add_number(out, "EventLog", alert->notifies || !alert->started_set ? -1 : 0);
    add_text(out, "TriggerDataCollectorSet", alert->started_set);
    close_element(out, "AlertDataCollector");
    lose(out, true, "an alert's cool-down");
    lose(out, alert->when.hold_ns > 0, "how long a condition must hold");
    lose(out, alert->saves, "an alert's saving");
    lose(out, alert->command.count > 0, "an alert's command");
    free(name);
    free(condition);
}

static void add_date(Writer *out, const char *name, int32_t date)
{
    char *text = ky_strdup_printf("%d/%d/%d", date / 100 % 100, date % 100, date / 10000);
    add_text(out, name, date > 0 ? text : "");
    free(text);
}

static void add_schedule(Writer *out, const KySchedule *schedule)
{
    const int32_t second = schedule->second_of_day;
    char *time = ky_strdup_printf("%02d:%02d:%02d", second / 3600, second / 60 % 60, second % 60);
    open_element(out, "Schedule");
    add_date(out, "StartDate", schedule->first_date);
    add_date(out, "EndDate", schedule->last_date);
    add_text(out, "StartTime", time);
    add_number(out, "Days", (schedule->days << 1 & 0x7F) | schedule->days >> 6);
    close_element(out, "Schedule");
    free(time);
}

static void add_data_manager(Writer *out, const KyRetention *retention)
{
    open_element(out, "DataManager");
    add_number(out, "Enabled", -1);
    add_in_units(out, "MinFreeDisk", (int64_t)retention->free_bytes, KY_PERFMON_MEGABYTE);
    add_number(out, "MaxFolderCount", retention->count);
    add_number(out, "ResourcePolicy", DELETE_OLDEST);
    if (retention->age_ns > 0) {
        open_element(out, "FolderAction");
        add_in_units(out, "Age", retention->age_ns, KY_DAY_NS);
        add_number(out, "Actions", KY_FOLDER_DELETE_DATA | KY_FOLDER_DELETE_CAB);
        close_element(out, "FolderAction");
    }
    close_element(out, "DataManager");
}

static void add_settings(Writer *out)
{
    const KyCollectorSet *set = out->set;
    const bool has_segments = set->segment.duration_ns > 0 || set->segment.bytes > 0;
    add_text(out, "Name", set->name);
    add_text(out, "Description", set->description);
    add_in_units(out, "Duration", set->duration_ns, KY_NS_PER_SECOND);
    add_text(out, "RootPath", ky_text_string(&out->names.root_path));
    add_text(out, "Subdirectory", ky_text_string(&out->names.folder.base));
    add_number(out, "SubdirectoryFormat", out->names.folder.flags);
    add_text(out, "SubdirectoryFormatPattern", ky_text_string(&out->names.folder.pattern));
    add_number(out, "Segment", has_segments ? -1 : 0);
    add_in_units(out, "SegmentMaxDuration", set->segment.duration_ns, KY_NS_PER_SECOND);
    add_in_units(out, "SegmentMaxSize",
                 (int64_t)(has_segments ? set->segment.bytes : set->max_bytes),
                 KY_PERFMON_MEGABYTE);
    add_number(out, "SchedulesEnabled", -1);
    lose(out, has_segments && set->max_bytes > 0, "a limit on all segments together");
    lose(out, set->reading_count > 0 && (has_segments || set->counter_paths.count == 0),
         "the count of readings");
}

static void tell_losses(Writer *out, KyStrings *notices)
{
    const KyCollectorSet *set = out->set;
    lose(out, set->note, "the note");
    lose(out, set->profiles[KY_PROFILE_HEAP], "the profile heap");
    lose(out, set->profiles[KY_PROFILE_POWER], "the profile power");
    lose(out, set->frequency_hz != KY_DEFAULT_FREQUENCY_HZ, "the frequency of samples");
    lose(out, set->pid != 0, "the process to trace");
    lose(out, set->buffer_bytes > 0, "the buffer's size");
    lose(out, set->symbol_paths.count > 0, "symbol paths");
    lose(out, set->stop_process, "stopping when a process ends");
    lose(out, set->stop_when.path, "stopping on a counter");
    lose(out, set->compresses, "compression");
    lose(out, set->mode == KY_MODE_MEMORY, "memory mode");
    lose(out, set->schedule.at_boot, "starting at boot");
    lose(out, set->unused.count > 0, "what an import kept as text");
    lose(out, set->counter_paths.count == 0 && !ky_set_has_trace(set),
         "the counters that Kymo logs when a set names none, so give it some");
    KyText text = {0};
    for (size_t i = 0; i < out->lost.count; i++)
        ky_text_printf(&text, "%s%s", i == 0 ? "perfmon's XML does not hold: " : "; ",
                       out->lost.items[i]);
    if (text.count > 0)
        KY_ARRAY_PUSH(notices, ky_text_steal(&text));
}

static void append_utf16(KyText *bytes, const KyText *text)
{
    const size_t most_bytes = 2 * (text->count + 1);
    char *wide = ky_alloc(most_bytes, 1);
    KyWriter writer = ky_writer(wide, most_bytes);
    ky_write_utf16(&writer, text->items, text->count);
    ky_text_append_bytes(bytes, wide, writer.used_bytes - 2);
    free(wide);
}

bool ky_perfmon_format(const KyCollectorSet *set, KyText *bytes, KyStrings *notices, KyError *error)
{
    (void)error;
    Writer out = {.set = set};
    ky_template_names_init(&out.names, set, notices);
    ky_text_append(&out.xml, "\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"UTF-16\"?>\r\n");
    open_element(&out, "DataCollectorSet");
    add_settings(&out);
    if (set->counter_paths.count > 0)
        add_counters(&out);
    add_traces(&out);
    for (size_t i = 0; i < set->alerts.count; i++)
        add_alert(&out, &set->alerts.items[i], i + 1);
    if (set->schedule.days != 0)
        add_schedule(&out, &set->schedule);
    if (set->retention.count > 0 || set->retention.age_ns > 0 || set->retention.free_bytes > 0)
        add_data_manager(&out, &set->retention);
    close_element(&out, "DataCollectorSet");
    tell_losses(&out, notices);
    append_utf16(bytes, &out.xml);
    ky_template_names_clear(&out.names);
    ky_text_clear(&out.xml);
    ky_text_clear(&out.path);
    ky_strings_clear(&out.lost);
    return true;
}
