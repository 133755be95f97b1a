"""Measures takt beside its yardsticks and peers, and prints the tables of docs/benchmarks.md."""

import argparse
import importlib
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BENCH, ROOT, Bench

SECTIONS = sorted(path.stem for path in (BENCH / "sections").glob("[a-z]*.py"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; by default all")
    add("--takt", type=Path, default=ROOT / "build/takt", help="the binary to measure")
    add("--only", default="", metavar="REGEX", help="only the workloads whose names match")
    add("--repeats", type=int, default=5, help="turns to take the median of (5)")
    add("--scale", type=float, default=1, help="a factor for the lengths of the runs (1)")
    add("--no-peers", action="store_true", help="leave out SystemC and SimPy")
    add("--keep", type=Path, metavar="FOLDER", help="work there, and keep the models")
    add("--write", action="store_true", help="put the figures into the README and docs/")
    arguments = parser.parse_args()
    for name in set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {name}; there are {', '.join(SECTIONS)}")
    if arguments.write and (arguments.only or arguments.no_peers or arguments.scale != 1):
        parser.error("--write takes whole tables: leave out --only, --no-peers and --scale")
    return arguments


def describe_machine() -> str:
    named = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = named[1] if named else os.uname().machine
    compiler = subprocess.check_output(["cc", "--version"], text=True).splitlines()[0]
    return f"{len(os.sched_getaffinity(0))} cores of {processor}, with {compiler}"


def write_pages(figures: dict[str, str]) -> None:
    def fill(marked: re.Match[str]) -> str:
        return f"<!--{marked[1]}-->{figures.get(marked[1], marked[2])}<!--/-->"

    unplaced = set(figures)
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        text = page.read_text()
        unplaced -= set(re.findall(r"<!--([\w-]+)-->", text))
        page.write_text(re.sub(r"<!--([\w-]+)-->(.*?)<!--/-->", fill, text, flags=re.DOTALL))
    for name in sorted(unplaced):
        print(f"no page has a place marked <!--{name}-->", file=sys.stderr)


def measure_section(bench: Bench, name: str) -> bool:
    print(name, file=sys.stderr, flush=True)
    start = time.monotonic()
    try:
        tables = importlib.import_module(f"sections.{name}").measure(bench)
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return False
    print(f"   took {time.monotonic() - start:.0f} s", file=sys.stderr)
    for table in tables:
        if table.rows:
            print(f"\n{table.name}\n\n{table.markdown()}\n", flush=True)
            bench.figures[table.name] = f"\n\n{table.markdown()}\n\n"
    return True


def main() -> int:
    arguments = parse_arguments()
    # bare_zmq needs a descriptor for each of its thousand peers.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.TemporaryDirectory(prefix="takt-bench-") as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(
            takt=arguments.takt.resolve(),
            folder=folder,
            repeats=arguments.repeats,
            scale=arguments.scale,
            only=arguments.only,
            peers=not arguments.no_peers,
            figures={"machine": describe_machine()},
        )
        measured = [measure_section(bench, name) for name in arguments.sections or SECTIONS]
    print(f"Measured on {bench.figures['machine']}.")
    if arguments.write:
        write_pages(bench.figures)
    return 0 if all(measured) else 1


if __name__ == "__main__":
    sys.exit(main())
