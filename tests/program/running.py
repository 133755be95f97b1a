"""For tests that start takt themselves, to watch it or signal it while it runs."""

import json
import os
import pty
import select
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 60  # seconds, after which a test stops waiting and fails


@contextmanager
def on_terminal(command, folder, **options):
    """Starts a command whose standard error is a terminal. Gives it and a wait for text there."""
    near, far = pty.openpty()
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=far,
        text=True,
        start_new_session=True,
        **options,
    )
    seen = bytearray()

    def wait_for(text):
        deadline = time.monotonic() + PATIENCE
        while text.encode() not in seen:
            assert time.monotonic() < deadline, f"{text!r} never came, only {seen!r}"
            if select.select([near], [], [], 0.1)[0]:
                seen.extend(os.read(near, 4096))
        del seen[: seen.index(text.encode()) + len(text)]

    try:
        yield process, wait_for
    finally:
        process.kill()
        process.communicate()
        os.close(near)
        os.close(far)


def wait_until(condition, what="a condition"):
    """Gives the first true result of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.005)
    return found


def children_of(pid):
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in listings for child in listing.read_text().split()]


def portable(json_text):
    """All that no placement may change, with keys in order and numbers as they are written."""
    pairs = json.loads(json_text, object_pairs_hook=list, parse_float=str, parse_int=str)
    return [pair for pair in pairs if pair[0] != "run"]
