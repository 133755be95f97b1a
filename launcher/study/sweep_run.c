/* Deals a sweep's points to a pool, and gathers the answers. */
#include "study/sweep.h"

#include "error.h"
#include "run/memory.h"
#include "study/journal.h"
#include "study/pool.h"
#include "study/task.h"

/* Few points are cut into pieces, until each runner has about this many. */
enum { TASKS_FOR_EACH = 16 };

/* A point whose pieces are under way. */
typedef struct {
    uint32_t piece_size, piece_count;
    uint32_t given, answered;
    Errand **pieces;
} Gathering;

typedef struct {
    Sweep *sweep;
    const StudyOptions *options;
    Journal *journal;
    Pool *pool;
    uint32_t pieces_wanted; /* of each point */
    uint32_t next;          /* the first point with a piece to give */
    Gathering *gatherings;  /* by point */
} Dealer;

static uint32_t divide_up(uint32_t amount, uint32_t by)
{
    return (uint32_t)(((uint64_t)amount + by - 1) / by);
}

static void give_piece(Dealer *dealer, uint32_t index)
{
    const Sweep *sweep = dealer->sweep;
    Gathering *gathering = &dealer->gatherings[index];
    const StoppingRule rule =
        study_stopping_rule(dealer->options, sweep->points[index].replications);
    if (!gathering->pieces) {
        gathering->piece_size = divide_up(rule.least, dealer->pieces_wanted);
        gathering->piece_count = divide_up(rule.least, gathering->piece_size);
        gathering->pieces = g_new0(Errand *, gathering->piece_count);
    }
    g_auto(GStrv) overrides = grid_overrides(sweep->grid, index, sweep->request.overrides);
    const uint32_t first = gathering->given * gathering->piece_size;
    const PointTask task = {
        .overrides = (const char *const *)overrides,
        .figures = (const char *const *)sweep->figures,
        .first = first,
        .rule = {MIN(gathering->piece_size, rule.least - first), rule.most, rule.precision},
    };
    pool_give(dealer->pool, (uint64_t)index << 32 | gathering->given++, task_of_point(&task));
}

static void deal(Dealer *dealer)
{
    const Sweep *sweep = dealer->sweep;
    while (dealer->next < sweep->grid->point_count && pool_has_room(dealer->pool)) {
        const Gathering *gathering = &dealer->gatherings[dealer->next];
        if (sweep->points[dealer->next].done ||
            (gathering->pieces && gathering->given == gathering->piece_count))
            dealer->next++;
        else
            give_piece(dealer, dealer->next);
    }
}

static void gathering_clear(Gathering *gathering)
{
    for (uint32_t i = 0; gathering->pieces && i < gathering->piece_count; i++)
        g_clear_pointer(&gathering->pieces[i], errand_free);
    g_clear_pointer(&gathering->pieces, g_free);
}

/* Appends a piece's values. False if it has none, and then the point has an error. */
static bool take_piece(Sweep *sweep, Point *point, Errand *piece, GArray *values)
{
    PointAnswer answer = {0};
    if (piece->error) {
        point->error = g_steal_pointer(&piece->error);
    } else if (!point_answer_unpack(piece->answer, &answer) ||
               answer.values->len % sweep->figure_count != 0) {
        g_set_error(&point->error, TAKT_ERROR, STATUS_FAILED, "its worker sent malformed results");
    } else {
        g_array_append_vals(values, answer.values->data, answer.values->len);
        point->end = MAX(point->end, answer.end);
        point->overloaded += answer.overloaded;
        effort_add(&sweep->effort, &answer.effort);
    }
    g_clear_pointer(&answer.values, g_array_unref);
    return !point->error;
}

static void conclude(Sweep *sweep, Point *point, const Gathering *gathering)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (uint32_t i = 0; i < gathering->piece_count; i++) {
        if (!take_piece(sweep, point, gathering->pieces[i], values)) {
            *point = (Point){.error = point->error};
            g_array_set_size(values, 0);
            break;
        }
    }
    const uint32_t width = sweep->figure_count;
    point->replications = values->len / width;
    point->estimates = g_new(Estimate, width);
    point->samples = g_new(double, point->replications);
    const double *table = (const void *)values->data;
    for (uint32_t figure = 0; figure < width; figure++) {
        Estimator estimator = {0};
        for (size_t k = 0; k < point->replications; k++)
            estimator_add(&estimator, table[k * width + figure]);
        point->estimates[figure] = estimator_result(&estimator);
    }
    for (size_t k = 0; k < point->replications; k++)
        point->samples[k] = table[k * width];
    point->done = point->end != END_INTERRUPTED;
}

static void accept(Dealer *dealer, Errand *errand)
{
    const uint32_t index = (uint32_t)(errand->ticket >> 32);
    Point *point = &dealer->sweep->points[index];
    Gathering *gathering = &dealer->gatherings[index];
    g_assert(gathering->pieces);
    gathering->pieces[(uint32_t)errand->ticket] = errand;
    if (++gathering->answered < gathering->piece_count)
        return;
    conclude(dealer->sweep, point, gathering);
    gathering_clear(gathering);
    dealer->sweep->done += point->done;
    /* A point that failed is tried again, since the cause may have been this machine. */
    if (point->done && !point->error)
        journal_add(dealer->journal, dealer->sweep, index);
}

static bool deal_all(Dealer *dealer, GError **error)
{
    const StudyOptions *options = dealer->options;
    const Sweep *sweep = dealer->sweep;
    const uint32_t total = sweep->grid->point_count;
    /* These two look at all the replications of a point. */
    const bool whole = options->precision > 0 || sweep->warmup_auto;
    dealer->pieces_wanted =
        whole ? 1 : divide_up(TASKS_FOR_EACH * dealer->pool->size, total - sweep->done);
    GError *failure = NULL;
    while (!failure && sweep->done < total && !session_is_interrupted(&options->session)) {
        deal(dealer);
        Errand *errand = pool_take(dealer->pool, &failure);
        if (errand)
            accept(dealer, errand);
        if (options->progress)
            options->progress(options->context, sweep->done, total);
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

bool sweep_run(Sweep *sweep, const StudyOptions *options, Journal *journal, GError **error)
{
    const gint64 began = g_get_monotonic_time();
    const uint32_t total = sweep->grid->point_count;
    PoolNeeds needs = {.run_bytes = sweep->largest_run};
    for (uint32_t i = 0; i < total; i++)
        if (!sweep->points[i].done)
            needs.runs += study_stopping_rule(options, sweep->points[i].replications).least;
    Dealer dealer = {sweep, options, journal, .gatherings = g_new0(Gathering, total)};
    bool good = memory_check(sweep->largest_run, error);
    if (good && sweep->done < total) {
        dealer.pool = pool_start(sweep->scenario, options, needs, error);
        good = dealer.pool && deal_all(&dealer, error);
    }
    if (dealer.pool)
        pool_stop(dealer.pool, &sweep->effort);
    for (uint32_t i = 0; i < total; i++)
        gathering_clear(&dealer.gatherings[i]);
    g_free(dealer.gatherings);

    sweep_rank(sweep);
    sweep->simulation_seconds = sweep->effort.wall_seconds;
    sweep->effort.wall_seconds = time_seconds(g_get_monotonic_time() - began);
    return good;
}
