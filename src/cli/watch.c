/* `kymo watch`: prints counter values. */
#include <math.h>

#include "app/host.h"
#include "base/escape.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/follow.h"
#include "cli/host_options.h"
#include "cli/reading_text.h"
#include "cli/textfile.h"
#include "cli/watch_columns.h"
#include "counter/unit.h"

enum { TABLE, CSV, TSV, JSONL, NO_ROWS };
static const char *const formats[] = {"table", "csv", "tsv", "jsonl", NULL};

/* Enough for a disk's latency in seconds. */
enum { DECIMALS = 6 };
enum { VALUE_WIDTH = 11 };

typedef struct {
    int format;
    int64_t interval_ns;
    KyWatchColumns columns;
    size_t rows_since_heading;
    bool has_warned;
    KyTextfile *textfile;
} Watch;

static void print_json(Watch *watch, const KyLive *live, KyText *out)
{
    ky_watch_columns_follow(&watch->columns, live);
    ky_json_begin_reading(out, live);
    ky_text_append(out, ",\"values\":{");
    for (size_t i = 0; i < watch->columns.list.count; i++) {
        const KyWatchColumn *column = &watch->columns.list.items[i];
        ky_text_append(out, i > 0 ? "," : "");
        ky_escape_json(out, column->path);
        ky_text_append(out, ":");
        ky_json_number(out, ky_watch_column_value(column, live), DECIMALS);
    }
    ky_text_append(out, "}}\n");
}

static void print_separated(Watch *watch, const KyLive *live, char separator, KyText *out)
{
    const bool is_first = !watch->columns.is_filled;
    const char *left_out = ky_watch_columns_hold(&watch->columns, live);
    if (left_out && !watch->has_warned) {
        ky_console_warn("%s and any others that appear later have no column; name them outright, "
                        "or use --format jsonl",
                        left_out);
        watch->has_warned = true;
    }
    if (is_first) {
        ky_text_append(out, "time");
        for (size_t i = 0; i < watch->columns.list.count; i++) {
            ky_text_append_bytes(out, &separator, 1);
            ky_escape_cell(out, watch->columns.list.items[i].path, separator);
        }
        ky_text_append(out, "\n");
    }
    ky_text_append(out, ky_format_utc(ky_live_reading_filetime(live), 3).text);
    for (size_t i = 0; i < watch->columns.list.count; i++) {
        const double value = ky_watch_column_value(&watch->columns.list.items[i], live);
        ky_text_printf(out, "%c%s", separator,
                       isfinite(value) ? ky_format_number(value, DECIMALS).text : "");
    }
    ky_text_append(out, "\n");
}

/* A heading is two lines: this, and the counter. The caller frees it. */
static char *owner_of(const KyWatchColumn *column)
{
    const KyCounterPath *parts = &column->parts;
    return parts->instance ? ky_strdup_printf("%s(%s)", parts->object, parts->instance)
                           : ky_strdup(parts->object);
}

static size_t width_of(const KyWatchColumn *column)
{
    char *owner = owner_of(column);
    const size_t owner_width = ky_display_width(owner);
    const size_t counter_width = ky_display_width(column->parts.counter);
    free(owner);
    return KY_MAX(KY_MAX(owner_width, counter_width), VALUE_WIDTH);
}

static void append_right_aligned(KyText *out, const char *text, size_t width)
{
    const size_t used = ky_display_width(text);
    ky_text_printf(out, "  %*s", (int)(width - KY_MIN(used, width)), "");
    ky_escape_display(out, text);
}

static void print_heading(const Watch *watch, int time_width, KyText *out)
{
    ky_text_printf(out, "%*s", time_width, "");
    for (size_t i = 0; i < watch->columns.list.count; i++) {
        char *owner = owner_of(&watch->columns.list.items[i]);
        append_right_aligned(out, owner, width_of(&watch->columns.list.items[i]));
        free(owner);
    }
    ky_text_printf(out, "\n%-*s", time_width, "Time");
    for (size_t i = 0; i < watch->columns.list.count; i++) {
        const KyWatchColumn *column = &watch->columns.list.items[i];
        append_right_aligned(out, column->parts.counter, width_of(column));
    }
    ky_text_append(out, "\n");
}

static KyShortText readable_value(const KyWatchColumn *column, const KyLive *live)
{
    return ky_counter_value_format(ky_watch_column_value(column, live), column->unit);
}

/* For more columns than the terminal has room for: a line each. */
static void print_list(const Watch *watch, const KyLive *live, const char *time, KyText *out)
{
    ky_text_printf(out, "%s\n", time);
    for (size_t i = 0; i < watch->columns.list.count; i++) {
        const KyWatchColumn *column = &watch->columns.list.items[i];
        append_right_aligned(out, readable_value(column, live).text, VALUE_WIDTH);
        ky_text_append(out, "  ");
        ky_escape_display(out, column->path);
        ky_text_append(out, "\n");
    }
}

