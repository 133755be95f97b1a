/* Draws from values. */
#include "kernel/actor.h"
#include "kernel/random.h"
#include "kernel/script.h"

enum { FEW_LABELS = 32 };

typedef enum {
    FROM_ACTOR, /* the actor's own streams */
    FROM_PART,  /* streams made for this part and step, and then forgotten */
    FROM_MEAN,  /* none: a script gets the same numbers each time */
} Origin;

typedef struct {
    Actor *actor;
    const Part *part;
    Origin origin;
    uint64_t passing;
} Draw;

static bool counts_turns(const Value *value)
{
    return value->form == VALUE_SEQUENCE || value->form == VALUE_SAMPLES_IN_TURN;
}

static uint64_t *stream_of(Draw *draw, const Value *value)
{
    const Part *part = draw->part;
    if (draw->origin == FROM_ACTOR)
        return &draw->actor->streams[value->stream];
    if (draw->origin == FROM_MEAN || !part) {
        draw->passing = value->stream_key;
    } else if (counts_turns(value)) {
        draw->passing = part->number - 1;
    } else {
        const Kernel *kernel = draw->actor->kernel;
        const Model *model = kernel->model;
        uint64_t stream = random_branch_text(kernel->root_stream, model->actors[part->source].name);
        stream = random_branch(random_branch(stream, value->stream_key), part->number);
        draw->passing =
            random_branch(stream, part->step == NO_ROUTE ? 0 : model->steps[part->step].steps_left);
    }
    return &draw->passing;
}

static uint32_t draw_index(Draw *draw, const Value *value)
{
    uint64_t *stream = stream_of(draw, value);
    if (counts_turns(value))
        return (uint32_t)((*stream)++ % value->count);
    return value->weights ? random_weighted(stream, value->totals, value->count)
                          : (uint32_t)random_below(stream, value->count);
}

static double draw_triangular(uint64_t *stream, double low, double mode, double high)
{
    const double area = random_uniform(stream) * (high - low);
    if (area < mode - low)
        return low + sqrt(area * (mode - low));
    const double x = high - sqrt((high - low - area) * (high - mode));
    return MAX(x, low);
}

static double draw_distribution(uint64_t *stream, const Value *value)
{
    const double *p = value->parameters;
    switch (value->form) {
    case VALUE_EXPONENTIAL:
        return p[0] * random_exponential(stream);
    case VALUE_UNIFORM:
        return p[0] + (p[1] - p[0]) * random_uniform(stream);
    case VALUE_TRIANGULAR:
        return draw_triangular(stream, p[0], p[1], p[2]);
    case VALUE_LOGNORMAL:
        return portable_exp(value->derived[0] + value->derived[1] * random_normal(stream));
    case VALUE_GAMMA:
        return value->derived[1] * random_gamma(stream, value->derived[0]);
    case VALUE_WEIBULL:
        return p[0] * portable_exp(portable_log(random_exponential(stream)) / p[1]);
    default:
        for (;;) {
            const double x = p[0] + p[1] * random_normal(stream);
            if (x >= 0 || !value->redraws_negative)
                return x;
        }
    }
}

static Datum read_attribute(const Draw *draw, const Value *value)
{
    const Part *part = draw->part;
    const Datum datum = part ? part_attribute(part, value->attribute) : DATUM_NONE;
    if (!part)
        actor_fail(draw->actor, FAULT_MODEL, "%s reads the attribute '%s', but has no part to read",
                   value->path, value->attribute);
    else if (datum_is_none(datum))
        actor_fail(draw->actor, FAULT_MODEL,
                   "%s reads the attribute '%s', which the part " PART_FORMAT " does not have",
                   value->path, value->attribute, PART_ID(draw->actor, part));
    return datum;
}

