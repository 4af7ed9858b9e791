/* Works a third of the time in its own code, until it is ended. Prints "ready" first. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t tick_count;

static void tick(int number)
{
    (void)number;
    tick_count++;
}

__attribute__((noinline)) static void work(void)
{
    while (tick_count % 3 == 0)
        continue;
}

int main(void)
{
    const struct timeval period = {.tv_usec = 7000};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
    puts("ready");
    fflush(stdout);
    for (;;) {
        work();
        pause();
    }
}
