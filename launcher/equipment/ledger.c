#include "equipment/ledger.h"

#include "kernel/type.h"
#include "text.h"

#include <string.h>

typedef struct {
    Command start; /* part_number is 0 while it has no part */
    /* When the cycle began, moved on by the breakdowns in it; for a source, its last part. */
    Time began;
    Time down_since;
    uint64_t count, breakdowns;
    Spread measured, modelled;
} Account;

struct Ledger {
    const Model *model;
    const Equipment *equipment;
    Account accounts[];
};

static const char *const counted[ROLES] = {"cycles", "parts", "pairs"};

void spread_add(Spread *spread, double seconds)
{
    spread->least = spread->count ? MIN(spread->least, seconds) : seconds;
    spread->most = MAX(spread->most, seconds);
    spread->sum += seconds;
    spread->count++;
}

double spread_mean(const Spread *spread)
{
    return spread->count ? spread->sum / (double)spread->count : NAN;
}

json_t *spread_describe(const Spread *spread)
{
    if (spread->count == 0)
        return json_null();
    return json_pack("{sfsfsf}", "mean", spread_mean(spread), "min", spread->least, "max",
                     spread->most);
}

Ledger *ledger_new(const Scenario *scenario)
{
    Ledger *ledger = g_malloc0(sizeof *ledger + scenario->equipment->count * sizeof(Account));
    ledger->model = scenario->model;
    ledger->equipment = scenario->equipment;
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    g_free(ledger);
}

bool ledger_start(Ledger *ledger, const Command *start)
{
    Account *account = &ledger->accounts[equipment_place(ledger->equipment, start->actor)];
    if (account->start.part_number)
        return false;
    account->start = *start;
    account->began = start->stamp.time;
    return true;
}

bool ledger_report(Ledger *ledger, const Report *report)
{
    Account *account = &ledger->accounts[equipment_place(ledger->equipment, report->actor)];
    switch (report->kind) {
    case REPORT_DONE:
        if (!account->start.part_number || account->start.part_number != report->part_number ||
            account->start.part_source != report->part_source)
            return false;
        spread_add(&account->measured, time_seconds(report->time - account->began));
        spread_add(&account->modelled, time_seconds(account->start.duration));
        account->start.part_number = 0;
        account->count++;
        break;
    case REPORT_DOWN:
        account->down_since = report->time;
        account->breakdowns++;
        break;
    case REPORT_UP:
        account->began = MIN(account->began + report->time - account->down_since, report->time);
        break;
    case REPORT_PART:
        if (account->count++ > 0)
            spread_add(&account->measured, time_seconds(report->time - account->began));
        account->began = report->time;
        break;
    case REPORT_PAIR:
        account->count++;
        break;
    case REPORT_EXHAUSTED:
        break;
    }
    return true;
}

/* A source is given no commands, so the mean of its `interval` stands for the model. */
static double modelled_mean(const Ledger *ledger, uint32_t place)
{
    const Group *group = ledger->model->actors[ledger->equipment->devices[place].actor].group;
    const Value *const *interval = group_time_value(group, "interval");
    if (interval)
        return *interval && !(*interval)->reads_part ? (*interval)->mean : NAN;
    return spread_mean(&ledger->accounts[place].modelled);
}

json_t *ledger_describe(const Ledger *ledger)
{
    json_t *devices = json_object();
    for (uint32_t i = 0; i < ledger->equipment->count; i++) {
        const DeviceSettings *settings = &ledger->equipment->devices[i];
        const Account *account = &ledger->accounts[i];
        json_t *device = json_pack("{sssI}", "link", link_names[settings->link],
                                   counted[settings->role], (json_int_t)account->count);
        json_object_set_new(devices, settings->name, device);
        if (settings->role == ROLE_DETERMINER)
            continue;
        const double mean = modelled_mean(ledger, i);
        json_object_set_new(device, "measured", spread_describe(&account->measured));
        json_object_set_new(device, "model",
                            account->modelled.count || !isfinite(mean)
                                ? spread_describe(&account->modelled)
                                : json_pack("{sf}", "mean", mean));
        if (settings->role == ROLE_MACHINE)
            json_object_set_new(device, "breakdowns",
                                json_integer((json_int_t)account->breakdowns));
    }
    return devices;
}

static void summarise_device(const Ledger *ledger, uint32_t place, GString *text)
{
    const DeviceSettings *settings = &ledger->equipment->devices[place];
    const Account *account = &ledger->accounts[place];
    const double measured = spread_mean(&account->measured);
    const double modelled = modelled_mean(ledger, place);
    g_string_append_printf(text, "%s over %s: %s %.*s", settings->name, link_names[settings->link],
                           text_number((double)account->count).text,
                           (int)strlen(counted[settings->role]) - (account->count == 1),
                           counted[settings->role]);
    if (account->measured.count)
        g_string_append_printf(
            text, settings->role == ROLE_MACHINE ? " of %s (%s to %s)" : ", one in %s (%s to %s)",
            text_duration(measured).text, text_duration(account->measured.least).text,
            text_duration(account->measured.most).text);
    if (account->measured.count && modelled > 0)
        g_string_append_printf(text, "; the model has %s (%+.1f%%)", text_duration(modelled).text,
                               100 * (measured / modelled - 1));
    if (account->breakdowns)
        g_string_append_printf(text, "; %s breakdown%s",
                               text_number((double)account->breakdowns).text,
                               account->breakdowns == 1 ? "" : "s");
    g_string_append_c(text, '\n');
}

void ledger_summarise(const Ledger *ledger, GString *text)
{
    for (uint32_t i = 0; i < ledger->equipment->count; i++)
        summarise_device(ledger, i, text);
}
