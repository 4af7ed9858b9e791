#include "collectors/linux/perf_session.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "base/program.h"
#include "collectors/linux/perf_probes.h"
#include "collectors/linux/perf_targets.h"
#include "collectors/linux/system.h"

/* The inode of the first PID namespace, fixed in the kernel. */
#define ROOT_PID_NAMESPACE 0xEFFFFFFCu

/* A sample in the shortest time for which the collector lets records settle. */
enum { ID_TELLING_FREQUENCY_HZ = 1000 };

enum { SPARE_DESCRIPTORS = 512, MAX_DESCRIPTORS = 65536 };

static const char how_to_get_rights[] = "To record the whole machine, use --elevate, Get Rights in "
                                        "the window, or root; 'kymo doctor' lists other ways.";

/* Above level 2, Debian's and Ubuntu's kernels ask for CAP_SYS_ADMIN instead of CAP_PERFMON. */
const char *const ky_events_remedy =
    "To trace the whole machine, do one of these. Kymo itself changes no setting.\n"
    "  - Give an administrator's password:  kymo record --elevate ..., or Get Rights in the "
    "window\n"
    "  - Record as root:  sudo kymo record ...\n"
    "  - Allow every user, until the next boot:  sudo sysctl kernel.perf_event_paranoid=0\n"
    "  - If that setting is 2 or less, allow this program, for everyone who can run it:\n"
    "      sudo setcap cap_perfmon,cap_sys_ptrace,cap_syslog=ep PATH/TO/kymo\n"
    "  - In a container, add the capability CAP_PERFMON, or above 2 CAP_SYS_ADMIN.";

const char *const ky_wake_ups_remedy = "Wake-ups need --elevate, root, or both CAP_PERFMON and "
                                       "permission to read /sys/kernel/tracing.";

static bool is_allowed(const KyPerfSession *session, struct perf_event_attr attributes, pid_t tid)
{
    attributes.disabled = 1;
    const int descriptor = ky_perf_event_open(&attributes, tid, session->cpus.items[0]);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0;
}

/* On failure errno says why. */
static bool find_rights(KyPerfSession *session, bool wants_machine)
{
    KyEventAccess *access = &session->access;
    access->has_kernel_mode = true;
    struct perf_event_attr probe = ky_perf_software_event(session, PERF_COUNT_SW_DUMMY);
    if (wants_machine && is_allowed(session, probe, KY_PERF_ANY_TASK)) {
        access->scope = KY_SCOPE_MACHINE;
    } else {
        access->has_kernel_mode = is_allowed(session, probe, 0);
        probe = ky_perf_software_event(session, PERF_COUNT_SW_DUMMY);
        if (!is_allowed(session, probe, 0))
            return false;
        access->scope = KY_SCOPE_SOME_PROCESSES;
    }
    probe.build_id = 1;
    session->has_build_ids = is_allowed(session, probe, 0);
    probe.read_format = PERF_FORMAT_LOST;
    session->counts_losses = is_allowed(session, probe, 0);
    return true;
}

/* In a namespace the tracepoint tells idle from outside tasks, but gives a thread's local id only
 * as that leaves. Frequent samples and its exit tell the id in time, and save two records of three.
 */
static bool is_tracepoint_enough(const KyPerfSession *session, const KyEventRequest *request)
{
    return !session->access.is_in_namespace ||
           (!request->wants_wake_ups && request->frequency_hz >= ID_TELLING_FREQUENCY_HZ &&
            session->tracepoints.exit_id != 0);
}

static bool attach(KyPerfSession *session, const KyEventRequest *request, pid_t tid)
{
    struct perf_event_attr lifetimes = ky_perf_software_event(session, PERF_COUNT_SW_DUMMY);
    lifetimes.task = lifetimes.comm = lifetimes.comm_exec = lifetimes.mmap = lifetimes.mmap2 = 1;
    lifetimes.build_id = session->has_build_ids;

    struct perf_event_attr activity = ky_perf_software_event(
        session, request->frequency_hz > 0 ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_DUMMY);
    if (request->frequency_hz > 0)
        activity.sample_period = (uint64_t)KY_NS_PER_SECOND / request->frequency_hz;
    ky_perf_ask_for_stacks(&activity, request->stacks != KY_STACKS_NONE,
                           session->copies.sample_bytes);
    activity.context_switch = request->wants_switches &&
                              !(session->has_tracepoints && is_tracepoint_enough(session, request));

    /* In a namespace, outside tasks have idle's id. Leaving idle out tells the two apart. */
    activity.exclude_idle = session->access.is_in_namespace;

    const size_t first = session->events.count;
    if (ky_perf_session_add(session, lifetimes, tid, NULL) &&
        ((request->frequency_hz == 0 && !activity.context_switch) ||
         ky_perf_session_add(session, activity, tid, NULL)))
        return true;
    ky_perf_session_close_from(session, first);
    return false;
}

