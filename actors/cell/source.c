/* The source: makes parts on time, and hands them on in order. */
#include "cell/source.h"

#include "kernel/departures.h"
#include "kernel/random.h"

/* A supply with no interval lets the others take their parts after this many, to bound memory. */
enum { PARTS_PER_ROUND = 4096 };

typedef struct {
    Actor actor;
    const SourceSettings *settings;
    Time next; /* of its timetable; TIME_NEVER while an interval waits for a part to leave */
    const Value *interval;
    const Shifts *shifts;
    Time next_interval;
    uint64_t made, limit;
    bool waits_for_leaving; /* an interval with no backlog */
    bool token;
    bool adorns;    /* its parts carry something */
    Departures out; /* the backlog */
    uint64_t scheduled, rate_stream;
    Time burst_time;
    int64_t burst;
    Time blocked, blocked_since;
} Source;

static void adorn_order(Source *source, Part *part, const Order *order)
{
    part->step = order->first_step;
    part->flags |= PART_ORDERED;
    if (order->due != TIME_NEVER)
        part_put(&source->actor, part, meaning.due, datum_number(time_seconds(order->due)));
    for (uint32_t i = 0; i < order->attribute_count; i++)
        part_put(&source->actor, part, order->attributes[i].name, order->attributes[i].value);
}

static OUT_OF_LINE void adorn(Source *source, Part *part)
{
    Actor *actor = &source->actor;
    const SourceSettings *settings = source->settings;
    const Order *order = settings->orders ? &settings->orders->orders[part->number - 1] : NULL;
    if (settings->route.given)
        part->step = settings->route.first_step;
    /* The order comes first, for `attributes` to read, and again, to take precedence. */
    if (order)
        adorn_order(source, part, order);
    part_assign(actor, part, &settings->attributes);
    if (order && settings->attributes.count > 0)
        adorn_order(source, part, order);
    if (settings->due_in && datum_is_none(part_attribute(part, meaning.due))) {
        const Time due = actor_now(actor) + value_draw_time(actor, settings->due_in, part);
        part_put(actor, part, meaning.due, datum_number(time_seconds(due)));
    }
}

static OUT_OF_LINE bool hold(Source *source, Part *part)
{
    stay_begin(&source->actor, part, ACTOR_NONE);
    if (departures_are_empty(&source->out))
        source->blocked_since = actor_now(&source->actor);
    return departures_add(&source->out, &source->actor, part);
}

/* True if the part has gone at once. A first receiver with room means that none waits before it. */
HOT_INLINE bool make_part(Source *source, uint16_t moves)
{
    Part *part = part_create(&source->actor, ++source->made, source->token);
    part->moves = moves;
    if (UNLIKELY(source->adorns))
        adorn(source, part);
    return outlet_pass_through(&source->out.outlet, &source->actor, part, ACTOR_NONE) ||
           hold(source, part);
}

static inline Time after_working(const Source *source, Time time, Time work)
{
    return UNLIKELY(source->shifts) ? shifts_after(source->shifts, time, work) : time + work;
}

static OUT_OF_LINE Time next_listed(Source *source, Time now)
{
    const SourceSettings *settings = source->settings;
    if (settings->rate)
        return rate_time_after(settings->rate, after_working(source, now, 0),
                               random_exponential(&source->rate_stream));
    const uint64_t index = source->scheduled++;
    if (settings->orders && index < settings->orders->count)
        return after_working(source, settings->orders->orders[index].release, 0);
    return index < settings->at.count ? after_working(source, settings->at.times[index], 0)
                                      : TIME_NEVER;
}

static OUT_OF_LINE void count_burst(Source *source)
{
    Actor *actor = &source->actor;
    source->burst = source->burst_time == actor_now(actor) ? source->burst + 1 : 1;
    source->burst_time = actor_now(actor);
    if (source->limit != UNLIMITED || source->burst <= actor_model(actor)->burst_limit)
        return;
    actor_fail(actor, FAULT_STANDSTILL,
               "it has made %" G_GINT64_FORMAT " parts in this instant, and nothing holds them "
               "back; give it an interval or a limit, or give its receivers a time and a capacity",
               source->burst);
    source->limit = source->made;
}

/* Drawing one ahead takes the draw off the path to the next event. */
static Time draw_interval(Source *source)
{
    const Time drawn = value_draw_time(&source->actor, source->interval, NULL);
    if (UNLIKELY(source->interval->reads_part))
        return drawn;
    const Time interval = source->next_interval;
    source->next_interval = drawn;
    return interval;
}

static Time next_time(Source *source)
{
    const Time now = actor_now(&source->actor);
    if (UNLIKELY(source->made >= source->limit))
        return TIME_NEVER;
    if (!source->interval)
        return next_listed(source, now);
    const Time interval = draw_interval(source);
    if (interval == 0)
        count_burst(source);
    return after_working(source, now, interval);
}

/* A Poisson stream has no memory, so leaving out what comes off shift makes its rate 0 there. */
static bool is_left_out(const Source *source)
{
    return UNLIKELY(source->shifts) && source->settings->rate &&
           !shifts_working(source->shifts, actor_now(&source->actor));
}

