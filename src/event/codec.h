/* The parts of event.h, private to this folder. */
#pragma once

#include "base/bytes.h"
#include "event/event.h"
#include "event/kernel_classes.h"

static inline bool ky_record_is_from(const KyRecord *record, const KyGuid *provider)
{
    return memcmp(&record->provider, provider, sizeof *provider) == 0;
}

/* Of the events in which an EventSource sends its manifest. */
enum { KY_MANIFEST_EVENT_ID = 0xFFFE };

/* -1 if it is not the kernel's, whose events may also come under a classic header. */
static inline int ky_kernel_hook_of(const KyRecord *record)
{
    const int group = record->kind == KY_RECORD_KERNEL    ? record->group
                      : record->kind == KY_RECORD_CLASSIC ? ky_kernel_group_of(&record->provider)
                                                          : -1;
    return group < 0 ? -1 : group << 8 | record->opcode;
}

KyEventType ky_kernel_event_type(const KyRecord *record);

/* Of any record but a KY_RECORD_EVENT. Unlike the other decoders, it finds the type itself. */
KyEventType ky_kernel_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event);
bool ky_kernel_event_emit(KySink *sink, const KyEvent *event);

/* A process's user. Returns its SID, which is empty if it has none. */
KyReader ky_read_user(KyReader *bytes, uint8_t pointer_bytes);

typedef enum {
    KY_MERGE_CLASS_NONE,
    KY_MERGE_CLASS_IMAGE,
    KY_MERGE_CLASS_MACHINE,
    KY_MERGE_CLASS_SCHEMA,
} KyMergeClass;

KyMergeClass ky_merge_class_of(const KyRecord *record);
KyEventType ky_merge_event_type(const KyRecord *record);
bool ky_merge_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event);
bool ky_merge_event_emit(KySink *sink, const KyEvent *event);

KyEventType ky_clr_event_type(const KyRecord *record);
bool ky_clr_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event);

KyEventType ky_kymo_event_type(const KyRecord *record);
bool ky_kymo_event_decode(const KyRecord *record, KyArena *scratch, KyEvent *event);
bool ky_kymo_event_emit(KySink *sink, const KyEvent *event);
