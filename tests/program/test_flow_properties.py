"""What must hold in any network of blocks."""

import random
from collections import Counter

import pytest
from networks import UNTIL, network, shuffled
from plant import ENDS, ONE_PLACE, follow_trace
from seeds import seeds

SEEDS = seeds(120)


def check_counts(plant, rows, figures):
    ends = {row["part"]: row["event"] for row in rows if row["event"] in ENDS}
    products = Counter(
        ends.get(part, "in_system")
        for part in plant.place
        if not plant.actors[part.split(":")[0]].get("token")
    )
    parts = figures["parts"]
    assert parts["created"] == parts["finished"] + parts["dropped"] + parts["in_system"]
    kinds = {keys["type"] for keys in plant.actors.values()}
    has_tokens = any(keys.get("token") for keys in plant.actors.values())
    if not (has_tokens and kinds & {"replicator", "multicast"}):
        counted = parts["finished"], parts["dropped"], parts["in_system"]
        assert counted == (products["finish"], products["drop"], products["in_system"])
    held = 0
    for name, keys in plant.actors.items():
        actor = figures["actors"][name]
        assert (
            actor["max_content"] <= keys.get("amount", plant.capacity(name)) or "resource" in keys
        )
        if keys["type"] != "resource":
            held += actor["content"]
        if keys["type"] in ("queue", "delay", "source", *ONE_PLACE):
            assert actor["content"] == len(plant.content[name]), name
            assert actor["entered"] == actor["left"] + actor["dropped"] + actor["content"], name
    if not kinds & {"batch", "assemble"}:
        assert held == len(plant.place) - len(ends)


@pytest.mark.parametrize("seed", SEEDS)
def test_parts_are_kept_and_never_wait_in_vain(run, seed):
    model = network(seed)
    result = run(model, status=None)
    assert result.json, result.stderr
    assert result.status == (3 if result.json["end"] == "deadlock" else 0)
    plant = follow_trace(model, result)
    check_counts(plant, result.rows, result.json)

    assert run(model, status=None, trace=False).portable_json() == result.portable_json()
    other = run(shuffled(model, random.Random(seed)), status=None)
    assert (other.trace, other.portable_json()) == (result.trace, result.portable_json())

    if result.status == 3:
        stuck = result.json["deadlock"]["actors"]
        later = run(model, "--until", 4 * UNTIL, status=3)
        moves = [row for row in later.rows if row["event"] == "enter" and row["time"] > UNTIL]
        assert not [row for row in moves if row["peer"] in stuck], "it was no deadlock"


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_placement_changes_no_byte(everywhere, seed):
    model = network(seed)
    model["run"].update(warmup=seed % 3, group_by="way")
    result = everywhere(model, status=None, placements=(1, 2 + seed % 3, "each"))
    assert result.json, result.stderr
