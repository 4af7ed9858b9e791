#include "ui/counters/log_source.h"

#include "widgets/i18n.h"

enum { MOST_SHOWN_WHOLE = 32, MOST_SUGGESTED = 8 };

typedef struct {
    char *path;
    KyCounterPath parts;
    KyHistory *history;
} Column;

struct _KyLogSource {
    GObject parent;
    KyCounterLog *log;
    int64_t *starts_ns, *ends_ns;
    Column *columns;
    gboolean has_many_hosts;
    KyTimeView *view;
};

static void init_source(KyCounterSourceInterface *source);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyLogSource, ky_log_source, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_COUNTER_SOURCE, init_source))

static KyTimeView *get_time_view(KyCounterSource *source)
{
    return KY_LOG_SOURCE(source)->view;
}

static KySourceOrigin get_origin(KyCounterSource *source)
{
    const KyLogSource *self = KY_LOG_SOURCE(source);
    return (KySourceOrigin){self->has_many_hosts ? "" : self->log->series.items[0].host,
                            self->log->times.items[0], self->log->zone};
}

static void list_series(KyCounterSource *source, GArray *listed)
{
    const KyLogSource *self = KY_LOG_SOURCE(source);
    for (size_t i = 0; i < self->log->series.count; i++) {
        const Column *column = &self->columns[i];
        const KySourceSeries series = {
            i,    column->path, &column->parts, self->log->series.items[i].unit, column->history,
            FALSE};
        g_array_append_val(listed, series);
    }
}

static const char *explain_absence(KyCounterSource *source G_GNUC_UNUSED,
                                   const char *path G_GNUC_UNUSED)
{
    return _("not in this log");
}

/* A log has no descriptions, and may come from another system than this catalogue's. */
static const char *find_meaning(const KyCounterPath *path, KyArena *texts)
{
    KyCounterInfo info;
    for (size_t i = 0; ky_counters_describe(i, &info); i++) {
        if (!ky_equal_ignoring_case(info.object, path->object) ||
            !ky_equal_ignoring_case(info.counter, path->counter))
            continue;
        g_autofree char *meaning =
            g_strdup_printf(_("As Kymo reads it on this machine: %s"), ky_translated(info.meaning));
        return ky_arena_strdup(texts, meaning);
    }
    return "";
}

static bool list_counters(KyCounterSource *source, KyCounterList *list,
                          KyError *error G_GNUC_UNUSED)
{
    const KyLogSource *self = KY_LOG_SOURCE(source);
    KyMap seen = {0};
    for (size_t i = 0; i < self->log->series.count; i++) {
        const KyCounterPath *path = &self->columns[i].parts;
        const KyCounterPath kind = {.object = path->object,
                                    .instance = path->instance ? "*" : NULL,
                                    .counter = path->counter};
        if (ky_map_insert(&seen, ky_counter_path_key(&kind))->number++ > 0)
            continue;
        const KyCounterInfo info = {.object = ky_arena_strdup(&list->texts, path->object),
                                    .counter = ky_arena_strdup(&list->texts, path->counter),
                                    .meaning = find_meaning(path, &list->texts),
                                    .unit = self->log->series.items[i].unit,
                                    .has_instances = path->instance != NULL};
        KY_ARRAY_PUSH(&list->counters, (KyListedCounter){info, "", .is_present = true});
    }
    ky_map_clear(&seen);
    return true;
}

static bool list_instances(KyCounterSource *source, const char *object, KyStrings *instances,
                           KyError *error G_GNUC_UNUSED)
{
    const KyLogSource *self = KY_LOG_SOURCE(source);
    KyMap seen = {0};
    for (size_t i = 0; i < self->log->series.count; i++) {
        const KyCounterPath *path = &self->columns[i].parts;
        if (path->instance && ky_equal_ignoring_case(path->object, object) &&
            ky_map_insert(&seen, ky_hash_ignoring_case(path->instance))->number++ == 0)
            ky_strings_add(instances, path->instance);
    }
    ky_map_clear(&seen);
    return true;
}

static bool check(KyCounterSource *source, const char *text, KyText *spelling, KyError *error)
{
    const KyLogSource *self = KY_LOG_SOURCE(source);
    KyCounterPath pattern;
    if (!ky_counter_path_parse(text, &pattern, error))
        return false;
    pattern.host = self->has_many_hosts ? pattern.host : NULL;
    const KyCounterPath *found = NULL;
    for (size_t i = 0; !found && i < self->log->series.count; i++) {
        const KyCounterPath *path = &self->columns[i].parts;
        if (ky_counter_path_matches(&pattern, path) &&
            (!pattern.host || ky_name_matches(pattern.host, self->log->series.items[i].host)))
            found = path;
    }
    if (found) {
        KyCounterPath spelled = ky_has_wildcard(text) ? pattern : *found;
        spelled.host = pattern.host;
        ky_counter_path_format(spelling, &spelled);
    } else {
        ky_error_set(error, KY_ERROR_USAGE, _("this log has no counter that matches '%.300s'"),
                     text);
    }
    ky_counter_path_clear(&pattern);
    return found != NULL;
}

static void init_source(KyCounterSourceInterface *source)
{
    source->get_time_view = get_time_view;
    source->get_origin = get_origin;
    source->list_series = list_series;
    source->explain_absence = explain_absence;
    source->list_counters = list_counters;
    source->list_instances = list_instances;
    source->check = check;
}

const KyCounterLog *ky_log_source_get_log(KyLogSource *self)
{
    return self->log;
}

