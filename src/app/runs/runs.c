#include "app/runs/run_reader.h"

#include "app/runs/state_folder.h"

const char *ky_run_file_state_name(KyRunFileState state)
{
    static const char *const names[] = {"complete", "writing", "cut-short", "gone", "replaced"};
    return names[state];
}

void ky_run_clear(KyRun *run)
{
    for (size_t i = 0; i < run->files.count; i++)
        free(run->files.items[i].path);
    for (size_t i = 0; i < run->notes.count; i++)
        free(run->notes.items[i].text);
    KY_ARRAY_CLEAR(&run->files);
    KY_ARRAY_CLEAR(&run->notes);
    free(run->set_name);
    free(run->note);
    free(run->stop_reason);
    free(run->error);
    *run = (KyRun){0};
}

void ky_runs_clear(KyRuns *runs)
{
    for (size_t i = 0; i < runs->list.count; i++)
        ky_run_clear(&runs->list.items[i]);
    KY_ARRAY_CLEAR(&runs->list);
    ky_strings_clear(&runs->warnings);
    runs->omitted_count = 0;
}

char *ky_run_outcome_text(const KyRun *run)
{
    const char *name = ky_run_outcome_name(run->outcome);
    if (run->error)
        return ky_strdup_printf("%s: %s", name, run->error);
    if (run->outcome == KY_RUN_FINISHED && run->stop_reason)
        return ky_strdup_printf("%s (%s)", name, run->stop_reason);
    return ky_strdup(name);
}

const char *ky_run_description(const KyRun *run)
{
    for (size_t i = run->notes.count; i-- > 0;) {
        if (run->notes.items[i].kind == KY_NOTE_SAVE)
            return run->notes.items[i].text;
    }
    return run->note;
}

KyRunFile ky_run_file_of(const KyEntry *entry, const KyPulse *pulse)
{
    KyFileFacts facts;
    KyRunFile file = {.path = entry->file.path,
                      .state = ky_entry_file_state(entry, &facts),
                      .naming =
                          entry->file.owner >= KY_OWNER_USER ? KY_NAMED_BY_USER : KY_NAMED_BY_SET};
    file.size_bytes = ky_run_file_is_there(&file) ? facts.size_bytes : entry->file.facts.size_bytes;
    if (entry->kind == KY_ENTRY_OPEN && pulse->is_running && file.state != KY_RUN_FILE_GONE)
        file.state = KY_RUN_FILE_WRITING;
    return file;
}

static void keep_newest_files(KyRun *run, size_t count)
{
    const size_t excess = run->files.count - KY_MIN(run->files.count, count);
    if (count == 0 || excess == 0)
        return;
    for (size_t i = 0; i < excess; i++)
        free(run->files.items[i].path);
    memmove(run->files.items, run->files.items + excess, count * sizeof *run->files.items);
    run->files.count = count;
}

static void add_file(KyRun *run, KyRunFile file, size_t max_file_count)
{
    run->file_count++;
    run->gone_count += !ky_run_file_is_there(&file);
    run->size_bytes += ky_run_file_is_there(&file) ? file.size_bytes : 0;
    if (run->files.count / 2 >= max_file_count)
        keep_newest_files(run, max_file_count);
    file.path = ky_strdup(file.path);
    KY_ARRAY_PUSH(&run->files, file);
}

static void add_entry(KyRun *run, const KyEntry *entry)
{
    if (entry->kind == KY_ENTRY_START) {
        run->start_filetime = entry->start_filetime;
        ky_string_set(&run->set_name, entry->set_name);
        ky_string_set(&run->note, entry->text);
    } else if (entry->kind == KY_ENTRY_NOTE) {
        run->note_count++;
        KY_ARRAY_PUSH(&run->notes,
                      (KyRunNote){entry->elapsed_ns, entry->note_kind, ky_strdup(entry->text)});
    } else if (entry->kind == KY_ENTRY_OMITTED) {
        run->file_count += entry->omitted_file_count;
        run->gone_count += entry->omitted_file_count;
        run->note_count += entry->omitted_note_count;
    } else if (entry->kind == KY_ENTRY_END) {
        run->elapsed_ns = entry->elapsed_ns;
        run->outcome = entry->outcome;
        run->sample_count = entry->sample_count;
        run->lost_count = entry->lost_count;
        ky_string_set(&run->stop_reason, entry->stop_reason);
        ky_string_set(&run->error, entry->text);
    }
}

