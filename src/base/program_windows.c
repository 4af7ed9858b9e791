#include "base/program.h"

#include <string.h>

#include "base/command_line_windows.h"
#include "base/file.h"
#include "base/thread.h"
#include "base/win32.h"

enum { LONGEST_PATH = 32768 };

struct KyProgram {
    PROCESS_INFORMATION process;
    KyWorker *watcher;
    void (*ended)(void *context);
    void *context;
};

static KyStrings words; /* this program's own */

char **ky_program_arguments(char **argv)
{
    (void)argv; /* it has been through the ANSI code page */
    if (words.count == 0) {
        char *line = ky_narrow(GetCommandLineW());
        ky_command_line_split(line, &words);
        KY_ARRAY_PUSH(&words, NULL);
        free(line);
    }
    return words.items;
}

/* Adds the parts of a list such as PATH, where quotes protect a semicolon. */
static void split_variable(const WCHAR *name, const char *fallback, KyStrings *parts)
{
    char *value = ky_windows_variable(name);
    KyText part = {0};
    bool is_quoted = false;
    for (const char *at = value ? value : fallback;; at++) {
        if (*at == '"')
            is_quoted = !is_quoted;
        else if (*at && (*at != ';' || is_quoted))
            ky_text_append_bytes(&part, at, 1);
        else if (part.count > 0)
            KY_ARRAY_PUSH(parts, ky_text_steal(&part));
        if (*at == '\0')
            break;
    }
    free(value);
}

/* A file with no extension is never a program: `npm` beside `npm.cmd` is a script for Unix. */
static char *find_in(const char *folder, const char *name, const KyStrings *extensions)
{
    const bool needs_slash = *ky_path_basename(folder) != '\0';
    for (size_t i = strchr(ky_path_basename(name), '.') ? 0 : 1; i <= extensions->count; i++) {
        char *path = ky_strdup_printf("%s%s%s%s", folder, needs_slash ? "\\" : "", name,
                                      i > 0 ? extensions->items[i - 1] : "");
        if (ky_path_exists(path) && !ky_path_is_folder(path))
            return path;
        free(path);
    }
    return NULL;
}

char *ky_program_find(const char *name, KyError *error)
{
    const bool is_path = strpbrk(name, "/\\:") != NULL;
    KyStrings folders = {0}, extensions = {0};
    if (is_path || NeedCurrentDirectoryForExePathW(L"program"))
        ky_strings_add(&folders, "");
    if (!is_path)
        split_variable(L"PATH", "", &folders);
    split_variable(L"PATHEXT", ".COM;.EXE;.BAT;.CMD", &extensions);
    char *path = NULL;
    for (size_t i = 0; !path && i < folders.count; i++)
        path = find_in(folders.items[i], name, &extensions);
    ky_strings_clear(&extensions);
    ky_strings_clear(&folders);
    if (!path) {
        ky_error_set(error, KY_ERROR_NOT_FOUND, "there is no such program%s",
                     is_path ? "" : " in PATH; a command of the shell needs 'cmd /c' before it");
        ky_error_prefix(error, "cannot run %s", name);
    }
    return path;
}

char *ky_program_sibling(const char *name)
{
    WCHAR *wide = ky_alloc(LONGEST_PATH, sizeof *wide);
    char *self = ky_narrow_units(wide, GetModuleFileNameW(NULL, wide, LONGEST_PATH));
    char *path = ky_strdup_printf("%.*s%s.exe", (int)(ky_path_basename(self) - self), self, name);
    free(self);
    free(wide);
    return path;
}

static bool is_batch_file(const char *full_path)
{
    const char *extension = strrchr(full_path, '.');
    return extension &&
           (ky_equal_ignoring_case(extension, ".bat") || ky_equal_ignoring_case(extension, ".cmd"));
}

static WCHAR *interpreter_path(void)
{
    WCHAR *path = ky_alloc(MAX_PATH + sizeof "\\cmd.exe", sizeof *path);
    GetSystemDirectoryW(path, MAX_PATH);
    return lstrcatW(path, L"\\cmd.exe");
}

static bool create_suspended(const WCHAR *path, const char *line, PROCESS_INFORMATION *process,
                             KyError *error)
{
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    WCHAR *wide_line = ky_wide(line);
    const bool is_created = CreateProcessW(path, wide_line, NULL, NULL, TRUE, CREATE_SUSPENDED,
                                           NULL, NULL, &start, process);
    if (!is_created && GetLastError() == ERROR_BAD_EXE_FORMAT)
        ky_error_set(error, KY_ERROR_FORMAT,
                     "it is not a program; a script needs its interpreter before it, such as "
                     "'powershell -File'");
    else if (!is_created)
        ky_error_set_windows_cause(error, GetLastError());
    free(wide_line);
    return is_created;
}

