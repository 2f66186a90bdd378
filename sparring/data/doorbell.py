"""Lets pool and learner wake each other through a named pipe, so that neither polls the ring."""

import os
import select
from contextlib import suppress
from pathlib import Path


class Doorbell:
    def __init__(self, path: Path) -> None:
        with suppress(FileExistsError):
            os.mkfifo(path, 0o600)
        # Opened for both directions, so that it never depends on the other side being alive.
        self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self._poll = select.poll()
        self._poll.register(self._pipe, select.POLLIN)

    def ring(self) -> None:
        with suppress(BlockingIOError):  # A full pipe is ringing already.
            os.write(self._pipe, b".")

    def wait(self, timeout_s: float) -> None:
        """Returns at once if it has rung since the last wait."""
        if self._poll.poll(max(timeout_s, 0) * 1000):
            with suppress(BlockingIOError):
                os.read(self._pipe, 1 << 16)

    def close(self) -> None:
        os.close(self._pipe)
