"""The figures of one run, each worked out by hand or from the trace."""

import csv
import math
import re

import pytest

# Parts come at 0, 2, ..., 10 and end at 5, 7, 10, 12, 15 and 17.
CELL = """
    actors:
      a:    {type: source, interval: 2, limit: 6, to: det}
      det:  {type: determiner, machines: mill}
      mill: {type: machine, count: 2, process_time: 5}
"""

SHOP = """
    run: {group_by: family}
    actors:
      jobs: {type: source, orders: orders.csv, to: det}
      det:  {type: determiner, machines: [saw, lathe]}
      saw:   {type: machine}
      lathe: {type: machine}
"""
# A: saw 0-4, lathe 4-7. B: saw 4-6, lathe 7-8. The last: saw 20-21.
ORDERS = """
    order,release,due,step,machine,time,family
    A,0,10,1,saw,4,red
    A,0,10,2,lathe,3,red
    B,1,5.5,1,saw,2,blue
    B,1,5.5,2,lathe,1,blue
    =1+1,20,,1,saw,1,red
"""


def test_the_figures_of_a_cell(everywhere):
    results = everywhere(CELL).json
    assert (results["time"], results["end"]) == (17, "drained")
    assert results["parts"] == {
        **{"created": 6, "finished": 6, "dropped": 0, "in_system": 0, "throughput": 6 / 17},
        "flow_time": {"mean": 6, "p50": 6, "p90": 7, "p95": 7, "p99": 7, "max": 7},
    }
    mill = results["actors"]["mill-1"]
    assert (mill["type"], mill["entered"], mill["left"], mill["mean_stay"]) == ("machine", 3, 3, 5)
    assert (mill["share"]["busy"], mill["share"]["idle"]) == (15 / 17, 2 / 17)
    assert results["bottleneck"]["actor"] == "mill-1"


def test_a_run_lasts_until_its_end(everywhere):
    results = everywhere(CELL, "--until", 100).json
    assert (results["time"], results["end"], results["parts"]["throughput"]) == (100, "until", 0.06)


def test_the_warmup_includes_its_instant(everywhere):
    parts = everywhere(CELL, "--warmup", 10).json["parts"]
    assert (parts["finished"], parts["throughput"]) == (6, 3 / 7)
    assert parts["flow_time"]["mean"] == pytest.approx((6 + 7 + 7) / 3)


def test_a_run_that_drains_within_its_warmup(everywhere):
    done = everywhere(CELL, "--warmup", 100)
    assert (done.json["time"], done.json["parts"]["finished"]) == (17, 6)
    assert done.json["parts"]["flow_time"]["mean"] is None
    assert "within its warm-up" in done.stdout


def test_percentiles_agree_with_the_trace(run):
    changes = ["actors.a.limit=5000", "actors.mill.process_time={exponential: 3}"]
    done = run(CELL, *[f"--set={change}" for change in changes])
    created = {part: time for time, part in done.events("create")}
    times = sorted(time - created[part] for time, part in done.events("finish"))
    for percent in (50, 90, 95, 99):
        exact = times[math.ceil(len(times) * percent / 100) - 1]
        assert done.json["parts"]["flow_time"][f"p{percent}"] == pytest.approx(exact, rel=1 / 128)


def test_the_trace_has_exact_times(run):
    trace = run(CELL, "--set=actors.a.start=100000000.000001", "--set=actors.a.interval=0.1").trace
    assert re.findall(r"^(.*),a,create", trace, re.M)[:2] == [
        "100000000.000001",
        "100000000.100001",
    ]


def test_names_in_the_trace_are_no_formulas(run):
    actors = {
        "-5": {"type": "source", "at": [0], "to": '=T("a",1)'},
        '=T("a",1)': {"type": "sink"},
    }
    (row,) = [row for row in run({"actors": actors}).rows if row["event"] == "enter"]
    assert (row["actor"], row["part"], row["peer"]) == ('\'=T("a",1)', "'-5:1", "'-5")


def test_in_system_counts_products_wherever_they_are(everywhere):
    """Parts come each second and are packed in threes, which take 10 s. Each leaves a copy."""
    model = """
        run: {until: 19, warmup: 5, group_by: kind}
        actors:
          a:     {type: source, interval: 1, attributes: {kind: {sequence: [x, y]}}, to: copy}
          copy:  {type: replicator, to: pack, copies: [shelf]}
          shelf: {type: queue, capacity: 5, to: door}
          door:  {type: gate, to: out}
          pack:  {type: batch, size: 3, to: belt}
          belt:  {type: delay, time: 10, to: out}
          cards: {type: source, token: true, interval: 1, to: rack}
          rack:  {type: delay, time: 100}
          out:   {type: sink}
    """
    results = everywhere(model).json
    # Parts 10 to 18 are on the belt, 19 and 20 wait for a third, and copies 1 to 5 are shelved.
    assert [results["parts"][key] for key in ("finished", "dropped", "in_system")] == [9, 15, 16]
    assert {kind: group["in_system"] for kind, group in results["groups"].items()} == {
        "x": 5 + 3,
        "y": 6 + 2,
    }


