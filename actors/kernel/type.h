/* An actor type: one entry of this kind, in one file, named in actors/types.c. */
#ifndef TAKT_TYPE_H
#define TAKT_TYPE_H

#include "kernel/event.h"
#include "kernel/figures.h"
#include "kernel/model.h"

typedef struct Wiring Wiring;

typedef enum {
    TRAIT_RECEIVES = 1 << 0, /* may be named in `to` */
    TRAIT_SENDS = 1 << 1,    /* has `to` */
    TRAIT_HOLDS = 1 << 2,    /* holds parts, so it has `set` and `on_blocked` */
    TRAIT_RELAYS = 1 << 3,   /* passes offers on and holds nothing; a loop of these is refused */
    TRAIT_CONTROL = 1 << 4,  /* has NAME.control */
    TRAIT_SHARES = 1 << 5,   /* reports the shares of a machine */
    TRAIT_LENDS_TO = 1 << 6, /* its `to` is for others to use, and it declares who does */
    TRAIT_DELAYS = 1 << 7,   /* its parts stay for a time of their own, so they form no queue */
} Trait;

/* A figure of this type's own, in ActorFigures.extra. */
typedef enum { STATISTIC_COUNT, STATISTIC_SHARE, STATISTIC_SECONDS } StatisticUnit;

typedef struct {
    const char *name, *help;
    StatisticUnit unit;
} Statistic;

/* What ActorType.room gives for an actor that must see each offer. */
#define ROOM_ASK INT64_C(-1)

/* Every function but `start` and `handle` may be NULL. */
struct ActorType {
    const char *name, *help;
    unsigned traits;
    const Key *keys;
    size_t settings_size;
    Statistic statistics[EXTRA_FIGURES];
    const char *const *signals; /* beyond those of every actor; ends with NULL; "*" allows any */

    /* Checks keys against each other, and declares links other than `to` and KEY_RECEIVERS.
     * It may complete the settings. Returns false after wiring_refuse. */
    bool (*wire)(Wiring *wiring, Group *group);
    /* Checks that need every link, and every inlet's mode. */
    bool (*verify)(Wiring *wiring, const Group *group);
    /* Free places at the start, if only a leaving part frees one; UNLIMITED if it never refuses;
     * else ROOM_ASK, which NULL also means. */
    int64_t (*room)(const Model *model, ActorId actor);
    /* The least time from any event at a member to the stamp of anything that it sends. */
    Time (*lookahead)(const Model *model, const Group *group);

    /* The state begins with an Actor, and is zeroed. */
    size_t state_size;
    /* Sets the state up, and may set the timer. It sends nothing: do that on waking at 0. */
    void (*start)(Actor *actor);
    Handler handle;
    /* Adds shares and its own statistics, for the time from `since` to `now`. Changes nothing. */
    void (*collect)(const Actor *actor, Time since, Time now, ActorFigures *figures);
    /* Forgets its own statistics up to `now`. */
    void (*reset)(Actor *actor, Time now);
    /* If only others can set it going again, names each that could, with waits_add. */
    void (*waits)(const Actor *actor, GArray *waits);
    /* Frees what the state owns. Parts belong to the kernel. */
    void (*stop)(Actor *actor);
};

/* Every type, ending with NULL. */
extern const ActorType *const actor_types[];

/* The keys that types share, with offsets in Group, and whether a type has one. */
extern const Key common_keys[];
bool type_has_common_key(const ActorType *type, const Key *key);

/* For ActorType.wire and ActorType.verify. */
Model *wiring_model(Wiring *wiring);
bool wiring_refuse(Wiring *wiring, const Group *group, const char *key, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Refuses the model if it has no `until`. `reason` says why it might never end. */
bool wiring_demand_until(Wiring *wiring, const Group *group, const char *key, const char *reason);
/* These actors send parts to those, through an outlet. */
void wiring_send_parts(Wiring *wiring, const ActorList *senders, const ActorList *receivers);
/* The group and these actors send each other events, outside any outlet. */
void wiring_talk(Wiring *wiring, const Group *group, const ActorList *others, bool carries_parts);
/* Parts take this resource in `group`, so whoever they reach from there may give it back. */
void wiring_hold(Wiring *wiring, const Group *group, ActorId resource);
/* The group can hold this many parts, or packs this many into one; see Model.burst_limit. */
void wiring_count_places(Wiring *wiring, const Group *group, int64_t places);
void wiring_count_packing(Wiring *wiring, int64_t size);
/* In `verify`: whether any part takes this resource. */
bool wiring_is_held(Wiring *wiring, ActorId resource);
/* In `verify`: whether parts that leave the group can lead to one coming back to it. */
bool wiring_in_loop(Wiring *wiring, const Group *group);
/* In `verify`: calls `visit` for each actor that sends parts to the main input of a member of
 * `group`, until it returns false. */
bool wiring_each_sender(Wiring *wiring, const Group *group,
                        bool (*visit)(Wiring *wiring, const Group *group, ActorId sender));

#endif
