"""Keeps a store supplied with the newest weights, from whichever parent the coordinator names."""

import logging
import threading
import time
from contextlib import closing

from sparring.transport.blob_service import Downloader, DownloadError
from sparring.transport.blobs import BlobStore
from sparring.transport.member import Grievance
from sparring.transport.meter import Meter
from sparring.transport.worker import Worker

log = logging.getLogger(__name__)
_RETRY_S = 0.05
# For so long a parent may answer, yet have nothing of weights that are known to exist.
_STALL_S = 3.0


def follow_weights(worker: Worker, run_id: str, store: BlobStore, done: threading.Event) -> None:
    while not done.is_set():
        if not (parent := worker.assignment.weights_from).id:
            done.wait(_RETRY_S)
            continue
        grievance = Grievance(worker, parent.id)
        with closing(Downloader(parent.address, worker.credentials, run_id)) as downloader:
            while not done.is_set() and worker.assignment.weights_from.id == parent.id:
                tried_at = time.monotonic()
                try:
                    if _receive(downloader, store, worker.meter) or not _is_behind(worker, store):
                        grievance.clear()
                    else:
                        grievance.note(tried_at, _STALL_S)
                except DownloadError as error:
                    log.debug("no weights: %s", error)
                    grievance.note(tried_at)
                    done.wait(_RETRY_S)


def _receive(downloader: Downloader, store: BlobStore, meter: Meter) -> bool:
    had = store.weights
    got = downloader.newer_weights(store)
    if got and had and store.weights:  # The first may have been published long before this server came.
        meter.add(weights_received=1, weight_delay_seconds=store.weights.age_s)
    return got


def _is_behind(worker: Worker, store: BlobStore) -> bool:
    return worker.assignment.published > max(store.stamp, 0)
