/* The edges of the processors' rules, on made-up machines. */
#include "tests/findings/cpu/machine.h"

#define ON(source, core_count, seconds) ((Machine){source, (seconds)*1000, core_count, 0, 0, 0})
#define DECOY                                                                                      \
    {                                                                                              \
        "decoy", .percent = 100                                                                    \
    }
#define SPIKE(from, to)                                                                            \
    {                                                                                              \
        "app", "job", .from_ms = (from), .to_ms = (to)                                             \
    }
#define WORKER(...)                                                                                \
    {                                                                                              \
        NULL, "worker", __VA_ARGS__                                                                \
    }
#define RECORDER                                                                                   \
    {                                                                                              \
        "kymo", "kymo-counters", .pid = 50                                                         \
    }
#define NEIGHBOURS(...)                                                                            \
    {                                                                                              \
        "outside", .pid = KY_ID_OUTSIDE, __VA_ARGS__                                               \
    }

/* There must be just one finding. */
#define assert_only(lines, kind, part)                                                             \
    do {                                                                                           \
        const char *all = (lines);                                                                 \
        assert_contains(all, kind ": ");                                                           \
        assert_contains(all, part);                                                                \
        assert_string_equal(strchr(all, '\n') ? all : "", "");                                     \
    } while (0)
#define assert_none(lines) assert_string_equal(lines, "")

TEST(a_spike_is_told_with_its_thread_time_height_and_function)
{
    RUN(ON(BY_SAMPLES, 4, 10), DECOY, {"app", .percent = 100},
        {NULL, "job", .percent = 40, .from_ms = 4000, .to_ms = 5000});
    assert_string_equal(explain(),
                        "cpu-spike: Thread `job` of `app` (pid 101) used 100% of a core for 1 s, "
                        "against a usual 40% of a core. That is 600 ms of extra CPU "
                        "time, above all in `sudden_work`.");
    assert_none(explain_range(0, 4000));
    assert_none(explain_range(5000, 10000));
}

TEST(a_spike_shows_from_any_source_anywhere_on_any_machine)
{
    static const uint16_t core_counts[] = {1, 2, 64};
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        for (size_t i = 0; i < KY_COUNT_OF(core_counts); i++) {
            for (int from_ms = 0; from_ms <= 6000; from_ms += 3000) {
                RUN(ON(source, core_counts[i], 8), DECOY, {"other", .percent = i > 0 ? 100 : 0},
                    SPIKE(from_ms, from_ms + 2000));
                assert_only(explain(), "cpu-spike", "`job` of `app`");
            }
        }
    }
}

TEST(a_range_is_compared_with_what_lies_around_it)
{
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        RUN(ON(source, 2, 20), DECOY, SPIKE(8000, 12000));
        assert_only(explain_range(8000, 12000), "cpu-spike", "4 s of extra");
        assert_only(explain_range(9030, 9530), "cpu-spike", "500 ms of extra");
        assert_none(explain_range(1000, 7000));
    }
}

TEST(a_load_that_began_earlier_is_what_a_spike_stands_out_from)
{
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        for (int born_ms = 5000; born_ms <= 25000; born_ms += 20000) {
            RUN(ON(source, 4, 40), {"shell", .pid = 1},
                {"decoy", .percent = 100, .born_ms = born_ms},
                {"app", .percent = 100, .born_ms = 30000, .gone_ms = 32010});
            assert_only(explain_range(29000, 33000), "cpu-spike", "`app` (pid 102), newly started");
        }
    }
}

TEST(a_spike_may_fill_most_of_the_trace)
{
    RUN(ON(BY_SAMPLES, 2, 6), DECOY, SPIKE(1000, 5000));
    assert_only(explain(), "cpu-spike", "for 4 s, against");
    RUN(ON(BY_SAMPLES, 2, 6), SPIKE(1000, 6000));
    assert_only(explain(), "cpu-spike", "the new usual");
    assert_none(explain_range(3000, 4000));
    RUN(ON(BY_SAMPLES, 2, 6), SPIKE(0, 5000));
    assert_none(explain());
}

TEST(repeats_are_folded_unless_they_are_a_rhythm)
{
    RUN(ON(BY_SAMPLES, 2, 20), DECOY, {"app", .from_ms = 2000, .to_ms = 2500, .period_ms = 5000});
    assert_only(explain(), "cpu-spike", "4 times, 2 s in all");
    RUN(ON(BY_SAMPLES, 2, 20), {"timer", .to_ms = 300, .period_ms = 1000});
    assert_none(explain());
    RUN(ON(BY_SAMPLES, 2, 20), {"app", .to_ms = 300, .period_ms = 1000},
        {NULL, "job", .from_ms = 9400, .to_ms = 11900});
    assert_only(explain(), "cpu-spike", "`job` of `app`");
}

