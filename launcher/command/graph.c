/* takt graph: the model as Graphviz DOT. */
#include "command/commands.h"

#include "command/arguments.h"
#include "kernel/type.h"
#include "report/diagram.h"
#include "text.h"

#include <stdio.h>

/* Within quotes Graphviz gives a meaning to backslashes and, in labels, to entities. */
static void put_name(GString *out, const char *name)
{
    GString *safe = g_string_new(NULL);
    text_append_safe(safe, name, false);
    g_string_replace(safe, "\\", "\\\\", 0);
    g_string_replace(safe, "\"", "\\\"", 0);
    g_string_replace(safe, "&", "&amp;", 0);
    g_string_append(out, safe->str);
    g_string_free(safe, true);
}

static const char *look_of(const ActorType *type)
{
    if (type->traits & TRAIT_SHARES)
        return "fillcolor=\"#dbe9fb\"";
    if (type->traits & TRAIT_RELAYS)
        return "shape=hexagon";
    const bool passes_on = type->traits & TRAIT_RECEIVES && type->traits & TRAIT_SENDS;
    return passes_on ? "shape=box" : "shape=ellipse";
}

static void put_node(GString *out, const Group *group)
{
    g_string_append(out, "  \"");
    put_name(out, group->name);
    g_string_append(out, "\" [label=\"");
    put_name(out, group->name);
    g_string_append_printf(out, "\\n%s", group->type->name);
    if (group->members.count > 1)
        g_string_append_printf(out, " × %u", group->members.count);
    g_string_append_printf(out, "\", %s];\n", look_of(group->type));
}

static void put_arrow(GString *out, const Model *model, const Arrow *arrow)
{
    g_string_append(out, "  \"");
    put_name(out, model->groups[arrow->from].name);
    g_string_append(out, "\" -> \"");
    put_name(out, model->groups[arrow->to].name);
    if (arrow->kind == ARROW_PARTS)
        g_string_append(out, "\";\n");
    else if (arrow->kind == ARROW_PARTS_BOTH_WAYS)
        g_string_append(out, "\" [dir=both];\n");
    else
        g_string_append_printf(out, "\" [style=dashed, label=\"%s\"];\n", arrow_names[arrow->kind]);
}

static void print_graph(const Model *model)
{
    GString *out = g_string_new(
        "digraph model {\n"
        "  rankdir=LR;\n"
        "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f4f5f7\", fontname=Helvetica];\n"
        "  edge [color=\"#5b6572\", fontname=Helvetica, fontsize=10];\n");
    for (uint32_t i = 0; i < model->group_count; i++)
        put_node(out, &model->groups[i]);
    g_autoptr(GArray) arrows = diagram_arrows(model);
    for (guint i = 0; i < arrows->len; i++)
        put_arrow(out, model, &g_array_index(arrows, Arrow, i));
    printf("%s}\n", out->str);
    g_string_free(out, true);
}

int command_graph(int argc, char **argv, GError **error)
{
    g_auto(Arguments) arguments = {0};
    if (!arguments_parse_model(&arguments, argc, argv,
                               "Write the model as Graphviz DOT to standard output.", NULL, error))
        return 0;
    g_autoptr(Scenario) scenario = scenario_load(&arguments.request, error);
    if (scenario)
        print_graph(scenario->model);
    return 0;
}
