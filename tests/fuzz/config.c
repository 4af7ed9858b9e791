/* The files of sets, views and settings, in JSON and in XML, and the log of runs. */
#include "app/runs/journal.h"
#include "app/sets/fields.h"
#include "app/sets/parts.h"
#include "config/counter_layout_file.h"
#include "config/set_xml.h"
#include "config/settings.h"
#include "config/user_presets.h"
#include "config/view_file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/viewing.h"

/* A set that passes is written in each form, and its JSON can be read again. */
static void write_set(KyCollectorSet *set, KyStrings *notices)
{
    char *name = ky_set_safe_name(set->name ? set->name : "set");
    FUZZ_CHECK(ky_set_check_name(name, NULL));
    free(set->name);
    set->name = name;
    ky_set_complete_alerts(set);
    KyText text = {0};
    KyError error = {0};
    if (ky_set_validate(set, NULL, NULL) && ky_set_json_format(set, &ky_set_form, &text, NULL)) {
        KyCollectorSet again;
        if (!ky_set_json_parse(&text, &ky_set_form, &again, &error))
            fuzz_fail(error.message, __FILE__, __LINE__);
        ky_set_clear(&again);
        ky_perfmon_format(set, &text, notices, NULL);
        free(ky_set_command_line(set));
    }
    ky_text_clear(&text);
}

static bool run_set(const char *data, size_t bytes)
{
    KyText text = {0};
    KyError error = {0};
    KyCollectorSets sets = {0};
    KyStrings notices = {0};
    KyCollectorSet set;
    const KyXmlSetRequest request = {bytes % 2 ? "" : NULL, .find_folder = ky_template_folder};
    bool is_read = ky_set_text_read(fuzz_file("set", data, bytes), &text, &error);
    if (is_read && ky_is_xml(&text))
        is_read = ky_set_xml_parse(&text, &request, &sets, &notices, &error);
    else if (is_read && (is_read = ky_set_json_parse(&text, &ky_set_form, &set, &error)))
        KY_ARRAY_PUSH(&sets, set);
    for (size_t i = 0; i < sets.count; i++) {
        if (is_read)
            write_set(&sets.items[i], &notices);
        ky_set_clear(&sets.items[i]);
    }
    KY_ARRAY_CLEAR(&sets);
    ky_strings_clear(&notices);
    ky_text_clear(&text);
    return fuzz_outcome(is_read, &error);
}

FUZZ_TARGET(set, run_set, 24 << 10, .round_count = 100,
            .files = FUZZ_LIST("source/tests/sets/samples/*", "shared/corpus/collector-sets/*",
                               "shared/corpus/wprp/*.wprp"));

static bool run_view(const char *data, size_t bytes)
{
    KyViewProfile profile;
    KyStrings notices = {0};
    KyError error = {0};
    if (!ky_view_file_read(fuzz_file("view", data, bytes), &profile, &notices, &error))
        return fuzz_outcome(false, &error);
    FUZZ_CHECK(profile.tabs.count > 0);
    for (size_t tab = 0; tab < profile.tabs.count; tab++) {
        for (size_t i = 0; i < profile.tabs.items[tab].panels.count; i++)
            fuzz_show(fuzz_story_trace(), &profile.tabs.items[tab].panels.items[i],
                      (KyTimeRange){0, INT64_MAX});
    }
    ky_view_profile_clear(&profile);
    ky_strings_clear(&notices);
    return true;
}

FUZZ_TARGET(view, run_view, 32 << 10, .round_count = 100,
            .files = FUZZ_LIST("source/tests/formats/*.kymoview", "source/tests/fuzz/seeds/*.xml",
                               "shared/corpus/wprp/*.wpaProfile"));

static bool run_settings(const char *data, size_t bytes)
{
    KySettings settings;
    KyCounterLayouts layouts;
    KyUserPresets presets = {0};
    KyError errors[3] = {0};
    fuzz_file("kymo/settings.json", data, bytes);
    fuzz_file("kymo/counter-layouts.json", data, bytes);
    fuzz_file("kymo/presets.json", data, bytes);
    const int count = fuzz_outcome(ky_settings_read(&settings, &errors[0]), &errors[0]) +
                      fuzz_outcome(ky_counter_layouts_read(&layouts, &errors[1]), &errors[1]) +
                      fuzz_outcome(ky_user_presets_list(NULL, &presets, &errors[2]), &errors[2]);
    ky_settings_clear(&settings);
    ky_counter_layouts_clear(&layouts);
    ky_user_presets_clear(&presets);
    return count > 0;
}

FUZZ_TARGET(settings, run_settings, 4 << 10, .round_count = 150,
            .files = FUZZ_LIST("source/tests/formats/*.json"));

static bool run_journal(const char *data, size_t bytes)
{
    KyError error = {0};
    KyText line = {0};
    KyJournalReader *reader = ky_journal_reader_open(fuzz_file("run", data, bytes), &error);
    for (const KyEntry *entry; reader && (entry = ky_journal_reader_next(reader));)
        ky_entry_format(entry, &line);
    ky_journal_reader_close(reader);
    ky_text_clear(&line);
    return fuzz_outcome(reader, &error);
}

FUZZ_TARGET(journal, run_journal, 8 << 10, .round_count = 150,
            .files = FUZZ_LIST("source/tests/runs/*.run"));
