"""takt sweep: its grid, its ranking and files, and carrying on after an interruption."""

import csv
import io
import json
import signal

import pytest
from running import on_terminal, wait_until

CELL = """
    run: {until: 500}
    actors:
      a:    {type: source, interval: {exponential: 2}, to: det}
      det:  {type: determiner, machines: mill}
      mill: {type: machine, count: 2, process_time: {exponential: 3}}
"""
FLOW = "parts.flow_time.mean"


@pytest.fixture(autouse=True)
def cache(write, tmp_path, monkeypatch):
    write("cell.yaml", CELL)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/takt/sweeps"


@pytest.fixture
def sweep(takt):
    def call(*options, **keywords):
        done = takt("sweep", "cell.yaml", "--csv", "-", *options, **keywords)
        return list(csv.DictReader(io.StringIO(done.stdout)))

    return call


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("3..1", ["3", "2", "1"]),
        ("1, 4..8:2", ["1", "4", "6", "8"]),
        ("0.1..0.3:0.1", ["0.1", "0.2", "0.3"]),
        ("1..2 min", ["1 min", "2 min"]),
        ("30s..1.5min:30s", ["30 s", "60 s", "90 s"]),
        ("{uniform: [1, 2]},2", ["{uniform: [1, 2]}", "2"]),
    ],
)
def test_values(sweep, values, expected):
    path = "actors.mill.process_time"
    assert [row[path] for row in sweep("--vary", f"{path}={values}")] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "something to vary"),
        ("--vary count", "PATH=VALUES"),
        ("--vary run.seed=1,,2", "missing"),
        ("--vary run.until=0.5..0.9", "needs a step"),
        ("--vary run.until=1s..2min:5", "unit"),
        ("--vary run.seed=1..9:0", "at most"),
        ("--vary run.until=1.00000000000001..1.00000000000003:1e-14", "13 digits"),
        ("--vary run.seed=10000000000001..10000000000003", "13 digits"),
        ("--vary run.seed=1..1000 --vary run.until=1..1000", "1000000 points"),
        ("--vary run.seed=1 --vary run.seed=2", "twice"),
        ("--vary actors.det.rule=fifo,sppt", "--vary actors.det.rule=sppt"),
        ("--vary run.seed=1,2 --rank actors.mill.share.bsy", "share.busy"),
        ("--vary run.seed=1,2 --rank throughput", "write parts.throughput"),
        ("--vary run.seed=1,2 --csv cell.yaml", "overwrite"),
    ],
)
def test_a_mistake_stops_it_before_any_run(takt, options, message):
    assert message in takt("sweep", "cell.yaml", *options.split(), status=2).stderr


def test_each_point_is_what_run_gives(sweep, run, cache):
    grid = ["--vary", "actors.mill.count=2..3", "--vary", "actors.det.rule=fifo,lifo"]
    rows = sweep(*grid, "--replications", 5, "--figure", "actors.mill.share.busy")
    assert len(rows) == 4
    for row in rows:
        changes = [f"--set={path}={row[path]}" for path in list(row)[:2]]
        results = run(CELL, *changes, "--replications", 5, trace=False).json
        assert float(row[FLOW]) == results["parts"]["flow_time"]["mean"]
        assert (
            float(row[f"{FLOW}.half_width"]) == results["intervals"]["parts"]["flow_time"]["mean"]
        )
        shares = [
            actor["share"]["busy"] for actor in results["actors"].values() if "share" in actor
        ]
        assert float(row["actors.mill.share.busy"]) == pytest.approx(sum(shares) / len(shares))
    assert not list(cache.iterdir())


def test_differences_are_paired_on_common_random_numbers(sweep, takt):
    # A delay at the end adds just its time to each part, whatever the draws.
    options = ["--set", "actors.out={type: delay, time: 1}", "--set", "actors.det.to=out"]
    options += ["--set", "actors.a.limit=100", "--until", 10000, "--replications", 6]
    options += ["--vary", "actors.out.time=3,1,2"]
    rows = sweep(*options)
    assert [row["rank"] for row in rows] == ["3", "1", "2"]
    assert [float(row["difference"]) for row in rows] == pytest.approx([2, 0, 1])
    assert (
        float(rows[0]["difference.half_width"]) < 1e-9 < 0.1 < float(rows[0][f"{FLOW}.half_width"])
    )
    assert [row["rank"] for row in sweep(*options, "--rank", f"max:{FLOW}")] == ["1", "3", "2"]
    assert "ranked by the lowest" in takt("sweep", "cell.yaml", *options).stdout


