/* Makes and frees a kernel and its actors. */
#include "kernel/internal.h"
#include "kernel/memory.h"
#include "kernel/random.h"
#include "kernel/script.h"
#include "kernel/signal.h"

enum { FIRST_LIST_SIZE = 256, CACHE_SIZE = 256 * 1024 };

static size_t stream_count(const Group *group)
{
    return group->streams ? group->streams->len : 0;
}

/* Actors start on a cache line, so that what each event touches lies in as few as possible. */
static size_t actor_size(const Group *group)
{
    const size_t size = group->type->state_size + stream_count(group) * sizeof(uint64_t);
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static void set_trace(Kernel *kernel, unsigned trace)
{
    kernel->trace = trace;
    kernel->notes_every_end =
        (trace & TRACE_PARTS) || kernel->options.outcomes || kernel->model->run.group_by;
}

static void observe(Actor *actor)
{
    actor->minds_blocking =
        actor->group->on_blocked == ON_BLOCKED_DROP || (actor->kernel->trace & TRACE_PARTS);
    actor->observed = actor->kernel->trace || actor->group->set.count > 0 || actor->group->watched;
}

static void seed_streams(Actor *actor)
{
    const GPtrArray *values = actor->group->streams;
    if (!values)
        return;
    const uint64_t own = random_branch_text(actor->kernel->root_stream, actor_info(actor)->name);
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        if (value->form != VALUE_SEQUENCE && value->form != VALUE_SAMPLES_IN_TURN)
            actor->streams[i] = random_branch(own, value->stream_key);
    }
}

static void make_actors(Kernel *kernel)
{
    const Model *model = kernel->model;
    size_t size = 0;
    for (ActorId id = 0; id < model->actor_count; id++) {
        if (kernel_owns(kernel, id)) {
            g_array_append_val(kernel->own, id);
            size += actor_size(model->actors[id].group);
        }
    }
    kernel->is_large = size > CACHE_SIZE;
    char *state = kernel->states = table_alloc(size);
    const ActorList own = kernel_actors(kernel);
    for (uint32_t i = 0; i < own.count; i++) {
        const Group *group = model->actors[own.ids[i]].group;
        Actor *actor = kernel->actors[own.ids[i]] = (Actor *)state;
        *actor = (Actor){.handle = group->type->handle,
                         .kernel = kernel,
                         .id = own.ids[i],
                         .timer_counts = 1,
                         .streams = (uint64_t *)(state + group->type->state_size),
                         .group = group};
        observe(actor);
        seed_streams(actor);
        signals_start(actor);
        state += actor_size(group);
    }
}

Kernel *kernel_new(const Model *model, const KernelOptions *options)
{
    Kernel *kernel = g_new0(Kernel, 1);
    kernel->model = model;
    kernel->options = *options;
    kernel->max_parts = model->run.max_parts;
    set_trace(kernel, options->trace);
    kernel->ahead = g_ptr_array_new();
    kernel->outgrown = g_ptr_array_new_with_free_func(g_free);
    kernel->root_stream = random_branch(options->seed, options->replication);
    kernel->parts.label = DATUM_NONE;
    kernel->part_blocks = g_ptr_array_new_with_free_func(g_aligned_free);
    kernel->part_groups =
        g_hash_table_new_full(datum_hash, datum_hash_equal, NULL, part_figures_free);
    kernel->output = (KernelOutput){
        g_array_new(FALSE, FALSE, sizeof(Letter)), g_array_new(FALSE, FALSE, sizeof(TraceRow)),
        g_array_new(FALSE, FALSE, sizeof(Outcome)), g_array_new(FALSE, FALSE, sizeof(Command)),
        g_array_new(FALSE, FALSE, sizeof(FirstEnd))};
    kernel->actors = g_new0(Actor *, model->actor_count);
    kernel->own = g_array_new(FALSE, FALSE, sizeof(ActorId));
    kernel->stand_ins = g_ptr_array_new_with_free_func(g_free);
    kernel_grow_moves(kernel);
    calendar_start(&kernel->calendar);
    post_start(kernel);
    make_actors(kernel);
    const ActorList own = kernel_actors(kernel);
    for (uint32_t i = 0; i < own.count; i++) {
        kernel->running = kernel->actors[own.ids[i]];
        kernel->running->group->type->start(kernel->running);
    }
    return kernel;
}

void kernel_free(Kernel *kernel)
{
    if (!kernel)
        return;
    const ActorList own = kernel_actors(kernel);
    for (uint32_t i = 0; i < own.count; i++) {
        Actor *actor = kernel->actors[own.ids[i]];
        if (actor->group->type->stop)
            actor->group->type->stop(actor);
        if (actor->script)
            script_stop(actor);
        signals_stop(actor);
    }
    post_stop(kernel);
    parts_stop(kernel);
    g_free(kernel->moves.memory);
    g_ptr_array_unref(kernel->outgrown);
    g_ptr_array_unref(kernel->ahead);
    g_free(kernel->fault.text);
    g_free(kernel->parts.buckets);
    g_hash_table_unref(kernel->part_groups);
    g_array_unref(kernel->output.letters);
    g_array_unref(kernel->output.rows);
    g_array_unref(kernel->output.outcomes);
    g_array_unref(kernel->output.commands);
    g_array_unref(kernel->output.labels);
    g_array_unref(kernel->own);
    g_ptr_array_unref(kernel->stand_ins);
    g_free(kernel->actors);
    g_aligned_free(kernel->states);
    g_free(kernel);
}

Actor *kernel_actor(Kernel *kernel, ActorId id)
{
    if (!kernel->actors[id]) {
        Actor *stand_in = kernel->actors[id] = g_new(Actor, 1);
        *stand_in = (Actor){.handle = post_handle, .kernel = kernel, .id = id};
        g_ptr_array_add(kernel->stand_ins, stand_in);
    }
    return kernel->actors[id];
}

ActorList kernel_actors(const Kernel *kernel)
{
    return (ActorList){kernel->own->len, (const ActorId *)kernel->own->data, NULL};
}

void kernel_set_trace(Kernel *kernel, unsigned trace)
{
    if (kernel->trace == trace)
        return;
    set_trace(kernel, trace);
    const ActorList own = kernel_actors(kernel);
    for (uint32_t i = 0; i < own.count; i++)
        observe(kernel->actors[own.ids[i]]);
}

KernelOutput *kernel_output(Kernel *kernel)
{
    return &kernel->output;
}

const Fault *kernel_fault(const Kernel *kernel)
{
    return &kernel->fault;
}

uint64_t kernel_event_count(const Kernel *kernel)
{
    return kernel->events - kernel->events_posted;
}

ActorId kernel_position(const Kernel *kernel, Stamp *stamp)
{
    *stamp = kernel->now;
    return kernel->running ? kernel->running->id : ACTOR_NONE;
}

/* The round that is running stays where it is, and only the next one moves. */
void kernel_grow_moves(Kernel *kernel)
{
    const EventList old = kernel->moves;
    const size_t count = old.memory ? (size_t)(old.end - old.first) : 0;
    const size_t size = MAX(4 * count, FIRST_LIST_SIZE);
    Event *memory = g_new(Event, size);
    for (size_t i = 0; i < count; i++)
        memory[i] = old.first[i];
    kernel->moves = (EventList){memory, memory + count, memory + size, memory};
    g_ptr_array_add(kernel->outgrown, old.memory);
    kernel_interrupt(kernel);
}
