#include "collectors/windows/etw_session.h"

#include <string.h>

#include "base/text.h"
#include "collectors/windows/etw_providers.h"
#include "collectors/windows/sample_watch.h"
#include "event/kernel_classes.h"

#define ELEVATE "Elevate: run Kymo as administrator, or use --elevate or Get Rights."

/* Enabling it makes the kernel name every open file. */
#define KERNEL_RUNDOWN KY_GUID(0x3b9c9951, 0x3480, 0x4220, 0x9377, 0x9c8e5184f5cd)
enum { FILE_NAME_KEYWORD = 0x10 };

void ky_etw_explain(KyError *error, ULONG code)
{
    if (code == ERROR_ACCESS_DENIED) {
        ky_error_set(error, KY_ERROR_DENIED, "access to ETW is denied. " ELEVATE);
    } else if (code == ERROR_NO_SYSTEM_RESOURCES) {
        ky_error_set(error, KY_ERROR_LIMIT,
                     "ETW has no logger free. 'logman query -ets' lists those that run, and "
                     "'logman stop NAME -ets' ends one.");
    } else if (code == ERROR_DISK_FULL) {
        ky_error_set(error, KY_ERROR_NO_SPACE,
                     "ETW needs 200 MB of the disk free, besides any size limit.");
    } else {
        ky_error_set_windows(error, code, "ETW failed");
        ky_error_append(error, ". In a container it has no system logger.");
    }
}

static void add_fault(KyStrings *notices, ULONG code, const char *consequence)
{
    KyError error;
    ky_error_set_windows(&error, code, "%s", consequence);
    KY_ARRAY_PUSH(notices, ky_strdup_printf("%s.", error.message));
}

/* The name is ours alone, so a logger that has it is an orphan. */
static ULONG start_logger(const char *name, const KyEtwSettings *settings, TRACEHANDLE *handle)
{
    ULONG result = ky_etw_start(name, settings, handle);
    if (result == ERROR_ALREADY_EXISTS && ky_etw_stop_orphan(name))
        result = ky_etw_start(name, settings, handle);
    if (result != ERROR_SUCCESS)
        *handle = 0;
    return result;
}

static ULONG start_system_logger(KyEtwSession *session, const KyEventRequest *request,
                                 const KyEtwOutput *output)
{
    session->plan = ky_etw_plan(request, GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));

    /* Kymo describes the machine itself in its own files, and that makes stopping quicker. */
    if (!output->path)
        session->plan.flags |= EVENT_TRACE_FLAG_NO_SYSCONFIG;
    const KyEtwSettings settings = {
        .guid = ky_etw_slot_guid(&session->slot),
        .mode = EVENT_TRACE_SYSTEM_LOGGER_MODE |
                (output->path ? EVENT_TRACE_FILE_MODE_SEQUENTIAL : EVENT_TRACE_REAL_TIME_MODE),
        .flags = session->plan.flags,
        .buffer_count = session->plan.buffer_count,
        .path = output->path,
        .max_bytes = output->max_bytes};
    return start_logger(session->slot.name.text, &settings, &session->handle);
}

static void tell_frequency(const KyEtwSession *session, uint32_t wanted_hz, KyStrings *notices)
{
    const double frequency_hz = (double)KY_NS_PER_SECOND / (double)session->interval_ns;
    if (frequency_hz > wanted_hz * 0.99 && frequency_hz < wanted_hz * 1.01)
        return;
    KY_ARRAY_PUSH(notices, ky_strdup_printf(
                               "Samples come %s times a second instead of %u. Windows allows up to "
                               "8190, and has one rate for all recordings at a time.",
                               ky_format_number(frequency_hz, 0).text, (unsigned)wanted_hz));
}

