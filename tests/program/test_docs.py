"""Runs the commands and loads the models of the README and of docs/.

A page runs from top to bottom with takt installed, in a fresh folder that has a copy of share/takt.

    ```sh        runs under `bash -e`
    ```console   the lines that begin with `$ ` run so too, and each other line must appear in the
                 output, in order; spacing is ignored, and `...` stands for anything
    ```yaml      with a top-level `actors:`, it must pass `takt check`

Comments just before a block change that:

    <!-- file: NAME -->    saves the block under that name first
    <!-- exit: N -->       the status to expect, instead of 0
    <!-- not run: WHY -->  skips it
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import textwrap

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"^(?P<marks>(?: *<!-- .* -->\n+)*)"
    r"(?P<fence> *```)(?P<language>\w*)\n(?P<body>(?s:.*?))^(?P=fence)$",
    re.MULTILINE,
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def shell(script, folder, environment):
    """The status and the output. Whatever the script left in the background is ended."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=folder,
            env=environment | {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(timeout=300)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
        output.seek(0)
        return status, output.read().decode(errors="replace")


def first_missing(shown, output):
    """The first of the lines shown that the output does not have in its turn."""
    printed = ("".join(line.split()) for line in output.splitlines())
    for line in shown:
        pattern = ".*".join(map(re.escape, "".join(line.split()).split("...")))
        if line.strip(". ") and not any(re.fullmatch(pattern, each) for each in printed):
            return line
    return None


def split_console(body):
    commands, shown = [], []
    for line in body.splitlines():
        if commands and commands[-1].endswith("\\"):
            commands.append(line)
        elif line.startswith("$ "):
            commands.append(line[2:])
        else:
            shown.append(line)
    return "\n".join(commands), shown


def try_block(block, folder, environment):
    """What is wrong with it, or None."""
    marks = dict(re.findall(r"<!-- ([a-z ]+): (.*?) -->", block["marks"]))
    body, language = textwrap.dedent(block["body"]), block["language"]
    if unknown := set(marks) - {"file", "exit", "not run"}:
        return f"unknown mark {unknown}"
    if "file" in marks:
        (folder / marks["file"]).parent.mkdir(parents=True, exist_ok=True)
        (folder / marks["file"]).write_text(body)
    if "not run" in marks:
        return None

    shown = []
    if language == "console":
        script, shown = split_console(body)
    elif language == "yaml" and re.search(r"^actors:", body, re.MULTILINE):
        model = marks.get("file", "unnamed.yaml")
        (folder / model).write_text(body)
        script = f"takt check {model}"
    elif language in ("sh", "bash") and "file" not in marks:
        script = f"set -o pipefail\n{body}"
    else:
        return None
    status, output = shell(script, folder, environment)
    if status != int(marks.get("exit", 0)):
        return f"exit {status}:\n{output}"
    missing = first_missing(shown, output)
    return missing and f"the line\n{missing}\nis not in the output:\n{output}"


@each_page
def test_commands_and_models_work(page, tmp_path, binary, installed):
    prefix, environment = installed
    shutil.copytree(prefix / "share/takt", tmp_path, dirs_exist_ok=True)
    (tmp_path / "build").symlink_to(binary.parent)
    (tmp_path / "actors").symlink_to(ROOT / "actors")

    text = page.read_text()
    faults = [
        f"{page.name}:{len(text[: block.start('body')].splitlines())}: {fault}"
        for block in BLOCK.finditer(text)
        if (fault := try_block(block, tmp_path, environment))
    ]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_output_is_matched_in_order_and_whole():
    output = "parts  6 in 2 ms\nend\n"
    assert first_missing(["parts 6 in ...", "...", "end"], output) is None
    assert first_missing(["parts 7 in ..."], output) == "parts 7 in ..."
    assert first_missing(["parts 6"], output) == "parts 6"
    assert first_missing(["end", "parts ..."], output) == "parts ..."
