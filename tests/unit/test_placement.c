/* Dealing actors to workers, and sorting workers into tiers. */
#include "cluster/placement/plan.h"
#include "cluster_scenario.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    Scenario *scenario;
    uint32_t *worker_of;
    uint32_t count;
    Plan *plan;
} Dealt;

static Dealt deal(const char *model, uint32_t wanted)
{
    Dealt dealt = {.scenario = scenario_of(model)};
    dealt.worker_of =
        place_actors(dealt.scenario->model, wanted, dealt.scenario->pins, &dealt.count);
    dealt.plan = plan_new(dealt.scenario->model, dealt.worker_of, dealt.count);
    return dealt;
}

static void dealt_free(Dealt *dealt)
{
    plan_free(dealt->plan);
    g_free(dealt->worker_of);
    scenario_drop(dealt->scenario);
}

static uint32_t worker(const Dealt *dealt, const char *name)
{
    const ActorId actor = model_find_actor(dealt->scenario->model, name);
    assert_int_not_equal(actor, ACTOR_NONE);
    return dealt->worker_of[actor];
}

static uint32_t tier(const Dealt *dealt, const char *name)
{
    return dealt->plan->placement.tier[worker(dealt, name)];
}

static uint32_t size_of(const Dealt *dealt, uint32_t index)
{
    uint32_t size = 0;
    for (ActorId actor = 0; actor < dealt->scenario->model->actor_count; actor++)
        size += dealt->worker_of[actor] == index;
    return size;
}

/* Cells a, b, ..., each followed by a conveyor. The last one leads to `end`. */
static char *plant(unsigned cells, const char *end)
{
    GString *text = g_string_new("run: {until: 1 h}\nactors:\n"
                                 "  feed: {type: source, interval: 9, to: cell_a}\n"
                                 "  out: {type: sink}\n");
    for (unsigned index = 0; index < cells; index++) {
        const char name = (char)('a' + index);
        g_autofree char *next =
            index + 1 < cells ? g_strdup_printf("cell_%c", name + 1) : g_strdup(end);
        g_string_append_printf(text,
                               "  cell_%c: {type: determiner, machines: mill_%c, to: belt_%c}\n"
                               "  mill_%c: {type: machine, count: 5, process_time: 30}\n"
                               "  belt_%c: {type: delay, time: 60, to: %s}\n",
                               name, name, name, name, name, next);
    }
    return g_string_free(text, FALSE);
}

static void a_row_of_cells_is_cut_once_in_the_middle(void **state)
{
    (void)state;
    g_autofree char *model = plant(8, "out");
    Dealt dealt = deal(model, 2);
    assert_int_equal(worker(&dealt, "feed"), worker(&dealt, "mill_d-5"));
    assert_int_equal(worker(&dealt, "cell_e"), worker(&dealt, "out"));
    assert_true(tier(&dealt, "mill_d-5") < tier(&dealt, "cell_e"));
    dealt_free(&dealt);
}

static void a_ring_is_cut_only_behind_conveyors(void **state)
{
    (void)state;
    g_autofree char *model = plant(4, "cell_a");
    for (uint32_t wanted = 2; wanted <= 4; wanted++) {
        Dealt dealt = deal(model, wanted);
        assert_int_equal(worker(&dealt, "cell_a"), worker(&dealt, "belt_a"));
        assert_int_equal(worker(&dealt, "cell_b"), worker(&dealt, "belt_b"));
        assert_int_equal(worker(&dealt, "mill_c-1"), worker(&dealt, "belt_c"));
        assert_int_not_equal(worker(&dealt, "cell_a"), worker(&dealt, "cell_d"));
        assert_int_equal(tier(&dealt, "cell_a"), tier(&dealt, "cell_d"));
        dealt_free(&dealt);
    }
}

