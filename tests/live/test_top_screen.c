/* The layout of `kymo top`, on machines and terminals of every size. */
#include <string.h>

#include "base/escape.h"
#include "cli/top_view.h"
#include "tests/collectors/fake_machine.h"

/* Only the last core is busy. */
static void write_cores(FakeMachine *machine, int core_count, int steps)
{
    KyText text = {0};
    for (int i = 0; i < core_count; i++) {
        const int busy = i == core_count - 1 ? steps : 0;
        ky_text_printf(&text, "cpu%d %d 0 0 %d 0 0 0 0\n", i, busy, steps - busy);
    }
    fake_write(machine, "proc/stat", "%s", ky_text_string(&text));
    ky_text_clear(&text);
}

/* Draws, checks that it fits, and returns the text without its escape sequences. */
static char *draw(const KyTopView *view, size_t width, size_t height)
{
    KyText raw = {0}, line = {0}, all = {0};
    ky_top_draw(view, &(KyTopScreen){width, height, true, true}, &raw);
    size_t line_count = 1;
    for (const char *at = ky_text_string(&raw); *at; at++) {
        if (*at == '\x1b') {
            at += strcspn(at, "HKm");
        } else if (*at == '\n') {
            line_count++;
            ky_text_reset(&line);
        } else if (*at != '\r') {
            ky_text_append_bytes(&line, at, 1);
            ky_text_append_bytes(&all, at, 1);
        }
        if (at[1] == '\r' || at[1] == '\0')
            assert_in_range(ky_display_width(ky_text_string(&line)), 0, width);
    }
    assert_int_equal(line_count, height);
    ky_text_clear(&raw);
    ky_text_clear(&line);
    return ky_text_steal(&all);
}

TEST(any_number_of_cores_fits_any_terminal)
{
    static const int core_counts[] = {1, 2, 16, 33, 256, 4096};
    static const size_t sizes[][2] = {{1, 1}, {20, 5}, {40, 12}, {67, 20}, {80, 24}, {250, 70}};
    for (size_t i = 0; i < KY_COUNT_OF(core_counts); i++) {
        FakeMachine *machine = fake_new();
        write_cores(machine, core_counts[i], 0);
        fake_task(machine, (FakeTask){.pid = 5, .name = "\x1b[2Jwide 日本"});
        fake_start(machine, true, KY_PATH_CORES);
        write_cores(machine, core_counts[i], 100);
        fake_step(machine, 1000);
        KyTopView view = {.live = machine->live, .interval_ns = KY_NS_PER_SECOND};
        for (int core = 0; core < core_counts[i]; core++)
            KY_ARRAY_PUSH(&view.cores, ky_live_series_at(machine->live, (size_t)core));

        for (size_t j = 0; j < KY_COUNT_OF(sizes); j++) {
            char *screen = draw(&view, sizes[j][0], sizes[j][1]);
            if (sizes[j][0] >= 80) {
                assert_true(strstr(screen, "■ 100.0%") || strstr(screen, "█"));
                assert_contains(screen, "[2Jwide");
                assert_contains(screen, "100% is one core");
            }
            free(screen);
        }
        KY_ARRAY_CLEAR(&view.cores);
        fake_free(machine);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_cores_fits_any_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
