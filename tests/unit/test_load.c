#include "model/files.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <glib/gstdio.h>

static ModelFiles *sealed_with(const char *path, const char *text)
{
    ModelFiles *files = model_files_new_sealed();
    g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
    model_files_add(files, path, content);
    return files;
}

static void a_file_is_read_once(void **state)
{
    (void)state;
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "m.yaml", NULL);
    assert_true(g_file_set_contents(path, "actors: {a: {type: source, at: 0}}", -1, NULL));
    const ModelRequest request = {.files = model_files_new(), .path = path};
    scenario_free(scenario_load(&request, NULL));
    assert_int_equal(g_unlink(path) + g_rmdir(folder), 0);

    Scenario *again = scenario_load(&request, NULL);
    assert_non_null(again);
    assert_int_equal(model_files_count(request.files), 1);
    scenario_free(again);
    model_files_free(request.files);
}

static void sealed_files_never_come_from_disk(void **state)
{
    (void)state;
    ModelFiles *files = sealed_with("m.yaml", "actors: {a: {type: custom, library: /bin/sh}}");
    g_autoptr(GError) error = NULL;
    assert_null(scenario_load(&(ModelRequest){.files = files, .path = "m.yaml"}, &error));
    assert_non_null(strstr(error->message, "did not come with the model"));
    model_files_free(files);
}

static void a_sealed_library_has_a_path_until_it_is_freed(void **state)
{
    (void)state;
    ModelFiles *files = sealed_with("own.so", "the bytes");
    g_autofree char *path = NULL;
    g_autofree char *content = NULL;
    assert_null(model_files_locate(files, "own.so", &path));
    assert_true(g_file_get_contents(path, &content, NULL, NULL));
    assert_string_equal(content, "the bytes");
    model_files_free(files);
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

static void the_sections_reach_the_scenario(void **state)
{
    (void)state;
    ModelFiles *files = sealed_with(
        "m.yaml", "run: {seed: 7, replications: 3, max_parts: 1e6, warmup: auto, until: 1 h}\n"
                  "cluster: {processes: 2, pins: {m: 2}}\n"
                  "actors:\n"
                  "  a: {type: source, at: 0, to: m}\n"
                  "  m: {type: machine, count: 2, process_time: 1}\n"
                  "equipment: {m-2: {modbus: '127.0.0.1:1502'}}\n");
    for (int ignored = 0; ignored < 2; ignored++) {
        const ModelRequest request = {
            .files = files, .path = "m.yaml", .ignore_equipment = ignored};
        Scenario *scenario = scenario_load(&request, NULL);
        assert_non_null(scenario);
        assert_int_equal(scenario->seed, 7);
        assert_int_equal(scenario->replications, 3);
        assert_int_equal(scenario->model->run.max_parts, 1000000);
        assert_true(scenario->warmup_auto);
        assert_int_equal(scenario->processes, 2);
        assert_int_equal(scenario->pins->len, 2);
        assert_memory_equal(scenario->pins->data, ((Pin[]){{1, 1}, {2, 1}}), 2 * sizeof(Pin));
        assert_int_equal(scenario->model->actors[2].external, !ignored);
        assert_int_equal(scenario->equipment == NULL, ignored);
        scenario_free(scenario);
    }
    model_files_free(files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_read_once),
        cmocka_unit_test(sealed_files_never_come_from_disk),
        cmocka_unit_test(a_sealed_library_has_a_path_until_it_is_freed),
        cmocka_unit_test(the_sections_reach_the_scenario),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
