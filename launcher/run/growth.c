#include "run/growth.h"

enum {
    SPANS = 16,
    FIRST_LOOK = 2, /* an overloaded queue may still run empty before the end of this span */
    LAG = 5,        /* spans within which it must have risen */
    LEAST_RISE = 10,
    /* Standard errors of the mean rise. A queue at a load of exactly 1, the nearest thing to a
     * stable one, passes this in a few runs of a thousand. */
    SIGNIFICANCE = 5,
};

typedef struct {
    ActorId actor;
    double area;
    double means[SPANS]; /* the first is that of all spans up to FIRST_LOOK */
} Suspect;

static bool is_wanted(const Growth *growth)
{
    return growth->span > 0 && growth->spans_done < SPANS &&
           (growth->spans_done == 0 || growth->suspects->len > 0);
}

static Time next_sample(Observer *observer)
{
    const Growth *growth = (Growth *)observer;
    const unsigned spans = MAX(growth->spans_done + 1, FIRST_LOOK);
    return is_wanted(growth) ? growth->from + growth->span * spans : TIME_NEVER;
}

static void choose_suspects(Growth *growth, const Figures *figures)
{
    for (ActorId id = 0; id < figures->actor_count; id++) {
        const ActorFigures *actor = &figures->actors[id];
        const ActorType *type = growth->model->actors[id].group->type;
        /* A long delay fills steadily too, but only until its first part is due. */
        if (actor->content == 0 || type->traits & (TRAIT_SHARES | TRAIT_DELAYS))
            continue;
        const double mean = actor->area / time_seconds(growth->span * FIRST_LOOK);
        const Suspect suspect = {id, actor->area, {mean}};
        g_array_append_val(growth->suspects, suspect);
    }
    growth->spans_done = FIRST_LOOK;
}

static void sample(Observer *observer, const Figures *figures)
{
    Growth *growth = (Growth *)observer;
    if (growth->spans_done == 0) {
        choose_suspects(growth, figures);
        return;
    }
    const unsigned last = ++growth->spans_done - FIRST_LOOK;
    for (guint i = growth->suspects->len; i-- > 0;) {
        Suspect *suspect = &g_array_index(growth->suspects, Suspect, i);
        const ActorFigures *actor = &figures->actors[suspect->actor];
        suspect->means[last] = (actor->area - suspect->area) / time_seconds(growth->span);
        suspect->area = actor->area;
        const bool stalled = last >= LAG && suspect->means[last] <= suspect->means[last - LAG];
        if (actor->content == 0 || stalled)
            g_array_remove_index_fast(growth->suspects, i);
    }
}

static bool rises_steadily(const double *means, unsigned last)
{
    const double rise = means[last] - means[0];
    const double mean_step = rise / last;
    double squares = 0;
    for (unsigned i = 0; i < last; i++) {
        const double deviation = means[i + 1] - means[i] - mean_step;
        squares += deviation * deviation;
    }
    const double standard_error = sqrt(squares / (last - 1) / last);
    const bool levels_off = means[last] - means[last - LAG] < LAG * mean_step / 3;
    return rise >= LEAST_RISE && mean_step >= SIGNIFICANCE * standard_error && !levels_off;
}

void growth_init(Growth *growth, const Model *model, Time from)
{
    *growth = (Growth){
        .observer = {.next_sample = next_sample, .sample = sample},
        .model = model,
        .from = from,
        .span = model->run.until == TIME_NEVER ? 0 : (model->run.until - from) / SPANS,
        .suspects = g_array_new(false, false, sizeof(Suspect)),
    };
}

void growth_clear(Growth *growth)
{
    g_array_unref(growth->suspects);
}

void growth_mark(const Growth *growth, Results *results)
{
    for (guint i = 0; growth->spans_done == SPANS && i < growth->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(growth->suspects, Suspect, i);
        results->actors[suspect->actor].figures[ACTOR_GROWING] =
            rises_steadily(suspect->means, SPANS - FIRST_LOOK);
    }
}
