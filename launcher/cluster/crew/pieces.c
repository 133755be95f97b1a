#include "cluster/crew/pieces.h"

#include "cluster/crew/crew.h"

enum { PIECE_SIZE = MESSAGE_SIZE_LIMIT / 4 };

bool pieces_send_next(void *socket, const void **bytes, size_t *size)
{
    if (*size <= PIECE_SIZE) {
        socket_send(socket, *bytes, *size, 0);
        return false;
    }
    Control control = TAKT__CREW__CONTROL__INIT;
    control.kind_case = TAKT__CREW__CONTROL__KIND_PIECE;
    control.piece = (ProtobufCBinaryData){PIECE_SIZE, (uint8_t *)*bytes};
    control_send(socket, &control);
    *bytes = control.piece.data + PIECE_SIZE;
    *size -= PIECE_SIZE;
    return true;
}

bool pieces_add(GByteArray **pieces, const Control *control)
{
    if (!control || control->kind_case != TAKT__CREW__CONTROL__KIND_PIECE)
        return false;
    if (!*pieces)
        *pieces = g_byte_array_new();
    if ((*pieces)->len + control->piece.len > JOB_MESSAGE_LIMIT)
        return false;
    g_byte_array_append(*pieces, control->piece.data, (guint)control->piece.len);
    return true;
}

static void free_whole(void *bytes G_GNUC_UNUSED, void *whole)
{
    g_byte_array_unref(whole);
}

void pieces_join(GByteArray **pieces, zmq_msg_t *frame)
{
    if (!*pieces)
        return;
    GByteArray *whole = g_steal_pointer(pieces);
    g_byte_array_append(whole, zmq_msg_data(frame), (guint)zmq_msg_size(frame));
    zmq_msg_close(frame);
    zmq_msg_init_data(frame, whole->data, whole->len, free_whole, whole);
}
