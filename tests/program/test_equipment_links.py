"""Each link against a real server: whatever befalls it, no part is lost or started twice."""

import json
import socket
import subprocess
import threading

import pytest
import rig
from rig import Plc
from rig_fixtures import NO_OPCUA, bench, line  # noqa: F401
from running import wait_until

# ruff: noqa: F811
LINKS = ["zmq", "modbus", "mqtt"]
ALL_LINKS = [*LINKS, pytest.param("opcua", marks=NO_OPCUA)]


def finished(result):
    return [part for _, part in result.events("finish")]


def blanks(count):
    return [f"blanks:{number}" for number in range(1, count + 1)]


@pytest.mark.parametrize("link", ALL_LINKS)
def test_a_cut_in_every_state_of_the_handshake(bench, run, link):
    in_cycle = ["told", "accepted", "working", "down", "up", "done", "start lost"]
    cuts = []

    def cut(state):
        cuts.append(state)
        device.cable.cut()

    def cycle(plc, part):
        def reach(state):
            if in_cycle[part - 1 : part] == [state]:
                cut(state)

        reach("told")
        yield 0.02
        reach("accepted")
        plc.accept(part)
        yield 0.02
        reach("working")
        for state in ("down", "up"):
            yield 0.01
            reach(state)
            plc.answer[state + "s"] += 1
        yield 0.01
        reach("done")
        if part == len(in_cycle):
            device.cable.cut_at = lambda data: (
                device.carries_start(data) and not cuts.append("start lost")
            )
        plc.finish()

    plc = Plc(cycle, on_state=cut)
    device = bench.device(link, plc)
    count = len(in_cycle) + 1
    model = line(count, device.settings)
    result = run(model, "--live", "--record", "cuts.jsonl")

    assert cuts == ["probed", "greeted", *in_cycle]
    assert device.cable.connections > len(cuts)
    assert plc.started == list(range(1, count + 1))
    assert finished(result) == blanks(count)
    assert len(result.events("down")) == len(result.events("up")) == count
    assert run(model, "--replay", "cuts.jsonl").trace == result.trace


@pytest.mark.parametrize("link", LINKS)
def test_a_new_run_does_not_command_a_machine_in_mid_cycle(bench, run, write, link):
    go_on = threading.Event()

    def cycle(plc, part):
        plc.accept(part)
        while not go_on.is_set():
            yield 0.01
        plc.finish()

    plc = Plc(cycle)
    device = bench.device(link, plc)
    first = bench.takt("run", write("first.yaml", line(2, device.settings)), "--live")
    wait_until(lambda: plc.started)
    first.kill()
    first.wait()

    refused = run(line(2, device.settings), "--live", status=1)
    assert "mill is in a cycle that this run did not start" in refused.stderr
    assert plc.started == [1]

    patient = line(2, {**device.settings, "on_busy": "wait"})
    second = bench.takt("run", write("second.yaml", patient), "--live", "--json", "-")
    while "to finish a cycle" not in (notice := second.stderr.readline()):
        assert notice
    assert plc.started == [1]
    go_on.set()
    # The old cycle's end is not taken for that of a new part.
    assert json.loads(second.communicate()[0])["parts"]["finished"] == 2
    assert plc.started == [1, 1, 2]


@pytest.mark.parametrize("link", LINKS)
def test_a_machine_that_restarts_in_mid_cycle_is_not_told_again(bench, run, link):
    def cycle(plc, part):
        """The power fails before the acceptance is seen, and the start is still held."""
        plc.started.append(part)
        plc.restart()
        yield 0

    plc = Plc(cycle)
    result = run(line(2, bench.device(link, plc).settings), "--live", status=1)
    assert "mill has restarted" in result.stderr
    assert "may have started blanks:1" in result.stderr
    assert plc.started == [1]


