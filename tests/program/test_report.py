"""--report, as a real browser shows it."""

import json
import os
import re
import shutil

import pytest
from running import wait_until
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

UNITS = {"": 1, "%": 0.01, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400}
UNITS |= {"/s": 1, "/h": 1 / 3600, "/d": 1 / 86400}

SHOP = """
    run: {until: 2 d, warmup: 2 h, group_by: family}
    actors:
      blanks:
        type: source
        interval: {exponential: 5 min}
        attributes: {family: {choice: [shaft, flange]}}
        due_in: 40 min
        to: cell
      cell: {type: determiner, machines: mill, to: wash}
      mill:
        type: machine
        count: 3
        process_time: {uniform: [5 min, 11 min]}
        setup: {by: family, time: 3 min}
        failures: {between: {exponential: 3 h}, repair: 20 min}
      wash: {type: machine, process_time: 2 min}
    """


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1300,2400"
    for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    options.add_argument(f"--user-data-dir={tmp_path_factory.mktemp('profile')}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def show(browser, tmp_path):
    """Opens report.html. After the test, it must have logged nothing and fetched nothing."""
    page = tmp_path / "report.html"

    def is_drawn():
        """The driver sometimes returns from `get` while the page is still loading."""
        assert browser.get_log("browser") == []
        return browser.execute_script(
            "return document.readyState === 'complete' && document.body.dataset.ready"
        )

    def call():
        browser.get(page.as_uri())
        wait_until(is_drawn, "the page")
        return browser

    yield call
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [
        event["params"] for event in events if event["method"] == "Network.requestWillBeSent"
    ]
    fetched = {each["request"]["url"] for each in requests if each["documentURL"] == page.as_uri()}
    assert {url for url in fetched if not url.startswith("data:")} == {page.as_uri()}


@pytest.fixture
def report(run, show):
    def call(model, *arguments, **options):
        results = run(model, "--report", "report.html", *arguments, trace=False, **options).json
        return results, show()

    return call


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text())[1])


def text_of(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector).get_attribute("textContent")


def series_of(page, section):
    script = "return Chart.getChart(document.querySelector(arguments[0])).data.datasets"
    return page.execute_script(f"{script}.map((set) => set.data)", f"#{section} canvas")


def at(tree, path):
    for key in path:
        tree = tree.get(key) if isinstance(tree, dict) else None if tree is None else tree[key]
    return tree


def check_figures(page, results, half_width_of):
    """Reads each figure as a person would, and returns how many had an interval."""
    shown = page.execute_script(
        "return [...document.querySelectorAll('[data-path]')]"
        ".map((node) => [JSON.parse(node.dataset.path), node.textContent])"
    )
    assert len(shown) > 20
    for path, text in shown:
        expected = [at(results, path), half_width_of(path) or 0]
        if expected[0] is None:
            assert not re.search(r"\d", text), path
            continue
        pieces = re.findall(r"(-?[\d,.]+) ?([a-z/%]*)", text)
        read = [float(digits.replace(",", "")) * UNITS[unit] for digits, unit in pieces]
        assert read[0] == pytest.approx(expected[0], rel=0.0051), (path, text)
        assert sum(read[1:]) == pytest.approx(expected[1], rel=0.051), (path, text)
    return sum("±" in text for _, text in shown)


@pytest.mark.parametrize("replications", [1, 4])
def test_the_figures_are_those_of_the_json(report, replications):
    results, page = report(SHOP, "--replications", replications, "--seed", 2**62 + 1)
    intervals = check_figures(page, results, lambda path: at(results.get("intervals"), path))
    assert (intervals > 10) == (replications > 1)
    machines = ["mill-1", "mill-2", "mill-3", "wash"]
    assert series_of(page, "shares")[0] == [results["actors"][m]["share"]["busy"] for m in machines]
    assert text_of(page, ".bottleneck .name") == "mill"
    assert f"takt {results['run']['version']} from seed {2**62 + 1}" in text_of(page, "#model")
    assert "setup: {by: family, time: 3 min}" in text_of(page, "#model pre")


