#include "cluster/net/sockets.h"

#include <errno.h>
#include <signal.h>

enum { LINGER_MS = 500, KEEPALIVE_SECONDS = 30, CURVE_OVERHEAD = 64 };

void socket_set(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

void *socket_open(void *context, int type)
{
    void *socket = zmq_socket(context, type);
    socket_set(socket, ZMQ_SNDHWM, 0);
    socket_set(socket, ZMQ_LINGER, LINGER_MS);
    return socket;
}

bool socket_send(void *socket, const void *bytes, size_t size, int flags)
{
    while (zmq_send(socket, bytes, size, flags | ZMQ_DONTWAIT) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

void socket_pass(void *socket, zmq_msg_t *frame, int flags)
{
    while (zmq_msg_send(frame, socket, flags | ZMQ_DONTWAIT) < 0 && errno == EINTR) {
    }
}

bool socket_receive(void *socket, zmq_msg_t *frame)
{
    while (zmq_msg_recv(frame, socket, 0) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

void socket_face_network(void *socket)
{
    int64_t limit = MESSAGE_SIZE_LIMIT + CURVE_OVERHEAD;
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &limit, sizeof limit);
    socket_set(socket, ZMQ_TCP_KEEPALIVE, 1);
    socket_set(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_SECONDS);
}

void context_close(void *context)
{
    while (zmq_ctx_term(context) < 0 && errno == EINTR) {
    }
}

GThread *thread_new_deaf(const char *name, GThreadFunc function, void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_new(name, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}
