"""One service's process, started by the launcher."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import psutil

from sparring.children import kill_group
from sparring.errors import MESSAGE_PREFIX, ending_of
from sparring.launch.nursery import Forked, Nursery

type Process = subprocess.Popen[bytes] | Forked
FROZEN_S = 5.0
_KEPT_LINES = 200
_MAX_LINE_BYTES = 1 << 14
_MAX_LOG_BYTES = 16 << 20
_TRACEBACK_STARTS = ("Traceback (most recent call last)", "Timeout (", "Fatal Python error")


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """The coordinator reports a full disk once. This would print a traceback for every line."""

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class Output:
    """A service's output, over its restarts. It stays in memory until the run folder is known to be ours."""

    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._file: RotatingFileHandler | None = None
        self._lock = threading.Lock()

    def save_to(self, path: Path) -> None:
        with self._lock:
            if self._file is None:
                self._file = _LogFile(path, maxBytes=_MAX_LOG_BYTES, backupCount=1, encoding="utf-8")
                for line in self.lines:
                    self._file.emit(logging.makeLogRecord({"msg": line}))

    def add(self, line: str) -> None:
        with self._lock:
            self.lines.append(line)
            if self._file:
                self._file.emit(logging.makeLogRecord({"msg": line}))

    def close(self) -> None:
        if self._file:
            self._file.close()


def _launch(arguments: list[str], starter: Nursery | Mapping[str, str]) -> Process:
    """Its own group keeps the terminal's Ctrl-C away, so that the launcher can stop the run in order. It
    watches standard input, which closes however the launcher dies."""
    if isinstance(starter, Nursery):
        return starter.fork(arguments)
    return subprocess.Popen(
        # -P: a file in the working directory must not stand in for one of Python's own modules.
        [sys.executable, "-P", "-m", "sparring", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=starter,
        process_group=0,
    )


class Child:
    def __init__(self, name: str, arguments: Sequence[str], starter: Nursery | Mapping[str, str]) -> None:
        """`starter` forks it, or is the environment of a new interpreter."""
        self.name = name
        self.output = Output()
        self._arguments, self._starter = arguments, starter
        self.start()

    def start(self, *flags: str) -> None:
        self.output.lines.clear()
        self.started_at = time.monotonic()
        self._process = _launch(["serve", "--supervised", *flags, *self._arguments], self._starter)
        self._reader = threading.Thread(target=self._read, args=(self._process,), daemon=True)
        self._reader.start()
        self._reaped = self._froze = False
        self._running_at = self.started_at

    def exit_code(self) -> int | None:
        """One that has been stopped for too long is killed."""
        if self._process.poll() is None and not self._is_stopped():
            self._running_at = time.monotonic()
        elif self._process.returncode is not None or time.monotonic() - self._running_at > FROZEN_S:
            self._froze = self._froze or self._process.returncode is None
            self.kill()
        return self._process.returncode

    def terminate(self) -> None:
        if self._process.poll() is None and self._process.pid:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGTERM)

    def kill(self, after_s: float = 0) -> None:
        """Ends it, and whatever its games started."""
        if self._reaped:
            return
        kill_group(self._process, after_s)
        self._reader.join(1)
        if self._process.stdin:
            self._process.stdin.close()
        self._reaped = True

    def refusal(self) -> str | None:
        """Its message, if it exited over wrong input."""
        messages = [line for line in self.output.lines if line.startswith(MESSAGE_PREFIX)]
        return (
            messages[-1].removeprefix(MESSAGE_PREFIX) if messages and self._process.returncode == 2 else None
        )

    def cause_of_death(self) -> str:
        code = self._process.returncode
        if self._froze:
            return f"was frozen for {FROZEN_S:.0f} s"
        if any(line.startswith("Timeout (") for line in self.output.lines):
            return (
                "hung for longer than rollout.step_timeout_s (if the game is only slow, lower rollout.envs)"
            )
        return ending_of(code or 0)

    def last_words(self) -> str:
        lines = list(self.output.lines)
        starts = [number for number, line in enumerate(lines) if line.startswith(_TRACEBACK_STARTS)]
        return "\n".join(lines[starts[0] :] if starts else lines[-30:])

    def _is_stopped(self) -> bool:
        """By a signal. Being slow, or held by a debugger, is no reason to be killed."""
        with suppress(psutil.Error):  # Also for the 0 of one that is yet to be forked.
            return psutil.Process(self._process.pid).status() == psutil.STATUS_STOPPED
        return False

    def _read(self, process: Process) -> None:
        assert process.stdout
        with process.stdout as pipe:
            while line := pipe.readline(_MAX_LINE_BYTES):
                self.output.add(line.decode(errors="replace").rstrip())
