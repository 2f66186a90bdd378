"""Asks the learner for checkpoints, and knows which one is safe on disk."""

from sparring.data.model_file import ModelFile, decode
from sparring.runs import checkpoints
from sparring.transport.blobs import Blob, BlobStore

from .opening import OpenRun

# A learner that is just starting misses a request.
_ASK_AGAIN_S = 5.0


class CheckpointKeeper:
    def __init__(self, run: OpenRun, store: BlobStore, now: float) -> None:
        self._run, self._store = run, store
        header = run.checkpoint.header
        self.version, self.steps_trained = (header.version, header.steps_trained) if header else (0, 0)
        # The store serves it to the next learner.
        store.checkpoint = Blob.of(run.checkpoint.data) if run.checkpoint.data else None
        self.handled = self.name  # The learner's latest offer that needs no more attention.
        self.requests, self._requested_at = 0, now
        self._awaited = False

    @property
    def name(self) -> str:
        return self._store.checkpoint.name if self._store.checkpoint else ""

    def is_due(self, now: float, wanted: bool) -> bool:
        """`wanted`: the league is waiting for the latest policy."""
        waited = now - self._requested_at
        if wanted and self._run.progress.version and (not self._awaited or waited >= _ASK_AGAIN_S):
            return True
        return waited >= self._run.config.checkpoint.every_s

    def is_behind(self) -> bool:
        return self._run.progress.version > self.version

    def request(self, now: float) -> None:
        self.requests, self._requested_at, self._awaited = self.requests + 1, now, True

    def commit(self, blob: Blob) -> ModelFile:
        """Returns the checkpoint's policy. Raises OSError if the folder cannot take it."""
        self.handled, self._awaited = blob.name, False
        checkpoint = decode(data := blob.data(), "the learner's checkpoint")
        if checkpoint.header.version > self.version:  # Otherwise it would only push an older one out.
            checkpoints.commit(self._run.folder, checkpoint, data, self._run.config.checkpoint.keep)
            self.version, self.steps_trained = checkpoint.header.version, checkpoint.header.steps_trained
            self._store.checkpoint, self._run.progress.has_checkpoint = blob, True
        return checkpoint.policy_only()
