"""Each block, and the order of an instant, against traces that were worked out by hand."""

import pytest
from scenes import model, play, scenes

QUEUES = """
== a queue starts with its initial parts, and they take up its places
a: {type: source, at: [0], to: q}
q: {type: queue, capacity: 2, initial: 2, to: g}
c: {type: source, at: [3], attributes: {value: 1}, to: g.control}
g: {type: gate, to: m}
m: {type: machine, process_time: 1}
? enter q: a:1@3
? enter m: q:1@3 q:2@4 a:1@5
? parts.created = 3

== initial tokens are no products
q: {type: queue, initial: 3, token: true, to: m}
m: {type: machine, process_time: 1}
? parts.created = 0
? actors.m.left = 3

== a better part takes the place of a blocked one
a: {type: source, at: [0, 1, 2], attributes: {priority: {sequence: [5, 5, 1]}}, to: q}
q: {type: queue, rule: priority, to: m}
m: {type: machine, process_time: 4}
? enter m: a:1@0 a:3@4 a:2@8
? blocked q: a:2@1 a:3@2

== a worse part does not cost a queue its place among the senders
a: {type: source, at: [0, 1, 3], attributes: {priority: {sequence: [1, 1, 9]}}, to: q}
b: {type: source, at: [2], to: m}
q: {type: queue, rule: priority, to: m}
m: {type: machine, process_time: 5}
? enter m: a:1@0 a:2@5 b:1@10 a:3@15

== only the best part may leave, though another could
a:  {type: source, at: [0, 1, 2], attributes: {way: {sequence: [1, 1, 2]}}, to: q}
q:  {type: queue, to: sw}
sw: {type: output_switch, select: {attribute: way}, to: [m, done]}
m:  {type: machine, process_time: 5}
done: {type: sink}
? enter done: a:3@5

== a new best part tries its own way out
a:  {type: source, at: [0, 1, 2], attributes: {way: {sequence: [1, 1, 2]}}, to: q}
q:  {type: queue, rule: lifo, to: sw}
sw: {type: output_switch, select: {attribute: way}, to: [m, done]}
m:  {type: machine, process_time: 5}
done: {type: sink}
? enter done: a:3@2
? enter m: a:1@0 a:2@5

== a rule that reads the time is applied when the pick is made
a: {type: source, at: [0, 1, 1], attributes: {x: {sequence: [0, 2, 9]}}, to: q}
q: {type: queue, rule: {lua: "math.abs(part.x - now)"}, to: m}
m: {type: machine, process_time: 10}
? enter m: a:1@0 a:3@10 a:2@20

== set acts before the rule
a: {type: source, at: [0, 0, 0], to: q}
q: {type: queue, set: {priority: {sequence: [3, 2, 1]}}, rule: priority, to: done}
done: {type: sink}
? enter done: a:3@0 a:2@0 a:1@0

== drop_oldest drops nothing if the head leaves in that instant
a: {type: source, at: [0, 1, 4], to: q}
q: {type: queue, capacity: 1, when_full: drop_oldest, rule: lifo, to: m}
m: {type: machine, process_time: 4}
? drop q:
? enter m: a:1@0 a:2@4 a:3@8

== drop_oldest goes by age and not by rule
a: {type: source, at: [0, 1, 2, 3, 3], attributes: {priority: {sequence: [0, 1, 5, 4, 3]}}, to: q}
q: {type: queue, capacity: 2, when_full: drop_oldest, rule: priority, to: m}
m: {type: machine, process_time: 10}
? drop q: a:2@3 a:3@3
? enter m: a:1@0 a:5@10 a:4@20
? actors.q.max_content = 2

== a queue that drops when blocked keeps nothing
a: {type: source, at: [0, 0, 0, 2], to: q}
q: {type: queue, on_blocked: drop, to: m}
m: {type: machine, process_time: 2}
? drop q: a:2@0 a:3@0
? enter m: a:1@0 a:4@2

== patience ends in the middle of the line, and not in the instant of a departure
a: {type: source, at: [0, 0], to: q}
b: {type: source, at: [1, 1], attributes: {patience: {sequence: [2, 7]}}, to: q}
q: {type: queue, to: m}
m: {type: machine, process_time: 4}
? drop q: b:1@3
? enter m: a:1@0 a:2@4 b:2@8
? time = 12

== the patience of a part that has left does not prolong the run
a: {type: source, at: [0, 0], attributes: {patience: 100}, to: q}
q: {type: queue, to: m}
m: {type: machine, process_time: 1}
? time = 2

== an impatient part keeps its place until its other way has room
a: {type: source, at: [0, 0, 0, 0], attributes: {patience: 1}, to: q}
q: {type: queue, capacity: 1, to: m, impatient_to: other}
m: {type: machine, process_time: 20}
other: {type: machine, process_time: 5}
? impatient q: a:2@1 a:3@2 a:4@7
? enter q: a:1@0 a:2@0 a:3@1 a:4@6
? enter other: a:2@1 a:3@6 a:4@11

== a part that gave up before a gate does not wait for the shift behind it
a: {type: source, at: [0], attributes: {patience: 2}, to: q}
q: {type: queue, to: g}
g: {type: gate, open: true, to: m}
m: {type: machine, process_time: 1, shifts: {period: 100, working: [[50, 60]]}}
? time = 2
"""

