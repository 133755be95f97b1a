# A model for takt. Run it with `takt run FILE`, and look for mistakes with `takt check FILE`.
# A duration is a number with a unit: us, ms, s, min, h or d.

run:
  until: 40 h        # the length of the run
  warmup: 2 h        # left out of the statistics
  seed: 1            # another seed gives other random draws
  # replications: 20 # several runs, for figures with 95% intervals

# The results are the same in one process, on a few workers, or with a process for each actor.
# cluster:
#   processes: each

actors:
  # A blank arrives every 3 minutes on average.
  blanks:
    type: source
    interval: {exponential: 3 min}
    to: dispatch

  # Blanks wait here until a mill is free.
  dispatch:
    type: determiner
    machines: mill
    rule: fifo       # or lifo, priority, edd, spt and others
    to: buffer

  # Two mills, named mill-1 and mill-2. Try: --set actors.mill.count=3
  mill:
    type: machine
    count: 2
    process_time: {triangular: [4 min, 5 min, 7 min]}   # least, most likely, most
    # failures: {between: {exponential: 6 h}, repair: {lognormal: [20 min, 10 min]}}
    # shifts: {days: mon-fri, working: [06:00-14:00, 14:00-22:00]}

  # When the buffer is full, a mill keeps its finished part and is blocked.
  buffer:
    type: queue
    capacity: 5
    to: wash

  # A machine with no determiner takes parts from whoever sends to it.
  wash:
    type: machine
    process_time: 2 min
    to: done

  done:
    type: sink
