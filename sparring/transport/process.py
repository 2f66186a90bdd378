"""The life of a service's process: how it is asked to stop, and how it avoids being left behind."""

import ctypes
import os
import platform
import resource
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sparring.data.scratch import sweep

if TYPE_CHECKING:  # Signals are caught before gRPC is imported.
    from sparring.transport.credentials import Credentials

_ORPHAN_GRACE_S = 7.0
# A wrapper such as `timeout` passes on a signal that its whole group has just been sent.
_SAME_SIGNAL_S = 1.0
_DESCRIPTORS = 1 << 16
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@dataclass(frozen=True)
class ServeOptions:
    listen: str | None
    metrics_port: int
    credentials: Credentials
    # Started by the launcher, which holds the other end of standard input.
    supervised: bool
    restarted: bool


@dataclass
class StopFlag:
    """A plain flag: a signal handler that took an Event's lock could deadlock with the code it interrupts."""

    signal: int = 0
    orphaned: bool = False

    def __bool__(self) -> bool:
        return bool(self.signal) or self.orphaned


_replaced_handlers: dict[int, Any] = {}


def _restore_handlers() -> None:
    while _replaced_handlers:
        signal.signal(*_replaced_handlers.popitem())


def _start_forked_child() -> None:
    numbers = list(_replaced_handlers)
    _restore_handlers()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, numbers)


# A game's own subprocesses must die when it terminates them, even in their first instant.
os.register_at_fork(
    before=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, _replaced_handlers),
    after_in_parent=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, _replaced_handlers),
    after_in_child=_start_forked_child,
)


@contextmanager
def catch_stop_signals() -> Iterator[StopFlag]:
    """The first signal sets the flag. A later one raises KeyboardInterrupt."""
    flag, first_at = StopFlag(), 0.0

    def handle(number: int, _: object) -> None:
        nonlocal first_at
        if not flag.signal:
            flag.signal, first_at = number, time.monotonic()
        elif time.monotonic() - first_at > _SAME_SIGNAL_S:
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():  # Only it may set handlers.
        yield flag
        return
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in [signal.SIGINT, signal.SIGTERM] + [signal.SIGHUP] * (not under_nohup):
        _replaced_handlers[number] = signal.signal(number, handle)
    try:
        yield flag
    finally:
        _restore_handlers()


@contextmanager
def service_process(options: ServeOptions) -> Iterator[StopFlag]:
    _keep_freed_memory()
    _allow_a_fleets_connections()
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


def _allow_a_fleets_connections() -> None:
    """Shells and containers often start at 1,024 descriptors, and each AI server takes two."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS may allow fewer than it says.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))


def _keep_freed_memory() -> None:
    """glibc would hand each batch's buffers back to the kernel, and fault them in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
