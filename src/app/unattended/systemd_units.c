#include "app/unattended/systemd_units.h"

#include "base/escape.h"
#include "base/utf.h"

enum { LAST_DATE = 21991231, YEAR = 10000, MONTH = 100, JANUARY_FIRST = 101, DECEMBER_LAST = 1231 };

const char *const ky_unit_suffixes[KY_UNIT_COUNT] = {".service", ".timer"};

const char *ky_unit_target(KyUnitKind kind, bool is_system)
{
    if (kind == KY_UNIT_TIMER)
        return "timers.target";
    return is_system ? "sysinit.target" : "default.target";
}

/* systemd refuses a line with a control character or one that Unicode rules out. */
static bool needs_escape(uint32_t character)
{
    return character < ' ' || character == 0x7F || (character >= 0xD800 && character <= 0xDFFF) ||
           (character >= 0xFDD0 && character <= 0xFDEF) || (character & 0xFFFE) == 0xFFFE;
}

static bool is_plain(const char *text)
{
    while (*text) {
        if (needs_escape(ky_utf8_next(&text)))
            return false;
    }
    return true;
}

/* A character of `doubled` stands for itself when it comes twice. */
static void append_escaped(KyText *out, const char *text, const char *doubled, bool is_quoted)
{
    while (*text) {
        const char *start = text;
        const uint32_t character = ky_utf8_next(&text);
        if (needs_escape(character) || (is_quoted && ky_is_control(character))) {
            for (; start < text; start++)
                ky_text_printf(out, "\\x%02x", (unsigned char)*start);
            continue;
        }
        if (strchr(doubled, *start))
            ky_text_append_bytes(out, start, 1);
        else if (is_quoted && strchr("\"\\", *start))
            ky_text_append(out, "\\");
        ky_text_append_bytes(out, start, (size_t)(text - start));
    }
}

static void append_word(KyText *out, const char *before, const char *text, const char *doubled)
{
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,=";
    const char *quote = *text && text[strspn(text, safe)] == '\0' ? "" : "\"";
    ky_text_printf(out, "%s%s", before, quote);
    append_escaped(out, text, doubled, true);
    ky_text_append(out, quote);
}

static void append_head(KyText *out, const KyJob *job)
{
    char *description = ky_job_description(job), *stamp = ky_job_stamp(job);
    ky_text_append(out, "# Made by 'kymo schedule', which may replace or remove it.\n"
                        "[Unit]\nDescription=");
    append_escaped(out, description, "%", false);
    ky_text_printf(out, "\n" KY_UNIT_STAMP_KEY "%s\n", stamp);
    free(stamp);
    free(description);
}

/* It starts once the disks are there and /tmp has been emptied, and it ends before they go. */
static void append_boot_order(KyText *out, const KyJob *job)
{
    ky_text_append(out, "DefaultDependencies=no\n"
                        "After=local-fs.target systemd-tmpfiles-setup.service\n"
                        "Conflicts=shutdown.target\nBefore=shutdown.target\n");
    append_word(out, "RequiresMountsFor=", job->program, "%");
    if (job->output && is_plain(job->output) && !strstr(job->output, "/.."))
        append_word(out, " ", job->output, "%");
    ky_text_append(out, "\n");
}

/* Under /run the unit lasts through a reload, but not through a boot, however this one ends. */
static void append_own_removal(KyText *out, const KyJob *job)
{
    ky_text_printf(out, "ExecStartPre=-/bin/rm -f " KY_SYSTEM_UNITS "/%s.wants/%s.service\n",
                   ky_unit_target(KY_UNIT_SERVICE, true), job->name);
    ky_text_printf(out,
                   "ExecStartPre=-/bin/mv -f " KY_SYSTEM_UNITS "/%s.service /run/systemd/system/\n",
                   job->name);
}

static void append_date_check(KyText *out, const KyJob *job)
{
    KyText schedule = {0};
    ky_schedule_format(&schedule, &job->schedule);
    append_word(out, "ExecCondition=", job->program, "%");
    append_word(out, " schedule --job check -- ", ky_text_string(&schedule), "");
    ky_text_append(out, "\n");
    ky_text_clear(&schedule);
}

static void write_service(KyText *out, const KyJob *job)
{
    const KySchedule *schedule = &job->schedule;
    append_head(out, job);
    if (schedule->at_boot && job->is_privileged)
        append_boot_order(out, job);

    ky_text_append(out, "\n[Service]\nWorkingDirectory=");
    append_escaped(out, job->folder, "%", false);
    for (size_t i = 0; i < job->variables.count; i++)
        append_word(out, "\nEnvironment=", job->variables.items[i], "%");
    ky_text_append(out, "\n");
    if (!job->set_name)
        append_own_removal(out, job);
    if (schedule->at_boot && (schedule->first_date != 0 || schedule->last_date != 0))
        append_date_check(out, job);
    append_word(out, "ExecStart=", job->program, "%");
    ky_text_append(out, " record");
    for (size_t i = 0; i < job->options.count; i++)
        append_word(out, " ", job->options.items[i], "%$");
    ky_text_append(out, "\n# A set or a command that an alert has started goes on.\n"
                        "KillMode=process\n");
    if (schedule->at_boot) {
        ky_text_printf(out, "\n[Install]\nWantedBy=%s\n",
                       ky_unit_target(KY_UNIT_SERVICE, job->is_privileged));
    }
}

