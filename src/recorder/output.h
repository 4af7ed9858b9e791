/* Where a recording's records end up: a file, a series of files, or memory. Embed KyOutput as the
 * first member. One thread uses an output at a time, and none reads a clock.
 */
#pragma once

#include "recorder/trace_file.h"

typedef struct KyOutput KyOutput;

struct KyOutput {
    KySink sink;

    /* It has had every record before that time. A failure shows as its stop reason. */
    void (*flush)(KyOutput *output, int64_t reached_ticks);

    /* This and closing add the warnings of its own that have arisen since the last call. */
    KyTraceFileStatus (*status)(KyOutput *output, KyStrings *notices);

    /* Optional. It will be closed at about that time. */
    void (*expect_end)(KyOutput *output, int64_t end_ticks);

    /* Only of a single file: the most that it would have if it were closed soon. */
    uint64_t (*final_bytes)(KyOutput *output);

    /* Frees the output. A reason of its own comes before the one given. */
    bool (*close)(KyOutput *output, int64_t stop_ticks, KyStopReason reason,
                  KyTraceFileStatus *status, KyStrings *notices, KyError *error);
};

/* One file each. The limit replaces the set's; 0 is none. */
KyOutput *ky_etl_output_open(const KyTraceFileOptions *options, uint64_t max_bytes, KyError *error);

/* Closes a file that was saved from memory. One that failed is removed, since it has only the
 * oldest events and memory still has them all. */
bool ky_output_close_saved(KyOutput *output, const char *path, int64_t stop_ticks,
                           KyStopReason reason, KyTraceFileStatus *status, KyStrings *notices,
                           KyError *error);

/* PDH-CSV or TSV, by the set's format. Its columns are the set's counters, or all if it names none,
 * as they are at its first reading. */
KyOutput *ky_csv_output_open(const KyTraceFileOptions *options, uint64_t max_bytes, KyError *error);

/* Compresses a closed trace, and corrects its size. A failure is only a warning. */
void ky_compress_closed(const char *path, KyTraceFileStatus *status, KyStrings *notices);
