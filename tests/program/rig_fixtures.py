"""Fixtures that the tests of equipment share. Whatever they start is ended after the test."""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import rig

NO_OPCUA = pytest.mark.skipif(
    not rig.OPCUA_PYTHON, reason="TAKT_OPCUA_PYTHON does not name a Python with asyncua"
)


def line(parts, settings, process_time="20 ms", **source):
    """A model of one real machine, `mill`, which is never short of parts."""
    return {
        "actors": {
            "blanks": {"type": "source", "interval": 0, "limit": parts, "to": "mill", **source},
            "mill": {"type": "machine", "process_time": process_time},
        },
        "equipment": {"mill": {"silence": "30 s", **settings}},
    }


class Bench:
    def __init__(self, stack, binary, folder):
        self.stack, self.binary, self.folder = stack, binary, folder
        # pytest's own folders are too deep for the path of a socket.
        self.sockets = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="takt-")))

    def keep(self, thing):
        return self.stack.enter_context(contextlib.closing(thing))

    def broker(self, *lines):
        return self.keep(rig.Mosquitto(self.folder, *lines))

    def device(self, link, plc, **options):
        if link == "modbus":
            return self.keep(rig.ModbusDevice(plc, **options))
        if link == "mqtt":
            return self.keep(rig.MqttDevice(plc, self.broker(), **options))
        kind = rig.ZmqDevice if link == "zmq" else rig.OpcuaDevice
        return self.keep(kind(plc, self.binary, self.sockets / link, **options))

    def start(self, *command):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen([*map(str, command)], cwd=self.folder, **pipes)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def takt(self, *arguments):
        return self.start(self.binary, *arguments)

    def address(self, name):
        return f"ipc://{self.sockets / name}"

    def peer(self, role, address, *options):
        """takt's own Python peer."""
        script = self.binary.parent / "python/peer.py"
        return self.start(sys.executable, "-B", script, role, address, *options)


@pytest.fixture
def bench(binary, tmp_path):
    with contextlib.ExitStack() as stack:
        yield Bench(stack, binary, tmp_path)
