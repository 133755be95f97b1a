#include "report/stress.h"

#include "report/json.h"
#include "report/table.h"
#include "text.h"

#include <math.h>

static const double MEGABYTE = 1e6;

static double running_seconds(const StressReport *report)
{
    return report->effort.wall_seconds - report->effort.startup_seconds;
}

static double rate(const StressReport *report)
{
    return report->parts / running_seconds(report);
}

static double per_part(const StressReport *report, uint64_t count)
{
    return report->parts > 0 ? (double)count / report->parts : NAN;
}

static bool is_cluster(const StressReport *report)
{
    return report->effort.processes > 1;
}

static void describe_cluster(GString *text, const StressReport *report)
{
    g_string_append_printf(text, "  messages    %s a part, and %s null messages\n",
                           text_number(per_part(report, report->effort.messages)).text,
                           text_number(per_part(report, report->effort.null_messages)).text);
    g_string_append_printf(text, "  memory      %s MB a worker, %s MB at most; coordinator %s MB\n",
                           text_number(report->mean_worker_memory / MEGABYTE).text,
                           text_number(report->most_worker_memory / MEGABYTE).text,
                           text_number(report->own_memory / MEGABYTE).text);
    g_string_append(text, report->holder_count ? "  held back   by" : "  held back   by nobody");
    for (uint32_t i = 0; i < report->holder_count; i++) {
        const Holder *holder = &report->holders[i];
        g_string_append_printf(text, "%s %s", i ? "," : "", holder->first_actor);
        if (holder->actor_count > 1)
            g_string_append_printf(text, " and %s more", text_number(holder->actor_count - 1).text);
        g_string_append_printf(text, " (%s)",
                               text_percent(holder->seconds / running_seconds(report)).text);
    }
    g_string_append_c(text, '\n');
}

static void describe_checks(GString *text, const StressReport *report)
{
    static const char *const verdicts[] = {[CHECK_PASSED] = "ok", [CHECK_FAILED] = "FAILED"};
    g_string_append_printf(text, "  %-11s no part lost: %s made, %s finished, %s still held\n",
                           verdicts[report->nothing_lost], text_number(report->created).text,
                           text_number(report->finished).text, text_number(report->held).text);
    if (report->same_as_one_process != CHECK_NOT_MADE)
        g_string_append_printf(text, "  %-11s every figure equals that of one process\n",
                               verdicts[report->same_as_one_process]);
    if (report->agrees_with_erlang != CHECK_NOT_MADE)
        g_string_append_printf(
            text, "  %-11s Erlang's formula: %.1f parts in the cell, expected %.1f +- %.1f\n",
            verdicts[report->agrees_with_erlang], report->content, report->expected_content,
            report->content_tolerance);
}

char *stress_describe(const StressPlan *plan, const StressReport *report)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "A %s of %s machine%s in %s process%s\n", shape_names[plan->shape],
                    text_number(report->machines).text, report->machines == 1 ? "" : "s",
                    text_number(report->effort.processes).text, is_cluster(report) ? "es" : "");
    g_string_append_printf(text, "  start-up    %s\n  speed       %s parts/s: %s in %s\n",
                           text_duration(report->effort.startup_seconds).text,
                           text_number(rate(report)).text, text_number(report->parts).text,
                           text_duration(running_seconds(report)).text);
    if (is_cluster(report))
        describe_cluster(text, report);
    else
        g_string_append_printf(text, "  memory      %s MB\n",
                               text_number(report->own_memory / MEGABYTE).text);
    describe_checks(text, report);
    return g_string_free(text, false);
}

char *stress_describe_curve(const StressReport *reports, size_t count)
{
    enum { LONGEST_BAR = 20 };
    double best = 0;
    for (size_t i = 0; i < count; i++)
        best = fmax(best, rate(&reports[i]));

    g_autoptr(Table) table = table_new();
    static const char *const headings[] = {"machines", "start-up", "messages a part",
                                           "MB a process", "parts/s"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add_number_column(table, headings[i]);
    table_add_text_column(table, "");
    for (const StressReport *report = reports; report < reports + count; report++) {
        const double memory = is_cluster(report) ? report->mean_worker_memory : report->own_memory;
        g_autofree char *bar =
            g_strnfill(best > 0 ? lround(LONGEST_BAR * rate(report) / best) : 0, '#');
        table_add(table, text_number(report->machines).text);
        table_add(table, text_duration(report->effort.startup_seconds).text);
        table_add(table, is_cluster(report)
                             ? text_number(per_part(report, report->effort.messages)).text
                             : "");
        table_add(table, text_number(memory / MEGABYTE).text);
        table_add(table, text_number(rate(report)).text);
        table_add(table, bar);
    }
    GString *text = g_string_new(NULL);
    table_append_to(table, text);
    return g_string_free(text, false);
}

static json_t *checks_to_json(const StressReport *report)
{
    json_t *const verdicts[] = {json_null(), json_true(), json_false()};
    return json_pack("{so so so}", "nothing_lost", verdicts[report->nothing_lost],
                     "same_as_one_process", verdicts[report->same_as_one_process],
                     "agrees_with_erlang", verdicts[report->agrees_with_erlang]);
}

static json_t *report_to_json(const StressReport *report)
{
    const Effort *effort = &report->effort;
    json_t *holders = json_array();
    for (const Holder *at = report->holders; at < report->holders + report->holder_count; at++)
        json_array_append_new(holders,
                              json_pack("{ss sI sf}", "first_actor", at->first_actor, "actors",
                                        (json_int_t)at->actor_count, "seconds", at->seconds));
    json_t *size =
        json_pack("{sI sI sI sf sf}", "machines", (json_int_t)report->machines, "processes",
                  (json_int_t)effort->processes, "parts", (json_int_t)report->parts,
                  "startup_seconds", effort->startup_seconds, "wall_seconds", effort->wall_seconds);
    json_object_update_new(size, json_pack("{so so so}", "parts_per_second",
                                           json_figure(rate(report)), "messages_per_part",
                                           json_figure(per_part(report, effort->messages)),
                                           "null_messages_per_part",
                                           json_figure(per_part(report, effort->null_messages))));
    json_object_set_new(size, "private_bytes",
                        json_pack("{so so so}", "launcher", json_figure(report->own_memory),
                                  "worker_mean", json_figure(report->mean_worker_memory),
                                  "worker_max", json_figure(report->most_worker_memory)));
    json_object_set_new(size, "held_clock", holders);
    json_object_set_new(size, "checks", checks_to_json(report));
    if (report->agrees_with_erlang != CHECK_NOT_MADE)
        json_object_set_new(size, "erlang",
                            json_pack("{sf sf sf}", "content", report->content, "expected",
                                      report->expected_content, "tolerance",
                                      report->content_tolerance));
    return size;
}

json_t *stress_to_json(const StressPlan *plan, const StressReport *reports, size_t count)
{
    json_t *sizes = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(sizes, report_to_json(&reports[i]));
    return json_pack("{ss so}", "shape", shape_names[plan->shape], "sizes", sizes);
}
