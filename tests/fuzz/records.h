/* Inputs that are records one after another, as they lie in an ETL buffer. */
#pragma once

#include "base/bytes.h"
#include "base/clock.h"
#include "event/record.h"
#include "tests/fuzz/fuzz.h"

#define FUZZ_CLOCK ((KyClock){KY_FILETIME_PER_SECOND, 0, KY_FILETIME_UNIX_EPOCH})

/* Passes over what is no record, and keeps times in order as the reader does. Each record's bytes
 * are a block of their own, which lasts only for the call. Returns how many there were. */
size_t fuzz_put_records(const void *data, size_t bytes, KySink *sink);

/* Tells a short trace that has every event that Kymo writes. */
void fuzz_tell_story(KySink *sink);

/* Gives the function the story, and records of every kind from each sample trace, in parts of
 * about this size. */
void fuzz_each_excerpt(size_t bytes, void (*take)(const void *data, size_t bytes));

/* For inputs whose records follow a few bytes that choose what is done with them. */
enum { FUZZ_CHOICE_BYTES = 8, FUZZ_TRACE_BYTES = 20 << 10 };

/* Makes seeds of the excerpts, with these first two bytes. The story gets each first byte below the
 * count, and the others one each. */
void fuzz_seed_with_choices(size_t count, uint8_t second_byte);
