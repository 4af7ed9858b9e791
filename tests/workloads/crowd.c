/* Many threads that mostly sleep: crowd PROCESSES THREADS_EACH ACTIVE_PROCESSES
 *
 * In each active process the main thread wakes ten times a second. Prints "ready" once all threads
 * exist, and runs until it is killed.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *rest(void *argument)
{
    pause();
    return argument;
}

static int run_member(long thread_count, int is_active, int ready_pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    for (long i = 1; i < thread_count; i++) {
        pthread_t thread;
        pthread_create(&thread, &small, rest, NULL);
    }
    close(ready_pipe);
    while (is_active && usleep(100000) == 0) {
    }
    return pause();
}

int main(int argc, char **argv)
{
    int ready[2];
    if (argc != 4 || pipe(ready) != 0) {
        fputs("usage: crowd PROCESSES THREADS_EACH ACTIVE_PROCESSES\n", stderr);
        return 2;
    }
    for (long i = 0; i < strtol(argv[1], NULL, 10); i++) {
        if (fork() == 0)
            return run_member(strtol(argv[2], NULL, 10), i < strtol(argv[3], NULL, 10), ready[1]);
    }
    close(ready[1]);
    char byte;
    if (read(ready[0], &byte, 1) != 0)
        return 1;
    puts("ready");
    fflush(stdout);
    return pause();
}
