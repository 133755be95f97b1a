/* Yardstick: what ZeroMQ alone costs between processes, with no simulation in between.
 *
 *   bare_zmq PEERS ROUND_TRIPS IN_FLIGHT
 *
 * One ROUTER sends 64 bytes over ipc to each of PEERS processes in turn, which echo them, keeping
 * IN_FLIGHT messages under way. Prints the start-up time, then round trips per wall second.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <zmq.h>

static double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void echo_until_empty(const char *endpoint, uint32_t name)
{
    char payload[64] = {0};
    void *socket = zmq_socket(zmq_ctx_new(), ZMQ_DEALER);
    zmq_setsockopt(socket, ZMQ_ROUTING_ID, &name, sizeof name);
    zmq_connect(socket, endpoint);
    do
        zmq_send(socket, payload, sizeof payload, 0);
    while (zmq_recv(socket, payload, sizeof payload, 0) > 0);
    _exit(0);
}

/* A routing id may not begin with a zero byte. */
static uint32_t name_of(long peer)
{
    return (uint32_t)peer << 8 | 1;
}

static void send_to(void *router, long peer, size_t size)
{
    static const char payload[64];
    uint32_t name = name_of(peer);
    zmq_send(router, &name, sizeof name, ZMQ_SNDMORE);
    zmq_send(router, payload, size, 0);
}

static void receive(void *router)
{
    char frame[64];
    zmq_recv(router, frame, sizeof frame, 0);
    zmq_recv(router, frame, sizeof frame, 0);
}

int main(int argc, char **argv)
{
    if (argc != 4 || atol(argv[1]) < 1 || atol(argv[3]) < 1) {
        fprintf(stderr, "usage: bare_zmq PEERS ROUND_TRIPS IN_FLIGHT\n");
        return 2;
    }
    long peers = atol(argv[1]), trips = atol(argv[2]), in_flight = atol(argv[3]);
    int backlog = 4096;
    char endpoint[64];
    snprintf(endpoint, sizeof endpoint, "ipc://@bare-zmq-%d", (int)getpid());
    double launched = wall_seconds();
    for (long peer = 0; peer < peers; peer++)
        if (fork() == 0)
            echo_until_empty(endpoint, name_of(peer));

    void *router = zmq_socket(zmq_ctx_new(), ZMQ_ROUTER);
    zmq_setsockopt(router, ZMQ_BACKLOG, &backlog, sizeof backlog);
    zmq_bind(router, endpoint);
    for (long peer = 0; peer < peers; peer++)
        receive(router);

    double started = wall_seconds();
    for (long sent = 0, received = 0; received < trips; received++) {
        for (; sent < trips && sent - received < in_flight; sent++)
            send_to(router, sent % peers, 64);
        receive(router);
    }
    double seconds = wall_seconds() - started;

    for (long peer = 0; peer < peers; peer++)
        send_to(router, peer, 0);
    while (wait(NULL) > 0) {
    }
    printf("start-up %.3f s\n%.0f round trips/s\n", started - launched, (double)trips / seconds);
    return 0;
}
