"""The gRPC shell of a worker: it heartbeats, takes jobs and drives a core."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import grpc

from sparring.config.schema import Config
from sparring.data.limits import MAX_MESSAGE_BYTES, MAX_PARCEL_BYTES
from sparring.errors import InputError
from sparring.transport.background import background
from sparring.transport.core import PATIENCE_S, Core, Role
from sparring.transport.member import LONG_WAIT_S, Member
from sparring.transport.meter import steps_held
from sparring.transport.process import ServeOptions, StopFlag, service_process
from sparring.transport.prometheus import Sample, counter_samples, serve_metrics
from sparring.transport.rpc import Client, Server, join_address, own_host_towards
from sparring.transport.wire.coordinator_pb2 import Assignment, Job
from sparring.transport.wire.coordinator_pb2_grpc import CoordinatorStub

log = logging.getLogger(__name__)
_HEARTBEAT_TIMEOUT_S = 2.0
_LEAST_PAUSE_S = 0.1
_RECONNECT_S = 1.0
_DRAIN_S = 5.0


class Worker(Member):
    def __init__(self, role: Role, coordinator: str, options: ServeOptions, stop: StopFlag) -> None:
        super().__init__(role)
        self.credentials = options.credentials
        self._connect(coordinator)
        self.coordinator_answered_at = time.monotonic()
        self.assignment = Assignment()
        self._stop = stop
        self._changed = threading.Event()
        self._refused = self._has_driven = self._in_touch = False
        self._said = ""
        self._followed: Assignment | None = None

        host = self._find_own_host()
        max_bytes = MAX_MESSAGE_BYTES + MAX_PARCEL_BYTES * (role in (Role.DISPATCHER, Role.MEMORY_POOL))
        self.server = Server(options.listen or join_address(host, 0), self.credentials, self.meter, max_bytes)
        self.identity.address = self.server.address(host)
        self._health = self.server.health
        self._health.awaited = self._awaited
        port = serve_metrics(self.server.host, options.metrics_port, self._samples, self._health)
        self.identity.metrics_address = join_address(self.server.reachable_host(host), port)

    def jobs(self) -> Iterator[Job]:
        """Starts serving, and gives each job in turn until the process is told to stop."""
        self.server.start()
        while not self._stop:
            if self._refused:
                raise InputError(f"the coordinator at {self.coordinator.address} refused SPARRING_TOKEN")
            self._health.turn()
            self._changed.clear()
            if job := self._job_to_do():
                if self.identity.run_id not in ("", job.run_id):
                    self.identity.finished = 0
                    self.meter.clear()
                self.identity.run_id, self.job = job.run_id, job
                config = Config.model_validate_json(job.config_json)
                self._health.allow_for(max(config.rollout.step_timeout_s, config.learner.timeout_s))
                yield job
                self.identity.finished = job.serial
                self.job = self.core = None
                self.has_news.set()
            else:
                self._changed.wait(PATIENCE_S)

    def drive(self, core: Core, alive: Callable[[], None] = lambda: None) -> None:
        """Steps the core until its job is withdrawn, or the process is told to stop and has drained."""
        self.core, self._followed = core, None
        gc.unfreeze()  # Or the last job's garbage would stay for good.
        if self._has_driven:
            gc.collect()
        self._has_driven = True
        gc.freeze()  # Later collections need not walk the libraries' objects.
        while not self._stop:
            if not self._follow(core):
                return
            alive()
            self._health.turn()
            if not core.step():
                began = time.monotonic()
                core.wait()
                self.meter.add(idle_seconds=time.monotonic() - began)
        self.identity.draining = True
        self.has_news.set()
        if self._stop.signal and core.begin_draining():
            self._drain(core, alive)

    @contextmanager
    def beating(self) -> Iterator[None]:
        with background(self._keep_beating) as beats:
            try:
                yield
            finally:
                beats.done.set()
                self.has_news.set()

    def _keep_beating(self, done: threading.Event) -> None:
        while not done.is_set():
            self.has_news.clear()
            self._beat()
            done.wait(_LEAST_PAUSE_S)
            if not done.is_set():
                self.has_news.wait(self.assignment.next_heartbeat_s - _LEAST_PAUSE_S)
        self.identity.leaving = True
        self.job = None
        self._beat()

    def _job_to_do(self) -> Job | None:
        """A restarted coordinator may give back a job that its predecessor withdrew."""
        job, identity = self.assignment.job, self.identity
        return (
            job if job.serial and (job.run_id, job.serial) != (identity.run_id, identity.finished) else None
        )

    def _follow(self, core: Core) -> bool:
        """False once the core's job is withdrawn."""
        if (assignment := self.assignment) is not self._followed:
            if (assignment.job.run_id, assignment.job.serial) != (core.job.run_id, core.job.serial):
                return False
            self._followed = assignment
            core.follow(assignment)
        return True

    def _drain(self, core: Core, alive: Callable[[], None]) -> None:
        give_up_at = time.monotonic() + _DRAIN_S
        while self._follow(core) and time.monotonic() < give_up_at:
            alive()
            core.step()
            if self.assignment.unneeded and steps_held(self.meter.totals()) <= 0:
                return
            time.sleep(0.02)

    def _connect(self, address: str) -> None:
        self.coordinator = Client(address, self.credentials)
        self._stub = CoordinatorStub(self.coordinator.channel)
        self._reconnect_at = time.monotonic() + _RECONNECT_S

    def _beat(self) -> None:
        report = self.report()
        if not report.HasField("job") and not report.leaving and (job := self._job_to_do()):
            report.job.CopyFrom(job)  # It is about to begin.
        waiting_for = report.waiting_for
        try:
            self.assignment = self._stub.Heartbeat(
                report, timeout=_HEARTBEAT_TIMEOUT_S, metadata=self.coordinator.auth
            )
            self.coordinator_answered_at, self._in_touch = time.monotonic(), True
            self._changed.set()
        except grpc.RpcError as error:
            self._refused = error.code() is grpc.StatusCode.UNAUTHENTICATED
            if time.monotonic() - self.coordinator_answered_at > LONG_WAIT_S:
                waiting_for, self._in_touch = self._the_coordinator(), False
            if error.code() is grpc.StatusCode.UNAVAILABLE and time.monotonic() > self._reconnect_at:
                # It may come back at another address, and gRPC looks a name up ever more rarely.
                self.coordinator.close()
                self._connect(self.coordinator.address)
        self._say_waiting(waiting_for)

    def _find_own_host(self) -> str:
        while not self._stop:
            with suppress(OSError):  # Its name may not resolve until it has started.
                return own_host_towards(self.coordinator.address)
            self._say_waiting(self._the_coordinator())
            time.sleep(1)
        raise SystemExit

    def _the_coordinator(self) -> str:
        return f"the coordinator at {self.coordinator.address} ({self.credentials.describe()})"

    def _say_waiting(self, whom: str) -> None:
        if whom != self._said:
            self._said = whom
            log.info(f"waiting for {whom}" if whom else "no longer waiting")

    def _awaited(self) -> str:
        if not self._in_touch:
            return self._the_coordinator()
        return "its job to be set up" if self.assignment.job.serial and not self.core else ""

    def _samples(self) -> Iterator[Sample]:
        yield from counter_samples(totals := self.meter.totals())
        gauges = core.gauges() if (core := self.core) else {}
        gauges |= {"steps_held": steps_held(totals), "working": self.job is not None}
        yield from (Sample(name, value) for name, value in gauges.items())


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
        with closing(worker.server), worker.beating():
            yield worker
