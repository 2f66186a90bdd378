"""The coordinator as a process."""

import json
import logging
import os
import socket
import threading
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import grpc

from sparring.config.layers import merge
from sparring.runs.metrics_log import numbers
from sparring.runs.progress import State
from sparring.transport.background import background
from sparring.transport.blob_service import BlobService, Downloader, DownloadError
from sparring.transport.core import Role
from sparring.transport.credentials import Credentials
from sparring.transport.meter import REFUSED_PREFIX, Meter
from sparring.transport.process import ServeOptions, StopFlag, service_process
from sparring.transport.prometheus import serve_metrics
from sparring.transport.rpc import Server, join_address
from sparring.transport.watchdog import Watchdog
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from sparring.transport.wire.coordinator_pb2 import Assignment, Report, Status, StatusRequest, StopRequest
from sparring.transport.wire.coordinator_pb2_grpc import (
    CoordinatorServicer,
    add_CoordinatorServicer_to_server,
)

from .core import Coordinator
from .opening import open_run

log = logging.getLogger(__name__)
DEFAULT_LISTEN = "127.0.0.1:7700"
_STEP_S = 0.1
_LAST_CHECKPOINT_S = 5.0


class Shell(CoordinatorServicer):
    def __init__(self, core: Coordinator, meter: Meter, credentials: Credentials) -> None:
        self.identity: dict[str, Any] = {"id": "coordinator", "role": Role.COORDINATOR, "pid": os.getpid()}
        self._core, self._meter, self._credentials = core, meter, credentials
        self._counted: dict[str, float] = {}
        self._lock = threading.Lock()

    def Heartbeat(self, request: Report, context: grpc.ServicerContext) -> Assignment:
        self._meter.add(heartbeats=1)
        with self._lock:
            return self._core.heartbeat(request)

    def GetStatus(self, request: StatusRequest, context: grpc.ServicerContext) -> Status:
        with self._lock:
            status = self._core.status()
        status["members"].insert(0, self.identity)
        return Status(json=json.dumps(status))

    def Stop(self, request: StopRequest, context: grpc.ServicerContext) -> Status:
        with self._lock:
            self._core.stop(State.STOPPED, request.failure)
        return self.GetStatus(StatusRequest(), context)

    def run(self, stop: StopFlag) -> None:
        core, notices = self._core, list[str]()
        with background(self._keep_fetching):  # A frozen learner must not hold up its own eviction.
            while not stop.signal and not (stop.orphaned and core.progress.state.ended):
                with self._lock:
                    if stop.orphaned:
                        core.stop(State.STOPPED)
                    self._count_refusals()
                    core.step()
                    notices, before = core.notices(), notices
                for notice in notices:
                    if notice not in before:
                        log.warning(notice)
                time.sleep(_STEP_S)
        # A signal is for this process alone: the run goes on, but the workers may be the next to be stopped.
        give_up_at = time.monotonic() + _LAST_CHECKPOINT_S
        with self._lock:
            worth_saving = core.request_checkpoint()
        while worth_saving and time.monotonic() < give_up_at and not self._fetch_checkpoint():
            time.sleep(_STEP_S)
        # Learners that were stopped at the same moment have one more, and wait to hear that it is safe.
        while worth_saving and time.monotonic() < give_up_at:
            time.sleep(2 * _STEP_S)
            self._fetch_checkpoint()
            with self._lock:
                worth_saving = core.is_a_learner_leaving()

    def _count_refusals(self) -> None:
        totals = {name: n for name, n in self._meter.totals().items() if name.startswith(REFUSED_PREFIX)}
        self._core.count({name: n - self._counted.get(name, 0) for name, n in totals.items()})
        self._counted = totals

    def _keep_fetching(self, done: threading.Event) -> None:
        while not done.wait(_STEP_S / 2):
            self._fetch_checkpoint()

    def _fetch_checkpoint(self) -> bool:
        with self._lock:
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
        with self._lock:
            if self._core.progress.incarnation == incarnation:  # Or else its group has been given up.
                self._core.commit(checkpoint)
        return True


def serve(run_dir: Path, given: Mapping[str, Any], options: ServeOptions) -> None:
    with service_process(options) as stop:
        options.credentials.for_server()  # Wrong certificates should leave no run folder behind.
        # The game is made once, before gRPC starts, in case it forks.
        with closing(Watchdog(merge(given).rollout.step_timeout_s)):
            run = open_run(run_dir, given)
        server = Server(options.listen or DEFAULT_LISTEN, options.credentials, meter := Meter())
        blobs = BlobService(meter)
        new_launch = options.supervised and not options.restarted
        with closing(Coordinator(run, blobs.open(run.progress.run_id), new_launch)) as core:
            shell = Shell(core, meter, options.credentials)
            port = serve_metrics(server.host, options.metrics_port, meter.totals, lambda: _gauges(core))
            shell.identity |= {
                "host": socket.gethostname(),
                "address": server.address(),
                "metrics_address": join_address(server.reachable_host(), port),
            }
            add_CoordinatorServicer_to_server(shell, server.grpc)
            add_BlobsServicer_to_server(blobs, server.grpc)
            with run.folder.writing():
                run.folder.announce(server.address(), options.credentials.token, options.credentials.tls)
            server.start()
            log.info("coordinating %s on %s; the run is %s", run_dir, server.address(), core.progress.state)
            with closing(server):
                shell.run(stop)


def _gauges(core: Coordinator) -> dict[str, float]:
    return {f"run_{name}": value for name, value in numbers(core.line).items()}
