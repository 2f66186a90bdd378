"""A worker as the coordinator sees it."""

import os
import secrets
import socket
import time

from sparring.transport.core import Core, Role
from sparring.transport.meter import Meter
from sparring.transport.wire.coordinator_pb2 import Job, Report

LONG_WAIT_S = 3.0
_SIGNS_OF_FLOW = ("steps_generated", "steps_received", "steps_sent", "steps_trained")


class Member:
    def __init__(self, role: Role) -> None:
        self.id = f"{role}-{secrets.token_hex(4)}"
        self.meter = Meter()
        self.job: Job | None = None
        self.core: Core | None = None
        self.identity = Report(id=self.id, role=role, pid=os.getpid(), host=socket.gethostname())
        self._flowed, self._flowed_at = 0.0, time.monotonic()

    def report(self) -> Report:
        # The job is read first: a report without one must carry the final counters.
        job, core = self.job, self.core
        report = Report(job=job, counters=self.meter.totals())
        report.MergeFrom(self.identity)
        if core:
            core.describe(report)
        flowed = sum(report.counters.get(name, 0) for name in _SIGNS_OF_FLOW)
        if flowed != self._flowed or not core:
            self._flowed, self._flowed_at = flowed, time.monotonic()
        elif time.monotonic() - self._flowed_at > LONG_WAIT_S:
            report.waiting_for = core.waiting_for()
        return report
