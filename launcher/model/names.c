/* The actors' names: making groups and their members, and finding them again. */
#include "model/loading.h"
#include "model/spelling.h"

#include <stdio.h>
#include <string.h>

#define CONTROL_SUFFIX ".control"

const Node *group_node(const Reader *reader, const Group *group)
{
    return reader->actors->entries[group->index].value;
}

static const Node *group_key(const Reader *reader, const Group *group)
{
    return reader->actors->entries[group->index].key;
}

static bool is_counted(const Reader *reader, const Group *group)
{
    return node_entry(group_node(reader, group), "count") != NULL;
}

static bool refuse_typeless(Reader *reader, const Entry *entry, const char *const *type_names)
{
    for (uint32_t i = 0; i < entry->value->count; i++) {
        const Node *key = entry->value->entries[i].key;
        if (g_str_has_prefix(key->text, "type:"))
            return reader_fail(reader, key->place,
                               "'%s' is read as one word; put a space after the colon", key->text);
        if (spelling_distance(key->text, "type") <= 1)
            return reader_fail(reader, key->place, "an actor has no key '%s'; did you mean 'type'?",
                               key->text);
    }
    return reader_fail_among(reader, entry->key->place, "", type_names,
                             "the actor '%s' needs the key 'type'", entry->key->text);
}

static bool read_type(Reader *reader, const Entry *entry, const char *const *type_names,
                      Group *group)
{
    const Node *node = node_get(entry->value, "type");
    if (!node)
        return refuse_typeless(reader, entry, type_names);
    int index = 0;
    if (!reader_word(reader, node, "type", type_names, &index))
        return false;
    group->type = actor_types[index];
    return true;
}

static bool read_group(Reader *reader, const Entry *entry, const char *const *type_names,
                       Group *group)
{
    group->name = reader_name(reader, entry->key, "an actor's name");
    if (!group->name)
        return false;
    if (!g_str_equal(group->name, entry->key->text))
        return reader_fail(reader, entry->key->place,
                           "the name '%s' begins or ends with a space; remove it",
                           entry->key->text);
    if (g_str_has_suffix(group->name, CONTROL_SUFFIX))
        return reader_fail(reader, entry->key->place,
                           "'%s' would be read as a control port; choose another name",
                           group->name);
    if (!reader_map(reader, entry->value, group->name) ||
        !read_type(reader, entry, type_names, group))
        return false;
    const Node *count = node_get(entry->value, "count");
    int64_t members = 1;
    if (count && !reader_count(reader, count, "count", 1, LIMIT_ACTORS, &members))
        return false;
    group->members.count = (uint32_t)members;
    return reader_spend(reader, (count ? count : entry->key)->place, &reader->actor_count,
                        (uint64_t)members, LIMIT_ACTORS, "actors");
}

static void name_members(Model *model, const Group *group, ActorInfo *members)
{
    char number[16];
    const size_t stem = strlen(group->name);
    const size_t room =
        stem + 1 + (size_t)snprintf(number, sizeof number, "-%u", group->members.count);
    char *name = model_alloc(model, room * group->members.count);
    for (uint32_t i = 0; i < group->members.count; i++, name += room) {
        memcpy(name, group->name, stem);
        snprintf(name + stem, room - stem, "-%u", i + 1);
        members[i] = (ActorInfo){.name = name, .group = group};
    }
}

static int compare_actors(const void *a, const void *b)
{
    return name_compare(((const ActorInfo *)a)->name, ((const ActorInfo *)b)->name);
}

/* Groups seldom interleave, so the sort is seldom needed. */
static void sort_actors(Model *model)
{
    for (uint32_t i = 1; i < model->actor_count; i++)
        if (compare_actors(&model->actors[i - 1], &model->actors[i]) > 0) {
            qsort(model->actors, model->actor_count, sizeof(ActorInfo), compare_actors);
            return;
        }
}

static void list_members(Model *model)
{
    ActorId *ids = model_alloc(model, model->actor_count * sizeof(ActorId));
    ActorId **next = g_new(ActorId *, model->group_count);
    for (uint32_t i = 0; i < model->group_count; i++) {
        model->groups[i].members.ids = next[i] = ids;
        ids += model->groups[i].members.count;
    }
    for (ActorId id = 0; id < model->actor_count; id++)
        *next[model->actors[id].group->index]++ = id;
    g_free(next);
}

static const Group *find_group(const Reader *reader, const char *name)
{
    const Entry *entry = node_entry(reader->actors, name);
    return entry ? &reader->model->groups[entry - reader->actors->entries] : NULL;
}

