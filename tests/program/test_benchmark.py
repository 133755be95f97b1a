"""The validation must hold, and the benchmark must still run. No time is judged."""

import re
import subprocess
import sys

import pytest


@pytest.fixture
def benchmark(root, binary):
    def call(*arguments):
        command = [sys.executable, root / "tests/bench/main.py", "--takt", binary, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


def test_results_agree_with_theory_and_published_makespans(benchmark):
    tables = benchmark("validation", "--scale", "0.04")
    assert "**no**" not in tables, tables
    assert tables.count("| yes") == 14
    assert len(re.findall(r"\| (\d+), \1\b", tables)) == 30


@pytest.mark.parametrize(
    ("section", "only"),
    [
        ("speed", ""),
        ("shapes", ""),
        ("blocks", ""),
        ("cluster", "cell-2"),
        ("scale", "sizes|plant|trace|lengths"),
        ("orders", ""),
        ("studies", ""),
        ("library", ""),
        ("hosts", "delay-0$"),
    ],
)
def test_each_table_has_a_place_in_the_docs(benchmark, root, sanitized, section, only):
    if sanitized:
        pytest.skip("only the optimised build is measured")
    small = ["--scale", "0.002", "--repeats", "1", "--no-peers", "--only", only]
    names = re.findall(r"^([\w-]+)\n\n\|", benchmark(section, *small), re.MULTILINE)
    pages = "".join(page.read_text() for page in root.glob("docs/*.md"))
    assert names
    assert [name for name in names if f"<!--{name}-->" not in pages] == []
