"""The gRPC shell of a worker: it heartbeats, takes jobs and drives a core."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import grpc

from sparring.errors import InputError
from sparring.transport.background import background
from sparring.transport.core import PATIENCE_S, Core, Role
from sparring.transport.member import LONG_WAIT_S, Member
from sparring.transport.meter import steps_held
from sparring.transport.process import ServeOptions, StopFlag, service_process
from sparring.transport.prometheus import serve_metrics
from sparring.transport.rpc import Client, Server, join_address, own_host_towards
from sparring.transport.wire.coordinator_pb2 import Assignment, Job
from sparring.transport.wire.coordinator_pb2_grpc import CoordinatorStub

log = logging.getLogger(__name__)
_HEARTBEAT_TIMEOUT_S = 2.0


class Worker(Member):
    def __init__(self, role: Role, coordinator: str, options: ServeOptions, stop: StopFlag) -> None:
        super().__init__(role)
        self.token = options.token
        self.coordinator = Client(coordinator, options.token)
        self.coordinator_answered_at = time.monotonic()
        self.assignment = Assignment()
        self._stub = CoordinatorStub(self.coordinator.channel)
        self._stop = stop
        self._changed = threading.Event()
        self._refused = False
        self._said = ""

        host = self._find_own_host()
        self.server = Server(options.listen or join_address(host, 0), options.token)
        self.identity.address = self.server.address(host)
        port = serve_metrics(self.server.host, options.metrics_port, self.meter.totals, self._gauges)
        self.identity.metrics_address = join_address(self.server.reachable_host(host), port)

    def jobs(self) -> Iterator[Job]:
        """Starts serving, and gives each job in turn until the process is told to stop."""
        self.server.start()
        while not self._stop:
            if self._refused:
                raise InputError(f"the coordinator at {self.coordinator.address} refused SPARRING_TOKEN")
            self._changed.clear()
            if (assignment := self.assignment).HasField("job"):
                self.job = assignment.job
                yield self.job
                self.job = self.core = None
            else:
                self._changed.wait(PATIENCE_S)

    def drive(self, core: Core, alive: Callable[[], None] = lambda: None) -> None:
        """Steps the core until its job is withdrawn."""
        self.core = core
        gc.freeze()  # Later collections need not walk the libraries' objects.
        followed = None
        while not self._stop:
            if followed is not self.assignment:
                followed = self.assignment
                if followed.job.serial != core.job.serial or followed.job.run_id != core.job.run_id:
                    return
                core.follow(followed)
            alive()
            if not core.step():
                began = time.monotonic()
                core.wait()
                self.meter.add(idle_seconds=time.monotonic() - began)

    def keep_beating(self, done: threading.Event) -> None:
        while not done.is_set():
            self._beat()
            done.wait(self.assignment.next_heartbeat_s or 0.1)
        self.identity.leaving = True
        self.job = None
        self._beat()

    def _beat(self) -> None:
        report = self.report()
        if not report.HasField("job") and not report.leaving and self.assignment.HasField("job"):
            report.job.CopyFrom(self.assignment.job)  # It is about to begin.
        waiting_for = report.waiting_for
        try:
            self.assignment = self._stub.Heartbeat(
                report, timeout=_HEARTBEAT_TIMEOUT_S, metadata=self.coordinator.auth
            )
            self.coordinator_answered_at = time.monotonic()
            self._changed.set()
        except grpc.RpcError as error:
            self._refused = error.code() is grpc.StatusCode.UNAUTHENTICATED
            if time.monotonic() - self.coordinator_answered_at > LONG_WAIT_S:
                waiting_for = self._the_coordinator()
        self._say_waiting(waiting_for)

    def _find_own_host(self) -> str:
        while not self._stop:
            with suppress(OSError):  # Its name may not resolve until it has started.
                return own_host_towards(self.coordinator.address)
            self._say_waiting(self._the_coordinator())
            time.sleep(1)
        raise SystemExit

    def _the_coordinator(self) -> str:
        return f"the coordinator at {self.coordinator.address}"

    def _say_waiting(self, whom: str) -> None:
        if whom != self._said:
            self._said = whom
            log.info(f"waiting for {whom}" if whom else "no longer waiting")

    def _gauges(self) -> dict[str, float]:
        return {"steps_held": steps_held(self.meter.totals()), "working": self.job is not None}


@contextmanager
def start_worker(role: Role, coordinator: str, options: ServeOptions) -> Iterator[Worker]:
    with service_process(options) as stop:
        worker = Worker(role, coordinator, options, stop)
        log.info(
            "%s listens on %s; metrics on %s",
            worker.id,
            worker.identity.address,
            worker.identity.metrics_address,
        )
        with closing(worker.server), background(worker.keep_beating):
            yield worker