DELAYS = """
== ready parts leave in the order in which they became ready
a: {type: source, at: [0, 0, 0, 0], attributes: {t: {sequence: [1, 4, 2, 2]}}, to: d}
d: {type: delay, time: {attribute: t}, to: m}
m: {type: machine, process_time: 10}
? enter m: a:1@1 a:3@11 a:4@21 a:2@31

== a blocked part keeps its place in a delay
a: {type: source, interval: 0, limit: 3, to: d}
d: {type: delay, time: 1, capacity: 1, to: m}
m: {type: machine, process_time: 5}
? enter d: a:1@0 a:2@1 a:3@6

== a delay counts the parts in it when the run is cut off
run: until: 10, group_by: kind
a: {type: source, interval: 1, attributes: {kind: x}, to: d}
d: {type: delay, time: 3, to: done}
done: {type: sink}
? actors.d.left = 8
? actors.d.mean_stay = 3
? groups.x.in_system = 3

== the parts of one instant reach a receiver in turns
a: {type: source, at: [0, 0], to: d2}
b: {type: source, at: [0, 0], to: d1}
d1: {type: delay, time: 1, to: done}
d2: {type: delay, time: 1, to: done}
done: {type: sink}
? enter done: b:1@1 a:1@1 b:2@1 a:2@1
"""

LISTS = """
== a list means the first that has room, even if a later one frees sooner in the instant
a:  {type: source, at: [0, 0, 0, 1], to: [q, m2]}
q:  {type: queue, capacity: 1, rule: lifo, to: m1}
m1: {type: machine, process_time: 5}
m2: {type: machine, process_time: 5}
? enter q: a:1@0 a:2@0 a:4@5
? enter m2: a:3@0

== a part that falls back yields to one that chose the place first
x: {type: source, at: [0], to: m1}
a: {type: source, at: [1], to: [m1, m2]}
b: {type: source, at: [1], to: m2}
m1: {type: machine, process_time: 9}
m2: {type: machine, process_time: 2}
? enter m2: b:1@1 a:1@3

== no part is diverted from a place that was only kept for another
f: {type: source, at: [0, 0, 0, 1], attributes: {t: {sequence: [9, 5, 5, 9]}}, to: m}
x: {type: source, at: [5], attributes: {t: 1}, to: [m-3, spill]}
m: {type: machine, count: 3, process_time: {attribute: t}}
spill: {type: sink}
? enter m-2: f:2@0 f:4@5
? enter m-3: f:3@0 x:1@5

== a sender's wait starts anew with each part
x: {type: source, at: [0], to: m}
a: {type: source, at: [1], to: [m, other]}
b: {type: source, at: [2], to: m}
m: {type: machine, process_time: 10}
other: {type: sink}
? enter m: x:1@0 b:1@10

== nothing is dropped before a gate that opens in that instant
a: {type: source, at: [1, 2], on_blocked: drop, to: g}
c: {type: source, at: [2], attributes: {value: 1}, to: late}
late: {type: queue, rule: lifo, to: g.control}
g: {type: gate, to: done}
done: {type: sink}
? drop a: a:1@1
? enter done: a:2@2
"""

