/* takt check */
#include "command/commands.h"

#include "command/arguments.h"
#include "report/console.h"
#include "text.h"

#include <stdio.h>

static void append_count(GString *line, const char *before, uint64_t count, const char *noun)
{
    g_string_append_printf(line, "%s%s %s%s", before, text_number((double)count).text, noun,
                           count == 1 ? "" : "s");
}

static void print_verdict(const Scenario *scenario)
{
    const Model *model = scenario->model;
    uint64_t orders = 0;
    for (uint32_t i = 0; i < model->group_count; i++) {
        const OrderList *list = group_orders(&model->groups[i]);
        orders += list ? list->count : 0;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    text_append_safe(line, scenario->request.path, false);
    append_count(line, ": no mistakes in ", model->actor_count, "actor");
    if (orders > 0)
        append_count(line, " and ", orders, "order");
    puts(line->str);
}

static void append_text(GString *row, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text, false);
    text_append_cell(row, safe->str);
    g_string_append_c(row, ',');
}

static void append_time(GString *row, bool given, Time time)
{
    char digits[TEXT_EXACT_SIZE];
    if (given && time < 0)
        g_string_append_c(row, '-');
    if (given)
        g_string_append_len(row, digits, text_put_time(digits, ABS(time)) - digits);
    g_string_append_c(row, ',');
}

static void print_order(const Model *model, const Group *source, const Order *order)
{
    g_autoptr(GString) attributes = g_string_new(NULL);
    for (uint32_t i = 0; i < order->attribute_count; i++) {
        g_autofree char *value = datum_format(order->attributes[i].value);
        g_string_append_printf(attributes, "%s%s=%s", i ? " " : "", order->attributes[i].name,
                               value);
    }
    g_autoptr(GString) row = g_string_new(NULL);
    const Step *step = &model->steps[order->first_step];
    const unsigned steps = step->steps_left;
    for (unsigned number = 1; number <= steps; number++)
        for (const Step *end = step + step->ways; step < end; step++) {
            append_text(g_string_truncate(row, 0), source->name);
            append_text(row, order->name);
            append_time(row, true, order->release);
            append_time(row, order->due != TIME_NEVER, order->due);
            g_string_append_printf(row, "%u,", number);
            append_text(row, model->machine_sets[step->machines].name);
            append_time(row, step->time != STEP_MACHINE_TIME, step->time);
            append_text(row, attributes->str);
            puts(g_string_truncate(row, row->len - 1)->str);
        }
}

static void print_orders(const Model *model)
{
    puts("source,order,release,due,step,machine,time,attributes");
    for (uint32_t i = 0; i < model->group_count; i++) {
        const OrderList *list = group_orders(&model->groups[i]);
        for (uint32_t j = 0; list && j < list->count; j++)
            print_order(model, &model->groups[i], &list->orders[j]);
    }
}

int command_check(int argc, char **argv, GError **error)
{
    g_auto(Arguments) arguments = {0};
    bool shows_orders = false;
    const Option options[] = {
        {"equipment", "FILE", "take 'equipment:' from this file", option_text,
         &arguments.request.equipment_path},
        {"show-orders", NULL, "print the order lists as they were read, in seconds", option_flag,
         &shows_orders},
        {0},
    };
    if (!arguments_parse_model(&arguments, argc, argv,
                               "Look for mistakes in a model and its files. Nothing is run, loaded "
                               "or connected to.",
                               options, error))
        return 0;
    g_autoptr(Scenario) scenario = scenario_load(&arguments.request, error);
    if (!scenario)
        return 0;
    if (scenario->doubt)
        console_notice(scenario->doubt);
    if (shows_orders)
        print_orders(scenario->model);
    else
        print_verdict(scenario);
    return 0;
}
