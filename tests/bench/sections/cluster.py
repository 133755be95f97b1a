"""The cell with a process for each actor, in bare ZeroMQ round trips per part."""

import models
from harness import Bench, Table, at_most, digits, running_seconds

TARGETS = {"cell-2": 2, "cell-16": 1.5, "cell-64": 1.5, "cell-100": 1.5, "cell-1000": 1.5}


def turn(bench: Bench, name: str) -> dict[str, float]:
    machines = int(name.split("-")[1])
    model = models.cell(machines, bench.sized(20_000 + 30 * machines))
    bare_startup, round_trip = bench.bare_zmq(machines)
    results = bench.run(bench.write(f"cluster-{name}.yaml", model), "--processes", "each")
    parts, run = results["parts"]["finished"], results["run"]
    return {
        "trips": running_seconds(results) / parts / round_trip,
        "rate": parts / running_seconds(results),
        "messages": run["messages"] / parts,
        "null": run["null_messages"] / parts,
        "round trip": round_trip,
        "start-up": run["startup_seconds"],
        "bare start-up": bare_startup,
        "start-ups": run["startup_seconds"] / max(bare_startup, 0.001),
    }


def measure_memory(bench: Bench) -> Table:
    table = Table("worker-memory", ["workload", "mean, MB", "target", "largest, MB"])
    for name in bench.wanted(["cell-1000"]):
        findings = bench.command(bench.takt, "stress", "--machines", 1000, "--json", "-").json
        (size,) = findings["sizes"]
        mean, most = (size["private_bytes"][key] / 1e6 for key in ("worker_mean", "worker_max"))
        table.add(name, digits(mean), at_most(mean, 2), digits(most))
        bench.figures["thousand-memory"] = f"{mean:.1f}"
    return table


def measure(bench: Bench) -> list[Table]:
    header = ["workload", "round trips", "target", "parts/s", "messages", "null messages"]
    table = Table("cluster", [*header, "a round trip, µs"])
    starts = Table("start-up", ["workload", "takt, s", "bare_zmq, s", "ratio", "target"])
    for name in bench.wanted(TARGETS):
        found = bench.medians(turn, bench, name)
        table.add(
            name,
            f"{found['trips']:.2f}",
            at_most(found["trips"], TARGETS[name]),
            *(digits(found[key]) for key in ("rate", "messages", "null")),
            digits(found["round trip"] * 1e6),
        )
        if name == "cell-1000":
            starts.add(
                name,
                *(f"{found[key]:.2f}" for key in ("start-up", "bare start-up", "start-ups")),
                at_most(found["start-ups"], 3),
            )
            bench.figures["thousand-start"] = f"{found['start-up']:.2f}"
            bench.figures["thousand-trips"] = f"{found['trips']:.2f}"
    return [table, starts, measure_memory(bench)]
