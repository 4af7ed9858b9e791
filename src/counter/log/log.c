#include "counter/log.h"

#include <stdio.h>

#include "base/file.h"
#include "counter/encoding.h"
#include "counter/log/blg.h"
#include "counter/log/text.h"

typedef enum { NO_LOG, TEXT_LOG, BINARY_LOG } Kind;

/* Enough for a title and the start of a header in UTF-16. */
enum { START_BYTES = 4 * KY_LOG_MAX_TITLE_BYTES };
enum { SIGN_BYTES = 4 };

const char *ky_log_format_name(KyLogFormat format)
{
    return format == KY_LOG_CSV ? "csv" : format == KY_LOG_TSV ? "tsv" : "blg";
}

static bool read_start(KyFile *file, size_t bytes, KyText *start, KyError *error)
{
    KY_ARRAY_RESERVE(start, bytes + 1);
    if (!ky_file_read_at(file, 0, start->items, bytes, &start->count, error))
        return false;
    start->items[start->count] = '\0';
    return true;
}

/* A trace starts with the size of a buffer, whose lowest and highest bytes are 0. */
static bool may_be_text(const KyText *sign)
{
    return sign->count < SIGN_BYTES || sign->items[0] != 0 || sign->items[SIGN_BYTES - 1] != 0;
}

static bool look_at(const char *path, Kind *kind, uint64_t *size_bytes, KyError *error)
{
    KyFile *file = ky_file_open(path, error);
    if (!file)
        return false;
    *size_bytes = ky_file_size(file);
    KyText start = {0};
    bool is_read = read_start(file, SIGN_BYTES, &start, error);
    if (is_read && may_be_text(&start))
        is_read = read_start(file, START_BYTES, &start, error);
    if (is_read) {
        KyHeaderPlace place;
        *kind = ky_blg_is_log(file) ? BINARY_LOG
                : may_be_text(&start) && ky_text_decode(&start, NULL, NULL, NULL) &&
                        ky_log_find_header(&start, &place)
                    ? TEXT_LOG
                    : NO_LOG;
    }
    ky_text_clear(&start);
    ky_file_close(file, NULL);
    return is_read;
}

bool ky_is_counter_log(const char *path)
{
    Kind kind;
    uint64_t size_bytes;
    return look_at(path, &kind, &size_bytes, NULL) && kind != NO_LOG;
}

static bool read_log(KyLogBuilder *builder, const char *path, Kind kind, uint64_t size_bytes)
{
    if (kind == BINARY_LOG)
        return ky_blg_read(builder, path);
    if (kind == NO_LOG) {
        return ky_log_fail(builder, KY_ERROR_FORMAT, "it is %s",
                           size_bytes == 0
                               ? "empty"
                               : "not a counter log: neither a .blg file, nor text with "
                                 "a header of counter paths");
    }
    if (size_bytes > KY_MAX_ENCODED_BYTES) {
        return ky_log_fail(builder, KY_ERROR_LIMIT,
                           "it is over the limit of %s for a text log; split it",
                           ky_format_size(KY_MAX_ENCODED_BYTES).text);
    }
    return ky_log_has_room(builder, size_bytes) && ky_log_read_text(builder, path);
}

KyCounterLog *ky_counter_log_read(const char *path, const KyLogOptions *options, KyError *error)
{
    static const KyLogOptions defaults;
    Kind kind;
    uint64_t size_bytes;
    if (!look_at(path, &kind, &size_bytes, error))
        return NULL;
    KyCounterLog *log = KY_NEW(KyCounterLog);
    KyLogBuilder builder = {.log = log, .options = options ? options : &defaults, .error = error};
    const bool is_read = read_log(&builder, path, kind, size_bytes) && ky_log_go_on(&builder, 1);
    ky_log_builder_clear(&builder);
    if (!is_read) {
        ky_error_prefix(error, "cannot read %s", path);
        ky_counter_log_free(log);
        return NULL;
    }
    ky_log_guess_units(log);
    return log;
}

char *ky_log_series_full_path(const KyLogSeries *series)
{
    return ky_strdup_printf("%s%s%s", *series->host ? "\\\\" : "", series->host, series->path);
}

void ky_log_series_clear(KyLogSeries *series)
{
    free(series->host);
    free(series->path);
    free(series->values);
    *series = (KyLogSeries){0};
}

void ky_counter_log_free(KyCounterLog *log)
{
    if (!log)
        return;
    for (size_t i = 0; i < log->series.count; i++)
        ky_log_series_clear(&log->series.items[i]);
    free(log->series.items);
    free(log->times.items);
    free(log->description);
    ky_strings_clear(&log->warnings);
    free(log);
}

int64_t ky_counter_log_interval_ns(const KyCounterLog *log, size_t row)
{
    enum { REACH = 2, PAUSE_FACTOR = 3 };
    const int64_t *times = log->times.items;
    if (log->times.count < 2)
        return KY_NS_PER_SECOND;

    /* The median of the steps around it, by insertion. */
    int64_t steps[2 * REACH + 1] = {0};
    size_t count = 0;
    for (size_t i = row > REACH ? row - REACH : 1; i <= row + REACH && i < log->times.count; i++) {
        size_t at = count++;
        for (; at > 0 && steps[at - 1] > times[i] - times[i - 1]; at--)
            steps[at] = steps[at - 1];
        steps[at] = times[i] - times[i - 1];
    }
    const int64_t usual = steps[(count - 1) / 2];
    const int64_t own = row > 0 ? times[row] - times[row - 1] : usual;
    return ky_clock_ticks_to_ns(&(KyClock){.ticks_per_second = KY_FILETIME_PER_SECOND},
                                own > PAUSE_FACTOR * usual ? usual : own);
}

KyLogZone ky_log_zone_of_bias(int32_t bias_minutes)
{
    KyLogZone zone = KY_LOG_ZONE_UTC;
    if (bias_minutes != 0) {
        zone.bias_minutes = bias_minutes;
        snprintf(zone.name, sizeof zone.name, "UTC%c%02d:%02d", bias_minutes > 0 ? '-' : '+',
                 abs(bias_minutes) / 60, abs(bias_minutes) % 60);
    }
    return zone;
}

KyLogZone ky_log_local_zone(int64_t filetime)
{
    return ky_log_zone_of_bias(-ky_local_offset_seconds(filetime) / 60);
}
