"""Workers on this host: what they leave behind, and what they need."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hosts_lab import MODEL, Job, isolation
from running import wait_until


@pytest.fixture
def start(binary, write, tmp_path):
    write("model.yaml", MODEL)
    command = [binary, "run", "model.yaml", "--processes", "each"]
    return lambda *more, **environment: Job([*command, *more], tmp_path, **environment)


def sockets_of(pid):
    links = (str(path.readlink()) for path in Path(f"/proc/{pid}/fd").iterdir())
    return {link[len("socket:[") : -1] for link in links if link.startswith("socket:[")}


@pytest.mark.parametrize("frozen", [False, True])
def test_workers_end_with_a_killed_launcher(start, tmp_path, frozen):
    with start("--trace", "-", "--until", "1000 d") as run:
        run.read(1000)
        assert len(run.workers()) == 5
        if frozen:
            os.killpg(run.pid, signal.SIGSTOP)
        run.process.kill()
        wait_until(lambda: not run.processes(), "the workers to end")
    assert not list((tmp_path / "tmp").iterdir())


def test_a_launcher_killed_while_it_forks_leaves_no_file(start, tmp_path):
    with start("--set", "actors.mill.count=300") as run:
        wait_until(run.workers, "the first worker")
        os.kill(run.pid, signal.SIGSTOP)
        modes = [folder.stat().st_mode & 0o777 for folder in (tmp_path / "tmp").iterdir()]
        assert set(modes) <= {0o700}
        run.process.kill()
        wait_until(lambda: not run.processes(), "the workers to end")
    assert not list((tmp_path / "tmp").iterdir())


def test_nothing_can_be_connected_to_by_default(start):
    with start("--trace", "-", "--until", "1000 d") as run:
        run.read(1000)
        own = sockets_of(run.pid)
        tcp = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        assert not [fields for fields in tcp if fields[9] in own]
        unix = [line.split() for line in Path("/proc/net/unix").read_text().splitlines()]
        paths = {fields[7] for fields in unix if fields[6] in own and len(fields) > 7}
        assert len(paths) == 1
        assert not any(path.startswith("@") or Path(path).exists() for path in paths)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_whole_job_gives_the_results_so_far(start, tmp_path, number):
    with start("--trace", "-", "--until", "1000 d", "--json", "results.json") as run:
        run.read(1000)
        os.killpg(run.pid, number)
        run.finish(status=None)
    assert json.loads((tmp_path / "results.json").read_text())["partial"]


def test_a_suspended_job_loses_no_worker(start, tmp_path):
    with start("--trace", "-", "--json", "results.json", "--worker-timeout", "0.5") as run:
        run.read(1000)
        os.killpg(run.pid, signal.SIGSTOP)
        time.sleep(1.2)
        os.killpg(run.pid, signal.SIGCONT)
        run.finish()
    assert json.loads((tmp_path / "results.json").read_text())["run"]["recoveries"] == 0


@pytest.mark.parametrize("name", ["x" * 120, "missing/folder"])
def test_a_temporary_folder_that_cannot_hold_a_socket_is_passed_over(start, tmp_path, name):
    (tmp_path / ("x" * 120)).mkdir()
    with start("--until", "1 h", TMPDIR=str(tmp_path / name)) as run:
        assert b"mill-3" in run.finish()


def limit_files(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_the_limit_on_descriptors_is_raised_or_named(run):
    many = "--processes", "each", "--set", "actors.mill.count=80", "--until", "1 h"
    assert run(MODEL, *many, preexec_fn=limit_files(40, 400)).json["run"]["processes"] == 83
    refused = run(MODEL, *many, preexec_fn=limit_files(40, 60), status=1)
    assert "open files" in refused.stderr
    assert "--processes N" in refused.stderr


def test_more_processes_than_the_limit_are_refused(run):
    refused = run(MODEL, "--processes", "each", "--set", "actors.mill.count=30000", status=2)
    assert "20000" in refused.stderr.replace(",", "")
    assert "--processes" in refused.stderr


def test_random_faults_change_no_byte(binary):
    if not isolation():
        pytest.skip("this user may not make network namespaces")
    script = Path(__file__).with_name("hosts_faults.py")
    done = subprocess.run([sys.executable, script, binary, "1", "4"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout)["recoveries"] > 0
