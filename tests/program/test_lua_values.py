"""{lua: ...} values, signals, and the sandbox that all scripts run in."""

import json
import math
import statistics

import pytest


def one_part(expression):
    """The expression labels the one part, so that the JSON shows its result."""
    return f"""
        run: {{group_by: result}}
        actors:
          blanks: {{type: source, at: [7], attributes: {{size: 3, colour: red}}, to: rack}}
          rack:
            type: queue
            set:
              result: {{lua: {json.dumps(expression)}}}
        """


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("part.colour .. part.size .. part.id", "red3blanks:1"),
        ("now * minute + part.priority + part.created", "427"),
        ("part.size > 2", "1"),
        ("part.missing or 'none'", "none"),
        ("local n = 0 for i = 1, part.size do n = n + i end return n", "6"),
        ("#'a#b' + #{1, 2} ^ 1 -- # '", None),
        ("#'a#b' .. [==[#]]]==] .. -#{1, 2} .. 2 ^ #{1} --[[ ' ]] .. \"\\\"#\"", '3#]]-22.0"#'),
        (
            "local s = '' for k in pairs{b=1, a=1, [2]=1, [1.5]=1, [true]=1, B=1} do"
            " s = s .. tostring(k) end return s",
            "1.52Babtrue",
        ),
        ("local t = {z=1, y=2, x=3} return next(t) .. next(t, 'x') .. type(next(t, 'z'))", "xynil"),
        ("tostring({}) .. string.format('%s %5.1f%%', print, 2)", "tablefunction   2.0%"),
        (
            "local t = {'b2', 'a1', 'b1', 'a2', 'b0'}"
            " table.sort(t, function(a, b) return a:byte() < b:byte() end) return table.concat(t)",
            "a1a2b2b1b0",
        ),
        (
            "local t = {1, 2, 3} table.insert(t, 4) table.insert(t, 1, 0)"
            " return table.remove(t) .. table.remove(t, 2) .. ':' .. table.concat(t, ',')",
            "41:0,2,3",
        ),
        (
            "local class = {__len = function() return 9 end} class.__index = class"
            " local t = setmetatable({}, class) class.x = 'late'"
            " return t.x .. #t .. tostring(getmetatable(t) == class)",
            "late9true",
        ),
        ("select(2, xpcall(error, function(e) return e .. '!' end, 'no'))", "no!"),
        ("select(3, pcall(function() return 1, 'two' end))", "two"),
        (
            "for base, last in pairs{[2] = 62, [3] = 39, [10] = 18} do local power = 1"
            " for n = 1, last do power = power * base"
            "  assert(math.log(power, base) == n and math.log(1 / power, base) == -n) end end"
            " return math.log(0, 2) .. math.log(math.huge) .. math.exp(710) .. math.exp(-900)",
            "-infinfinf0.0",
        ),
        ("type(math.pow) .. type(math.log10)", "nilnil"),
        # Each of these might backtrack for long, as far as the sizes tell, but does not.
        ("select(2, ('1, 2\\n'):rep(20000):gsub('(.-),%s*(.-)\\n', '%2'))", "20000"),
        (
            "local n = 0 for _ in ('(a(b))'):rep(9000):gmatch('%b()') do n = n + 1 end return n",
            "9000",
        ),
        ("#('a '):rep(9000):match('^(.*) (.*) (.*) (.*) $')", "17993"),
        ("('x = \"a]$\" '):rep(999):match('%f[%w](%w+)%s*=%s*([\"|])[^]]-[]]$?%2()', 3)", "x"),
        ("('a'):rep(60):find(('a*'):rep(30) .. 'b', 1, true) or 'plain'", "plain"),
    ],
)
def test_expressions(run, expression, result):
    done = run(one_part(expression), status=0 if result else 1)
    if result:
        assert list(done.json["groups"]) == [result]
    else:
        assert "arithmetic on a table value" in done.stderr  # ^ binds tighter than #


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        *[
            (f"{name}.x", f"'{name}' is unknown")
            for name in ("io", "os", "require", "load", "dofile", "debug", "collectgarbage", "size")
        ],
        ("string.dump(print)", "dump"),
        ("('%10p'):format({})", "cannot see addresses"),
        ("setmetatable({}, {__gc = print})", "__gc"),
        ("setmetatable({}, {__mode = 'k'})", "__mode"),
        ("for _ in pairs{[{}] = 1, [{}] = 2} do end return 1", "have no order"),
        ("count = 1 return count", "local count"),
        ("part.size = 1 return 1", "only read the part"),
        ("part.missing", "the result is nil"),
        ("0/0", "not a number"),
        ("signals.load", "no signal 'load'"),
        ("while true do end return 1", "does not end"),
        ("while true do pcall(function() while true do end end) end return 1", "does not end"),
        ("local function f() while true do end end xpcall(f, f) return 1", "does not end"),
        ("table.move({}, 1, 1 << 60, 2)", "does not end"),
        ("string.rep('', 1 << 60)", "does not end"),
        ("('a'):rep(60):find(('a*'):rep(30) .. 'b')", "does not end"),
        ("('a'):rep(60):match(('[^b]-'):rep(30) .. '()%1')", "does not end"),
        ("('a'):rep(60):gmatch(('(a?)'):rep(32) .. ('%1'):rep(61))()", "does not end"),
        ("('b' .. ('a'):rep(60)):gsub(('%a+'):rep(20) .. 'b$', '')", "does not end"),
        ("('('):rep(1e6):find('%b()')", "does not end"),
        ("('a'):rep(999):find('a*a*a*[')", "malformed pattern"),
        ("local s = ('x'):rep(1e6) pcall(string.rep, s, 300) return 1", "more than 256 MB"),
        ("local function f() return 1 + f() end return f()", "stack overflow"),
    ],
)
def test_errors_name_the_line_the_actor_and_the_time(run, expression, cause):
    done = run(one_part(expression), status=1)
    for piece in (cause, "model.yaml:7", "rack", "7 s"):
        assert piece in done.stderr


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ("log(7, 1.5)", math.log(7, 1.5)),
        ("log(1e-320)", math.log(1e-320)),
        ("exp(705)", math.exp(705)),
    ],
)
def test_the_portable_functions_are_accurate(run, call, value):
    (result,) = run(one_part(f"('%a '):format(math.{call})")).json["groups"]
    assert float.fromhex(result) == pytest.approx(value, rel=1e-15)


