/* Loads in which threads wait, with or without a cause worth telling: waiter SCENE [FILE].
 *
 * Each runs beside a thread `decoy`, which uses more processor time than the rest.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline)) static

enum { CALM_MS = 300, BURST_MS = 300, TICK_MS = 10, PAGE_BYTES = 4096, FILE_BYTES = 4 << 20 };

typedef void Job(void);

typedef struct {
    const char *name;
    Job *job;
} Role;

static pthread_mutex_t cache = PTHREAD_MUTEX_INITIALIZER, queue = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static atomic_bool is_over;
static int queued_count, sockets[2], file;
static const char *path;

static void need(bool is_done, const char *what)
{
    if (!is_done) {
        perror(what);
        exit(1);
    }
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

__attribute__((always_inline)) static inline void compute(double duration_ms)
{
    for (const double end_ms = now_ms() + duration_ms; now_ms() < end_ms;) {
        for (volatile int i = 0; i < 20000; i++) {
        }
    }
}

static void rest(int duration_ms)
{
    usleep((useconds_t)duration_ms * 1000);
}

NAMED void crunch_numbers(void)
{
    while (!is_over)
        compute(1);
}

NAMED void lookup_cache(void)
{
    pthread_mutex_lock(&cache);
    pthread_mutex_unlock(&cache);
}

static void draw_frames(void)
{
    for (; !is_over; rest(TICK_MS))
        lookup_cache();
}

NAMED void rebuild_index(void)
{
    compute(BURST_MS);
}

static void hold_cache(Job *job)
{
    rest(CALM_MS);
    pthread_mutex_lock(&cache);
    job();
    pthread_mutex_unlock(&cache);
    rest(CALM_MS);
}

static void index_once(void)
{
    hold_cache(rebuild_index);
}

NAMED void ask_server(void)
{
    char byte = 0;
    need(write(sockets[0], &byte, 1) == 1 && read(sockets[0], &byte, 1) == 1, "ask");
}

static void connect_over_loopback(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    struct sockaddr *name = (struct sockaddr *)&address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    sockets[0] = socket(AF_INET, SOCK_STREAM, 0);
    need(listener >= 0 && sockets[0] >= 0 && bind(listener, name, length) == 0 &&
             listen(listener, 1) == 0 && getsockname(listener, name, &length) == 0 &&
             connect(sockets[0], name, length) == 0,
         "connect");
    sockets[1] = accept(listener, NULL, NULL);
}

static void load_from_server(void)
{
    connect_over_loopback();
    const pid_t server = fork();
    if (server == 0) {
        prctl(PR_SET_NAME, "server");
        char byte;
        need(read(sockets[1], &byte, 1) == 1, "read");
        rebuild_index();
        need(write(sockets[1], &byte, 1) == 1, "write");
        rest(CALM_MS / 2);
        _exit(0);
    }
    hold_cache(ask_server);
    waitpid(server, NULL, 0);
}

NAMED void update_totals(void)
{
    pthread_mutex_lock(&cache);
    rest(2);
    pthread_mutex_unlock(&cache);
}

static void contend(void)
{
    for (const double end_ms = now_ms() + 2 * CALM_MS; now_ms() < end_ms; usleep(200))
        update_totals();
}

NAMED void take_jobs(void)
{
    pthread_mutex_lock(&queue);
    while (!is_over) {
        if (queued_count == 0) {
            pthread_cond_wait(&has_work, &queue);
            continue;
        }
        queued_count--;
        pthread_mutex_unlock(&queue);
        compute(0.2);
        pthread_mutex_lock(&queue);
    }
    pthread_mutex_unlock(&queue);
}

NAMED void produce_jobs(void)
{
    for (int i = 0; i < 8; i++) {
        compute(60);
        pthread_mutex_lock(&queue);
        queued_count++;
        pthread_mutex_unlock(&queue);
        pthread_cond_signal(&has_work);
        rest(60);
    }
}

NAMED void save_record(void)
{
    static char record[FILE_BYTES / 4];
    need(pwrite(file, record, sizeof record, 0) > 0 && fsync(file) == 0, path);
}

NAMED void load_block(void)
{
    static _Alignas(PAGE_BYTES) char block[FILE_BYTES / 4];
    need(pread(file, block, sizeof block, 0) > 0, path);
}

NAMED void touch_pages(void)
{
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    char *pages = mmap(NULL, FILE_BYTES, PROT_READ, MAP_SHARED, file, 0);
    need(pages != MAP_FAILED && madvise(pages, FILE_BYTES, MADV_RANDOM) == 0, path);
    for (size_t i = 0; i < FILE_BYTES; i += PAGE_BYTES)
        (void)((volatile char *)pages)[i];
    munmap(pages, FILE_BYTES);
}

static void use_file(int flags, Job *job)
{
    file = open(path, flags);
    need(file >= 0, path);
    for (const double end_ms = now_ms() + 2 * CALM_MS; now_ms() < end_ms;)
        job();
}

static void save_records(void)
{
    use_file(O_WRONLY, save_record);
}

static void load_blocks(void)
{
    use_file(O_RDONLY | O_DIRECT, load_block);
}

static void scan_mapping(void)
{
    use_file(O_RDONLY, touch_pages);
}

static void *play(void *data)
{
    const Role *role = data;
    prctl(PR_SET_NAME, role->name);
    role->job();
    return NULL;
}

/* A scene ends with its first role. */
static const struct {
    const char *name;
    Role roles[4];
} scenes[] = {
    {"lock", {{"indexer", index_once}, {"ui", draw_frames}}},

    {"chain", {{"loader", load_from_server}, {"ui", draw_frames}}},
    {"contention", {{"adder", contend}, {"adder", contend}, {"adder", contend}}},
    {"pool", {{"producer", produce_jobs}, {"worker", take_jobs}, {"worker", take_jobs}}},
    {"fsync", {{"journal", save_records}}},
    {"read", {{"reader", load_blocks}}},
    {"faults", {{"scanner", scan_mapping}}},
};

static void stage(const Role *roles)
{
    static const Role decoy = {"decoy", crunch_numbers};
    pthread_t threads[5];
    size_t count = 0;
    for (; roles[count].name; count++)
        pthread_create(&threads[count], NULL, play, (void *)&roles[count]);
    pthread_create(&threads[count++], NULL, play, (void *)&decoy);
    pthread_join(threads[0], NULL);
    pthread_mutex_lock(&queue);
    is_over = true;
    pthread_mutex_unlock(&queue);
    pthread_cond_broadcast(&has_work);
    for (size_t i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    path = argc > 2 ? argv[2] : "";
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            stage(scenes[i].roles);
            return 0;
        }
    }
    fputs("usage: waiter SCENE [FILE]\n", stderr);
    return 2;
}
