"""Models that takt was not tuned to: each changes a few keys of cell-100 or of line-10."""

import models
from harness import Bench, Json, Table, digits

FAILURES = {"between": {"exponential": "2 h"}, "repair": {"exponential": "5 min"}}
SHIFTS = {"period": "8 h", "working": [["0 h", "450 min"]]}
FAMILY = {"family": {"choice": ["a", "b", "c", "d"]}}
PRIORITY = {"priority": {"choice": [0, 1, 2]}}
LINE_MACHINES = [f"m{n}" for n in range(1, 11)]

SHAPES: dict[str, Json] = {
    "cell, plain": {},
    "cell, constant times full of ties": {"feed": {"interval": 1}, "mill": {"process_time": 90}},
    "cell, very uneven times": {"mill": {"process_time": {"lognormal": [60, 600]}}},
    "cell, failures": {"mill": {"failures": FAILURES}},
    "cell, shifts": {"mill": {"shifts": SHIFTS}},
    "cell, setups, least_setup": {
        "feed": {"attributes": FAMILY},
        "determiner": {"pick": "least_setup"},
        "mill": {"setup": {"by": "family", "time": 5}},
    },
    "cell, spt": {
        "feed": {"attributes": {"work": models.MINUTE}},
        "determiner": {"rule": "spt"},
        "mill": {"process_time": {"attribute": "work"}},
    },
    "cell, priority, preempt": {
        "feed": {"attributes": PRIORITY},
        "determiner": {"rule": "priority", "preempt": True},
    },
    "cell, pick random": {"determiner": {"pick": "random"}},
    "cell, capacity": {"determiner": {"capacity": 5}},
    "cell, polling": {"determiner": {"retry": 5}},
    "cell, switch and rework": {
        "determiner": {"to": "check"},
        "check": {
            "type": "output_switch",
            "select": {"weights": [95, 5]},
            "to": ["good", "determiner"],
        },
        "good": {"type": "sink"},
    },
    "line, plain": {},
    "line, constant times full of ties": {name: {"process_time": 90} for name in LINE_MACHINES},
    "line, failures": {name: {"failures": FAILURES} for name in LINE_MACHINES},
    "line, priority queues": {
        "feed": {"attributes": PRIORITY},
        **{f"q{n}": {"rule": "priority"} for n in range(1, 10)},
    },
}


def turn(bench: Bench, name: str) -> dict[str, float]:
    work = bench.sized(200_000 if "polling" in name else 2_000_000)
    if name.startswith("cell"):
        model, bare = models.cell(100, work), bench.bare_loop("cell", 100, work)
    else:
        model, bare = models.line(10, work), bench.bare_loop("line", 10, work // 10 + 1)
    for actor, keys in SHAPES[name].items():
        model["actors"][actor] = model["actors"].get(actor, {}) | keys
    results = bench.run(bench.write(f"shape-{'-'.join(name.replace(',', '').split())}.yaml", model))
    return {
        "share": models.rate(results) / bare,
        "rate": models.rate(results) / 1e6,
        "events": results["run"]["events"] / models.operations(results),
    }


def measure(bench: Bench) -> list[Table]:
    table = Table("shapes", ["shape", "share of bare_loop", "M operations/s", "events each"])
    for name in bench.wanted(SHAPES):
        found = bench.medians(turn, bench, name)
        table.add(name, f"{found['share']:.2f}", digits(found["rate"]), f"{found['events']:.1f}")
    return [table]
