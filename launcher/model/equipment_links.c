#include "model/equipment_links.h"

#include <arpa/inet.h>
#include <mosquitto.h>
#include <string.h>

const int call_registers[ROLES] = {[ROLE_MACHINE] = 14, [ROLE_SOURCE] = 6, [ROLE_DETERMINER] = 20};
const int answer_registers[ROLES] = {
    [ROLE_MACHINE] = 12, [ROLE_SOURCE] = 8, [ROLE_DETERMINER] = 14};

enum { MODBUS_PORT = 502, MQTT_PORT = 1883, MQTT_TLS_PORT = 8883 };

bool host_is_loopback(const char *host)
{
    struct in_addr address;
    return strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

static const char *keep(Reader *reader, char *text)
{
    return model_own(reader_model(reader), text);
}

/* Where the key stands or, if it is not given, the entry. */
static Place place_of(const Node *entry, const char *key)
{
    const Node *value = node_get(entry, key);
    return (value ? value : entry)->place;
}

/* The text is never quoted, in case somebody put a password into it. */
static bool read_host(Reader *reader, const Node *node, DeviceSettings *device)
{
    const char *link = link_names[device->link];
    g_autofree char *uri =
        strstr(node->text, "://") ? g_strdup(node->text) : g_strconcat("tcp://", node->text, NULL);
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    g_autofree char *path = NULL;
    if (strchr(uri, '@'))
        return reader_fail(reader, node->place,
                           "an address takes no user or password; use the keys for them");
    const bool split =
        !strpbrk(uri, "?#% \t") && g_uri_split(uri, G_URI_FLAGS_NONE, &scheme, NULL, &host,
                                               &device->port, &path, NULL, NULL, NULL);
    const bool secure = device->link == LINK_MQTT && g_strcmp0(scheme, "mqtts") == 0;
    if (!split || !host || !*host || device->port == 0 || (*path && strcmp(path, "/") != 0) ||
        !(secure || g_strcmp0(scheme, "tcp") == 0 || g_strcmp0(scheme, link) == 0))
        return reader_fail(reader, node->place, "%s needs an address such as %s", link,
                           device->link == LINK_ZMQ ? "local, ipc://PATH or tcp://127.0.0.1:5600"
                                                    : "HOST, HOST:PORT or \"[::1]:PORT\"");
    device->tls |= secure;
    device->host = keep(reader, g_steal_pointer(&host));
    return true;
}

static void name_address(Reader *reader, DeviceSettings *device, const char *scheme)
{
    const char *format = strchr(device->host, ':') ? "%s[%s]:%d" : "%s%s:%d";
    device->address = keep(reader, g_strdup_printf(format, scheme, device->host, device->port));
}

static bool finish_zmq(Reader *reader, const Node *entry, DeviceSettings *device)
{
    const Node *node = node_get(entry, "zmq");
    if (device->virtual_time && device->down_on_silence)
        return reader_fail(reader, place_of(entry, "on_silence"),
                           "silence has no place in virtual time; remove on_silence");
    if (strcmp(node->text, "local") == 0) {
        device->address = keep(
            reader, g_strdup_printf("ipc://%s/takt/%s", g_get_user_runtime_dir(), device->name));
        return true;
    }
    if (g_str_has_prefix(node->text, "ipc://")) {
        Node file = *node;
        file.text += strlen("ipc://");
        if (strchr("@*", *file.text))
            return reader_fail(reader, node->place,
                               "ipc:// needs the path of a file, which can keep other users out");
        const char *path = reader_path(reader, &file, "zmq");
        device->address = path ? keep(reader, g_strconcat("ipc://", path, NULL)) : NULL;
        return path != NULL;
    }
    if (!read_host(reader, node, device))
        return false;
    name_address(reader, device, "tcp://");
    return device->port > 0 ||
           reader_fail(reader, node->place,
                       "zmq needs an address such as local, ipc://PATH or tcp://127.0.0.1:5600");
}

static bool overlap(int first, int count, int other_first, int other_count)
{
    return first < other_first + other_count && other_first < first + count;
}

/* Whether the call of one lies on the answer of the other. */
static bool writes_over(const DeviceSettings *one, const DeviceSettings *other)
{
    return !other->answer_is_input && overlap(one->call_at, call_registers[one->role],
                                              other->answer_at, answer_registers[other->role]);
}

static bool finish_modbus(Reader *reader, const Node *entry, DeviceSettings *device)
{
    if (!read_host(reader, node_get(entry, "modbus"), device))
        return false;
    if (device->port < 0)
        device->port = MODBUS_PORT;
    name_address(reader, device, "");
    const int calls = call_registers[device->role];
    const int answers = answer_registers[device->role];
    if (device->unit == 0 || (device->unit > 247 && device->unit < 255))
        return reader_fail(reader, place_of(entry, "unit"),
                           "unit must be from 1 to 247, or 255; a gateway would pass 0 on to every "
                           "device behind it");
    if (device->call_at + calls > REGISTER_COUNT || device->answer_at + answers > REGISTER_COUNT ||
        writes_over(device, device))
        return reader_fail(reader,
                           place_of(entry, node_get(entry, "call_at") ? "call_at" : "answer_at"),
                           "the %d registers from call_at and the %d from answer_at must not "
                           "overlap, and must end by 65535",
                           calls, answers);
    return device->poll <= device->silence / 2 ||
           reader_fail(reader, place_of(entry, "poll"),
                       "poll must be at most half of silence; shorten it, or lengthen silence");
}

static bool finish_mqtt(Reader *reader, const Node *entry, DeviceSettings *device)
{
    if (!read_host(reader, node_get(entry, "mqtt"), device))
        return false;
    const bool password = device->password_env || device->password_file;
    const bool certificate = device->ca_file || device->cert_file;
    if (!node_get(entry, "tls"))
        device->tls |= certificate || device->port == MQTT_TLS_PORT ||
                       (password && !host_is_loopback(device->host));
    if (device->port < 0)
        device->port = device->tls ? MQTT_TLS_PORT : MQTT_PORT;
    name_address(reader, device, "");
    if (!device->topic)
        device->topic = keep(reader, g_strconcat("takt/", device->name, NULL));
    if (mosquitto_pub_topic_check(device->topic) != MOSQ_ERR_SUCCESS ||
        mosquitto_validate_utf8(device->topic, (int)strlen(device->topic)) != MOSQ_ERR_SUCCESS)
        return reader_fail(reader, place_of(entry, "topic"),
                           "a topic cannot hold + or # or a control character; give another");
    if (certificate && !device->tls)
        return reader_fail(reader, place_of(entry, "tls"), "a certificate needs tls; turn it on");
    if (!device->cert_file != !device->key_file)
        return reader_fail(reader, entry->place, "cert_file and key_file go together; give both");
    if (device->password_env && device->password_file)
        return reader_fail(reader, place_of(entry, "password_file"),
                           "give password_env or password_file, not both");
    return !password || device->user ||
           reader_fail(reader, entry->place, "a password needs a user; add one");
}

bool link_finish(Reader *reader, const Node *entry, DeviceSettings *device)
{
    static bool (*const finish[LINK_KINDS])(Reader *, const Node *, DeviceSettings *) = {
        [LINK_ZMQ] = finish_zmq, [LINK_MODBUS] = finish_modbus, [LINK_MQTT] = finish_mqtt};
    return finish[device->link](reader, entry, device);
}

bool links_collide(const DeviceSettings *a, const DeviceSettings *b)
{
    if (a->link != b->link || g_ascii_strcasecmp(a->address, b->address) != 0)
        return false;
    if (a->link == LINK_MQTT)
        return strcmp(a->topic, b->topic) == 0;
    if (a->link == LINK_ZMQ)
        return strcmp(a->address, b->address) == 0;
    return a->unit == b->unit &&
           (writes_over(a, b) || writes_over(b, a) ||
            overlap(a->call_at, call_registers[a->role], b->call_at, call_registers[b->role]) ||
            (a->answer_is_input == b->answer_is_input &&
             overlap(a->answer_at, answer_registers[a->role], b->answer_at,
                     answer_registers[b->role])));
}
