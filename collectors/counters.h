/* The collector that polls: counters under Windows' paths, and the CPU time of every thread.
 *
 * It needs no privileges. Its first step defines the series and threads that exist. Each reading
 * after that is, at one time and in this order: CounterSeries and Tasks if any came or went, then
 * CounterValues, then TaskTimes if it polls threads. Those two are sent even when empty.
 *
 * A series begins when its instance is there and the machine has its counter. It ends when the
 * instance goes or is renamed, or when no path selects it any more.
 */
#pragma once

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "capture/collector.h"
#include "event/kymo_events.h"

#define KY_COUNTERS_MIN_INTERVAL_NS (50 * KY_NS_PER_MS)

typedef struct {
    const KyStrings *paths; /* NULL for none */
    size_t basic_count;     /* the first paths, which nobody asked for: they share one warning */
    int64_t interval_ns;
    bool polls_threads;
    const char *root; /* for tests on Linux: the folder that holds proc and sys */
} KyCounterRequest;

/* Fails as ky_counters_check() does. For each path that matches nothing yet it adds a sentence to
 * `warnings`, which may be NULL. Take the capture's clock after this call, which can be slow. */
KyCollector *ky_counters_open(const KyCounterRequest *request, KyStrings *warnings, KyError *error);

/* Replaces the paths from the next reading on; series that stay selected go on unbroken. Any thread
 * may call it until the collector is closed. On failure nothing changes. */
bool ky_counters_select(KyCollector *collector, const KyStrings *paths, KyError *error);

/* Takes effect at the next step, from any thread. A reading can then come sooner than promised, so
 * the collector must be alone in its capture. */
void ky_counters_set_interval(KyCollector *collector, int64_t interval_ns);

/* Takes one reading, only to give the errors and warnings that opening with these paths would. */
bool ky_counters_probe(const char *root, const KyStrings *paths, KyStrings *warnings,
                       KyError *error);

/* Checks a path against the catalogue, and on Windows one that is not in it against PDH. The error
 * is one of usage and names the nearest match. Appends the path as series spell it, with any
 * wildcards kept, to `spelling` unless that is NULL. */
bool ky_counters_check(const char *text, KyText *spelling, KyError *error);

/* Adds the paths of the counters that every recording holds. */
void ky_counters_add_basic(KyStrings *paths);

/* Adds those that tell whether threads were kept from the processors, if this system can have them.
 * A request for basic counters and threads gets them unasked, and no warning if they are missing.
 */
void ky_counters_add_limits(KyStrings *paths);

typedef struct {
    const char *object, *counter, *meaning;
    KyCounterUnit unit;
    bool has_instances;
} KyCounterInfo;

/* The whole catalogue of this system, object by object, whether or not the machine has the
 * counters. Its strings are static. Returns false past its end. */
bool ky_counters_describe(size_t index, KyCounterInfo *info);

/* What an object and its instances are. "" for one outside the catalogue. */
const char *ky_counters_describe_object(const char *object);

/* What a machine must have for an object, such as "a battery". NULL if that is nothing special. */
const char *ky_counters_object_needs(const char *object);

typedef void (*KyCounterVisit)(const KyCounterInfo *info, void *context);

/* Visits, in the catalogue's order, those of its counters that this user can read on this machine
 * now. The object is a pattern. This and the functions below take a reading, which is slow; any
 * thread may call them. */
bool ky_counters_visit_present(const char *root, const char *object, KyCounterVisit visit,
                               void *context, KyError *error);

/* Visits what the machine has beyond the catalogue in an object, which only Windows does. Both
 * names are patterns. The strings last as long as the visit. */
void ky_counters_visit_others(const char *object, const char *counter, KyCounterVisit visit,
                              void *context);

/* Adds the instances that a wildcard would match now, as they stand between a path's brackets. */
bool ky_counters_list_instances(const char *root, const char *object, KyStrings *instances,
                                KyError *error);

/* The same, but only those that have the counter, of an object that has instances. */
bool ky_counters_list_instances_with(const char *root, const char *object, const char *counter,
                                     KyStrings *instances, KyError *error);
