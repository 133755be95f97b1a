"""Input past a limit is refused quickly, and large input below it loads, in little memory."""

import os
import resource
import subprocess

import pytest

SINK = "actors: {a: {type: source, at: 0}}\n"


@pytest.fixture
def capped(takt, sanitized):
    """Runs `takt check` with caps on address space and on processor time."""

    def call(path="m.yaml", *arguments, status=2, gigabytes=1):
        def cap():
            seconds = 120 if sanitized else 20
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
            if not sanitized:
                resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30))

        done = takt("check", path, *arguments, status=status, preexec_fn=cap, timeout=600)
        assert len(done.stderr) < 2000
        return done.stderr if status else done.stdout

    return call


def doubling(first, template, levels):
    lines = [f"x-{n}: &n{n} " + template.replace("*", f"*n{n - 1}") for n in range(1, levels)]
    return "\n".join([f"x-0: &n0 {first}", *lines, ""])


def actors(entry, count):
    return "actors:\n" + "".join(f"  m{n}: {entry}\n" for n in range(count))


PAST_A_LIMIT = {
    "nested lists": (lambda: "actors: " + "[" * 1_000_000, "nested deeper"),
    "nested blocks": (lambda: "- " * 1_000_000, "nested deeper"),
    "nested aliases": (lambda: doubling("1", "[*]", 100), "nested deeper"),
    "doubling aliases": (lambda: doubling("1", "[*, *]", 60), "aliases written out"),
    "doubling merges": (lambda: doubling("{a: 1}", "{<<: [*, *]}", 30), "aliases written out"),
    "aliases of a long text": (
        lambda: f"x-a: &a {'x' * 1_000_000}\nx-b: [{'*a, ' * 1000}]",
        "aliases written out",
    ),
    "directives": (lambda: "".join(f"%TAG !t{n}! x\n" for n in range(200_000)), "%TAG"),
    "text": (lambda: "actors: " + "x" * 2_000_000, "limit of 1 MiB"),
    "name": (lambda: actors("{type: sink}", 1).replace("m0", "m" * 201), "limit of 200 bytes"),
    "group": (lambda: actors("{type: sink, count: 4e9}", 1), "limit of 10000000"),
    "groups": (lambda: actors("{type: sink, count: 9000000}", 500), "10000000 actors"),
    "listed actors": (
        lambda: actors("{type: queue, count: 1000, to: [" + "m0, " * 60_000 + "]}", 1),
        "actors in lists",
    ),
    "attributes": (
        lambda: actors(
            "{type: queue, set: {" + "".join(f"a{n}: 1, " for n in range(257)) + "}}", 1
        ),
        "limit of 256",
    ),
    "values": (
        lambda: (
            doubling("1", "{choice: [*, *, *, *]}", 12) + actors("{type: delay, time: *n11}", 1)
        ),
        "2000000 values",
    ),
    "receivers": (
        lambda: actors("{type: split, to: b}", 1) + "  b: {type: sink, count: 32768}",
        "32767",
    ),
    "windows": (
        lambda: (
            f"x-a: &a {{days: mon-sun, working: [{'1:00-2:00, ' * 15_000}]}}\n"
            + actors("{type: resource, amount: 1, shifts: *a}", 96)
        ),
        "10000000 working windows",
    ),
    "rule": (lambda: actors(f"{{type: queue, rule: [{'edd, ' * 9}]}}", 1), "limit of 8"),
    "route": (lambda: actors(f"{{type: source, route: [{'m, ' * 65536}]}}", 1), "limit of 65535"),
    "alternatives": (
        lambda: (
            actors(f"{{type: source, route: [[{'m, ' * 65536}]]}}", 1)
            + "  m: {type: machine, process_time: 1}"
        ),
        "1 to 65535",
    ),
    "count": (lambda: actors("{type: queue, capacity: 1000000000000001}", 1), f"limit of {10**15}"),
    "replications": (lambda: SINK + "run: {replications: 1000001}", "limit of 1000000"),
    "devices": (
        lambda: (
            actors("{type: machine}", 101)
            + "equipment:\n"
            + "".join(f"  m{n}: {{modbus: '127.0.0.1:{2000 + n}'}}\n" for n in range(101))
        ),
        "100 devices",
    ),
    "processes": (lambda: SINK + "cluster: {processes: 20001}", "limit of 20000"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_model_past_a_limit(capped, write, case, sanitized):
    if sanitized and case == "values":
        pytest.skip("millions of small blocks are slow under the sanitizers")
    make, cause = PAST_A_LIMIT[case]
    write("m.yaml", make().encode())
    assert cause in capped()


def test_too_many_items(capped, write, sanitized):
    if sanitized:
        pytest.skip("millions of small blocks are slow under the sanitizers")
    write("m.yaml", b"actors: [" + b"1," * 5_000_001 + b"]")
    assert "5000000 items" in capped()


def shop(orders):
    return f"""
        actors:
          a: {{type: source, orders: {orders}, to: det}}
          det: {{type: determiner, machines: m}}
          m: {{type: machine, count: 200}}
    """


HEAD = "order,step,machine,time\n"
LISTS_PAST_A_LIMIT = {
    "title": (lambda: "\n" * 100 + HEAD + "A,1,m,1", "first 100 lines"),
    "alternatives": (lambda: HEAD + "A,1,m,1\n" * 65536, "machines for one step"),
    "row": (lambda: HEAD + 'A,1,m,"' + "x\n" * 1_000_000, "limit of 1 MiB"),
    "columns": (lambda: HEAD + "x," * 1001, "1000 columns"),
    "steps": (lambda: HEAD + "".join(f"A,{n},m,1\n" for n in range(65536)), "65535 steps"),
    "attributes": (lambda: HEAD[:-1] + "".join(f",a{n}" for n in range(256)), "limit of 255"),
}


@pytest.mark.parametrize("case", LISTS_PAST_A_LIMIT)
def test_an_order_list_past_a_limit(capped, write, case):
    make, cause = LISTS_PAST_A_LIMIT[case]
    write("o.csv", make().encode())
    write("m.yaml", shop("o.csv"))
    assert cause in capped()


def test_too_many_lines_are_refused_before_any_is_read(capped, write):
    """Each line is a mistake of its own, which would be found first."""
    path = write("o.csv", HEAD.encode() + b"x\n" * 50_000_001)
    write("m.yaml", shop("o.csv"))
    assert "limit of 50000000 steps" in capped()
    write("o.csv", b"time\n" + b"x\n" * 100_000_001)
    write("m.yaml", actors("{type: delay, time: {samples: o.csv}}", 1))
    assert "limit of 100000000 samples" in capped()
    path.unlink()


def test_samples_count_for_each_use(capped, write):
    write("s.csv", b"1\n" * 1_000_000)
    write("m.yaml", actors("{type: delay, time: {samples: s.csv}}", 101))
    assert "100000000 samples, counted once for each use" in capped()


@pytest.mark.parametrize(
    ("orders", "columns", "cause"),
    [(10_000_001, 0, "10000000 orders"), (200_001, 250, "50000000 attributes")],
)
def test_too_many_orders(capped, write, sanitized, orders, columns, cause):
    if sanitized:
        pytest.skip("millions of rows are slow under the sanitizers")
    head = HEAD[:-1] + "".join(f",a{n}" for n in range(columns)) + "\n"
    path = write("o.csv", (head + ",1,m,1\n".join(map(str, range(orders + 1)))).encode())
    write("m.yaml", shop("o.csv"))
    assert cause in capped(gigabytes=3)
    path.unlink()


def test_too_many_files(capped, write):
    for n in range(10_000):
        write(f"{n}.csv", b"1")
    lines = (f"  m{n}: {{type: delay, time: {{samples: {n}.csv}}}}\n" for n in range(10_000))
    write("m.yaml", "actors:\n" + "".join(lines))
    assert "limit of 10000 files" in capped()


def test_files_that_are_too_large_are_not_read(capped, write):
    os.truncate(write("huge", ""), 1 << 33)
    assert "limit of 64 MiB" in capped("huge")
    write("m.yaml", shop("huge"))
    assert "limit of 1024 MiB" in capped()
    for key, limit in [("script", 4), ("library", 256)]:
        write("m.yaml", actors(f"{{type: custom, {key}: huge}}", 1))
        assert f"limit of {limit} MiB" in capped()


def test_csv_files_share_their_limit(capped, write):
    write("s.csv", b"1\n" + b"\n" * (2 << 20))
    os.truncate(write("huge", ""), 1023 << 20)
    write("m.yaml", shop("huge").replace("count: 200", "process_time: {samples: s.csv}"))
    assert f"limit of {1 << 30} bytes of CSV" in capped(gigabytes=2)


@pytest.mark.parametrize(
    ("path", "cause"), [("pipe", "pipe"), (".", "directory"), ("/dev/zero", "device")]
)
def test_what_is_not_a_file(capped, write, tmp_path, path, cause):
    os.mkfifo(tmp_path / "pipe")
    assert cause in capped(path)
    write("m.yaml", shop(path))
    assert cause in capped()


def test_a_pipe_that_never_ends(takt):
    with subprocess.Popen(["yes", "# more"], stdout=subprocess.PIPE) as endless:
        message = takt("check", "/dev/stdin", stdin=endless.stdout, status=2).stderr
        endless.kill()
    assert "limit of 64 MiB" in message


def test_a_million_machines(capped, write):
    write("o.csv", HEAD + "A,1,m-999999,1\n")
    write("m.yaml", shop("o.csv").replace("200", "1000000"))
    assert "1,000,002 actors" in capped(status=0)


def test_many_separate_actors(capped, write):
    line = "".join(f"  m{n}: {{type: delay, time: 1, to: m{n + 1}}}\n" for n in range(100_000))
    write("m.yaml", f"actors:\n{line}  m100000: {{type: sink}}\n".encode())
    assert "100,001 actors" in capped(status=0)


def test_many_overrides_of_one_map(capped, write):
    write("m.yaml", SINK)
    overrides = [f"--set=actors.m{n}.type=sink" for n in range(20_000)]
    assert "20,001 actors" in capped("m.yaml", *overrides, status=0)


def test_a_long_order_list_sorted_by_step(capped, write):
    rows = (f"{n},{step},m-{n % 200 + 1},9\n" for step in (3, 2, 1) for n in range(100_000))
    write("o.csv", (HEAD + "".join(rows)).encode())
    write("m.yaml", shop("o.csv"))
    assert "100,000 orders" in capped(status=0)


def test_many_different_texts(capped, write, sanitized):
    count = 10_000 if sanitized else 800_000
    rows = (f"{n},1,m,9,D-{n}\n" for n in range(count))
    write("o.csv", (HEAD[:-1] + ",drawing\n" + "".join(rows)).encode())
    write("m.yaml", shop("o.csv"))
    assert f"{count:,} orders" in capped(status=0)
