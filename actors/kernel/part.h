/* A part: a small state machine that travels inside events. It has one owner at a time, an actor or
 * an event, and its memory belongs to the kernel that it is in. */
#ifndef TAKT_PART_H
#define TAKT_PART_H

#include "kernel/keys.h"

typedef struct Kernel Kernel;

typedef enum { PART_WAITING /* D1 */, PART_ON_MACHINE /* D2 */, PART_DONE /* D3 */ } PartState;

enum {
    PART_TOKEN = 1,          /* not a product */
    PART_STARTED = 2,        /* `started` is set */
    PART_BROKEN_OFF = 4,     /* `remaining` and `queued` are set */
    PART_TRACED_BLOCKED = 8, /* in this stay; see outlet.h */
    PART_ORDERED = 16,       /* from an order list */
    PART_IMPATIENT = 32,     /* it has the attribute `patience`, so most need no search for it */
};

enum { PART_ATTRIBUTE_LIMIT = 256, PART_HOLDING_LIMIT = 256, PART_NESTING_LIMIT = 32 };

typedef struct {
    ActorId resource;
    uint32_t amount;
} Holding;

/* Every field but `next`, `holder` and `attribute_room` goes over the wire. */
struct Part {
    Part *next; /* for its owner's list */
    uint64_t number;
    Time created;
    Time entered; /* at its holder */
    Time worked;  /* on machines */
    ActorId source;
    ActorId holder;
    uint32_t step;        /* the first way of its next step in Model.steps, or NO_ROUTE */
    ActorId last_machine; /* of its route so far */
    uint16_t moves;       /* see MOVES_PER_INSTANT */
    uint8_t state, flags;
    uint16_t attribute_count, holding_count;

    Part *members; /* of a batch or composite, in order, linked by `next` */
    Holding *holdings;
    Time queued;
    Time started; /* on its first machine */
    Time remaining;
    Attribute *attributes;
    uint16_t attribute_room;
};

/* Linked by Part.next. A zeroed list is empty. */
typedef struct {
    Part *first, *last;
} PartList;

HOT_INLINE void part_list_add(PartList *list, Part *part)
{
    part->next = NULL;
    *(list->first ? &list->last->next : &list->first) = part;
    list->last = part;
}

HOT_INLINE Part *part_list_take(PartList *list)
{
    Part *part = list->first;
    list->first = part->next;
    return part;
}

/* The attributes that have a meaning. Set once any model exists. */
extern struct Meanings {
    Symbol priority, due, patience, value;
} meaning;

/* A blank part that no figure counts: for the wire, and for a batch or composite. */
Part *part_new(Kernel *kernel);
/* Frees it with its members, and counts nothing. */
void part_free(Kernel *kernel, Part *part);

Datum part_attribute(const Part *part, Symbol name);
/* Returns false past PART_ATTRIBUTE_LIMIT. */
bool part_set_attribute(Part *part, Symbol name, Datum value);
void part_copy_attributes(Part *part, const Part *from);

/* Returns false past PART_HOLDING_LIMIT different resources. */
bool part_hold(Part *part, ActorId resource, uint32_t amount);
/* Takes up to `amount` from the part, then from its members. Returns how much there was. */
uint32_t part_let_go(Part *part, ActorId resource, uint32_t amount);

#endif
