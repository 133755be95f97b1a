"""Files appear whole or not at all, and never in the place of an input."""

import json
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from running import on_terminal

MODEL = """
    run: {until: 1000}
    actors:
      a:    {type: source, interval: {samples: gaps.csv, column: gap}, to: mill}
      mill: {type: machine, process_time: 0.5}
"""
FOR_EVER = ["--until", "1000000 d"]


@pytest.fixture(autouse=True)
def _inputs(write):
    write("model.yaml", MODEL)
    write("gaps.csv", "gap\n1\n2\n")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "options",
    [
        "--json model.yaml",
        "--trace ./gaps.csv",
        "--json soft",
        "--json hard",
        "--json out --trace sub/../out",
        "--json out --trace to-out",
        "--json - --trace /dev/stdout",
        "--replay old --trace old",
    ],
)
def test_nothing_is_overwritten(takt, write, tmp_path, options):
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft").symlink_to("model.yaml")
    (tmp_path / "to-out").symlink_to("out")
    (tmp_path / "hard").hardlink_to(tmp_path / "gaps.csv")
    write("old", "a recording")
    before = contents(tmp_path)
    done = takt("run", "model.yaml", *options.split(), status=2)
    assert options.split()[-1] in done.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("path", ["absent/out.json", ".", "absent/", "model.yaml/x", "x" * 300])
def test_a_bad_path_fails_before_the_run(takt, path):
    assert "cannot write" in takt("run", "model.yaml", *FOR_EVER, "--json", path, status=2).stderr


@pytest.mark.parametrize("options", [["--json"], [*FOR_EVER, "--trace"]])
def test_a_full_disk_is_an_error(takt, options):
    assert "No space left" in takt("run", "model.yaml", *options, "/dev/full", status=1).stderr


def test_a_full_standard_output_is_an_error(binary, tmp_path):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([binary, "run", "model.yaml"], cwd=tmp_path, stdout=full, check=False)
    assert done.returncode == 1


def test_a_failed_write_leaves_the_old_files(takt, write, tmp_path):
    write("out.json", "old")
    write("out.csv", "old")
    before = contents(tmp_path)
    done = takt(
        *["run", "model.yaml", "--json", "out.json", "--trace", "out.csv"],
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
    )
    assert "out.csv" in done.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("mounts", "status", "message", "left"),
    [
        ("mount -t tmpfs -o size=16k none out", 1, "No space left", ""),
        ("touch out/t.csv; mount --bind other out/t.csv", 2, "busy", "t.csv"),
    ],
)
def test_on_a_file_system_of_its_own(binary, write, tmp_path, mounts, status, message, left):
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], check=False).returncode != 0:
        pytest.skip("no right to make a mount namespace")
    write("other", "")
    script = f'mkdir out; {mounts}; "$0" run model.yaml --quiet --trace out/t.csv'
    command = [*private, "sh", "-c", f"{script}; echo $? $(ls -A out)", binary]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert message in done.stderr
    assert done.stdout.split() == f"{status} {left}".split()


def test_a_kill_leaves_nothing(binary, write, tmp_path):
    write("out.json", "old")
    before = contents(tmp_path)
    command = [binary, "run", "model.yaml", "--realtime", "--json", "out.json", "--trace", "t.csv"]
    with on_terminal(command, tmp_path) as (_, wait_for):
        wait_for("simulated")
    assert contents(tmp_path) == before


def test_ctrl_c_leaves_the_earlier_files(binary, write, tmp_path):
    write("out.json", "earlier").chmod(0o600)
    write("out.partial.json", "earlier too")
    write("trace", "earlier")
    write("empty.html", "")
    before = contents(tmp_path)
    files = ["--json", "out.json", "--trace", "trace", "--report", "empty.html"]
    command = [binary, "run", "model.yaml", "--realtime", *files]
    with on_terminal(command, tmp_path) as (process, wait_for):
        wait_for("simulated")
        process.send_signal(signal.SIGINT)
        wait_for("out.partial-2.json, trace.partial")
        assert process.wait(timeout=60) == 130
    after = contents(tmp_path)
    assert json.loads(after.pop("out.partial-2.json"))["partial"]
    assert after.pop("trace.partial").startswith(b"time,actor")
    assert after["empty.html"].startswith(b"<!DOCTYPE")
    assert after | {"empty.html": b""} == before
    assert stat.S_IMODE((tmp_path / "out.partial-2.json").stat().st_mode) == 0o600


def test_a_fault_leaves_the_earlier_files(takt, tmp_path):
    command = ["run", "model.yaml", "--json", "out.json", "--trace", "out.csv"]
    takt(*command)
    before = contents(tmp_path)
    broken = "actors.mill.process_time={lua: 'error(\"broken\")'}"
    assert "out.partial.csv" in takt(*command, "--set", broken, status=1).stderr
    after = contents(tmp_path)
    assert after.pop("out.partial.csv").startswith(b"time,actor")
    assert after == before


def test_a_link_stays_a_link_and_a_file_keeps_its_rights(takt, write, tmp_path):
    target = write("results/out.json", "old")
    target.chmod(0o600)
    (tmp_path / "link").symlink_to("results/out.json")
    (tmp_path / "dangling").symlink_to("results/trace.csv")
    takt("run", "model.yaml", "--json", "link", "--trace", "dangling")
    assert (tmp_path / "link").is_symlink()
    assert json.loads(target.read_text())["time"] == 1000
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert sorted(contents(target.parent)) == ["out.json", "trace.csv"]


def test_pipes_and_redirections(binary, tmp_path):
    script = """
        mkfifo pipe; cat pipe > piped.csv &
        echo first > log
        "$0" run model.yaml --trace pipe --json /dev/stdout >> log; wait
        "$0" run model.yaml --trace >(cat > substituted.csv) --json /dev/null > summary; wait $!
        "$0" run model.yaml --until "1000000 d" --trace - | head -1 > head.csv
    """
    subprocess.run(["bash", "-ec", script, binary], cwd=tmp_path, check=True, timeout=60)
    files = contents(tmp_path)
    first, results = files["log"].split(b"\n", 1)
    assert (first, json.loads(results)["time"]) == (b"first", 1000)
    assert files["piped.csv"] == files["substituted.csv"]
    assert files["piped.csv"].startswith(files["head.csv"])
    assert files["head.csv"] == b"time,actor,event,part,peer\n"
    assert b"Throughput" in files["summary"]


def test_a_fault_leaves_its_trace_and_no_json(everywhere):
    model = """
        actors:
          a:    {type: source, at: [1], attributes: {work: 1}, to: mill}
          b:    {type: source, at: [5], to: mill}
          mill: {type: machine, process_time: {attribute: work}}
    """
    done = everywhere(model, status=1)
    assert done.json is None
    assert done.events("finish") == [(2, "a:1")]
