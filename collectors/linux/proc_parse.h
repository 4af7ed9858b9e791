/* Parsers for the text in proc. They make no OS calls and ignore the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

/* The step in which proc counts time (USER_HZ is 100). */
#define KY_PROC_STEP_NS INT64_C(10000000)

enum { KY_TASK_FLAG_KERNEL_THREAD = 0x00200000 };

/* Kernel threads have names of up to 63 bytes, and others of up to 15. */
enum { KY_TASK_NAME_BYTES = 64 };

typedef struct {
    char name[KY_TASK_NAME_BYTES];
    char state;
    uint32_t parent_pid, flags, thread_count;
    int32_t priority, nice; /* priority is 20 + nice, or negative for a real-time task */
    int32_t core;           /* where it ran last; -1 if the line does not say */
    int32_t exit_code;      /* a zombie's status, as from wait(); 0 if we may not see it */
    int64_t start_ticks;    /* on the scale of ky_now_ticks(), rounded down to a step */
    uint64_t user_ns, kernel_ns;
    uint64_t fault_count; /* minor and major */
    uint64_t major_fault_count;
    uint64_t virtual_bytes, resident_page_count;
} KyTaskStat;

/* Takes /proc/PID/stat or a thread's. On failure the result is untouched. */
bool ky_task_stat_parse(const char *text, KyTaskStat *stat);

/* Reads decimal numbers between blanks, up to anything else, and returns how many there were.
 * A negative one is stored in two's complement. */
size_t ky_scan_numbers(const char *text, uint64_t *numbers, size_t max_count);

/* The integer after any blanks, or NaN. Accepts NULL. */
double ky_scan_number(const char *text);

/* The integer that follows a key, such as " total=", within one line. Otherwise as above. */
double ky_scan_after(const char *line, const char *key);

/* Moves past the line's next word and returns it, or "" at the line's end. The kernel's octal
 * escapes, as in mount points, are undone. */
const char *ky_scan_word(const char **at, KyText *word);

/* The first line that starts so, or NULL. Accepts NULL text. */
const char *ky_find_line(const char *text, const char *prefix);

/* The start of the following line, or NULL if there is none. */
const char *ky_next_line(const char *text);

/* Finds the line "KEY NUMBER" or "KEY: NUMBER". Accepts NULL text. */
bool ky_find_number(const char *text, const char *key, uint64_t *number);
