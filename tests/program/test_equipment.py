"""Pacing, the guards around --live, peers in virtual time, recordings and recovery."""

import json
import os
import random
import re
import signal
import socket
import time

import pytest
import rig
from rig import Plc
from rig_fixtures import bench, line  # noqa: F401
from running import children_of, wait_until
from seeds import seeds

# ruff: noqa: F811


def cell(limit=40, **equipment):
    return {
        "actors": {
            "blanks": {
                "type": "source",
                "interval": {"exponential": "3 min"},
                "limit": limit,
                "to": "boss",
            },
            "boss": {"type": "determiner", "machines": "mill"},
            "mill": {"type": "machine", "count": 2, "process_time": {"uniform": [240, 420]}},
        },
        "equipment": {name.replace("_", "-"): device for name, device in equipment.items()},
    }


def virtual(bench, role, *options):
    address = bench.address(role)
    bench.peer(role, address, "--quiet", *options)
    return {"zmq": address, "time": "virtual", "silence": 30}


def test_realtime_holds_the_clock_back_and_changes_no_result(run):
    free = run(cell(5))
    factor = free.json["time"] / 0.4
    began = time.monotonic()
    paced = run(cell(5), "--realtime", f"{factor:.3f}")
    assert time.monotonic() - began >= 0.39
    assert (paced.trace, paced.portable_json()) == (free.trace, free.portable_json())
    late = paced.json["run"]["late_seconds"]
    assert 0 <= late["min"] <= late["mean"] <= late["max"]
    assert "late" in paced.stdout


