/* The crew with real processes, and a job that does as it is told. */
#include "cluster/crew/crew.h"
#include "cluster/net/sockets.h"
#include "error.h"
#include "model/bounds.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { LONG_MS = 20000 };

static void describe(void *context, char *text, size_t size)
{
    g_strlcpy(text, context, size);
}

static void spin(double seconds)
{
    gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    while (g_get_monotonic_time() < end) {
    }
}

static int do_as_told(Tether *tether, const Assignment *assignment)
{
    job_on_crash(describe, "in mill-2");
    const void *bytes = NULL;
    size_t size = 0;
    unsigned count = 0;
    while (tether_receive(tether, &bytes, &size)) {
        g_autofree char *order = g_strndup(bytes, size);
        if (g_strcmp0(order, "crash") == 0)
            (void)raise(SIGSEGV);
        if (g_strcmp0(order, "exit") == 0)
            exit(7);
        if (g_strcmp0(order, "spin") == 0)
            spin(1);
        g_autofree char *answer =
            g_strdup_printf("%u:%u:%s", assignment->index, ++count, order ? order : "");
        tether_send(tether, answer, strlen(answer) + 1);
        if (g_strcmp0(order, "give up") == 0)
            return 3;
    }
    return 0;
}

static Crew *start(uint32_t count)
{
    CrewOptions options = {
        .worker_count = count, .main = do_as_told, .hosts = {.local = true, .patience = 0.4}};
    Crew *crew = crew_start(&options, NULL);
    assert_non_null(crew);
    return crew;
}

