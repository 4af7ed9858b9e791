/* A file's logfile header, and where its buffers lie. Private to this folder. */
#pragma once

#include "base/arena.h"
#include "etl/input.h"
#include "etl/reader.h"

typedef struct {
    uint64_t offset; /* of its header */
    int64_t sequence;
    uint32_t stored_bytes;  /* after the header, and present in the file */
    uint32_t content_bytes; /* of its records, if it is whole */
    uint16_t cpu, type;
    bool is_compressed, is_cut;
} KyEtlBuffer;

typedef struct {
    KyLogfile logfile;
    KyEtlDamage damage;
    KY_ARRAY(KyEtlBuffer) buffers; /* in the file's order */
    KyArena names;
} KyEtlIndex;

/* Fills a zeroed index, which must be cleared even if this fails. */
bool ky_etl_index_read(KyEtlIndex *index, const KyEtlInput *input, KyError *error);
void ky_etl_index_clear(KyEtlIndex *index);
