// The benchmark's cell and line in SystemC: in_systemc cell|line MACHINES PARTS.
// Methods, not threads, because they are the faster way. A simulated second stands for a minute.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <systemc>

#include <chrono>
#include <cstdio>
#include <deque>
#include <random>
#include <string>
#include <vector>

namespace
{

using sc_core::sc_event;
using sc_core::sc_time;

sc_time exponential(double mean)
{
    static std::mt19937_64 generator;
    return {mean * std::exponential_distribution<>()(generator), sc_core::SC_SEC};
}

double now()
{
    return sc_core::sc_time_stamp().to_seconds();
}

template <typename Action> void whenever(const sc_event &event, Action action)
{
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    options.set_sensitivity(&event);
    sc_core::sc_spawn(action, nullptr, &options);
}

long run_cell(int machines, long parts)
{
    sc_event arrival;
    std::vector<sc_event> done(machines);
    std::vector<double> created(machines);
    std::vector<int> idle;
    std::deque<double> waiting;
    double gap = 1 / (0.9 * machines), wait = 0, flow = 0;
    long finished = 0;

    auto dispatch = [&] {
        if (waiting.empty() || idle.empty())
            return;
        created[idle.back()] = waiting.front();
        wait += now() - waiting.front();
        done[idle.back()].notify(exponential(1));
        waiting.pop_front();
        idle.pop_back();
    };
    whenever(arrival, [&] {
        waiting.push_back(now());
        arrival.notify(exponential(gap));
        dispatch();
    });
    for (int m = 0; m < machines; m++) {
        idle.push_back(m);
        whenever(done[m], [&, m] {
            flow += now() - created[m];
            idle.push_back(m);
            dispatch();
            if (++finished == parts)
                sc_core::sc_pause();
        });
    }
    arrival.notify(exponential(gap));
    sc_core::sc_start();
    std::printf("wait %.4f  flow time %.4f\n", wait / finished, flow / finished);
    return finished;
}

struct Station {
    enum State { STARVED, BUSY, BLOCKED } state = STARVED;
    sc_event done;
    int queued = 0;
    double since = 0, spent[3] = {};

    void become(State next)
    {
        spent[state] += now() - since;
        since = now();
        state = next;
        if (next == BUSY)
            done.notify(exponential(1));
    }
};

// Machine m is empty: it takes its next part, which may make room for the machine before it.
void take(std::vector<Station> &line, int m)
{
    if (m > 0 && line[m].queued == 0)
        return line[m].become(Station::STARVED);
    line[m].become(Station::BUSY);
    if (m > 0 && line[m - 1].state == Station::BLOCKED)
        take(line, m - 1);
    else if (m > 0)
        line[m].queued--;
}

long run_line(int machines, long parts)
{
    std::vector<Station> line(machines);
    long finished = 0, operations = 0;
    for (int m = 0; m < machines; m++)
        whenever(line[m].done, [&, m] {
            operations++;
            if (m == machines - 1) {
                if (++finished == parts)
                    sc_core::sc_pause();
            } else if (line[m + 1].state == Station::STARVED) {
                line[m + 1].become(Station::BUSY);
            } else if (line[m + 1].queued < 3) {
                line[m + 1].queued++;
            } else {
                return line[m].become(Station::BLOCKED);
            }
            take(line, m);
        });
    take(line, 0);
    sc_core::sc_start();
    std::printf("throughput %.4f  first machine blocked %.4f\n", finished / now(),
                line[0].spent[Station::BLOCKED] / now());
    return operations;
}

} // namespace

int sc_main(int argc, char **argv)
{
    if (argc != 4) {
        std::fprintf(stderr, "usage: in_systemc cell|line MACHINES PARTS\n");
        return 2;
    }
    sc_core::sc_set_time_resolution(1, sc_core::SC_NS);
    bool is_cell = std::string(argv[1]) == "cell";
    auto start = std::chrono::steady_clock::now();
    long work = (is_cell ? run_cell : run_line)(std::stoi(argv[2]), std::stol(argv[3]));
    std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::printf("%.0f %s/s\n", work / took.count(), is_cell ? "parts" : "operations");
    return 0;
}
