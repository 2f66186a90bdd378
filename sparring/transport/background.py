"""Threads that work beside a core's main loop."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import closing

log = logging.getLogger(__name__)
Loop = Callable[[threading.Event], None]


class Background:
    """Runs `loop` from now on. The loop should return soon after its event is set."""

    def __init__(self, loop: Loop) -> None:
        self.done = threading.Event()
        self.thread = threading.Thread(target=self._run, args=(loop,), daemon=True)
        self.thread.start()

    def close(self) -> None:
        self.done.set()
        self.thread.join()

    def _run(self, loop: Loop) -> None:
        try:
            loop(self.done)
        except Exception:
            # A service without one of its threads would look healthy and do nothing.
            log.exception("a background thread failed")
            os._exit(1)


def background(loop: Loop) -> closing[Background]:
    """Runs `loop` until the block ends."""
    return closing(Background(loop))
