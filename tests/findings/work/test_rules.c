/* The rules `interrupt-storm` and `memory-growth` on made-up traces. commands.c has the third. */
#include "base/number.h"
#include "tests/findings/work/examine.h"

enum { APP = 7, MIB = 1 << 20, TICKS_PER_US = 10 };

typedef struct {
    const char *name; /* NULL for a DPC of a driver */
    int from_ms, to_ms, per_ms, length_us;
} Burst;

/* It lasts 2 s, and the application runs throughout. */
static void play_interrupts(Burst burst)
{
    begin_again();
    tell_process(KY_PHASE_RUNDOWN_START, APP, "app");
    tell_image(KY_PHASE_RUNDOWN_START, 0, KERNEL, "net.sys");
    const uint64_t key = burst.name ? ky_interrupt_key(KY_INTERRUPT_SOFT, burst.name) : KERNEL + 16;
    if (burst.name)
        TELL(INTERRUPT_NAME, .interrupt_name = {key, KY_INTERRUPT_SOFT, burst.name});
    for (int ms = 0; ms < 2000; ms++) {
        at(ms, 1);
        tell_sample(APP, KERNEL);
        for (int i = 1; ms >= burst.from_ms && ms < burst.to_ms && i <= burst.per_ms; i++) {
            story.time_ticks = TICKS(ms) + TICKS(i) / burst.per_ms;
            TELL(INTERRUPT, .interrupt = {KY_INTERRUPT_DPC,
                                          story.time_ticks - burst.length_us * TICKS_PER_US, key});
        }
    }
    end_at(2000);
}

TEST(a_storm_is_told_with_its_rate_and_its_victim_and_takes_in_the_sender_s_spike)
{
    play_interrupts((Burst){"NET_RX", 500, 1000, 10, 20});
    given("cpu-spike", APP, 480, 1010, 450);
    given("cpu-spike", APP, 1500, 1800, 300);
    given("cpu-spike", APP + 1, 500, 1000, 100);
    assert_string_equal(examine(), "cpu-spike cpu-spike interrupt-storm");
    assert_contains(last_found()->text,
                    "The softirq `NET_RX` came 10000 times a second and took 20% "
                    "of processor 1 for 500 ms, 100 ms in all. It interrupted `app`");
    assert_contains(last_found()->text, "work in `app` (pid 7). With that, it cost 450 ms.");
    assert_int_equal(last_found()->pid, APP);
    assert_int_equal(last_found()->cost_ns, 450 * KY_NS_PER_MS);
    ky_findings_clear(&found);
    assert_string_equal(examine_range(1100, 2000), "");
    assert_string_equal(examine_range(600, 700), "interrupt-storm");
    assert_int_equal(last_found()->cost_ns, 20 * KY_NS_PER_MS);
}

TEST(a_driver_s_few_long_dpcs_are_a_storm_even_if_they_never_stop)
{
    play_interrupts((Burst){NULL, 0, 2000, 1, 400});
    assert_string_equal(examine(), "interrupt-storm");
    assert_contains(last_found()->text,
                    "The DPC of `net.sys` came 1000 times a second and took 40%");
}

TEST(ticks_chores_blips_and_an_even_load_are_no_storm_but_a_fast_timer_is)
{
    const Burst calm[] = {{"local_timer", 0, 2000, 3, 40},
                          {"reschedule", 500, 900, 25, 4},
                          {"NET_RX", 500, 700, 10, 50},
                          {"NET_RX", 0, 2000, 4, 30}};
    for (size_t i = 0; i < KY_COUNT_OF(calm); i++) {
        play_interrupts(calm[i]);
        assert_string_equal(examine(), "");
    }
    play_interrupts((Burst){"local_timer", 500, 900, 15, 2});
    assert_string_equal(examine(), "interrupt-storm");
}

