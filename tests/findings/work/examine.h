/* Runs the rules of commands, interrupts and memory on a story, after findings that a test gives.
 */
#pragma once

#include "analysis/findings/findings.h"
#include "tests/trace/story.h"

extern KyFindings found;

#define EXAMINE_TEST(test) cmocka_unit_test_setup_teardown(test, story_set_up, examine_tear_down)
int examine_tear_down(void **state);

/* Forgets the story and the findings, and begins a story of Linux. */
void begin_again(void);
void end_at(int64_t time_ms);

void given(const char *kind, uint32_t pid, int64_t from_ms, int64_t to_ms, int64_t cost_ms);

/* Returns the kinds that are left, joined by spaces. The evidence of each new one must have rows.
 */
const char *examine(void);
const char *examine_range(int64_t from_ms, int64_t to_ms);

const KyFinding *last_found(void);

int run_command_tests(void);
