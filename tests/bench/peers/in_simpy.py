"""The benchmark's cell and line in SimPy: in_simpy.py cell|line MACHINES PARTS."""

import random
import sys
import time
from collections.abc import Generator
from typing import Any

import simpy

Process = Generator[Any, Any, None]


def run_cell(machines: int, parts: int) -> int:
    world = simpy.Environment()
    # A Resource searches its users at each release, which is slow with thousands of machines.
    idle = simpy.Container(world, init=machines)
    waits, flows = 0.0, 0.0

    def part() -> Process:
        nonlocal waits, flows
        created = world.now
        yield idle.get(1)
        waits += world.now - created
        yield world.timeout(random.expovariate(1))
        idle.put(1)
        flows += world.now - created

    def source() -> Process:
        for _ in range(parts):
            yield world.timeout(random.expovariate(0.9 * machines))
            world.process(part())

    world.process(source())
    world.run()
    print(f"wait {waits / parts:.4f}  flow time {flows / parts:.4f}")
    return parts


def run_line(machines: int, parts: int) -> int:
    world = simpy.Environment()
    queues = [simpy.Store(world, 3) for _ in range(machines - 1)]
    blocked = [0.0] * machines
    operations = 0

    def machine(index: int) -> Process:
        nonlocal operations
        for part in range(parts):
            if index > 0:
                yield queues[index - 1].get()
            yield world.timeout(random.expovariate(1))
            operations += 1
            if index < machines - 1:
                since = world.now
                yield queues[index].put(part)
                blocked[index] += world.now - since

    for index in range(machines):
        world.process(machine(index))
    world.run()
    print(f"throughput {parts / world.now:.4f}  first machine blocked {blocked[0] / world.now:.4f}")
    return operations


def main() -> None:
    shape, machines, parts = sys.argv[1:]
    random.seed(1)
    start = time.perf_counter()
    work = (run_cell if shape == "cell" else run_line)(int(machines), int(parts))
    rate = work / (time.perf_counter() - start)
    print(f"{rate:.0f} {'parts' if shape == 'cell' else 'operations'}/s")


if __name__ == "__main__":
    main()
