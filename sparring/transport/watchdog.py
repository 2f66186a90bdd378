"""Ends a service whose game hangs."""

import faulthandler
import time


class Watchdog:
    """Prints every thread's stack and exits. It runs in C, so native code holding the GIL cannot stop it."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        # Arming starts a thread, which is too slow to do at every step.
        self._slack_s = min(1.0, timeout_s / 4)
        self._rearm_at = 0.0
        faulthandler.dump_traceback_later(10 * timeout_s, exit=True)  # For making the games.

    def feed(self) -> None:
        if (now := time.monotonic()) >= self._rearm_at:
            self._rearm_at = now + self._slack_s
            # One second more covers a wait for room, which is no hang.
            faulthandler.dump_traceback_later(self._timeout_s + self._slack_s + 1, exit=True)

    def close(self) -> None:
        faulthandler.cancel_dump_traceback_later()
