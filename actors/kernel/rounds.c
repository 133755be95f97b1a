/* The event loop. A round is all the events of one stamp.
 *
 * Events of one round at different actors cannot affect each other, so their order is free. Most
 * rounds lie well inside the grant and have no letter, and run without a look at either. */
#include "kernel/internal.h"

static const Event wake_event = {.kind = EVENT_WAKE};
static const Event step_events[STEPS] = {
    {.kind = EVENT_CHOOSE}, {.kind = EVENT_FALL_BACK}, {.kind = EVENT_BLOCKED}};

HOT_INLINE void deliver(Kernel *kernel, Actor *actor, const Event *event)
{
    kernel->running = actor;
    actor->handle(actor, event);
}

/* Each of the three returns how many events it has delivered. */
HOT_INLINE size_t run_moves(Kernel *kernel, bool has_signals)
{
    Event *event = kernel->moves.first;
    const Event *end = kernel->moves.first = kernel->moves.end;
    const size_t count = (size_t)(end - event);
    if (has_signals || (count > 1 && (count > 2 || event[0].to == event[1].to)))
        order_round(kernel, event, count);
    do
        deliver(kernel, event->to, event);
    while (++event != end);
    return count;
}

/* No move is pending, so their memory can be used from its start. */
HOT_INLINE void rewind_moves(Kernel *kernel)
{
    kernel->moves.first = kernel->moves.end = kernel->moves.memory;
}

HOT_INLINE size_t run_step(Kernel *kernel, int step)
{
    Actor *next = kernel->steps[step];
    kernel->steps[step] = NULL;
    size_t count = 0;
    for (Actor *actor = NULL; actor != next; count++) {
        actor = next;
        next = actor->next_in_step[step];
        actor->next_in_step[step] = NULL;
        deliver(kernel, actor, &step_events[step]);
    }
    return count;
}

HOT_INLINE void prefetch_next_actor(const Calendar *calendar)
{
    const Timer *timer = calendar_first_slot(calendar)->first;
    if (timer == &calendar->end)
        return;
    actor_prefetch(timer);
    PREFETCH(((const Actor *)timer)->at_hand);
    PREFETCH_AFTER(((const Actor *)timer)->at_hand, CACHE_LINE);
}

HOT_INLINE size_t run_timers(Kernel *kernel)
{
    Timer *timer = calendar_take(&kernel->calendar);
    if (kernel->is_large)
        prefetch_next_actor(&kernel->calendar);
    size_t count = 0;
    for (Timer *next; timer; timer = next, count++) {
        Actor *actor = (Actor *)timer;
        next = timer->next;
        timer->place = NULL;
        kernel->reasons_to_live -= actor->timer_counts;
        deliver(kernel, actor, &wake_event);
    }
    return count;
}

HOT_INLINE bool has_moves(const Kernel *kernel)
{
    return kernel->moves.end != kernel->moves.first;
}

/* The first step that somebody has asked for, or STEPS. */
HOT_INLINE int pending_step(const Kernel *kernel)
{
    int step = 0;
    while (step < STEPS && !kernel->steps[step])
        step++;
    return step;
}

HOT_INLINE Stamp stamp_of_step(Stamp now, int step)
{
    switch (step + EVENT_CHOOSE) {
    case EVENT_CHOOSE:
        return (Stamp){now.time, now.blocked, now.fall_back, now.choice + 1, 0};
    case EVENT_FALL_BACK:
        return (Stamp){now.time, now.blocked, now.fall_back + 1, 0, 0};
    default:
        return (Stamp){now.time, now.blocked + 1, 0, 0, 0};
    }
}

static OUT_OF_LINE void run_freely(Kernel *kernel)
{
    uint64_t events = kernel->events;
    while (events < kernel->look_up_at) {
        if (has_moves(kernel)) {
            kernel->now.move++;
            events += run_moves(kernel, false);
        } else if (kernel->steps[0]) {
            kernel->now.choice++;
            kernel->now.move = 0;
            events += run_step(kernel, 0);
        } else if (UNLIKELY(kernel->steps[1] || kernel->steps[2])) {
            rewind_moves(kernel);
            kernel->now = stamp_of_step(kernel->now, pending_step(kernel));
            events += run_step(kernel, pending_step(kernel));
        } else {
            const Time next = calendar_next(&kernel->calendar);
            if (UNLIKELY(next >= kernel->careful_from ||
                         (kernel->reasons_to_live == 0 && next > kernel->grant.alive_until)))
                break;
            rewind_moves(kernel);
            kernel->now.time = next;
            kernel->now.blocked = kernel->now.fall_back = kernel->now.choice = kernel->now.move = 0;
            events += run_timers(kernel);
        }
    }
    kernel->events = events;
}

static Stamp next_own_stamp(const Kernel *kernel)
{
    if (has_moves(kernel))
        return stamp_answer(kernel->now, 0);
    const int step = pending_step(kernel);
    return step < STEPS ? stamp_of_step(kernel->now, step)
                        : stamp_at(calendar_next(&kernel->calendar));
}

Stamp kernel_next(const Kernel *kernel)
{
    return stamp_min(next_own_stamp(kernel), kernel->next_letter);
}

