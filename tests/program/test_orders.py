"""Order lists and samples, as people save them."""

import csv
import random

import pytest

SHOP = """\
actors:
  a: {type: source, orders: o.csv, to: det}
  det: {type: determiner, machines: [saw, mill, Фреза]}
  saw: {type: machine}
  mill: {type: machine, count: 2, process_time: 7}
  Фреза: {type: machine}
"""
CLEAN = """\
order,release,due,step,machine,time
B,60,7200,1,saw,90
B,60,7200,2,mill,5400
B,60,7200,2,Фреза,1234.5
A,0,,1,mill-2,30
"""
READ = [
    "A,0,,1,mill-2,30,",
    "B,60,7200,1,saw,90,",
    "B,60,7200,2,mill,5400,",
    "B,60,7200,2,Фреза,1234.5,",
]
START = "run.start=2027-03-01 06:00"


@pytest.fixture
def check(takt, write):
    def call(content, *overrides, status=0):
        write("m.yaml", SHOP)
        write("o.csv", content if isinstance(content, bytes) else content.encode())
        arguments = [word for override in overrides for word in ("--set", override)]
        done = takt("check", "m.yaml", "--show-orders", *arguments, status=status)
        return done.stderr if status else [row[2:] for row in done.stdout.splitlines()[1:]]

    return call


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " ,\u00a0"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,5").replace("5400", "5.400"),
        CLEAN.replace("1234.5", '"1,234.5"').replace("5400", '"5,400"'),
        CLEAN.replace("1234.5", '"1234,5"').replace("5400", "5 400"),
        CLEAN.replace("\n", ",,\n\n,,,,,,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Orders; week 9\n"Printed: 1,2"\n\n\n\norder,time\n' + CLEAN,
        "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
        CLEAN.replace("order,release,due,step", "Order No.,Release_Date,DUE,Operation"),
        "time,machine,step,order,due,release\n5400,mill,20,B,,\n30,mill-2,0010,A,,\n"
        "1234.5,Фреза,20,B,,60\n90,saw,5.0,B,2 h,\n",
        "order,release [min],due_h,step,machine,Time in minutes\nB,1,2,1,saw,1.5\n"
        "B,1,2:00,2,mill,1:30:00\nB,1,2,2,Фреза,20 min 34.5 s\nA,0,,1,mill-2,.5\n",
    ],
)
def test_the_same_list_saved_in_another_way(check, content):
    assert check(content) == READ


def test_rows_in_any_order_give_the_same_routes(check):
    order = random.Random(1)
    rows = [
        (name, step, machine, order.randint(1, 99))
        for name in range(30)
        for step in range(1, order.randint(2, 12))
        for machine in sorted(order.sample(["mill", "mill-1", "saw"], order.randint(1, 3)))
    ]
    lines = [f"{name},{name},{step * 10},{machine},{time}" for name, step, machine, time in rows]
    order.shuffle(lines)
    assert check("\n".join(["order,release,step,machine,time", *lines])) == [
        f"{name},{name},,{step},{machine},{time}," for name, step, machine, time in rows
    ]


def test_equal_releases_keep_the_order_of_first_appearance(check):
    read = check("order,step,machine,time\nz,2,saw,1\n007,1,saw,1\n7,1,saw,1\nz,1,saw,1\n")
    assert [row.split(",")[0] for row in read] == ["z", "z", "007", "7"]


def test_the_model_can_state_the_unit_and_the_decimal_mark(check):
    content = "order;due;step;machine;time (s);Work\nA;2;1;saw;1.250;3\n"
    timed = "actors.mill.process_time={attribute: work}"
    assert check(content, "run={order_unit: min, decimal_mark: comma}", timed) == [
        "A,0,120,1,saw,1250,work=180"
    ]


@pytest.mark.parametrize(
    ("release", "due", "overrides"),
    [
        ("2027-03-02 06:30", "2027-03-15", []),
        ("02.03.2027 06:30", "15.3.27", []),
        ("02/03/2027 06:30", "15/03/2027", []),
        ("3/2/2027 6:30 AM", "3/15/2027", []),
        ("2-Mar-27 6:30", '"March 15, 2027"', []),
        ("02/03/2027 06:30", "330 h", ["run.date_order=dmy"]),
        ("2027-03-01T23:00-0630", "2027-03-15 12:00 am", [START + "+01:00"]),
        ("2027-03-02T05:30:00Z", "2027-03-15", [START + "+01:00"]),
    ],
)
def test_dates(check, release, due, overrides):
    content = f"order,release,due,step,machine,time\nA,{release},{due},1,saw,1\n"
    assert check(content, START, *overrides) == [f"A,{24.5 * 3600:.0f},{330 * 3600},1,saw,1,"]