SWITCHES = """
== waiting inputs are emptied in the order listed
a:  {type: source, at: [1, 1, 1], to: sw}
b:  {type: source, at: [0, 0], to: sw}
sw: {type: input_switch, inputs: [a, b], to: g}
c:  {type: source, at: [5], attributes: {value: 1}, to: g.control}
g:  {type: gate, to: done}
done: {type: sink}
? enter done: a:1@5 a:2@5 a:3@5 b:1@5 b:2@5

== an earlier input that comes as the output frees goes first
a:  {type: source, at: [5], to: sw}
b:  {type: source, at: [0, 0], to: sw}
sw: {type: input_switch, inputs: [a, b], to: m}
m:  {type: machine, process_time: 5}
? enter m: b:1@0 a:1@5 b:2@10

== each member of a group is an input
s:  {type: source, count: 3, at: [0, 0], to: sw}
sw: {type: input_switch, inputs: [s], select: round_robin, to: m}
m:  {type: machine, process_time: 1}
? enter m: s-1:1@0 s-2:1@1 s-3:1@2 s-1:2@3 s-2:2@4 s-3:2@5

== a determiner stands for its machines among the inputs
a:  {type: source, at: [0, 0], to: det}
b:  {type: source, at: [0, 0], to: sw}
det: {type: determiner, machines: m, to: sw}
m:  {type: machine, count: 2, process_time: 1}
sw: {type: input_switch, inputs: [det, b], select: round_robin, to: done}
done: {type: sink}
? enter done: a:1@1 b:1@1 a:2@1 b:2@1

== the longest blocked goes first through a switch
x: {type: source, at: [0], to: m}
c: {type: source, at: [1], to: sw}
b: {type: source, at: [2], to: m}
a: {type: source, at: [3], to: sw}
sw: {type: output_switch, to: [m]}
m: {type: machine, process_time: 10}
? enter m: x:1@0 c:1@10 b:1@20 a:1@30

== the longest blocked goes first, though the gate is last in its list
x: {type: source, at: [0, 0, 0], to: [big, m]}
a: {type: source, at: [10], to: g}
z: {type: source, at: [1], to: [big, g]}
big: {type: machine, count: 2, process_time: 99}
g: {type: gate, open: true, to: m}
m: {type: machine, process_time: 10}
? enter m: x:3@0 z:1@10 a:1@20

== a blocked part keeps its turn at a later output of a switch
x: {type: source, at: [0, 0], to: [big, m]}
a: {type: source, at: [1], to: sw}
b: {type: source, at: [2], to: [big, m]}
sw: {type: output_switch, to: [big, m]}
big: {type: machine, process_time: 99}
m: {type: machine, process_time: 5}
? enter m: x:2@0 a:1@5 b:1@10

== first_free tries every output before the sender falls back
a:  {type: source, at: [0, 0, 0], to: [sw, spill]}
sw: {type: output_switch, to: m}
m:  {type: machine, count: 2, process_time: 1}
spill: {type: sink}
? enter m-2: a:2@0
? enter spill: a:3@0

== a full output holds up only the parts that are meant for it
a:  {type: source, at: [0, 0], attributes: {way: 1}, to: g}
b:  {type: source, at: [1, 1], attributes: {way: 2}, to: g}
g:  {type: gate, open: true, to: sw}
sw: {type: output_switch, select: {attribute: way}, to: [m1, m2]}
m1: {type: machine, process_time: 5}
m2: {type: machine, process_time: 9}
? enter m1: a:1@0 a:2@5
? enter m2: b:1@1 b:2@10

== a control redirects a waiting part
a:  {type: source, at: [0, 0], to: sw}
c:  {type: source, at: [2], attributes: {value: 2}, to: sw.control}
sw: {type: output_switch, select: control, to: [m, done]}
m:  {type: machine, process_time: 5}
done: {type: sink}
? enter done: a:2@2

== round robin moves on only when a part passes
a:  {type: source, at: [0, 0, 1, 6], on_blocked: drop, to: sw}
sw: {type: output_switch, select: round_robin, to: [m, done]}
m:  {type: machine, process_time: 5}
done: {type: sink}
? enter m: a:1@0 a:4@6
? drop a: a:3@1

== senders take turns at a gate
a: {type: source, at: [0, 0], to: g}
b: {type: source, at: [0, 0], to: g}
g: {type: gate, open: true, to: done}
done: {type: sink}
? enter done: a:1@0 b:1@0 a:2@0 b:2@0

== two releases let two parts through
a: {type: source, at: [0, 0, 0], to: g}
c: {type: source, at: [1, 1], to: g.control}
g: {type: gate, mode: release, to: done}
done: {type: sink}
? enter done: a:1@1 a:2@1

== a release is lost if there is no room in its instant
a: {type: source, at: [0, 0, 0], to: g}
c: {type: source, at: [0, 1, 8, 11], to: g.control}
g: {type: gate, mode: release, to: m}
m: {type: machine, process_time: 3}
? enter m: a:1@0 a:2@8 a:3@11

== a part can shut the gate behind itself
a: {type: source, at: [0, 0], attributes: {value: 0}, to: g}
g: {type: gate, open: true, to: r}
r: {type: replicator, to: d, copies: [g.control]}
d: {type: delay, time: 4, set: {value: 1}, to: g.control}
? enter d: a:1@0 a:2@4
"""