def test_throughput_ranks_from_the_highest(sweep):
    rows = sweep("--vary", "actors.a.interval=8,4", "--rank", "parts.throughput")
    assert [row["rank"] for row in rows] == ["2", "1"]


def test_a_figure_without_a_value_ranks_nothing(takt):
    done = takt("sweep", "cell.yaml", "--vary", "run.seed=1,2", "--rank", "parts.due.on_time")
    assert "No point has a value" in done.stdout


def test_users_text_is_no_formula(sweep):
    rows = sweep("--vary", """actors.a.attributes.tag==A1,-5,'@a,"b"'""")
    assert [row["actors.a.attributes.tag"] for row in rows] == ["'=A1", "-5", """'@a,"b"'"""]


def test_an_overloaded_point_cannot_win_by_its_few_quick_parts(sweep):
    # Under lifo the parts that would spoil the mean never finish.
    options = ["--until", 3000, "--set", "actors.det.rule=lifo", "--set", "actors.mill.count=1"]
    rows = sweep(*options, "--vary", "actors.a.interval=0.1,6")
    assert float(rows[0][FLOW]) < float(rows[1][FLOW])
    assert [(row["overloaded"], row["rank"]) for row in rows] == [("true", "2"), ("false", "1")]


@pytest.mark.parametrize("how", ["--replications=7", "--precision=20%", "--warmup=auto"])
def test_threads_and_workers_give_the_same_bytes(sweep, how):
    options = ["--vary", "actors.mill.count=2..4", how]
    alone = sweep(*options, "--threads", 1)
    assert sweep(*options, "--threads", 5) == sweep(*options, "--processes", 2) == alone


def test_a_failed_point_does_not_lose_the_rest(takt):
    times = "actors.mill.process_time=1,{lua: 'error(\"broken\")'},2"
    done = takt("sweep", "cell.yaml", "--vary", times, "--json", "-", status=1)
    points = json.loads(done.stdout)["points"]
    assert [(p["end"], p["rank"]) for p in points] == [("until", 1), ("failed", None), ("until", 2)]
    assert "broken" in points[1]["error"]
    assert "1 of 3 points" in done.stderr


def test_a_failed_sweep_keeps_the_earlier_files(takt, write, tmp_path):
    write("out.csv", "earlier")
    times = "actors.mill.process_time=1,{lua: 'error(\"broken\")'}"
    files = ["--csv", "out.csv", "--json", "out.partial.csv"]
    done = takt("sweep", "cell.yaml", "--vary", times, *files, status=1)
    assert "in out.partial-2.csv\n" in done.stderr
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert ",failed," in (tmp_path / "out.partial-2.csv").read_text()
    assert len(json.loads((tmp_path / "out.partial.csv").read_text())["points"]) == 2


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_carries_on(binary, takt, write, tmp_path, cache, ending):
    # The last point takes long enough to be interrupted.
    command = ["sweep", "cell.yaml", "--vary", "run.until=100,200,3000000", "--threads", 1]
    command += ["--csv", "out.csv"]
    with on_terminal([binary, *command], tmp_path) as (process, _):
        wait_until(lambda: [f for f in cache.glob("*") if len(f.read_text().split()) == 4])
        process.send_signal(ending)
        process.wait(timeout=60)
    assert not (tmp_path / "out.csv").exists()
    journal = next(cache.iterdir())
    journal.write_text(journal.read_text() + "\ntorn li")

    write("cell.yaml", CELL + "    # changed\n")
    assert "carrying on" not in takt(*command).stderr
    undisturbed = (tmp_path / "out.csv").read_text()
    write("cell.yaml", CELL)
    assert "2 of 3 points were finished before" in takt(*command).stderr
    assert (tmp_path / "out.csv").read_text() == undisturbed
    assert not list(cache.iterdir())
