"""The workloads, as ordinary models. Machines take a minute on average."""

from harness import Json

LOAD = 0.9
MINUTE = {"exponential": 60}


def arrival_gap(machines: int) -> float:
    return 60 / (LOAD * machines)


def cell(machines: int, parts: int) -> Json:
    """Poisson arrivals at one determiner, for as long as that many parts take."""
    gap = arrival_gap(machines)
    return {
        "run": {"until": round(parts * gap) + 60},
        "actors": {
            "feed": {"type": "source", "interval": {"exponential": gap}, "to": "determiner"},
            "determiner": {"type": "determiner", "machines": "mill"},
            "mill": {"type": "machine", "count": machines, "process_time": MINUTE},
        },
    }


def line(machines: int, operations: int) -> Json:
    """Machines in a row with queues of 3 between them, and an endless supply."""
    actors: Json = {"feed": {"type": "source", "interval": 0, "to": "m1"}}
    for n in range(1, machines + 1):
        actors[f"m{n}"] = {"type": "machine", "process_time": MINUTE}
        if n < machines:
            actors[f"m{n}"]["to"] = f"q{n}"
            actors[f"q{n}"] = {"type": "queue", "capacity": 3, "to": f"m{n + 1}"}
    # Each machine of such a line works about two thirds of the time.
    return {"run": {"until": round(operations / machines * 90) + 60}, "actors": actors}


def plant(cells: int, machines: int, parts: int) -> Json:
    """Cells in a row, joined by conveyors that take two minutes."""
    model = cell(machines, parts)
    actors: Json = {"feed": model["actors"]["feed"] | {"to": "cell1"}}
    for n in range(1, cells + 1):
        actors[f"cell{n}"] = {"type": "determiner", "machines": f"mill{n}"}
        actors[f"mill{n}"] = model["actors"]["mill"]
        if n < cells:
            actors[f"cell{n}"]["to"] = f"conveyor{n}"
            actors[f"conveyor{n}"] = {"type": "delay", "time": 120, "to": f"cell{n + 1}"}
    return model | {"actors": actors}


def operations(results: Json) -> int:
    """How often a part left a machine. In a plain cell that is the number of finished parts."""
    actors = results["actors"].values()
    return sum(actor["left"] for actor in actors if actor["type"] == "machine")


def rate(results: Json) -> float:
    """Operations in a second of wall time, start-up included."""
    return operations(results) / float(results["run"]["wall_seconds"])