static void stop(Crew *crew)
{
    int pid = crew_pid(crew, 0);
    crew_stop(crew);
    assert_int_equal(kill(pid, 0), -1);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void tell(Crew *crew, uint32_t worker, const char *order)
{
    crew_send(crew, worker, order, strlen(order));
}

static void expect_answer(Crew *crew, const char *answer)
{
    CrewNews news = crew_receive(crew, LONG_MS);
    assert_int_equal(news.kind, CREW_MESSAGE);
    assert_string_equal(news.bytes, answer);
}

static CrewNews expect_loss(Crew *crew, uint32_t worker, const char *cause)
{
    CrewNews news = crew_receive(crew, LONG_MS);
    assert_int_equal(news.kind, CREW_LOST);
    assert_int_equal(news.worker, worker);
    assert_string_equal(news.cause, cause);
    return news;
}

static void nothing_is_dropped_past_the_high_water_mark(void **state)
{
    (void)state;
    Crew *crew = start(2);
    for (int i = 0; i < 20000; i++)
        tell(crew, 1, "");
    for (int i = 1; i <= 20000; i++) {
        g_autofree char *answer = g_strdup_printf("1:%d:", i);
        expect_answer(crew, answer);
    }
    assert_int_equal(crew_receive(crew, 0).kind, CREW_NOTHING);
    stop(crew);
}

static void a_message_longer_than_a_socket_takes_comes_whole_both_ways(void **state)
{
    (void)state;
    Crew *crew = start(1);
    g_autoptr(GString) order = g_string_new(NULL);
    for (unsigned number = 0; order->len <= MESSAGE_SIZE_LIMIT; number++)
        g_string_append_printf(order, "%999u", number);
    tell(crew, 0, order->str);
    tell(crew, 0, "short");
    const CrewNews news = crew_receive(crew, LONG_MS);
    g_string_prepend(order, "0:1:");
    assert_int_equal(news.size, order->len + 1);
    assert_int_equal(memcmp(news.bytes, order->str, news.size), 0);
    expect_answer(crew, "0:2:short");
    stop(crew);
}

static void a_killed_worker_is_reported_while_another_talks(void **state)
{
    (void)state;
    Crew *crew = start(2);
    kill(crew_pid(crew, 1), SIGKILL);
    CrewNews news;
    do {
        tell(crew, 0, "talk");
        news = crew_receive(crew, LONG_MS);
    } while (news.kind == CREW_MESSAGE);
    assert_int_equal(news.kind, CREW_LOST);
    assert_int_equal(news.worker, 1);
    assert_string_equal(news.cause, "was killed by signal 9 (Killed)");
    assert_null(news.last_words);
    stop(crew);
}

static void a_crash_or_an_exit_leaves_last_words(void **state)
{
    (void)state;
    Crew *crew = start(2);
    tell(crew, 0, "crash");
    CrewNews news = expect_loss(crew, 0, "was killed by signal 11 (Segmentation fault)");
    assert_string_equal(news.last_words, "in mill-2");
    tell(crew, 1, "exit");
    assert_string_equal(expect_loss(crew, 1, "exited with status 7").last_words, "in mill-2");
    stop(crew);
}

static void the_last_message_comes_before_the_loss(void **state)
{
    (void)state;
    Crew *crew = start(1);
    tell(crew, 0, "give up");
    g_usleep(G_USEC_PER_SEC / 4);
    expect_answer(crew, "0:1:give up");
    expect_loss(crew, 0, "exited with status 3");
    stop(crew);
}

static void a_frozen_worker_is_lost_but_a_busy_or_idle_one_is_not(void **state)
{
    (void)state;
    Crew *crew = start(3);
    tell(crew, 0, "spin");
    expect_answer(crew, "0:1:spin");
    kill(crew_pid(crew, 2), SIGSTOP);
    expect_loss(crew, 2, "has been frozen for 0.4 s");
    stop(crew);
}

static void a_job_that_is_suspended_whole_loses_nobody(void **state)
{
    (void)state;
    Crew *crew = start(1);
    kill(crew_pid(crew, 0), SIGSTOP);
    tell(crew, 0, "wake");
    assert_int_equal(crew_receive(crew, 0).kind, CREW_NOTHING);
    g_usleep(G_USEC_PER_SEC);
    assert_int_equal(crew_receive(crew, 0).kind, CREW_NOTHING);
    kill(crew_pid(crew, 0), SIGCONT);
    expect_answer(crew, "0:1:wake");
    stop(crew);
}

static void a_restart_begins_every_job_again_and_drops_stale_answers(void **state)
{
    (void)state;
    Crew *crew = start(2);
    int survivor = crew_pid(crew, 0);
    tell(crew, 1, "exit");
    expect_loss(crew, 1, "exited with status 7");
    for (int round = 0; round < 2; round++) {
        tell(crew, 0, "stale");
        assert_true(crew_restart(crew, NULL));
    }
    tell(crew, 0, "fresh");
    expect_answer(crew, "0:1:fresh");
    tell(crew, 1, "fresh");
    expect_answer(crew, "1:1:fresh");
    assert_int_equal(crew_pid(crew, 0), survivor);
    stop(crew);
}

static void a_replacement_leaves_the_others_alone(void **state)
{
    (void)state;
    Crew *crew = start(2);
    kill(crew_pid(crew, 1), SIGTERM);
    expect_loss(crew, 1, "was killed by signal 15 (Terminated)");
    tell(crew, 0, "first");
    tell(crew, 0, "second");
    assert_true(crew_replace(crew, NULL));
    expect_answer(crew, "0:1:first");
    expect_answer(crew, "0:2:second");
    tell(crew, 1, "new");
    expect_answer(crew, "1:1:new");
    stop(crew);
}

static void too_many_workers_are_refused(void **state)
{
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_null(crew_start(&(CrewOptions){.worker_count = LIMIT_WORKERS + 1}, &error));
    assert_int_equal(error->code, STATUS_MISTAKE);
    assert_non_null(strstr(error->message, "--processes N"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_dropped_past_the_high_water_mark),
        cmocka_unit_test(a_message_longer_than_a_socket_takes_comes_whole_both_ways),
        cmocka_unit_test(a_killed_worker_is_reported_while_another_talks),
        cmocka_unit_test(a_crash_or_an_exit_leaves_last_words),
        cmocka_unit_test(the_last_message_comes_before_the_loss),
        cmocka_unit_test(a_frozen_worker_is_lost_but_a_busy_or_idle_one_is_not),
        cmocka_unit_test(a_job_that_is_suspended_whole_loses_nobody),
        cmocka_unit_test(a_restart_begins_every_job_again_and_drops_stale_answers),
        cmocka_unit_test(a_replacement_leaves_the_others_alone),
        cmocka_unit_test(too_many_workers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
