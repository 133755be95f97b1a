#include "cluster/crew/control.h"

#include "text.h"

#include <unistd.h>

enum { TEXT_LIMIT = 500 };

Control *control_receive(void *socket, zmq_msg_t *frame, size_t limit)
{
    bool headed = zmq_msg_size(frame) == 0;
    size_t frames = 0;
    while (zmq_msg_more(frame) && socket_receive(socket, frame))
        frames++;
    if (!headed || frames != 1 || zmq_msg_size(frame) > limit)
        return NULL;
    return takt__crew__control__unpack(NULL, zmq_msg_size(frame), zmq_msg_data(frame));
}

void control_free(Control *control)
{
    takt__crew__control__free_unpacked(control, NULL);
}

bool control_is_sign(const Control *control, Sign sign)
{
    return control && control->kind_case == TAKT__CREW__CONTROL__KIND_SIGN && control->sign == sign;
}

void control_pack(const Control *control, zmq_msg_t *frame)
{
    zmq_msg_init_size(frame, takt__crew__control__get_packed_size(control));
    takt__crew__control__pack(control, zmq_msg_data(frame));
}

void control_send_packed(void *socket, zmq_msg_t *frame)
{
    zmq_msg_t copy;
    zmq_msg_init(&copy);
    zmq_msg_copy(&copy, frame);
    if (socket_send(socket, "", 0, ZMQ_SNDMORE))
        socket_pass(socket, &copy, 0);
    zmq_msg_close(&copy);
}

void control_send(void *socket, const Control *control)
{
    zmq_msg_t frame;
    control_pack(control, &frame);
    control_send_packed(socket, &frame);
    zmq_msg_close(&frame);
}

void control_send_sign(void *socket, Sign sign)
{
    Control control = TAKT__CREW__CONTROL__INIT;
    control.kind_case = TAKT__CREW__CONTROL__KIND_SIGN;
    control.sign = sign;
    control_send(socket, &control);
}

void control_send_refusal(void *socket, const char *reason)
{
    Takt__Crew__Refusal refusal = TAKT__CREW__REFUSAL__INIT;
    refusal.reason = (char *)reason;
    Control control = TAKT__CREW__CONTROL__INIT;
    control.kind_case = TAKT__CREW__CONTROL__KIND_REFUSAL;
    control.refusal = &refusal;
    control_send(socket, &control);
}

void control_send_hello(void *socket, Hello hello)
{
    hello.version = TAKT_VERSION;
    hello.pid = (uint32_t)getpid();
    Control control = TAKT__CREW__CONTROL__INIT;
    control.kind_case = TAKT__CREW__CONTROL__KIND_HELLO;
    control.hello = &hello;
    control_send(socket, &control);
}

char *control_printable(const char *text)
{
    g_autofree char *start = g_strndup(text, TEXT_LIMIT);
    GString *printable = g_string_new(NULL);
    text_append_safe(printable, start, false);
    return g_string_free(printable, FALSE);
}
