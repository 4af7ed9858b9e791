/* What the codecs of the kernel's records share, private to this folder. */
#pragma once

#include "base/utf.h"
#include "event/codec.h"
#include "event/kernel_ids.h"

typedef struct {
    KyReader bytes;
    KyArena *scratch;
    uint8_t pointer_bytes;
    uint16_t version;
    int hook;
} KyKernelPayload;

static inline KyKernelPayload ky_kernel_payload(const KyRecord *record, KyArena *scratch)
{
    return (KyKernelPayload){.bytes = {record->payload, record->payload_bytes},
                             .scratch = scratch,
                             .pointer_bytes = record->pointer_bytes == 4 ? 4 : 8,
                             .version = record->version,
                             .hook = ky_kernel_hook_of(record)};
}

static inline uint64_t ky_payload_pointer(KyKernelPayload *payload)
{
    return ky_read_pointer(&payload->bytes, payload->pointer_bytes);
}

static inline const char *ky_payload_wide(KyKernelPayload *payload)
{
    return ky_read_utf16(&payload->bytes, payload->scratch);
}

static inline void ky_set_hook(KyRecord *record, unsigned hook, uint16_t version)
{
    record->group = (uint8_t)(hook >> 8);
    record->opcode = (uint8_t)hook;
    record->version = version;
}

/* A kernel record with ids gets a system header in a file, and one without a perfinfo header. */
static inline void ky_set_ids(KyRecord *record, uint32_t pid, uint32_t tid)
{
    record->pid = pid;
    record->tid = tid;
}

static inline bool ky_is_io_type(KyEventType type)
{
    return type >= KY_EVENT_DISK_ISSUE && type <= KY_EVENT_NETWORK;
}

KyEventType ky_io_event_type(int hook, uint16_t version);
void ky_io_event_read(KyKernelPayload *payload, const KyRecord *record, KyEvent *event);
void ky_io_event_write(KyWriter *out, KyRecord *record, const KyEvent *event);

KyEventType ky_machine_event_type(int hook, const KyRecord *record);
bool ky_interrupt_read(const KyRecord *record, KyInterrupt *interrupt);
void ky_machine_event_read(KyKernelPayload *payload, const KyRecord *record, KyEvent *event);
void ky_machine_event_write(KyWriter *out, KyRecord *record, const KyEvent *event);

bool ky_config_has_facts(const KyRecord *record);
void ky_config_facts_read(const KyRecord *record, KyArena *scratch, KyConfigFacts *config);
