"""Custom actors, in Lua and in C."""

import math
import shutil

import pytest


@pytest.fixture
def custom(everywhere, write):
    """Runs a script as the actor `mine`, among other actors, in every placement."""

    def call(script, mine=None, **others):
        options = others.pop("options", {})
        write("mine.lua", script)
        actors = {"mine": {"type": "custom", "script": "mine.lua", **(mine or {})}, **others}
        return everywhere({"actors": actors}, **options)

    return call


def source(*times, to="mine", **keys):
    return {"type": "source", "at": list(times), "to": to, **keys}


def machine(time, **keys):
    return {"type": "machine", "process_time": time, **keys}


def printed(done):
    return [line.removeprefix("mine at ") for line in done.stderr.splitlines()]


PASS_ON = """
    function entry(storage, part) takt.forward{part = part, to_output = 1} end
    """


def test_overflow_is_erlangs_loss_system_in_both_languages(everywhere, root, binary, tmp_path):
    for path in (root / "configs" / "overflow-c.yaml", binary.parent / "configs" / "overflow.so"):
        shutil.copy(path, tmp_path)
    in_lua = everywhere(root / "configs" / "overflow.yaml", "--until", "50 h")
    assert everywhere(tmp_path / "overflow-c.yaml", "--until", "50 h").trace == in_lua.trace

    bays = everywhere(
        tmp_path / "overflow-c.yaml", "--until", "300 d", placements=(1,), trace=False
    )
    figures = bays.json["actors"]["bays"]
    terms = [4**n / math.factorial(n) for n in range(7)]
    assert figures["dropped"] / figures["entered"] == pytest.approx(
        terms[-1] / sum(terms), abs=0.005
    )
    assert figures["max_content"] == 6


def test_actions_get_their_arguments(custom):
    done = custom(
        """
        function setup()
          takt.add_storage{}
          takt.add_storage{capacity = 1}
          print(takt.name, takt.inputs, takt.outputs, parameters.colour, parameters.sizes[2])
          takt.generate{storage = 1, delay = 2, tag = "first"}
        end
        function generate(storage, part, tag)
          print("generate", storage, part.id, tag)
          part.weight = 5
          takt.forward{part = part, to_storage = 2, delay = 1}
        end
        function exit(storage, part, to) print("exit", storage, part.weight, to.type, to.index) end
        function entry(storage, part, from)
          print("entry", storage, from.type, from.index, takt.count(1), takt.count(2))
          takt.timer{part = part, delay = 1, tag = "ring"}
        end
        function timer(storage, part, tag)
          print("timer", storage, part, tag)
          takt.destroy{part = part, delay = 1}
        end
        function destroy(storage, part) print("destroy", storage, part.created) end
        """,
        {"parameters": {"colour": "red", "sizes": [4, 6]}},
    )
    assert printed(done) == [
        "0 s: mine 1 1 red 6",
        "2 s: generate 1 mine:1 first",
        "3 s: exit 1 5 storage 2",
        "3 s: entry 2 storage 1 0 1",
        "4 s: timer 2 mine:1 ring",
        "5 s: destroy 2 2",
    ]
    assert done.events("drop") == [(5, "mine:1")]


def test_priorities_order_an_instant_and_events_can_be_cancelled(custom):
    done = custom("""
        function setup()
          takt.add_storage{}
          takt.timer{delay = 1, tag = "last", priority = 1}
          takt.timer{delay = 1, tag = "second"}
          takt.timer{delay = 1, tag = "third", storage = 1}
          takt.timer{delay = 1, tag = "first", priority = -1}
          doomed = takt.timer{delay = 1, tag = "never"}
          takt.timer{delay = 5, tag = "late"}
          takt.timer{delay = 6, tag = "late"}
        end
        function timer(storage, part, tag)
          print(tag, storage, takt.cancel(doomed), takt.cancel_all{tag = "late"})
        end
        """)
    assert printed(done) == [
        "1 s: first nil true 2",
        "1 s: second nil false 0",
        "1 s: third 1 false 0",
        "1 s: last nil false 0",
    ]
    assert done.json["time"] == 1


@pytest.mark.parametrize(
    ("order", "numbers"),
    [
        ("order = 'fifo'", [1, 2, 3, 4, 5]),
        ("order = 'lifo'", [1, 5, 4, 3, 2]),
        ("order = 'priority'", [1, 3, 4, 2, 5]),
        ("order = 'descending', by = 'priority'", [1, 5, 2, 3, 4]),
    ],
)
@pytest.mark.parametrize("shared", [False, True], ids=["credit", "offers"])
def test_blocked_forwards_stay_active_and_leave_in_order(custom, order, numbers, shared):
    done = custom(
        f"function setup() takt.add_storage{{{order}}} end {PASS_ON}"
        "function blocked(storage, part, to) print(part.id, to.type, to.index) end",
        {"to": "mill"},
        blanks=source(0, 1, 2, 3, 4, attributes={"priority": {"sequence": [0, 5, 1, 1, 9]}}),
        mill=machine(10),
        **({"other": source(1000, to="mill")} if shared else {}),
    )
    assert done.events("enter", "mill")[:5] == [
        (10 * i, f"blanks:{number}") for i, number in enumerate(numbers)
    ]
    assert printed(done) == [f"{i} s: blanks:{i + 1} output 1" for i in range(1, 5)]


