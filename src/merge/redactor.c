#include "merge/redactor.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/number.h"
#include "counter/path.h"
#include "event/event.h"
#include "event/rewriting.h"
#include "merge/notices.h"

struct KyRedactor {
    KyArena scratch;
    KyPayload room;

    /* The numbers that stand for names, by their hashes. Linux's keys are such hashes, with which
     * a guess at a name could be checked. */
    KyMap instances, file_keys, interrupt_keys;
    uint64_t dropped_count, dropped_bytes;
};

KyRedactor *ky_redactor_new(void)
{
    return KY_NEW(KyRedactor);
}

void ky_redactor_free(KyRedactor *redactor)
{
    if (!redactor)
        return;
    ky_arena_clear(&redactor->scratch);
    ky_map_clear(&redactor->instances);
    ky_map_clear(&redactor->file_keys);
    ky_map_clear(&redactor->interrupt_keys);
    free(redactor);
}

static bool is_division(const char *name, const char *slash)
{
    static const char keyword[] = "operator";
    const size_t length = sizeof keyword - 1;
    return (size_t)(slash - name) >= length && memcmp(slash - length, keyword, length) == 0 &&
           strchr("(=<>,) ", slash[1]);
}

/* A folder's name can hold anything, so all from the first separator to the last goes. */
void ky_redact_folders(char *name)
{
    char *url = strstr(name, "://");
    if (url) {
        url[strcspn(url, "?#")] = '\0';
        if (!strchr(url + strlen("://"), '/'))
            url[strlen("://")] = '\0';
    }

    char *start = strpbrk(name, "/\\");
    while (start && is_division(name, start))
        start = strpbrk(start + 1, "/\\");
    if (!start)
        return;
    while (start > name && !strchr(" :(\"'", start[-1]))
        start--;
    const char *file = ky_path_basename(name);
    memmove(start, file, strlen(file) + 1);
}

static bool is_made_of(const char *text, const char *letters)
{
    return text[strspn(text, letters)] == '\0';
}

static bool is_keyword(const char *text)
{
    return is_made_of(text, "abcdefghijklmnopqrstuvwxyz_-");
}

static bool is_among(const char *text, const char *const *choices)
{
    while (*choices && !ky_equal_ignoring_case(text, *choices))
        choices++;
    return *choices != NULL;
}

static uint64_t number_for(KyMap *numbers, uint64_t key)
{
    KyMapEntry *entry = ky_map_insert(numbers, key);
    if (entry->number == 0)
        entry->number = numbers->count;
    return entry->number;
}

static const char *redact_counter_path(KyRedactor *redactor, const char *text)
{
    /* Their instances are numbers, or the names of processes and threads. */
    static const char *const harmless[] = {
        "Processor", "Processor Information", "Process", "Growing Process", "Thread", NULL};
    KyCounterPath path = {.object = "Unknown", .instance = text, .counter = "Value"};
    ky_counter_path_parse(text, &path, NULL);
    path.host = NULL;
    KyShortText number;
    if (path.instance && strcmp(path.instance, "_Total") != 0 && !is_among(path.object, harmless)) {
        const uint64_t hash = ky_hash_bytes(path.instance, strlen(path.instance));
        number = ky_format_number((double)number_for(&redactor->instances, hash), 0);
        path.instance = number.text;
    }
    KyText redacted = {0};
    ky_counter_path_format(&redacted, &path);
    const char *result = ky_arena_strdup(&redactor->scratch, ky_text_string(&redacted));
    ky_text_clear(&redacted);
    ky_counter_path_clear(&path);
    return result;
}

static void redact_series(KyRedactor *redactor, KyBatch *batch)
{
    KyCounterSeries *series = ky_arena_alloc(&redactor->scratch, batch->count * sizeof *series);
    for (size_t i = 0; i < batch->count; i++) {
        series[i] = batch->series[i];
        series[i].path = redact_counter_path(redactor, series[i].path);
    }
    batch->series = series;
}

static void redact_codes(KyRedactor *redactor, KyBatch *batch)
{
    KyCode *codes = ky_arena_alloc(&redactor->scratch, batch->count * sizeof *codes);
    for (size_t i = 0; i < batch->count; i++) {
        char *name = ky_arena_strdup(&redactor->scratch, batch->codes[i].name);
        if (ky_has_prefix(name, "RegExp:") || ky_has_prefix(name, "RegExp."))
            name[strlen("RegExp")] = '\0'; /* V8 names such code after its pattern */
        ky_redact_folders(name);
        codes[i] = batch->codes[i];
        codes[i].name = name;
    }
    batch->codes = codes;
}

/* Gives it another key, and returns the name of that. */
static const char *renumber_irq(KyRedactor *redactor, uint64_t *key)
{
    enum { NAME_BYTES = 32 };
    char *name = ky_arena_alloc(&redactor->scratch, NAME_BYTES);
    snprintf(name, NAME_BYTES, "device %" PRIu64, number_for(&redactor->interrupt_keys, *key));
    *key = ky_interrupt_key(KY_INTERRUPT_HARD, name);
    return name;
}

