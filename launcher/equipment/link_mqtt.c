/* The handshake over MQTT: calls go to TOPIC/call, and answers come from TOPIC/answer. */
#include "equipment/broker.h"
#include "equipment/courier.h"

enum { SERVE_PERIOD = TIME_SECOND / 4 };

typedef struct {
    Broker *broker;
    Role role;
    Courier *courier;
} Client;

static void hear(void *context, const char *text, size_t size)
{
    Client *client = context;
    Answer answer;
    char *wrong = answer_from_json(text, size, client->role, &answer);
    if (wrong)
        courier_complain(client->courier, wrong);
    else
        courier_bring(client->courier, &answer);
}

static char *trip(Courier *courier, void *state)
{
    Client *client = state;
    Broker *broker = client->broker;
    client->courier = courier;
    char *trouble = broker_connect(broker, hear, client);
    bool was_subscribed = false;
    while (!trouble && courier_wait(courier, broker_descriptor(broker), SERVE_PERIOD)) {
        Call call;
        if (courier_take(courier, &call))
            broker_publish(broker, call_to_json(&call));
        trouble = broker_serve(broker);
        if (broker_subscribed(broker) && !was_subscribed)
            courier_complain(courier, NULL);
        was_subscribed = broker_subscribed(broker);
    }
    broker_disconnect(broker);
    return trouble;
}

static void free_client(void *state)
{
    broker_free(((Client *)state)->broker);
    g_free(state);
}

Link *mqtt_link_open(const DeviceSettings *settings, GError **error)
{
    Broker *broker = broker_new(settings, SIDE_TAKT, error);
    if (!broker)
        return NULL;
    Client *client = g_new(Client, 1);
    *client = (Client){.broker = broker, .role = settings->role};
    return courier_start(trip, client, free_client, error);
}