def test_a_machine_that_restarts_while_idle_is_greeted_again(bench, write):
    plc = Plc()
    model = line(2, bench.device("modbus", plc).settings)
    model["actors"]["blanks"] = {"type": "source", "at": [0, 2], "to": "mill"}
    takt = bench.takt("run", write("m.yaml", model), "--live", "--record", "r.jsonl")
    wait_until(lambda: plc.started and "done" in (bench.folder / "r.jsonl").read_text())
    plc.restart()
    assert "greeted again" in takt.communicate()[1]
    assert (takt.returncode, plc.started) == (0, [1, 2])


@pytest.mark.parametrize("link", LINKS)
def test_silence_stops_the_run_and_names_the_part(bench, write, link):
    plc = Plc(Plc.endless)
    device = bench.device(link, plc)
    takt = bench.takt("run", write("m.yaml", line(2, device.settings | {"silence": 1})), "--live")
    wait_until(lambda: plc.started)
    # The server still answers; only the program has stopped.
    plc.running = False
    message = takt.communicate()[1]
    assert takt.returncode == 1
    assert "mill has been silent for 1 s" in message
    assert "blanks:1" in message


def test_silence_as_a_breakdown_loses_no_part(bench, run):
    def cycle(plc, part):
        plc.accept(part)
        if part == 2:
            device.cable.cut(1.5)
        yield 0.02
        plc.finish()

    plc = Plc(cycle)
    device = bench.device("modbus", plc)
    result = run(line(3, device.settings | {"silence": "600 ms", "on_silence": "down"}), "--live")
    assert len(result.events("down")) == len(result.events("up")) >= 1
    assert (plc.started, finished(result)) == ([1, 2, 3], blanks(3))


def test_a_start_that_was_not_taken_is_withdrawn_at_the_end(bench, run):
    def decline(_plc, _part):
        yield 3600

    device = bench.device("modbus", Plc(decline))
    result = run(line(1, device.settings), "--live", "--until", "0.5")
    assert device.plc.call["kind"] == 2
    assert device.held()["kind"] == 0
    assert "may have started blanks:1" in result.stderr


def test_a_dead_device_does_not_hold_up_another(bench, run):
    plc = Plc()
    dead = bench.device("modbus", Plc())
    dead.cable.tamper = lambda data: b""
    model = line(5, bench.device("zmq", plc).settings)
    model["actors"]["spare"] = {"type": "machine", "process_time": 1}
    model["actors"]["none"] = {"type": "source", "at": ["1 h"], "to": "spare"}
    model["equipment"]["spare"] = dead.settings | {"silence": 1, "on_silence": "down"}
    result = run(model, "--live", "--until", "1.5")
    assert result.events("down", "spare") == [(0, "")]
    assert finished(result) == blanks(5)


def test_modbus_settings_and_counters_that_wrap(bench, run):
    plc = Plc()
    plc.answer["accepted"] = plc.answer["done"] = 2**32 - 2
    options = {"unit": 7, "call_at": 1000, "answer_at": 1000}
    device = bench.device("modbus", plc, low_first=True, table=4, **options)
    settings = device.settings | options | {"word_order": "low_first", "answer_in": "input"}
    result = run(line(3, settings, "10 min"), "--live", "--realtime", "2")
    assert (plc.started, finished(result)) == ([1, 2, 3], blanks(3))
    assert (plc.call["sequence"], plc.call["source"], plc.call["duration"]) == (1, 1, 300_000)


def test_stale_modbus_replies_are_not_believed(bench, run):
    """A gateway answers from its cache, now with the request's id and now with the old one."""
    replies = []

    def stale(data):
        if data[7] != 3 or len(data) != 33:
            return data
        replies.append(data)
        old = replies[max(0, len(replies) - 12)]
        if len(replies) % 25 == 0:
            return old
        return data[:2] + old[2:] if len(replies) % 3 == 0 else data

    plc = Plc()
    device = bench.device("modbus", plc)
    device.cable.tamper = stale
    result = run(line(12, device.settings), "--live")
    assert device.cable.connections > 1
    assert (plc.started, finished(result)) == (list(range(1, 13)), blanks(12))


