"""--watch, in a real terminal."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios

import pytest

MODEL = """
    run: {until: 10}
    actors:
      blanks: {type: source, at: [0, 0, 0, 0, 0], to: cell}
      cell: {type: determiner, machines: mill}
      mill: {type: machine, count: 2, process_time: 100}
    """


@pytest.fixture
def watch(binary, write):
    """Gives the screen after each view and, last, at the end. It knows only a few codes."""

    def call(model, *arguments, size=(24, 100)):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *size, 0, 0))
        command = [binary, "run", write("model.yaml", model), "--watch", "--realtime", "12"]
        environment = {**os.environ, "TERM": "xterm"}
        output = b""
        with subprocess.Popen(
            [*command, *arguments], stdout=theirs, stderr=theirs, env=environment
        ) as takt:
            os.close(theirs)
            with contextlib.suppress(OSError):
                while chunk := os.read(ours, 65536):
                    output += chunk
        os.close(ours)
        assert takt.returncode == 0, output

        screens, lines = [], [""]
        for code, text in re.findall(r"\x1b\[(\d*[A-Za-z])|([^\x1b]+)", output.decode()):
            if code.endswith("A"):
                assert int(code[:-1]) < len(lines)
                lines[-1 - int(code[:-1]) :] = [""]
            elif code == "J":
                screens.append("\n".join(lines))
            else:
                assert code in ("", "K") or code.endswith("m")
                lines[-1:] = (lines[-1] + text.replace("\r", "")).split("\n")
        return [screen for screen in screens if screen], "\n".join(lines)

    return call


def test_it_shows_machines_queues_and_workers_and_then_makes_way(watch):
    views, end = watch(MODEL, "--processes", "each")
    assert len({re.match(r"clock (\S+)", view)[1] for view in views}) > 1
    assert all(view.count("clock 00") == 1 for view in views)
    assert re.search(r"mill-2 +busy +blanks:2 ", views[-1])
    assert re.search(r"cell +3 waiting", views[-1])
    assert len(re.findall(r"pid \d+", views[-1])) == 4
    assert "waiting" not in end
    assert "mill" in end


def test_it_fits_a_small_terminal(watch):
    views, _ = watch(MODEL.replace("count: 2", "count: 500"), size=(12, 40))
    assert "of 500)  495 idle  5 busy" in views[-1]
    for view in views:
        assert view.count("\n") < 12
        assert max(map(len, view.split("\n"))) < 40


def test_without_a_terminal_it_writes_plain_text(takt, write):
    done = takt("run", write("model.yaml", MODEL), "--watch", "--realtime", 20, "--json", "-")
    assert "mill-1" in done.stderr
    assert "\x1b" not in done.stderr
    assert done.stdout.startswith("{")
