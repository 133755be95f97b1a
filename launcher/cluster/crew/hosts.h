/* Where workers run, and who may join. Zeroed options mean this host and this user only or, inside
 * a Slurm allocation, its nodes. */
#ifndef TAKT_HOSTS_H
#define TAKT_HOSTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *listen; /* --listen: a TCP endpoint for `takt join`, or NULL */
    uint32_t remote;    /* --remote: how many of the workers join there; 0 for all */
    const char *keys;   /* --keys: the folder of keys; NULL for the user's own */
    bool local;         /* --local: do not use Slurm */
    double patience;    /* --worker-timeout: seconds of silence that lose a worker; 0 for default */
} HostOptions;

#endif
