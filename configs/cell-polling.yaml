# The cell of cell.yaml under a simple controller that forgets what it cannot serve: idle mills and
# waiting blanks ask again every 30 s. Compare the flow times to see what that costs.
run: {until: 8 h, warmup: 30 min, seed: 1}
cluster: {processes: each}
actors:
  blanks:     {type: source, interval: {exponential: 3 min}, to: determiner}
  determiner: {type: determiner, machines: mill, retry: 30 s}
  mill:       {type: machine, count: 2, process_time: {triangular: [4 min, 5 min, 7 min]}}
