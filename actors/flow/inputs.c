#include "flow/inputs.h"

#include <stdlib.h>

static int compare_senders(const void *a, const void *b)
{
    const ActorId first = ((const InputEntry *)a)->sender;
    const ActorId second = ((const InputEntry *)b)->sender;
    return (first > second) - (first < second);
}

static uint32_t find_listed(const Inputs *inputs, ActorId sender)
{
    const InputEntry wanted = {.sender = sender};
    const InputEntry *found =
        bsearch(&wanted, inputs->by_sender, inputs->list.count, sizeof wanted, compare_senders);
    return found ? found->input : NO_INPUT;
}

uint32_t inputs_find(const Inputs *inputs, const Model *model, ActorId sender)
{
    const uint32_t input = find_listed(inputs, sender);
    return input != NO_INPUT ? input : find_listed(inputs, model->actors[sender].determiner);
}

static bool note_sender(Wiring *wiring, const Group *group, ActorId sender)
{
    Inputs *inputs = group->settings;
    const Model *model = wiring_model(wiring);
    const uint32_t input = inputs_find(inputs, model, sender);
    if (input == NO_INPUT)
        return wiring_refuse(wiring, group, "inputs",
                             "'%s' sends parts to '%s' but is not among its inputs; add it there",
                             model->actors[sender].name, group->name);
    inputs->sends[input] = true;
    return true;
}

bool inputs_verify(Wiring *wiring, const Group *group)
{
    Inputs *inputs = group->settings;
    Model *model = wiring_model(wiring);
    const uint32_t count = inputs->list.count;
    if (count == 0)
        return wiring_refuse(wiring, group, "inputs", "there is no input; name the senders here");

    inputs->by_sender = model_alloc(model, count * sizeof(InputEntry));
    inputs->sends = model_alloc(model, count * sizeof(bool));
    for (uint32_t i = 0; i < count; i++)
        inputs->by_sender[i] = (InputEntry){inputs->list.ids[i], i};
    qsort(inputs->by_sender, count, sizeof(InputEntry), compare_senders);
    for (uint32_t i = 1; i < count; i++)
        if (inputs->by_sender[i].sender == inputs->by_sender[i - 1].sender)
            return wiring_refuse(wiring, group, "inputs", "'%s' is listed twice; name it once",
                                 model->actors[inputs->by_sender[i].sender].name);

    if (!wiring_each_sender(wiring, group, note_sender))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!inputs->sends[i])
            return wiring_refuse(wiring, group, "inputs",
                                 "'%s' sends no parts to '%s'; name '%s' in its 'to', or take it "
                                 "out of the inputs",
                                 model->actors[inputs->list.ids[i]].name, group->name, group->name);
    return true;
}
