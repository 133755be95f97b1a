#include "cluster/net/guard.h"

#include "cluster/net/sockets.h"
#include "error.h"

#include <errno.h>
#include <netdb.h>

/* The frames of a request, as ZeroMQ's RFC 27 orders them. */
enum { ZAP_VERSION, ZAP_REQUEST, ZAP_MECHANISM = 5, ZAP_KEY, ZAP_FRAMES };
enum { HANDSHAKE_MS = 10000, PORT_LIMIT = 65535 };

#define SCHEME "tcp://"

struct Guard {
    Keyring *keyring;
    void *handler;
    GThread *thread;
};

typedef struct {
    char *host;    /* without brackets */
    unsigned port; /* 0 for any */
} Address;

static const char *holder_of(const Guard *guard, zmq_msg_t *request)
{
    char key[KEY_SIZE];
    zmq_msg_t *mechanism = &request[ZAP_MECHANISM];
    if (zmq_msg_size(mechanism) != strlen("CURVE") ||
        memcmp(zmq_msg_data(mechanism), "CURVE", strlen("CURVE")) != 0 ||
        zmq_msg_size(&request[ZAP_KEY]) != RAW_KEY_SIZE)
        return NULL;
    zmq_z85_encode(key, zmq_msg_data(&request[ZAP_KEY]), RAW_KEY_SIZE);
    return g_hash_table_lookup(guard->keyring->admitted, key);
}

static void answer(const Guard *guard, zmq_msg_t *request)
{
    const char *holder = holder_of(guard, request);
    socket_pass(guard->handler, &request[ZAP_VERSION], ZMQ_SNDMORE);
    socket_pass(guard->handler, &request[ZAP_REQUEST], ZMQ_SNDMORE);
    const char *rest[] = {holder ? "200" : "400", "", holder ? holder : "", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        socket_send(guard->handler, rest[i], strlen(rest[i]),
                    i + 1 < G_N_ELEMENTS(rest) ? ZMQ_SNDMORE : 0);
}

static void *stand_guard(void *argument)
{
    const Guard *guard = argument;
    for (bool open = true; open;) {
        zmq_msg_t request[ZAP_FRAMES];
        for (size_t i = 0; i < ZAP_FRAMES; i++)
            zmq_msg_init(&request[i]);
        zmq_msg_t *frame = request;
        while ((open = socket_receive(guard->handler, frame)) && zmq_msg_more(frame))
            frame = MIN(frame + 1, &request[ZAP_KEY]);
        if (open)
            answer(guard, request);
        for (size_t i = 0; i < ZAP_FRAMES; i++)
            zmq_msg_close(&request[i]);
    }
    zmq_close(guard->handler);
    return NULL;
}

Guard *guard_new(void *context, Keyring *keyring)
{
    Guard *guard = g_new0(Guard, 1);
    guard->keyring = keyring;
    guard->handler = socket_open(context, ZMQ_REP);
    if (zmq_bind(guard->handler, "inproc://zeromq.zap.01") == 0)
        guard->thread = thread_new_deaf("takt-guard", stand_guard, guard);
    else
        zmq_close(guard->handler);
    return guard;
}

void guard_free(Guard *guard)
{
    if (!guard)
        return;
    if (guard->thread)
        g_thread_join(guard->thread);
    keyring_free(guard->keyring);
    g_free(guard);
}

static bool parse_address(const char *endpoint, bool wildcards, Address *address, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^(?:" SCHEME ")?(?|([\\w.-]+|\\*)|\\[([[:xdigit:]:.]+)\\]):([0-9]{1,5}|\\*)/?\\z", 0, 0,
        NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_utf8_validate(endpoint, -1, NULL) && g_regex_match(form, endpoint, 0, &match)) {
        g_autofree char *host = g_match_info_fetch(match, 1);
        g_autofree char *port = g_match_info_fetch(match, 2);
        address->port = (unsigned)g_ascii_strtoull(port, NULL, 10);
        if (address->port <= PORT_LIMIT && (wildcards || (address->port && host[0] != '*'))) {
            address->host = g_steal_pointer(&host);
            return true;
        }
    }
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                "'%s' is not an address; write tcp://HOST:PORT, such as tcp://%s:7700", endpoint,
                wildcards ? "*" : "head-node");
    return false;
}