def test_nothing_is_written_where_the_answer_cannot_be_read(bench, run):
    device = bench.device("modbus", Plc())
    result = run(line(1, device.settings | {"answer_at": 5000, "silence": 1}), "--live", status=1)
    assert "cannot read registers 5000 to 5011: Illegal data address" in result.stderr
    assert not any(device.held().values())


def test_retained_and_repeated_mqtt_messages_start_nothing(bench, run):
    def cycle(plc, part):
        plc.accept(part)
        yield 0.01
        for topic, messages in (("call", device.calls), ("answer", device.answers)):
            for message in messages[-20:]:
                named = (
                    message | {"kind": rig.KINDS[message["kind"]]} if topic == "call" else message
                )
                if named.get("kind", "start") == "start":
                    device.client.publish(f"takt/mill/{topic}", json.dumps(named), 1, retain=True)
        device.client.publish("takt/mill/answer", "not JSON")
        yield 0.03
        device.cable.cut()
        plc.finish()

    plc = Plc(cycle)
    device = bench.device("mqtt", plc, retain=True)
    for runs in (1, 2):
        assert finished(run(line(3, device.settings), "--live")) == blanks(3)
        assert plc.started == [1, 2, 3] * runs


@pytest.mark.parametrize("link", ["zmq", "mqtt"])
def test_a_start_that_was_taken_is_never_sent_again(bench, run, link):
    def cycle(plc, part):
        device.cable.cut(0.3)
        plc.accept(part)
        yield 0.4
        plc.finish()

    device = bench.device(link, Plc(cycle))
    run(line(2, device.settings), "--live")
    assert [call["part_name"] for call in device.calls if call["kind"] == 2] == blanks(2)


@NO_OPCUA
def test_a_bridge_with_encryption_and_a_password_is_killed_in_mid_cycle(bench, run, monkeypatch):
    def cycle(plc, part):
        plc.accept(part)
        if part == 2:
            device.restart_bridge()
        yield 0.02
        plc.finish()

    plc = Plc(cycle)
    monkeypatch.setenv("OPCUA_PASSWORD", "s3 cret")
    device = bench.device("opcua", plc, secure=True)
    assert finished(run(line(3, device.settings), "--live")) == blanks(3)
    assert plc.started == [1, 2, 3]


@NO_OPCUA
def test_the_bridge_names_a_server_that_does_not_answer(bench, binary, write):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        server = f"opc.tcp://127.0.0.1:{mute.getsockname()[1]}"
        script = binary.parent / "python/opcua_bridge.py"
        address = bench.address("mill")
        bridge = bench.start(
            rig.OPCUA_PYTHON, "-B", script, "machine", address, server, "--timeout", 0.2
        )
        bench.takt("run", write("m.yaml", line(1, {"zmq": address})), "--live")
        assert bridge.stderr.readline() == f"{server}: TimeoutError\n"


class Counter(Plc):
    """A light barrier that has counted 1000 parts before, and now sees 30 in bursts."""

    role = "source"

    def restart(self):
        super().restart()
        self.answer["parts"] = 1000

    def work(self, call):
        if self.answer["session"] and not self.answer["exhausted"]:
            self.answer["parts"] += 3
            self.answer["exhausted"] = int(self.answer["parts"] == 1030)


class Dispatcher(Plc):
    """Gives the newest part to machine 2, whenever that is free."""

    role = "determiner"

    def restart(self):
        super().restart()
        self.waiting, self.free = [], False

    def work(self, call):
        if not self.is_new(call):
            return
        self.answer["accepted"] += 1
        if rig.KINDS[call["kind"]] == "waiting":
            self.waiting.append((call["source"], call["part"]))
        self.free |= (rig.KINDS[call["kind"]], call["machine"]) == ("free", 2)
        if self.free and self.waiting and call["more"] == 0:
            self.answer["pair_source"], self.answer["pair_part"] = self.waiting.pop()
            self.answer["pair_machine"] = 2
            self.answer["pairs"] += 1
            self.free = False