static void run_round(Kernel *kernel, Stamp stamp)
{
    kernel->now = stamp;
    kernel->begun = true;
    if (!has_moves(kernel))
        rewind_moves(kernel);
    if (stamp.move > 0) {
        post_take(kernel);
        kernel->events += run_moves(kernel, kernel->has_signals);
    } else if (pending_step(kernel) < STEPS) {
        kernel->events += run_step(kernel, pending_step(kernel));
    } else {
        kernel->events += run_timers(kernel);
    }
}

/* Wakes an actor at its time, ahead of the others, and posts what it sends. */
static void run_ahead(Kernel *kernel, Actor *actor)
{
    const Stamp now = kernel->now;
    const ptrdiff_t pending = kernel->moves.end - kernel->moves.first;
    kernel->now = stamp_at(actor->timer.time);
    kernel->clock_ahead = MAX(kernel->clock_ahead, actor->timer.time);
    kernel->events++;
    deliver(kernel, actor, &wake_event);
    for (const Event *event = kernel->moves.first + pending; event != kernel->moves.end; event++)
        post_event(kernel, event, stamp_answer(kernel->now, 0));
    kernel->moves.end = kernel->moves.first + pending;
    kernel->now = now;
}

static OUT_OF_LINE void run_all_ahead(Kernel *kernel)
{
    for (guint i = 0; i < kernel->ahead->len; i++)
        run_ahead(kernel, kernel->ahead->pdata[i]);
    g_ptr_array_set_size(kernel->ahead, 0);
}

static SELDOM void fail_at_end_of_clock(Kernel *kernel, Stamp stamp)
{
    const Stamp now = kernel->now;
    kernel->now = stamp;
    const ActorList own = kernel_actors(kernel);
    Actor *late = kernel->actors[own.ids[0]];
    for (uint32_t i = own.count; i-- > 0;) {
        Actor *actor = kernel->actors[own.ids[i]];
        late = actor->timer.place && actor->timer.time == stamp.time ? actor : late;
    }
    actor_fail(late, FAULT_LIMIT, "the clock ends after 10,000 years; set an earlier until");
    kernel->now = now;
}

/* Loops of parts are caught long before this. It is for any other kind, and keeps stamps in range.
 */
static bool has_too_many_rounds(Stamp stamp)
{
    enum { ROUND_BITS = 28 };
    return (stamp.blocked | stamp.fall_back | stamp.choice | stamp.move) >> ROUND_BITS != 0;
}

static INLINE_ALL KernelStop run_to_limit(Kernel *kernel, uint64_t pause_at)
{
    const Grant *grant = &kernel->grant;
    for (;;) {
        if (kernel->ahead->len > 0)
            run_all_ahead(kernel);
        if (kernel->outgrown->len > 0)
            g_ptr_array_set_size(kernel->outgrown, 0);
        /* An actor that ran ahead may have failed at a stamp that the others have yet to reach. */
        const Stamp next = kernel_next(kernel);
        if (kernel->fault.kind != FAULT_NONE &&
            (!kernel->begun || stamp_before(kernel->fault.stamp, next)))
            return KERNEL_FAILED;
        if (next.time > grant->alive_until && !kernel_alive(kernel))
            return KERNEL_IDLE;
        if (!stamp_before(next, grant->limit))
            return KERNEL_AT_LIMIT;
        if (kernel->events >= pause_at)
            return KERNEL_PAUSED;
        if (next.time > TIME_LIMIT) {
            fail_at_end_of_clock(kernel, next);
            return KERNEL_FAILED;
        }
        kernel->look_up_at = kernel->fault.kind == FAULT_NONE ? pause_at : 0;
        kernel->careful_from = 0;
        run_round(kernel, next);
        if (has_too_many_rounds(next) && kernel->running &&
            kernel_owns(kernel, kernel->running->id))
            actor_fail(kernel->running, FAULT_STANDSTILL,
                       "its events go round in a circle that takes no time");
        kernel->careful_from = MIN(MIN(grant->limit.time, kernel->next_letter.time), TIME_LIMIT);
        if (kernel->now.time < kernel->careful_from)
            run_freely(kernel);
    }
}

KernelStop kernel_run(Kernel *kernel, const Grant *grant)
{
    kernel->grant = *grant;
    if (grant->horizon != TIME_NEVER)
        kernel->grant.limit = stamp_min(grant->limit, stamp_at(grant->horizon + 1));
    const guint first_row = kernel->output.rows->len;
    const guint first_command = kernel->output.commands->len;
    const KernelStop stop =
        run_to_limit(kernel, kernel->events + MIN(grant->budget, UINT64_MAX - kernel->events));
    kernel->running = NULL;
    if (kernel->options.placement)
        post_moves(kernel);
    order_records(&kernel->output, first_row, first_command);
    return stop;
}

Stamp kernel_promise(const Kernel *kernel)
{
    const Placement *placement = kernel->options.placement;
    return placement
               ? stamp_answer(kernel_next(kernel), placement->lookahead[kernel->options.worker])
               : STAMP_NEVER;
}

bool kernel_alive(const Kernel *kernel)
{
    return kernel->reasons_to_live > 0 || has_moves(kernel) || pending_step(kernel) < STEPS ||
           ranking_count(&kernel->inbox) > 0;
}

Time kernel_clock(const Kernel *kernel)
{
    return MAX(kernel->now.time, kernel->clock_ahead);
}
