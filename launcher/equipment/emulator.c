#include "equipment/emulator.h"

#include "equipment/broker.h"
#include "error.h"

#include <errno.h>
#include <modbus.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CLIENT_LIMIT = 2 * DEVICE_LIMIT,
    UNIT_COUNT = 256,
    SERVE_PERIOD_MS = 250,
    CONNECT_TIME = 5 * TIME_SECOND,
};

/* What one thread serves: a broker's client with one machine, or a server with any number. */
typedef struct {
    const DeviceSettings *settings; /* of the first */
    GArray *puppets;
    int stop;
    GThread *thread;

    Broker *broker;

    modbus_t *modbus;
    modbus_mapping_t *units[UNIT_COUNT];
    struct pollfd polls[2 + CLIENT_LIMIT]; /* `stop`, the listener, and the clients */
    nfds_t poll_count;
} Station;

struct Emulator {
    GPtrArray *stations;
    int stop; /* gets readable */
};

static void hear_call(void *context, const char *text, size_t size)
{
    Station *station = context;
    Puppet *puppet = &g_array_index(station->puppets, Puppet, 0);
    Call call;
    if (!call_from_json(text, size, &call))
        return;
    puppet_hear(puppet, &call, g_get_monotonic_time());
    broker_publish(station->broker, answer_to_json(&puppet->answer, ROLE_MACHINE));
}

static void *serve_mqtt(void *data)
{
    Station *station = data;
    Puppet *puppet = &g_array_index(station->puppets, Puppet, 0);
    for (bool connected = true;;) {
        struct pollfd polls[] = {
            {station->stop, POLLIN, 0},
            {connected ? broker_descriptor(station->broker) : -1, POLLIN, 0},
        };
        const Time left = puppet_due(puppet) - g_get_monotonic_time();
        if (poll(polls, 2, (int)CLAMP(left / 1000 + 1, 0, SERVE_PERIOD_MS)) > 0 && polls[0].revents)
            return NULL;
        if (puppet_work(puppet, g_get_monotonic_time()))
            broker_publish(station->broker, answer_to_json(&puppet->answer, ROLE_MACHINE));
        g_autofree char *trouble = connected ? broker_serve(station->broker)
                                             : broker_connect(station->broker, hear_call, station);
        connected = !trouble;
        if (!connected)
            broker_disconnect(station->broker);
    }
}

/* Returns what failed, or NULL. */
static char *open_mqtt(Station *station)
{
    g_autoptr(GError) error = NULL;
    station->broker = broker_new(station->settings, SIDE_DEVICE, &error);
    if (!station->broker)
        return g_strdup(error->message);
    const Time end = g_get_monotonic_time() + CONNECT_TIME;
    char *trouble = broker_connect(station->broker, hear_call, station);
    while (!trouble && !broker_subscribed(station->broker)) {
        poll(&(struct pollfd){broker_descriptor(station->broker), POLLIN, 0}, 1, SERVE_PERIOD_MS);
        trouble = g_get_monotonic_time() < end ? broker_serve(station->broker)
                                               : g_strdup("the broker does not answer");
    }
    return trouble;
}

/* One cycle of a controller's program. */
static void scan(Station *station)
{
    const Time now = g_get_monotonic_time();
    for (guint i = 0; i < station->puppets->len; i++) {
        Puppet *puppet = &g_array_index(station->puppets, Puppet, i);
        const DeviceSettings *settings = puppet->settings;
        const modbus_mapping_t *unit = station->units[settings->unit];
        const Call call = call_from_registers(unit->tab_registers + settings->call_at, settings);
        uint16_t *table =
            settings->answer_is_input ? unit->tab_input_registers : unit->tab_registers;
        puppet_hear(puppet, &call, now);
        puppet_work(puppet, now);
        answer_to_registers(&puppet->answer, settings, table + settings->answer_at);
    }
}

/* Returns false if the client has gone. */
static bool serve_request(Station *station, int client)
{
    uint8_t request[MODBUS_TCP_MAX_ADU_LENGTH];
    modbus_set_socket(station->modbus, client);
    const int size = modbus_receive(station->modbus, request);
    if (size <= 0)
        return size == 0;
    modbus_mapping_t *unit = station->units[request[modbus_get_header_length(station->modbus) - 1]];
    if (!unit)
        return modbus_reply_exception(station->modbus, request, MODBUS_EXCEPTION_GATEWAY_TARGET) >
               0;
    scan(station);
    const bool replied = modbus_reply(station->modbus, request, size, unit) >= 0;
    scan(station);
    return replied;
}

