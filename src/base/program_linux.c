#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/thread.h"

enum { SIGNAL_STATUS_BASE = 128 };

struct KyProgram {
    const char *path;
    char *const *argv;
    pid_t pid;
    KyWorker *watcher;
    void (*ended)(void *context);
    void *context;
};

static _Atomic rlim_t inherited_file_limit; /* 0 until it has been raised */

static const char *environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

char **ky_program_arguments(char **argv)
{
    return argv;
}

/* Returns 0, or an errno value. */
static int check_runnable(const char *path)
{
    return access(path, X_OK) != 0 ? errno : ky_path_is_folder(path) ? EISDIR : 0;
}

char *ky_program_find(const char *name, KyError *error)
{
    if (strchr(name, '/')) {
        const int fault = check_runnable(name);
        if (fault != 0)
            ky_error_set_errno(error, fault, "cannot run %s", name);
        return fault == 0 ? ky_strdup(name) : NULL;
    }
    const char *folders = environment("PATH");
    for (const char *at = folders ? folders : "/usr/bin:/bin";; at++) {
        const int length = (int)strcspn(at, ":");
        char *path = ky_strdup_printf("%.*s%s%s", length, at, length > 0 ? "/" : "./", name);
        if (check_runnable(path) == 0)
            return path;
        free(path);
        at += length;
        if (*at == '\0')
            break;
    }
    ky_error_set(error, KY_ERROR_NOT_FOUND, "there is no such program in PATH");
    ky_error_prefix(error, "cannot run %s", name);
    return NULL;
}

char *ky_program_sibling(const char *name)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return ky_strdup(name);
    return ky_strdup_printf("%.*s%s", (int)(ky_path_basename(self) - self), self, name);
}

void ky_program_replace(const char *path, char *const *argv, KyError *error)
{
    execv(path, argv);
    ky_error_set_errno(error, errno, "cannot run %s", path);
}

static void watch(void *context)
{
    KyProgram *program = context;
    siginfo_t status;
    waitid(P_PID, (id_t)program->pid, &status, WEXITED | WNOWAIT);
    program->ended(program->context);
}

/* Returns 0, or an errno value. posix_spawn() could not put the limit on open files back. */
static int spawn(pid_t *pid, const char *path, char *const *argv)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (inherited_file_limit > 0)
        limit.rlim_cur = inherited_file_limit;

    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    *pid = fork();
    if (*pid == 0) {
        setrlimit(RLIMIT_NOFILE, &limit);
        execvp(path, argv);
        const int fault = errno;
        _exit(write(report[1], &fault, sizeof fault) < 0);
    }
    int fault = *pid < 0 ? errno : 0;
    close(report[1]);
    if (read(report[0], &fault, sizeof fault) > 0)
        waitpid(*pid, NULL, 0);
    close(report[0]);
    return fault;
}

KyProgram *ky_program_create(const char *path, char *const *argv, KyError *error)
{
    (void)error;
    KyProgram *program = KY_NEW(KyProgram);
    *program = (KyProgram){.path = path, .argv = argv};
    return program;
}

uint32_t ky_program_pid(const KyProgram *program)
{
    return (uint32_t)program->pid;
}

bool ky_program_run(KyProgram *program, void (*ended)(void *context), void *context, KyError *error)
{
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the status would be thrown away */
    pid_t pid = 0;
    const int fault = spawn(&pid, program->path, program->argv);
    if (fault != 0) {
        ky_error_set_errno(error, fault, "cannot run %s", program->path);
        return false;
    }
    program->pid = pid;
    program->ended = ended;
    program->context = context;
    program->watcher = ky_worker_start("kymo-command", watch, program, error);
    return program->watcher != NULL;
}

void ky_program_discard(KyProgram *program)
{
    free(program);
}

int ky_program_wait(KyProgram *program)
{
    ky_worker_join(program->watcher);
    int status = 0;
    waitpid(program->pid, &status, 0);
    free(program);
    return WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

uint32_t ky_own_pid(void)
{
    return (uint32_t)getpid();
}

bool ky_process_is_running(uint32_t pid)
{
    if (tgkill((pid_t)pid, (pid_t)pid, 0) != 0 && errno == ESRCH)
        return false;

    /* A zombie still takes signals. */
    struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    if (ended.fd < 0)
        return true;
    const bool has_ended = poll(&ended, 1, 0) > 0;
    close(ended.fd);
    return !has_ended;
}

uint64_t ky_allow_open_files(uint64_t wanted_count)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < wanted_count) {
        atomic_compare_exchange_strong(&inherited_file_limit, &(rlim_t){0}, limit.rlim_cur);
        limit.rlim_cur = KY_MIN(wanted_count, limit.rlim_max);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    return KY_MIN(limit.rlim_cur, wanted_count);
}

bool ky_has_display(void)
{
    return environment("DISPLAY") || environment("WAYLAND_DISPLAY");
}

const char *ky_home_folder(void)
{
    return environment("HOME");
}

char *ky_temporary_folder(void)
{
    const char *folder = environment("TMPDIR");
    return ky_strdup(folder ? folder : "/tmp");
}

char *ky_config_folder(const char *kind)
{
    const char *config = environment("XDG_CONFIG_HOME"), *home = ky_home_folder();
    if (config)
        return ky_strdup_printf("%s/kymo/%s", config, kind);
    return home ? ky_strdup_printf("%s/.config/kymo/%s", home, kind) : NULL;
}

void ky_return_freed_memory(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