/* cmd.exe and msiexec split their lines by rules of their own. So a command from the end of this
 * program's line goes on as it was typed. */
static char *line_of(char *const *argv)
{
    for (size_t i = 0; i < words.count; i++) {
        if (argv != &words.items[i])
            continue;
        char *own_line = ky_narrow(GetCommandLineW());
        char *line = ky_strdup(ky_command_line_skip(own_line, i));
        free(own_line);
        return line;
    }
    return ky_command_line_join(argv);
}

KyProgram *ky_program_create(const char *path, char *const *argv, KyError *error)
{
    WCHAR *file = ky_wide_path(path);
    char *full_path = ky_narrow(file), *line;
    if (is_batch_file(full_path)) {
        free(file);
        file = interpreter_path();
        line = ky_command_line_for_batch(full_path, argv + 1, error);
    } else {
        line = line_of(argv);
    }
    KyProgram *program = KY_NEW(KyProgram);
    if (!line || !create_suspended(file, line, &program->process, error)) {
        ky_error_prefix(error, "cannot run %s", path);
        free(program);
        program = NULL;
    }
    free(line);
    free(full_path);
    free(file);
    return program;
}

uint32_t ky_program_pid(const KyProgram *program)
{
    return program->process.dwProcessId;
}

static void watch(void *context)
{
    KyProgram *program = context;
    ResumeThread(program->process.hThread);
    WaitForSingleObject(program->process.hProcess, INFINITE);
    if (program->ended)
        program->ended(program->context);
}

bool ky_program_run(KyProgram *program, void (*ended)(void *context), void *context, KyError *error)
{
    program->ended = ended;
    program->context = context;
    program->watcher = ky_worker_start("kymo-command", watch, program, error);
    return program->watcher != NULL;
}

void ky_program_discard(KyProgram *program)
{
    if (!program)
        return;
    if (TerminateProcess(program->process.hProcess, 1))
        WaitForSingleObject(program->process.hProcess, INFINITE);
    ky_program_wait(program);
}

int ky_program_wait(KyProgram *program)
{
    ky_worker_join(program->watcher);
    DWORD status = 1;
    GetExitCodeProcess(program->process.hProcess, &status);
    CloseHandle(program->process.hThread);
    CloseHandle(program->process.hProcess);
    free(program);
    return (int)status;
}

void ky_program_replace(const char *path, char *const *argv, KyError *error)
{
    KyProgram *program = ky_program_create(path, argv, error);
    if (program && ky_program_run(program, NULL, NULL, error))
        exit(ky_program_wait(program));
    ky_program_discard(program);
}

uint32_t ky_own_pid(void)
{
    return GetCurrentProcessId();
}

bool ky_process_is_running(uint32_t pid)
{
    HANDLE process = OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return GetLastError() == ERROR_ACCESS_DENIED;

    /* OpenProcess() ignores the last two bits of an id. */
    const bool is_running =
        GetProcessId(process) == pid && WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return is_running;
}

uint64_t ky_allow_open_files(uint64_t wanted_count)
{
    return wanted_count;
}

/* Services run in session 0, which has no desktop that anyone sees. */
bool ky_has_display(void)
{
    DWORD session;
    return !ProcessIdToSessionId(GetCurrentProcessId(), &session) || session != 0;
}

const char *ky_home_folder(void)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static char *home;
    AcquireSRWLockExclusive(&lock);
    if (!home)
        home = ky_windows_variable(L"USERPROFILE");
    const char *folder = home;
    ReleaseSRWLockExclusive(&lock);
    return folder;
}

char *ky_temporary_folder(void)
{
    WCHAR folder[MAX_PATH + 2];
    const DWORD length = GetTempPathW(KY_COUNT_OF(folder), folder);
    const bool is_known = length > 0 && length < KY_COUNT_OF(folder);
    return is_known ? ky_narrow_units(folder, length - 1) : ky_strdup(".");
}

char *ky_config_folder(const char *kind)
{
    char *roaming = ky_windows_variable(L"APPDATA");
    char *folder = roaming ? ky_strdup_printf("%s\\kymo\\%s", roaming, kind) : NULL;
    free(roaming);
    return folder;
}

void ky_return_freed_memory(void)
{
    HeapCompact(GetProcessHeap(), 0);
}
