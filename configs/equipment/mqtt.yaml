# The same cell with both mills behind an MQTT broker, on the topics takt/mill-1 and takt/mill-2.
# With mosquitto running on this host:
#
#   takt emulate configs/equipment/mqtt.yaml -- \
#     takt run configs/equipment/mqtt.yaml --live --realtime 600
run: {seed: 1}

actors:
  blanks: {type: source, interval: {exponential: 2 min}, limit: 10, to: determiner}
  determiner: {type: determiner, machines: mill}
  mill: {type: machine, count: 2, process_time: {triangular: [4 min, 5 min, 7 min]}}

equipment:
  mill: {mqtt: "127.0.0.1:1883", silence: 5 s, on_silence: down}
