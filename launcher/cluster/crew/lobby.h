/* Where workers from other hosts arrive, wait for a seat, and are given the model. */
#ifndef TAKT_CREW_LOBBY_H
#define TAKT_CREW_LOBBY_H

#include "cluster/crew/roster.h"
#include "cluster/net/guard.h"

struct Lobby {
    Guard *guard;
    char *endpoint;
    GPid srun;
    GArray *guests; /* those without a seat, the latest last */
    GArray *pieces; /* zmq_msg_t: the model's files, packed once for all */
    guint file_count;
};

/* How many of `workers` are to come from other hosts. */
uint32_t lobby_quota(const HostOptions *hosts, uint32_t workers);
/* Listens on the crew's router and, in an allocation, sends for the workers. */
bool lobby_open(Crew *crew, GError **error);
/* Tells the guests that the run is over. */
void lobby_close(Crew *crew);
/* After the crew's context has ended. */
void lobby_free(Lobby *lobby);

/* For a hello from the holder of a known key. */
void lobby_greet(Crew *crew, Line line, const Hello *hello);
/* Gives a vacant seat to a guest. False if there is none. */
bool lobby_fill(Crew *crew, Seat *seat);

#endif