/* That a query gives the GUID back is not documented. */
static void check_guid(const KyEtwSession *session, KyStrings *notices)
{
    const KyGuid guid = ky_etw_slot_guid(&session->slot);
    KyEtwStatus status;
    if (session->slot.hold.old_interval != 0 && ky_etw_find(session->slot.name.text, &status) &&
        memcmp(&status.guid, &guid, sizeof guid) != 0) {
        ky_strings_add(notices, "If Kymo is killed, it cannot put the machine's sample rate back "
                                "later. A restart does.");
    }
}

static ULONG start_sampling(KyEtwSession *session, const KyEventRequest *request,
                            const KyEtwOutput *output, KyStrings *notices)
{
    const bool has_privilege = ky_enable_profile_privilege();
    session->interval_ns =
        request->is_background
            ? ky_etw_interval_ns()
            : ky_etw_slot_hold_interval(&session->slot, KY_NS_PER_SECOND / request->frequency_hz);
    const ULONG refusal = start_system_logger(session, request, output);
    if (refusal == ERROR_SUCCESS) {
        if (!request->is_background)
            tell_frequency(session, request->frequency_hz, notices);
        check_guid(session, notices);
        return refusal;
    }

    ky_etw_slot_restore_interval(&session->slot);
    session->interval_ns = 0;
    KyEventRequest rest = *request;
    rest.frequency_hz = 0;
    const ULONG result = start_system_logger(session, &rest, output);
    if (result == ERROR_SUCCESS) {
        KyError error;
        ky_error_set_windows(&error, refusal, "The recording has no CPU samples");
        KY_ARRAY_PUSH(notices,
                      ky_strdup_printf("%s. %s", error.message,
                                       has_privilege ? ky_no_samples_causes
                                                     : "They need the privilege 'Profile system "
                                                       "performance'. " ELEVATE));
    }
    return result;
}

/* Each call replaces the whole list. */
static ULONG set_stacks(const KyEtwSession *session)
{
    const KyEtwPlan *plan = &session->plan;
    CLASSIC_EVENT_ID events[KY_ETW_MAX_STACK_HOOKS] = {0};
    for (size_t i = 0; i < plan->stack_hook_count; i++) {
        KyGuid class_guid;
        ky_kernel_class_of((uint8_t)(plan->stack_hooks[i] >> 8), &class_guid);
        events[i].EventGuid = ky_windows_guid(class_guid);
        events[i].Type = (UCHAR)plan->stack_hooks[i];
    }
    return ky_windows.TraceSetInformation(session->handle, TraceStackTracingInfo, events,
                                          (ULONG)(plan->stack_hook_count * sizeof *events));
}

static ULONG set_masks(const KyEtwSession *session)
{
    ULONG masks[KY_COUNT_OF(session->plan.extra_masks)];
    for (size_t i = 0; i < KY_COUNT_OF(masks); i++)
        masks[i] = i == 0 ? session->plan.flags : session->plan.masks.masks[i];
    return ky_windows.TraceSetInformation(session->handle, TraceSystemTraceEnableFlagsInfo, masks,
                                          sizeof masks);
}

static void start_heap_logger(KyEtwSession *session, const KyEventRequest *request,
                              KyStrings *notices)
{
    enum { HEAP_GROUP = 0x10, ALLOCATE = 0x1021, REALLOCATE = 0x1022, PIDS = 2, STACKS = 3 };
    if (request->heap_pid == 0) {
        ky_strings_add(notices, "The profile 'heap' is for one process, so the recording goes on "
                                "without it. Give --pid or a command.");
        return;
    }

    /* The whole and each item start with their length in words, and their count or kind. */
    const uint32_t word_count = request->wants_stacks ? 6 : 3;
    const uint32_t item_count = request->wants_stacks ? 2 : 1;
    const uint32_t extension[] = {word_count | item_count << 16,
                                  2 | PIDS << 16,
                                  request->heap_pid,
                                  3 | STACKS << 16,
                                  ALLOCATE,
                                  REALLOCATE};
    KyEtwSettings settings = {.mode = EVENT_TRACE_REAL_TIME_MODE,
                              .buffer_count = session->plan.buffer_count,
                              .extension = extension,
                              .extension_count = word_count};
    ky_kernel_class_of(HEAP_GROUP, &settings.guid);
    TRACEHANDLE handle;
    const ULONG result = start_logger(session->slot.heap_name.text, &settings, &handle);
    session->has_heap = result == ERROR_SUCCESS;
    if (result == ERROR_ALREADY_EXISTS)
        ky_strings_add(notices, "The heap is not traced, since another recording traces one.");
    else if (result != ERROR_SUCCESS)
        add_fault(notices, result, "The heap is not traced");
}

