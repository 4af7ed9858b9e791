/* The process tree, and the rule `commands`, on made-up traces. */
#include "analysis/analysis.h"
#include "analysis/tree_text.h"
#include "base/number.h"
#include "tests/findings/work/examine.h"
#include "view/catalogue.h"
#include "view/plot.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers" /* most exit with 0 */

enum { BEFORE = -1, NEVER = -1, KILLED = 143, MOST_COMMANDS = 3000 };

typedef struct {
    uint32_t pid, parent;
    const char *command;
    int from_ms, to_ms, exit_code;
} Command;

static Command commands[MOST_COMMANDS];
static size_t command_count;

static void tell_command(const Command *command, KyPhase phase)
{
    char *name = ky_strndup(command->command, strcspn(command->command, " "));
    TELL(PROCESS, .process = {phase, command->pid, command->pid, command->parent,
                              command->exit_code, name, command->command});
    free(name);
}

static void add(Command command)
{
    commands[command_count++] = command;
}

/* One after another, each for so long. */
static void add_many(uint32_t parent, const char *command, int from_ms, int length_ms,
                     int period_ms, int count)
{
    for (int i = 0; i < count; i++)
        add((Command){1000 + (uint32_t)command_count, parent, command, from_ms + i * period_ms,
                      from_ms + i * period_ms + length_ms});
}

#define PLAY(end_ms, ...) play(end_ms, LIST(Command, __VA_ARGS__), COUNT(Command, __VA_ARGS__))
static void play(int end_ms, const Command *more, size_t count)
{
    begin_again();
    for (size_t i = 0; i < count; i++)
        add(more[i]);
    for (int ms = BEFORE; ms <= end_ms; ms++) {
        at(KY_MAX(ms, 0), 0);
        for (size_t i = 0; i < command_count; i++) {
            if (commands[i].from_ms == ms)
                tell_command(&commands[i], ms == BEFORE ? KY_PHASE_RUNDOWN_START : KY_PHASE_START);
            else if (commands[i].to_ms == ms && ms != NEVER)
                tell_command(&commands[i], KY_PHASE_END);
        }
    }
    end_at(end_ms);
    command_count = 0;
}

static void play_build(void)
{
    PLAY(5000, {1, 0, "bash", BEFORE, NEVER}, {2, 1, "make -j2", 100, 4100},
         {3, 2, "cc big.c", 110, 3110}, {4, 3, "cc1 big.c", 120, 3100}, {5, 2, "cc a.c", 110, 610},
         {6, 5, "cc1 a.c", 120, 600}, {7, 2, "curl lib", 3120, 4090});
}

TEST(a_parent_that_waits_has_little_time_of_its_own)
{
    play_build();
    assert_table("process-tree", "depth,job_pid,wall_ms,own_ms,tree",
                 "0 - 5000 1000 bash|1 2 4000 30   make -j2|2 2 3000 20     cc big.c|"
                 "3 2 2980 2980       cc1 big.c|2 2 500 20     cc a.c|3 2 480 480       cc1 a.c|"
                 "2 2 970 970     curl lib");
    assert_range("process-tree", "wall_ms,own_ms,ancestry", 3105, 3200,
                 "95 0 bash|95 10 bash;make|5 5 bash;make;cc|80 80 bash;make;curl");
    assert_string_equal(examine(), "commands");
    assert_contains(last_found()->text,
                    "`make -j2` ran 5 commands in 4 s, 1.1 at a time on average."
                    " The slowest was `cc1 big.c`, with 2.98 s. `cc1` ran 2 "
                    "times for 3.46 s and `curl` once for 970 ms.");
    assert_int_equal(last_found()->cost_ns, 4500 * KY_NS_PER_MS);
    ky_findings_clear(&found);
    assert_string_equal(examine_range(3000, 4000), "commands");
    assert_contains(last_found()->text, "slowest was `curl lib`, with 880 ms");
}

