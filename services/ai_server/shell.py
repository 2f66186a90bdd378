"""The AI server as a process: it plays while threads send unrolls and fetch weights and opponents."""

import logging
import os
import threading
from contextlib import closing
from functools import partial

import torch

from sparring.config.schema import Config
from sparring.transport.background import background
from sparring.transport.blob_service import BlobService, Downloader, DownloadError
from sparring.transport.blobs import BlobStore
from sparring.transport.relay import follow_weights
from sparring.transport.sender import Sender
from sparring.transport.watchdog import Watchdog
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from sparring.transport.worker import Worker

from .core import AiServer

log = logging.getLogger(__name__)
_RETRY_S = 0.05
# On shared cores, steps already played should be trained on before more are made.
_NICENESS = 5
# Isolated games keep the time limit themselves, and the server may take this long to replace them.
_REPLACING_S = 60.0


def serve(worker: Worker) -> None:
    torch.set_num_threads(1)
    os.nice(_NICENESS)
    blobs, sender = BlobService(worker.meter), Sender(worker, worker.credentials)
    add_BlobsServicer_to_server(blobs, worker.server.grpc)
    for job in worker.jobs():
        store = blobs.open(job.run_id)
        rollout = Config.model_validate_json(job.config_json).rollout
        timeout_s = rollout.step_timeout_s + _REPLACING_S * (rollout.isolation == "process")
        with (
            closing(Watchdog(timeout_s)) as watchdog,
            # Before the games are made, which can be slow: other servers may depend on this one's relay.
            background(partial(follow_weights, worker, job.run_id, store)),
            closing(AiServer(job, worker.meter, store)) as core,
            background(partial(sender.run, core)),
            background(partial(_fetch_players, worker, core, store)),
        ):
            worker.drive(core, alive=watchdog.feed)


def _fetch_players(worker: Worker, core: AiServer, store: BlobStore, done: threading.Event) -> None:
    if core.spec.team_count == 1 and not core.job.teacher:
        return
    with closing(Downloader(worker.coordinator.address, worker.credentials, core.job.run_id)) as downloader:
        while not done.wait(_RETRY_S):
            wanted = core.bench.wanted
            store.shelf = {name: blob for name, blob in store.shelf.items() if name in wanted}
            for name in (wanted - store.shelf.keys()) | (
                {core.job.teacher} if core.lacks_teacher() else set()
            ):
                try:
                    blob = downloader.named(name)
                except DownloadError as error:
                    log.debug("no player: %s", error)  # It has been retired, or the coordinator is down.
                    continue
                if name == core.job.teacher:
                    store.teacher = blob
                if name in wanted:
                    store.shelf[name] = blob