def test_in_system_is_poisson_with_unlimited_machines(run):
    model = """
        run: {until: 10, replications: 2000}
        actors:
          a:    {type: source, rate: {period: 100, per: s, table: [[0, 3]]}, to: belt}
          belt: {type: delay, time: {exponential: 8}}
    """
    results = run(model, trace=False).json
    mean = 3 * 8 * (1 - math.exp(-10 / 8))
    error = math.sqrt(mean / 2000)
    assert results["parts"]["in_system"] == pytest.approx(mean, abs=4 * error)
    assert results["intervals"]["parts"]["in_system"] == pytest.approx(1.96 * error, rel=0.07)


def order_rows(run, write, tmp_path, *options):
    write("orders.csv", ORDERS)
    done = run(SHOP, "--order-results", "done.csv", *options)
    with (tmp_path / "done.csv").open() as table:
        return done, list(csv.DictReader(table))


@pytest.mark.parametrize("processes", [1, "each"])
def test_results_by_order_and_by_family(run, write, tmp_path, processes):
    done, rows = order_rows(run, write, tmp_path, "--processes", processes)
    assert [",".join(row.values()) for row in rows] == [
        "A,jobs:1,finished,0,10,0,7,7,7,0,0,-3,0,red",
        "B,jobs:2,finished,1,5.5,4,8,7,3,4,3,2.5,2.5,blue",
        "'=1+1,jobs:3,finished,20,,20,21,1,1,0,0,,,red",
    ]
    assert done.json["parts"]["due"] == {
        "on_time": 0.5,
        "late": 1,
        "tardiness": {"mean": 1.25, "max": 2.5, "total": 2.5},
        "lateness": {"mean": -0.25},
    }
    groups = done.json["groups"]
    assert {name: group["flow_time"]["mean"] for name, group in groups.items()} == {
        "blue": 7,
        "red": 4,
    }
    assert "50.0% (1 late)" in done.stdout


def test_orders_that_are_not_finished(run, write, tmp_path):
    done, rows = order_rows(run, write, tmp_path, "--until", 3)
    assert [row["status"] for row in rows] == ["started", "waiting", "unreleased"]
    assert [group["in_system"] for group in done.json["groups"].values()] == [1, 1]


def test_the_bottleneck_counts_only_time_on_shift(run):
    model = """
        run: {until: 1000}
        actors:
          a:     {type: source, interval: 10, to: saw}
          saw:   {type: machine, process_time: 6, to: store}
          store: {type: queue, to: oven}
          oven:  {type: machine, process_time: 4.5,
                  shifts: {period: 100, working: [[50, 100]]}}
    """
    bottleneck = run(model).json["bottleneck"]
    assert bottleneck["actor"] == "oven"
    assert bottleneck["utilisation"] == pytest.approx(0.9, abs=0.02)


def test_the_summary_says_where_parts_are_held_up(run):
    model = """
        actors:
          a:     {type: source, at: [0, 0, 0], to: mill}
          mill:  {type: machine, process_time: 5 min, to: store}
          store: {type: queue, to: door}
          door:  {type: gate, to: out}
          out:   {type: sink}
    """
    summary = run(model).stdout
    assert "stranded: store holds 3." in summary
    assert "blocked: a for 10 min." in summary


def test_a_deadlock_is_reported_with_its_results(everywhere):
    model = """
        actors:
          a:     {type: source, at: [0, 1], to: left}
          left:  {type: machine, process_time: 2, to: right}
          right: {type: machine, process_time: 3, to: left}
    """
    done = everywhere(model, "--until", 50, status=3)
    assert done.json["end"] == "deadlock"
    assert done.json["deadlock"] == {"time": 5, "actors": ["left", "right"]}
    assert "at 5 s: left, right wait for each other" in done.stderr


def test_large_models_have_short_summaries(run):
    assert re.search(r"mill \(all 5,000\) +6 ", run(CELL, "--set=actors.mill.count=5000").stdout)
    sinks = {f"s{number}": {"type": "sink"} for number in range(100)}
    source = {"type": "source", "at": [0], "to": list(sinks)}
    assert "and 71 with less load" in run({"actors": {"a": source, **sinks}}).stdout