static void print_table(Watch *watch, const KyLive *live, KyText *out)
{
    const bool has_changed = ky_watch_columns_follow(&watch->columns, live);
    const KyShortText time = ky_reading_clock_time(live, watch->interval_ns);
    const size_t time_width = ky_display_width(time.text);
    size_t width = time_width, terminal_width = SIZE_MAX, terminal_height = SIZE_MAX;
    for (size_t i = 0; i < watch->columns.list.count; i++)
        width += 2 + width_of(&watch->columns.list.items[i]);
    ky_console_size(&terminal_width, &terminal_height);
    if (width > terminal_width) {
        print_list(watch, live, time.text, out);
        watch->rows_since_heading = terminal_height;
        return;
    }

    if (has_changed || watch->rows_since_heading + 3 >= terminal_height) {
        print_heading(watch, (int)time_width, out);
        watch->rows_since_heading = 0;
    }
    watch->rows_since_heading++;
    ky_text_append(out, time.text);
    for (size_t i = 0; i < watch->columns.list.count; i++) {
        const KyWatchColumn *column = &watch->columns.list.items[i];
        append_right_aligned(out, readable_value(column, live).text, width_of(column));
    }
    ky_text_append(out, "\n");
}

static void print_row(const KyMonitor *monitor, KyText *out, void *context)
{
    Watch *watch = context;
    const KyLive *live = ky_monitor_live(monitor);
    if (watch->textfile)
        ky_textfile_write(watch->textfile, live);
    if (watch->format == TABLE)
        print_table(watch, live, out);
    else if (watch->format == JSONL)
        print_json(watch, live, out);
    else if (watch->format != NO_ROWS)
        print_separated(watch, live, watch->format == CSV ? ',' : '\t', out);
}

static void end_textfile(void *context)
{
    ky_textfile_end(((Watch *)context)->textfile);
}

static bool open_textfile(const KyArguments *arguments, KyFollowing *following, KyError *error)
{
    Watch *watch = following->context;
    const char *path = ky_argument(arguments, "textfile");
    const bool force = ky_argument(arguments, "force") != NULL;
    if (!path && !force)
        return true;
    if (!path || !*path) {
        ky_error_set(error, KY_ERROR_USAGE,
                     path ? "--textfile needs the name of a file"
                          : "--force applies only to --textfile");
        return false;
    }
    /* A mistyped counter must not cost the file. */
    for (size_t i = 0; i < following->paths->count; i++) {
        if (!ky_host_check_path(following->host, following->paths->items[i], NULL, error))
            return false;
    }
    if (!ky_argument(arguments, "format"))
        watch->format = NO_ROWS;
    ky_console_outlive_reader();
    following->ended = end_textfile;
    watch->textfile = ky_textfile_open(path, force, following->pace.count, error);
    return watch->textfile != NULL;
}

static int run(const KyArguments *arguments, KyError *error)
{
    KyStrings paths = {0};
    for (size_t i = 0; i < arguments->operands.count; i++)
        ky_strings_add(&paths, arguments->operands.items[i]);
    Watch watch = {.columns.paths = &paths};
    KyFollowing following = {.paths = &paths, .print = print_row, .context = &watch};

    KyHost host = {0};
    KyLink *link = NULL;
    bool succeeded = ky_pace_parse(arguments, &following.pace, error) &&
                     ky_argument_choice(arguments, "format", formats, &watch.format, error) &&
                     ky_host_from_arguments(arguments, &host, error) &&
                     ky_connect(&host, &link, error);
    following.host = host.name;
    watch.interval_ns = following.pace.interval_ns;
    succeeded =
        succeeded && open_textfile(arguments, &following, error) && ky_follow(&following, error);
    succeeded = ky_textfile_close(watch.textfile, succeeded ? error : NULL) && succeeded;
    ky_link_unref(link);
    ky_watch_columns_clear(&watch.columns);
    ky_strings_clear(&paths);
    return succeeded ? KY_EXIT_OK : ky_exit_status(error);
}

static const KyOption options[] = {
    KY_INTERVAL_OPTION,
    KY_COUNT_OPTION,
    KY_DURATION_OPTION,
    {"format", "FORMAT", "table (default), csv, tsv or jsonl", 0},
    {"textfile", "FILE", "Keep FILE current for Prometheus; print only with --format", 0},
    {"force", NULL, "Replace FILE even if it is not Kymo's", 0},
    KY_HOST_OPTIONS,
    {0},
};

const KyCommand ky_watch_command = {
    .name = "watch",
    .synopsis = "PATH... [OPTIONS]",
    .summary = "Print counter values as they are measured",
    .details = "A path is \\Object(instance)\\Counter, or the same with forward slashes. Case is\n"
               "ignored and * is a wildcard. 'kymo counters' lists them. Examples:\n"
               "\n"
               "  kymo watch \"/processor(*)/% processor time\" \"/memory/available mbytes\"\n"
               "  kymo watch \"/process(postgres*)/working set\" --duration 10m --format csv\n"
               "  kymo watch \"/memory/*\" --interval 15s --textfile kymo.prom",
    .options = options,
    .min_operand_count = 1,
    .max_operand_count = SIZE_MAX,
    .run = run,
};
