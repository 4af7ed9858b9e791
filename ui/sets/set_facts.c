#include "ui/sets/set_facts.h"

#include "widgets/i18n.h"

G_GNUC_PRINTF(2, 3) static void add(GString *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(text, text->len > 0 ? ", " : "");
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

static char *describe_contents(const KyCollectorSet *set)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < KY_PROFILE_COUNT; i++) {
        if (set->profiles[i])
            add(text, "%s", ky_profile_names[i]);
    }
    if (set->providers.count > 0)
        add(text, KY_PLURAL("%zu provider", "%zu providers", set->providers.count),
            set->providers.count);
    if (text->len > 0 && set->detail == KY_DETAIL_LIGHT)
        add(text, _("in light detail"));
    if (set->pid != 0)
        add(text, _("of process %u"), set->pid);
    const KyShortText interval = ky_format_duration(set->interval_ns);
    const size_t path_count = set->counter_paths.count;
    if (path_count == 0)
        add(text, _("the basic counters every %s"), interval.text);
    else
        add(text, KY_PLURAL("%zu counter path every %s", "%zu counter paths every %s", path_count),
            path_count, interval.text);
    return g_string_free(text, FALSE);
}

static char *describe_stop(const KyCollectorSet *set)
{
    GString *text = g_string_new(NULL);
    g_autofree char *condition = ky_field_get(ky_set_field("stop.when"), set);
    if (set->duration_ns > 0)
        add(text, _("after %s"), ky_format_duration(set->duration_ns).text);
    if (set->max_bytes > 0)
        add(text, _("at %s"), ky_format_size(set->max_bytes).text);
    if (set->reading_count > 0)
        add(text, KY_PLURAL("after %llu reading", "after %llu readings", set->reading_count),
            (unsigned long long)set->reading_count);
    if (set->stop_process)
        add(text, _("when %s ends"), set->stop_process);
    if (*condition)
        add(text, _("when %s"), condition);
    if (text->len == 0)
        add(text, _("when it is told to"));
    return g_string_free(text, FALSE);
}

static char *describe_output(const KyCollectorSet *set)
{
    GString *text = g_string_new(NULL);
    if (set->mode == KY_MODE_MEMORY) {
        add(text, _("memory until it is saved"));
        if (set->memory.duration_ns > 0)
            add(text, _("the last %s"), ky_format_duration(set->memory.duration_ns).text);
        add(text, _("at most %s"),
            ky_format_size(set->memory.bytes ? set->memory.bytes : KY_DEFAULT_MEMORY_BYTES).text);
    } else {
        add(text, "%s", set->format == KY_OUTPUT_ETL ? _("a trace file") : _("a counter log"));
        if (set->segment.duration_ns > 0)
            add(text, _("a new one every %s"), ky_format_duration(set->segment.duration_ns).text);
        if (set->segment.bytes > 0)
            add(text, _("a new one at %s"), ky_format_size(set->segment.bytes).text);
    }
    if (set->output_pattern)
        add(text, _("as %s"), set->output_pattern);
    if (set->retention.count > 0)
        add(text, _("keeping %u"), set->retention.count);
    if (set->retention.age_ns > 0)
        add(text, _("deleted after %s"), ky_format_duration(set->retention.age_ns).text);
    if (set->retention.free_bytes > 0)
        add(text, _("leaving free %s"), ky_format_size(set->retention.free_bytes).text);
    return g_string_free(text, FALSE);
}

char *ky_alert_describe_actions(const KyAlert *alert)
{
    GString *text = g_string_new(NULL);
    if (alert->marks)
        add(text, _("marks"));
    if (alert->notifies)
        add(text, _("notifies"));
    if (alert->saves)
        add(text, _("saves"));
    if (alert->started_set)
        add(text, _("starts %s"), alert->started_set);
    if (alert->command.count > 0)
        add(text, _("runs %s"), alert->command.items[0]);
    return g_string_free(text, FALSE);
}

static char *describe_alerts(const KyCollectorSet *set)
{
    if (set->alerts.count == 0)
        return g_strdup("");
    g_autofree char *when = ky_field_get(ky_alert_field("when"), set->alerts.items);
    g_autofree char *actions = ky_alert_describe_actions(set->alerts.items);
    return set->alerts.count == 1
               ? g_strdup_printf("%s: %s", when, actions)
               : g_strdup_printf(KY_PLURAL("%s: %s; and %zu more", "%s: %s; and %zu more",
                                           set->alerts.count - 1),
                                 when, actions, set->alerts.count - 1);
}

static char *describe_unused(const KyCollectorSet *set)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < set->unused.count; i++)
        add(text, "%s", set->unused.items[i]);
    return g_string_free(text, FALSE);
}

const KySetFact ky_set_facts[KY_SET_FACT_COUNT] = {
    {N_("Records"), describe_contents}, {N_("Stops"), describe_stop},
    {N_("Into"), describe_output},      {N_("Alerts"), describe_alerts},
    {N_("Not used"), describe_unused},
};

gboolean ky_schedules_are_equal(const KySchedule *one, const KySchedule *other)
{
    return one->at_boot == other->at_boot && one->days == other->days &&
           one->second_of_day == other->second_of_day && one->first_date == other->first_date &&
           one->last_date == other->last_date;
}
