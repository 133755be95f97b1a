/* The source's keys, and the mistakes that they can make together. */
#include "cell/machine.h"
#include "cell/source.h"

const Key source_keys[] = {
    {.name = "interval",
     .kind = KEY_TIME_VALUE,
     .offset = offsetof(SourceSettings, interval),
     .help = "The time from one part's leaving to the next part. 0 is an endless supply."},
    {.name = "start",
     .kind = KEY_MOMENT,
     .offset = offsetof(SourceSettings, start),
     .help = "When the first part of an interval comes, or a rate begins. The default is 0."},
    {.name = "limit",
     .kind = KEY_COUNT,
     .offset = offsetof(SourceSettings, limit),
     .fallback = UNLIMITED,
     .help = "The most parts that it makes."},
    {.name = "backlog",
     .kind = KEY_FLAG,
     .offset = offsetof(SourceSettings, backlog),
     .help = "Intervals go on while it is blocked, and the parts wait their turn."},
    {.name = "rate",
     .kind = KEY_RATE,
     .offset = offsetof(SourceSettings, rate),
     .help = "Poisson arrivals at a rate that changes with the time."},
    {.name = "at",
     .kind = KEY_MOMENTS,
     .offset = offsetof(SourceSettings, at),
     .help = "The time of each part."},
    {.name = "orders",
     .kind = KEY_ORDERS,
     .offset = offsetof(SourceSettings, orders),
     .help = "A CSV file with a row for each step of each order."},
    {.name = "route",
     .kind = KEY_ROUTE,
     .offset = offsetof(SourceSettings, route),
     .help = "The steps that each part takes at a determiner's machines."},
    {.name = "attributes",
     .kind = KEY_ASSIGNMENTS,
     .offset = offsetof(SourceSettings, attributes),
     .help = "The attributes of each new part. Columns of an order list take precedence."},
    {.name = "due_in",
     .kind = KEY_TIME_VALUE,
     .offset = offsetof(SourceSettings, due_in),
     .help = "Makes a part that has no due time due this long after it appears."},
    {.name = "shifts",
     .kind = KEY_SHIFTS,
     .offset = offsetof(SourceSettings, shifts),
     .help = "Off shift an interval stands still, a rate is 0, and listed parts are put off."},
    {.name = "token",
     .kind = KEY_FLAG,
     .offset = offsetof(SourceSettings, token),
     .help = "Its parts are cards or signals, which the figures for products leave out."},
    {0},
};

static bool check_rate(Wiring *wiring, const Group *group, const RateTable *table)
{
    enum { SHORTEST_GAP = 10 };
    double highest = 0;
    for (uint32_t i = 0; i < table->count; i++)
        highest = MAX(highest, table->rates[i]);
    if (highest == 0)
        return wiring_refuse(wiring, group, "rate", "every rate is 0, so no part would ever come");
    return highest * SHORTEST_GAP <= (double)table->per ||
           wiring_refuse(wiring, group, "rate",
                         "parts would come under 10 us apart, which rounding to whole "
                         "microseconds would bend; scale the model's times up");
}

bool source_wire(Wiring *wiring, Group *group)
{
    const SourceSettings *source = group->settings;
    const char *const timings[] = {source->interval ? "interval" : NULL,
                                   source->rate ? "rate" : NULL, source->at.count > 0 ? "at" : NULL,
                                   source->orders ? "orders" : NULL};
    const char *timing = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(timings); i++) {
        if (timing && timings[i])
            return wiring_refuse(wiring, group, timings[i],
                                 "'%s' and '%s' both say when parts come; keep one of them", timing,
                                 timings[i]);
        timing = timing ? timing : timings[i];
    }
    if (source->start > 0 && !source->interval && !source->rate)
        return wiring_refuse(wiring, group, "start", "'start' needs 'interval' or 'rate'");
    if (source->orders && source->route.given)
        return wiring_refuse(wiring, group, "route",
                             "the order list gives each part its route; remove 'route'");
    if (source->shifts && source->shifts->part != WORK_RESUME)
        return wiring_refuse(wiring, group, "shifts",
                             "a source has no work in hand; remove 'part' from its shifts");
    return !source->rate || check_rate(wiring, group, source->rate);
}

static bool check_step(Wiring *wiring, const Group *group, const char *key, const Step *step)
{
    const Model *model = wiring_model(wiring);
    const MachineSet *set = &model->machine_sets[step->machines];
    const ActorInfo *machine = &model->actors[set->machines.ids[0]];
    for (uint32_t i = 1; machine->determiner == ACTOR_NONE && i < set->machines.count; i++)
        machine = &model->actors[set->machines.ids[i]];
    if (machine->determiner == ACTOR_NONE)
        return wiring_refuse(wiring, group, key,
                             "a step needs '%s', which has no determiner; add it to a "
                             "determiner's machines",
                             set->name);
    const MachineSettings *settings = machine->group->settings;
    return step->value || step->time != STEP_MACHINE_TIME || settings->process_time ||
           machine->external ||
           wiring_refuse(wiring, group, key,
                         "a step at '%s' has no time, and the machine has no process_time; give "
                         "one of them",
                         set->name);
}

static bool check_routes(Wiring *wiring, const Group *group)
{
    const SourceSettings *source = group->settings;
    const Step *steps = wiring_model(wiring)->steps;
    for (uint32_t i = 0; source->orders && i < source->orders->step_count; i++)
        if (!check_step(wiring, group, "orders", &steps[source->orders->first_step + i]))
            return false;
    if (!source->route.given)
        return true;
    for (const Step *step = &steps[source->route.first_step];; step += step->ways) {
        for (unsigned way = 0; way < step->ways; way++)
            if (!check_step(wiring, group, "route", &step[way]))
                return false;
        if (step->steps_left == 1)
            return true;
    }
}

static bool check_end(Wiring *wiring, const Group *group)
{
    const SourceSettings *source = group->settings;
    const Value *interval = source->interval;
    if (interval && !interval->reads_part && interval->mean == 0 &&
        (source->backlog || group->on_blocked == ON_BLOCKED_DROP ||
         receivers_never_block(wiring_model(wiring), &group->to)))
        return wiring_refuse(wiring, group, "interval",
                             "'%s' is an endless supply that nothing holds back, so time could "
                             "never move on; give it a limit or an interval, or let it wait for a "
                             "receiver that has a capacity",
                             group->name);
    const RateTable *rate = source->rate;
    const bool endless = interval ||
                         (rate && (rate->period > 0 || rate->rates[rate->count - 1] > 0)) ||
                         (group->controlled && wiring_in_loop(wiring, group));
    if (!endless)
        return true;
    char *reason = g_strdup_printf("the source '%s' has no limit", group->name);
    const bool ends = wiring_demand_until(wiring, group, NULL, reason);
    g_free(reason);
    return ends;
}

bool source_verify(Wiring *wiring, const Group *group)
{
    const SourceSettings *source = group->settings;
    bool external = true;
    for (uint32_t i = 0; i < group->members.count; i++)
        external &= wiring_model(wiring)->actors[group->members.ids[i]].external;
    if (!source->interval && !source->rate && source->at.count == 0 && !source->orders &&
        !group->controlled && !external)
        return wiring_refuse(wiring, group, NULL,
                             "nothing says when '%s' makes a part; give it 'interval', 'rate', "
                             "'at' or 'orders', or send parts to %s.control",
                             group->name, group->name);
    return check_routes(wiring, group) &&
           (source->limit != UNLIMITED || external || check_end(wiring, group));
}