TEST(what_restates_a_build_goes_and_what_is_inside_a_command_stays)
{
    play_build();
    given("saturated-thread", 4, 150, 3100, 2900);
    given("cpu-spike", 2, 100, 700, 900);
    given("stall", 7, 3120, 4090, 970);
    given("memory-growth", 4, 1000, 3000, 500);
    given("stall", 4, 1000, 1300, 300);
    given("cpu-spike", 99, 100, 4100, 4000);
    given("too-few-cores", 2, 100, 4100, 5000);
    assert_string_equal(examine(), "stall cpu-spike too-few-cores commands");
    assert_int_equal(found.items[0].pid, 4);
    assert_int_equal(found.items[1].pid, 99);
    assert_int_equal(found.items[2].cost_ns, 500 * KY_NS_PER_MS);
}

TEST(a_wrapper_gives_way_to_its_one_program)
{
    for (int has_spike = 0; has_spike <= 1; has_spike++) {
        add_many(4, "helper", 2010, 20, 21, 10);
        PLAY(5000, {2, 1, "sh", 1, 4900}, {3, 2, "sleep 2", 2, 2000}, {4, 2, "app", 2001, 3000},
             {5, 2, "sleep 1.8", 3001, 4800});
        if (has_spike)
            given("cpu-spike", 4, 2000, 3000, 1000);
        assert_string_equal(examine(), has_spike ? "cpu-spike" : "commands");
    }
}

TEST(a_script_that_only_times_a_load_gives_way_to_its_spike)
{
    PLAY(5000, {2, 1, "sh", 1, 4010}, {3, 2, "decoy", 2, 4000}, {4, 2, "sleep .3", 3, 300},
         {5, 2, "app", 301, 1500});
    given("cpu-spike", 5, 300, 1500, 1200);
    assert_string_equal(examine(), "cpu-spike");

    PLAY(5000, {2, 1, "sh", 1, 3510}, {3, 2, "sleep 1.5", 2, 1500}, {4, 2, "gzip a", 1501, 2000},
         {5, 2, "gzip b", 2001, 2500}, {6, 2, "sleep 1", 2501, 3500});
    given("cpu-spike", 2, 1500, 2500, 1000);
    assert_string_equal(examine(), "cpu-spike");
}

TEST(a_pipeline_is_one_step_of_a_script)
{
    PLAY(5000, {2, 1, "sh", 1, 3050}, {3, 2, "mkdir out", 2, 10}, {4, 2, "tar c", 11, 2990},
         {5, 2, "xz", 12, 3030}, {6, 2, "date", 3031, 3040});
    assert_string_equal(examine(), "commands");
    assert_contains(last_found()->text, "slowest was `xz`");
}

TEST(why_a_script_s_commands_waited_comes_before_them)
{
    for (int lost_ms = 100; lost_ms < 2000; lost_ms += 1000) {
        add_many(2, "dd", 2, 99, 100, 20);
        PLAY(2010, {2, 1, "sh", 1, 2005});
        given("slow-fsync", KY_ID_UNKNOWN, 10, 2000, lost_ms);
        assert_string_equal(examine(), "slow-fsync commands");
        assert_int_equal(last_found()->cost_ns, lost_ms > 100 ? 0 : 2004 * KY_NS_PER_MS);
        assert_null(strstr(last_found()->text, "itself"));
    }
}

TEST(what_a_script_does_not_wait_for_is_not_its_slowest)
{
    PLAY(5000, {2, 1, "sh", 1, 4000}, {3, 2, "decoy", 2, 3999, KILLED}, {4, 2, "daemon", 3, NEVER},
         {5, 2, "tar", 5, 1000}, {6, 2, "wget x", 1001, 3000}, {7, 2, "gzip", 3001, 3990});
    assert_string_equal(examine(), "commands");
    assert_contains(last_found()->text,
                    "3 commands in 4 s, one at a time. The slowest was `wget x`");

    add_many(5, "cc", 1010, 190, 200, 10);
    PLAY(5000, {2, 1, "sh", 1, 4900}, {3, 2, "decoy", 2, 4890}, {4, 2, "sleep 1", 3, 1000},
         {5, 2, "make", 1001, 3010});
    assert_string_equal(examine(), "commands");
    assert_int_equal(last_found()->pid, 5);
}

