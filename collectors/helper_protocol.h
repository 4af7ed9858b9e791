/* The one form of request that kymo-helper takes: numbers, and never a path or a command.
 *
 * The line on which the helper was started takes only KY_HELPER_CONNECT, which makes a channel for
 * one capture. A channel takes one KY_HELPER_OPEN, and then the verbs after it; only the kernel's
 * lists can be had before. Its end is the end of the capture. A field that the verb does not use
 * must be 0; src/helper/request.c has the limits.
 */
#pragma once

#include "collectors/events.h"

/* "KYH" and a version. Raise it with any change to a request or a reply. */
enum { KY_HELPER_PROTOCOL = 0x4B594802 };

typedef enum {
    KY_HELPER_CONNECT, /* on Windows, `number` names the caller's new pipe */
    KY_HELPER_OPEN,    /* see ky_helper_open_request() */

    /* On Linux. */
    KY_HELPER_BUFFER,         /* the copy of the perf buffer with the index `number` */
    KY_HELPER_BELL,           /* an eventfd that rings when those want reading */
    KY_HELPER_FLUSH,          /* as ky_perf_relay_flush() */
    KY_HELPER_REOPEN,         /* as ky_perf_session_reopen() */
    KY_HELPER_LOSSES,         /* as ky_perf_session_count_losses() */
    KY_HELPER_KERNEL_SYMBOLS, /* a copy of /proc/kallsyms */
    KY_HELPER_KERNEL_MODULES, /* a copy of /proc/modules */
    KY_HELPER_MAPPINGS,       /* a copy of the list of `pid` */
    KY_HELPER_CODE,        /* the file that `pid` has mapped, `bytes` from the address `number` */
    KY_HELPER_DESCRIPTORS, /* those of `pid`; this and the next two need the profile `files` */
    KY_HELPER_FILE_NAME,   /* of its descriptor `number` */
    KY_HELPER_FOLDER_NAME, /* of its current folder */

    /* On Windows. */
    KY_HELPER_START, /* the capture began at the time `number` */
    KY_HELPER_STOP,  /* it ended at the time `number` */

    KY_HELPER_VERB_COUNT,
} KyHelperVerb;

/* The bits of `events` are those of KyProfile, where `cpu` is told by the frequency, and these. */
enum {
    KY_HELPER_WAKE_UPS = 1 << 16,
    KY_HELPER_PROFILE_STACKS = 1 << 17,
    KY_HELPER_BACKGROUND = 1 << 18,
};

#ifdef _WIN32
#define KY_HELPER_MAX_PID UINT32_MAX
#else
#define KY_HELPER_MAX_PID (UINT32_C(1) << 22)
#endif

typedef struct {
    uint32_t protocol, verb;
    uint32_t events, stacks, frequency_hz, pid;
    uint64_t number, bytes;
} KyHelperRequest;

/* Providers, the heap's program and trials have no place in it. */
static inline KyHelperRequest ky_helper_open_request(const KyEventRequest *wanted)
{
    uint32_t events = (wanted->wants_switches ? 1u << KY_PROFILE_WAITS : 0u) |
                      (wanted->wants_wake_ups ? KY_HELPER_WAKE_UPS : 0u) |
                      (wanted->wants_stacks ? KY_HELPER_PROFILE_STACKS : 0u) |
                      (wanted->is_background ? KY_HELPER_BACKGROUND : 0u);
    for (int profile = KY_PROFILE_WAITS + 1; profile < KY_PROFILE_COUNT; profile++)
        events |= wanted->profiles[profile] ? 1u << profile : 0u;
    return (KyHelperRequest){.protocol = KY_HELPER_PROTOCOL,
                             .verb = KY_HELPER_OPEN,
                             .events = events,
                             .stacks = wanted->stacks,
                             .frequency_hz = wanted->frequency_hz,
                             .pid = wanted->pid,
                             .number = wanted->profiles[KY_PROFILE_HEAP] ? wanted->heap_pid : 0,
                             .bytes = wanted->buffer_bytes};
}
