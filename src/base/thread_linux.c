#include "base/thread.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

struct KyWorker {
    pthread_t thread;
    void (*run)(void *context);
    void *context;
    char name[16];
};

struct KyMutex {
    pthread_mutex_t mutex;
};

struct KyBell {
    int descriptor;
};

static void *run_worker(void *argument)
{
    KyWorker *worker = argument;
    pthread_setname_np(pthread_self(), worker->name);
    worker->run(worker->context);
    return NULL;
}

KyWorker *ky_worker_start(const char *name, void (*run)(void *context), void *context,
                          KyError *error)
{
    KyWorker *worker = KY_NEW(KyWorker);
    *worker = (KyWorker){.run = run, .context = context};
    snprintf(worker->name, sizeof worker->name, "%s", name);

    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const int result = pthread_create(&worker->thread, NULL, run_worker, worker);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (result != 0) {
        ky_error_set_errno(error, result, "cannot start the thread %s", name);
        free(worker);
        return NULL;
    }
    return worker;
}

void ky_worker_join(KyWorker *worker)
{
    if (worker)
        pthread_join(worker->thread, NULL);
    free(worker);
}

KyMutex *ky_mutex_new(void)
{
    KyMutex *mutex = KY_NEW(KyMutex);
    pthread_mutex_init(&mutex->mutex, NULL);
    return mutex;
}

void ky_mutex_free(KyMutex *mutex)
{
    if (mutex)
        pthread_mutex_destroy(&mutex->mutex);
    free(mutex);
}

void ky_mutex_lock(KyMutex *mutex)
{
    pthread_mutex_lock(&mutex->mutex);
}

void ky_mutex_unlock(KyMutex *mutex)
{
    pthread_mutex_unlock(&mutex->mutex);
}

KyBell *ky_bell_new(void)
{
    KyBell *bell = KY_NEW(KyBell);
    bell->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell->descriptor < 0) {
        perror("kymo: cannot create an eventfd");
        abort();
    }
    return bell;
}

void ky_bell_free(KyBell *bell)
{
    if (bell)
        close(bell->descriptor);
    free(bell);
}

void ky_bell_ring(KyBell *bell)
{
    const int saved_errno = errno;
    eventfd_write(bell->descriptor, 1);
    errno = saved_errno;
}

bool ky_bell_wait(KyBell *bell, int64_t until_ticks)
{
    const int64_t now_ticks = ky_now_ticks();
    const int64_t wait_ticks = until_ticks > now_ticks ? until_ticks - now_ticks : 0;
    const struct timespec timeout = {.tv_sec = wait_ticks / KY_FILETIME_PER_SECOND,
                                     .tv_nsec = wait_ticks % KY_FILETIME_PER_SECOND * 100};
    struct pollfd readable = {.fd = bell->descriptor, .events = POLLIN};
    eventfd_t ring_count;
    return ppoll(&readable, 1, until_ticks == KY_NEVER ? NULL : &timeout, NULL) > 0 &&
           eventfd_read(bell->descriptor, &ring_count) == 0;
}

intptr_t ky_bell_handle(const KyBell *bell)
{
    return bell->descriptor;
}
