/* Yardstick: an event loop written for one model only, with no actors, messages or configuration.
 *
 *   bare_loop cell MACHINES PARTS   Poisson arrivals, one FIFO queue, utilisation 0.9
 *   bare_loop line MACHINES PARTS   a saturated line, buffers of 3, blocking after service
 *
 * Service is exponential with mean 1. Prints the statistics, then the rate per wall second.
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    double time;
    int who;
} Event;

static Event *heap;
static int heap_size;
static uint64_t random_state = 1;

static double exponential(double mean)
{
    uint64_t z = (random_state += 0x9e3779b97f4a7c15u);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return -mean * log((double)(((z ^ (z >> 31)) >> 11) + 1) * 0x1p-53);
}

static void schedule(double time, int who)
{
    int at = heap_size++;
    for (; at > 0 && heap[(at - 1) / 2].time > time; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = (Event){time, who};
}

static Event next_event(void)
{
    Event first = heap[0], last = heap[--heap_size];
    int at = 0;
    for (int child = 1; child < heap_size; at = child, child = 2 * at + 1) {
        child += child + 1 < heap_size && heap[child + 1].time < heap[child].time;
        if (heap[child].time >= last.time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static long run_cell(int machines, long parts)
{
    enum { ARRIVAL = -1, RING = 1 << 16 };
    static double waiting[RING];
    double *entered = calloc(machines, sizeof *entered);
    int *idle = calloc(machines, sizeof *idle), idle_count = machines;
    double now = 0, wait = 0, flow = 0, queue_area = 0, busy_area = 0, gap = 1 / (0.9 * machines);
    long head = 0, tail = 0;
    for (int m = 0; m < machines; m++)
        idle[m] = m;
    schedule(exponential(gap), ARRIVAL);
    for (long done = 0; done < parts;) {
        Event event = next_event();
        queue_area += (event.time - now) * (double)(tail - head);
        busy_area += (event.time - now) * (machines - idle_count);
        now = event.time;
        if (event.who == ARRIVAL) {
            waiting[tail++ % RING] = now;
            schedule(now + exponential(gap), ARRIVAL);
        } else {
            flow += now - entered[event.who];
            idle[idle_count++] = event.who;
            done++;
        }
        if (head < tail && idle_count > 0) {
            int machine = idle[--idle_count];
            entered[machine] = waiting[head++ % RING];
            wait += now - entered[machine];
            schedule(now + exponential(1), machine);
        }
    }
    printf("wait %.4f  flow time %.4f  queue %.4f  utilisation %.4f\n", wait / (double)head,
           flow / (double)parts, queue_area / now, busy_area / now / machines);
    free(entered);
    free(idle);
    return parts;
}

enum { STARVED, BUSY, BLOCKED, BUFFER = 3 };
typedef struct {
    int state, buffered;
    double since, spent[3];
} Station;

static void enter(Station *station, int state, double now)
{
    station->spent[station->state] += now - station->since;
    station->state = state;
    station->since = now;
}

/* Machine m has handed its part on: it takes the next one, which may unblock those before it. */
static void refill(Station *line, int m, double now)
{
    for (;; m--) {
        if (m > 0 && line[m].buffered == 0) {
            enter(&line[m], STARVED, now);
            return;
        }
        enter(&line[m], BUSY, now);
        schedule(now + exponential(1), m);
        if (m == 0)
            return;
        if (line[m - 1].state != BLOCKED) {
            line[m].buffered--;
            return;
        }
    }
}

static long run_line(int machines, long parts)
{
    Station *line = calloc(machines, sizeof *line);
    double now = 0;
    long operations = 0;
    refill(line, 0, now);
    for (long done = 0; done < parts; operations++) {
        Event event = next_event();
        int m = event.who;
        now = event.time;
        if (m == machines - 1) {
            done++;
        } else if (line[m + 1].buffered == BUFFER) {
            enter(&line[m], BLOCKED, now);
            continue;
        } else {
            line[m + 1].buffered++;
            if (line[m + 1].state == STARVED) {
                line[m + 1].buffered--;
                enter(&line[m + 1], BUSY, now);
                schedule(now + exponential(1), m + 1);
            }
        }
        refill(line, m, now);
    }
    printf("throughput %.4f  first machine blocked %.4f\n", (double)parts / now,
           line[0].spent[BLOCKED] / now);
    free(line);
    return operations;
}

int main(int argc, char **argv)
{
    if (argc != 4 || atoi(argv[2]) < 1 || atol(argv[3]) < 1) {
        fprintf(stderr, "usage: bare_loop cell|line MACHINES PARTS\n");
        return 2;
    }
    int machines = atoi(argv[2]), is_cell = strcmp(argv[1], "cell") == 0;
    struct timespec start, end;
    heap = calloc(machines + 1, sizeof *heap);
    clock_gettime(CLOCK_MONOTONIC, &start);
    long work = (is_cell ? run_cell : run_line)(machines, atol(argv[3]));
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds =
        (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
    printf("%.0f %s/s\n", (double)work / seconds, is_cell ? "parts" : "operations");
    return 0;
}
