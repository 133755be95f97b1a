/* The least that a custom actor can do: it sends each part straight on. */
#include <takt/actor.h>

static void setup(TaktActor *actor)
{
    takt_add_storage(actor, TAKT_UNLIMITED, TAKT_FIFO, NULL);
}

static void entry(TaktActor *actor, int storage, TaktPart part, TaktPlace source)
{
    (void)storage;
    (void)source;
    takt_schedule(actor, TAKT_FORWARD, (TaktPlan){.part = part, .to = {TAKT_OUTPUT, 1}});
}

const TaktActions takt_actions = {.version = TAKT_ACTOR_VERSION, .setup = setup, .entry = entry};
