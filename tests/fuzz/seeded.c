/* Drives a target without libFuzzer, the same way each time: fuzz NAME LAST [FILE...].
 *
 * It runs the files, the seeds, and changed copies of the seeds, and prints how many of the seeds
 * and of the copies were taken. Each input is first written to the file LAST, for after a crash.
 * Paths must be absolute. With no arguments it lists the targets.
 */
#include <stdio.h>

#include "base/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

static const FuzzTarget *target;
static const char *last_path;
static KY_ARRAY(KyText) seeds;

static bool run(const KyText *input)
{
    fuzz_file(last_path, input->items, input->count);
    return fuzz_run(target, input->items, input->count);
}

static void keep_seed(const void *data, size_t bytes)
{
    KY_ARRAY_PUSH(&seeds, (KyText){0});
    ky_text_append_bytes(&seeds.items[seeds.count - 1], data, bytes);
}

static void change(KyText *input, uint64_t *state)
{
    static const uint64_t edges[] = {0, 1, 0xFFFF, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    const uint32_t bytes = (uint32_t)input->count;
    uint32_t at = ky_test_random(state, bytes);
    for (int tries = 0; tries < 16 && input->items[at] == 0; tries++) /* much of a file is fill */
        at = ky_test_random(state, bytes);
    const uint32_t from = ky_test_random(state, bytes), length = 1u << ky_test_random(state, 4);
    const uint32_t kind = ky_test_random(state, 16);
    if (kind == 0)
        input->count = at + 1;
    else if (kind < 6)
        memmove(input->items + at, input->items + from, KY_MIN(length, bytes - KY_MAX(at, from)));
    else if (kind < 11 && !target->is_text)
        memcpy(input->items + at, &edges[from % KY_COUNT_OF(edges)], KY_MIN(length, bytes - at));
    else
        ((uint8_t *)input->items)[at] ^= 1u << ky_test_random(state, 8);
}

static bool run_changed(const KyText *seed, uint64_t *state)
{
    KyText input = {0};
    ky_text_append_bytes(&input, seed->items, seed->count);
    for (uint32_t count = 1u << ky_test_random(state, 4); input.count > 0 && count > 0; count--)
        change(&input, state);
    const bool is_taken = run(&input);
    ky_text_clear(&input);
    return is_taken;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        for (size_t i = 0; (target = fuzz_target_at(i)); i++)
            puts(target->name);
        return 0;
    }
    target = fuzz_begin(argv[1]);
    last_path = argv[2];
    for (int i = 3; i < argc; i++) {
        KyText input = {0};
        FUZZ_CHECK(ky_file_read_all(argv[i], target->max_bytes, &input, NULL));
        run(&input);
        ky_text_clear(&input);
    }

    fuzz_list_seeds(target, false, keep_seed);
    size_t seed_count = 0, copy_count = 0;
    uint64_t state = 1;
    for (size_t i = 0; i < seeds.count; i++)
        seed_count += run(&seeds.items[i]);
    for (size_t round = 0; seeds.count > 0 && round < target->round_count; round++)
        copy_count += run_changed(&seeds.items[round % seeds.count], &state);
    printf("%zu %zu\n", seed_count, copy_count);
    return 0;
}