COPIES = """
== copies are made when the original passes, and carry its attributes
a: {type: source, at: [0, 0], attributes: {t: {sequence: [4, 1]}}, to: r}
r: {type: replicator, to: m, copies: [d]}
m: {type: machine, process_time: 2}
d: {type: delay, count: 2, time: {attribute: t}}
? finish d-1: r:3@3 r:1@4
? finish d-2: r:4@3 r:2@4

== a copy is not dropped at a place that a choice frees
a: {type: source, at: [0, 1, 2, 3], to: r}
r: {type: replicator, copies: [q]}
q: {type: queue, capacity: 1, rule: lifo, to: m}
m: {type: machine, process_time: 2}
? drop r: r:4@3
? enter m: r:1@0 r:2@2 r:3@4

== a full listener loses its copy, and the original is no product
a: {type: source, at: [0, 1], to: cast}
cast: {type: multicast, tag: t}
q1: {type: queue, listen: t, capacity: 1, to: shut}
q2: {type: queue, listen: t}
shut: {type: gate}
? drop cast: cast:3@1
? finish q2: cast:2@0 cast:4@1
? parts.created = 4
"""

PACKING = """
== a batch gathers parts that match
a: {type: source, interval: 1, limit: 5, attributes: {c: {sequence: [x, y, y, z, x]}}, to: pack}
pack: {type: batch, size: 2, match: c, to: open}
open: {type: unbatch, to: done}
done: {type: sink}
? enter done: a:2@2 a:3@2 a:1@4 a:5@4
? actors.pack.content = 1

== a blocked batch keeps the block full
a: {type: source, interval: 0, limit: 6, to: pack}
pack: {type: batch, size: 2, to: m}
m: {type: machine, process_time: 5}
? enter pack: a:1@0 a:2@0 a:3@0 a:4@0 a:5@5 a:6@5
? parts.finished = 6
? actors.m.left = 3

== a dropped batch counts as its members
a: {type: source, at: [0, 0, 0, 0], to: pack}
pack: {type: batch, size: 2, on_blocked: drop, to: m}
m: {type: machine, process_time: 5}
? parts.dropped = 2
? actors.pack.dropped = 1

== batches nest, and set at unbatch reaches the members
a: {type: source, at: [0, 0, 0, 0], to: p1}
p1: {type: batch, size: 2, to: p2}
p2: {type: batch, size: 2, to: u2}
u2: {type: unbatch, to: u1}
u1: {type: unbatch, set: {t: {sequence: [1, 3]}}, to: m}
m: {type: machine, process_time: {attribute: t}}
? enter u1: a:1@0 a:3@1
? finish m: a:1@1 a:2@2 a:3@5 a:4@8

== assemble has one place for each input
a: {type: source, interval: 0, limit: 3, to: join}
b: {type: source, at: [2, 4], to: join}
join: {type: assemble, inputs: [b, a], to: done}
done: {type: sink}
? enter join: a:1@0 b:1@2 a:2@2 b:2@4 a:3@4
? enter done: b:1@2 b:2@4

== assemble matches parts that come in different orders
a: {type: source, at: [0, 1, 2], attributes: {c: {sequence: [x, x, y]}}, to: join}
b: {type: source, at: [3, 4], attributes: {c: {sequence: [y, x]}}, to: join}
join: {type: assemble, inputs: [a, b], match: c, to: done}
done: {type: sink}
? enter done: a:3@3 a:1@4
? parts.in_system = 1

== a member that is blocked holds up the next composite, but not its fellows
a: {type: source, at: [0, 0, 0], to: join}
b: {type: source, at: [0, 0, 0], to: join}
join: {type: assemble, inputs: [a, b], to: apart}
apart: {type: split, to: [m, done]}
m: {type: machine, process_time: 5}
done: {type: sink}
? enter m: a:1@0 a:2@5 a:3@10
? enter done: b:1@0 b:2@0 b:3@5
"""

