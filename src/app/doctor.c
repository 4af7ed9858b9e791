#include "app/doctor.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/program.h"
#include "collectors/counters.h"
#include "collectors/events.h"

static void add(KyChecks *checks, const char *name, const char *title, KyCheckResult result,
                const char *detail, const char *remedy)
{
    KY_ARRAY_PUSH(checks, (KyCheck){name, title, result, ky_strdup(detail),
                                    result == KY_CHECK_YES ? NULL : remedy});
}

void ky_checks_add(KyChecks *checks, const char *name, const char *title, bool has_passed,
                   const char *detail_format, ...)
{
    char detail[2048];
    va_list arguments;
    va_start(arguments, detail_format);
    vsnprintf(detail, sizeof detail, detail_format, arguments);
    va_end(arguments);
    add(checks, name, title, has_passed ? KY_CHECK_YES : KY_CHECK_NO, detail, NULL);
}

static void examine_counters(KyChecks *checks)
{
    KyStrings paths = {0};
    KyError error;
    ky_counters_add_basic(&paths);
    const KyCounterRequest request = {
        .paths = &paths, .interval_ns = KY_NS_PER_SECOND, .polls_threads = true};
    KyCollector *collector = ky_counters_open(&request, NULL, &error);
    add(checks, "counters", "Counters and thread CPU", collector ? KY_CHECK_YES : KY_CHECK_NO,
        collector ? "they need no rights" : error.message, "On Linux, mount /proc.");
    ky_collector_close(collector);
    ky_strings_clear(&paths);
}

static void add_profiles(KyChecks *checks, const KyEventAccess *access)
{
    static const char *const rows[KY_PROFILE_COUNT][2] = {
        [KY_PROFILE_DISK] = {"Profile disk", "reads, writes and flushes of disks"},
        [KY_PROFILE_FILES] = {"Profile files", "system calls on files, with their paths"},
        [KY_PROFILE_FAULTS] = {"Profile faults", "hard page faults"},
        [KY_PROFILE_INTERRUPTS] = {"Profile interrupts", "hard and soft interrupts"},
        [KY_PROFILE_NETWORK] = {"Profile network", "TCP and UDP by process"},
        [KY_PROFILE_VIRTUAL_MEMORY] = {"Profile virtual-memory", "mapping and unmapping"},
        [KY_PROFILE_HEAP] = {"Profile heap", "malloc and free, of a command or of --pid"},
        [KY_PROFILE_POWER] = {"Profile power", "idle states and frequencies"}};
    for (int i = KY_PROFILE_WAITS + 1; i < KY_PROFILE_COUNT; i++) {
        const KyProfileAccess *profile = &access->profiles[i];
        if (profile->reach == KY_REACH_UNTOLD)
            continue;
        add(checks, ky_profile_names[i], rows[i][0],
            profile->reach == KY_REACH_WHOLE  ? KY_CHECK_YES
            : profile->reach == KY_REACH_PART ? KY_CHECK_PARTLY
                                              : KY_CHECK_NO,
            profile->lack[0] ? profile->lack : rows[i][1], profile->remedy);
    }
}

static void examine_events(KyChecks *checks)
{
    /* The usual rate: on Windows another would reach every program that is sampling. */
    const KyEventRequest request = {
        .is_trial = true, .frequency_hz = 1000, .wants_switches = true, .wants_wake_ups = true};
    KyEventAccess access = {0};
    KyStrings notices = {0};
    KyError error = {0};
    ky_collector_close(ky_events_open(&request, &access, &notices, &error));

    const bool is_whole = access.scope == KY_SCOPE_MACHINE,
               has_any = access.scope != KY_SCOPE_NOTHING;
    const KyCheckResult reach = is_whole ? KY_CHECK_YES : has_any ? KY_CHECK_PARTLY : KY_CHECK_NO;
    const char *whose = !has_any    ? "the kernel's events cannot be opened"
                        : !is_whole ? "your own processes only"
                        : access.is_in_namespace
                            ? "this PID namespace by name, the rest as one process"
                            : "the whole machine";
    const char *why_not = access.refusal.code != KY_ERROR_NONE ? access.refusal.message
                          : notices.count > 0                  ? notices.items[0]
                                                               : error.message;
    const bool is_about_rights =
        !access.refuses_samples &&
        (access.refusal.code == KY_ERROR_NONE || access.refusal.code == KY_ERROR_DENIED);
    const char *remedy =
        is_about_rights ? ky_events_remedy : "The row of CPU samples has the cause.";
    const bool has_samples = has_any && !access.refuses_samples;
    const bool has_kernel_mode = has_samples && access.has_kernel_mode;
    add(checks, "samples", "CPU samples with stacks", has_samples ? reach : KY_CHECK_NO,
        has_samples ? whose : why_not, remedy);
    add(checks, "kernel-mode", "Time spent in the kernel",
        has_kernel_mode ? KY_CHECK_YES : KY_CHECK_NO,
        has_kernel_mode ? "sampled, with kernel stacks" : "in the counters, but not in samples",
        remedy);
    add(checks, "lifetimes", "Short-lived processes", reach, whose, remedy);
    add(checks, "switches", "Context switches", reach, whose, remedy);
    add(checks, "wake-ups", "Wake-ups and wait stacks",
        access.has_wake_ups ? KY_CHECK_YES : KY_CHECK_NO,
        access.has_wake_ups ? whose : "the scheduler's events cannot be used",
        is_about_rights ? ky_wake_ups_remedy : remedy);
    add_profiles(checks, &access);
    ky_strings_clear(&notices);
}

static void examine_helper(KyChecks *checks)
{
    KyError error;
    if (ky_rights_state() != KY_RIGHTS_LACKING)
        return;
    const bool can_ask = ky_rights_can_ask(&error);
    add(checks, "helper", "Rights on request", can_ask ? KY_CHECK_YES : KY_CHECK_NO,
        can_ask ? "'kymo record --elevate' and the window can ask for them" : error.message,
        "Without kymo-helper, only a Kymo that has the rights itself traces the whole machine.");
}

const char ky_window_remedy[] = "The window is the program kymo-gui, beside kymo. On Debian, "
                                "install the package kymo-gui; elsewhere, build Kymo with GTK 4.";

static void examine_window(KyChecks *checks)
{
    char *path = ky_program_sibling("kymo-gui");
    if (!ky_path_exists(path)) {
        add(checks, "display", "The window", KY_CHECK_NO, "it is not installed", ky_window_remedy);
    } else {
        add(checks, "display", "The window", ky_has_display() ? KY_CHECK_YES : KY_CHECK_NO,
            ky_has_display() ? "a display is set" : "no display is set",
            "For the window, start Kymo from a desktop, or through ssh -X. Here, use 'kymo top'.");
    }
    free(path);
}

void ky_doctor_examine(KyChecks *checks)
{
    examine_counters(checks);
    examine_events(checks);
    examine_helper(checks);
    examine_window(checks);
}

void ky_checks_clear(KyChecks *checks)
{
    for (size_t i = 0; i < checks->count; i++)
        free(checks->items[i].detail);
    KY_ARRAY_CLEAR(checks);
}
