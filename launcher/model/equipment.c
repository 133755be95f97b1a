#include "model/equipment.h"

#include "kernel/type.h"
#include "model/equipment_links.h"
#include "model/fingerprint.h"

#include <string.h>

const char *const role_names[] = {"machine", "source", "determiner", NULL};
const char *const link_names[] = {"zmq", "modbus", "mqtt", NULL};

enum { ANY_LINK = LINK_KINDS };

typedef enum {
    SETTING_ADDRESS,
    SETTING_TEXT,
    SETTING_PATH,
    SETTING_FLAG,
    SETTING_CHOICE, /* of two words; the second sets the flag */
    SETTING_NUMBER,
    SETTING_DURATION,
} SettingKind;

typedef struct {
    const char *name;
    int link;
    SettingKind kind;
    size_t offset;
    const char *help;
    int64_t bound; /* the largest number, or the shortest duration */
    const char *words[3];
} Setting;

#define AT(field) offsetof(DeviceSettings, field)

static const Setting settings[] = {
    {"zmq", LINK_ZMQ, SETTING_ADDRESS, 0,
     .help = "Where takt waits for the peer: local, ipc://PATH or tcp://ADDRESS:PORT"},
    {"modbus", LINK_MODBUS, SETTING_ADDRESS, 0, .help = "The Modbus TCP server, as HOST[:PORT]"},
    {"mqtt", LINK_MQTT, SETTING_ADDRESS, 0, .help = "The MQTT broker, as HOST[:PORT]"},
    {"silence", ANY_LINK, SETTING_DURATION, AT(silence),
     .help = "How long the device may stay silent; 10 s by default", .bound = 50 * MILLISECOND},
    {"on_silence", ANY_LINK, SETTING_CHOICE, AT(down_on_silence),
     .help = "Whether silence stops the run, or counts as a breakdown", .words = {"stop", "down"}},
    {"on_busy", ANY_LINK, SETTING_CHOICE, AT(waits_if_busy),
     .help = "What to do with a machine that is found in mid-cycle", .words = {"stop", "wait"}},
    {"time", LINK_ZMQ, SETTING_CHOICE, AT(virtual_time), .help = "Which clock the peer follows",
     .words = {"real", "virtual"}},
    {"keys", LINK_ZMQ, SETTING_PATH, AT(keys), .help = "The folder of keys for TCP"},
    {"unit", LINK_MODBUS, SETTING_NUMBER, AT(unit), .help = "The unit id; 1 by default",
     .bound = 255},
    {"call_at", LINK_MODBUS, SETTING_NUMBER, AT(call_at),
     .help = "The first register that takt writes, from 0; 0 by default",
     .bound = REGISTER_COUNT - 1},
    {"answer_at", LINK_MODBUS, SETTING_NUMBER, AT(answer_at),
     .help = "The first register that takt reads, from 0; 32 by default",
     .bound = REGISTER_COUNT - 1},
    {"answer_in", LINK_MODBUS, SETTING_CHOICE, AT(answer_is_input),
     .help = "The kind of register that takt reads", .words = {"holding", "input"}},
    {"word_order", LINK_MODBUS, SETTING_CHOICE, AT(low_word_first),
     .help = "Which half of a 32-bit value comes first", .words = {"high_first", "low_first"}},
    {"poll", LINK_MODBUS, SETTING_DURATION, AT(poll),
     .help = "The time between two reads; 20 ms by default", .bound = MILLISECOND},
    {"topic", LINK_MQTT, SETTING_TEXT, AT(topic),
     .help = "What comes before /call and /answer; takt/NAME by default"},
    {"tls", LINK_MQTT, SETTING_FLAG, AT(tls),
     .help = "On by default with port 8883, a certificate, or a password for another host"},
    {"ca_file", LINK_MQTT, SETTING_PATH, AT(ca_file),
     .help = "The authority of the broker's certificate; the system's by default"},
    {"cert_file", LINK_MQTT, SETTING_PATH, AT(cert_file), .help = "takt's own certificate"},
    {"key_file", LINK_MQTT, SETTING_PATH, AT(key_file), .help = "The key of that certificate"},
    {"user", LINK_MQTT, SETTING_TEXT, AT(user), .help = "The user name at the broker"},
    {"password_env", LINK_MQTT, SETTING_TEXT, AT(password_env),
     .help = "The environment variable that holds the password"},
    {"password_file", LINK_MQTT, SETTING_PATH, AT(password_file),
     .help = "The file whose first line is the password"},
};

