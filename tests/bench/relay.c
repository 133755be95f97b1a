/* A relay on loopback that stands for a slow network.
 *
 *   relay PORT MICROSECONDS
 *
 * Prints the port that it listens on, and carries each connection to PORT. Bytes take
 * MICROSECONDS longer in each direction, however many are under way.
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { CHUNK_SIZE = 16384, CHUNK_COUNT = 4096, BILLION = 1000000000 };

typedef struct {
    int64_t due;
    ssize_t size;
    char bytes[CHUNK_SIZE];
} Chunk;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * BILLION + time.tv_nsec;
}

static void carry(int source, int destination, int64_t delay)
{
    static Chunk chunks[CHUNK_COUNT];
    setsockopt(destination, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    for (size_t first = 0, end = 0;;) {
        const Chunk *oldest = &chunks[first % CHUNK_COUNT];
        int64_t wait = first == end ? BILLION : oldest->due - now();
        struct pollfd input = {.fd = end - first < CHUNK_COUNT ? source : -1, .events = POLLIN};
        if (wait <= 0) {
            if (oldest->size <= 0 || send(destination, oldest->bytes, oldest->size, 0) < 0)
                return;
            if (++first == end)
                first = end = 0;
        } else if (ppoll(&input, 1, &(struct timespec){wait / BILLION, wait % BILLION}, NULL) > 0) {
            Chunk *chunk = &chunks[end++ % CHUNK_COUNT];
            chunk->size = read(source, chunk->bytes, CHUNK_SIZE);
            chunk->due = now() + delay;
            source = chunk->size > 0 ? source : -1;
        }
    }
}

static void fork_carrier(int source, int destination, int64_t delay)
{
    if (fork() != 0)
        return;
    carry(source, destination, delay);
    shutdown(destination, SHUT_RDWR);
    _exit(0);
}

int main(int argc, char **argv)
{
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in target = own;
    socklen_t size = sizeof own;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (argc != 3 || bind(listener, (struct sockaddr *)&own, size) < 0 ||
        listen(listener, SOMAXCONN) < 0 ||
        getsockname(listener, (struct sockaddr *)&own, &size) < 0) {
        fputs("usage: relay PORT MICROSECONDS\n", stderr);
        return 2;
    }
    target.sin_port = htons((uint16_t)strtol(argv[1], NULL, 10));
    int64_t delay = strtol(argv[2], NULL, 10) * 1000;
    prctl(PR_SET_TIMERSLACK, 1); /* the usual slack is as long as the shortest delay */
    printf("%d\n", ntohs(own.sin_port));
    fflush(stdout);
    for (int near = 0; (near = accept(listener, NULL, NULL)) >= 0;) {
        int far = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(far, (struct sockaddr *)&target, size) == 0) {
            fork_carrier(near, far, delay);
            fork_carrier(far, near, delay);
        }
        close(near);
        close(far);
    }
    return 1;
}
