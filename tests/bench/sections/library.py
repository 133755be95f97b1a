"""libtakt beside the command: a long run, and many short ones."""

import models
from harness import BENCH, ROOT, Bench, Table, digits


def turn(bench: Bench, machines: int, parts: int, runs: int) -> dict[str, float]:
    built = bench.takt.parent
    flags = ("-O2", f"-I{ROOT}/actors/include", f"-L{built}", f"-Wl,-rpath,{built}", "-ltakt")
    program = bench.compile(BENCH / "library.c", *flags)
    cell = models.cell(machines, parts)
    model = bench.write("embedded.yaml", cell)
    embedded = 1 / bench.command(program, model, cell["run"]["until"], runs).number("runs/s")
    command = bench.command(bench.takt, "run", model).seconds
    return {"library": embedded * 1000, "command": command * 1000, "ratio": embedded / command}


def measure(bench: Bench) -> list[Table]:
    uses = {
        "cell-100, ten million parts": (100, bench.sized(10_000_000), 1),
        "cell-2, a hundred parts": (2, 100, bench.sized(2000)),
    }
    table = Table("library", ["a run of", "libtakt, ms", "the command, ms", "ratio"])
    for name in bench.wanted(uses):
        table.add(name, *map(digits, bench.medians(turn, bench, *uses[name]).values()))
    return [table]