static char *format_endpoint(const char *host, unsigned port)
{
    return strchr(host, ':') ? g_strdup_printf(SCHEME "[%s]:%u", host, port)
                             : g_strdup_printf(SCHEME "%s:%u", host, port);
}

/* Binds or connects, which are both interrupted by signals. */
static bool attach(int (*call)(void *, const char *), void *socket, const char *host, unsigned port)
{
    socket_set(socket, ZMQ_IPV6, strchr(host, ':') != NULL);
    g_autofree char *endpoint = format_endpoint(host, port);
    while (call(socket, endpoint) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* ZeroMQ binds to an interface or a number, but looks up no name. */
static bool bind_by_name(void *socket, const Address *address)
{
    if (attach(zmq_bind, socket, address->host, address->port))
        return true;
    struct addrinfo *found = NULL;
    if (errno != ENODEV)
        return false;
    if (getaddrinfo(address->host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found) != 0) {
        errno = EADDRNOTAVAIL;
        return false;
    }
    char number[NI_MAXHOST] = "";
    getnameinfo(found->ai_addr, found->ai_addrlen, number, sizeof number, NULL, 0, NI_NUMERICHOST);
    freeaddrinfo(found);
    return attach(zmq_bind, socket, number, address->port);
}

static char *endpoint_for_peers(void *socket, const char *host)
{
    char bound[NI_MAXHOST];
    size_t size = sizeof bound;
    zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, bound, &size);
    unsigned port = (unsigned)g_ascii_strtoull(strrchr(bound, ':') + 1, NULL, 10);
    bool anywhere = g_strv_contains((const char *[]){"*", "0.0.0.0", "::", NULL}, host);
    return anywhere ? format_endpoint(g_get_host_name(), port) : g_strdup(bound);
}

char *guard_listen(Guard *guard, void *socket, const char *endpoint, GError **error)
{
    Address address;
    if (!parse_address(endpoint, true, &address, error))
        return NULL;
    g_autofree char *host = address.host;
    if (g_hash_table_size(guard->keyring->admitted) == 0) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "%s admits nobody; make a key with `takt keys NAME`", guard->keyring->folder);
        return NULL;
    }
    /* A listener keeps the options that the socket had when it was bound. A ZAP domain could not
     * be taken back afterwards, and CURVE asks the handler without one. */
    socket_set(socket, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MS);
    bool secured =
        guard->thread && zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY,
                                        guard->keyring->coordinator.secret_key, KEY_SIZE) == 0;
    socket_set(socket, ZMQ_CURVE_SERVER, 1);
    bool bound = secured && bind_by_name(socket, &address);
    if (!bound)
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot listen on %s: %s", endpoint,
                    zmq_strerror(errno));
    socket_set(socket, ZMQ_CURVE_SERVER, 0);
    socket_set(socket, ZMQ_HANDSHAKE_IVL, 0);
    return bound ? endpoint_for_peers(socket, host) : NULL;
}

bool guard_check_endpoint(const char *endpoint, GError **error)
{
    Address address;
    if (!parse_address(endpoint, false, &address, error))
        return false;
    g_free(address.host);
    return true;
}

bool guard_connect(const Pass *pass, void *socket, const char *endpoint, GError **error)
{
    Address address;
    if (!parse_address(endpoint, false, &address, error))
        return false;
    g_autofree char *host = address.host;
    pass_present(pass, socket);
    if (attach(zmq_connect, socket, host, address.port))
        return true;
    g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot connect to %s: %s", endpoint,
                zmq_strerror(errno));
    return false;
}
