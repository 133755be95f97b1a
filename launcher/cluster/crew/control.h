/* The crew's own messages (proto/crew.proto), which share each connection with the job's. */
#ifndef TAKT_CREW_CONTROL_H
#define TAKT_CREW_CONTROL_H

#include "cluster/net/sockets.h"
#include "crew.pb-c.h"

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

#endif
