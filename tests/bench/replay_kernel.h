/* A double of the kernel's side of perf, for any number of processors.
 *
 * The linker puts it in the place of ky_perf_session_open(). Its buffers have the sizes that the
 * product would ask for, and wake their reader when a quarter full. Its threads belong to this
 * process, and their stacks are real ones of this program.
 */
#pragma once

#include <stdint.h>

void replay_kernel_boot(uint32_t processor_count);

/* These two need an open collector. The second makes so many records on each processor, spread over
 * the time since its last call. */
void replay_kernel_start_threads(void);
void replay_kernel_run(uint64_t sample_count, uint64_t switch_count);

uint64_t replay_kernel_lost_count(void);
