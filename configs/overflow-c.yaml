# overflow.yaml with its actions in C. Both give the same trace. Build the library first:
#
#     cc -shared -fPIC -I actors/include -o configs/overflow.so configs/overflow.c
run: {until: 100 h, seed: 1}
actors:
  trucks: {type: source, interval: {exponential: 3 min}, to: bays}
  bays:
    type: custom
    library: overflow.so
    parameters: {capacities: [3, 2, 1], mean_stay: 720}
    to: done
  done: {type: sink}
