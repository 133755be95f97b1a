/* A crew of worker processes, and the sockets to them: starting, watching and stopping them, here
 * or on other hosts. It moves bytes, and knows nothing of what they say. docs/hosts.md has a map of
 * its files. */
#ifndef TAKT_CREW_H
#define TAKT_CREW_H

#include "cluster/crew/hosts.h"
#include "model/load.h"

typedef struct Crew Crew;

/* A worker's end of its connection. */
typedef struct Tether Tether;

/* Of a job's message, either way. A longer one loses its worker. */
enum { JOB_MESSAGE_LIMIT = INT32_MAX };

/* What a worker is given for its job. `briefing` is the same for all. A forked
 * worker shares the launcher's scenario; one that joins loads it from the files that it is sent. */
typedef struct {
    const Scenario *scenario;
    uint32_t index;
    GBytes *briefing;
    const void *shared; /* CrewOptions.shared if it was forked, else NULL */
} Assignment;

/* Works until tether_receive returns false, and returns the exit status of the process. */
typedef int JobMain(Tether *tether, const Assignment *assignment);

/* How a job is named to a worker that joins. */
typedef enum { JOB_ACTORS, JOB_STUDY, JOBS } Job;

typedef struct {
    const Scenario *scenario;
    HostOptions hosts;
    uint32_t worker_count;
    Job job;
    JobMain *main;
    GBytes *briefing;
    const void *shared; /* spares forked workers from decoding the briefing */
    /* A line for the user, such as who has joined. May be NULL. */
    void (*notice)(void *context, const char *text);
    void *context;
} CrewOptions;

/* Returns once every worker can be sent to. Forks, so no thread or socket may exist yet. What the
 * options point to must outlive the crew. Forked workers see memory as it is now. */
Crew *crew_start(const CrewOptions *options, GError **error);
/* Leaves no process or file behind. */
void crew_stop(Crew *crew);
/* Replaces the lost workers, and has every other begin its job again, so that its tether_receive
 * returns false. Nothing sent before this is received after it. */
bool crew_restart(Crew *crew, GError **error);
/* Replaces only the workers that crew_receive has reported lost. The others go on undisturbed. */
bool crew_replace(Crew *crew, GError **error);

/* Never waits. A worker that cannot be reached shows up as lost. */
void crew_send(Crew *crew, uint32_t worker, const void *bytes, size_t size);

typedef enum { CREW_MESSAGE, CREW_NOTHING, CREW_LOST } CrewNewsKind;

typedef struct {
    CrewNewsKind kind;
    uint32_t worker;
    const void *bytes; /* valid until the next crew_receive */
    size_t size;
    /* CREW_LOST, which comes once: such as "was killed by signal 9" or "has been silent for 5 s".
     * Both texts are valid until the worker is replaced. */
    const char *cause;
    const char *last_words; /* see job_on_crash; NULL if there are none */
} CrewNews;

/* Waits at most that long, and less if a signal comes. A worker that is killed, frozen or cut off
 * is reported within seconds, also while others keep talking. */
CrewNews crew_receive(Crew *crew, int timeout_ms);

int crew_pid(const Crew *crew, uint32_t worker);
const char *crew_host(const Crew *crew, uint32_t worker);

/* How many workers other hosts offer through Slurm or --remote; 0 if all would run here. */
uint32_t crew_offered(const HostOptions *hosts);

/* Waits for the next message, which is valid until the next call. False when the job is over. */
bool tether_receive(Tether *tether, const void **bytes, size_t *size);
void tether_send(Tether *tether, const void *bytes, size_t size);
/* If this process crashes, `describe` writes its last words, from a signal handler. */
void job_on_crash(void (*describe)(void *context, char *text, size_t size), void *context);

#endif