TEST(programs_side_by_side_and_a_person_s_shell_are_no_script)
{
    PLAY(5000, {2, 1, "sh", 1, 4900}, {3, 2, "seq 2", 2, 9}, {4, 2, "a", 10, 4800},
         {5, 2, "sleep .5", 11, 500}, {6, 2, "b", 501, 4890});
    assert_string_equal(examine(), "");
    add_many(2, "git status", 10, 20, 25, 5);
    PLAY(5000, {2, 1, "bash", BEFORE, NEVER}, {3, 2, "vim", 900, 3000}, {4, 2, "less", 3500, 4500});
    assert_string_equal(examine(), "");
}

TEST(an_even_loop_is_nothing_until_one_round_is_slow)
{
    for (int slow_ms = 5; slow_ms < 2000; slow_ms += 1500) {
        add_many(2, "date", 1, 5, 110, 20);
        add_many(2, "sleep .1", 7, 100, 110, 20);
        add_many(2, "sleep .1", 2202 + slow_ms, 100, 102, 10);
        PLAY(3300 + slow_ms, {2, 1, "sh", BEFORE, NEVER}, {3, 2, "date", 2200, 2200 + slow_ms});
        assert_string_equal(examine(), slow_ms > 5 ? "commands" : "");
    }
    add_many(2, "poll", 2, 99, 600, 5);
    add_many(2, "sleep .5", 102, 499, 600, 5);
    PLAY(3010, {2, 1, "sh", 1, 3005});
    assert_string_equal(examine(), "");
    add_many(2, "true", 1, 9, 10, 200);
    PLAY(2002, {2, 1, "sh", BEFORE, NEVER});
    assert_string_equal(examine(), "");
    add_many(2, "grep", 2, 9, 10, 200);
    PLAY(2010, {2, 1, "sh", 1, 2005});
    assert_string_equal(examine(), "commands");
    assert_contains(last_found()->text, "`grep` ran 200 times for 1.8 s");
}

TEST(windows_reuses_pids_and_gives_a_program_a_console)
{
    const Command list[] = {
        {8, 12, "a.exe", BEFORE},        {12, 8, "b.exe", BEFORE},
        {16, 20, "old.exe", BEFORE},     {20, 8, "cmd.exe /c b.bat", 10},
        {24, 20, "conhost.exe", 11},     {28, 20, "cl.exe \"C:\\a b\\x.c\"", 12, 900},
        {28, 20, "link.exe", 901, 1500}, {32, 20, "mt.exe", 1501, 1600}};
    for (size_t i = 0; i < KY_COUNT_OF(list); i++) {
        at(KY_MAX(list[i].from_ms, 0), 0);
        tell_command(&list[i], list[i].from_ms < 0 ? KY_PHASE_RUNDOWN_START : KY_PHASE_START);
        at(list[i].to_ms, 0);
        if (list[i].to_ms > 0)
            tell_command(&list[i], KY_PHASE_END);
    }
    at(1601, 0);
    tell_command(&list[4], KY_PHASE_END);
    tell_command(&list[3], KY_PHASE_END);
    assert_table("process-tree", "depth,job_pid,process",
                 "0 - old.exe|0 - a.exe|1 - b.exe|1 20 cmd.exe|2 - conhost.exe|2 20 cl.exe|"
                 "2 20 link.exe|2 20 mt.exe");
    assert_string_equal(examine(), "commands");
    assert_contains(last_found()->text, "slowest was `cl.exe \"C:\\a b\\x.c\"`");
}