def test_the_curves_and_the_histogram_agree_with_the_trace(run, tmp_path):
    done = run(SHOP, "--report", "report.html")
    data = data_of(tmp_path / "report.html")
    created = {part: time for time, part in done.events("create")}
    finished = done.events("finish")
    times = data["curves"]["times"]
    assert 128 <= len(times) <= 256
    assert times[-1] == 2 * 86400
    assert data["curves"]["in_system"] == [
        sum(time <= now for time in created.values()) - sum(time <= now for time, _ in finished)
        for now in times
    ]

    (cell,) = data["curves"]["queues"]
    paired = {part: time for time, part in done.events("_C2")}
    for start, end, mean in list(zip(times, times[1:], cell["means"][1:], strict=False))[12:]:
        waited = [
            min(paired.get(part, end), end) - max(time, start) for part, time in created.items()
        ]
        assert mean == pytest.approx(sum(max(w, 0) for w in waited) / (end - start), abs=1e-6)

    width, counts = data["histogram"]["width"], data["histogram"]["counts"]
    bins = [(time - created[part]) // width for time, part in finished if time > 7200]
    assert counts == [bins.count(index) for index in range(len(counts))]
    assert data["histogram"]["beyond"] == len(bins) - sum(counts) <= 0.005 * len(bins)


def test_the_report_changes_no_result_and_no_placement_changes_it(run, tmp_path):
    model = SHOP.replace("until: 2 d,", "").replace("due_in:", "limit: 200\n        due_in:")
    plain = run(model)
    pages = []
    for processes in (1, "each"):
        done = run(model, "--report", "report.html", "--processes", processes)
        assert (done.trace, done.portable_json()) == (plain.trace, plain.portable_json())
        pages.append(data_of(tmp_path / "report.html"))
        del pages[-1]["results"]["run"]
    assert pages[0] == pages[1]


def test_the_gantt_chart_answers_the_pointer_and_zooms(report):
    _, page = report("""
        actors:
          blanks: {type: source, at: [0], attributes: {colour: red}, to: saw}
          saw:
            type: machine
            process_time: 20
            setup: {by: colour, time: 10}
            failures: {between: 20, repair: 10}
            to: mill
          mill: {type: machine, process_time: 10}
        """)
    assert "Cut short" not in text_of(page, "#gantt")
    canvas = page.find_element(By.CSS_SELECTOR, "#gantt canvas")
    scales = "const {x, y} = Chart.getChart(arguments[0]).scales;"

    def point_at(time, lane):
        script = f"{scales} return [x.getPixelForValue({time}), y.getPixelForValue({lane})]"
        x, y = page.execute_script(script, canvas)
        offset = x - canvas.size["width"] / 2, y - canvas.size["height"] / 2
        ActionChains(page, 0).move_to_element_with_offset(canvas, *offset).perform()
        return page.find_element(By.CSS_SELECTOR, ".tip").text

    def view():
        return page.execute_script(f"{scales} return [x.min, x.max]", canvas)

    assert point_at(5, 1) == "saw: setup, blanks:1\n0 s to 10 s (10 s)"
    assert point_at(25, 1) == "saw: down, blanks:1\n20 s to 30 s (10 s)"
    assert point_at(45, 0) == "mill: busy, blanks:1\n40 s to 50 s (10 s)"
    assert point_at(25, 0) == ""
    page.find_element(By.CSS_SELECTOR, "[aria-label='Zoom in']").click()
    assert view() == [12.5, 37.5]
    ActionChains(page, 0).drag_and_drop_by_offset(canvas, -100, 0).perform()
    assert 13 < view()[0] < 17


def test_the_theme_follows_the_browser_and_the_button(report, show):
    _, page = report(SHOP)

    def brightness():
        colour = page.find_element(By.TAG_NAME, "body").value_of_css_property("background-color")
        return int(re.findall(r"\d+", colour)[0])

    dark = [{"name": "prefers-color-scheme", "value": "dark"}]
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": dark})
    show()
    assert brightness() < 50
    page.find_element(By.ID, "theme").click()
    assert brightness() > 200


def test_late_orders_and_users_text(report, write):
    hostile = "</script><img src=x onerror=alert(1)><!--"
    rows = [
        f"{hostile},10,1,mill,30",
        "early,99,1,mill,10",
        "open,45,1,mill,90",
        "far,999,1,mill,1",
    ]
    write("orders.csv", "\n".join(["order,due,step,machine,time", *rows, ""]))
    _, page = report(f"""
        # {hostile}
        run: {{until: 60, group_by: tag}}
        actors:
          office: {{type: source, orders: orders.csv, attributes: {{tag: "{hostile}"}}, to: shop}}
          shop: {{type: determiner, machines: mill}}
          mill: {{type: machine}}
        """)
    cells = [cell.text for cell in page.find_elements(By.CSS_SELECTOR, "#late td")]
    assert cells == [
        hostile,
        "0 s",
        "10 s",
        "30 s",
        "20 s",
        "open",
        "0 s",
        "45 s",
        "not yet",
        "15 s",
    ]
    assert text_of(page, "#groups td") == hostile
    assert f"# {hostile}" in text_of(page, "#model pre")
    assert page.find_elements(By.TAG_NAME, "img") == []


def test_names_stay_text_in_a_run_and_in_a_sweep(report, takt, show):
    name = "</script><img src=x>&amp;"
    actors = {
        "__proto__": {"type": "source", "interval": 2, "attributes": {"tag": 1}, "to": name},
        name: {"type": "machine", "process_time": 1},
    }
    _, page = report({"run": {"until": 9}, "actors": actors})
    cells = page.find_elements(By.CSS_SELECTOR, "#actors td:first-child")
    assert {cell.text for cell in cells} == set(actors)
    assert page.find_elements(By.TAG_NAME, "img") == []
    varied = f"actors.__proto__.attributes.tag=a,{name}"
    takt("sweep", "model.yaml", "--vary", varied, "--report", "report.html")
    assert name in text_of(show(), "#points")
    assert page.find_elements(By.TAG_NAME, "img") == []


def test_an_order_that_was_due_before_the_start_is_overdue(run, write, tmp_path):
    write("orders.csv", "order,due,step,machine,time\nold,2027-02-28,1,mill,9 h\n")
    model = """
        run: {start: 2027-03-01, until: 1 h}
        actors:
          office: {type: source, orders: orders.csv, to: shop}
          shop: {type: determiner, machines: mill}
          mill: {type: machine}
        """
    run(model, "--report", "report.html")
    late = data_of(tmp_path / "report.html")["late"]
    assert (late["open"], [row["tardiness"] for row in late["rows"]]) == (1, [25 * 3600])


def test_a_full_gantt_chart_says_where_it_ends(report):
    # A bar each second, and room for 40,000.
    _, page = report("""
        run: {until: 1 d}
        actors:
          blanks: {type: source, interval: 2, to: mill}
          mill: {type: machine, process_time: 1}
        """)
    assert text_of(page, "#gantt strong") == "Cut short: the chart has the first 11.1 h of 24 h. "


def test_a_deadlock_is_named(report):
    _, page = report(
        """
        actors:
          blanks: {type: source, at: [0, 1], to: a}
          a: {type: machine, process_time: 1, to: b}
          b: {type: machine, process_time: 2, to: a}
        """,
        status=3,
    )
    assert text_of(page, ".alert") == "Deadlock at 3 s: a, b wait for each other."


def test_a_run_of_no_length_has_a_page(report):
    _, page = report("actors: {blanks: {type: source, at: [0]}}")
    assert "1 finished" in text_of(page, ".tiles")


def test_ten_thousand_machines(report, tmp_path):
    _, page = report("""
        run: {until: 60}
        actors:
          blanks: {type: source, interval: 0.00012, to: cell}
          cell: {type: determiner, machines: mill}
          mill: {type: machine, count: 10000, process_time: {exponential: 1}}
        """)
    assert (tmp_path / "report.html").stat().st_size < 10e6
    cut = r"Cut short: the chart has the first [\d.]+ s of 60 s, and 100 of 10,000 machines\. "
    assert re.fullmatch(cut, text_of(page, "#gantt strong"))
    page.find_element(By.CSS_SELECTOR, "#actors input").send_keys("mill-9876")
    assert text_of(page, "#actors td") == "mill-9876"


def test_a_long_line_is_drawn_around_its_bottleneck(report):
    actors = {"m0": {"type": "source", "at": [0, 0, 0], "to": "m1"}, "m1000": {"type": "sink"}}
    for index in range(1, 1000):
        time = 5 if index == 700 else 1
        actors[f"m{index}"] = {"type": "machine", "process_time": time, "to": f"m{index + 1}"}
    _, page = report({"actors": actors})
    assert text_of(page, ".bottleneck .name") == "m700"
    assert "120 of 1,001 entries" in text_of(page, "#diagram")
    assert len(page.find_elements(By.CSS_SELECTOR, ".edge")) == 119


def test_a_sweep_has_curves_with_intervals(takt, write, show, tmp_path):
    varied = ["--vary", "actors.mill.count=3..5", "--vary", "actors.cell.rule=fifo,lifo"]
    files = ["--json", "sweep.json", "--report", "report.html"]
    takt("sweep", write("shop.yaml", SHOP), *varied, "--replications", 3, *files)
    sweep = json.loads((tmp_path / "sweep.json").read_text())
    page = show()

    def half_width_of(path):
        return at(sweep, ["half_width" if key == "mean" else key for key in path])

    assert check_figures(page, sweep, half_width_of) > 10
    ranked_by = sweep["rank"]["figure"]
    drawn = [point for series in series_of(page, "curve-0") for point in series]
    assert sorted((p["x"], p["y"] * 60, p["halfWidth"] * 60) for p in drawn) == [
        pytest.approx(point)
        for point in sorted(
            (
                int(p["values"]["actors.mill.count"]),
                p["mean"][ranked_by],
                p["half_width"][ranked_by],
            )
            for p in sweep["points"]
        )
    ]