RESOURCES = """
== the longest wait is served first, and a small request does not overtake
pool: {type: resource, amount: 2}
a: {type: source, at: [0, 2], to: one}
b: {type: source, at: [1], to: two}
one: {type: acquire, resource: pool, to: d}
two: {type: acquire, resource: pool, amount: 2, to: d}
d: {type: delay, time: 5}
? enter d: a:1@0 b:1@5 a:2@10
? actors.pool.utilisation = 0.666667
? actors.pool.mean_wait = 4

== a part holds its resource while it waits for room
pool: {type: resource, amount: 2}
a: {type: source, at: [0, 0], to: take}
b: {type: source, at: [1], to: other}
take: {type: acquire, resource: pool, to: m}
other: {type: acquire, resource: pool}
m: {type: machine, process_time: 5}
? acquire take: a:1@0 a:2@0
? finish other: b:1@5

== release gives back some, and the end of the part the rest
pool: {type: resource, amount: 3}
a: {type: source, at: [0], to: all}
b: {type: source, at: [1, 1], to: one}
all: {type: acquire, resource: pool, amount: 3, to: d1}
d1: {type: delay, time: 2, to: give}
give: {type: release, resource: pool, amount: 1, to: d2}
one: {type: acquire, resource: pool, to: d2}
d2: {type: delay, time: {sequence: [4, 9, 9]}}
? acquire one: b:1@2 b:2@6

== a batch gives back what its members hold
pool: {type: resource, amount: 2}
a: {type: source, interval: 0, limit: 4, to: take}
take: {type: acquire, resource: pool, to: pack}
pack: {type: batch, size: 2, to: m}
m: {type: machine, process_time: 3, to: give}
give: {type: release, resource: pool, to: d}
d: {type: delay, time: 50}
? enter m: a:1@0 a:3@3

== off shift nothing is granted, and what is held is kept
pool: {type: resource, amount: 1, shifts: {period: 10, working: [[2, 5]]}}
a: {type: source, at: [0, 0, 0], to: take}
take: {type: acquire, resource: pool, to: d}
d: {type: delay, time: {sequence: [3, 11, 1]}}
? enter d: a:1@2 a:2@12 a:3@23
? time = 24

== available follows use and shifts
pool: {type: resource, amount: 3, shifts: {period: 10, working: [[0, 5]]}}
a: {type: source, at: [2], to: take}
take: {type: acquire, resource: pool, to: d}
d: {type: delay, time: 20}
probe: {type: source, at: [1, 3, 6, 11], to: look}
look: {type: delay, signals: {free: pool.available}, time: {lua: "signals.free"}}
? finish look: probe:1@4 probe:2@5 probe:3@6 probe:4@13
"""

