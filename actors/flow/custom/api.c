/* What actions can ask for, in either language. Every argument is checked here. */
#include "flow/custom/custom.h"
#include "flow/custom/names.h"
#include "kernel/random.h"
#include "kernel/signal.h"

#include <inttypes.h>
#include <string.h>

enum { STORAGE_LIMIT = 10000 };

const char *const place_names[] = {
    [TAKT_STORAGE] = "storage", [TAKT_OUTPUT] = "output", [TAKT_INPUT] = "input"};

static const TaktValue no_value = {NAN, NULL};

static TaktValue value_of(Datum datum)
{
    return (TaktValue){datum.number, datum.text};
}

static bool require(Custom *custom, bool condition, const char *message)
{
    if (!condition)
        custom_misuse(custom, "%s", message);
    return condition;
}

static bool is_name(Custom *custom, const char *name)
{
    return require(custom, name && *name && g_utf8_validate(name, -1, NULL),
                   "a name is missing, or is not UTF-8");
}

static bool may_change(Custom *custom)
{
    return require(custom, custom->running != ACTION_TEST_ENTRY,
                   "`test_entry` may only look: make changes in `entry`") &&
           require(custom, custom->running != ACTIONS, "only an action can make changes") &&
           !custom->failed;
}

static double now(TaktActor *user)
{
    return time_seconds(actor_now(&custom_of(user)->actor));
}

static const char *own_name(TaktActor *user)
{
    return actor_info(&custom_of(user)->actor)->name;
}

static int places(TaktActor *user, TaktPlaceType type)
{
    const Custom *custom = custom_of(user);
    if (type == TAKT_STORAGE)
        return (int)custom->storages->len;
    return type == TAKT_INPUT ? custom->input_count : custom->output_count;
}

static bool exists(Custom *custom, TaktPlaceType type, int index)
{
    const int count = places(&custom->user, type);
    if (index < 1 || index > count)
        custom_misuse(custom, "there is no %s %d: the actor has %d, counted from 1",
                      place_names[type], index, count);
    return index >= 1 && index <= count;
}

static Held *find_part(Custom *custom, TaktPart part)
{
    Held *held = g_hash_table_lookup(custom->parts, GSIZE_TO_POINTER(part));
    require(custom, held, part ? "this part is no longer here" : "the part is missing");
    return held;
}

static TaktValue parameter(TaktActor *user, const char *name, int position)
{
    Custom *custom = custom_of(user);
    const Parameters *parameters = &custom->settings->parameters;
    if (!is_name(custom, name) || !require(custom, position >= 1, "positions count from 1"))
        return no_value;
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Parameter *item = &parameters->items[i];
        if (strcmp(item->name, name) == 0 && (uint32_t)position <= item->count)
            return value_of(item->values[position - 1]);
    }
    return no_value;
}

static bool is_in_setup(Custom *custom)
{
    return require(custom, custom->running == ACTION_SETUP,
                   "storages are added and connected only in `setup`");
}

static int add_storage(TaktActor *user, int64_t capacity, TaktOrder order, const char *attribute)
{
    Custom *custom = custom_of(user);
    const bool sorts = order == TAKT_ASCENDING || order == TAKT_DESCENDING;
    if (!is_in_setup(custom) || !require(custom, capacity >= 1, "a capacity is 1 or more") ||
        !require(custom, (unsigned)order <= TAKT_DESCENDING, "there is no such order") ||
        !require(custom, sorts == (attribute != NULL),
                 "the orders ascending and descending need an attribute, and no other takes one") ||
        !require(custom, custom->storages->len < STORAGE_LIMIT, "10,000 storages are the most"))
        return 0;
    const int number = (int)custom->storages->len + 1;
    g_ptr_array_add(custom->storages, storage_new(number, capacity, order, symbol_of(attribute)));
    return number;
}

static void connect_input(TaktActor *user, int input, int storage)
{
    Custom *custom = custom_of(user);
    if (is_in_setup(custom) && exists(custom, TAKT_INPUT, input) &&
        exists(custom, TAKT_STORAGE, storage))
        custom->input_storages[input - 1] = storage;
}