static void append_range(KyText *out, int32_t first, int32_t last)
{
    ky_text_printf(out, "%02d", first);
    if (last != first)
        ky_text_printf(out, "..%02d", last);
}

/* The dates whose year, month and day each lie between those of the two; with 0, every date. */
static void append_calendar(KyText *out, const KySchedule *schedule, int32_t first, int32_t last)
{
    ky_text_append(out, "OnCalendar=");
    for (int day = 0; schedule->days != KY_EVERY_DAY && day < KY_DAY_COUNT; day++) {
        if (schedule->days >> day & 1)
            ky_text_printf(out, "%.3s%s", ky_day_names[day],
                           schedule->days >> (day + 1) ? "," : " ");
    }
    if (first == 0)
        ky_text_append(out, "*-*-*");
    for (int32_t unit = YEAR; first != 0 && unit > 0; unit /= MONTH) {
        append_range(out, first / unit, last / unit);
        ky_text_append(out, unit > 1 ? "-" : "");
        first %= unit;
        last %= unit;
    }
    ky_text_printf(out, " %s\n", ky_format_time_of_day(schedule->second_of_day).text);
}

/* A timer has no first or last date, so the span is cut into parts of months, whole months and
 * whole years. Here every month has 31 days, which systemd allows. */
static void append_calendars(KyText *out, const KySchedule *schedule, int32_t first, int32_t last)
{
    while (first <= last) {
        const int32_t year = first / YEAR * YEAR;
        const int32_t last_whole_year = (last - DECEMBER_LAST) / YEAR * YEAR + DECEMBER_LAST;
        const int32_t last_whole_month = (last - 31) / MONTH * MONTH + 31;
        int32_t end = KY_MIN(last, first / MONTH * MONTH + 31);
        if (first == year + JANUARY_FIRST && last_whole_year > first)
            end = last_whole_year;
        else if (first % MONTH == 1 && last_whole_month > first)
            end = KY_MIN(last_whole_month, year + DECEMBER_LAST);
        append_calendar(out, schedule, first, end);
        first = end % YEAR == DECEMBER_LAST ? (end / YEAR + 1) * YEAR + JANUARY_FIRST
                                            : (end / MONTH + 1) * MONTH + 1;
    }
}

static void write_timer(KyText *out, const KyJob *job)
{
    const KySchedule *schedule = &job->schedule;
    append_head(out, job);
    ky_text_append(out, "\n[Timer]\n");
    if (schedule->first_date == 0 && schedule->last_date == 0) {
        append_calendar(out, schedule, 0, 0);
    } else {
        append_calendars(out, schedule, schedule->first_date ? schedule->first_date : ky_today(),
                         schedule->last_date ? schedule->last_date : LAST_DATE);
    }
    ky_text_printf(out, "AccuracySec=1s\n\n[Install]\nWantedBy=%s\n",
                   ky_unit_target(KY_UNIT_TIMER, job->is_privileged));
}

static bool check_paths(const KyJob *job, KyError *error)
{
    if (!is_plain(job->program) || strpbrk(job->program, "\"'\\")) {
        ky_error_set(error, KY_ERROR_UNSUPPORTED,
                     "systemd runs no program with a quote, a backslash or a control character in "
                     "its path; move %s",
                     job->program);
        return false;
    }
    const char *fault = NULL;
    if (!is_plain(job->folder) || strchr(" \\", job->folder[strlen(job->folder) - 1]))
        fault = job->folder;
    for (size_t i = 0; !fault && i < job->variables.count; i++)
        fault = is_plain(job->variables.items[i]) ? NULL : job->variables.items[i];
    if (fault) {
        ky_error_set(error, KY_ERROR_UNSUPPORTED,
                     "a unit cannot name '%s', which has a control character or a stray byte, or "
                     "ends in a space or a backslash",
                     fault);
    }
    return !fault;
}

bool ky_units_write(KyText texts[KY_UNIT_COUNT], const KyJob *job, KyError *error)
{
    if (!check_paths(job, error))
        return false;
    write_service(&texts[KY_UNIT_SERVICE], job);
    if (job->schedule.days != 0)
        write_timer(&texts[KY_UNIT_TIMER], job);
    return true;
}
