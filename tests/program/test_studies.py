"""Replications, precision, the automatic warm-up, and queues that grow without end."""

import itertools
import json
import math
import os
import signal
import statistics

import pytest
from running import children_of, on_terminal

# At a load of 0.5 a part waits 1 s in the mean.
MM1 = """
    run: {until: 2000, warmup: 100}
    actors:
      a:   {type: source, interval: {exponential: 2}, to: det}
      det: {type: determiner, machines: m}
      m:   {type: machine, process_time: {exponential: 1}}
"""


def numbers(tree, prefix=""):
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from numbers(value, f"{prefix}{key}.")
        elif not isinstance(value, str):
            yield prefix + key


def test_intervals_are_students(run):
    studies = [run(MM1, "--replications", count, trace=False).json for count in range(1, 6)]
    sums = [0] + [n * study["actors"]["det"]["mean_stay"] for n, study in enumerate(studies, 1)]
    waits = [after - before for before, after in itertools.pairwise(sums)]
    intervals = studies[-1]["intervals"]
    expected = 2.776445 * statistics.stdev(waits) / math.sqrt(5)
    assert intervals["actors"]["det"]["mean_stay"] == pytest.approx(expected, rel=1e-6)
    figures = {key: studies[-1][key] for key in ("time", "parts", "actors")}
    assert list(numbers(intervals)) == list(numbers(figures))


def test_any_number_of_threads_and_workers_gives_the_same_bytes(run):
    model = MM1.replace("to: det", "attributes: {kind: {choice: [x, 2]}}, to: det")
    options = ["--until", 300, "--replications", 9, "--set", "run.group_by=kind"]
    places = ["--threads=1", "--threads=5", "--processes=3", "--processes=each"]
    runs = [run(model, *options, place, trace=False) for place in places]
    runs.append(run(model, *options))
    assert all(other.portable_json() == runs[0].portable_json() for other in runs)
    assert [done.json["run"]["processes"] for done in runs] == [1, 1, 4, 4, 1]
    assert runs[-1].trace == run(model, "--until", 300).trace


def test_a_label_that_a_replication_lacks_counts_as_no_parts(run):
    model = """
        run: {group_by: kind, replications: 40}
        actors:
          a: {type: source, at: [0], attributes: {kind: {choice: [x, y, z]}}, to: m}
          m: {type: machine, process_time: 3}
    """
    groups = run(model, trace=False).json["groups"].values()
    assert sum(group["finished"] for group in groups) == pytest.approx(1)
    assert [group["flow_time"]["mean"] for group in groups] == [3, 3, 3]


def test_intervals_cover_the_true_wait_95_times_in_100(takt, write, tmp_path):
    figure = "actors.det.mean_stay"
    done = takt(
        *["sweep", write("mm1.yaml", MM1), "--vary", "run.seed=1..400", "--replications", 10],
        *["--rank", figure, "--json", "-"],
        env={**os.environ, "XDG_CACHE_HOME": str(tmp_path)},
    )
    points = json.loads(done.stdout)["points"]
    covered = sum(abs(p["mean"][figure] - 1) <= p["half_width"][figure] for p in points)
    # Three standard deviations of a binomial count are 13.
    assert 380 - 13 <= covered <= 380 + 13


def test_precision_stops_at_the_first_tight_interval(run):
    def relative(done):
        results = done.json
        wait = results["actors"]["det"]["mean_stay"]
        return results["intervals"]["actors"]["det"]["mean_stay"] / wait

    options = ["--precision", "3%", "--figure", "actors.det.mean_stay"]
    done = run(MM1, *options, trace=False)
    count = done.json["replications"]
    assert relative(done) <= 0.03 < relative(run(MM1, "--replications", count - 1, trace=False))
    assert run(MM1, *options, "--threads", 7, trace=False).portable_json() == done.portable_json()
    capped = run(MM1, *options, "--max-replications", 12, trace=False)
    assert capped.json["replications"] == 12
    assert "not reached" in capped.stderr


def test_the_automatic_warmup_finds_the_end_of_a_backlog(everywhere):
    # 500 parts at the start are worked off at 0.5 a second, so in about 1,000 s.
    model = MM1 + "      rush: {type: source, interval: 0, limit: 500, to: det}\n"
    options = ["--warmup", "auto", "--until", 10000]
    results = everywhere(model, *options, trace=False, placements=(1, 2)).json
    assert 700 <= results["warmup"] <= 1400
    assert results["actors"]["det"]["mean_stay"] == pytest.approx(1, rel=0.3)


