"""Seeded random networks of every built-in block, full of ties, loops and zero times."""

import random

RELAYS = {"input_switch", "output_switch", "gate", "replicator"}
KINDS = [
    *["queue", "machine", "output_switch"] * 4,
    *["delay", "input_switch", "gate"] * 3,
    *["acquire", "determiner"] * 2,
    *["replicator", "batch", "unbatch", "assemble", "split", "multicast", "release"],
]
# Many ways to few places, where senders contend most.
CROSSINGS = ["queue", "output_switch", "output_switch", "gate", "input_switch", "machine"]
UNTIL = 16


class Builder:
    """Blocks stand in a row and send forwards. Loops are added so that none can stop the clock."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.actors = {"end": {"type": "sink"}, "bin": {"type": "sink", "counts_as": "dropped"}}
        # Names are drawn, so that name order has nothing to do with the flow.
        self.numbers = self.random.sample(range(100), 100)
        self.row = []
        if self.chance(0.4):
            self.actors["end"] = {"type": "machine", "process_time": 1}
            self.actors["bin"] = {"type": "delay", "time": 3, "capacity": 1}

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *options):
        return self.random.choice(options)

    def cycle(self, *options):
        return {"sequence": self.random.choices(options, k=self.random.randint(1, 5))}

    def duration(self):
        return self.pick(0, 1, 1, 2, 3, self.cycle(0, 1, 2, 4), {"choice": [0, 1, 3]})

    def add(self, kind, **keys):
        name = f"n{self.numbers.pop()}_{kind}"
        self.actors[name] = {"type": kind, **keys}
        return name

    def ahead(self, place, count):
        near = [*self.row[place + 1 :], "end", "bin"][: max(count, self.pick(2, 3, 6))]
        return self.random.sample(near, min(count, len(near)))

    def times(self):
        return sorted(self.random.choices(range(12), k=self.random.randint(1, 10)))

    def add_source(self):
        timing = self.pick(
            {"at": self.times()},
            {"interval": self.pick(0, 1, 2), "limit": self.random.randint(2, 12)},
            {"interval": 1, "limit": 8, "backlog": True},
        )
        attributes = {"way": self.cycle(1, 2), "priority": self.cycle(0, 1, 2), "value": 1}
        if self.chance(0.25):
            attributes["patience"] = self.cycle(0, 1, 2, 5)
        name = self.add("source", **timing, attributes=attributes, token=self.chance(0.1))
        self.send_on(name, self.pick(-1, -1, self.random.randrange(len(self.row)) - 1))

    def add_control(self, name, *values):
        attributes = {"value": self.cycle(*values)}
        self.add("source", at=self.times(), attributes=attributes, to=[f"{name}.control"])

    def resource(self):
        known = [name for name, actor in self.actors.items() if actor["type"] == "resource"]
        if known and self.chance(0.7):
            return self.pick(*known)
        shifts = {"shifts": {"period": 5, "working": [[1, 4]]}} if self.chance(0.2) else {}
        return self.add("resource", amount=self.pick(1, 2, 3), **shifts)

    def send_on(self, name, place):
        actor = self.actors[name]
        actor["to"] = self.ahead(place, self.pick(1, 1, 1, 2, 2, 3))
        if actor["type"] not in RELAYS and self.chance(0.15):
            actor["on_blocked"] = "drop"

    def fill_queue(self, _name, actor, place):
        if self.chance(0.75):
            actor["capacity"] = self.pick(1, 1, 2, 3)
            actor["when_full"] = self.pick("block", "block", "block", "drop_oldest")
        actor["rule"] = self.pick("fifo", "fifo", "fifo", "lifo", "priority", "oldest")
        if self.chance(0.15):
            actor.update(initial=1, set={"way": 1})
        if self.chance(0.2):
            actor["impatient_to"] = self.ahead(place, self.pick(1, 2))

    def fill_machine(self, _name, actor, _place):
        actor["process_time"] = self.duration()
        if self.chance(0.2):
            actor["count"] = self.pick(2, 3)
        if self.chance(0.1):
            actor["shifts"] = {"period": 6, "working": [[0, 4]]}
        if self.chance(0.1):
            actor["failures"] = {"between": 3, "repair": 1, "part": self.pick("resume", "scrap")}

    def fill_delay(self, _name, actor, _place):
        actor["time"] = self.duration()
        if self.chance(0.6):
            actor["capacity"] = self.pick(1, 2, 3)

    def fill_determiner(self, _name, actor, _place):
        actor["machines"] = self.add("machine", count=self.pick(1, 2), process_time=self.duration())
        actor["rule"] = self.pick("fifo", "priority")
        if self.chance(0.7):
            actor["capacity"] = self.pick(1, 2)

    def fill_input_switch(self, _name, actor, _place):
        actor["select"] = self.pick("all", "all", "all", "round_robin", "equiprobable", "control")

    def fill_output_switch(self, name, actor, place):
        actor["to"] = self.ahead(place, self.pick(2, 2, 3))
        by_part = {"attribute": "way"}
        actor["select"] = self.pick(
            "first_free", "first_free", "round_robin", "equiprobable", "control", by_part, by_part
        )
        if actor["select"] == "control":
            self.add_control(name, 1, 2)

    def fill_gate(self, name, actor, _place):
        actor.update(self.pick({"mode": "release"}, {"open": True}, {"open": True}, {}))
        self.add_control(name, 0, 1, 1)

    def fill_replicator(self, _name, actor, place):
        actor["copies"] = self.ahead(place, self.pick(1, 2))

    def fill_batch(self, _name, actor, _place):
        actor["size"] = self.pick(2, 3)
        if self.chance(0.3):
            actor["match"] = "way"

    def fill_assemble(self, _name, actor, _place):
        if self.chance(0.3):
            actor["match"] = "way"

    def fill_split(self, _name, actor, place):
        actor["to"] = self.pick(self.ahead(place, 1), (self.ahead(place, 3) * 2)[:3])

    def fill_multicast(self, name, actor, place):
        actor.pop("to")
        actor.pop("on_blocked", None)
        actor["tag"] = name
        for _ in range(self.pick(1, 2)):
            self.add("queue", listen=name, capacity=self.pick(1, 3), to=self.ahead(place, 1))

    def fill_acquire(self, _name, actor, _place):
        actor["resource"] = self.resource()
        actor["amount"] = self.pick(1, 1, self.actors[actor["resource"]]["amount"])

    def fill_release(self, _name, actor, _place):
        actor["resource"] = self.resource()

    def add_loop(self, place):
        """A way back takes time, or is taken only by chance. Nothing on it makes copies."""
        actor = self.actors[self.row[place]]
        targets = []
        for name in reversed(self.row[: place + 1]):
            if self.actors[name]["type"] in ("replicator", "multicast"):
                break
            targets.append(name)
        if actor["type"] in ("machine", "delay"):
            actor["time" if actor["type"] == "delay" else "process_time"] = self.pick(1, 2)
            actor["to"].insert(self.pick(0, 1), self.pick(*targets))
        elif actor["type"] == "output_switch" and actor["select"] == "equiprobable":
            holders = [name for name in targets if self.actors[name]["type"] not in RELAYS]
            actor["to"] += holders[:1]

    def list_inputs(self, name):
        actor = self.actors[name]
        senders = [
            other
            for other, keys in self.actors.items()
            if any(name in keys.get(key, ()) for key in ("to", "copies", "impatient_to"))
        ]
        count = sum(self.actors[sender].get("count", 1) for sender in senders)
        if not senders or (actor["type"] == "assemble" and count > 3):
            self.actors[name] = {"type": "delay", "time": 1, "to": actor["to"]}
            return
        actor["inputs"] = self.random.sample(senders, len(senders))
        if actor.get("select") == "control":
            self.add_control(name, *range(1, count + 1))

    def build(self):
        kinds = self.pick(KINDS, KINDS, CROSSINGS)
        self.row = [self.add(self.pick(*kinds)) for _ in range(self.random.randint(2, 9))]
        for place, name in enumerate(self.row):
            self.send_on(name, place)
            fill = getattr(self, f"fill_{self.actors[name]['type']}", None)
            if fill:
                fill(name, self.actors[name], place)
        for place in range(len(self.row)):
            if self.chance(0.3):
                self.add_loop(place)
        for _ in range(self.pick(1, 2, 3, 4)):
            self.add_source()
        for name in self.row:
            if self.actors[name]["type"] in ("input_switch", "assemble"):
                self.list_inputs(name)
        return {"run": {"until": UNTIL, "seed": self.random.randrange(1000)}, "actors": self.actors}


def network(seed):
    return Builder(seed).build()


def shuffled(node, generator):
    """The same model with the keys of every mapping in another order."""
    if isinstance(node, list):
        return [shuffled(item, generator) for item in node]
    if not isinstance(node, dict):
        return node
    return {key: shuffled(node[key], generator) for key in generator.sample(list(node), len(node))}
