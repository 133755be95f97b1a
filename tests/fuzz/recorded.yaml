# The model of the recordings in seeds/recording. They hold its fingerprint, so leave `actors:` be.
actors:
  blanks: {type: source, interval: 1, limit: 2, to: boss}
  boss: {type: determiner, machines: mill}
  mill: {type: machine, process_time: 2}
equipment:
  blanks: {zmq: local, time: virtual}
  boss: {zmq: local, time: virtual}
  mill: {zmq: local, time: virtual}