static const Value *item_by_attribute(const Draw *draw, const Value *value)
{
    const Datum label = read_attribute(draw, value);
    if (!draw->part || datum_is_none(label))
        return NULL;
    /* Equality is far cheaper than order, so halving stops at a few. */
    uint32_t first = 0;
    uint32_t count = value->count;
    for (; count > FEW_LABELS; count -= count / 2)
        first += datum_compare(value->labels[first + count / 2], label) <= 0 ? count / 2 : 0;
    for (uint32_t i = first; i < first + count; i++)
        if (datum_equal(label, value->labels[i]))
            return value->items[i];
    char *text = datum_format(label);
    actor_fail(draw->actor, FAULT_MODEL,
               "%s has no value for '%s', the %s of the part " PART_FORMAT "; add it under values",
               value->path, text, value->attribute, PART_ID(draw->actor, draw->part));
    g_free(text);
    return NULL;
}

/* Goes down through lists to the value that gives this draw. NULL after a fault. */
static const Value *draw_item(Draw *draw, const Value *value)
{
    for (;;) {
        if (value && value->form == VALUE_BY)
            value = item_by_attribute(draw, value);
        else if (value && (value->form == VALUE_CHOICE || value->form == VALUE_SEQUENCE))
            value = value->items[draw_index(draw, value)];
        else
            return value;
    }
}

static Datum draw_datum(Draw *draw, const Value *item)
{
    switch (item->form) {
    case VALUE_CONSTANT:
        return item->constant;
    case VALUE_ATTRIBUTE:
        return read_attribute(draw, item);
    case VALUE_SAMPLES:
    case VALUE_SAMPLES_IN_TURN:
        return datum_number(item->samples[draw_index(draw, item)]);
    case VALUE_LUA:
        return script_evaluate(draw->actor, &item->script, draw->part, stream_of(draw, item));
    default:
        return datum_number(draw_distribution(stream_of(draw, item), item));
    }
}

static Time draw_time(Draw *draw, const Value *value)
{
    const Value *item = draw_item(draw, value);
    if (!item || item->form == VALUE_CONSTANT)
        return item ? item->time : 0;
    const Datum datum = draw_datum(draw, item);
    if (datum.number >= 0)
        return time_from_seconds(datum.number);
    char *text = datum_format(datum);
    actor_fail(draw->actor, FAULT_MODEL, "%s needs a duration of 0 or more seconds, but got '%s'",
               item->path, text);
    g_free(text);
    return 0;
}

Datum value_draw(Actor *actor, const Value *value, const Part *part)
{
    Draw draw = {actor, part, FROM_ACTOR, 0};
    const Value *item = draw_item(&draw, value);
    return item ? draw_datum(&draw, item) : datum_number(0);
}

static OUT_OF_LINE Time draw_time_from(Actor *actor, const Value *value, const Part *part,
                                       Origin origin)
{
    Draw draw = {actor, part, origin, 0};
    return draw_time(&draw, value);
}

INLINE_ALL Time value_draw_time(Actor *actor, const Value *value, const Part *part)
{
    if (LIKELY(value->form == VALUE_EXPONENTIAL))
        return time_round(value->derived[0] * random_exponential(&actor->streams[value->stream]));
    if (value->form == VALUE_CONSTANT)
        return value->time;
    return draw_time_from(actor, value, part, FROM_ACTOR);
}

Time value_draw_route_time(Actor *actor, const Value *value, const Part *part)
{
    return draw_time_from(actor, value, part, FROM_PART);
}

Time value_mean_time(Actor *actor, const Value *value, const Part *part)
{
    if (!value->reads_part)
        return value->form == VALUE_CONSTANT ? value->time : time_from_seconds(value->mean);
    if (value->form == VALUE_BY) {
        const Value *item = item_by_attribute(&(Draw){actor, part, FROM_MEAN, 0}, value);
        return item ? value_mean_time(actor, item, part) : 0;
    }
    if (value->form != VALUE_CHOICE && value->form != VALUE_SEQUENCE)
        return draw_time_from(actor, value, part, FROM_MEAN);
    double sum = 0;
    double total = 0;
    for (uint32_t i = 0; i < value->count; i++) {
        const double weight = value->weights ? value->weights[i] : 1;
        sum += weight * (double)value_mean_time(actor, value->items[i], part);
        total += weight;
    }
    return time_round(sum / total);
}
