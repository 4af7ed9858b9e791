#include "collectors/linux/proc_parse.h"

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
    uint64_t fields[EXIT_CODE + 1] = {0};
    if (PARENT + ky_scan_numbers(close + 3, fields + PARENT, EXIT_CODE + 1 - PARENT) <= START_TIME)
        return false;

    const uint64_t step_ticks = KY_PROC_STEP_NS * KY_FILETIME_PER_SECOND / KY_NS_PER_SECOND;
    *stat = (KyTaskStat){.state = close[2],
                         .parent_pid = (uint32_t)fields[PARENT],
                         .flags = (uint32_t)fields[FLAGS],
                         .thread_count = (uint32_t)fields[THREADS],
                         .priority = (int32_t)fields[PRIORITY],
                         .nice = (int32_t)fields[NICE],
                         .exit_code = (int32_t)fields[EXIT_CODE],
                         .start_ticks = (int64_t)(fields[START_TIME] * step_ticks),
                         .user_ns = fields[USER_TIME] * KY_PROC_STEP_NS,
                         .kernel_ns = fields[KERNEL_TIME] * KY_PROC_STEP_NS,
                         .fault_count = fields[MINOR_FAULTS] + fields[MAJOR_FAULTS]};
    memcpy(stat->name, open + 1, KY_MIN((size_t)(close - open - 1), sizeof stat->name - 1));
    return true;
}