/* Makes the parts that are due. The timer is not set. */
static OUT_OF_LINE INLINE_ALL void keep_timetable(Source *source)
{
    Actor *actor = &source->actor;
    const Time now = actor_now(actor);
    unsigned allowance = PARTS_PER_ROUND;
    while (source->next <= now && allowance-- > 0) {
        if (LIKELY(source->made < source->limit && !is_left_out(source)) &&
            UNLIKELY(!make_part(source, 0)) && source->waits_for_leaving) {
            source->next = TIME_NEVER;
            return;
        }
        source->next = next_time(source);
    }
    if (LIKELY(source->next <= TIME_LIMIT))
        actor_wake_after(actor, source->next - now);
    else
        actor_wake_at(actor, source->next);
}

static OUT_OF_LINE void send_backlog(Source *source)
{
    source->blocked += actor_now(&source->actor) - source->blocked_since;
    source->blocked_since = actor_now(&source->actor);
    departures_move_up(&source->out, &source->actor);
    if (source->waits_for_leaving && source->next == TIME_NEVER &&
        departures_are_empty(&source->out)) {
        source->next = next_time(source);
        keep_timetable(source);
    }
}

static void make_on_demand(Source *source, const Event *event)
{
    Actor *actor = &source->actor;
    uint16_t moves = 0;
    if (event->kind == EVENT_CONTROL) {
        Part *cause = event->payload.part;
        moves = cause->entered == actor_now(actor) ? cause->moves : 0;
        part_consume(actor, cause, event->from->id);
    } else if (event->port == REPORT_EXHAUSTED) {
        source->limit = source->made;
    }
    if (source->made < source->limit &&
        (event->kind == EVENT_CONTROL || event->port == REPORT_PART))
        make_part(source, moves);
    if (source->made >= source->limit) {
        actor_keep_alive(actor, false);
        actor_wake_at(actor, source->next = TIME_NEVER);
    }
}

static OUT_OF_LINE void serve(Source *source, const Event *event)
{
    if (event->kind == EVENT_CONTROL || event->kind == EVENT_REPORT)
        make_on_demand(source, event);
    else if (outlet_serve(&source->out.outlet, &source->actor, event))
        send_backlog(source);
}

static void handle(Actor *actor, const Event *event)
{
    if (event->kind == EVENT_WAKE)
        keep_timetable((Source *)actor);
    else
        serve((Source *)actor, event);
}

static void start(Actor *actor)
{
    Source *source = (Source *)actor;
    const SourceSettings *settings = source->settings = actor->group->settings;
    source->limit = (uint64_t)settings->limit;
    if (settings->orders)
        source->limit = MIN(source->limit, settings->orders->count);
    source->adorns = settings->orders || settings->route.given || settings->due_in ||
                     settings->attributes.count > 0;
    source->interval = settings->interval;
    source->shifts = settings->shifts;
    source->token = settings->token;
    source->rate_stream = actor_stream(actor, "rate");
    source->next = TIME_NEVER;
    outlet_start(&source->out.outlet, actor, &actor->group->to, 0);
    if (source->limit == 0 || actor_info(actor)->external) {
        actor_keep_alive(actor, source->limit > 0);
        return;
    }
    if (source->interval && !source->interval->reads_part)
        draw_interval(source);
    source->waits_for_leaving = settings->interval && !settings->backlog;
    source->next = settings->interval ? after_working(source, settings->start, 0)
                                      : next_listed(source, settings->start);
    actor_wake_at(actor, source->next);
}

static void collect(const Actor *actor, Time since, Time now, ActorFigures *figures)
{
    const Source *source = (const Source *)actor;
    const Time blocked =
        source->blocked + (departures_are_empty(&source->out) ? 0 : now - source->blocked_since);
    figures->extra[0] = now > since ? (double)blocked / (double)(now - since) : 0;
    figures->extra[1] = time_seconds(blocked);
}

static void reset(Actor *actor, Time now)
{
    ((Source *)actor)->blocked = 0;
    ((Source *)actor)->blocked_since = now;
}

static void waits(const Actor *actor, GArray *list)
{
    outlet_waits(&((const Source *)actor)->out.outlet, actor, list);
}

static void stop(Actor *actor)
{
    outlet_stop(&((Source *)actor)->out.outlet);
}

const ActorType source_type = {
    .name = "source",
    .help = "Makes parts: at intervals, at a rate, at listed times, from an order list, or one for "
            "each part that reaches its control port.",
    .traits = TRAIT_SENDS | TRAIT_HOLDS | TRAIT_CONTROL,
    .keys = source_keys,
    .settings_size = sizeof(SourceSettings),
    .statistics = {{"blocked", "The share of the time in which a part found no room.",
                    STATISTIC_SHARE},
                   {"blocked_time", "How long that was in all.", STATISTIC_SECONDS}},
    .wire = source_wire,
    .verify = source_verify,
    .state_size = sizeof(Source),
    .start = start,
    .handle = handle,
    .collect = collect,
    .reset = reset,
    .waits = waits,
    .stop = stop,
};
