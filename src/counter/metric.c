#include "counter/metric.h"

#include <string.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/utf.h"
#include "counter/unit.h"

/* Adding what Windows has to either table would rename a metric that someone already collects. */
static const char *const plain_objects[] = {
    "Growing Process",
    "LogicalDisk",
    "Memory",
    "Network Interface",
    "Paging File",
    "PhysicalDisk",
    "Process",
    "Processor",
    "Processor Information",
    "System",
    "TCPv4",
    "Thread",
    /* Only Linux has these. */
    "Battery",
    "Cgroup",
    "GPU",
    "GPU Process",
    "Power Zone",
    "Pressure",
    "Processor Hardware",
    "Sensor",
};

typedef struct {
    const char *objects, *counter, *name;
    double scale;
} Rename;

static const Rename renames[] = {
    {"*Disk", "Avg. Disk Bytes/Transfer", "avg_transfer_bytes", 1},
    {"*Disk", "Avg. Disk Queue Length", "avg_disk_queue_length", 1},
    {"*Disk", "Avg. Disk sec/Read", "avg_read_seconds", 1},
    {"*Disk", "Avg. Disk sec/Transfer", "avg_transfer_seconds", 1},
    {"*Disk", "Avg. Disk sec/Write", "avg_write_seconds", 1},
    {"*Disk", "Free Megabytes", "free_bytes", 0x1p20},
    {"Battery", "Charge Power", "charge_power_watts", 1},
    {"Battery", "Discharge Power", "discharge_power_watts", 1},
    {"Battery", "Full Energy", "full_energy_joules", 3600},
    {"Battery", "Remaining Energy", "remaining_energy_joules", 3600},
    {"Battery", "Time Remaining", "time_remaining_seconds", 1},
    {"Battery", "Voltage", "voltage_volts", 1},
    {"GPU", "Frequency", "frequency_hertz", 1e6},
    {"GPU", "Power", "power_watts", 1},
    {"GPU", "Temperature", "temperature_celsius", 1},
    {"Memory", "Available KBytes", "available_from_kib_bytes", 0x1p10},
    {"Memory", "Available MBytes", "available_from_mib_bytes", 0x1p20},
    {"Memory", "Commit Limit", "commit_limit_bytes", 1},
    {"Network Interface", "Current Bandwidth", "bandwidth_bytes_per_second", 0.125},
    {"Power Zone", "Power", "power_watts", 1},
    {"Power Zone", "Power Limit", "power_limit_watts", 1},
    {"Process", "Handle Count", "handles", 1},
    {"Process", "Thread Count", "threads", 1},
    {"Process", "Working Set", "working_set_bytes", 1},
    {"*Process", "Working Set - Private", "working_set_private_bytes", 1},
    {"*Process", "Working Set Peak", "working_set_peak_bytes", 1},
    {"Processor Information", "Processor Frequency", "frequency_hertz", 1e6},
    {"Sensor", "Critical Temperature", "critical_temperature_celsius", 1},
    {"Sensor", "Fan Speed", "fan_speed_rpm", 1},
    {"Sensor", "Power", "power_watts", 1},
    {"Sensor", "Temperature", "temperature_celsius", 1},
    {"Sensor", "Voltage", "voltage_volts", 1},
    {"System", "System Up Time", "up_time_seconds", 1},
    {"*", "Elapsed Time", "elapsed_time_seconds", 1},
};

enum { MAX_WORDS_BYTES = 100 };

static bool is_plain_object(const char *object)
{
    for (size_t i = 0; i < KY_COUNT_OF(plain_objects); i++) {
        if (ky_equal_ignoring_case(object, plain_objects[i]))
            return true;
    }
    return false;
}

static const Rename *find_rename(const KyCounterPath *path)
{
    for (size_t i = 0; is_plain_object(path->object) && i < KY_COUNT_OF(renames); i++) {
        if (ky_name_matches(renames[i].objects, path->object) &&
            ky_equal_ignoring_case(renames[i].counter, path->counter))
            return &renames[i];
    }
    return NULL;
}

static bool is_taken_by_rename(const char *object, const char *words, const char *suffix)
{
    for (size_t i = 0; i < KY_COUNT_OF(renames); i++) {
        if (ky_name_matches(renames[i].objects, object) && ky_has_prefix(renames[i].name, words) &&
            strcmp(renames[i].name + strlen(words), suffix) == 0)
            return true;
    }
    return false;
}

/* Prometheus gives the first six endings a meaning, and the others are units. */
static bool has_reserved_ending(const char *words)
{
    static const char *const endings[] = {"bucket", "count", "created", "info",
                                          "sum",    "total", "ratio",   "second"};
    const char *last = strrchr(words, '_');
    for (size_t i = 0; i < KY_COUNT_OF(endings); i++) {
        if (strcmp(last ? last + 1 : words, endings[i]) == 0)
            return true;
    }
    return false;
}

/* Keeps ASCII letters and digits. Returns whether all that it dropped was single inner spaces. */
static bool append_words(KyText *out, const char *text, size_t length, const char *joint)
{
    const size_t start = out->count;
    bool is_whole = length <= MAX_WORDS_BYTES, is_between = true;
    for (size_t i = 0; i < KY_MIN(length, MAX_WORDS_BYTES); i++) {
        const char c = ky_ascii_lower(text[i]);
        const bool is_kept = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
        if (is_kept)
            ky_text_printf(out, "%s%c", is_between && out->count > start ? joint : "", c);
        else
            is_whole &= c == ' ' && !is_between;
        is_between = !is_kept;
    }
    return is_whole && !is_between;
}

