"""What replications gain from a second core, and what a sweep and a report cost."""

import os

import models
from harness import Bench, Table, at_least, at_most


def on_cores(count: int) -> list[str]:
    cores = sorted(os.sched_getaffinity(0))[:count]
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


def replications(bench: Bench) -> dict[str, float]:
    model = bench.write("replicated.yaml", models.cell(10, bench.sized(500_000)))
    words = (bench.takt, "run", model, "--replications", 40)
    one, two = (bench.command(*on_cores(count), *words).seconds for count in (1, 2))
    return {"with": two, "without": one, "figure": one / two}


def sweep(bench: Bench) -> dict[str, float]:
    """Each point is a month of a cell of two. One run of a thousand months is all simulation."""
    month = 30 * 86_400
    model = bench.write("swept.yaml", models.cell(2, 1) | {"run": {"until": month}})
    points = bench.sized(1000)
    table = bench.folder / "sweep.csv"
    table.unlink(missing_ok=True)
    # A limit that is never reached makes the points differ without changing their work.
    vary = f"actors.feed.limit=1000001..{1_000_000 + points}"
    takt = (*on_cores(1), bench.takt)
    swept = bench.command(*takt, "sweep", model, "--vary", vary, "--csv", table).seconds
    single = bench.command(
        *takt, "run", model, "--until", points * month, "--set", "actors.feed.limit=1000000000"
    ).seconds
    return {"with": swept, "without": single, "figure": 100 * (1 - single / swept)}


def report(bench: Bench) -> dict[str, float]:
    model = bench.write("reported.yaml", models.cell(10, bench.sized(10_000_000)))
    page = bench.folder / "report.html"
    plain = bench.command(bench.takt, "run", model).seconds
    reported = bench.command(bench.takt, "run", model, "--report", page).seconds
    size = page.stat().st_size / 1e6
    return {"with": reported, "without": plain, "figure": 100 * (reported / plain - 1), "MB": size}


def measure(bench: Bench) -> list[Table]:
    studies = {
        "40 replications, on two cores and on one": (replications, "times as fast", at_least, 1.8),
        "a sweep of 1,000 points, and one run as long": (sweep, "% outside the runs", at_most, 10),
        "ten million parts, with a report and without": (report, "% more", at_most, 30),
    }
    table = Table("studies", ["study", "first, s", "second, s", "figure", "target"])
    for name in bench.wanted(studies):
        turn, unit, judge, target = studies[name]
        found = bench.medians(turn, bench)
        size = f"; {found['MB']:.1f} MB" if "MB" in found else ""
        table.add(
            name,
            f"{found['with']:.2f}",
            f"{found['without']:.2f}",
            f"{found['figure']:.2f} {unit}{size}",
            judge(found["figure"], target),
        )
    return [table]
