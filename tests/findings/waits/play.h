/* Writes a story thread by thread, in any order of time. Each thread has a processor of its own,
 * and runs whenever it does not wait. Times are in milliseconds.
 *
 * A stack is its functions, outermost first, joined by ';'. Those after a '>' are the C library's.
 */
#pragma once

#include "tests/trace/story.h"

enum { BY_TIMER = 0, BY_NOBODY = -1 }; /* in place of a waker */
enum { NEVER = 1 << 20 };

#define ASLEEP "tick>nanosleep"

/* A tid of 1 to 9 is a thread of the process `app`, and a higher one a process of its own. */
void cast(uint32_t tid, const char *name);
void cast_between(uint32_t tid, const char *name, int64_t from_ms, int64_t to_ms);
void play_on_windows(void);

/* The reason is what Linux would give for the stack, which may be NULL. */
void waits(uint32_t tid, int64_t from_ms, int64_t to_ms, const char *stack, int waker);
void waits_because(uint32_t tid, int64_t from_ms, int64_t to_ms, uint8_t reason, const char *stack,
                   int waker);
void is_preempted(uint32_t tid, int64_t from_ms, int64_t to_ms);
void ticks(uint32_t tid, int64_t from_ms, int64_t to_ms); /* sleeps for 9 of each 10 */
void is_sampled(uint32_t tid, int64_t from_ms, int64_t to_ms, const char *stack);

/* Any other event. The stack may be NULL. */
void happens(int64_t time_ms, uint32_t tid, KyEvent event, const char *stack);

/* This folder's findings in a play of 2 s, as "kind cost: text" joined by '|'. Each one's evidence
 * must have rows. */
const char *findings_between(int64_t from_ms, int64_t to_ms);
#define assert_findings(expected) assert_string_equal(findings_between(0, NEVER), expected)

#define PLAY_TEST(test) cmocka_unit_test_setup_teardown(test, story_set_up, play_tear_down)
int play_tear_down(void **state);
