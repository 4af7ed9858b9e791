#include "cli/watch_columns.h"

#include <math.h>
#include <string.h>

/* Paths that differ only in case, or in a "#0", share a column. */
static uint64_t key_of(const KyCounterPath *parts)
{
    const char *instance = parts->instance ? parts->instance : "";
    const char *index = strchr(instance, '#');
    const size_t length =
        index && strcmp(index, "#0") == 0 ? (size_t)(index - instance) : strlen(instance);
    char *text =
        ky_strdup_printf("%s(%.*s)%s", parts->object, (int)length, instance, parts->counter);
    const uint64_t key = ky_hash_ignoring_case(text);
    free(text);
    return key;
}

static KyWatchColumn *find(const KyWatchColumns *columns, const KyCounterPath *parts)
{
    const KyMapEntry *entry = ky_map_find(&columns->index_by_path, key_of(parts));
    return entry ? &columns->list.items[entry->number] : NULL;
}

/* `spelled` is an earlier list: a column keeps the spelling that it was first printed with. */
static void add(KyWatchColumns *columns, const KyWatchColumns *spelled, const KyCounterPath *parts,
                KyCounterUnit unit, uint32_t series_id)
{
    if (find(columns, parts))
        return;
    const KyWatchColumn *earlier = find(spelled, parts);
    KyText path = {0};
    ky_counter_path_format(&path, earlier ? &earlier->parts : parts);
    KyWatchColumn column = {.path = ky_text_steal(&path), .unit = unit, .series_id = series_id};
    ky_counter_path_parse(column.path, &column.parts, NULL);
    ky_map_insert(&columns->index_by_path, key_of(parts))->number = columns->list.count;
    KY_ARRAY_PUSH(&columns->list, column);
}

static void add_matches(KyWatchColumns *columns, const KyWatchColumns *spelled,
                        const KyCounterPath *pattern, const KyLive *live)
{
    bool is_matched = false;
    for (size_t i = 0; i < ky_live_series_count(live); i++) {
        const KyLiveSeries *series = ky_live_series_at(live, i);
        if (!series->has_ended && ky_counter_path_matches(pattern, &series->parts)) {
            add(columns, spelled, &series->parts, series->unit, series->id);
            is_matched = true;
        }
    }
    if (is_matched || ky_has_wildcard(pattern->instance))
        return;
    KyCounterInfo info;
    for (size_t i = 0; ky_counters_describe(i, &info); i++) {
        const KyCounterPath absent = {
            .object = info.object, .instance = pattern->instance, .counter = info.counter};
        if (info.has_instances == (pattern->instance != NULL) &&
            ky_counter_path_matches(pattern, &absent))
            add(columns, spelled, &absent, info.unit, 0);
    }
}

static bool is_up_to_date(KyWatchColumns *columns, const KyLive *live)
{
    const uint64_t version = columns->series_version;
    columns->series_version = ky_live_status(live)->series_version;
    return columns->is_filled && version == columns->series_version;
}

bool ky_watch_columns_follow(KyWatchColumns *columns, const KyLive *live)
{
    if (is_up_to_date(columns, live))
        return false;
    KyWatchColumns old = *columns;
    *columns = (KyWatchColumns){
        .paths = old.paths, .series_version = old.series_version, .is_filled = true};
    for (size_t i = 0; i < columns->paths->count; i++) {
        KyCounterPath pattern;
        ky_counter_path_parse(columns->paths->items[i], &pattern, NULL);
        add_matches(columns, &old, &pattern, live);
        ky_counter_path_clear(&pattern);
    }

    bool has_changed = !old.is_filled || old.list.count != columns->list.count;
    for (size_t i = 0; !has_changed && i < old.list.count; i++)
        has_changed = strcmp(old.list.items[i].path, columns->list.items[i].path) != 0;
    ky_watch_columns_clear(&old);
    return has_changed;
}

const char *ky_watch_columns_hold(KyWatchColumns *columns, const KyLive *live)
{
    if (!columns->is_filled)
        ky_watch_columns_follow(columns, live);
    if (is_up_to_date(columns, live))
        return NULL;
    const char *left_out = NULL;
    for (size_t i = 0; i < ky_live_series_count(live); i++) {
        const KyLiveSeries *series = ky_live_series_at(live, i);
        if (series->has_ended)
            continue;
        KyWatchColumn *column = find(columns, &series->parts);
        if (column)
            column->series_id = series->id;
        else
            left_out = series->path;
    }
    return left_out;
}

double ky_watch_column_value(const KyWatchColumn *column, const KyLive *live)
{
    const KyLiveSeries *series = ky_live_series_by_id(live, column->series_id);
    return series ? series->value : NAN;
}

void ky_watch_columns_clear(KyWatchColumns *columns)
{
    for (size_t i = 0; i < columns->list.count; i++) {
        ky_counter_path_clear(&columns->list.items[i].parts);
        free(columns->list.items[i].path);
    }
    KY_ARRAY_CLEAR(&columns->list);
    ky_map_clear(&columns->index_by_path);
}
