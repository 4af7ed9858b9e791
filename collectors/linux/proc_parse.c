#include "collectors/linux/proc_parse.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

/* The fields of a stat file, numbered as in proc(5). */
enum {
    PARENT = 4,
    FLAGS = 9,
    MINOR_FAULTS = 10,
    MAJOR_FAULTS = 12,
    USER_TIME = 14,
    KERNEL_TIME = 15,
    PRIORITY = 18,
    NICE = 19,
    THREADS = 20,
    START_TIME = 22,
    VIRTUAL_BYTES = 23,
    RESIDENT_PAGES = 24,
    CORE = 39,
    EXIT_CODE = 52,
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

size_t ky_scan_numbers(const char *text, uint64_t *numbers, size_t max_count)
{
    size_t count = 0;
    while (count < max_count) {
        while (*text == ' ' || *text == '\t')
            text++;
        const bool is_negative = *text == '-';
        text += is_negative;
        if (!is_digit(*text))
            break;
        uint64_t number = 0;
        while (is_digit(*text))
            number = number * 10 + (uint64_t)(*text++ - '0');
        numbers[count++] = is_negative ? 0 - number : number;
    }
    return count;
}

double ky_scan_number(const char *text)
{
    uint64_t number;
    if (!text || ky_scan_numbers(text, &number, 1) < 1)
        return NAN;
    return text[strspn(text, " \t")] == '-' ? -(double)(0 - number) : (double)number;
}

double ky_scan_after(const char *line, const char *key)
{
    const char *found = line ? memmem(line, strcspn(line, "\n"), key, strlen(key)) : NULL;
    return ky_scan_number(found ? found + strlen(key) : NULL);
}

const char *ky_scan_word(const char **at, KyText *word)
{
    const char *text = *at + strspn(*at, " \t");
    ky_text_reset(word);
    while (!strchr(" \t\n", *text)) {
        char c = *text++;
        if (c == '\\' && strspn(text, "01234567") >= 3) {
            c = (char)((text[0] - '0') << 6 | (text[1] - '0') << 3 | (text[2] - '0'));
            text += 3;
        }
        ky_text_append_bytes(word, &c, 1);
    }
    *at = text;
    return ky_text_string(word);
}

const char *ky_find_line(const char *text, const char *prefix)
{
    while (text && !ky_has_prefix(text, prefix))
        text = ky_next_line(text);
    return text;
}

const char *ky_next_line(const char *text)
{
    const char *end = strchr(text, '\n');
    return end && end[1] ? end + 1 : NULL;
}

bool ky_find_number(const char *text, const char *key, uint64_t *number)
{
    const size_t length = strlen(key);
    for (const char *line = text; line; line = ky_next_line(line)) {
        if (strncmp(line, key, length) == 0 && (line[length] == ':' || line[length] == ' '))
            return ky_scan_numbers(line + length + 1, number, 1) == 1;
    }
    return false;
}

bool ky_task_stat_parse(const char *text, KyTaskStat *stat)
{
    /* A name can hold anything, brackets and newlines too, but no later field holds a bracket. */
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    if (!open || !close || close < open || close[1] != ' ' || close[2] == '\0')
        return false;
    uint64_t fields[EXIT_CODE + 1] = {[CORE] = UINT64_MAX};
    if (PARENT + ky_scan_numbers(close + 3, fields + PARENT, EXIT_CODE + 1 - PARENT) <= START_TIME)
        return false;

    const uint64_t step_ticks = KY_PROC_STEP_NS * KY_FILETIME_PER_SECOND / KY_NS_PER_SECOND;
    *stat = (KyTaskStat){.state = close[2],
                         .parent_pid = (uint32_t)fields[PARENT],
                         .flags = (uint32_t)fields[FLAGS],
                         .thread_count = (uint32_t)fields[THREADS],
                         .priority = (int32_t)fields[PRIORITY],
                         .nice = (int32_t)fields[NICE],
                         .core = (int32_t)fields[CORE],
                         .exit_code = (int32_t)fields[EXIT_CODE],
                         .start_ticks = (int64_t)(fields[START_TIME] * step_ticks),
                         .user_ns = fields[USER_TIME] * KY_PROC_STEP_NS,
                         .kernel_ns = fields[KERNEL_TIME] * KY_PROC_STEP_NS,
                         .fault_count = fields[MINOR_FAULTS] + fields[MAJOR_FAULTS],
                         .major_fault_count = fields[MAJOR_FAULTS],
                         .virtual_bytes = fields[VIRTUAL_BYTES],
                         .resident_page_count = fields[RESIDENT_PAGES]};
    memcpy(stat->name, open + 1, KY_MIN((size_t)(close - open - 1), sizeof stat->name - 1));
    return true;
}
