/* A job's message that is too long for a socket goes as pieces, each a Control, and then its rest
 * as a short one would. The receiver keeps them in a GByteArray, which is NULL between messages. */
#ifndef TAKT_CREW_PIECES_H
#define TAKT_CREW_PIECES_H

#include "cluster/crew/control.h"

/* Sends the start of the message, and moves past it. True if there is more to send. */
bool pieces_send_next(void *socket, const void **bytes, size_t *size);
/* False unless it is a piece, and the message stays within JOB_MESSAGE_LIMIT. */
bool pieces_add(GByteArray **pieces, const Control *control);
/* Turns the frame with the rest into the whole message. */
void pieces_join(GByteArray **pieces, zmq_msg_t *frame);

#endif
