"""What must hold in any network of blocks. TAKT_SEEDS=FROM:TO tries other seeds than the usual."""

import os
import random
from collections import Counter, defaultdict
from itertools import groupby

import pytest
from networks import RELAYS, UNTIL, network, shuffled

SEEDS = range(*map(int, os.environ.get("TAKT_SEEDS", "0:120").split(":")))
ENDS = ("finish", "drop", "control")
ONE_PLACE = ("machine", "acquire", "release")
PLAIN = ("queue", "delay", *ONE_PLACE)


class Plant:
    """Follows the parts through a trace, knowing nothing of how takt hands them over."""

    def __init__(self, model):
        self.groups = model["actors"]
        self.actors = {
            member: keys for name, keys in self.groups.items() for member in self.members(name)
        }
        self.cell_of = {
            member: keys
            for keys in self.groups.values()
            if "machines" in keys
            for member in self.members(keys["machines"])
        }
        self.place = {}
        self.content = defaultdict(list)
        self.blocked = defaultdict(list)
        self.impatient = set()
        self.control = {}
        self.stopped = defaultdict(set)
        self.passed = {}
        self.free, self.shunned = None, set()
        self.ways_are_known = not any("set" in keys for keys in self.groups.values())
        # A place that one part can reach in two ways may be kept for it on the way not taken.
        self.plain = {name for name, keys in self.actors.items() if keys["type"] in PLAIN}
        for name in self.actors:
            self.plain -= {place for place, ways in Counter(self.places(name)).items() if ways > 1}

    def places(self, sender):
        """Where its parts can come to stay next, once for each way."""
        for name in self.receivers(sender):
            is_relay = self.actors.get(name, {}).get("type") in RELAYS
            yield from self.places(name) if is_relay else [name]

    def members(self, name):
        count = self.groups.get(name, {}).get("count")
        return [f"{name}-{number}" for number in range(1, count + 1)] if count else [name]

    def receivers(self, name, key="to"):
        names = self.cell_of.get(name, self.actors[name]).get(key, [])
        return [member for name in names for member in self.members(name)]

    def attribute(self, part, name):
        source, number = part.split(":")
        values = self.actors[source].get("attributes", {}).get(name, {}).get("sequence")
        return values and values[(int(number) - 1) % len(values)]

    def move(self, part, to):
        before = self.place.get(part)
        if before:
            self.content[before].remove(part)
        for parts in self.blocked.values():
            if part in parts:
                parts.remove(part)
        self.impatient.discard(part)
        self.place[part] = to
        self.content[to].append(part)

    def check_diversion(self, event, actor, sender):
        """Notes which places were passed over, and which were free before anything was."""
        shunned = []
        if event == "enter":
            tried = self.receivers(sender)
            is_list = self.actors[sender].get("select", "first_free") in ("first_free", "all")
            if actor in tried and is_list and self.actors[sender]["type"] != "split":
                shunned = tried[: tried.index(actor)]
            if {"copies", "impatient_to"} & set(self.actors[sender]):
                shunned = []
            is_late = tried[:1] != [actor] or self.actors[sender]["type"] in RELAYS
        else:
            is_late = event in ("blocked", "drop", "impatient", "control")
            if event == "blocked" and self.actors[actor]["type"] in ONE_PLACE:
                shunned = self.receivers(actor)
        if is_late and self.free is None:
            self.free = {name for name in self.plain if self.has_room(name, None, None)}
        if self.free and event in ("enter", "down", "off"):
            self.free.discard(actor)
        self.shunned.update(shunned)

    def follow(self, row):
        event, actor, part = row["event"], row["actor"], row["part"]
        self.check_diversion(event, actor, row["peer"])
        if event == "create":
            assert part not in self.place, f"{part} is made twice"
            self.move(part, actor)
        elif event == "enter" or event in ENDS:
            assert self.place[part], f"{part} comes back after its end"
            self.move(part, actor if event == "enter" else None)
        if event == "blocked":
            assert part not in self.blocked[actor], f"{part} is blocked twice at {actor}"
            self.blocked[actor].append(part)
        elif event == "impatient":
            self.impatient.add(part)
        elif event == "control" and self.actors[actor]["type"] != "multicast":
            self.control[actor] = self.attribute(part, "value")
        elif event in ("down", "off"):
            self.stopped[actor].add(event)
        elif event in ("up", "on"):
            self.stopped[actor].discard("down" if event == "up" else "off")

    def capacity(self, name):
        keys = self.actors[name]
        return 1 if keys["type"] in ONE_PLACE else keys.get("capacity", float("inf"))

    def open_outputs(self, name, sender, part):
        """Those of a switch, gate or replicator that are known to be open for this part."""
        keys, outputs = self.actors[name], self.receivers(name)
        select = keys.get("select")
        if keys["type"] == "gate":
            is_open = "mode" not in keys and self.control.get(name, keys.get("open"))
            return outputs if is_open else []
        if select in (None, "all", "first_free"):
            return outputs
        ports = self.receivers(name, "inputs") or outputs
        port = None
        if select == "control":
            port = self.control.get(name, 1)
        elif select == "round_robin" and name in self.passed:
            port = self.passed[name] % len(ports) + 1
        elif isinstance(select, dict) and part and self.ways_are_known:
            port = self.attribute(part, "way")
        if "inputs" in keys:
            return outputs if port and ports[port - 1] == sender else []
        return [outputs[port - 1]] if port else []

    def has_room(self, name, sender, part):
        """True only if the trace proves it."""
        kind = self.actors[name]["type"]
        if kind in RELAYS:
            outputs = self.open_outputs(name, sender, part)
            return any(self.has_room(output, name, part) for output in outputs)
        if kind in ("batch", "assemble", "unbatch", "split"):
            return not self.content[name] and kind in ("batch", "assemble")
        if self.actors[name].get("when_full") == "drop_oldest":
            return True
        return len(self.content[name]) < self.capacity(name) and not self.stopped[name]

    def check_rest(self, time):
        """Between two instants."""
        assert not self.shunned & (self.free or set()), f"a free place was passed over at {time}"
        self.free, self.shunned = None, set()
        for name, keys in self.actors.items():
            where = f"{name} at {time}"
            assert len(self.content[name]) <= self.capacity(name), f"{where} is overfull"
            waiting = [part for part in self.blocked[name] if part not in self.impatient]
            if keys["type"] in ("queue", "release") and set(self.content[name]) - self.impatient:
                assert waiting, f"{where} holds parts, but none is blocked"
            if keys.get("on_blocked") == "drop" and keys["type"] != "determiner":
                assert not waiting, f"{where} keeps a blocked part"
            if waiting and keys["type"] != "split":
                part = waiting[0] if len(waiting) == 1 else None
                for receiver in self.receivers(name):
                    assert not self.has_room(receiver, name, part), f"{where} waits for {receiver}"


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
    plant = Plant(model)
    for time, rows in groupby(result.rows, key=lambda row: row["time"]):
        for row in rows:
            plant.follow(row)
        plant.check_rest(time)
    plant.passed = {name: actor["left"] for name, actor in result.json["actors"].items()}
    plant.check_rest("the end")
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
