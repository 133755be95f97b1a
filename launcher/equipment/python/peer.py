#!/usr/bin/python3
"""A machine, a sensor or a controller that speaks takt's protocol, in real or virtual time.

To drive something real, copy one of the three classes and change its `take` and `work`.
"""

import argparse
import contextlib
import time

import equipment_pb2 as protocol
import takt_link
from equipment_pb2 import Answer, Call

SECOND = 1_000_000
WRAP = 2**32


class Device:
    """The side of the handshake that all devices share. Times are in microseconds."""

    def __init__(self) -> None:
        self.answer = Answer()
        self.due: int | None = None  # when `work` next has something to do

    def greeted(self, now: int) -> None:
        """A new run begins."""

    def take(self, call: Call, now: int) -> bool:
        """Carries out a command, which comes here until this returns True, and never after."""
        return False

    def work(self, now: int) -> None:
        """Brings the answer up to date."""

    def hear(self, call: Call, now: int) -> None:
        answer = self.answer
        answer.beat = call.beat
        if call.kind == protocol.HELLO and call.session != answer.session:
            answer.session = call.session
            self.greeted(now)
        is_next = call.session == answer.session and call.sequence == (answer.accepted + 1) % WRAP
        if call.kind > protocol.HELLO and is_next and self.take(call, now):
            answer.accepted = call.sequence


class Machine(Device):
    """Takes `cycle` for each part, or else what the model expects."""

    def __init__(self, cycle: int | None, quiet: bool) -> None:
        super().__init__()
        self.cycle = cycle
        self.quiet = quiet

    def greeted(self, now: int) -> None:
        """Only in virtual time is a machine greeted in mid-cycle. That run is over."""
        self.answer.done = self.answer.accepted
        self.due = None

    def take(self, call: Call, now: int) -> bool:
        if not self.quiet:
            print("starts", call.part_name, flush=True)
        self.due = now + (call.duration if self.cycle is None else self.cycle)
        return True

    def work(self, now: int) -> None:
        if self.due is not None and self.due <= now:
            self.answer.done = self.answer.accepted
            self.due = None


class Sensor(Device):
    """Sees `count` parts, one after each `interval`."""

    def __init__(self, interval: int, count: int) -> None:
        super().__init__()
        self.interval = interval
        self.count = count
        self.left = 0

    def greeted(self, now: int) -> None:
        self.left = self.count
        self.due = now + self.interval
        self.answer.exhausted = 0

    def work(self, now: int) -> None:
        while self.due is not None and self.due <= now:
            self.answer.parts = (self.answer.parts + 1) % WRAP
            self.left -= 1
            self.answer.exhausted = int(self.left <= 0)
            self.due = None if self.answer.exhausted else self.due + self.interval


class Controller(Device):
    """Gives the part that has waited longest to the machine that has been free longest."""

    def __init__(self) -> None:
        super().__init__()
        self.greeted(0)

    def greeted(self, now: int) -> None:
        self.waiting: dict[tuple[int, int], list[int]] = {}  # (source, part): allowed machines
        self.free: dict[int, None] = {}
        self.refused: set[tuple[tuple[int, int], int]] = set()
        self.asking = False  # for a pair, with no verdict yet
        self.informed = False  # no command waits behind the last

    def take(self, call: Call, now: int) -> bool:
        part = call.source, call.part
        if call.kind == protocol.WAITING:
            self.waiting[part] = list(call.machines)
        if call.kind == protocol.FREE:
            self.free[call.machine] = None
            self.refused = {pair for pair in self.refused if pair[1] != call.machine}
        if call.kind in (protocol.GONE, protocol.PAIRED):
            del self.waiting[part]
        if call.kind in (protocol.STOPPED, protocol.PAIRED):
            self.free.pop(call.machine, None)
        if call.kind == protocol.REFUSED:
            self.refused.add((part, call.machine))
        self.asking &= call.kind not in (protocol.PAIRED, protocol.REFUSED)
        self.informed = call.more == 0
        return True

    def work(self, now: int) -> None:
        if self.asking or not self.informed or not self.free:
            return
        for part, allowed in self.waiting.items():
            for machine in self.free:
                if (machine in allowed or not allowed) and (part, machine) not in self.refused:
                    self.answer.pair_source, self.answer.pair_part = part
                    self.answer.pair_machine = machine
                    self.answer.pairs = (self.answer.pairs + 1) % WRAP
                    self.asking = True
                    return


def serve(link: takt_link.Link, device: Device) -> None:
    virtual = False
    now = 0
    while True:
        device.answer.promise = device.due if virtual and device.due else 0
        link.send(device.answer)
        wait = takt_link.REPEAT
        if device.due is not None and not virtual:
            wait = min(wait, (device.due - now) / SECOND)
        call = link.receive(wait)
        if call is not None and call.session:
            virtual = call.virtual_time
            now = call.time
        if not virtual:
            now = time.monotonic_ns() // 1000
        if call is not None:
            device.hear(call, now)
        device.work(now)


def microseconds(seconds: str) -> int:
    return round(float(seconds) * SECOND)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=["machine", "source", "determiner"])
    takt_link.add_options(parser)
    parser.add_argument(
        "--time",
        type=microseconds,
        metavar="SECONDS",
        help="a machine's cycle (default: the model's), or a source's interval (default: 1)",
    )
    parser.add_argument("--parts", type=int, default=10, help="of a source (default: 10)")
    parser.add_argument("--quiet", action="store_true", help="do not print each start")
    options = parser.parse_args()
    devices = {
        "machine": Machine(options.time, options.quiet),
        "source": Sensor(SECOND if options.time is None else options.time, options.parts),
        "determiner": Controller(),
    }
    with contextlib.suppress(KeyboardInterrupt):
        serve(takt_link.Link(options), devices[options.role])


if __name__ == "__main__":
    main()
