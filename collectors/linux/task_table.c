#include "collectors/linux/task_table.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"

/* PerfView reads an image's size as a signed 32-bit number. */
#define MAX_IMAGE_BYTES ((uint64_t)INT32_MAX)
#define EXIT_MEMORY_TICKS (10 * KY_FILETIME_PER_SECOND)

enum { CUT_NAME_LENGTH = 15 };

void ky_task_table_clear(KyTaskTable *table)
{
    ky_checkpoint_clear(&table->alive);
    ky_map_clear(&table->exited[0]);
    ky_map_clear(&table->exited[1]);
    ky_map_clear(&table->owed);
    ky_map_clear(&table->in_exec);
}

static void tell(KyTaskTable *table, uint32_t pid, KyEvent event)
{
    event.time_ticks = table->time_ticks;
    event.cpu = table->cpu;
    if (table->sink && !ky_event_emit(table->sink, &event))
        ky_map_insert(&table->owed, pid);
    ky_checkpoint_apply(&table->alive, &event);
}

static KyAliveProcess *process_of(const KyTaskTable *table, uint32_t pid)
{
    return ky_map_get(&table->alive.processes, pid);
}

static KyAliveThread *thread_of(const KyTaskTable *table, uint32_t tid)
{
    return ky_map_get(&table->alive.threads, tid);
}

static void end_thread(KyTaskTable *table, const KyAliveThread *thread)
{
    ky_map_insert(&table->exited[0], thread->tid)->number = thread->pid;
    tell(table, thread->pid, ky_alive_thread_event(thread, KY_PHASE_END));
}

static void end_threads_but(KyTaskTable *table, const KyAliveProcess *process, uint32_t kept_tid)
{
    const size_t count = process->threads.count;
    KyMapEntry *threads = ky_map_sorted(&process->threads);
    for (size_t i = 0; i < count; i++) {
        if (threads[i].key != kept_tid)
            end_thread(table, threads[i].pointer);
    }
    free(threads);
}

static void unload(KyTaskTable *table, const KyAliveProcess *process, size_t index)
{
    tell(table, process->pid,
         ky_alive_image_event(&process->images.items[index], process->pid, KY_PHASE_END));
}

static void load(KyTaskTable *table, uint32_t pid, const KyAliveImage *image)
{
    tell(table, pid, ky_alive_mapping_event(image, pid));
    tell(table, pid, ky_alive_image_event(image, pid, KY_PHASE_START));
}

static void end_process(KyTaskTable *table, const KyAliveProcess *process, int32_t exit_code)
{
    end_threads_but(table, process, KY_ID_UNKNOWN);
    for (size_t i = process->images.count; i-- > 0;)
        unload(table, process, i);
    ky_unwinder_forget(table->unwinder, process->pid);
    KyEvent end = ky_alive_process_event(process, KY_PHASE_END);
    end.process.exit_code = exit_code;
    tell(table, process->pid, end);
}

static void start_process(KyTaskTable *table, KyProcessEvent process)
{
    process.exit_code = KY_EXIT_CODE_UNKNOWN;
    tell(table, process.pid, (KyEvent){.type = KY_EVENT_PROCESS, .process = process});
}

void ky_task_table_add_process(KyTaskTable *table, KyPhase phase, uint32_t pid, uint32_t parent_pid,
                               const char *name, const char *command)
{
    ky_task_table_end_process(table, pid, KY_EXIT_CODE_UNKNOWN);
    start_process(table, (KyProcessEvent){phase, ++table->last_key, pid, parent_pid, .name = name,
                                          .command = command});
}

void ky_task_table_add_thread(KyTaskTable *table, KyThreadEvent thread)
{
    const KyAliveThread *stale = thread_of(table, thread.tid);
    if (stale)
        end_thread(table, stale);
    tell(table, thread.pid, (KyEvent){.type = KY_EVENT_THREAD, .thread = thread});
}

/* The base is where the file's first byte would lie, as it usually does. Then an offset from the
 * base is the offset in the file, also for readers that know only NT's records. */
static KyAliveImage image_of(const KyCodeRange *code)
{
    const bool fits =
        code->file_offset < code->start && code->file_offset + code->size_bytes <= MAX_IMAGE_BYTES;
    const uint64_t base = code->start - (fits ? code->file_offset : 0);
    return (KyAliveImage){.base = base,
                          .size_bytes = code->start + code->size_bytes - base,
                          .path = (char *)code->path,
                          .start = code->start,
                          .file_offset = code->file_offset,
                          .build_id = (char *)code->identity.text};
}

static uint64_t end_of(const KyAliveImage *image)
{
    return image->base + image->size_bytes;
}

