/* What a program that rewrites traces must know of records, whether or not they decode. */
#pragma once

#include "base/arena.h"
#include "event/kymo_events.h"
#include "event/record.h"

typedef enum {
    KY_ROLE_TIMED,        /* it tells of its own moment */
    KY_ROLE_LOGFILE,      /* the file's header */
    KY_ROLE_DESCRIPTION,  /* of the machine, the recording or a provider; true at any time */
    KY_ROLE_RUNTIME_CODE, /* the CLR's methods and modules, in the process of its header */
    KY_ROLE_COUNTER_LOG,  /* of a .blg file, and stamped in local time */
} KyRecordRole;

KyRecordRole ky_record_role(const KyRecord *record);

/* The process of an image's record, or of one that identifies the image. It is cheap enough to ask
 * of every record, and may reset the arena. */
bool ky_record_image_pid(const KyRecord *record, KyArena *scratch, uint32_t *pid);

/* Of what it says, whenever and wherever it says it. */
uint64_t ky_record_content_hash(const KyRecord *record);

/* Each copy is one block with its texts, which the caller frees. */
KyCounterSeries *ky_counter_series_copy(const KyCounterSeries *series);
KyTask *ky_task_copy(const KyTask *task);

/* A poll does not tell when a thread ran, so a span that has only a part of it gets its share. */
uint64_t ky_task_time_share_ns(uint64_t cpu_ns, int64_t part_ticks, int64_t whole_ticks);

/* Room for any record's payload. */
typedef struct {
    uint8_t bytes[UINT16_MAX];
} KyPayload;

/* Gives a stack key's use or definition, which must decode, another key. */
KyRecord ky_record_with_stack_key(const KyRecord *record, uint64_t key, KyPayload *room);

/* The same for a record that has a file key. Its payload may be in `room` already. */
KyRecord ky_record_with_file_key(const KyRecord *record, uint64_t key, KyPayload *room);

/* Copies a record field by field, if its layout is on the list of those that hold nothing private.
 * Reserved fields and network addresses become zeros, modules' paths become file names and other
 * files' are emptied, and extended data and any bytes past the layout are left behind. */
bool ky_record_vet(const KyRecord *record, KyRecord *vetted, KyPayload *room);
