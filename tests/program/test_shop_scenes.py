"""The cell's rules, picks and interruptions, against traces that were worked out by hand."""

import pytest
from scenes import model, play, rows, scenes

# The machine is held up until 10, and then has these four to choose from.
CONTEST = """
first: {type: source, at: [0], attributes: {size: 0}, route: [{machine: m, time: 10}], to: det}
a: {type: source, at: [1], attributes: {priority: 2, due: 50, size: 3}, to: late,
    route: [{machine: m, time: 3}]}
b: {type: source, at: [2], attributes: {priority: 1, due: 70, size: 1}, to: det,
    route: [{machine: m, time: 1}, {machine: n, time: 1}, {machine: n, time: 3}]}
c: {type: source, at: [3], attributes: {priority: 1, due: 40, size: 2}, to: det,
    route: [{machine: m, time: {uniform: [1, 3]}}, {machine: n, time: 9}]}
d: {type: source, at: [4], attributes: {due: 60, size: -1}, to: det, route: [{machine: m, time: 4}]}
late: {type: delay, time: 4, to: det}
det: {type: determiner, machines: [m, n], rule: RULE}
m: {type: machine}
n: {type: machine}
"""


@pytest.mark.parametrize(
    ("rule", "order"),
    [
        ("fifo", "bcda"),
        ("lifo", "adcb"),
        ("oldest", "abcd"),
        ("priority", "dbca"),
        ("edd", "cadb"),
        ("spt", "bcad"),
        ("lpt", "dacb"),
        ("mwkr", "cbda"),
        ("mor", "bcda"),
        ("{attribute: size}", "dbca"),
        ("{lua: -part.size}", "acbd"),
        ("[priority, edd]", "dcba"),
        ("[mor, oldest]", "bcad"),
    ],
)
def test_rule(run, rule, order):
    result = run(model(CONTEST.replace("RULE", rule)))
    assert "".join(part[0] for _, part in result.events("enter", "m")[1:]) == order


# At 20 all are idle: m2 for longest, m3 is the fastest, and only m4 is set up for the part.
IDLE = """
a: {type: source, at: [0], attributes: {c: x}, route: [{machine: m1, time: 9}], to: det}
b: {type: source, at: [0], attributes: {c: x}, route: [{machine: m2, time: 2}], to: det}
c: {type: source, at: [0], attributes: {c: x}, route: [{machine: m3, time: 9}], to: det}
d: {type: source, at: [0], attributes: {c: y}, route: [{machine: m4, time: 9}], to: det}
z: {type: source, at: [20], attributes: {c: y}, to: det}
det: {type: determiner, machines: [m4, m3, m2, m1], pick: PICK}
m1: {type: machine, process_time: 6, setup: {by: c, time: 1}}
m2: {type: machine, process_time: 6, setup: {by: c, time: 1}}
m3: {type: machine, process_time: 8, speed: 2, setup: {by: c, time: 1}}
m4: {type: machine, process_time: {exponential: 5}, setup: {by: c, time: 1}}
"""


@pytest.mark.parametrize(
    ("pick", "machine"),
    [("first", "m1"), ("longest_idle", "m2"), ("fastest", "m3"), ("least_setup", "m4")],
)
def test_pick(run, pick, machine):
    assert rows(run(model(IDLE.replace("PICK", pick))), "enter", machine).endswith("z:1@20")


def test_a_random_pick_is_even_among_unlike_machines(run):
    actors = """
        a: {type: source, interval: 2, limit: 20000, to: det}
        det: {type: determiner, machines: [m, n], pick: random}
        m: {type: machine, count: 3, process_time: 1}
        n: {type: machine, process_time: 1, speed: 2}
    """
    figures = run(model(actors), trace=False).json["actors"]
    for name in ("m-1", "m-2", "m-3", "n"):
        assert figures[name]["entered"] == pytest.approx(5000, rel=0.05)


