/* Calls and replies. */
#include "codec.h"

static const Column row_columns[] = {
    STAMP_COLUMNS(TraceRow, stamp),
    {MEMBER(TraceRow, actor), .range = HOLDS_ACTOR},
    {MEMBER(TraceRow, event), .range = HOLDS_BELOW, .end = TRACE_EVENTS},
    {MEMBER(TraceRow, part_number)},
    {MEMBER(TraceRow, part_source), .range = HOLDS_ACTOR_OR_NONE},
    {MEMBER(TraceRow, peer)},
};
static const Column command_columns[] = {
    STAMP_COLUMNS(Command, stamp),
    {MEMBER(Command, actor), .range = HOLDS_ACTOR},
    {MEMBER(Command, kind), .range = HOLDS_BELOW, .end = COMMAND_PAIR_MADE + 1},
    {MEMBER(Command, part_number)},
    {MEMBER(Command, part_source), .range = HOLDS_ACTOR_OR_NONE},
    {MEMBER(Command, machine), .range = HOLDS_ACTOR_OR_NONE},
    {MEMBER(Command, step), .range = HOLDS_STEP},
    {MEMBER(Command, duration), .range = HOLDS_TIME},
};
static const Column report_columns[] = {
    {MEMBER(Report, time), .range = HOLDS_TIME},
    {MEMBER(Report, actor), .range = HOLDS_ACTOR},
    {MEMBER(Report, kind), .range = HOLDS_BELOW, .end = REPORT_EXHAUSTED + 1},
    {MEMBER(Report, part_number)},
    {MEMBER(Report, part_source), .range = HOLDS_ACTOR_OR_NONE},
    {MEMBER(Report, machine), .range = HOLDS_ACTOR_OR_NONE},
};
static const Column outcome_columns[] = {
    {MEMBER(Outcome, number)},
    {MEMBER(Outcome, source), .range = HOLDS_ACTOR},
    {MEMBER(Outcome, dropped), .range = HOLDS_BELOW, .end = 2},
    {MEMBER(Outcome, started), .range = HOLDS_TIME},
    {MEMBER(Outcome, ended), .range = HOLDS_TIME},
    {MEMBER(Outcome, worked), .range = HOLDS_TIME},
};
static const Table row_table = {&takt__wire__rows__descriptor, sizeof(TraceRow), row_columns};
static const Table command_table = {&takt__wire__commands__descriptor, sizeof(Command),
                                    command_columns};
static const Table report_table = {&takt__wire__reports__descriptor, sizeof(Report),
                                   report_columns};
static const Table outcome_table = {&takt__wire__outcomes__descriptor, sizeof(Outcome),
                                    outcome_columns};

static Takt__Wire__Bundle **pack_bundles(Wire *wire, Records bundles)
{
    Takt__Wire__Bundle **messages = ARENA_NEW(&wire->written, Takt__Wire__Bundle *, bundles.count);
    for (size_t index = 0; index < bundles.count; index++) {
        const Bundle *bundle = (const Bundle *)bundles.items + index;
        Takt__Wire__Bundle *message =
            arena_message(&wire->written, &takt__wire__bundle__descriptor);
        message->worker = bundle->worker;
        message->count = bundle->count;
        message->first = wire_pack_stamp(wire, bundle->first);
        message->effect = wire_pack_stamp(wire, bundle->effect);
        message->mail = (ProtobufCBinaryData){bundle->size, (uint8_t *)bundle->mail};
        messages[index] = message;
    }
    return messages;
}

static bool unpack_bundles(Wire *wire, Takt__Wire__Bundle *const *messages, size_t count,
                           Records *records)
{
    Bundle *bundles = ARENA_NEW(&wire->read, Bundle, count);
    *records = (Records){bundles, count};
    for (size_t index = 0; index < count; index++) {
        const Takt__Wire__Bundle *message = messages[index];
        Bundle *bundle = &bundles[index];
        *bundle = (Bundle){.worker = message->worker,
                           .count = message->count,
                           .mail = message->mail.data,
                           .size = message->mail.len};
        if (bundle->worker >= wire->placement->worker_count)
            return wire_refuse(wire, "a bundle names a worker that does not exist");
        if (!wire_unpack_stamp(wire, message->first, &bundle->first) ||
            !wire_unpack_stamp(wire, message->effect, &bundle->effect))
            return false;
        if (bundle->count == 0 || bundle->count > bundle->size ||
            !stamp_before(bundle->first, bundle->effect))
            return wire_refuse(wire, "a bundle's count or stamps cannot be true");
    }
    return true;
}

