/* The handshake over takt's own protocol. ZeroMQ never blocks, so this link needs no thread, and an
 * answer reaches the pacing loop with nothing in between. */
#include "equipment/link.h"

#include "cluster/net/guard.h"
#include "cluster/net/sockets.h"
#include "equipment.pb-c.h"
#include "error.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <zmq.h>

enum {
    PROTOCOL_VERSION = 1,
    MESSAGE_LIMIT = 1024,
    PEER_ID_LIMIT = 255,
    MESSAGES_AT_A_TIME = 256,
    CALLS_IN_TRANSIT = 64,
    LINGER_MS = 100,
    /* A peer keeps its place against a newcomer until it has been quiet for this long. */
    TENURE = TIME_SECOND,
};

typedef struct {
    uint8_t bytes[PEER_ID_LIMIT];
    size_t size; /* 0 for nobody */
} PeerId;

typedef struct {
    Link link;
    const DeviceSettings *settings;
    void *context, *router;
    Guard *guard;
    const char *path; /* of the socket file, once it is ours */
    PeerId peer;
    Time heard_at;
    const char *trouble;
} ZmqLink;

static const char no_peer[] = "no peer is connected";
static const char malformed[] = "the peer sends something other than an Answer in one frame";

static void send_call(Link *link, const Call *call)
{
    ZmqLink *self = (ZmqLink *)link;
    if (self->peer.size == 0)
        return;
    g_autofree char *part_name = call->source_name ? call_part_name(call) : NULL;
    Equipment__Call message = EQUIPMENT__CALL__INIT;
    message.version = PROTOCOL_VERSION;
    message.beat = call->beat;
    message.session = call->session;
    message.kind = (Equipment__Kind)call->kind;
    message.sequence = call->sequence;
    message.part = call->part;
    message.source = call->source;
    message.part_name = part_name;
    message.duration = call->duration;
    message.machine = call->machine;
    message.machine_name = (char *)call->machine_name;
    message.n_machines = call->machines ? call->machines->len : 0;
    message.machines = call->machines ? (void *)call->machines->data : NULL;
    message.more = call->more;
    message.virtual_time = self->settings->virtual_time;
    message.time = message.virtual_time ? call->time : 0;
    uint8_t *bytes = g_malloc(equipment__call__get_packed_size(&message));
    const size_t size = equipment__call__pack(&message, bytes);
    if (socket_send(self->router, self->peer.bytes, self->peer.size, ZMQ_SNDMORE | ZMQ_DONTWAIT)) {
        socket_send(self->router, bytes, size, ZMQ_DONTWAIT);
    } else if (errno == EHOSTUNREACH) {
        self->peer.size = 0;
        self->trouble = no_peer;
    }
    g_free(bytes);
}

/* Returns what is wrong, or NULL. */
static const char *decode(zmq_msg_t *frame, Answer *answer)
{
    Equipment__Answer *message =
        equipment__answer__unpack(NULL, zmq_msg_size(frame), zmq_msg_data(frame));
    if (!message)
        return malformed;
    *answer = (Answer){
        .beat = message->beat,
        .session = message->session,
        .accepted = message->accepted,
        .done = message->done,
        .downs = message->downs,
        .ups = message->ups,
        .parts = message->parts,
        .exhausted = message->exhausted,
        .pairs = message->pairs,
        .pair_part = message->pair_part,
        .pair_source = message->pair_source,
        .pair_machine = message->pair_machine,
        .promise = message->promise,
    };
    const bool known = message->version == PROTOCOL_VERSION;
    equipment__answer__free_unpacked(message, NULL);
    return known ? NULL : "the peer's answer does not say version 1";
}

/* Calls go to one peer only: two that shared them could each start the same part. */
static bool admit(ZmqLink *self, const PeerId *sender)
{
    const Time now = g_get_monotonic_time();
    const bool same = sender->size == self->peer.size &&
                      memcmp(sender->bytes, self->peer.bytes, sender->size) == 0;
    if (!same && self->peer.size > 0 && now - self->heard_at < TENURE)
        return false;
    self->peer = *sender;
    self->heard_at = now;
    return true;
}

