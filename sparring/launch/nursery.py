"""A process that imports torch once and forks the services that need it.

Each would otherwise spend seconds and hundreds of megabytes on its own copy, at every start and restart.
"""

import gc
import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

# Elsewhere, system libraries do not survive a fork.
FORKED_ROLES = ("ai-server", "learner") if sys.platform == "linux" else ()
_NUMBER = struct.Struct("i")
_MAX_REQUEST_BYTES = 1 << 16


class Forked:
    """What the launcher uses of a Popen. Its minder, the process that forked it, reports on it."""

    def __init__(self, stdin: int, stdout: int, reports: int) -> None:
        self.stdin, self.stdout = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb")
        self._reports = socket.socket(fileno=reports)
        self.pid = 0  # Until it has been forked.
        self.returncode: int | None = None

    def poll(self, timeout: float | None = 0) -> int | None:
        reports = select.poll()
        while self.returncode is None:
            reports.register(self._reports, select.POLLIN)
            if not reports.poll(None if timeout is None else 1000 * timeout):
                break
            report = self._reports.recv(_NUMBER.size)
            if report and not self.pid:
                (self.pid,) = _NUMBER.unpack(report)
            else:  # With no report, its minder or the nursery was killed.
                (self.returncode,) = _NUMBER.unpack(report) if report else (-signal.SIGKILL,)
                self._reports.close()
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        return self.poll(timeout)


class Nursery:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._open()

    def fork(self, arguments: Sequence[str]) -> Forked:
        """Runs `sparring ARGUMENTS` in a group of its own, as soon as the imports are done."""
        (its_in, our_in), (our_out, its_out) = os.pipe(), os.pipe()
        our_reports, its_reports = (each.detach() for each in socket.socketpair(type=socket.SOCK_SEQPACKET))
        if self._process.poll() is not None:
            self.close()
            self._open()
        with suppress(OSError):  # It has just died. So then has the service, which will be restarted.
            socket.send_fds(self._requests, [json.dumps(arguments).encode()], [its_in, its_out, its_reports])
        for descriptor in (its_in, its_out, its_reports):
            os.close(descriptor)
        return Forked(our_in, our_out, our_reports)

    def close(self) -> None:
        """Those that it has forked live on. The others never start."""
        self._process.kill()
        self._process.wait()
        self._requests.close()

    def _open(self) -> None:
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=self._environment,
                process_group=0,
            )


def _fork_on_request() -> tuple[list[str], list[int]]:
    """Returns only in a child."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, descriptors, *_ = socket.recv_fds(requests, _MAX_REQUEST_BYTES, 3)
        if not request:
            os._exit(0)
        if not os.fork():
            requests.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return json.loads(request), descriptors
        for descriptor in descriptors:
            os.close(descriptor)


def _mind(pid: int, reports: int) -> NoReturn:
    with suppress(OSError):  # The launcher may be gone.
        os.write(reports, _NUMBER.pack(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))
    os._exit(0)


def _become_a_service() -> None:
    for role in FORKED_ROLES:
        with suppress(Exception):  # The service will fail alike, and its log then says why.
            import_module(f"sparring.services.{role.replace('-', '_')}.shell")
    gc.freeze()  # A collection would write to every object, and so copy all pages.
    arguments, (stdin, stdout, reports) = _fork_on_request()
    os.dup2(stdin, 0)
    if pid := os.fork():
        os.close(stdout)
        _mind(pid, reports)
    os.setpgid(0, 0)
    os.dup2(stdout, 1)
    os.dup2(stdout, 2)
    os.write(reports, _NUMBER.pack(os.getpid()))
    for descriptor in (stdin, stdout, reports):
        os.close(descriptor)
    sys.argv[1:] = arguments
    with suppress(OSError):  # For `top`.
        Path("/proc/self/comm").write_text(next(each for each in arguments if each in FORKED_ROLES))
    # Or games that draw from the global generators would be the same on every server.
    import_module("numpy.random").seed()
    import_module("torch").default_generator.seed()


if __name__ == "__main__":
    _become_a_service()
    import_module("sparring.cli.main").main()
