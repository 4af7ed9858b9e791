/* Turns perf's records into events. It asks the OS for nothing but files.
 *
 * Each record is shown to it twice: on arrival, in any order, and later in time order. The look
 * ahead catches command lines and mapped files while they exist. In a PID namespace it also learns
 * the local id of a thread that a tracepoint names by its global one, which shows only in a record
 * that the thread makes when it next runs.
 */
#pragma once

#include "collectors/events.h"
#include "collectors/linux/guarded.h"
#include "collectors/linux/perf_record.h"
#include "collectors/linux/probes.h"
#include "collectors/linux/procfs.h"
#include "collectors/linux/tracepoints.h"

typedef struct KyPerfTranslator KyPerfTranslator;

typedef enum {
    KY_PERF_COMMANDS_MISSED,
    KY_PERF_LATE_RECORDS,
    KY_PERF_THROTTLES,
    KY_PERF_THREADS_FOUND_LATE,
    KY_PERF_PRIVILEGED_PROGRAMS,
    KY_PERF_SUSPENDS,
    KY_PERF_BUFFERS_FULL_AT_END,
    KY_PERF_FILES_UNNAMED,
    KY_PERF_ENDS_UNKNOWN,
    KY_PERF_COMPLETIONS_MISSED,
    KY_PERF_ANOMALY_COUNT,
} KyPerfAnomaly;

/* All of these must outlive the translator. */
typedef struct {
    const KyEventRequest *request;
    const KyEventAccess *access;
    const KyTracepoints *tracepoints; /* NULL if there are none */
    const KyIds *cpus;
    KyProcfs *procfs;
    bool has_stack_copies;
    const KyProbes *probes; /* optional */
    uint32_t own_pid, helper_pid;
    KyHelperLink *helper; /* optional */
} KyPerfTranslatorOptions;

KyPerfTranslator *ky_perf_translator_new(const KyPerfTranslatorOptions *options);
void ky_perf_translator_free(KyPerfTranslator *translator); /* accepts NULL */

/* Says what is being recorded and describes what exists. All later events go to this sink. */
void ky_perf_translator_begin(KyPerfTranslator *translator, KySink *sink, int64_t start_ticks);

/* Whether the other records need the look ahead too, or only lifetimes. */
bool ky_perf_translator_looks_at_all(const KyPerfTranslator *translator);
void ky_perf_translator_look_ahead(KyPerfTranslator *translator, const KyPerfRecord *record,
                                   uint16_t cpu);

/* Where only switches have global ids, the others are spared the look ahead. If a record that is
 * about to be added lacks one, show those that follow it in its buffer, until that returns true. */
bool ky_perf_translator_lacks_id(KyPerfTranslator *translator, const KyPerfRecord *record,
                                 uint16_t cpu);
bool ky_perf_translator_look_on(KyPerfTranslator *translator, const KyPerfRecord *record,
                                uint16_t cpu);

/* As ky_process_watch_read(). */
uint64_t ky_perf_translator_read_commands(KyPerfTranslator *translator);

/* Never lets time run backwards. */
void ky_perf_translator_add(KyPerfTranslator *translator, const KyPerfRecord *record, uint16_t cpu,
                            int64_t time_ticks);
void ky_perf_translator_add_loss(KyPerfTranslator *translator, KyLoss loss, uint16_t cpu,
                                 int64_t time_ticks);

void ky_perf_translator_tell(KyPerfTranslator *translator, const char *notice);
void ky_perf_translator_count(KyPerfTranslator *translator, KyPerfAnomaly anomaly);

/* After the last record, tells where threads still wait, and of a profile that found nothing. */
void ky_perf_translator_finish(KyPerfTranslator *translator);

/* Ends a step: reports anomalies and promises the sink that all before this time has been sent. */
void ky_perf_translator_advance(KyPerfTranslator *translator, int64_t time_ticks);
