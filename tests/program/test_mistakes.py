"""Each mistake in a model is refused with its place, its cause and what was probably meant."""

import pytest

CELL = """\
run: {until: 10}
actors:
  a: {type: source, interval: 1, to: det}
  det: {type: determiner, machines: mill}
  mill: {type: machine, process_time: 5}
"""


def refusal(takt, write, marked):
    """The message for a model in which ^ marks the place that it must name."""
    before = marked[: marked.index("^")]
    place = f"m.yaml:{before.count(chr(10)) + 1}:{len(before.rpartition(chr(10))[2]) + 1}: "
    write("m.yaml", marked.replace("^", "").encode())
    message = takt("check", "m.yaml", status=2).stderr
    assert message.startswith(place), message
    assert message.count("\n") == 1
    return message


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("^proces_time: 5", "did you mean 'process_time'?"),
        ("^Process_Time: 5", "did you mean 'process_time'?"),
        ("^process_time:5", "space after the colon"),
        ("^process_time: ", "has no value"),
        ("process_time: 5, ^process_time: 6", "given twice"),
        ("process_time: ^2,5", "2.5"),
        ("process_time: ^2,5 min", "2.5 min"),
        ("process_time: {triangular: [^1,5, 3]}", "1.5"),
        ("process_time: ^-5", "negative"),
        ("process_time: ^5 m", "min for minutes"),
        ("process_time: ^5 mn", "did you mean 'min'?"),
        ("process_time: ^1:30", "hours and minutes, or minutes and seconds"),
        ("process_time: ^1:75:00", "00 to 59"),
        ("process_time: ^1 h 30", "not a number or a duration"),
        ("process_time: ^5 100", "not a number or a duration"),
        ("process_time: ^EXPO(3)", "write {exponential: MEAN}"),
        ("process_time: ^.nan", "not a number"),
        ("process_time: ^1.5 us", "rounded to 2 us"),
        ("process_time: ^1e-9", "rounded to 0 us"),
        ("process_time: ^1e999", "10,000 years"),
        ("process_time: ^[4, 6]", "{uniform: [MIN, MAX]}"),
        ("process_time: {^exponental: 5}", "did you mean 'exponential'?"),
        ("process_time: ^{exponential: 1 us}", "round"),
        ("process_time: {exponential: 5, ^uniform: [1, 2]}", "no key 'uniform'"),
        ("process_time: {uniform: ^[1, 2, 3]}", "takes 2, not 3"),
        ("process_time: {normal: [5 min, ^1]}", "has no unit"),
        ("process_time: {choice: [^5, {exponential: 2 min}]}", "has no unit"),
        ("process_time: {weibull: [5 min, ^2 min]}", "shape must be a number"),
        ("process_time: {choice: [1, 2], weights: ^[1]}", "2 choices but 1 weights"),
        ("process_time: {choice: [1, 2], weights: ^[0, 0]}", "above 0"),
        ("process_time: {sequence: ^[]}", "is empty"),
        ("process_time: ^{by: priority}", "needs the key 'values'"),
        ("process_time: {by: priority, values: {1: 1, ^1.0: 2}}", "the same as"),
        ("process_time: {attribute: ^work}", "no part has the attribute 'work'"),
        ("set: {colour: red}, process_time: 1, setup: {by: ^color, time: 1}", "mean 'colour'?"),
        ("process_time: 1, set: {^priorty: 1}", "did you mean 'priority'?"),
        ("process_time: 1, set: {priority: ^high}", "not a number"),
        ("process_time: {lua: ^1 +}", "near"),
        ("process_time: 1, count: ^0", "1 or more"),
        ("process_time: 1, count: ^2.5", "whole number"),
        ("process_time: 1, speed: ^0", "above 0"),
        ("process_time: 1, on_blocked: ^dorp", "did you mean 'drop'?"),
        ("process_time: 1, to: ^dett", "did you mean 'det'?"),
        ("process_time: 1, to: ^a", "takes no parts"),
        ("process_time: 1, to: ^det.control", "no control port"),
        ("process_time: 1, to: ^[]", "empty list"),
        ("process_time: 1, failures: ^{between: 5}", "needs the key 'repair'"),
        ("process_time: 1, operators: {work: ^det}", "type resource"),
        ("process_time: 1, signals: {n: ^det}", "ACTOR.SIGNAL"),
        ("process_time: 1, shifts: {period: 1 d, working: [[^6, 14 h]]}", "has no unit"),
        ("process_time: 1, shifts: ^{working: [[6 h, 14 h]]}", "needs the key 'period'"),
        ("process_time: 1, shifts: {period: 1 d, working: ^[[6 h, 30 h]]}", "outside the period"),
        ("process_time: 1, shifts: {working: [^06:00-06:00]}", "ends where it starts"),
        ("process_time: 1, shifts: {working: [[06:00, ^25:00]]}", "not a time of day"),
        ("process_time: 1, shifts: {working: [[Mon 06:00, ^14:00]]}", "another form"),
        ("process_time: 1, shifts: {period: ^8 h, working: 01:00-02:00}", "every day"),
        ("process_time: 1, shifts: {days: ^mo-fr, working: 06:00-14:00}", "not a weekday"),
        ("process_time: 1, shifts: {days: mon, working: [[^6, 14]]}", "not a time of day"),
        ("process_time: 1, shifts: {working: {fri: [], ^mon-fri: 6:00-9:00}}", "hours once"),
        ("process_time: ^!secret 5", "tag"),
        ("process_time: ^*slow", "no anchor &slow"),
        ("process_time: &loop {choice: [^*loop]}", "its own anchor"),
        ("process_time: 1, <<: ^5", "takes a map"),
    ],
)
def test_a_mistake_in_an_actor(takt, write, keys, cause):
    assert cause in refusal(takt, write, CELL.replace("process_time: 5", keys))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("run:", "^seed: 1\nrun:", "belongs under run:"),
        ("run:", "^rnu:", "did you mean 'run'?"),
        ("until: 10", "^untill: 10", "did you mean 'until'?"),
        ("until: 10", "until: 10, warmup: ^10", "leaves nothing"),
        ("until: 10", "until: 10, seed: ^-1", "whole number"),
        ("until: 10", "until: ^2027-03-02", "run: {start:"),
        ("until: 10", "until: ^2027-03-02, start: 2027-03-03", "before run.start"),
        ("until: 10", "start: ^01/02/2027", "two ways"),
        ("until: 10", "start: ^2027-02-30", "not a valid date"),
        ("actors:", "cluster: {processes: ^all}\nactors:", "each or a number"),
        ("actors:", "cluster: {processes: 2, pins: {mill: ^3}}\nactors:", "no worker 3"),
        ("actors:", "^---\nactors:", "second YAML document"),
        ("  mill:", "^mill:", "indent an actor"),
        ("  mill:", "^\tmill:", "not tabs"),
        ("mill: {", "mill:^\u00a0{", "no-break space"),
        ("  mill:", '  ^"mi\\e[2Jll":', "mi<U+001B>[2Jll"),
        ("  mill:", "  ^mill.control:", "control port"),
        ("type: machine", "type: ^mashine", "did you mean 'machine'?"),
        ("type: machine", "^tpye: machine", "did you mean 'type'?"),
        ("mill: {type: machine,", "^mill: {", "needs the key 'type'"),
        ("time: 5}", "time: 5, count: 2}\n  ^mill-2: {type: sink}", "also a member of 'mill'"),
        ("machines: mill", "machines: ^a", "type machine"),
        ("machines: mill", "machines: ^[mill, mill]", "twice"),
        ("interval: 1", "at: [^5, 10 min]", "has no unit"),
        ("interval: 1", "at: 0, route: [{machine: ^det, time: 1}]", "type machine"),
        ("interval: 1", "at: 0, route: [^{machine: [mill, mill]}]", "twice"),
        ("interval: 1", "rate: ^{period: 1 d, table: [[0 h, 3]]}", "needs the key 'per'"),
        ("interval: 1", "rate: {table: [[5, 1], ^[2, 1]]}", "rising order"),
        ("interval: 1", "orders: ^none.csv", "No such file"),
    ],
)
def test_a_mistake_elsewhere(takt, write, old, new, cause):
    assert cause in refusal(takt, write, CELL.replace(old, new))


