/* Write an actor of your own in C. The library defines `takt_actions`, and links against nothing:
 *
 *     cc -shared -fPIC -o mine.so mine.c
 *
 * Storages, inputs and outputs count from 1, and times are in seconds. A call that makes no sense
 * does nothing, and stops the run with a message once the action has returned.
 *
 * Keep all state in TaktActor.state. Static variables are shared by the actors and replications
 * that happen to run in one process, so results would depend on the placement. */
#ifndef TAKT_PUBLIC_ACTOR_H
#define TAKT_PUBLIC_ACTOR_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A library works with each takt whose version of this header is the same or later. */
#define TAKT_ACTOR_VERSION 1

#define TAKT_UNLIMITED INT64_MAX

/* Handles are never 0 and never used twice, so it is safe to keep one. */
typedef uint64_t TaktPart;
typedef uint64_t TaktEvent;

/* A number, a text, or neither. A text that takt gives out stays valid for the whole run. */
typedef struct {
    double number; /* NAN unless it is a number */
    const char *text;
} TaktValue;

typedef enum { TAKT_STORAGE = 1, TAKT_OUTPUT, TAKT_INPUT } TaktPlaceType;

typedef struct {
    TaktPlaceType type;
    int index;
} TaktPlace;

/* The last two sort by an attribute. Ties go by the order of entry. */
typedef enum { TAKT_FIFO, TAKT_LIFO, TAKT_PRIORITY, TAKT_ASCENDING, TAKT_DESCENDING } TaktOrder;

typedef enum {
    TAKT_ANY_EVENT,
    TAKT_FORWARD,
    TAKT_GENERATE,
    TAKT_TIMER,
    TAKT_ITERATE,
    TAKT_DESTROY,
} TaktEventKind;

/* An event to schedule. Leave what does not apply at zero. */
typedef struct {
    TaktPart part;
    int storage;
    TaktPlace to;
    double delay;
    int priority; /* among this actor's events of one instant: smaller goes first */
    const char *tag;
} TaktPlan;

typedef struct TaktApi TaktApi;

typedef struct {
    const TaktApi *api;
    void *state; /* TaktActions.state_size zeroed bytes of this actor's own */
} TaktActor;

/* Any action may be NULL. A missing tag is "". */
typedef struct {
    int version; /* TAKT_ACTOR_VERSION */
    size_t state_size;
    /* At time 0, before anything else. Only here can storages be added and connected. */
    void (*setup)(TaktActor *actor);
    void (*generate)(TaktActor *actor, int storage, TaktPart part, const char *tag);
    void (*entry)(TaktActor *actor, int storage, TaktPart part, TaktPlace source);
    /* The part has left. If it went to an output, it can only be read. */
    void (*exit)(TaktActor *actor, int storage, TaktPart part, TaktPlace destination);
    /* Once for each forward that finds no room. Unless it is cancelled, it stays active. */
    void (*blocked)(TaktActor *actor, int storage, TaktPart part, TaktPlace destination);
    /* The storage and the part are 0 if the timer has none. */
    void (*timer)(TaktActor *actor, int storage, TaktPart part, const char *tag);
    /* For each part in the storage's order, from position 1, until it returns false. */
    bool (*iterate)(TaktActor *actor, int storage, TaktPart part, const char *tag,
                    int64_t position);
    void (*destroy)(TaktActor *actor, int storage, TaktPart part);
    /* Whether a part for which there is room may enter. It must change nothing. */
    bool (*test_entry)(TaktActor *actor, int storage, TaktPart part, TaktPlace source);
    /* A signal that the actor reads has a new value. */
    void (*signal)(TaktActor *actor, const char *name, double value);
    /* After the run: frees what the state owns. It must call nothing of takt's. */
    void (*stop)(TaktActor *actor);
} TaktActions;

extern const TaktActions takt_actions;

