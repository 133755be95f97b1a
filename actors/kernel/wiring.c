/* Derives who may send what to whom, and how each actor takes parts in. */
#include "kernel/wiring.h"

#include "kernel/signal.h"

/* Room for what passes in one instant without taking a place, such as parts with no process time.
 */
enum { BURST_ALLOWANCE = 10000 };

Model *wiring_model(Wiring *wiring)
{
    return wiring->model;
}

bool wiring_refuse(Wiring *wiring, const Group *group, const char *key, const char *format, ...)
{
    if (wiring->mistake->text)
        return false;
    va_list arguments;
    va_start(arguments, format);
    *wiring->mistake = (Mistake){group, key, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return false;
}

bool wiring_demand_until(Wiring *wiring, const Group *group, const char *key, const char *reason)
{
    return wiring->model->run.until != TIME_NEVER ||
           wiring_refuse(wiring, group, key,
                         "the run might never end, because %s; add run: {until: 8 h}, or --until",
                         reason);
}

void wiring_link(Wiring *wiring, GroupLink link)
{
    GArray *links = wiring->model->links;
    gpointer pair = GSIZE_TO_POINTER((gsize)link.from * wiring->model->group_count + link.to);
    gpointer index = NULL;
    if (!g_hash_table_lookup_extended(wiring->link_index, pair, NULL, &index)) {
        g_hash_table_insert(wiring->link_index, pair, GUINT_TO_POINTER(links->len));
        g_array_append_val(links, link);
        return;
    }
    GroupLink *known = &g_array_index(links, GroupLink, GPOINTER_TO_UINT(index));
    known->carries_parts |= link.carries_parts;
    known->answered |= link.answered;
}

static void link_groups(Wiring *wiring, const Group *from, const Group *to, bool carries_parts,
                        bool answered)
{
    wiring_link(wiring, (GroupLink){from->index, to->index, carries_parts, answered});
    if (answered)
        wiring_link(wiring, (GroupLink){to->index, from->index, false, true});
}

static Group *group_of(const Wiring *wiring, ActorId actor)
{
    return &wiring->model->groups[wiring->model->actors[actor].group->index];
}

void wiring_send_parts(Wiring *wiring, const ActorList *senders, const ActorList *receivers)
{
    if (senders->count == 0 || receivers->count == 0)
        return;
    const Group *last = NULL;
    for (uint32_t i = 0; i < receivers->count; i++) {
        const ActorId id = receivers->ids[i];
        Group *group = group_of(wiring, id);
        if (actor_list_is_control(receivers, i)) {
            group->controlled = true;
            continue;
        }
        group->takes_parts = true;
        wiring->sender_counts[id] = (uint8_t)MIN(wiring->sender_counts[id] + senders->count, 2);
        wiring->model->actors[id].sole_sender = senders->ids[0];
        if (group != last)
            edges_add(wiring->inputs, group->index, wiring->feeds->len);
        last = group;
    }
    const Feed feed = {*senders, *receivers};
    g_array_append_val(wiring->feeds, feed);
}

void wiring_talk(Wiring *wiring, const Group *group, const ActorList *others, bool carries_parts)
{
    for (uint32_t i = 0; i < others->count; i++) {
        const Group *other = group_of(wiring, others->ids[i]);
        if (i == 0 || other != group_of(wiring, others->ids[i - 1]))
            link_groups(wiring, group, other, carries_parts, true);
    }
}

void wiring_hold(Wiring *wiring, const Group *group, ActorId resource)
{
    const GroupLink hold = {.from = group->index, .to = group_of(wiring, resource)->index};
    g_array_append_val(wiring->holds, hold);
}

void wiring_count_places(Wiring *wiring, const Group *group, int64_t places)
{
    if (places != UNLIMITED)
        wiring->places += (double)places * group->members.count;
}

void wiring_count_packing(Wiring *wiring, int64_t size)
{
    wiring->packing = MIN(wiring->packing * (double)size, 1e18);
}

bool wiring_each_sender(Wiring *wiring, const Group *group,
                        bool (*visit)(Wiring *wiring, const Group *group, ActorId sender))
{
    const Digraph *into = &wiring->feeds_into;
    for (uint32_t i = into->first[group->index]; i < into->first[group->index + 1]; i++) {
        const Feed *feed = &g_array_index(wiring->feeds, Feed, into->targets[i]);
        for (uint32_t sender = 0; sender < feed->senders.count; sender++)
            if (!visit(wiring, group, feed->senders.ids[sender]))
                return false;
    }
    return true;
}

static bool wire_receivers(Wiring *wiring, Group *group, const char *key, const ActorList *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const ActorInfo *receiver = &wiring->model->actors[list->ids[i]];
        const ActorType *type = receiver->group->type;
        if (actor_list_is_control(list, i) && !(type->traits & TRAIT_CONTROL))
            return wiring_refuse(wiring, group, key, "'%s' is a %s, which has no control port",
                                 receiver->name, type->name);
        if (!actor_list_is_control(list, i) && !(type->traits & TRAIT_RECEIVES))
            return wiring_refuse(wiring, group, key, "'%s' is a %s, which takes no parts%s",
                                 receiver->name, type->name,
                                 type->traits & TRAIT_CONTROL ? " except at NAME.control" : "");
    }
    if (list != &group->to || !(group->type->traits & TRAIT_LENDS_TO))
        wiring_send_parts(wiring, &group->members, list);
    return true;
}

