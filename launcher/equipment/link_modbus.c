/* The handshake over Modbus TCP: takt is the client, writes the call and polls the answer. */
#include "equipment/courier.h"
#include "error.h"

#include <errno.h>
#include <modbus.h>
#include <string.h>

typedef struct {
    DeviceSettings settings; /* only its numbers may be used */
    modbus_t *modbus;
} Client;

static char *failure(const char *action, int first, int count)
{
    /* libmodbus leaves the errno of connect() when the time for it runs out. */
    const char *cause = modbus_strerror(errno == EINPROGRESS ? ETIMEDOUT : errno);
    return count ? g_strdup_printf("cannot %s registers %d to %d: %s", action, first,
                                   first + count - 1, cause)
                 : g_strdup_printf("cannot %s: %s", action, cause);
}

/* It reads first, so nothing is written to a device that lacks the answer's registers. */
static char *exchange(Courier *courier, Client *client)
{
    const DeviceSettings *settings = &client->settings;
    const int size = answer_registers[settings->role];
    int (*const read_registers)(modbus_t *, int, int, uint16_t *) =
        settings->answer_is_input ? modbus_read_input_registers : modbus_read_registers;
    uint16_t before[REGISTER_ROOM] = {0};
    for (bool first = true;; first = false) {
        uint16_t registers[REGISTER_ROOM] = {0};
        if (read_registers(client->modbus, settings->answer_at, size, registers) != size)
            return failure("read", settings->answer_at, size);
        if (first || memcmp(registers, before, sizeof before) != 0) {
            const Answer answer = answer_from_registers(registers, settings);
            courier_bring(courier, &answer);
            memcpy(before, registers, sizeof before);
        }
        if (!courier_wait(courier, -1, settings->poll))
            return NULL;
        Call call;
        if (!courier_take(courier, &call))
            continue;
        const int count = call_to_registers(&call, settings, registers);
        if (modbus_write_registers(client->modbus, settings->call_at, count, registers) != count)
            return failure("write", settings->call_at, count);
    }
}

/* Any error ends the connection, so a late reply is never taken for that to a later request. The
 * library's own recovery stays off, because it sends a request again without asking. */
static char *trip(Courier *courier, void *state)
{
    Client *client = state;
    if (modbus_connect(client->modbus) != 0)
        return failure("connect", 0, 0);
    char *trouble = exchange(courier, client);
    modbus_close(client->modbus);
    return trouble;
}

static void free_client(void *state)
{
    modbus_free(((Client *)state)->modbus);
    g_free(state);
}

Link *modbus_link_open(const DeviceSettings *settings, GError **error)
{
    g_autofree char *port = g_strdup_printf("%d", settings->port);
    modbus_t *modbus = modbus_new_tcp_pi(settings->host, port);
    if (!modbus) {
        g_set_error_literal(error, TAKT_ERROR, STATUS_FAILED, modbus_strerror(errno));
        return NULL;
    }
    /* With no byte time-out this covers a whole reply, and it leaves time for another try. */
    const Time timeout = MIN(settings->silence / 3, 3 * TIME_SECOND);
    modbus_set_response_timeout(modbus, timeout / TIME_SECOND, timeout % TIME_SECOND);
    modbus_set_byte_timeout(modbus, 0, 0);
    modbus_set_slave(modbus, settings->unit);
    Client *client = g_new(Client, 1);
    *client = (Client){*settings, modbus};
    return courier_start(trip, client, free_client, error);
}
