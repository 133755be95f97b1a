"""Large models and long runs: loading, memory, two workers and the trace."""

import models
from harness import Bench, Table, at_least, at_most, digits


def load_turn(bench: Bench, machines: int) -> dict[str, float]:
    """The machines fill up for a minute or two, so nearly all come to hold a part."""
    model = bench.write("large.yaml", models.cell(machines, machines))
    ready = bench.command(bench.takt, "run", model, "--until", "1 ms")
    busy = bench.command(bench.takt, "run", model)
    return {"load": ready.seconds, "run": busy.seconds, "memory": busy.megabytes}


def measure_sizes(bench: Bench) -> Table:
    header = ["machines", "load, s", "µs a machine", "two simulated minutes, s", "MB", "target"]
    table = Table("sizes", header)
    for machines in (10_000, 100_000, 1_000_000) if bench.wanted(["sizes"]) else ():
        size = bench.sized(machines)
        found = bench.medians(load_turn, bench, size)
        table.add(
            f"{size:,}",
            digits(found["load"]),
            digits(found["load"] / size * 1e6),
            digits(found["run"]),
            digits(found["memory"]),
            at_most(found["memory"], 1000),
        )
        bench.figures["million-memory"] = digits(found["memory"])
        bench.figures["million-load"] = f"{found['load']:.1f}"
    return table


def plant_turn(bench: Bench) -> dict[str, float]:
    model = bench.write("plant.yaml", models.plant(8, 1000, bench.sized(2_000_000)))
    one, two = (bench.run(model, "--processes", n)["run"]["wall_seconds"] for n in (1, 2))
    return {"one": one, "two": two, "gain": one / two}


def measure_plant(bench: Bench) -> Table:
    table = Table("plant", ["one process, s", "two workers, s", "gain", "target"])
    if bench.wanted(["plant"]):
        found = bench.medians(plant_turn, bench)
        table.add(*(f"{value:.2f}" for value in found.values()), at_least(found["gain"], 1.6))
    return table


def trace_turn(bench: Bench) -> dict[str, float]:
    model = bench.write("traced.yaml", models.cell(100, bench.sized(500_000)))
    trace = bench.folder / "trace.csv"
    plain = bench.run(model)["run"]["wall_seconds"]
    traced = bench.command(bench.takt, "run", model, "--trace", trace).seconds
    rows = trace.read_bytes().count(b"\n") - 1
    trace.unlink()
    return {"traced": rows / traced / 1e6, "untraced": rows / plain / 1e6}


def measure_trace(bench: Bench) -> Table:
    table = Table("trace", ["written, M rows/s", "the same run untraced, M rows/s", "target"])
    if bench.wanted(["trace"]):
        found = bench.medians(trace_turn, bench)
        target = min(5, found["untraced"] / 3)
        table.add(*map(digits, found.values()), at_least(found["traced"], target))
    return table


def measure_lengths(bench: Bench) -> Table:
    ways: dict[str, tuple[int, list[str]]] = {
        "one process": (1_000_000, []),
        "one process, traced": (100_000, ["--trace", "trace.csv"]),
        "two workers, traced": (20_000, ["--trace", "trace.csv", "--processes", "2"]),
    }
    table = Table("lengths", ["cell-100", "parts", "MB", "MB with ten times the parts"])
    for way, (parts, flags) in ways.items() if bench.wanted(["lengths"]) else ():
        peaks = []
        for factor in (1, 10):
            model = bench.write("long.yaml", models.cell(100, bench.sized(parts) * factor))
            peaks.append(bench.command(bench.takt, "run", model, *flags).megabytes)
        table.add(way, f"{bench.sized(parts):,}", *map(digits, peaks))
    return table


def measure(bench: Bench) -> list[Table]:
    return [each(bench) for each in (measure_sizes, measure_plant, measure_trace, measure_lengths)]
