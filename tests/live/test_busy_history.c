#include "tests/live/scene.h"

#define SECOND KY_NS_PER_SECOND

static KyBusiest at(const KyBusyHistory *history, int64_t time_ns, int32_t core)
{
    KyBusiest busiest;
    assert_true(ky_busy_history_at(history, time_ns, core, &busiest));
    return busiest;
}

static Scene *two_programs(void)
{
    Scene *scene = scene_new();
    scene_start(scene, 1, 0, "pool", 0);
    scene_define(scene, (KyTask){1, 2, .process_name = "pool", .thread_name = "second"});
    scene_start(scene, 5, 0, "solo", 0);
    READ(scene, {1, 0, .ms = 400}, {2, 1, .ms = 300}, {5, 1, .ms = 600});
    return scene;
}

TEST(the_past_names_a_process_and_a_thread_that_are_gone)
{
    Scene *scene = two_programs();
    scene_define(scene, (KyTask){5, 5, .has_ended = true});
    READ(scene, {0});
    const KyBusyHistory *history = ky_live_busy_history(scene->live);
    const KyBusiest all = at(history, 500 * MS, KY_ALL_CORES);
    assert_string_equal(all.process.name, "pool");
    assert_near(all.process.percent, 70, 0.01);
    assert_int_equal(all.thread.id, 5);
    assert_string_equal(all.thread_process_name, "solo");
    assert_string_equal(at(history, 500 * MS, 0).process.name, "pool");
    assert_string_equal(at(history, 500 * MS, 1).process.name, "solo");
    assert_null(at(history, 1500 * MS, KY_ALL_CORES).process.name);
    scene_free(scene);
}

TEST(events_replace_what_polling_guessed_of_the_processes_that_they_see)
{
    Scene *scene = two_programs();
    KyBusyHistory *history = ky_live_busy_history(scene->live);
    KyCpuShare share = {5, 5, 0, 600 * MS, "solo", .thread_name = "solo"};
    KyCpuSlice slice = {10 * MS, 1010 * MS, KY_CPU_SOME_TRACED, {&share, 1, 1}, .lost_count = 1};
    ky_busy_history_refine(history, &slice);
    assert_int_equal(at(history, MS, 0).source, KY_CPU_POLLED);
    slice.lost_count = 0;
    ky_busy_history_refine(history, &slice);
    assert_int_equal(at(history, MS, 0).source, KY_CPU_SOME_TRACED);
    assert_string_equal(at(history, MS, 0).process.name, "solo");
    assert_string_equal(at(history, MS, 1).thread.name, "second");
    scene_free(scene);
}

TEST(loads_are_of_the_chosen_process_and_not_of_the_next_with_its_pid)
{
    Scene *scene = two_programs();
    READ(scene, {1, 0, .ms = 900});
    READ(scene, {1, KY_NO_CORE, .ms = 900});
    KyHistory *cores[] = {ky_history_new(8), ky_history_new(8)};
    KyCoreLoads loads = {&(KyChosenProcess){1, 0, SECOND}, 1, 0, KY_NEVER, cores, .core_count = 2};
    ky_busy_history_loads(ky_live_busy_history(scene->live), &loads);
    assert_true(loads.estimated_count == 2 && loads.unknown_count == 1 && loads.exact_count == 0);
    for (int core = 0; core < 2; core++) {
        KyBucket buckets[4];
        assert_int_equal(ky_history_buckets(cores[core], 0, KY_NEVER, buckets, 4), 2);
        assert_near(buckets[0].mean, core == 0 ? 40 : 30, 0.01);
        assert_near(buckets[1].mean, 0, 0);
        ky_history_free(cores[core]);
    }
    scene_free(scene);
}

static double first_load(const KyBusyHistory *history, uint32_t pid)
{
    KyHistory *core = ky_history_new(8);
    ky_busy_history_loads(history, &(KyCoreLoads){&(KyChosenProcess){pid, 0, KY_NEVER}, 1, 0,
                                                  KY_NEVER, &core, .core_count = 1});
    KyBucket bucket;
    assert_int_equal(ky_history_buckets(core, 0, KY_NEVER, &bucket, 1), 1);
    ky_history_free(core);
    return bucket.mean;
}

TEST(loads_include_descendants_but_not_the_child_of_an_earlier_holder_of_the_pid)
{
    Scene *scene = scene_new();
    scene_start(scene, 9, 2, "orphan", 0);
    scene_start(scene, 2, 1, "make", 10);
    scene_start(scene, 3, 2, "gcc", 20);
    scene_start(scene, 4, 3, "cc1", 20);
    READ(scene, {2, 0, .ms = 100}, {4, 0, .ms = 500}, {9, 0, .ms = 300});
    assert_near(first_load(ky_live_busy_history(scene->live), 2), 60, 0.01);
    assert_near(first_load(ky_live_busy_history(scene->live), 3), 50, 0.01);
    scene_free(scene);
}

