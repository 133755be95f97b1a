#include "study/warmup.h"

enum {
    PILOTS = 5,
    /* MSER-5 on 1,000 spans. The mean over the time of five spans needs only one sample. */
    BATCHES = 200,
    /* A sample visits every actor. */
    MANY_ACTORS = 20000,
    BATCHES_OF_MANY = 50,
    TAIL_KEPT = 5, /* one part in this many */
};

typedef struct {
    Observer observer;
    Time span;
    size_t count, done;
    double area;
    double sums[BATCHES]; /* over the pilots */
} Series;

static Time next_sample(Observer *observer)
{
    const Series *series = (Series *)observer;
    return series->done < series->count ? series->span * (Time)(series->done + 1) : TIME_NEVER;
}

static void sample(Observer *observer, const Figures *figures)
{
    Series *series = (Series *)observer;
    double area = 0;
    for (ActorId id = 0; id < figures->actor_count; id++)
        area += figures->actors[id].area;
    series->sums[series->done++] += (area - series->area) / time_seconds(series->span);
    series->area = area;
}

size_t warmup_mser(const double *batches, size_t count)
{
    double mean = 0;
    double squares = 0;
    double least = INFINITY;
    size_t best = 0;
    for (size_t dropped = count; dropped-- > 0;) {
        const double kept = (double)(count - dropped);
        const double deviation = batches[dropped] - mean;
        mean += deviation / kept;
        squares += deviation * (batches[dropped] - mean);
        /* Rounding in a flat series must not pass for a trend. */
        const double noise = 1e-18 * mean * mean;
        const double error = squares / (kept * kept);
        if (kept * TAIL_KEPT >= (double)count && error <= least + noise) {
            least = error;
            best = dropped;
        }
    }
    return best;
}

static bool find_length(const Scenario *scenario, const SessionOptions *pilot, Time *length,
                        GError **error)
{
    *length = scenario->model->run.until;
    if (*length != TIME_NEVER)
        return true;
    g_autoptr(Results) results = session_run(scenario, pilot, error);
    if (results)
        *length = time_from_seconds(results->time);
    return results != NULL;
}

bool warmup_find(const Scenario *scenario, const SessionOptions *options, uint32_t replications,
                 Warmup *warmup, GError **error)
{
    *warmup = (Warmup){options->warmup, false};
    if (!scenario->warmup_auto)
        return true;
    SessionOptions pilot = {
        .processes = 1,
        .warmup = -1,
        .memory = options->memory,
        .interrupted = options->interrupted,
    };
    Time length = 0;
    if (!find_length(scenario, &pilot, &length, error))
        return false;

    Series series = {.observer = {.next_sample = next_sample, .sample = sample}};
    series.count = scenario->model->actor_count < MANY_ACTORS ? BATCHES : BATCHES_OF_MANY;
    series.span = length / (Time)series.count;
    Observer *const observers[] = {&series.observer, NULL};
    pilot.observers = observers;
    for (; series.span > 0 && pilot.replication < MIN(replications, PILOTS); pilot.replication++) {
        series.done = 0;
        series.area = 0;
        g_autoptr(Results) results = session_run(scenario, &pilot, error);
        if (!results)
            return false;
        /* What follows the end of a pilot that drained is not an empty shop in its steady state. */
        series.count = MIN(series.count, series.done);
    }
    if (session_is_interrupted(&pilot))
        return true;
    const size_t dropped = warmup_mser(series.sums, series.count);
    const size_t half = series.count / 2;
    *warmup = (Warmup){dropped ? series.span * (Time)MIN(dropped, half) : -1, dropped > half};
    return true;
}