/* An entry may not have the name of another's member, such as mill-2. */
static bool check_clash(Reader *reader, const Group *group)
{
    const char *dash = strrchr(group->name, '-');
    guint64 number = 0;
    if (!dash || dash[1] == '0' ||
        !g_ascii_string_to_unsigned(dash + 1, 10, 1, LIMIT_ACTORS, &number, NULL))
        return true;
    g_autofree char *stem = g_strndup(group->name, (size_t)(dash - group->name));
    const Group *other = find_group(reader, stem);
    if (!other || !is_counted(reader, other) || number > other->members.count)
        return true;
    return reader_fail(reader, group_key(reader, group)->place,
                       "'%s' is also a member of '%s', which has count: %u; rename one of the two",
                       group->name, stem, other->members.count);
}

bool read_groups(Reader *reader)
{
    Model *model = reader->model;
    g_autoptr(GPtrArray) type_names = g_ptr_array_sized_new(32);
    for (const ActorType *const *type = actor_types; *type; type++)
        g_ptr_array_add(type_names, (gpointer)(*type)->name);
    g_ptr_array_add(type_names, NULL);
    model->group_count = reader->actors->count;
    model->groups = model_alloc(model, model->group_count * sizeof(Group));
    for (uint32_t i = 0; i < model->group_count; i++) {
        model->groups[i].index = i;
        if (!read_group(reader, &reader->actors->entries[i], (const char **)type_names->pdata,
                        &model->groups[i]))
            return false;
    }
    for (uint32_t i = 0; i < model->group_count; i++)
        if (!check_clash(reader, &model->groups[i]))
            return false;

    model->actors = model_alloc(model, reader->actor_count * sizeof(ActorInfo));
    for (uint32_t i = 0; i < model->group_count; i++) {
        const Group *group = &model->groups[i];
        ActorInfo *members = &model->actors[model->actor_count];
        if (is_counted(reader, group))
            name_members(model, group, members);
        else
            *members = (ActorInfo){.name = group->name, .group = group};
        model->actor_count += group->members.count;
    }
    sort_actors(model);
    list_members(model);
    return true;
}