def test_orders_from_before_the_start_are_there_at_the_start(check):
    content = "order,release,due,step,machine,time\nA,2027-03-01,,1,saw,1\n"
    content += "B,2027-02-20,2027-03-01,1,saw,1\n"
    assert check(content, START) == ["B,0,-21600,1,saw,1,", "A,0,,1,saw,1,"]


def test_further_columns(check):
    content = (
        "order,step,machine,time,Priority,Part Family,Note,Cure (h),size_d,code,Price\n"
        'A,1,saw,1,02,big,cut,2,4,0815,"1,250"\n'
        'A,2,saw,1,,big,"trim,\nthen deburr",,4,0815,\n'
    )
    assert check(content, "run.group_by=Part_family")[0] == (
        'A,0,,1,saw,1,"Part_family=big code=0815 cure=7200 price=1,250 priority=2 size_d=4"'
    )


def test_a_step_with_no_time_takes_the_machines(run, write):
    write("o.csv", "order,step,machine,time\nA,1,mill,\nA,2,saw,1\n")
    assert run(SHOP).events("finish") == [(8, "a:1")]


HEAD = "order,step,machine,time"


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ("", "1:1", "empty"),
        (f"{HEAD}\n", "1:1", "no orders"),
        ("order,step,mashine,time\nA,1,saw,1", "1:3", "if 'mashine' is that"),
        (f"{HEAD},Time\nA,1,saw,1,2", "1:5", "both stand for time"),
        (f"{HEAD},relase\nA,1,saw,1,2", "1:5", "did you mean 'release'?"),
        (f"{HEAD},priorty\nA,1,saw,1,2", "1:5", "did you mean 'priority'?"),
        (f"Title\r\n\r\n{HEAD}\r\nA,1,sav,1", "4:3", "did you mean 'saw'?"),
        (f'{HEAD},note\nA,1,saw,1,"a\nb"\nA,2,mill-3,1', "4:3", "mill-1 to mill-2"),
        (f"{HEAD}\nA,1,det,1", "2:3", "type machine"),
        (f"{HEAD}\nA,1,saw,1,5", "2:5", "decimal comma"),
        (f"{HEAD},due\nA,1,saw,1,5,\nB,1,saw,2,", "2:4", "decimal comma"),
        (f"{HEAD}\nA,1,saw", "2:4", "no process_time"),
        (f"{HEAD}\nA,1,saw,1\n,2,saw,1", "3:1", "has no order"),
        (f"{HEAD}\nA,1,saw,1\nTotal,,,1", "3:2", "a total"),
        (f"{HEAD}\nA,1,saw,1\nB,1,saw,1\nA,1,saw,2", "4:2", "on line 2 already"),
        (f"{HEAD}\nA,1.5,saw,1", "2:2", "step's number"),
        (f"{HEAD}\nA,1,saw,-1", "2:4", "negative"),
        (f"{HEAD}\nA,1,saw,#N/A", "2:4", "'#N/A'"),
        (f"{HEAD}\nA,1,saw,1:30", "2:4", "minutes and seconds"),
        (f"{HEAD}\nA,1,saw,3\nA,2,saw,5 min", "2:4", "line 3"),
        (f"{HEAD} (Std)\nA,1,saw,3", "2:4", "states none that is known"),
        (f"{HEAD} (min),due\nA,1,saw,3,60", "2:5", "could be seconds"),
        (f'{HEAD}\nA,1,saw,"1,234"', "2:4", "decimal_mark"),
        ("order;step;machine;time\nA;1;saw;1.234", "2:4", "decimal_mark"),
        (f"{HEAD},due\nA,1,saw,1,5\nA,2,saw,1,6", "3:5", "another due"),
        (f"{HEAD},priority\nA,1,saw,1,5\nA,2,saw,1,6", "3:5", "another priority"),
        (f"{HEAD},due\nA,1,saw,1,04/03/2027", "2:5", "two ways"),
        (f"{HEAD},due\nA,1,saw,1,13/03/2027\nB,1,saw,1,03/14/2027", "2:5", "another order"),
        (f"{HEAD},due\nA,1,saw,1,2027-02-29", "2:5", "not a valid date"),
        (f"{HEAD},due\nA,1,saw,1,46450.5", "2:5", "date saved as a number"),
        (f"{HEAD},due\nA,1,saw,1,20270305", "2:5", "date saved as a number"),
        (f"{HEAD},due\nA,1,saw,1,2027-03-05T10:00Z", "2:5", "time zone"),
        (f'{HEAD},note\nA,1,saw,1,"open\nB,1,saw,1,x\n', "2:1", "never closed"),
        (f'{HEAD},note\nA,1,saw,1,"\nB,1,saw,1,"\n', "2:1", "runs on"),
        (f"{HEAD}\nMüller,1,saw,1".encode("cp1252"), "2:2", "UTF-8"),
        (b"PK\x03\x04\x14\x00", "1:6", "workbook"),
    ],
)
def test_a_mistake_names_its_row_and_cause(check, content, place, cause):
    message = check(content, START, status=2)
    assert message.startswith(f"o.csv:{place}: "), message
    assert cause in message


