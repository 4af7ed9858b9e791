/* What the window makes of a flame and of a next step, which needs no screen. */
#include "ui/flame_feed.h"
#include "ui/rewind/next_step.h"

static gboolean is_start(const KyFlameNode *node)
{
    return g_str_equal(node->name, "_start");
}

static void check_node(GArray *nodes, guint index, const char *name, int parent, double seconds)
{
    const KyFlameGraphNode *node = &g_array_index(nodes, KyFlameGraphNode, index);
    g_assert_cmpstr(node->name, ==, name);
    g_assert_cmpint(node->parent, ==, parent);
    g_assert_cmpfloat(node->weight, ==, seconds);
}

static void a_flame_gains_a_root_and_loses_what_is_filtered(void)
{
    KyFlameNode items[] = {{"_start", .parent = KY_NONE, .weight = 2 * KY_NS_PER_SECOND},
                           {"main", .parent = 0, .weight = 2 * KY_NS_PER_SECOND},
                           {"parse", .parent = 1, .weight = KY_NS_PER_SECOND}};
    KyFlame flame = {.weighing.type = KY_COLUMN_DURATION, .total = 3 * KY_NS_PER_SECOND};
    g_autoptr(GArray) none = ky_flame_list_nodes(&flame, NULL);
    g_assert_cmpuint(none->len, ==, 0);

    flame.nodes.items = items;
    flame.nodes.count = G_N_ELEMENTS(items);
    g_autoptr(GArray) all = ky_flame_list_nodes(&flame, NULL);
    g_assert_cmpuint(all->len, ==, 4);
    check_node(all, 0, "All", 0, 3);
    check_node(all, 3, "parse", 2, 1);

    g_autoptr(GArray) some = ky_flame_list_nodes(&flame, is_start);
    g_assert_cmpuint(some->len, ==, 3);
    check_node(some, 1, "main", 0, 2);
    check_node(some, 2, "parse", 1, 1);
}

static void check_step(const char *kind, char *step, KyLiveSituation situation, const char *live)
{
    g_autofree char *text =
        ky_live_next_step(&(KyFinding){.kind = kind, .next_step = step}, &situation);
    g_assert_cmpstr(text, ==, live);
}

static void a_next_step_names_the_control_that_helps(void)
{
    const KyLiveSituation on = {.is_on = TRUE};
    const KyLiveSituation refused = {.is_on = TRUE, .is_refused = TRUE, .can_get_rights = TRUE};
    char stacks[] = "Record the next one with --profile cpu, to see its functions.";
    char waits[] = "Record with --profile cpu,waits, to see who waits.";
    check_step("cpu-spike", stacks, (KyLiveSituation){0},
               "Turn Rewind on before the next one, to see its functions.");
    check_step("cpu-spike", stacks, refused,
               "Use Get Rights before the next one, to see its functions.");
    check_step("cpu-spike", stacks, (KyLiveSituation){.is_remote = TRUE},
               "Press Record before the next one, to see its functions.");
    check_step("too-few-cores", waits, on,
               "Turn on Trace Waits before the next one, to see who waits.");
    check_step("too-few-cores", waits, refused,
               "Use Get Rights before the next one, to see who waits.");
    check_step("slow-disk", "Record again with --profile cpu,disk,files to see which files.", on,
               "Record with the profiles `cpu`, `disk` and `files` to see which files.");
    check_step("lost-events", "Record again with a larger --buffer-size.",
               (KyLiveSituation){.is_on = TRUE, .traces_waits = TRUE},
               "Turn off Trace Waits, which brings most of the events.");
    check_step("stall", "Hold the lock for less time.", on, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/a_flame_gains_a_root_and_loses_what_is_filtered",
                    a_flame_gains_a_root_and_loses_what_is_filtered);
    g_test_add_func("/a_next_step_names_the_control_that_helps",
                    a_next_step_names_the_control_that_helps);
    return g_test_run();
}
