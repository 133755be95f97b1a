# A line of three machines with buffers between them. The inspection passes 90% of the parts, sends
# 7% through rework and back to the mill, and scraps 3%.
#
# Look at the shares. The mill is the bottleneck: the saw before it is often blocked, and the
# inspection behind it often idle. Of 93 parts that leave the line, 90 are good. To see what a
# buffer is worth, compare the throughput with
#     --set actors.before-mill.capacity=1
# The rework has no limit on its queue. With one, the loop could fill up and end in a deadlock.
run: {until: 30 d, warmup: 1 d}
actors:
  blanks:         {type: source, interval: 0, to: saw}
  saw:            {type: machine, process_time: {exponential: 4 min}, to: before-mill}
  before-mill:    {type: queue, capacity: 5, to: mill}
  mill:           {type: machine, process_time: {triangular: [3 min, 5 min, 7 min]}, to: before-inspect}
  before-inspect: {type: queue, capacity: 3, to: inspect}
  inspect:        {type: machine, process_time: {uniform: [2 min, 4 min]}, to: verdict}
  verdict:        {type: output_switch, select: {weights: [90, 7, 3]}, to: [good, before-rework, scrap]}
  before-rework:  {type: queue, to: rework}
  rework:         {type: machine, process_time: {exponential: 20 min}, to: before-mill}
  good:           {type: sink}
  scrap:          {type: sink, counts_as: dropped}
