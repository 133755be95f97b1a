# A custom actor that spills over. Parts come to a dock, and go on to the first of three bays that has
# room; with all three full, a part is turned away. The actions are in overflow.lua.
#
# Look at `dropped` of `bays`. This is Erlang's loss system with six places and a load of 4, so
# 11.7% of the parts are lost. The trace has a `blocked` row for each part that bay 1 could not take.
run: {until: 100 h, seed: 1}
actors:
  trucks: {type: source, interval: {exponential: 3 min}, to: bays}
  bays:
    type: custom
    script: overflow.lua
    parameters: {capacities: [3, 2, 1], mean_stay: 720}
    to: done
  done: {type: sink}
