/* takt emulate: plays a model's real machines, so that a live run can be tried with no hardware. */
#include "cluster/crew/child.h"
#include "command/commands.h"
#include "command/options.h"
#include "equipment/emulator.h"
#include "error.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { STATUS_SIGNALLED = 128 };

typedef struct {
    GPtrArray *only; /* names */
    bool anywhere;
    Habits habits;
    char **command; /* or NULL */
} Wishes;

static bool is_named(const Wishes *wishes, const char *name)
{
    return g_ptr_array_find_with_equal_func(wishes->only, name, g_str_equal, NULL);
}

static gboolean has_name(const void *device, const void *name)
{
    return strcmp(((const DeviceSettings *)device)->name, name) == 0;
}

static bool choose_devices(const Equipment *equipment, const Wishes *wishes, GPtrArray *chosen,
                           GError **error)
{
    for (uint32_t i = 0; equipment && i < equipment->count; i++) {
        DeviceSettings *device = &equipment->devices[i];
        if (device->role != ROLE_MACHINE || device->link == LINK_ZMQ ||
            (wishes->only->len > 0 && !is_named(wishes, device->name)))
            continue;
        /* On a plant's broker it would answer in the name of the real machine. */
        if (!wishes->anywhere && !host_is_loopback(device->host)) {
            g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                        "%s is at %s, which is not a loopback address; give it one such as "
                        "127.0.0.1, or add --anywhere",
                        device->name, device->address);
            return false;
        }
        g_ptr_array_add(chosen, device);
    }
    for (guint i = 0; i < wishes->only->len; i++) {
        const char *name = wishes->only->pdata[i];
        if (!g_ptr_array_find_with_equal_func(chosen, name, has_name, NULL)) {
            g_set_error(
                error, TAKT_ERROR, STATUS_MISTAKE,
                "--only %s: name a single machine that has modbus or mqtt under 'equipment:'",
                name);
            return false;
        }
    }
    if (chosen->len == 0)
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "the model has no machine with modbus or mqtt under 'equipment:'");
    return chosen->len > 0;
}

static void restore_signals(void *mask)
{
    sigprocmask(SIG_SETMASK, mask, NULL);
}

/* Until the command has ended or, with none, until told to stop. Returns the exit status. */
static int attend(GPid child, const sigset_t *signals)
{
    for (;;) {
        siginfo_t caught;
        int status = 0;
        if (sigwaitinfo(signals, &caught) < 0)
            continue;
        if (caught.si_signo == SIGCHLD) {
            if (child && waitpid(child, &status, WNOHANG) == child)
                return WIFEXITED(status) ? WEXITSTATUS(status)
                                         : STATUS_SIGNALLED + WTERMSIG(status);
        } else if (!child) {
            return STATUS_ENDED;
        } else if (caught.si_code == SI_USER) { /* The terminal has told the child already. */
            kill(child, caught.si_signo);
        }
    }
}

static int play(const GPtrArray *devices, const Wishes *wishes, GError **error)
{
    sigset_t before;
    const sigset_t signals = child_block_signals(&before);
    Emulator *emulator = emulator_start(devices, &wishes->habits, error);
    if (!emulator)
        return STATUS_FAILED;
    for (guint i = 0; i < devices->len && !wishes->habits.quiet; i++) {
        const DeviceSettings *device = devices->pdata[i];
        fprintf(stderr, "%s is played over %s at %s\n", device->name, link_names[device->link],
                device->address);
    }
    GPid child = 0;
    g_autoptr(GError) cause = NULL;
    int status = STATUS_MISTAKE;
    if (!wishes->command || g_spawn_async(NULL, wishes->command, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                              G_SPAWN_CHILD_INHERITS_STDIN,
                                          restore_signals, &before, &child, &cause))
        status = attend(child, &signals);
    else
        g_set_error_literal(error, TAKT_ERROR, STATUS_MISTAKE, cause->message);
    emulator_stop(emulator);
    return status;
}

static int load_and_play(const ModelRequest *request, const Wishes *wishes, GError **error)
{
    g_autoptr(Scenario) scenario = scenario_load(request, error);
    g_autoptr(GPtrArray) devices = g_ptr_array_new();
    if (!scenario || !choose_devices(scenario->equipment, wishes, devices, error))
        return STATUS_MISTAKE;
    return play(devices, wishes, error);
}

int command_emulate(int argc, char **argv, GError **error)
{
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_autoptr(GPtrArray) overrides = g_ptr_array_new();
    Wishes wishes = {only, .habits = {.cycle = -1, .slower = 1, .repair = TIME_SECOND}};
    ModelRequest request = {0};
    const Option options[] = {
        {"equipment", "FILE", "take 'equipment:' from this file", option_text,
         &request.equipment_path},
        {"set", "PATH=VALUE", "change one value of the model; may be repeated", option_texts,
         &overrides},
        {"only", "NAME", "play just this machine; may be repeated", option_texts, &only},
        {"cycle", "TIME", "take this much wall time for each part", option_duration,
         &wishes.habits.cycle},
        {"slower", "FACTOR", "take this multiple of the model's time", option_factor,
         &wishes.habits.slower},
        {"fail-every", "N", "break down in the middle of every Nth part", option_count,
         &wishes.habits.fail_every},
        {"repair", "TIME", "for this much wall time (1 s)", option_duration, &wishes.habits.repair},
        {"anywhere", NULL, "allow addresses other than loopback", option_flag, &wishes.anywhere},
        {"quiet", NULL, "do not print what the machines do", option_flag, &wishes.habits.quiet},
        {0},
    };
    const Usage usage = {
        "MODEL",
        "Play the machines that have modbus or mqtt under 'equipment:', until Ctrl-C.\n"
        "With '-- COMMAND...' at the end, run that command and end with it.",
        1, 1, options};
    int own = 0;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    wishes.command = own + 1 < argc ? argv + own + 1 : NULL;
    char **operands = options_parse(own, argv, &usage, error);
    if (!operands)
        return STATUS_ENDED;

    g_ptr_array_add(overrides, NULL);
    request.files = model_files_new();
    request.path = operands[0];
    request.overrides = (const char *const *)overrides->pdata;
    const int status = load_and_play(&request, &wishes, error);
    model_files_free(request.files);
    return status;
}