enum { SETTING_COUNT = G_N_ELEMENTS(settings) };

static bool read_setting(Reader *reader, const Node *node, const Setting *setting, void *field)
{
    const char *text = NULL;
    int word = 0;
    int64_t number = 0;
    switch (setting->kind) {
    case SETTING_ADDRESS:
        return reader_text(reader, node, setting->name) != NULL;
    case SETTING_TEXT:
        text = reader_text(reader, node, setting->name);
        return text && (*(const char **)field = model_own(reader_model(reader), g_strdup(text)));
    case SETTING_PATH:
        return (*(const char **)field = reader_path(reader, node, setting->name)) != NULL;
    case SETTING_FLAG:
        return reader_flag(reader, node, setting->name, field);
    case SETTING_CHOICE:
        if (!reader_word(reader, node, setting->name, setting->words, &word))
            return false;
        *(bool *)field = word;
        return true;
    case SETTING_NUMBER:
        if (!reader_count(reader, node, setting->name, 0, setting->bound, &number))
            return false;
        *(int *)field = (int)number;
        return true;
    default:
        return reader_duration(reader, node, setting->name, field) &&
               (*(Time *)field >= setting->bound ||
                reader_fail(reader, node->place, "%s must be at least %d ms", setting->name,
                            (int)(setting->bound / MILLISECOND)));
    }
}

static bool read_settings(Reader *reader, const Node *entry, DeviceSettings *device)
{
    const char *names[SETTING_COUNT + 1] = {0};
    for (int i = 0; i < SETTING_COUNT; i++)
        names[i] = settings[i].name;
    const Entry *password = node_entry(entry, "password");
    if (password)
        return reader_fail(reader, password->key->place,
                           "a password does not belong in a model; use password_env or "
                           "password_file");
    if (!reader_map_of(reader, entry, "a device", names))
        return false;
    while (device->link < LINK_KINDS && !node_get(entry, link_names[device->link]))
        device->link++;
    if (device->link == LINK_KINDS)
        return reader_fail(reader, entry->place, "%s has no link; add zmq, modbus or mqtt",
                           device->name);
    for (const Setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        const Entry *given = node_entry(entry, setting->name);
        if (!given)
            continue;
        if (setting->link != ANY_LINK && setting->link != (int)device->link)
            return reader_fail(reader, given->key->place, "%s does not go with %s; remove it",
                               setting->name, link_names[device->link]);
        if (!read_setting(reader, given->value, setting, (char *)device + setting->offset))
            return false;
    }
    return true;
}

static bool read_role(Reader *reader, const Entry *entry, DeviceSettings *device)
{
    const ActorInfo *actor = &reader_model(reader)->actors[device->actor];
    const char *type = actor->group->type->name;
    while (device->role < ROLES && strcmp(type, role_names[device->role]) != 0)
        device->role++;
    if (device->role == ROLES)
        return reader_fail(reader, entry->key->place,
                           "%s is of type %s; equipment can replace a machine, a source or a "
                           "determiner",
                           device->name, type);
    if (actor->external)
        return reader_fail(reader, entry->key->place,
                           "%s has equipment twice, by its name and by its group's; remove one",
                           device->name);
    const char *const of_machines[] = {"on_silence", "on_busy"};
    for (size_t i = 0; i < G_N_ELEMENTS(of_machines); i++) {
        const Node *given = node_get(entry->value, of_machines[i]);
        if (given && device->role != ROLE_MACHINE)
            return reader_fail(reader, given->place, "%s is only for a machine; remove it",
                               of_machines[i]);
    }
    return true;
}

