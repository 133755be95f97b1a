/* Storage 1 is the dock, and the others are the bays. overflow.lua does the same in Lua. */
#include <takt/actor.h>

enum { DOCK = 1 };

static void setup(TaktActor *actor)
{
    takt_add_storage(actor, TAKT_UNLIMITED, TAKT_FIFO, NULL);
    for (int bay = 1;; bay++) {
        const double capacity = takt_parameter(actor, "capacities", bay).number;
        if (isnan(capacity))
            break;
        takt_add_storage(actor, (int64_t)capacity, TAKT_FIFO, NULL);
    }
}

static void entry(TaktActor *actor, int storage, TaktPart part, TaktPlace source)
{
    (void)source;
    TaktPlan plan = {.part = part, .to = {TAKT_STORAGE, DOCK + 1}};
    if (storage != DOCK) {
        plan.to = (TaktPlace){TAKT_OUTPUT, 1};
        plan.delay = takt_exponential(actor, takt_parameter(actor, "mean_stay", 1).number);
    }
    takt_schedule(actor, TAKT_FORWARD, plan);
}

static void blocked(TaktActor *actor, int storage, TaktPart part, TaktPlace destination)
{
    (void)storage;
    if (destination.type == TAKT_OUTPUT)
        return; /* the forward stays active, and the part keeps its bay until it can leave */
    takt_cancel_all(actor, TAKT_FORWARD, (TaktPlan){.part = part});
    if (destination.index < takt_places(actor, TAKT_STORAGE))
        takt_schedule(actor, TAKT_FORWARD,
                      (TaktPlan){.part = part, .to = {TAKT_STORAGE, destination.index + 1}});
    else
        takt_schedule(actor, TAKT_DESTROY, (TaktPlan){.part = part});
}

const TaktActions takt_actions = {
    .version = TAKT_ACTOR_VERSION,
    .setup = setup,
    .entry = entry,
    .blocked = blocked,
};
