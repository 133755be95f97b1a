#include "kernel/stay.h"

enum { COUNTS_AS_FINISHED, COUNTS_AS_DROPPED };

typedef struct {
    int counts_as;
} SinkSettings;

static const char *const counts_as_words[] = {"finished", "dropped", NULL};

static const Key keys[] = {
    {.name = "counts_as",
     .kind = KEY_WORD,
     .offset = offsetof(SinkSettings, counts_as),
     .words = counts_as_words,
     .help = "With dropped, the sink is a scrap bin. The default is finished."},
    {0},
};

static int64_t room(const Model *model G_GNUC_UNUSED, ActorId actor G_GNUC_UNUSED)
{
    return UNLIMITED;
}

static void finish(Actor *actor, const Event *event)
{
    if (event->kind != EVENT_PART)
        return;
    actor_trace(actor, TRACE_ENTER, event->payload.part, event->from->id);
    stay_pass(actor);
    part_finish(actor, event->payload.part);
}

static void scrap(Actor *actor, const Event *event)
{
    if (event->kind != EVENT_PART)
        return;
    stay_begin(actor, event->payload.part, event->from->id);
    stay_drop(actor, event->payload.part);
}

static void start(Actor *actor)
{
    if (((const SinkSettings *)actor->group->settings)->counts_as == COUNTS_AS_DROPPED)
        actor->handle = scrap;
}

const ActorType sink_type = {
    .name = "sink",
    .help = "Finishes every part that reaches it.",
    .traits = TRAIT_RECEIVES,
    .keys = keys,
    .settings_size = sizeof(SinkSettings),
    .room = room,
    .state_size = sizeof(Actor),
    .start = start,
    .handle = finish,
};