static void run_swarm(Source source, const char *other_name, const char *first_process)
{
    Plan plans[42] = {{first_process, .percent = 1, .pid = 2}, {"make", .parent_pid = 2}};
    for (int i = 0; i < 40; i++)
        plans[2 + i] = (Plan){i % 2 ? other_name : "cc", .percent = 100, .parent_pid = 101,
                              .born_ms = 3010 + 50 * i, .gone_ms = 3050 + 50 * i};
    run_plans(ON(source, 2, 10), plans, KY_COUNT_OF(plans));
}

TEST(a_swarm_goes_by_its_name_or_its_parent)
{
    run_swarm(BY_SAMPLES, "cc", "shell");
    assert_only(explain(), "cpu-spike", "40 `cc` processes under `make`");
    run_swarm(BY_SWITCHES, "as", "shell");
    assert_only(explain(), "cpu-spike", "40 processes such as");
    run_swarm(BY_POLLS, "cc", "kthreadd");
    assert_only(explain(), "cpu-spike", "no polled thread accounts for it");
    run_swarm(BY_POLLS, "cc", "shell");
    assert_none(explain());
}

TEST(steady_loads_get_nothing)
{
    for (Source source = BY_SAMPLES; source <= BY_COUNTERS; source++) {
        for (int seconds = 1; seconds <= 16; seconds *= 4) {
            RUN(ON(source, 2, seconds), DECOY, {"second", .percent = 100},
                {"third", .percent = 100});
            assert_none(explain());
            RUN(ON(source, 2, seconds), {"joiner", .percent = 0}, WORKER(.percent = 100),
                {"server", .percent = 20}, WORKER(.percent = 0), WORKER(.percent = 0));
            assert_none(explain());
        }
    }
}

TEST(neighbours_are_not_blamed_and_neither_are_those_they_displace)
{
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        RUN(ON(source, 1, 10), DECOY, NEIGHBOURS(.to_ms = 7000));
        assert_none(explain());
        RUN(ON(source, 2, 4), DECOY, WORKER(.percent = 8), WORKER(.percent = 8),
            WORKER(.percent = 8), NEIGHBOURS(.percent = 100), NEIGHBOURS(.percent = 100),
            NEIGHBOURS(.percent = 100));
        assert_none(explain());
    }
}

TEST(the_recorders_start_and_the_commands_own_life_are_no_spikes)
{
    RUN(ON(BY_SAMPLES, 2, 10), RECORDER, {NULL, "kymo-events", .from_ms = 200, .to_ms = 900},
        {"sh", .parent_pid = 50, .born_ms = 1000, .gone_ms = 5010},
        {"gzip", .parent_pid = 102, .percent = 100, .born_ms = 1000, .gone_ms = 3500},
        {"sort", .parent_pid = 102, .percent = 100, .born_ms = 3500, .gone_ms = 5000});
    assert_none(explain());
    RUN(ON(BY_SAMPLES, 2, 10), RECORDER, {NULL, "kymo-events", .from_ms = 4000, .to_ms = 5000});
    assert_only(explain(), "cpu-spike", "`kymo-events`");
}

TEST(a_loss_is_not_idleness_and_polls_fill_in_for_samples)
{
    RUN(((Machine){BY_SAMPLES, 10000, 2, 1000, 8000, KY_LOSS_RING}), DECOY);
    assert_none(explain());
    RUN(((Machine){BY_SAMPLES, 20000, 2, 0, 15000, KY_LOSS_UNSAMPLED}), DECOY, SPIKE(5000, 7000));
    assert_only(explain(), "cpu-spike", "2 s of extra CPU time.");
}

TEST(counters_tell_when_how_high_and_which_process)
{
    RUN(ON(BY_COUNTERS, 2, 20), DECOY, SPIKE(5000, 8000));
    assert_string_equal(explain(), "cpu-spike: `app` used 100% of a core for 3 s, "
                                   "against a usual 0%.");
    RUN(ON(BY_COUNTERS, 2, 20), DECOY, NEIGHBOURS(.from_ms = 5000, .to_ms = 8000));
    assert_only(explain(), "cpu-spike", "100% busy for 3 s, against a usual 50%");
    RUN(ON(BY_COUNTERS, 1, 5), DECOY, {"a", .percent = 100}, {"b", .percent = 100});
    assert_only(explain(), "too-few-cores", "2 threads in the queue");
}

TEST(a_thread_is_saturated_if_others_depend_on_it)
{
    RUN(ON(BY_SWITCHES, 2, 5), DECOY, {"rival", .percent = 100}, {"gzip", .percent = 100},
        {"wc", .percent = 10, .is_fed = true});
    assert_only(explain(), "saturated-thread", "though it got only");
    RUN(ON(BY_SWITCHES, 4, 5), DECOY, {"gzip", .percent = 100},
        {"wc", .percent = 10, .is_fed = true});
    assert_only(explain(), "saturated-thread", "`wc` (pid 102) waited 4.");
}

TEST(a_busy_thread_that_nobody_waits_for_is_a_bystander)
{
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        RUN(ON(source, 2, 5), {"app", "loop", .percent = 100}, WORKER(.percent = 0),
            WORKER(.percent = 5), WORKER(.percent = 5));
        assert_none(explain());
        RUN(ON(source, 2, 5), RECORDER, {"yes", .parent_pid = 50, .percent = 100});
        assert_none(explain());
    }
}