def test_a_place_that_frees_in_the_same_instant_blocks_nothing(custom):
    done = custom(
        f"function setup() takt.add_storage{{capacity = 1}} end {PASS_ON}"
        "function blocked(storage, part) takt.destroy{part = part} end",
        {"to": "mill"},
        blanks=source(0, 10, 15, 20),
        mill=machine(10),
    )
    assert done.events("drop") == [(15, "blanks:3")]


def test_a_cancelled_forward_leaves_the_place_to_others(custom):
    done = custom(
        """
        function setup() takt.add_storage{} end
        function entry(storage, part)
          takt.forward{part = part, to_output = 1}
          takt.forward{part = part, to_output = 2, delay = 3}
        end
        """,
        {"to": ["mill", "away"]},
        blanks=source(0, 1, 18),
        other=source(2, to="mill"),
        mill=machine(10),
        away={"type": "sink"},
    )
    assert done.events("enter", "mill") == [(0, "blanks:1"), (10, "other:1"), (20, "blanks:3")]
    assert done.events("enter", "away") == [(4, "blanks:2")]


def test_a_full_storage_serves_the_sender_that_was_blocked_longest(custom):
    done = custom(
        """
        function setup() takt.add_storage{capacity = 1} end
        function entry(storage, part) takt.forward{part = part, to_output = 1, delay = 10} end
        """,
        a=source(2, 30),
        b=source(0, 1),
        c=source(2),
    )
    assert done.events("enter", "mine") == [
        (0, "b:1"),
        (10, "b:2"),
        (20, "a:1"),
        (30, "c:1"),
        (40, "a:2"),
    ]


def test_inputs_lead_to_storages_and_iterate_stops_when_told(custom):
    done = custom(
        """
        function setup()
          takt.add_storage{order = "ascending", by = "size"}
          takt.connect(2, takt.add_storage{})
        end
        function entry(storage, part, from)
          if from.index == 2 then
            takt.iterate{storage = 1, tag = "pick"}
            takt.destroy{part = part}
          end
        end
        function iterate(storage, part, tag, position)
          takt.forward{part = part, to_output = 1, delay = position}
          return position < 2
        end
        """,
        {"inputs": ["stock", "call"]},
        stock=source(0, 0, 0, attributes={"size": {"sequence": [3, 1, 2]}}),
        call=source(10),
    )
    assert done.events("finish") == [(11, "stock:2"), (12, "stock:3")]
    assert done.json["parts"]["in_system"] == 1


def test_test_entry_is_asked_again_when_a_signal_changes(custom):
    done = custom(
        f"function setup() takt.add_storage{{}} end {PASS_ON}"
        "function test_entry(storage, part) return signals.passed >= part.needs end",
        {"signals": {"passed": "counter.entered"}},
        blanks=source(0, 0, attributes={"needs": {"sequence": [1, 3]}}),
        pulses=source(5, 6, 7, to="counter"),
        counter={"type": "sink"},
    )
    assert done.events("enter", "mine") == [(5, "blanks:1"), (7, "blanks:2")]


def test_others_read_the_signals_that_it_writes(custom):
    done = custom(
        "function signal(name, value) takt.write_signal('double', 2 * value) end",
        {"signals": {"held": "rack.content"}},
        blanks=source(1, 2, to="rack"),
        rack={"type": "delay", "time": 50},
        probe=source(3, to="echo"),
        echo={"type": "delay", "signals": {"x": "mine.double"}, "time": {"lua": "signals.x"}},
    )
    assert done.events("finish", "echo") == [(7, "probe:1")]


def test_on_blocked_and_set_work_as_anywhere(custom):
    done = custom(
        f"function setup() takt.add_storage{{}} end {PASS_ON}",
        {"to": "mill", "on_blocked": "drop", "set": {"work": 4}},
        blanks=source(0, 1, 4),
        mill=machine({"attribute": "work"}),
    )
    assert done.events("drop") == [(1, "blanks:2")]
    assert done.events("finish") == [(4, "blanks:1"), (8, "blanks:3")]


def test_it_takes_part_in_a_deadlock(custom):
    done = custom(
        f"function setup() takt.add_storage{{capacity = 1}} end {PASS_ON}",
        {"to": "mill"},
        blanks=source(0, 1),
        mill=machine(5, to="mine"),
        options={"status": 3},
    )
    assert done.json["deadlock"] == {"time": 5, "actors": ["mill", "mine"]}


@pytest.mark.parametrize(
    "script",
    [
        "function setup() takt.timer{delay = 2} end function timer() takt.timer{} takt.timer{} end",
        "function setup() takt.add_storage{} takt.generate{storage = 1, delay = 2} end\n"
        "function generate(_, part) takt.destroy{part = part} takt.generate{storage = 1} end",
    ],
)
def test_a_loop_that_takes_no_time_is_stopped(run, write, script):
    write("mine.lua", script)
    done = run(
        {"actors": {"mine": {"type": "custom", "script": "mine.lua"}}}, status=3, trace=False
    )
    assert "mine" in done.stderr
    assert "without a delay" in done.stderr


