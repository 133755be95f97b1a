"""A real Slurm of two nodes, in namespaces of its own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hosts_lab import ISOLATED, MODEL, Job, isolation, results_in

SWEEP = "sweep model.yaml --vary actors.mill.count=3,4 --replications 4"

# While the run waits for its trace to be read, this notes where the workers are, and kills one.
MEDDLE = """
dd bs=1 count=1000 status=none
for pid in $(pgrep -f 'takt join'); do
    tr '\\0' '\\n' </proc/$pid/environ | grep ^SLURMD_NODENAME= >>nodes.txt || true
done
pgrep -af 'takt join' >commands.txt
kill -KILL "$(pgrep --newest -f '^[^ ]*takt join')"
cat
"""

SESSION = f"""
set -euo pipefail
salloc -Q -N2 -n4 "$TAKT" run model.yaml --processes each --json run.json --trace - 2>run.log |
    bash meddle.sh >run.csv
sbatch -Q -N2 -n4 -o sweep.log --wrap '"$TAKT" {SWEEP} --json sweep.json; echo $? >sweep.status'
until [ -s sweep.status ]; do sleep 0.1; done
pgrep -a '^(takt|srun)' >left.txt || true
grep -ho 'launch task StepId=[0-9.]*' slurm/node?.log >steps.txt
"""


@pytest.fixture
def model(write):
    return write("model.yaml", MODEL)


def test_a_run_and_a_sweep_spread_over_two_nodes(binary, takt, write, model, tmp_path):
    optional = not os.environ.get("CI")
    if optional and not all(map(shutil.which, ["slurmd", "slurmctld", "munged"])):
        pytest.skip("Slurm is not installed")
    if optional and (os.geteuid() != 0 or isolation() != ISOLATED):
        pytest.skip("a Slurm of its own needs root, and the right to make namespaces")
    write("meddle.sh", MEDDLE)
    cluster = Path(__file__).with_name("slurm_cluster.sh")
    command = [*ISOLATED, "bash", cluster, "bash", "-c", SESSION]
    with Job(command, tmp_path, TAKT=str(binary)) as session:
        session.finish()

    def text(name):
        return (tmp_path / name).read_text()

    takt("run", model, "--json", "one.json", "--trace", "one.csv")
    assert text("run.csv") == text("one.csv")
    assert results_in(tmp_path / "run.json") == results_in(tmp_path / "one.json")
    assert "signal 9" in text("run.log")
    assert set(text("nodes.txt").split()) == {"SLURMD_NODENAME=node1", "SLURMD_NODENAME=node2"}
    assert "--keys=-" in text("commands.txt")

    assert text("sweep.status") == "0\n", text("sweep.log")
    takt(*SWEEP.split(), "--json", "one.json")
    assert results_in(tmp_path / "sweep.json") == results_in(tmp_path / "one.json")
    assert text("steps.txt").count("StepId=2.0") == 2
    assert text("left.txt") == ""
    assert not (tmp_path / "config").exists(), "the keys of an allocation stay in memory"


def test_an_srun_that_fails_is_reported_and_local_avoids_it(takt, write, model, tmp_path):
    write("bin/srun", "#!/bin/sh\nexit 9\n").chmod(0o755)
    if not (namespaces := isolation()):
        pytest.skip("this user may not make network namespaces")
    allocation = {"SLURM_JOB_ID": "5", "SLURM_JOB_CPUS_PER_NODE": "4(x2),2"}
    environment = os.environ | allocation | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    arguments = "run", model, "--processes", "2", "--until", "1 h"
    command = [*namespaces, takt(*arguments, "--local", env=environment).args[0], *arguments]
    failed = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert failed.returncode == 1
    assert "srun exited with status 9" in failed.stderr
    assert "--local" in failed.stderr
