/* The crew's own messages (proto/crew.proto), which share each connection with the job's. */
#ifndef TAKT_CREW_CONTROL_H
#define TAKT_CREW_CONTROL_H

#include "crew.pb-c.h"

#include <glib.h>
#include <stdbool.h>
#include <zmq.h>

typedef Takt__Crew__Control Control;
typedef Takt__Crew__Hello Hello;
typedef Takt__Crew__Sign Sign;

/* A job's message is one frame, so it needs no header and no copy. */
static inline bool control_follows(const zmq_msg_t *frame)
{
    return zmq_msg_more(frame) != 0;
}

/* Reads the rest of a message for which control_follows. NULL if it is malformed or longer than
 * `limit`. */
Control *control_receive(void *socket, zmq_msg_t *frame, size_t limit);
void control_free(Control *control);
bool control_is_sign(const Control *control, Sign sign);

void control_send(void *socket, const Control *control);
/* Initialises the frame. Sending it shares its bytes, and leaves it as it is. */
void control_pack(const Control *control, zmq_msg_t *frame);
void control_send_packed(void *socket, zmq_msg_t *frame);
void control_send_sign(void *socket, Sign sign);
void control_send_refusal(void *socket, const char *reason);
/* Adds the version and the process id. */
void control_send_hello(void *socket, Hello hello);

/* A peer's text, made short and safe to print. The caller frees it. */
char *control_printable(const char *text);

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