TEST(a_shell_that_turns_into_its_last_command_is_still_its_parent)
{
    begin_again();
    const Command shell = {2, 1, "bash -c"}, step = {3, 2, "tar"};
    at(1, 0);
    tell_command(&shell, KY_PHASE_START);
    tell_image(KY_PHASE_START, 2, 0x1000, "/bin/bash");
    at(2, 0);
    tell_command(&step, KY_PHASE_START);
    at(1000, 0);
    tell_command(&step, KY_PHASE_END);
    tell_image(KY_PHASE_END, 2, 0x1000, "/bin/bash");
    TELL(EXEC, .process_name = {2, "xz", "/bin/xz a"});
    at(1001, 0);
    tell_image(KY_PHASE_START, 2, 0x1000, "/bin/xz");
    at(3000, 0);
    tell_command(&shell, KY_PHASE_END);
    assert_table("process-tree", "pid,start_ms,own_ms,tree",
                 "2 1 2 bash|3 2 998   tar|2 1001 1999   xz a");
}

TEST(a_thousand_commands_leave_room_for_the_branches)
{
    add_many(3, "cc", 3, 1, 2, 500);
    add_many(5, "cc", 2010, 1, 2, 500);
    PLAY(3200, {2, 1, "make", 1, 3200}, {3, 2, "make lib", 2, 1004},
         {4, 2, "evil \x1b[2J", 1005, 2005}, {5, 2, "make app", 2006, 3199});
    KyText text = {0};
    ky_process_tree_draw(story_finish(), 2, 0, INT64_MAX, 3, ">", &text);
    assert_string_equal(ky_text_string(&text), ">make                                         "
                                               "|################################|      3.2 s\n"
                                               ">  evil \\x1b[2J                               |   "
                                               "       ##########            |        1 s\n"
                                               ">  make app                                   |    "
                                               "                ############|     1.19 s\n"
                                               ">  (1 more)                                   "
                                               "|..........                      |        1 s\n");
    ky_text_clear(&text);

    KyPanelView view;
    ky_panel_view_init_graph(&view, ky_catalogue_preset_at("process-tree", 0));
    KyTable *table = ky_analysis_open(story.trace, NULL, &view.query, NULL);
    KyPlotData *plot =
        ky_plot(table, &view, &(KyPlotRequest){{0, 3200 * KY_NS_PER_MS}, 800}, NULL, NULL);
    for (size_t i = 0; i < plot->series.count; i++)
        ky_text_printf(&text, "%s|", plot->series.items[i].name);
    assert_string_equal(ky_text_string(&text), "make|  make lib|    cc|    cc|    cc|    cc|    cc|"
                                               "  evil \\x1b[2J|  make app|Other|");
    assert_contains(plot->note, "995 more");
    ky_text_clear(&text);
    ky_plot_free(plot);
    ky_table_free(table);
    ky_panel_view_clear(&view);
}

int run_command_tests(void)
{
    const struct CMUnitTest tests[] = {
        EXAMINE_TEST(a_parent_that_waits_has_little_time_of_its_own),
        EXAMINE_TEST(what_restates_a_build_goes_and_what_is_inside_a_command_stays),
        EXAMINE_TEST(a_wrapper_gives_way_to_its_one_program),
        EXAMINE_TEST(a_script_that_only_times_a_load_gives_way_to_its_spike),
        EXAMINE_TEST(a_pipeline_is_one_step_of_a_script),
        EXAMINE_TEST(why_a_script_s_commands_waited_comes_before_them),
        EXAMINE_TEST(what_a_script_does_not_wait_for_is_not_its_slowest),
        EXAMINE_TEST(programs_side_by_side_and_a_person_s_shell_are_no_script),
        EXAMINE_TEST(an_even_loop_is_nothing_until_one_round_is_slow),
        EXAMINE_TEST(windows_reuses_pids_and_gives_a_program_a_console),
        EXAMINE_TEST(a_shell_that_turns_into_its_last_command_is_still_its_parent),
        EXAMINE_TEST(a_thousand_commands_leave_room_for_the_branches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
