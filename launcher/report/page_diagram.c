#include "report/diagram.h"
#include "report/page_parts.h"

/* More than this is neither laid out quickly nor of use to look at. */
enum { NODE_LIMIT = 120, ARROW_LIMIT = 300 };

/* The groups that are fewest arrows away from `centre`, then any others. */
static bool *choose_nodes(const Model *model, const GArray *arrows, uint32_t centre)
{
    enum { FAR = INT_MAX };
    g_autofree int *distance = g_new(int, model->group_count);
    for (uint32_t i = 0; i < model->group_count; i++)
        distance[i] = i == centre ? 0 : FAR;
    uint32_t count = 1;
    for (int reach = 0; reach < NODE_LIMIT && count < NODE_LIMIT; reach++) {
        for (guint i = 0; i < arrows->len && count < NODE_LIMIT; i++) {
            int *from = &distance[g_array_index(arrows, Arrow, i).from];
            int *to = &distance[g_array_index(arrows, Arrow, i).to];
            if (MIN(*from, *to) == reach && MAX(*from, *to) == FAR) {
                *(*from == FAR ? from : to) = reach + 1;
                count++;
            }
        }
    }
    bool *chosen = g_new(bool, model->group_count);
    for (uint32_t i = 0; i < model->group_count; i++)
        chosen[i] = distance[i] != FAR || count++ < NODE_LIMIT;
    return chosen;
}

static json_t *node_to_json(const Results *results, const Group *group, bool is_bottleneck)
{
    const ActorResult all = results_fold(results, &group->members);
    json_t *node =
        json_pack("{si so ss si sb so so}", "id", (int)group->index, "name", json_text(group->name),
                  "type", group->type->name, "count", (int)group->members.count, "bottleneck",
                  is_bottleneck, "entered", json_figure(all.figures[ACTOR_ENTERED]), "mean_content",
                  json_figure(all.figures[ACTOR_MEAN_CONTENT]));
    if (group->type->traits & TRAIT_SHARES) {
        json_t *shares = json_object();
        for (int share = 0; share < SHARES; share++)
            json_object_set_new(shares, share_names[share],
                                json_figure(all.figures[ACTOR_SHARE + share]));
        json_object_set_new(node, "share", shares);
        json_object_set_new(node, "utilisation", json_figure(results_utilisation(&all)));
    }
    return node;
}

json_t *diagram_to_json(const Results *results)
{
    const Model *model = results->model;
    const ActorId bottleneck = results_bottleneck(results);
    const uint32_t centre = bottleneck == ACTOR_NONE ? 0 : model->actors[bottleneck].group->index;
    g_autoptr(GArray) arrows = diagram_arrows(model);
    g_autofree bool *chosen = choose_nodes(model, arrows, centre);

    json_t *nodes = json_array();
    for (uint32_t i = 0; i < model->group_count; i++)
        if (chosen[i])
            json_array_append_new(nodes, node_to_json(results, &model->groups[i],
                                                      bottleneck != ACTOR_NONE && i == centre));
    json_t *edges = json_array();
    for (guint i = 0; i < arrows->len && json_array_size(edges) < ARROW_LIMIT; i++) {
        const Arrow *arrow = &g_array_index(arrows, Arrow, i);
        if (chosen[arrow->from] && chosen[arrow->to])
            json_array_append_new(edges,
                                  json_pack("{si si ss}", "from", (int)arrow->from, "to",
                                            (int)arrow->to, "kind", arrow_names[arrow->kind]));
    }
    return json_pack("{so so si si}", "nodes", nodes, "edges", edges, "node_count",
                     (int)model->group_count, "edge_count", (int)arrows->len);
}
