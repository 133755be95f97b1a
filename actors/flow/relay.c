#include "flow/relay.h"

#include "flow/callers.h"
#include "flow/complaint.h"
#include "flow/fan.h"

/* An acceptance and the sender's next offer take a round each; the third ends the gathering. */
enum { ROUNDS_TO_GATHER = 1, ROUNDS_TO_OFFER_AGAIN = 3 };
/* An invited sender may need step 3 to answer. It may also never answer, if its part is with a
 * relay that in turn awaits one of our offers. So the wait ends after this many passes of step 3.
 */
enum { PASSES_TO_ANSWER = 4 };

static void pause_for(Relay *relay, uint32_t rounds)
{
    if (relay->pause == 0)
        actor_send(&relay->actor, &relay->actor, EVENT_GO_ON);
    relay->pause = MAX(relay->pause, rounds);
}

static bool way_may_have_room(const Way *way)
{
    return outlet_may_have_room(&way->outlet, way->from, way->end);
}

static bool line_is_empty(const Line *line)
{
    return ranking_count(&line->offers) == 0 && ranking_count(&line->waiters) == 0;
}

static void accept(Relay *relay, Way *way, Caller *caller)
{
    const Time now = actor_now(&relay->actor);
    sender_accept(&relay->actor, caller->sender);
    caller->turns = caller->last_passed == now ? caller->turns + 1 : 1;
    caller->last_passed = now;
    caller->was_refused = false;
    stay_pass(&relay->actor);
    if (relay->policy.passed)
        relay->policy.passed(relay);
    /* This input may have more parts that have waited, and those go before the later inputs. */
    if (relay->policy.ranked && relay->invited_at == now && !line_is_empty(way->line) &&
        way_may_have_room(way))
        pause_for(relay, ROUNDS_TO_OFFER_AGAIN);
}

static Caller *take_back(Way *way)
{
    Caller *caller = g_steal_pointer(&way->passing);
    caller->part = outlet_take_back(&way->outlet);
    return caller;
}

static void follow(Relay *relay, Way *way, OutletNews news)
{
    if (news == OUTLET_LEFT) {
        accept(relay, way, g_steal_pointer(&way->passing));
    } else if (news == OUTLET_NO_ROOM) {
        Caller *caller = take_back(way);
        caller_refuse(relay, way, caller, !way->outdated && way_may_have_room(way));
    }
}

static void try_first_offer(Relay *relay, Way *way)
{
    Caller *caller = ranking_pop(&way->line->offers);
    Part *part = g_steal_pointer(&caller->part);
    way->passing = caller;
    way->outdated = false;
    if (relay->policy.trying)
        relay->policy.trying(relay, part);
    way->outlet.retries = caller->was_refused;
    follow(relay, way,
           outlet_try(&way->outlet, &relay->actor, part, caller->since, way->from, way->end));
}

static void invite_first_waiter(Relay *relay, Way *way)
{
    Caller *caller = ranking_pop(&way->line->waiters);
    caller->owed = OWED_NOTHING;
    sender_invite(&relay->actor, caller->sender);
    relay->invited_at = actor_now(&relay->actor);
    if (caller->part)
        return;
    way->awaited = caller;
    way->passes_awaited = 0;
    g_ptr_array_add(relay->awaiting, way);
    actor_defer(&relay->actor, EVENT_FALL_BACK);
}

/* A control has come while the part was on its way down the list. */
static void withdraw_outdated(Relay *relay, Way *way)
{
    Caller *caller = take_back(way);
    if (way->line == &relay->lines[caller->line])
        caller_line_up(relay, caller);
    else
        caller_refuse(relay, way, caller, false);
}

static void rest(Relay *relay, Way *way)
{
    way_refuse_offers(relay, way);
    if (way->outlet.invitations > 0)
        outlet_pass(&way->outlet, &relay->actor);
    if (way->outlet.owes_notice && (!way->line || line_is_empty(way->line)) && way->aside->len == 0)
        outlet_give_notice(&way->outlet, &relay->actor);
}

