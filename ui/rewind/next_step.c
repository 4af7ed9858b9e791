#include "ui/rewind/next_step.h"

#include <string.h>

#define PROFILE_FLAG "--profile "

static const char *remedy_for_stacks(const KyLiveSituation *situation)
{
    if (situation->is_remote)
        return "Press Record before the next one";
    if (!situation->is_on)
        return "Turn Rewind on before the next one";
    if (situation->is_refused)
        return situation->can_get_rights ? "Use Get Rights before the next one"
                                         : "Get the rights that “kymo doctor” names";
    return "Select the next one while stacks still reach it";
}

static const char *remedy_for_waits(const KyLiveSituation *situation)
{
    if (situation->is_remote)
        return "Record with the profile `waits`";
    if (!situation->is_on || situation->is_refused)
        return remedy_for_stacks(situation);
    if (!situation->traces_waits)
        return "Turn on Trace Waits before the next one";
    return situation->has_waits ? "Record with the profile `waits`"
                                : "Select the next one while waits still reach it";
}

/* What Rewind itself can do about a step that asks for another recording, or NULL. */
static const char *find_remedy(const char *step, const KyLiveSituation *situation)
{
    const char *flag = strstr(step, PROFILE_FLAG);
    if (!g_str_has_prefix(step, "Record"))
        return NULL;
    if (!flag)
        return strstr(step, " rights ") ? remedy_for_stacks(situation) : NULL;
    const char *profiles = flag + strlen(PROFILE_FLAG);
    if (g_regex_match_simple("^cpu,? ", profiles, 0, 0))
        return remedy_for_stacks(situation);
    return g_regex_match_simple("^cpu,waits,? ", profiles, 0, 0) ? remedy_for_waits(situation)
                                                                 : NULL;
}

static char *name_controls(const char *step)
{
    static const struct {
        const char *pattern, *words;
    } controls[] = {
        {"^Record (again|it) ", "Record "},
        {"--profile ([a-z-]+),([a-z-]+),([a-z-]+),([a-z-]+)",
         "the profiles `\\1`, `\\2`, `\\3` and `\\4`"},
        {"--profile ([a-z-]+),([a-z-]+),([a-z-]+)", "the profiles `\\1`, `\\2` and `\\3`"},
        {"--profile ([a-z-]+),([a-z-]+)", "the profiles `\\1` and `\\2`"},
        {"--profile ([a-z-]+)", "the profile `\\1`"},
        {"its --pid", "its ID under Of process"},
        {" \\(--symbols\\)", " (Analyze, then Trace → Symbol Paths)"},
        {"record with --stacks", "use kymo record --stacks"},
        {", and record again", ""},
        {"^Open the flame graph", "Read the flame graph"},
    };
    char *text = g_strdup(step);
    for (gsize i = 0; i < G_N_ELEMENTS(controls); i++) {
        g_autoptr(GRegex) regex = g_regex_new(controls[i].pattern, 0, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace(regex, before, -1, 0, controls[i].words, 0, NULL);
    }
    return text;
}

char *ky_live_next_step(const KyFinding *finding, const KyLiveSituation *situation)
{
    const char *step = finding->next_step;
    if (g_str_equal(finding->kind, "lost-events"))
        return g_strdup(situation->traces_waits
                            ? "Turn off Trace Waits, which brings most of the events."
                            : "Press Record before the next one: a recording has larger buffers.");
    if (!g_utf8_validate(step, -1, NULL))
        return NULL;
    const char *remedy = find_remedy(step, situation), *purpose = strstr(step, " to see ");
    char *text = remedy && purpose ? g_strconcat(remedy, ",", purpose, NULL) : name_controls(step);
    if (g_str_equal(text, step))
        g_clear_pointer(&text, g_free);
    return text;
}