def test_the_automatic_warmup_is_the_least_standard_error_of_the_trace(run):
    """This model settles within seconds. By chance the method still cuts some seeds."""
    cuts = []
    for seed in range(1, 13):
        done = run(MM1, "--warmup", "auto", "--seed", seed)
        ends = {part: time for time, part in done.events("finish")}
        areas = [0.0] * 201
        for start, part in done.events("create"):
            end = ends.get(part, 2000)
            for batch in range(int(start / 10), int(end / 10) + 1):
                areas[batch] += min(end, 10 * batch + 10) - max(start, 10 * batch)
        errors = [statistics.pvariance(areas[cut:200]) / (200 - cut) for cut in range(161)]
        cuts.append(min(errors.index(min(errors)), 100))
        assert (done.json["warmup"] or 0) == 10 * cuts[-1]
    assert min(cuts) == 0 < max(cuts)


def test_an_overloaded_queue_is_reported(everywhere, run):
    overload = ["--set", "actors.m.process_time={exponential: 2.6}"]
    done = everywhere(MM1, *overload, "--until", 5000, trace=False, placements=(1, 2))
    assert done.json["growing"] == ["det"]
    assert "det grows without end" in done.stdout
    assert "No steady state" in run(MM1, *overload, "--warmup", "auto", trace=False).stdout
    slightly = ["--set", "actors.a.interval=1", "--set", "actors.m.process_time=1.02"]
    assert run(MM1, *slightly, "--replications", 2, trace=False).json["growing"] == ["det"]


@pytest.mark.parametrize(
    "change",
    [
        "actors.m.process_time={exponential: 1.8}",
        "actors.m.process_time={lognormal: [1.4, 4]}",
        "actors.m.shifts={period: 500, working: [[0, 300]]}",
        "actors.m.failures={between: {exponential: 300}, repair: {exponential: 100}}",
        "actors.far={type: delay, time: 5000}",
    ],
)
def test_a_stable_queue_raises_no_alarm(takt, write, tmp_path, change):
    onward = ["--set", "actors.det.to=far"] if "far" in change else []
    done = takt(
        *["sweep", write("mm1.yaml", MM1), "--vary", "run.seed=1..100", "--until", 4000],
        *["--set", change, *onward, "--json", "-"],
        env={**os.environ, "XDG_CACHE_HOME": str(tmp_path)},
    )
    assert not any(point["overloaded"] for point in json.loads(done.stdout)["points"])


def test_a_fault_names_its_replication(run):
    model = MM1.replace("{exponential: 1}", "{lua: 'error(\"broken\")'}")
    for place in ("--threads=2", "--processes=2", "--report=page.html"):
        done = run(model, "--replications", 4, place, trace=False, status=1)
        assert "replication 1: m, at 0 s" in done.stderr
        assert done.json is None


def test_labels_cannot_pile_up_over_replications(run):
    changes = ["--set=actors.a.attributes.size={uniform: [0, 1]}", "--set=run.group_by=size"]
    done = run(MM1, *changes, "--replications", 1000, trace=False, status=1)
    assert "more than 10000 values" in done.stderr


@pytest.mark.parametrize("processes", [1, 2])
def test_ctrl_c_keeps_the_finished_replications(binary, run, write, tmp_path, processes):
    """With workers, one is also lost on the way, which must change nothing."""
    command = [binary, "run", write("mm1.yaml", MM1), "--replications", 10**6, "--json", "-"]
    with on_terminal([*command, "--processes", processes], tmp_path) as (process, wait_for):
        wait_for("replications, about")
        if processes > 1:
            (keeper,) = children_of(process.pid)
            os.kill(children_of(keeper)[0], signal.SIGKILL)
            wait_for("another takes its work")
            wait_for("replications, about")
            wait_for("replications, about")
        process.send_signal(signal.SIGINT)
        partial = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, partial["end"]) == (130, "interrupted")
    assert partial["run"]["recoveries"] == processes - 1
    whole = run(MM1, "--replications", partial["replications"], trace=False).json
    assert (partial["parts"], partial["intervals"]) == (whole["parts"], whole["intervals"])
