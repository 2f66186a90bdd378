"""The learner as a process. It serves its weights and checkpoints; others fetch them."""

import logging
import time
from contextlib import closing

import torch

from sparring.transport.blob_service import BlobService, Downloader, DownloadError
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.rpc import host_of
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from sparring.transport.wire.coordinator_pb2 import Job
from sparring.transport.worker import Worker

from .core import Learner
from .lockstep import LockstepLearner

log = logging.getLogger(__name__)
_HANDOVER_S = 60.0
# Long enough for a crashed coordinator to be restarted.
_COORDINATOR_GONE_S = 5.0


def serve(worker: Worker) -> None:
    # Adam's moments decay into denormal numbers, which are many times slower to compute with.
    torch.set_flush_denormal(True)
    blobs = BlobService(worker.meter)
    add_BlobsServicer_to_server(blobs, worker.server.grpc)
    for job in worker.jobs():
        try:
            checkpoint = _fetch_checkpoint(worker, job)
        except DownloadError as error:
            log.warning("no checkpoint to start from, so the job is given back: %s", error)
            time.sleep(1)
            continue
        store = blobs.open(job.run_id)
        with closing(_make_core(worker, job, store, checkpoint)) as core:
            torch.set_num_threads(core.config.learner.threads)
            worker.drive(core)
        _hand_over(worker, store)


def _make_core(worker: Worker, job: Job, store: BlobStore, checkpoint: Blob | None) -> Learner:
    if job.learners == 1:
        return Learner(job, worker.meter, store, checkpoint)
    return LockstepLearner(job, worker.meter, store, checkpoint, host_of(worker.identity.address))


def _fetch_checkpoint(worker: Worker, job: Job) -> Blob | None:
    if not job.checkpoint:
        return None
    with closing(Downloader(worker.coordinator.address, worker.credentials, job.run_id)) as downloader:
        return downloader.named(job.checkpoint)


def _hand_over(worker: Worker, store: BlobStore) -> None:
    """Stays until the coordinator has its last checkpoint."""
    began = time.monotonic()
    worker.has_news.set()
    while store.checkpoint and worker.assignment.checkpoint_committed != store.checkpoint.name:
        now = time.monotonic()
        if (
            now - began > _HANDOVER_S
            or now - max(began, worker.coordinator_answered_at) > _COORDINATOR_GONE_S
        ):
            log.warning("the coordinator did not take the last checkpoint")
            return
        time.sleep(0.02)
