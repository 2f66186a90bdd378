"""Asks learner 0 for checkpoints, and knows which one is safe on disk."""

import secrets

from sparring.data.model_file import ModelFile, decode, read_bytes
from sparring.runs import checkpoints
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.core import Clock

from .opening import OpenRun

# A learner that is just starting misses a request.
_ASK_AGAIN_S = 5.0
_LEAST_LEAD_S = 1.0


class CheckpointKeeper:
    def __init__(self, run: OpenRun, store: BlobStore, now: float) -> None:
        self._run, self._store = run, store
        self.settings = run.config.checkpoint
        header = run.checkpoint.header
        self.version, self.steps_trained = (header.version, header.steps_trained) if header else (0, 0)
        # The store serves it to the next learner.
        start = run.checkpoint.data or (run.config.init and read_bytes(run.folder.init_file))
        store.checkpoint = Blob.of(start) if start else None
        self.handled_version = self.version  # An offer up to this one needs no attention.
        # Drawn, so that learner 0 sees it change when the coordinator has been restarted.
        self.requests, self._requested_at = secrets.randbits(48), now
        self.awaited = False
        self._round_trip_s = 0.0

    @property
    def name(self) -> str:
        return self._store.checkpoint.name if self._store.checkpoint else ""

    def is_due(self, now: float, wanted: bool) -> bool:
        """`wanted`: the league is waiting for the latest policy."""
        waited = now - self._requested_at
        if wanted and self._run.progress.version and (not self.awaited or waited >= _ASK_AGAIN_S):
            return True
        # The next must be on disk before the last is `every_s` old.
        every_s = self.settings.every_s
        return waited >= max(every_s - _LEAST_LEAD_S - self._round_trip_s, every_s / 2)

    def is_behind(self) -> bool:
        return self._run.progress.version > self.version

    def request(self, now: float) -> None:
        self.requests, self._requested_at, self.awaited = self.requests + 1, now, True

    def commit(self, blob: Blob, clock: Clock) -> ModelFile:
        """Returns the checkpoint's policy. Raises OSError if the folder cannot take it."""
        checkpoint = decode(data := blob.data(), "the learner's checkpoint")
        self.handled_version = max(self.handled_version, checkpoint.header.version)
        was_awaited, self.awaited = self.awaited, False
        if checkpoint.header.version > self.version:  # Otherwise it would only push an older one out.
            checkpoints.commit(self._run.folder, checkpoint, data, self.settings.keep)
            self.version, self.steps_trained = checkpoint.header.version, checkpoint.header.steps_trained
            self._store.checkpoint, self._run.progress.has_checkpoint = blob, True
        if was_awaited:
            self._round_trip_s = clock() - self._requested_at
        return checkpoint.policy_only()