DEADLOCKS = """
== a deadlock through a switch and a queue
a: {type: source, interval: 0, limit: 5, to: q}
q: {type: queue, capacity: 1, to: m}
m: {type: machine, process_time: 2, to: sw}
sw: {type: output_switch, select: round_robin, to: [done, q]}
done: {type: sink}
? end = deadlock
? deadlock.actors = m q sw
? deadlock.time = 4

== two resources taken in opposite orders
r1: {type: resource}
r2: {type: resource}
a: {type: source, at: [0], to: a1}
b: {type: source, at: [1], to: b2}
a1: {type: acquire, resource: r1, to: da}
b2: {type: acquire, resource: r2, to: db}
da: {type: delay, time: 3, to: a2}
db: {type: delay, time: 3, to: b1}
a2: {type: acquire, resource: r2}
b1: {type: acquire, resource: r1}
? end = deadlock
? deadlock.actors = a2 b1 r1 r2
? deadlock.time = 4

== a batch that needs more pallets than there are
pallets: {type: resource, amount: 2}
a: {type: source, interval: 0, limit: 3, to: take}
take: {type: acquire, resource: pallets, to: d}
d: {type: delay, time: 4, to: pack}
pack: {type: batch, size: 3}
? end = deadlock
? deadlock.actors = d pack pallets take
? deadlock.time = 4

== an assembly starves behind its own full input
a: {type: source, at: [0, 1, 2, 3], attributes: {way: {sequence: [1, 1, 1, 2]}}, to: sw}
sw: {type: output_switch, select: {attribute: way}, to: [q1, q2]}
q1: {type: queue, capacity: 1, to: join}
q2: {type: queue, capacity: 1, to: join}
join: {type: assemble, inputs: [q1, q2]}
? end = deadlock
? deadlock.actors = a join q1 q2 sw
? deadlock.time = 2

== a controlled switch is deadlocked when no control can come any more
a: {type: source, at: [0, 0], to: m1}
c: {type: source, at: [0], attributes: {value: 1}, to: sw.control}
m1: {type: machine, process_time: 1, to: sw}
sw: {type: output_switch, select: control, to: [m2, done]}
m2: {type: machine, process_time: 3, to: m1}
done: {type: sink}
? end = deadlock
? deadlock.actors = m1 m2 sw

== but not while one can
run: until: 10
a: {type: source, at: [0, 0], to: m1}
c: {type: source, at: [20], attributes: {value: 2}, to: sw.control}
m1: {type: machine, process_time: 1, to: sw}
sw: {type: output_switch, select: control, to: [m2, done]}
m2: {type: machine, process_time: 3, to: m1}
done: {type: sink}
? end = until

== parts before a closed gate are only stranded
a: {type: source, at: [0, 0], to: m}
m: {type: machine, process_time: 1, to: g}
g: {type: gate, to: m}
? end = drained
? parts.in_system = 2

== an incomplete batch in a rework loop is only stranded
a: {type: source, at: [0, 0], to: pack}
pack: {type: batch, size: 2, to: open}
open: {type: unbatch, to: sw}
sw: {type: output_switch, select: round_robin, to: [done, pack]}
done: {type: sink}
? end = drained
? parts.in_system = 1

== a circle that the next shift will open is no deadlock
run: until: 8
pool: {type: resource, amount: 2, shifts: {period: 10, working: [[0, 2]]}}
a: {type: source, at: [0], to: first}
first: {type: acquire, resource: pool, to: d}
d: {type: delay, time: 3, to: second}
second: {type: acquire, resource: pool}
? end = until

== nor is one that a part's patience will open
run: until: 8
a: {type: source, at: [0, 0], attributes: {patience: 50}, to: q}
q: {type: queue, capacity: 1, to: m}
m: {type: machine, process_time: 1, to: q}
? end = until
"""

