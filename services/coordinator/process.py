"""The coordinator as a process."""

import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.transport.background import background
from sparring.transport.blob_service import BlobService
from sparring.transport.meter import Meter
from sparring.transport.process import ServeOptions, service_process
from sparring.transport.prometheus import serve_metrics
from sparring.transport.rpc import Server, join_address
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from sparring.transport.wire.coordinator_pb2_grpc import add_CoordinatorServicer_to_server
from sparring.transport.wire.folder_pb2_grpc import add_FolderServicer_to_server

from .copies import Copies
from .core import Coordinator
from .fleet import Fleet
from .settings_file import Settings, SettingsFile, open_under
from .shell import Shell

if TYPE_CHECKING:
    from sparring.cluster.namespace import Namespace

log = logging.getLogger(__name__)
DEFAULT_LISTEN = "127.0.0.1:7700"
_CLUSTER_STEP_S = 1.0


def serve(
    run_dir: Path, read_settings: Callable[[], Settings], options: ServeOptions, kubernetes: bool
) -> bool:
    """Says whether it should be started again, because its settings have been edited."""
    with service_process(options) as stop, ExitStack() as stack:
        # Wrong certificates, or a missing cluster, should leave no run folder behind.
        options.credentials.for_server()
        namespace = _find_namespace() if kubernetes else None
        file = SettingsFile(read_settings) if kubernetes else None
        new_launch = options.supervised and not options.restarted
        # Before gRPC starts, in case the game forks.
        run = file.open(run_dir) if file else open_under(run_dir, read_settings(), new_launch)
        server = Server(options.listen or DEFAULT_LISTEN, options.credentials, meter := Meter())
        blobs = BlobService(meter)
        edited = file is not None and options.restarted and not file.refusal
        core = Coordinator(run, blobs.open(run.progress.run_id), new_launch, edited=edited)
        stack.enter_context(closing(core))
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
        address = server.address(socket.gethostname())
        log.info("coordinating %s on %s; the run is %s", run_dir, address, core.progress.state)
        if namespace and file:
            fleet = Fleet(namespace, run.config.autoscale)
            stack.enter_context(background(partial(_tend_cluster, shell, core, fleet, file)))
        elif run.config.autoscale.max_servers:
            core.remarks = ["autoscale.max_servers has no effect outside Kubernetes"]

        def each_turn() -> None:
            server.health.turn()
            copies.expire()

        shell.run(stop, each_turn)
        return shell.restarting and not stop


def _find_namespace() -> Namespace:
    from sparring.cluster.namespace import own_namespace  # The client takes a second to import.

    return own_namespace()


def _tend_cluster(
    shell: Shell, core: Coordinator, fleet: Fleet, file: SettingsFile, done: threading.Event
) -> None:
    """Outside the lock, so that a slow API holds up no heartbeat."""
    while not done.wait(_CLUSTER_STEP_S):
        if file.has_news():
            log.info("the settings have been edited, so the coordinator starts again")
            shell.restarting = True
            return
        with shell.lock:
            ended, load = core.progress.state.ended, core.load()
        fleet.step(ended, load, time.monotonic())
        core.remarks = [fleet.trouble, file.refusal, file.remark]
