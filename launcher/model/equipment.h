/* The `equipment:` section: which actors are real, and how to reach them. */
#ifndef TAKT_EQUIPMENT_H
#define TAKT_EQUIPMENT_H

#include "model/reader.h"

#include <jansson.h>

enum {
    DEVICE_LIMIT = 100,
    REGISTER_COUNT = 65536, /* in a table of Modbus */
    MILLISECOND = TIME_SECOND / 1000,
};

typedef enum { ROLE_MACHINE, ROLE_SOURCE, ROLE_DETERMINER, ROLES } Role;
typedef enum { LINK_ZMQ, LINK_MODBUS, LINK_MQTT, LINK_KINDS } LinkKind;

/* The types of the actors, and the keys that choose a link. */
extern const char *const role_names[ROLES + 1];
extern const char *const link_names[LINK_KINDS + 1];

/* Paths are ready to open, and texts belong to the model. No secret is kept here. */
typedef struct {
    ActorId actor;
    const char *name;
    Role role;
    LinkKind link;
    const char *address; /* for messages; ZeroMQ's endpoint */
    const char *host;    /* NULL for ipc */
    int port;

    Time silence; /* of wall time, like `poll` */
    bool down_on_silence;
    bool waits_if_busy;

    /* ZeroMQ */
    bool virtual_time;
    const char *keys;

    /* Modbus */
    int unit, call_at, answer_at;
    bool low_word_first, answer_is_input;
    Time poll;

    /* MQTT */
    const char *topic;
    bool tls;
    const char *ca_file, *cert_file, *key_file;
    const char *user, *password_env, *password_file;
} DeviceSettings;

typedef struct Equipment {
    uint32_t count;
    DeviceSettings *devices; /* in name order */
    const char *fingerprint; /* see model/fingerprint.h */
} Equipment;

/* How many Modbus registers each role's call and answer take. */
extern const int call_registers[ROLES], answer_registers[ROLES];

/* Sets scenario->equipment, which belongs to the model, and marks its actors as external. Call it
 * once the actors are read, and before they are wired. */
bool equipment_read(Reader *reader, const Node *section, const Node *actors, Scenario *scenario);
json_t *equipment_schema(void);

/* Where an external actor is in Equipment.devices. */
uint32_t equipment_place(const Equipment *equipment, ActorId actor);

bool host_is_loopback(const char *host);

#endif
