"""A peer's connection to takt: the options that name it, and messages in and out."""

import argparse
import configparser
import contextlib
import math
import os
from pathlib import Path

import zmq
from equipment_pb2 import Answer, Call

VERSION = 1
# takt learns of a peer from its answers, so a peer repeats the last one this often, in seconds.
REPEAT = 0.05


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "takt",
        metavar="NAME|ENDPOINT",
        help="the actor's name if the model says `zmq: local`, else its ipc:// or tcp:// address",
    )
    parser.add_argument("--key", type=Path, help="for tcp://, a file that `takt keys NAME` made")


def local_endpoint(name: str) -> str:
    folder = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("XDG_CACHE_HOME")
    return f"ipc://{folder or Path.home() / '.cache'}/takt/{name}"


class Link:
    def __init__(self, options: argparse.Namespace) -> None:
        endpoint = options.takt if "://" in options.takt else local_endpoint(options.takt)
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.setsockopt(zmq.IMMEDIATE, 1)
        self.socket.setsockopt(zmq.LINGER, 0)
        self.socket.setsockopt(zmq.RECONNECT_IVL, 20)
        self.socket.setsockopt(zmq.HEARTBEAT_IVL, 1000)
        if endpoint.startswith("tcp://"):
            self.present_key(options.key)
        self.socket.connect(endpoint)

    def present_key(self, path: Path | None) -> None:
        file = configparser.ConfigParser(interpolation=None)
        self.socket.setsockopt(zmq.IPV6, 1)
        try:
            file.read(path or [], encoding="utf-8-sig")
            key = file["takt-key"]
            self.socket.setsockopt_string(zmq.CURVE_PUBLICKEY, key["public"])
            self.socket.setsockopt_string(zmq.CURVE_SECRETKEY, key["secret"])
            self.socket.setsockopt_string(zmq.CURVE_SERVERKEY, key["coordinator"])
        except (configparser.Error, UnicodeError, KeyError, zmq.ZMQError):
            # The parser's own message would quote the file.
            raise SystemExit("tcp:// needs --key with a file that `takt keys NAME` made") from None

    def send(self, answer: Answer) -> None:
        """An answer that cannot go now is dropped: the next one says all that it did."""
        answer.version = VERSION
        with contextlib.suppress(zmq.Again):
            self.socket.send(answer.SerializeToString(), zmq.DONTWAIT)

    def receive(self, seconds: float) -> Call | None:
        """What takt holds now, if a call comes in that time. A withdrawn command is not seen."""
        held = None
        wait = math.ceil(1000 * max(seconds, 0))
        while self.socket.poll(wait):
            call = Call.FromString(self.socket.recv())
            if call.version != VERSION:
                raise SystemExit(f"takt speaks version {call.version}, and this peer {VERSION}")
            if held is None or call.session:
                held = call
            held.beat = call.beat
            wait = 0
        return held
