"""What a model file means, however it is written."""

import json
import random
import unicodedata

import pytest

HOUR = 3600
DAY = 24 * HOUR

LINE = """\
actors:
  a: {type: source, at: [0, 0], to: m}
  m: {type: machine, process_time: 90}
"""


def finishes(result):
    return [time for time, _ in result.events("finish")]


@pytest.mark.parametrize(
    "time", ["1.5 min", "1.5min", "1 min 30 s", "0:01:30", "9e1", '"90"', "1.5\u00a0Minutes"]
)
def test_ways_to_write_a_duration(run, time):
    assert finishes(run(LINE.replace("90", time))) == [90, 180]


@pytest.mark.parametrize(
    "content",
    [
        LINE.encode("utf-8-sig"),
        LINE.encode("utf-16"),
        LINE.replace("\n", "\r\n").encode(),
        LINE.replace("\n", "\r").encode(),
        f"%YAML 1.1\n---\n{LINE}...\n---\n".encode(),
        f"run:\n{LINE}".replace("machine", "Machine").encode(),
    ],
)
def test_ways_to_save_a_model(run, content):
    assert finishes(run(content)) == [90, 180]


def test_the_order_of_keys_never_matters(run):
    work = {"by": "kind", "values": {"1": {"exponential": "3 s"}, "b": {"gamma": ["2 s", "1 s"]}}}
    attributes = {"kind": {"choice": [1, "b"]}, "priority": {"uniform": [0, 1]}}
    model = {
        "run": {"until": 200, "seed": 5},
        "actors": {
            "a": {"type": "source", "interval": 1, "attributes": attributes, "to": "det"},
            "det": {"type": "determiner", "machines": "m", "rule": "priority"},
            "m": {"type": "machine", "count": 2, "process_time": work},
        },
    }

    def shuffled(node, order):
        if not isinstance(node, dict):
            return node
        return {key: shuffled(node[key], order) for key in order.sample(list(node), len(node))}

    first = run(model)
    assert first.json["parts"]["finished"] > 100
    for seed in range(3):
        assert run(shuffled(model, random.Random(seed))).trace == first.trace


def test_members_and_single_actors_share_one_name_order(run):
    result = run("""
        actors:
          a: {type: source, at: [0, 0, 0], to: det}
          det: {type: determiner, machines: [m-2b, m], pick: first}
          m: {type: machine, count: 10, process_time: 1}
          m-2b: {type: machine, process_time: 1}
    """)
    names = [name for name in result.json["actors"] if name.startswith("m")]
    assert names == ["m-1", "m-2", "m-2b", *(f"m-{n}" for n in range(3, 11))]
    assert [result.json["actors"][name]["entered"] for name in names[:4]] == [1, 1, 1, 0]


def test_a_name_is_the_same_however_its_accents_are_stored(run):
    model = LINE.replace("to: m", "to: Fräse").replace(
        "  m:", f"  {unicodedata.normalize('NFD', 'Fräse')}:"
    )
    assert run(model).json["actors"]["Fräse"]["left"] == 2


SHARED = """
    x-slow: &slow {type: machine, process_time: &time {sequence: [10]}}
    x-fast: &fast {type: machine, process_time: 1}
    actors:
      a: {type: source, at: [0], to: m1}
      m1: {<<: [*slow, *fast], to: m.2}
      m.2: {<<: *fast, process_time: *time, to: m3}
      m3: *slow
"""


@pytest.mark.parametrize(
    ("overrides", "end"),
    [
        ([], 30),
        (["actors.m.2.process_time.sequence.1=1 min"], 80),
        (["actors.m3.process_time=2", "actors.m3.process_time=3"], 23),
        (["actors.m1.to=null"], 10),
        (["actors.m4={type: delay, time: 5}", "actors.m3.to=m4"], 35),
    ],
)
def test_an_override_changes_one_place_of_merged_and_shared_keys(run, overrides, end):
    arguments = [word for override in overrides for word in ("--set", override)]
    assert finishes(run(SHARED, *arguments)) == [end]


def test_labels_stay_text_and_durations_become_seconds(run):
    labels = ["007", "3D", "'1.50'", "1.50", "x", "'5'", "5"]
    result = run(f"""
        run: {{group_by: kind}}
        actors:
          a: {{type: source, interval: 1, limit: 7,
               attributes: {{kind: {{sequence: [{", ".join(labels)}]}}}}}}
          b: {{type: source, at: 0, attributes: {{kind: 2 min}}}}
    """)
    counts = {label: group["created"] for label, group in result.json["groups"].items()}
    assert counts == {"007": 1, "3D": 1, "1.50": 1, "1.5": 1, "x": 1, "5": 2, "120": 1}


