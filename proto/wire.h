/* The messages of takt.proto, to and from the kernel's own records. Whatever is read has been
 * checked against the model and the placement, and lives until the next wire_read. */
#ifndef TAKT_WIRE_H
#define TAKT_WIRE_H

#include "kernel/kernel.h"

typedef struct Wire Wire;

/* As a sender or as the one complained of. */
#define WIRE_COORDINATOR UINT32_MAX

/* A frame is at most this large, so about ten million parts can change workers in one round. */
enum { WIRE_FRAME_LIMIT = 1 << 30 };

/* An array that belongs to somebody else. */
typedef struct {
    const void *items;
    size_t count;
} Records;

static inline Records records_of(const GArray *array)
{
    return (Records){array->data, array->len};
}

/* See takt.proto for these and their fields. */

typedef struct {
    uint64_t seed, part_limit;
    uint32_t replication;
    bool outcomes;
    unsigned trace;
    uint32_t worker_count;
    const uint32_t *worker_of;
} Briefing;

typedef struct {
    uint32_t worker, count;
    Stamp first, effect;
    const void *mail;
    size_t size;
} Bundle;

typedef enum { TASK_RUN, TASK_COLLECT, TASK_COLLECT_FINAL } Task;

typedef struct {
    unsigned trace;
    bool resets;
    Time reset_at;
    Records bundles; /* Bundle */
    Records reports; /* Report */
    Task task;
    Grant grant; /* TASK_RUN; its budget counts letters and rows */
    Time collect_at;
} Call;

/* One worker's figures, as they travel. */
typedef struct Takt__Wire__Figures PackedFigures;

typedef struct {
    Stamp next, promise;
    bool alive;
    Time clock;
    uint64_t events;
    Records bundles;  /* Bundle */
    Records rows;     /* TraceRow, by stamp, then actor */
    Records commands; /* Command, likewise */
    Records outcomes; /* Outcome */
    Records labels;   /* FirstEnd */
    Fault fault;
    PackedFigures *figures; /* or NULL */
    const char *complaint;  /* or NULL */
    uint32_t culprit;
} Reply;

/* The model and the placement must outlive it. */
Wire *wire_new(const Model *model, const Placement *placement);
void wire_free(Wire *wire);

/* Why the last function that failed did so. */
const char *wire_problem(const Wire *wire);

/* Where frames go. */
typedef struct {
    void (*send)(void *context, const void *bytes, size_t size);
    void *context;
} Postbox;

/* These fail, and send nothing, past WIRE_FRAME_LIMIT. What was packed is gone after either. */
bool wire_send_call(Wire *wire, const Call *call, const Postbox *postbox);
bool wire_send_reply(Wire *wire, const Reply *reply, const Postbox *postbox);

bool wire_read_call(Wire *wire, const void *bytes, size_t size, Call *call);
bool wire_read_reply(Wire *wire, uint32_t sender, const void *bytes, size_t size, Reply *reply);

/* Appends a Bundle for each worker that the letters go to. It frees their parts, and empties
 * `letters`. */
void wire_pack_letters(Wire *wire, Kernel *kernel, GArray *letters, GArray *bundles);
/* Delivers a bundle of a call to the kernel of worker `receiver`. */
bool wire_deliver(Wire *wire, const Bundle *bundle, Kernel *kernel, uint32_t receiver);

PackedFigures *wire_pack_figures(Wire *wire, const Figures *figures, ActorList actors);
bool wire_add_figures(Wire *wire, uint32_t sender, const PackedFigures *packed, Figures *sum);

GBytes *briefing_pack(const Model *model, const Briefing *briefing);
/* NULL if it does not fit the model or this version. The caller frees it with g_free. */
Briefing *briefing_unpack(const Model *model, GBytes *bytes);

/* Rows and commands are in this order. */
static inline bool record_before(Stamp stamp, ActorId actor, Stamp other, ActorId other_actor)
{
    return stamp_before(stamp, other) || (!stamp_before(other, stamp) && actor < other_actor);
}

#endif
