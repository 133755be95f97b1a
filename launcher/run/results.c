#include "run/results.h"

const char *const end_names[ENDS] = {"until", "drained", "deadlock", "interrupted"};

static double ratio(double amount, double whole)
{
    return whole > 0 ? amount / whole : NAN;
}

static double in_seconds(double microseconds)
{
    return microseconds / (double)TIME_SECOND;
}

static double percentile(const PartFigures *parts, double share)
{
    return part_figures_measured(parts) ? time_seconds(part_figures_percentile(parts, share)) : NAN;
}

static PartsResult parts_result(const PartFigures *parts, double span)
{
    const double measured = (double)part_figures_measured(parts);
    const double with_due = (double)parts->with_due;
    const double tardiness = (double)parts->tardiness;
    return (PartsResult){
        parts->label,
        {
            [PARTS_CREATED] = (double)(parts->finished + parts->dropped + parts->in_system),
            [PARTS_FINISHED] = (double)parts->finished,
            [PARTS_DROPPED] = (double)parts->dropped,
            [PARTS_IN_SYSTEM] = (double)parts->in_system,
            [PARTS_THROUGHPUT] = ratio(measured, span),
            [PARTS_FLOW_MEAN] = in_seconds(ratio((double)parts->flow_time, measured)),
            [PARTS_FLOW_P50] = percentile(parts, 0.5),
            [PARTS_FLOW_P90] = percentile(parts, 0.9),
            [PARTS_FLOW_P95] = percentile(parts, 0.95),
            [PARTS_FLOW_P99] = percentile(parts, 0.99),
            [PARTS_FLOW_MAX] = percentile(parts, 1),
            [PARTS_ON_TIME] = ratio(with_due - (double)parts->late, with_due),
            [PARTS_LATE] = (double)parts->late,
            [PARTS_TARDINESS_MEAN] = in_seconds(ratio(tardiness, with_due)),
            [PARTS_TARDINESS_MAX] = with_due > 0 ? time_seconds(parts->max_tardiness) : NAN,
            [PARTS_TARDINESS_TOTAL] = in_seconds(tardiness),
            [PARTS_LATENESS_MEAN] =
                in_seconds(ratio(tardiness - (double)parts->earliness, with_due)),
        },
    };
}

PartsResult parts_result_of_none(Datum label)
{
    return parts_result(&(PartFigures){.label = label}, 1);
}

static ActorResult actor_result(const ActorFigures *actor, Time span)
{
    ActorResult result = {{
        [ACTOR_ENTERED] = (double)actor->entered,
        [ACTOR_LEFT] = (double)actor->left,
        [ACTOR_DROPPED] = (double)actor->dropped,
        [ACTOR_CONTENT] = (double)actor->content,
        [ACTOR_MEAN_CONTENT] = ratio(actor->area, time_seconds(span)),
        [ACTOR_MAX_CONTENT] = (double)actor->max_content,
        [ACTOR_MEAN_STAY] = ratio(actor->stay, (double)actor->left),
    }};
    for (int i = 0; i < SHARES; i++)
        result.figures[ACTOR_SHARE + i] = ratio((double)actor->spent[i], (double)span);
    for (int i = 0; i < EXTRA_FIGURES; i++)
        result.figures[ACTOR_EXTRA + i] = actor->extra[i];
    return result;
}

Results *results_new(const Model *model)
{
    Results *results = g_new(Results, 1);
    *results = (Results){
        .model = model,
        .replications = 1,
        .warmup = -1,
        .groups = g_array_new(false, false, sizeof(PartsResult)),
        .actors = g_new0(ActorResult, model->actor_count),
        .deadlock = g_array_new(false, false, sizeof(ActorId)),
    };
    return results;
}

Results *results_from_figures(const Model *model, const Figures *figures)
{
    Results *results = results_new(model);
    const Time span = figures->time - figures->since;
    results->time = time_seconds(figures->time);
    results->parts = parts_result(&figures->parts, time_seconds(span));
    for (guint i = 0; figures->groups && i < figures->groups->len; i++) {
        const PartsResult group = parts_result(figures->groups->pdata[i], time_seconds(span));
        g_array_append_val(results->groups, group);
    }
    for (ActorId id = 0; id < model->actor_count; id++)
        results->actors[id] = actor_result(&figures->actors[id], span);

    g_autoptr(GArray) stuck = figures_deadlock(figures, model, &results->deadlock_time);
    if (stuck) {
        g_array_append_vals(results->deadlock, stuck->data, stuck->len);
        results->deadlocks = 1;
    }
    return results;
}

void results_free(Results *results)
{
    while (results) {
        Results *intervals = results->intervals;
        g_array_unref(results->groups);
        g_array_unref(results->deadlock);
        json_decref(results->pacing);
        g_free(results->actors);
        g_free(results);
        results = intervals;
    }
}

void effort_add(Effort *sum, const Effort *more)
{
    sum->processes = MAX(sum->processes, more->processes);
    sum->threads = MAX(sum->threads, more->threads);
    sum->recoveries += more->recoveries;
    sum->events += more->events;
    sum->messages += more->messages;
    sum->null_messages += more->null_messages;
    sum->startup_seconds += more->startup_seconds;
    sum->wall_seconds += more->wall_seconds;
}

ActorResult results_fold(const Results *results, const ActorList *actors)
{
    if (actors->count == 1)
        return results->actors[actors->ids[0]];
    ActorResult fold = {{0}};
    double *sum = fold.figures;
    double stay = 0;
    double most = 0;
    for (uint32_t i = 0; i < actors->count; i++) {
        const double *member = results->actors[actors->ids[i]].figures;
        for (int figure = 0; figure < ACTOR_FIGURES; figure++)
            sum[figure] += member[figure];
        if (member[ACTOR_LEFT] > 0)
            stay += member[ACTOR_MEAN_STAY] * member[ACTOR_LEFT];
        most = MAX(most, member[ACTOR_MAX_CONTENT]);
    }
    sum[ACTOR_MEAN_STAY] = ratio(stay, sum[ACTOR_LEFT]);
    sum[ACTOR_MAX_CONTENT] = most;
    for (int figure = ACTOR_SHARE; actors->count > 0 && figure < ACTOR_GROWING; figure++) {
        const ActorType *type = results->model->actors[actors->ids[0]].group->type;
        if (figure < ACTOR_EXTRA || type->statistics[figure - ACTOR_EXTRA].unit != STATISTIC_COUNT)
            sum[figure] /= actors->count;
    }
    return fold;
}

double results_utilisation(const ActorResult *machine)
{
    const double *share = machine->figures + ACTOR_SHARE;
    const double active = share[SHARE_BUSY] + share[SHARE_SETUP] + share[SHARE_DOWN];
    return ratio(active, active + share[SHARE_IDLE] + share[SHARE_BLOCKED]);
}

ActorId results_bottleneck(const Results *results)
{
    ActorId bottleneck = ACTOR_NONE;
    double highest = 0;
    for (ActorId id = 0; id < results->model->actor_count; id++) {
        const ActorResult *actor = &results->actors[id];
        const bool worked = results->model->actors[id].group->type->traits & TRAIT_SHARES &&
                            actor->figures[ACTOR_SHARE + SHARE_BUSY] > 0;
        if (worked && results_utilisation(actor) > highest) {
            highest = results_utilisation(actor);
            bottleneck = id;
        }
    }
    return bottleneck;
}

bool results_growing(const ActorResult *actor)
{
    return actor->figures[ACTOR_GROWING] >= 0.5;
}