/* The rest of a message, of which `frame` is the sender's id. */
static bool receive_from(ZmqLink *self, zmq_msg_t *frame, Answer *answer)
{
    PeerId sender = {.size = MIN(zmq_msg_size(frame), PEER_ID_LIMIT)};
    memcpy(sender.bytes, zmq_msg_data(frame), sender.size);
    int frames = 0;
    while (zmq_msg_more(frame) && socket_receive(self->router, frame))
        frames++;
    self->trouble = frames == 1 ? decode(frame, answer) : malformed;
    return !self->trouble && admit(self, &sender);
}

static bool receive(Link *link, Answer *answer)
{
    ZmqLink *self = (ZmqLink *)link;
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    bool received = false;
    for (int i = 0; i < MESSAGES_AT_A_TIME && !received; i++) {
        if (zmq_msg_recv(&frame, self->router, ZMQ_DONTWAIT) < 0)
            break;
        received = receive_from(self, &frame, answer);
    }
    zmq_msg_close(&frame);
    return received;
}

static char *trouble(Link *link)
{
    return g_strdup(((ZmqLink *)link)->trouble);
}

static void close_link(Link *link)
{
    ZmqLink *self = (ZmqLink *)link;
    if (self->path)
        unlink(self->path);
    zmq_close(self->router);
    context_close(self->context);
    g_clear_pointer(&self->guard, guard_free);
    g_free(self);
}

static bool is_listening(const struct sockaddr_un *address)
{
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool listening = connect(probe, (const struct sockaddr *)address, sizeof *address) == 0;
    close(probe);
    return listening;
}

/* ZeroMQ deletes whatever is at the path, and lets in whoever can reach it. Returns what stands in
 * the way, or NULL. */
static const char *prepare_path(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat status;
    if (g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
        return "the path of a socket ends at 107 bytes; choose a shorter one";
    if (g_mkdir_with_parents(folder, 0700) != 0 || stat(folder, &status) != 0)
        return g_strerror(errno);
    if (status.st_uid != geteuid() || (status.st_mode & 077) != 0)
        return "other users can reach its folder; put it in a new one, or in one of mode 700";
    if (lstat(path, &status) != 0)
        return NULL;
    if (!S_ISSOCK(status.st_mode))
        return "a file of that name is in the way";
    return is_listening(&address) ? "another run is using it" : NULL;
}

static bool listen_on_file(ZmqLink *self, GError **error)
{
    const char *address = self->settings->address;
    const char *path = address + strlen("ipc://");
    const char *obstacle = prepare_path(path);
    if (!obstacle && zmq_bind(self->router, address) != 0)
        obstacle = zmq_strerror(errno);
    if (obstacle)
        g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot listen on %s: %s", address, obstacle);
    else
        self->path = path;
    return !obstacle;
}

static bool listen_on_tcp(ZmqLink *self, GError **error)
{
    Keyring *keyring = keyring_open(self->settings->keys, error);
    if (!keyring)
        return false;
    self->guard = guard_new(self->context, keyring);
    g_autofree char *bound =
        guard_listen(self->guard, self->router, self->settings->address, error);
    return bound != NULL;
}

Link *zmq_link_open(const DeviceSettings *settings, GError **error)
{
    static const LinkTable table = {send_call, receive, trouble, close_link};
    ZmqLink *self = g_new(ZmqLink, 1);
    *self = (ZmqLink){{&table, -1}, settings, zmq_ctx_new(), .trouble = no_peer};
    self->router = zmq_socket(self->context, ZMQ_ROUTER);
    socket_face_network(self->router);
    zmq_setsockopt(self->router, ZMQ_MAXMSGSIZE, &(int64_t){MESSAGE_LIMIT}, sizeof(int64_t));
    socket_set(self->router, ZMQ_ROUTER_MANDATORY, 1);
    socket_set(self->router, ZMQ_SNDHWM, CALLS_IN_TRANSIT);
    socket_set(self->router, ZMQ_LINGER, LINGER_MS);
    zmq_getsockopt(self->router, ZMQ_FD, &self->link.descriptor, &(size_t){sizeof(int)});
    if (settings->host ? listen_on_tcp(self, error) : listen_on_file(self, error))
        return &self->link;
    close_link(&self->link);
    return NULL;
}
