#include "cluster/crew/tether.h"

#include "cluster/crew/child.h"
#include "cluster/crew/pieces.h"
#include "error.h"

enum { RECONNECT_MS = 10 };

typedef enum { TETHER_WORKING, TETHER_RESTARTING, TETHER_RELEASED } TetherState;

struct Tether {
    void *socket;
    zmq_msg_t frame;
    TetherState state;
};

static void obey(Tether *tether, GByteArray **pieces)
{
    Control *control = control_receive(tether->socket, &tether->frame, SIZE_MAX);
    if (control_is_sign(control, TAKT__CREW__SIGN__SIGN_RESTART))
        tether->state = TETHER_RESTARTING;
    else if (!pieces_add(pieces, control))
        tether->state = TETHER_RELEASED;
    control_free(control);
}

bool tether_receive(Tether *tether, const void **bytes, size_t *size)
{
    g_autoptr(GByteArray) pieces = NULL;
    while (tether->state == TETHER_WORKING) {
        if (socket_receive(tether->socket, &tether->frame) && !control_follows(&tether->frame)) {
            pieces_join(&pieces, &tether->frame);
            *bytes = zmq_msg_data(&tether->frame);
            *size = zmq_msg_size(&tether->frame);
            return true;
        }
        obey(tether, &pieces);
    }
    return false;
}

void tether_send(Tether *tether, const void *bytes, size_t size)
{
    while (pieces_send_next(tether->socket, &bytes, &size)) {
    }
}

void job_on_crash(Describe *describe, void *context)
{
    child_on_crash(describe, context);
}

int tether_work(void *socket, JobMain *job, const Assignment *assignment)
{
    Tether tether = {.socket = socket};
    zmq_msg_init(&tether.frame);
    int status = STATUS_ENDED;
    while (true) {
        tether.state = TETHER_WORKING;
        status = job(&tether, assignment);
        child_on_crash(NULL, NULL);
        if (tether.state != TETHER_RESTARTING)
            break;
        control_send_sign(socket, TAKT__CREW__SIGN__SIGN_RESTART);
    }
    zmq_msg_close(&tether.frame);
    if (tether.state == TETHER_RELEASED)
        child_exit(STATUS_ENDED);
    return status;
}

int tether_forked_main(const void *context, uint32_t index, uint64_t ticket, const char *endpoint)
{
    const CrewOptions *options = context;
    void *zmq = zmq_ctx_new();
    zmq_ctx_set(zmq, ZMQ_MAX_SOCKETS, 1);
    void *socket = socket_open(zmq, ZMQ_DEALER);
    socket_set(socket, ZMQ_RECONNECT_IVL, RECONNECT_MS); /* if the backlog is full */
    if (!socket || zmq_connect(socket, endpoint) < 0)
        return STATUS_FAILED;
    Hello hello = TAKT__CREW__HELLO__INIT;
    hello.index = index;
    hello.ticket = ticket;
    control_send_hello(socket, hello);

    Assignment assignment = {options->scenario, index, options->briefing, options->shared};
    int status = tether_work(socket, options->main, &assignment);
    /* The job gave up, and its last message may say why. */
    zmq_close(socket);
    context_close(zmq);
    return status;
}
