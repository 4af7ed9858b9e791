/* Has libFuzzer drive one target: fuzz --target=NAME [--seeds=FOLDER] [libFuzzer's arguments].
 *
 * The seeds are written to that folder first. Paths must be absolute. With no arguments it lists
 * the targets, each with the length of its longest input.
 */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

static const FuzzTarget *target;
static const char *seed_folder;

static void write_seed(const void *data, size_t bytes)
{
    static size_t count;
    char *path = ky_strdup_printf("%s/%zu", seed_folder, count++);
    fuzz_file(path, data, bytes);
    free(path);
}

static const char *option(char **arguments, const char *prefix)
{
    while (*arguments && !ky_has_prefix(*arguments, prefix))
        arguments++;
    return *arguments ? *arguments + strlen(prefix) : NULL;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    const char *name = option(*argv, "--target=");
    if (!name) {
        for (size_t i = 0; (target = fuzz_target_at(i)); i++)
            printf("%s %zu\n", target->name, target->max_bytes);
        exit(0);
    }
    target = fuzz_begin(name);
    seed_folder = option(*argv, "--seeds=");
    if (seed_folder)
        fuzz_list_seeds(target, true, write_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    fuzz_run(target, data, bytes);
    return 0;
}
