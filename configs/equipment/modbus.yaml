# A cell of two mills, of which the second is a real machine on Modbus TCP. With no hardware:
#
#   takt emulate configs/equipment/modbus.yaml -- \
#     takt run configs/equipment/modbus.yaml --live --realtime 600
#
# The summary sets mill-2's measured cycle time beside the model's. Give `emulate` --slower 1.2 or
# --fail-every 2 to see a machine that is not what the model says.
run: {seed: 1}

actors:
  blanks: {type: source, interval: {exponential: 2 min}, limit: 10, to: determiner}
  determiner: {type: determiner, machines: mill}
  mill: {type: machine, count: 2, process_time: {triangular: [4 min, 5 min, 7 min]}}

equipment:
  mill-2: {modbus: "127.0.0.1:5020", poll: 5 ms}