static int64_t count_parts(TaktActor *user, int storage)
{
    Custom *custom = custom_of(user);
    return exists(custom, TAKT_STORAGE, storage)
               ? g_tree_nnodes(custom_storage(custom, storage)->parts)
               : 0;
}

static const char *part_id(TaktActor *user, TaktPart part)
{
    Custom *custom = custom_of(user);
    Held *held = find_part(custom, part);
    if (!held)
        return "";
    if (!held->id)
        held->id = g_strdup_printf("%s:%" PRIu64,
                                   actor_model(&custom->actor)->actors[held->part->source].name,
                                   held->part->number);
    return held->id;
}

static TaktValue get(TaktActor *user, TaktPart part, const char *name)
{
    Custom *custom = custom_of(user);
    const Held *held = find_part(custom, part);
    return held && is_name(custom, name) ? value_of(part_field(held->part, name)) : no_value;
}

static void set(TaktActor *user, TaktPart part, const char *name, TaktValue value)
{
    Custom *custom = custom_of(user);
    const Held *held = find_part(custom, part);
    if (!held || !may_change(custom) || !is_name(custom, name) ||
        !require(custom, !held->read_only, "the part has left: change it before it is forwarded") ||
        !require(custom, value.text ? g_utf8_validate(value.text, -1, NULL) : !isnan(value.number),
                 "an attribute is a number or a text in UTF-8"))
        return;
    const Datum datum = value.text ? datum_text(value.text) : datum_number(value.number);
    if (!part_set_attribute(held->part, symbol_of(name), datum))
        custom_misuse(custom, "a part has %d attributes at most", PART_ATTRIBUTE_LIMIT);
}

/* Looks up the part, the storage and the destination, as far as they are given. */
static bool resolve(Custom *custom, TaktEventKind kind, const TaktPlan *given, Plan *plan)
{
    *plan = (Plan){.kind = kind, .priority = given->priority};
    if (!may_change(custom) ||
        !require(custom, (unsigned)kind <= TAKT_DESTROY, "there is no such kind of event") ||
        (given->part && !(plan->held = find_part(custom, given->part))) ||
        (given->storage && !exists(custom, TAKT_STORAGE, given->storage)))
        return false;
    if (given->storage)
        plan->storage = custom_storage(custom, given->storage);
    const TaktPlace to = given->to;
    if (!to.type && !to.index)
        return true;
    if (!require(custom, to.type == TAKT_STORAGE || to.type == TAKT_OUTPUT,
                 "a part goes to a storage or an output") ||
        !exists(custom, to.type, to.index))
        return false;
    plan->destination = to.type == TAKT_STORAGE ? &custom_storage(custom, to.index)->destination
                                                : &custom->outputs[to.index - 1].destination;
    return true;
}

static const char *what_is_wrong(const Plan *plan)
{
    const bool is_for_storage = plan->kind == TAKT_GENERATE || plan->kind == TAKT_ITERATE;
    if (plan->kind == TAKT_ANY_EVENT)
        return "the kind of event is missing";
    if (is_for_storage && (!plan->storage || plan->held))
        return "a generate or an iterate needs a storage, and takes no part";
    if (!is_for_storage && plan->kind != TAKT_TIMER && !plan->held)
        return "a forward or a destroy needs a part";
    if ((plan->kind == TAKT_FORWARD) != (plan->destination != NULL))
        return "a forward needs a storage or an output to go to, and no other event takes one";
    if (!plan->held)
        return NULL;
    if (!plan->held->storage)
        return "the part has left its storage, so it can have no more events there";
    if (plan->storage && plan->storage != plan->held->storage)
        return "the part is in another storage";
    if (plan->destination == &plan->held->storage->destination)
        return "the part is in that storage already";
    return NULL;
}

