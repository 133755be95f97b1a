#include "flow/packer.h"

#include "flow/complaint.h"

typedef struct {
    PartList parts;
    int64_t count;
} Bin;

struct Kit {
    Datum label; /* first, as the key of Packer.kits */
    uint32_t full_bins;
    uint64_t count;
    Bin bins[]; /* by input */
};

static Kit *kit_new(const Packer *packer, Datum label)
{
    Kit *kit = g_malloc0(sizeof(Kit) + packer->input_count * sizeof(Bin));
    kit->label = label;
    return kit;
}

static Kit *kit_for(Packer *packer, const Part *part)
{
    if (!packer->match)
        return packer->kit;
    const Datum label = part_attribute(part, packer->match);
    if (datum_is_none(label))
        fail_on_attribute(&packer->actor, part, packer->match, "set, since 'match' names it");
    Kit *kit = g_hash_table_lookup(packer->kits, &label);
    if (!kit) {
        kit = kit_new(packer, label);
        g_hash_table_add(packer->kits, kit);
    }
    return kit;
}

/* With `match` an input cannot stop at a full bin: the part that completes a kit may come later. */
static void reopen(Packer *packer, uint32_t index)
{
    PackerInput *input = &packer->inputs[index];
    if (!input->closed || !departures_are_empty(&packer->wholes) ||
        (!packer->match && packer->kit->bins[index].count == packer->per_input))
        return;
    input->closed = false;
    inlet_free_place(&input->inlet, &packer->actor);
}

static void reopen_all(Packer *packer)
{
    for (uint32_t i = 0; i < packer->input_count; i++)
        reopen(packer, i);
}

static Part *take_members(Packer *packer, Kit *kit)
{
    PartList members = {0};
    for (Bin *bin = kit->bins; bin < kit->bins + packer->input_count; bin++) {
        for (int64_t i = 0; i < packer->per_input; i++)
            part_list_add(&members, part_list_take(&bin->parts));
        bin->count -= packer->per_input;
        kit->full_bins -= bin->count < packer->per_input;
    }
    return members.first;
}

/* The whole counts once, and carries on the stay of its first member. */
static void pack(Packer *packer, Kit *kit)
{
    Actor *actor = &packer->actor;
    const int64_t size = packer->per_input * packer->input_count;
    Part *members = take_members(packer, kit);
    kit->count -= (uint64_t)size;
    if (packer->match && kit->count == 0)
        g_hash_table_remove(packer->kits, kit);

    const Time entered = members->entered;
    Part *whole = part_pack(actor, members);
    whole->entered = entered;
    stay_recount(actor, 1 - size);
    departures_add(&packer->wholes, actor, whole);
}

static void enter(Packer *packer, Part *part, ActorId sender, uint32_t input)
{
    stay_begin(&packer->actor, part, sender);
    packer->inputs[input].closed = true;
    Kit *kit = kit_for(packer, part);
    Bin *bin = &kit->bins[input];
    part_list_add(&bin->parts, part);
    kit->count++;
    kit->full_bins += ++bin->count == packer->per_input;
    if (kit->full_bins < packer->input_count) {
        reopen(packer, input);
        return;
    }
    pack(packer, kit);
    reopen_all(packer);
}

void packer_handle(Packer *packer, const Event *event, uint32_t input)
{
    if (event_is_for_inlet(event)) {
        Part *part = inlet_handle(&packer->inputs[input].inlet, &packer->actor, event);
        if (part)
            enter(packer, part, event->from->id, input);
    } else if (departures_serve(&packer->wholes, &packer->actor, event) > 0) {
        reopen_all(packer);
    }
}

bool packer_lacks_parts(const Packer *packer, GArray *waits)
{
    outlet_waits(&packer->wholes.outlet, &packer->actor, waits);
    return departures_are_empty(&packer->wholes) && packer->actor.tally.content > 0;
}

void packer_start(Packer *packer, uint32_t input_count, int64_t per_input, Symbol match)
{
    Actor *actor = &packer->actor;
    packer->input_count = input_count;
    packer->per_input = per_input;
    packer->match = match;
    packer->inputs = g_new0(PackerInput, input_count);
    for (uint32_t i = 0; i < input_count; i++)
        inlet_start(&packer->inputs[i].inlet, actor, 1);
    outlet_start(&packer->wholes.outlet, actor, &actor->group->to, 0);
    packer->kit = kit_new(packer, DATUM_NONE);
    packer->kits = g_hash_table_new_full(datum_hash, datum_hash_equal, g_free, NULL);
}

void packer_stop(Actor *actor)
{
    Packer *packer = (Packer *)actor;
    for (uint32_t i = 0; i < packer->input_count; i++)
        inlet_stop(&packer->inputs[i].inlet);
    outlet_stop(&packer->wholes.outlet);
    g_free(packer->inputs);
    g_free(packer->kit);
    g_hash_table_destroy(packer->kits);
}
