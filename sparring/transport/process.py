"""The life of a service's process: how it is asked to stop, and how it avoids being left behind."""

import ctypes
import os
import platform
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sparring.data.scratch import sweep

_ORPHAN_GRACE_S = 7.0
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class ServeOptions:
    listen: str | None
    metrics_port: int
    token: str
    # Started by the launcher, which holds the other end of standard input.
    supervised: bool


@dataclass
class StopFlag:
    """A plain flag: a signal handler that took an Event's lock could deadlock with the code it interrupts."""

    signal: int = 0
    times: int = 0
    orphaned: bool = False

    def __bool__(self) -> bool:
        return bool(self.signal) or self.orphaned


@contextmanager
def catch_stop_signals() -> Iterator[StopFlag]:
    flag = StopFlag()

    def handle(number: int, _: object) -> None:
        flag.signal, flag.times = number, flag.times + 1

    # Only the main thread may set handlers. A signal ignored from the start (nohup) stays ignored.
    numbers = [signal.SIGINT, signal.SIGTERM] + [signal.SIGHUP] * (
        signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
    )
    on_main_thread = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handle) for number in numbers if on_main_thread}
    try:
        yield flag
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def service_process(options: ServeOptions) -> Iterator[StopFlag]:
    _keep_freed_memory()
    with catch_stop_signals() as stop:
        if options.supervised:
            threading.Thread(target=_follow_launcher, args=(stop,), daemon=True).start()
        try:
            yield stop
        finally:
            if stop.orphaned:
                sweep()


def _follow_launcher(stop: StopFlag) -> None:
    while os.read(0, 1):
        pass
    stop.orphaned = True
    time.sleep(_ORPHAN_GRACE_S)
    sweep()
    os.killpg(0, signal.SIGKILL)  # Its own group: this process and whatever its games started.


def _keep_freed_memory() -> None:
    """glibc would hand each batch's buffers back to the kernel, and fault them in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
