/* Letters: events to and from other kernels, and those stamped ahead of the present round. */
#include "kernel/internal.h"
#include "kernel/outlet.h"

typedef struct Posted {
    Letter letter;
    int64_t arrival;
    struct Posted *next; /* while it is spare */
} Posted;

static bool posted_before(const void *a, const void *b)
{
    const Posted *left = a;
    const Posted *right = b;
    if (stamp_equal(left->letter.stamp, right->letter.stamp))
        return left->arrival < right->arrival;
    return stamp_before(left->letter.stamp, right->letter.stamp);
}

void post_start(Kernel *kernel)
{
    kernel->inbox.before = posted_before;
    kernel->next_letter = STAMP_NEVER;
}

void post_stop(Kernel *kernel)
{
    for (uint32_t i = 0; i < ranking_count(&kernel->inbox); i++)
        g_free(ranking_at(&kernel->inbox, i)->item);
    for (Posted *spare; (spare = kernel->spare_posted); g_free(spare))
        kernel->spare_posted = spare->next;
    ranking_free(&kernel->inbox);
    ranking_free(&kernel->shadows);
}

static void put_in_inbox(Kernel *kernel, const Letter *letter)
{
    Posted *posted = kernel->spare_posted ? kernel->spare_posted : g_new0(Posted, 1);
    kernel->spare_posted = posted->next;
    *posted = (Posted){*letter, kernel->letters_taken++, NULL};
    kernel->next_letter = stamp_min(kernel->next_letter, letter->stamp);
    ranking_push(&kernel->inbox, letter->stamp.time, 0, posted);
}

bool kernel_deliver(Kernel *kernel, const Letter *letter)
{
    if (!kernel_owns(kernel, letter->to) || letter->stamp.move == 0 ||
        !stamp_before(kernel->now, letter->stamp))
        return false;
    put_in_inbox(kernel, letter);
    return true;
}

bool kernel_report(Kernel *kernel, const Report *report)
{
    if (kernel->begun && report->time <= kernel->now.time)
        return false;
    const Letter letter = {.stamp = stamp_answer(stamp_at(report->time), 0),
                           .to = report->actor,
                           .from = report->actor,
                           .kind = EVENT_REPORT,
                           .port = (uint16_t)report->kind,
                           .payload.count = report->part_number,
                           .entry = report->machine,
                           .time = report->part_source};
    return kernel_deliver(kernel, &letter);
}

static Stamp first_in_inbox(const Kernel *kernel)
{
    if (ranking_count(&kernel->inbox) == 0)
        return STAMP_NEVER;
    return ((const Posted *)ranking_first(&kernel->inbox)->item)->letter.stamp;
}

void post_take(Kernel *kernel)
{
    while (stamp_equal(kernel->next_letter, kernel->now)) {
        Posted *posted = ranking_pop(&kernel->inbox);
        const Letter *letter = &posted->letter;
        *kernel_add_move(kernel) = (Event){.to = kernel->actors[letter->to],
                                           .from = kernel_actor(kernel, letter->from),
                                           .payload = letter->payload,
                                           .time = letter->time,
                                           .entry = letter->entry,
                                           .port = letter->port,
                                           .kind = letter->kind,
                                           .flags = letter->flags};
        kernel->has_signals |= letter->kind == EVENT_SIGNAL;
        posted->next = kernel->spare_posted;
        kernel->spare_posted = posted;
        kernel->next_letter = first_in_inbox(kernel);
    }
}

void post_event(Kernel *kernel, const Event *event, Stamp stamp)
{
    Letter letter = {.stamp = stamp,
                     .to = event->to->id,
                     .from = event->from->id,
                     .payload = event->payload,
                     .time = event->time,
                     .entry = event->entry,
                     .port = event->port,
                     .kind = event->kind,
                     .flags = event->flags};
    if (kernel_owns(kernel, letter.to)) {
        put_in_inbox(kernel, &letter);
        return;
    }
    const Placement *placement = kernel->options.placement;
    const uint32_t worker = placement->worker_of[letter.to];
    const Time promised = event->kind == EVENT_ASSIGN_PART ? event->time : 0;
    letter.effect = stamp_answer(stamp, MAX(promised, placement->lookahead[worker]));
    g_array_append_val(kernel->output.letters, letter);
    if (placement->tier[worker] != placement->tier[kernel->options.worker])
        return;
    kernel->grant.limit = stamp_min(kernel->grant.limit, letter.effect);
    kernel->careful_from = MIN(kernel->careful_from, letter.effect.time);
    if (letter.effect.time == kernel->now.time)
        kernel_interrupt(kernel);
}

void post_handle(Actor *stand_in, const Event *event)
{
    Kernel *kernel = stand_in->kernel;
    kernel->events_posted++; /* it counts where it arrives */
    post_event(kernel, event, kernel->now);
}

void post_moves(Kernel *kernel)
{
    Event *kept = kernel->moves.first;
    for (const Event *event = kept; event != kernel->moves.end; event++) {
        if (event->to->handle == post_handle)
            post_event(kernel, event, stamp_answer(kernel->now, 0));
        else
            *kept++ = *event;
    }
    kernel->moves.end = kept;
}

void post_forget_shadows(Kernel *kernel, Time time)
{
    while (ranking_count(&kernel->shadows) > 0 && ranking_first(&kernel->shadows)->key <= time)
        part_free(kernel, ranking_pop(&kernel->shadows));
}

bool outlet_send_ahead(Outlet *outlet, Actor *actor, Part *part, Time time)
{
    Kernel *kernel = actor->kernel;
    const Link *link = &outlet->first;
    if (outlet->count == 0 || kernel_owns(kernel, link->receiver->id) || time <= kernel->now.time)
        return false;
    /* If the run ends before the part leaves, the last collection must find it here. */
    if (kernel->model->run.group_by || kernel->options.outcomes || part->holding_count > 0 ||
        part->members) {
        post_forget_shadows(kernel, kernel->now.time);
        ranking_push(&kernel->shadows, time, kernel->letters_taken++, part_clone(kernel, part));
    }
    const Event event = {
        .to = link->receiver, .from = actor, .payload.part = part, .kind = link->kind};
    post_event(kernel, &event, stamp_answer(stamp_at(time), 0));
    return true;
}