def test_hours_of_a_day_that_does_not_start_at_midnight(takt, write):
    model = CELL.replace("until: 10", "until: 10, start: 2027-03-01 06:00")
    model = model.replace("time: 5", "time: 5, shifts: {period: 1 d, working: [[0, ^14 h]]}")
    assert "from midnight or from run.start" in refusal(takt, write, model)


def test_a_decimal_comma_in_block_style(takt, write):
    model = CELL.replace("{type: machine, process_time: 5}", "\n    type: machine\n    ")
    assert "(2.5)" in refusal(takt, write, model[:-1] + "process_time: ^2,5 min\n")


def test_a_mistake_in_a_script_names_its_line(takt, write):
    write("actor.lua", "function entry()\n  local = 1\nend\n")
    write("m.yaml", CELL + "  own: {type: custom, script: actor.lua}\n")
    assert takt("check", "m.yaml", status=2).stderr.startswith("actor.lua:2:1: ")


def test_a_file_of_another_kind_is_quoted_briefly(takt, write):
    assert "'" + "é" * 60 + "...'" in refusal(takt, write, "^" + "é" * 500)


def test_another_encoding(takt, write):
    write("m.yaml", (CELL + "# Fräse\n").encode("latin-1"))
    message = takt("check", "m.yaml", status=2).stderr
    assert message.startswith("m.yaml:6:5: ")
    assert "UTF-8" in message


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("actors.mil.count=3", "did you mean 'mill'?"),
        ("actors.mill.cuont=3", "did you mean 'count'?"),
        ("actors.mill.count=many", "must be a number"),
        ("actors.mill.count=", "PATH=null"),
        ("actors.mill.speed=null", "no 'speed' to remove"),
        ("actors..count=3", "PATH=VALUE"),
        ("actors.mill.process_time.exponential=3", "single value"),
        ("actors.mill.process_time={uniform: [1", "not YAML"),
        ("actors.a.at=[1]", "keep one"),
        ("mill.count=3", "actors.mill"),
        ("rnu.seed=1", "did you mean 'run'?"),
    ],
)
def test_a_mistake_in_an_override_names_it(takt, write, override, cause):
    write("m.yaml", CELL)
    message = takt("check", "m.yaml", "--set", override, status=2).stderr
    assert f"--set {override}: " in message
    assert cause in message
