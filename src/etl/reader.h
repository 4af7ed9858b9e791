/* Reads an ETL file, or a zip that holds one, as records in time order.
 *
 * It holds one buffer, or part of one, for each processor and merges them. Records of equal time on
 * one processor keep their order. Only a file whose header is unreadable is refused: past that,
 * whatever is whole is delivered and the rest is counted. One thread uses a reader at a time.
 */
#pragma once

#include "base/cancel.h"
#include "base/clock.h"
#include "event/kernel_events.h"

/* What the file says of itself, and what its buffers show. */
typedef struct {
    KyClock clock;        /* its origin is the trace's start */
    int64_t end_filetime; /* 0 if the file was never closed */
    int64_t boot_filetime;
    int32_t bias_minutes; /* UTC minus local time */
    KyWindowsVersion windows_version;
    KyShortText os_version;
    const char *logger_name;
    uint32_t mode, clock_type;
    uint32_t processor_count, pointer_bytes, buffer_bytes, megahertz;
    uint32_t events_lost, buffers_lost, buffers_written;
    uint64_t buffer_count, compressed_buffer_count; /* found, with the first */
} KyLogfile;

typedef struct {
    bool is_cut;
    uint64_t missing_buffer_count; /* which the header promises and the file lacks */
    uint64_t damaged_buffer_count;
    uint64_t damaged_record_count; /* a stretch of unreadable bytes counts once */
    uint64_t unread_bytes;         /* skipped as damaged, or left of a record that was cut */
} KyEtlDamage;

typedef enum { KY_READ_RECORD, KY_READ_END, KY_READ_FAILED } KyReadResult;

typedef struct KyEtlReader KyEtlReader;

/* `cancel`, which may be NULL, is for unzipping. */
KyEtlReader *ky_etl_reader_open(const char *path, const KyCancel *cancel, KyError *error);
void ky_etl_reader_close(KyEtlReader *reader); /* accepts NULL */

const KyLogfile *ky_etl_reader_logfile(const KyEtlReader *reader);

/* The record is valid until the next call. Only the system's failure to read makes this fail. */
KyReadResult ky_etl_reader_next(KyEtlReader *reader, const KyRecord **record, KyError *error);

/* From 0 to 1. */
double ky_etl_reader_progress(const KyEtlReader *reader);

/* So far: it is final after KY_READ_END. */
const KyEtlDamage *ky_etl_reader_damage(const KyEtlReader *reader);
