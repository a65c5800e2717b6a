"""Finding, starting and stopping the programs that `.ci/tools` installs."""

import itertools
import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.cluster.harness.waiting import until
from tests.shared import TOOLS

# Below the kernel's range for outgoing connections, in a network that is the run's own.
_ports = itertools.count(20000)


def free_port():
    return next(_ports)


def tool(name):
    """Return an installed program's path. Without it the test is skipped."""
    path = TOOLS / "bin" / name
    if not path.exists():
        pytest.skip(f"needs {name}: run .ci/tools")
    return path


def source(name):
    """Return the module source of a Go tool, which holds its CRDs and charts."""
    tool(name)
    return TOOLS / "source" / name


def add_host(name, address="127.0.0.1"):
    """Make a name resolve, in the hosts file that `tests/cluster/run` gave this run."""
    assert os.environ.get("HOLDFAST_ISOLATED"), "this would write to the machine's own hosts file"
    with Path("/etc/hosts").open("a") as hosts:
        hosts.write(f"{address} {name}\n")


class Process:
    """A server that logs to a file, and can be stopped and started again."""

    def __init__(self, log, command, env=None):
        self.log = log
        self.command = [str(word) for word in command]
        self.env = {name: str(value) for name, value in (env or {}).items()}
        self._child = None

    @property
    def pid(self):
        return self._child.pid

    @property
    def running(self):
        return self._child is not None and self._child.poll() is None

    def start(self):
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command, env=os.environ | self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        return self

    def stop(self, how=signal.SIGKILL):
        if self.running:
            self._child.send_signal(how)
            self._child.wait()

    @contextmanager
    def suspended(self):
        """Keep it from doing anything until the block ends."""
        os.kill(self.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.pid, signal.SIGCONT)

    def tail(self, lines=25):
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-lines:])

    def wait_until(self, check, what):
        """Wait for a condition, failing at once, with the log, if the process ends first."""

        def alive_and_true():
            assert self.running, f"{self.log.stem} ended:\n{self.tail()}"
            return check()

        return until(alive_and_true, lambda: f"{what}; {self.log} ends:\n{self.tail()}", every=0.1)

    def wait_for_port(self, port, address="127.0.0.1"):
        def listening():
            with socket.socket() as probe:
                return probe.connect_ex((address, port)) == 0

        self.wait_until(listening, f"{self.log.stem} to listen on {port}")
        return self
