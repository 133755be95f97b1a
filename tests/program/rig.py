"""A test bench for equipment: a controller's program, real servers to run it behind, and a cable.

The program is written from docs/equipment-protocol.md, and shares no code with takt or its peer.
"""

import asyncio
import contextlib
import importlib
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import paho.mqtt.client as paho
import zmq
from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.server.async_io import ModbusTcpServer
from running import wait_until

KINDS = ["nothing", "hello", "start", "waiting", "gone", "free", "stopped", "paired", "refused"]
CALLS = {
    "machine": "beat session kind part source duration sequence",
    "source": "beat session kind",
    "determiner": "beat session kind part source duration machine machines more sequence",
}
ANSWERS = {
    "machine": "beat session accepted done downs ups",
    "source": "beat session parts exhausted",
    "determiner": "beat session accepted pairs pair_part pair_source pair_machine",
}
SCAN = 0.004
OPCUA_PYTHON = os.environ.get("TAKT_OPCUA_PYTHON")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_open(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def make_certificates(folder, *names):
    """NAME.crt and NAME.key, each signed by itself, for 127.0.0.1."""
    for name in names:
        command = f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={name}"
        command += f" -addext subjectAltName=IP:127.0.0.1,URI:urn:takt:{name}"
        command += f" -keyout {name}.key -out {name}.crt"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


class Plc:
    """`cycle(plc, part)` is a generator that does one part, and yields the seconds to wait."""

    role = "machine"

    def __init__(self, cycle=None, on_state=lambda state: None):
        self.cycle = cycle or Plc.plain
        self.on_state = on_state
        self.started = []
        self.running = True
        self.restart()

    def restart(self):
        self.answer = dict.fromkeys(ANSWERS[self.role].split(), 0)
        self.steps = None
        self.wake_at = 0

    def plain(self, part):
        self.accept(part)
        yield 0.02
        self.finish()

    def endless(self, part):
        self.accept(part)
        yield 3600

    def accept(self, part):
        self.started.append(part)
        self.answer["accepted"] = (self.answer["accepted"] + 1) % 2**32

    def finish(self):
        self.answer["done"] = self.answer["accepted"]

    def scan(self, call):
        """Gives the answer to the values that takt holds."""
        if self.running:
            if call["beat"] and not self.answer["beat"]:
                self.on_state("probed")
            self.answer["beat"] = call["beat"]
            if call["kind"] == 1 and call["session"] != self.answer["session"]:
                self.on_state("greeted")
                self.answer["session"] = call["session"]
            self.work(call)
        return dict(self.answer)

    def is_new(self, call):
        is_next = call["sequence"] == (self.answer["accepted"] + 1) % 2**32
        return call["kind"] > 1 and call["session"] == self.answer["session"] and is_next

    def work(self, call):
        if self.steps is None and self.is_new(call):
            self.call = dict(call)
            self.steps = self.cycle(self, call["part"])
        if self.steps is not None and time.monotonic() >= self.wake_at:
            try:
                self.wake_at = time.monotonic() + next(self.steps)
            except StopIteration:
                self.steps = None


class Threaded:
    """Something of the bench with a thread, which calls `step` until it is closed."""

    def begin(self):
        self.closed = False
        self.thread = threading.Thread(target=self.loop, daemon=True)
        self.thread.start()

    def loop(self):
        while not self.closed:
            self.step()

    def close(self):
        self.closed = True
        self.thread.join()


class Cable(Threaded):
    """Joins each client to the server, which is a port or a socket file, until it is cut."""

    def __init__(self, server):
        self.server = server
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.ends = {}
        self.lock = threading.RLock()
        self.mended_at = 0
        self.connections = 0
        self.cut_at = None  # a test of the next bytes, which are then lost
        self.tamper = lambda data: data
        self.begin()

    def cut(self, seconds=0.05):
        with self.lock:
            self.mended_at = time.monotonic() + seconds
            for end in self.ends:
                with contextlib.suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    def join(self):
        client, _ = self.listener.accept()
        is_file = isinstance(self.server, Path)
        server = socket.socket(socket.AF_UNIX if is_file else socket.AF_INET)
        address = str(self.server) if is_file else ("127.0.0.1", self.server)
        if time.monotonic() < self.mended_at or server.connect_ex(address) != 0:
            client.close()
            server.close()
            return
        for end in (client,) if is_file else (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.ends |= {client: server, server: client}
        self.connections += 1

    def carry(self, end):
        with contextlib.suppress(OSError):
            data = end.recv(65536)
            if data and self.cut_at and self.cut_at(data):
                self.cut_at = None
                self.cut()
            elif data:
                self.ends[end].sendall(self.tamper(data))
                return
        other = self.ends.pop(end)
        del self.ends[other]
        end.close()
        other.close()

    def step(self):
        ready, _, _ = select.select([self.listener, *self.ends], [], [], 0.05)
        with self.lock:
            for end in ready:
                if end is self.listener:
                    self.join()
                elif end in self.ends:
                    self.carry(end)

    def close(self):
        super().close()
        for end in (self.listener, *self.ends):
            end.close()


class ModbusDevice(Threaded):
    """The program behind a pymodbus server, which the test's takt reaches through a cable."""

    def __init__(self, plc, unit=1, call_at=0, answer_at=32, low_first=False, table=3):
        self.plc, self.call_at, self.answer_at, self.table = plc, call_at, answer_at, table
        self.order = -1 if low_first else 1
        blocks = {name: ModbusSequentialDataBlock(0, [0] * 1200) for name in ("hr", "ir")}
        self.store = ModbusSlaveContext(**blocks, zero_mode=True)
        self.events = asyncio.new_event_loop()
        port = free_port()
        self.events.run_until_complete(self.listen(unit, port))
        self.begin()
        wait_until(lambda: is_open(port))
        self.cable = Cable(port)
        self.settings = {"modbus": f"127.0.0.1:{self.cable.port}", "poll": "5 ms"}

    async def listen(self, unit, port):
        context = ModbusServerContext({unit: self.store}, single=False)
        self.server = ModbusTcpServer(context, address=("127.0.0.1", port))
        self.serving = asyncio.create_task(self.server.serve_forever())

    @staticmethod
    def carries_start(data):
        return data[7] == 16 and data[21:25] == b"\0\0\0\2"

    def held(self):
        names = CALLS[self.plc.role].split()
        words = self.store.getValues(3, self.call_at, 2 * len(names))
        halves = (words[at : at + 2][:: self.order] for at in range(0, len(words), 2))
        return {name: high << 16 | low for name, (high, low) in zip(names, halves, strict=True)}

    def step(self):
        self.events.run_until_complete(asyncio.sleep(SCAN))
        values = self.plc.scan(self.held()).values()
        words = [word for value in values for word in divmod(value, 65536)[:: self.order]]
        self.store.setValues(self.table, self.answer_at, words)

    def close(self):
        self.cable.close()
        super().close()
        self.events.run_until_complete(self.server.server_close())
        self.events.run_until_complete(asyncio.sleep(0.01))
        self.events.close()


class MessageDevice(Threaded):
    """What MQTT and ZeroMQ share: the last call is kept, and each new answer is sent."""

    def begin(self):
        self.call = dict.fromkeys(CALLS["determiner"].split(), 0)
        self.calls = []
        self.sent = None
        super().begin()

    def hear(self, call):
        self.calls.append(call)
        self.call.update(call if call["session"] else {"beat": call["beat"]})

    def held(self):
        return self.call

    def scan(self):
        answer = self.plc.scan(self.call)
        if answer != self.sent:
            self.send(answer)
        self.sent = answer


class Mosquitto:
    def __init__(self, folder, *lines):
        self.port = free_port()
        # Started by root, it would become a user who cannot read the test's files.
        head = [f"listener {self.port} 127.0.0.1", "user root", "set_tcp_nodelay true"]
        config = folder / f"mosquitto-{self.port}.conf"
        config.write_text("\n".join([*head, *(lines or ["allow_anonymous true"])]) + "\n")
        program = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
        self.process = subprocess.Popen([program, "-c", config], stderr=subprocess.DEVNULL)
        wait_until(lambda: is_open(self.port))

    def close(self):
        self.process.terminate()
        self.process.wait()


class MqttDevice(MessageDevice):
    def __init__(self, plc, broker, topic="takt/mill", retain=False):
        self.plc, self.topic, self.retain = plc, topic, retain
        self.answers = []
        self.client = paho.Client()
        self.client.on_message = self.on_message
        self.client.connect("127.0.0.1", broker.port)
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.subscribe(f"{topic}/call")
        self.begin()
        self.cable = Cable(broker.port)
        self.settings = {"mqtt": f"127.0.0.1:{self.cable.port}", "topic": topic}

    @staticmethod
    def carries_start(data):
        return b'"start"' in data

    def on_message(self, _client, _data, message):
        call = json.loads(message.payload)
        self.hear(call | {"kind": KINDS.index(call["kind"])})
        self.scan()

    def send(self, answer):
        self.answers.append(answer)
        self.client.publish(f"{self.topic}/answer", json.dumps(answer), retain=self.retain)

    def step(self):
        self.client.loop(SCAN)
        self.scan()

    def close(self):
        self.cable.close()
        super().close()
        self.client.disconnect()


def protocol_of(binary):
    sys.path.append(str(binary.parent / "python"))
    return importlib.import_module("equipment_pb2")


class ZmqDevice(MessageDevice):
    def __init__(self, plc, binary, path):
        self.plc, self.protocol = plc, protocol_of(binary)
        self.cable = Cable(path)
        self.settings = {"zmq": f"ipc://{path}"}
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.immediate = 1
        self.socket.reconnect_ivl = 20
        self.socket.connect(f"tcp://127.0.0.1:{self.cable.port}")
        self.sent_at = 0
        self.begin()

    @staticmethod
    def carries_start(data):
        return b"blanks:" in data

    def send(self, answer):
        self.sent_at = time.monotonic()
        with contextlib.suppress(zmq.Again):
            message = self.protocol.Answer(version=1, **answer)
            self.socket.send(message.SerializeToString(), zmq.DONTWAIT)

    def step(self):
        if self.socket.poll(1000 * SCAN):
            call = self.protocol.Call.FromString(self.socket.recv())
            self.hear({field.name: getattr(call, field.name) for field in call.DESCRIPTOR.fields})
        if time.monotonic() - self.sent_at > 0.05:
            self.sent = None
        self.scan()

    def close(self):
        super().close()
        self.socket.close()
        self.cable.close()


class OpcuaDevice(Threaded):
    """The program behind an asyncua server, with the cable between that and the bridge."""

    def __init__(self, plc, binary, path, secure=False):
        self.plc = plc
        port = free_port()
        folder = path.parent
        if secure:
            make_certificates(folder, "plc", "bridge")
            for file in list(folder.glob("*.*")):
                file.rename(f"{file}.pem")
        server = Path(__file__).with_name("opcua_server.py")
        self.server = subprocess.Popen(
            [OPCUA_PYTHON, server, str(port), CALLS[plc.role], ANSWERS[plc.role]],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.cable = Cable(port)
        self.settings = {"zmq": f"ipc://{path}"}
        self.command = [OPCUA_PYTHON, "-B", binary.parent / "python/opcua_bridge.py", plc.role]
        self.command += [f"ipc://{path}", f"opc.tcp://127.0.0.1:{self.cable.port}"]
        if secure:
            files = (
                str(folder / f"{name}.pem") for name in ("bridge.crt", "bridge.key", "plc.crt")
            )
            self.command += ["--security", ",".join(["Basic256Sha256,SignAndEncrypt", *files])]
            self.command += ["--application-uri", "urn:takt:bridge", "--user", "cell"]
        self.bridge = subprocess.Popen(self.command)
        self.step()
        self.begin()

    @staticmethod
    def carries_start(data):
        return b"takt.call.sequence" in data

    def restart_bridge(self):
        self.bridge.kill()
        self.bridge.wait()
        self.bridge = subprocess.Popen(self.command)

    def step(self):
        answer = self.plc.scan(json.loads(self.server.stdout.readline()))
        print(json.dumps(answer), file=self.server.stdin, flush=True)

    def close(self):
        super().close()
        for process in (self.bridge, self.server):
            process.kill()
            process.communicate()
        self.cable.close()
