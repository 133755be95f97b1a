/* Actions in a shared library. */
#include "flow/custom/custom.h"

#include <dlfcn.h>

typedef struct {
    void *library;
    const TaktActions *actions;
} Native;

static const TaktActions *find_actions(Custom *custom, void *library)
{
    const char *path = custom->settings->library;
    const TaktActions *actions = dlsym(library, "takt_actions");
    if (!actions)
        custom_fail(custom, FAULT_MODEL, "%s does not define `const TaktActions takt_actions`",
                    path);
    else if (actions->version < 1)
        custom_fail(custom, FAULT_MODEL, "%s: set takt_actions.version to TAKT_ACTOR_VERSION",
                    path);
    else if (actions->version > TAKT_ACTOR_VERSION)
        custom_fail(custom, FAULT_MODEL,
                    "%s was built for version %d of takt/actor.h, and this takt has version %d",
                    path, actions->version, TAKT_ACTOR_VERSION);
    else if (!(custom->user.state = g_try_malloc0(MAX(actions->state_size, 1))))
        custom_fail(custom, FAULT_MODEL, "%s: there is no memory for a state of %zu bytes", path,
                    actions->state_size);
    return custom->failed ? NULL : actions;
}

static void open_library(Custom *custom)
{
    void *library = dlopen(custom->settings->library, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        custom_fail(
            custom, FAULT_MODEL,
            "cannot load the library: %s; it must be compiled for this host, with cc -shared -fPIC",
            dlerror());
        return;
    }
    const TaktActions *actions = find_actions(custom, library);
    if (!actions) {
        dlclose(library);
        return;
    }
    custom->program = g_memdup2(&(Native){library, actions}, sizeof(Native));
    custom->defines[ACTION_SETUP] = actions->setup;
    custom->defines[ACTION_GENERATE] = actions->generate;
    custom->defines[ACTION_ENTRY] = actions->entry;
    custom->defines[ACTION_EXIT] = actions->exit;
    custom->defines[ACTION_BLOCKED] = actions->blocked;
    custom->defines[ACTION_TIMER] = actions->timer;
    custom->defines[ACTION_ITERATE] = actions->iterate;
    custom->defines[ACTION_DESTROY] = actions->destroy;
    custom->defines[ACTION_TEST_ENTRY] = actions->test_entry;
    custom->defines[ACTION_SIGNAL] = actions->signal;
}

static bool dispatch(TaktActor *user, const TaktActions *actions, const ActionCall *call)
{
    const TaktPart part = call->held ? call->held->handle : 0;
    switch (call->action) {
    case ACTION_SETUP:
        actions->setup(user);
        break;
    case ACTION_GENERATE:
        actions->generate(user, call->storage, part, call->text);
        break;
    case ACTION_ENTRY:
        actions->entry(user, call->storage, part, call->place);
        break;
    case ACTION_EXIT:
        actions->exit(user, call->storage, part, call->place);
        break;
    case ACTION_BLOCKED:
        actions->blocked(user, call->storage, part, call->place);
        break;
    case ACTION_TIMER:
        actions->timer(user, call->storage, part, call->text);
        break;
    case ACTION_ITERATE:
        return actions->iterate(user, call->storage, part, call->text, (int64_t)call->number);
    case ACTION_DESTROY:
        actions->destroy(user, call->storage, part);
        break;
    case ACTION_TEST_ENTRY:
        return actions->test_entry(user, call->storage, part, call->place);
    default:
        actions->signal(user, call->text, call->number);
    }
    return true;
}

static bool call_library(Custom *custom, const ActionCall *call)
{
    const bool answer = dispatch(&custom->user, ((const Native *)custom->program)->actions, call);
    if (custom->misuse) {
        g_autofree char *file = g_filename_display_basename(custom->settings->library);
        g_autofree char *cause = g_utf8_make_valid(custom->misuse, -1);
        custom_fail(custom, FAULT_MODEL, "%s, in `%s`: %s", file, action_names[call->action],
                    cause);
    }
    return answer;
}

static void close_library(Custom *custom)
{
    Native *native = custom->program;
    if (native->actions->stop)
        native->actions->stop(&custom->user);
    g_free(custom->user.state);
    dlclose(native->library);
    g_free(native);
}

const Language native_language = {
    .open = open_library, .call = call_library, .close = close_library};
