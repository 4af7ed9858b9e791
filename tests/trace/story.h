/* Tells a trace's events one by one, and checks the tables that come of them.
 *
 * Times are in milliseconds. Events go to an importer, or to any other sink.
 */
#pragma once

#include "event/event.h"
#include "tests/support/support.h"
#include "trace/importer.h"

#define KERNEL UINT64_C(0xFFFFF80000000000)
#define TICKS(ms) ((int64_t)(ms)*10000)

typedef struct {
    KyClock clock;
    KyImporter *importer;
    KySink *sink;
    int64_t time_ticks;
    uint16_t cpu;
    KyTrace *trace; /* set by story_finish() */
} Story;

extern Story story;

/* A test that starts with an empty story. */
#define STORY_TEST(test) cmocka_unit_test_setup_teardown(test, story_set_up, story_tear_down)
int story_set_up(void **state);
int story_tear_down(void **state);

/* The time and processor of the events that follow. */
void at(int64_t time_ms, uint16_t cpu);

#define TELL(event_type, ...) tell((KyEvent){.type = KY_EVENT_##event_type, __VA_ARGS__})
void tell(KyEvent event);

#define LIST(Type, ...) ((const Type[]){__VA_ARGS__})
#define COUNT(Type, ...) KY_COUNT_OF(LIST(Type, __VA_ARGS__))
#define TELL_BATCH(event_type, interval_ms, Type, ...)                                             \
    TELL(event_type, .batch = {TICKS(interval_ms), COUNT(Type, __VA_ARGS__),                       \
                               .items = LIST(Type, __VA_ARGS__)})

/* Frames are innermost first. */
#define TELL_STACK(owner_ms, tid, ...)                                                             \
    TELL(STACK, .stack = {TICKS(owner_ms), 0, tid, .frames = LIST(uint64_t, __VA_ARGS__),          \
                          .frame_count = COUNT(uint64_t, __VA_ARGS__)})

/* A process, whose parent is 1 and whose command is its name, and its main thread. */
void tell_process(KyPhase phase, uint32_t pid, const char *name);
void tell_thread(KyPhase phase, uint32_t pid, uint32_t tid, const char *name);
void tell_image(KyPhase phase, uint32_t pid, uint64_t base, const char *path); /* of 0x1000 bytes */
void tell_sample(uint32_t tid, uint64_t address);
void tell_switch(uint32_t old_tid, uint32_t new_tid);
void tell_recorded_by_kymo(void);

const KyTrace *story_finish(void);

/* The rows of a table, as "a b|c d" with "-" for null. The range is optional. */
#define assert_table(table, columns, expected) assert_range(table, columns, -1, -1, expected)
#define assert_range(table, columns, from_ms, to_ms, expected)                                     \
    assert_string_equal(story_rows(table, columns, from_ms, to_ms), expected)
const char *story_rows(const char *table_name, const char *columns, int64_t from_ms, int64_t to_ms);
