#include "flow/queue.h"

bool queue_wire(Wiring *wiring, Group *group)
{
    const QueueSettings *settings = group->settings;
    if (settings->initial > settings->capacity)
        return wiring_refuse(wiring, group, "initial",
                             "%" G_GINT64_FORMAT " parts do not fit; raise 'capacity' to match",
                             settings->initial);
    if (settings->initial > DEFAULT_MAX_PARTS / group->members.count)
        return wiring_refuse(wiring, group, "initial",
                             "a queue or a group of them starts with at most %d parts",
                             DEFAULT_MAX_PARTS);
    group->makes_parts = settings->initial > 0;
    wiring_count_places(wiring, group, settings->capacity);
    return true;
}

static const char *const when_full_words[] = {"block", "drop_oldest", NULL};

const Key queue_keys[] = {
    {"capacity", KEY_COUNT, offsetof(QueueSettings, capacity), .minimum = 1, .fallback = UNLIMITED,
     .help = "The most parts that it holds; no limit by default."},
    {"rule", KEY_RULE, offsetof(QueueSettings, rule),
     .help = "Which part may leave; fifo by default."},
    {"when_full", KEY_WORD, offsetof(QueueSettings, when_full), .words = when_full_words,
     .help = "Block the sender, or drop the part that has been here longest."},
    {"initial", KEY_COUNT, offsetof(QueueSettings, initial),
     .help = "How many parts it starts with."},
    {"token", KEY_FLAG, offsetof(QueueSettings, token),
     .help = "The initial parts are cards or signals, not products."},
    {"listen", KEY_TAG, offsetof(QueueSettings, listen),
     .help = "It gets a copy of each part that reaches a multicast with this tag."},
    {"impatient_to", KEY_RECEIVERS, offsetof(QueueSettings, impatient_to),
     .help = "Where a part goes when its 'patience' has run out; by default it is dropped."},
    {0},
};

bool queue_listens_to(const Group *group, Symbol tag)
{
    return group->type == &queue_type && ((const QueueSettings *)group->settings)->listen == tag;
}
