/* The bytes of a trace: a file, or the one .etl file in a zip. Private to this folder. */
#pragma once

#include "base/cancel.h"
#include "base/file.h"

typedef struct {
    KyFile *file;
    uint8_t *unzipped; /* a zip cannot be read by position, so its trace is held here */
    uint64_t size_bytes, stored_bytes;
} KyEtlInput;

/* The input must be closed even if this fails. */
bool ky_etl_input_open(KyEtlInput *input, const char *path, const KyCancel *cancel, KyError *error);
void ky_etl_input_close(KyEtlInput *input);

/* What lies beyond the end reads as zeros. */
bool ky_etl_input_read(const KyEtlInput *input, uint64_t offset, void *data, size_t bytes,
                       KyError *error);

/* Fails if the file on disk would grow far more than real traces do, as a zip bomb would. */
bool ky_etl_input_may_expand(const KyEtlInput *input, uint64_t expanded_bytes, KyError *error);
