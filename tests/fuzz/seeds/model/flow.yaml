!actors.sw.select.weights.2=5
run: {until: 8 h}
actors:
  a: {type: source, rate: {period: 1 d, per: h, table: [[0 h, 0], [6 h, 12]]}, to: q}
  q: {type: queue, capacity: 2, set: {w: {choice: [a, 2], weights: [3, 1]}}, to: g}
  g: {type: gate, to: sw}
  sw: {type: output_switch, select: {weights: [1, 2, 3]}, to: [g.control, d, c]}
  d: {type: delay, time: {by: w, values: {a: {samples: orders.csv, column: time}, 2: {sequence: [1]}}}, to: b}
  b: {type: batch, size: 2, match: w}
  c: {type: custom, script: actor.lua, signals: {n: q.length}}
