/* Listening on TCP, for known keys only. CURVE alone would admit any client that knows the
 * server's public key, so a thread answers ZeroMQ's questions (ZAP) about each one. */
#ifndef TAKT_GUARD_H
#define TAKT_GUARD_H

#include "cluster/net/keyring.h"

typedef struct Guard Guard;

/* One for each ZeroMQ context. Takes the keyring. */
Guard *guard_new(void *context, Keyring *keyring);
/* Only after zmq_ctx_term, which ends the thread. */
void guard_free(Guard *guard);

/* Binds a socket of that context to [tcp://]HOST:PORT, where either may be `*`. What the socket
 * binds later is not affected. Returns the endpoint for peers, which the caller frees. Each of
 * their messages has the name of their pass as its "User-Id" (zmq_msg_gets). */
char *guard_listen(Guard *guard, void *socket, const char *endpoint, GError **error);

/* Connects to [tcp://]HOST:PORT as the holder of a pass. */
bool guard_connect(const Pass *pass, void *socket, const char *endpoint, GError **error);
/* Whether guard_connect would understand the endpoint. */
bool guard_check_endpoint(const char *endpoint, GError **error);

#endif
