#include "collectors/linux/helper_link.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/program.h"
#include "collectors/linux/helper_wire.h"
#include "etl/format.h"

int ky_helper_link_fetch(KyHelperLink *link, KyHelperRequest request)
{
    int descriptor = -1;
    if (link)
        ky_helper_ask(link->socket, request, &descriptor, NULL);
    return descriptor;
}

bool ky_helper_link_read(KyHelperLink *link, KyHelperRequest request, KyText *text)
{
    const int descriptor = ky_helper_link_fetch(link, request);
    ky_helper_read_take(descriptor, text);
    return descriptor >= 0;
}

static bool reject(KyError *error)
{
    ky_error_set(error, KY_ERROR_FORMAT, "kymo-helper is of another build; install Kymo again");
    return false;
}

/* Takes the descriptor. The file has a page of positions, and then the data. */
static bool map_buffer(KyPerfSession *session, int descriptor, KyError *error)
{
    struct stat status;
    const off_t bytes = fstat(descriptor, &status) == 0 ? status.st_size - getpagesize() : 0;
    if (bytes < KY_PERF_SMALLEST_SHARED_BYTES || (bytes & (bytes - 1)) != 0) {
        close(descriptor);
        return reject(error);
    }
    KyPerfBuffer buffer;
    const uint32_t cpu = session->cpus.items[session->buffers.count / KY_PERF_BUFFERS_PER_CPU];
    if (!ky_perf_buffer_map(&buffer, descriptor, (uint16_t)cpu, (size_t)bytes)) {
        ky_error_set_errno(error, errno, "cannot map the buffers of kymo-helper");
        return false;
    }
    KY_ARRAY_PUSH(&session->buffers, buffer);
    return true;
}

static bool map_buffers(KyHelperLink *link, KyPerfSession *session, KyError *error)
{
    ky_allow_open_files(UINT64_C(4) * KY_MAX_MAPPED_FILES);
    for (size_t i = 0; i < session->cpus.count * KY_PERF_BUFFERS_PER_CPU; i++) {
        const KyHelperRequest request = {.verb = KY_HELPER_BUFFER, .number = i};
        int descriptor;
        if (ky_helper_ask(link->socket, request, &descriptor, error) != KY_REPLY_GIVEN ||
            !map_buffer(session, descriptor, error))
            return false;
    }
    return ky_helper_ask(link->socket, (KyHelperRequest){.verb = KY_HELPER_BELL}, &link->bell,
                         error) == KY_REPLY_GIVEN;
}

/* Tables are sized by the last of them. */
static bool read_cpus(KyReader *reply, uint64_t count, KyIds *cpus)
{
    for (uint32_t least = 0; cpus->count < count;) {
        const uint32_t cpu = ky_read_u32(reply);
        if (reply->failed || cpu < least || cpu >= KY_ETL_MAX_PROCESSORS)
            return false;
        KY_ARRAY_PUSH(cpus, cpu);
        least = cpu + 1;
    }
    return count > 0;
}

static bool adopt(KyHelperLink *link, KyReader reply, KyPerfSession *session, KyStrings *notices,
                  KyError *error)
{
    KyHelperSession described = {0};
    ky_read_into(&reply, &described, sizeof described);
    const KyKernelCode *kernel_code = &described.tracepoints.kernel_code;
    if (!read_cpus(&reply, described.cpu_count, &session->cpus) ||
        described.scope > KY_SCOPE_MACHINE || kernel_code->count > KY_COUNT_OF(kernel_code->ranges))
        return reject(error);
    while (reply.left_bytes > 0 && !reply.failed)
        ky_strings_add(notices, ky_read_string(&reply));
    session->access = (KyEventAccess){.scope = described.scope,
                                      .has_kernel_mode = described.has_kernel_mode,
                                      .has_wake_ups = described.has_wake_ups,
                                      .is_in_namespace = described.is_in_namespace};
    session->has_tracepoints = described.has_tracepoints;
    session->counts_losses = described.counts_losses;
    session->tracepoints = described.tracepoints;
    session->probes = described.probes;
    session->copies = described.copies;
    link->kernel = described.kernel;
    link->flush_ticks = ky_now_ticks();
    return described.scope == KY_SCOPE_NOTHING || map_buffers(link, session, error);
}