TEST(without_events_a_counter_tells_and_the_spike_of_that_time_is_part_of_it)
{
    begin_again();
    TELL_BATCH(COUNTER_SERIES, 0, KyCounterSeries,
               {1, KY_COUNTER_PERCENT, false, "\\Processor(1)\\% DPC Time"});
    for (int second = 1; second <= 6; second++) {
        at(1000 * (int64_t)second, 0);
        TELL_BATCH(COUNTER_VALUES, 1000, KyCounterValue, {1, second == 2 || second == 3 ? 30 : 0});
    }
    given("cpu-spike", APP, 1000, 3000, 1700);
    given("cpu-spike", APP + 1, 0, 6000, 1000);
    assert_string_equal(examine(), "cpu-spike interrupt-storm");
    assert_int_equal(last_found()->cost_ns, 1700 * KY_NS_PER_MS);
}

/* A reading a second, in MiB. The peak follows them, from a first value. */
#define PLAY_MEMORY(peak, ...) play_memory(peak, LIST(int, __VA_ARGS__), COUNT(int, __VA_ARGS__))
static const char *play_memory(int peak, const int *levels, size_t count)
{
    begin_again();
    TELL_BATCH(COUNTER_SERIES, 0, KyCounterSeries,
               {1, KY_COUNTER_BYTES, false, "\\Growing Process(a:b:7)\\Working Set - Private"},
               {2, KY_COUNTER_BYTES, false, "\\Growing Process(a:b:7)\\Working Set Peak"});
    for (size_t i = 0; i < count; i++) {
        at(1000 * (int64_t)(i + 1), 0);
        peak = KY_MAX(peak, levels[i]);
        TELL_BATCH(COUNTER_VALUES, 1000, KyCounterValue, {1, (double)levels[i] * MIB},
                   {2, (double)peak * MIB});
    }
    return examine();
}

TEST(memory_that_keeps_rising_is_a_leak)
{
    assert_string_equal(PLAY_MEMORY(0, 10, 20, 30), "memory-growth");
    assert_contains(last_found()->text, "`a:b` (pid 7) kept growing for 2 s, by 10 MiB a second");
    assert_int_equal(last_found()->cost_ns, 20 * MIB * 10);
    assert_string_equal(PLAY_MEMORY(0, 10, 500, 520, 540, 560, 580), "memory-growth");
    assert_contains(last_found()->text, "by 20 MiB a second");
    assert_string_equal(PLAY_MEMORY(0, 9, 9, 9, 9, 9, 9, 9, 9, 19, 29, 39, 49), "memory-growth");
    assert_int_equal(last_found()->from_ns, 8 * KY_NS_PER_SECOND);
    ky_findings_clear(&found);
    assert_string_equal(examine_range(1000, 4000), "");
    assert_string_equal(examine_range(10200, 10600), "memory-growth");
    assert_string_equal(PLAY_MEMORY(0, 10, 40, 20, 50, 30, 60, 40, 70, 50, 80, 60),
                        "memory-growth");
}

TEST(start_up_a_step_a_sawtooth_and_a_trickle_are_no_leak)
{
    assert_string_equal(PLAY_MEMORY(0, 10, 200, 200), "");
    assert_string_equal(PLAY_MEMORY(0, 10, 100, 200, 300, 300, 300, 300), "");
    assert_string_equal(PLAY_MEMORY(0, 10, 10, 10, 10, 10, 150, 300), "");
    assert_string_equal(PLAY_MEMORY(0, 10, 30, 50, 70, 10, 30, 50, 70, 10, 30, 50, 70), "");
    assert_string_equal(PLAY_MEMORY(60, 10, 20, 30, 40), ""); /* a sawtooth, read out of step */
    assert_string_equal(PLAY_MEMORY(0, 900, 905, 910, 915), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EXAMINE_TEST(a_storm_is_told_with_its_rate_and_its_victim_and_takes_in_the_sender_s_spike),
        EXAMINE_TEST(a_driver_s_few_long_dpcs_are_a_storm_even_if_they_never_stop),
        EXAMINE_TEST(ticks_chores_blips_and_an_even_load_are_no_storm_but_a_fast_timer_is),
        EXAMINE_TEST(without_events_a_counter_tells_and_the_spike_of_that_time_is_part_of_it),
        EXAMINE_TEST(memory_that_keeps_rising_is_a_leak),
        EXAMINE_TEST(start_up_a_step_a_sawtooth_and_a_trickle_are_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_command_tests();
}
