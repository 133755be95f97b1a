actors:
  a:
    type: source
    limit: 3
    interval:
      triangular:
        - 1
        - 2
        - 3
    to: m
  m:
    type: machine
    process_time: "5 min"
    shifts: {period: 1 d, working: [[22 h, 6 h]], part: finish}
equipment:
  m: {modbus: "127.0.0.1:1502"}