/* Use the functions below it. Later versions only add entries at the end. */
struct TaktApi {
    double (*now)(TaktActor *actor);
    const char *(*name)(TaktActor *actor);
    int (*places)(TaktActor *actor, TaktPlaceType type);
    TaktValue (*parameter)(TaktActor *actor, const char *name, int position);
    int (*add_storage)(TaktActor *actor, int64_t capacity, TaktOrder order, const char *attribute);
    void (*connect)(TaktActor *actor, int input, int storage);
    int64_t (*count)(TaktActor *actor, int storage);
    const char *(*part_id)(TaktActor *actor, TaktPart part);
    TaktValue (*get)(TaktActor *actor, TaktPart part, const char *name);
    void (*set)(TaktActor *actor, TaktPart part, const char *name, TaktValue value);
    TaktEvent (*schedule)(TaktActor *actor, TaktEventKind kind, const TaktPlan *plan);
    bool (*cancel)(TaktActor *actor, TaktEvent event);
    int64_t (*cancel_all)(TaktActor *actor, TaktEventKind kind, const TaktPlan *pattern);
    double (*read_signal)(TaktActor *actor, const char *name);
    void (*write_signal)(TaktActor *actor, const char *name, double value);
    double (*uniform)(TaktActor *actor);
    double (*exponential)(TaktActor *actor);
    double (*normal)(TaktActor *actor);
    void (*fail)(TaktActor *actor, const char *message);
};

static inline double takt_now(TaktActor *actor)
{
    return actor->api->now(actor);
}

static inline const char *takt_name(TaktActor *actor)
{
    return actor->api->name(actor);
}

/* How many storages, inputs or outputs the actor has. */
static inline int takt_places(TaktActor *actor, TaktPlaceType type)
{
    return actor->api->places(actor, type);
}

/* An item of an entry under `parameters:`, from 1; a single value is a list of one. Neither a
 * number nor a text if there is none. */
static inline TaktValue takt_parameter(TaktActor *actor, const char *name, int position)
{
    return actor->api->parameter(actor, name, position);
}

/* Returns its number. `attribute` is NULL unless the order needs one. */
static inline int takt_add_storage(TaktActor *actor, int64_t capacity, TaktOrder order,
                                   const char *attribute)
{
    return actor->api->add_storage(actor, capacity, order, attribute);
}

/* An input that is not connected leads to storage 1. */
static inline void takt_connect(TaktActor *actor, int input, int storage)
{
    actor->api->connect(actor, input, storage);
}

/* The parts in a storage. */
static inline int64_t takt_count(TaktActor *actor, int storage)
{
    return actor->api->count(actor, storage);
}

/* SOURCE:N. It is valid while the part is here. */
static inline const char *takt_part_id(TaktActor *actor, TaktPart part)
{
    return actor->api->part_id(actor, part);
}

/* An attribute, or else `priority` (0), or the times `created` and `entered`. */
static inline TaktValue takt_get(TaktActor *actor, TaktPart part, const char *name)
{
    return actor->api->get(actor, part, name);
}

static inline void takt_set_number(TaktActor *actor, TaktPart part, const char *name, double number)
{
    const TaktValue value = {number, NULL};
    actor->api->set(actor, part, name, value);
}

static inline void takt_set_text(TaktActor *actor, TaktPart part, const char *name,
                                 const char *text)
{
    const TaktValue value = {NAN, text};
    actor->api->set(actor, part, name, value);
}

/* A forward needs `part` and `to`, a destroy `part`, and a generate or an iterate `storage`. A
 * timer may have either. The events of a part end when it leaves its storage. */
static inline TaktEvent takt_schedule(TaktActor *actor, TaktEventKind kind, TaktPlan plan)
{
    return actor->api->schedule(actor, kind, &plan);
}

/* False if it is too late. */
static inline bool takt_cancel(TaktActor *actor, TaktEvent event)
{
    return actor->api->cancel(actor, event);
}

/* Cancels each event of this kind that has the pattern's `part`, `storage`, `to` and `tag`, as far
 * as they are given. Returns how many there were. */
static inline int64_t takt_cancel_all(TaktActor *actor, TaktEventKind kind, TaktPlan pattern)
{
    return actor->api->cancel_all(actor, kind, &pattern);
}

/* The last value that has arrived for an entry under `signals:`, or 0. */
static inline double takt_read_signal(TaktActor *actor, const char *name)
{
    return actor->api->read_signal(actor, name);
}

static inline void takt_write_signal(TaktActor *actor, const char *name, double value)
{
    actor->api->write_signal(actor, name, value);
}

/* These three draw from the actor's own stream. */
static inline double takt_uniform(TaktActor *actor, double low, double high)
{
    return low + (high - low) * actor->api->uniform(actor);
}

static inline double takt_exponential(TaktActor *actor, double mean)
{
    return mean * actor->api->exponential(actor);
}

static inline double takt_normal(TaktActor *actor, double mean, double deviation)
{
    return mean + deviation * actor->api->normal(actor);
}

/* Stops the run with this message, once the action has returned. */
static inline void takt_fail(TaktActor *actor, const char *message)
{
    actor->api->fail(actor, message);
}

#ifdef __cplusplus
}
#endif

#endif