SCENES = scenes(QUEUES + DELAYS + LISTS + SWITCHES + COPIES + PACKING + RESOURCES + DEADLOCKS)
SOURCE = "a: {type: source, at: [0], attributes: {way: 3, value: high}, to: x}\n"


@pytest.mark.parametrize("title", SCENES)
def test_scene(everywhere, title):
    play(everywhere, SCENES[title])


@pytest.mark.parametrize(
    ("actors", "message"),
    [
        ("x: {type: queue, capacity: 1, initial: 2}", "do not fit"),
        ("x: {type: queue, initial: 1000000000000}", "at most"),
        ("x: {type: input_switch, inputs: [b]}\nb: {type: queue, to: x}", "not among its inputs"),
        ("x: {type: assemble, inputs: [a, b]}\nb: {type: queue}", "'b' sends no parts"),
        ("x: {type: assemble, inputs: [a, a]}", "twice"),
        ("x: {type: output_switch}", "needs outputs"),
        (
            "x: {type: output_switch, select: {weights: [1, 2]}, to: s}\ns: {type: sink}",
            "2 weights",
        ),
        ("x: {type: queue, to: s.control}\ns: {type: output_switch, to: x}", "select: control"),
        ("x: {type: gate, mode: release, open: true}", "remove 'open'"),
        ("x: {type: gate, to: y}\ny: {type: output_switch, to: x}", "can hold a part"),
        ("x: {type: multicast, tag: news}\nq: {type: queue, listen: new}", "no queue listens"),
        ("x: {type: acquire, resource: r, amount: 2}\nr: {type: resource}", "has only 1"),
    ],
)
def test_a_mistake_is_refused(run, actors, message):
    assert message in run(model(SOURCE + actors), status=2).stderr


@pytest.mark.parametrize(
    ("actors", "message"),
    [
        ("x: {type: output_switch, select: {attribute: way}, to: s}\ns: {type: sink}", "is '3'"),
        ("x: {type: queue, to: g.control}\ng: {type: gate}", "is 'high'"),
        ("x: {type: batch, size: 2, match: c}\nq: {type: queue, set: {c: 1}}", "no attribute 'c'"),
    ],
)
def test_an_unfit_attribute_stops_the_run(run, actors, message):
    result = run(model(SOURCE + actors), status=None)
    assert result.status != 0
    assert message in result.stderr


@pytest.mark.parametrize(
    "actors",
    [
        "x: {type: batch, size: 1, to: y}\ny: {type: unbatch, to: q}\nq: {type: queue, to: x}",
        "x: {type: replicator, copies: [q]}\nq: {type: queue, rule: lifo, to: x}",
        "x: {type: multicast, tag: t}\nq: {type: queue, listen: t, to: x}",
    ],
)
def test_a_loop_that_takes_no_time_is_stopped(run, actors):
    assert "takes no time" in run(model(SOURCE + actors, "until: 1"), status=3, trace=False).stderr
