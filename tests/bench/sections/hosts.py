"""Two workers that have joined over TCP, behind a relay that delays every byte."""

import json
import re
import subprocess
from dataclasses import dataclass

import models
from harness import BENCH, Bench, Json, Table, digits, running_seconds

# Milliseconds added to a round trip.
DELAYS = {"delay-0": 0, "delay-0.1": 0.1, "delay-1": 1, "delay-10": 10}
REPLICATIONS = 8


@dataclass
class Workload:
    model: Json
    replications: int = 1

    def rate(self, results: Json) -> float:
        """Operations in a second, once the workers are there."""
        return self.replications * models.operations(results) / running_seconds(results)

    def arguments(self, bench: Bench) -> list[str]:
        path = bench.write("hosts.yaml", self.model)
        return [str(path), "--replications", str(self.replications)]


def workloads(bench: Bench, delay: float) -> dict[str, Workload]:
    return {
        "one cell, split": Workload(models.cell(16, bench.sized(2000 / (0.6 + delay)))),
        "eight cells, split": Workload(models.plant(8, 500, bench.sized(120_000 / (2 + delay)))),
        "replications": Workload(models.cell(16, bench.sized(1_000_000)), REPLICATIONS),
    }


def over_tcp(bench: Bench, workload: Workload, delay: float) -> float:
    relay = bench.compile(BENCH / "relay.c", "-O2", "-D_GNU_SOURCE")
    keys = ["--keys", str(bench.folder / "keys")]
    command = [str(bench.takt), "run", *workload.arguments(bench), "--json", "-", *keys]
    command += ["--processes", "2", "--listen", "127.0.0.1:*"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as run:
        invitation = run.stderr.readline() if run.stderr else ""
        port = re.search(r":(\d+)$", invitation)
        if port is None:
            raise RuntimeError(f"takt does not listen: {invitation}")
        with subprocess.Popen([relay, port[1], str(round(delay * 500))], stdout=pipe) as network:
            try:
                endpoint = f"127.0.0.1:{int(network.stdout.readline() if network.stdout else 0)}"
                bench.command(bench.takt, "join", endpoint, "--workers", 2, *keys)
                return workload.rate(json.loads(run.communicate()[0]))
            finally:
                network.kill()
                run.kill()


def turn(bench: Bench, delay: float | None) -> dict[str, float]:
    """With no delay at all, the work stays on one core of this host."""
    rates = {}
    for name, workload in workloads(bench, delay or 0).items():
        if delay is None:
            results = bench.run(bench.write("hosts.yaml", workload.model))
            rates[name] = Workload(workload.model).rate(results)
        else:
            rates[name] = over_tcp(bench, workload, delay)
    return rates


def measure(bench: Bench) -> list[Table]:
    table = Table("hosts", ["added to a round trip", *workloads(bench, 0)])
    delays = {f"{DELAYS[name]} ms": DELAYS[name] for name in bench.wanted(DELAYS)}
    for label, delay in ({"(one process)": None} | delays).items():
        table.add(label, *map(digits, bench.medians(turn, bench, delay).values()))
    return [table]
