/* Decides how a run is paced, and keeps equipment from being commanded by accident. */
#include "equipment/pacers.h"

#include "error.h"
#include "model/equipment.h"

static void list_device(GString *text, const DeviceSettings *device)
{
    g_string_append_printf(text, "\n  %s (%s): %s %s", device->name, role_names[device->role],
                           link_names[device->link], device->address);
    if (device->link == LINK_MODBUS)
        g_string_append_printf(text, ", unit %d, writing registers %d to %d", device->unit,
                               device->call_at, device->call_at + call_registers[device->role] - 1);
    if (device->link == LINK_MQTT)
        g_string_append_printf(text, ", topic %s/call%s", device->topic,
                               device->tls ? ", with TLS" : "");
    if (device->password_env)
        g_string_append_printf(text, ", sending the password in $%s", device->password_env);
    if (device->password_file)
        g_string_append_printf(text, ", sending the password in %s", device->password_file);
}

static Pacer *refuse_equipment(const Equipment *equipment, GError **error)
{
    g_autoptr(GString) text = g_string_new("this run would command real equipment:");
    for (uint32_t i = 0; i < equipment->count; i++)
        list_device(text, &equipment->devices[i]);
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                "%s\nadd --live to do so, or --replay FILE to repeat a recorded run", text->str);
    return NULL;
}

static const char *find_conflict(const Scenario *scenario, const PacingOptions *options)
{
    if (options->replay && (options->live || options->record || options->realtime > 0))
        return "--replay runs offline and at full speed; leave out --live, --record and --realtime";
    if (!scenario->equipment && (options->live || options->record || options->replay))
        return "the model has no equipment, which --live, --record and --replay need; add an "
               "'equipment:' section, or --equipment FILE";
    return NULL;
}

Pacer *pacer_new(const Scenario *scenario, const PacingOptions *options, uint64_t seed,
                 GError **error)
{
    const char *conflict = find_conflict(scenario, options);
    if (conflict) {
        g_set_error_literal(error, TAKT_ERROR, STATUS_MISTAKE, conflict);
        return NULL;
    }
    if (options->replay)
        return replay_pacer_new(scenario, options, seed, error);
    if (scenario->equipment && !options->live)
        return refuse_equipment(scenario->equipment, error);
    if (scenario->equipment || options->realtime > 0)
        return live_pacer_new(scenario, options, seed);
    return NULL;
}
