/* A fuzz target gives any bytes to one parser, and uses what comes of them as Kymo would.
 *
 * It touches nothing outside its scratch folder, which is also its home and current folder.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

typedef struct {
    const char *name;
    /* Returns whether the parser took the input. A NUL follows the bytes only if `is_text`. */
    bool (*run)(const char *data, size_t bytes);
    size_t max_bytes;
    bool is_text;
    unsigned round_count; /* of the seeded run */

    /* Its seeds, each of which is optional. */
    const char *const *texts;
    const char *const *files; /* patterns, which start with source/, samples/ or shared/ */
    void (*make_seeds)(void); /* calls fuzz_seed() */
} FuzzTarget;

#define FUZZ_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FUZZ_TARGET(name, ...) const FuzzTarget fuzz_##name##_target = {#name, __VA_ARGS__}

#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *what, const char *file, int line);

/* Passes the outcome on, and holds a refusal to having a reason. */
bool fuzz_outcome(bool is_taken, const KyError *error);

/* Reads all of a text, so that a sanitizer sees it. Accepts NULL. */
void fuzz_touch(const char *text);

/* Writes a file in the scratch folder, and returns its name. */
const char *fuzz_file(const char *name, const void *data, size_t bytes);

/* Splits a text at each separator. */
KyStrings fuzz_split(const char *text, char separator);

void fuzz_seed(const void *data, size_t bytes);
void fuzz_seed_file(const char *path);

/* Calls the function with each path that matches a pattern as in `files`. */
void fuzz_each_file(const char *pattern, void (*take)(const char *path));

/* For the two drivers. */

const FuzzTarget *fuzz_target_at(size_t index); /* NULL past the last */

/* Moves into the scratch folder. Exits if there is no such target. */
const FuzzTarget *fuzz_begin(const char *name);

bool fuzz_run(const FuzzTarget *target, const void *data, size_t bytes);

/* Gives each seed to the function. Without `is_thorough`, those that take long to make are left
 * out.
 */
void fuzz_list_seeds(const FuzzTarget *target, bool is_thorough,
                     void (*take)(const void *data, size_t bytes));
extern bool fuzz_is_thorough;
