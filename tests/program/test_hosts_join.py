"""Workers that join over TCP, on loopback, and the keys that let them."""

import configparser
import contextlib
import importlib.util
import json
import os
import shutil
import signal
import socket
import subprocess

import pytest
import zmq
from hosts_lab import MODEL, Job, Relay, results_in
from running import PATIENCE, wait_until


@pytest.fixture
def lab(binary, write, tmp_path):
    """Starts jobs that share a folder of keys. Joiners run where the model's files are not."""
    write("model.yaml", MODEL)
    (tmp_path / "elsewhere").mkdir()

    with contextlib.ExitStack() as stack:

        class Lab:
            keys = tmp_path / "config/takt/keys"

            def start(self, *arguments):
                return stack.enter_context(Job([binary, *arguments], tmp_path))

            def run(self, *more, name="results.json"):
                return self.start("run", "model.yaml", "--trace", "-", "--json", name, *more)

            def listen(self, *more):
                return self.run("--processes", 2, "--listen", "tcp://127.0.0.1:*", *more)

            def join(self, place, *more):
                endpoint = place if isinstance(place, str) else f"localhost:{place.port()}"
                command = [binary, "join", endpoint, *more]
                home = str(tmp_path / "config")
                return stack.enter_context(
                    Job(command, tmp_path / "elsewhere", XDG_CONFIG_HOME=home)
                )

            def check(self, run, *more):
                """The run gives the bytes of one process. Returns how often it recovered."""
                assert run.finish() == self.run(*more, name="one.json").finish()
                assert results_in(tmp_path / "results.json") == results_in(tmp_path / "one.json")
                return json.loads((tmp_path / "results.json").read_text())["run"]["recoveries"]

        yield Lab()


def read_key(path):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(path)
    return {name: text.encode() for name, text in parser["takt-key"].items()}


@pytest.fixture
def dial():
    """Connects a bare DEALER, with a key or with none."""
    context = zmq.Context()
    dealers = []

    def call(port, key=None):
        dealers.append(dealer := context.socket(zmq.DEALER))
        dealer.rcvtimeo = PATIENCE * 1000
        if key:
            dealer.curve_serverkey = key["coordinator"]
            dealer.curve_publickey, dealer.curve_secretkey = key["public"], key["secret"]
        dealer.connect(f"tcp://127.0.0.1:{port}")
        return dealer

    yield call
    context.destroy(linger=0)