static void *serve_modbus(void *data)
{
    Station *station = data;
    struct pollfd *polls = station->polls;
    while (poll(polls, station->poll_count, SERVE_PERIOD_MS) <= 0 || !polls[0].revents) {
        scan(station);
        for (nfds_t i = station->poll_count - 1; i >= 2; i--) {
            if (polls[i].revents && !serve_request(station, polls[i].fd)) {
                close(polls[i].fd);
                polls[i] = polls[--station->poll_count];
            }
        }
        const int client = polls[1].revents ? accept4(polls[1].fd, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (client >= 0 && station->poll_count < G_N_ELEMENTS(station->polls))
            polls[station->poll_count++] = (struct pollfd){client, POLLIN, 0};
        else if (client >= 0)
            close(client);
    }
    return NULL;
}

static char *open_modbus(Station *station)
{
    g_autofree char *port = g_strdup_printf("%d", station->settings->port);
    station->modbus = modbus_new_tcp_pi(station->settings->host, port);
    const int listener = station->modbus ? modbus_tcp_pi_listen(station->modbus, CLIENT_LIMIT) : -1;
    if (listener < 0)
        return g_strdup(modbus_strerror(errno));
    station->polls[0] = (struct pollfd){station->stop, POLLIN, 0};
    station->polls[1] = (struct pollfd){listener, POLLIN, 0};
    station->poll_count = 2;
    for (guint i = 0; i < station->puppets->len; i++) {
        const int unit = g_array_index(station->puppets, Puppet, i).settings->unit;
        if (!station->units[unit])
            station->units[unit] = modbus_mapping_new(0, 0, REGISTER_COUNT, REGISTER_COUNT);
    }
    return NULL;
}

static void free_station(void *data)
{
    Station *station = data;
    if (station->thread)
        g_thread_join(station->thread);
    for (nfds_t i = 1; i < station->poll_count; i++)
        close(station->polls[i].fd);
    for (int unit = 0; unit < UNIT_COUNT; unit++)
        modbus_mapping_free(station->units[unit]);
    modbus_free(station->modbus);
    g_clear_pointer(&station->broker, broker_free);
    g_array_unref(station->puppets);
    g_free(station);
}

static Station *station_for(Emulator *emulator, const DeviceSettings *settings)
{
    for (guint i = 0; i < emulator->stations->len && settings->link == LINK_MODBUS; i++) {
        Station *station = emulator->stations->pdata[i];
        if (station->settings->link == LINK_MODBUS &&
            strcmp(station->settings->address, settings->address) == 0)
            return station;
    }
    Station *station = g_new0(Station, 1);
    station->settings = settings;
    station->puppets = g_array_new(FALSE, FALSE, sizeof(Puppet));
    station->stop = emulator->stop;
    g_ptr_array_add(emulator->stations, station);
    return station;
}

Emulator *emulator_start(const GPtrArray *devices, const Habits *habits, GError **error)
{
    Emulator *emulator = g_new(Emulator, 1);
    *emulator = (Emulator){g_ptr_array_new_with_free_func(free_station), eventfd(0, EFD_CLOEXEC)};
    for (guint i = 0; i < devices->len; i++) {
        const Puppet puppet = puppet_new(devices->pdata[i], habits);
        g_array_append_val(station_for(emulator, puppet.settings)->puppets, puppet);
    }
    for (guint i = 0; i < emulator->stations->len; i++) {
        Station *station = emulator->stations->pdata[i];
        const DeviceSettings *settings = station->settings;
        const bool is_modbus = settings->link == LINK_MODBUS;
        g_autofree char *trouble = is_modbus ? open_modbus(station) : open_mqtt(station);
        if (trouble) {
            g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot play %s over %s at %s: %s",
                        settings->name, link_names[settings->link], settings->address, trouble);
            emulator_stop(emulator);
            return NULL;
        }
        station->thread = g_thread_new("station", is_modbus ? serve_modbus : serve_mqtt, station);
    }
    return emulator;
}

void emulator_stop(Emulator *emulator)
{
    eventfd_write(emulator->stop, 1);
    g_ptr_array_unref(emulator->stations);
    close(emulator->stop);
    g_free(emulator);
}
