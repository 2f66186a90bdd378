"""Threads that work beside a core's main loop."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def background(loop: Callable[[threading.Event], None]) -> Iterator[None]:
    """Runs `loop` until the block ends, which sets its event and waits for it to return."""
    done = threading.Event()

    def run() -> None:
        try:
            loop(done)
        except Exception:
            # A service without one of its threads would look healthy and do nothing.
            log.exception("a background thread failed")
            os._exit(1)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
