#include "report/orders.h"

#include "text.h"

typedef struct {
    ActorId id;
    const OrderList *list;
    Outcome *outcomes; /* by order; `number` is 0 until it has been released */
} OrderSource;

struct OrderWriter {
    Observer observer;
    const Scenario *scenario;
    FILE *stream;
    GArray *sources;       /* OrderSource, in name order */
    GPtrArray *attributes; /* Symbol: the further columns of every list */
    GString *row;
};

static int compare_source(const void *id, const void *source)
{
    const ActorId wanted = *(const ActorId *)id;
    const ActorId found = ((const OrderSource *)source)->id;
    return (wanted > found) - (wanted < found);
}

static void note_outcomes(Observer *observer, const Outcome *outcomes, size_t count)
{
    const GArray *sources = ((OrderWriter *)observer)->sources;
    for (const Outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
        const OrderSource *source =
            bsearch(&outcome->source, sources->data, sources->len, sizeof *source, compare_source);
        if (source && outcome->number - 1 < source->list->count)
            source->outcomes[outcome->number - 1] = *outcome;
    }
}

static void put_text(GString *row, const char *text)
{
    g_string_append_c(row, ',');
    text_append_cell(row, text);
}

static void put_time(GString *row, Time time)
{
    char digits[TEXT_EXACT_SIZE];
    g_string_append_c(row, ',');
    if (time != TIME_NEVER)
        g_string_append_len(row, digits, text_put_time(digits, time) - digits);
}

static void put_date(GString *row, GDateTime *start, Time time)
{
    g_autoptr(GDateTime) date = time == TIME_NEVER ? NULL : g_date_time_add(start, time);
    g_autofree char *text = date ? g_date_time_format(date, "%Y-%m-%d %H:%M:%S") : NULL;
    put_text(row, text ? text : "");
}

static void put_attribute(GString *row, const Order *order, Symbol name)
{
    Datum value = DATUM_NONE;
    for (uint32_t i = 0; i < order->attribute_count; i++)
        if (order->attributes[i].name == name)
            value = order->attributes[i].value;
    g_autofree char *text = datum_format(value);
    put_text(row, text);
}

static Time between(Time from, Time to)
{
    return from == TIME_NEVER || to == TIME_NEVER ? TIME_NEVER : to - from;
}

static const char *status_of(const Outcome *outcome)
{
    if (outcome->number == 0)
        return "unreleased";
    if (outcome->ended == TIME_NEVER)
        return outcome->started == TIME_NEVER ? "waiting" : "started";
    return outcome->dropped ? "dropped" : "finished";
}

static void put_order(OrderWriter *writer, const OrderSource *source, uint32_t index)
{
    static const Outcome unreleased = {.started = TIME_NEVER, .ended = TIME_NEVER};
    const Order *order = &source->list->orders[index];
    const Outcome *outcome =
        source->outcomes[index].number ? &source->outcomes[index] : &unreleased;
    const Time flow_time = outcome->dropped ? TIME_NEVER : between(order->release, outcome->ended);
    const Time lateness = outcome->dropped ? TIME_NEVER : between(order->due, outcome->ended);
    const Time moments[] = {order->release, order->due, outcome->started, outcome->ended};
    const Time spans[] = {flow_time,
                          outcome->worked,
                          between(outcome->worked, flow_time),
                          between(order->release, outcome->started),
                          lateness,
                          MAX(lateness, 0)};

    GString *row = writer->row;
    g_autofree char *part =
        g_strdup_printf("%s:%u", writer->scenario->model->actors[source->id].name, index + 1);
    text_append_cell(row, order->name);
    put_text(row, part);
    put_text(row, status_of(outcome));
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++)
        put_time(row, moments[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(spans); i++)
        put_time(row, spans[i]);
    for (size_t i = 0; writer->scenario->start && i < G_N_ELEMENTS(moments); i++)
        put_date(row, writer->scenario->start, moments[i]);
    for (guint i = 0; i < writer->attributes->len; i++)
        put_attribute(row, order, writer->attributes->pdata[i]);
}

static void put_header(OrderWriter *writer)
{
    g_string_append(writer->row, "order,part,status,release,due,start,finish,flow_time,worked,wait,"
                                 "first_wait,lateness,tardiness");
    if (writer->scenario->start)
        g_string_append(writer->row, ",release_date,due_date,start_date,finish_date");
    g_auto(GStrv) own = g_strsplit(writer->row->str, ",", -1);
    for (guint i = 0; i < writer->attributes->len; i++) {
        const char *name = writer->attributes->pdata[i];
        const bool clashes = g_strv_contains((const char *const *)own, name);
        g_autofree char *heading = g_strconcat(clashes ? "attribute." : "", name, NULL);
        put_text(writer->row, heading);
    }
}

static void end_row(OrderWriter *writer)
{
    g_string_append_c(writer->row, '\n');
    (void)fputs(writer->row->str, writer->stream);
    g_string_truncate(writer->row, 0);
}

static void write_all(Observer *observer, Engine *engine, const Figures *figures)
{
    (void)engine;
    OrderWriter *writer = (OrderWriter *)observer;
    if (!figures)
        return;
    put_header(writer);
    end_row(writer);
    for (guint i = 0; i < writer->sources->len; i++) {
        const OrderSource *source = &g_array_index(writer->sources, OrderSource, i);
        for (uint32_t index = 0; index < source->list->count; index++) {
            put_order(writer, source, index);
            end_row(writer);
        }
    }
}

static void add_source(OrderWriter *writer, ActorId id, const OrderList *list, GHashTable *seen)
{
    const OrderSource source = {id, list, g_new0(Outcome, list->count)};
    g_array_append_val(writer->sources, source);
    for (const Order *order = list->orders; order < list->orders + list->count; order++)
        for (uint32_t i = 0; i < order->attribute_count; i++)
            if (g_hash_table_add(seen, (char *)order->attributes[i].name))
                g_ptr_array_add(writer->attributes, (char *)order->attributes[i].name);
}

OrderWriter *order_writer_new(const Scenario *scenario, FILE *stream)
{
    OrderWriter *writer = g_new(OrderWriter, 1);
    *writer = (OrderWriter){
        .observer = {.outcomes = note_outcomes, .finish = write_all},
        .scenario = scenario,
        .stream = stream,
        .sources = g_array_new(false, false, sizeof(OrderSource)),
        .attributes = g_ptr_array_new(),
        .row = g_string_new(NULL),
    };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (ActorId id = 0; id < scenario->model->actor_count; id++) {
        const OrderList *list = group_orders(scenario->model->actors[id].group);
        if (list)
            add_source(writer, id, list, seen);
    }
    if (writer->sources->len > 0)
        return writer;
    order_writer_free(writer);
    return NULL;
}

void order_writer_free(OrderWriter *writer)
{
    for (guint i = 0; i < writer->sources->len; i++)
        g_free(g_array_index(writer->sources, OrderSource, i).outcomes);
    g_array_unref(writer->sources);
    g_ptr_array_unref(writer->attributes);
    g_string_free(writer->row, true);
    g_free(writer);
}

Observer *order_writer_observer(OrderWriter *writer)
{
    return &writer->observer;
}