def test_a_date_needs_a_start(check):
    assert "run: {start:" in check(f"{HEAD},due\nA,1,saw,1,2027-03-05", status=2)


def sampled(keys):
    return f"""
        actors:
          a: {{type: source, interval: 0, limit: 4, to: m}}
          m: {{type: machine, process_time: {{samples: s.csv, order: sequence, {keys}}}}}
    """


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("cycle\n1.5\n2\n0.25\n", "unit: min"),
        ("90\n120\n15\n", ""),
        ("Cycle\n1,5\n\n2\n0,25\n", "column: cycle, unit: min"),
        ("Cycle\nn;Cycle (min);by\n1;1,5;x\n2;;x\n3;2;y\n4;0,25;y\n", "column: cycle"),
        ("n\tcycle_time\n1\t0:01:30\n2\t2 min\n3\t15 s\n", "column: Cycle time"),
    ],
)
def test_samples(run, write, content, keys):
    write("s.csv", content)
    assert [time for time, _ in run(sampled(keys)).events("finish")] == [90, 210, 225, 315]


@pytest.mark.parametrize(
    ("content", "keys", "cause"),
    [
        ("n,cycle\n1,2\n", "column: cylce", "did you mean 'cycle'?"),
        ("n,cycle\n1,2\n", "", "column: NAME"),
        ("n,cycle\n1,\n", "column: cycle", "is empty"),
        ("n,cycle\n1,2\n2,n/a\n", "column: cycle", "s.csv:3:2: 'n/a'"),
        ("n,cycle\n1,2\n2,-3\n", "column: cycle", "negative"),
        ("n,cycle\n1,2\nTotal,2\n", "column: cycle", "sums up"),
        ("cycle (h)\n2\n", "column: cycle, unit: min", "another unit"),
        ("cycle,cycle\n2,3\n", "column: cycle", "two columns"),
    ],
)
def test_a_mistake_in_samples(run, write, content, keys, cause):
    write("s.csv", content)
    assert cause in run(sampled(keys), status=2).stderr


def test_the_job_shop_does_each_step_once_and_only_on_shift(everywhere, root):
    result = everywhere(root / "configs" / "jobshop.yaml")
    with (root / "configs" / "jobshop.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert result.json["parts"]["finished"] == len({row["order"] for row in rows})
    assert len(result.events("_C2")) == len({(row["order"], row["step"]) for row in rows})

    lathes = [result.json["actors"][name] for name in ("lathe-1", "lathe-2")]
    turning = sum(60 * int(row["time (min)"]) for row in rows if row["machine"] == "lathe")
    busy = sum(lathe["share"]["busy"] for lathe in lathes) * result.json["time"]
    assert busy == pytest.approx(turning)
    assert result.json["bottleneck"]["actor"].startswith("lathe")
    for time, _ in result.events("_C2"):
        day, hour = divmod(time / 3600 + 6, 24)
        assert day % 7 < 5
        assert 6 <= hour < 22
