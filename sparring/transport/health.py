"""Whether a service is worth keeping, and whether it is doing its part."""

import time
from collections.abc import Callable

import grpc
from grpc_health.v1 import health, health_pb2

_Answer = health_pb2.HealthCheckResponse
_LEAST_PATIENCE_S = 600.0


class Health(health.HealthServicer):
    """A service is alive while its main loop turns, whether that works or waits for another."""

    def __init__(self) -> None:
        super().__init__()
        self.awaited: Callable[[], str] = lambda: ""  # What it needs before it can do its part.
        self._patience_s, self._turned_at = _LEAST_PATIENCE_S, time.monotonic()

    def turn(self) -> None:
        self._turned_at = time.monotonic()

    def allow_for(self, longest_step_s: float) -> None:
        """Making the games may take ten times as long as a step."""
        self._patience_s = max(_LEAST_PATIENCE_S, 10 * longest_step_s)

    def why_dead(self) -> str:
        stuck_s = time.monotonic() - self._turned_at
        return f"its main loop has been stuck for {stuck_s:.0f} s" if stuck_s > self._patience_s else ""

    def why_unready(self) -> str:
        return self.why_dead() or ((awaited := self.awaited()) and f"waiting for {awaited}")

    def Check(self, request: health_pb2.HealthCheckRequest, context: grpc.ServicerContext) -> _Answer:
        self.set("", _Answer.NOT_SERVING if self.why_dead() else _Answer.SERVING)
        return super().Check(request, context)
