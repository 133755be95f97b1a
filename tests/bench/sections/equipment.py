"""How soon a real machine gets its next start, and what a paced run costs while it waits."""

import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

import zmq
from harness import Bench, Json, Table, at_most, digits

CYCLE_SECONDS = 0.002
PLACEMENTS = ["1", "2", "each"]
# Sends every message back, inside libzmq.
ECHO = "import sys, zmq; s = zmq.Context().socket(zmq.ROUTER); s.bind(sys.argv[1]); zmq.proxy(s, s)"


def cell(address: str) -> Json:
    """One real machine beside 100 simulated ones, which finish 100 parts a second."""
    return {
        "run": {"until": "1 min"},
        "actors": {
            "blanks": {"type": "source", "interval": 0, "to": "determiner"},
            "determiner": {"type": "determiner", "machines": ["mill", "real"], "capacity": 10},
            "mill": {"type": "machine", "count": 100, "process_time": {"exponential": 1}},
            "real": {"type": "machine", "process_time": CYCLE_SECONDS},
        },
        "equipment": {"real": {"zmq": address}},
    }


def dealer(address: str) -> Any:
    socket = zmq.Context.instance().socket(zmq.DEALER)
    socket.setsockopt(zmq.LINGER, 0)
    socket.setsockopt(zmq.RCVTIMEO, 30_000)
    socket.connect(address)
    return socket


def bare_round_trips(address: str, count: int) -> list[float]:
    with subprocess.Popen([sys.executable, "-c", ECHO, address]) as echo, dealer(address) as socket:
        trips = []
        try:
            for _ in range(count + 1):
                time.sleep(CYCLE_SECONDS)
                sent = time.perf_counter()
                socket.send(bytes(24))
                socket.recv()
                trips.append(time.perf_counter() - sent)
        finally:
            echo.kill()
    return trips[1:]


def play_machine(socket: Any, protocol: Any, count: int) -> list[float]:
    """The times from sending "done" to receiving the next start."""
    answer = protocol.Answer(version=1)
    done_at: list[float] = []
    started_at: list[float] = []
    while len(started_at) <= count:
        message = answer.SerializeToString()
        if len(done_at) < len(started_at):
            done_at.append(time.perf_counter())
        socket.send(message)
        frame = socket.recv()
        arrived = time.perf_counter()
        call = protocol.Call.FromString(frame)
        answer.beat = call.beat
        if call.kind == protocol.HELLO:
            answer.session = call.session
        if call.kind == protocol.START and call.sequence == answer.accepted + 1:
            started_at.append(arrived)
            answer.accepted = call.sequence
            socket.send(answer.SerializeToString())
            time.sleep(CYCLE_SECONDS)
            answer.done = answer.accepted
    return [start - done for done, start in zip(done_at, started_at[1:], strict=True)]


def done_to_start(bench: Bench, address: str, processes: str, count: int) -> list[float]:
    sys.path.append(str(bench.takt.parent / "python"))
    protocol = importlib.import_module("equipment_pb2")
    model = bench.write("equipment.yaml", cell(address))
    command = [str(bench.takt), "run", str(model), "--live", "--processes", processes]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=bench.folder, stdout=quiet, stderr=quiet) as takt:
        try:
            with dealer(address) as socket:
                return play_machine(socket, protocol, count)
        except zmq.Again as error:
            raise RuntimeError(f"{' '.join(command)} did not keep up with the clock") from error
        finally:
            takt.terminate()


def turn(bench: Bench, address: str) -> dict[str, float]:
    count = max(100, bench.sized(500))
    samples = {"bare": bare_round_trips(address, count)}
    samples |= {name: done_to_start(bench, address, name, count) for name in PLACEMENTS}
    figures: dict[str, float] = {}
    for name, seconds in samples.items():
        percentiles = statistics.quantiles(seconds, n=100)
        figures |= {f"{name} 50": 1000 * percentiles[49], f"{name} 99": 1000 * percentiles[98]}
    return figures


def idle_share(bench: Bench, address: str) -> float:
    """Of one core, start-up included, while a real machine works on one part."""
    seconds = max(1, bench.sized(5))
    actors = {
        "blanks": {"type": "source", "at": [0], "to": "real"},
        "real": {"type": "machine", "process_time": seconds},
    }
    model = bench.write("idle.yaml", {"actors": actors, "equipment": {"real": {"zmq": address}}})
    script = str(bench.takt.parent / "python/peer.py")
    command = [str(bench.takt), "run", str(model), "--live", "--json", "-"]
    with subprocess.Popen([sys.executable, script, "machine", address, "--quiet"]) as peer:
        try:
            with subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.PIPE) as takt:
                usage = os.wait4(takt.pid, 0)[2]
                wall = float(json.loads(takt.communicate()[0])["run"]["wall_seconds"])
        finally:
            peer.kill()
    return float(usage.ru_utime + usage.ru_stime) / wall


def measure(bench: Bench) -> list[Table]:
    with tempfile.TemporaryDirectory() as private:
        figures = bench.medians(turn, bench, f"ipc://{private}/real")
        bench.figures["idle-cpu"] = f"{digits(100 * idle_share(bench, f'ipc://{private}/idle'))}%"
    table = Table(
        "equipment", ["from done to start", "median, ms", "target", "99th percentile, ms"]
    )
    for name in PLACEMENTS:
        median, tail = figures[f"{name} 50"], figures[f"{name} 99"]
        table.add(f"`--processes {name}`", digits(median), at_most(median, 1), digits(tail))
    table.add("a bare round trip", digits(figures["bare 50"]), "", digits(figures["bare 99"]))
    print("   CPU of a waiting run:", bench.figures["idle-cpu"], file=sys.stderr)
    return [table]
