# One week's orders in a machine shop that works two shifts. The orders in jobshop.csv are made up.
# Look at the share of orders on time and at the bottleneck, then compare the rules:
#   takt sweep configs/jobshop.yaml --vary actors.planner.rule=fifo,spt,edd --rank parts.due.on_time
run: {start: 2027-03-01 06:00, group_by: family, seed: 1}

x-two-shifts: &two-shifts
  type: machine
  shifts: {days: mon-fri, working: [06:00-14:00, 14:00-22:00]}

actors:
  orders:  {type: source, orders: jobshop.csv, to: planner}
  planner:
    type: determiner
    machines: [saw, lathe, mill, centre, drill, grinder, gauge]
    rule: [priority, edd]
    pick: fastest
    to: shipping

  saw:     {<<: *two-shifts}
  lathe:   {<<: *two-shifts, count: 2, setup: {by: family, time: 25 min}}
  mill:    {<<: *two-shifts, setup: {by: family, time: 20 min}}
  centre:
    <<: *two-shifts
    setup: {by: family, time: 10 min, table: {housing: {shaft: 30 min}, shaft: {housing: 30 min}}}
    failures: {between: {exponential: 20 h}, repair: {lognormal: [1 h, 30 min]}}
  drill:   {<<: *two-shifts}
  grinder: {<<: *two-shifts}
  gauge:   {type: machine, shifts: {days: mon-fri, working: [07:00-12:00, 12:30-16:00], part: finish}}

  shipping: {type: sink}
