"""Random shops that mix every interruption, checked by an account of the work in the trace."""

import random
from collections import Counter
from itertools import groupby

import pytest
from seeds import seeds

SEEDS = seeds(120)
RULES = ["fifo", "lifo", "oldest", "priority", "edd", "spt", "lpt", "mwkr", "mor"]
PICKS = ["longest_idle", "first", "fastest", "least_setup", "random"]
POLICIES = ["resume", "restart", "scrap", "release"]
CLOSE = 1e-4  # work that changes speed is rounded to microseconds


def random_machine(draw):
    machine = {"type": "machine", "speed": draw.choice([1, 1, 2])}
    if draw.random() < 0.6:
        machine["failures"] = {
            "between": {"sequence": [*draw.choices([1, 2, 3, 5], k=2), 12]},
            "repair": {"sequence": draw.choices([0, 1, 2, 6], k=2)},
            "counts": draw.choice(["working", "calendar"]),
            "part": draw.choice(POLICIES),
        }
    if draw.random() < 0.6:
        start = draw.randrange(10)
        machine["shifts"] = {
            "period": 10,
            "working": [[start, (start + draw.randint(4, 8)) % 10 or 10]],
            "part": draw.choice([*POLICIES, "finish"]),
        }
    if draw.random() < 0.4:
        machine["setup"] = {"by": "family", "time": draw.choice([0, 1, 2])}
    if draw.random() < 0.3:
        tasks = draw.sample(["setup", "work", "repair"], draw.randint(1, 3))
        needs = {"setup": "setup", "repair": "failures", "work": "type"}
        tasks = [task for task in tasks if needs[task] in machine]
        if tasks:
            machine["operators"] = dict.fromkeys(tasks, "crew")
    return machine


def random_shop(seed):
    draw = random.Random(seed)
    machines = {f"m{number}": random_machine(draw) for number in range(draw.randint(1, 4))}
    cell = {
        "type": "determiner",
        "machines": list(machines),
        "rule": draw.sample(RULES, draw.randint(1, 2)),
        "pick": draw.choice(PICKS),
        "preempt": draw.random() < 0.4,
    }
    for key, value in (("retry", 2), ("capacity", 2), ("wip_limit", 3), ("travel", {"time": 1})):
        if draw.random() < 0.2:
            cell[key] = value
    actors = {"cell": cell, **machines, "crew": {"type": "resource", "amount": draw.randint(1, 2)}}
    if draw.random() < 0.3:
        actors["crew"]["shifts"] = {"period": 7, "working": [[0, 5]]}
    if draw.random() < 0.3:
        cell["to"] = "packer"
        actors["packer"] = {"type": "delay", "time": 3, "capacity": 1}
    for number in range(draw.randint(1, 3)):
        steps = range(draw.randint(1, 3))
        source = actors[f"s{number}"] = {
            "type": "source",
            "at": sorted(draw.choices(range(20), k=draw.randint(1, 6))),
            "route": [
                {"machine": draw.choice(list(machines)), "time": draw.choice([0, 1, 2, 3, 4])}
                for _ in steps
            ],
            "attributes": {"family": draw.choice("ab"), "priority": draw.randrange(3)},
            "due_in": draw.randrange(30),
            "to": "cell",
        }
        if draw.random() < 0.2:
            source["attributes"]["patience"] = draw.randrange(9)
    if draw.random() < 0.4:
        for name, keys in actors.items():
            if keys["type"] == "source":
                keys["attributes"]["work"] = keys.pop("route")[0]["time"]
            elif name in machines:
                keys["process_time"] = {"attribute": "work"}
    return {"run": {"until": 150, "seed": seed}, "actors": actors}


class Job:
    def __init__(self, source):
        self.attributes = source["attributes"]
        self.steps = list(source.get("route") or [{"time": self.attributes["work"]}])
        self.done = 0  # of the present step, at speed 1

    def fits(self, machine):
        return self.steps[0].get("machine", machine.name) == machine.name


