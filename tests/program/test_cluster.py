"""A model as a cluster: the same bytes in every placement, few messages, and recovery."""

import pytest
from running import on_terminal


def cell(machines, until, **determiner):
    """At a load of 0.9."""
    return {
        "run": {"until": until},
        "actors": {
            "feed": {"type": "source", "interval": {"exponential": 10 / machines}, "to": "cell"},
            "cell": {"type": "determiner", "machines": "mill", **determiner},
            "mill": {"type": "machine", "count": machines, "process_time": {"exponential": 9}},
        },
    }


PLANT = """
    run: {until: 20 min, warmup: 5 min, group_by: größe}
    actors:
      feed:
        type: source
        interval: {exponential: 4}
        attributes: {größe: {choice: [groß, "a, b", 7]}, due: {uniform: [100, 900]}}
        to: rough
      rough: {type: determiner, machines: mill, rule: edd, to: belt}
      mill: {type: machine, count: 3, process_time: {exponential: 8}}
      belt: {type: delay, time: 30, to: fine}
      fine: {type: determiner, machines: lathe, to: check}
      lathe: {type: machine, count: 2, process_time: {choice: [0, 5, 10]}}
      check: {type: output_switch, select: {weights: [9, 1]}, to: [out, back]}
      back: {type: delay, time: 0, to: rough}
      out: {type: sink}
"""


def test_a_plant_with_a_rework_loop(everywhere):
    found = everywhere(PLANT, placements=(1, 2, 3, 7, "each")).json
    assert set(found["groups"]) == {"groß", "a, b", "7"}
    assert found["actors"]["back"]["entered"] > 0


def test_a_run_ends_with_its_last_part_although_shifts_go_on(everywhere):
    found = everywhere("""
        actors:
          feed: {type: source, at: [0, 3000 d], to: cell}
          cell: {type: determiner, machines: mill}
          mill: {type: machine, process_time: 2 h}
          idle: {type: machine, process_time: 1, shifts: {period: 900 d, working: [[0, 1 d]]}}
          once: {type: source, at: [2 d], to: idle}
    """).json
    assert (found["end"], found["time"]) == ("drained", 3000 * 86400 + 7200)
    assert found["parts"]["finished"] == 3


def test_the_earliest_fault_ends_the_trace(everywhere, run):
    model = """
        run: {until: 100}
        actors:
          a: {type: source, interval: 1, to: late}
          late: {type: delay, time: {lua: "now < 9 and 1 or error('late')"}}
          b: {type: source, interval: 1, to: soon}
          soon: {type: delay, time: {lua: "now < 5 and 1 or error('soon')"}}
    """
    assert everywhere(model, status=1).rows[-1]["time"] == 5
    assert "soon, at 5 s" in run(model, "--processes", "each", status=1).stderr


def test_parts_on_their_way_to_a_worker_do_not_count_against_max_parts(everywhere):
    found = everywhere("""
        run: {until: 5000, max_parts: 3}
        actors:
          feed: {type: source, interval: 1, to: belt}
          belt: {type: delay, time: 2.5, to: out}
          out: {type: sink}
    """)
    assert found.json["actors"]["belt"]["max_content"] == 3


def test_max_parts_stops_every_placement_at_the_same_part(everywhere, run):
    model = """
        run: {until: 5000, max_parts: 100}
        actors:
          a: {type: source, interval: 1, to: long}
          long: {type: delay, time: 1000}
          b: {type: source, interval: 1, to: short}
          short: {type: delay, time: 90}
    """
    assert everywhere(model, status=1).rows[-1]["time"] == 100
    assert "long, at 100 s: it holds over 100" in run(model, "--processes", 2, status=1).stderr


@pytest.mark.parametrize(("until", "status"), [(5000, 0), (5001, 1)])
def test_the_values_of_group_by_are_counted_over_all_workers(everywhere, run, until, status):
    """A part ends every half second, and the 10,001st at 5000.5 s. No two share a value, but for
    those of `twin`, whose machine runs ahead."""
    source = {"type": "source", "interval": 1, "attributes": {"mark": {"lua": "now"}}}
    model = {
        "run": {"until": until, "group_by": "mark"},
        "actors": {
            "early": source | {"start": 0.5},
            "late": source | {"start": 1},
            "twin": source | {"start": 1, "limit": 50, "to": "cell"},
            "cell": {"type": "determiner", "machines": "mill"},
            "mill": {"type": "machine", "process_time": 0.75},
        },
    }
    found = everywhere(model, status=status)
    if status == 0:
        assert len(found.json["groups"]) == 10_000
    else:
        assert found.rows[-1]["time"] == 5000
        assert "at 5000.5 s: the attribute" in run(model, "--processes", "each", status=1).stderr


