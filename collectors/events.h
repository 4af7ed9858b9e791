/* The collector of kernel events: samples with stacks, context switches and wake-ups, the
 * lifetimes of processes, threads and images, the other profiles, and on Windows providers.
 *
 * It never fails for lack of rights. It collects what it may, and says what is missing. Even with
 * no rights at all, its first step describes the processes that exist.
 */
#pragma once

#include <stdatomic.h>

#include "base/memory.h"
#include "capture/collector.h"
#include "capture/machine.h"
#include "capture/profile.h"
#include "symbols/mapped_files.h"

typedef struct {
    uint32_t frequency_hz; /* of samples on each processor; 0 for none */
    bool wants_switches;
    bool wants_wake_ups;   /* with the stacks of these and of switches */
    uint32_t pid;          /* 0 for the whole machine, or one process and its descendants */
    uint64_t buffer_bytes; /* for each processor; 0 to choose */
    KyStacks stacks;
    KyMappedFiles *mapped_files; /* optional: the collector adds to them */

    bool profiles[KY_PROFILE_COUNT]; /* those after `waits`; the fields above stand for the rest */
    bool wants_stacks;               /* for these profiles */
    uint32_t heap_pid;               /* the process whose heap is traced */
    const char *heap_program;        /* optional and borrowed: what it is about to run */
    const KyProvider *providers;     /* borrowed until the collector is open */
    size_t provider_count;

    /* It runs for long beside recordings, and takes as little as it can of what they need. On
     * Windows it samples at whatever rate the machine has. On Linux it delivers twice a second, and
     * when its capture is woken. */
    bool is_background;
    atomic_bool *is_cut_off; /* optional: set after a notice that says why no more will come */

    bool is_trial; /* it will be closed without a step */
} KyEventRequest;

typedef enum {
    KY_SCOPE_NOTHING,
    KY_SCOPE_SOME_PROCESSES, /* the user's own, or the one asked for */
    KY_SCOPE_MACHINE,
} KyEventScope;

typedef enum { KY_REACH_UNTOLD, KY_REACH_NONE, KY_REACH_PART, KY_REACH_WHOLE } KyProfileReach;

typedef struct {
    KyProfileReach reach;
    char lack[160];     /* a clause; with the whole reach, what the machine itself does not have */
    const char *remedy; /* a constant sentence, if there is a lack */
} KyProfileAccess;

/* What a collector was granted. */
typedef struct {
    KyEventScope scope;
    bool refuses_samples; /* although the scope allows the other events */
    bool watches_samples; /* the collector itself says if none come */
    bool has_kernel_mode;
    bool has_wake_ups;
    KyError refusal;      /* on Windows, why the scope is nothing */
    bool is_in_namespace; /* tasks outside it are seen, but not told apart */

    /* On Linux, of the profiles after `waits` that were wanted; in a trial, of them all. */
    KyProfileAccess profiles[KY_PROFILE_COUNT];
} KyEventAccess;

/* Adds a sentence to `notices` for each thing it cannot collect, with the remedy. Events flow from
 * this call on, so take the capture's clock after it. */
KyCollector *ky_events_open(const KyEventRequest *request, KyEventAccess *access,
                            KyStrings *notices, KyError *error);

/* How to be allowed the whole machine, and wake-ups: lines of text for a terminal. */
extern const char *const ky_events_remedy, *const ky_wake_ups_remedy;

/* Release the result with ky_machine_clear(). What cannot be found out is left empty. */
void ky_machine_describe(KyMachine *machine);
