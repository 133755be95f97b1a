"""The command line: help, mistakes, exit codes, progress and Ctrl-C."""

import json
import os
import resource
import signal
from pathlib import Path

import pytest
from running import children_of, on_terminal

ENDLESS = """
    run: {until: 1000000 d}
    actors:
      a:    {type: source, interval: {exponential: 2}, to: det}
      det:  {type: determiner, machines: mill}
      mill: {type: machine, count: 2, process_time: {exponential: 1}}
"""


def test_help_and_version(takt):
    assert takt("--version").stdout.startswith("takt 0.")
    assert "  sweep " in takt("--help").stdout
    assert "--trace FILE" in takt("run", "--help").stdout
    assert takt("help", "sweep").stdout == takt("sweep", "-h").stdout
    assert "Usage" in takt(status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rnu", "did you mean 'run'"),
        ("model.yaml", "takt run model.yaml"),
        ("version", "did you mean '--version'"),
        ("run", "needs MODEL"),
        ("run absent.yaml", "absent.yaml"),
        ("run model.yaml --sead 1", "--seed"),
        ("run model.yaml --seed", "--seed needs N"),
        ("run model.yaml --seed -1", "--seed -1: seed must be a whole number"),
        (f"run model.yaml --set run.seed={2**63}", "2^63 - 1"),
        ("run model.yaml --json --trace t.csv", "--json needs FILE"),
        ("run model.yaml --until 8 h", "'h' is one argument too many"),
        ("run model.yaml --until soon", "--until soon: 'soon' is not"),
        ("check model.yaml --until 5 --warmup 6", "--warmup 6: the warmup"),
        ("check model.yaml --until=", "--until needs a value"),
        ("run model.yaml --processes 0", "'each' or a number"),
        ("run model.yaml --live=yes", "takes no value"),
        ("run model.yaml --set count", "PATH=VALUE"),
        ("run model.yaml --replications 0", "--replications 0: replications must be 1 or more"),
        ("run model.yaml --precision 2", "such as 2%"),
        ("run model.yaml --precision 2% --figure parts.speed", "throughput"),
        ("run model.yaml --replications 2 --realtime 10", "single run"),
        ("run model.yaml --order-results o.csv", "orders: FILE"),
        ("run model.yaml --remote 2", "--processes"),
    ],
)
def test_a_mistake_is_named(takt, write, tmp_path, arguments, message):
    write("model.yaml", ENDLESS)
    done = takt(*arguments.split(), status=2)
    assert message in done.stderr
    assert (done.stdout, [path.name for path in tmp_path.iterdir()]) == ("", ["model.yaml"])


def test_options_override_the_model(run):
    results = run(ENDLESS, "--until", "1min", "--set", "actors.mill.count=3", "--seed", 7).json
    assert (results["time"], results["end"], results["run"]["seed"]) == (60, "until", 7)
    assert "mill-3" in results["actors"]


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_forgotten_receiver_gets_a_notice(takt, write, command):
    arguments = [command, write("model.yaml", ENDLESS), "--until", 10]
    assert takt(*arguments).stderr == ""
    done = takt(*arguments, "--set", "actors.a.to=null")
    assert "nothing sends parts to the determiner 'det'" in done.stderr


def test_json_on_standard_output_stands_alone(takt, write):
    done = takt("run", write("model.yaml", ENDLESS), "--until", 10, "--json", "-")
    assert json.loads(done.stdout)["time"] == 10
    assert done.stderr == ""


def test_arguments_cannot_command_the_terminal(takt):
    assert "\033" not in takt("run", "\033[2J.yaml", status=2).stderr


@pytest.mark.parametrize("name", ["cell", "cell-polling"])
def test_the_shipped_cell_is_a_cluster(run, root, name):
    model = root / "configs" / f"{name}.yaml"
    cluster, alone = run(model), run(model, "--processes", 1)
    assert (cluster.json["run"]["processes"], alone.json["run"]["processes"]) == (5, 1)
    assert (cluster.portable_json(), cluster.trace) == (alone.portable_json(), alone.trace)


@pytest.mark.parametrize(
    "options", [[], ["--processes", "each"], ["--replications", 3, "--trace", "/dev/null"]]
)
def test_ctrl_c_gives_partial_results(binary, write, tmp_path, options):
    command = [binary, "run", write("model.yaml", ENDLESS), "--json", "out.json", *options]
    with on_terminal(command, tmp_path) as (process, wait_for):
        wait_for("simulated, about")
        workers = children_of(process.pid)
        os.killpg(process.pid, signal.SIGINT)
        summary = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert "partial" in summary
    results = json.loads((tmp_path / "out.json").read_text())
    parts = results["parts"]
    assert (results["end"], results["partial"]) == ("interrupted", True)
    assert parts["created"] == parts["finished"] + parts["dropped"] + parts["in_system"] > 0
    assert not [pid for pid in workers if Path(f"/proc/{pid}").exists()]


@pytest.mark.parametrize("options", [[], ["--replications", 4]])
@pytest.mark.parametrize(
    ("change", "message"),
    [("actors.a.interval=0.01", "parts"), ("actors.mill.count=1000000", "MB of memory")],
)
def test_a_model_stops_before_memory_runs_out(run, sanitized, options, change, message):
    if sanitized:
        pytest.skip("AddressSanitizer cannot start under a cap on memory")
    done = run(
        ENDLESS,
        *["--set", change, "--set", "actors.a.attributes={x: 1, y: 2}", *options],
        trace=False,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20)),
    )
    assert message in done.stderr
    assert done.json is None
