#include "collectors/linux/perf_sizes.h"

#include "base/text.h"
#include "collectors/linux/perf_record.h"
#include "symbols/unwind_machine.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define ALL_BUFFERS_BYTES (256 * MIB)

#define BACKGROUND_EVENT_BYTES (16 * MIB)
#define ALL_BACKGROUND_BYTES (64 * MIB)

#define LARGEST_COPY_BYTES (60 * KIB) /* its record must stay under 64 KiB */
#define WAIT_COPY_BYTES (16 * KIB)
#define SMALLEST_COPY_BYTES (8 * KIB)

/* A buffer should hold the samples of this long, and never fewer than that many. */
enum { BUFFERED_MS = 60, FEWEST_BUFFERED_COPIES = 8 };

bool ky_perf_wants_profile_stacks(const KyEventRequest *request)
{
    const bool *profiles = request->profiles;
    return request->wants_stacks && request->stacks != KY_STACKS_NONE &&
           (profiles[KY_PROFILE_DISK] || profiles[KY_PROFILE_FILES] ||
            profiles[KY_PROFILE_FAULTS] || profiles[KY_PROFILE_VIRTUAL_MEMORY] ||
            profiles[KY_PROFILE_HEAP]);
}

/* These can come in storms, as samples cannot. */
static bool wants_event_stacks(const KyEventRequest *request)
{
    return request->wants_wake_ups || ky_perf_wants_profile_stacks(request);
}

static bool wants_events(const KyEventRequest *request)
{
    bool is_wanted = request->wants_switches;
    for (int profile = KY_PROFILE_WAITS + 1; profile < KY_PROFILE_COUNT; profile++)
        is_wanted |= request->profiles[profile];
    return is_wanted;
}

static bool wants_unwinding(const KyEventRequest *request)
{
    return request->stacks == KY_STACKS_UNWIND &&
           (request->frequency_hz > 0 || wants_event_stacks(request));
}

static size_t buffered_copy_count(const KyEventRequest *request)
{
    return KY_MAX((size_t)request->frequency_hz * BUFFERED_MS / 1000, FEWEST_BUFFERED_COPIES);
}

size_t ky_perf_wanted_buffer_bytes(const KyEventRequest *request, size_t cpu_count)
{
    if (request->buffer_bytes > 0)
        return request->buffer_bytes;
    const bool has_copies = KY_UNWIND_ELF_MACHINE != 0 && wants_unwinding(request);
    size_t bytes = has_copies && wants_event_stacks(request) ? 32 * MIB
                   : wants_events(request)                   ? 8 * MIB
                                                             : MIB;
    while (has_copies && bytes < LARGEST_COPY_BYTES * buffered_copy_count(request))
        bytes *= 2;
    if (request->is_background)
        return KY_MIN(KY_MIN(bytes, BACKGROUND_EVENT_BYTES), ALL_BACKGROUND_BYTES / cpu_count);
    return KY_MIN(bytes, ALL_BUFFERS_BYTES / cpu_count);
}

size_t ky_perf_lifetime_buffer_bytes(size_t buffer_bytes)
{
    return KY_MIN(KY_MAX(buffer_bytes / 4, 128 * KIB), KY_MIN(buffer_bytes, 512 * KIB));
}

KyCopySizes ky_perf_copy_sizes(const KyEventRequest *request, size_t buffer_bytes,
                               KyStrings *notices)
{
    if (!wants_unwinding(request))
        return (KyCopySizes){0};
    if (KY_UNWIND_ELF_MACHINE == 0) {
        ky_strings_add(notices, "On this kind of processor stacks follow frame pointers, so they "
                                "may be cut short. Build programs with -fno-omit-frame-pointer.");
        return (KyCopySizes){0};
    }
    const size_t fitting_bytes =
        KY_MAX(buffer_bytes / buffered_copy_count(request), SMALLEST_COPY_BYTES);
    const size_t bytes = KY_MIN(KY_MIN(fitting_bytes, LARGEST_COPY_BYTES), buffer_bytes / 4) /
                         KY_PERF_COPY_UNIT_BYTES * KY_PERF_COPY_UNIT_BYTES;
    if (bytes < WAIT_COPY_BYTES) {
        KY_ARRAY_PUSH(notices, ky_strdup_printf("Stacks deeper than %zu KiB are truncated, since "
                                                "the kernel's buffers hold only %zu KiB "
                                                "each. A lower --frequency helps, as does more "
                                                "room: see --buffer-size and ulimit -l.",
                                                bytes / KIB, buffer_bytes / KIB));
    }
    return (KyCopySizes){(uint32_t)bytes, (uint32_t)KY_MIN(bytes, WAIT_COPY_BYTES)};
}