bool wire_send_call(Wire *wire, const Call *call, const Postbox *postbox)
{
    Takt__Wire__Call message = TAKT__WIRE__CALL__INIT;
    Takt__Wire__Reset reset = TAKT__WIRE__RESET__INIT;
    Takt__Wire__Grant grant = TAKT__WIRE__GRANT__INIT;
    Takt__Wire__Collect collect = TAKT__WIRE__COLLECT__INIT;
    message.trace = call->trace;
    reset.time = call->reset_at;
    message.reset = call->resets ? &reset : NULL;
    message.n_bundles = call->bundles.count;
    message.bundles = pack_bundles(wire, call->bundles);
    message.reports = table_pack(&wire->written, &report_table, call->reports);
    if (call->task == TASK_RUN) {
        grant.limit = wire_pack_stamp(wire, call->grant.limit);
        grant.horizon = call->grant.horizon;
        grant.alive_until = call->grant.alive_until;
        grant.batch = call->grant.budget;
        message.task_case = TAKT__WIRE__CALL__TASK_GRANT;
        message.grant = &grant;
    } else {
        collect.time = call->collect_at;
        collect.final = call->task == TASK_COLLECT_FINAL;
        message.task_case = TAKT__WIRE__CALL__TASK_COLLECT;
        message.collect = &collect;
    }
    Takt__Wire__Frame frame = TAKT__WIRE__FRAME__INIT;
    frame.body_case = TAKT__WIRE__FRAME__BODY_CALL;
    frame.call = &message;
    return wire_send_frame(wire, &frame, postbox);
}

static bool unpack_task(Wire *wire, const Takt__Wire__Call *message, Call *call)
{
    if (message->task_case == TAKT__WIRE__CALL__TASK_COLLECT) {
        call->task = message->collect->final ? TASK_COLLECT_FINAL : TASK_COLLECT;
        call->collect_at = message->collect->time;
        return true;
    }
    if (message->task_case != TAKT__WIRE__CALL__TASK_GRANT)
        return wire_refuse(wire, "a call has no task");
    call->task = TASK_RUN;
    call->grant.horizon = message->grant->horizon;
    call->grant.alive_until = message->grant->alive_until;
    call->grant.budget = message->grant->batch;
    return wire_unpack_stamp(wire, message->grant->limit, &call->grant.limit);
}

bool wire_read_call(Wire *wire, const void *bytes, size_t size, Call *call)
{
    const Takt__Wire__Frame *frame =
        wire_read_frame(wire, bytes, size, TAKT__WIRE__FRAME__BODY_CALL);
    if (!frame)
        return false;
    const Takt__Wire__Call *message = frame->call;
    *call = (Call){
        .trace = message->trace & (TRACE_PARTS | TRACE_STATES),
        .resets = message->reset != NULL,
        .reset_at = message->reset ? message->reset->time : 0,
    };
    if (!unpack_task(wire, message, call))
        return false;
    if (!wire_is_time(call->reset_at) || !wire_is_time(call->collect_at) ||
        !wire_is_time(call->grant.horizon) || !wire_is_time(call->grant.alive_until))
        return wire_refuse(wire, "a time of the call is out of range");
    return unpack_bundles(wire, message->bundles, message->n_bundles, &call->bundles) &&
           table_unpack(wire, &wire->read, &report_table, message->reports, &call->reports);
}

bool wire_send_reply(Wire *wire, const Reply *reply, const Postbox *postbox)
{
    Takt__Wire__Reply message = TAKT__WIRE__REPLY__INIT;
    Takt__Wire__Fault fault = TAKT__WIRE__FAULT__INIT;
    Takt__Wire__Complaint complaint = TAKT__WIRE__COMPLAINT__INIT;
    message.next = wire_pack_stamp(wire, reply->next);
    message.promise = wire_pack_stamp(wire, reply->promise);
    message.alive = reply->alive;
    message.clock = reply->clock;
    message.events = reply->events;
    message.n_bundles = reply->bundles.count;
    message.bundles = pack_bundles(wire, reply->bundles);
    message.rows = table_pack(&wire->written, &row_table, reply->rows);
    message.commands = table_pack(&wire->written, &command_table, reply->commands);
    message.outcomes = table_pack(&wire->written, &outcome_table, reply->outcomes);
    wire_pack_first_ends(wire, reply->labels, &message);
    message.figures = reply->figures;
    if (reply->fault.kind != FAULT_NONE) {
        fault.kind = reply->fault.kind;
        fault.stamp = wire_pack_stamp(wire, reply->fault.stamp);
        fault.actor = reply->fault.actor;
        fault.text = reply->fault.text;
        message.fault = &fault;
    }
    if (reply->complaint) {
        complaint.worker = reply->culprit;
        complaint.text = (char *)reply->complaint;
        message.complaint = &complaint;
    }
    Takt__Wire__Frame frame = TAKT__WIRE__FRAME__INIT;
    frame.body_case = TAKT__WIRE__FRAME__BODY_REPLY;
    frame.reply = &message;
    return wire_send_frame(wire, &frame, postbox);
}

