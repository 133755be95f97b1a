"""What the benchmark's sections measure with.

A section is a file in sections/ with `def measure(bench: Bench) -> list[Table]`. Speed on a shared
machine drifts, so whatever is compared runs in turns, and a figure is the median of those turns.
"""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parents[1]

Json = dict[str, Any]


@dataclass
class Table:
    """It replaces the text between <!--NAME--> and <!--/--> in the README and in docs/."""

    name: str
    header: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def add(self, *cells: str) -> None:
        self.rows.append(list(cells))
        print("  ", " | ".join(cells), file=sys.stderr, flush=True)

    def markdown(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = [self.header, ["-" * width for width in widths], *self.rows]
        return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


@dataclass
class Outcome:
    """One command: its standard output, wall time and peak resident memory."""

    output: str
    seconds: float
    megabytes: float

    @property
    def json(self) -> Json:
        results: Json = json.loads(self.output)
        return results

    def number(self, unit: str) -> float:
        """The number that the output has just before this unit."""
        found = re.search(rf"([\d.]+) {re.escape(unit)}", self.output)
        if found is None:
            raise ValueError(f"no figure in {unit} in {self.output!r}")
        return float(found[1])


@dataclass
class Bench:
    takt: Path
    folder: Path
    """Scratch space, and the working directory of every command."""
    repeats: int
    scale: float
    """Sections multiply the lengths of their runs by this."""
    only: str
    peers: bool
    figures: dict[str, str]
    """Single figures for running text, marked in the pages as tables are."""
    compiled: set[Path] = field(default_factory=set)
    """A kept folder may hold programs of an earlier benchmark, so being there is not enough."""

    def wanted(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if re.search(self.only, name)]

    def sized(self, count: float) -> int:
        return max(1, round(count * self.scale))

    def write(self, name: str, content: str | Json) -> Path:
        """A dict is written as JSON, which is also YAML."""
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return path

    def command(self, *words: object) -> Outcome:
        # A child of this process would count Python's own memory in its peak.
        memory = self.folder / "peak-memory"
        line = ["/usr/bin/time", "-f", "%M", "-o", str(memory), *map(str, words)]
        start = time.perf_counter()
        done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(line[5:])} failed:\n{done.stderr}")
        return Outcome(done.stdout, seconds, int(memory.read_text()) * 1024 / 1e6)

    def run(self, model: Path, *arguments: object) -> Json:
        """The results of `takt run`."""
        return self.command(self.takt, "run", model, "--json", "-", *arguments).json

    def compile(self, source: Path, *flags: object) -> Path:
        program = self.folder / source.stem
        if source not in self.compiled:
            self.command("c++" if source.suffix == ".cpp" else "cc", "-o", program, source, *flags)
            self.compiled.add(source)
        return program

    def bare_loop(self, shape: str, machines: int, parts: int) -> float:
        """The rate of a loop that is written for one model, in parts or operations a second."""
        program = self.compile(BENCH / "yardsticks/bare_loop.c", "-O2", "-lm")
        return rate_of(self.command(program, shape, machines, parts), shape)

    def bare_zmq(self, peers: int) -> tuple[float, float]:
        """ZeroMQ with no simulation: the seconds of its start-up, and those of one round trip."""
        program = self.compile(BENCH / "yardsticks/bare_zmq.c", "-O2", "-lzmq")
        outcome = self.command(program, peers, self.sized(20_000), 1)
        return outcome.number("s\n"), 1 / outcome.number("round trips/s")

    def medians(self, turn: Callable[..., Mapping[str, float]], *given: object) -> dict[str, float]:
        """Repeats `turn(*given)`, which runs each rival once, and gives each figure's median."""
        turns = [turn(*given) for _ in range(self.repeats)]
        return {key: statistics.median(each[key] for each in turns) for key in turns[0]}


def rate_of(outcome: Outcome, shape: str) -> float:
    return outcome.number("parts/s" if shape == "cell" else "operations/s")


def running_seconds(results: Json) -> float:
    """The wall time of a run without its start-up."""
    return float(results["run"]["wall_seconds"] - results["run"]["startup_seconds"])


def digits(value: float) -> str:
    """Three significant digits at most, and never an exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 100 else f"{rounded:.10f}".rstrip("0").rstrip(".")


def at_least(value: float, target: float) -> str:
    return f"≥ {digits(target)}" + ("" if value >= target else ", **missed**")


def at_most(value: float, target: float) -> str:
    return f"≤ {digits(target)}" + ("" if value <= target else ", **missed**")