SCENES = scenes("""
== a part that no idle machine can do holds up nobody
a: {type: source, at: [0, 0, 0], attributes: {c: {sequence: [x, x, y]}}, to: det}
det: {type: determiner, machines: [m, n]}
m: {type: machine, process_time: 4, can: {c: [x, y]}}
n: {type: machine, process_time: 1, can: {c: [y]}}
? enter m: a:1@0 a:2@4
? enter n: a:3@0

== speed scales work, also that of a route, but no setup
a: {type: source, at: [0], attributes: {c: x}, route: [{machine: m, time: 6}], to: det}
det: {type: determiner, machines: m}
m: {type: machine, speed: 3, setup: {by: c, time: 5}}
? finish m: a:1@7

== a part with steps left is let in past the capacity
a: {type: source, at: [0, 0, 0], route: [{machine: m, time: 1}, {machine: n, time: 5}], to: det}
det: {type: determiner, machines: [m, n], capacity: 1}
m: {type: machine}
n: {type: machine}
? enter m: a:1@0 a:2@1 a:3@2
? actors.det.max_content = 2

== the machine's own way out comes before the determiner's
a: {type: source, at: [0, 0], to: det}
det: {type: determiner, machines: [m, n], to: common}
m: {type: machine, process_time: 1, to: own}
n: {type: machine, process_time: 1}
own: {type: sink}
common: {type: sink}
? enter own: a:1@1
? enter common: a:2@1

== wip_limit counts parts on machines too
a: {type: source, at: [0, 0, 0], route: [{machine: m, time: 1}, {machine: n, time: 3}], to: det}
det: {type: determiner, machines: [m, n], wip_limit: 2}
m: {type: machine}
n: {type: machine}
? enter m: a:1@0 a:2@1 a:3@4

== travel lies between two machines, and keeps neither
a: {type: source, at: [0], to: det, route: [{machine: m, time: 1}, {machine: n, time: 1},
    {machine: n, time: 1}, {machine: m, time: 1}]}
b: {type: source, at: [2], route: [{machine: n, time: 1}], to: det}
det: {type: determiner, machines: [m, n], travel: {time: 3, table: {n: {m: 10}}}}
m: {type: machine}
n: {type: machine}
? enter n: b:1@2 a:1@4 a:1@5
? enter m: a:1@0 a:1@16

== patience ends only after the pairs of its instant
a: {type: source, at: [0, 0, 0], attributes: {patience: 4}, to: det}
det: {type: determiner, machines: m, impatient_to: gone}
m: {type: machine, process_time: 4}
gone: {type: sink}
? enter m: a:1@0 a:2@4
? enter gone: a:3@4

== a part that loses patience makes room
a: {type: source, at: [0, 0, 0], attributes: {patience: {sequence: [0, 2, 99]}}, to: det}
det: {type: determiner, machines: m, capacity: 1}
m: {type: machine, process_time: 5}
? drop det: a:2@2
? enter det: a:1@0 a:2@0 a:3@2
? time = 10

== a polling part waits for its own next request
a: {type: source, at: [0, 1], to: det}
det: {type: determiner, machines: m, retry: 3}
m: {type: machine, process_time: 5}
? enter m: a:1@0 a:2@7

== a polling machine that was forgotten asks again
a: {type: source, at: [1, 1], to: det}
det: {type: determiner, machines: m, retry: 2}
m: {type: machine, count: 2, process_time: 9}
? enter m-1: a:1@1
? enter m-2: a:2@3

== a held machine that stops is given up
a: {type: source, at: [5], to: det}
det: {type: determiner, machines: [m, n], retry: 2}
m: {type: machine, process_time: 1, shifts: {period: 100, working: [[0, 3]]}}
n: {type: machine, process_time: 1}
? enter n: a:1@5

== the worst running part is preempted, and keeps its place in the line
a: {type: source, at: [0, 0, 1], attributes: {priority: {sequence: [1, 2, 2]}, t: 10}, to: det}
b: {type: source, at: [2], attributes: {priority: 0, t: 3}, to: det}
det: {type: determiner, machines: m, rule: priority, preempt: true}
m: {type: machine, count: 2, process_time: {attribute: t}}
? enter m-2: a:2@0 b:1@2 a:2@5
? finish m-2: b:1@5 a:2@13

== only the first key of the rule preempts
a: {type: source, at: [0, 1], attributes: {due: {sequence: [90, 5]}}, to: det}
det: {type: determiner, machines: m, rule: [priority, edd], preempt: true}
m: {type: machine, process_time: 4}
? finish m: a:1@4 a:2@8

== spt preempts by what remains
a: {type: source, at: [0, 4, 5], attributes: {t: {sequence: [10, 6, 2]}}, to: det}
det: {type: determiner, machines: m, rule: spt, preempt: true}
m: {type: machine, process_time: {attribute: t}}
? finish m: a:3@7 a:1@12 a:2@18

== a setup does not shorten what remains
a: {type: source, at: [0, 7, 16], attributes: {t: {sequence: [10, 8, 5]}, c: x}, to: det}
det: {type: determiner, machines: m, rule: spt, preempt: true}
m: {type: machine, process_time: {attribute: t}, setup: {by: c, time: 6}}
? finish m: a:2@15 a:3@21 a:1@29

== a part that waits for an operator can be preempted, with all of its time
a: {type: source, at: [0, 5], attributes: {t: {sequence: [10, 8]}}, to: det}
det: {type: determiner, machines: m, rule: spt, preempt: true}
m: {type: machine, process_time: {attribute: t}, operators: {work: crew}}
crew: {type: resource, shifts: {period: 100, working: [[6, 100]]}}
? finish m: a:2@14 a:1@24

== work that restarts has all of its time again
run: until: 50
a: {type: source, at: [0, 8], attributes: {t: {sequence: [10, 7]}}, to: det}
det: {type: determiner, machines: m, rule: spt, preempt: true}
m: {type: machine, process_time: {attribute: t},
    failures: {between: {sequence: [6, 99]}, repair: 1, part: restart}}
? finish m: a:2@15 a:1@24

== two urgent parts break two links, and an idle machine spares one
a: {type: source, at: [0, 0], attributes: {priority: 5}, to: det}
b: {type: source, at: [1, 1], to: det}
det: {type: determiner, machines: m, rule: priority, preempt: true}
m: {type: machine, count: 3, process_time: 4}
? actors.det.preemptions = 1
? time = 7

== broken-off work goes on at the speed of its next machine
a: {type: source, at: [0], to: det}
det: {type: determiner, machines: [m, n], pick: first}
m: {type: machine, process_time: 10, failures: {between: 4, repair: 99, part: release}}
n: {type: machine, process_time: 10, speed: 2}
? finish n: a:1@7
? time = 7

== a setup table, and a setup that wears the machine and resumes
a: {type: source, at: [0, 0, 0], attributes: {c: {sequence: [x, y, x]}}, to: m}
m: {type: machine, process_time: 1, setup: {by: c, time: 2, table: {x: {y: 5}}},
    failures: {between: {sequence: [4, 99]}, repair: 10}}
? down m: a:2@4
? finish m: a:1@3 a:2@19 a:3@22
? actors.m.share.setup = 0.409091

== a setup that was broken off is done again
a: {type: source, at: [0], attributes: {c: x, priority: 1}, to: det}
b: {type: source, at: [1], attributes: {c: x}, to: det}
det: {type: determiner, machines: m, rule: priority, preempt: true}
m: {type: machine, process_time: 2, setup: {by: c, time: 3}}
? finish m: b:1@6 a:1@8

== work that ends as the machine fails is done, and the next part waits
a: {type: source, at: [0, 0], to: m}
m: {type: machine, process_time: 3, failures: {between: 3, repair: 2, part: scrap}}
? finish m: a:1@3 a:2@8
? enter m: a:1@0 a:2@5

== repairs go on off shift, and down outranks off
run: until: 20
a: {type: source, at: [0], to: m}
m: {type: machine, process_time: 6, shifts: {period: 10, working: [[0, 5]]},
    failures: {between: {sequence: [4, 99]}, repair: 3}}
? finish m: a:1@12
? actors.m.share.down = 0.15
? actors.m.share.off = 0.4

== a failure in overtime resumes the overtime
a: {type: source, at: [0], to: m}
m: {type: machine, process_time: 8, shifts: {period: 20, working: [[0, 5]], part: finish},
    failures: {between: {sequence: [6, 99]}, repair: 2}}
? finish m: a:1@10
? actors.m.share.busy = 0.8

== windows that touch are one
run: until: 30
a: {type: source, at: [7], to: m}
m: {type: machine, process_time: 6,
    shifts: {period: 10, working: [[0, 2], [2, 4], [6, 10]], part: scrap}}
? finish m: a:1@13

== one operator sets up two machines in turn
a: {type: source, at: [0, 0], attributes: {c: x}, to: det}
det: {type: determiner, machines: m}
crew: {type: resource}
m: {type: machine, count: 2, process_time: 10, setup: {by: c, time: 3}, operators: {setup: crew}}
? finish m-1: a:1@13
? finish m-2: a:2@16
? actors.crew.utilisation = 0.375

== a repair waits for the fitter's shift
a: {type: source, at: [0], to: m}
crew: {type: resource, shifts: {period: 100, working: [[20, 30]]}}
m: {type: machine, process_time: 5, failures: {between: {sequence: [2, 99]}, repair: 4},
    operators: {repair: crew}}
? finish m: a:1@27

== a repair that no part waits for does not prolong the run
a: {type: source, at: [0], to: m}
crew: {type: resource, shifts: {period: 100, working: [[20, 30]]}}
m: {type: machine, process_time: 2, failures: {between: 2, repair: 4}, operators: {repair: crew}}
? time = 2

== work waits for the operator who repairs an empty machine
a: {type: source, at: [3], to: m}
crew: {type: resource}
m: {type: machine, process_time: 1, operators: {work: crew}}
n: {type: machine, process_time: 1, failures: {between: 2, repair: 5, counts: calendar},
    operators: {repair: crew}}
? finish m: a:1@8
? time = 8

== a stopped machine lets its operator go
a: {type: source, at: [0], to: m}
b: {type: source, at: [1], to: n}
crew: {type: resource}
m: {type: machine, process_time: 5, failures: {between: {sequence: [2, 99]}, repair: 1},
    operators: {work: crew}}
n: {type: machine, process_time: 4, operators: {work: crew}}
? finish n: b:1@6
? finish m: a:1@9

== a part that holds the operator of its own machine is deadlocked
a: {type: source, at: [1], to: take}
crew: {type: resource}
take: {type: acquire, resource: crew, to: m}
m: {type: machine, process_time: 5, operators: {work: crew}}
? end = deadlock
? deadlock.actors = crew m

== so is one that holds its fitter, though shifts go on elsewhere
run: until: 50
a: {type: source, at: [1], to: take}
crew: {type: resource}
take: {type: acquire, resource: crew, to: m}
m: {type: machine, process_time: 5, failures: {between: 2, repair: 1}, operators: {repair: crew}}
n: {type: machine, process_time: 1, shifts: {period: 10, working: [[0, 5]]}}
? end = deadlock
? deadlock.time = 3

== a deadlock through a determiner
a: {type: source, at: [0, 0], to: det}
det: {type: determiner, machines: m, capacity: 1, to: det}
m: {type: machine, process_time: 2}
? end = deadlock
? deadlock.actors = det m
? deadlock.time = 2

== a backlog keeps to the timetable
a: {type: source, interval: 1, limit: 4, backlog: true, to: m}
m: {type: machine, process_time: 3}
? create a: a:1@0 a:2@1 a:3@2 a:4@3
? enter m: a:1@0 a:2@3 a:3@6 a:4@9

== a source's interval counts working time
a: {type: source, interval: 2, limit: 5, shifts: {period: 10, working: [[1, 6]]}}
? create a: a:1@1 a:2@3 a:3@5 a:4@12 a:5@14

== a source makes a part for each control
c: {type: source, at: [1, 1, 2], to: a.control}
a: {type: source, to: m}
m: {type: machine, process_time: 3}
? create a: a:1@1 a:2@1 a:3@2
? parts.created = 3

== spt at a queue sees the time of the machine behind it
a: {type: source, at: [0, 0, 0], attributes: {t: {sequence: [3, 1, 2]}}, to: q}
q: {type: queue, rule: spt, to: m}
m: {type: machine, process_time: {attribute: t}}
? enter m: a:2@0 a:3@1 a:1@3
""")


@pytest.mark.parametrize("title", SCENES)
def test_scene(everywhere, title):
    play(everywhere, SCENES[title])


def test_a_rate_follows_its_table_and_its_shifts(run):
    actors = """
        a: {type: source, rate: {period: 10, per: s, table: [[0, 1], [2, 0], [5, 4]]},
            shifts: {period: 10, working: [[0, 8]]}}
    """
    times = [time % 10 for time, _ in run(model(actors, "until: 20000")).events("create")]
    counts = [sum(start <= time < start + 1 for time in times) / 2000 for start in range(10)]
    assert counts == pytest.approx([1, 1, 0, 0, 0, 4, 4, 4, 0, 0], rel=0.08)
