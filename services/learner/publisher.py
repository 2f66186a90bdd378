"""Publishes the learner's weights, as often as relays can afford."""

import math

import safetensors.numpy

from sparring.config.schema import Config
from sparring.training.trainer import Trainer
from sparring.training.transfers import Download
from sparring.transport.background import Background
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import Clock

# What one hop costs the process at either end: the call, then copying, hashing and loading.
_HOP_S = 0.6e-3
_HOP_S_PER_BYTE = 2e-9
# A relay makes up to four hops for each blob (one in, three out), and may spend a tenth of its core on them.
_HOPS_PER_INTERVAL = 40
# While the servers are only a few versions behind, newer weights are hardly worth their cost.
_UNHURRIED_S = 0.1


class Publisher:
    def __init__(self, store: BlobStore, clock: Clock, config: Config, in_thread: bool) -> None:
        self._store, self._clock, self._in_thread = store, clock, in_thread
        self._publishing: Background | None = None
        self._max_lag, self._every = config.pool.max_lag, config.learner.publish_every
        self._published_at, self._interval_s = clock(), 0.0

    def offer(self, trainer: Trainer, stamp: int) -> None:
        if self.seconds_until_due(stamp) == 0:
            download = trainer.download_weights()
            if self._in_thread:
                self._publishing = Background(lambda _: self._publish(download, stamp))
            else:
                self._publish(download, stamp)

    def seconds_until_due(self, stamp: int) -> float:
        if self._publishing and self._publishing.thread.is_alive():
            return _UNHURRIED_S
        behind = stamp - self._store.weights.stamp if self._store.weights else math.inf
        if behind < self._every:
            return math.inf
        if behind >= self._max_lag // 4:
            return 0  # Waiting would cost more than publishing does, in steps dropped as stale.
        pause_s = self._interval_s if behind >= self._max_lag // 16 else max(self._interval_s, _UNHURRIED_S)
        return max(0, self._published_at + pause_s - self._clock())

    def _publish(self, download: Download, stamp: int) -> None:
        blob = Blob.of(safetensors.numpy.save(download()), stamp)
        self._store.publish(blob)
        self._published_at = self._clock()
        self._interval_s = _HOPS_PER_INTERVAL * (_HOP_S + blob.size * _HOP_S_PER_BYTE)