static KyJournalReader *open_run(const char *folder, KyRunKey key, KyPulse *pulse, KyError *error)
{
    *pulse = ky_store_pulse(folder, key);
    char *path = ky_store_run_path(folder, key, ".run");
    KyJournalReader *reader = ky_journal_reader_open(path, error);
    free(path);
    return reader;
}

/* Closes the reader. */
static void read_run(KyJournalReader *reader, const KyPulse *pulse, size_t max_file_count,
                     KyRun *run)
{
    const KyRunOutcome unended = pulse->is_running ? KY_RUN_RUNNING : KY_RUN_INTERRUPTED;
    run->outcome = unended;
    run->elapsed_ns = pulse->elapsed_ns;
    for (const KyEntry *entry; (entry = ky_journal_reader_next(reader));) {
        if (run->outcome == unended)
            run->elapsed_ns = KY_MAX(run->elapsed_ns, entry->elapsed_ns);
        if (ky_entry_is_file(entry))
            add_file(run, ky_run_file_of(entry, pulse), max_file_count);
        else
            add_entry(run, entry);
    }
    keep_newest_files(run, max_file_count);
    ky_journal_reader_close(reader);
}

static void list_run(const char *folder, KyRunKey key, const KyRunsRequest *request, KyRuns *runs)
{
    KyPulse pulse;
    KyError fault = {0};
    KyJournalReader *reader = open_run(folder, key, &pulse, &fault);
    if (reader) {
        KyRun run = {.id = key.id};
        read_run(reader, &pulse, request->max_file_count, &run);
        KY_ARRAY_PUSH(&runs->list, run);
    } else if (fault.code != KY_ERROR_NOT_FOUND) {
        ky_strings_add(&runs->warnings, fault.message);
    }
}

bool ky_runs_list(const KyRunsRequest *request, KyRuns *runs, KyError *error)
{
    *runs = (KyRuns){0};
    char *folder = ky_state_folder(KY_RUNS_STATE_KIND, error);
    KyRunKeys keys = {0};
    const bool is_listed = folder && ky_store_list(folder, &keys, error);
    const uint64_t set_key = ky_store_set_key(request->set_name);
    for (size_t i = 0; i < keys.count; i++) {
        if (request->set_name && keys.items[i].set_key != set_key)
            continue;
        if (request->max_run_count > 0 && runs->list.count == request->max_run_count)
            runs->omitted_count++;
        else
            list_run(folder, keys.items[i], request, runs);
    }
    KY_ARRAY_CLEAR(&keys);
    free(folder);
    return is_listed;
}

KyJournalReader *ky_run_reader_open(uint32_t id, KyPulse *pulse, KyError *error)
{
    char *folder = ky_state_folder(KY_RUNS_STATE_KIND, error);
    KyRunKeys keys = {0};
    KyJournalReader *reader = NULL;
    if (folder && ky_store_list(folder, &keys, error)) {
        size_t index = 0;
        while (index < keys.count && keys.items[index].id != id)
            index++;
        if (index < keys.count)
            reader = open_run(folder, keys.items[index], pulse, error);
        else
            ky_error_set(error, KY_ERROR_NOT_FOUND, "there is no run %u; 'kymo runs' lists them",
                         (unsigned)id);
    }
    KY_ARRAY_CLEAR(&keys);
    free(folder);
    return reader;
}

bool ky_run_read(uint32_t id, size_t max_file_count, KyRun *run, KyError *error)
{
    *run = (KyRun){.id = id};
    KyPulse pulse;
    KyJournalReader *reader = ky_run_reader_open(id, &pulse, error);
    if (!reader)
        return false;
    read_run(reader, &pulse, max_file_count, run);
    return true;
}