def test_signals_that_never_settle_are_stopped(custom):
    done = custom(
        "function setup() takt.write_signal('x', 1) end\n"
        "function signal(name, value) takt.write_signal('x', value + 1) end",
        {"signals": {"y": "twin.x"}},
        twin={"type": "custom", "script": "mine.lua", "signals": {"y": "mine.x"}},
        options={"status": 3, "placements": (1,)},
    )
    assert "never settle" in done.stderr


def test_a_burst_is_no_loop(custom):
    done = custom(
        f"function setup() takt.add_storage{{capacity = 1}} end {PASS_ON}",
        blanks={"type": "source", "interval": 0, "limit": 30000, "to": "mine"},
        options={"placements": (1,), "trace": False},
    )
    assert done.json["parts"]["finished"] == 30000


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("takt.forward{part = part, to_output = 2}", "no output 2"),
        ("takt.forward{part = part, to_storage = 1}", "in that storage already"),
        ("takt.forward{part = part}", "needs a storage or an output"),
        ("takt.forward{part = part, output = 1}", "'output' is unknown here"),
        ("takt.forward(part, 1)", "write {NAME = VALUE, ...}, with part, "),
        ("takt.timer{delay = -1}", "a delay is"),
        ("takt.timer{delay = '5 min'}", "`delay` must be a number"),
        ("takt.destroy{}", "needs a part"),
        ("takt.generate{storage = 0}", "counts from 1"),
        ("takt.add_storage{}", "only in `setup`"),
        ("takt.write_signal('content', 1)", "choose another"),
        ("if old then return old.id end old = part takt.destroy{part = part}", "no longer here"),
        ("part.x = {}", "is a table"),
        ("while true do end", "does not end"),
    ],
)
def test_a_mistake_in_a_script_gives_its_line(run, write, action, cause):
    script = f"function setup() takt.add_storage{{}} end\nfunction entry(_, part)\n{action}\nend\n"
    write("mine.lua", b"\xef\xbb\xbf" + script.replace("\n", "\r\n").encode())
    mine = {"type": "custom", "script": "mine.lua"}
    done = run({"actors": {"mine": mine, "blanks": source(3, 4)}}, status=1)
    assert "mine.lua:3: " in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("mine", "cause"),
    [
        ({}, "needs either"),
        ({"script": "broken.lua"}, "broken.lua:2"),
        ({"script": "mine.lua", "inputs": ["other"]}, "'blanks'"),
    ],
)
def test_check_finds_mistakes(takt, write, mine, cause):
    write("mine.lua", PASS_ON)
    write("broken.lua", "function setup()\n  1 +\nend")
    actors = {"mine": {"type": "custom", **mine}, "blanks": source(1), "other": source(1)}
    assert cause in takt("check", write("model.yaml", {"actors": actors}), status=2).stderr


@pytest.fixture
def library(write, compile_actor):
    """Gives a model whose custom actor has that C code."""

    def call(code):
        compile_actor("mine", "#include <takt/actor.h>\n#include <stdio.h>\n" + code)
        mine = {"type": "custom", "library": "mine.so"}
        return write("model.yaml", {"actors": {"mine": mine, "blanks": source(1, 2)}})

    return call


def test_check_does_not_load_a_library(takt, library, tmp_path):
    model = library('__attribute__((constructor)) static void mark(void) { fopen("mark", "w"); }')
    takt("check", model)
    assert not (tmp_path / "mark").exists()
    assert "takt_actions" in takt("run", model, status=1).stderr
    assert (tmp_path / "mark").exists()


def test_a_library_from_a_later_takt_is_refused(takt, library):
    model = library("const TaktActions takt_actions = {.version = TAKT_ACTOR_VERSION + 1};")
    assert "was built for version 2" in takt("run", model, status=1).stderr


def test_a_library_keeps_state_and_its_misuse_is_named(takt, library):
    model = library("""
        static void setup(TaktActor *actor) { takt_add_storage(actor, 1, TAKT_FIFO, NULL); }
        static void entry(TaktActor *actor, int storage, TaktPart part, TaktPlace source) {
            TaktPart *first = actor->state;
            if (!*first)
                *first = part;
            takt_set_text(actor, part, "colour", "red");
            fprintf(stderr, "%s is %s\\n", takt_part_id(actor, part),
                    takt_get(actor, part, "colour").text);
            takt_schedule(actor, TAKT_DESTROY, (TaktPlan){.part = *first});
        }
        const TaktActions takt_actions = {
            TAKT_ACTOR_VERSION, sizeof(TaktPart), .setup = setup, .entry = entry};
        """)
    done = takt("run", model, status=1)
    assert "blanks:1 is red\nblanks:2 is red\n" in done.stderr
    assert "mine.so, in `entry`: this part is no longer here" in done.stderr
