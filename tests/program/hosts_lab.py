"""What the tests of many hosts share: jobs to disturb, a network to cut, and namespaces."""

import contextlib
import os
import re
import select
import signal
import socket
import subprocess
import threading
from pathlib import Path

from running import PATIENCE, portable, wait_until

# The links go both ways, so that every worker is needed until the end.
MODEL = """
run: {until: 20 h, seed: 7}
actors:
  blanks: {type: source, interval: {exponential: 1 min}, to: cell}
  cell: {type: determiner, machines: mill, capacity: 9}
  mill:
    type: machine
    count: 3
    process_time: {triangular: [1 min, 2 min, 4 min]}
    failures: {between: {exponential: 2 h}, repair: 10 min}
"""


def results_in(path):
    return portable(Path(path).read_text())


def processes_in(group):
    """The names of a group's living processes, by id."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            head, _, tail = path.read_text(errors="replace").rpartition(") ")
            fields = tail.split()
            if fields and fields[0] != "Z" and int(fields[2]) == group:
                found[int(path.parent.name)] = head.partition("(")[2]
    return found


class Job:
    """A command in a process group of its own, which is ended on leaving a `with` block."""

    def __init__(self, command, folder, **environment):
        folder = Path(folder)
        (folder / "tmp").mkdir(exist_ok=True)
        own = {"TMPDIR": str(folder / "tmp"), "XDG_CONFIG_HOME": str(folder / "config")}
        outside = {name: text for name, text in os.environ.items() if "SLURM" not in name}
        self.process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=outside | own | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=os.setpgrp,
            bufsize=0,
        )
        self.pid = self.process.pid
        self.output = b""
        self.errors = ""
        self.listener = threading.Thread(target=self._listen, daemon=True)
        self.listener.start()

    def _listen(self):
        while chunk := self.process.stderr.read(4096):
            self.errors += chunk.decode(errors="replace")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pid in self.processes():
            self.signal(pid, signal.SIGKILL)
        self.process.wait()

    @staticmethod
    def signal(pid, number):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)

    def processes(self):
        return processes_in(self.pid)

    def workers(self):
        found = self.processes().items()
        return sorted(pid for pid, name in found if pid != self.pid and name != "takt-forker")

    def said(self, pattern):
        def found():
            ended = not self.listener.is_alive()
            match = re.search(pattern, self.errors)
            assert match or not ended, f"it never said {pattern!r}:\n{self.errors}"
            return match

        return wait_until(found, pattern)

    def port(self):
        return int(self.said(r"takt join tcp://\S+:(\d+)\n")[1])

    def read(self, total=float("inf")):
        """Reads standard output up to that size. A run that writes its trace there cannot get far
        ahead of this, so a test knows that it is in the middle, however fast the machine is."""
        while len(self.output) < total:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], f"hung: {self.errors}"
            if not (chunk := self.process.stdout.read(min(total - len(self.output), 1 << 16))):
                break
            self.output += chunk

    def finish(self, status=0):
        self.read()
        assert status in (self.process.wait(PATIENCE), None), self.errors
        assert not self.processes(), "processes were left behind"
        self.listener.join(PATIENCE)
        return self.output


class Relay:
    """Carries connections to a port on loopback, until it is told to break or stall them."""

    def __init__(self, target):
        self.target = target
        self.server = socket.create_server(("127.0.0.1", 0))
        self.endpoint = f"tcp://127.0.0.1:{self.server.getsockname()[1]}"
        self.links = []
        self.stalled = set()
        self.seen = bytearray()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.server.accept()[0]
                try:
                    far = socket.create_connection(("127.0.0.1", self.target))
                except OSError:
                    near.close()
                    continue
                link = near, far
                self.links.append(link)
                for ends in link, link[::-1]:
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=(link, *ends), daemon=True).start()

    def _carry(self, link, source, destination):
        with contextlib.suppress(OSError):
            while (chunk := source.recv(1 << 16)) and link not in self.stalled:
                self.seen += chunk
                destination.sendall(chunk)
        if link not in self.stalled:
            self.cut(link)

    def cut(self, link):
        with contextlib.suppress(ValueError):
            self.links.remove(link)
        for end in link:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def stall(self, link):
        """Nothing passes any more, and neither side is told."""
        self.stalled.add(link)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.shutdown(socket.SHUT_RDWR)
        self.server.close()
        for link in list(self.links):
            self.cut(link)


# Whatever is started inside ends with the command, and can reach nothing outside.
ISOLATED = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]


def isolation():
    """The command that makes such namespaces for this user, or None."""
    for command in ISOLATED, [*ISOLATED, "--map-root-user"]:
        trial = [*command, "ip", "link", "set", "lo", "up"]
        if subprocess.run(trial, capture_output=True, check=False).returncode == 0:
            return command
    return None
