# Blanks wait at a determiner, which links each to one of two mills. The coordinator, the source,
# the determiner and each mill run as a process of their own; --processes 1 gives the same results.
run: {until: 8 h, warmup: 30 min, seed: 1}
cluster: {processes: each}
actors:
  blanks:     {type: source, interval: {exponential: 3 min}, to: determiner}
  determiner: {type: determiner, machines: mill}
  mill:       {type: machine, count: 2, process_time: {triangular: [4 min, 5 min, 7 min]}}
