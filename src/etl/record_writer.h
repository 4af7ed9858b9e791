/* Lays a record out as it lies in an ETL buffer. */
#pragma once

#include "base/bytes.h"
#include "event/record.h"

/* Without the padding that follows it. */
size_t ky_etl_record_bytes(const KyRecord *record);

/* Writes a record of that size with the given time, and pads it to a multiple of 8. */
void ky_etl_write_record(KyWriter *buffer, const KyRecord *record, size_t bytes,
                         int64_t time_ticks);
