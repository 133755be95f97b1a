/* The sections `run:` and `cluster:`. */
#include "model/loading.h"

#include <string.h>

#define POSITIVE "{'type': 'integer', 'minimum': 1}"

const SectionKey run_keys[] = {
    {"until",
     "When the run ends. Without it, the run ends with the last thing that happens to a part.",
     "@moment"},
    {"warmup",
     "Statistics leave out everything up to and including this time. With auto, takt finds it.",
     "{'anyOf': [{'const': 'auto'}, @moment]}"},
    {"seed", "Decides every random draw. The default is 1.", "{'type': 'integer', 'minimum': 0}"},
    {"replications", "How many runs to make, each with other draws. The default is 1.", POSITIVE},
    {"group_by", "An attribute. The figures for parts are also given for each of its values.",
     "{'type': 'string'}"},
    {"max_parts", "The run stops if one actor holds more parts than this.", POSITIVE},
    {"start", "The date and clock time of time 0, such as 2027-03-01 06:00.", "{'type': 'string'}"},
    {"date_order", "How to read a date such as 01/03/2027.", "{'enum': ['dmy', 'mdy', 'ymd']}"},
    {"order_unit", "The unit of bare numbers in order lists, where the header states none.",
     "@unit"},
    {"decimal_mark", "How to read a number such as 1.234 or 1,234 in a CSV file.",
     "{'enum': ['point', 'comma']}"},
    {0},
};

const SectionKey cluster_keys[] = {
    {"processes",
     "A process for each actor, or a number of workers. The default, 1, is one process for all.",
     "{'anyOf': [{'const': 'each'}, " POSITIVE "]}"},
    {"pins", "Actors or groups that must run on a certain worker, as NAME: WORKER, counted from 1.",
     "{'type': 'object', 'additionalProperties': " POSITIVE "}"},
    {0},
};

static bool check_keys(Reader *reader, const Node *node, const char *what, const SectionKey *keys)
{
    const char *names[G_N_ELEMENTS(run_keys)] = {0};
    for (size_t i = 0; keys[i].name; i++)
        names[i] = keys[i].name;
    return !node || reader_map_of(reader, node, what, names);
}

static bool read_optional_count(Reader *reader, const Node *map, const char *key, int64_t most,
                                int64_t *count)
{
    const Node *node = node_get(map, key);
    return !node || reader_count(reader, node, key, 1, most, count);
}

static bool read_notation(Reader *reader, const Node *run)
{
    static const char *const marks[] = {"point", "comma", NULL};
    const Node *order = node_get(run, "date_order");
    const Node *start = node_get(run, "start");
    const Node *unit = node_get(run, "order_unit");
    const Node *mark = node_get(run, "decimal_mark");
    int index = 0;
    if (order && !reader_word(reader, order, "date_order", date_order_words, &index))
        return false;
    reader->almanac.orders = order ? 1U << index : DATE_ANY_ORDER;
    if (mark && !reader_word(reader, mark, "decimal_mark", marks, &index))
        return false;
    if (mark)
        reader->decimal_mark = ".,"[index];
    if (unit && !reader_unit(reader, unit, "order_unit", &reader->order_unit))
        return false;
    const char *date = start ? reader_text(reader, start, "start") : NULL;
    return !start ||
           (date && reader_check(reader, start->place, almanac_set_start(&reader->almanac, date)));
}

static bool read_seed(Reader *reader, const Node *node, uint64_t *seed)
{
    const char *text = reader_text(reader, node, "seed");
    return text && (g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, seed, NULL) ||
                    reader_fail(reader, node->place,
                                "seed must be a whole number from 0 to 2^63 - 1, not '%s'", text));
}