/* An IRQ can be named after a network interface, and that after its hardware address. */
static bool redact_interrupt_name(KyRedactor *redactor, KyInterruptName *event)
{
    if (!ky_interrupt_key_is(event->key, KY_INTERRUPT_HARD))
        return is_made_of(event->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    const char *name = renumber_irq(redactor, &event->key);
    if (!is_made_of(event->name, "abcdefghijklmnopqrstuvwxyz_") ||
        ky_has_prefix(event->name, "enx") || ky_has_prefix(event->name, "wlx"))
        event->name = name;
    return true;
}

/* Returns whether the event may now be written. A type that is not named here never may. */
static bool redact(KyRedactor *redactor, KyEvent *event)
{
    static const char *const own_notices[] = {
        KY_NOTICE_REPAIRED, KY_NOTICE_DAMAGED,        KY_NOTICE_GAP,       KY_NOTICE_OVERLAP,
        KY_NOTICE_SOURCES,  KY_NOTICE_SOME_PROCESSES, KY_NOTICE_USER_MODE, NULL};
    switch (event->type) {
    case KY_EVENT_PROCESS:
        event->process.command = "";
        return true;
    case KY_EVENT_EXEC:
        event->process_name.command = "";
        return true;
    case KY_EVENT_IMAGE:
        event->image.path = ky_path_basename(event->image.path);
        return true;
    case KY_EVENT_IMAGE_ID:
        event->image_id.original_name = ky_path_basename(event->image_id.original_name);
        return true;
    case KY_EVENT_IL_PDB_ID:
    case KY_EVENT_PDB_ID:
        event->pdb_id.path = ky_path_basename(event->pdb_id.path);
        return true;
    case KY_EVENT_CPU_CONFIG:
        event->cpu_config.host = "";
        return true;
    case KY_EVENT_SYSTEM:
        event->system.host = "";
        return true;
    case KY_EVENT_BUILD_INFO:
        event->build_info.install_filetime = 0;
        return true;
    case KY_EVENT_RECORDING:
        event->recording.set_name = event->recording.note = "";
        return true;
    case KY_EVENT_COUNTER_SERIES:
        redact_series(redactor, &event->batch);
        return true;
    case KY_EVENT_CODE:
        redact_codes(redactor, &event->batch);
        return true;
    case KY_EVENT_FILE_IO:
        event->file_io.path = "";
        return true;
    case KY_EVENT_INTERRUPT_NAME:
        return redact_interrupt_name(redactor, &event->interrupt_name);
    case KY_EVENT_IDLE_STATE:
        if (!is_made_of(event->idle_state.name, "ACEILNOPS0123456789_-"))
            event->idle_state.name = ""; /* it is not like "POLL" or "C1E" */
        return true;
    case KY_EVENT_MAPPING:
        return is_made_of(event->mapping.build_id, "0123456789abcdefABCDEFh");
    case KY_EVENT_SUMMARY:
        return is_keyword(event->summary.stop_reason);
    case KY_EVENT_ANOMALY:
        return is_keyword(event->anomaly.name);
    case KY_EVENT_NOTICE:
        return is_among(event->notice.text, own_notices);
    case KY_EVENT_THREAD:
    case KY_EVENT_THREAD_NAME:
    case KY_EVENT_PROCESS_NAME:
    case KY_EVENT_SAMPLE:
    case KY_EVENT_SAMPLING:
    case KY_EVENT_SWITCH:
    case KY_EVENT_READY:
    case KY_EVENT_STILL_WAITING:
    case KY_EVENT_GROUP_MASKS:
    case KY_EVENT_RUNDOWN_COMPLETE:
    case KY_EVENT_DISK_CONFIG:
    case KY_EVENT_LOGICAL_DISK:
    case KY_EVENT_NO_PDB_ID:
    case KY_EVENT_PDB_FORMAT:
    case KY_EVENT_DISK:
    case KY_EVENT_COVERAGE:
    case KY_EVENT_LOSS:
    case KY_EVENT_COUNTER_VALUES:
    case KY_EVENT_TASKS:
    case KY_EVENT_TASK_TIMES:
    case KY_EVENT_FREQUENCY:
        return true;
    default:
        return false;
    }
}

static void put_vetted(KyRedactor *redactor, KyRecord record, KySink *sink)
{
    KyEvent event;
    uint64_t key;
    if (ky_event_type(&record) == KY_EVENT_INTERRUPT &&
        ky_event_decode(&record, &redactor->scratch, &event) == KY_EVENT_INTERRUPT &&
        ky_interrupt_key_is(event.interrupt.routine, KY_INTERRUPT_HARD)) {
        renumber_irq(redactor, &event.interrupt.routine);
        ky_event_emit(sink, &event);
        return;
    }
    if (ky_record_file_key(&record, &key) && key != 0)
        record = ky_record_with_file_key(&record, number_for(&redactor->file_keys, key),
                                         &redactor->room);
    ky_sink_put(sink, &record);
}

void ky_redactor_put(KyRedactor *redactor, const KyRecord *record, KySink *sink)
{
    KyRecord vetted;
    if (ky_record_vet(record, &vetted, &redactor->room)) {
        put_vetted(redactor, vetted, sink);
        return;
    }

    /* Under a classic header a process event is a program's, and must not become the kernel's. */
    KyEvent event;
    const KyEventType type = ky_event_decode(record, &redactor->scratch, &event);
    if (!(type == KY_EVENT_PROCESS && record->kind == KY_RECORD_CLASSIC) &&
        redact(redactor, &event)) {
        ky_event_emit(sink, &event);
        return;
    }
    redactor->dropped_count++;
    redactor->dropped_bytes += (uint64_t)record->payload_bytes + record->extended_bytes;
}

char *ky_redactor_notice(const KyRedactor *redactor)
{
    return ky_strdup_printf("This trace was redacted: it has no command lines, users, hosts or "
                            "folders. Records that might hold any were dropped: %" PRIu64 " (%s).",
                            redactor->dropped_count, ky_format_size(redactor->dropped_bytes).text);
}
