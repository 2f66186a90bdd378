"""A worker as the coordinator sees it."""

import os
import secrets
import socket
import threading
import time
from collections import deque

from sparring.transport.core import Core, Role
from sparring.transport.meter import Meter
from sparring.transport.wire.coordinator_pb2 import Job, Report

LONG_WAIT_S = 3.0
# A connection that was only cut is back sooner.
_COMPLAIN_AFTER_S = 0.4
_SIGNS_OF_FLOW = ("steps_generated", "steps_received", "steps_sent", "steps_trained")


class Member:
    def __init__(self, role: Role) -> None:
        self.id = f"{role}-{secrets.token_hex(4)}"
        self.meter = Meter()
        self.job: Job | None = None
        self.core: Core | None = None
        self.identity = Report(id=self.id, role=role, pid=os.getpid(), host=socket.gethostname())
        self.has_news = threading.Event()  # Its next report should not wait.
        self._complaints: deque[str] = deque(maxlen=64)
        self._flowed, self._flowed_at = 0.0, time.monotonic()

    def complain(self, peer_id: str) -> None:
        """Asks the coordinator for another peer."""
        self._complaints.append(peer_id)
        self.has_news.set()

    def report(self) -> Report:
        # The job is read first: a report without one must carry the final counters.
        job, core = self.job, self.core
        self.identity.number += 1
        report = Report(job=job)
        report.MergeFrom(self.identity)
        report.counters.update(self.meter.totals())
        while self._complaints:
            report.complaints.append(self._complaints.popleft())
        if core:
            core.describe(report)
        flowed = sum(report.counters.get(name, 0) for name in _SIGNS_OF_FLOW)
        if flowed != self._flowed or not core:
            self._flowed, self._flowed_at = flowed, time.monotonic()
        elif time.monotonic() - self._flowed_at > LONG_WAIT_S:
            report.waiting_for = core.waiting_for()
        return report


class Grievance:
    """Complains of a peer that goes on failing, and again for as long as it does."""

    def __init__(self, member: Member, peer_id: str) -> None:
        self._member, self._peer_id = member, peer_id
        self._since: float | None = None

    def note(self, tried_at: float, patience_s: float = _COMPLAIN_AFTER_S) -> None:
        self._since = self._since or tried_at
        if (now := time.monotonic()) - self._since >= patience_s:
            self._since = now
            self._member.complain(self._peer_id)

    def clear(self) -> None:
        self._since = None
