"""Results beside queueing theory and published makespans. Nothing here depends on the machine."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import getitem

from harness import Bench, Json, Table


@dataclass
class Case:
    system: str
    figure: str
    theory: float
    actors: Json


def poisson(rate: float, **keys: object) -> Json:
    return {"type": "source", "interval": {"exponential": 1 / rate}, "to": "det", **keys}


def cell(rate: float, machines: int, time: object, **determiner: object) -> Json:
    return {
        "feed": poisson(rate),
        "det": {"type": "determiner", "machines": "mill", **determiner},
        "mill": {"type": "machine", "count": machines, "process_time": time},
    }


def erlang_b(machines: int, offered: float) -> float:
    terms = [offered**n / math.factorial(n) for n in range(machines + 1)]
    return terms[-1] / sum(terms)


def erlang_wait(machines: int, offered: float) -> float:
    lost = erlang_b(machines, offered)
    return lost / (1 - offered / machines * (1 - lost)) / (machines - offered)


def pollaczek_khinchine(load: float, variance: float) -> float:
    return load * (1 + variance) / (2 * (1 - load))


def cases() -> Iterator[Case]:
    """Every process time has the mean 1."""
    drawn, wait, throughput = {"exponential": 1}, "actors.det.mean_stay", "parts.throughput"
    for machines, rate in ((1, 0.8), (2, 1.6), (10, 9)):
        system = f"M/M/{machines}, load {rate / machines}"
        yield Case(system, wait, erlang_wait(machines, rate), cell(rate, machines, drawn))

    for name, time, variance in (
        ("constant", 1, 0),
        ("uniform", {"uniform": [0, 2]}, 1 / 3),
        ("gamma", {"gamma": [1, 0.5]}, 0.25),
        ("lognormal", {"lognormal": [1, 1.5]}, 2.25),
    ):
        theory = pollaczek_khinchine(0.7, variance)
        yield Case(f"M/G/1, {name}, load 0.7", wait, theory, cell(0.7, 1, time))

    small_room = cell(0.9, 1, drawn, capacity=3) | {"feed": poisson(0.9, on_blocked="drop")}
    full = 0.9**4 / sum(0.9**n for n in range(5))
    yield Case("M/M/1/4, load 0.9", throughput, 0.9 * (1 - full), small_room)

    loss = {
        "feed": poisson(4, on_blocked="drop"),
        "det": {"type": "delay", "time": 1, "capacity": 5},
    }
    yield Case("M/D/5/5, 4 offered", throughput, 4 * (1 - erlang_b(5, 4)), loss)

    classes = {"feed": poisson(0.8, attributes={"priority": {"choice": [0, 1]}})}
    urgent = "groups.0.flow_time.mean"
    ranked = cell(0.8, 1, drawn, rule="priority")
    yield Case("two equal classes, load 0.8", urgent, 1 + 0.8 / (1 - 0.4), ranked | classes)
    preempting = cell(0.8, 1, drawn, rule="priority", preempt=True)
    yield Case("the same, preempting", urgent, 1 / (1 - 0.4), preempting | classes)

    rework = cell(0.6, 1, drawn, to="check") | {
        "check": {"type": "output_switch", "select": {"weights": [4, 1]}, "to": ["good", "det"]},
        "good": {"type": "sink"},
    }
    yield Case("M/M/1, a fifth reworked", "parts.flow_time.mean", 1 / (0.8 - 0.6), rework)

    supply = {"type": "source", "interval": 0, "to": "first"}
    machine = {"type": "machine", "process_time": drawn}
    line = {
        "feed": supply,
        "first": machine | {"to": "buffer"},
        "buffer": {"type": "queue", "capacity": 3, "to": "second"},
        "second": machine,
    }
    yield Case("two machines, a buffer of 3", throughput, (3 + 2) / (3 + 3), line)

    failures = {"between": {"exponential": 20}, "repair": {"uniform": [0, 10]}}
    failing = {"feed": supply, "first": machine | {"failures": failures}}
    yield Case("up for 20, down for 5", throughput, 20 / (20 + 5), failing)


def measure_theory(bench: Bench) -> Table:
    table = Table("theory", ["system", "figure", "theory", "takt, 95% interval", "agrees"])
    run = {"until": bench.sized(500_000), "warmup": 1000, "replications": 20}
    for case in cases():
        grouping = {"group_by": "priority"} if case.figure.startswith("groups") else {}
        model = bench.write("theory.yaml", {"run": run | grouping, "actors": case.actors})
        results = bench.run(model)
        mean, half_width = (
            reduce(getitem, case.figure.split("."), each)
            for each in (results, results["intervals"])
        )
        # By chance one interval in twenty misses, and one in two thousand that is twice as wide.
        verdict = "yes" if abs(mean - case.theory) <= 2 * half_width else "**no**"
        interval = f"{mean:.4f} ± {half_width:.4f}"
        table.add(case.system, f"`{case.figure}`", f"{case.theory:.4f}", interval, verdict)
    return table


# Taillard (1993) defines each instance by two seeds: for the times, and for the machines.
# The makespans under spt, mwkr and mor are Pablo Ariño's; docs/validation.md gives the source.
TAILLARD = {
    "ta01": (840612802, 398197754, [1462, 1491, 1438]),
    "ta02": (1314640371, 386720536, [1446, 1440, 1452]),
    "ta03": (1227221349, 316176388, [1495, 1426, 1418]),
    "ta04": (342269428, 1806358582, [1708, 1387, 1457]),
    "ta05": (1603221416, 1501949241, [1618, 1494, 1448]),
    "ta06": (1357584978, 1734077082, [1522, 1369, 1486]),
    "ta07": (44531661, 1374316395, [1434, 1470, 1456]),
    "ta08": (302545136, 2092186050, [1457, 1491, 1482]),
    "ta09": (1153780144, 1393392374, [1622, 1541, 1594]),
    "ta10": (73896786, 1544979948, [1697, 1534, 1582]),
}
SIZE = 15
RULES = ["spt", "mwkr", "mor"]


def lehmer(seed: int) -> Iterator[float]:
    while True:
        seed = seed * 16807 % (2**31 - 1)
        yield seed / (2**31 - 1)


def taillard_orders(time_seed: int, machine_seed: int) -> str:
    times, swaps = lehmer(time_seed), lehmer(machine_seed)
    rows = ["order,step,machine,time"]
    for order in range(SIZE):
        route = list(range(1, SIZE + 1))
        for step in range(SIZE):
            other = step + int(next(swaps) * (SIZE - step))
            route[step], route[other] = route[other], route[step]
            rows.append(f"J{order + 1},{step + 1},m-{route[step]},{1 + int(next(times) * 99)}")
    return "\n".join(rows) + "\n"


def measure_makespans(bench: Bench) -> Table:
    table = Table("makespans", ["instance", *(f"`{rule}`: takt, published" for rule in RULES)])
    for name, (time_seed, machine_seed, published) in TAILLARD.items():
        orders = bench.write(f"{name}.csv", taillard_orders(time_seed, machine_seed))
        cells = []
        for rule, expected in zip(RULES, published, strict=True):
            actors = {
                "jobs": {"type": "source", "orders": orders.name, "to": "shop"},
                "shop": {"type": "determiner", "machines": "m", "rule": [rule, "oldest"]},
                "m": {"type": "machine", "count": SIZE},
            }
            found = bench.run(bench.write(f"{name}.yaml", {"actors": actors}))["time"]
            cells.append(f"{found:g}, {expected}" + ("" if found == expected else ", **no**"))
        table.add(name, *cells)
    return table


def measure(bench: Bench) -> list[Table]:
    return [measure_theory(bench), measure_makespans(bench)]
