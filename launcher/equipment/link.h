/* A link carries calls to one device and its answers back. It may lose either, and connects again
 * by itself. None of its functions waits, but for `close`. */
#ifndef TAKT_LINK_H
#define TAKT_LINK_H

#include "equipment/values.h"

typedef struct Link Link;

typedef struct {
    void (*send)(Link *link, const Call *call);
    /* False if no answer is there. */
    bool (*receive)(Link *link, Answer *answer);
    /* What is wrong with the link at present, or NULL. The caller frees it. */
    char *(*trouble)(Link *link);
    /* Gives the last call a moment to get out. */
    void (*close)(Link *link);
} LinkTable;

struct Link {
    const LinkTable *table;
    /* After `receive` has returned false, and until `send`, it gets readable if an answer comes. */
    int descriptor;
};

Link *zmq_link_open(const DeviceSettings *settings, GError **error);
Link *modbus_link_open(const DeviceSettings *settings, GError **error);
Link *mqtt_link_open(const DeviceSettings *settings, GError **error);

#endif
