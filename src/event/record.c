#include "event/record.h"

#include <string.h>

#include "base/bytes.h"

/* Kernel records are nearly all there is, so they leave out the provider's part. */
#define COMMON_BYTES offsetof(KyRecord, payload)
#define PROVIDER_START offsetof(KyRecord, provider)
#define PROVIDER_BYTES (offsetof(KyRecord, extended) - PROVIDER_START)

size_t ky_record_packed_bytes(const KyRecord *record)
{
    size_t bytes = COMMON_BYTES + record->payload_bytes;
    if (record->kind != KY_RECORD_KERNEL)
        bytes += PROVIDER_BYTES + record->extended_bytes;
    return ky_align8(bytes);
}

void ky_record_pack(const KyRecord *record, void *packed)
{
    uint8_t *at = (uint8_t *)memcpy(packed, record, COMMON_BYTES) + COMMON_BYTES;
    if (record->kind != KY_RECORD_KERNEL) {
        memcpy(at, (const uint8_t *)record + PROVIDER_START, PROVIDER_BYTES);
        if (record->extended_bytes > 0)
            memcpy(at + PROVIDER_BYTES, record->extended, record->extended_bytes);
        at += PROVIDER_BYTES + record->extended_bytes;
    }
    if (record->payload_bytes > 0)
        memcpy(at, record->payload, record->payload_bytes);
}

size_t ky_record_unpack(const void *packed, KyRecord *record)
{
    const uint8_t *at = packed;
    *record = (KyRecord){0};
    memcpy(record, at, COMMON_BYTES);
    at += COMMON_BYTES;
    if (record->kind != KY_RECORD_KERNEL) {
        memcpy((uint8_t *)record + PROVIDER_START, at, PROVIDER_BYTES);
        record->extended = at + PROVIDER_BYTES;
        at += PROVIDER_BYTES + record->extended_bytes;
    }
    record->payload = at;
    return ky_record_packed_bytes(record);
}

int64_t ky_record_packed_ticks(const void *packed)
{
    int64_t ticks;
    memcpy(&ticks, (const uint8_t *)packed + offsetof(KyRecord, time_ticks), sizeof ticks);
    return ticks;
}
