/* Runs a model through libtakt, again and again with another seed, and prints how fast. */
#include <takt/takt.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: library MODEL SECONDS RUNS\n");
        return 2;
    }
    const long runs = strtol(argv[3], NULL, 10);
    const double start = wall_seconds();
    double parts = 0;
    TaktModel *model = takt_model_from_file(argv[1]);
    takt_model_set(model, "run.until", argv[2]);
    for (long run = 1; run <= runs; run++) {
        TaktResults *results = NULL;
        takt_model_set_number(model, "run.seed", (double)run);
        if (takt_model_run(model, &results) != TAKT_OK) {
            fprintf(stderr, "%s\n", takt_model_error(model));
            return 1;
        }
        parts += takt_results_number(results, "parts.finished");
        takt_results_free(results);
    }
    takt_model_free(model);
    const double seconds = wall_seconds() - start;
    printf("%f runs/s\n%f parts/s\n", (double)runs / seconds, parts / seconds);
    return 0;
}
