/* Records a capture to a file, on a thread of its own, until a stop condition is met.
 *
 * Between starting and finishing it, any thread may call the other functions.
 */
#pragma once

#include "capture/collector.h"
#include "recorder/trace_file.h"

typedef struct KyRecorder KyRecorder;

typedef struct {
    KyTraceFileStatus file;
    int64_t elapsed_ns;
    int64_t duration_ns; /* with any extensions; 0 for no limit */
    bool has_ended;      /* the file is closed, so finishing will not block */
} KyRecorderStatus;

/* Takes the collectors, also on failure. Returns once what already runs has been described, so a
 * program started afterwards is seen from its beginning. The bell, which may be NULL, rings at
 * the end. */
KyRecorder *ky_recorder_start_take(const KyTraceFileOptions *options,
                                   KyCollector *const *collectors, size_t collector_count,
                                   KyBell *ended, KyError *error);

KyRecorderStatus ky_recorder_status(KyRecorder *recorder);

/* Does nothing if there is no duration, or if the recording is already stopping. */
void ky_recorder_extend(KyRecorder *recorder, int64_t extra_ns);

/* Does not wait. The first reason stands. */
void ky_recorder_stop(KyRecorder *recorder, KyStopReason reason);

/* Waits for the end, fills in the last status and frees the recorder. After a failure the file
 * is still there, with what could be written. */
bool ky_recorder_finish(KyRecorder *recorder, KyRecorderStatus *status, KyError *error);
