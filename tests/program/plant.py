"""An independent check of a trace against the rules for moving and blocking."""

from collections import defaultdict
from itertools import groupby

from networks import RELAYS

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
        self.plain = {name for name, keys in self.actors.items() if keys["type"] in PLAIN}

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

    def leads_to(self, name, relay):
        is_relay = self.actors.get(name, {}).get("type") in RELAYS
        return name == relay or (
            is_relay and any(self.leads_to(other, relay) for other in self.receivers(name))
        )

    def passed_over(self, sender, way):
        """The entries of the sender's list before the first that can be the way to this actor."""
        keys, tried = self.actors[sender], self.receivers(sender)
        is_list = keys.get("select", "first_free") in ("first_free", "all")
        if not is_list or keys["type"] == "split" or {"copies", "impatient_to"} & set(keys):
            return []
        ways = [entry for entry, name in enumerate(tried) if self.leads_to(name, way)]
        return tried[: min(ways, default=0)]

    def check_diversion(self, event, actor, sender, part):
        """Notes which places were passed over, and which were free before anything was."""
        shunned = []
        if event == "enter":
            tried = self.receivers(sender)
            shunned = self.passed_over(sender, actor)
            if self.actors[sender]["type"] in RELAYS and self.place[part] != sender:
                shunned += self.passed_over(self.place[part], actor)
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
        self.check_diversion(event, actor, row["peer"], part)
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


def follow_trace(model, result):
    plant = Plant(model)
    for time, rows in groupby(result.rows, key=lambda row: row["time"]):
        for row in rows:
            plant.follow(row)
        plant.check_rest(time)
    plant.passed = {name: actor["left"] for name, actor in result.json["actors"].items()}
    plant.check_rest("the end")
    return plant
