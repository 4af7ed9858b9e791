/* The files of proc and sys. An input is a file's heading from seeds/machine.txt, what the file
 * holds at one reading, a form feed, and what it holds at the next. The other files stay as they
 * are. */
#include <unistd.h>

#include "base/file.h"
#include "collectors/counters.h"
#include "live/live.h"
#include "tests/fuzz/records.h"

/* Each is "PATH OBJECT\n" and the file. */
static KyStrings sections;

/* Without a text, it writes the section's own. */
static void write_section(const char *heading, const char *text, size_t bytes)
{
    char *path = ky_strdup_printf("root/%.*s", (int)strcspn(heading, " "), heading);
    const char *own = strchr(heading, '\n') + 1;
    fuzz_file(path, text ? text : own, text ? bytes : strlen(own));
    free(path);
}

static void make_machine(const char *path)
{
    KyText text = {0};
    FUZZ_CHECK(ky_file_read_all(path, 1 << 20, &text, NULL));
    sections = fuzz_split(text.items + 1, '@');
    for (size_t i = 0; i < sections.count; i++)
        write_section(sections.items[i], NULL, 0);
    FUZZ_CHECK(ky_path_make_parents("root/proc/7/fd/4", NULL));
    FUZZ_CHECK(symlink("/dev/dri/card0", "root/proc/7/fd/4") == 0);
    ky_text_clear(&text);
}

static const char *find_section(const char *data)
{
    if (sections.count == 0)
        fuzz_each_file("source/tests/fuzz/seeds/machine.txt", make_machine);
    for (size_t i = 0; i < sections.count; i++) {
        if (strncmp(sections.items[i], data, strcspn(sections.items[i], "\n") + 1) == 0)
            return sections.items[i];
    }
    return NULL;
}

static bool run(const char *data, size_t bytes)
{
    const char *section = find_section(data);
    if (!section)
        return false;
    const char *object = strchr(section, ' ') + 1, *text = strchr(data, '\n') + 1;
    KyStrings paths = {0};
    KY_ARRAY_PUSH(&paths, ky_strdup_printf("\\%.*s\\*", (int)strcspn(object, "\n"), object));
    const KyCounterRequest request = {&paths, .interval_ns = KY_NS_PER_SECOND,
                                      .polls_threads = ky_has_prefix(section, "proc/7/"),
                                      .root = "root"};
    KyCollector *collector = ky_counters_open(&request, NULL, NULL);
    FUZZ_CHECK(collector);
    KyLive *live = ky_live_new(&FUZZ_CLOCK, &(KyLiveOptions){.history_capacity = 4});
    for (int64_t second = 100; second < 102; second++) {
        const size_t length = strcspn(text, "\f");
        write_section(section, text, length);
        collector->kind->step(collector, ky_live_sink(live), second * KY_FILETIME_PER_SECOND);
        text = KY_MIN(text + length + 1, data + bytes);
    }
    const bool has_series = ky_live_series_count(live) > 0;
    ky_collector_close(collector);
    ky_live_free(live);
    ky_strings_clear(&paths);
    write_section(section, NULL, 0);
    return has_series;
}

static void make_seeds(void)
{
    find_section("");
    for (size_t i = 0; i < sections.count; i++) {
        char *seed =
            ky_strdup_printf("%s\f%s", sections.items[i], strchr(sections.items[i], '\n') + 1);
        fuzz_seed(seed, strlen(seed));
        free(seed);
    }
}

FUZZ_TARGET(procfs, run, 1 << 10, .is_text = true, .round_count = 120, .make_seeds = make_seeds);