static void refuse_name(Reader *reader, Place place, const char *name, const char *type)
{
    enum { NAMED_MEMBERS = 100 };
    const Model *model = reader->model;
    const char *dash = strrchr(name, '-');
    g_autofree char *stem = dash ? g_strndup(name, (size_t)(dash - name)) : NULL;
    const Group *near = stem ? find_group(reader, stem) : NULL;
    if (near && is_counted(reader, near)) {
        reader_fail(reader, place, "there is no %s '%s'; the group has %s-1 to %s-%u",
                    type ? type : "actor", name, stem, stem, near->members.count);
        return;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(1);
    for (uint32_t i = 0; model->groups && i < model->group_count; i++) {
        const Group *group = &model->groups[i];
        if (type && !g_str_equal(group->type->name, type))
            continue;
        g_ptr_array_add(names, (gpointer)group->name);
        if (!strpbrk(name, "0123456789") || !is_counted(reader, group) || names->len > 100000)
            continue;
        for (uint32_t j = 0; j < MIN(group->members.count, NAMED_MEMBERS); j++)
            g_ptr_array_add(names, (gpointer)model->actors[group->members.ids[j]].name);
    }
    g_ptr_array_add(names, NULL);
    reader_fail_among(reader, place, name, (const char **)names->pdata, "there is no %s '%s'",
                      type ? type : "actor", name);
}

static int compare_ids(const void *a, const void *b)
{
    const ActorId left = *(const ActorId *)a;
    const ActorId right = *(const ActorId *)b;
    return (left > right) - (left < right);
}

bool find_actors(Reader *reader, Place place, const char *name, const char *type, ActorList *actors)
{
    g_autofree char *composed = spelling_composed(name);
    name = composed ? composed : name;
    const Group *group = find_group(reader, name);
    if (group) {
        *actors = group->members;
    } else {
        const ActorId id = model_find_actor(reader->model, name);
        if (id == ACTOR_NONE) {
            refuse_name(reader, place, name, type);
            return false;
        }
        group = reader->model->actors[id].group;
        *actors = (ActorList){
            .count = 1,
            .ids = bsearch(&id, group->members.ids, group->members.count, sizeof id, compare_ids)};
    }
    return !type || g_str_equal(group->type->name, type) ||
           reader_fail(reader, place, "'%s' is of type %s; name an actor of type %s here", name,
                       group->type->name, type);
}

bool reader_actors(Reader *reader, const Node *name, ActorList *actors)
{
    const char *text = reader_text(reader, name, "an actor's name");
    return text && find_actors(reader, name->place, text, NULL, actors);
}

static bool read_listed(Reader *reader, const Node *node, const Key *key, ActorList *actors,
                        bool *control)
{
    const char *text = reader_text(reader, node, key->name);
    if (!text)
        return false;
    if (strchr(text, ',') && !node->quoted && !find_group(reader, text))
        return reader_fail(reader, node->place, "'%s' is read as one name; write a list as [%s]",
                           text, text);
    *control = key->kind == KEY_RECEIVERS && g_str_has_suffix(text, CONTROL_SUFFIX);
    g_autofree char *name = g_strndup(text, strlen(text) - (*control ? strlen(CONTROL_SUFFIX) : 0));
    if (!find_actors(reader, node->place, name, key->actor_type, actors))
        return false;
    const ActorType *type = reader->model->actors[actors->ids[0]].group->type;
    if (key->kind == KEY_RECEIVERS && *control && !(type->traits & TRAIT_CONTROL))
        return reader_fail(reader, node->place,
                           "'%s' is of type %s, which has no control port; remove " CONTROL_SUFFIX,
                           name, type->name);
    if (key->kind == KEY_RECEIVERS && !*control && !(type->traits & TRAIT_RECEIVES))
        return reader_fail(
            reader, node->place, "'%s' is of type %s, which takes no parts; name another actor%s",
            name, type->name, type->traits & TRAIT_CONTROL ? ", or its .control port" : "");
    return reader_spend(reader, node->place, &reader->listed_actors, actors->count,
                        LIMIT_LISTED_ACTORS, "actors in lists, with each group written out");
}

static bool check_each_once(Reader *reader, const Node *node, const ActorList *list)
{
    g_autofree ActorId *ids = g_memdup2(list->ids, list->count * sizeof(ActorId));
    qsort(ids, list->count, sizeof(ActorId), compare_ids);
    for (uint32_t i = 1; i < list->count; i++)
        if (ids[i] == ids[i - 1])
            return reader_fail(reader, node->place, "'%s' is in this list twice; name it once",
                               reader->model->actors[ids[i]].name);
    return true;
}

bool read_actor_list(Reader *reader, const Node *node, const Key *key, ActorList *list)
{
    const uint32_t items = node_item_count(node);
    ActorList *parts = document_alloc(reader->document, items * sizeof(ActorList));
    bool *is_control = document_alloc(reader->document, items);
    bool any_control = false;
    *list = (ActorList){0};
    for (uint32_t i = 0; i < items; i++) {
        if (!read_listed(reader, node_item(node, i), key, &parts[i], &is_control[i]))
            return false;
        list->count += parts[i].count;
        any_control |= is_control[i];
    }
    if (items == 0)
        return reader_fail(reader, node->place, "%s is an empty list; name an actor, or remove it",
                           key->name);
    if (key->kind == KEY_ACTOR && list->count > 1)
        return reader_fail(reader, node->place,
                           "%s takes one actor, not %u; name one, such as '%s'", key->name,
                           list->count, reader->model->actors[parts[0].ids[0]].name);
    if (items == 1 && !any_control) {
        *list = parts[0];
        return true;
    }
    ActorId *ids = model_alloc(reader->model, list->count * sizeof(ActorId));
    bool *control = any_control ? model_alloc(reader->model, list->count) : NULL;
    for (uint32_t i = 0, at = 0; i < items; at += parts[i++].count) {
        memcpy(ids + at, parts[i].ids, parts[i].count * sizeof(ActorId));
        if (control)
            memset(control + at, is_control[i], parts[i].count);
    }
    list->ids = ids;
    list->control = control;
    return key->kind == KEY_RECEIVERS || check_each_once(reader, node, list);
}

static bool read_signal(Reader *reader, const Entry *entry, SignalInput *input)
{
    const Place place = entry->value->place;
    input->name = reader_name(reader, entry->key, "a signal's name");
    const char *text = input->name ? reader_text(reader, entry->value, input->name) : NULL;
    if (!text)
        return false;
    const char *dot = strrchr(text, '.');
    if (!dot || dot == text || !dot[1])
        return reader_fail(reader, place, "'%s' is not ACTOR.SIGNAL; write it like buffer.length",
                           text);
    g_autofree char *name = g_strndup(text, (size_t)(dot - text));
    ActorList writers = {0};
    if (!find_actors(reader, place, name, NULL, &writers))
        return false;
    input->writer = writers.ids[0];
    input->signal = spelling_symbol(dot + 1);
    return writers.count == 1 ||
           reader_fail(reader, place, "'%s' is a group; name one member, as in %s-1%s", name, name,
                       dot);
}

bool read_signals(Reader *reader, const Node *node, SignalInputs *inputs)
{
    if (!reader_map(reader, node, "signals"))
        return false;
    SignalInput *items = model_alloc(reader->model, node->count * sizeof(SignalInput));
    *inputs = (SignalInputs){node->count, items};
    for (uint32_t i = 0; i < node->count; i++)
        if (!read_signal(reader, &node->entries[i], &items[i]))
            return false;
    return true;
}
