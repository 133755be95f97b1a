"""For tests that watch takt, or signal it, while it runs."""

import os
import pty
import select
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path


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
        deadline = time.monotonic() + 30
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


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def children_of(pid):
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listing in listings for child in listing.read_text().split()]
