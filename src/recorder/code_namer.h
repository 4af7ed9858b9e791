/* Follows the JIT maps of the processes that run generated code, from the first such address to the
 * end of each. It has a thread of its own, since a line's time is only as good as the reading is
 * prompt. One other thread calls everything here, with the times of ky_now_ticks() in order.
 */
#pragma once

#include "base/error.h"
#include "event/event.h"

typedef struct KyCodeNamer KyCodeNamer;

/* Its thread puts Code events in the sink. They have no time of their own yet. */
KyCodeNamer *ky_code_namer_start(KySink *sink, KyError *error);

/* Reads each map once more, and frees the namer. Accepts NULL. */
void ky_code_namer_finish(KyCodeNamer *namer);

void ky_code_namer_follow(KyCodeNamer *namer, const KyProcessEvent *process, int64_t time_ticks);

/* Once in a process is enough, also if the address is used for other code later. */
void ky_code_namer_ask(KyCodeNamer *namer, uint32_t pid, int64_t time_ticks, uint64_t address);

/* Everything until then has been told. */
void ky_code_namer_advance(KyCodeNamer *namer, int64_t time_ticks);

/* Waits for the requests that its thread has not taken yet. */
void ky_code_namer_settle(KyCodeNamer *namer);