static void advance(Relay *relay, Way *way, bool may_choose)
{
    if (way->outdated && way->outlet.state == OUTLET_HOLDING)
        withdraw_outdated(relay, way);
    while (!way->passing && !way->awaited && relay->pause == 0) {
        Line *line = way->line;
        const Ranked *waiter = line ? line_first_waiter(relay, line) : NULL;
        if (!line || line_is_empty(line) || !way_may_have_room(way)) {
            rest(relay, way);
            return;
        }
        if (waiter && (ranking_count(&line->offers) == 0 ||
                       ranking_before(&line->offers, waiter, ranking_first(&line->offers)))) {
            invite_first_waiter(relay, way);
        } else if (may_choose || !relay->policy.chooses) {
            may_choose = false;
            try_first_offer(relay, way);
        } else {
            actor_defer(&relay->actor, EVENT_CHOOSE);
            return;
        }
    }
    /* The awaited sender may itself be waiting for one of the other places. */
    if (way->awaited && way->outlet.invitations > 0 && line_is_empty(way->line) &&
        way->aside->len == 0)
        outlet_pass_all_but_one(&way->outlet, &relay->actor, way->from, way->end);
}

/* Ends the wait for one sender or, with NULL, counts a pass of step 3. Going on may begin new
 * waits.
 */
static void stop_awaiting(Relay *relay, const Actor *sender)
{
    for (guint i = relay->awaiting->len; i-- > 0;) {
        Way *way = g_ptr_array_index(relay->awaiting, i);
        if (sender && way->awaited->sender.actor != sender)
            continue;
        if (!sender && ++way->passes_awaited < PASSES_TO_ANSWER) {
            actor_defer(&relay->actor, EVENT_FALL_BACK);
            continue;
        }
        g_ptr_array_remove_index(relay->awaiting, i);
        way->awaited = NULL;
        advance(relay, way, false);
    }
}

static void take_offer(Relay *relay, const Event *offer)
{
    const RelayPolicy *policy = &relay->policy;
    Part *part = offer->payload.part;
    const uint32_t line = policy->line_of ? policy->line_of(relay, offer->from->id, part) : 0;
    Way *way = &relay->ways[policy->way_per_line ? line : 0];
    Caller *caller = caller_find(relay, sender_of(offer), line);
    caller->part = part;
    caller->since = offer->time;
    if (way->line != &relay->lines[line]) {
        caller_refuse(relay, way, caller, false);
        return;
    }
    caller_line_up(relay, caller);
    if (policy->ranked && caller->input > 0 && way->awaited != caller && way_may_have_room(way))
        pause_for(relay, ROUNDS_TO_GATHER);
    stop_awaiting(relay, offer->from);
    advance(relay, way, false);
}

/* It comes only after a refusal of every part, so the line does not depend on a part. */
static void take_notice(Relay *relay, const Event *notice)
{
    const RelayPolicy *policy = &relay->policy;
    const uint32_t line = policy->line_of ? policy->line_of(relay, notice->from->id, NULL) : 0;
    caller_find(relay, sender_of(notice), line)->gave_notice = true;
}

static void take_answer(Relay *relay, const Event *answer)
{
    Way *way = &relay->ways[relay->policy.way_per_line ? port_of(relay->ports, answer) : 0];
    if (answer->kind == EVENT_INVITE || answer->kind == EVENT_ROOM)
        way_recall_aside(relay, way);
    follow(relay, way, outlet_handle(&way->outlet, &relay->actor, answer));
    advance(relay, way, false);
}

void relay_handle(Actor *actor, const Event *event)
{
    Relay *relay = (Relay *)actor;
    switch (event->kind) {
    case EVENT_OFFER:
        take_offer(relay, event);
        return;
    case EVENT_PASS:
        if (event->flags & PASS_AS_NOTICE) {
            take_notice(relay, event);
            break;
        }
        stop_awaiting(relay, event->from);
        return;
    case EVENT_CONTROL:
        relay->policy.control(relay, event->payload.part);
        part_consume(actor, event->payload.part, event->from->id);
        break;
    case EVENT_GO_ON:
        if (--relay->pause > 0)
            actor_send(actor, actor, EVENT_GO_ON);
        break;
    case EVENT_FALL_BACK:
        if (relay->awaiting->len > 0) {
            stop_awaiting(relay, NULL);
            return;
        }
        follow(relay, relay->ways, outlet_handle(&relay->ways->outlet, actor, event));
        break;
    case EVENT_CHOOSE:
        break;
    default:
        if (event_is_answer(event))
            take_answer(relay, event);
        return;
    }
    advance(relay, relay->ways, event->kind == EVENT_CHOOSE);
}