/* A file can have several stretches of code, and mprotect reports parts of one again. */
static bool is_same_file_in_place(const KyAliveImage *a, const KyAliveImage *b)
{
    return a->start - a->file_offset == b->start - b->file_offset &&
           strcmp(a->path, b->path) == 0 &&
           (!a->build_id[0] || !b->build_id[0] || strcmp(a->build_id, b->build_id) == 0);
}

/* The kernel shows shared and huge anonymous memory as files. A memfd may hold a real program. */
static bool is_image(const KyCodeRange *code)
{
    const char *path = code->path;
    if (strcmp(path, "/dev/zero") == 0 || ky_has_prefix(path, "/dev/zero (") ||
        ky_has_prefix(path, "/anon_hugepage") || ky_has_prefix(path, "/SYSV") ||
        ky_has_prefix(path, "/memfd:"))
        return code->identity.text[0] != '\0';
    if (path[0] == '[')
        return strcmp(path, "[heap]") != 0 && !ky_has_prefix(path, "[stack") &&
               !ky_has_prefix(path, "[anon") && strcmp(path, "[vsyscall]") != 0;
    return path[0] == '/' && path[1] != '/';
}

static void map_image(KyTaskTable *table, const KyAliveProcess *process, const KyCodeRange *code)
{
    KyAliveImage image = image_of(code);
    for (size_t i = 0; i < process->images.count; i++) {
        const KyAliveImage *old = &process->images.items[i];
        if (!is_same_file_in_place(old, &image))
            continue;
        if (old->start <= image.start && end_of(old) >= end_of(&image))
            return;
        if (old->base == image.base) {
            image.size_bytes = KY_MAX(image.size_bytes, old->size_bytes);
            image.start = KY_MIN(image.start, old->start);
            image.file_offset = KY_MIN(image.file_offset, old->file_offset);
        }
    }
    for (size_t i = process->images.count; i-- > 0;) {
        const KyAliveImage *old = &process->images.items[i];
        if (old->base == image.base || (old->start < end_of(&image) && image.start < end_of(old)))
            unload(table, process, i);
    }
    if (is_image(code))
        load(table, process->pid, &image);
}

void ky_task_table_map(KyTaskTable *table, uint32_t pid, const KyCodeRange *code)
{
    static const char deleted[] = " (deleted)";
    const KyAliveProcess *process = process_of(table, pid);
    if (!process)
        return;
    ky_task_table_end_exec(table, pid);
    ky_unwinder_map(table->unwinder, pid, code->start, code->size_bytes, code->file_offset,
                    code->identity.text);

    /* With an identity, it cannot be mistaken for the file that has its name now. */
    size_t length = strlen(code->path);
    if (code->identity.text[0] && length > strlen(deleted) &&
        strcmp(code->path + length - strlen(deleted), deleted) == 0)
        length -= strlen(deleted);
    char *path = ky_strndup(code->path, length);
    KyCodeRange named = *code;
    named.path = path;
    map_image(table, process, &named);
    free(path);
}

bool ky_task_table_fork(KyTaskTable *table, uint32_t pid, uint32_t tid, uint32_t parent_pid,
                        uint32_t parent_tid)
{
    if (thread_of(table, tid) && table->time_ticks <= table->listed_ticks)
        return true;
    const KyAliveProcess *parent = process_of(table, pid == tid ? parent_pid : pid);
    if (!parent || parent->pid == 0 || parent->pid == tid || parent_tid == tid)
        return false;

    const KyAliveThread *creator = thread_of(table, parent_tid);
    char *name = ky_strdup(creator ? creator->name : parent->name);
    const uint8_t priority = creator ? creator->priority : KY_PRIORITY_NORMAL;
    if (pid == tid) {
        ky_task_table_add_process(table, KY_PHASE_START, pid, parent_pid,
                                  parent_tid == parent_pid ? parent->name : name, parent->command);
        ky_unwinder_fork(table->unwinder, pid, parent_pid);
    }
    ky_task_table_add_thread(table, (KyThreadEvent){KY_PHASE_START, pid, tid, priority, name});
    for (size_t i = 0; pid == tid && i < parent->images.count; i++)
        load(table, pid, &parent->images.items[i]);
    free(name);
    return true;
}

void ky_task_table_exec(KyTaskTable *table, uint32_t pid, const char *name, const char *command)
{
    const KyAliveProcess *process = process_of(table, pid);
    if (!process)
        return;

    /* Any thread may exec. It then takes over the main thread's id, and no record ends its own. */
    end_threads_but(table, process, pid);
    const KyAliveThread *main_thread = thread_of(table, pid);
    const KyThreadEvent thread = {KY_PHASE_START, pid, pid,
                                  main_thread ? main_thread->priority : KY_PRIORITY_NORMAL, name};
    if (!main_thread)
        ky_task_table_add_thread(table, thread);

    char *full_name = ky_task_full_name(name, command);
    const KyProcessEvent next = {KY_PHASE_START,      process->key,      pid,
                                 process->parent_pid, .name = full_name, .command = command};
    tell(table, pid, (KyEvent){.type = KY_EVENT_EXEC, .process_name = {pid, full_name, command}});
    end_process(table, process, KY_EXIT_CODE_UNKNOWN);
    start_process(table, next);
    ky_task_table_add_thread(table, thread);
    free(full_name);
    ky_map_insert(&table->in_exec, pid);
}