static bool open_session(KyHelperLink *link, KyPerfSession *session, KyEventRequest request,
                         KyStrings *notices, KyError *error)
{
    if (request.profiles[KY_PROFILE_HEAP]) {
        ky_strings_add(notices, "The profile 'heap' is left out: it changes a running program, "
                                "which kymo-helper never does. Run Kymo as root for that.");
    }
    request.profiles[KY_PROFILE_HEAP] = false;
    int descriptor;
    if (ky_helper_ask(link->socket, ky_helper_open_request(&request), &descriptor, error) !=
        KY_REPLY_GIVEN)
        return false;
    KyText reply = {0};
    ky_helper_read_take(descriptor, &reply);
    const bool is_open = adopt(link, ky_reader(reply.items, reply.count), session, notices, error);
    ky_text_clear(&reply);
    return is_open;
}

/* It takes a while, so it is done before events flow. */
static void fetch_kernel_lists(KyHelperLink *link, KyMappedFiles *files)
{
    ky_mapped_files_take_kernel_lists(
        files, ky_helper_link_fetch(link, (KyHelperRequest){.verb = KY_HELPER_KERNEL_SYMBOLS}),
        ky_helper_link_fetch(link, (KyHelperRequest){.verb = KY_HELPER_KERNEL_MODULES}));
}

KyHelperLink *ky_helper_link_open(KyPerfSession *session, const KyEventRequest *request,
                                  KyStrings *notices, KyError *error)
{
    *session = (KyPerfSession){0};
    KyHelperLink *link = KY_NEW(KyHelperLink);
    link->bell = -1;
    link->socket = ky_rights_connect(&link->pid, error);
    if (link->socket >= 0 && request->mapped_files)
        fetch_kernel_lists(link, request->mapped_files);
    if (link->socket >= 0 && open_session(link, session, *request, notices, error))
        return link;
    ky_helper_link_close(link);
    return NULL;
}

void ky_helper_link_close(KyHelperLink *link)
{
    if (link && link->socket >= 0)
        ky_rights_disconnect(link->socket);
    if (link && link->bell >= 0)
        close(link->bell);
    free(link);
}

uint64_t ky_helper_link_flush(KyHelperLink *link)
{
    /* Also after the end: a bell that was left ringing would never let the collector sleep. */
    eventfd_read(link->bell, &(eventfd_t){0});
    if (link->bell < 0 || link->has_ended)
        return UINT64_MAX;
    const int64_t now_ticks = ky_now_ticks();
    int rest;
    link->has_ended = ky_helper_ask(link->socket, (KyHelperRequest){.verb = KY_HELPER_FLUSH}, &rest,
                                    NULL) == KY_REPLY_NONE;
    if (!link->has_ended)
        link->flush_ticks = now_ticks;
    uint64_t oldest_ns;
    const bool has_rest =
        rest >= 0 && pread(rest, &oldest_ns, sizeof oldest_ns, 0) == sizeof oldest_ns;
    if (rest >= 0)
        close(rest);
    return has_rest ? oldest_ns : UINT64_MAX;
}

bool ky_helper_link_reopen(KyHelperLink *link)
{
    int none;
    return ky_helper_ask(link->socket, (KyHelperRequest){.verb = KY_HELPER_REOPEN}, &none, NULL) ==
           KY_REPLY_GIVEN;
}

void ky_helper_link_count_losses(KyHelperLink *link, uint64_t *lost_counts, size_t buffer_count)
{
    KyText reply = {0};
    if (ky_helper_link_read(link, (KyHelperRequest){.verb = KY_HELPER_LOSSES}, &reply)) {
        KyReader counts = ky_reader(reply.items, reply.count);
        for (size_t i = 0; i < buffer_count; i++)
            lost_counts[i] += ky_read_u64(&counts);
    }
    ky_text_clear(&reply);
}
