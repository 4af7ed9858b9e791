/* Lays out small ETL files byte by byte, in shapes that Kymo's writer never makes. */
#pragma once

#include "base/bytes.h"

enum { KY_TEST_BUFFER_BYTES = 1024 };

/* Where things lie in such a file. */
enum { KY_TEST_BUFFER_USED_AT = 0x30, KY_TEST_LOGFILE_AT = 72 + 32 };

typedef struct {
    uint8_t data[16 * KY_TEST_BUFFER_BYTES];
    KyWriter out;
    size_t buffer_start;
} KyTestEtl;

/* Writes the first buffer. The clock has 1000 ticks a second from 0, and the trace lasts 60 s.
 * A buffer count of 0 makes it a file that was never closed. */
void ky_test_etl_begin(KyTestEtl *etl, uint32_t mode, uint32_t buffer_count);

/* Between these two, write records to etl->out. */
void ky_test_etl_open_buffer(KyTestEtl *etl, uint16_t cpu, int64_t sequence);
void ky_test_etl_close_buffer(KyTestEtl *etl);

/* Instead of closing it: stores the buffer as LZ77, all in literals. */
void ky_test_etl_compress_buffer(KyTestEtl *etl);

/* A record of 24 bytes, of no known kind, whose payload is the number. */
void ky_test_etl_record(KyTestEtl *etl, int64_t time_ticks, uint64_t number);