TEST(a_build_of_more_processes_than_are_kept_is_summed_under_its_ancestor)
{
    enum { INIT = 1, MAKE, SOLO };
    KyBusyHistory *history = ky_busy_history_new(64);
    KyCpuSlice *slice = KY_NEW(KyCpuSlice);
    slice->end_ns = SECOND;
    ky_map_insert(&slice->parents, MAKE)->number = INIT;
    ky_map_insert(&slice->parents, SOLO)->number = INIT;
    KY_ARRAY_PUSH(&slice->shares,
                  (KyCpuShare){SOLO, SOLO, 0, 300 * MS, "solo", .thread_name = "solo"});
    for (uint32_t gcc = 10; gcc < 1010; gcc += 2) {
        ky_map_insert(&slice->parents, gcc)->number = MAKE;
        ky_map_insert(&slice->parents, gcc + 1)->number = gcc;
        KY_ARRAY_PUSH(&slice->shares,
                      (KyCpuShare){gcc + 1, gcc + 1, 0, MS, "cc1", .thread_name = "cc1"});
    }
    ky_busy_history_add(history, slice);
    assert_near(first_load(history, MAKE), 50, 0.01);
    assert_near(first_load(history, INIT), 80, 0.01);
    assert_string_equal(at(history, MS, 0).process.name, "solo");
    ky_cpu_slice_free(slice);
    ky_busy_history_free(history);
}

TEST(a_process_of_many_small_threads_is_not_lost)
{
    KyBusyHistory *history = ky_busy_history_new(64);
    KyCpuSlice slice = {.end_ns = SECOND};
    KY_ARRAY_PUSH(&slice.shares, (KyCpuShare){1, 1, 0, 300 * MS, "solo", .thread_name = "solo"});
    for (uint32_t tid = 10; tid < 5010; tid++)
        KY_ARRAY_PUSH(&slice.shares,
                      (KyCpuShare){2, tid, 0, MS / 10, "crowd", .thread_name = "member"});
    ky_busy_history_add(history, &slice);
    assert_near(at(history, MS, 0).process.percent, 50, 0.1);
    assert_string_equal(at(history, MS, 0).thread.name, "solo");
    KY_ARRAY_CLEAR(&slice.shares);
    ky_busy_history_free(history);
}

TEST(a_full_history_still_reaches_its_start_and_is_fine_near_its_end)
{
    enum { CAPACITY = 128, SECONDS = 20000, TURN = 2000 };
    KyBusyHistory *history = ky_busy_history_new(CAPACITY);
    for (int64_t second = 0; second < SECONDS; second++) {
        const uint32_t pid = (uint32_t)(second / TURN), brief = 100 + (uint32_t)second;
        KyCpuShare shares[] = {{pid, pid, 0, 800 * MS, "turn", .thread_name = "turn"},
                               {brief, brief, 0, 100 * MS, "brief", .thread_name = "brief"}};
        ky_busy_history_add(history, &(KyCpuSlice){second * SECOND, (second + 1) * SECOND,
                                                   .shares = {shares, 2, 2}});
    }
    for (int64_t turn = 0; turn < SECONDS / TURN; turn++)
        assert_int_equal(at(history, (turn * TURN + TURN / 2) * SECOND, 0).process.id, turn);
    size_t count = 0;
    for (int64_t time_ns = 1; time_ns < SECONDS * SECOND; count++)
        time_ns = at(history, time_ns, 0).end_ns + 1;
    assert_true(count <= CAPACITY);
    assert_true(at(history, (SECONDS - 10) * SECOND, 0).start_ns == (SECONDS - 11) * SECOND);
    ky_busy_history_free(history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_past_names_a_process_and_a_thread_that_are_gone),
        cmocka_unit_test(events_replace_what_polling_guessed_of_the_processes_that_they_see),
        cmocka_unit_test(loads_are_of_the_chosen_process_and_not_of_the_next_with_its_pid),
        cmocka_unit_test(
            loads_include_descendants_but_not_the_child_of_an_earlier_holder_of_the_pid),
        cmocka_unit_test(a_build_of_more_processes_than_are_kept_is_summed_under_its_ancestor),
        cmocka_unit_test(a_process_of_many_small_threads_is_not_lost),
        cmocka_unit_test(a_full_history_still_reaches_its_start_and_is_fine_near_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