static bool read_span(Reader *reader, const Node *run, Scenario *scenario)
{
    Time *end = &reader->model->run.until;
    const Node *until = node_get(run, "until");
    const Node *warmup = node_get(run, "warmup");
    if (until && !reader_moment(reader, until, "until", NULL, end))
        return false;
    scenario->warmup = -1;
    scenario->warmup_auto = warmup && g_ascii_strcasecmp(warmup->text, "auto") == 0;
    if (!warmup || scenario->warmup_auto)
        return true;
    if (g_ascii_isalpha(*warmup->text) && !strpbrk(warmup->text, "0123456789"))
        return reader_fail(reader, warmup->place, "warmup is a duration or auto, not '%s'",
                           warmup->text);
    if (!reader_moment(reader, warmup, "warmup", NULL, &scenario->warmup))
        return false;
    /* --until may cut any model short for a quick look. */
    const bool cut_short = until && until->place.line == 0 && warmup->place.line > 0;
    return !until || cut_short || scenario->warmup < *end ||
           reader_fail(
               reader, warmup->place,
               "the warmup of %s leaves nothing of a run until %s; shorten it, or run longer",
               warmup->text, until->text);
}

bool read_run(Reader *reader, const Node *node, Scenario *scenario)
{
    const Node *seed = node_get(node, "seed");
    const Node *group_by = node_get(node, "group_by");
    int64_t replications = 1;
    int64_t max_parts = DEFAULT_MAX_PARTS;
    scenario->seed = 1;
    if (!check_keys(reader, node, "run", run_keys) || !read_notation(reader, node) ||
        !read_span(reader, node, scenario) || (seed && !read_seed(reader, seed, &scenario->seed)) ||
        !read_optional_count(reader, node, "replications", LIMIT_REPLICATIONS, &replications) ||
        !read_optional_count(reader, node, "max_parts", INT64_MAX, &max_parts))
        return false;
    scenario->replications = (uint32_t)replications;
    reader->model->run.max_parts = (uint64_t)max_parts;
    scenario->start = almanac_start(&reader->almanac);
    if (group_by)
        reader->model->run.group_by = reader_attribute(reader, group_by, "group_by");
    return !reader->error;
}

static bool read_pins(Reader *reader, const Node *pins, uint32_t workers, GArray *list)
{
    if (!reader_map(reader, pins, "pins"))
        return false;
    bool *pinned = document_alloc(reader->document, reader->model->actor_count);
    for (uint32_t i = 0; i < pins->count; i++) {
        const Entry *entry = &pins->entries[i];
        ActorList actors = {0};
        int64_t worker = 0;
        if (!reader_actors(reader, entry->key, &actors) ||
            !reader_count(reader, entry->value, "a worker's number", 1, LIMIT_WORKERS, &worker))
            return false;
        if (worker > workers)
            return reader_fail(reader, entry->value->place,
                               "there is no worker %s; processes is %u, so choose one up to that",
                               entry->value->text, workers);
        for (uint32_t j = 0; j < actors.count; j++) {
            const Pin pin = {actors.ids[j], (uint32_t)worker - 1};
            if (pinned[pin.actor])
                return reader_fail(reader, entry->key->place,
                                   "'%s' is pinned with its group already; pin one or the other",
                                   entry->key->text);
            pinned[pin.actor] = true;
            g_array_append_val(list, pin);
        }
    }
    return true;
}

bool read_cluster(Reader *reader, const Node *node, Scenario *scenario)
{
    if (!check_keys(reader, node, "cluster", cluster_keys))
        return false;
    const Node *processes = node_get(node, "processes");
    const Node *pins = node_get(node, "pins");
    int64_t count = 1;
    if (processes && g_ascii_strcasecmp(processes->text, "each") == 0)
        count = PROCESSES_EACH;
    else if (processes && g_ascii_isalpha(*processes->text))
        return reader_fail(reader, processes->place, "processes is each or a number, not '%s'",
                           processes->text);
    else if (!read_optional_count(reader, node, "processes", LIMIT_WORKERS, &count))
        return false;
    scenario->processes = (uint32_t)count;
    /* An option may ask for fewer workers than the file had in mind. */
    const bool binding = processes && count > 1 && processes->place.line > 0;
    return !pins ||
           read_pins(reader, pins, binding ? (uint32_t)count : LIMIT_WORKERS, scenario->pins);
}