TEST(a_long_spike_of_one_thread_is_one_finding)
{
    RUN(ON(BY_SAMPLES, 4, 12), SPIKE(3000, 7000), WORKER(.percent = 0), WORKER(.percent = 0));
    assert_only(explain(), "cpu-spike", "`job`");
    RUN(ON(BY_SAMPLES, 4, 12), {"app", "job", .percent = 100, .born_ms = 3000, .gone_ms = 7000},
        WORKER(.born_ms = 3000, .gone_ms = 7000), WORKER(.born_ms = 3000, .gone_ms = 7000));
    assert_only(explain(), "saturated-thread", "`job`");
}

#define FOUR_WORKERS(...)                                                                          \
    {"app", .percent = 0}, WORKER(__VA_ARGS__), WORKER(__VA_ARGS__), WORKER(__VA_ARGS__),          \
        WORKER(__VA_ARGS__)

TEST(too_many_threads_wait_for_cores)
{
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        RUN(ON(source, 2, 4), DECOY, FOUR_WORKERS(.percent = 100));
        assert_only(explain(), "too-few-cores", " s for a core: both cores were full for 4 s");
        assert_contains(explain(), "`decoy` (pid 100) held 40% of a core");
        RUN(ON(source, 2, 10), DECOY, FOUR_WORKERS(.from_ms = 3000, .to_ms = 6010));
        assert_only(explain(), "too-few-cores", "4 `worker` threads of `app`");
        RUN(ON(source, 2, 10), FOUR_WORKERS(.percent = 100),
            {"late", .from_ms = 3000, .to_ms = 6000});
        assert_only(explain(), "cpu-spike", "`late`");
    }
}

TEST(confined_threads_wait_beside_idle_cores)
{
    for (Source source = BY_SAMPLES; source <= BY_SWITCHES; source++) {
        RUN(ON(source, 8, 4), FOUR_WORKERS(.percent = 100, .core_mask = 0x6));
        assert_only(explain(), "too-few-cores", "confined to cores 1 and 2");
    }
}

TEST(throttling_is_neither_a_spike_nor_a_lack_of_cores)
{
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        RUN(ON(source, 2, 10), DECOY, {"light", .percent = 30},
            {"app", .from_ms = 3000, .to_ms = 6000, .quota_percent = 50});
        assert_only(explain(), "throttling", "`/job` used up its CPU quota of 50% of a core");
        assert_contains(explain(),
                        "within 3 s. Going by who used just that much, it held back `app`");
        assert_none(explain_range(7000, 9000));
    }
}

TEST(a_throttled_process_is_named_only_if_it_can_be_told)
{
    for (Source source = BY_SAMPLES; source <= BY_POLLS; source++) {
        RUN(ON(source, 4, 4), {"twin", .percent = 50},
            {"app", .percent = 100, .quota_percent = 50});
        assert_only(explain(), "throttling", source == BY_SWITCHES ? "`app`" : "for 2 s");
        assert_true(!strstr(explain(), "`twin`") &&
                    (source == BY_SWITCHES || !strstr(explain(), "`app`")));
    }
    RUN(ON(BY_SAMPLES, 2, 4), DECOY, NEIGHBOURS(.percent = 100, .quota_percent = 50));
    assert_none(explain());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORY_TEST(a_spike_is_told_with_its_thread_time_height_and_function),
        STORY_TEST(a_spike_shows_from_any_source_anywhere_on_any_machine),
        STORY_TEST(a_range_is_compared_with_what_lies_around_it),
        STORY_TEST(a_load_that_began_earlier_is_what_a_spike_stands_out_from),
        STORY_TEST(a_spike_may_fill_most_of_the_trace),
        STORY_TEST(repeats_are_folded_unless_they_are_a_rhythm),
        STORY_TEST(a_swarm_goes_by_its_name_or_its_parent),
        STORY_TEST(steady_loads_get_nothing),
        STORY_TEST(neighbours_are_not_blamed_and_neither_are_those_they_displace),
        STORY_TEST(the_recorders_start_and_the_commands_own_life_are_no_spikes),
        STORY_TEST(a_loss_is_not_idleness_and_polls_fill_in_for_samples),
        STORY_TEST(counters_tell_when_how_high_and_which_process),
        STORY_TEST(a_thread_is_saturated_if_others_depend_on_it),
        STORY_TEST(a_busy_thread_that_nobody_waits_for_is_a_bystander),
        STORY_TEST(a_long_spike_of_one_thread_is_one_finding),
        STORY_TEST(too_many_threads_wait_for_cores),
        STORY_TEST(confined_threads_wait_beside_idle_cores),
        STORY_TEST(throttling_is_neither_a_spike_nor_a_lack_of_cores),
        STORY_TEST(a_throttled_process_is_named_only_if_it_can_be_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
