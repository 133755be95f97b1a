/* Hand-over at the inputs and outputs of a custom actor. */
#include "flow/custom/custom.h"

/* One link of a sender. */
typedef struct {
    Sender sender;
    int input;
    uint32_t number;
    Time since;
    bool in_line, has_place, turned_away;
} Caller;

static guint caller_hash(gconstpointer caller)
{
    return sender_hash(((const Caller *)caller)->sender);
}

static gboolean caller_equal(gconstpointer first, gconstpointer second)
{
    return sender_equal(((const Caller *)first)->sender, ((const Caller *)second)->sender);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

void ports_start(Custom *custom)
{
    custom->callers = g_hash_table_new_full(caller_hash, caller_equal, g_free, NULL);
    custom->turned_away = g_ptr_array_new();
    custom->entrances = g_ptr_array_new();
    custom->refusing = g_tree_new(compare_numbers);
    custom->input_count = (int)MAX(custom->settings->inputs.list.count, 1);
    custom->input_storages = g_new(int, custom->input_count);
    for (int i = 0; i < custom->input_count; i++)
        custom->input_storages[i] = 1;

    /* With no `to`, the one output finishes parts. */
    const ActorList *to = &custom->actor.group->to;
    custom->output_count = (int)MAX(to->count, 1);
    custom->ports = g_hash_table_new(NULL, NULL);
    custom->outputs = g_new0(Output, custom->output_count);
    for (int i = 0; i < custom->output_count; i++) {
        Output *output = &custom->outputs[i];
        destination_start(&output->destination, (TaktPlace){TAKT_OUTPUT, i + 1});
        if (to->count > 0)
            port_start(custom->ports, &output->outlet, &custom->actor, to, (uint32_t)i,
                       (uint32_t)i);
        else
            outlet_start(&output->outlet, &custom->actor, to, 0);
    }
}

void ports_find_entrances(Custom *custom)
{
    for (int i = 0; i < custom->input_count && custom->storages->len > 0; i++)
        custom_storage(custom, custom->input_storages[i])->has_input = true;
    for (int number = 1; number <= (int)custom->storages->len; number++)
        if (custom_storage(custom, number)->has_input)
            g_ptr_array_add(custom->entrances, custom_storage(custom, number));
}

void ports_stop(Custom *custom)
{
    for (int i = 0; i < custom->output_count; i++) {
        destination_stop(&custom->outputs[i].destination);
        outlet_stop(&custom->outputs[i].outlet);
    }
    g_free(custom->outputs);
    g_hash_table_unref(custom->ports);
    g_free(custom->input_storages);
    g_ptr_array_unref(custom->turned_away);
    g_ptr_array_unref(custom->entrances);
    g_tree_unref(custom->refusing);
    g_hash_table_unref(custom->callers);
}

static Caller *find_caller(Custom *custom, const Event *event)
{
    const Caller wanted = {.sender = sender_of(event), .input = 1};
    Caller *caller = g_hash_table_lookup(custom->callers, &wanted);
    if (caller)
        return caller;
    caller = g_memdup2(&wanted, sizeof wanted);
    caller->number = g_hash_table_size(custom->callers);
    const Inputs *inputs = &custom->settings->inputs;
    if (inputs->list.count > 0)
        caller->input += (int)inputs_find(inputs, actor_model(&custom->actor), event->from->id);
    g_hash_table_add(custom->callers, caller);
    return caller;
}

static Storage *storage_of(const Custom *custom, const Caller *caller)
{
    return custom_storage(custom, custom->input_storages[caller->input - 1]);
}

static void join_line(Custom *custom, Caller *caller)
{
    if (caller->in_line || caller->has_place)
        return;
    caller->in_line = true;
    ranking_push(&storage_of(custom, caller)->callers, caller->since,
                 (int64_t)((uint64_t)caller->sender.actor->id << 32 | caller->number), caller);
}

void inputs_try_again(Custom *custom)
{
    if (!custom->changed)
        return;
    custom->changed = false;
    for (GTreeNode *node = g_tree_node_first(custom->refusing); node; node = g_tree_node_next(node))
        destination_try_again(custom, g_tree_node_value(node));
    g_tree_remove_all(custom->refusing);
    for (guint i = 0; i < custom->turned_away->len; i++) {
        Caller *caller = custom->turned_away->pdata[i];
        caller->turned_away = false;
        join_line(custom, caller);
    }
    g_ptr_array_set_size(custom->turned_away, 0);
}

static void invite(Custom *custom, Storage *storage)
{
    while (ranking_count(&storage->callers) > 0 && storage_has_room(storage)) {
        Caller *caller = ranking_pop(&storage->callers);
        caller->in_line = false;
        caller->has_place = true;
        storage->kept++;
        sender_invite(&custom->actor, caller->sender);
    }
}

void inputs_invite(Custom *custom)
{
    for (guint i = 0; i < custom->entrances->len; i++)
        invite(custom, custom->entrances->pdata[i]);
}

static void consider(Custom *custom, Caller *caller, Part *part)
{
    Actor *actor = &custom->actor;
    Storage *storage = storage_of(custom, caller);
    const TaktPlace source = {TAKT_INPUT, caller->input};
    Held *held = held_new(custom, part);
    if (!storage_admits(custom, storage, held, source)) {
        held_free(custom, held);
        sender_refuse(actor, caller->sender, part, REFUSAL_OF_THIS_PART);
        if (!caller->turned_away)
            g_ptr_array_add(custom->turned_away, caller);
        caller->turned_away = true;
        return;
    }
    sender_accept(actor, caller->sender);
    stay_begin(actor, part, caller->sender.actor->id);
    agenda_note_arrival(custom, part);
    storage_enter(custom, storage, held, (ActionCall){.action = ACTION_ENTRY, .place = source});
}

void input_handle(Custom *custom, const Event *event)
{
    inputs_try_again(custom);
    Caller *caller = find_caller(custom, event);
    Storage *storage = storage_of(custom, caller);
    const bool had_place = caller->has_place;
    if (had_place) {
        caller->has_place = false;
        storage->kept--;
        destination_serve_soon(custom, &storage->destination);
    }
    if (event->kind == EVENT_PASS)
        return;
    caller->since = event->time;
    const bool is_first =
        ranking_count(&storage->callers) == 0 && !tree_first(storage->destination.waiting);
    /* One whose part was turned away keeps its turn for its other parts, even against a place that
     * is kept. Else two such senders could take the turn from each other without end. */
    const bool has_turn = had_place || caller->turned_away;
    if (has_turn ? g_tree_nnodes(storage->parts) < storage->capacity
                 : is_first && storage_has_room(storage)) {
        consider(custom, caller, event->payload.part);
    } else {
        sender_refuse(&custom->actor, caller->sender, event->payload.part, 0);
        join_line(custom, caller);
    }
}

static void note_departure(Custom *custom, Output *output, Held *held)
{
    const int storage = storage_leave(custom, held);
    stay_end(&custom->actor, held->part->entered);
    held->read_only = true;
    custom_call(custom, (ActionCall){.action = ACTION_EXIT,
                                     .storage = storage,
                                     .held = held,
                                     .place = output->destination.place});
    part_free(custom->actor.kernel, held->part);
    held_free(custom, held);
}

static void note_refusal(Custom *custom, Output *output, Plan *forward)
{
    Held *held = forward->held;
    Part *part = outlet_take_back(&output->outlet);
    part_copy_attributes(part, held->part);
    part_free(custom->actor.kernel, held->part);
    held->part = part;
    held->on_offer = false;
    plan_move(forward, output->destination.refused);
    for (GList *link = held->plans.head; link; link = link->next) {
        Plan *plan = link->data;
        if (!plan->tree) {
            plan_move(plan, custom->agenda);
        } else if (plan->destination && plan->tree == plan->destination->parked) {
            plan_move(plan, plan->destination->waiting);
            destination_serve_soon(custom, plan->destination);
        }
    }
}

static void take_news(Custom *custom, Output *output, OutletNews news)
{
    if (news == OUTLET_NOTHING)
        return;
    Plan *forward = g_steal_pointer(&output->offered);
    if (news == OUTLET_LEFT)
        note_departure(custom, output, forward->held);
    else if (news == OUTLET_NO_ROOM)
        note_refusal(custom, output, forward);
    destination_serve_soon(custom, &output->destination);
}

void output_serve(Custom *custom, Output *output)
{
    if (output->offered)
        return;
    Actor *actor = &custom->actor;
    const uint32_t end = output->outlet.count;
    Plan *forward = destination_next(&output->destination);
    /* An invitation stays open for a part that may come back. Else a part with two ways to one
     * receiver could be on the wrong one each time that it is invited. */
    if (!forward && tree_first(output->destination.parked))
        return;
    if (!forward) {
        outlet_pass(&output->outlet, actor);
        if (!tree_first(output->destination.refused))
            outlet_give_notice(&output->outlet, actor);
        return;
    }
    if (!outlet_may_have_room(&output->outlet, 0, end))
        return;

    /* The part travels with the offer, and actions must still be able to read it. */
    Held *held = forward->held;
    Part *part = held->part;
    held->part = part_new(actor->kernel);
    held->part->source = part->source;
    held->part->number = part->number;
    held->part->created = part->created;
    held->part->entered = part->entered;
    part_copy_attributes(held->part, part);
    held->on_offer = true;
    plan_move(forward, NULL);
    output->offered = forward;

    const OutletNews news = outlet_try(&output->outlet, actor, part, forward->time, 0, end);
    /* An answer takes two moves unless a switch or a gate puts it off, and then others go on. */
    if (news == OUTLET_NOTHING)
        custom->pause = 3;
    take_news(custom, output, news);
}

void output_handle(Custom *custom, const Event *event)
{
    Output *output = &custom->outputs[port_of(custom->ports, event)];
    if (event->kind == EVENT_INVITE || event->kind == EVENT_ROOM)
        destination_try_again(custom, &output->destination);
    else
        agenda_note_answer(custom, event->kind == EVENT_ACCEPT);
    take_news(custom, output, outlet_handle(&output->outlet, &custom->actor, event));
}