@pytest.mark.parametrize(("until", "status"), [(4999.5, 0), (5000, 1)])
def test_parts_that_remain_count_towards_the_values_of_group_by(everywhere, until, status):
    source = {"type": "source", "interval": 1, "attributes": {"mark": {"lua": "now"}}}
    model = {
        "run": {"until": until, "group_by": "mark"},
        "actors": {
            "early": source | {"to": "store-1"},
            "late": source | {"start": 0.5, "to": "store-2"},
            "store": {"type": "delay", "count": 2, "time": 1e6},
        },
    }
    found = everywhere(model, status=status)
    if status == 0:
        assert len(found.json["groups"]) == 10_000
    else:
        assert "of group_by has over 10000 values" in found.stderr


def test_a_burst_of_parts_crosses_in_one_instant(everywhere):
    model = """
        actors:
          stock: {type: queue, initial: 30000, to: belt}
          belt: {type: delay, time: 1, to: out}
          out: {type: sink}
    """
    assert everywhere(model, trace=False).json["parts"]["finished"] == 30000


@pytest.mark.parametrize(("asked", "processes"), [(2, 3), (5, 6), (50, 7), ("each", 7)])
def test_as_many_workers_as_were_asked_for(run, asked, processes):
    assert run(cell(4, 10), "--processes", asked).json["run"]["processes"] == processes


def test_a_part_takes_little_more_than_one_call_and_reply(run):
    """One pair for its machine. The determiner, the source and the sink share theirs."""
    model = cell(16, 1500, to="out")
    model["actors"]["out"] = {"type": "sink"}
    found = run(model, "--processes", "each", trace=False).json
    assert found["run"]["messages"] < 4 * found["parts"]["finished"]


def test_pins_decide_what_is_apart(run):
    """Half of the 15,000 parts go to mill-1, and each costs a call and a reply if it is apart."""

    def messages(**pins):
        model = cell(2, 75_000) | {"cluster": {"processes": 2, "pins": pins}}
        return run(model, trace=False).json["run"]["messages"]

    assert messages(feed=1, cell=2) < 7500 < messages(feed=1, cell=2, **{"mill-1": 1})


BOMB = """
    #include <stdlib.h>
    #include <takt/actor.h>
    #include <unistd.h>

    static void setup(TaktActor *actor) { takt_add_storage(actor, 9, TAKT_FIFO, NULL); }

    static void entry(TaktActor *actor, int storage, TaktPart part, TaktPlace source) { %s }

    const TaktActions takt_actions = {TAKT_ACTOR_VERSION, .setup = setup, .entry = entry};
"""


@pytest.fixture
def bomb(write, compile_actor):
    """A model whose actor `fuse` runs this statement at 7.5 s."""

    def build(statement):
        compile_actor("bomb", BOMB % statement)
        model = cell(2, 50)
        model["actors"]["match"] = {"type": "source", "at": [7.5], "to": "fuse"}
        model["actors"]["fuse"] = {"type": "custom", "library": "bomb.so"}
        return write("bomb.yaml", model)

    return build


def test_the_same_crash_twice_fails_the_run(run, bomb):
    found = run(bomb("abort();"), "--processes", 2, status=1)
    assert found.stderr.count("while it ran fuse, at 7.5 s") == 2
    assert "twice" in found.stderr
    assert found.json is None


def test_a_single_crash_changes_no_byte(run, bomb):
    model = bomb('if (unlink("armed") == 0) abort();')
    calm = run(model)
    (model.parent / "armed").touch()
    found = run(model, "--processes", "each")
    assert "Recovering" in found.stderr
    assert (found.trace, found.portable_json()) == (calm.trace, calm.portable_json())


def test_a_run_that_stands_says_whom_it_waits_for(binary, bomb, tmp_path):
    model = bomb('while (access("go", F_OK) != 0) usleep(10000);')
    with on_terminal([binary, "run", model, "--processes", "each"], tmp_path) as (job, wait_for):
        wait_for("stands at 7.5 s, and has been waiting for")
        wait_for("(fuse)")
        (tmp_path / "go").touch()
        assert job.wait(60) == 0