static bool add_tracepoint(KyPerfSession *session, uint16_t id, bool with_stacks)
{
    struct perf_event_attr tracepoint = ky_perf_software_event(session, id);
    tracepoint.type = PERF_TYPE_TRACEPOINT;
    tracepoint.sample_period = 1;
    ky_perf_ask_for_stacks(&tracepoint, with_stacks, session->copies.wait_bytes);
    return ky_perf_session_add(session, tracepoint, KY_PERF_ANY_TASK, NULL);
}

static bool open_tracepoints(KyPerfSession *session, const KyEventRequest *request)
{
    const KyTracepoints *ids = &session->tracepoints;
    const bool with_stacks = request->wants_wake_ups && request->stacks != KY_STACKS_NONE;
    if (!add_tracepoint(session, ids->switch_id, with_stacks))
        return false;
    if (!request->wants_wake_ups)
        return !is_tracepoint_enough(session, request) ||
               add_tracepoint(session, ids->exit_id, false);
    return add_tracepoint(session, ids->waking_id, with_stacks) &&
           add_tracepoint(session, ids->wake_new_id, with_stacks);
}

static void add_tracepoints(KyPerfSession *session, const KyEventRequest *request, KyProcfs *procfs,
                            KyStrings *notices)
{
    const bool is_verbose = request->wants_wake_ups;
    if (!request->wants_switches || (!is_verbose && !session->access.is_in_namespace))
        return;
    const bool is_loaded = ky_tracepoints_load(&session->tracepoints);
    if (is_loaded && is_verbose && request->stacks != KY_STACKS_NONE && !request->is_trial)
        session->tracepoints.kernel_code = ky_kernel_code_find(procfs);
    session->has_tracepoints = is_loaded && open_tracepoints(session, request);
    session->access.has_wake_ups = session->has_tracepoints && is_verbose;
    if (session->has_tracepoints)
        return;
    ky_perf_session_close_from(session, 0);
    KY_ARRAY_PUSH(notices,
                  ky_strdup_printf("The scheduler's tracepoints cannot be used (%s), so context "
                                   "switches have no stacks or wake-ups%s. %s",
                                   strerror(errno),
                                   session->access.is_in_namespace
                                       ? ", and tasks outside this PID namespace count as idle"
                                       : "",
                                   ky_wake_ups_remedy));
}

/* Returns how many threads there are descriptors for, after raising this process's own limit. */
static size_t make_room_for(const KyPerfSession *session, size_t thread_count)
{
    const size_t cpu_count = KY_MAX(session->cpus.count, 1);
    const size_t per_thread =
        (KY_PERF_BUFFERS_PER_CPU + ky_perf_probes_event_count(session, true)) * cpu_count;
    const size_t spare =
        SPARE_DESCRIPTORS +
        (KY_PERF_BUFFERS_PER_CPU + ky_perf_probes_event_count(session, false)) * cpu_count;
    const size_t wanted = KY_MIN(thread_count * per_thread, MAX_DESCRIPTORS) + spare;
    const size_t allowed = ky_allow_open_files(wanted + KY_MAX_MAPPED_FILES + ky_most_kept_files());
    const size_t mapped = ky_allow_open_files(UINT64_C(4) * KY_MAX_MAPPED_FILES) / 4;
    const size_t usable = allowed - KY_MIN(mapped + ky_most_kept_files(), allowed);
    return usable > spare + per_thread ? (usable - spare) / per_thread : 1;
}

/* On failure errno says why. */
static bool attach_to_threads(KyPerfSession *session, const KyEventRequest *request,
                              KyProcfs *procfs, KyStrings *notices)
{
    KyIds tids = {0};
    ky_perf_targets(procfs, request->pid, &tids);
    const size_t room = make_room_for(session, tids.count);
    size_t attached = 0, tried = 0;
    errno = ESRCH;
    for (; tried < tids.count && attached < room; tried++) {
        if (attach(session, request, (pid_t)tids.items[tried]))
            tids.items[attached++] = tids.items[tried];
    }
    const int cause = errno;
    if (attached > 0)
        ky_perf_probes_open(session, request, &(KyIds){tids.items, .count = attached});
    if (tried < tids.count) {
        KY_ARRAY_PUSH(notices, ky_strdup_printf("The oldest %zu of %zu threads are not traced, for "
                                                "lack of file descriptors. %s",
                                                tids.count - tried, tids.count, how_to_get_rights));
    }
    KY_ARRAY_CLEAR(&tids);
    errno = cause;
    return attached > 0;
}

/* On failure errno says why. */
static bool attach_to_machine(KyPerfSession *session, const KyEventRequest *request)
{
    if (!attach(session, request, KY_PERF_ANY_TASK))
        return false;
    ky_perf_probes_open(session, request,
                        &(KyIds){&(uint32_t){(uint32_t)KY_PERF_ANY_TASK}, .count = 1});
    return true;
}

