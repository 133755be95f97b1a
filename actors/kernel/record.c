#include "kernel/record.h"

const char *const trace_event_names[TRACE_EVENTS] = {
    [TRACE_CREATE] = "create",   [TRACE_ENTER] = "enter",     [TRACE_BLOCKED] = "blocked",
    [TRACE_DROP] = "drop",       [TRACE_FINISH] = "finish",   [TRACE_CONTROL] = "control",
    [TRACE_O1] = "_O1",          [TRACE_O2] = "_O2",          [TRACE_O3] = "_O3",
    [TRACE_C1] = "_C1",          [TRACE_C2] = "_C2",          [TRACE_D2] = "_D2",
    [TRACE_D3] = "_D3",          [TRACE_BREAK] = "break",     [TRACE_IMPATIENT] = "impatient",
    [TRACE_SETUP] = "setup",     [TRACE_WORK] = "work",       [TRACE_DOWN] = "down",
    [TRACE_UP] = "up",           [TRACE_OFF] = "off",         [TRACE_ON] = "on",
    [TRACE_ACQUIRE] = "acquire", [TRACE_RELEASE] = "release", [TRACE_STATE] = "state",
};