static bool wire_group(Wiring *wiring, Group *group)
{
    if (!wire_receivers(wiring, group, "to", &group->to))
        return false;
    for (const Key *key = group->type->keys; key && key->name; key++)
        if (key->kind == KEY_RECEIVERS &&
            !wire_receivers(wiring, group, key->name, group_setting(group, key)))
            return false;
    return signals_wire(wiring, group) && (!group->type->wire || group->type->wire(wiring, group));
}

static void choose_inlets(Wiring *wiring)
{
    Model *model = wiring->model;
    for (ActorId id = 0; id < model->actor_count; id++) {
        ActorInfo *actor = &model->actors[id];
        const ActorType *type = actor->group->type;
        const int64_t room = type->room ? type->room(model, id) : ROOM_ASK;
        if (room == UNLIMITED)
            actor->inlet = INLET_OPEN;
        else
            actor->inlet =
                room != ROOM_ASK && wiring->sender_counts[id] == 1 ? INLET_CREDIT : INLET_ASK;
    }
}

static void link_feed(Wiring *wiring, const Feed *feed)
{
    const Group *last_sender = NULL;
    for (uint32_t i = 0; i < feed->senders.count; i++) {
        const Group *sender = group_of(wiring, feed->senders.ids[i]);
        for (uint32_t entry = 0; sender != last_sender && entry < feed->receivers.count; entry++) {
            const ActorInfo *receiver = &wiring->model->actors[feed->receivers.ids[entry]];
            link_groups(wiring, sender, receiver->group, true,
                        !actor_list_is_control(&feed->receivers, entry) &&
                            receiver->inlet != INLET_OPEN);
        }
        last_sender = sender;
    }
}

static int compare_resources(gconstpointer a, gconstpointer b)
{
    return (int)((const GroupLink *)a)->to - (int)((const GroupLink *)b)->to;
}

bool wiring_is_held(Wiring *wiring, ActorId resource)
{
    const GroupLink hold = {.to = group_of(wiring, resource)->index};
    return g_array_binary_search(wiring->holds, &hold, compare_resources, NULL);
}

/* Wherever a part ends, it gives back what it holds. */
static void link_holds(Wiring *wiring)
{
    g_array_sort(wiring->holds, compare_resources);
    const GroupLink *holds = (const GroupLink *)wiring->holds->data;
    for (guint i = 0; i < wiring->holds->len;) {
        const uint32_t resource = holds[i].to;
        bool *reached = g_new0(bool, wiring->model->group_count + 1U);
        for (; i < wiring->holds->len && holds[i].to == resource; i++)
            reached[holds[i].from] = true;
        digraph_spread(&wiring->downstream, reached);
        for (uint32_t group = 0; group < wiring->model->group_count; group++)
            if (reached[group])
                wiring_link(wiring, (GroupLink){.from = group, .to = resource});
        g_free(reached);
    }
}

static bool wire_all(Wiring *wiring)
{
    Model *model = wiring->model;
    for (ActorId id = 0; id < model->actor_count; id++)
        model->actors[id].determiner = model->actors[id].sole_sender = ACTOR_NONE;
    for (uint32_t i = 0; i < model->group_count; i++)
        if (!wire_group(wiring, &model->groups[i]))
            return false;
    choose_inlets(wiring);
    for (guint i = 0; i < wiring->feeds->len; i++)
        link_feed(wiring, &g_array_index(wiring->feeds, Feed, i));
    wiring->feeds_into = digraph_new(model->group_count, g_array_ref(wiring->inputs));
    wiring->downstream = model_graph(model, true, NULL);
    link_holds(wiring);
    model->burst_limit = (int64_t)MIN(BURST_ALLOWANCE + wiring->places * wiring->packing, 1e18);
    for (uint32_t i = 0; i < model->group_count; i++) {
        const Group *group = &model->groups[i];
        if (group->type->verify && !group->type->verify(wiring, group))
            return false;
    }
    return wiring_check_loops(wiring);
}

bool model_wire(Model *model, Mistake *mistake)
{
    *mistake = (Mistake){0};
    Wiring wiring = {
        .model = model,
        .mistake = mistake,
        .feeds = g_array_new(FALSE, FALSE, sizeof(Feed)),
        .holds = g_array_new(FALSE, FALSE, sizeof(GroupLink)),
        .link_index = g_hash_table_new(NULL, NULL),
        .sender_counts = g_new0(uint8_t, model->actor_count),
        .inputs = edges_new(),
        .packing = 1,
    };
    const bool wired = wire_all(&wiring);
    g_array_unref(wiring.feeds);
    g_array_unref(wiring.holds);
    g_hash_table_unref(wiring.link_index);
    g_free(wiring.sender_counts);
    g_array_unref(wiring.inputs);
    digraph_free(&wiring.feeds_into);
    digraph_free(&wiring.downstream);
    return wired;
}
