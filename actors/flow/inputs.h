/* `inputs`: the senders of an actor that tells them apart. A determiner stands for its machines. */
#ifndef TAKT_INPUTS_H
#define TAKT_INPUTS_H

#include "kernel/type.h"

typedef struct {
    ActorId sender;
    uint32_t input;
} InputEntry;

/* The first member of the settings. */
typedef struct {
    ActorList list;
    InputEntry *by_sender; /* sorted */
    bool *sends;           /* by input */
} Inputs;

/* For ActorType.verify: the senders and the inputs must be the same actors. */
bool inputs_verify(Wiring *wiring, const Group *group);

#define NO_INPUT UINT32_MAX

/* The sender's place in the list, from 0. */
uint32_t inputs_find(const Inputs *inputs, const Model *model, ActorId sender);

#endif
