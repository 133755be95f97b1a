# A controller under test dispatches simulated mills, in virtual time, so a shift takes a moment:
#
#   python3 python/peer.py determiner determiner &
#   takt run configs/equipment/controller.yaml --live
run: {until: 8 h, seed: 1}

actors:
  blanks: {type: source, interval: {exponential: 3 min}, to: determiner}
  determiner: {type: determiner, machines: mill}
  mill: {type: machine, count: 2, process_time: {triangular: [4 min, 5 min, 7 min]}}

equipment:
  determiner: {zmq: local, time: virtual}