bool ky_task_table_end_exec(KyTaskTable *table, uint32_t pid)
{
    const bool was_in_exec = ky_map_find(&table->in_exec, pid) != NULL;
    ky_map_remove(&table->in_exec, pid);
    return was_in_exec;
}

void ky_task_table_rename(KyTaskTable *table, uint32_t tid, const char *name)
{
    const KyAliveThread *thread = thread_of(table, tid);
    if (!thread || strcmp(thread->name, name) == 0)
        return;
    const uint32_t pid = thread->pid;
    tell(table, pid,
         (KyEvent){.type = KY_EVENT_THREAD_NAME, .thread = {.pid = pid, .tid = tid, .name = name}});
    if (pid == tid)
        tell(table, pid, (KyEvent){.type = KY_EVENT_PROCESS_NAME, .process_name = {pid, name}});
}

bool ky_task_table_is_last_thread(const KyTaskTable *table, uint32_t tid)
{
    const KyAliveThread *thread = thread_of(table, tid);
    return thread && process_of(table, thread->pid)->threads.count == 1;
}

void ky_task_table_exit(KyTaskTable *table, uint32_t pid, uint32_t tid, int32_t exit_code)
{
    const KyAliveThread *thread = thread_of(table, tid);
    if (!thread)
        ky_map_insert(&table->exited[0], tid)->number = pid;
    else if (ky_task_table_is_last_thread(table, tid))
        end_process(table, process_of(table, thread->pid), exit_code);
    else
        end_thread(table, thread);
}

void ky_task_table_end_process(KyTaskTable *table, uint32_t pid, int32_t exit_code)
{
    const KyAliveProcess *process = process_of(table, pid);
    if (process)
        end_process(table, process, exit_code);
}

uint32_t ky_task_table_pid_of(const KyTaskTable *table, uint32_t tid)
{
    const KyAliveThread *thread = thread_of(table, tid);
    if (thread)
        return thread->pid;
    const KyMapEntry *exited = ky_map_find(&table->exited[0], tid);
    exited = exited ? exited : ky_map_find(&table->exited[1], tid);
    return exited ? (uint32_t)exited->number : KY_ID_UNKNOWN;
}

void ky_task_table_describe(KyTaskTable *table, uint32_t pid)
{
    const KyAliveProcess *process = process_of(table, pid);
    if (process && !ky_checkpoint_emit_process(&table->alive, process, KY_PHASE_RUNDOWN_START,
                                               table->sink, table->time_ticks))
        ky_map_insert(&table->owed, pid);
}

void ky_task_table_tidy(KyTaskTable *table)
{
    /* After one drop the rest would be dropped too, and only swell the count of losses. */
    KyMap owed = table->owed;
    table->owed = (KyMap){0};
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&owed, &position));) {
        if (table->owed.count == 0)
            ky_task_table_describe(table, (uint32_t)entry->key);
        else if (process_of(table, (uint32_t)entry->key))
            ky_map_insert(&table->owed, entry->key);
    }
    ky_map_clear(&owed);

    if (table->time_ticks - table->exited_since_ticks > EXIT_MEMORY_TICKS) {
        ky_map_clear(&table->exited[1]);
        table->exited[1] = table->exited[0];
        table->exited[0] = (KyMap){0};
        table->exited_since_ticks = table->time_ticks;
    }
}

char *ky_task_full_name(const char *name, const char *command)
{
    for (const char *at = command; strlen(name) == CUT_NAME_LENGTH && (at = strstr(at, name));
         at++) {
        const size_t length = CUT_NAME_LENGTH + strcspn(at + CUT_NAME_LENGTH, " /");
        if ((at == command || at[-1] == '/') && at[length] != '/')
            return ky_strndup(at, length);
    }
    return ky_strdup(name);
}

uint8_t ky_task_nt_priority(int64_t kernel_priority)
{
    enum { REAL_TIME_LEVELS = 100, NORMAL = 120, NT_REAL_TIME = 16, NT_HIGHEST = 31 };
    if (kernel_priority == NORMAL)
        return KY_PRIORITY_NORMAL;
    if (kernel_priority < 0)
        return NT_HIGHEST;
    if (kernel_priority < REAL_TIME_LEVELS)
        return (uint8_t)(NT_REAL_TIME + (REAL_TIME_LEVELS - 1 - kernel_priority) * 15 / 99);
    return (uint8_t)(KY_PRIORITY_NORMAL - (KY_MIN(kernel_priority, 139) - NORMAL) * 7 / 20);
}