def test_only_a_live_run_connects(takt, write, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"127.0.0.1:{server.getsockname()[1]}"
        write("m.yaml", cell(mill_1={"modbus": address}, mill_2={"mqtt": address}))
        refusal = takt("run", "m.yaml", status=2).stderr
        assert f"mill-1 (machine): modbus {address}" in refusal
        assert f"mill-2 (machine): mqtt {address}" in refusal
        assert "--live" in refusal
        takt("run", "m.yaml", "--realtime", status=2)
        takt("check", "m.yaml")
        for flags in ([], ["--live"]):
            takt("run", "m.yaml", "--replications", 2, *flags, status=None)
            takt("sweep", "m.yaml", "--vary", "actors.blanks.limit=1,2", *flags, status=None)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not list(tmp_path.glob("*.jsonl"))


@pytest.mark.parametrize(
    ("equipment", "cause"),
    [
        ({"mil-2": {"zmq": "local"}}, "mill-2"),
        ({"mill-2": {}}, "has no link"),
        ({"mill-2": {"zmq": "local", "modbus": "127.0.0.1"}}, "does not go with"),
        ({"mill-2": {"modbus": "127.0.0.1", "pol": 1}}, "poll"),
        ({"mill-2": {"modbus": "127.0.0.1:99999"}}, "HOST:PORT"),
        ({"mill-2": {"modbus": "127.0.0.1", "unit": 0}}, "from 1 to 247"),
        ({"mill-2": {"modbus": "127.0.0.1", "answer_at": 13}}, "must not overlap"),
        ({"mill-2": {"modbus": "127.0.0.1", "call_at": 65530}}, "end by 65535"),
        ({"mill-2": {"modbus": "127.0.0.1", "poll": 6}}, "half of silence"),
        ({"mill": {"modbus": "127.0.0.1"}}, "would be the same device"),
        ({"mill": {"mqtt": "127.0.0.1", "topic": "a"}}, "would be the same device"),
        ({"mill": {"zmq": "local"}, "mill-1": {"zmq": "local"}}, "twice"),
        ({"mill-2": {"mqtt": "127.0.0.1", "topic": "a/#"}}, "+ or #"),
        ({"mill-2": {"mqtt": "127.0.0.1", "password": "s3cret"}}, "password_env"),
        ({"mill-2": {"mqtt": "mqtt://me:s3cret@127.0.0.1"}}, "no user or password"),
        ({"mill-2": {"mqtt": "127.0.0.1", "password_env": "P"}}, "needs a user"),
        ({"mill-2": {"zmq": "ipc://@open"}}, "path of a file"),
        ({"mill-2": {"zmq": "tcp://127.0.0.1"}}, "tcp://127.0.0.1:5600"),
        ({"blanks": {"zmq": "local", "on_silence": "down"}}, "only for a machine"),
    ],
)
def test_mistakes_have_a_place_and_a_cause(takt, write, equipment, cause):
    write("m.yaml", cell() | {"equipment": equipment})
    message = takt("check", "m.yaml", status=2).stderr
    assert re.search(r"m\.yaml:\d+:\d+: ", message)
    assert cause in message
    assert "s3cret" not in message


def test_a_socket_file_is_private_and_replaces_nothing(bench, run, write):
    (bench.sockets / "open").mkdir()
    (bench.sockets / "open").chmod(0o755)
    (bench.sockets / "notes").write_text("mine")
    first = bench.takt("run", write("m.yaml", line(1, {"zmq": bench.address("used")})), "--live")
    wait_until((bench.sockets / "used").exists)
    for name, cause in (
        ("open/s", "other users"),
        ("notes", "in the way"),
        ("used", "another run"),
    ):
        assert cause in run(line(1, {"zmq": bench.address(name)}), "--live", status=1).stderr
    assert (bench.sockets / "notes").read_text() == "mine"
    first.send_signal(signal.SIGINT)
    first.wait()
    assert not (bench.sockets / "used").exists()


def test_tcp_admits_known_keys_only(bench, takt, run):
    for folder in ("ours", "theirs"):
        takt("keys", "mill", "--keys", folder)
    ours, theirs = (bench.folder / folder / "mill.key" for folder in ("ours", "theirs"))
    # The stranger knows takt's public key, which is no secret.
    server_key = re.search("^coordinator.*", ours.read_text(), re.M)[0]
    theirs.write_text(
        re.sub("^coordinator.*", lambda _: server_key, theirs.read_text(), flags=re.M)
    )
    address = f"tcp://127.0.0.1:{rig.free_port()}"
    stranger = bench.peer("machine", address, "--key", theirs)
    settings = {"zmq": address, "keys": "ours"}
    refused = run(line(2, settings | {"silence": 1.5}), "--live", status=1)
    assert "no peer is connected" in refused.stderr
    bench.peer("machine", address, "--key", ours)
    assert run(line(2, settings), "--live").json["parts"]["finished"] == 2
    stranger.kill()
    assert stranger.communicate() == ("", "")


@pytest.mark.parametrize("content", [b"", b"\xff", b"[takt-key]", b"[takt-key]\npublic = short"])
def test_the_peer_names_a_damaged_key_file(bench, write, content):
    peer = bench.peer("machine", f"tcp://127.0.0.1:{rig.free_port()}", "--key", write("k", content))
    assert peer.communicate()[1] == "tcp:// needs --key with a file that `takt keys NAME` made\n"


def test_of_two_peers_only_one_is_commanded(bench, run):
    plcs = [Plc(), Plc()]
    settings = [bench.device("zmq", plc).settings for plc in plcs]
    run(line(10, settings[0]), "--live")
    assert sorted(plc.started for plc in plcs) == [[], list(range(1, 11))]


def test_a_virtual_machine_that_keeps_the_models_times_gives_its_results(bench, run, everywhere):
    simulated = run(cell())
    live = everywhere(cell(mill_2=virtual(bench, "machine")), "--live")
    assert sorted(live.trace.splitlines()) == sorted(simulated.trace.splitlines())
    mill = live.json["run"]["equipment"]["mill-2"]
    assert mill["cycles"] == len(simulated.events("_C2", "mill-2")) > 10
    assert mill["measured"] == mill["model"]


def random_shop(seed):
    chance = random.Random(seed)

    def some(**keys):
        return {key: value for key, value in keys.items() if chance.random() < 0.5}

    model = cell(12)
    actors = model["actors"]
    shifts = {"period": 1000, "working": [[0, 700]], "part": "finish"}
    actors["blanks"] |= {"attributes": {"colour": {"choice": ["red", "blue"]}}}
    actors["blanks"] |= some(route=[{"machine": "mill"}, {"machine": "mill-2", "time": 50}])
    actors["boss"] |= {"to": "oven"} | some(rule="spt", capacity=2, pick="first")
    actors["mill"] |= some(
        setup={"by": "colour", "time": 30}, shifts=shifts, operators={"work": "crew"}, speed=2
    )
    actors["crew"] = {"type": "resource", "amount": 1}
    actors["oven"] = {"type": "delay", "time": 200, **some(capacity=1)}
    return model | {"run": {"seed": seed, **some(until="40 min", warmup="5 min")}}


@pytest.mark.parametrize("seed", seeds(6))
def test_any_shop_is_the_same_with_a_faithful_machine_and_in_replay(bench, run, seed):
    model = random_shop(seed)
    simulated = run(model)
    model["equipment"] = {"mill-2": virtual(bench, "machine")}
    live = run(model, "--live", "--record", "r.jsonl", "--processes", 1 + seed % 3)
    assert live.events("finish") == simulated.events("finish")
    replayed = run(model, "--replay", "r.jsonl", "--processes", 1 + seed % 2)
    assert (replayed.trace, replayed.portable_json()) == (live.trace, live.portable_json())


def test_a_second_file_overlays_the_model_and_cycle_times_are_compared(bench, run, write):
    write("plant.yaml", {"equipment": {"mill": virtual(bench, "machine", "--time", 90)}})
    model = line(4, {}, "1 min")
    del model["equipment"]
    run(model, "--equipment", "plant.yaml", "--live", "--until", 100)
    result = run(model, "--equipment", "plant.yaml", "--live")
    assert [when for when, _ in result.events("finish")] == [90, 180, 270, 360]
    assert "mill over zmq: 4 cycles of 90 s" in result.stdout
    assert "the model has 60 s (+50.0%)" in result.stdout


def test_three_kinds_of_virtual_peer_together(bench, run, everywhere):
    model = cell(
        blanks=virtual(bench, "source", "--time", 100, "--parts", 6),
        boss=virtual(bench, "determiner"),
        mill_2=virtual(bench, "machine", "--time", 150),
    )
    model["actors"]["mill"]["process_time"] = 150
    result = everywhere(model, "--live")
    # A machine is always free, and the controller's answer comes a microsecond after the question.
    ends = [when for when, _ in result.events("finish")]
    assert ends == pytest.approx([100 * part + 150.000001 for part in range(1, 7)], abs=1e-9)


def test_a_controller_learns_of_routes_refusals_and_stops(bench, run):
    model = cell(60, boss=virtual(bench, "determiner"))
    model["actors"]["blanks"] |= {
        "attributes": {"colour": {"sequence": ["red", "blue"]}, "patience": "20 min"},
        "route": [{"machine": "mill"}, {"machine": "paint"}],
    }
    model["actors"]["boss"]["machines"] = ["mill", "red", "paint"]
    model["actors"]["mill"]["failures"] = {"between": 900, "repair": 300, "counts": "calendar"}
    model["actors"]["red"] = {"type": "machine", "process_time": 1}
    model["actors"]["paint"] = {"type": "machine", "process_time": 60}
    result = run(model, "--live")
    parts = result.json["parts"]
    assert parts["finished"] + parts["dropped"] == 60
    assert len(result.events("_C2", "paint")) == parts["finished"] > 0
    assert result.events("_C2", "red") == []


def test_a_peer_that_promises_nothing_does_not_hang_the_run(bench, run):
    device = bench.device("zmq", Plc(Plc.endless))
    result = run(line(1, device.settings | {"time": "virtual"}), "--live", status=3)
    assert "blanks:1" in result.stderr


@pytest.fixture
def recorded(bench, run):
    model = cell(10, mill_2=virtual(bench, "machine", "--time", 200))
    return model, run(model, "--live", "--record", "r.jsonl"), bench.folder / "r.jsonl"


def test_a_replay_needs_the_same_actors_and_seed_but_not_the_same_wiring(recorded, run, everywhere):
    model, live, _ = recorded
    rewired = model | {"equipment": {"mill-2": {"modbus": "127.0.0.1:1"}}}
    replayed = everywhere(rewired, "--replay", "r.jsonl")
    assert (replayed.trace, replayed.portable_json()) == (live.trace, live.portable_json())
    for flags, cause in (
        (["--seed", 9], "add --seed 1"),
        (["--set", "actors.blanks.limit=11"], "another model"),
        (["--set", "equipment.mill-1.zmq=local"], "other actors were real"),
        (["--live"], "leave out --live"),
    ):
        assert cause in run(model, "--replay", "r.jsonl", *flags, status=2).stderr


def test_a_recording_replaces_nothing_and_is_not_replaced(recorded, takt, tmp_path):
    path = recorded[2]
    files = {name: (tmp_path / name).read_bytes() for name in (path.name, "model.yaml")}
    for flags in (
        ["--live", "--record", path.name],
        ["--live", "--record", "model.yaml"],
        ["--live", "--record", "new", "--trace", "new"],
        ["--replay", path.name, "--trace", path.name],
    ):
        takt("run", "model.yaml", *flags, status=2)
    assert files == {name: (tmp_path / name).read_bytes() for name in files}
    takt("run", "model.yaml", "--live")
    takt("run", "model.yaml", "--live")
    assert len(list(tmp_path.glob("model-*.recording.jsonl"))) == 2


def test_a_recording_as_an_editor_or_a_crash_leaves_it(recorded, run):
    model, live, path = recorded
    whole = path.read_bytes()
    path.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n") + b"\r\n")
    assert run(model, "--replay", path).trace == live.trace
    for size in (len(whole) // 2, len(whole) - 40):
        path.write_bytes(whole[:size] + bytes(100))
        part = run(model, "--replay", path)
        assert part.events("finish")
        assert live.trace.startswith(part.trace)
        assert "breaks off" in part.stdout
    for damaged, cause in (
        (whole.replace(b'"done"', b'"done', 1), "not a JSON object"),
        (whole.replace(b'"version":1', b'"version":2'), "newer takt"),
        (whole + whole, "after its end"),
        (b"", "not a recording"),
    ):
        path.write_bytes(damaged)
        assert re.search(
            rf"r\.jsonl:\d+:1: .*{cause}", run(model, "--replay", path, status=2).stderr
        )
    path.write_bytes(re.sub(rb'("done".*blanks:)', rb"\g<1>9", whole, count=1))
    assert "does not have that part" in run(model, "--replay", path, status=1).stderr


def test_the_recording_of_this_release_still_replays(run, root):
    folder = root / "tests/fuzz/seeds/recording"
    result = run(folder.parent.parent / "recorded.yaml", "--replay", folder / "version-1.jsonl")
    assert result.events("finish") == [(3.000001, "blanks:1"), (5.000002, "blanks:2")]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_was_cut_short_replays_as_far_as_it_came(bench, run, write, ending):
    plc = Plc()
    model = line(1000, bench.device("zmq", plc).settings)
    flags = ["--live", "--record", "r.jsonl", "--trace", "live.csv"]
    takt = bench.takt("run", write("m.yaml", model), *flags)
    wait_until(lambda: len(plc.started) >= 5)
    takt.send_signal(ending)
    takt.wait()
    replayed = run(model, "--replay", "r.jsonl")
    assert replayed.json["end"] == "interrupted"
    assert len(plc.started) <= len(replayed.events("enter", "mill")) <= len(plc.started) + 1
    if ending == signal.SIGINT:
        assert replayed.trace == (bench.folder / "live.csv").read_text()


def descendants(pid):
    return [each for child in children_of(pid) for each in descendants(child) or [child]]


def test_recovery_commands_no_equipment_again(bench, run, write):
    allowed = [0]

    def cycle(plc, part):
        plc.accept(part)
        while part > allowed[0]:
            yield 0.005
        plc.finish()

    plc = Plc(cycle)
    device = bench.device("zmq", plc)
    model = line(9, device.settings)
    flags = ["--live", "--record", "r.jsonl", "--trace", "live.csv", "--json", "-"]
    takt = bench.takt("run", write("m.yaml", model), *flags, "--processes", "each")
    # A worker dies while the machine has a part, which ends during the recovery or after it.
    for turn, part in enumerate((3, 6)):
        allowed[0] = part - 1
        wait_until(lambda: len(plc.started) == part)  # noqa: B023
        os.kill(min(descendants(takt.pid)), signal.SIGKILL)
        if turn:
            time.sleep(0.3)
    allowed[0] = 9
    output, message = takt.communicate()
    assert takt.returncode == 0, message
    assert json.loads(output)["run"]["recoveries"] == 2
    assert plc.started == list(range(1, 10))
    assert {call["sequence"] for call in device.calls if call["kind"] == 2} == set(plc.started)
    assert run(model, "--replay", "r.jsonl").trace == (bench.folder / "live.csv").read_text()


@pytest.mark.parametrize("link", ["modbus", "mqtt"])
def test_the_emulator_plays_the_example(bench, takt, binary, root, link):
    if link == "modbus":
        changes = ["--set", f"equipment.mill-2.modbus=127.0.0.1:{rig.free_port()}"]
    else:
        changes = ["--set", f"equipment.mill.mqtt=127.0.0.1:{bench.broker().port}"]
    model = [root / f"configs/equipment/{link}.yaml", *changes]
    command = [binary, "run", *model, "--live", "--realtime", 6000, "--json", "-"]
    done = takt("emulate", *model, "--fail-every", 1, "--repair", "10 ms", "--", *command)
    results = json.loads(done.stdout)
    mill = results["run"]["equipment"]["mill-2"]
    assert results["parts"]["finished"] == 10
    assert done.stderr.count("mill-2 starts") == mill["cycles"] == mill["breakdowns"] > 0


def test_one_emulated_server_for_several_machines(takt, write, binary):
    address = f"127.0.0.1:{rig.free_port()}"
    other = {"unit": 9, "word_order": "low_first", "answer_in": "input", "answer_at": 0}
    write("m.yaml", cell(6, mill_1={"modbus": address}, mill_2={"modbus": address, **other}))
    command = [binary, "run", "m.yaml", "--live", "--realtime", 6000]
    log = takt("emulate", "m.yaml", "--", *command).stderr
    assert sorted(re.findall(r"starts part (\d)", log)) == list("123456")
    takt("emulate", "m.yaml", "--", "sh", "-c", "exit 7", status=7)


def test_the_emulator_keeps_to_loopback_and_to_what_it_is_asked(takt, write):
    port = rig.free_port()
    # 0.0.0.0 is this host too, but as a listener's address it is open to the network.
    devices = {"mill_1": {"modbus": f"0.0.0.0:{port}"}, "mill_2": {"modbus": f"127.0.0.1:{port}"}}
    write("m.yaml", cell(**devices))
    assert "--anywhere" in takt("emulate", "m.yaml", "--", "true", status=2).stderr
    only = ["emulate", "m.yaml", "--only", "mill-2", "--only"]
    assert "mill-1" not in takt(*only, "mill-2", "--", "true").stderr
    assert "--only boss: " in takt(*only, "boss", "--", "true", status=2).stderr
