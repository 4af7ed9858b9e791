/* A sink that keeps what it is given, decoded, for a test to look through. */
#pragma once

#include "event/event.h"

typedef struct {
    KyRecord record;
    KyEvent event;
    void *packed;
    KyArena arena;
} KyLogged;

typedef struct {
    KySink sink;
    KY_ARRAY(KyLogged) entries;
    int64_t promised_ticks;
    bool is_dropping; /* set it to refuse records, as a full ring does */
} KyEventLog;

void ky_event_log_init(KyEventLog *log);
void ky_event_log_clear(KyEventLog *log); /* leaves it ready for more */

size_t ky_event_log_count(const KyEventLog *log, KyEventType type);

/* Fails the test if there is no such event. */
const KyEvent *ky_event_log_nth(const KyEventLog *log, KyEventType type, size_t index);
