"""Cells and lines in one process, as a share of bare_loop's rate, beside SystemC and SimPy."""

import sys

import models
from harness import BENCH, Bench, Table, at_least, digits, rate_of

TARGETS = {"cell-2": 1.5, "cell-100": 1.1, "cell-10000": 1.0, "line-10": 1.1, "line-100": 1.0}


def turn(bench: Bench, name: str) -> dict[str, float]:
    shape, size = name.split("-")
    machines, work = int(size), bench.sized(10_000_000)
    parts = work if shape == "cell" else work // machines + 1
    model = (models.cell if shape == "cell" else models.line)(machines, work)

    bare = bench.bare_loop(shape, machines, parts)
    results = bench.run(bench.write(f"{name}.yaml", model))
    figures = {"bare": bare, "rate": models.rate(results), "takt": models.rate(results) / bare}
    figures["events"] = results["run"]["events"] / models.operations(results)
    if bench.peers:
        systemc = bench.compile(BENCH / "peers/in_systemc.cpp", "-O3", "-std=c++17", "-lsystemc")
        outcome = bench.command(systemc, shape, machines, parts // 4 + 1)
        figures["SystemC"] = rate_of(outcome, shape) / bare
        simpy = BENCH / "peers/in_simpy.py"
        outcome = bench.command(sys.executable, simpy, shape, machines, parts // 100 + 1)
        figures["SimPy"] = rate_of(outcome, shape) / bare
    return figures


def measure(bench: Bench) -> list[Table]:
    peers = ["SystemC", "SimPy"] if bench.peers else []
    header = ["workload", "takt", "target", *peers, "takt, M/s", "bare_loop, M/s", "events each"]
    table = Table("speed", header)
    for name in bench.wanted(TARGETS):
        found = bench.medians(turn, bench, name)
        table.add(
            name,
            f"{found['takt']:.2f}",
            at_least(found["takt"], TARGETS[name]),
            *(f"{found[peer]:.2g}" for peer in peers),
            digits(found["rate"] / 1e6),
            digits(found["bare"] / 1e6),
            f"{found['events']:.1f}",
        )
        if name == "cell-100" and bench.peers:
            bench.figures["cell-rate"] = digits(found["rate"] / 1e6)
            bench.figures["cell-share"] = f"{found['takt']:.2f}"
            bench.figures["over-systemc"] = f"{found['takt'] / found['SystemC']:.1f}"
            bench.figures["over-simpy"] = f"{found['takt'] / found['SimPy']:.0f}"
    return [table]