static void lines_that_never_meet_stay_whole_and_are_balanced_by_their_rates(void **state)
{
    (void)state;
    Dealt dealt = deal("run: {until: 9}\nactors:\n"
                       "  a: {type: source, interval: 1, to: z}\n  z: {type: sink}\n"
                       "  b: {type: source, interval: 2, to: y}\n  y: {type: sink}\n"
                       "  c: {type: source, interval: 2, to: x}\n  x: {type: sink}\n",
                       2);
    assert_int_equal(worker(&dealt, "a"), worker(&dealt, "z"));
    assert_int_equal(size_of(&dealt, worker(&dealt, "a")), 2);
    assert_int_equal(dealt.plan->tier_count, 1);
    assert_true(dealt.plan->loose[0]);
    dealt_free(&dealt);
}

static void every_worker_is_used_and_letters_never_lead_to_a_lower_tier(void **state)
{
    (void)state;
    g_autofree char *text = plant(3, "out");
    const uint32_t actor_count = 2 + 3 * 7;
    for (uint32_t wanted = 2; wanted <= actor_count + 1; wanted++) {
        Dealt dealt = deal(text, wanted);
        assert_int_equal(dealt.count, MIN(wanted, actor_count));
        for (uint32_t index = 0; index < dealt.count; index++)
            assert_in_range(size_of(&dealt, index), 1, actor_count);
        assert_true(tier(&dealt, "feed") <= tier(&dealt, "cell_a"));
        assert_int_equal(tier(&dealt, "cell_b"), tier(&dealt, "mill_b-5"));
        assert_true(tier(&dealt, "mill_b-5") <= tier(&dealt, "belt_b"));
        assert_true(tier(&dealt, "belt_b") <= tier(&dealt, "cell_c"));
        dealt_free(&dealt);
    }
}

static void a_chain_of_more_workers_than_tiers_keeps_its_order(void **state)
{
    (void)state;
    const unsigned length = 3 * TIER_LIMIT;
    g_autoptr(GString) text = g_string_new("actors:\n  d0: {type: source, at: [0], to: d1}\n");
    for (unsigned index = 1; index < length; index++)
        g_string_append_printf(text, "  d%u: {type: delay, time: 1, to: d%u}\n", index, index + 1);
    g_string_append_printf(text, "  d%u: {type: sink}\n", length);
    Dealt dealt = deal(text->str, PROCESSES_EACH);
    const uint32_t *tiers = dealt.plan->placement.tier;
    assert_int_equal(dealt.plan->tier_count, TIER_LIMIT);
    for (unsigned index = 0; index < length; index++) {
        assert_in_range(tiers[index + 1] - tiers[index], 0, 1);
        assert_false(dealt.plan->loose[tiers[index]]);
    }
    dealt_free(&dealt);
}

static void a_pin_holds_and_takes_its_cell_along(void **state)
{
    (void)state;
    g_autofree char *text = plant(2, "out");
    Scenario *scenario = scenario_of(text);
    const Model *model = scenario->model;
    const Pin pins[] = {{model_find_actor(model, "mill_a-2"), 1},
                        {model_find_actor(model, "mill_a-3"), 0},
                        {model_find_actor(model, "out"), 0}};
    g_autoptr(GArray) list = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Pin)), pins, 3);
    uint32_t count = 0;
    g_autofree uint32_t *worker_of = place_actors(model, 2, list, &count);
    assert_int_equal(count, 2);
    for (int index = 0; index < 3; index++)
        assert_int_equal(worker_of[pins[index].actor], pins[index].worker);
    assert_int_equal(worker_of[model_find_actor(model, "cell_a")], 1);
    scenario_drop(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_of_cells_is_cut_once_in_the_middle),
        cmocka_unit_test(a_ring_is_cut_only_behind_conveyors),
        cmocka_unit_test(lines_that_never_meet_stay_whole_and_are_balanced_by_their_rates),
        cmocka_unit_test(every_worker_is_used_and_letters_never_lead_to_a_lower_tier),
        cmocka_unit_test(a_chain_of_more_workers_than_tiers_keeps_its_order),
        cmocka_unit_test(a_pin_holds_and_takes_its_cell_along),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
