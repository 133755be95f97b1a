/* What the kernel's own files share. */
#ifndef TAKT_INTERNAL_H
#define TAKT_INTERNAL_H

#include "kernel/actor.h"

static inline bool kernel_owns(const Kernel *kernel, ActorId id)
{
    const Placement *placement = kernel->options.placement;
    return !placement || placement->worker_of[id] == kernel->options.worker;
}

Actor *kernel_actor(Kernel *kernel, ActorId id);

/* order.c: puts the events of one round into the order that no placement changes. */
void order_round(Kernel *kernel, Event *events, size_t count);
/* Sorts the rows and commands of each round by actor, from these places on. */
void order_records(KernelOutput *output, guint first_row, guint first_command);

/* post.c: letters, in and out. */
void post_start(Kernel *kernel);
void post_stop(Kernel *kernel);
/* The handler of stand-ins. */
void post_handle(Actor *stand_in, const Event *event);
/* Sends an event with this stamp, to the inbox or to another kernel. */
void post_event(Kernel *kernel, const Event *event, Stamp stamp);
/* Posts those of the pending moves that are for stand-ins. */
void post_moves(Kernel *kernel);
/* Adds the letters of the present stamp to the pending moves. */
void post_take(Kernel *kernel);
/* Frees the copies of parts that have left by then. */
void post_forget_shadows(Kernel *kernel, Time time);

/* part.c */
Part *part_clone(Kernel *kernel, const Part *part);
void parts_stop(Kernel *kernel);
/* Visits each part that an actor here holds, but not its members. */
void parts_visit(Kernel *kernel, void (*visit)(Kernel *kernel, const Part *part, void *context),
                 void *context);

/* collect.c */
Actor *kernel_fullest_actor(const Kernel *kernel);
PartFigures *kernel_part_group(Kernel *kernel, const Part *part);
void kernel_write_outcome(Kernel *kernel, const Part *part, Time ended, bool dropped);

/* figures.c */
void part_figures_cover(PartFigures *parts, uint32_t bucket);
void part_figures_free(gpointer parts);

#endif
