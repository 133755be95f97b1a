/* Frames: their version and their size. Also the briefing, which comes before all others. */
#include "codec.h"

#include <string.h>

Wire *wire_new(const Model *model, const Placement *placement)
{
    Wire *wire = g_new0(Wire, 1);
    wire->model = model;
    wire->placement = placement;
    return wire;
}

void wire_free(Wire *wire)
{
    if (!wire)
        return;
    wire_free_packing(wire);
    arena_free(&wire->read);
    arena_free(&wire->written);
    arena_free(&wire->scratch);
    g_free(wire->problem);
    g_free(wire);
}

const char *wire_problem(const Wire *wire)
{
    return wire->problem;
}

bool wire_refuse(Wire *wire, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(wire->problem);
    wire->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

bool wire_check_owner(Wire *wire, ActorId actor, uint32_t worker)
{
    return LIKELY(wire->placement->worker_of[actor] == worker) ||
           wire_refuse(wire, "it takes %s for an actor of another worker",
                       wire->model->actors[actor].name);
}

Takt__Wire__Stamp *wire_pack_stamp(Wire *wire, Stamp stamp)
{
    Takt__Wire__Stamp *message = arena_message(&wire->written, &takt__wire__stamp__descriptor);
    message->time = stamp.time;
    message->blocked = stamp.blocked;
    message->fall_back = stamp.fall_back;
    message->choice = stamp.choice;
    message->move = stamp.move;
    return message;
}

bool wire_unpack_stamp(Wire *wire, const Takt__Wire__Stamp *message, Stamp *stamp)
{
    if (!message || !wire_is_time(message->time))
        return wire_refuse(wire, "a stamp is missing or out of range");
    *stamp = (Stamp){message->time, message->blocked, message->fall_back, message->choice,
                     message->move};
    return true;
}

static ProtobufCBinaryData pack_frame(Arena *arena, Takt__Wire__Frame *frame)
{
    frame->version = TAKT__WIRE__VERSION__VERSION_CURRENT;
    return arena_pack(arena, &frame->base);
}

bool wire_send_frame(Wire *wire, Takt__Wire__Frame *frame, const Postbox *postbox)
{
    const ProtobufCBinaryData packed = pack_frame(&wire->written, frame);
    if (packed.len <= WIRE_FRAME_LIMIT)
        postbox->send(postbox->context, packed.data, packed.len);
    arena_clear(&wire->written);
    return packed.len <= WIRE_FRAME_LIMIT ||
           wire_refuse(wire, "a message would take more than the limit of %d MB",
                       WIRE_FRAME_LIMIT >> 20);
}

const Takt__Wire__Frame *wire_read_frame(Wire *wire, const void *bytes, size_t size,
                                         Takt__Wire__Frame__BodyCase body)
{
    arena_clear(&wire->read);
    const Takt__Wire__Frame *frame =
        arena_unpack(&wire->read, &takt__wire__frame__descriptor, bytes, size);
    if (!frame)
        wire_refuse(wire, "it is not a frame of takt.proto");
    else if (frame->version != TAKT__WIRE__VERSION__VERSION_CURRENT)
        wire_refuse(wire, "it is of protocol version %u, and this takt speaks %d", frame->version,
                    TAKT__WIRE__VERSION__VERSION_CURRENT);
    else if (frame->body_case != body)
        wire_refuse(wire, "it is not a %s",
                    protobuf_c_message_descriptor_get_field(frame->base.descriptor, body)->name);
    else
        return frame;
    return NULL;
}

GBytes *briefing_pack(const Model *model, const Briefing *briefing)
{
    Takt__Wire__Briefing message = TAKT__WIRE__BRIEFING__INIT;
    message.seed = briefing->seed;
    message.part_limit = briefing->part_limit;
    message.replication = briefing->replication;
    message.outcomes = briefing->outcomes;
    message.trace = briefing->trace;
    message.worker_count = briefing->worker_count;
    message.n_worker_of = model->actor_count;
    message.worker_of = (uint32_t *)briefing->worker_of;
    Takt__Wire__Frame frame = TAKT__WIRE__FRAME__INIT;
    frame.body_case = TAKT__WIRE__FRAME__BODY_BRIEFING;
    frame.briefing = &message;

    Arena arena = {0};
    const ProtobufCBinaryData packed = pack_frame(&arena, &frame);
    GBytes *bytes = g_bytes_new(packed.data, packed.len);
    arena_free(&arena);
    return bytes;
}

static Briefing *copy_briefing(const Model *model, const Takt__Wire__Briefing *message)
{
    if (message->n_worker_of != model->actor_count || message->worker_count > model->actor_count)
        return NULL;
    for (ActorId actor = 0; actor < model->actor_count; actor++)
        if (message->worker_of[actor] >= message->worker_count)
            return NULL;
    const size_t size = model->actor_count * sizeof(uint32_t);
    Briefing *briefing = g_malloc(sizeof(Briefing) + size);
    *briefing = (Briefing){
        .seed = message->seed,
        .part_limit = message->part_limit,
        .replication = message->replication,
        .outcomes = message->outcomes,
        .trace = message->trace & (TRACE_PARTS | TRACE_STATES),
        .worker_count = message->worker_count,
        .worker_of = memcpy(briefing + 1, message->worker_of, size),
    };
    return briefing;
}

Briefing *briefing_unpack(const Model *model, GBytes *bytes)
{
    Wire *wire = wire_new(model, NULL);
    const Takt__Wire__Frame *frame =
        wire_read_frame(wire, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                        TAKT__WIRE__FRAME__BODY_BRIEFING);
    Briefing *briefing = frame ? copy_briefing(model, frame->briefing) : NULL;
    wire_free(wire);
    return briefing;
}
