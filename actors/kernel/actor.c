#include "kernel/internal.h"
#include "kernel/random.h"

Actor *actor_peer(Actor *actor, ActorId id)
{
    return kernel_actor(actor->kernel, id);
}

uint64_t actor_stream(const Actor *actor, const char *key)
{
    const uint64_t own = random_branch_text(actor->kernel->root_stream, actor_info(actor)->name);
    return random_branch(own, random_branch_text(0, key));
}

OUT_OF_LINE void actor_wake_at(Actor *actor, Time time)
{
    Kernel *kernel = actor->kernel;
    /* The calendar has room for sums of a few durations, and the run fails at the first of them. */
    if (time != TIME_NEVER)
        time = MIN(time, 2 * TIME_LIMIT);
    if (actor->timer.place) {
        if (actor->timer.time == time)
            return;
        calendar_remove(&kernel->calendar, &actor->timer);
        kernel->reasons_to_live -= actor->timer_counts;
    }
    if (time == TIME_NEVER)
        return;
    if (kernel->begun && time <= kernel->now.time) {
        actor_send(actor, actor, EVENT_WAKE);
    } else if (kernel->begun && actor->runs_ahead &&
               time <= MIN(kernel->grant.horizon, TIME_LIMIT)) {
        actor->timer.time = time;
        g_ptr_array_add(kernel->ahead, actor);
        kernel_interrupt(kernel);
    } else {
        kernel->reasons_to_live += actor->timer_counts;
        calendar_add(&kernel->calendar, &actor->timer, time);
    }
}

void actor_run_in_background(Actor *actor)
{
    if (actor->timer.place)
        actor->kernel->reasons_to_live -= actor->timer_counts;
    actor->timer_counts = 0;
}

void actor_keep_alive(Actor *actor, bool alive)
{
    actor->kernel->reasons_to_live += (int)alive - (int)actor->keeps_alive;
    actor->keeps_alive = alive;
}

void actor_may_run_ahead(Actor *actor, const Actor *partner)
{
    actor->runs_ahead = !kernel_owns(actor->kernel, partner->id);
}

void actor_fail(Actor *actor, FaultKind kind, const char *format, ...)
{
    Kernel *kernel = actor->kernel;
    Fault *fault = &kernel->fault;
    if (fault->kind != FAULT_NONE && !stamp_before(kernel->now, fault->stamp) &&
        !(stamp_equal(kernel->now, fault->stamp) && actor->id < fault->actor))
        return;
    g_free(fault->text);
    va_list arguments;
    va_start(arguments, format);
    *fault = (Fault){kind, kernel->now, actor->id, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    kernel_interrupt(kernel);
}

OUT_OF_LINE void actor_write_row(Actor *actor, TraceEvent event, const Part *part, ActorId peer)
{
    GArray *rows = actor->kernel->output.rows;
    /* Filled in place: a copy would read the row back before its stores have settled. */
    g_array_set_size(rows, rows->len + 1);
    g_array_index(rows, TraceRow, rows->len - 1) =
        (TraceRow){.stamp = actor->kernel->now,
                   .part_number = part ? part->number : 0,
                   .part_source = part ? part->source : 0,
                   .actor = actor->id,
                   .peer = peer,
                   .event = event};
}

void actor_command(Actor *actor, Command command)
{
    command.stamp = actor->kernel->now;
    command.actor = actor->id;
    g_array_append_val(actor->kernel->output.commands, command);
}
