/* Opens as many of the wanted perf events as the kernel allows, and their buffers.
 *
 * Rights are found by trying: the whole machine first, then one's own processes with kernel mode,
 * then without. Each processor has two buffers. Lifetimes have their own, which wakes its reader
 * at once and cannot be flooded by a storm of samples and switches.
 */
#pragma once

#include <sys/types.h>

#include "collectors/events.h"
#include "collectors/linux/heap_probes.h"
#include "collectors/linux/path_probe.h"
#include "collectors/linux/perf_buffer.h"
#include "collectors/linux/perf_sizes.h"
#include "collectors/linux/probes.h"
#include "collectors/linux/procfs.h"
#include "collectors/linux/tracepoints.h"

typedef struct {
    int descriptor;
    size_t buffer_index;
} KyPerfEvent;

typedef struct {
    KyEventAccess access;
    bool has_tracepoints;
    KyTracepoints tracepoints;
    KyIds cpus;
    KY_ARRAY(KyPerfBuffer) buffers; /* for each processor, lifetimes and then the rest */
    KY_ARRAY(KyPerfEvent) events;
    bool counts_losses, has_build_ids; /* newer kernels do */
    KyCopySizes copies;
    KyProbes probes;
    KyPathProbe *paths; /* either may be NULL */
    KyHeapProbes *heap;
    bool has_probed_heap;
    bool is_background;
} KyPerfSession;

static inline bool ky_perf_holds_lifetimes(size_t buffer_index)
{
    return buffer_index % 2 == 0;
}

/* Fails only if the process that was asked for cannot be traced. With no rights it has no buffers.
 */
bool ky_perf_session_open(KyPerfSession *session, const KyEventRequest *request, KyProcfs *procfs,
                          KyStrings *notices, KyError *error);
void ky_perf_session_close(KyPerfSession *session);

/* A suspend takes processors offline, which ends their machine-wide events for good. This opens
 * them again on the same buffers, and returns whether there was any need. */
bool ky_perf_session_reopen(KyPerfSession *session, const KyEventRequest *request);

/* Adds up, for each buffer, all that the kernel has dropped, if it keeps count. Otherwise a loss is
 * told only by the next record that does fit. */
void ky_perf_session_count_losses(const KyPerfSession *session, uint64_t *lost_counts);

/* perf_mapping.c, for the session's own files. On failure errno says why. */

extern const char ky_perf_how_to_lock_more[];
bool ky_perf_session_map(KyPerfSession *session, const KyEventRequest *request, KyStrings *notices);
void ky_perf_session_unmap(KyPerfSession *session); /* keeps errno */

/* perf_events.c, for the session's own files. */

enum { KY_PERF_ANY_TASK = -1 };
enum { KY_PERF_LIFETIMES, KY_PERF_ACTIVITY, KY_PERF_BUFFERS_PER_CPU };

struct perf_event_attr ky_perf_software_event(const KyPerfSession *session, uint64_t config);
void ky_perf_ask_for_stacks(struct perf_event_attr *event, bool is_wanted, uint32_t copy_bytes);
void ky_perf_ask_for_registers(struct perf_event_attr *event); /* where stacks can be unwound */
int ky_perf_event_open(const struct perf_event_attr *attributes, pid_t tid, uint32_t cpu);

/* On failure errno says why. */
bool ky_perf_may_trace_machine(void);

/* Opens the event on every processor, with a tracepoint's filter unless that is NULL. One that
 * reports tasks goes to the buffers of lifetimes. On failure errno says why. */
bool ky_perf_session_add(KyPerfSession *session, struct perf_event_attr attributes, pid_t tid,
                         const char *filter);
void ky_perf_session_close_from(KyPerfSession *session, size_t first_event); /* keeps errno */