@pytest.mark.parametrize(
    ("start", "shifts", "end"),
    [
        # 2027-03-05 is a Friday. The work takes 10 hours.
        ("2027-03-05 10:00", "{days: mon-fri, working: [[06:00, 14:00]]}", 3 * DAY + 2 * HOUR),
        ("2027-03-05 10:00", "{working: [06:00-14:00]}", DAY + 2 * HOUR),
        ("2027-03-05 10:00", "{working: [[Fri 12:00, Sat 2:00 am]]}", 12 * HOUR),
        ("2027-03-05 10:00", "{working: {mon-fri: 6:00-14:00, sat: [6:00, 12:00]}}", 26 * HOUR),
        ("2027-03-05 23:00", "{days: [mon, fri], working: 22:00-06:00}", 3 * DAY + 2 * HOUR),
        ("2027-03-07 12:00", "{days: sat-sun, working: 22:00-06:00}", 6 * DAY + 12 * HOUR),
        ("2027-03-05 10:00", "{working: [[00:00, 24:00]]}", 10 * HOUR),
        ("2027-03-05", "{period: 1 d, working: [[6 h, 14:00]]}", DAY + 8 * HOUR),
        (None, "{days: tue, working: [06:00 to 11:00, 12:00 to 20:00]}", DAY + 17 * HOUR),
    ],
)
def test_shifts_by_weekday_and_clock(run, start, shifts, end):
    model = LINE.replace("[0, 0]", "0").replace("90", f"10 h, shifts: {shifts}")
    assert finishes(run(model, *(["--set", f"run.start={start}"] if start else []))) == [end]


def test_dates_count_from_the_start(run):
    result = run("""
        run: {start: 2027-03-01 06:00, until: 2027-03-03}
        actors:
          a: {type: source, at: [2027-03-02 07:30, 1 h], attributes: {due: 2027-03-02}}
    """)
    assert finishes(result) == [HOUR, 25.5 * HOUR]
    assert result.json["time"] == 42 * HOUR
    assert result.json["parts"]["due"]["tardiness"]["max"] == 7.5 * HOUR


def test_a_rate_by_the_clock_follows_the_start(run):
    result = run("""
        run: {start: 2027-03-01 09:00, until: 1 d}
        actors:
          a: {type: source, rate: {per: h, table: [[08:00, 200], [10:00, 0]]}}
    """)
    assert {int(time // HOUR) for time in finishes(result)} == {0, 23}


def test_steps_with_alternatives(run):
    result = run("""
        actors:
          a:
            type: source
            at: 0
            route:
              - saw
              - [{machine: old, time: 9}, {machine: new, time: {sequence: [4]}}]
              - {machine: [old, saw], time: 1}
            to: det
          det: {type: determiner, machines: [saw, old, new], pick: fastest}
          saw: {type: machine, process_time: 2}
          old: {type: machine}
          new: {type: machine}
    """)
    assert finishes(result) == [7]


def test_files_are_found_from_the_model(run, write):
    write("shop/data/times.csv", "time\n3\n")
    model = write("shop/m.yaml", LINE.replace("90", "{samples: data/times.csv}"))
    assert finishes(run(model)) == [3, 6]


def test_a_model_from_a_pipe(takt):
    done = takt("run", "/dev/stdin", "--json", "-", input=LINE)
    assert json.loads(done.stdout)["time"] == 180


def test_init_writes_a_model_that_runs_and_replaces_nothing(takt, run, tmp_path):
    takt("init")
    path = tmp_path / "model.yaml"
    assert run(path).json["parts"]["finished"] > 500
    assert takt("init", "-").stdout == path.read_text()

    text = path.read_text()
    for key in ("replications", "cluster", "  processes", "failures", "shifts"):
        assert f"# {key}:" in text
        text = text.replace(f"# {key}:", f"{key}:")
    path.write_text(text)
    assert "exists" in takt("init", status=2).stderr
    assert path.read_text() == text
    assert takt("check", "model.yaml").stdout == "model.yaml: no mistakes in 7 actors\n"
