/* Decides which workers run, and how far.
 *
 * A worker may run up to the least bound of the others that can reach it. Every bound is after its
 * own worker's next stamp, so the earliest worker can always run. */
#include "cluster/clock/coordinator_state.h"

/* Of wall time, in microseconds, for the clock to cover half a span. A longer span lets more actors
 * run ahead, and a shorter one stops the run sooner when it is asked to. */
enum { ROLL_VERY_FAST = 40000, ROLL_FAST = 100000, ROLL_SLOW = 300000 };
/* But a machine runs ahead only if the span covers its work, during which each of the others gets
 * about one call. So half a span should last for a few calls to each worker, within reason. */
enum { CALLS_PER_ROLL = 3, ROLL_TOO_SLOW = 2000000 };

/* Between two growths. A quiet stretch is thus over before it has made the span long, which would
 * let a source run far into the busy time that follows. */
enum { GROWTH_PAUSE = 2000 };

static int64_t pace_of_roll(const Coordinator *coordinator, int64_t effort)
{
    const int64_t took = effort - coordinator->rolled_at;
    const int64_t wanted = CALLS_PER_ROLL * (int64_t)coordinator->placement->worker_count;
    return took > ROLL_TOO_SLOW ? took : MIN(took, ROLL_FAST * coordinator->calls / wanted);
}

/* The horizon moves in steps, so that those who wait for it wake seldom, and do much. */
static void roll_horizon(Coordinator *coordinator, Time clock, int64_t effort)
{
    const int64_t took = pace_of_roll(coordinator, effort);
    Time span = coordinator->span;
    const Time covered = clock - (coordinator->horizon - span);
    if (took > ROLL_SLOW)
        span = CLAMP(covered, span / 64, span / 2);
    else if (covered < span / 2)
        return;
    else if (took < ROLL_FAST && effort >= coordinator->grows_from)
        span *= took < ROLL_VERY_FAST ? 4 : 2;
    if (span > coordinator->span)
        coordinator->grows_from = effort + GROWTH_PAUSE;
    coordinator->span = CLAMP(span, 2, TIME_LIMIT);
    coordinator->horizon = clock + coordinator->span;
    coordinator->rolled_at = effort;
    coordinator->calls = 0;
}

/* Calls a ready worker if the others leave it anything to do. */
static bool try_worker(Coordinator *coordinator, uint32_t worker, const Grant *of_tier)
{
    const uint32_t tier = coordinator->placement->tier[worker];
    Stamp limit = of_tier->limit;
    if (!coordinator->options.plan->loose[tier])
        limit =
            stamp_min(limit, stamp_heap_least_of_others(&coordinator->tiers[tier].bounds, worker));
    if (!stamp_before(coordinator_next_at(coordinator, worker), limit))
        return false;
    Call call = {.task = TASK_RUN, .grant = *of_tier};
    call.grant.limit = limit;
    coordinator_call(coordinator, worker, &call);
    coordinator->calls++;
    return true;
}

static void serve_tier(Coordinator *coordinator, Tier *tier, const Grant *grant)
{
    while (tier->ready.count > 0 &&
           try_worker(coordinator, stamp_heap_first(&tier->ready), grant)) {
    }
    /* The one with the least bound is not held by it, so it may run although an earlier one cannot.
     */
    const uint32_t holder = stamp_heap_first(&tier->bounds);
    if (coordinator->workers[holder].queue == &tier->ready)
        try_worker(coordinator, holder, grant);
}

/* The tiers below the one that is being served. */
typedef struct {
    Stamp bound;
    uint64_t records;
    bool busy;
} Upstream;

/* A tier follows those below it in strides, or a sink would wake for every part. */
static void follow(const Coordinator *coordinator, Tier *tier, const Upstream *upstream)
{
    if (upstream->busy && upstream->records - tier->records_seen < coordinator->batch / 2 &&
        upstream->bound.time - tier->open_to.time <= coordinator->span / 8)
        return;
    tier->open_to = upstream->bound;
    tier->records_seen = upstream->records;
}

static void serve_tiers(Coordinator *coordinator, Time target)
{
    const Stamp clock = coordinator_next(coordinator);
    while (!stamp_before(clock, stamp_heap_least(&coordinator->held)))
        coordinator_queue_up(coordinator, stamp_heap_first(&coordinator->held));
    while (stamp_heap_least(&coordinator->dormant).time <= coordinator->alive_until)
        coordinator_queue_up(coordinator, stamp_heap_first(&coordinator->dormant));

    const Time horizon = MIN(MIN(coordinator->horizon, target), coordinator->fault_limit.time);
    const Stamp end = stamp_min(stamp_at(horizon + 1), coordinator->fault_limit);
    Grant grant = {
        .horizon = horizon,
        .alive_until = coordinator->options.has_until ? horizon : coordinator->alive_until,
        .budget = coordinator->batch,
    };
    Upstream upstream = {.bound = STAMP_NEVER};
    for (uint32_t index = 0; index < coordinator->options.plan->tier_count; index++) {
        Tier *tier = &coordinator->tiers[index];
        follow(coordinator, tier, &upstream);
        grant.limit = stamp_min(tier->open_to, end);
        serve_tier(coordinator, tier, &grant);
        upstream.bound = stamp_min(upstream.bound, stamp_heap_least(&tier->bounds));
        upstream.records += tier->records;
        upstream.busy |= tier->owed > 0;
    }
}

Course coordinator_dispatch(Coordinator *coordinator, Time target, int64_t effort)
{
    if (!coordinator_has_started(coordinator))
        return COURSE_RUNNING;
    const Stamp next = coordinator_next(coordinator);
    const bool is_due = next.time <= target && stamp_before(next, coordinator->fault_limit);
    if (is_due) {
        roll_horizon(coordinator, next.time, effort);
        serve_tiers(coordinator, target);
    }
    if (coordinator_owed(coordinator) > 0)
        return COURSE_RUNNING;

    const bool has_future = coordinator->options.has_equipment || next.time != TIME_NEVER;
    const bool is_alive = coordinator->alive > 0 || coordinator->with_mail > 0;
    const bool goes_on = coordinator->options.has_until || (has_future && is_alive);
    if (is_due && goes_on) {
        /* The next event is in the background, and somebody else waits for what it may bring. */
        coordinator->alive_until = MAX(coordinator->alive_until, next.time);
        serve_tiers(coordinator, target);
        return COURSE_RUNNING;
    }
    if (coordinator->fault.kind != FAULT_NONE)
        return COURSE_FAULTED;
    return goes_on && target != TIME_NEVER ? COURSE_REACHED : COURSE_DRAINED;
}
