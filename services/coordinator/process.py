"""The coordinator as a process."""

import logging
import socket
import threading
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.config.layers import merge
from sparring.transport.background import background
from sparring.transport.blob_service import BlobService
from sparring.transport.meter import Meter
from sparring.transport.process import ServeOptions, service_process
from sparring.transport.prometheus import serve_metrics
from sparring.transport.rpc import Server, join_address
from sparring.transport.watchdog import Watchdog
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from sparring.transport.wire.coordinator_pb2_grpc import add_CoordinatorServicer_to_server
from sparring.transport.wire.folder_pb2_grpc import add_FolderServicer_to_server

from .copies import Copies
from .core import Coordinator
from .fleet import Fleet
from .opening import open_run
from .settings_file import ReadSettings, SettingsFile
from .shell import Shell

if TYPE_CHECKING:
    from sparring.cluster.namespace import Namespace

log = logging.getLogger(__name__)
DEFAULT_LISTEN = "127.0.0.1:7700"
_CLUSTER_STEP_S = 1.0


def serve(run_dir: Path, read_settings: ReadSettings, options: ServeOptions, kubernetes: bool) -> bool:
    """Says whether it should be started again, because its settings have changed."""
    with service_process(options) as stop, ExitStack() as stack:
        # Wrong certificates, or a missing cluster, should leave no run folder behind.
        options.credentials.for_server()
        given, namespace = read_settings(), _find_namespace() if kubernetes else None
        # The game is made once, before gRPC starts, in case it forks.
        with closing(Watchdog(merge(given).rollout.step_timeout_s)):
            run = open_run(run_dir, given)
        server = Server(options.listen or DEFAULT_LISTEN, options.credentials, meter := Meter())
        blobs = BlobService(meter)
        new_launch = options.supervised and not options.restarted
        core = stack.enter_context(closing(Coordinator(run, blobs.open(run.progress.run_id), new_launch)))
        shell = Shell(core, meter, options.credentials)
        copies = Copies(run.folder, run.progress.run_id, shell.lock)
        add_CoordinatorServicer_to_server(shell, server.grpc)
        add_BlobsServicer_to_server(blobs, server.grpc)
        add_FolderServicer_to_server(copies, server.grpc)
        port = serve_metrics(server.host, options.metrics_port, shell.samples, server.health)
        shell.identity |= {
            "host": socket.gethostname(),
            "address": server.address(),
            "metrics_address": join_address(server.reachable_host(), port),
        }
        with run.folder.writing():
            run.folder.announce(server.address(), options.credentials.token, options.credentials.tls)
        stack.enter_context(closing(server)).start()
        log.info("coordinating %s on %s; the run is %s", run_dir, server.address(), core.progress.state)
        if namespace:
            fleet, file = (
                Fleet(namespace, run.config.autoscale),
                SettingsFile(read_settings, given, run.config),
            )
            stack.enter_context(background(partial(_tend_cluster, shell, core, fleet, file)))
        elif run.config.autoscale.max_servers:
            core.remarks = ["autoscale.max_servers has no effect outside Kubernetes"]

        def each_turn() -> None:
            server.health.turn()
            copies.expire()

        shell.run(stop, each_turn)
        return shell.restarting and not stop


def _find_namespace() -> "Namespace":
    from sparring.cluster.namespace import own_namespace  # The client takes a second to import.

    return own_namespace()


def _tend_cluster(
    shell: Shell, core: Coordinator, fleet: Fleet, file: SettingsFile, done: threading.Event
) -> None:
    """Outside the lock, so that a slow API holds up no heartbeat."""
    while not done.wait(_CLUSTER_STEP_S):
        if file.has_news():
            log.info("the settings have changed, so the coordinator starts again")
            shell.restarting = True
            return
        with shell.lock:
            ended, load = core.progress.state.ended, core.load()
        fleet.step(ended, load, time.monotonic())
        core.remarks = [fleet.trouble, file.trouble]
