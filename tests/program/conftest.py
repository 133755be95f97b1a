"""Fixtures for the tests that run takt as its users do. The variable TAKT names the binary."""

import csv
import io
import json
import os
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from running import portable

ROOT = Path(__file__).resolve().parents[2]
TAKT = Path(os.environ.get("TAKT", ROOT / "build" / "takt")).resolve()

# A sanitizer's default status, 1, would pass for a run that failed as the test expected.
SANITIZER_STATUS = 86
os.environ.setdefault("ASAN_OPTIONS", f"exitcode={SANITIZER_STATUS}")
os.environ.setdefault("UBSAN_OPTIONS", f"exitcode={SANITIZER_STATUS}:print_stacktrace=1")
# Otherwise GLib keeps small blocks in pools of its own, where the sanitizers cannot see them.
os.environ.setdefault("G_SLICE", "always-malloc")


@dataclass
class Run:
    """What `takt run` left. `json` and `trace` are None where it wrote no such file."""

    status: int
    stdout: str
    stderr: str
    json_text: str | None
    trace: str | None

    @property
    def json(self):
        return None if self.json_text is None else json.loads(self.json_text)

    @property
    def rows(self):
        """The trace, as dicts with the keys time (a float), actor, event, part and peer."""
        rows = csv.DictReader(io.StringIO(self.trace))
        return [{**row, "time": float(row["time"])} for row in rows]

    def events(self, event, actor=None):
        """(time, part) for each row of that event, at one actor or at all."""
        return [
            (row["time"], row["part"])
            for row in self.rows
            if row["event"] == event and actor in (None, row["actor"])
        ]

    def portable_json(self):
        return portable(self.json_text or "{}")


@pytest.fixture(scope="session")
def root():
    """The top of the source tree."""
    return ROOT


@pytest.fixture(scope="session")
def binary():
    """The path of takt, for tests that start it themselves. Its folder is the build folder."""
    return TAKT


@pytest.fixture(scope="session")
def sanitized():
    """Whether takt has AddressSanitizer, which cannot start under a cap on address space."""
    return b"__asan_init" in TAKT.read_bytes()


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A prefix that this build is installed into, and an environment that uses it."""
    prefix = tmp_path_factory.mktemp("prefix")
    command = ["cmake", "--install", TAKT.parent, "--prefix", prefix]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    (library,) = prefix.rglob("libtakt.so")
    return prefix, os.environ | {
        "PATH": f"{prefix / 'bin'}:/usr/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(library.parent / "pkgconfig"),
        "LD_LIBRARY_PATH": str(library.parent),
    }


@pytest.fixture
def takt(tmp_path):
    """Runs takt in the test's folder, and checks its exit status unless `status` is None."""

    def call(*arguments, status=0, **options):
        options = {"cwd": tmp_path, "timeout": 120, "encoding": "utf-8", **options}
        command = [TAKT, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, check=False, **options)
        assert done.returncode != SANITIZER_STATUS, done.stderr
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    return call


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's folder: bytes as they are, text dedented, a dict as JSON."""

    def call(name, content):
        if isinstance(content, dict):
            content = json.dumps(content, indent=1, ensure_ascii=False)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return call


@pytest.fixture
def compile_actor(write):
    """Compiles the C code of a custom actor into NAME.so in the test's folder, as users do."""

    def call(name, code):
        source = write(f"{name}.c", code)
        flags = ["-shared", "-fPIC", "-I", ROOT / "actors/include"]
        subprocess.run(["cc", *flags, "-o", source.with_suffix(".so"), source], check=True)

    return call


@pytest.fixture
def run(takt, write, tmp_path):
    """Runs a model, which is a Path or else the content of model.yaml, and gives a Run."""

    def call(model, *arguments, trace=True, **options):
        path = model if isinstance(model, Path) else write("model.yaml", model).name
        outputs = tmp_path / "results.json", tmp_path / "trace.csv"
        for output in outputs:
            output.unlink(missing_ok=True)
        flags = ["--json", outputs[0].name] + (["--trace", outputs[1].name] if trace else [])
        done = takt("run", path, *flags, *arguments, **options)
        texts = [output.read_bytes().decode() if output.exists() else None for output in outputs]
        return Run(done.returncode, done.stdout, done.stderr, *texts)

    return call


@pytest.fixture
def everywhere(run):
    """As `run`, in each placement. All must give the same bytes; the first one's Run comes back."""

    def call(model, *arguments, placements=(1, 2, "each"), **options):
        first = run(model, *arguments, "--processes", placements[0], **options)
        for placement in placements[1:]:
            other = run(model, *arguments, "--processes", placement, **options)
            where = f"with --processes {placement}"
            assert other.status == first.status, f"the status differs {where}: {other.stderr}"
            assert lines(other.trace) == lines(first.trace), f"the trace differs {where}"
            assert other.portable_json() == first.portable_json(), f"the JSON differs {where}"
        return first

    return call


def lines(text):
    """pytest finds the first difference of two lists at once, and that of long texts slowly."""
    return None if text is None else text.split("\n")
