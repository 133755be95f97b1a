/* One client of an MQTT broker, which listens on one of a device's two topics and speaks on the
 * other. Nothing is retained, queued or sent again: the handshake repairs any loss. */
#ifndef TAKT_BROKER_H
#define TAKT_BROKER_H

#include "model/equipment.h"

typedef struct Broker Broker;

typedef enum { SIDE_TAKT, SIDE_DEVICE } Side;

/* Gets each message from the other side, but for retained ones. */
typedef void (*Listener)(void *context, const char *text, size_t size);

/* Reads the password, and keeps no pointer into the settings. Connects to nothing yet. */
Broker *broker_new(const DeviceSettings *settings, Side side, GError **error);
void broker_free(Broker *broker);

/* These two return NULL, or what failed, which the caller frees. Connecting may block. */
char *broker_connect(Broker *broker, Listener listener, void *context);
/* Reads and writes what it can without waiting. Call it at least once a second. */
char *broker_serve(Broker *broker);

int broker_descriptor(const Broker *broker);
bool broker_subscribed(const Broker *broker);
/* Frees the text. */
void broker_publish(Broker *broker, char *text);
void broker_disconnect(Broker *broker);

#endif