static void note_change(Relay *relay, Way *way)
{
    way->changed = actor_now(&relay->actor);
    way->outdated = true;
    way_recall_aside(relay, way);
}

void relay_open_line(Relay *relay, uint32_t line)
{
    Way *way = relay->ways;
    Line *opened = line == NO_LINE ? NULL : &relay->lines[line];
    if (opened == way->line)
        return;
    way_refuse_offers(relay, way);
    way->line = opened;
    way->awaited = NULL;
    g_ptr_array_set_size(relay->awaiting, 0);
    note_change(relay, way);
}

void relay_open_output(Relay *relay, uint32_t output)
{
    Way *way = relay->ways;
    if (way->from == output && way->end == output + 1)
        return;
    way->from = output;
    way->end = output + 1;
    note_change(relay, way);
}

uint32_t relay_read_port(Relay *relay, const Part *part, Symbol attribute, uint32_t count)
{
    const Datum port = part_attribute(part, attribute);
    if (port.number >= 1 && port.number <= count && port.number == floor(port.number))
        return (uint32_t)port.number - 1;
    g_autofree char *wanted = g_strdup_printf("a whole number from 1 to %u", count);
    fail_on_attribute(&relay->actor, part, attribute, wanted);
    return 0;
}

static bool line_has_waiters(const Line *line)
{
    return line && ranking_count(&line->waiters) > 0;
}

/* Whether its receivers hold somebody up. If they are full, that goes for closed lines too. */
static bool way_is_blocked(const Relay *relay, const Way *way)
{
    bool blocked = way->aside->len > 0 || line_has_waiters(way->line);
    if (relay->way_count == 1 && !way_may_have_room(way))
        for (uint32_t i = 0; i < relay->policy.line_count; i++)
            blocked |= line_has_waiters(&relay->lines[i]);
    return blocked;
}

bool relay_waits_for_room(const Relay *relay, GArray *waits)
{
    const Actor *actor = &relay->actor;
    const guint before = waits->len;
    for (uint32_t i = 0; i < relay->way_count; i++) {
        const Way *way = &relay->ways[i];
        const uint32_t end = way_is_blocked(relay, way) ? way->end : 0;
        for (uint32_t entry = way->from; entry < end; entry++)
            waits_add(waits, actor->id, actor->group->to.ids[i + entry], way->changed);
    }
    return waits->len > before;
}

void relay_waits_for_control(const Relay *relay, GArray *waits)
{
    const ActorId id = relay->actor.id;
    if (relay->policy.control)
        waits_add_kind(waits, WAIT_FOR_CONTROL, id, id, relay->ways->changed);
}

void relay_start(Relay *relay, const RelayPolicy *policy)
{
    Actor *actor = &relay->actor;
    relay->policy = *policy;
    relay->policy.line_count = MAX(policy->line_count, 1);
    relay->lines = g_new0(Line, relay->policy.line_count);
    relay->way_count = policy->way_per_line ? relay->policy.line_count : 1;
    relay->ways = g_new0(Way, relay->way_count);
    relay->invited_at = TIME_NEVER;
    relay->callers = callers_new();
    relay->ports = g_hash_table_new(NULL, NULL);
    relay->awaiting = g_ptr_array_new();
    for (uint32_t i = 0; i < relay->way_count; i++) {
        Way *way = &relay->ways[i];
        if (policy->way_per_line)
            port_start(relay->ports, &way->outlet, actor, &actor->group->to, i, i);
        else
            outlet_start(&way->outlet, actor, &actor->group->to, 0);
        way->line = &relay->lines[i];
        way->end = way->outlet.count;
        way->aside = g_ptr_array_new();
    }
}

void relay_stop(Actor *actor)
{
    Relay *relay = (Relay *)actor;
    for (uint32_t i = 0; i < relay->way_count; i++) {
        outlet_stop(&relay->ways[i].outlet);
        g_ptr_array_unref(relay->ways[i].aside);
    }
    for (uint32_t i = 0; i < relay->policy.line_count; i++) {
        ranking_free(&relay->lines[i].offers);
        ranking_free(&relay->lines[i].waiters);
    }
    g_free(relay->ways);
    g_free(relay->lines);
    g_hash_table_destroy(relay->callers);
    g_hash_table_destroy(relay->ports);
    g_ptr_array_unref(relay->awaiting);
}