static TaktEvent schedule(TaktActor *user, TaktEventKind kind, const TaktPlan *given)
{
    Custom *custom = custom_of(user);
    Plan plan;
    if (!resolve(custom, kind, given, &plan))
        return 0;
    const char *wrong = what_is_wrong(&plan);
    if (!require(custom, !wrong, wrong) ||
        !require(custom, given->delay >= 0 && given->delay <= time_seconds(TIME_LIMIT),
                 "a delay is a number of seconds from 0 up to 10,000 years"))
        return 0;
    if (plan.held)
        plan.storage = plan.held->storage;
    if (kind == TAKT_GENERATE)
        plan.destination = &plan.storage->destination;
    plan.tag = g_strdup(given->tag);
    return agenda_add(custom, plan, time_from_seconds(given->delay));
}

static bool cancel_plan(Custom *custom, Plan *plan)
{
    const Destination *to = plan->destination;
    if (to && to->place.type == TAKT_OUTPUT && ((const Output *)to)->offered == plan)
        return false;
    plan_end(custom, plan);
    return true;
}

static bool cancel(TaktActor *user, TaktEvent event)
{
    Custom *custom = custom_of(user);
    Plan *plan = g_hash_table_lookup(custom->plans, GSIZE_TO_POINTER(event));
    return may_change(custom) && plan && cancel_plan(custom, plan);
}

static int compare_handles(gconstpointer a, gconstpointer b)
{
    return ((const Plan *)a)->handle < ((const Plan *)b)->handle ? -1 : 1;
}

static int64_t cancel_all(TaktActor *user, TaktEventKind kind, const TaktPlan *given)
{
    Custom *custom = custom_of(user);
    Plan pattern;
    if (!resolve(custom, kind, given, &pattern))
        return 0;
    g_autoptr(GList) plans = pattern.held ? g_list_copy(pattern.held->plans.head)
                                          : g_hash_table_get_values(custom->plans);
    g_autoptr(GList) matches = NULL;
    for (GList *link = plans; link; link = link->next) {
        Plan *plan = link->data;
        if ((!kind || kind == plan->kind) &&
            (!pattern.storage || pattern.storage == plan->storage) &&
            (!pattern.destination || pattern.destination == plan->destination) &&
            (!given->tag || strcmp(given->tag, plan->tag ? plan->tag : "") == 0))
            matches = g_list_prepend(matches, plan);
    }
    /* Their destinations are served in this order, which must not be that of a hash table. */
    matches = g_list_sort(matches, compare_handles);
    int64_t count = 0;
    for (GList *link = matches; link; link = link->next)
        count += cancel_plan(custom, link->data);
    return count;
}

static double read_signal(TaktActor *user, const char *name)
{
    Custom *custom = custom_of(user);
    if (!is_name(custom, name))
        return 0;
    const double value = signal_by_name(&custom->actor, name);
    if (isnan(value))
        custom_misuse(custom, NO_SUCH_SIGNAL, name, name);
    return value;
}

static void write_signal(TaktActor *user, const char *name, double value)
{
    Custom *custom = custom_of(user);
    if (may_change(custom) && is_name(custom, name) &&
        require(custom, !g_strv_contains(tally_signals, name),
                "every actor has a signal of that name already: choose another") &&
        require(custom, !isnan(value), "a signal is a number") && custom->actor.group->watched)
        signal_write(&custom->actor, symbol_of(name), value);
}

static double uniform(TaktActor *user)
{
    return random_uniform(&custom_of(user)->stream);
}

static double exponential(TaktActor *user)
{
    return random_exponential(&custom_of(user)->stream);
}

static double normal(TaktActor *user)
{
    return random_normal(&custom_of(user)->stream);
}

static void fail(TaktActor *user, const char *message)
{
    custom_misuse(custom_of(user), "%.1000s", message ? message : "it failed");
}

const TaktApi custom_api = {
    .now = now,
    .name = own_name,
    .places = places,
    .parameter = parameter,
    .add_storage = add_storage,
    .connect = connect_input,
    .count = count_parts,
    .part_id = part_id,
    .get = get,
    .set = set,
    .schedule = schedule,
    .cancel = cancel,
    .cancel_all = cancel_all,
    .read_signal = read_signal,
    .write_signal = write_signal,
    .uniform = uniform,
    .exponential = exponential,
    .normal = normal,
    .fail = fail,
};