bool ky_etw_session_start(KyEtwSession *session, const KyEventRequest *request,
                          const KyEtwOutput *output, KyStrings *notices, KyError *error)
{
    *session = (KyEtwSession){0};
    if (!ky_etw_slot_claim(&session->slot, request->is_background)) {
        if (request->is_background)
            ky_error_set(error, KY_ERROR_LIMIT,
                         "other windows of Kymo have the loggers for Rewind. Turn it off in one.");
        else
            ky_error_set(error, KY_ERROR_LIMIT,
                         "%d other recordings by Kymo are running. Stop one.", KY_ETW_SLOT_COUNT);
        return false;
    }
    ULONG result = request->frequency_hz > 0 ? start_sampling(session, request, output, notices)
                                             : start_system_logger(session, request, output);
    if (result != ERROR_SUCCESS) {
        ky_etw_explain(error, result);
        return false;
    }
    if (session->plan.stack_hook_count > 0 && (result = set_stacks(session)) != ERROR_SUCCESS)
        add_fault(notices, result, "The recording has no stacks");
    if (session->plan.has_extra_masks && (result = set_masks(session)) != ERROR_SUCCESS)
        add_fault(notices, result, "The profile 'power' is missing");
    if (request->profiles[KY_PROFILE_HEAP])
        start_heap_logger(session, request, notices);
    if (request->pid != 0) {
        ky_strings_add(notices,
                       "Windows traces every process, so the recording has the others too. "
                       "It ends when the one that you named does.");
    }
    return true;
}

void ky_etw_session_enable(KyEtwSession *session, const KyEventRequest *request, KyStrings *notices)
{
    const GUID rundown = ky_windows_guid((KyGuid)KERNEL_RUNDOWN);
    const ULONG result = !session->plan.needs_file_names
                             ? ERROR_SUCCESS
                             : ky_windows.EnableTraceEx2(session->handle, &rundown,
                                                         EVENT_CONTROL_CODE_ENABLE_PROVIDER, 0,
                                                         FILE_NAME_KEYWORD, 0, 0, NULL);
    if (result != ERROR_SUCCESS)
        add_fault(notices, result, "Files that were open already may have no names");
    ky_etw_enable_providers(session->handle, request->providers, request->provider_count, notices);
}

static bool stop_logger(const char *name, KyEtwStatus *status, KyError *error)
{
    const ULONG result = ky_etw_control(name, EVENT_TRACE_CONTROL_STOP, status);
    if (result != ERROR_SUCCESS && result != ERROR_WMI_INSTANCE_NOT_FOUND &&
        !ky_etw_stop_orphan(name)) {
        ky_error_set_windows(error, result, "Kymo's logger would not stop");
        ky_error_append(error, ". Run: logman stop \"%s\" -ets", name);
    }
    return result != ERROR_WMI_INSTANCE_NOT_FOUND;
}

bool ky_etw_session_stop(KyEtwSession *session, KyEtwStatus *status, KyError *error)
{
    if (session->has_heap)
        stop_logger(session->slot.heap_name.text, NULL, error);
    const bool was_running =
        session->handle != 0 && stop_logger(session->slot.name.text, status, error);
    session->has_heap = false;
    session->handle = 0;
    ky_etw_slot_release(&session->slot);
    return was_running;
}
