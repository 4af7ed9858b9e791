#include "base/bytes.h"
#include "event/clr_ids.h"
#include "event/codec.h"
#include "event/kernel_ids.h"
#include "event/rewriting.h"

static const KyGuid clr_runtime = KY_GUID(0xe13c0d23, 0xccbc, 0x4e12, 0x931b, 0xd9cc2eee27e4);
static const KyGuid clr_rundown = KY_GUID(0xa669021c, 0xc450, 0x4609, 0xa035, 0x5af59af4df18);
static const KyGuid counter_log = KY_GUID(0x933f3bb3, 0x943e, 0x490d, 0x9ced, 0x3cbb14c14479);

enum { GROUP_SESSION = 0x00, GROUP_CONFIG = 0x0B };
enum { HOOK_KERNEL_BASE = 0x1421, HOOK_HYPERCALL_PAGE = 0x1422 };

KyClrProvider ky_clr_provider_of(const KyRecord *record)
{
    return record->kind != KY_RECORD_EVENT           ? KY_CLR_NONE
           : ky_record_is_from(record, &clr_runtime) ? KY_CLR_RUNTIME
           : ky_record_is_from(record, &clr_rundown) ? KY_CLR_RUNDOWN
                                                     : KY_CLR_NONE;
}

/* Methods, their maps to IL, modules and assemblies. The ids between mark progress. */
static bool names_code(uint16_t id)
{
    return (id >= 136 && id <= 144) || (id >= 149 && id <= 156) || id == 190;
}

static KyRecordRole role_of_unknown(const KyRecord *record)
{
    const int hook = ky_kernel_hook_of(record);
    if (hook == 0)
        return KY_ROLE_LOGFILE;
    if (hook > 0) {
        return hook >> 8 == GROUP_SESSION || hook >> 8 == GROUP_CONFIG ||
                       hook == HOOK_KERNEL_BASE || hook == HOOK_HYPERCALL_PAGE
                   ? KY_ROLE_DESCRIPTION
                   : KY_ROLE_TIMED;
    }
    const KyMergeClass merge_class = ky_merge_class_of(record);
    if (merge_class == KY_MERGE_CLASS_MACHINE || merge_class == KY_MERGE_CLASS_SCHEMA ||
        (record->kind == KY_RECORD_EVENT && record->id == KY_MANIFEST_EVENT_ID))
        return KY_ROLE_DESCRIPTION;
    return ky_record_is_from(record, &counter_log) ? KY_ROLE_COUNTER_LOG : KY_ROLE_TIMED;
}

KyRecordRole ky_record_role(const KyRecord *record)
{
    if (ky_clr_provider_of(record) != KY_CLR_NONE && names_code(record->id))
        return KY_ROLE_RUNTIME_CODE;
    switch (ky_event_type(record)) {
    case KY_EVENT_UNKNOWN:
        return role_of_unknown(record);
    case KY_EVENT_CPU_CONFIG:
    case KY_EVENT_DISK_CONFIG:
    case KY_EVENT_LOGICAL_DISK:
    case KY_EVENT_CONFIG_FACTS:
    case KY_EVENT_INTERRUPT_NAME:
    case KY_EVENT_BUILD_INFO:
    case KY_EVENT_SYSTEM_PATHS:
    case KY_EVENT_VOLUME:
    case KY_EVENT_RECORDING:
    case KY_EVENT_SUMMARY:
    case KY_EVENT_SYSTEM:
    case KY_EVENT_DISK:
    case KY_EVENT_COVERAGE:
    case KY_EVENT_NOTICE:
    case KY_EVENT_ANOMALY:
    case KY_EVENT_CODE:
        return KY_ROLE_DESCRIPTION;
    default:
        return KY_ROLE_TIMED;
    }
}

static bool read_pid_at(const KyRecord *record, size_t offset, uint32_t *pid)
{
    if (offset + sizeof *pid > record->payload_bytes)
        return false;
    KyReader bytes = ky_reader(record->payload + offset, sizeof *pid);
    *pid = ky_read_u32(&bytes);
    return true;
}

bool ky_record_image_pid(const KyRecord *record, KyArena *scratch, uint32_t *pid)
{
    const KyEventType type = ky_event_type(record);
    KyEvent event;
    switch (type) {
    case KY_EVENT_IMAGE:
        return read_pid_at(record, record->pointer_bytes == 4 ? 8 : 16, pid);
    case KY_EVENT_MAPPING:
        return read_pid_at(record, 0, pid);
    case KY_EVENT_IMAGE_ID:
    case KY_EVENT_IL_PDB_ID:
    case KY_EVENT_PDB_ID:
    case KY_EVENT_NO_PDB_ID:
    case KY_EVENT_PDB_FORMAT:
        if (ky_event_decode(record, scratch, &event) != type)
            return false;
        *pid = type == KY_EVENT_IMAGE_ID     ? event.image_id.pid
               : type == KY_EVENT_PDB_FORMAT ? event.pdb_format.pid
                                             : event.pdb_id.pid;
        return true;
    default:
        return false;
    }
}

KyRecord ky_record_with_stack_key(const KyRecord *record, uint64_t key, KyPayload *room)
{
    enum { OWNER_BYTES = 16 };
    const size_t offset = ky_event_type(record) == KY_EVENT_STACK_KEY_USE ? OWNER_BYTES : 0;
    memcpy(room->bytes, record->payload, record->payload_bytes);
    memcpy(room->bytes + offset, &key, record->pointer_bytes == 4 ? 4 : 8);
    KyRecord changed = *record;
    changed.payload = room->bytes;
    return changed;
}