static bool check_rows(Wire *wire, uint32_t sender, Records records)
{
    const TraceRow *rows = records.items;
    for (size_t index = 0; index < records.count; index++) {
        const TraceRow *row = &rows[index];
        if (!wire_check_owner(wire, row->actor, sender))
            return false;
        if (index > 0 && record_before(row->stamp, row->actor, row[-1].stamp, row[-1].actor))
            return wire_refuse(wire, "its rows are out of order");
        const bool peer_fits = row->event == TRACE_STATE ? row->peer < SHARES
                                                         : row->peer < wire->model->actor_count ||
                                                               row->peer == ACTOR_NONE;
        if (!peer_fits || (row->part_number > 0 && row->part_source == ACTOR_NONE))
            return wire_refuse(wire, "a row's peer or part does not exist");
    }
    return true;
}

static bool check_commands(Wire *wire, uint32_t sender, Records records)
{
    const Command *commands = records.items;
    for (size_t index = 0; index < records.count; index++) {
        const Command *command = &commands[index];
        if (!wire_check_owner(wire, command->actor, sender))
            return false;
        if (index > 0 &&
            record_before(command->stamp, command->actor, command[-1].stamp, command[-1].actor))
            return wire_refuse(wire, "its commands are out of order");
        const bool needs_machine =
            command->kind == COMMAND_MACHINE_FREE || command->kind == COMMAND_MACHINE_STOPPED;
        if (!wire->model->actors[command->actor].external ||
            (needs_machine && command->machine == ACTOR_NONE))
            return wire_refuse(wire, "a command is for equipment that does not exist");
    }
    return true;
}

static uint32_t order_count(const Group *group)
{
    const OrderList *list = group_orders(group);
    return list ? list->count : 0;
}

static bool check_outcomes(Wire *wire, Records records)
{
    const Outcome *outcomes = records.items;
    for (size_t index = 0; index < records.count; index++)
        if (outcomes[index].number - 1 >=
            order_count(wire->model->actors[outcomes[index].source].group))
            return wire_refuse(wire, "an outcome is of an order that does not exist");
    return true;
}

static bool unpack_trouble(Wire *wire, const Takt__Wire__Reply *message, Reply *reply)
{
    if (message->complaint) {
        reply->complaint = message->complaint->text;
        reply->culprit = message->complaint->worker;
        if (reply->culprit >= wire->placement->worker_count && reply->culprit != WIRE_COORDINATOR)
            return wire_refuse(wire, "it complains of a worker that does not exist");
    }
    const Takt__Wire__Fault *fault = message->fault;
    if (!fault)
        return true;
    if (fault->kind == FAULT_NONE || fault->kind > FAULT_LIMIT ||
        (fault->actor >= wire->model->actor_count && fault->actor != ACTOR_NONE))
        return wire_refuse(wire, "a fault's kind or actor does not exist");
    reply->fault = (Fault){.kind = fault->kind, .actor = fault->actor, .text = fault->text};
    return wire_unpack_stamp(wire, fault->stamp, &reply->fault.stamp) &&
           (reply->fault.stamp.time != TIME_NEVER || wire_refuse(wire, "a fault has no time"));
}

bool wire_read_reply(Wire *wire, uint32_t sender, const void *bytes, size_t size, Reply *reply)
{
    const Takt__Wire__Frame *frame =
        wire_read_frame(wire, bytes, size, TAKT__WIRE__FRAME__BODY_REPLY);
    if (!frame)
        return false;
    const Takt__Wire__Reply *message = frame->reply;
    *reply = (Reply){
        .alive = message->alive,
        .clock = message->clock,
        .events = message->events,
        .figures = message->figures,
    };
    if (reply->clock < 0 || reply->clock > WIRE_TIME_LIMIT)
        return wire_refuse(wire, "its clock is out of range");
    return wire_unpack_stamp(wire, message->next, &reply->next) &&
           wire_unpack_stamp(wire, message->promise, &reply->promise) &&
           unpack_bundles(wire, message->bundles, message->n_bundles, &reply->bundles) &&
           table_unpack(wire, &wire->read, &row_table, message->rows, &reply->rows) &&
           check_rows(wire, sender, reply->rows) &&
           table_unpack(wire, &wire->read, &command_table, message->commands, &reply->commands) &&
           check_commands(wire, sender, reply->commands) &&
           table_unpack(wire, &wire->read, &outcome_table, message->outcomes, &reply->outcomes) &&
           check_outcomes(wire, reply->outcomes) &&
           wire_unpack_first_ends(wire, message, &reply->labels) &&
           unpack_trouble(wire, message, reply);
}