static void tell_limits(const KyEventAccess *access, const KyEventRequest *request,
                        KyStrings *notices)
{
    if (request->frequency_hz == 0 && !request->wants_switches)
        return;
    if (request->pid == 0 || !access->has_kernel_mode) {
        KY_ARRAY_PUSH(notices, ky_strdup_printf(
                                   "Without more rights, only your own processes are traced%s. %s",
                                   access->has_kernel_mode ? "" : ", and only in user mode",
                                   how_to_get_rights));
    }
    if (request->wants_wake_ups) {
        KY_ARRAY_PUSH(notices,
                      ky_strdup_printf("Wake-ups and the stacks of waits are missing: they need a "
                                       "recording of the whole machine%s%s.",
                                       request->pid != 0 ? ", without --pid" : "",
                                       geteuid() != 0 ? ", with --elevate or as root" : ""));
    }
}

/* On failure errno says why. */
static bool open_events(KyPerfSession *session, const KyEventRequest *request, KyProcfs *procfs,
                        KyStrings *notices)
{
    if (!find_rights(session, request->pid == 0))
        return false;
    ky_perf_probes_prepare(session, request, procfs);
    make_room_for(session, 3); /* the whole machine takes as many as three threads */
    if (!ky_perf_session_map(session, request, notices))
        return false;
    if (session->access.scope == KY_SCOPE_MACHINE) {
        add_tracepoints(session, request, procfs, notices);
        return attach_to_machine(session, request);
    }
    if (!attach_to_threads(session, request, procfs, notices))
        return false;
    tell_limits(&session->access, request, notices);
    return true;
}

static char *explain_refusal(int cause, KyProcfs *procfs)
{
    static const char effect[] = "there are no samples, stacks or context switches, and "
                                 "short-lived processes and their CPU time are missed";
    if (cause == ENOMEM)
        return ky_strdup_printf("The kernel's buffers cannot be had, so %s. %s", effect,
                                ky_perf_how_to_lock_more);
    if (cause != EACCES && cause != EPERM)
        return ky_strdup_printf("perf events are not available here (%s), so %s.", strerror(cause),
                                effect);
    const char *level = ky_procfs_read(procfs, "proc/sys/kernel/perf_event_paranoid");
    level = level ? level : "unknown";
    return ky_strdup_printf(
        "The kernel refused perf events (%s; perf_event_paranoid is %.*s), so %s. %s",
        strerror(cause), (int)strcspn(level, "\n"), level, effect,
        geteuid() == 0 ? "In a container, 'kymo doctor' names the capability to add."
                       : how_to_get_rights);
}

bool ky_perf_session_open(KyPerfSession *session, const KyEventRequest *request, KyProcfs *procfs,
                          KyStrings *notices, KyError *error)
{
    struct stat status;
    *session = (KyPerfSession){0};
    session->access.is_in_namespace =
        stat("/proc/self/ns/pid", &status) == 0 && status.st_ino != ROOT_PID_NAMESPACE;
    ky_system_online_cpus(procfs, &session->cpus);
    if (open_events(session, request, procfs, notices)) {
        ky_perf_probes_tell(session, request, notices);
        return true;
    }

    const int cause = errno;
    ky_perf_session_close_from(session, 0);
    ky_perf_session_unmap(session);
    session->access = (KyEventAccess){.is_in_namespace = session->access.is_in_namespace};
    session->has_tracepoints = false;
    session->copies = (KyCopySizes){0};
    if (request->pid != 0) {
        ky_error_set_errno(error, cause, "cannot trace process %u", request->pid);
        if (cause == EACCES || cause == EPERM)
            ky_error_append(error, "; use --elevate, or run Kymo as root");
        ky_perf_session_close(session);
        return false;
    }
    if (request->frequency_hz > 0 || request->wants_switches)
        KY_ARRAY_PUSH(notices, explain_refusal(cause, procfs));
    ky_perf_probes_prepare(session, request, procfs);
    ky_perf_probes_tell(session, request, notices);
    return true;
}

bool ky_perf_session_reopen(KyPerfSession *session, const KyEventRequest *request)
{
    if (session->access.scope != KY_SCOPE_MACHINE)
        return false;
    ky_perf_session_close_from(session, 0);
    if (session->has_tracepoints)
        open_tracepoints(session, request);
    attach_to_machine(session, request);
    return true;
}

void ky_perf_session_close(KyPerfSession *session)
{
    ky_heap_probes_free(session->heap);
    ky_path_probe_free(session->paths);
    session->heap = NULL;
    session->paths = NULL;
    ky_perf_session_close_from(session, 0);
    ky_perf_session_unmap(session);
    KY_ARRAY_CLEAR(&session->events);
    KY_ARRAY_CLEAR(&session->cpus);
}

void ky_perf_session_count_losses(const KyPerfSession *session, uint64_t *lost_counts)
{
    for (size_t i = 0; session->counts_losses && i < session->events.count; i++) {
        struct {
            uint64_t value, lost_count;
        } reading;
        const KyPerfEvent *event = &session->events.items[i];
        if (read(event->descriptor, &reading, sizeof reading) == sizeof reading)
            lost_counts[event->buffer_index] += reading.lost_count;
    }
}
