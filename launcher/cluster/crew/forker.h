/* The process that forks this host's workers. It is made before the launcher has threads or a
 * ZeroMQ context, so it can still fork safely when a worker must be replaced. When the launcher
 * ends, however that happens, it ends the workers and removes their socket file. */
#ifndef TAKT_CREW_FORKER_H
#define TAKT_CREW_FORKER_H

#include "cluster/crew/child.h"

#include <glib.h>
#include <stdint.h>

/* What the forker and the launcher share of one seat. A ticket is a random name for one process in
 * it. */
typedef struct {
    _Atomic uint64_t wanted; /* by the launcher; 0 for no process */
    _Atomic uint64_t born, ended;
    int pid;        /* once it is born */
    int status;     /* from waitpid, once it has ended */
    int fork_error; /* if it ended unborn */
    Vitals vitals;
} Berth;

/* The life of a worker. Returns its exit status. */
typedef int WorkerMain(const void *context, uint32_t index, uint64_t ticket, const char *endpoint);

typedef struct {
    Berth *berths;
    uint32_t count;
    WorkerMain *main;
    const void *context;
    pid_t pid; /* 0 if there is no forker at present */
    int channel;
    char *socket_path; /* while the socket file exists */
} Forker;

bool forker_start(Forker *forker, GError **error);
/* Gives the workers a moment to end by themselves. */
void forker_stop(Forker *forker);
/* False, once, if the forker has died, and with it all its workers. forker_start makes another. */
bool forker_check(Forker *forker);

/* Binds the router to a new socket file in a private folder, for the workers that are yet to be
 * born. It is needed only until they have connected. */
bool forker_open_door(Forker *forker, void *router, GError **error);
void forker_close_door(Forker *forker);
/* Has the forker kill and fork until each berth holds what is wanted. Never waits, so it is
 * repeated until the workers are there. */
void forker_poke(Forker *forker);

#endif
