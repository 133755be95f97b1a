/* The keys and words that several types share. */
#include "kernel/type.h"

const char *const rule_words[] = {"fifo", "lifo", "oldest", "priority", "edd",
                                  "spt",  "lpt",  "mwkr",   "mor",      NULL};

static const char *const on_blocked_words[] = {"wait", "drop", NULL};

const Key common_keys[] = {
    {.name = "to",
     .kind = KEY_RECEIVERS,
     .offset = offsetof(Group, to),
     .help = "Where a part goes next. A list means the first that has room. With none, the part is "
             "finished."},
    {.name = "set",
     .kind = KEY_ASSIGNMENTS,
     .offset = offsetof(Group, set),
     .help = "Attributes to change as a part enters."},
    {.name = "on_blocked",
     .kind = KEY_WORD,
     .offset = offsetof(Group, on_blocked),
     .words = on_blocked_words,
     .help = "What a part does that finds no room. The default is to wait."},
    {.name = "signals",
     .kind = KEY_SIGNALS,
     .offset = offsetof(Group, signals),
     .help = "Signals of other actors that this one's scripts read, as NAME: ACTOR.SIGNAL."},
    {0},
};

bool type_has_common_key(const ActorType *type, const Key *key)
{
    if (key->kind == KEY_SIGNALS)
        return true;
    return type->traits & (key->kind == KEY_RECEIVERS ? TRAIT_SENDS : TRAIT_HOLDS);
}
