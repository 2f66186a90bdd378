"""The coordinator's core behind gRPC and a lock, and the loop that steps it."""

import json
import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import grpc

from sparring.config.sources import parse_arguments
from sparring.errors import InputError
from sparring.runs.progress import State
from sparring.transport.background import background
from sparring.transport.blob_service import Downloader, DownloadError
from sparring.transport.core import Role
from sparring.transport.credentials import Credentials
from sparring.transport.meter import REFUSED_PREFIX, Meter
from sparring.transport.process import StopFlag
from sparring.transport.prometheus import Sample, counter_samples
from sparring.transport.wire.coordinator_pb2 import (
    Assignment,
    Report,
    Settings,
    Status,
    StatusRequest,
    StopRequest,
)
from sparring.transport.wire.coordinator_pb2_grpc import (
    CoordinatorServicer,
)

from .core import Coordinator
from .samples import run_samples

log = logging.getLogger(__name__)
_STEP_S, _IDLE_STEP_S = 0.1, 0.25
_LAST_CHECKPOINT_S = 5.0
_MAX_REFUSAL = 800  # Characters. gRPC carries it in a header, of 8 KB at most.


class Shell(CoordinatorServicer):
    def __init__(self, core: Coordinator, meter: Meter, credentials: Credentials) -> None:
        self.identity: dict[str, Any] = {"id": "coordinator", "role": Role.COORDINATOR, "pid": os.getpid()}
        self._core, self._meter, self._credentials = core, meter, credentials
        self.restarting = False
        self._offered = threading.Event()  # A learner has a checkpoint that the folder lacks.
        self._counted: dict[str, float] = {}
        self.lock = threading.Lock()

    def Heartbeat(self, request: Report, context: grpc.ServicerContext) -> Assignment:
        self._meter.add(heartbeats=1)
        with self.lock:
            assignment = self._core.heartbeat(request)
        if request.checkpoint != assignment.checkpoint_committed:
            self._offered.set()
        return assignment

    def GetStatus(self, request: StatusRequest, context: grpc.ServicerContext) -> Status:
        with self.lock:
            status = self._core.status()
        status["members"].insert(0, self.identity)
        return Status(json=json.dumps(status))

    def Stop(self, request: StopRequest, context: grpc.ServicerContext) -> Status:
        with self.lock:
            self._core.stop(State.STOPPED, request.failure)
        return self.GetStatus(StatusRequest(), context)

    def Set(self, request: Settings, context: grpc.ServicerContext) -> Settings:
        try:
            with self.lock:
                return Settings(arguments=self._core.change(parse_arguments(request.arguments)))
        except InputError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error)[:_MAX_REFUSAL])

    def samples(self) -> list[Sample]:
        with self.lock:
            return [*counter_samples(self._meter.totals()), *run_samples(self._core)]

    def run(self, stop: StopFlag, each_turn: Callable[[], None]) -> None:
        core, notices = self._core, list[str]()
        # A frozen learner must not hold up its own eviction.
        with background(self._keep_fetching) as fetching:
            while not (stop.signal or self.restarting or (stop.orphaned and core.progress.state.ended)):
                each_turn()
                with self.lock:
                    if stop.orphaned:
                        core.stop(State.STOPPED)
                    self._count_refusals()
                    core.step()
                    notices, before, idle = core.notices(), notices, core.is_idle()
                for notice in notices:
                    if notice not in before:
                        log.warning(notice)
                time.sleep(_IDLE_STEP_S if idle else _STEP_S)
            fetching.done.set()
            self._offered.set()
        # A signal is for this process alone: the run goes on, but the workers may be the next to be stopped.
        give_up_at = time.monotonic() + _LAST_CHECKPOINT_S
        with self.lock:
            worth_saving = core.request_checkpoint()
        while worth_saving and time.monotonic() < give_up_at and not self._fetch_checkpoint():
            time.sleep(_STEP_S)
        # Learners that were stopped at the same moment have one more, and wait to hear that it is safe.
        while worth_saving and time.monotonic() < give_up_at:
            time.sleep(2 * _STEP_S)
            self._fetch_checkpoint()
            with self.lock:
                worth_saving = core.is_a_learner_leaving()

    def _count_refusals(self) -> None:
        totals = {name: n for name, n in self._meter.totals().items() if name.startswith(REFUSED_PREFIX)}
        self._core.count({name: n - self._counted.get(name, 0) for name, n in totals.items()})
        self._counted = totals

    def _keep_fetching(self, done: threading.Event) -> None:
        while not done.is_set():
            if self._offered.wait(timeout=1):
                self._offered.clear()
                self._fetch_checkpoint()

    def _fetch_checkpoint(self) -> bool:
        with self.lock:
            offer, incarnation = self._core.checkpoint_on_offer(), self._core.progress.incarnation
        if offer is None:
            return False
        address, name = offer
        try:
            with closing(Downloader(address, self._credentials, self._core.progress.run_id)) as downloader:
                checkpoint = downloader.named(name)
        except DownloadError as error:
            log.debug("no checkpoint: %s", error)  # The learner has a newer one, or is about to be evicted.
            return False
        with self.lock:
            if self._core.progress.incarnation == incarnation:  # Or else its group has been given up.
                self._core.commit(checkpoint)
        return True
