/* ZeroMQ's calls, with the settings and the retries that every socket of takt needs. */
#ifndef TAKT_SOCKETS_H
#define TAKT_SOCKETS_H

#include <glib.h>
#include <stdbool.h>
#include <zmq.h>

enum { MESSAGE_SIZE_LIMIT = 64 << 20 };

void socket_set(void *socket, int option, int value);
/* Its sends never wait and are never dropped, and closing it waits only briefly. */
void *socket_open(void *context, int type);
/* A signal can interrupt even a call that does not wait, so these three try again. */
bool socket_send(void *socket, const void *bytes, size_t size, int flags);
void socket_pass(void *socket, zmq_msg_t *frame, int flags);
/* False on a time-out, or if the context is closing. */
bool socket_receive(void *socket, zmq_msg_t *frame);
/* Bounds the messages of its later connections, and has the kernel drop those that are dead. */
void socket_face_network(void *socket);
void context_close(void *context);
/* A thread that leaves all signals to the others. */
GThread *thread_new_deaf(const char *name, GThreadFunc function, void *argument);

#endif
