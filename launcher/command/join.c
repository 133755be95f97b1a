#include "cluster/actor_job.h"
#include "cluster/crew/slurm.h"
#include "cluster/join/joiner.h"
#include "cluster/net/guard.h"
#include "command/commands.h"
#include "command/options.h"
#include "error.h"
#include "study/pool.h"

enum { DEFAULT_WAIT_SECONDS = 30 };

int command_join(int argc, char **argv, GError **error)
{
    JoinOptions join = {.workers = 1,
                        .wait = DEFAULT_WAIT_SECONDS,
                        .jobs = {[JOB_ACTORS] = actor_job_run, [JOB_STUDY] = worker_run_study}};
    const char *keys = NULL;
    const char *shares = NULL;
    const Option options[] = {
        {"workers", "N", "how many workers this host adds (1)", option_count, &join.workers},
        {"keys", "PATH", "the key, a folder with worker.key, or - for standard input", option_text,
         &keys},
        {"allow-native", NULL, "run a model's native code (library:), which can do anything",
         option_flag, &join.allow_native},
        {"wait", "TIME", "how long to try to reach the coordinator (30 s)", option_seconds,
         &join.wait},
        {"srun", "N,N,...", "for takt's own use in Slurm: the workers of each node", option_text,
         &shares},
        {0},
    };
    const Usage usage = {
        "ENDPOINT",
        "Add workers to a run or a sweep that was started with --listen, such as "
        "tcp://head-node:7700.\nThey get the model from there, and end with the run.",
        1, 1, options};
    char **operands = options_parse(argc, argv, &usage, error);
    if (!operands)
        return STATUS_ENDED;
    g_autofree char *launcher = shares ? slurm_task(operands[0], shares, &join.workers) : NULL;
    join.endpoint = launcher ? launcher : operands[0];
    join.quiet = launcher != NULL;
    if (guard_check_endpoint(join.endpoint, error) && pass_read(keys, &join.pass, error) &&
        (join.workers == 0 || joiner_run(&join, error)))
        return STATUS_ENDED;
    return STATUS_FAILED;
}
