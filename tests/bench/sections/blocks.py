"""What a part costs in each block, between a source and a sink."""

import shutil

from harness import BENCH, ROOT, Bench, Table, digits, running_seconds

FEED = "{type: source, interval: {exponential: 1}, to: x}"
SECOND_FEED = f"more: {FEED}"
HALF = "{exponential: 0.5}"

# The source sends to x, and the last actor sends to out.
BLOCKS = {
    "none": ["x: {type: sink}"],
    "machine": [f"x: {{type: machine, process_time: {HALF}, to: out}}"],
    "determiner, machine": [
        "x: {type: determiner, machines: y, to: out}",
        f"y: {{type: machine, process_time: {HALF}}}",
    ],
    "queue": ["x: {type: queue, to: out}"],
    "queue, capacity": ["x: {type: queue, capacity: 3, to: out}"],
    "queue, lifo": ["x: {type: queue, rule: lifo, to: out}"],
    "queue, drop_oldest": ["x: {type: queue, capacity: 3, when_full: drop_oldest, to: out}"],
    "delay": ["x: {type: delay, time: {exponential: 5}, to: out}"],
    "delay, capacity": ["x: {type: delay, time: {exponential: 2}, capacity: 3, to: out}"],
    **{
        f"input_switch, {select}": [
            SECOND_FEED,
            f"x: {{type: input_switch, inputs: [feed, more], select: {select}, to: out}}",
        ]
        for select in ("all", "round_robin", "equiprobable")
    },
    **{
        f"output_switch, {name}": [
            f"x: {{type: output_switch, select: {select}, to: [out, y]}}",
            "y: {type: sink}",
        ]
        for name, select in (
            ("first_free", "first_free"),
            ("round_robin", "round_robin"),
            ("weights", "{weights: [3, 1]}"),
        )
    },
    "gate": ["x: {type: gate, open: true, to: out}"],
    "replicator": ["x: {type: replicator, to: out, copies: [y]}", "y: {type: sink}"],
    "multicast": ["x: {type: multicast, tag: all}", "y: {type: queue, listen: all, to: out}"],
    "batch, unbatch": ["x: {type: batch, size: 4, to: y}", "y: {type: unbatch, to: out}"],
    "assemble, split": [
        SECOND_FEED,
        "x: {type: assemble, inputs: [feed, more], to: y}",
        "y: {type: split, to: [out, z]}",
        "z: {type: sink}",
    ],
    "acquire, release": [
        "crew: {type: resource, amount: 3}",
        "x: {type: acquire, resource: crew, to: y}",
        "y: {type: release, resource: crew, to: out}",
    ],
    "delay, lua": ["x: {type: delay, time: {lua: '2 + 3'}, to: out}"],
    "custom, C": ["x: {type: custom, library: ./pass_on.so, to: out}"],
    "custom, Lua": ["x: {type: custom, script: pass_on.lua, to: out}"],
}


def model(name: str, seconds: int) -> str:
    actors = [f"feed: {FEED}", *BLOCKS[name]]
    if name != "none":
        actors.append("out: {type: sink}")
    return f"run: {{until: {seconds}}}\nactors:\n" + "".join(f"  {line}\n" for line in actors)


def cost(bench: Bench, name: str, parts: int, processes: str) -> tuple[float, float]:
    """The seconds and the events for each part that left a source."""
    path = bench.write(f"block-{name.replace(', ', '-')}.yaml", model(name, bench.sized(parts)))
    results = bench.run(path, "--processes", processes)
    fed = sum(actor["left"] for actor in results["actors"].values() if actor["type"] == "source")
    return running_seconds(results) / fed, results["run"]["events"] / fed


def turn(bench: Bench) -> dict[str, float]:
    bare = bench.bare_loop("cell", 2, bench.sized(5_000_000))
    _, round_trip = bench.bare_zmq(2)
    figures = {}
    for name in bench.wanted(BLOCKS):
        alone, events = cost(bench, name, 1_000_000, "1")
        apart, _ = cost(bench, name, 2_000, "each")
        figures[f"{name} ns"] = alone * 1e9
        figures[f"{name} bare"] = alone * bare
        figures[f"{name} events"] = events
        figures[f"{name} trips"] = apart / round_trip
    return figures


def measure(bench: Bench) -> list[Table]:
    header = ["block", "ns", "parts of bare_loop", "events", "round trips, a process each"]
    table = Table("blocks", header)
    for source in BENCH.glob("actors/*"):
        shutil.copy(source, bench.folder)
    flags = ("-O2", "-shared", "-fPIC", f"-I{ROOT}/actors/include")
    bench.command("cc", *flags, "-o", "pass_on.so", "pass_on.c")
    found = bench.medians(turn, bench)
    for name in bench.wanted(BLOCKS):
        figures = (found[f"{name} {key}"] for key in ("ns", "bare", "events", "trips"))
        table.add(name, *map(digits, figures))
    return [table]