static bool read_device(Reader *reader, const Entry *entry, ActorId actor, Equipment *equipment)
{
    static const char *const own[LINK_KINDS] = {
        [LINK_ZMQ] = "address", [LINK_MODBUS] = "unit or registers", [LINK_MQTT] = "topic"};
    ActorInfo *info = &reader_model(reader)->actors[actor];
    if (equipment->count == DEVICE_LIMIT)
        return reader_fail(reader, entry->key->place, "a model can have at most %d devices",
                           DEVICE_LIMIT);
    DeviceSettings *device = &equipment->devices[equipment->count];
    *device = (DeviceSettings){
        .actor = actor,
        .name = info->name,
        .silence = 10 * TIME_SECOND,
        .unit = 1,
        .answer_at = 32,
        .poll = 20 * MILLISECOND,
    };
    if (!read_role(reader, entry, device) || !read_settings(reader, entry->value, device) ||
        !link_finish(reader, entry->value, device))
        return false;
    for (const DeviceSettings *other = equipment->devices; other < device; other++)
        if (links_collide(device, other))
            return reader_fail(reader, entry->key->place,
                               "%s and %s would be the same device; give each its own %s",
                               other->name, device->name, own[device->link]);
    info->external = true;
    equipment->count++;
    return true;
}

static int compare_devices(const void *a, const void *b)
{
    return (int)((const DeviceSettings *)a)->actor - (int)((const DeviceSettings *)b)->actor;
}

bool equipment_read(Reader *reader, const Node *section, const Node *actors, Scenario *scenario)
{
    if (!reader_map(reader, section, "equipment"))
        return false;
    if (section->count == 0)
        return true;
    Model *model = reader_model(reader);
    Equipment *equipment = model_alloc(model, sizeof *equipment);
    equipment->devices = model_alloc(model, DEVICE_LIMIT * sizeof *equipment->devices);
    for (const Entry *entry = section->entries; entry < section->entries + section->count;
         entry++) {
        ActorList members;
        if (!reader_actors(reader, entry->key, &members))
            return false;
        for (uint32_t i = 0; i < members.count; i++)
            if (!read_device(reader, entry, members.ids[i], equipment))
                return false;
    }
    qsort(equipment->devices, equipment->count, sizeof *equipment->devices, compare_devices);
    equipment->fingerprint = model_own(model, model_fingerprint(actors, &scenario->request));
    scenario->equipment = equipment;
    return true;
}

uint32_t equipment_place(const Equipment *equipment, ActorId actor)
{
    uint32_t place = 0;
    while (equipment->devices[place].actor != actor)
        place++;
    return place;
}

static json_t *setting_schema(const Setting *setting)
{
    switch (setting->kind) {
    case SETTING_FLAG:
        return json_pack("{ss}", "type", "boolean");
    case SETTING_CHOICE:
        return json_pack("{s[ss]}", "enum", setting->words[0], setting->words[1]);
    case SETTING_NUMBER:
        return json_pack("{sssisi}", "type", "integer", "minimum", 0, "maximum",
                         (int)setting->bound);
    case SETTING_DURATION:
        return json_pack("{s[{ss}]}", "allOf", "$ref", "#/definitions/duration");
    default:
        return json_pack("{ss}", "type", "string");
    }
}

json_t *equipment_schema(void)
{
    json_t *properties = json_object();
    json_t *links = json_array();
    for (const Setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        json_t *schema = setting_schema(setting);
        json_object_set_new(schema, "description", json_string(setting->help));
        json_object_set_new(properties, setting->name, schema);
        if (setting->kind == SETTING_ADDRESS)
            json_array_append_new(links, json_pack("{s[s]}", "required", setting->name));
    }
    return json_pack("{sss[ss]s{sssososb}}", "description", "Real devices, by the actor's name",
                     "type", "object", "null", "additionalProperties", "type", "object",
                     "properties", properties, "oneOf", links, "additionalProperties", false);
}