class Machine:
    """Its state comes from the trace; how much work that allows comes from the model alone."""

    def __init__(self, name, keys):
        self.name, self.keys = name, keys
        self.job = self.family = None
        self.holds_part = self.down = self.off = self.has_operator = False
        self.setup_left = None
        self.done_before = self.wear = self.failures = 0
        self.spent = Counter()

    def on_shift(self, time):
        if "shifts" not in self.keys:
            return True
        start, end = self.keys["shifts"]["working"][0]
        return (time - start) % 10 < (end - start) % 10

    def share(self):
        task = "work" if self.setup_left is None else "setup"
        may_run = not self.off or self.keys["shifts"]["part"] == "finish"
        is_manned = self.has_operator or task not in self.keys.get("operators", ())
        if self.down:
            return "down"
        if self.job and may_run and is_manned:
            return "busy" if task == "work" else "setup"
        if self.off:
            return "off"
        return "blocked" if self.holds_part and not self.job else "idle"

    def advance(self, span):
        share = self.share()
        if share == "setup" and span > self.setup_left + CLOSE:
            rest = span - self.setup_left
            self.advance(self.setup_left)
            self.advance(rest)
            return
        self.spent[share] += span
        counts = self.keys.get("failures", {}).get("counts")
        self.wear += span * (
            share != "down" if counts == "calendar" else share in ("busy", "setup")
        )
        if share == "busy":
            self.job.done += span * self.keys["speed"]
            assert self.job.done <= self.job.steps[0]["time"] + CLOSE, f"{self.name} overworks"
        elif share == "setup":
            self.setup_left -= span
            self.end_setup()

    def end_setup(self):
        if self.setup_left < CLOSE:
            self.setup_left, self.family = None, self.job.attributes["family"]

    def begin(self, job):
        assert not self.holds_part, f"{self.name} is booked twice"
        assert job.fits(self)
        self.job, self.holds_part, self.done_before, self.setup_left = job, True, job.done, None
        if "setup" in self.keys and self.family != job.attributes["family"]:
            self.setup_left, self.family = self.keys["setup"]["time"], None

    def interrupt(self, policy):
        if policy != "restart" or not self.job:
            return
        if self.setup_left is not None:
            self.setup_left = self.keys["setup"]["time"]
        elif self.job.done < self.job.steps[0]["time"] - CLOSE:
            self.job.done = self.done_before

    def fail(self):
        between = self.keys["failures"]["between"]["sequence"]
        assert self.wear == pytest.approx(between[self.failures % len(between)], abs=CLOSE)
        self.wear, self.down = 0, True
        self.failures += 1
        self.interrupt(self.keys["failures"]["part"])

    def complete(self):
        assert self.job.done == pytest.approx(self.job.steps[0]["time"], abs=CLOSE), self.name
        self.job.steps.pop(0)
        self.job.done = 0
        self.job = None

    def follow(self, event):
        if event == "_D3":
            self.complete()
        elif event in ("break", "drop"):
            assert self.job.done < self.job.steps[0]["time"] or not self.job.done, "it was done"
            self.job = None
        elif event == "setup":
            self.end_setup()
        elif event == "down":
            self.fail()
        elif event == "up":
            self.down = False
        elif event in ("off", "on"):
            self.off = event == "off"
            # A failure of the same instant acts first, and may have taken the part away.
            if self.off and not (self.down and self.keys["failures"]["part"] == "release"):
                self.interrupt(self.keys["shifts"]["part"])
        elif event in ("acquire", "release"):
            self.has_operator = event == "acquire"


class Shop:
    def __init__(self, actors):
        self.actors, self.cell = actors, actors["cell"]
        self.machines = {name: Machine(name, actors[name]) for name in self.cell["machines"]}
        self.jobs, self.place = {}, {}

    def follow(self, row):
        event, actor, part = row["event"], row["actor"], row["part"]
        machine = self.machines.get(actor)
        if event == "create":
            self.jobs[part] = Job(self.actors[actor])
        if event == "finish":
            assert not self.jobs[part].steps, f"{part} has skipped a step"
        if event in ("enter", "finish", "drop"):
            left = self.machines.get(self.place.get(part))
            if left:
                left.holds_part = False
            self.place[part] = actor if event == "enter" else None
        if machine and event == "enter":
            assert not machine.down
            assert machine.on_shift(row["time"])
            machine.begin(self.jobs[part])
        elif machine:
            machine.follow(event)

    def check_rest(self, time):
        """Between two instants."""
        waiting = [self.jobs[part] for part, place in self.place.items() if place == "cell"]
        on_machines = [machine for machine in self.machines.values() if machine.job]
        assert len(waiting) + len(on_machines) <= self.cell.get("wip_limit", 99)
        manned = sum(machine.has_operator for machine in self.machines.values())
        assert manned <= self.actors["crew"]["amount"]
        is_prompt = not {"retry", "travel"} & set(self.cell)
        by_priority = self.cell["preempt"] and self.cell["rule"][0] == "priority"
        for machine in self.machines.values():
            assert machine.off != machine.on_shift(time)
            fitting = [job for job in waiting if job.fits(machine) and is_prompt]
            if not (machine.holds_part or machine.down or machine.off):
                assert not fitting, f"{machine.name} idles at {time}"
            if by_priority and machine.share() in ("busy", "setup") and not machine.off:
                running = machine.job.attributes["priority"]
                assert all(job.attributes["priority"] >= running for job in fitting), time

    def advance(self, span):
        for machine in self.machines.values():
            machine.advance(span)


@pytest.mark.parametrize("seed", SEEDS)
def test_busy_time_is_the_work_done(run, seed):
    model = random_shop(seed)
    result = run(model)
    shop, now = Shop(model["actors"]), 0
    for time, rows in groupby(result.rows, key=lambda row: row["time"]):
        shop.advance(time - now)
        now = time
        for row in rows:
            shop.follow(row)
        shop.check_rest(time)
    shop.advance(150 - now)
    for name, machine in shop.machines.items():
        shares = result.json["actors"][name]["share"]
        assert shares == pytest.approx({key: machine.spent[key] / 150 for key in shares}), name
    assert result.json["parts"]["in_system"] == sum(map(bool, shop.place.values())) + sum(
        part not in shop.place for part in shop.jobs
    )
    assert run(model, trace=False).portable_json() == result.portable_json()


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_placement_changes_no_byte(everywhere, seed):
    model = random_shop(seed)
    model["run"].update(until=60, warmup=seed % 3)
    everywhere(model, placements=(1, 2 + seed % 3, "each"))


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_without_until_the_run_ends_with_its_last_part(everywhere, run, seed):
    model = random_shop(seed)
    model["actors"]["cell"].pop("retry", None)
    for keys in model["actors"].values():
        for stop in ("failures", "shifts"):
            if keys.get(stop, {}).get("part") in ("restart", "release"):
                keys[stop]["part"] = "resume"
    model["run"]["until"] = 2000
    long = run(model)
    del model["run"]["until"]
    result = everywhere(model)
    ends = long.events("finish") + long.events("drop")
    assert result.events("finish") + result.events("drop") == ends
    assert result.json["parts"]["in_system"] == 0
    assert result.json["time"] == max(ends)[0]
