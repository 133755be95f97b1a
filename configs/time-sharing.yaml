# Three terminals share one computer. Ann submits jobs without a pause; Bob and Eve think for a
# while, submit one job, and wait until it has been taken.
#
# Look at `left` of each terminal. In turns, all three get the same number of jobs through, and the
# computer idles while the switch waits for a thinker. With
#     --set actors.turns.select=all
# the computer is always busy, but only for Ann: she is listed first and never runs out.
run: {until: 8 h}
actors:
  ann:      {type: source, interval: 0, to: turns}
  bob:      {type: source, interval: {exponential: 5 s}, to: turns}
  eve:      {type: source, interval: {exponential: 5 s}, to: turns}
  turns:    {type: input_switch, inputs: [ann, bob, eve], select: round_robin, to: computer}
  computer: {type: machine, process_time: {exponential: 4 s}}
