#include "kernel/signal.h"

#include "kernel/wiring.h"

#include <string.h>

/* Model.watchers has a GArray of these for each writer. */
typedef struct {
    Symbol signal;
    const Group *readers;
    uint32_t input;
    int tally_signal; /* its place in tally_signals, or -1 */
} Watcher;

struct Signals {
    const GArray *watchers;
    double *written; /* by watcher */
    double *inputs;
    uint64_t counted_before[3]; /* entered, left and dropped in the warm-up */
};

const char *const tally_signals[] = {"content", "length", "entered", "left", "dropped", NULL};

static int find_word(const char *const *words, const char *word)
{
    for (int i = 0; words && words[i]; i++)
        if (strcmp(words[i], word) == 0)
            return i;
    return -1;
}

static bool refuse_signal(Wiring *wiring, const Group *group, const SignalInput *input)
{
    const ActorInfo *writer = &wiring->model->actors[input->writer];
    GString *known = g_string_new(tally_signals[0]);
    for (const char *const *word = tally_signals + 1; *word; word++)
        g_string_append_printf(known, ", %s", *word);
    for (const char *const *word = writer->group->type->signals; word && *word; word++)
        g_string_append_printf(known, ", %s", *word);
    wiring_refuse(wiring, group, "signals", "'%s' has no signal '%s'; it has %s", writer->name,
                  input->signal, known->str);
    g_string_free(known, TRUE);
    return false;
}

bool signals_wire(Wiring *wiring, Group *group)
{
    Model *model = wiring->model;
    for (uint32_t i = 0; i < group->signals.count; i++) {
        const SignalInput *input = &group->signals.items[i];
        Group *writer = &model->groups[model->actors[input->writer].group->index];
        const Watcher watcher = {input->signal, group, i, find_word(tally_signals, input->signal)};
        if (watcher.tally_signal < 0 && find_word(writer->type->signals, input->signal) < 0 &&
            find_word(writer->type->signals, "*") < 0)
            return refuse_signal(wiring, group, input);
        GArray *watchers = g_hash_table_lookup(model->watchers, GUINT_TO_POINTER(input->writer));
        if (!watchers) {
            watchers = g_array_new(FALSE, FALSE, sizeof watcher);
            g_hash_table_insert(model->watchers, GUINT_TO_POINTER(input->writer), watchers);
        }
        g_array_append_val(watchers, watcher);
        writer->watched = true;
        wiring_link(wiring, (GroupLink){.from = writer->index, .to = group->index});
    }
    return true;
}

void signals_start(Actor *actor)
{
    const Group *group = actor->group;
    if (!group->watched && group->signals.count == 0)
        return;
    const GArray *watchers =
        g_hash_table_lookup(actor_model(actor)->watchers, GUINT_TO_POINTER(actor->id));
    actor->signals = g_new(struct Signals, 1);
    *actor->signals = (struct Signals){watchers,
                                       g_new0(double, watchers ? watchers->len : 0),
                                       g_new0(double, group->signals.count),
                                       {0}};
}

void signals_stop(Actor *actor)
{
    if (!actor->signals)
        return;
    g_free(actor->signals->written);
    g_free(actor->signals->inputs);
    g_free(actor->signals);
}

static guint watcher_count(const Actor *actor)
{
    return actor->signals && actor->signals->watchers ? actor->signals->watchers->len : 0;
}

static void tell_watcher(Actor *actor, guint index, double value)
{
    const Watcher *watcher = &g_array_index(actor->signals->watchers, Watcher, index);
    double *written = &actor->signals->written[index];
    if (*written == value || (isnan(*written) && isnan(value)))
        return;
    *written = value;
    const ActorList *readers = &watcher->readers->members;
    for (uint32_t i = 0; i < readers->count; i++) {
        Event *event = actor_send(actor, actor_peer(actor, readers->ids[i]), EVENT_SIGNAL);
        event->payload.number = value;
        event->entry = watcher->input;
    }
    /* Signals are stored while the round is put in order, which costs other events nothing. */
    actor->kernel->has_signals = true;
    kernel_interrupt(actor->kernel);
}

void signal_write(Actor *actor, Symbol name, double value)
{
    for (guint i = 0; i < watcher_count(actor); i++)
        if (g_array_index(actor->signals->watchers, Watcher, i).signal == name)
            tell_watcher(actor, i, value);
}

void signals_write_tally(Actor *actor)
{
    const Tally *tally = &actor->tally;
    const uint64_t values[] = {tally->content, tally->content,
                               tally->entered + actor->signals->counted_before[0],
                               tally->left + actor->signals->counted_before[1],
                               tally->dropped + actor->signals->counted_before[2]};
    for (guint i = 0; i < watcher_count(actor); i++) {
        const int which = g_array_index(actor->signals->watchers, Watcher, i).tally_signal;
        if (which >= 0)
            tell_watcher(actor, i, (double)values[which]);
    }
}

void signals_keep_counts(Actor *actor)
{
    if (!actor->signals)
        return;
    actor->signals->counted_before[0] += actor->tally.entered;
    actor->signals->counted_before[1] += actor->tally.left;
    actor->signals->counted_before[2] += actor->tally.dropped;
}

void signals_store(Actor *actor, const Event *event)
{
    if (actor->signals && event->entry < actor->group->signals.count)
        actor->signals->inputs[event->entry] = event->payload.number;
}

double signal_read(const Actor *actor, uint32_t input)
{
    return actor->signals->inputs[input];
}