@pytest.fixture(scope="module")
def crew(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proto")
    command = ["protoc", "-I", root / "proto", "--python_out", folder, "crew.proto"]
    subprocess.run(command, check=True)
    spec = importlib.util.spec_from_file_location("crew_pb2", folder / "crew_pb2.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def hello(crew, takt):
    """The frames of a hello, from this version of takt unless another is named."""
    own = takt("--version").stdout.split()[1]

    def call(version=own, host="visitor"):
        return [b"", crew.Control(hello={"version": version, "host": host}).SerializeToString()]

    return call


def test_joiners_get_the_model_its_files_and_its_overrides(lab, write):
    write("data/times.csv", "minutes\n" + "".join(f"{1 + n % 7 / 3}\n" for n in range(99_000)))
    change = "actors.mill.process_time={samples: data/times.csv, column: minutes, unit: min}"
    options = "--set", change, "--seed", 3, "--until", "5 h"
    run = lab.listen(*options)
    with Relay(run.port()) as relay:
        joiner = lab.join(relay.endpoint, "--workers", 2)
        assert lab.check(run, *options) == 0
        joiner.finish()
    assert len(relay.seen) > 1 << 20
    assert b"triangular" not in relay.seen
    for key in map(read_key, lab.keys.iterdir()):
        said = (run.errors + joiner.errors).encode() + relay.seen
        assert key["secret"] not in said
        assert key["public"] not in said


def test_a_joiner_may_come_first(lab):
    lab.start("keys").finish()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        endpoint = f"127.0.0.1:{probe.getsockname()[1]}"
    joiner = lab.join(endpoint)
    wait_until(joiner.workers, "the worker")
    run = lab.run("--processes", 3, "--listen", endpoint, "--remote", 1, "--until", "1 h")
    assert lab.check(run, "--until", "1 h") == 0
    joiner.finish()


def test_a_sweep_is_spread_over_joiners(lab, tmp_path):
    sweep = "sweep", "model.yaml", "--vary", "actors.mill.count=3,4", "--replications", 3
    lab.start(*sweep, "--json", "one.json").finish()
    run = lab.start(*sweep, "--json", "many.json", "--listen", "127.0.0.1:*", "--remote", 2)
    joiner = lab.join(run, "--workers", 2)
    run.finish()
    joiner.finish()
    assert results_in(tmp_path / "many.json") == results_in(tmp_path / "one.json")


def test_native_code_needs_the_joiners_consent(lab, compile_actor, root, tmp_path):
    shutil.copy(root / "configs/overflow-c.yaml", tmp_path / "model.yaml")
    compile_actor("overflow", (root / "configs/overflow.c").read_text())
    run = lab.listen("--until", "5 h")
    wary = lab.join(run)
    wary.finish(status=1)
    assert "--allow-native" in wary.errors
    run.said("declined: .*overflow.so is native code")
    willing = lab.join(run, "--allow-native", "--workers", 2)
    assert lab.check(run, "--until", "5 h") == 0
    willing.finish()
    assert not list((tmp_path / "elsewhere/tmp").iterdir())


def test_a_worker_that_is_cut_off_joins_again(lab):
    run = lab.listen("--remote", 1)
    with Relay(run.port()) as relay:
        joiner = lab.join(relay.endpoint)
        run.read(1000)
        relay.cut(relay.links[0])
        assert lab.check(run) == 1
        joiner.finish()
    assert "was cut off" in run.errors
    assert joiner.errors.count("joined") == 2


def test_a_joined_worker_that_crashes_is_described(lab):
    run = lab.listen("--remote", 1)
    joiner = lab.join(run)
    run.read(1000)
    os.kill(joiner.workers()[0], signal.SIGSEGV)
    assert lab.check(run) == 1
    assert "signal 11" in run.errors


def test_a_forked_worker_stands_in_for_a_host_that_is_silent(lab):
    run = lab.listen("--remote", 1, "--worker-timeout", 1)
    joiner = lab.join(run)
    run.read(1000)
    os.killpg(joiner.pid, signal.SIGSTOP)
    assert lab.check(run) == 1
    assert "silent for 1 s" in run.errors
    assert "now runs on this host" in run.errors


def test_a_joiner_ends_when_its_coordinator_is_killed(lab):
    run = lab.listen()
    joiner = lab.join(run, "--workers", 2, "--wait", 1)
    run.read(1000)
    run.process.kill()
    joiner.finish(status=1)
    assert "the connection was lost" in joiner.errors


def test_the_wait_for_joiners_can_be_interrupted(lab, tmp_path):
    run = lab.listen("--remote", 1)
    run.port()
    os.killpg(run.pid, signal.SIGINT)
    run.finish(status=130)
    assert "1 of 1 workers had not joined" in run.errors
    assert not list((tmp_path / "tmp").iterdir())


def test_clients_without_a_known_key_get_nothing_and_disturb_nothing(lab, dial, hello, tmp_path):
    lab.start("keys", "withdrawn").finish()
    shutil.move(lab.keys / "withdrawn.key", tmp_path)
    lab.start("keys", "--keys", "foreign").finish()
    shutil.copy(tmp_path / "foreign/worker.key", lab.keys / "for-another-host.key")
    run = lab.listen("--remote", 1)
    port = run.port()

    ours = {"coordinator": read_key(lab.keys / "worker.key")["coordinator"]}
    foreign = read_key(tmp_path / "foreign/worker.key")
    keys = None, read_key(tmp_path / "withdrawn.key"), foreign, foreign | ours
    strangers = [dial(port, key) for key in keys]
    for stranger in strangers:
        with contextlib.suppress(zmq.Again):
            stranger.send_multipart(hello(), zmq.DONTWAIT)
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as browser:
        browser.sendall(b"GET / HTTP/1.0\r\n\r\n")
        withdrawn = lab.join(run, "--keys", tmp_path / "withdrawn.key")
        misdirected = lab.join(run, "--keys", tmp_path / "foreign")
        withdrawn.finish(status=1)
        misdirected.finish(status=1)
        assert "does not admit this key" in withdrawn.errors
        assert "for another coordinator" in misdirected.errors
        lab.join(run)
        assert lab.check(run) == 0
    assert not any(stranger.poll(0) for stranger in strangers)
    assert all("waiting for 1 worker" in line for line in run.errors.splitlines())


def test_another_version_is_refused_by_name(lab, dial, hello, crew):
    run = lab.listen("--remote", 1, "--until", "1 h")
    visitor = dial(run.port(), read_key(lab.keys / "worker.key"))
    visitor.send_multipart(hello("99.1.0", "old\x1b[2Jhost"))
    reason = crew.Control.FromString(visitor.recv_multipart()[1]).refusal.reason
    assert "99.1.0" in reason
    assert "the same version" in reason
    lab.join(run)
    assert lab.check(run, "--until", "1 h") == 0
    assert r"refused a worker on old\x1b[2Jhost" in run.errors


@pytest.mark.parametrize("frames", [[b"", b"\xff\xff"], [b"a", b"b", b"c"], [b"", b"\x28\x02"]])
def test_a_malformed_message_loses_its_sender_the_seat(lab, dial, hello, crew, frames):
    run = lab.listen("--remote", 1, "--until", "1 h")
    visitor = dial(run.port(), read_key(lab.keys / "worker.key"))
    visitor.send_multipart(hello())
    assert crew.Control.FromString(visitor.recv_multipart()[1]).welcome.file_count == 1
    visitor.send_multipart(frames)
    run.said("a worker on visitor sent a malformed message")
    lab.join(run)
    assert lab.check(run, "--until", "1 h") == 0


def test_keys_are_private_and_never_replaced(lab):
    assert b"worker.key" in lab.start("keys").finish()
    before = {path.name: path.read_text() for path in lab.keys.iterdir()}
    listing = lab.start("keys", "worker", "node-2").finish()
    assert b"node-2.key" in listing
    assert read_key(lab.keys / "worker.key")["secret"] not in listing
    assert before == {name: (lab.keys / name).read_text() for name in before}
    assert lab.keys.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in lab.keys.iterdir()} == {0o600}
    for name in "../up", "coordinator":
        lab.start("keys", name).finish(status=2)


@pytest.mark.parametrize(
    ("spoil", "mode", "status", "message"),
    [
        (lambda text: "\ufeff" + text.replace("\n", " \r\n"), 0o600, 1, "no coordinator"),
        (lambda text: text, 0o644, 2, "chmod 600"),
        (lambda text: text.replace("secret=", ""), 0o600, 2, "damaged"),
        (lambda text: text[:-9], 0o600, 2, "damaged"),
        (lambda text: text.replace("format=1", "format=2"), 0o600, 2, "later version"),
    ],
)
def test_a_copied_key_works_or_says_why_not(lab, spoil, mode, status, message):
    lab.start("keys").finish()
    path = lab.keys / "worker.key"
    secret = read_key(path)["secret"].decode()
    path.write_text(spoil(path.read_text()))
    path.chmod(mode)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        joiner = lab.join(f"127.0.0.1:{mute.getsockname()[1]}", "--wait", 0.1)
        joiner.finish(status)
    assert message in joiner.errors
    assert secret not in joiner.errors


@pytest.mark.parametrize("endpoint", ["7700", "ipc://@open", "localhost", "localhost:70000"])
def test_only_tcp_addresses_are_taken(lab, endpoint):
    for job in lab.join(endpoint), lab.run("--processes", 2, "--listen", endpoint):
        job.finish(status=2)
        assert "tcp://HOST:PORT" in job.errors
