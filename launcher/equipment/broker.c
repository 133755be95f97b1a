#include "equipment/broker.h"

#include "error.h"
#include "model/decode.h"

#include <errno.h>
#include <mosquitto.h>
#include <string.h>
#include <unistd.h>

enum {
    KEEPALIVE_SECONDS = 5, /* the least that libmosquitto allows */
    PAYLOAD_LIMIT = 65536,
    SUBSCRIPTION_REFUSED = 0x80,
};

struct Broker {
    char *host, *inbound, *outbound;
    int port;
    bool tls;
    char *ca_file, *cert_file, *key_file;
    char *user, *password;

    struct mosquitto *client;
    Listener listener;
    void *context;
    bool subscribed;
    char *refusal; /* says more than the error code that follows it */
};

static bool read_password(Broker *broker, const DeviceSettings *settings, GError **error)
{
    if (settings->password_env) {
        broker->password = g_strdup(g_getenv(settings->password_env));
        if (!broker->password)
            g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                        "the environment variable %s, which should hold the password, is not set",
                        settings->password_env);
        return broker->password != NULL;
    }
    if (!settings->password_file)
        return true;
    char *bytes = NULL;
    gsize size = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(settings->password_file, &bytes, &size, &cause)) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "password_file: %s", cause->message);
        return false;
    }
    g_autoptr(GBytes) content = g_bytes_new_take(bytes, size);
    g_autoptr(GBytes) text = decode_text(content, settings->password_file, error);
    if (!text)
        return false;
    broker->password = g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    broker->password[strcspn(broker->password, "\r\n")] = '\0';
    return true;
}

static bool check_readable(const char *path, GError **error)
{
    if (!path || access(path, R_OK) == 0)
        return true;
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "cannot read %s: %s", path, g_strerror(errno));
    return false;
}

Broker *broker_new(const DeviceSettings *settings, Side side, GError **error)
{
    static const char *const heard[] = {[SIDE_TAKT] = "answer", [SIDE_DEVICE] = "call"};
    Broker *broker = g_new(Broker, 1);
    *broker = (Broker){
        .host = g_strdup(settings->host),
        .port = settings->port,
        .inbound = g_strjoin("/", settings->topic, heard[side], NULL),
        .outbound = g_strjoin("/", settings->topic, heard[!side], NULL),
        .tls = settings->tls,
        .ca_file = g_strdup(settings->ca_file),
        .cert_file = g_strdup(settings->cert_file),
        .key_file = g_strdup(settings->key_file),
        .user = g_strdup(settings->user),
    };
    /* Not thread safe, so it is done here rather than where the client is made. */
    mosquitto_lib_init();
    if (read_password(broker, settings, error) && check_readable(broker->ca_file, error) &&
        check_readable(broker->cert_file, error) && check_readable(broker->key_file, error))
        return broker;
    broker_free(broker);
    return NULL;
}

void broker_free(Broker *broker)
{
    broker_disconnect(broker);
    char *texts[] = {broker->host,      broker->inbound,  broker->outbound, broker->ca_file,
                     broker->cert_file, broker->key_file, broker->user,     broker->password};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(broker);
}

static void refuse(Broker *broker, const char *cause)
{
    if (!broker->refusal)
        broker->refusal = g_strdup(cause);
}

static void on_connect(struct mosquitto *client, void *data, int code)
{
    Broker *broker = data;
    if (code == 0)
        mosquitto_subscribe(client, NULL, broker->inbound, 0);
    else
        refuse(broker, mosquitto_connack_string(code));
}

static void on_subscribe(G_GNUC_UNUSED struct mosquitto *client, void *data, G_GNUC_UNUSED int id,
                         int count, const int *granted)
{
    Broker *broker = data;
    broker->subscribed = count == 1 && granted[0] < SUBSCRIPTION_REFUSED;
    if (!broker->subscribed)
        refuse(broker, "the broker refuses the subscription");
}

static void on_message(G_GNUC_UNUSED struct mosquitto *client, void *data,
                       const struct mosquitto_message *message)
{
    Broker *broker = data;
    if (!message->retain && message->payloadlen <= PAYLOAD_LIMIT)
        broker->listener(broker->context, message->payload, (size_t)message->payloadlen);
}

/* Only the log says why TLS failed. */
static void on_log(G_GNUC_UNUSED struct mosquitto *client, void *data, int level, const char *text)
{
    if (level == MOSQ_LOG_ERR)
        refuse(data, text);
}

/* Without this, OpenSSL would ask for the pass phrase of a key on the terminal. */
static int no_pass_phrase(G_GNUC_UNUSED char *buffer, G_GNUC_UNUSED int size,
                          G_GNUC_UNUSED int writing, G_GNUC_UNUSED void *data)
{
    return 0;
}

/* The library verifies the certificate and the host name unless it is told not to. */
static int secure(Broker *broker)
{
    if (!broker->ca_file)
        mosquitto_int_option(broker->client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    /* It takes a client's certificate only together with some authority. */
    return mosquitto_tls_set(broker->client, broker->ca_file,
                             broker->ca_file ? NULL : "/etc/ssl/certs", broker->cert_file,
                             broker->key_file, no_pass_phrase);
}

static char *explain(const Broker *broker, int code)
{
    if (broker->refusal)
        return g_strdup(broker->refusal);
    return code == MOSQ_ERR_SUCCESS ? NULL : g_strdup(mosquitto_strerror(code));
}

/* A client would send its old messages again, so each connection has a new one. */
char *broker_connect(Broker *broker, Listener listener, void *context)
{
    broker->listener = listener;
    broker->context = context;
    struct mosquitto *client = broker->client = mosquitto_new(NULL, true, broker);
    if (!client)
        return g_strdup(g_strerror(errno));
    mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_connect_callback_set(client, on_connect);
    mosquitto_subscribe_callback_set(client, on_subscribe);
    mosquitto_message_callback_set(client, on_message);
    mosquitto_log_callback_set(client, on_log);
    int code = mosquitto_username_pw_set(client, broker->user, broker->password);
    if (code == MOSQ_ERR_SUCCESS && broker->tls)
        code = secure(broker);
    if (code == MOSQ_ERR_SUCCESS)
        code = mosquitto_connect(client, broker->host, broker->port, KEEPALIVE_SECONDS);
    return explain(broker, code);
}

char *broker_serve(Broker *broker)
{
    return explain(broker, mosquitto_loop(broker->client, 0, 1));
}

int broker_descriptor(const Broker *broker)
{
    return mosquitto_socket(broker->client);
}

bool broker_subscribed(const Broker *broker)
{
    return broker->subscribed;
}

void broker_publish(Broker *broker, char *text)
{
    /* A failure shows in broker_serve. */
    if (broker->subscribed)
        mosquitto_publish(broker->client, NULL, broker->outbound, (int)strlen(text), text, 0,
                          false);
    g_free(text);
}

void broker_disconnect(Broker *broker)
{
    if (broker->subscribed)
        mosquitto_disconnect(broker->client);
    g_clear_pointer(&broker->client, mosquitto_destroy);
    g_clear_pointer(&broker->refusal, g_free);
    broker->subscribed = false;
}
