/* How parts begin and end, and what is counted then. */
#include "kernel/internal.h"
#include "kernel/stay.h"

INLINE_ALL Part *part_create(Actor *actor, uint64_t number, bool token)
{
    Kernel *kernel = actor->kernel;
    Part *part = part_new(kernel);
    part->number = number;
    part->source = part->holder = actor->id;
    part->created = part->entered = kernel->now.time;
    part->flags = token ? PART_TOKEN : 0;
    kernel->created += !token;
    actor_trace(actor, TRACE_CREATE, part, ACTOR_NONE);
    return part;
}

static void take_after(Part *part, const Part *original)
{
    part->step = original->step;
    part->moves = original->entered == part->entered ? original->moves : 0;
    part_copy_attributes(part, original);
}

Part *part_create_copy(Actor *actor, uint64_t number, const Part *original)
{
    Part *copy = part_create(actor, number, original->flags & PART_TOKEN);
    take_after(copy, original);
    return copy;
}

static unsigned nesting(const Part *part)
{
    unsigned deepest = 0;
    for (const Part *member = part->members; member; member = member->next) {
        const unsigned depth = nesting(member) + 1;
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

Part *part_pack(Actor *actor, Part *members)
{
    Part *whole = part_new(actor->kernel);
    whole->number = members->number;
    whole->source = members->source;
    whole->created = members->created;
    whole->entered = actor_now(actor);
    whole->holder = actor->id;
    whole->members = members;
    whole->flags = PART_TOKEN;
    for (Part *member = members; member; member = member->next) {
        member->holder = ACTOR_NONE;
        whole->flags = (whole->flags & member->flags & PART_TOKEN) |
                       ((whole->flags | member->flags) & PART_ORDERED);
    }
    take_after(whole, members);
    if (nesting(whole) >= PART_NESTING_LIMIT)
        actor_fail(actor, FAULT_LIMIT, "batches and composites are nested %d deep; unpack them",
                   PART_NESTING_LIMIT);
    return whole;
}

/* Time on machines in a batch is time on machines for each member. */
static void pass_down(const Part *whole, Part *member)
{
    member->worked += whole->worked;
    if ((whole->flags & PART_STARTED) && !(member->flags & PART_STARTED)) {
        member->flags |= PART_STARTED;
        member->started = whole->started;
    }
}

void part_put(Actor *actor, Part *part, Symbol name, Datum value)
{
    if (!part_set_attribute(part, name, value))
        actor_fail(actor, FAULT_LIMIT, "a part can have at most %d attributes",
                   PART_ATTRIBUTE_LIMIT);
}

void part_take_resource(Actor *actor, Part *part, Holding holding)
{
    if (!part_hold(part, holding.resource, holding.amount))
        actor_fail(actor, FAULT_LIMIT, "a part can hold at most %d different resources",
                   PART_HOLDING_LIMIT);
}

void part_return_resource(Actor *actor, const Part *part, Holding holding)
{
    actor_trace(actor, TRACE_RELEASE, part, holding.resource);
    Actor *resource = actor_peer(actor, holding.resource);
    actor_send(actor, resource, EVENT_RELEASE)->entry = holding.amount;
}

Part *part_unpack(Actor *actor, Part *whole)
{
    Part *members = whole->members;
    for (Part *member = members; member; member = member->next) {
        pass_down(whole, member);
        member->holder = actor->id;
        member->entered = whole->entered;
        member->moves = whole->moves;
    }
    for (unsigned i = 0; members && i < whole->holding_count; i++)
        part_take_resource(actor, members, whole->holdings[i]);
    whole->members = NULL;
    part_free(actor->kernel, whole);
    return members;
}

void part_assign(Actor *actor, Part *part, const Assignments *assignments)
{
    for (uint32_t i = 0; i < assignments->count; i++)
        part_put(actor, part, assignments->names[i],
                 value_draw(actor, assignments->values[i], part));
}

HOT_INLINE void count_flow_time(PartFigures *parts, Time flow)
{
    const unsigned shift = highest_bit((uint64_t)flow | 1U << HISTOGRAM_BITS) - HISTOGRAM_BITS;
    const uint32_t index = (shift << HISTOGRAM_BITS) + (uint32_t)(flow >> shift);
    if (UNLIKELY(index - parts->first_bucket >= parts->bucket_count))
        part_figures_cover(parts, index);
    Bucket *bucket = &parts->buckets[index - parts->first_bucket];
    bucket->count++;
    bucket->largest = MAX(bucket->largest, flow);
    parts->flow_time += (uint64_t)flow;
    parts->finished++;
}

static void count_end(PartFigures *parts, const Part *part, Time now, TraceEvent end)
{
    if (end == TRACE_DROP) {
        parts->dropped++;
        return;
    }
    count_flow_time(parts, now - part->created);
    const Datum due = part_attribute(part, meaning.due);
    if (!datum_is_number(due))
        return;
    const Time lateness =
        due.number < 0 ? now + time_from_seconds(-due.number) : now - time_from_seconds(due.number);
    parts->with_due++;
    parts->late += lateness > 0;
    parts->tardiness += (uint64_t)MAX(lateness, 0);
    parts->earliness += (uint64_t)MAX(-lateness, 0);
    parts->max_tardiness = MAX(parts->max_tardiness, lateness);
}

static void note_end(Actor *actor, const Part *part, TraceEvent end, ActorId peer)
{
    Kernel *kernel = actor->kernel;
    for (unsigned i = 0; i < part->holding_count; i++)
        part_return_resource(actor, part, part->holdings[i]);
    for (Part *member = part->members; member; member = member->next) {
        pass_down(part, member);
        note_end(actor, member, end, peer);
    }
    if (part->members)
        return;
    actor_trace(actor, end, part, peer);
    kernel_write_outcome(kernel, part, kernel->now.time, end == TRACE_DROP);
    if (part->flags & PART_TOKEN)
        return;
    if (end == TRACE_CONTROL) {
        kernel->created--;
        return;
    }
    count_end(&kernel->parts, part, kernel->now.time, end);
    if (kernel->model->run.group_by)
        count_end(kernel_part_group(kernel, part), part, kernel->now.time, end);
}

static OUT_OF_LINE void end_life(Actor *actor, Part *part, TraceEvent end, ActorId peer)
{
    note_end(actor, part, end, peer);
    part_free(actor->kernel, part);
}

INLINE_ALL void part_finish(Actor *actor, Part *part)
{
    Kernel *kernel = actor->kernel;
    if (part->attribute_count > 0 || part->holding_count > 0 || part->members ||
        (part->flags & PART_TOKEN) || kernel->notes_every_end) {
        end_life(actor, part, TRACE_FINISH, ACTOR_NONE);
        return;
    }
    count_flow_time(&kernel->parts, kernel->now.time - part->created);
    part_free(kernel, part);
}

void part_drop(Actor *actor, Part *part)
{
    end_life(actor, part, TRACE_DROP, ACTOR_NONE);
}

void part_consume(Actor *actor, Part *part, ActorId sender)
{
    end_life(actor, part, TRACE_CONTROL, sender);
}