@pytest.mark.parametrize("link", ALL_LINKS)
def test_a_sensor_counts_parts(bench, run, link):
    model = line(100, {}, process_time={"attribute": "work"}, attributes={"work": "1 ms"})
    model["equipment"] = {"blanks": bench.device(link, Counter()).settings | {"silence": 30}}
    assert finished(run(model, "--live")) == blanks(30)


@pytest.mark.parametrize("link", ALL_LINKS)
def test_a_controller_dispatches(bench, run, link):
    model = {
        "actors": {
            "blanks": {"type": "source", "at": [0, 0, 0], "to": "boss"},
            "boss": {"type": "determiner", "machines": "mill"},
            "mill": {"type": "machine", "count": 2, "process_time": "10 ms"},
        },
        "equipment": {"boss": bench.device(link, Dispatcher()).settings | {"silence": 30}},
    }
    result = run(model, "--live", "--record", "r.jsonl")
    assert [part for _, part in result.events("_C2", "mill-2")] == blanks(3)[::-1]
    assert run(model, "--replay", "r.jsonl").trace == result.trace


@pytest.fixture
def guarded(bench):
    """A broker that demands TLS, a certificate and a password."""
    folder = bench.folder
    rig.make_certificates(folder, "broker", "other", "cell")
    subprocess.run(
        ["mosquitto_passwd", "-c", "-b", folder / "users", "cell", "s3 cret"], check=True
    )
    files = {"certfile": "broker.crt", "keyfile": "broker.key", "password_file": "users"}
    lines = [f"{key} {folder / name}" for key, name in files.items()]
    broker = bench.broker(*lines, f"cafile {folder / 'cell.crt'}", "require_certificate true")
    own = {"user": "cell", "cert_file": "cell.crt", "key_file": "cell.key"}
    return {"mqtt": f"127.0.0.1:{broker.port}", "ca_file": "broker.crt", **own}


@pytest.mark.parametrize(
    "source",
    [{"password_env": "PASS"}, {"password_file": "utf-8-sig"}, {"password_file": "utf-16"}],
)
def test_mqtt_with_tls_keeps_the_password_to_itself(
    guarded, takt, write, binary, tmp_path, monkeypatch, source
):
    monkeypatch.setenv("PASS", "s3 cret")
    for encoding in ("utf-8-sig", "utf-16"):
        write(encoding, "s3 cret\r\n".encode(encoding))
    write("m.yaml", line(2, guarded | source))
    before = set(tmp_path.iterdir())
    outputs = ["--json", "out.json", "--trace", "out.csv", "--report", "out.html"]
    done = takt("emulate", "m.yaml", "--", binary, "run", "m.yaml", "--live", *outputs)
    assert json.loads((tmp_path / "out.json").read_text())["parts"]["finished"] == 2
    written = [path.read_text() for path in set(tmp_path.iterdir()) - before]
    assert len(written) == 4
    assert not any("s3 cret" in text for text in [done.stdout, done.stderr, *written])


@pytest.mark.parametrize(
    ("password", "change", "cause"),
    [
        ("wr0ng", {}, "not authorised"),
        ("s3 cret", {"ca_file": "other.crt"}, "certificate verify failed"),
        ("s3 cret", {"mqtt": "localhost"}, "host name verification failed"),
        ("s3 cret", {"ca_file": None, "tls": True}, "certificate verify failed"),
    ],
)
def test_mqtt_says_why_it_cannot_connect(guarded, run, monkeypatch, password, change, cause):
    monkeypatch.setenv("PASS", password)
    settings = guarded | {"password_env": "PASS", "silence": 2} | change
    settings = {key: value for key, value in settings.items() if value}
    if "mqtt" in change:
        settings["mqtt"] = guarded["mqtt"].replace("127.0.0.1", change["mqtt"])
    result = run(line(1, settings), "--live", status=1)
    assert cause in result.stderr
    assert password not in result.stderr