def test_check_compiles_but_does_not_run(takt, write):
    takt("check", write("endless.yaml", one_part("while true do end return 1")))
    done = takt("check", write("broken.yaml", one_part("1 +")), status=2)
    assert "broken.yaml:7:" in done.stderr


def test_nothing_depends_on_the_process(run):
    """Stock Lua gives this length by the timing of rehashes, which follows a random seed."""
    model = one_part(
        "local s = '' for round = 1, 200 do local t = {}"
        " for i = 1, 12 do t['k' .. round .. i] = 1 t[i * 2 - round % 3] = 1 t[i] = 1"
        "  t['k' .. round .. i - 2] = nil t[i // 2] = nil s = s .. #t end end"
        " local sum = 0 for i = 1, #s do sum = (sum * 31 + s:byte(i)) % 1000003 end return sum"
    )
    assert len({tuple(run(model).json["groups"]) for _ in range(8)}) == 1


def test_random_numbers_follow_the_seed_in_any_placement(run, everywhere):
    model = """
        actors:
          blanks: {type: source, interval: 100, limit: 3000, to: oven}
          oven:
            type: delay
            time: {lua: "random.exponential(4) + math.random(3) + random.uniform(1, 5)
                         + random.normal(10, 1)"}
        """
    done = everywhere(model)
    times = [time - 100 * (int(part.split(":")[1]) - 1) for time, part in done.events("finish")]
    assert statistics.mean(times) == pytest.approx(4 + 2 + 3 + 10, abs=0.35)
    assert statistics.variance(times) == pytest.approx(16 + 2 / 3 + 4 / 3 + 1, rel=0.2)
    assert run(model, "--seed", 2).trace != done.trace


def test_a_value_reads_the_length_of_a_queue(everywhere):
    done = everywhere("""
        actors:
          blanks: {type: source, at: [0, 1, 2, 3], to: rack}
          rack: {type: queue, to: mill}
          probe: {type: source, at: [0.5, 2.5, 3.5, 11], to: echo}
          mill: {type: machine, process_time: 10}
          echo: {type: delay, signals: {waiting: rack.length}, time: {lua: 100 * signals.waiting}}
        """)
    assert done.events("finish", "echo") == [
        (0.5, "probe:1"),
        (202.5, "probe:2"),
        (211, "probe:4"),
        (303.5, "probe:3"),
    ]
