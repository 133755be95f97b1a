"""Disturbs runs at random, and checks that each ends with the bytes of an undisturbed one.

    python3 tests/program/hosts_faults.py build/takt FIRST_SEED RUNS

It moves into namespaces of its own first. A seed fixes the placement, the faults, and the points
in the trace at which they strike.
"""

import collections
import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hosts_lab import MODEL, Job, Relay, isolation, processes_in, results_in
from running import wait_until

TIMEOUT = 0.6


class Scene:
    """One run, with its workers on this host and those that have joined through a relay."""

    def __init__(self, chance, run, joiners, relay):
        self.chance, self.run, self.joiners, self.relay = chance, run, joiners, relay

    def pick(self, choices):
        return self.chance.sample(choices, min(1, len(choices)))

    def worker(self):
        return self.pick([pid for job in [self.run, *self.joiners] for pid in job.workers()])

    def kill(self):
        for pid in self.worker():
            Job.signal(pid, self.chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))

    def freeze(self):
        for pid in self.worker():
            Job.signal(pid, signal.SIGSTOP)

    def kill_all_local(self):
        for pid in self.run.processes().keys() - {self.run.pid}:
            Job.signal(pid, signal.SIGKILL)

    def suspend_all(self):
        self.signal_jobs([self.run, *self.joiners], signal.SIGSTOP)
        time.sleep(2 * TIMEOUT)
        self.signal_jobs([self.run, *self.joiners], signal.SIGCONT)

    def kill_host(self):
        self.signal_jobs(self.pick(self.joiners), signal.SIGKILL)

    def freeze_host(self):
        self.signal_jobs(self.pick(self.joiners), signal.SIGSTOP)

    def cut(self):
        for link in self.pick(list(self.relay.links)):
            self.relay.cut(link)

    def stall(self):
        for link in self.pick(list(self.relay.links)):
            self.relay.stall(link)

    def partition(self):
        subprocess.run(["ip", "link", "set", "lo", "down"], check=True)
        time.sleep(self.chance.uniform(0, 2 * TIMEOUT))
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    @staticmethod
    def signal_jobs(jobs, number):
        for job in jobs:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, number)


LOCAL_FAULTS = ["kill", "kill", "freeze", "freeze", "kill_all_local", "suspend_all"]
NETWORK_FAULTS = ["cut", "cut", "stall", "partition", "kill_host", "freeze_host"]


def disturbed_run(takt, folder, seed, expected, tally):
    chance = random.Random(seed)
    workers = chance.choice([2, 3, 5])
    remote = chance.randint(0, 2)
    command = [takt, "run", "model.yaml", "--processes", workers, "--worker-timeout", TIMEOUT]
    command += ["--trace", "-", "--json", "results.json"]
    command += ["--listen", "127.0.0.1:*", "--remote", remote] if remote else []
    with contextlib.ExitStack() as stack:
        run = stack.enter_context(Job(command, folder))
        with Relay(run.port() if remote else 0) as relay:
            join = [takt, "join", relay.endpoint, "--wait", 2]
            joiners = [stack.enter_context(Job(join, folder)) for _ in range(remote)]
            scene = Scene(chance, run, joiners, relay)
            if chance.random() < 0.2:
                time.sleep(chance.uniform(0, 0.03))
                chance.choice([scene.kill, scene.freeze])()
                tally["at start-up"] += 1
            # The end of the trace is still in buffers when the workers have finished.
            for point in sorted(chance.uniform(0, 0.6) for _ in range(chance.randint(1, 3))):
                run.read(1 + int(point * len(expected[0])))
                time.sleep(chance.uniform(0, 0.02))
                fault = chance.choice(LOCAL_FAULTS + (NETWORK_FAULTS if remote else []))
                getattr(scene, fault)()
                tally[fault] += 1
            assert run.finish() == expected[0], "the trace differs"
        assert results_in(folder / "results.json") == expected[1], "the results differ"
        scene.signal_jobs(joiners, signal.SIGCONT)
        for joiner in joiners:
            wait_until(lambda pid=joiner.pid: not processes_in(pid), "takt join to end")
    tally["recoveries"] += json.loads((folder / "results.json").read_text())["run"]["recoveries"]
    assert not list((folder / "tmp").iterdir()), "files were left behind"
    assert not subprocess.check_output(["ss", "-H", "--listening", "-tx"]), "a socket was left"


def main(takt, first, runs):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    tally = collections.Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.yaml").write_text(MODEL)
        with Job([takt, "run", "model.yaml", "--trace", "-", "--json", "one.json"], folder) as run:
            expected = run.finish(), results_in(folder / "one.json")
        for seed in range(first, first + runs):
            shutil.rmtree(folder / "tmp")
            try:
                disturbed_run(takt, folder, seed, expected, tally)
                tally["passed"] += 1
            except AssertionError as failure:
                print(f"seed {seed}: {failure}", file=sys.stderr, flush=True)
    print(json.dumps(tally, sort_keys=True))
    return tally["passed"] == runs


if __name__ == "__main__":
    if os.getpid() != 1 or not os.environ.get("TAKT_ISOLATED"):
        prefix = isolation() or sys.exit("this user may not make namespaces")
        os.environ["TAKT_ISOLATED"] = "yes"
        os.execvp(prefix[0], [*prefix, sys.executable, *sys.argv])
    sys.exit(not main(Path(sys.argv[1]).resolve(), int(sys.argv[2]), int(sys.argv[3])))
