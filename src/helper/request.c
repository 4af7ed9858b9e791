#include "helper/request.h"

#include <inttypes.h>

#define ALL_BUFFERS_BYTES (UINT64_C(256) << 20)
#define PROFILES ((1u << KY_PROFILE_COUNT) - (1u << KY_PROFILE_WAITS))
#define EVENTS (PROFILES | KY_HELPER_WAKE_UPS | KY_HELPER_PROFILE_STACKS | KY_HELPER_BACKGROUND)
#define PID .pid = KY_HELPER_MAX_PID

enum { MAX_FREQUENCY_HZ = 20000, MIN_BUFFER_BYTES = 4096 };

/* For each verb that this system has, the most that each field may be, or the bits that it may
 * have. The protocol marks the row as filled. */
#define MOST(...)                                                                                  \
    {                                                                                              \
        KY_HELPER_PROTOCOL, __VA_ARGS__                                                            \
    }
static const KyHelperRequest limits[KY_HELPER_VERB_COUNT] = {
#ifdef _WIN32
    [KY_HELPER_CONNECT] = MOST(.number = UINT64_MAX),
    [KY_HELPER_OPEN] = MOST(.events = EVENTS, KY_STACKS_NONE, MAX_FREQUENCY_HZ, PID,
                            .number = KY_HELPER_MAX_PID, .bytes = UINT64_MAX),
    [KY_HELPER_START] = MOST(.number = INT64_MAX / 2),
    [KY_HELPER_STOP] = MOST(.number = INT64_MAX / 2),
#else
    [KY_HELPER_CONNECT] = MOST(.number = 0),
    [KY_HELPER_OPEN] = MOST(.events = EVENTS & ~(1u << KY_PROFILE_HEAP), KY_STACKS_NONE,
                            MAX_FREQUENCY_HZ, PID, .bytes = UINT64_MAX),
    [KY_HELPER_BUFFER] = MOST(.number = UINT16_MAX),
    [KY_HELPER_BELL] = MOST(.number = 0),
    [KY_HELPER_FLUSH] = MOST(.number = 0),
    [KY_HELPER_REOPEN] = MOST(.number = 0),
    [KY_HELPER_LOSSES] = MOST(.number = 0),
    [KY_HELPER_KERNEL_SYMBOLS] = MOST(.number = 0),
    [KY_HELPER_KERNEL_MODULES] = MOST(.number = 0),
    [KY_HELPER_MAPPINGS] = MOST(PID),
    [KY_HELPER_CODE] = MOST(PID, .number = UINT64_MAX, .bytes = UINT64_MAX),
    [KY_HELPER_DESCRIPTORS] = MOST(PID),
    [KY_HELPER_FILE_NAME] = MOST(PID, .number = INT32_MAX),
    [KY_HELPER_FOLDER_NAME] = MOST(PID),
#endif
};

static bool is_in_turn(uint32_t verb, KyHelperStage stage)
{
    if (verb == KY_HELPER_KERNEL_SYMBOLS || verb == KY_HELPER_KERNEL_MODULES)
        return stage != KY_STAGE_LINE;
    return stage == (verb == KY_HELPER_CONNECT ? KY_STAGE_LINE
                     : verb == KY_HELPER_OPEN  ? KY_STAGE_NEW_CHANNEL
                                               : KY_STAGE_OPEN_CHANNEL);
}

static bool has_form(const KyHelperRequest *request, size_t bytes, KyHelperStage stage,
                     KyError *error)
{
    if (bytes != sizeof *request)
        ky_error_set(error, KY_ERROR_USAGE, "it has %zu bytes, not %zu", bytes, sizeof *request);
    else if (request->protocol != KY_HELPER_PROTOCOL)
        ky_error_set(error, KY_ERROR_USAGE, "it is of another protocol or version");
    else if (request->verb >= KY_HELPER_VERB_COUNT || limits[request->verb].protocol == 0)
        ky_error_set(error, KY_ERROR_USAGE, "there is no verb %" PRIu32, request->verb);
    else if (!is_in_turn(request->verb, stage))
        ky_error_set(error, KY_ERROR_USAGE, "the verb %" PRIu32 " is out of turn", request->verb);
    else if (request->events & ~limits[request->verb].events)
        ky_error_set(error, KY_ERROR_USAGE, "the events 0x%" PRIx32 " are not on offer",
                     request->events & ~limits[request->verb].events);
    else
        return true;
    return false;
}

static bool is_within(const char *name, uint64_t value, uint64_t most, KyError *error)
{
    if (value > most) {
        ky_error_set(error, KY_ERROR_LIMIT, "its %s is %" PRIu64 ", and the limit is %" PRIu64,
                     name, value, most);
    }
    return value <= most;
}

static bool has_fitting_buffers(const KyHelperRequest *request, uint32_t cpu_count, KyError *error)
{
    const uint64_t most_bytes = ALL_BUFFERS_BYTES / cpu_count;
    if (request->verb != KY_HELPER_OPEN || request->bytes == 0 ||
        (request->bytes >= MIN_BUFFER_BYTES && request->bytes <= most_bytes))
        return true;
    ky_error_set(error, KY_ERROR_LIMIT,
                 "the buffer size must be from 4 KiB to %" PRIu64 " KiB on this machine",
                 most_bytes / 1024);
    return false;
}

bool ky_request_check(const KyHelperRequest *request, size_t bytes, KyHelperStage stage,
                      uint32_t cpu_count, KyError *error)
{
    if (has_form(request, bytes, stage, error)) {
        const KyHelperRequest *most = &limits[request->verb];
        if (is_within("kind of stacks", request->stacks, most->stacks, error) &&
            is_within("frequency", request->frequency_hz, most->frequency_hz, error) &&
            is_within("pid", request->pid, most->pid, error) &&
            is_within("number", request->number, most->number, error) &&
            is_within("size", request->bytes, most->bytes, error) &&
            has_fitting_buffers(request, cpu_count, error))
            return true;
    }
    ky_error_prefix(error, "kymo-helper refuses the request");
    return false;
}

KyEventRequest ky_request_events(const KyHelperRequest *request)
{
    KyEventRequest wanted = {.frequency_hz = request->frequency_hz,
                             .wants_switches = request->events >> KY_PROFILE_WAITS & 1,
                             .wants_wake_ups = request->events & KY_HELPER_WAKE_UPS,
                             .pid = request->pid,
                             .buffer_bytes = request->bytes,
                             .stacks = (KyStacks)request->stacks,
                             .wants_stacks = request->events & KY_HELPER_PROFILE_STACKS,
                             .heap_pid = (uint32_t)request->number,
                             .is_background = request->events & KY_HELPER_BACKGROUND};
    for (int profile = KY_PROFILE_WAITS + 1; profile < KY_PROFILE_COUNT; profile++)
        wanted.profiles[profile] = request->events >> profile & 1;
    return wanted;
}

void ky_request_refuse_capture(KyError *error)
{
    ky_error_set(error, KY_ERROR_LIMIT,
                 "kymo-helper serves at most %d captures at once; stop one of them first",
                 KY_HELPER_MAX_CAPTURES);
}
