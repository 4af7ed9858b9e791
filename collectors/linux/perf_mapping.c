/* The session's part for its buffers: as large as is wanted, or as the user may lock in memory. */
#include <errno.h>
#include <unistd.h>

#include "collectors/linux/perf_session.h"

#define KIB ((size_t)1024)
#define SMALL_BUFFER_BYTES (128 * KIB)
#define MAX_WAKE_BYTES (2048 * KIB)

/* An ordinary user may lock 516 KiB for each processor, and beyond that needs ulimit -l, which is
 * better left to recordings. */
#define MODEST_BUFFER_BYTES (256 * KIB)

const char ky_perf_how_to_lock_more[] =
    "End other recordings, raise the limit on locked memory (ulimit -l), or use --elevate or root.";

/* A buffer belongs to an event that does nothing and lasts as long as this process. One of the
 * whole machine would open sooner, but ends when its processor goes offline, as in a suspend. */
static bool map_buffer(KyPerfSession *session, uint32_t cpu, size_t bytes, size_t wake_bytes)
{
    struct perf_event_attr owner = ky_perf_software_event(session, PERF_COUNT_SW_DUMMY);
    owner.disabled = 1;
    owner.watermark = 1;
    owner.wakeup_watermark = (uint32_t)wake_bytes;
    const int descriptor = ky_perf_event_open(&owner, getpid(), cpu);
    KyPerfBuffer buffer;
    if (descriptor < 0 || !ky_perf_buffer_map(&buffer, descriptor, (uint16_t)cpu, bytes))
        return false;
    KY_ARRAY_PUSH(&session->buffers, buffer);
    return true;
}

void ky_perf_session_unmap(KyPerfSession *session)
{
    const int cause = errno;
    for (size_t i = 0; i < session->buffers.count; i++)
        ky_perf_buffer_unmap(&session->buffers.items[i]);
    KY_ARRAY_CLEAR(&session->buffers);
    errno = cause;
}

/* Samples alone come at a known rate, so half of a large buffer is margin enough. */
static size_t wake_bytes_of(const KyEventRequest *request, size_t buffer_bytes)
{
    const bool can_wait =
        request->is_background && !request->wants_switches && buffer_bytes > MODEST_BUFFER_BYTES;
    return KY_MIN(buffer_bytes / (can_wait ? 2 : 4), MAX_WAKE_BYTES);
}

/* How much a user may lock in memory is also found by trying. */
bool ky_perf_session_map(KyPerfSession *session, const KyEventRequest *request, KyStrings *notices)
{
    const size_t page_bytes = (size_t)getpagesize();
    size_t wanted_bytes = ky_perf_wanted_buffer_bytes(request, session->cpus.count);
    if (request->is_background && session->access.scope != KY_SCOPE_MACHINE)
        wanted_bytes = KY_MIN(wanted_bytes, MODEST_BUFFER_BYTES);
    session->is_background = request->is_background;
    size_t bytes = page_bytes;
    while (bytes * 2 <= wanted_bytes)
        bytes *= 2;
    for (; bytes >= page_bytes; bytes /= 2) {
        size_t mapped = 0;
        while (
            mapped < session->cpus.count &&
            map_buffer(session, session->cpus.items[mapped], ky_perf_lifetime_buffer_bytes(bytes),
                       1) &&
            map_buffer(session, session->cpus.items[mapped], bytes, wake_bytes_of(request, bytes)))
            mapped++;
        if (mapped == session->cpus.count)
            break;
        ky_perf_session_unmap(session);
    }
    const bool is_mapped = bytes >= page_bytes;
    if (is_mapped && bytes * 2 <= (request->buffer_bytes > 0 ? wanted_bytes : SMALL_BUFFER_BYTES)) {
        KY_ARRAY_PUSH(notices, ky_strdup_printf("The kernel's buffers are only %zu KiB each. %s",
                                                bytes / KIB, ky_perf_how_to_lock_more));
    }
    if (is_mapped)
        session->copies = ky_perf_copy_sizes(request, bytes, notices);
    if (!is_mapped && errno == EPERM)
        errno = ENOMEM; /* it is not perf that is forbidden */
    return is_mapped;
}
