/* trouble flood|leak|saw|level SECONDS: sends itself packets, or takes memory in one of three ways.
 */
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK_BYTES = 400000, MOST_BLOCKS = 1000, TOOTH_BLOCKS = 60, LEVEL_BLOCKS = 200 };

static void *volatile blocks[MOST_BLOCKS];
static size_t block_count;

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void remember_request(void)
{
    void *block = block_count < MOST_BLOCKS ? malloc(BLOCK_BYTES) : NULL;
    if (block)
        blocks[block_count++] = memset(block, 1, BLOCK_BYTES);
}

/* Nobody reads them, so the socket drops them. */
static int flood(double end_seconds)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    const int self = socket(AF_INET, SOCK_DGRAM, 0);
    if (self < 0 || bind(self, (struct sockaddr *)&address, length) != 0 ||
        getsockname(self, (struct sockaddr *)&address, &length) != 0 ||
        connect(self, (struct sockaddr *)&address, length) != 0) {
        perror("flood");
        return 1;
    }
    while (now_seconds() < end_seconds)
        send(self, "x", 1, 0);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const double end_seconds = now_seconds() + strtod(argv[2], NULL);
    if (strcmp(argv[1], "flood") == 0)
        return flood(end_seconds);
    const int is_level = strcmp(argv[1], "level") == 0;
    while (is_level && block_count < LEVEL_BLOCKS)
        remember_request();
    puts("ready");
    fflush(stdout);
    for (; now_seconds() < end_seconds; usleep(10000)) {
        if (!is_level)
            remember_request();
        if (strcmp(argv[1], "saw") == 0 && block_count == TOOTH_BLOCKS) {
            while (block_count > 0)
                free(blocks[--block_count]);
        }
    }
    return 0;
}