static void add_main_totals(KyLogSource *self, KyCounterLayout *layout)
{
    static const char *const totals[] = {
        "/Processor(_Total)/% Processor Time",
        "/Memory/Available MBytes",
        "/Memory/Pages/sec",
        "/PhysicalDisk(_Total)/Avg. Disk sec/Transfer",
        "/PhysicalDisk(_Total)/Disk Bytes/sec",
        "/System/Processor Queue Length",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(totals); i++) {
        KyText path = {0};
        if (check(KY_COUNTER_SOURCE(self), totals[i], &path, NULL))
            ky_counter_layout_add(layout, path.items, 0, NULL);
        ky_text_clear(&path);
    }
}

void ky_log_source_suggest_layout(KyLogSource *self, KyCounterLayout *layout)
{
    const size_t count = self->log->series.count;
    ky_counter_layout_init(layout);
    if (count > MOST_SHOWN_WHOLE)
        add_main_totals(self, layout);
    if (layout->choices.count > 0)
        return;
    for (size_t i = 0; i < (count > MOST_SHOWN_WHOLE ? MOST_SUGGESTED : count); i++)
        ky_counter_layout_add(layout, self->columns[i].path, 0, NULL);
}

gboolean ky_log_source_parse_time(KyLogSource *self, const char *text, gint64 near_ns,
                                  gint64 *time_ns, KyError *error)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^(\\d{4}-\\d\\d-\\d\\d)?[ T]*(?:(\\d\\d?):(\\d\\d)(?::(\\d\\d(?:[.,]\\d+)?))?)?$", 0, 0,
        NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GDateTime) moment = NULL;
    if (g_ascii_isdigit(*text) && g_regex_match(form, text, 0, &match)) {
        g_autofree char *near_date = ky_time_view_format_date(self->view, near_ns);
        const char *parts[] = {near_date, "0", "00", "00"};
        g_auto(GStrv) typed = g_match_info_fetch_all(match);
        for (guint i = 1; typed[i]; i++)
            parts[i - 1] = *typed[i] ? typed[i] : parts[i - 1];
        g_autofree char *iso = g_strdup_printf("%sT%s%s:%s:%sZ", parts[0], parts[1][1] ? "" : "0",
                                               parts[1], parts[2], parts[3]);
        moment = g_date_time_new_from_iso8601(iso, NULL);
    }
    if (!moment || ABS(g_date_time_get_year(moment) - 2000) > 200) {
        ky_error_set(error, KY_ERROR_USAGE,
                     _("'%.60s' is not a time such as 2024-04-27 17:15:26 or 17:15"), text);
        return FALSE;
    }
    const gint64 milliseconds = (g_date_time_get_microsecond(moment) + 500) / 1000;
    *time_ns = g_date_time_to_unix(moment) * KY_NS_PER_SECOND + milliseconds * KY_NS_PER_MS -
               ky_time_view_get_label_offset_ns(self->view);
    return TRUE;
}

static void finalize(GObject *object)
{
    KyLogSource *self = KY_LOG_SOURCE(object);
    for (size_t i = 0; i < self->log->series.count; i++) {
        g_free(self->columns[i].path);
        ky_counter_path_clear(&self->columns[i].parts);
        ky_history_free(self->columns[i].history);
    }
    g_free(self->columns);
    g_free(self->starts_ns);
    g_free(self->ends_ns);
    g_object_unref(self->view);
    ky_counter_log_free(self->log);
    G_OBJECT_CLASS(ky_log_source_parent_class)->finalize(object);
}

static void ky_log_source_class_init(KyLogSourceClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_log_source_init(KyLogSource *self)
{
    self->view = ky_time_view_new();
}

static void take_times(KyLogSource *self)
{
    const KyCounterLog *log = self->log;
    const KyClock clock = {KY_FILETIME_PER_SECOND, log->times.items[0], log->times.items[0]};
    self->starts_ns = g_new(int64_t, log->times.count);
    self->ends_ns = g_new(int64_t, log->times.count);
    for (size_t i = 0; i < log->times.count; i++) {
        self->ends_ns[i] = ky_clock_elapsed_ns(&clock, log->times.items[i]);
        self->starts_ns[i] = self->ends_ns[i] - MAX(ky_counter_log_interval_ns(log, i), 1);
        if (i > 0)
            self->starts_ns[i] = MAX(self->starts_ns[i], self->ends_ns[i - 1]);
    }
    const gint64 last_ns = ky_clock_elapsed_ns(&clock, log->times.items[log->times.count - 1]);
    ky_time_view_set_finished(
        self->view, log->times.count > 1 ? self->starts_ns[0] : -KY_NS_PER_SECOND, last_ns,
        ky_filetime_to_unix_ns(clock.origin_filetime) -
            log->zone.bias_minutes * KY_NS_PER_SECOND * 60);
}

KyLogSource *ky_log_source_new_take(KyCounterLog *log)
{
    KyLogSource *self = g_object_new(KY_TYPE_LOG_SOURCE, NULL);
    self->log = log;
    take_times(self);
    for (size_t i = 1; i < log->series.count; i++)
        self->has_many_hosts |=
            !ky_equal_ignoring_case(log->series.items[i].host, log->series.items[0].host);

    self->columns = g_new0(Column, log->series.count);
    for (size_t i = 0; i < log->series.count; i++) {
        const KyLogSeries *series = &log->series.items[i];
        Column *column = &self->columns[i];
        column->path = self->has_many_hosts && *series->host
                           ? g_strconcat("\\\\", series->host, series->path, NULL)
                           : g_strdup(series->path);
        if (!ky_counter_path_parse(column->path, &column->parts, NULL))
            ky_counter_path_parse(series->path, &column->parts, NULL);
        column->history = ky_history_new_view(
            &(KyHistoryRows){self->starts_ns, self->ends_ns, series->values, log->times.count});
    }
    return self;
}
