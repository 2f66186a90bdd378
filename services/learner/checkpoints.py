"""Makes a learner's checkpoints ready for the coordinator to fetch."""

from sparring.data.model_file import ModelFile
from sparring.transport.background import Background
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.wire.coordinator_pb2 import Report


class Checkpoints:
    def __init__(self, store: BlobStore) -> None:
        self.offered = Report()  # The fields that name the newest.
        self._store = store
        self._encoding: Background | None = None

    def offer(self, state: ModelFile, at_once: bool) -> None:
        """Unless `at_once`, training waits only for a copy. Encoding and hashing take ten times as long."""
        if self._encoding:
            self._encoding.close()
        if at_once:
            self._encode(state)
        else:
            copy = ModelFile(state.header, {name: array.copy() for name, array in state.tensors.items()})
            self._encoding = Background(lambda _: self._encode(copy))

    def _encode(self, state: ModelFile) -> None:
        blob = self._store.checkpoint = Blob.of(state.encode())
        self.offered = Report(checkpoint=blob.name, checkpoint_version=state.header.version)