/* FNV-1a, spelled out here because the hashes of base/map.h are free to change. */
static uint32_t hash_of(const KyCounterPath *path)
{
    char *text = ky_strdup_printf("%s\\%s", path->object, path->counter);
    uint32_t hash = 2166136261U;
    for (const char *at = text; *at; at++)
        hash = (hash ^ (uint8_t)ky_ascii_lower(*at)) * 16777619U;
    free(text);
    return hash;
}

/* Appends what follows the object, and returns the scale. Where the counter cannot be read back
 * from its words, a hash tells it apart. Only a hash comes after two underscores. */
static double append_counter(KyText *out, const KyCounterPath *path, KyCounterUnit unit)
{
    const Rename *rename = find_rename(path);
    if (rename) {
        ky_text_printf(out, "_%s", rename->name);
        return rename->scale;
    }
    const bool says_percent = ky_has_prefix(path->counter, "% ");
    const char *text = path->counter + (says_percent ? strlen("% ") : 0);
    const bool says_rate = !says_percent && ky_name_matches("*/sec", text);
    KyText words = {0};
    bool is_plain =
        append_words(&words, text, strlen(text) - (says_rate ? strlen("/sec") : 0), "_");

    const char *suffix = says_percent ? "_ratio" : says_rate ? "_per_second" : "";
    double scale = says_percent ? 0.01 : 1 / ky_counter_unit_scale(unit);
    const bool says_bytes = unit == KY_COUNTER_BYTES && ky_contains_ignoring_case(text, "bytes");
    if (!*suffix && unit != KY_COUNTER_COUNT && !says_bytes) {
        suffix = ky_counter_unit_metric_suffix(unit);
        is_plain = false;
    }
    is_plain = is_plain && is_plain_object(path->object) &&
               (*suffix || !has_reserved_ending(ky_text_string(&words))) &&
               !is_taken_by_rename(path->object, ky_text_string(&words), suffix);

    if (words.count > 0)
        ky_text_printf(out, "_%s", words.items);
    if (!is_plain)
        ky_text_printf(out, "__%08x", (unsigned)hash_of(path));
    ky_text_append(out, suffix);
    ky_text_clear(&words);
    return scale;
}

static bool looks_spelled_out(const char *text)
{
    return ky_has_prefix(text, "\\x") && strspn(text + 2, "0123456789abcdef") >= 2;
}

/* The two formats disagree on quotes in help, so there they are spelled out too. */
static void append_escaped(KyText *out, const char *text, bool is_help)
{
    while (*text) {
        const char *start = text;
        const uint32_t character = ky_utf8_next(&text);
        if (ky_is_control(character) || ky_is_stray_byte(character) || looks_spelled_out(start) ||
            (is_help && character == '"')) {
            for (; start < text; start++)
                ky_text_printf(out, "\\\\x%02x", (unsigned char)*start);
            continue;
        }
        ky_text_append(out, character == '"' || character == '\\' ? "\\" : "");
        ky_text_append_bytes(out, start, (size_t)(text - start));
    }
}

void ky_metric_append_label(KyText *out, const char *name, const char *value)
{
    ky_text_printf(out, "%s=\"", name);
    append_escaped(out, value, false);
    ky_text_append(out, "\"");
}

static char *help_for(const KyCounterPath *path, const char *instances)
{
    KyText spelling = {0}, help = {0};
    ky_counter_path_format(
        &spelling,
        &(KyCounterPath){.object = path->object, .instance = instances, .counter = path->counter});
    ky_text_append(&help, "The counter ");
    append_escaped(&help, spelling.items, true);
    ky_text_clear(&spelling);
    return ky_text_steal(&help);
}

void ky_metric_init(KyMetric *metric, const KyCounterPath *path, KyCounterUnit unit)
{
    /* Sums get families of their own, so that adding up a family counts everything once. */
    const char *instance = path->instance;
    const bool is_total = instance && ky_equal_ignoring_case(instance, "_Total");
    const bool is_subtotal = instance && ky_name_matches("*,_Total", instance) &&
                             ky_equal_ignoring_case(path->object, "Processor Information");
    KyText name = {0}, label = {0};
    ky_text_append(&name, is_total ? "kymo_total_" : is_subtotal ? "kymo_subtotal_" : "kymo_");
    if (!append_words(&name, path->object, strlen(path->object), "") &&
        name.items[name.count - 1] == '_')
        ky_text_append(&name, "other");
    metric->scale = append_counter(&name, path, unit);
    metric->name = ky_text_steal(&name);

    if (instance && !is_total)
        ky_metric_append_label(&label, "name", instance);
    metric->label = ky_text_steal(&label);
    metric->help = help_for(path, is_total      ? "_Total"
                                  : is_subtotal ? "*,_Total"
                                  : instance    ? "*"
                                                : NULL);
}

void ky_metric_clear(KyMetric *metric)
{
    free(metric->name);
    free(metric->label);
    free(metric->help);
    *metric = (KyMetric){0};
}

int ky_metric_compare(const KyMetric *a, const KyMetric *b)
{
    const int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->label, b->label);
}

void ky_metric_append_heading(KyText *out, const KyMetric *metric, const KyMetric *previous)
{
    if (!previous || strcmp(previous->name, metric->name) != 0)
        ky_text_printf(out, "# HELP %s %s\n# TYPE %s gauge\n", metric->name, metric->help,
                       metric->name);
}

void ky_metric_append_sample(KyText *out, const KyMetric *metric, const char *more_labels,
                             double value)
{
    ky_text_append(out, metric->name);
    if (*metric->label || *more_labels)
        ky_text_printf(out, "{%s%s%s}", more_labels, *metric->label && *more_labels ? "," : "",
                       metric->label);
    ky_text_printf(out, " %s", ky_format_real(value * metric->scale).text);
}
