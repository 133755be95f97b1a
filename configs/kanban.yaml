# A pull line. A blank may start only with a card, and the card comes back only when a customer
# takes the finished part from the store. So the line makes what is sold, and no more.
#
# Look at `store` and `sale`. The store never holds more parts than there are cards, and the press
# idles while it is full. A customer who finds it empty is lost: in the long run `sale` passes about
# 6% fewer parts than there were `customers`. More cards trade lost sales for stock; try
#     --set actors.cards.initial=8
run: {until: 30 d, warmup: 1 d}
actors:
  blanks:    {type: source, interval: 0, to: start}
  cards:     {type: queue, initial: 4, token: true, to: start}
  start:     {type: assemble, inputs: [blanks, cards], to: waiting}
  waiting:   {type: queue, to: press}
  press:     {type: machine, process_time: {exponential: 6 min}, to: store}
  store:     {type: queue, to: sale}
  customers: {type: source, interval: {exponential: 10 min}, token: true, to: sale.control}
  sale:      {type: gate, mode: release, to: detach}
  detach:    {type: split, to: [shipped, cards]}
  shipped:   {type: sink}
