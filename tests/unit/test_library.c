#include <takt/takt.h>

#include <jansson.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* Parts come at 0, 1, 2 and 3. One mill ends them at 5, 10, 15 and 20; two at 5, 6, 10 and 11. */
static const char cell[] = "actors:\n"
                           "  feed: {type: source, interval: 1, limit: 4, to: cell}\n"
                           "  cell: {type: determiner, machines: mill}\n"
                           "  mill: {type: machine, process_time: 5}\n";

static double run_for(TaktModel *model, const char *path)
{
    TaktResults *results = NULL;
    if (takt_model_run(model, &results) != TAKT_OK)
        fail_msg("%s", takt_model_error(model));
    const double number = takt_results_number(results, path);
    takt_results_free(results);
    return number;
}

static void a_model_is_built_from_nothing(void **state)
{
    (void)state;
    TaktModel *model = takt_model_new();
    takt_model_set(model, "actors.feed", "{type: source, at: [2, 3], to: oven}");
    takt_model_set(model, "actors.oven.type", "delay");
    takt_model_set_number(model, "actors.oven.time", 0.1);
    assert_true(run_for(model, "time") == 3.1);
    takt_model_free(model);
}

static void a_later_value_replaces_all_that_was_within_it(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text(cell);
    for (int round = 0; round < 2; round++) {
        takt_model_set(model, "actors.mill", "{type: machine, process_time: 5}");
        assert_true(run_for(model, "time") == 20);
        takt_model_set_number(model, "actors.mill.count", 2);
        assert_true(run_for(model, "time") == 11);
    }
    takt_model_free(model);
}

static void values_apply_in_the_order_in_which_they_were_set(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text(cell);
    takt_model_set(model, "actors.mill.count", "2");
    takt_model_set(model, "actors.mill.count", "null");
    assert_true(run_for(model, "time") == 20);

    takt_model_set(model, "actors.late.type", "sink");
    takt_model_set(model, "actors.late.at", "[30, 40, 50]");
    takt_model_set(model, "actors.late.type", "source");
    assert_true(run_for(model, "time") == 50);
    takt_model_set(model, "actors.late.at.1", "null");
    takt_model_set(model, "actors.late.at.1", "null");
    takt_model_set(model, "actors.late.at.1", "45");
    assert_true(run_for(model, "time") == 45);
    assert_true(run_for(model, "parts.created") == 5);
    takt_model_free(model);
}

static void results_are_found_by_path_and_outlive_their_model(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text(cell);
    takt_model_set(model, "actors.mill.count", "2");
    TaktResults *results = NULL;
    assert_int_equal(takt_model_run(model, &results), TAKT_OK);
    assert_string_equal(takt_model_error(model), "");
    takt_model_free(model);

    assert_true(takt_results_number(results, "parts.flow_time.mean") == 6.5);
    assert_true(takt_results_number(results, "actors.mill-2.left") == 2);
    assert_true(takt_results_number(results, "actors.mill.left") == 4);
    assert_true(takt_results_number(results, "run.processes") == 1);
    assert_string_equal(takt_results_text(results, "end"), "drained");
    static const char *const absent[] = {"", "end", "parts", "actors.saw.left", "intervals.time"};
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        assert_true(isnan(takt_results_number(results, absent[i])));
    assert_null(takt_results_text(results, "time"));

    json_t *tree = json_loads(takt_results_json(results), 0, NULL);
    assert_int_equal(json_object_size(json_object_get(tree, "actors")), 4);
    json_decref(tree);
    takt_results_free(results);
}

static void replications_give_half_widths(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text(cell);
    takt_model_set(model, "run.replications", "5");
    takt_model_set(model, "actors.mill",
                   "{type: machine, count: 2, process_time: {uniform: [1, 9]}}");
    assert_true(run_for(model, "intervals.parts.finished") == 0);
    assert_true(run_for(model, "intervals.actors.mill-1.share.busy") > 0);
    assert_true(isnan(run_for(model, "intervals.actors.mill.share.busy")));
    takt_model_free(model);
}

static void a_mistake_is_named_and_can_be_mended(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text(cell);
    takt_model_set(model, "actors.feed.to", "cel");
    TaktResults *results = (TaktResults *)model;
    assert_int_equal(takt_model_run(model, &results), TAKT_MISTAKE);
    assert_null(results);
    assert_non_null(strstr(takt_model_error(model), "cel"));
    takt_model_set(model, "actors.feed.to", "cell");
    assert_int_equal(takt_model_check(model), TAKT_OK);
    takt_model_free(model);

    model = takt_model_from_file("no/such/model.yaml");
    assert_int_equal(takt_model_check(model), TAKT_MISTAKE);
    assert_non_null(strstr(takt_model_error(model), "no/such/model.yaml"));
    takt_model_free(model);
}

static void a_deadlock_gives_results_and_a_message(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text("actors:\n"
                                            "  feed: {type: source, at: [0, 0], to: a}\n"
                                            "  a: {type: machine, process_time: 1, to: b}\n"
                                            "  b: {type: machine, process_time: 1, to: a}\n"
                                            "run: {until: 10}\n");
    TaktResults *results = NULL;
    assert_int_equal(takt_model_run(model, &results), TAKT_STUCK);
    assert_true(takt_results_number(results, "deadlock.time") == 2);
    assert_string_not_equal(takt_model_error(model), "");
    takt_results_free(results);
    takt_model_free(model);
}

static void an_interruption_ends_one_run(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text(cell);
    takt_model_interrupt(model);
    TaktResults *results = NULL;
    assert_int_equal(takt_model_run(model, &results), TAKT_OK);
    assert_string_equal(takt_results_text(results, "end"), "interrupted");
    takt_results_free(results);
    assert_true(run_for(model, "time") == 20);
    takt_model_free(model);
}

static void equipment_is_refused(void **state)
{
    (void)state;
    TaktModel *model = takt_model_from_text(cell);
    takt_model_set(model, "equipment.mill", "{modbus: '127.0.0.1:5020'}");
    assert_int_equal(takt_model_check(model), TAKT_OK);
    TaktResults *results = NULL;
    assert_int_equal(takt_model_run(model, &results), TAKT_MISTAKE);
    assert_non_null(strstr(takt_model_error(model), "--live"));
    takt_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_is_built_from_nothing),
        cmocka_unit_test(a_later_value_replaces_all_that_was_within_it),
        cmocka_unit_test(values_apply_in_the_order_in_which_they_were_set),
        cmocka_unit_test(results_are_found_by_path_and_outlive_their_model),
        cmocka_unit_test(replications_give_half_widths),
        cmocka_unit_test(a_mistake_is_named_and_can_be_mended),
        cmocka_unit_test(a_deadlock_gives_results_and_a_message),
        cmocka_unit_test(an_interruption_ends_one_run),
        cmocka_unit_test(equipment_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
