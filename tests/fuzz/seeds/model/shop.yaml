run: {until: 2027-03-05, warmup: auto, start: 2027-03-01 06:00, group_by: family, seed: 3}
cluster: {processes: 2, pins: {saw: 1}}
x-m: &m {type: machine, shifts: {working: {mon-fri: [06:00-14:00, [22:00, 02:00]]}}}
actors:
  a: {type: source, orders: orders.csv, due_in: 1 h 30 min, to: det}
  b: {type: source, at: [0, 1:30:00], route: [{machine: [saw, mill-1], time: {gamma: [4, 1]}}], to: det}
  det: {type: determiner, machines: [saw, mill], rule: [edd, {lua: part.due}], travel: {table: {saw: {mill: 2}}}}
  saw: {<<: *m, failures: {between: {weibull: [9 h, 2]}, repair: 5}, can: {family: [x, 1]}}
  mill: {<<: [*m], count: 2, setup: {by: family, time: 1, table: {x: {y: 2}}}, operators: {setup: op}}
  op: {type: resource, amount: 1}
